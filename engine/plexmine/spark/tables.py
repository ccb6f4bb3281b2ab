"""A network from Spark tables of edges and nodes: ids become keys, and layers are counted, as in a load."""

import weakref
from collections.abc import Sequence
from typing import Any

import polars as pl
from pyspark import StorageLevel
from pyspark.sql import DataFrame

from plexmine.core.relations import bind
from plexmine.errors import PlexmineError
from plexmine.formats.tables.table import Stage, staging
from plexmine.spark.dialect import parse
from plexmine.spark.graph import SparkGraph
from plexmine.spark.network import SETTINGS, SparkNetwork
from plexmine.spark.own_session import OwnSession, is_running
from plexmine.spark.planning import Planner
from plexmine.spark.rows import Rows
from plexmine.store.contents import read_contents
from plexmine.store.database import MEMORY, Database
from plexmine.store.frames import fetch_frame
from plexmine.store.intake.edge_writing import add_layers, inherited_times, mirrored_layers, without_mirrors
from plexmine.store.intake.ingest import with_zone
from plexmine.store.intake.inputs import Input
from plexmine.store.intake.new_layers import new_layers
from plexmine.store.intake.request import Request
from plexmine.store.keys import ID_ORDER, with_node_since

MOST_LAYERS, MOST_NODES = 100_000, 2**31 - 1


class _Steps:
    """Named frames, each made by a query over the earlier ones."""

    def __init__(self, spark: OwnSession) -> None:
        self.spark = spark
        self.frames: dict[str, DataFrame] = {}
        self.kept: list[DataFrame] = []

    def frame(self, query: str) -> DataFrame:
        return Planner(self.spark, self.frames, {}).frame(parse(query))

    def rows(self, query: str) -> list[Any]:
        return list(self.frame(query).collect())

    def keep(self, name: str, frame: DataFrame) -> None:
        """On the executors' disks, since a table may be far larger than their memory."""
        self.kept.append(frame.persist(StorageLevel.DISK_ONLY))
        self.frames[name] = frame


def from_tables(spark: OwnSession, edges: DataFrame, nodes: DataFrame | None, request: Request) -> SparkGraph:
    steps = _Steps(spark)
    try:
        with Database(MEMORY).write(create=True) as connection, staging(connection) as stage:
            request = with_zone(stage, request, "UTC")
            rows = Rows(stage, "edges", edges, request)
            steps.keep("edge_rows", rows.edges())
            layers = _layers(steps, stage, rows.given)
            meta: dict[str, Any] = dict.fromkeys(SETTINGS) | {"time_zone": request.conventions.time_zone}
            if nodes is not None:
                described, roles = Rows(stage, "nodes", nodes, request).nodes()
                steps.keep("node_rows", described)
                meta |= roles
        steps.frames["store.layers"] = spark.from_polars(layers)
        meta["node_count"] = _number_nodes(steps)
        _key_edges(steps, meta["node_time"])
        [(meta["has_node_times"],)] = steps.rows("SELECT count(node_since) > 0 FROM store.nodes")
        [(meta["has_end_times"],)] = steps.rows("SELECT count(end_time) > 0 FROM store.edges")
        final = steps.frames["store.nodes"], steps.frames["store.edges"]
        counted = SparkGraph(SparkNetwork(spark, "", *final, layers, meta)).select(bind("view/layer_counts"))
    except BaseException:
        _release(steps.kept)
        raise
    _release([each for each in steps.kept if not any(each is other for other in final)])
    layers = layers.with_columns(*counted.drop("timed"), timed=counted["first_time"].is_not_null())
    network = SparkNetwork(spark, "on Spark", *final, layers, meta)
    weakref.finalize(network, _release, final).atexit = False
    return SparkGraph(network)


def _layers(steps: _Steps, stage: Stage, given: Input) -> pl.DataFrame:
    """The rows of `store.layers`, with counts that leave out no step of merging."""
    counted = steps.frame(f"""
        SELECT layer, count(*) AS edges, count(*) - count(weight) AS without_weight,
               array_agg(DISTINCT layer_key) AS directions, bool_and(source_key) AS whole_weights
        FROM edge_rows GROUP BY layer LIMIT {MOST_LAYERS + 1}""")
    spellings = stage.register(counted.toArrow())
    count, partly = stage.rows(f"""
        SELECT count(*), min(layer) FILTER (without_weight BETWEEN 1 AND edges - 1) FROM {spellings}""")[0]
    if not 0 < count <= MOST_LAYERS:
        problem = f"has over {MOST_LAYERS:,} layers. Pick another column with layer" if count else "is empty"
        raise PlexmineError(f"The edges table {problem}.")
    if partly is not None:
        raise PlexmineError(
            f"In the layer {partly!r}, only some edges have a weight. Fill them in, or filter them out."
        )
    add_layers(stage, new_layers(given, spellings, read_contents(stage.connection)))
    stage.rows(f"""
        UPDATE store.layers AS l SET timed = true, repeats = s.edges, whole_weights = s.whole_weights
        FROM {spellings} AS s WHERE s.layer = l.layer""")
    return fetch_frame(stage.connection, "FROM store.layers ORDER BY layer_key")


def _number_nodes(steps: _Steps) -> int:
    ids, attributes, join = "SELECT source AS node FROM edge_rows UNION SELECT target FROM edge_rows", "", ""
    if "node_rows" in steps.frames:
        for (node,) in steps.rows("SELECT node FROM node_rows GROUP BY node HAVING count(*) > 1 ORDER BY node LIMIT 1"):
            raise PlexmineError(f"The node {node!r} has several rows in the nodes table. Keep one, or give node_id.")
        ids += " UNION SELECT node FROM node_rows"
        attributes, join = ", r.* EXCLUDE (node)", "LEFT JOIN node_rows AS r ON r.node = k.node"
    steps.keep("keys", steps.frame(f"SELECT row_number() OVER (ORDER BY {ID_ORDER}) - 1 AS place, node FROM ({ids})"))
    if (count := steps.frames["keys"].count()) > MOST_NODES:
        raise PlexmineError(f"These tables have {count:,} nodes, and a network holds up to {MOST_NODES:,}.")
    steps.frames["store.nodes"] = steps.frame(f"""
        SELECT CAST(k.place AS INTEGER) AS node_key, k.node, CAST(NULL AS TIMESTAMP) AS node_since{attributes}
        FROM keys AS k {join}""")
    return int(count)


def _key_edges(steps: _Steps, node_time: str | None) -> None:
    frames = steps.frames
    keyed = steps.frame("""
        SELECT CAST(s.place AS INTEGER) AS source_key, CAST(t.place AS INTEGER) AS target_key, l.layer_key,
               coalesce(e.weight, 1) AS weight, e.* EXCLUDE (source, target, layer, weight, layer_key, source_key)
        FROM edge_rows AS e
        JOIN keys AS s ON s.node = e.source
        JOIN keys AS t ON t.node = e.target
        JOIN store.layers AS l ON l.layer = e.layer""")
    steps.keep("store.edges", keyed)
    mirrored, _ = mirrored_layers(steps.rows, "store.edges", keyed.columns[6:])
    if mirrored:
        steps.keep("store.edges", steps.frame(without_mirrors("store.edges", mirrored)))
    if node_time:
        steps.keep("store.edges", steps.frame(inherited_times(node_time)))
        frames["store.nodes"] = steps.frame(with_node_since(node_time))
    steps.keep("store.nodes", frames["store.nodes"])


def _release(frames: Sequence[DataFrame]) -> None:
    for frame in frames:
        if is_running(frame.sparkSession):
            frame.unpersist()
