"""The network as users and analyses hold it."""

import os
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, TypeVar

import numpy as np
import polars as pl
from duckdb import DuckDBPyConnection as Connection

from plexmine.core.arrays import Ints, kernel_array
from plexmine.core.cache import Cache
from plexmine.core.conditions import Condition
from plexmine.core.matrices import link_matrix
from plexmine.core.narrowing import narrow, unknown_node
from plexmine.core.notes import note
from plexmine.core.options import Range, convert_options
from plexmine.core.periods import Period
from plexmine.core.relations import bind, compose, needed_relations
from plexmine.core.signatures import readable_signature
from plexmine.core.view import View, Weights
from plexmine.errors import PlexmineError
from plexmine.formats.dataset import is_dataset
from plexmine.store import public
from plexmine.store.contents import Contents, Layer, read_contents, read_revision
from plexmine.store.database import Database
from plexmine.store.frames import fetch_frame, write_parts

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from plexmine.core.chaining import NodeColumn
    from plexmine.core.result import Result
    from plexmine.plots.picture import Picture
    from plexmine.store.intake.report import LoadReport

Value = TypeVar("Value")


@dataclass(frozen=True)
class Snapshot:
    """A file at one revision, with what has been derived from it."""

    contents: Contents
    cache: Cache = field(default_factory=Cache)


