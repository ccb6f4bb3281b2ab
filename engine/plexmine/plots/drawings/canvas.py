"""Marks at given pixels, gathered into one chart.

All text is a value in the data. Field names are fixed, and a tooltip is one value too, so nothing that a user wrote
becomes part of a Vega expression.
"""

from collections.abc import Mapping, Sequence
from math import tau
from typing import Any, TypeAlias

import altair as alt

from plexmine.plots.drawings.palette import ink_on
from plexmine.plots.picture import unchecked
from plexmine.plots.style import INK

Paint: TypeAlias = Sequence[tuple[str, float]]
"""Colours with their shares of a circle."""
Tip: TypeAlias = Mapping[str, str] | str | None

_LINE = {"x": "x", "y": "y", "x2": "x2", "y2": "y2", "stroke": "colour", "strokeWidth": "width", "opacity": "opacity"}
_BOX = {"x": "x", "y": "y", "x2": "x2", "y2": "y2", "fill": "colour"}
_SPOT = {"x": "x", "y": "y", "fill": "colour", "size": "size"}
_WORDS = {"x": "x", "y": "y", "text": "text", "size": "size", "fill": "colour"}
_DASHES = [4, 3]
_DISC = {"type": "point", "shape": "circle", "opacity": 1}
_HALO = {"type": "text", "stroke": "white", "strokeWidth": 3, "strokeJoin": "round", "opacity": 0.85}

# From the bottom up: each layer's mark, and the field of each channel.
_LAYERS: dict[str, tuple[dict[str, Any], dict[str, str]]] = {
    "boxes": ({"type": "rect"}, _BOX),
    "specks": (_DISC | {"strokeWidth": 0}, _SPOT),
    "links": ({"type": "rule"}, _LINE),
    "dashes": ({"type": "rule", "strokeDash": _DASHES}, _LINE),
    "arrows": (
        {"type": "point", "shape": "M0,0L0.55,1.5L-0.55,1.5Z", "strokeWidth": 0},
        _SPOT | {"angle": "angle", "opacity": "opacity"},
    ),
    "circles": (_DISC, _SPOT | {"stroke": "edge", "strokeWidth": "width"}),
    "slices": (
        {"type": "arc"},
        {"x": "x", "y": "y", "fill": "colour", "theta": "start", "theta2": "end", "radius": "radius"},
    ),
    "marked": ({"type": "rule"}, _LINE),
    "marked_dashes": ({"type": "rule", "strokeDash": _DASHES}, _LINE),
    "badges": ({"type": "rect", "cornerRadius": 3, "stroke": "white"}, _BOX),
    "pointers": ({"type": "rule", "strokeDash": [1.5, 1.5]}, _LINE),
    "halos": (_HALO, _WORDS),
    "labels": ({"type": "text"}, _WORDS),
    "numbers": ({"type": "text", "fontWeight": "bold"}, _WORDS),
    "headings": ({"type": "text", "align": "left", "fontWeight": "bold"}, _WORDS),
    "words": ({"type": "text", "align": "left"}, _WORDS),
}


class Canvas:
    """x runs to the right and y down."""

    def __init__(self) -> None:
        self._rows: dict[str, list[dict[str, Any]]] = {name: [] for name in _LAYERS}

    def add(self, layer: str, x: float, y: float, **fields: Any) -> None:
        row = {"x": x, "y": y, **{name: value for name, value in fields.items() if value is not None}}
        self._rows[layer].append(
            {name: round(float(value), 2) if isinstance(value, float) else value for name, value in row.items()}
        )

    def line(
        self, layer: str, start: Any, end: Any, colour: str, width: float = 1, opacity: float = 1, tip: Tip = None
    ) -> None:
        self.add(layer, *start, x2=end[0], y2=end[1], colour=colour, width=width, opacity=opacity, tip=tip)

    def circle(self, x: float, y: float, radius: float, paint: Paint, tip: Tip = None, *, ringed: bool = False) -> None:
        edge, width = (INK, 2.0) if ringed else ("white", min(radius / 5, 1.0))
        self.add("circles", x, y, size=4.0 * radius**2, colour=paint[0][0], edge=edge, width=width, tip=tip)
        start = tau * paint[0][1]
        for colour, share in paint[1:]:
            end = start + tau * share
            self.add("slices", x, y, start=start, end=end, radius=radius - width / 2, colour=colour, tip=tip)
            start = end

    def badge(self, x: float, y: float, text: str, colour: str) -> None:
        """A community's number. It is square, so that it is not taken for a node."""
        self.add("badges", x - 9, y - 9, x2=x + 9, y2=y + 9, colour=colour)
        self.text("numbers", x, y + 0.5, text, 12 if len(text) < 3 else 9.5, ink_on(colour))

    def text(self, layer: str, x: float, y: float, text: str, size: float = 12, colour: str = INK) -> None:
        for each in ("halos", layer) if layer == "labels" else (layer,):
            self.add(each, x, y, text=text, size=size, colour=colour)

    def chart(self, title: alt.Title, width: float, height: float) -> alt.LayerChart:
        with unchecked():
            layers = [_layer(name, rows) for name, rows in self._rows.items() if rows]
            return alt.LayerChart(layer=layers, title=title, width=round(width), height=round(height))


def _layer(name: str, rows: list[dict[str, Any]]) -> alt.Chart:
    mark, fields = _LAYERS[name]
    encoding: dict[str, Any] = {}
    for channel, field in fields.items():
        if channel.endswith("2"):
            encoding[channel] = {"field": field}
        elif channel == "text":
            encoding[channel] = {"field": field, "type": "nominal"}
        else:
            kind = "nominal" if field in ("colour", "edge") else "quantitative"
            encoding[channel] = {"field": field, "type": kind, "scale": None}
    if any("tip" in row for row in rows):
        encoding["tooltip"] = {"field": "tip", "type": "nominal"}
    return alt.Chart(
        alt.InlineData(rows), mark=alt.MarkDef(**mark, aria=False), encoding=alt.FacetedEncoding(**encoding), name=name
    )
