"""Sums of distances from many sources, without ever holding the distances.

By hops, 256 sources are searched at once, one in each bit of a node's row. A small frontier pushes its bits along its
links; a large one is pulled in by the nodes that still lack some.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from plexmine.core.arrays import Adjacency, Floats, Ints, Longs, Words, kernel_array
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.lanes import BITS, any_set, count_set, either, lane_rows, load, store, without
from plexmine.core.row_scans import entry, row
from plexmine.measures.search.effort import Pace
from plexmine.measures.search.single_source import Tree, forget, search_by_length
from plexmine.measures.search.sources import all_nodes_in_patches, search_in_tasks

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Pushing along a link costs about this many times as much as pulling.
_PUSH_COST = 5
_BY_HOPS, _BY_LENGTH = Pace(BITS, 1.5e-10, 1.5e-9, 140), Pace(1, 4e-9, 1.5e-7, 140)


class DistanceSums(NamedTuple):
    """For each node, over the other nodes among the sources that reach it."""

    reached_by: Floats
    total: Floats
    """Of the distances, or of their inverses."""
    squares: Floats
    pairs: Longs
    """Not by node but by hops: how many pairs of a source and a node lie exactly so far apart."""


class _Batch(NamedTuple):
    seen: Words
    present: Words
    arriving: Words
    frontier: Ints
    following: Ints
    touched: Ints


def distance_sums(
    matrix: "csr_array",
    transposed: "csr_array",
    sources: Ints | None = None,
    *,
    lengths: bool = False,
    inverse: bool = False,
    label: str = "",
) -> DistanceSums:
    """Search from distinct `sources`, or from all nodes. With `lengths`, the entries are positive lengths.

    `transposed` is the matrix itself if that is symmetric.
    """
    links, back, size = Adjacency.of(matrix), Adjacency.of(transposed), matrix.shape[0]
    sources = all_nodes_in_patches(links, BITS) if sources is None else kernel_array(sources, np.int32)

    def search(some: Ints) -> tuple[Floats, Longs]:
        sums, pairs = np.zeros((size, 3)), np.zeros(size + 1, np.int64)
        if lengths:
            _sum_by_length(links, some, Tree.empty(size), inverse, sums)
        else:
            rows = [lane_rows(size, np.uint64) for _ in range(3)]
            batch = _Batch(*rows, *np.empty((3, size + 1), np.int32))
            for first in range(0, len(some), BITS):
                _sum_by_hops(links, back, some[first : first + BITS], batch, inverse, sums, pairs)
        return sums, pairs

    def gather(found: tuple[Floats, Longs]) -> None:
        all_sums[:] += found[0]
        all_pairs[:] += found[1]

    all_sums, all_pairs = np.zeros((size, 3)), np.zeros(size + 1, np.int64)
    search_in_tasks(search, gather, matrix, sources, _BY_LENGTH if lengths else _BY_HOPS, label)
    farthest = np.flatnonzero(all_pairs).max(initial=0)
    return DistanceSums(all_sums[:, 0], all_sums[:, 1], all_sums[:, 2], all_pairs[: farthest + 1])


@lean_kernel
def _sum_by_hops(
    links: Adjacency, back: Adjacency, sources: Ints, batch: _Batch, inverse: bool, sums: Floats, pairs: Longs
) -> None:
    seen, present, arriving, frontier, following, touched = batch
    nothing, reached = load(present, 0), len(sources)
    for lane in range(len(sources)):
        frontier[lane] = touched[lane] = sources[lane]
        seen[sources[lane], lane >> 6] = present[sources[lane], lane >> 6] = 1 << (lane & 63)
    waiting, hops, pull_cost = len(sources), 0, len(back.neighbours) + len(seen)
    while waiting:
        hops += 1
        push_cost = 0
        for index in range(waiting):
            push_cost += _PUSH_COST * (links.start[frontier[index] + 1] - links.start[frontier[index]])
        if push_cost < pull_cost:
            found = _push(links, frontier, waiting, seen, present, arriving, following)
        else:
            found = _pull(back, len(sources), seen, present, arriving, following)
        for index in range(waiting):
            store(present, entry(frontier, index), nothing)
        for index in range(found):
            node = entry(following, index)
            new, before = load(arriving, node), load(seen, node)
            known, touched[reached] = either(before, new), node
            reached += not any_set(before)
            store(seen, node, known)
            if count_set(known) == len(sources):
                pull_cost -= back.start[node + 1] - back.start[node]
            pairs[hops] += count_set(new)
            _add(sums, node, count_set(new), np.float64(hops), inverse)
        present, arriving, frontier, following, waiting = arriving, present, following, frontier, found
    for index in range(reached):
        store(seen, entry(touched, index), nothing)


@lean_step
def _push(
    links: Adjacency, frontier: Ints, waiting: int, seen: Words, present: Words, arriving: Words, following: Ints
) -> int:
    start, neighbours, _ = links
    found = 0
    for index in range(waiting):
        node = entry(frontier, index)
        bits = load(present, node)
        for link in row(start, node):
            other = entry(neighbours, link)
            new = without(bits, load(seen, other))
            if any_set(new):
                before = load(arriving, other)
                following[found] = other
                found += not any_set(before)
                store(arriving, other, either(before, new))
    return found


@lean_step
def _pull(back: Adjacency, lanes: int, seen: Words, present: Words, arriving: Words, following: Ints) -> int:
    start, neighbours, _ = back
    found = 0
    for node in range(len(seen)):
        known = bits = load(seen, node)
        if count_set(known) < lanes:
            for link in row(start, node):
                bits = either(bits, load(present, entry(neighbours, link)))
            new = without(bits, known)
            store(arriving, node, new)
            following[found] = node
            found += any_set(new)
    return found


@lean_kernel
def _sum_by_length(links: Adjacency, sources: Ints, tree: Tree, inverse: bool, sums: Floats) -> None:
    for source in sources:
        reached = search_by_length(links, np.int64(source), tree)
        for index in range(1, reached):
            node = entry(tree.order, index)
            _add(sums, node, 1, tree.distance[node], inverse)
        forget(tree, reached)


@lean_step
def _add(sums: Floats, node: np.uint32, sources: int, distance: float, inverse: bool) -> None:
    value = 1 / distance if inverse else distance
    sums[node, 0] += sources
    sums[node, 1] += sources * value
    sums[node, 2] += sources * value * value
