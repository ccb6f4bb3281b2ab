"""How alike the random walks from a group of nodes are to those from each node.

With P the walk's matrix, D the strengths and t steps, the walks from i and j have the product K[i, j], where
K = P^t D⁻¹ (P^t)ᵀ = P^2t D⁻¹. A group's row, the sum of its members' rows, takes 2t sparse products. Rows are made
32 at a time in the lanes of a vector, and only as many are kept as fit a fixed budget.
"""

import threading
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from plexmine.communities.dendrogram import Clusters
from plexmine.communities.self_links import averaging_matrix
from plexmine.core.arrays import Adjacency, Bools, Floats, Ints
from plexmine.core.kernels import lean_kernel
from plexmine.core.lanes import NUMBERS, add, lane_rows, load, multiply, spread, store
from plexmine.core.threads import map_ranges

if TYPE_CHECKING:
    from scipy.sparse import csr_array

WAVE = 4 * NUMBERS
"""The rows that are made at once. It must not follow the number of threads: made and added rows round differently."""
# Fresh memory costs about as much as making a row again, so beyond the least amount only a third of the rows are kept.
LEAST_BYTES, MOST_BYTES = 2**28, 2**31

NOT_KEPT = -1


class Products(NamedTuple):
    rows: Floats
    slot: Ints
    """Which of the `rows` each group has."""


class _Walks(NamedTuple):
    """A thread's room for one batch of walks, all 0 between uses."""

    now: Floats
    then: Floats
    reached: Ints
    seen: Bools


class ProductCache:
    def __init__(self, links: "csr_array", clusters: Clusters, steps: int) -> None:
        walk, strength = averaging_matrix(links, links.sum(axis=1) / np.maximum(np.diff(links.indptr), 1))
        self.unit = float(strength.mean())
        """The products are multiplied by this, which keeps them near 1."""
        self._walk, self._start = Adjacency.of(walk), self.unit / strength
        self._clusters, self._steps, size = clusters, steps, len(strength)
        self._rooms: dict[int, _Walks] = {}
        kept_bytes = min(max(8 * size * size // 3, LEAST_BYTES), MOST_BYTES)
        slots = min(size, max(2 * WAVE, kept_bytes // (8 * size)))
        self.products = Products(np.empty((slots, size)), np.full(size, NOT_KEPT, np.int32))

    def make(self, groups: Ints, needed_at: Floats) -> None:
        """Make the rows of at most `WAVE` groups, in place of those that are needed last."""
        rows, slot = self.products
        holders = np.flatnonzero(slot != NOT_KEPT)
        wanted_at = np.full(len(rows), np.inf)
        wanted_at[slot[holders]] = np.minimum(needed_at[holders], np.finfo(np.float64).max)
        taken = np.argsort(-wanted_at, kind="stable")[: len(groups)]
        slot[holders[np.isin(slot[holders], taken)]] = NOT_KEPT
        slot[groups] = taken

        def make_batch(first: int, last: int) -> None:
            room, batch = self._room(), groups[first:last]
            count = _walk(self._walk, self._start, self._clusters, batch, 2 * self._steps, room)
            _move_to_rows(room, count, batch, self.products)

        map_ranges(make_batch, len(groups), NUMBERS)

    def _room(self) -> _Walks:
        thread, size = threading.get_ident(), len(self._start)
        if thread not in self._rooms:
            now, then = lane_rows(size, np.float64), lane_rows(size, np.float64)
            self._rooms[thread] = _Walks(now, then, np.empty(size, np.int32), np.zeros(size, np.bool_))
        return self._rooms[thread]


@lean_kernel
def _walk(walk: Adjacency, start: Floats, clusters: Clusters, groups: Ints, steps: int, room: _Walks) -> int:
    """Leave the groups' rows in `now`, as `steps` is even, and return how many nodes they reach."""
    now, then, reached, seen = room
    count, expanded = 0, 0
    for lane in range(len(groups)):
        member = groups[lane]
        for _ in range(clusters.size[member]):
            now[member, lane], seen[member], reached[count] = start[member], True, member
            member, count = clusters.following[member], count + 1
    for _ in range(steps):
        frontier_end = count
        while expanded < frontier_end and count < len(seen):
            for link in range(walk.start[reached[expanded]], walk.start[reached[expanded] + 1]):
                if not seen[walk.neighbours[link]]:
                    seen[walk.neighbours[link]], reached[count] = True, walk.neighbours[link]
                    count += 1
            expanded += 1
            if 2 * count > len(seen):  # From here on, reading all links in order is quicker.
                count = len(seen)
                for node in range(count):
                    reached[node] = node
        for index in range(count):
            total = spread(0.0)
            for link in range(walk.start[reached[index]], walk.start[reached[index] + 1]):
                total = add(total, multiply(spread(walk.weights[link]), load(now, walk.neighbours[link])))
            store(then, reached[index], total)
        now, then = then, now
    return count


@lean_kernel
def _move_to_rows(room: _Walks, count: int, groups: Ints, products: Products) -> None:
    if count < len(room.seen):
        for group in groups:
            for node in range(len(room.seen)):
                products.rows[products.slot[group], node] = 0
    for first in range(0, count, 64):
        nodes = room.reached[first : min(first + 64, count)]
        for lane in range(len(groups)):
            row = products.rows[products.slot[groups[lane]]]
            for node in nodes:
                row[node] = room.now[node, lane]
        for node in nodes:
            store(room.now, node, spread(0.0))
            store(room.then, node, spread(0.0))
            room.seen[node] = False
