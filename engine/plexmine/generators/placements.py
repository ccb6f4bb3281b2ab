"""Metropolis sampling of which node stands in which row of a Kronecker power.

A row's digits are packed in groups, so an entry of the power and its logarithm take one table look-up a group. With
two rows, the counts of 1s in the two codes and in both take a single one. The nodes that have links take turns. Most
proposals are for a row that differs in one or two digits, since a swap with a random row is nearly always refused.
"""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from plexmine.core.arrays import Floats, Ints, Longs, kernel_array
from plexmine.core.interrupts import heed_stop
from plexmine.core.kernels import inlined_step, lean_kernel, lean_step, popcount
from plexmine.core.row_scans import entry, prefetch, row
from plexmine.generators.initiators import kronecker_product

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_BITS = 7
_SIDE = 1 << _BITS
_MASK = _SIDE - 1
_PROPOSALS_AT_ONCE = 50_000
_AHEAD, _CACHED_ROWS = 2, 20_000


class _Chain(NamedTuple):
    start: Longs
    """[0] for the links that leave a node, and if directed [1] for those that enter it."""
    neighbours: Ints
    row_of: Longs
    node_in: Longs
    code: Longs
    """The digits of each node's row, packed."""
    units: Longs
    """What 1 is worth in each digit."""


class _Gains(NamedTuple):
    """First by side, as `start` is."""

    by_group: Floats
    """Then by group and the two ends' digits: the logarithm of an entry, and the entry."""
    by_ones: Floats
    """Then by the 1s of this end, of the other and of both: what an edge adds. Empty unless there are two rows."""


