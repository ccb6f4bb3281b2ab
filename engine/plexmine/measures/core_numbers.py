"""The k-core decomposition."""

from typing import Literal

import numpy as np

from plexmine.core.arrays import Adjacency, Ints, Longs
from plexmine.core.graph import Graph
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.ranking import ranking
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.row_scans import entry, row
from plexmine.measures.links import Links, links_of
from plexmine.measures.search.ahead import coming_rows

Mode = Literal["all", "in", "out"]


@analysis
def core_numbers(graph: Graph, *, mode: Mode = "all") -> Result:
    """How deep in the network each node lies.

    Rows `node, core_numbers`, highest first. The k-core is what is left when nodes of a degree below k are removed
    again and again; a node's number is the largest k whose core holds it. Degrees are those of `degree`, so a mutual
    pair of directed links counts twice, as in igraph and networkx. The summary has the `degeneracy`, which is the
    highest number, and how many nodes are in that `innermost` core.

    Args:
        mode: Which links of a directed graph count.
    """
    cores = coreness(links_of(graph, weighted=False), mode)
    degeneracy = int(cores.max(initial=0))
    summary = {"degeneracy": degeneracy, "innermost": int(np.count_nonzero(cores == degeneracy))}
    return Result(ranking(graph, core_numbers=cores), summary=summary)


def coreness(links: Links, mode: Mode = "all") -> Longs:
    """The core number of each node."""
    if mode == "out":
        links = links.reversed()
    both = mode == "all" and not links.symmetric
    degree = np.diff(links.incoming.indptr) + (np.diff(links.outgoing.indptr) if both else 0)
    cores, left, queue = np.empty(links.size, np.int64), *np.empty((2, links.size + 1), np.int32)
    _peel(Adjacency.of(links.outgoing), Adjacency.of(links.incoming), both, degree.astype(np.int32), left, queue, cores)
    return cores


@lean_kernel
def _peel(
    outgoing: Adjacency, incoming: Adjacency, both: bool, degree: Ints, left: Ints, queue: Ints, cores: Longs
) -> None:
    """Remove the nodes level by level. Each level scans those that are left, so a node at most once a link."""
    remaining, head, tail, level = len(degree), 0, 0, 0
    for index in range(remaining):
        left[index] = index
    while tail < len(degree):
        kept = 0
        for index in range(remaining):
            node = entry(left, index)
            queue[tail] = left[kept] = node
            tail += degree[node] == level
            kept += degree[node] > level
        while head < tail:
            coming_rows(outgoing, queue, head, tail)
            node = entry(queue, head)
            cores[node] = level
            head += 1
            tail = _release(outgoing, node, level, degree, queue, tail)
            if both:
                tail = _release(incoming, node, level, degree, queue, tail)
        remaining, level = kept, level + 1


@lean_step
def _release(links: Adjacency, node: np.uint32, level: int, degree: Ints, queue: Ints, tail: int) -> int:
    # Removed nodes go on falling below the level, so they need no test.
    for link in row(links.start, node):
        other = entry(links.neighbours, link)
        degree[other] -= 1
        queue[np.uint64(tail)] = other
        tail += degree[other] == level
    return tail
