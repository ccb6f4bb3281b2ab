"""A network, and a copy of it whose nodes have other names and which has lost 2% of its links."""

from typing import NamedTuple

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.inputs.networks import planted_network


class Copies(NamedTuple):
    """In both graphs node i has the id i."""

    first: pm.Graph
    second: pm.Graph
    renamed: np.ndarray
    """For each node of the first, its name in the second."""

    @staticmethod
    def of(ends: np.ndarray, size: int, *, directed: bool) -> "Copies":
        renamed, nodes = np.random.default_rng(3).permutation(size), pl.DataFrame({"node": range(size)})
        first, second = (
            pm.load(":memory:", edges=pl.DataFrame(each, ["source", "target"]), nodes=nodes, directed=directed)
            for each in (ends, renamed[ends[np.random.default_rng(4).random(len(ends)) >= 0.02]])
        )
        return Copies(first, second, renamed)

    @staticmethod
    def generated(size: int) -> "Copies":
        """With groups, heavy-tailed degrees and 10 arcs a node."""
        ends = np.random.default_rng(2).permuted(planted_network(size, seed=5)[0].to_numpy(), axis=1)
        return Copies.of(ends, size, directed=True)

    def matched_right(self, found: pm.Result) -> float:
        nodes, others = (found.table[side].cast(int).to_numpy() for side in ("node", "other"))
        return float((self.renamed[nodes] == others).mean())


def score_matrix(found: pm.Result, size: int) -> np.ndarray:
    """The rows of `graph_similarity` of two copies, with 0 for the pairs that have none."""
    scores, table = np.zeros((size, size)), found.table
    scores[table["node"].cast(int).to_numpy(), table["other"].cast(int).to_numpy()] = table["similarity"].to_numpy()
    return scores
