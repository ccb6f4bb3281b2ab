"""Leaving out the rows that a picture has no room to tell apart."""

from collections.abc import Sequence

import polars as pl

FEW = 500
"""So many rows are all drawn."""

_STRIPS = 250
_MOST_POINTS = 1500


def thinned_line(rows: pl.DataFrame, across: pl.Expr, heights: Sequence[str]) -> pl.DataFrame:
    """Of each narrow strip the lowest and the highest row, so that no spike is lost. `across` runs from 0 to 1.

    A strip without values keeps one row, which breaks the line.
    """
    if rows.height <= FEW:
        return rows
    row = pl.col("row number")
    extremes = [pl.col(name).arg_min() for name in heights] + [pl.col(name).arg_max() for name in heights]
    strips = rows.with_row_index("row number").group_by((across * _STRIPS).floor().alias("strip"))
    found = strips.agg(row.get(each.fill_null(0)).alias(str(place)) for place, each in enumerate(extremes))
    kept = pl.concat([*found.drop("strip"), pl.Series([0, rows.height - 1], dtype=pl.UInt32)])
    return rows[kept.unique().sort()]


def thinned_points(rows: pl.DataFrame, across: pl.Expr, up: pl.Expr) -> pl.DataFrame:
    """The first row in each cell of a grid, so that no outlier is lost. `across` and `up` run from 0 to 1."""
    cells = 256
    while rows.height > (FEW if cells == 256 else _MOST_POINTS):
        cell = (across * cells).floor() * (2 * cells) + (up * cells).floor()
        rows, cells = rows.filter(cell.is_first_distinct()), cells // 2
    return rows
