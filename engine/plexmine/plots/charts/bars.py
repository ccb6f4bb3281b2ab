"""Rows with a label, and beside it bars and figures: a table that can be read at a glance."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import altair as alt
import polars as pl

from plexmine.errors import PlexmineError
from plexmine.plots.labels import LETTER, LINE, Colours, finite, number, numbers, tooltips, wrapped
from plexmine.plots.picture import Chart
from plexmine.plots.style import BLUE, FAINT_INK, INK

MOST_BARS = 20
_LABEL_LETTERS, _REMARK_LETTERS = 46, 62
_PANEL_WIDTHS = (380, 185, 170, 150)
"""For one panel, for two, and so on."""
_THICKNESS, _GAP, _SHORTEST_AXIS = 14, 14, 100


class Bars(NamedTuple):
    """A panel that shows one column."""

    column: str
    title: str
    percent: bool = False
    start: str | None = None
    """A column of values to compare with. A line then leads from each of them to a dot, in place of a bar."""
    error: str | None = None
    """A column of distances, for whiskers to both sides."""
    reach: float | None = None
    """A value that the axis must include, such as the best possible."""
    pieces: pl.DataFrame | None = None
    """Rows `row, share` and the column of the colours, which divide the bar of each row, counted from 0."""


def ranked_bars(
    rows: pl.DataFrame,
    label: str,
    panels: Sequence[Bars],
    title: alt.Title,
    *,
    figures: Mapping[str, str] | None = None,
    remark: str | None = None,
    colours: Colours | None = None,
    tooltip: Sequence[str] = (),
) -> Chart:
    """All these rows from the top down, each with its own line even if labels repeat.

    `figures` are further columns to print on the right, each with its heading, and `remark` is one of sentences.
    """
    if rows.is_empty():
        raise PlexmineError("There is nothing to draw, since the result has no rows to rank.")
    figures = figures or {}
    labels = [wrapped(str(text), _LABEL_LETTERS) for text in rows[label].to_list()]
    remarks = [wrapped(text or "", _REMARK_LETTERS, 4) for text in rows[remark]] if remark else [[""]] * len(labels)
    heights = pl.Series([LINE * max(map(len, both)) + 8 for both in zip(labels, remarks, strict=True)])
    tip_texts, tips = tooltips(rows, [label, *(panel.column for panel in panels), *figures, remark or label, *tooltip])
    placed = rows.with_columns(*tip_texts, middle=heights.cum_sum() - heights / 2, bottom=heights.cum_sum())
    layers: list[Any] = [_lines(placed, labels, tips, align="right", x=-8)]
    left, width = 0.0, _PANEL_WIDTHS[min(len(panels) + bool(remark), len(_PANEL_WIDTHS)) - 1]
    for panel in panels:
        layer, right = _panel(placed, panel, left, width, colours, tips)
        layers.append(layer)
        left = right + _GAP
    for column, head in figures.items():
        texts = [value if isinstance(value, str) else number(value) for value in rows[column].to_list()]
        left += LETTER * max(map(len, [head, *texts])) + _GAP
        cells = pl.DataFrame({"text": [head, *texts], "middle": [-13.0, *placed["middle"]]})
        layers.append(alt.Chart(cells).mark_text(align="right", x=left).encode(y=_pixels("middle"), text="text:N"))
    if remark:
        layers.append(_lines(placed, remarks, tips, align="left", x=left + _GAP * bool(figures), color=FAINT_INK))
        left += _GAP + 0.9 * LETTER * max(len(line) for lines in remarks for line in lines)
    if len(panels) + len(figures) > 1 or remark or max(map(len, labels)) > 1:
        start = -8 - 0.9 * LETTER * max(len(line) for lines in labels for line in lines)
        rules = alt.Chart(placed.select("bottom")).mark_rule(color="#E4E4E4", x=start, x2=left)
        layers.insert(0, rules.encode(y=_pixels("bottom")))
    return alt.LayerChart(
        layer=layers, title=title, width=left, height=int(heights.sum()), resolve={"scale": {"x": "independent"}}
    )


def _lines(placed: pl.DataFrame, texts: list[list[str]], tips: list[alt.Tooltip], **style: Any) -> Chart:
    data = placed.select(
        pl.selectors.ends_with("_tip"),
        text=pl.Series(["\n".join(lines) for lines in texts]),
        first_line=pl.col("middle") - pl.Series([LINE * (len(lines) - 1) / 2 for lines in texts]),
    )
    marks = alt.Chart(data).mark_text(lineBreak="\n", lineHeight=LINE, **style)
    chart: Chart = marks.encode(y=_pixels("first_line"), text="text:N", tooltip=tips)
    return chart


def _panel(
    placed: pl.DataFrame, bars: Bars, left: float, width: int, colours: Colours | None, tips: list[alt.Tooltip]
) -> tuple[Chart, float]:
    """The panel, and where it ends."""
    value, start = pl.col("value"), pl.col("start")
    error = finite(bars.error).fill_null(0) if bars.error else pl.lit(0.0)
    data = placed.select(
        "middle",
        pl.selectors.ends_with("_tip"),
        *([colours.column] if colours and bars.pieces is None else []),
        value=finite(bars.column),
        start=finite(bars.start) if bars.start else pl.lit(0.0),
        error=error,
        text=pl.Series(numbers(placed[bars.column], percent=bars.percent)),
    ).with_columns(
        low=value - pl.col("error"),
        high=value + pl.col("error"),
        falls=(value < start).fill_null(False),
    )
    data = data.with_columns(tip_end=pl.when("falls").then("low").otherwise("high").fill_null(start).fill_null(0))
    least, most = _ends(bars, data)
    room = LETTER * max(map(len, data["text"])) + 10
    first = left + room * data["falls"].any()
    span = [first, max(left + width - room, first + _SHORTEST_AXIS)]
    ticks = max(2, round((span[1] - span[0]) / 65))
    axis = {
        "title": wrapped(bars.title, int(width / LETTER), 3),
        "orient": "top",
        "titleAnchor": "start",
        "grid": False,
    }
    axis |= {"tickCount": ticks, "labelOverlap": True, "labelSeparation": 6, "labelColor": FAINT_INK}
    axis |= _tick_format(bars, placed.schema[bars.column], max(-least, most))
    scale = {"domain": [least, most], "range": span, "nice": False}

    def x(column: str) -> alt.X:
        return alt.X(f"{column}:Q", scale=scale, axis=axis, stack=None)

    painted: dict[str, Any] = {"y": _pixels("middle"), "tooltip": tips}
    if colours:
        columns = max(3, 66 // (max(map(len, colours.by_value), default=0) + 5))
        painted["color"] = colours.encoding(orient="bottom", columns=columns, columnPadding=14)
    drawn = alt.Chart(data.drop_nulls("value") if bars.pieces is None else _stacked(data, bars.pieces))
    if bars.start:
        marks = [
            drawn.mark_rule(strokeWidth=3, color=BLUE).encode(x("value"), x2="start:Q", **painted),
            drawn.mark_tick(color=INK, thickness=2, size=_THICKNESS, opacity=1, orient="vertical").encode(
                x("start"), _pixels("middle")
            ),
            drawn.mark_circle(size=110, opacity=1).encode(x("value"), **painted),
        ]
    else:
        marks = [drawn.mark_bar(size=_THICKNESS, orient="horizontal").encode(x("value"), x2="start:Q", **painted)]
    if bars.error:
        marks.append(drawn.mark_rule(color=INK).encode(x("low"), _pixels("middle"), x2="high:Q"))
    gap = 9 if bars.start else 4
    beside = {"align": {"expr": "datum.falls ? 'right' : 'left'"}, "dx": {"expr": f"datum.falls ? -{gap} : {gap}"}}
    values = alt.Chart(data.select("tip_end", "middle", "text", "falls")).mark_text(**beside)  # type: ignore[arg-type]
    return alt.LayerChart(layer=[*marks, values.encode(x("tip_end"), _pixels("middle"), text="text:N")]), span[1] + room


def _ends(bars: Bars, data: pl.DataFrame) -> tuple[float, float]:
    values = pl.concat([data["low"], data["high"], data["start"], pl.Series([bars.reach], dtype=pl.Float64)])
    ordered = values.drop_nulls().sort().to_list() or [0.0]
    least, most = ordered[0], ordered[-1]
    if not bars.start or not 0 < 5 * (most - least) < abs(least):  # dots that lie far from 0 can do without it
        least, most = min(least, 0), max(most, 0)
    return least, most if most > least else least + 1


def _stacked(data: pl.DataFrame, pieces: pl.DataFrame) -> pl.DataFrame:
    reached = pl.col("share").cum_sum().over("row")
    joined = pieces.cast({"row": pl.UInt32}).join(data.with_row_index("row"), "row", maintain_order="left")
    return joined.with_columns(start=pl.col("value") * (reached - pl.col("share")), value=pl.col("value") * reached)


def _tick_format(bars: Bars, kind: pl.DataType, largest: float) -> dict[str, Any]:
    if bars.percent:
        return {"format": "~%"}
    steps = {"tickMinStep": 1} if kind.is_integer() else {}
    if 1e-4 <= largest < 1e15:
        return steps | {"format": ".4~s" if largest >= 1e5 else ",.10~g"}
    return steps | {"labelExpr": "datum.value ? format(datum.value, '.2~e') : '0'"}


def _pixels(column: str) -> alt.Y:
    return alt.Y(f"{column}:Q", scale=None, axis=None)
