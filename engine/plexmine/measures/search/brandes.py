"""How much of the shortest paths from some sources runs through each node and link (Brandes's algorithm).

By hops, 32 sources are searched at once, one in each lane of a vector: a link is scanned once for all the sources
that reach it at the same depth. By length, the searches share nothing and run one by one.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from plexmine.core.arrays import Adjacency, Bools, Floats, Ints, Longs, kernel_array
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.lanes import NUMBERS, add, divide, lane_rows, load, multiply, spread, store, total, where
from plexmine.core.row_scans import entry, prefetch, row
from plexmine.errors import PlexmineError
from plexmine.measures.search.ahead import CACHE_BYTES, coming_rows, fetch_neighbours
from plexmine.measures.search.effort import Pace
from plexmine.measures.search.single_source import Tree, forget, search_by_length
from plexmine.measures.search.sources import all_nodes_in_patches, search_in_tasks

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Only ratios of path counts matter. Counting from here doubles their range, which large lattices need.
_ONE_PATH = 2.0**-960
# 0.1 + 0.2 and 0.3 are the same length.
_SAME_LENGTH = 1 + 1e-10
_MOST_CACHED_ROWS = 8 * CACHE_BYTES // (8 * NUMBERS)
_BY_HOPS, _BY_LENGTH = Pace(NUMBERS, 2.5e-9, 1e-8, 12 * NUMBERS), Pace(1, 8e-9, 2e-7, 60)


class Dependencies(NamedTuple):
    """Sums over the sources of the number of targets whose shortest paths pass by, in shares where they tie."""

    nodes: Floats
    node_squares: Floats
    links: Floats
    """In the order of the matrix's entries; empty unless asked for."""


class _Batch(NamedTuple):
    paths: Floats
    """A row a node. On the way out its path counts, on the way back (1 + dependency) / count."""
    seen: Longs
    arriving: Longs
    """Like `seen`, one bit a source: those that reach a node at the depth in hand."""
    visited: Ints
    visitors: Ints
    """With `visited`, depth after depth: a node and the sources that reach it there."""
    depth_ends: Longs


class _Ways(NamedTuple):
    """The links that lie on a shortest path from one source, by the order of their first ends."""

    paths: Floats
    """As in `_Batch`."""
    start: Longs
    links: Longs


def dependencies(
    matrix: "csr_array",
    sources: Ints | None = None,
    *,
    targets: Bools | None = None,
    lengths: bool = False,
    of_links: bool = False,
    tapered: bool = False,
    label: str = "",
) -> Dependencies:
    """Sum over the paths from `sources`, or from all nodes. With `lengths`, the entries are positive lengths.

    With `targets`, only the paths that end at the marked nodes count.

    A symmetric matrix counts each pair from both of its ends. If `tapered`, a path counts for a node only by the share
    of its length that lies before the node; a search on the transposed matrix gives the other share.
    """
    links, size = Adjacency.of(matrix), matrix.shape[0]
    if lengths and tapered and matrix.nnz:
        # Path counts are divided by distances, and would overflow for short ones.
        links = Adjacency.of(matrix / 2.0 ** np.floor(np.log2(matrix.data.min())))
    sources = all_nodes_in_patches(links, NUMBERS) if sources is None else kernel_array(sources, np.int32)
    ends = np.ones(size, np.bool_) if targets is None else targets

    def zeros() -> Dependencies:
        return Dependencies(np.zeros(size), np.zeros(size), np.zeros(matrix.nnz * of_links))

    def search(some: Ints) -> Dependencies:
        found = zeros()
        if lengths:
            ways = _Ways(np.zeros(size), np.zeros(size + 1, np.int64), np.empty(matrix.nnz, np.int64))
            _sum_by_length(links, some, ends, Tree.empty(size), ways, tapered, found)
        else:
            seen, arriving = np.zeros((2, size), np.int64)
            visited, visitors = np.empty((2, size * NUMBERS + 1), np.int32)
            batch = _Batch(lane_rows(size, np.float64), seen, arriving, visited, visitors, np.zeros(size + 2, np.int64))
            for first in range(0, len(some), NUMBERS):
                depths = _count_out(links, some[first : first + NUMBERS], batch)
                _gather_back(links, ends, batch, depths, tapered, found)
        return found

    def gather(found: Dependencies) -> None:
        for whole, part in zip(sums, found, strict=True):
            whole += part
        if not np.isfinite(sums.nodes).all():
            raise PlexmineError(
                "Some nodes are joined by more than 1e590 shortest paths, which is too many to count. "
                "Take a part of the graph, such as the view around= some nodes."
            )

    sums = zeros()
    search_in_tasks(search, gather, matrix, sources, _BY_LENGTH if lengths else _BY_HOPS, label)
    return sums


def edge_betweenness(matrix: "csr_array", sources: Ints | None = None, *, lengths: bool = False) -> Floats:
    """The betweenness of each entry of the matrix, in their order.

    In a symmetric matrix both entries of an edge hold its usual value, provided that `sources` are whole components.
    """
    return dependencies(matrix, sources, lengths=lengths, of_links=True).links


