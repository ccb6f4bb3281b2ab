"""A search from one source: breadth first by hops, or Dijkstra's by length."""

from typing import NamedTuple

import numpy as np

from plexmine.core.arrays import Adjacency, Floats, Ints
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.row_scans import entry, row
from plexmine.measures.search.ahead import CACHE_BYTES, coming_rows, fetch_neighbours


class Tree(NamedTuple):
    """What a search found, and its workspace. `forget` makes it ready for the next."""

    distance: Floats
    """Infinite where the search did not come."""
    order: Ints
    """The nodes that it reached, nearest first."""
    parent: Ints
    place: Ints
    """Dijkstra's search only: a node's index in the heap while it waits, and then in `order`."""
    heap: Ints
    keys: Floats

    @staticmethod
    def empty(size: int) -> "Tree":
        order, parent, place, heap = np.empty((4, size), np.int32)
        return Tree(np.full(size, np.inf), order, parent, place, heap, np.empty(size))


@lean_kernel
def search_by_hops(links: Adjacency, source: int, tree: Tree) -> int:
    """Fill the tree, and return how many nodes it holds."""
    start, neighbours, _ = links
    distance, order, parent = tree.distance, tree.order, tree.parent
    distance[source], order[0], parent[source] = 0, source, source
    head, reached = 0, 1
    while head < reached < len(order):
        coming_rows(links, order, head, reached)
        if distance.nbytes > CACHE_BYTES and head + 2 < reached:
            fetch_neighbours(links, entry(order, head + 2), distance)
        node = entry(order, head)
        head += 1
        for link in row(start, node):
            other = entry(neighbours, link)
            if distance[other] == np.inf:
                distance[other], parent[other] = distance[node] + 1, node
                order[reached] = other
                reached += 1
    return reached


@lean_kernel
def search_by_length(links: Adjacency, source: int | np.int64, tree: Tree) -> int:
    """Fill the tree, with the weights as positive lengths, and return how many nodes it holds."""
    begin(tree, source)
    waiting, reached = 1, 0
    while waiting:
        waiting = settle_next(links, tree, waiting, reached)
        reached += 1
    return reached


@lean_step
def begin(tree: Tree, source: int | np.int64) -> None:
    """Start Dijkstra's search, with one node waiting and none reached."""
    tree.distance[source], tree.parent[source], tree.heap[0], tree.keys[0] = 0, source, source, 0


@lean_step
def settle_next(links: Adjacency, tree: Tree, waiting: int, reached: int) -> int:
    """Move the nearest waiting node to `order[reached]`, follow its links, and return how many nodes wait then."""
    start, neighbours, lengths = links
    distance, order, parent, place, heap, keys = tree
    node = entry(heap, 0)
    waiting -= 1
    _sink(heap, keys, place, waiting)
    order[reached], place[node] = node, reached
    here = distance[node]
    for link in row(start, node):
        other, there = entry(neighbours, link), here + lengths[link]
        if there < distance[other]:
            if distance[other] == np.inf:
                place[other] = waiting
                waiting += 1
            distance[other], parent[other] = there, node
            _rise(heap, keys, place, place[other], other, there)
    return waiting


@lean_step
def abandon(tree: Tree, waiting: int, reached: int) -> None:
    """`forget` for a search that was not finished."""
    for index in range(waiting):
        tree.distance[tree.heap[index]] = np.inf
    forget(tree, reached)


@lean_kernel
def forget(tree: Tree, reached: int) -> None:
    for index in range(reached):
        tree.distance[tree.order[index]] = np.inf


@lean_step
def _rise(heap: Ints, keys: Floats, place: Ints, hole: int, node: np.uint32, key: float) -> None:
    while hole > 0 and keys[(hole - 1) >> 1] > key:
        above = (hole - 1) >> 1
        heap[hole], keys[hole], place[entry(heap, above)] = heap[above], keys[above], hole
        hole = above
    heap[hole], keys[hole], place[node] = node, key, hole


@lean_step
def _sink(heap: Ints, keys: Floats, place: Ints, size: int) -> None:
    """Close the hole at the top with the entry at `size`. Sinking it all the way first needs no unpredictable test."""
    hole, below = 0, 1
    while below < size:
        below += keys[below + 1] < keys[below]
        if below == size:
            break
        heap[hole], keys[hole], place[entry(heap, below)] = heap[below], keys[below], hole
        hole, below = below, 2 * below + 1
    _rise(heap, keys, place, hole, entry(heap, size), keys[size])
