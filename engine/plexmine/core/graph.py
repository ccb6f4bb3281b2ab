"""The network as users hold it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING, Any

import polars as pl

from plexmine.core.graph_data import GraphData
from plexmine.core.narrowing import narrow
from plexmine.core.network import Network
from plexmine.core.options import Natural, convert_options
from plexmine.core.periods import Period
from plexmine.core.signatures import readable_signature
from plexmine.core.view import Weights
from plexmine.errors import PlexmineError
from plexmine.formats.dataset import is_dataset
from plexmine.store import public
from plexmine.store.database import Database

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from plexmine.core.chaining import NodeColumn
    from plexmine.core.result import Result
    from plexmine.plots.picture import Picture
    from plexmine.store.intake.report import LoadReport

_FOR_ANALYSES = {name for name in (*vars(GraphData), *GraphData.__annotations__) if not name.startswith("_")} - {
    "directed",
    "layers",
    "node_count",
    "weighted",
}


class _Tidy(type):
    def __dir__(cls) -> list[str]:
        """`help` lists the class's names, and so does IPython's Tab without jedi."""
        return [name for name in super().__dir__() if name not in _FOR_ANALYSES]


@dataclass(frozen=True, eq=False, repr=False)
class Graph(GraphData, metaclass=_Tidy):
    """A network in a database file, or a part of it. It is immutable and cheap, and always sees the latest data.

    Nodes have one fixed order, that of `node_ids`; matrices and per-node arrays follow it.
    """

    load_report: "LoadReport | None" = None
    """On the graph that `load` returns: what it read, stored and skipped."""

    @readable_signature
    def view(
        self,
        *,
        layers: Sequence[str] | None = None,
        since: str | int | date | None = None,
        until: str | int | date | None = None,
        node_filter: str | None = None,
        edge_filter: str | None = None,
        weights: Weights | None = None,
        around: Sequence[str] | None = None,
        hops: Natural = 1,
        slices: Period | None = None,
    ) -> "Graph":
        """A part of this graph. Nothing is copied.

        Args:
            layers: Only these layers.
            since: Only edges at or after this time, such as 2020, 2020-03 or 2020-03-31 14:00.
            until: Only edges before this time.
            node_filter: Only nodes that meet this SQL condition, and the edges between them.
            edge_filter: Only edges that meet this SQL condition.
            weights: auto adds up the weights of layers that have them; count weighs a link by its number of events;
                none ignores weights.
            around: Only these nodes and those near them.
            hops: How many steps `around` reaches.
            slices: Make each calendar period of this length a layer, in the place of the stored layers.
        """
        given = {name: value for name, value in locals().items() if name != "self"}
        return replace(self, scope=narrow(self.pinned(), **convert_options(Graph.view, given)))

    def whole(self) -> "Graph":
        """The network that this is a view of, with its latest data."""
        return Graph(self.network)

    def nodes(self) -> pl.DataFrame:
        """The nodes with their attributes."""
        return self.select(public.nodes_query("view_nodes") + " ORDER BY node_key")

    def edges(self) -> pl.DataFrame:
        """The edges as they were loaded: one row an event, with loops and repeats."""
        graph = self.pinned()
        return graph.select(public.edges_query("view_edges", graph.contents) + public.edge_order(graph.contents))

    def sql(self, query: str, /, **frames: object) -> pl.DataFrame:
        """Run SQL on this view's `nodes` and `edges` and on `frames`. Every analysis is a table function there."""
        from plexmine.query.run import run_sql

        return run_sql(self, query, frames)

    def runs(self) -> pl.DataFrame:
        """The saved results: how each was made, and whether it is `stale` because the network has changed since."""
        from plexmine.core.saved_results import list_runs

        return list_runs(self)

    def result(self, name: str) -> "Result":
        """A saved result, read back from the file."""
        from plexmine.core.saved_results import saved_result

        return saved_result(self, name)

    def plot(
        self,
        *,
        colour: "NodeColumn | None" = None,
        size: "NodeColumn | None" = None,
        label: str | None = None,
        by_layer: bool = False,
        seed: int = 0,
    ) -> "Picture":
        """Draw it, with `colour` and `size` by an attribute, a saved result or an analysis, and names by `label`.

        A large network is drawn as its communities. `by_layer` puts the layers or slices side by side.
        """
        from plexmine.plots.drawings.whole import plot_graph

        return plot_graph(self, colour=colour, size=size, label=label, by_layer=by_layer, seed=seed)

    def to_networkx(self, *, results: Sequence[str] = ()) -> Any:
        """A copy in networkx with all attributes and these saved results; a multigraph if a pair has several edges."""
        from plexmine.core.graph_streams import converted

        return converted(self, "networkx", results)

    def to_igraph(self, *, results: Sequence[str] = ()) -> Any:
        """A copy in igraph, in the order of `nodes()`. The ids are `name`, or `node` if an attribute has that name."""
        from plexmine.core.graph_streams import converted

        return converted(self, "igraph", results)

    def to_scipy(self, *, directed: bool = True, weighted: bool = True) -> "tuple[csr_array, list[str]]":
        """A copy of the matrix that analyses see (layers summed, no loops, sources in rows), and its rows' ids."""
        graph = self.pinned()
        return graph.adjacency(directed=directed, weighted=weighted).copy(), graph.node_ids.to_list()

    def __dir__(self) -> list[str]:
        """What Tab offers: not the means by which analyses reach the data."""
        return [name for name in super().__dir__() if name not in _FOR_ANALYSES]

    def __repr__(self) -> str:
        graph = self.pinned()
        nodes, edges = graph.select("SELECT (SELECT count(*) FROM view_nodes) n, count(*) FROM view_edges").row(0)
        view = "".join(f", {name}={value!r}" for name, value in self.scope.describe().items())
        counts = f"{nodes:,} nodes, {edges:,} edges, {len(graph.layers)} layer{'s' * (len(graph.layers) != 1)}"
        return f"<Graph {self.network.database.name}: {counts}{view}>"

    def _repr_html_(self) -> str:
        from plexmine.core.notebook_display import graph_html

        return graph_html(self)


def open(path: str | os.PathLike[str]) -> Graph:
    """Open a database that `load` made. It holds no lock, so there is nothing to close."""
    database = Database(path)
    if database.path is None:
        raise PlexmineError("A database in memory cannot be opened again. Keep the Graph that pm.load() returned.")
    if is_dataset(database.path):
        raise PlexmineError(
            f"{path} is a dataset. Open it with --spark MASTER or pm.open_spark(), or load it as the edges of a file."
        )
    network = Network(database)
    network.snapshot()
    return Graph(network)
