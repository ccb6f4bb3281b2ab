"""The rows of `subgroups` and `exceptional_models` in shards."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from typing import Any, cast

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats
from plexmine.core.chaining import NodeColumn
from plexmine.core.graph import Graph
from plexmine.core.selectors import Describers
from plexmine.core.shards import Shards, each_with
from plexmine.patterns.coding import Coded
from plexmine.patterns.edge_rows import require_columns
from plexmine.patterns.items import Items
from plexmine.patterns.sharded.columns import counted_columns, in_common_codes, items_in
from plexmine.patterns.sharded.means import ShardedMeans
from plexmine.patterns.sharded.models import ShardedLogistic, ShardedSummaries
from plexmine.patterns.sharded.reading import places_by_shard, shuffled
from plexmine.patterns.sharded.rows import Read, edge_rows, node_rows
from plexmine.patterns.sharded.value_counts import counted, value_counts
from plexmine.patterns.subgroup.clusters import Labelled
from plexmine.patterns.subgroup.language import NEGATED_SHARE, absent_tags, items_of_columns
from plexmine.patterns.subgroup.means import MeanTarget
from plexmine.patterns.subgroup.model_kernels import LogisticMeasure
from plexmine.patterns.subgroup.population import Arranged, Population, Target, with_all_targets
from plexmine.patterns.subgroup.ranks import SortedKeys
from plexmine.patterns.subgroup.space import ScoringSpace
from plexmine.patterns.subgroup.targets import (
    Rows,
    Value,
    count_left_out,
    target_numbers,
    unchecked_numbers,
    values_for,
)

_WITNESSES = 100


@dataclass
class _ShardedPopulation(Population):
    columns: Shards[list[Coded]]
    """Once `items` has run, in its codes."""

    def items(self, min_rows: int, negations: bool, max_values: int) -> Items:
        least = min(min_rows, math.ceil(NEGATED_SHARE * self.size)) if negations else min_rows
        present, self.columns = in_common_codes(self.columns, least)
        absent = []
        if negations and any(each.scale.kind == "tags" for each in present):
            further = self.columns.map(partial(absent_tags, counted=present))
            absent, self.columns = counted_columns(further), self.columns.zip(further).map(lambda it: it[0] + it[1])
        return items_of_columns([*present, *absent], min_rows, negations, max_values)

    def space(self, items: Items, target: Target) -> ScoringSpace:
        return self._space(items, target, target.rows)

    def shuffled(self, space: Any, items: Items, target: Target, random: np.random.Generator) -> ScoringSpace:
        targets = shuffled(self.targets.map(np.column_stack), np.concatenate, random)
        return self._space(items, target, targets.map(lambda rows: target.arrange(list(rows.T))))

    def ranked(self, keys: Shards[Floats], *, is_sorted: bool = False) -> SortedKeys:
        return value_counts(keys, lambda keys: [counted(pl.Series(keys))])[0]

    def by_label(self, rows: Shards[Labelled]) -> Shards[Labelled]:
        return rows.exchange(partial(_by_label, rows.count), _numbered)

    def _space(self, items: Items, target: Target, rows: Shards[Arranged]) -> ScoringSpace:
        parts = self.columns.zip(rows).map(lambda it: target.space(items_in(items, it[0]), it[1], is_shard=True))
        # The items of one family can hold for the same row, so only rare items are counted row by row.
        most = parts.total(lambda part: part.covers.frequent + np.diff(part.covers.row_start).max(initial=0), max)
        sizes = parts, items.family, min(int(most), len(items.family))
        if isinstance(target, MeanTarget):
            return cast(ScoringSpace, ShardedMeans(*sizes, target))
        return (ShardedLogistic if isinstance(target.measure, LogisticMeasure) else ShardedSummaries)(
            *sizes, target.measure
        )


def sharded_population(
    graph: Graph, rows: Rows, targets: Sequence[NodeColumn], value: Value | None, describers: Describers
) -> Population:
    frames, described = (node_rows if rows == "nodes" else edge_rows)(graph, targets, describers)
    values = values_for(targets, value)
    read = frames.map(lambda frame: _with_numbers(described(frame), values))
    sizes, witnesses = read.total(
        itemgetter(3, 4), lambda one, other: (one[0] + other[0], each_with(_both)(one[1], other[1]))
    )
    size, total, columns = sizes.tolist()
    require_columns(range(columns))
    for witness, wanted in zip(witnesses, values, strict=True):
        target_numbers(witness, wanted)
    names = [each.name for each in witnesses]
    ends = read.map(itemgetter(2)) if rows == "edges" else None
    left_out = count_left_out(size, total, names, rows)
    return _ShardedPopulation(names, size, left_out, read.map(itemgetter(1)), ends, read.map(itemgetter(0)))


def _with_numbers(read: Read, values: list[Value | None]) -> tuple[Any, ...]:
    """The rows that have all targets; some counts; and a few rows of each target on which the driver can check it."""
    columns, raw, ends = read
    numbers = list(map(unchecked_numbers, raw, values))
    witnesses = list(map(_witnesses, raw, numbers))
    columns, numbers, ends = with_all_targets(columns, numbers, ends)
    return columns, numbers, ends, np.array([len(numbers[0]), len(raw[0]), len(columns)]), witnesses


def _witnesses(column: pl.Series, numbers: Floats) -> pl.Series:
    """Some values to name in a message, and the largest, which is also one that has the wanted value if any has."""
    largest = [int(np.nan_to_num(np.abs(numbers)).argmax())] if len(numbers) else []
    return _both(column.drop_nulls().head(_WITNESSES), column[largest])


def _both(first: pl.Series, second: pl.Series) -> pl.Series:
    return pl.concat([first, second])


def _by_label(count: int, _: int, rows: Labelled) -> Iterator[Labelled]:
    labels = np.concatenate(rows.labels)
    for places in places_by_shard(labels % count, count):
        own = places % max(len(rows.groups), 1)
        yield Labelled([labels[places]], rows.groups[own], rows.inside[own])


def _numbered(_: int, parts: list[Labelled]) -> Labelled:
    labels, groups, inside = map(
        np.concatenate, zip(*((it.labels[0], it.groups, it.inside) for it in parts), strict=True)
    )
    return Labelled([np.unique(labels, return_inverse=True)[1]], groups, inside)
