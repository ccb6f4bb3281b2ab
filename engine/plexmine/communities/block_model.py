"""The degree-corrected stochastic block model, fitted by merging blocks and moving nodes in turn."""

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, NamedTuple

import numpy as np
import polars as pl

from plexmine.communities.block_fit import CANDIDATES, Blocks, description_length, merge_costs, move_between_blocks
from plexmine.communities.dendrogram import check_community_count
from plexmine.communities.multilevel import louvain_hierarchy
from plexmine.communities.objective import Objective
from plexmine.communities.partition import modularity, partition_result
from plexmine.communities.rows import NODES_A_CALL, Ids, Rows, Tallies, Tally, compacted, visiting_order
from plexmine.core.arrays import Floats
from plexmine.core.graph import Graph
from plexmine.core.numbering import numbered
from plexmine.core.options import Range, Seed
from plexmine.core.progress import Progress
from plexmine.core.registry import analysis
from plexmine.core.restarts import Tick, independent_runs
from plexmine.core.result import Result

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MOST_BLOCKS = 2000
_BLOCKS_A_CALL = 64
_MERGED_SHARE = 0.25
_MOST_SWEEPS = 30
_SAVED_A_NODE = 0.005
_LINKS_IN_ALL_RUNS = 50_000
_FINE_RESOLUTION = 4.0


@analysis
def block_model(
    graph: Graph, *, communities: Annotated[int, Range(least=1, most=_MOST_BLOCKS)] | None = None, seed: Seed = 0
) -> Result:
    """Blocks of nodes that link to the other blocks alike, whether or not they link among themselves.

    Rows `node, community`, and in the part `blocks` the edges between each two. It fits a degree-corrected
    stochastic block model by its description length (microcanonical, with flat priors), which the summary has in
    bits. So it also finds the sides of a two-mode graph, and gives one block where links are no better than random.
    The search merges blocks and moves nodes, starting both from dense groups and from random ones. Weights and
    direction are ignored, and each isolated node stands alone.

    Args:
        communities: The number of blocks, beside isolated nodes. By default that of the shortest description.
        seed: Seeds the random choices.
    """
    links = graph.adjacency(directed=False, weighted=False)
    linked = np.flatnonzero(np.diff(links.indptr))
    check_community_count(communities, len(linked))
    labels, bits = -1 - np.arange(graph.node_count), None
    if len(linked):
        length, _, labels[linked] = _fit(links[linked][:, linked], communities, seed)
        bits = length / float(np.log(2))
    labels = numbered(labels)
    ends = pl.DataFrame(dict(zip(("community", "other"), (labels[end] for end in links.nonzero()), strict=True)))
    counts = ends.filter(pl.col("community") <= pl.col("other")).group_by("community", "other").len("edges")
    edges = pl.col("edges").cast(pl.Int64) // (1 + (pl.col("community") == pl.col("other")).cast(pl.Int64))
    parts = {"blocks": counts.with_columns(edges).sort("community", "other")}
    return partition_result(graph, labels, parts=parts, modularity=modularity(links, labels), description_length=bits)


class _Stage(NamedTuple):
    length: float
    blocks: int
    labels: Ids


def _fit(links: "csr_array", wanted: int | None, seed: int) -> _Stage:
    from scipy.special import gammaln

    rows, size = Rows.of(links), links.shape[0]
    most = min(size, _MOST_BLOCKS, max(int(2 * np.sqrt(size)), 2 * (wanted or 1)))
    table = gammaln(np.arange(1, links.nnz + size + most * most + 2))
    fine = Objective.modularity(links, resolution=_FINE_RESOLUTION)
    dense = numbered(louvain_hierarchy(fine, seed=seed).labels)

    def run(index: int, random: np.random.Generator, tick: Tick) -> _Stage:
        search = _Search(rows, table, random, tick, Tallies(size).mine())
        start = search.settled(((random.permutation(size) if index % 2 else dense) % most).astype(np.uint32))
        return search.descend(start, wanted)[-1] if wanted else search.shortest(start)

    runs = 2 * min(max(_LINKS_IN_ALL_RUNS // links.nnz, 1), 4)
    with Progress("block_model, sweeps") as progress:
        found = independent_runs(run, runs, np.random.default_rng(seed), progress, links.nnz)
    return min((stage for stage in found if wanted in (None, stage.blocks)), key=lambda stage: stage.length)


@dataclass(frozen=True)
class _Search:
    rows: Rows
    table: Floats
    random: np.random.Generator
    tick: Tick
    tally: Tally

    def shortest(self, start: _Stage) -> _Stage:
        """The best number of blocks: in long strides down to 1, and then in ever shorter ones around the best."""
        stages = self.descend(start, 1)
        while True:
            best = min(range(len(stages)), key=lambda index: stages[index].length)
            around = stages[max(best - 1, 0) : best + 2]
            if around[0].blocks - around[-1].blocks < len(around):
                return stages[best]
            stages = around[-1:]
            for upper, lower in reversed(list(pairwise(around))):
                stride = max((upper.blocks - lower.blocks) // 3, 1)
                stages = self.descend(upper, lower.blocks + 1, stride) + stages

    def descend(self, start: _Stage, fewest: int, stride: int | None = None) -> list[_Stage]:
        stages = [start]
        while (count := stages[-1].blocks) > fewest:
            merges = min(stride or max(round(count * _MERGED_SHARE), 1), count - fewest)
            stages.append(self.settled(self._merged(stages[-1].labels, merges)))
        return stages

    def settled(self, labels: Ids) -> _Stage:
        """Move nodes, first at random by their posterior odds and then greedily, while that shortens the length."""
        blocks = Blocks.of(self.rows, labels, self.table)
        for temperature in (1.0, 0.0):
            saved: list[float] = []
            while len(saved) < _MOST_SWEEPS and (len(saved) < 2 or sum(saved[-2:]) > _SAVED_A_NODE * len(labels)):
                saved.append(self._sweep(blocks, temperature))
        return _Stage(description_length(self.rows, blocks), len(blocks.sizes), labels)

    def _sweep(self, blocks: Blocks, temperature: float) -> float:
        self.tick()
        order, saved = visiting_order(len(blocks.label), self.random), 0.0
        for nodes in np.split(order, range(NODES_A_CALL, len(order), NODES_A_CALL)):
            draws = self.random.random((len(nodes), CANDIDATES))
            noise = -temperature * np.log(self.random.standard_exponential((len(nodes), CANDIDATES + 1)) + 1e-300)
            saved += move_between_blocks(self.rows, blocks, nodes, draws, noise, self.tally)
        return saved

    def _merged(self, labels: Ids, merges: int) -> Ids:
        """Merge the blocks that lose least with their best partners, up to so many times."""
        from scipy.cluster.hierarchy import DisjointSet

        blocks = Blocks.of(self.rows, labels, self.table)
        count = len(blocks.sizes)
        costs = np.full((count, count), np.inf)
        for first in range(0, count, _BLOCKS_A_CALL):
            self.tick()
            merge_costs(blocks, first, min(first + _BLOCKS_A_CALL, count), costs)
        costs = np.minimum(costs, costs.T)
        partners, merged = costs.argmin(axis=1).tolist(), DisjointSet(range(count))
        for block in np.argsort(costs.min(axis=1), kind="stable").tolist():
            if merged.n_subsets > count - merges:
                merged.merge(block, partners[block])
        return compacted(np.array([merged[block] for block in range(count)], np.uint32))[0].take(labels)
