"""The rows of a search, read from DuckDB into memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats
from plexmine.core.chaining import NodeColumn, node_values
from plexmine.core.graph import Graph
from plexmine.core.notes import collecting, note
from plexmine.core.selectors import Describers, describe_nodes
from plexmine.core.shards import Held, Shards
from plexmine.core.threads import side_by_side
from plexmine.patterns.coding import Coded, numbered
from plexmine.patterns.edge_rows import describe_edges
from plexmine.patterns.items import Items, coded_columns
from plexmine.patterns.subgroup.clusters import Ends, Labelled
from plexmine.patterns.subgroup.edge_targets import edge_columns, looked_up, pair_values
from plexmine.patterns.subgroup.language import language_items
from plexmine.patterns.subgroup.population import (
    Population,
    Target,
    as_node_target,
    edge_columns_read,
    stored_names,
    with_all_targets,
    without_targets,
)
from plexmine.patterns.subgroup.ranks import SortedKeys, SortedKeysHere
from plexmine.patterns.subgroup.space import ScoringSpace, SubgroupSpace
from plexmine.patterns.subgroup.targets import Rows, Value, count_left_out, target_numbers, values_for

_Attributes = tuple[list[Coded], dict[str, pl.Series]]


@dataclass
class _LocalPopulation(Population):
    columns: list[Coded]

    def items(self, min_rows: int, negations: bool, max_values: int) -> Items:
        return language_items(self.columns, min_rows, negations, max_values)

    def space(self, items: Items, target: Target) -> ScoringSpace:
        return target.rows.total(lambda rows: target.space(items, rows))

    def shuffled(self, space: Any, items: Items, target: Target, random: np.random.Generator) -> ScoringSpace:
        return SubgroupSpace(items, space.measure, random.permutation(self.size), space.covers.whole.values)

    def ranked(self, keys: Shards[Floats], *, is_sorted: bool = False) -> SortedKeys:
        return keys.total(lambda keys: SortedKeysHere(keys if is_sorted else np.sort(keys)))

    def by_label(self, rows: Shards[Labelled]) -> Shards[Labelled]:
        return rows


def local_population(
    graph: Graph, rows: Rows, targets: Sequence[NodeColumn], value: Value | None, describers: Describers
) -> Population:
    columns, raw, ends = (_nodes if rows == "nodes" else _edges)(graph, targets, describers)
    numbers, names = list(map(target_numbers, raw, values_for(raw, value))), [each.name for each in raw]
    columns = without_targets(columns, names) if rows == "nodes" else columns
    columns, numbers, ends = with_all_targets(columns, numbers, ends)
    size = len(numbers[0])
    left_out = count_left_out(size, len(raw[0]), names, rows)
    return _LocalPopulation(names, size, left_out, Held([numbers]), ends and Held([ends]), columns)


def _nodes(
    graph: Graph, targets: Sequence[NodeColumn], describers: Describers
) -> tuple[list[Coded], list[pl.Series], None]:
    own = stored_names(targets, graph.contents.node_attributes)
    computed, attributes = side_by_side(
        lambda: [_node_target(graph, each) for each, name in zip(targets, own, strict=True) if name is None],
        lambda: _node_attributes(graph, [name for name in own if name is not None], describers),
    )
    columns, stored = attributes
    return columns, [computed.pop(0) if name is None else stored[name] for name in own], None


def _node_attributes(graph: Graph, own: list[str], describers: Describers) -> _Attributes:
    """Reading takes most of a search's time, and people try several options in a row, so the last reading is kept."""
    attributes, ignore, selectors, bins = describers
    # A selector may read a user's table, which can change while the network does not.
    kept: dict[str, tuple[_Attributes, list[str]]] = {} if selectors else graph.cached("coded attributes", dict)
    key = repr((own, describers))
    if (reading := kept.get(key)) is None:
        kept.clear()
        with collecting() as notes, graph.reading():
            stored = {name: node_values(graph, name, "target") for name in own}
            described = describe_nodes(graph, attributes, [*(ignore or ()), *own], selectors, bins)
        reading = kept[key] = (coded_columns(described), stored), notes
    for text in reading[1]:
        note(text)
    return reading[0]


def _node_target(graph: Graph, target: NodeColumn) -> pl.Series:
    with as_node_target(graph, target):
        return node_values(graph, target, "target")


def _edges(
    graph: Graph, targets: Sequence[NodeColumn], describers: Describers
) -> tuple[list[Coded], list[pl.Series], Ends]:
    own = stored_names(targets, edge_columns(graph))
    read, without = edge_columns_read(graph, own, describers.attributes)
    edges = describe_edges(graph, *describers, read=read, without=without)
    table = edges.table
    if not all(own):
        table = table.with_columns(
            source=graph.node_ids.gather(edges.source), target=graph.node_ids.gather(edges.target)
        )
    values = [
        table.get_column(name) if name else looked_up(table, *pair_values(graph, target))
        for target, name in zip(targets, own, strict=True)
    ]
    trails = numbered(table["trail"]).astype(np.int32) if "trail" in read and table.height else None
    directed = all(layer.directed for layer in graph.layers)
    return edges.columns, values, Ends(edges.source, edges.target, directed, trails)
