"""From a target's column to numbers."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import polars as pl

from plexmine.core.arrays import Bools, Floats
from plexmine.core.notes import note
from plexmine.core.scales import value_text
from plexmine.errors import PlexmineError, listing, unknown

Rows = Literal["nodes", "edges"]
Value = str | int | float | bool

# Squares must neither overflow nor vanish.
_LARGEST, _SMALLEST = 1e150, 1e-150


def have_all(targets: Sequence[Floats]) -> Bools:
    present: Bools = ~np.logical_or.reduce([np.isnan(each) for each in targets])
    return present


def count_left_out(present: int, total: int, names: Sequence[str], rows: Rows) -> int:
    """Say how many rows lack a target, and refuse if all do."""
    if not present:
        wanted = f" with a value for {' and '.join(names)}" if total else ""
        raise PlexmineError(f"There are no {rows}{wanted} here. Load some, or widen the view.")
    if left_out := int(total - present):
        note(f"{left_out:,} of {total:,} {rows} have no {' or no '.join(names)}, and were left out.")
    return left_out


def is_binary(values: Floats) -> bool:
    return all(((part == 0) | (part == 1)).all() for part in (values[:100], values))


def values_for(targets: Sequence[object], value: Value | None) -> list[Value | None]:
    """With a `value`, the last target is whether a row has it."""
    return [*[None] * (len(targets) - 1), value]


def target_numbers(column: pl.Series, value: Value | None) -> Floats:
    """With NaN where a row has no target."""
    if value is None and not _is_numeric(column):
        raise PlexmineError(
            f"{column.name} holds neither numbers nor true and false, so value must say what to look for: "
            f"one of {listing(_values(column))}."
        )
    numbers = unchecked_numbers(column, value)
    if value is not None and len(column) and not (numbers == 1).any():
        raise unknown("value", value_text(value), _values(column), column.name)
    largest = np.fmax.reduce(np.abs(numbers), initial=0)
    if largest > _LARGEST:
        raise PlexmineError(f"{column.name} has values that are infinite or too large to add up. Leave those rows out.")
    if 0 < largest < _SMALLEST:
        raise PlexmineError(f"All values of {column.name} are within {_SMALLEST:g} of 0. Scale them up, or take logs.")
    return numbers


def unchecked_numbers(column: pl.Series, value: Value | None) -> Floats:
    """`target_numbers` for a part of the rows, which alone cannot tell whether the target is sound."""
    if value is None and not _is_numeric(column):
        return np.full(len(column), np.nan)
    return (column if value is None else _has_value(column, value)).cast(pl.Float64).to_numpy()


def _is_numeric(column: pl.Series) -> bool:
    return column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Null)


def _has_value(column: pl.Series, value: Value) -> pl.Series:
    # The command line gives text, so 1, "1", 1.0 and true must mean the same for a column of numbers or of flags.
    text = value_text(value)
    if column.dtype == pl.List:
        has = column.cast(pl.List(pl.String)).list.contains(text).fill_null(False)
    elif column.dtype.is_numeric() or column.dtype == pl.Boolean:
        wanted = pl.Series([{"true": "1", "false": "0"}.get(text.lower(), text)])
        exact = column.dtype.is_integer() and text.lstrip("-").isdecimal()
        numbers = column if exact else column.cast(pl.Float64).fill_nan(None)
        has = numbers == wanted.cast(numbers.dtype, strict=False)
    else:
        has = column.cast(pl.String) == text
    return has


def _values(column: pl.Series) -> list[str]:
    """The most frequent first."""
    values = (column.explode() if column.dtype == pl.List else column).drop_nulls().cast(pl.String).rename("value")
    return values.value_counts().sort("count", "value", descending=[True, False])["value"].to_list()
