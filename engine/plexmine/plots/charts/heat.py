"""A matrix as coloured cells."""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import altair as alt
import numpy as np
import polars as pl

from plexmine.plots.labels import LETTER, LINE, finite, number, scale_names, tooltips, wrapped
from plexmine.plots.picture import Chart
from plexmine.plots.style import INK

MOST_CELLS = 40
"""Along one side, so that each still has its label."""
_WIDEST, _TALLEST = 600, 560
_NAME_LETTERS = 36
_BLUES = ["#F3F6F9", "#6BAED6", "#08457E"]


class Side(NamedTuple):
    """The rows or the columns: the values of `column` that have one, in order, and what to call them."""

    column: str
    title: str | None
    order: Sequence[Any]
    names: Sequence[str] | None = None


class Shade(NamedTuple):
    """What the colours show. A diverging scale is white at 0, and a `sqrt` one keeps small values visible."""

    column: str
    title: str
    scale: Literal["linear", "sqrt", "diverging"] = "linear"
    percent: bool = False
    most: float | None = None
    """The value of the darkest colour. By default the largest there is."""


def heat_map(
    cells: pl.DataFrame,
    down: Side,
    across: Side,
    shade: Shade,
    title: alt.Title,
    *,
    suffix: str | None = None,
    tooltip: Sequence[str] = (),
    room: tuple[int, int] = (_WIDEST, _TALLEST),
) -> Chart:
    """Cells that lie outside the sides are left out, and those without a row or a value stay blank.

    Values are printed where they fit, each with its `suffix`, which is a column of text.
    """
    longest = LETTER * max(len(str(name)) for name in across.names or across.order) + 6
    width = max(1, min(max(64, math.ceil(longest)) if longest < 130 else 64, room[0] // len(across.order)))
    height = max(1, min(36, room[1] // len(down.order)))
    cells = cells.filter(pl.col(down.column).is_in(list(down.order)), pl.col(across.column).is_in(list(across.order)))
    named = cells.with_columns(
        pl.col(side.column).replace_strict(side.order, side.names) for side in (down, across) if side.names
    )
    tip_texts, tips = tooltips(named, [down.column, across.column, shade.column, *tooltip])
    texts = pl.Series([_printed(value, shade) for value in cells[shade.column].to_list()], dtype=pl.String)
    data = cells.select(
        *tip_texts,
        value=finite(shade.column),
        text=texts + cells[suffix] if suffix else texts,
        left=_place(across) * width,
        top=_place(down) * height,
    ).drop_nulls("value")
    most = shade.most or _rounded_up(max(map(abs, data["value"]), default=0) or 1)
    strength = (pl.col("value").abs() / most).pow(0.5 if shade.scale == "sqrt" else 1)
    data = data.with_columns(
        right=pl.col("left") + width,
        bottom=pl.col("top") + height,
        ink=pl.when(strength > 0.6).then(pl.lit("white")).otherwise(pl.lit(INK)),
    )
    size = {"width": width * len(across.order), "height": height * len(down.order)}
    base = alt.Chart(data).encode(
        alt.X("left:Q", scale=None, axis=None), alt.Y("top:Q", scale=None, axis=None), tooltip=tips
    )
    colour = _colour(shade, most, cells.schema[shade.column].is_integer())
    layers = [
        base.mark_rect(stroke="white", strokeWidth=int(min(width, height) > 6)).encode(colour, x2="right", y2="bottom"),
        _labels(down, height, alt.Y),
        _labels(across, width, alt.X),
    ]
    if height >= LINE and max(map(len, data["text"]), default=0) * 6 + 4 <= width:
        printed = base.mark_text(dx=width / 2, dy=height / 2, fontSize=11)
        layers.append(printed.encode(text="text:N", fill=alt.Fill("ink:N", scale=None, legend=None)))
    frame = {"stroke": "#DDDDDD"}
    return alt.LayerChart(layer=layers, title=title, view=frame, **size)  # type: ignore[arg-type]


def heaviest(rows: pl.DataFrame, column: str, weight: str | pl.Expr, most: int = MOST_CELLS) -> list[Any]:
    """The values of a column with the highest sums of a weight, in that order."""
    total = (pl.col(weight) if isinstance(weight, str) else weight).sum().cast(pl.Float64).round_sig_figs(10)
    totals = rows.group_by(value=column).agg(total=total).drop_nulls("value")
    return totals.sort("total", "value", descending=[True, False])["value"].head(most).to_list()


def _place(side: Side) -> pl.Expr:
    return pl.col(side.column).replace_strict(side.order, range(len(side.order)), return_dtype=pl.Int64)


def _rounded_up(value: float) -> float:
    """To two digits, for the end of the legend."""
    step = 10.0 ** (math.floor(math.log10(value)) - 1)
    return float(f"{math.ceil(value / step - 1e-9) * step:.3g}")


def _printed(value: float | None, shade: Shade) -> str:
    if shade.percent and value is not None and 0 < value < 0.01:
        return "<1%"
    if isinstance(value, float) and not shade.percent and 0.001 <= abs(value) < 10:
        return f"{value:.{2 if abs(value) >= 0.01 else 3}f}".replace("-", "−")
    return number(value, percent=shade.percent)


def _colour(shade: Shade, most: float, whole: bool) -> alt.Color:
    scale: dict[str, Any] = {"interpolate": "lab", "clamp": True}
    if shade.scale == "diverging":
        scale |= {"domain": [most * step / 2 for step in range(-2, 3)], "range": ["#8F3A00", "#F0A050", *_BLUES]}
    else:
        scale |= {"type": shade.scale, "domain": [0, most], "range": _BLUES}
    legend = {
        "title": wrapped(shade.title, 20, 4),
        "format": "~%" if shade.percent else ",.10~g",
        "gradientLength": 140,
    }
    return alt.Color("value:Q", scale=scale, legend=legend | ({"tickMinStep": 1} if whole else {}))


def _labels(side: Side, step: int, channel: type[alt.X] | type[alt.Y]) -> Chart:
    """An axis that names each row or column, or as many as fit."""
    names = scale_names(map(str, side.names or side.order), _NAME_LETTERS)
    is_slanted = channel is alt.X and max(map(len, names)) * LETTER > step - 4
    axis = {
        "title": side.title,
        "values": names[:: math.ceil((LINE - 1) / step)],
        "labelAngle": (-45 if step >= 20 else -90) if is_slanted else 0,
        "labelLimit": 0,
        "labelPadding": 5,
        "labelOverlap": False,
        "maxExtent": 400,
        "ticks": False,
        "domain": False,
    }
    encoding = channel("name:N", scale={"type": "band", "domain": names, "padding": 0}, axis=axis)
    return alt.Chart(pl.DataFrame({"name": names[:1]}), mark=alt.MarkDef("point", opacity=0)).encode(encoding)


def both_ways(pairs: pl.DataFrame, first: str, second: str) -> pl.DataFrame:
    turned = pairs.rename({first: second, second: first}).select(pairs.columns)
    return pl.concat([pairs, turned]).unique([first, second], keep="first", maintain_order=True)


def alike_together(pairs: pl.DataFrame, first: str, second: str, likeness: str, names: list[Any]) -> list[Any]:
    """The names in the order of a dendrogram's leaves, so that blocks show."""
    if len(names) < 3:
        return names
    from scipy.cluster import hierarchy

    place, alike = {name: index for index, name in enumerate(names)}, np.zeros((len(names),) * 2)
    shown = pairs.filter(pl.col(first).is_in(names), pl.col(second).is_in(names))
    for one, other, value in shown.select(first, second, pl.col(likeness).fill_nan(0).fill_null(0)).rows():
        alike[place[one], place[other]] = value
    distances = (alike.max() - alike)[np.triu_indices(len(names), 1)].round(9)
    return [
        names[leaf] for leaf in hierarchy.leaves_list(hierarchy.linkage(distances, "average", optimal_ordering=True))
    ]
