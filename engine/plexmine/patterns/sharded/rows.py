"""Reading nodes or edges into shards, with their targets and the columns that describe them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from plexmine.core.chaining import NodeColumn, one_row_a_node
from plexmine.core.graph import Graph
from plexmine.core.scales import Values
from plexmine.core.selectors import Described, Describers, node_scales, wanted_of_nodes
from plexmine.core.shards import Shards
from plexmine.patterns.coding import Coded, encode
from plexmine.patterns.edge_rows import edge_rows_query, edge_scales, in_roles, wanted_of_edges
from plexmine.patterns.items import coded_columns
from plexmine.patterns.sharded.columns import values_of
from plexmine.patterns.sharded.reading import copy_of, dealt, hidden, in_key_order, node_shards, sharded
from plexmine.patterns.subgroup.clusters import Ends
from plexmine.patterns.subgroup.edge_targets import edge_columns, looked_up, pair_values
from plexmine.patterns.subgroup.population import as_node_target, edge_columns_read, stored_names, without_targets
from plexmine.quoting import identifier

Read = tuple[list[Coded], list[pl.Series], Ends | None]
Source = tuple[Shards[pl.DataFrame], Callable[[pl.DataFrame], Read]]
"""The rows, and what a task makes of them."""

_Getter = Callable[[pl.DataFrame], pl.Series]
_ENDS = ("source", "target")


def node_rows(graph: Graph, targets: Sequence[NodeColumn], describers: Describers) -> Source:
    own = stored_names(targets, graph.contents.node_attributes)
    stored, getters, names = [name for name in own if name], list[_Getter](), []
    for target, name in zip(targets, own, strict=True):
        if name:
            getters.append(partial(copy_of, name))
        else:
            with as_node_target(graph, target):
                values = one_row_a_node(graph, target, "target")
            name = values.columns[1]
            getters.append(partial(_by_id, values.select("node", value=pl.nth(1)), name))
        names.append(name)
    wanted, conditions = wanted_of_nodes(graph, describers._replace(ignore=[*(describers.ignore or ()), *stored]))
    count, copied = sharded(graph).shard_count(graph.contents.node_count), sorted({name or "node" for name in own})
    rows = node_shards(graph, count, wanted, conditions, copied)
    scales = without_targets(
        node_scales(graph, values_of(rows, wanted, describers.bins), conditions, describers), names
    )

    def described(rows: pl.DataFrame) -> Read:
        rows = in_key_order(rows)
        return coded_columns(Described(scales, rows)), [get(rows) for get in getters], None

    return rows, described


def edge_rows(graph: Graph, targets: Sequence[NodeColumn], describers: Describers) -> Source:
    own = stored_names(targets, edge_columns(graph))
    read, without = edge_columns_read(graph, own, describers.attributes)
    wanted = wanted_of_edges(graph, describers, read, True, without)
    getters: list[_Getter] = []
    for target, name in zip(targets, own, strict=True):
        values, column = (None, name) if name else pair_values(graph, target)
        getters.append(
            partial(pl.DataFrame.get_column, name=column)
            if values is None
            else partial(looked_up, values=values, name=column)
        )
    columns = sorted({*wanted.own, *read, *_ENDS * (not all(own))})
    count = sharded(graph).shard_count(sum(layer.edges for layer in graph.layers))
    query = _with_ends(edge_rows_query(graph, columns, wanted.conditions), list(wanted.at_ends))
    rows = sharded(graph).shards(query, count, _by_pair)
    of_nodes: list[Values] = []
    if wanted.at_ends:
        nodes = node_shards(graph, sharded(graph).shard_count(graph.contents.node_count), list(wanted.at_ends))
        of_nodes = values_of(nodes, list(wanted.at_ends), describers.bins)
    scales, at_ends = edge_scales(graph, wanted, values_of(rows, wanted.own, describers.bins), of_nodes, describers)
    directed, has_trails = all(layer.directed for layer in graph.layers), "trail" in read
    of_edge = ["layer_key", *columns, *(each.attribute for each in wanted.conditions)]

    def described(rows: pl.DataFrame) -> Read:
        # Whichever way the rows arrived, so that a task that runs again gives the same.
        rows = rows.sort("source_key", "target_key", rows.select(map(rows.get_column, of_edge)).hash_rows())
        coded, places = coded_columns(Described(scales, rows)), np.arange(2 * rows.height).reshape(2, -1)
        for scale in at_ends:
            place = list(wanted.at_ends).index(scale.attribute)
            both = pl.concat([rows.get_column(hidden(f"{end}_{place}")).rename(scale.attribute) for end in _ENDS])
            coded += in_roles(encode(scale, both), wanted.at_ends[scale.attribute], *places)
        keys = rows["source_key"].to_numpy(), rows["target_key"].to_numpy()
        return coded, [get(rows) for get in getters], Ends(*keys, directed, _trails(rows) if has_trails else None)

    return rows, described


def _by_id(values: pl.DataFrame, name: str, rows: pl.DataFrame) -> pl.Series:
    return looked_up(copy_of("node", rows).to_frame(), values, name)


def _with_ends(edges: str, attributes: Sequence[str]) -> str:
    columns = [
        f"{end}_node.{identifier(name)} AS {hidden(f'{end}_{place}')}"
        for end in _ENDS
        for place, name in enumerate(attributes)
    ]
    joins = [f"JOIN store.nodes AS {end}_node ON {end}_node.node_key = e.{end}_key" for end in _ENDS if attributes]
    return f"SELECT {', '.join(['e.*', *columns])} FROM ({edges}) AS e {' '.join(joins)}"


def _by_pair(edges: pl.DataFrame, count: int) -> list[pl.DataFrame]:
    """A hub's edges spread over all shards, while those of one pair stay together."""
    keys = "source_key", "target_key"
    return dealt(pl.struct(low=pl.min_horizontal(keys), high=pl.max_horizontal(keys)).hash(), edges, count)


def _trails(rows: pl.DataFrame) -> Any:
    """A number of 64 bits for each trail, and one of its own for each edge that has none."""
    alone = pl.struct("source_key", "target_key", place=pl.int_range(pl.len())).hash()
    return (
        rows.select(pl.when(pl.col("trail").is_null()).then(alone).otherwise(pl.col("trail").hash()))
        .to_series()
        .to_numpy()
    )
