"""Random graphs with exactly a given graph's degrees, by swapping the ends of its links (Maslov and Sneppen 2002).

A swap must make no repeat. Links are hashed to slots of two bits, which fit the cache far longer than their keys would,
and a swap is made only if its old links have their slots to themselves and its new ones find theirs empty. That rule
reads the same backwards, so all graphs stay equally likely. Each sweep hashes anew, so that no link stays blocked.
"""

from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plexmine.core.arrays import Floats, Ints, Longs
from plexmine.core.interrupts import heed_stop
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.matrices import entry_rows, link_matrix
from plexmine.core.row_scans import prefetch

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# A swap moves two links, so each is moved five times.
_SWAPS_A_LINK = 2.5
# A dense graph refuses most swaps, and a complete one all.
_MOST_SWEEPS = 50
_SLOTS_A_LINK, _FEWEST_SLOTS = 16, 2**14
_EMPTY, _ALONE, _SHARED = 0, 1, 3
_AHEAD = 16


class _Slots(NamedTuple):
    table: NDArray[np.uint8]
    """Four slots to a byte."""
    salt: int
    ordered: bool


class Wiring(NamedTuple):
    """A graph's links in pools. Ends are swapped only within a pool, so each node keeps its degree in each."""

    size: int
    ends: Ints
    """Source and target, a row for each link."""
    weights: Floats | None
    """Forward and backward, a row for each link. The backward one counts only for `mutual` links."""
    mutual: Ints
    """The rows that stand for an arc each way."""
    pools: list[tuple[int, int, bool]]
    """Each one's first row, its stop, and whether its two ends are interchangeable."""
    ordered: bool
    """Whether two opposite arcs are two links."""

    @staticmethod
    def of(matrix: "csr_array", kinds: Ints, *, keep_mutual: bool, weighted: bool, symmetric: bool = False) -> "Wiring":
        """Links stay between the same two `kinds` of node. With `keep_mutual`, opposite arcs stay together."""
        sources, targets = entry_rows(matrix), matrix.indices
        backward = np.zeros(matrix.nnz) if not keep_mutual else matrix.data if symmetric else _backward_weights(matrix)
        mutual = backward != 0
        first, second = kinds[sources].astype(np.int64), kinds[targets]
        rows = np.flatnonzero(~mutual | (first < second) | ((first == second) & (sources < targets)))
        pool = ((first * (kinds.max(initial=0) + 1) + second) * 2 + mutual)[rows]
        order = np.argsort(pool, kind="stable")
        rows, bounds = rows[order], np.flatnonzero(np.diff(pool[order], prepend=-1, append=-1)).tolist()
        either_way = (mutual & (first == second))[rows]
        return Wiring(
            matrix.shape[0],
            np.column_stack([sources[rows], targets[rows]]).astype(np.int32),
            np.column_stack([matrix.data[rows], backward[rows]]) if weighted else None,
            np.flatnonzero(mutual[rows]).astype(np.int32),
            [(start, stop, bool(either_way[start])) for start, stop in pairwise(bounds)],
            not keep_mutual,
        )

    def rewired(self, random: np.random.Generator) -> "csr_array":
        """The matrix of one random graph. Each link takes its weight along."""
        ends = self.ends.copy()
        size = 1 << (max(_SLOTS_A_LINK * len(ends), _FEWEST_SLOTS) // 4 - 1).bit_length()
        missing = {pool: _SWAPS_A_LINK * (pool[1] - pool[0]) for pool in self.pools}
        for _ in range(_MOST_SWEEPS):
            heed_stop()
            # A small pool that lags is not worth hashing all links for.
            if 8 * sum(stop - start for start, stop, _ in missing) >= len(ends):
                slots = _Slots(np.zeros(size, np.uint8), int(random.integers(2**62)), self.ordered)
                _fill(slots, ends)
            for start, stop, either_way in missing:
                partners = random.integers(0, 2 * (stop - start), stop - start)
                missing[start, stop, either_way] -= _sweep(slots, ends[start:stop], partners, either_way)
            if not (missing := {pool: swaps for pool, swaps in missing.items() if swaps > 0}):
                break
        arcs = np.concatenate([ends, ends[self.mutual, ::-1]])
        weights = None if self.weights is None else np.concatenate([self.weights[:, 0], self.weights[self.mutual, 1]])
        return link_matrix(self.size, arcs[:, 0], arcs[:, 1], weights, symmetric=False)


def _backward_weights(matrix: "csr_array") -> Floats:
    """For each entry the weight of the opposite arc, or 0."""
    numbered = type(matrix)((np.arange(1.0, matrix.nnz + 1), matrix.indices, matrix.indptr), matrix.shape)
    opposite = numbered.T.tocsr()
    # Two products with the same pattern: the numbers of the mutual entries, and those of their opposites.
    own, other = numbered.multiply(opposite.astype(np.bool_)), opposite.multiply(numbered.astype(np.bool_))
    weights = np.zeros(matrix.nnz)
    weights[own.data.astype(np.int64) - 1] = matrix.data[other.data.astype(np.int64) - 1]
    return weights


@lean_step
def _slot(slots: _Slots, source: int, target: int) -> Any:
    low, high = (source, target) if slots.ordered else (min(source, target), max(source, target))
    mixed = np.uint64((np.int64(low) << 32 | np.int64(high)) ^ slots.salt) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0x5851F42D4C957F2D)
    return np.int64(mixed >> np.uint64(24)) & (4 * len(slots.table) - 1)


