"""The rows of a search, nodes or edges: their targets, and the attributes that describe them."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats, Longs
from plexmine.core.chaining import NodeColumn, node_values
from plexmine.core.graph import Graph
from plexmine.core.notes import collecting, note
from plexmine.core.scales import Scale
from plexmine.core.selectors import Describers, describe_nodes
from plexmine.core.shards import Held, Shards
from plexmine.core.threads import side_by_side
from plexmine.errors import PlexmineError, listing
from plexmine.patterns.coding import Coded, numbered
from plexmine.patterns.edge_rows import describe_edges
from plexmine.patterns.items import Items, coded_columns
from plexmine.patterns.subgroup.clusters import Ends, Labelled
from plexmine.patterns.subgroup.edge_targets import edge_columns, looked_up, pair_values
from plexmine.patterns.subgroup.language import language_items
from plexmine.patterns.subgroup.ranks import SortedKeys, SortedKeysHere
from plexmine.patterns.subgroup.space import ScoringSpace, SubgroupSpace
from plexmine.patterns.subgroup.targets import Rows, Value, count_left_out, have_all, target_numbers, values_for

Describing = TypeVar("Describing", Coded, Scale)
_Attributes = tuple[list[Coded], dict[str, pl.Series]]


class Arranged(NamedTuple):
    """Targets as a search has them: its row r is row `order[r]` of the population, and has `values[r]`."""

    order: Longs
    values: Floats


class Target(Protocol):
    measure: Any
    is_constant: bool
    rows: Shards[Arranged]

    def arrange(self, targets: list[Floats]) -> Arranged: ...

    def space(self, items: Items, rows: Arranged, *, is_shard: bool = False) -> SubgroupSpace: ...


@dataclass
class Population(ABC):
    """The rows that have all targets, on either engine."""

    names: list[str]
    size: int
    left_out: int
    targets: Shards[list[Floats]]
    ends: Shards[Ends] | None

    @abstractmethod
    def items(self, min_rows: int, negations: bool, max_values: int) -> Items: ...

    @abstractmethod
    def space(self, items: Items, target: Target) -> ScoringSpace: ...

    @abstractmethod
    def shuffled(self, space: Any, items: Items, target: Target, random: np.random.Generator) -> ScoringSpace:
        """Like what `space` gave, with the targets shuffled among the rows."""

    @abstractmethod
    def ranked(self, keys: Shards[Floats], *, is_sorted: bool = False) -> SortedKeys:
        """With `is_sorted`, the keys rise within each shard."""

    @abstractmethod
    def by_label(self, rows: Shards[Labelled]) -> Shards[Labelled]:
        """With all rows of a label in one shard."""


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


def read_population(
    graph: Graph, rows: Rows, targets: Sequence[NodeColumn], value: Value | None, describers: Describers
) -> Population:
    """With a `value`, the last target is whether a row has it."""
    if graph.distributed:
        from plexmine.patterns.sharded.population import sharded_population

        return sharded_population(graph, rows, targets, value, describers)
    columns, raw, ends = (_nodes if rows == "nodes" else _edges)(graph, targets, describers)
    numbers, names = list(map(target_numbers, raw, values_for(raw, value))), [each.name for each in raw]
    columns = without_targets(columns, names) if rows == "nodes" else columns
    columns, numbers, ends = with_all_targets(columns, numbers, ends)
    size = len(numbers[0])
    left_out = count_left_out(size, len(raw[0]), names, rows)
    return _LocalPopulation(names, size, left_out, Held([numbers]), ends and Held([ends]), columns)


def without_targets(columns: Sequence[Describing], names: Sequence[str]) -> list[Describing]:
    """A frame or a result may hold what is also stored as an attribute."""
    scales = [each if isinstance(each, Scale) else each.scale for each in columns]
    is_kept = [scale.kind == "condition" or scale.attribute not in names for scale in scales]
    if not any(is_kept):
        raise PlexmineError(f"No attribute but the target, {listing(names)}, is left to make descriptions of.")
    return list(compress(columns, is_kept))


def with_all_targets(
    columns: list[Coded], targets: list[Floats], ends: Ends | None
) -> tuple[list[Coded], list[Floats], Ends | None]:
    present = have_all(targets)
    if present.all():
        return columns, targets, ends
    kept = np.flatnonzero(present)
    return [each.take(kept) for each in columns], [each[kept] for each in targets], ends and ends.take(kept)


def stored_names(targets: Sequence[NodeColumn], stored: Collection[str]) -> list[str | None]:
    """Each target's name if it is a stored column."""
    return [each if isinstance(each, str) and each in stored else None for each in targets]


def edge_columns_read(
    graph: Graph, own: Sequence[str | None], attributes: Sequence[str] | None
) -> tuple[list[str], list[str]]:
    """The columns of `edges` that the targets and the tests need, and those that must not describe."""
    names, trail = set(filter(None, own)), {"trail"} & graph.contents.edge_attributes.keys()
    return sorted({*names, *trail, *["layer"] * (not all(own))}), [*names, *trail - set(attributes or ())]


@contextmanager
def as_node_target(graph: Graph, target: NodeColumn) -> Iterator[None]:
    try:
        yield
    except PlexmineError:
        if isinstance(target, str) and target in edge_columns(graph):
            raise PlexmineError(f"{target} is a column of the edges. To describe edges, set rows to edges.") from None
        raise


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
