"""The rows of a search, nodes or edges: their targets, and the attributes that describe them."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from plexmine.core.arrays import Floats, Longs
from plexmine.core.chaining import NodeColumn
from plexmine.core.graph import Graph
from plexmine.core.scales import Scale
from plexmine.core.shards import Shards
from plexmine.errors import PlexmineError, listing
from plexmine.patterns.coding import Coded
from plexmine.patterns.items import Items
from plexmine.patterns.subgroup.clusters import Ends, Labelled
from plexmine.patterns.subgroup.edge_targets import edge_columns
from plexmine.patterns.subgroup.ranks import SortedKeys
from plexmine.patterns.subgroup.space import ScoringSpace, SubgroupSpace
from plexmine.patterns.subgroup.targets import have_all

Describing = TypeVar("Describing", Coded, Scale)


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