@lean_step
def _held(slots: _Slots, slot: int) -> Any:
    return slots.table[np.uint64(slot >> 2)] >> 2 * (slot & 3) & 3


@lean_step
def _flip(slots: _Slots, slot: int, bits: int) -> None:
    slots.table[np.uint64(slot >> 2)] ^= bits << 2 * (slot & 3)


@lean_step
def _partner(partners: Longs, link: int, either_way: bool) -> tuple[int, int]:
    """The other link of a swap, and which of its ends counts as the target."""
    return partners[link] >> 1, partners[link] & 1 if either_way else 1


@lean_step
def _fetch_ahead(slots: _Slots, ends: Ints, partners: Longs, link: int, either_way: bool) -> None:
    """Ask for the four slots of a swap that comes soon, and for the partner of a later one."""
    prefetch(ends, partners[min(link + 2 * _AHEAD, len(ends) - 1)])
    soon = min(link + _AHEAD, len(ends) - 1)
    partner, side = _partner(partners, soon, either_way)
    for source in (ends[soon, 0], ends[partner, 1 - side]):
        for target in (ends[soon, 1], ends[partner, side]):
            prefetch(slots.table, _slot(slots, source, target) >> 2)


@lean_kernel
def _fill(slots: _Slots, ends: Ints) -> None:
    for link in range(len(ends)):
        soon = min(link + 2 * _AHEAD, len(ends) - 1)
        prefetch(slots.table, _slot(slots, ends[soon, 0], ends[soon, 1]) >> 2)
        slot = _slot(slots, ends[link, 0], ends[link, 1])
        held = _held(slots, slot)
        _flip(slots, slot, held ^ (_ALONE if held == _EMPTY else _SHARED))


@lean_kernel
def _sweep(slots: _Slots, ends: Ints, partners: Longs, either_way: bool) -> int:
    """Offer each link one swap of targets, and count those that are made."""
    swaps = 0
    for link in range(len(ends)):
        _fetch_ahead(slots, ends, partners, link, either_way)
        partner, side = _partner(partners, link, either_way)
        source, target = ends[link, 0], ends[link, 1]
        other_source, other_target = ends[partner, 1 - side], ends[partner, side]
        old = _slot(slots, source, target), _slot(slots, other_source, other_target)
        new = _slot(slots, source, other_target), _slot(slots, other_source, target)
        # Without branches, since about one swap in four is refused.
        made = (source != other_target) & (other_source != target) & (new[0] != new[1])
        for each in range(2):
            made &= (_held(slots, old[each]) == _ALONE) & (_held(slots, new[each]) == _EMPTY)
        for each in range(2):
            _flip(slots, old[each], made)
            _flip(slots, new[each], made)
        moved = (target ^ other_target) * made
        ends[link, 1], ends[partner, side] = target ^ moved, other_target ^ moved
        swaps += made
    return swaps
