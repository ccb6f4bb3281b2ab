"""The random walks behind SimRank, followed from a batch of nodes at once."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from plexmine.core.arrays import Adjacency, Floats, Ints
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.lanes import NUMBERS, add, lane_rows, load, multiply, spread, store
from plexmine.core.row_scans import entry, row

if TYPE_CHECKING:
    from scipy.sparse import csr_array

BATCH = NUMBERS
# Past this many bytes, only some steps are kept and the others are taken again.
_TRAIL_BYTES = 32e6


class Walk(NamedTuple):
    """A node's row of `chances` is where it steps to, times the root of the decay: two walkers decay together."""

    chances: Adjacency
    arrivals: Adjacency
    decay: float

    @staticmethod
    def along(matrix: "csr_array", decay: float) -> "Walk":
        chances, degrees = matrix.copy(), np.diff(matrix.indptr)
        if matrix.nnz:  # the sum of a row could overflow
            chances.data /= np.repeat(matrix.max(axis=1).toarray(), degrees)
        chances.data *= math.sqrt(decay) / np.repeat(chances.sum(axis=1), degrees)
        return Walk(Adjacency.of(chances), Adjacency.of(chances.T.tocsr()), decay)

    @property
    def size(self) -> int:
        return len(self.chances.start) - 1

    def steps_for(self, error: float) -> int:
        """After so many steps, all later meetings together weigh less than `error`."""
        return max(1, math.ceil(math.log(error) / math.log(self.decay)))


def self_meetings(walk: Walk, sources: Ints, steps: int) -> Floats:
    """For each node and source, how often two walkers from that source are at that node together, with decay."""
    here, there, meetings = (lane_rows(walk.size, np.float64) for _ in range(3))
    _start(sources, here)
    _start(sources, meetings)
    for _ in range(steps):
        _step_and_square(walk.arrivals, here, there, meetings)
        here, there = there, here
    return meetings[:, : len(sources)]


class Trail:
    """A workspace for the meetings of walkers from a batch of sources with those from every node."""

    def __init__(self, walk: Walk, steps: int) -> None:
        self._walk, self._stops = walk, steps + 1
        self._stretch, checkpoints = Trail._layout(walk, steps)
        self._places = [lane_rows(walk.size, np.float64) for _ in range(self._stretch - 1)]
        self._checkpoints = [lane_rows(walk.size, np.float64) for _ in range(checkpoints)]
        self._sums = [lane_rows(walk.size, np.float64) for _ in range(2)]

    @staticmethod
    def bytes_for(walk: Walk, steps: int) -> int:
        return (sum(Trail._layout(walk, steps)) + 1) * walk.size * BATCH * 8

    @staticmethod
    def _layout(walk: Walk, steps: int) -> tuple[int, int]:
        stretch = min(steps + 1, max(math.isqrt(steps) + 1, int(_TRAIL_BYTES / (BATCH * 8 * max(walk.size, 1)))))
        return stretch, math.ceil((steps + 1) / stretch)

    def meetings(self, sources: Ints, worth: Floats) -> Floats:
        """For each node and source, the decayed sum over their walkers' meetings of the meeting place's worth."""
        walk, checkpoints = self._walk, self._checkpoints
        _start(sources, checkpoints[0])
        for index in range(1, len(checkpoints)):
            _step(walk.arrivals, self._stretch_from(index - 1)[-1], checkpoints[index])
        later, sums = self._sums
        later[:] = 0
        for index in reversed(range(len(checkpoints))):
            for places in reversed(self._stretch_from(index)):
                _step_back(walk.chances, later, places, worth, sums)
                later, sums = sums, later
        return later[:, : len(sources)]

    def _stretch_from(self, checkpoint: int) -> list[Floats]:
        places = [self._checkpoints[checkpoint], *self._places][: self._stops - checkpoint * self._stretch]
        for index in range(1, len(places)):
            _step(self._walk.arrivals, places[index - 1], places[index])
        return places


def _start(sources: Ints, places: Floats) -> None:
    places[:] = 0
    places[sources, np.arange(len(sources))] = 1


@lean_kernel
def _step(arrivals: Adjacency, here: Floats, there: Floats) -> None:
    for node in range(len(here)):
        store(there, node, gathered(arrivals, node, here))


@lean_kernel
def _step_and_square(arrivals: Adjacency, here: Floats, there: Floats, squares: Floats) -> None:
    for node in range(len(here)):
        arrived = gathered(arrivals, node, here)
        store(there, node, arrived)
        store(squares, node, add(load(squares, node), multiply(arrived, arrived)))


@lean_kernel
def _step_back(chances: Adjacency, later: Floats, places: Floats, worth: Floats, sums: Floats) -> None:
    for node in range(len(later)):
        store(sums, node, add(gathered(chances, node, later), multiply(spread(worth[node]), load(places, node))))


@lean_step
def gathered(links: Adjacency, node: int, rows: Floats) -> object:
    total = spread(0.0)
    for link in row(links.start, node):
        total = add(total, multiply(spread(links.weights[link]), load(rows, entry(links.neighbours, link))))
    return total
