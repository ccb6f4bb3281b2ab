"""Random graphs with exactly a given graph's degrees, by swapping the ends of its links (Maslov and Sneppen 2002)."""

from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from plexmine.core.arrays import Floats, Ints, Longs
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.matrices import entry_rows, link_matrix
from plexmine.core.row_scans import prefetch

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# A swap moves two links, so each is moved five times.
_SWAPS_A_LINK = 2.5
# A dense graph refuses most swaps, and a complete one all.
_MOST_SWEEPS = 50
_FREE = -1
_AHEAD = 8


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
    def of(matrix: "csr_array", kinds: Ints, *, keep_mutual: bool, weighted: bool) -> "Wiring":
        """Links stay between the same two `kinds` of node. With `keep_mutual`, opposite arcs stay together."""
        sources, targets = entry_rows(matrix), matrix.indices
        backward = _backward_weights(matrix) if keep_mutual else np.zeros(matrix.nnz)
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
        table = np.full(1 << (2 * len(ends)).bit_length(), _FREE, np.int64)
        _fill(table, ends, self.ordered)
        for start, stop, either_way in self.pools:
            count, swaps = stop - start, 0
            for _ in range(_MOST_SWEEPS):
                partners = random.integers(0, 2 * count, count)
                swaps += _sweep(table, ends[start:stop], partners, either_way, self.ordered)
                if swaps >= _SWAPS_A_LINK * count:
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
def _key(source: int, target: int, ordered: bool) -> int:
    low, high = (source, target) if ordered or source < target else (target, source)
    return (np.int64(low) << 32) | np.int64(high)  # type: ignore[return-value]


@lean_step
def _home(table: Longs, key: int) -> int:
    return (((key ^ (key >> 29)) * 0x5851F42D4C957F2D) >> 32) & (len(table) - 1)


@lean_step
def _slot(table: Longs, key: int) -> int:
    """Where the key is, or else where it belongs."""
    slot = _home(table, key)
    while table[slot] != _FREE and table[slot] != key:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@lean_step
def _remove(table: Longs, key: int) -> None:
    mask, gap = len(table) - 1, _slot(table, key)
    slot = (gap + 1) & mask
    while table[slot] != _FREE:
        # A key moves up unless that would put it before its home.
        if (slot - _home(table, table[slot])) & mask >= (slot - gap) & mask:
            table[gap], gap = table[slot], slot
        slot = (slot + 1) & mask
    table[gap] = _FREE


@lean_step
def _fetch_ahead(table: Longs, ends: Ints, partners: Longs, link: int, either_way: bool, ordered: bool) -> None:
    """Ask for the four slots of a swap that comes soon, and for the partner of a later one."""
    prefetch(ends, partners[min(link + 2 * _AHEAD, len(ends) - 1)])
    soon = min(link + _AHEAD, len(ends) - 1)
    partner, side = partners[soon] >> 1, partners[soon] & 1 if either_way else 1
    for source in (ends[soon, 0], ends[partner, 1 - side]):
        for target in (ends[soon, 1], ends[partner, side]):
            prefetch(table, _home(table, _key(source, target, ordered)))


@lean_kernel
def _fill(table: Longs, ends: Ints, ordered: bool) -> None:
    for link in range(len(ends)):
        soon = min(link + 2 * _AHEAD, len(ends) - 1)
        prefetch(table, _home(table, _key(ends[soon, 0], ends[soon, 1], ordered)))
        key = _key(ends[link, 0], ends[link, 1], ordered)
        table[_slot(table, key)] = key


@lean_kernel
def _sweep(table: Longs, ends: Ints, partners: Longs, either_way: bool, ordered: bool) -> int:
    """Offer each link one swap of targets, and count those that make neither a loop nor a repeat."""
    swaps = 0
    for link in range(len(ends)):
        _fetch_ahead(table, ends, partners, link, either_way, ordered)
        partner, side = partners[link] >> 1, partners[link] & 1 if either_way else 1
        source, target = ends[link, 0], ends[link, 1]
        other_source, other_target = ends[partner, 1 - side], ends[partner, side]
        if partner == link or source == other_target or other_source == target:
            continue
        first, second = _key(source, other_target, ordered), _key(other_source, target, ordered)
        if table[_slot(table, first)] != _FREE or table[_slot(table, second)] != _FREE:
            continue
        _remove(table, _key(source, target, ordered))
        _remove(table, _key(other_source, other_target, ordered))
        table[_slot(table, first)] = first
        table[_slot(table, second)] = second
        ends[link, 1], ends[partner, side] = other_target, target
        swaps += 1
    return swaps
