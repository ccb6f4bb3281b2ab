"""A multiplex as a graph of states. A state is a node in a layer where it has a link, so size follows the edges."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from plexmine.core.arrays import Ints, Longs, kernel_array
from plexmine.core.graph import Graph
from plexmine.core.matrices import link_matrix

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class Multiplex:
    """States are in order of layer, then node. It is shared: do not change its arrays."""

    ids: pl.Series
    """Of all the view's nodes, also those without a state."""
    layer_names: tuple[str, ...]
    node: Ints
    """Each state's position in `ids`."""
    layer: Ints
    """Each state's position in `layer_names`."""
    links: "csr_array"
    """Between states, one block a layer, sources in rows."""
    directed: bool

    @property
    def size(self) -> int:
        return len(self.node)

    @cached_property
    def start(self) -> Longs:
        """Layer k has the states from `start[k]` up to `start[k + 1]`."""
        return kernel_array(np.searchsorted(self.layer, np.arange(len(self.layer_names) + 1)), np.int64)

    @cached_property
    def by_node(self) -> Longs:
        """The states in order of node, then layer."""
        return np.argsort(self.node, kind="stable")

    @cached_property
    def earlier(self) -> Ints:
        """For each state its node's last one before it, or else itself."""
        order, earlier = self.by_node, np.arange(self.size, dtype=np.int32)
        follows = np.flatnonzero(np.diff(self.node[order]) == 0)
        earlier[order[follows + 1]] = order[follows]
        return earlier

    def block(self, layer: int) -> tuple[Ints, "csr_array"]:
        """The nodes of one layer, and the links among them."""
        from scipy.sparse import csr_array

        first, last = self.start[layer : layer + 2]
        bounds = self.links.indptr[first : last + 1]
        entries = slice(bounds[0], bounds[-1])
        rows = (self.links.data[entries], self.links.indices[entries] - np.int32(first), bounds - bounds[0])
        return self.node[first:last], csr_array(rows, shape=(last - first, last - first))

    def table(self, **columns: Any) -> pl.DataFrame:
        """Rows `node, layer` and these per-state arrays, in order of node, then layer."""
        order = self.by_node
        layers = pl.Series(self.layer_names, dtype=pl.String)[self.layer[order]]
        ordered = {name: column[order] for name, column in columns.items()}
        return pl.DataFrame({"node": self.ids[self.node[order]], "layer": layers, **ordered})


def multiplex_of(graph: Graph, *, directed: bool = True, weighted: bool = True) -> Multiplex:
    """The view's layers, each a simple graph as `Graph.adjacency` would give it. Options change no state."""
    directed, weighted = directed and graph.directed, weighted and graph.weighted
    relation = "view_layer_arcs" if directed else "view_layer_pairs"
    query = f"SELECT layer_key, source_key, target_key{', weight' * weighted} FROM {relation}"
    graph.note_omissions(query)

    def build() -> Multiplex:
        rows = graph.select(query)
        width = max(graph.contents.node_count, 1)
        ends = pl.concat([rows["layer_key"].cast(pl.Int64) * width + rows[end] for end in ("source_key", "target_key")])
        states = kernel_array(ends.rank("dense") - 1, np.int32)
        codes = np.empty(states.max(initial=-1) + 1, np.int64)
        codes[states] = ends.to_numpy()
        weights = kernel_array(rows["weight"], np.float64) if weighted else None
        return Multiplex(
            graph.node_ids,
            tuple(layer.name for layer in graph.layers),
            graph.positions_of_keys(codes % width),
            kernel_array(np.searchsorted([layer.key for layer in graph.layers], codes // width), np.int32),
            link_matrix(len(codes), states[: rows.height], states[rows.height :], weights, symmetric=not directed),
            directed,
        )

    return graph.cached(("multiplex", directed, weighted), build)
