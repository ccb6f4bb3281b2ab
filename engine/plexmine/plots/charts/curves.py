"""Points, lines and bands on one pair of axes, with one legend and with tooltips."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import altair as alt
import polars as pl

from plexmine.plots.charts.axes import PADDING, Axis
from plexmine.plots.charts.thinning import thinned_line, thinned_points
from plexmine.plots.labels import heading, tooltips
from plexmine.plots.style import BLUE, GREY, HEIGHT, WIDTH

Mark = Literal["points", "rings", "diamonds", "line", "dashes", "dots", "band", "bars", "rules"]

THINNED = "Crowded points are thinned, keeping the extremes."

_FEW_MARKS, _DOTTED_UP_TO = 15, 60
_DASHES = {"dashes": [7, 4], "dots": [2, 3]}
_FAINT = 0.25
_LEGEND_LETTERS = 100
# The legend's symbols, as filled paths.
_SYMBOLS: dict[Mark, str] = {
    "points": "circle",
    "rings": "M-1,0a1,1 0 1,0 2,0a1,1 0 1,0 -2,0zM-.65,0a.65,.65 0 1,1 1.3,0a.65,.65 0 1,1 -1.3,0z",
    "diamonds": "M-1.3,0L0,1.3L1.3,0L0,-1.3z",
    "line": "M-2,-.25h4v.5h-4z",
    "dashes": "M-2,-.25h1.6v.5h-1.6zM.4,-.25h1.6v.5h-1.6z",
    "dots": "M-2,-.25h.6v.5h-.6zM-.85,-.25h.6v.5h-.6zM.3,-.25h.6v.5h-.6zM1.4,-.25h.6v.5h-.6z",
    "band": "M-2,-1h4v2h-4z",
    "bars": "square",
    "rules": "M-.3,-1.4h.6v2.8h-.6z",
}


@dataclass(frozen=True)
class Series:
    """`x` and `y` name columns of `rows`, which must not be users' names. All but `time` and `place` make the tooltip.

    A band lies between `y` and `top`, and rules are upright lines without a `y`. A line breaks at a missing value.
    A `guide`, such as a fit, has no tooltip, and what is `clipped` has no say in the range of the axes.
    """

    name: str
    rows: pl.DataFrame
    x: str
    y: str | None
    mark: Mark = "line"
    colour: str = BLUE
    top: str | None = None
    guide: bool = False
    clipped: bool = False

    @property
    def step(self) -> float:
        """The least distance between two bars."""
        steps = self.rows[self.x].unique().sort().diff().drop_nulls()
        return steps.sort()[0] if len(steps) else 0

    @property
    def heights(self) -> list[str]:
        return [name for name in (self.y, self.top) if name]


@dataclass(frozen=True)
class Panel:
    x: Axis
    y: Axis
    series: Sequence[Series]
    width: int
    height: int
    is_thinned: bool
    labels: Sequence[tuple[dict[str, Any], dict[str, Any]]] = ()

    @staticmethod
    def of(x: Axis, y: Axis, *series: Series, width: int = WIDTH, height: int = HEIGHT) -> "Panel":
        """The series as far as the axes can show them, and the axes fitted to those."""
        whole = [found for each in series if not (found := _showable(each, x, y)).rows.is_empty()]
        ranged, none = [each for each in whole if not each.clipped], pl.Series(dtype=pl.Float64)
        half = max((each.step / 2 for each in ranged if each.mark == "bars"), default=0)
        across = pl.concat([none, *(each.rows[each.x].cast(pl.Float64) for each in ranged)])
        x = x.around(pl.concat([across - half, across + half]))
        y = y.around(pl.concat([none, *(each.rows[name].cast(pl.Float64) for each in ranged for name in each.heights)]))
        kept = [_thinned(each, x, y) for each in whole]
        is_thinned = any(len(a.rows) < len(b.rows) and not a.guide for a, b in zip(kept, whole, strict=True))
        return Panel(x, y, kept, width, height, is_thinned)

    def chart(self, *more: alt.Chart, legend: Sequence[Series] | None = None) -> alt.LayerChart:
        """With `more` layers on top. The legend names these series, by default its own if there are several."""
        layers = [layer for each in self.series for layer in self._layers(each)]
        for row, mark in self.labels:
            layers.append(alt.Chart(pl.DataFrame([row])).mark_text(**mark).encode(text="text:N", **self.at("x", "y")))
        named = (self.series if len(self.series) > 1 else []) if legend is None else legend
        keys = [_legend(named)] if named else []
        return alt.LayerChart(layer=[*layers, *more, *keys], width=self.width, height=self.height)

    def titled(self, title: str, *sentences: str | None, more: Sequence[alt.Chart] = ()) -> alt.LayerChart:
        """As a picture of its own."""
        chart = self.chart(*more)
        chart.title = heading(title, *sentences, THINNED if self.is_thinned else None)
        return chart

    def at(self, x: str, y: str | None = None) -> dict[str, Any]:
        """The encoding that puts these columns on the axes."""
        across = {"x": alt.X(**self.x.encoding(x, self.width))}
        return across | ({"y": alt.Y(**self.y.encoding(y, self.height, upright=True))} if y else {})

    def bubbles(self, rows: pl.DataFrame, x: str, y: str, size: str, title: str) -> alt.Chart:
        """A layer of dots whose areas show a column."""
        texts, tips = tooltips(rows, _told(rows))
        dots = alt.Chart(rows.select(x, y, size, *texts), description=title).mark_circle(color=BLUE, opacity=0.6)
        layer: alt.Chart = dots.encode(area(rows[size], title), tooltip=tips, **self.at(x, y))
        return layer

    def labelled(self, text: str, x: float, y: float, **mark: Any) -> "Panel":
        """With words beside a point, on the side that has more room."""
        is_left = pl.select(self.x.place(pl.lit(float(x)))).item() < 0.6
        side: dict[str, Any] = {"align": "left" if is_left else "right", "dx": 9 if is_left else -9}
        return replace(self, labels=(*self.labels, ({"x": x, "y": y, "text": text}, side | mark)))

    def _layers(self, series: Series) -> list[alt.Chart]:
        rows, place, is_few = series.rows, self.at(series.x, series.y), len(series.rows) <= _FEW_MARKS

        def layer(rows: pl.DataFrame, mark: dict[str, Any], *, tips: bool = False, **encoding: Any) -> alt.Chart:
            data = rows.select(series.x, *series.heights)
            if tips and not series.guide:
                texts, encoding["tooltip"] = tooltips(rows, _told(rows))
                data = data.with_columns(texts)
            style: dict[str, Any] = {"color": series.colour, "clip": series.clipped} | mark
            chart: alt.Chart = alt.Chart(data, mark=alt.MarkDef(**style), description=series.name)
            return chart.encode(**place, **encoding)

        match series.mark:
            case "band":
                return [layer(rows, {"type": "area", "opacity": _FAINT}, y2=f"{series.top}:Q")]
            case "bars":
                room = (self.width - 2 * PADDING) * (series.step / (self.x.ends[1] - self.x.ends[0]) or 0.1)
                bar = {"type": "bar", "orient": "vertical", "size": max(1, room - min(2, room / 5))}
                return [layer(rows, bar, tips=True)]
            case "rules":
                return [
                    layer(rows, {"type": "rule", "strokeWidth": 2 if is_few else 1, "opacity": 2 * _FAINT}, tips=True)
                ]
            case "points" | "rings":
                size = 45 if rows.height <= 2 * _DOTTED_UP_TO else 22
                point = {"type": "point", "filled": series.mark == "points", "size": size, "strokeWidth": 1.2}
                return [layer(rows, point | {"opacity": 0.85}, tips=True)]
            case "diamonds":
                diamond = {
                    "type": "point",
                    "filled": True,
                    "shape": "diamond",
                    "size": 120 if is_few else 50,
                    "opacity": 1,
                }
                return [layer(rows, diamond, tips=True)]
        dashes = {"strokeDash": _DASHES[series.mark]} if series.mark in _DASHES else {}
        width = 2 if rows.height <= 2 * _DOTTED_UP_TO else 1.4
        line = layer(rows, {"type": "line", "strokeWidth": width, "strokeJoin": "round", **dashes})
        if series.guide:
            return [line]
        # Unseen points carry the tooltips. A value between two gaps makes no line, so its point must show.
        height, dot = pl.col(series.heights[0]), {"type": "circle", "size": 28, "opacity": 1}
        if rows.height <= _DOTTED_UP_TO and not dashes:
            return [line, layer(rows, dot, tips=True)]
        lone = rows.filter(height.is_not_null() & height.shift(1).is_null() & height.shift(-1).is_null())
        unseen = layer(rows, dot | {"size": 80, "opacity": 0}, tips=True)
        return [line, *([layer(lone, dot | {"size": 12})] if lone.height else []), unseen]


def area(amounts: pl.Series, title: str) -> alt.Size:
    """In proportion to the amount, but never too small to see."""
    most: Any = amounts.max() or 1
    marks = sorted({float(f"{most / each:.1g}") for each in (1.5, 5, 25)})
    marks = sorted({max(1, round(each)) for each in marks}) if amounts.dtype.is_integer() else marks
    legend = alt.Legend(title=title, values=marks, format=",.9~g", symbolFillColor=GREY, symbolStrokeWidth=0)
    return alt.Size(f"{amounts.name}:Q", scale=alt.Scale(domain=[0, most], range=[10, 420]), legend=legend)


def stacked(
    panels: Sequence[Panel], title: str, *sentences: str | None, legend: Sequence[Series] = ()
) -> alt.VConcatChart:
    """One above the other, over the x axis of the last. The legend names the series given."""
    ends = pl.Series([end for panel in panels for end in panel.x.ends], dtype=pl.Float64)
    shared = replace(panels[-1].x, least=ends.min(), most=ends.max())  # type: ignore[arg-type]
    charts = [
        replace(panel, x=replace(shared, is_labelled=panel is panels[-1])).chart(legend=() if place else legend)
        for place, panel in enumerate(panels)
    ]
    thinned = THINNED if any(panel.is_thinned for panel in panels) else None
    return alt.VConcatChart(vconcat=charts, title=heading(title, *sentences, thinned), spacing=14)


def _told(rows: pl.DataFrame) -> list[str]:
    return [name for name in rows.columns if name not in ("time", "place")]


def _showable(series: Series, x: Axis, y: Axis) -> Series:
    def shown(name: str, axis: Axis) -> pl.Expr:
        return pl.col(name).is_finite() & (pl.col(name) > 0 if axis.kind == "log" else True)

    rows = series.rows.filter(shown(series.x, x))
    rows = rows.with_columns(pl.when(shown(name, y)).then(name) for name in series.heights)
    if series.y and (series.mark in ("points", "rings", "diamonds") or rows[series.y].is_null().all()):
        rows = rows.drop_nulls(series.y)
    return replace(series, rows=rows)


def _thinned(series: Series, x: Axis, y: Axis) -> Series:
    across = x.place(pl.col(series.x))
    if series.mark in ("points", "rings", "diamonds", "rules"):
        up = y.place(pl.col(series.y)) if series.y else pl.lit(0.0)
        return replace(series, rows=thinned_points(series.rows, across, up))
    return replace(series, rows=thinned_line(series.rows, across, series.heights))


def _legend(series: Sequence[Series]) -> alt.Chart:
    """A layer that draws nothing. The legends of the real layers would not merge into one."""
    named = {each.name: each for each in series}
    colours = [each.colour + f"{round(255 * _FAINT):x}" * (each.mark == "band") for each in named.values()]
    lines = math.ceil(sum(len(name) + 7 for name in named) / _LEGEND_LETTERS)
    legend = alt.Legend(
        title=None,
        orient="top",
        columns=math.ceil(len(named) / lines),
        columnPadding=16,
        offset=10,
        symbolOpacity=1,
        symbolSize=90,
        symbolStrokeWidth=0,
        labelOffset=8,
    )

    def key(values: list[str]) -> dict[str, Any]:
        return {"shorthand": "series:N", "scale": alt.Scale(domain=list(named), range=values), "legend": legend}

    symbols = [_SYMBOLS[each.mark] for each in named.values()]
    chart: alt.Chart = alt.Chart(pl.DataFrame({"series": list(named)})).mark_point(filled=True, size=0)
    return chart.encode(color=alt.Color(**key(colours)), shape=alt.Shape(**key(symbols)))
