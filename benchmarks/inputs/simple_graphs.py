"""One simple graph, without loops or repeats, in the form of each library. Node i has the id i."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.inputs.networks import SIZES, named_edges, work_folder
from benchmarks.inputs.real_networks import NETWORKS
from benchmarks.races.race import public_data


class SimpleGraph(NamedTuple):
    """Making one does no work. Files are written when they are first asked for."""

    name: str
    """One of `networks.SIZES` or of `real_networks.NETWORKS`."""
    directed: bool = False
    weighted: bool = False
    """Whether each edge has a random whole weight from 1 to 100."""

    def edge_file(self) -> Path:
        """Parquet, with the columns `source`, `target` and, if weighted, `weight`."""
        if self.name in SIZES and not self.weighted:
            return named_edges(self.name, directed=self.directed)
        path = work_folder() / f"{self.name}{'-directed' * self.directed}{'-weighted' * self.weighted}.parquet"
        if not path.exists():
            (self._weighted_edges() if self.weighted else self._public_edges()).write_parquet(path)
        return path

    def edges(self) -> pl.DataFrame:
        return pl.read_parquet(self.edge_file())

    def size(self) -> int:
        return SIZES.get(self.name) or int(self.edges().select("source", "target").to_numpy().max()) + 1

    def file(self) -> Path:
        """The plexmine database."""
        path = self.edge_file().with_suffix(".duckdb")
        if not path.exists():
            pm.load(
                path, edges=self.edge_file(), nodes=pl.DataFrame({"node": range(self.size())}), directed=self.directed
            )
        return path

    def igraph(self) -> Any:
        import igraph

        # It takes pairs of Python numbers several times faster than an array.
        columns = self.edges().to_dict(as_series=False)
        pairs = zip(columns.pop("source"), columns.pop("target"), strict=True)
        return igraph.Graph(self.size(), pairs, directed=self.directed, edge_attrs=columns)

    def networkit(self) -> Any:
        import networkit

        edges = self.edges()
        ends = tuple(edges[end].to_numpy().astype(np.uint64) for end in ("source", "target"))
        given = (edges["weight"].to_numpy().astype(float), ends) if self.weighted else ends
        return networkit.GraphFromCoo(given, n=self.size(), weighted=self.weighted, directed=self.directed)

    def scipy(self) -> Any:
        """A `csr_array` of floats, symmetric unless directed."""
        from scipy.sparse import csr_array

        edges, size = self.edges(), self.size()
        ends = tuple(edges[end].to_numpy().astype(np.int32) for end in ("source", "target"))
        weights = edges["weight"].to_numpy().astype(float) if self.weighted else np.ones(edges.height)
        arcs = csr_array((weights, ends), shape=(size, size))
        return arcs if self.directed else arcs + arcs.T

    def _weighted_edges(self) -> pl.DataFrame:
        edges = self._replace(weighted=False).edges()
        return edges.with_columns(weight=np.random.default_rng(0).integers(1, 101, edges.height))

    def _public_edges(self) -> pl.DataFrame:
        """Nodes that no edge joins to another are left out."""
        pattern, options = NETWORKS[self.name]
        wanted = options | {"directed": True} if self.directed else options
        graph = pm.load(":memory:", edges=next(public_data().glob(pattern)), **wanted)
        ends = np.transpose(graph.view(weights="none").adjacency().nonzero())
        ends = ends[ends[:, 0] != ends[:, 1]]
        ends = np.unique(ends if self.directed else np.sort(ends), axis=0)
        return pl.DataFrame(np.unique(ends, return_inverse=True)[1], ["source", "target"])


def by_node(result: pm.Result, column: str | int = 1) -> np.ndarray:
    """A column of a result with a row for each node of a `SimpleGraph`, in the peers' order."""
    return result.table.sort(pl.col("node").cast(pl.Int64))[:, column].to_numpy()