@lean_kernel
def _count_out(links: Adjacency, sources: Ints, batch: _Batch) -> int:
    """Count the shortest paths from the sources, and return the number of depths."""
    start, neighbours, _ = links
    paths, seen, arriving, visited, visitors, depth_ends = batch
    for lane in range(len(sources)):
        visited[lane], arriving[sources[lane]] = sources[lane], 1 << lane
        paths[sources[lane], lane] = _ONE_PATH
    first, last, depths = 0, len(sources), 0
    while first < last:
        for visit in range(first, last):
            node = entry(visited, visit)
            visitors[visit] = arriving[node]
            seen[node] |= arriving[node]
            arriving[node] = 0
        depths += 1
        depth_ends[depths] = filled = last
        for visit in range(first, last):
            _look_ahead(links, batch, visit, last, seen, np.int64(-1))
            node, present = entry(visited, visit), np.int64(entry(visitors, visit))
            counts = load(paths, node)
            for link in row(start, node):
                other = entry(neighbours, link)
                new = present & ~seen[other]
                if new:
                    visited[filled] = other
                    filled += arriving[other] == 0
                    arriving[other] |= new
                    before = load(paths, other)
                    store(paths, other, where(new, add(before, counts), before))
        first, last = last, filled
    return depths


@lean_kernel
def _gather_back(links: Adjacency, ends: Bools, batch: _Batch, depths: int, tapered: bool, sums: Dependencies) -> None:
    """Add the dependencies to `sums`, deepest nodes first, and leave the batch clean."""
    start, neighbours, _ = links
    paths, seen, deeper, visited, visitors, depth_ends = batch
    nodes, node_squares, of_links = sums
    zero = spread(0.0)
    for depth in range(depths - 1, -1, -1):
        so_far, to_link = (np.float64(depth), depth + 0.5) if tapered else (1.0, 1.0)
        for visit in range(depth_ends[depth], depth_ends[depth + 1]):
            _look_ahead(links, batch, visit, depth_ends[depth + 1], deeper, np.int64(0))
            node, present = entry(visited, visit), np.int64(entry(visitors, visit))
            counts, onward = load(paths, node), zero
            for link in row(start, node):
                other = entry(neighbours, link)
                passing = present & deeper[other]
                if passing:
                    share = where(passing, load(paths, other), zero)
                    onward = add(onward, share)
                    if len(of_links):
                        of_links[link] += to_link * total(multiply(counts, share))
            store(paths, node, where(present, add(divide(spread(ends[node] / so_far), counts), onward), counts))
            if depth:
                dependency = multiply(multiply(counts, onward), spread(so_far))
                nodes[node] += total(dependency)
                node_squares[node] += total(multiply(dependency, dependency))
        if depth + 1 < depths:
            _mark(batch, depth + 1, 0)
        _mark(batch, depth, 1)
    for visit in range(depth_ends[depths]):
        node = entry(visited, visit)
        if seen[node]:
            seen[node] = deeper[node] = 0
            store(paths, node, zero)


@lean_step
def _look_ahead(links: Adjacency, batch: _Batch, visit: int, last: int, marks: Longs, flip: np.int64) -> None:
    """Fetch the rows of counts that the next visit needs: those of neighbours whose `marks ^ flip` has its sources."""
    if len(marks) < _MOST_CACHED_ROWS or visit + 2 >= last:
        return
    coming_rows(links, batch.visited, visit, last)
    fetch_neighbours(links, entry(batch.visited, visit + 2), marks)
    node, present = entry(batch.visited, visit + 1), np.int64(entry(batch.visitors, visit + 1))
    _fetch_counts(batch.paths, node)
    for link in row(links.start, node):
        other = entry(links.neighbours, link)
        _fetch_counts(batch.paths, other if present & (marks[other] ^ flip) else node)


@lean_step
def _fetch_counts(paths: Floats, node: np.uint32) -> None:
    for lane in range(0, NUMBERS, 8):
        prefetch(paths, NUMBERS * node + lane)


@lean_step
def _mark(batch: _Batch, depth: int, on: int) -> None:
    for visit in range(batch.depth_ends[depth], batch.depth_ends[depth + 1]):
        batch.arriving[entry(batch.visited, visit)] = on * entry(batch.visitors, visit)


@lean_kernel
def _sum_by_length(
    links: Adjacency, sources: Ints, ends: Bools, tree: Tree, ways: _Ways, tapered: bool, sums: Dependencies
) -> None:
    start, neighbours, lengths = links
    distance, order, place, paths = tree.distance, tree.order, tree.place, ways.paths
    nodes, node_squares, of_links = sums
    for source in sources:
        reached, filled = search_by_length(links, np.int64(source), tree), 0
        paths[source] = _ONE_PATH
        for index in range(reached):
            node = entry(order, index)
            here = distance[node]
            for link in row(start, node):
                other = entry(neighbours, link)
                if here + lengths[link] <= distance[other] * _SAME_LENGTH and place[other] > index:
                    paths[other] += paths[node]
                    ways.links[filled] = link
                    filled += 1
            ways.start[index + 1] = filled
        for index in range(reached - 1, -1, -1):
            node, onward = entry(order, index), 0.0
            so_far = distance[node] if tapered else 1.0
            for way in row(ways.start, index):
                link = ways.links[way]
                share = paths[entry(neighbours, link)]
                onward += share
                if len(of_links):
                    of_links[link] += paths[node] * share * (so_far + tapered * lengths[link] / 2)
            if index:
                nodes[node] += paths[node] * onward * so_far
                node_squares[node] += (paths[node] * onward * so_far) ** 2
                paths[node] = ends[node] / so_far / paths[node] + onward
        for index in range(reached):
            paths[order[index]] = 0
        forget(tree, reached)
