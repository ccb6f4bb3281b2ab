"""Spark tables open as the network that `load` makes of the same rows."""

import polars as pl
import pytest

import plexmine as pm
from plexmine import PlexmineError
from plexmine.core.info import info
from tests.spark.comparing import assert_same
from tests.spark.networks import GENERATED_OPTIONS, generated_tables


def frame_of(spark, table):
    """Times without a zone stay so, where Spark would read them in the session's."""
    from pyspark.sql.pandas.types import from_arrow_schema

    rows = pl.DataFrame(table).to_arrow(compat_level=pl.CompatLevel.oldest())
    return spark.createDataFrame(rows, from_arrow_schema(rows.schema, prefer_timestamp_ntz=True))


def assert_same_network(found, expected):
    assert found.layers == expected.layers
    assert_same(*(graph.select("FROM view_nodes ORDER BY node_key") for graph in (found, expected)))
    assert_same(found.edges(), expected.edges())


def test_generated_tables(spark, both):
    edges, nodes = (frame_of(spark, table) for table in generated_tables())
    nodes.cache().createOrReplaceTempView("people")
    settings, active = dict(spark.conf.getAll), spark.getActiveSession()._jsparkSession
    graph, local = pm.open_spark(spark, edges=edges, nodes="people", **GENERATED_OPTIONS), both("generated")[0]
    assert_same_network(graph, local)
    assert_same(info(graph)["attributes"], info(local)["attributes"])
    assert dict(spark.conf.getAll) == settings
    assert spark.getActiveSession()._jsparkSession.equals(active)
    assert spark.catalog.isCached("people")
    assert [view.viewName for view in spark.sql("SHOW VIEWS IN global_temp").collect()] == ["people"]


def test_ids_names_and_units_are_read_as_in_a_load(spark):
    """One layer lists its edges both ways, and the other has times in seconds."""
    edges = {
        "src": [" 10", "9", "e\u0301", "9", "9"],
        "dst": ["9", "10 ", "9", "\u00e9", "9"],
        "relation": ["wave10"] * 4 + ["wave2"],
        "ts": [None] * 4 + [1_600_000_000],
    }
    local = pm.load(":memory:", edges=pl.DataFrame(edges))
    assert (local.node_ids.to_list(), local.edges().height) == (["9", "10", "\u00e9"], 3)
    assert_same_network(pm.open_spark(spark, edges=frame_of(spark, edges)), local)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"target": ["b", None]}, "the edge from 'b' has no target"),
        ({"weight": [1.0, None]}, "only some edges have a weight"),
        ({"weight": ["1", "2"]}, "Cast them to numbers"),
        ({"time": ["2020-01-01", "soon"]}, "the time 'soon' cannot be read"),
    ],
)
def test_bad_rows_are_named(spark, columns, message):
    with pytest.raises(PlexmineError, match=message):
        pm.open_spark(spark, edges=frame_of(spark, {"source": ["a", "b"], "target": ["b", "c"]} | columns))
