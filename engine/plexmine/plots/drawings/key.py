"""The legend beside a drawing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from plexmine.plots.drawings.canvas import Canvas, Paint
from plexmine.plots.drawings.lettering import text_width
from plexmine.plots.drawings.palette import ramp
from plexmine.plots.labels import shortened, wrapped
from plexmine.plots.style import FAINT_INK, INK

_LETTERS, _INDENT, _LINE, _GUTTER = 36, 28, 14.5, 24


class Swatch(NamedTuple):
    paint: Paint
    name: str | list[str]
    remark: str = ""
    number: str = ""
    """Written on it, as in the drawing."""
    radius: float = 6.5
    ringed: bool = False


class Stroke(NamedTuple):
    colour: str
    name: str
    width: float = 2
    dashed: bool = False


class Ramp(NamedTuple):
    low: str
    high: str


Entry = Swatch | Stroke | Ramp


@dataclass
class Key:
    sections: list[tuple[str, Sequence[Entry]]] = field(default_factory=list)

    def add(self, heading: str, entries: Sequence[Entry]) -> None:
        if entries:
            self.sections.append((heading, entries))

    def draw(self, canvas: Canvas, left: float, top: float = 0, tallest: float = inf) -> tuple[float, float]:
        """Returns its right and its lower edge. Past `tallest` a new column begins, between colours or sections."""
        pen, bottom = _Pen(canvas, left, top + 8, left), top
        for section, (heading, entries) in enumerate(self.sections):
            radius = max((entry.radius for entry in entries if isinstance(entry, Swatch)), default=0)
            for place, entry in enumerate(entries):
                if pen.y - top > tallest and 0 in (place, section):
                    pen.left, pen.y = pen.right + _GUTTER, top + 8 + (_LINE + 5) * bool(place and heading)
                if heading and place == 0:
                    pen.write("headings", heading, 0, 2)
                    pen.y += 5
                pen.entry(entry, max(_INDENT, 2 * radius + 8))
                bottom = max(bottom, pen.y - 8)
            pen.y += 12
        return pen.right, bottom

    def draw_across(self, canvas: Canvas, top: float, width: float) -> float:
        """In as many columns as fit. Returns its lower edge."""
        tallest = next((each for each in range(30, 900, 15) if self.draw(Canvas(), 0, 0, each)[0] <= width), inf)
        return self.draw(canvas, 0, top, tallest)[1]


@dataclass
class _Pen:
    canvas: Canvas
    left: float
    y: float
    right: float

    def write(self, layer: str, text: str, indent: float, most: int, size: float = 12, colour: str = INK) -> None:
        boldness = 1.08 if layer == "headings" else 1
        for line in wrapped(text, int(_LETTERS * 12 / size), most) if text else ():
            self.canvas.text(layer, self.left + indent, self.y, line, size, colour)
            self.right = max(self.right, self.left + indent + text_width(line, size) * boldness)
            self.y += _LINE

    def entry(self, entry: Entry, indent: float) -> None:
        middle = self.left + indent / 2 - 4
        match entry:
            case Swatch():
                overhang = max(entry.radius - 9, 0)
                self.y += overhang
                if entry.number:
                    self.canvas.badge(middle, self.y, entry.number, entry.paint[0][0])
                else:
                    self.canvas.circle(middle, self.y, entry.radius, entry.paint, ringed=entry.ringed)
                for text in [entry.name] if isinstance(entry.name, str) else entry.name:
                    self.write("words", text, indent, 5)
                self.write("words", entry.remark, indent, 2, 11, FAINT_INK)
                self.y += overhang + (8 if entry.number or entry.remark else 4)
            case Stroke():
                ends = (middle - 10, self.y), (middle + 10, self.y)
                self.canvas.line("dashes" if entry.dashed else "links", *ends, entry.colour, entry.width)
                self.write("words", entry.name, indent, 2)
                self.y += 3
            case Ramp():
                for step in range(32):
                    x = self.left + 5 * step
                    self.canvas.add("boxes", x, self.y - 6, x2=x + 5.5, y2=self.y + 6, colour=ramp(step / 31))
                low, high = (shortened(end, 12) for end in entry)
                self.canvas.text("words", self.left, self.y + 16, low, 11)
                self.canvas.text("words", self.left + 160 - text_width(high, 11), self.y + 16, high, 11)
                self.y, self.right = self.y + 34, max(self.right, self.left + 160)
