"""Triangles and clustering coefficients."""

import threading
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plexmine.core.arrays import Adjacency, Floats, Ints, Longs
from plexmine.core.graph import Graph
from plexmine.core.kernels import lean_kernel
from plexmine.core.ranking import ranking
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.row_scans import entry, prefetch, row
from plexmine.core.threads import map_ranges

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_LINKS_A_TASK = 50_000
_AHEAD = 8


class Clustering(NamedTuple):
    triangles: Longs
    local: Floats
    transitivity: float | None
    average: float | None


class _Upward(NamedTuple):
    """Each node's neighbours of a higher degree, with ties settled by position."""

    start: Longs
    neighbours: Ints


class _Workspace(NamedTuple):
    triangles: Longs
    marked: NDArray[np.uint8]
    closing: Ints


@analysis
def clustering(graph: Graph) -> Result:
    """What share of the pairs of a node's neighbours are linked themselves.

    Rows `node, clustering, triangles`, highest first. Direction and weights are ignored, and a node with fewer than two
    neighbours scores 0. The summary has the global `transitivity`, which is the share of all paths of two links that a
    third closes, the `average_clustering` over all nodes, and the number of `triangles`.
    """
    found = clustering_of(graph.adjacency(directed=False, weighted=False))
    summary = {
        "transitivity": found.transitivity,
        "average_clustering": found.average,
        "triangles": int(found.triangles.sum()) // 3,
    }
    return Result(ranking(graph, clustering=found.local, triangles=found.triangles), summary=summary)


def clustering_of(symmetric: "csr_array") -> Clustering:
    triangles, degree = triangle_counts(symmetric), np.diff(symmetric.indptr).astype(np.int64)
    pairs = degree * (degree - 1) // 2
    local = triangles / np.maximum(pairs, 1)
    transitivity = float(triangles.sum() / pairs.sum()) if pairs.any() else None
    return Clustering(triangles, local, transitivity, float(local.mean()) if len(local) else None)


def triangle_counts(symmetric: "csr_array") -> Longs:
    """The triangles at each node. Each is found once, from its corner of lowest degree, so hubs cost little."""
    links, size = Adjacency.of(symmetric), symmetric.shape[0]
    degree = np.diff(links.start).astype(np.int32)
    chunk = max(size * _LINKS_A_TASK // max(symmetric.nnz, 1), 1)
    counts = np.zeros(size + 1, np.int64)

    def keep_upward(first: int, last: int) -> Ints:
        kept = np.empty(links.start[last] - links.start[first] + 1, np.int32)
        return kept[: _keep_upward(links, degree, first, last, counts, kept)]

    pieces = map_ranges(keep_upward, size, chunk)
    upward = _Upward(counts.cumsum(), np.concatenate([*pieces, np.zeros(_AHEAD * 2, np.int32)]))
    workspaces: dict[int, _Workspace] = {}

    def count(first: int, last: int) -> None:
        if (thread := threading.get_ident()) not in workspaces:
            workspaces[thread] = _Workspace(
                np.zeros(size, np.int64), np.zeros(size, np.uint8), np.empty(size, np.int32)
            )
        _count(upward, first, last, workspaces[thread])

    map_ranges(count, size, chunk, "Triangles")
    return sum((each.triangles for each in workspaces.values()), np.zeros(size, np.int64))


@lean_kernel
def _keep_upward(links: Adjacency, degree: Ints, first: int, last: int, counts: Longs, kept: Ints) -> np.int64:
    filled = np.int64(0)
    for node in range(first, last):
        before, rank = filled, np.int64(degree[node]) << 32 | node
        for link in row(links.start, node):
            other = entry(links.neighbours, link)
            kept[np.uint64(filled)] = other
            filled += np.int64(degree[other]) << 32 | np.int64(other) > rank
        counts[node + 1] = filled - before
    return filled


@lean_kernel
def _count(upward: _Upward, first: int, last: int, workspace: _Workspace) -> None:
    start, neighbours = upward
    triangles, marked, closing = workspace
    for node in range(first, last):
        for link in row(start, node):
            marked[entry(neighbours, link)] = 1
        for link in row(start, node):
            prefetch(start, neighbours[link + np.uint64(2 * _AHEAD)])
            prefetch(neighbours, start[entry(neighbours, link + np.uint64(_AHEAD))])
            second, found = entry(neighbours, link), np.uint64(0)
            for onward in row(start, second):
                third = entry(neighbours, onward)
                closing[found] = third
                found += np.uint64(marked[third])
            if found:
                triangles[node] += np.int64(found)
                triangles[second] += np.int64(found)
                for index in range(found):
                    triangles[entry(closing, index)] += 1
        for link in row(start, node):
            marked[entry(neighbours, link)] = 0
