"""Scales and selectors for sharded rows. Shards count their values, and the driver decides as it would on DuckDB."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from plexmine.core.scales import Values
from plexmine.core.shards import Shards, each_with
from plexmine.patterns.coding import Coded
from plexmine.patterns.items import Items
from plexmine.patterns.sharded.value_counts import ValueCounts, counted, value_counts


@dataclass(frozen=True)
class Counted(Coded):
    """A column of all shards together, without its rows. Values too rare for a selector may share one last code."""

    rows: int = 0
    distinct: int = 0

    @property
    def row_count(self) -> int:
        return self.rows

    @property
    def value_count(self) -> int:
        return self.distinct


def values_of(frames: Shards[pl.DataFrame], names: Sequence[str], bins: int) -> list[Values]:
    """These columns, as far as their scales ask about them."""
    if not names:
        return []
    empty = frames.total(lambda frame: frame.clear(), lambda first, _: first)
    ordered = [name for name in names if not empty.schema[name].is_nested()]
    columns = value_counts(frames, lambda frame: [counted(frame.get_column(name)) for name in ordered])
    for name, column in zip(ordered, columns, strict=True):
        column.name = name
        if column.dtype.is_float() or column.dtype.is_temporal():
            column.fetch(np.arange(bins) * len(column) // bins)  # where the cuts are, unless values recur
    by_name: dict[str, Values] = dict(zip(ordered, columns, strict=True))
    return [by_name[name] if name in by_name else empty.get_column(name) for name in names]


def in_common_codes(shards: Shards[list[Coded]], min_rows: int) -> tuple[list[Counted], Shards[list[Coded]]]:
    """Each shard has numbered the values that it met. Here they agree on the numbers."""
    columns = counted_columns(shards)
    listed = [place for place, column in enumerate(columns) if _is_listed(column)]
    tables = value_counts(shards, lambda own: [_counts_by_value(own[place]) for place in listed]) if listed else []
    for place, counts in zip(listed, tables, strict=True):
        columns[place] = _with_values(columns[place], counts, min_rows)
    values = [column.values for column in columns]
    return columns, shards.map(lambda own: list(map(_recoded, own, values)))


def counted_columns(shards: Shards[list[Coded]]) -> list[Counted]:
    """Of categories and tags, this counts only the missing values."""
    return list(shards.total(lambda own: list(map(_without_rows, own)), each_with(_together)))


def items_in(items: Items, columns: list[Coded]) -> Items:
    """The items of all shards, for the rows of one."""
    rows = columns[0].row_count
    sizes = np.ceil(items.sizes * (rows / max(items.row_count, 1))).astype(np.int64)
    return replace(items, columns=columns, row_count=rows, sizes=sizes)


def _is_listed(column: Coded) -> bool:
    return column.scale.kind in ("categories", "tags")


def _without_rows(column: Coded) -> Counted:
    counts, values = (
        (column.counts[-1:], column.values.clear()) if _is_listed(column) else (column.counts, column.values)
    )
    no_codes = np.empty(0, np.int32)
    return Counted(
        column.scale,
        no_codes,
        None if column.start is None else np.zeros(1, np.int64),
        counts,
        values,
        column.placed,
        column.combines,
        column.row_count,
    )


def _together(first: Counted, second: Counted) -> Counted:
    return replace(first, counts=first.counts + second.counts, rows=first.rows + second.rows)


def _counts_by_value(column: Coded) -> pl.DataFrame:
    return pl.DataFrame({"value": column.values, "count": column.counts[:-1]})


def _with_values(column: Counted, counts: ValueCounts, min_rows: int) -> Counted:
    table = counts.frequent(min_rows)
    by_code = np.r_[table["count"].to_numpy(), len(counts) - table["count"].sum(), column.counts[-1]]
    return replace(column, values=table["value"], counts=by_code, distinct=counts.n_unique())


def _recoded(column: Coded, values: pl.Series) -> Coded:
    if not _is_listed(column):
        return column
    common = pl.DataFrame({"value": values}).with_row_index("code")
    codes = pl.DataFrame({"value": column.values}).join(common, "value", "left", maintain_order="left")["code"]
    by_own_code = np.append(codes.fill_null(len(values)).to_numpy(), len(values) + 1).astype(np.int32)
    return replace(column.with_codes(by_own_code[column.codes], column.start, len(values) + 2), values=values)
