"""One attribute's values as numbers, with the selectors that can be made of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from plexmine.core.arrays import Ints, Longs, kernel_array
from plexmine.core.scales import Scale, Selector

_PIECE = 2**16


@dataclass(frozen=True)
class Coded:
    """A selector is true of a row that has any of its codes. The last code is for a missing value, and in none."""

    scale: Scale
    codes: Ints
    start: Longs | None
    """If a row can have several codes, row r has `codes[start[r]:start[r + 1]]`. Otherwise there is one a row."""
    counts: Longs
    values: pl.Series
    """The value of each code, for categories and tags."""
    placed: Callable[[Selector], Selector] = lambda selector: selector
    """Turns a selector of the attribute into one of these rows, which may have the attribute at an end."""
    combines: bool = True
    """Whether any set of codes can be a selector. Not so where a code stands for two ends at once."""

    @property
    def row_count(self) -> int:
        return len(self.codes) if self.start is None else len(self.start) - 1

    @property
    def value_count(self) -> int:
        """How many categories or tags occur."""
        return int(np.count_nonzero(self.counts[:-1]))

    def selectors(self, min_rows: int) -> list[Selector]:
        if self.scale.kind in ("intervals", "condition"):
            fixed = map(self.placed, self.scale.fixed_selectors())
            return [each for each in fixed if self.rows_of(each) >= min_rows]
        return [self.placed(self.scale.value_selector(value, code)) for value, code in self.frequent_values(min_rows)]

    def frequent_values(self, min_rows: int) -> list[tuple[Any, int]]:
        """The categories or tags of so many rows, in order, each with its code."""
        frequent = np.flatnonzero(self.counts[: len(self.values)] >= min_rows)
        return sorted(zip(self.values.gather(frequent), frequent.tolist(), strict=True))

    def rows_of(self, selector: Selector) -> int:
        """A row counts once for each of its codes."""
        return sum(int(self.counts[code]) for code in selector.codes)

    def with_codes(self, codes: Any, start: Any = None, code_count: int | None = None) -> "Coded":
        codes, start = kernel_array(codes, np.int32), None if start is None else kernel_array(start, np.int64)
        return replace(self, codes=codes, start=start, counts=_counts(codes, code_count or len(self.counts)))

    def take(self, rows: Any) -> "Coded":
        """For these rows, in this order."""
        if self.start is None:
            return self.with_codes(self.codes[rows])
        taken = self.flags()[rows]
        return self.with_codes(taken.indices, taken.indptr)

    def flags(self) -> Any:
        """The boolean sparse matrix of rows by codes."""
        return flags(self.codes, np.arange(self.row_count + 1) if self.start is None else self.start, len(self.counts))


def encode(scale: Scale, column: pl.Series) -> Coded:
    start = None
    if scale.kind == "tags":
        start = np.zeros(len(column) + 1, np.int64)
        np.cumsum(column.list.len().fill_null(0).to_numpy(), out=start[1:])
        # Chunk by chunk, the tags are not copied.
        column = pl.concat(each.explode(empty_as_null=False, keep_nulls=False) for each in column.get_chunks())
    if scale.kind == "condition":
        values, codes = pl.Series([True, False]), column.not_().cast(pl.Int32)
    elif scale.kind == "intervals":
        values = pl.Series([None, *scale.cuts], dtype=column.dtype)
        codes = values[1:].search_sorted(column, side="right").set(column.is_null(), len(values))
    elif isinstance(column.dtype, pl.Enum):
        values, codes = column.dtype.categories, column.to_physical()
    elif column.dtype == pl.String:
        categories = pl.Categories.random()
        categorical = column.cast(pl.Categorical(categories))
        values, codes = categories.to_series(), categorical.to_physical()
    else:
        values = column.drop_nulls().unique().sort()
        codes = column.rank("dense") - 1
    filled = kernel_array(codes.cast(pl.Int32).fill_null(len(values)), np.int32)
    return Coded(scale, filled, start, _counts(filled, len(values) + 1), values)


def _counts(codes: Ints, code_count: int) -> Longs:
    """In pieces, since numpy first copies them to 64 bits."""
    piece, counts = max(_PIECE, code_count), np.zeros(code_count, np.int64)
    for start in range(0, len(codes), piece):
        counts += np.bincount(codes[start : start + piece], minlength=code_count)
    return counts


def numbered(values: pl.Series) -> Longs:
    """From 0 in their order. Each missing value gets a number of its own."""
    distinct = values.drop_nulls().unique().sort()
    ranks = values.replace_strict(distinct, np.arange(len(distinct)), default=-1, return_dtype=pl.Int64)
    numbers, missing = ranks.to_numpy().copy(), values.is_null().to_numpy()
    numbers[missing] = numbers.max() + 1 + np.arange(missing.sum())
    return numbers


def flags(columns: Any, start: Any, width: int) -> Any:
    from scipy.sparse import csr_array

    # With narrow indices on both sides, scipy does not widen and copy them.
    index = np.int32 if len(columns) < 2**31 else np.int64
    entries = np.ones(len(columns), np.bool_), np.asarray(columns, index), np.asarray(start, index)
    return csr_array(entries, shape=(len(start) - 1, width))
