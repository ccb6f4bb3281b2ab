"""Storing a network whose nodes are numbered from 0, batch by batch. Its rows need no checks and no look-up by id."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

from plexmine.errors import PlexmineError
from plexmine.formats.tables.table import Stage
from plexmine.quoting import identifier, literal
from plexmine.store.contents import column_types, read_contents
from plexmine.store.intake.edge_writing import add_layers, inherit_node_times
from plexmine.store.intake.new_layers import NewLayer
from plexmine.store.intake.node_writing import add_nodes
from plexmine.store.keys import refresh_node_since
from plexmine.store.layer_counts import recount_layers

# DuckDB's row group, of which each thread writes its own.
_ROWS_AT_ONCE = 122_880


class EdgeBatch(NamedTuple):
    """Edges of one layer, by the numbers of their ends."""

    source: NDArray[np.int32]
    target: NDArray[np.int32]
    time: NDArray[np.datetime64] | None = None
    layer: int = 0


def store_first_nodes(stage: Stage, nodes: pl.DataFrame, node_time: str | None) -> NDArray[np.int32]:
    """Fill an empty network with nodes whose ids are 0, 1, 2…, and so are their keys, which are returned."""
    stage.rows(f"""
        CREATE OR REPLACE TABLE store.nodes AS
        SELECT node::INTEGER AS node_key, node, NULL::TIMESTAMP AS node_since{_columns(nodes.columns[1:])}
        FROM {stage.register(nodes.to_arrow())};
        UPDATE store.meta SET node_time = {literal(node_time)}""")
    return np.arange(nodes.height, dtype=np.int32)


def lay_over_nodes(stage: Stage, nodes: pl.DataFrame, name: str) -> NDArray[np.int32]:
    """Make node i the network's i-th, or past its last a new one called `name:i`, and return their keys.

    The attributes get `name_` before their own names, so that they replace none.
    """
    attributes = {each: f"{name}_{each}" for each in nodes.columns[1:]}
    held = {each.casefold() for each in column_types(stage.connection, "store.nodes")}
    for each in attributes.values():
        if each.casefold() in held:
            raise PlexmineError(f"There already is an attribute {each!r}. Give the layer another name.")
    placed = stage.create(f"""
        SELECT g.node::INTEGER AS number, coalesce(n.node, {literal(f"{name}:")} || g.node) AS node,
               n.node IS NULL AS is_new{_columns(attributes, "g.")}
        FROM {stage.register(nodes.to_arrow())} AS g LEFT JOIN store.nodes AS n ON n.node_key = g.node::INTEGER""")
    if taken := stage.value(f"SELECT min(node) FROM {placed} SEMI JOIN store.nodes USING (node) WHERE is_new"):
        raise PlexmineError(f"There already is a node {taken!r}. Give the layer another name.")
    add_nodes(stage, [placed])
    if attributes:
        added = "".join(f", p.{identifier(own)} AS {identifier(stored)}" for own, stored in attributes.items())
        stage.rows(f"""
            CREATE OR REPLACE TABLE store.nodes AS
            SELECT n.*{added} FROM store.nodes AS n LEFT JOIN {placed} AS p USING (node) ORDER BY n.node_key""")
    keys = stage.connection.sql(f"SELECT node_key FROM {placed} JOIN store.nodes USING (node) ORDER BY number")
    return np.asarray(keys.fetchnumpy()["node_key"], np.int32)


def store_batches(
    stage: Stage,
    batches: Iterable[EdgeBatch],
    keys: NDArray[np.int32],
    names: Sequence[str],
    directed: bool,
    distinct: bool,
) -> list[str]:
    """Store the edges in new layers of these names, and return the names of those that got any."""
    for layer in read_contents(stage.connection).layers:
        if layer.name in names:
            raise PlexmineError(f"There already is a layer {layer.name!r}. Choose another name, or drop it first.")
    as_numbered, filled = bool((keys == np.arange(len(keys))).all()), list[str]()
    for batch in batches:
        if not len(batch.source):
            continue
        name = names[batch.layer]
        if name not in filled:
            filled.append(name)
            add_layers(stage, [NewLayer(name, directed, weighted=False)])
        ends = batch[:2] if as_numbered else (keys[batch.source], keys[batch.target])
        _insert(stage, pa.table(dict(zip(("source_key", "target_key"), ends, strict=True))), batch, name)
    inherited = inherit_node_times(stage)
    layers = stage.rows(f"SELECT layer_key FROM store.layers WHERE list_contains({literal(filled)}, layer)")
    if filled:
        recount_layers(
            stage.connection, None if inherited else [key for (key,) in layers], distinct=distinct and not inherited
        )
    refresh_node_since(stage.connection)
    return filled


def _insert(stage: Stage, rows: pa.Table, batch: EdgeBatch, layer: str) -> None:
    if batch.time is not None:
        rows = rows.append_column("time", pa.array(batch.time))
    stage.connection.register("plexmine_batch", pa.Table.from_batches(rows.to_batches(_ROWS_AT_ONCE)))
    key = stage.value(f"SELECT layer_key FROM store.layers WHERE layer = {literal(layer)}")
    stage.rows(f"INSERT INTO store.edges BY NAME SELECT *, {key} AS layer_key, 1 AS weight FROM plexmine_batch")


def _columns(names: Iterable[str], prefix: str = "") -> str:
    return "".join(f", {prefix}{identifier(name)}" for name in names)
