"""A network under study: what kind it is, and the analyses that have been run on it."""

from collections.abc import Collection
from datetime import datetime, timedelta
from functools import cached_property
from math import log
from typing import Any, NamedTuple

import polars as pl

from plexmine.core.arrays import Ints
from plexmine.core.graph import Graph
from plexmine.core.periods import PERIOD_DAYS, Period, calendar
from plexmine.core.registry import VIEW_OPTIONS, run_by_name
from plexmine.core.result import Result
from plexmine.core.selectors import describe_nodes
from plexmine.errors import PlexmineError
from plexmine.measures.modes import node_modes
from plexmine.plots.labels import node_names
from plexmine.reports.commands import python_call, shell_command, view_options
from plexmine.reports.findings import ROWS, SectionName, Step
from plexmine.reports.wording import quoted
from plexmine.store.runs import run_names

_LARGE = 2_000_000
_POSITIVE = "weight > 0"


class Span(NamedTuple):
    first: datetime
    last: datetime
    instants: int


class Study:
    def __init__(self, graph: Graph, sections: Collection[SectionName]) -> None:
        self.graph, self.sections = graph.pinned(), sections
        path = graph.network.database.path
        self.file = path.name if path else None
        self._view = view_options(graph) if path else None
        self._views: dict[str, Graph] = {}
        self._steps: dict[str, Step] = {}

    def run(self, name: str, **options: Any) -> Step:
        """An analysis as its command runs it, once. Options that are None are left out."""
        options = {option: value for option, value in options.items() if value is not None}
        command = self.command(name, options)
        if command not in self._steps:
            own = {option: value for option, value in options.items() if option not in VIEW_OPTIONS}
            view = {option: value for option, value in options.items() if option in VIEW_OPTIONS}
            self._steps[command] = Step(command, run_by_name(self._narrowed(view), name, own))
        return self._steps[command]

    def sql(self, query: str) -> Step:
        return Step(self.command("sql", {}, query), Result(self.graph.sql(query)))

    def afresh(self, analysis: str) -> str:
        """Its name for an option, where a saved result or an attribute of that name would stand in for it."""
        with self.graph.outline() as connection:
            is_taken = analysis in (*run_names(connection), *self.graph.contents.node_attributes)
        return analysis + "()" * is_taken

    def command(self, name: str, options: dict[str, Any], *arguments: str) -> str:
        """For the shell, by the file's name alone. A network in memory, or an intricate view, gets a Python call."""
        if self.file and self.has_shell_commands:
            return shell_command(name, self.file, self._with_view(options), *arguments)
        return python_call(name, options, *arguments)

    @property
    def has_shell_commands(self) -> bool:
        return self._view is not None

    def _with_view(self, options: dict[str, Any]) -> dict[str, Any]:
        view = self._view or {}
        filters = [each["edge_filter"] for each in (view, options) if "edge_filter" in each]
        return view | options | ({"edge_filter": " AND ".join(filters)} if filters else {})

    def _narrowed(self, options: dict[str, Any]) -> Graph:
        if not options:
            return self.graph
        if (key := repr(options)) not in self._views:
            # As the command has it: there a filter comes before `around`, and so changes who is near.
            whole = self.graph if self._view is None else Graph(self.graph.network)
            self._views[key] = whole.view(**self._with_view(options)).pinned()
        return self._views[key]

    @cached_property
    def links(self) -> int:
        return int(self.graph.adjacency(weighted=False).nnz) // (2 - self.graph.directed)

    @property
    def is_large(self) -> bool:
        return self.links > _LARGE

    @property
    def community_method(self) -> str:
        """The same on the network as on the random graphs, where Leiden takes long once they are large."""
        return "louvain" if self.is_large else "leiden"

    @cached_property
    def modes(self) -> Ints | None:
        return node_modes(self.graph)

    @cached_property
    def weights(self) -> pl.Series:
        """Those of the edges, if they were loaded with some and the view uses them."""
        if self.graph.scope.weights != "auto" or not any(layer.weighted for layer in self.graph.layers):
            return pl.Series(dtype=pl.Float64)
        return self.graph.select("SELECT weight FROM view_edges WHERE weight IS NOT NULL").to_series()

    @cached_property
    def is_signed(self) -> bool:
        return bool((self.weights < 0).any())

    @property
    def positive(self) -> dict[str, str]:
        """The options for a method that reads a link as a bond."""
        return {"edge_filter": _POSITIVE} if self.is_signed else {}

    @property
    def positive_notes(self) -> list[str]:
        return ["Only edges of positive weight count here."] * self.is_signed

    @cached_property
    def has_bonds(self) -> bool:
        return self.links > 0 and (self.weights.is_empty() or bool((self.weights > 0).any()))

    @cached_property
    def selectors(self) -> int:
        """About how many things can be said of a node by its attributes. None are asked of a two-mode network."""
        if self.modes is not None:
            return 0
        try:
            scales, rows = describe_nodes(self.graph, None, None, None, 5)
        except PlexmineError:
            return 0
        columns = [(scale, rows.get_column(scale.attribute)) for scale in scales]
        return sum(
            len(scale.fixed_selectors()) if scale.kind == "intervals" else _distinct(column)
            for scale, column in columns
            if scale.kind == "tags" or column.n_unique() > 1
        )

    @property
    def description_length(self) -> int:
        """Two selectors still read well in a sentence; where there are very many, their pairs take too long."""
        return 2 if self.selectors * (self.links + self.graph.node_count) <= 500_000_000 else 1

    @cached_property
    def span(self) -> Span | None:
        if not any(layer.timed for layer in self.graph.layers):
            return None
        first, last, instants = self.graph.select(
            "SELECT min(time), max(time), count(DISTINCT time) FROM view_edges"
        ).row(0)
        return Span(*self.graph.scope.clipped(first, last), instants) if instants else None

    def period(self, wanted: int) -> Period | None:
        """The calendar period of which the edges span nearest to `wanted`. None if they have no course in time."""
        span = self.span
        if span is None or span.instants < 3 or not self.links or span.last - span.first < timedelta(minutes=3):
            return None
        days = (span.last - span.first) / timedelta(days=1) / min(wanted, span.instants)
        return min(PERIOD_DAYS, key=lambda period: abs(log(PERIOD_DAYS[period] / days)))

    def period_name(self, time: datetime, every: Period) -> str:
        return str(calendar(time, time, every, self.graph.contents.time_zone)["period"][0])

    def by_period(self, table: pl.DataFrame, every: Period) -> pl.DataFrame:
        """The first rows, with the names of their periods in the place of `time`."""
        first = table.head(ROWS)
        names = pl.Series([self.period_name(time, every) for time in first["time"]], dtype=pl.String)
        return first.with_columns(time=names).rename({"time": every})

    def node_name(self, node: str) -> str:
        """By its label if it has one, for the start of a sentence."""
        [name] = node_names(self.graph, [node])
        return f"Node {quoted(node)}" if name == node else quoted(name)


def _distinct(column: pl.Series) -> int:
    return (column.explode() if column.dtype == pl.List else column).drop_nulls().n_unique()
