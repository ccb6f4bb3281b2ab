"""Circles with their links and labels, drawn at given places. A circle is a node, or a whole community."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from plexmine.core.arrays import Floats
from plexmine.plots.drawings.canvas import Canvas, Paint
from plexmine.plots.drawings.key import Key, Stroke
from plexmine.plots.drawings.lettering import placed_labels, text_width
from plexmine.plots.drawings.links import Links
from plexmine.plots.drawings.palette import LINK, PALE, ink_on
from plexmine.plots.labels import number
from plexmine.plots.style import GREY, INK

BADGE = 12
"""The radius that a badge keeps clear."""
_FULL_AREA = 320_000


class Marked(NamedTuple):
    """A link that stands out, such as a step of a path."""

    source: int
    target: int
    colour: str
    tip: str = ""
    dashed: bool = False
    has_head: bool = False


@dataclass
class Scene:
    names: Sequence[str]
    tips: Sequence[Mapping[str, str]]
    paints: Sequence[Paint]
    radii: Floats
    """0 for a circle that is absent."""
    links: Links
    crowding: float
    """The greater, the fainter each line."""
    labels: Sequence[tuple[int, str]] = ()
    """Circles with their texts, the most wanted first."""
    needed_labels: int = 0
    numbers: Mapping[int, str] = field(default_factory=dict)
    """Written inside their circles."""
    badges: Sequence[tuple[str, str]] = ()
    """Numbers with their colours. Their places follow those of the circles."""
    ringed: Sequence[int] = ()
    marked: Sequence[Marked] = ()
    thickest: float = 3.6
    all_weights: Floats | None = None
    """Of all scenes that share a scale of widths."""
    font: float = 11
    tinted: bool = True
    """Whether a link takes the colour that its ends share."""

    def draw(self, canvas: Canvas, points: Floats, box: tuple[float, float], corner: tuple[float, float]) -> None:
        at = points + corner
        self._draw_links(canvas, at)
        self._draw_marked(canvas, at)
        for circle in np.argsort(-self.radii, kind="stable").tolist():
            (x, y), radius, paint = at[circle], self.radii[circle], self.paints[circle]
            if radius:
                canvas.circle(x, y, radius, paint, self.tips[circle], ringed=circle in self.ringed)
            text, size = self.numbers.get(circle, ""), float(np.clip(radius * 0.6, 11, 18))
            if text and max(text_width(text, size), size) + 2 <= 2 * radius:
                canvas.text("numbers", x, y + 0.5, text, size, ink_on(paint[0][0]))
        texts = dict(self.labels)
        for (text, colour), (x, y) in zip(self.badges, at[len(self.radii) :], strict=True):
            canvas.badge(x, y, text, colour)
        obstacles = np.append(np.where(self.radii > 0, self.radii, -np.inf), [BADGE] * len(self.badges))
        for label in placed_labels(
            list(texts.items()), points, obstacles, box, self.font, self.needed_labels, self._ink(points)
        ):
            canvas.text("labels", label.x + corner[0], label.y + corner[1], texts[label.circle], self.font)
            if label.pointer:
                start = np.add(label.pointer, corner)
                canvas.line("pointers", start, _short_of(start, at[label.circle], self.radii[label.circle]), INK, 1)

    def explain_links(self, key: Key, heading: str) -> None:
        low, _, high = self._weight_range
        ends = [high, low] if low < high else [high] * (self.thickest > 4 and high > 0)
        strokes = [
            Stroke(LINK, number(end), width) for end, width in zip(ends, self._widths(np.array(ends)), strict=True)
        ]
        key.add(heading, strokes + [Stroke(INK, "negative", 1.2, dashed=True)] * bool((self.links.weights < 0).any()))

    @cached_property
    def _weight_range(self) -> tuple[float, float, float]:
        """The least, the mean and the greatest."""
        weights = np.abs(self.links.weights if self.all_weights is None else self.all_weights)
        if not len(weights):
            return 0, 0, 0
        return float(weights.min()), float((weights / len(weights)).sum()), float(weights.max())

    def _widths(self, weights: Floats) -> Floats:
        """In proportion to the weights, but never too thin to see."""
        low, mean, high = self._weight_range
        plain = float(np.clip(17 / self.crowding, 0.55, 1.3))
        if low == high:
            return np.full(len(weights), plain)
        thickest = min(self.thickest, plain * self.thickest / 4.5 * max(high / mean, 2))
        return np.maximum(thickest * (np.abs(weights) / high), 0.7 * plain)

    def _draw_links(self, canvas: Canvas, at: Floats) -> None:
        links = self.links
        strong = float(np.clip(15 / self.crowding, 0.4, 0.7)) * (0.6 if self.marked else 1)
        head = float(np.clip(70 / self.crowding, 2.8, 5.5))
        for (source, target, weight, heads), width in zip(links.rows(), self._widths(links.weights), strict=True):
            colour = self._shared_colour(source, target)
            opacity = strong if colour or self.crowding < 17 else 0.65 * strong
            colour = INK if weight < 0 else colour or LINK
            joint = "–→↔"[heads]
            tip = f"{self.names[source]} {joint} {self.names[target]}" + f": {number(weight)}" * links.is_weighted
            layer = "dashes" if weight < 0 else "links"
            size = head + 1.3 * width
            # A thick line would blunt its head.
            stop = _short_of(at[source], at[target], self.radii[target] + size) if heads and width > 3 else at[target]
            canvas.line(layer, at[source], stop, colour, width, opacity, tip)
            for start, end in [(source, target), (target, source)][:heads]:
                _arrow(canvas, at[start], at[end], self.radii[end], colour, size, min(1.5 * opacity, 1))

    def _draw_marked(self, canvas: Canvas, at: Floats) -> None:
        width = 2.2 if len(self.marked) <= 30 else 1.3
        pairs: dict[tuple[int, int], list[Marked]] = {}
        for link in self.marked:
            pairs.setdefault((min(link[:2]), max(link[:2])), []).append(link)
        for (first, second), links in pairs.items():
            along = at[second] - at[first]
            aside = np.array([-along[1], along[0]]) / max(np.hypot(*along), 1e-9)
            for place, link in enumerate(links):
                shift = aside * 3.2 * (place - (len(links) - 1) / 2)
                start, end, radius = at[link.source] + shift, at[link.target] + shift, self.radii[link.target]
                # Above the circles, so that it does not seem to lead through those that it only passes.
                ends = _short_of(end, start, self.radii[link.source]), _short_of(start, end, radius + 6 * link.has_head)
                canvas.line(
                    "marked_dashes" if link.dashed else "marked", *ends, link.colour, width, 1, link.tip or None
                )
                if link.has_head:
                    _arrow(canvas, start, end, radius, link.colour, 8, 1)

    def _ink(self, points: Floats) -> Floats:
        """Spots along the lines that labels should keep off, unless they are too many to avoid."""
        ends = [link[:2] for link in self.marked] or [link[:2] for link in self.links.rows() if len(self.links) <= 200]
        lines = points[np.array(ends, int).reshape(-1, 2)]
        spots = [np.linspace(start, end, int(np.hypot(*(end - start)) / 7) + 1) for start, end in lines]
        return np.vstack([np.empty((0, 2)), *spots])

    def _shared_colour(self, source: int, target: int) -> str | None:
        shared = {colour for colour, _ in self.paints[source]} & {colour for colour, _ in self.paints[target]}
        return min(shared - {GREY, PALE}, default=None) if self.tinted else None


def crowding(lines: int, box: tuple[float, float]) -> float:
    """The root of the lines that a full-size drawing would have at this density."""
    return float(np.sqrt((lines + 1) * _FULL_AREA / box[0] / box[1]))


def _short_of(start: Floats, end: Floats, gap: float) -> Floats:
    return np.asarray(end + (start - end) * gap / max(np.hypot(*(start - end)), 1e-9))


def _arrow(canvas: Canvas, start: Floats, end: Floats, radius: float, colour: str, size: float, opacity: float) -> None:
    angle = np.degrees(np.arctan2(end[0] - start[0], start[1] - end[1])) % 360
    canvas.add(
        "arrows", *_short_of(start, end, radius), angle=angle, size=2.2 * size**2, colour=colour, opacity=opacity
    )
