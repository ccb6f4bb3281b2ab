"""Nearest neighbours in many dimensions: matrix products bound every distance, and only the close ones are measured."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plexmine.core.arrays import Adjacency, Floats, Ints, Longs
from plexmine.core.checks import require_time
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.row_scans import entry, row
from plexmine.measures.derived.points import Coordinates, Points
from plexmine.measures.derived.separation import GRAIN, rounded, squared_distance
from plexmine.measures.similarity.best_pairs import Search, Shortlist, clear, code_of, flush, is_full, offer, wide

_SECONDS_A_PAIR, _SECONDS_A_NUMBER, _SECONDS_A_MARK = 1.5e-9, 3e-11, 1e-9
_BLOCK_BYTES = 32e6
_CENTRE_SAMPLE = 256


class Bounds(NamedTuple):
    """After `complete_row`, `sums[v] + low[u] + low[v]` is at most the squared distance; `high`, at least."""

    points: Coordinates
    holders: Adjacency
    factor: float
    low: Floats
    high: Floats


class Block(NamedTuple):
    products: NDArray[np.float32]
    """A row a source of the batch. Single precision is twice as fast, and the bounds allow for it."""
    sums: Floats


class _Stretches(NamedTuple):
    """Runs of points. The arrays have an entry for each."""

    width: int
    slack: Floats
    """The most by which a point's two bounds differ."""
    least: Floats
    """The least lower bound of the source in hand, or some negative number if that is negative."""
    least_bits: Longs
    """The same memory. Only whole numbers are compared in vector registers."""


def require_scan_time(points: Points, sources: int, alternative: str, times: float = 1) -> None:
    """Before so many points are each compared with all, in a scan that is so many `times` as slow as the plainest."""
    shares = np.bincount(points.marks.indices) / max(points.size, 1)
    a_pair = _SECONDS_A_PAIR + points.numbers.shape[1] * _SECONDS_A_NUMBER + float(shares @ shares) * _SECONDS_A_MARK
    name = f"Comparing {sources:,} nodes with {points.size:,} by their attributes"
    require_time(times * a_pair * sources * points.size, name, alternative)


class Scan:
    def __init__(self, points: Points) -> None:
        # Far from the origin, the products would round away the distances.
        some = points.numbers[:: max(points.size // _CENTRE_SAMPLE, 1)]
        centred = points.numbers - (np.median(some, axis=0) if points.size else 0)
        unit = 2.0 ** int(np.frexp(np.abs(centred).max(initial=0))[1])
        self._rows = (centred / unit).astype(np.float32)
        self._columns = np.ascontiguousarray(self._rows.T)
        squares, single = points._replace(numbers=centred).squared_lengths(), np.finfo(np.float32)
        slack = 2 * (np.diff(points.marks.indptr).max(initial=0) + 8) * np.finfo(np.float64).eps * squares
        if dimensions := centred.shape[1]:
            slack += (dimensions + 4) * (single.eps * np.square(centred).sum(axis=1) + 4 * float(single.tiny) * unit**2)
        holders = Adjacency.of(points.marks.T.tocsr())
        self.bounds = Bounds(points.for_kernels(), holders, -2 * unit**2, squares - slack, squares + slack)
        self.batch = int(np.clip(_BLOCK_BYTES / (4 * points.size + 1), 32, 128))

    def new_block(self) -> Block:
        size = len(self._rows)
        return Block(np.zeros((self.batch if len(self._columns) else 1, size), np.float32), np.empty(size))

    def fill(self, block: Block, sources: Ints) -> None:
        if len(self._columns):
            np.matmul(self._rows[sources], self._columns, out=block.products[: len(sources)])

    def new_search(self, *, later_only: bool) -> Search:
        block, (*_, low, high) = self.new_block(), self.bounds
        block.sums[:] = low
        # A vector's turn is 32 points, and there must be several stretches for each neighbour.
        width = 32 * min(1 + len(low) // 8192, 4)
        slack = np.maximum.reduceat(high - low, np.arange(0, len(low), width))
        least = np.empty(len(slack))
        stretches = _Stretches(width, slack, least, least.view(np.int64))

        def search(some: Ints, shortlist: Shortlist) -> int:
            self.fill(block, some)
            return _rank(self.bounds, block, stretches, some, later_only, shortlist)

        return search


@lean_step
def complete_row(bounds: Bounds, block: Block, lane: int, source: int) -> None:
    """Fill `sums` with minus twice the product of the source and each point, over their numbers and marks."""
    products = block.products[lane % len(block.products)]
    for other in range(len(products)):
        block.sums[other] = bounds.factor * products[other]
    _subtract_marks(bounds, block.sums, source)


@lean_step
def _subtract_marks(bounds: Bounds, sums: Floats, source: int) -> None:
    marks, holders = bounds.points.marks, bounds.holders
    for place in row(marks.start, source):
        factor = 2 * marks.weights[place]
        for link in row(holders.start, marks.neighbours[place]):
            sums[entry(holders.neighbours, link)] -= factor * holders.weights[link]


@lean_kernel
def _rank(
    bounds: Bounds, block: Block, stretches: _Stretches, sources: Ints, later_only: bool, shortlist: Shortlist
) -> int:
    """`block.sums` holds `bounds.low` before and after."""
    low, factor, sums, size, width = bounds.low, bounds.factor, block.sums, len(block.sums), stretches.width
    for index in range(len(sources)):
        source, products = wide(sources[index]), block.products[index % len(block.products)]
        first, own = source + 1 if later_only else 0, low[source]
        _subtract_marks(bounds, sums, source)
        sums[source] = np.inf
        for stretch in range(first // width, len(stretches.least)):
            least = np.int64(2**63 - 1)
            for other in _points_of(stretch, width, first, size):
                least = min(least, np.float64(factor * products[other] + sums[other] + own).view(np.int64))
            stretches.least_bits[stretch] = least
        limit = np.inf if later_only else _limit(stretches, bounds.high[source] - own, shortlist)
        cut = min(_cut(shortlist), limit)
        for stretch in range(first // width, len(stretches.least)):
            if stretches.least[stretch] <= cut:
                for other in _points_of(stretch, width, first, size):
                    if factor * products[other] + sums[other] + own <= cut and wide(other) != source:
                        square = rounded(squared_distance(bounds.points, source, wide(other)))
                        offer(shortlist, -square, code_of(source, wide(other)))
                        cut = min(_cut(shortlist), limit)
        flush(shortlist)
        sums[source] = own
        if len(bounds.holders.neighbours):
            for other in range(np.uint64(size)):
                sums[other] = low[other]
    return len(sources)


@lean_step
def _points_of(stretch: int, width: int, first: int, size: int) -> range:
    return range(np.uint64(max(stretch * width, first)), np.uint64(min((stretch + 1) * width, size)))


@lean_step
def _limit(stretches: _Stretches, own_slack: float, shortlist: Shortlist) -> float:
    """A square within which there are enough points to fill the list, each from another stretch."""
    for stretch in range(len(stretches.least)):
        square = max(stretches.least[stretch], 0.0) + stretches.slack[stretch] + own_slack
        if -square >= shortlist.bar[0]:
            offer(shortlist, -square, stretch)
    limit: float = -shortlist.bar[0] * (1 + 2 * GRAIN)
    clear(shortlist)
    return limit


@lean_step
def _cut(shortlist: Shortlist) -> float:
    """No square above this can enter. Points come in node order, so once the list is full a tie cannot either."""
    square: float = -shortlist.bar[0]
    if not is_full(shortlist):
        return square * (1 + GRAIN)
    return square * (1 - GRAIN / 8) if square > 0 else -np.inf
