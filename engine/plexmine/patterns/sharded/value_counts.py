"""The values of a sharded column in their order, of which the driver sees only a few."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any, Literal, NamedTuple, Self, TypeVar

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats, Longs
from plexmine.core.shards import Shards, each_with

Shard = TypeVar("Shard")

FEW = 1024
"""A column with more distinct values stays in the shards."""
_NEIGHBOURS = 4

_Page = tuple[int, pl.DataFrame]


class _Glance(NamedTuple):
    rows: int
    table: pl.DataFrame
    """`value` and `count`, by value: all of them, or an even sample."""
    is_whole: bool


class ValueCounts:
    """It answers as a sorted series without nulls would. Ranges of values go to pages only once that is needed."""

    def __init__(self, name: str, dtype: Any, glance: _Glance, tables: Shards[list[pl.DataFrame]], place: int) -> None:
        self.name, self.dtype = name, dtype
        self._glance, self._tables, self._place = glance, tables, place
        self._runs = _as_runs(glance.table if glance.is_whole else glance.table.clear(), 0)

    def __len__(self) -> int:
        return self._glance.rows

    def __getitem__(self, position: int) -> Any:
        return self._at(np.array([position]))[0]

    def drop_nulls(self) -> Self:
        return self

    def sort(self) -> Self:
        return self

    def head(self, count: int) -> pl.Series:
        """Some values, those that are known to recur first, and twice."""
        table = self._glance.table
        recurring = table.filter(pl.col("count") > 1)["value"].head(1)
        return pl.concat([recurring, recurring]) if len(recurring) else table["value"].head(count)

    def n_unique(self) -> int:
        return self._glance.table.height if self._glance.is_whole else int(self._page_sizes[:, 1].sum())

    def min(self) -> Any:
        return self[0]

    def max(self) -> Any:
        return self[len(self) - 1]

    def search_sorted(self, value: Any, side: Literal["left", "right"] = "left") -> int:
        """Of a value that was looked up before."""
        return int(self._runs["start" if side == "left" else "stop"][self._runs["value"].search_sorted(value)])

    def take(self, positions: Longs) -> Floats:
        return self._at(positions).to_numpy()

    def run_starts(self, positions: Longs) -> tuple[Longs, int]:
        self.fetch(positions)
        return np.union1d(self._runs["start"], self._runs["stop"]), self.n_unique()

    def frequent(self, least: int) -> pl.DataFrame:
        """`value` and `count` of those that occur so often, or of all if they are few."""
        if self._glance.is_whole:
            return self._glance.table
        least = least if self.n_unique() > FEW else 0
        return self._pages.total(lambda page: page[1].filter(pl.col("count") >= least), pl.DataFrame.vstack)

    def fetch(self, positions: Longs) -> None:
        """Bring the runs of equal values at these positions to the driver, with their neighbours."""
        if not self._glance.is_whole:
            starts = np.cumsum([0, *self._page_sizes[:, 0]])
            runs = self._pages.total(partial(_runs_around, starts, positions), pl.DataFrame.vstack)
            self._runs = self._runs.vstack(runs).unique("start").sort("start")

    def _at(self, positions: Longs) -> pl.Series:
        def places() -> Longs:
            return np.searchsorted(self._runs["stop"].to_numpy(), positions, side="right")

        if (np.append(self._runs["start"].to_numpy(), len(self))[places()] > positions).any():
            self.fetch(positions)
        return self._runs["value"].gather(places())

    @cached_property
    def _pages(self) -> Shards[_Page]:
        sample, count, place = self._glance.table["value"], self._tables.count, self._place
        firsts = sample.gather(np.arange(1, count) * len(sample) // count)

        def by_range(_: int, tables: list[pl.DataFrame]) -> Iterator[pl.DataFrame]:
            cuts = [0, *tables[place]["value"].search_sorted(firsts), None]
            return (tables[place][start:stop] for start, stop in itertools.pairwise(cuts))

        return self._tables.exchange(by_range, lambda index, tables: (index, _added(tables)))

    @cached_property
    def _page_sizes(self) -> Longs:
        """In rows, and in distinct values."""
        return np.array(self._pages.total(lambda page: [(page[1]["count"].sum(), page[1].height)]))


def value_counts(shards: Shards[Shard], tables_of: Callable[[Shard], Sequence[pl.DataFrame]]) -> list[ValueCounts]:
    """For each of the tables that a shard gives. These have a column of distinct values, and then their counts."""
    tables = shards.map(lambda shard: list(map(_in_order, tables_of(shard))))
    glances = tables.total(
        lambda tables: [_glance(int(each["count"].sum()), each) for each in tables], each_with(_both)
    )
    return [ValueCounts("", each.table["value"].dtype, each, tables, place) for place, each in enumerate(glances)]


def counted(values: pl.Series) -> pl.DataFrame:
    return values.drop_nulls().rename("value").value_counts()


def _in_order(table: pl.DataFrame) -> pl.DataFrame:
    return table.select(value=pl.nth(0), count=pl.nth(1).cast(pl.Int64)).filter(pl.col("count") > 0).sort("value")


def _glance(rows: int, table: pl.DataFrame, is_whole: bool = True) -> _Glance:
    return _Glance(rows, table.gather_every(max(-(-table.height // FEW), 1)), is_whole and table.height <= FEW)


def _both(first: _Glance, second: _Glance) -> _Glance:
    return _glance(first.rows + second.rows, _added([first.table, second.table]), first.is_whole and second.is_whole)


def _added(tables: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(tables).group_by("value").agg(pl.col("count").sum()).sort("value")


def _as_runs(table: pl.DataFrame, first: int) -> pl.DataFrame:
    stop = pl.col("count").cum_sum() + first
    return table.select("value", start=stop - pl.col("count"), stop=stop)


def _runs_around(page_starts: Longs, positions: Longs, page: _Page) -> pl.DataFrame:
    """A position on another page gives this one's first or last runs, which may be its neighbours."""
    runs = _as_runs(page[1], int(page_starts[page[0]]))
    places = np.searchsorted(runs["stop"].to_numpy(), positions, side="right")
    near = np.unique(places[:, None] + np.arange(-_NEIGHBOURS, _NEIGHBOURS + 1))
    return runs[near[(near >= 0) & (near < runs.height)]]
