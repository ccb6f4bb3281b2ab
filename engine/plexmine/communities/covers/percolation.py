"""Clique percolation."""

from typing import TYPE_CHECKING, Annotated, NamedTuple

import numpy as np

from plexmine.communities.covers.maximal_cliques import covering_cliques
from plexmine.communities.covers.node_sets import NodeSets
from plexmine.communities.partition import cover_result
from plexmine.core.arrays import Bools, Ints, Longs
from plexmine.core.graph import Graph
from plexmine.core.kernels import lean_kernel
from plexmine.core.options import Range
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.stopping import stoppable
from plexmine.errors import PlexmineError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MOST_CLIQUES = 50_000_000


class _Flood(NamedTuple):
    label: Ints
    waiting: Ints
    tested_by: Ints
    marked_by: Ints
    open_end: Longs
    """Where each node's list of cliques ends. Those that have a label are dropped from it."""


@analysis
def clique_percolation(graph: Graph, *, k: Annotated[int, Range(least=2, most=2**31 - 1)] = 3) -> Result:
    """Overlapping communities made of cliques of k nodes that are chained by sharing k - 1.

    Rows `node, community` (Palla et al. 2005). A node in no such clique has no row. Direction and weights are
    ignored. If one community swallows most of the graph, raise `k`. A graph that takes over 50 million cliques to cover
    those of size k is refused.

    Args:
        k: The size of the cliques.
    """
    found = percolate(graph.adjacency(directed=False, weighted=False), k)
    return cover_result(graph, found.nodes, found.labels)


def percolate(links: "csr_array", k: int, max_groups: int = _MOST_CLIQUES) -> NodeSets:
    """The k-clique communities of a symmetric matrix."""
    cliques, cut_short = covering_cliques(links, k, max_groups)
    if cut_short:
        raise PlexmineError(
            f"clique_percolation would have to chain over {max_groups:,} cliques here. Lower k, or take a smaller view."
        )
    size, count = links.shape[0], len(cliques.sizes)
    holders = cliques.by_node(size)
    label, waiting, tested_by = np.full((3, count), -1, np.int32)
    flood = _Flood(label, waiting, tested_by, np.full(size, -1, np.int32), holders.start[1:].copy())
    stoppable(lambda stop: _flood(cliques, holders, k - 1, flood, stop))
    return NodeSets.of_members(cliques.nodes, np.repeat(flood.label, cliques.sizes))


@lean_kernel
def _flood(cliques: NodeSets, holders: NodeSets, overlap: int, flood: _Flood, stop: Bools) -> None:
    communities = 0
    for first in range(len(flood.label)):
        if flood.label[first] >= 0:
            continue
        flood.label[first], flood.waiting[0], waiting = communities, first, 1
        while waiting and not stop[0]:
            waiting -= 1
            clique = flood.waiting[waiting]
            nodes = cliques.nodes[cliques.start[clique] : cliques.start[clique + 1]]
            # A neighbour holds one of the nodes even if we pass over the `overlap - 1` with the longest lists.
            for place in range(overlap - 1):
                for later in range(place + 1, len(nodes)):
                    here, there = nodes[place], nodes[later]
                    if flood.open_end[there] - holders.start[there] > flood.open_end[here] - holders.start[here]:
                        nodes[place], nodes[later] = there, here
            for node in nodes:
                flood.marked_by[node] = clique
            for node in nodes[overlap - 1 :]:
                kept = holders.start[node]
                for other in holders.nodes[kept : flood.open_end[node]]:
                    if flood.label[other] < 0 and flood.tested_by[other] != clique:
                        flood.tested_by[other], shared = clique, 0
                        for theirs in cliques.nodes[cliques.start[other] : cliques.start[other + 1]]:
                            shared += flood.marked_by[theirs] == clique
                        if shared >= overlap:
                            flood.label[other], flood.waiting[waiting], waiting = communities, other, waiting + 1
                    holders.nodes[kept] = other
                    kept += flood.label[other] < 0
                flood.open_end[node] = kept
        communities += 1
