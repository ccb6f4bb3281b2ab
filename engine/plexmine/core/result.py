"""What every analysis returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import polars as pl

from plexmine.core import display
from plexmine.core.text_tables import table_text, window_width, wrapped
from plexmine.errors import PlexmineError, unknown
from plexmine.quoting import printable
from plexmine.store.runs import Run, save_run

if TYPE_CHECKING:
    from plexmine.core.graph import Graph
    from plexmine.plots.picture import Picture


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A main `table`, further tables by name (`result["members"]`), scalars in `summary`, and `notes` in words."""

    table: pl.DataFrame
    parts: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    summary: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    run: Run | None = None
    graph: "Graph | None" = None

    @staticmethod
    def from_summary(**summary: Any) -> "Result":
        """The result of an analysis that gives only scalars: they are its one row too."""
        return Result(_one_row(summary), summary=summary)

    def __getitem__(self, part: str) -> pl.DataFrame:
        """A further table, or with `"summary"` the scalars as one row."""
        if part == "summary":
            return _one_row(self.summary)
        if part == "table":
            return self.table
        if part not in self.parts:
            raise unknown("part", part, ["table", *self.parts, "summary"], "this result")
        return self.parts[part]

    def __len__(self) -> int:
        return self.table.height

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.table.__arrow_c_stream__(requested_schema)

    def __repr__(self) -> str:
        width = window_width()
        table = table_text(display.readable(self.table, self.graph, display.SHOWN_ROWS), self.table.height, width)
        below = [*display.footer(self), *(f"Note: {printable(note)}" for note in self.notes)]
        return "\n".join([table, *(piece for line in below for piece in wrapped(line, width))])

    def _repr_html_(self) -> str:
        from plexmine.core.notebook_display import result_html

        return result_html(self)

    def _ipython_key_completions_(self) -> list[str]:
        return [*self.parts, "summary"]

    def plot(self, kind: str | None = None) -> "Picture":
        """The picture that suits this result, or another of `plot_kinds()`. Its `save` writes HTML, SVG or PNG."""
        from plexmine.plots.kinds import plot

        return plot(self, kind)

    def plot_kinds(self) -> list[str]:
        """The names of the pictures that `plot` can draw, with its default first."""
        from plexmine.plots.kinds import kinds_for

        return list(kinds_for(self))

    def save(self, name: str) -> "Result":
        """Keep the tables in the file as `results.<name>` and `results.<name>_<part>`, with a row in `runs`.

        An earlier result of the same analysis under this name is replaced; anything else is not.
        """
        graph, run = self._origin()
        with graph.network.database.write() as connection:
            save_run(connection, name, run, {"": self.table, **self.parts}, self.summary, self.notes)
        return self

    def save_layer(self, name: str) -> "Graph":
        """Add the edges in the table to the network as a new layer, and return a view of that layer."""
        from plexmine.core.new_layers import add_layer

        graph, run = self._origin()
        if not {"source", "target"} <= set(self.table.columns):
            raise PlexmineError(f"{run.analysis} returns no edges, so it cannot become a layer. Use save() instead.")
        add_layer(graph.network, self.table, name, directed=bool(self.summary.get("directed")))
        return graph.whole().view(layers=[name])

    def with_origin(self, graph: "Graph", run: Run, notes: list[str]) -> "Result":
        return replace(self, graph=graph, run=run, notes=tuple(dict.fromkeys([*notes, *self.notes])))

    def _origin(self) -> "tuple[Graph, Run]":
        if self.graph is None or self.run is None:
            raise PlexmineError("This result did not come from an analysis of a graph, so it has no file to go to.")
        return self.graph, self.run


def _one_row(summary: Mapping[str, Any]) -> pl.DataFrame:
    return pl.DataFrame({name: [value] for name, value in summary.items()})
