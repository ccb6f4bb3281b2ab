"""The map of a `Pairing` on blocks that are held in full.

Two sparse products would each pass the whole matrix through memory, and a transposition too. Here 32 rows of A S stay
in the cache, in the lanes of a vector, until B has been applied to them.
"""

from collections.abc import Sequence

import numpy as np

from plexmine.core.arrays import Adjacency, Floats
from plexmine.core.kernels import lean_kernel
from plexmine.core.lanes import NUMBERS, add, lane_rows, load, multiply, spread, store
from plexmine.core.row_scans import row
from plexmine.core.threads import map_tasks
from plexmine.proximity.graphs.pairing import Block

_CELLS_A_TASK = 100_000


class DenseMap:
    """Call it with the blocks in one vector, and another to write into."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._shapes = [block.shape for block in blocks]
        self._ends = np.cumsum([rows * columns for rows, columns in self._shapes])
        self.size = int(self._ends[-1])
        self._terms = [
            [(term.block, Adjacency.of(term.left), Adjacency.of(term.right)) for term in block.terms]
            for block in blocks
        ]
        self._tasks = []
        for number, (rows, columns) in enumerate(self._shapes):
            height = NUMBERS * (1 + _CELLS_A_TASK // (NUMBERS * columns))
            self._tasks += [(number, first, min(first + height, rows)) for first in range(0, rows, height)]

    def split(self, vector: Floats) -> list[Floats]:
        return list(map(np.reshape, np.split(vector, self._ends[:-1]), self._shapes))

    def __call__(self, vector: Floats, into: Floats) -> Floats:
        current, totals = self.split(vector), self.split(into)
        widest = max(columns for _, columns in self._shapes)

        def fill(task: tuple[int, int, int]) -> None:
            number, first, last = task
            line, tile = np.empty(widest), lane_rows(widest + 1, np.float64)
            totals[number][first:last] = 0
            for source, left, right in self._terms[number]:
                _add_term(left, current[source], right, first, last, line, tile, totals[number])

        map_tasks(fill, self._tasks)
        return into


@lean_kernel
def _add_term(
    left: Adjacency, scores: Floats, right: Adjacency, first: int, last: int, line: Floats, tile: Floats, totals: Floats
) -> None:
    width = scores.shape[1]
    for top in range(first, last, NUMBERS):
        lanes = min(NUMBERS, last - top)
        for lane in range(lanes):
            for column in range(width):
                line[column] = 0
            for link in row(left.start, top + lane):
                weight, added = left.weights[link], scores[left.neighbours[link]]
                for column in range(width):
                    line[column] += weight * added[column]
            for column in range(width):
                tile[column, lane] = line[column]
        for column in range(totals.shape[1]):
            sums = spread(0.0)
            for link in row(right.start, column):
                sums = add(sums, multiply(spread(right.weights[link]), load(tile, right.neighbours[link])))
            store(tile, width, sums)
            for lane in range(lanes):
                totals[top + lane, column] += tile[width, lane]
