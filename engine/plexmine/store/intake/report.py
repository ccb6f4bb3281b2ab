"""The account that a load gives of every row."""

from dataclasses import dataclass, field
from typing import NamedTuple

from plexmine.errors import listing
from plexmine.formats import notebook_html as html
from plexmine.formats.tables.table import BadRow

_SHOWN = 20
_TYPES = {"BIGINT": "integer", "DOUBLE": "number", "VARCHAR": "text", "VARCHAR[]": "tags", "TIMESTAMP": "time"}


def type_in_words(type: str) -> str:
    return _TYPES.get(type, type.lower())


@dataclass
class InputReport:
    """One input, for which read = stored + merged + skipped. Empty lines, comments and titles are not rows."""

    role: str
    name: str
    format: str
    read: int
    merged: int = 0
    """Edges that only repeat another in the other direction, or tags that a node has twice."""
    skipped: int = 0
    columns: dict[str, str] = field(default_factory=dict)
    """The column that was taken for each part, such as `source`."""
    attributes: dict[str, str] = field(default_factory=dict)
    time_unit: str | None = None

    @property
    def stored(self) -> int:
        return self.read - self.merged - self.skipped

    @property
    def source(self) -> str:
        return f"{self.name}{f' ({self.format})' if self.format else ''}"

    def lines(self) -> list[str]:
        counts = f"{self.read:,} rows read = {self.stored:,} stored + {self.merged:,} merged + {self.skipped:,} skipped"
        return [f"{self.role}: {self.source}", *(f"  {line}" for line in [counts, *self.choices()])]

    def choices(self) -> list[str]:
        """How its columns were read."""
        lines = []
        if self.columns:
            lines.append(f"columns: {', '.join(f'{part} = {name}' for part, name in self.columns.items())}")
        if self.time_unit:
            lines.append(f"time unit: {self.time_unit}")
        if self.attributes:
            typed = (f"{name} ({type_in_words(type)})" for name, type in self.attributes.items())
            lines.append(f"attributes: {listing(typed)}")
        return lines


class LayerReport(NamedTuple):
    layer: str
    directed: bool
    weighted: bool
    timed: bool
    edges: int
    loops: int
    repeats: int

    def line(self) -> str:
        kinds = zip(self[1:4], ("directed", "weighted", "timed"), strict=True)
        words = ", ".join(word if holds else f"un{word}" for holds, word in kinds)
        return f"layer {self.layer}: {words}; {self.edges:,} edges, {self.loops:,} loops, {self.repeats:,} repeats"


class Ids(NamedTuple):
    total: int = 0
    examples: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.total:,} ({', '.join(self.examples)}{', ...' * (self.total > len(self.examples))})"


@dataclass(repr=False)
class LoadReport:
    inputs: list[InputReport] = field(default_factory=list)
    layers: list[LayerReport] = field(default_factory=list)
    """The layers that gained edges, as they are now."""
    nodes: int = 0
    new_nodes: int = 0
    time_zone: str = "UTC"
    only_in_edges: Ids = field(default_factory=Ids)
    """Nodes that have edges, but no row among the nodes or tags that were given."""
    only_in_nodes: Ids = field(default_factory=Ids)
    """Nodes that were given with attributes or tags, and have no edge."""
    bad_rows: list[BadRow] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    dry_run: bool = False

    def __getitem__(self, role: str) -> InputReport:
        """The report on `edges`, `nodes` or `tags`."""
        return {each.role: each for each in self.inputs}[role]

    def __repr__(self) -> str:
        return "\n".join(self.lines(_SHOWN))

    def _repr_html_(self) -> str:
        counts = ("read", "stored", "merged", "skipped")
        rows = [[each.role, each.source, *(f"{getattr(each, name):,}" for name in counts)] for each in self.inputs]
        choices = [html.line("; ".join(each.choices()), each.role) for each in self.inputs if each.choices()]
        return html.block(
            html.table(["input", "from", *counts], rows, counts), *choices, *map(html.line, self._outcome(_SHOWN))
        )

    def lines(self, most_bad_rows: int | None = None) -> list[str]:
        return [*(line for each in self.inputs for line in each.lines()), *self._outcome(most_bad_rows)]

    def _outcome(self, most_bad_rows: int | None) -> list[str]:
        lines = _cut([layer.line() for layer in self.layers], _SHOWN, "layers")
        lines.append(f"{self.nodes:,} nodes" + f", {self.new_nodes:,} of them new" * (self.new_nodes < self.nodes))
        if any(layer.timed for layer in self.layers):
            lines.append(f"time zone: {self.time_zone}")
        if self.only_in_edges.total:
            lines.append(f"ids only in the edges: {self.only_in_edges}")
        if self.only_in_nodes.total:
            lines.append(f"ids without an edge: {self.only_in_nodes}")
        lines += _cut([f"Skipped {row.place}: {row.problem}." for row in self.bad_rows], most_bad_rows, "bad rows")
        lines += [f"Note: {note}" for note in dict.fromkeys(self.notes)]
        return lines + ["This was a dry run, and nothing was written."] * self.dry_run


def _cut(lines: list[str], most: int | None, what: str) -> list[str]:
    return lines if most is None or len(lines) <= most else [*lines[:most], f"and {len(lines) - most:,} more {what}"]
