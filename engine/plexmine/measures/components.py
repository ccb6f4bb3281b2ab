"""Connected components."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Literal

import numpy as np

from plexmine.core.arrays import Adjacency, Ints, Longs
from plexmine.core.graph import Graph
from plexmine.core.kernels import lean_kernel
from plexmine.core.numbering import numbered
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.row_scans import entry, prefetch, row
from plexmine.measures.search.forest import flatten, join_nodes
from plexmine.measures.search.strong import strong_components

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_PROBES = 1024


@analysis
def components(graph: Graph, *, mode: Literal["weak", "strong"] = "weak") -> Result:
    """The groups of nodes that paths connect.

    Rows `node, community`, numbered from 0 by falling size, so that they can stand wherever a partition can. The
    summary has the number of `components`, the size of the `largest` and its `largest_share` of the nodes.

    Args:
        mode: weak ignores direction; in a strong component each node reaches each other along the links.
    """
    strong = mode == "strong" and graph.directed
    matrix = graph.adjacency(directed=strong, weighted=False)
    community = numbered(strong_labels(matrix) if strong else weak_labels(matrix))
    largest = int(np.count_nonzero(community == 0))
    summary = {
        "components": int(community.max(initial=-1)) + 1,
        "largest": largest,
        "largest_share": largest / len(community) if largest else None,
    }
    return Result(graph.node_table(community=community), summary=summary)


def strong_labels(matrix: "csr_array") -> Ints:
    return strong_components(matrix).labels()


def weak_labels(symmetric: "csr_array") -> Ints:
    """For each node the first node of its component.

    Two links a node are enough to make most of the largest component, whose other links then need not be read: any
    that leaves it is found from its other end.
    """
    links, size = Adjacency.of(symmetric), symmetric.shape[0]
    root = np.arange(size, dtype=np.int32)
    if size:
        _join_two_links_each(links, root)
        roots, counts = np.unique(root[:: 1 + size // _PROBES], return_counts=True)
        _join_the_rest(links, np.flatnonzero(root != roots[counts.argmax()]).astype(np.int32), root)
    return root


def component_blocks(symmetric: "csr_array", least: int) -> Iterator[tuple[Longs, "csr_array"]]:
    """Whole components with the links among them: one of `least` nodes or more alone, and smaller ones together."""
    labels = weak_labels(symmetric)
    sizes = np.bincount(labels)[labels]
    order = np.lexsort((labels, -sizes))
    firsts = np.flatnonzero(np.diff(labels[order], prepend=-1))
    firsts = firsts[np.diff(firsts // least, prepend=-1) > 0]
    ordered = symmetric[order][:, order] if labels.any() else symmetric
    for first, last in pairwise([*firsts, len(order)]):
        yield order[first:last], ordered[first:last, first:last]


@lean_kernel
def _join_two_links_each(links: Adjacency, root: Ints) -> None:
    start, neighbours, _ = links
    for node in range(len(root)):
        prefetch(neighbours, start[min(node + 16, len(root))])
        if start[node] < start[node + 1]:
            # Rows are sorted, so this needs no search for roots: the parent is an earlier node, or the node itself.
            root[node] = root[min(neighbours[start[node]], node)]
    for node in range(len(root)):
        prefetch(neighbours, start[min(node + 16, len(root))])
        if start[node] < start[node + 1]:
            join_nodes(root, np.uint32(node), entry(neighbours, start[node + 1] - 1))
    flatten(root)


@lean_kernel
def _join_the_rest(links: Adjacency, nodes: Ints, root: Ints) -> None:
    for node in nodes:
        for link in row(links.start, node):
            join_nodes(root, np.uint32(node), entry(links.neighbours, link))
    flatten(root)
