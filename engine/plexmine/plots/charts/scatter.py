"""Names beside the points of a chart."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import altair as alt
import numpy as np
import polars as pl

from plexmine.core.arrays import Floats
from plexmine.plots.charts.axes import PADDING
from plexmine.plots.charts.curves import Panel
from plexmine.plots.drawings.lettering import placed_labels
from plexmine.plots.labels import shortened
from plexmine.plots.style import FAINT_INK

_SIZE, _RADIUS, _MOST_TOGETHER = 12, 6, 4


def point_names(panel: Panel, points: pl.DataFrame, x: str, y: str, names: Sequence[str]) -> list[alt.Chart]:
    """Layers that name the first points, on no other name, point or guide. Points that touch share one label.

    The panel's y axis must not start at 0, where it has no padding.
    """
    box = np.array([panel.width, panel.height], float)

    def pixels_of(rows: pl.DataFrame) -> Floats:
        places = rows.select(x=panel.x.place(pl.col(x)), y=1 - panel.y.place(pl.col(y))).to_numpy()
        return np.asarray(PADDING + places * (box - 2 * PADDING))

    pixels = pixels_of(points)
    texts = _together(pixels, names)
    guides = [pairwise(pixels_of(series.rows)) for series in panel.series if series.guide]
    dots = [np.linspace(a, b, 2 + int(np.hypot(*(a - b)) / _RADIUS)) for guide in guides for a, b in guide]
    circles = np.vstack([pixels, *dots])
    radii = np.where(np.arange(len(circles)) < len(pixels), _RADIUS, 0.0)
    labels = placed_labels(
        list(texts.items()), circles, radii, (panel.width, panel.height), _SIZE, len(texts), pixels[:0]
    )
    at: dict[str, Any] = {"x": alt.X("left:Q", scale=None, axis=None), "y": alt.Y("top:Q", scale=None, axis=None)}
    layers = []
    if lines := [(*each.pointer, *pixels[each.circle]) for each in labels if each.pointer]:
        ends = pl.DataFrame(np.array(lines).round(1), ["left", "top", "right", "bottom"], orient="row")
        layers.append(alt.Chart(ends).mark_rule(color=FAINT_INK, strokeWidth=0.6).encode(x2="right", y2="bottom", **at))
    if placed := [(round(each.x, 1), round(each.y, 1), texts[each.circle]) for each in labels]:
        words = pl.DataFrame(placed, ["left", "top", "text"], orient="row")
        layers.append(alt.Chart(words).mark_text(fontSize=_SIZE).encode(text="text:N", **at))
    return layers


def _together(pixels: Floats, names: Sequence[str]) -> dict[int, str]:
    groups: dict[int, list[str]] = {}
    for point, name in enumerate(names):
        first = next((each for each in groups if np.hypot(*(pixels[each] - pixels[point])) < 8), point)
        groups.setdefault(first, []).append(shortened(name, 32))
    return {
        point: ", ".join(group) if len(group) <= _MOST_TOGETHER else f"{group[0]} and {len(group) - 1} more"
        for point, group in groups.items()
    }