class Network:
    """A database, shared by all views of it."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._latest: Snapshot | None = None

    def snapshot(self) -> Snapshot:
        latest = self._latest
        if latest is None or latest.contents.revision != self.database.revision():
            with self.database.read() as connection:
                self._latest = latest = Snapshot(read_contents(connection))
        return latest

    def admit(self, condition: Condition, relation: str, option: str) -> None:
        """Make ready for a user's condition on `nodes` or `edges`. DuckDB runs it as it stands."""


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """A network in a database file, or a part of it. It is immutable and cheap, and always sees the latest data.

    Nodes have one fixed order, that of `node_ids`; matrices and per-node arrays follow it.
    """

    network: Network
    scope: View = field(default_factory=View)
    _pinned: Snapshot | None = None
    load_report: "LoadReport | None" = None
    """On the graph that `load` returns: what it read, stored and skipped."""
    distributed: ClassVar[bool] = False
    """Whether it lies on Spark, where only analyses marked as `distributed` run."""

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
        hops: Annotated[int, Range(least=0, most=2**31 - 1)] = 1,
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

    def __repr__(self) -> str:
        graph = self.pinned()
        nodes, edges = graph.select("SELECT (SELECT count(*) FROM view_nodes) n, count(*) FROM view_edges").row(0)
        view = "".join(f", {name}={value!r}" for name, value in self.scope.describe().items())
        counts = f"{nodes:,} nodes, {edges:,} edges, {len(graph.layers)} layer{'s' * (len(graph.layers) != 1)}"
        return f"<Graph {self.network.database.name}: {counts}{view}>"

    def _repr_html_(self) -> str:
        from plexmine.core.notebook_display import graph_html

        return graph_html(self)

    # The rest is how analyses reach the data.

    def pinned(self) -> "Graph":
        """This graph held to the current revision, so that all that is read from it fits together."""
        if self._pinned:
            return self
        snapshot = self.network.snapshot()
        return replace(self, _pinned=Snapshot(snapshot.contents) if self.scope.reads_tables else snapshot)

    @property
    def contents(self) -> Contents:
        return (self._pinned or self.network.snapshot()).contents

    @property
    def layers(self) -> tuple[Layer, ...]:
        return self.scope.layers_in(self.contents)

    @property
    def directed(self) -> bool:
        return any(layer.directed for layer in self.layers)

    @property
    def weighted(self) -> bool:
        """Whether links of the summed graph can weigh anything but 1."""
        layers, weights = self.layers, self.scope.weights
        return weights != "none" and (weights == "count" or len(layers) > 1 or any(each.weighted for each in layers))

    @property
    def node_count(self) -> int:
        return len(self._node_keys())

    @property
    def node_ids(self) -> pl.Series:
        return self.cached("ids", lambda: self.node_columns("node")["node"].rechunk())

    def node_columns(self, *expressions: str) -> pl.DataFrame:
        """SQL expressions over `nodes`, in the order of `node_ids`."""
        rows = self.select(f"SELECT nodes.node_key, {', '.join(expressions)} FROM view_nodes AS nodes")
        # They nearly always come in order, and ORDER BY would copy every value to find that out.
        return (rows if rows["node_key"].is_sorted() else rows.sort("node_key")).drop("node_key")

    def node_table(self, **columns: Any) -> pl.DataFrame:
        """A table of `node` and these per-node arrays."""
        return pl.DataFrame({"node": self.node_ids, **columns})

    def positions(self, ids: Iterable[str]) -> Ints:
        """Where these nodes stand in `node_ids`."""
        wanted = pl.Series("node", ids, pl.String).to_frame()
        found = wanted.join(self.node_table().with_row_index(), on="node", how="left", maintain_order="left")
        if found["index"].null_count():
            raise unknown_node(found.filter(pl.col("index").is_null())["node"][0])
        return kernel_array(found["index"], np.int32)

    def positions_of_keys(self, keys: Any) -> Ints:
        """Where the nodes with these `node_key`s stand in `node_ids`."""
        if not self.scope.drops_nodes(self.contents):
            return kernel_array(keys, np.int32)
        positions = np.zeros(self.contents.node_count, np.int32)
        positions[self._node_keys()] = np.arange(self.node_count)
        return kernel_array(positions[np.asarray(keys)], np.int32)

    def adjacency(self, *, directed: bool = True, weighted: bool = True) -> "csr_array":
        """The sum of the view's layers as a simple graph, sources in rows. It is shared: do not change it.

        With `directed=False` it is symmetric, and with `weighted=False` its entries are 1. Links that weigh 0 are
        only in the unweighted matrix.
        """
        graph = self.pinned()
        directed, has_weights = directed and graph.directed, weighted and graph.weighted
        query = f"SELECT source_key, target_key{', weight' * has_weights} FROM view_{'links' if directed else 'pairs'}"
        graph.note_omissions(query)
        if not weighted:
            graph.note_ignored_weights()

        def build() -> "csr_array":
            with graph.reading() as connection:
                links = connection.sql(compose(query, graph.relations())).fetchnumpy()
            weights = kernel_array(links["weight"], np.float64) if has_weights else None
            if weights is not None and not np.isfinite(weights).all():
                raise PlexmineError("Some weights add up to more than a number can hold. Scale them down.")
            sources, targets = (graph.positions_of_keys(links[end]) for end in ("source_key", "target_key"))
            return link_matrix(graph.node_count, sources, targets, weights, symmetric=not directed)

        return graph.cached(("adjacency", directed, has_weights), build)

    def query(
        self, file: str, relations: Mapping[str, str | pl.DataFrame] | None = None, /, **values: object
    ) -> pl.DataFrame:
        """Run a packaged query, such as `measures/degree`, with these `$parameters`."""
        return self.select(bind(file, **values), relations)

    def select(self, query: str, relations: Mapping[str, str | pl.DataFrame] | None = None) -> pl.DataFrame:
        """Run a SELECT over the view's relations (see `core.relations`) and further ones, given as SQL or frames."""
        with self._composed(query, relations) as (connection, statement):
            return fetch_frame(connection, statement)

    def write_parquet(self, query: str, relations: Mapping[str, str | pl.DataFrame] | None, folder: str) -> None:
        """Write what `select` would return to a new folder, without holding it."""
        with self._composed(query, relations) as (connection, statement):
            write_parts(connection, statement, folder)

    @contextmanager
    def _composed(
        self, query: str, relations: Mapping[str, str | pl.DataFrame] | None
    ) -> Iterator[tuple[Connection, str]]:
        graph = self.pinned()
        graph.note_omissions(query)
        steps = graph.relations()
        with graph.reading() as connection:
            for name, relation in (relations or {}).items():
                if isinstance(relation, str):
                    steps[name] = relation
                else:
                    connection.register(name, relation.to_arrow())
            yield connection, compose(query, steps)

    def relations(self) -> dict[str, str]:
        return self.scope.relations(self.contents)

    def cached(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Something derived from this view's data, such as a matrix, kept until the data changes. Never a result."""
        return (self.pinned()._pinned or self.network.snapshot()).cache.get((self.scope, key), compute)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self.network.database.read() as connection:
            if self._pinned and read_revision(connection) != self._pinned.contents.revision:
                raise PlexmineError("The network changed while this analysis was reading it. Run it again.")
            yield connection

    def outline(self) -> AbstractContextManager[Connection]:
        """A connection that has the network's settings, layers and columns. On Spark it has no nodes or edges."""
        return self.reading()

    def _node_keys(self) -> "Ints | range":
        contents = self.contents
        if not self.scope.drops_nodes(contents):
            return range(contents.node_count)
        query = "SELECT node_key FROM view_nodes ORDER BY node_key"
        return self.cached("keys", lambda: kernel_array(self.select(query)["node_key"], np.int32))

    def note_ignored_weights(self) -> None:
        if self.scope.weights != "none" and any(layer.weighted for layer in self.layers):
            note("Weights were ignored.")

    def note_omissions(self, query: str) -> None:
        """Say what this query leaves out. Call it beside a `cached` one, which runs only once."""
        used = needed_relations(query, self.relations())
        if "pair_events" in used and self.directed:
            note("Direction was ignored.")
        if {"pair_events", "link_events"} & set(used) and any(layer.loops for layer in self.layers):
            note("Self-loops were left out.")
        if "view_edges" in used and self.scope.drops_untimed(self.contents):
            note("Edges without a time lie in no window, and were left out.")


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
