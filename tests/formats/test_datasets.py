"""Datasets, as far as they need no Spark."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import plexmine as pm
from plexmine import PlexmineError
from plexmine.core.info import info
from tests.spark import networks
from tests.support.graphs import graph_of


@pytest.fixture(scope="module")
def generated():
    return networks.load("generated")


@pytest.fixture
def folder(demo, tmp_path):
    pm.export(demo, tmp_path / "firm", format="dataset")
    return tmp_path / "firm"


@pytest.mark.parametrize("through_folder", [True, False])
def test_a_load_takes_a_network_back_whole(generated, tmp_path, through_folder):
    pm.export(generated, tmp_path / "odd [name]*", format="dataset")
    back = pm.load(":memory:", edges=tmp_path / "odd [name]*" if through_folder else generated)
    assert_frame_equal(back.nodes(), generated.nodes())
    assert_frame_equal(back.edges(), generated.edges())
    assert back.layers == generated.layers
    assert back.contents.time_zone == networks.ZONE
    assert_frame_equal(back.view(until="2018-06").nodes(), generated.view(until="2018-06").nodes())


def test_a_view_becomes_a_network_of_its_own(generated, tmp_path):
    view = generated.view(node_filter="age > 30", edge_filter="layer <> 'calls'")
    written = pm.export(view, tmp_path / "part", format="dataset")
    back = pm.load(":memory:", edges=tmp_path / "part")
    assert (written.nodes, written.edges) == (view.nodes().height, view.edges().height)
    assert_frame_equal(back.edges(), view.edges())
    assert pl.read_parquet(tmp_path / "part/nodes")["node_key"].sort().to_list() == list(range(written.nodes))
    layers = pl.read_parquet(tmp_path / "part/layers")
    assert layers["layer_key"].to_list() == [0, 1]
    assert_frame_equal(layers.select(info(back).table.columns), info(back).table)


def test_edges_that_a_filter_leaves_mirrored_stay_two():
    view = graph_of([("a", "b", 1), ("b", "a", 1), ("a", "c", 1)]).view(node_filter="node <> 'c'")
    assert pm.load(":memory:", edges=view).edges().height == 2


def test_saved_results_come_along_as_attributes(demo_file, tmp_path):
    graph = pm.open(demo_file)
    degrees = pm.degree(graph).save("age").table
    pm.export(graph, tmp_path / "firm", format="dataset")
    nodes = pm.load(":memory:", edges=tmp_path / "firm").nodes()
    assert_frame_equal(nodes[:, :-1], graph.nodes())
    assert dict(nodes[:, [0, -1]].rows()) == dict(degrees.rows())


def test_an_earlier_dataset_is_replaced(demo, folder):
    pm.export(demo.view(layers=["advice"]), folder, format="dataset")
    assert [layer.name for layer in pm.load(":memory:", edges=folder).layers] == ["advice"]
    assert [each.name for each in folder.parent.iterdir()] == ["firm"]


@pytest.mark.parametrize("own", ["notes.txt", "edges/mine.parquet", "nodes/more/part-0.parquet", ".git/HEAD"])
def test_a_folder_that_holds_anything_else_is_kept(demo, folder, own):
    (folder / own).parent.mkdir(exist_ok=True)
    (folder / own).write_text("mine")
    with pytest.raises(PlexmineError, match="no part of a dataset"):
        pm.export(demo, folder, format="dataset")
    assert (folder / own).read_text() == "mine"


def test_other_tables_under_the_same_names_are_kept(demo, folder):
    pl.DataFrame({"mine": [1]}).write_parquet(folder / "meta/part-0.parquet")
    with pytest.raises(PlexmineError, match="no part of a dataset"):
        pm.export(demo, folder, format="dataset")


def test_neither_a_file_nor_an_input_is_replaced(demo_file, folder):
    with pytest.raises(PlexmineError, match="is a file"):
        pm.export(pm.open(demo_file), demo_file, format="dataset")
    with pytest.raises(PlexmineError, match="never replaces an input"):
        pm.export(pm.load(":memory:", edges=folder), folder, format="dataset")


def test_a_later_format_is_refused(folder):
    file = folder / "meta/part-0.parquet"
    pl.read_parquet(file).with_columns(plexmine_format=2).write_parquet(file)
    with pytest.raises(PlexmineError, match="dataset format 2"):
        pm.load(":memory:", edges=folder)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["degree", "firm"], "is a dataset. Open it with --spark"),
        (["degree", ".", "--spark", "local"], "is no dataset"),
        (["pagerank", "firm", "--spark", "local"], "pagerank has no form on Spark"),
        (["degree", "firm", "--spark", "local", "--save", "x"], "keeps no results"),
        (["degree", "firm", "--spark", "local", "--output", "taken.parquet"], "exists"),
    ],
)
def test_the_command_refuses_before_it_starts_spark(cli, folder, monkeypatch, arguments, message):
    monkeypatch.chdir(folder.parent)
    (folder.parent / "taken.parquet").write_text("mine")
    outcome = cli(*arguments)
    assert outcome.status == 2
    assert message in outcome.stderr


@pytest.mark.parametrize(("found", "message"), [(None, "pip install '.[spark]'"), (True, "needs Java 17")])
def test_what_is_missing_is_named(cli, folder, monkeypatch, found, message):
    monkeypatch.setattr("plexmine.spark.sessions.find_spec", lambda name: found)
    monkeypatch.setenv("JAVA_HOME", str(folder))
    assert message in cli("degree", folder, "--spark", "local").stderr
