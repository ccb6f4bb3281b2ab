"""A tensor's cells, and the room that its compact forms take."""

import math

import polars as pl

from plexmine.core.display import cell_text, counted
from plexmine.core.periods import calendar
from plexmine.core.result import Result
from plexmine.plots.charts.axes import zone_of
from plexmine.plots.charts.bars import Bars, ranked_bars
from plexmine.plots.charts.concepts import untimed_modes
from plexmine.plots.charts.heat import Shade, Side, heat_map, heaviest
from plexmine.plots.kinds import picture
from plexmine.plots.labels import first_of, heading, node_names, number, options_in, scale_names
from plexmine.plots.picture import Chart

_MOST_MEMBERS, _MOST_WINDOWS = 25, 50


@picture("cells", of=["tensor_cells"], when=lambda result: len(untimed_modes(result)) > 1)
def cells(result: Result) -> Chart:
    rows, (down, left_out), (across, more) = _cells(result, 1), _side(result, 0, "row"), _side(result, 1, "column")
    return _cell_map(result, rows, down, across, 0, left_out, more)


@picture("over_time", of=["tensor_cells"], when=lambda result: "every" in result.summary)
def cells_over_time(result: Result) -> Chart:
    rows, (down, left_out) = _cells(result, len(untimed_modes(result))), _side(result, 0, "row")
    every, zone = result.summary["every"], zone_of(result)
    first, last = rows.select(pl.min("column"), last=pl.max("column")).row(0)
    windows = calendar(first, last, every, zone)
    stride = math.ceil(len(windows) / _MOST_WINDOWS)
    names = windows["period"].gather_every(stride).to_list()
    rows = rows.with_columns(column=(windows["since"].search_sorted(rows["column"]) // stride).cast(pl.Int64))
    merged = f"A column adds up {counted(stride, every + 's')}." if stride > 1 else None
    return _cell_map(result, rows, down, Side("column", "time", range(len(names)), names), -1, left_out, merged)


def _cells(result: Result, across: int) -> pl.DataFrame:
    """By position, since the columns have the users' names."""
    table = result.table
    return pl.DataFrame({"row": table.to_series(0), "column": table.to_series(across), "value": table.to_series(-1)})


def _side(result: Result, place: int, column: str) -> tuple[Side, str | None]:
    mode = result.summary["modes"][place]
    rows = _cells(result, place)
    order, count = heaviest(rows, "column", pl.col("value").abs(), _MOST_MEMBERS), rows["column"].n_unique()
    order = sorted(order) if len(order) == count else order
    names = node_names(result.graph, order) if mode in ("source", "target") else [*map(cell_text, order)]
    left_out = first_of(len(order), count, f"members of {mode}", "heaviest")
    return Side(column, scale_names([mode], 60)[0], order, names), left_out


def _cell_map(
    result: Result, rows: pl.DataFrame, down: Side, across: Side, other: int, *sentences: str | None
) -> Chart:
    """`other` is the place of the columns' mode among those after the first."""
    rows = rows.filter(pl.col("row").is_in(list(down.order)), pl.col("column").is_in(list(across.order)))
    rows = rows.group_by("row", "column", maintain_order=True).agg(pl.sum("value"))
    first, *others = result.summary["modes"]
    second = others.pop(other)
    title = heading(
        f"The tensor's cells by {first} and {second}",
        f"Added up over {', '.join(others)}." if others else None,
        *sentences,
    )
    name = "Sum of log(1 + value)" if options_in(result)["log_scale"] else "Events, or their weight"
    shade = Shade("value", name, "diverging" if (rows["value"] < 0).any() else "sqrt")
    return heat_map(rows, down, across, shade, title)


@picture("space", of=["cmd"])
def space(result: Result) -> Chart:
    rows = result.table.with_columns(pl.col("method").str.to_uppercase())
    title = heading(
        "The room that each compact form of the matrix takes",
        f"Each explains at least {number(result.summary['accuracy'], percent=True)} of the sum of squares.",
        f"The sparse matrix itself stores {counted(result.summary['cells'], 'numbers')}.",
    )
    bars = Bars("relative_space", "Stored numbers, as a share of the matrix's own", percent=True, reach=1)
    return ranked_bars(
        rows, "method", [bars], title, figures={"space": "Numbers", "columns": "Columns", "rows": "Rows"}
    )
