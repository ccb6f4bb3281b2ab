"""How analyses reach the data of a view."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import numpy as np
import polars as pl
from duckdb import DuckDBPyConnection as Connection

from plexmine.core.arrays import Ints, kernel_array
from plexmine.core.matrices import link_matrix
from plexmine.core.narrowing import unknown_node
from plexmine.core.network import Network, Snapshot
from plexmine.core.notes import note
from plexmine.core.relations import bind, compose, needed_relations
from plexmine.core.view import View
from plexmine.errors import PlexmineError
from plexmine.store.contents import Contents, Layer, read_revision
from plexmine.store.frames import fetch_frame, write_parts

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Value = TypeVar("Value")

_FEW_NODES = 20_000


@dataclass(frozen=True, eq=False, repr=False)
class GraphData:
    """The half of `Graph` that analyses use: its ids, matrices and queries."""

    network: Network
    scope: View = field(default_factory=View)
    _pinned: Snapshot | None = None
    distributed: ClassVar[bool] = False
    """Whether it lies on Spark, where only analyses marked as `distributed` run."""

    def pinned(self) -> Self:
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

    @property
    def node_keys(self) -> Ints:
        """The `node_key` of each of `node_ids`."""
        keys = self._node_keys()
        return np.arange(len(keys), dtype=np.int32) if isinstance(keys, range) else keys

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
                if graph.node_count <= _FEW_NODES:
                    _ = graph.node_ids  # nearly always wanted, and cheaper now than attaching the file again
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
