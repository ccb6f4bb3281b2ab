"""Listing saved results and reading them back."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import polars as pl

from plexmine.core.notes import collecting, warn
from plexmine.core.result import Result
from plexmine.errors import PlexmineError
from plexmine.store.runs import read_run

if TYPE_CHECKING:
    from plexmine.core.graph import Graph


def list_runs(graph: "Graph") -> pl.DataFrame:
    return graph.whole().select("""
        SELECT name, analysis, stale, options, "view", saved_at, seed, tables, version, revision
        FROM main.runs ORDER BY name""")


def saved_result(graph: "Graph", name: str) -> Result:
    with graph.reading() as connection:
        saved = read_run(connection, name)
    with collecting() as notes:
        if saved.stale:
            warn(f"The saved result {name!r} is stale: the network has changed since. Run and save it again.")
    parts = {part: table for part, table in saved.tables.items() if part}
    return Result(saved.tables[""], parts, saved.summary, (*notes, *saved.notes), saved.run, graph.whole())


def origin_graph(result: Result) -> "Graph":
    """The view that a result was computed on. One that was read back from the file holds the whole network."""
    if result.graph is None:
        raise PlexmineError("This result did not come from an analysis of a graph, so it has no network.")
    if result.run is None or result.graph.scope.describe():
        return result.graph
    return _described_view(result.graph, result.run.view)


def _described_view(graph: "Graph", described: Mapping[str, Any]) -> "Graph":
    """The opposite of `View.describe`."""
    options = dict(described)
    ego = {name: options.pop(name) for name in ("around", "hops") if name in options}
    chosen = options.pop("chosen_slices", None)
    if (within := options.pop("around_within", None)) is not None:
        graph, ego = _described_view(graph, within).view(**ego), {}
        if "slices" in within:
            options = {name: value for name, value in options.items() if name not in ("layers", "slices")}
        options = {name: value for name, value in options.items() if value != within.get(name)}
    return graph.view(**options).view(layers=chosen, **ego) if described else graph
