"""A derived matrix in the place of a graph's links, so that any analysis of the bare structure runs on it."""

from collections.abc import Callable, Hashable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from plexmine.core.cache import Cache
from plexmine.core.graph import Graph
from plexmine.core.graph_data import Value
from plexmine.errors import PlexmineError

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MatrixGraph(Graph):
    """It has nodes and a matrix, but no rows in the file: no attributes, layers or times."""

    ids: pl.Series
    links: "csr_array"
    without_direction: "Callable[[], csr_array] | None"
    derived: Cache = field(default_factory=Cache)

    @staticmethod
    def within(
        graph: Graph,
        links: "csr_array",
        nodes: Iterable[int] | None = None,
        *,
        without_direction: "Callable[[], csr_array] | None",
    ) -> "Graph":
        """The graph's nodes, or those at these positions, with the simple `links`.

        They are symmetric unless `without_direction` makes their symmetric form. That does not follow from the matrix:
        two opposite arcs add up in a layer with weights, and are one link in a layer without.
        """
        ids = graph.node_ids if nodes is None else graph.node_ids.gather(np.asarray(nodes))
        held = graph.pinned()
        return MatrixGraph(
            held.network, held.scope, held._pinned, ids=ids, links=links, without_direction=without_direction
        )

    @property
    def directed(self) -> bool:
        return self.without_direction is not None

    @property
    def weighted(self) -> bool:
        return bool((self.links.data != 1).any())

    @property
    def node_count(self) -> int:
        return len(self.ids)

    @property
    def node_ids(self) -> pl.Series:
        return self.ids

    def adjacency(self, *, directed: bool = True, weighted: bool = True) -> "csr_array":
        def build() -> "csr_array":
            links = self.without_direction() if self.without_direction and not directed else self.links
            return links if weighted else links.astype(np.bool_).astype(np.float64)

        return self.cached(("adjacency", directed, weighted), build)

    def cached(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        return self.derived.get(key, compute)

    def reading(self) -> AbstractContextManager[Any]:  # type: ignore[override]
        raise PlexmineError("That method reads attributes, layers or times. Choose one that needs only the links.")
