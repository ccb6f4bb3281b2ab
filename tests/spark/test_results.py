"""Where results go, and what Spark refuses."""

import subprocess
import sys

import polars as pl
import pytest

import plexmine as pm
from plexmine import PlexmineError
from plexmine.spark.sessions import started
from tests.spark.comparing import assert_same


@pytest.fixture
def nothing_collected(monkeypatch, both):
    graph = both("generated")[1]

    def refuse(*_):
        pytest.fail("Rows went to the driver.")

    for method in ("toArrow", "collect"):
        monkeypatch.setattr(type(graph.to_spark("nodes")), method, refuse)
    return graph


def test_a_result_goes_to_parquet_past_the_driver(nothing_collected, both, tmp_path):
    nothing_collected.to_spark("hypergraph").write.parquet(str(tmp_path / "out"))
    assert_same(pl.read_parquet(tmp_path / "out/*.parquet"), pm.hypergraph(both("generated")[0]).table)


@pytest.mark.parametrize(
    "call",
    [
        pm.pagerank,
        pm.community_quality,
        pm.report,
        lambda graph: pm.degree(graph, strength=True),
        lambda graph: pm.aggregate_layers(graph, method="similarity"),
        lambda graph: pm.drop(graph, layers=["calls"]),
        lambda graph: pm.export(graph, "network.gexf"),
        lambda graph: graph.to_spark("hypergraph", incidence=True),
        lambda graph: graph.sql("FROM edges"),
        lambda graph: graph.to_networkx(),
    ],
)
def test_work_without_a_distributed_form_says_so_first(nothing_collected, call):
    with pytest.raises(PlexmineError, match=r"(?s)has no form on Spark.*pm\.load"):
        call(nothing_collected)


def test_a_view_and_a_sum_come_into_a_local_file(both):
    local, distributed = (graph.view(node_filter="age > 30", until="2018-07") for graph in both("generated"))
    assert_same(*(pm.pagerank(pm.load(":memory:", edges=graph)) for graph in (distributed, local)))
    summed = pm.aggregate_layers(distributed)
    assert_same(pm.aggregate_layers(pm.load(":memory:", edges=summed, directed=True)).table, summed.table)
    with pytest.raises(PlexmineError, match="Saving a result"):
        summed.save("summed")


def test_spark_writes_a_view_as_a_dataset(both, spark, tmp_path):
    local, distributed = (graph.view(layers=["meets"], since="2018-07") for graph in both("generated"))
    pm.export(distributed, tmp_path / "part [1]", format="dataset")
    assert_same(pm.load(":memory:", edges=tmp_path / "part [1]").edges(), local.edges())
    assert_same(pm.open_spark(spark, tmp_path / "part [1]").nodes(), local.nodes())


def test_a_path_is_local_whatever_the_clusters_file_system(demo, spark, tmp_path):
    pm.export(demo, tmp_path / "firm 100%", format="dataset")
    spark.conf.set("fs.defaultFS", "absent:///")
    try:
        graph = pm.open_spark(spark, tmp_path / "firm 100%")
    finally:
        spark.conf.unset("fs.defaultFS")
    pm.export(graph, tmp_path / "copy #1", format="dataset")
    assert_same(pm.load(":memory:", edges=tmp_path / "copy #1").edges(), demo.edges())


@pytest.mark.parametrize("scheme", ["", "file://"])
def test_a_view_does_not_replace_its_dataset(demo, spark, tmp_path, scheme):
    pm.export(demo, tmp_path / "firm", format="dataset")
    view = pm.open_spark(spark, f"{scheme}{tmp_path}/firm").view(layers=["advice"])
    with pytest.raises(PlexmineError, match="is being read"):
        pm.export(view, tmp_path / "firm", format="dataset")


def test_a_running_session_is_not_taken_over_and_stopped(spark):
    with pytest.raises(PlexmineError, match="is running"), started("local[1]"):
        pass
    assert spark.range(3).count() == 3


def test_the_command_runs_with_sparks_own_settings(demo, tmp_path):
    pm.export(demo, tmp_path / "firm", format="dataset")
    command = ["degree", "firm", "--spark", "local[2]", "--layers", "advice", "--output", "degrees.parquet"]
    subprocess.run([sys.executable, "-m", "plexmine_cli", *command], cwd=tmp_path, check=True, timeout=300)
    assert sorted(each.name for each in tmp_path.iterdir()) == ["degrees.parquet", "firm"]
    assert_same(pl.read_parquet(tmp_path / "degrees.parquet/*.parquet"), pm.degree(demo.view(layers=["advice"])).table)