class Placement:
    """One chain. It starts at `row_of`, or with the nodes by falling degree in the rows by falling expected degree."""

    def __init__(
        self, links: "csr_array", directed: bool, initiator: Floats, power: int, row_of: Longs | None = None
    ) -> None:
        size = len(initiator)
        self._size, self._directed = size, directed
        rows, width = size**power, int(math.log(_SIDE + 0.5, size))
        groups = -(-power // width)
        self._widths = [(power + index) // groups for index in range(groups)]
        sides = [links, links.T.tocsr()] if directed else [links]
        start = np.array([np.pad(side.indptr, (0, rows - links.shape[0]), "edge") for side in sides], np.int64)
        if row_of is None:
            expected = sum(kronecker_product([initiator.sum(axis)] * power) for axis in (0, 1))
            # As float32, so that rounding in the products decides no ties.
            best_rows = np.argsort(-np.asarray(expected, np.float32), kind="stable")
            row_of = np.empty(rows, np.int64)
            row_of[np.argsort(-np.diff(start).sum(axis=0), kind="stable")] = best_rows
        code, rest = np.zeros(rows, np.int64), row_of
        for group, digits in enumerate(self._widths):
            rest, part = np.divmod(rest, size**digits)
            code |= part << (_BITS * group)
        neighbours = kernel_array([side.indices for side in sides], np.int32)
        self._chain = _Chain(start, neighbours, row_of, np.argsort(row_of), code, size ** np.arange(power))
        linked = np.flatnonzero(np.diff(start).sum(axis=0))
        self._linked, self._cycle, self._turn = np.resize(linked, len(linked) + _PROPOSALS_AT_ONCE), len(linked), 0
        self._gains = _Gains(np.zeros((2, groups, _SIDE, _SIDE, 2)), np.zeros((2 * (size == 2), *[power + 1] * 3)))
        self.use(initiator)

    @property
    def rows(self) -> Longs:
        return self._chain.row_of

    def use(self, initiator: Floats) -> None:
        for group, digits in enumerate(self._widths):
            power = kronecker_product([initiator] * digits)
            both = np.stack([np.log(power), power], axis=-1)
            self._gains.by_group[:, group, : len(power), : len(power)] = both, both.swapaxes(0, 1)
        for gains, matrix in zip(self._gains.by_ones, (initiator, initiator.T), strict=False):
            own, other, shared = np.indices(gains.shape)
            counts = [len(gains) - 1 - own - other + shared, other - shared, own - shared, shared]
            logarithm = np.tensordot(np.log(matrix).ravel(), np.maximum(counts, 0), 1)
            gains[:] = _gain(logarithm, np.exp(logarithm))

    def walk(self, proposals: int, random: np.random.Generator) -> int:
        """Propose so many swaps, and return how many were made."""
        made = 0
        for done in range(0, proposals, _PROPOSALS_AT_ONCE):
            heed_stop()
            count = min(_PROPOSALS_AT_ONCE, proposals - done)
            nodes, self._turn = self._linked[self._turn : self._turn + count], (self._turn + count) % self._cycle
            lucks, bars = random.random((2, count))
            made += _swap(self._chain, self._gains, self._size, nodes, lucks, bars, np.zeros(4 * _AHEAD, np.int64))
        return made

    def observe(self) -> tuple[float, Floats]:
        """What the edges add to the empty graph's log-likelihood, and its gradient in the initiator's logarithms."""
        uses = np.zeros(self._gains.by_group.shape[1:4])
        gain, size = _observe(self._chain, self._gains.by_group[0], self._directed, uses), self._size
        gradient = np.zeros((size, size))
        for used, digits in zip(uses, self._widths, strict=True):
            has_digit = np.eye(size)[np.arange(_SIDE) // size ** np.arange(digits)[:, None] % size]
            gradient += (has_digit.swapaxes(1, 2) @ used @ has_digit).sum(axis=0)
        return gain, gradient


@lean_step
def _gain(logarithm: Any, chance: Any) -> Any:
    """What an edge adds to the log-likelihood, in which its absence counted to second order."""
    return logarithm + chance * (1 + 0.5 * chance)


@inlined_step
def _entry(tables: Floats, source: int, target: int) -> tuple[float, float]:
    """The gain and the chance of an edge between the rows with these codes."""
    logarithm, chance = 0.0, 1.0
    for group in range(len(tables)):
        first, second = np.uint64(source & _MASK), np.uint64(target & _MASK)
        logarithm += tables[group, first, second, 0]
        chance *= tables[group, first, second, 1]
        source, target = source >> _BITS, target >> _BITS
    return _gain(logarithm, chance), chance


@inlined_step
def _link_gain(gains: _Gains, side: int, own: int, other: int) -> float:
    if len(gains.by_ones):
        return float(gains.by_ones[side, popcount(own), popcount(other), popcount(own & other)])
    return _entry(gains.by_group[side], own, other)[0]


@lean_step
def _draw(luck: float, count: int) -> tuple[int, float]:
    """One of so many, and the luck that is left."""
    drawn = int(luck * count)
    return drawn, luck * count - drawn


@inlined_step
def _other_row(own: int, units: Longs, size: int, luck: float) -> int:
    """A row from which this one is proposed with the same chance."""
    kind, luck = _draw(luck, 8)
    first, rest = _draw(luck, len(units))
    unit, second = units[first], units[int(rest * len(units))]
    if size == 2:  # which needs no division
        changed, exchanged = own ^ unit, own ^ (unit | second) * ((own & unit == 0) != (own & second == 0))
    else:
        digit = own // unit % size
        changed = own + ((digit + 1 + int(rest * (size - 1))) % size - digit) * unit
        exchanged = own + (own // second % size - digit) * (unit - second)
    near = changed if kind < 4 else exchanged
    return int(near if kind else luck * units[-1] * size)


@inlined_step
def _change(chain: _Chain, gains: _Gains, node: int, partner: int) -> float:
    """What the node's links gain if the two change places."""
    old, new, change = chain.code[node], chain.code[partner], 0.0
    for side in range(len(chain.start)):
        neighbours = chain.neighbours[side]
        for link in row(chain.start[side], node):
            other = entry(neighbours, link)
            before = after = chain.code[other]
            if other == node or other == partner:  # noqa: SIM109
                if side:  # counted where it leaves
                    continue
                after = new if other == node else old
            change += _link_gain(gains, side, new, after) - _link_gain(gains, side, old, before)
    return change


@inlined_step
def _fetch_ahead(chain: _Chain, size: int, nodes: Longs, lucks: Floats, proposal: int, coming: Longs) -> None:
    """A partner is three look-ups from its neighbours. Each is sent for in turn, and `coming` holds how far it is."""
    latest, mask = min(proposal + 3 * _AHEAD, len(nodes) - 1), len(coming) - 1
    coming[latest & mask] = found = _other_row(chain.row_of[nodes[latest]], chain.units, size, lucks[latest])
    prefetch(chain.node_in, found)
    partner = chain.node_in[coming[(proposal + 2 * _AHEAD) & mask]]
    prefetch(chain.code, partner)
    prefetch(chain.row_of, partner)
    for side in range(len(chain.start)):
        prefetch(chain.start[side], partner)
        prefetch(chain.neighbours[side], chain.start[side, chain.node_in[coming[(proposal + _AHEAD) & mask]]])


@lean_kernel
def _swap(chain: _Chain, gains: _Gains, size: int, nodes: Longs, lucks: Floats, bars: Floats, coming: Longs) -> int:
    _, _, row_of, node_in, code, units = chain
    made = 0
    for proposal in range(len(nodes)):
        if len(code) > _CACHED_ROWS:
            _fetch_ahead(chain, size, nodes, lucks, proposal, coming)
        one = nodes[proposal]
        two = node_in[_other_row(row_of[one], units, size, lucks[proposal])]
        if one == two:
            continue
        change = 0.0
        for node, partner in ((one, two), (two, one)):
            change += _change(chain, gains, node, partner)
        if change >= 0 or bars[proposal] < math.exp(change):
            code[one], code[two] = code[two], code[one]
            row_of[one], row_of[two] = row_of[two], row_of[one]
            node_in[row_of[one]], node_in[row_of[two]] = one, two
            made += 1
    return made


@lean_kernel
def _observe(chain: _Chain, tables: Floats, directed: bool, uses: Floats) -> float:
    total = 0.0
    for node in range(len(chain.code)):
        for link in range(chain.start[0, node], chain.start[0, node + 1]):
            if directed or node <= chain.neighbours[0, link]:
                source, target = chain.code[node], chain.code[chain.neighbours[0, link]]
                gain, chance = _entry(tables, source, target)
                total += gain
                for group in range(len(tables)):
                    uses[group, source & _MASK, target & _MASK] += 1 + chance * (1 + chance)
                    source, target = source >> _BITS, target >> _BITS
    return total
