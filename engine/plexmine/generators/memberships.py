"""MagFit's variational posterior: each node's chance of each attribute, and the steps that improve it.

The sum over all pairs of nodes is exact. It goes through `census`, the expected number of nodes of each kind, and the
linked pairs and each node with itself are then taken out of it again.
"""

import math
from itertools import combinations, pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from plexmine.core.arrays import Bools, Floats, Ints, Longs, kernel_array
from plexmine.core.kernels import kernel, lean_step
from plexmine.generators.kinds import through_bit, through_bits

if TYPE_CHECKING:
    from scipy.sparse import csr_array

LEAST_CHANCE = 1e-9
_LEAST_AFFINITY = 1e-4
# All nodes feel the same field. If it lagged far behind them, they would swing to and fro together.
_FIELDS_A_SWEEP = 8
_NODES_AT_ONCE = 20_000


class Links(NamedTuple):
    """Each node's neighbours and the node itself: [0] along the links, and if directed [1] against them."""

    start: Longs
    neighbours: Ints

    @staticmethod
    def of(matrix: "csr_array", directed: bool) -> "Links":
        from scipy.sparse import eye_array

        closed = matrix + eye_array(matrix.shape[0], format="csr")
        sides = [closed, closed.T.tocsr()] if directed else [closed]
        return Links(
            kernel_array([side.indptr for side in sides], np.int64),
            kernel_array([side.indices for side in sides], np.int32),
        )


class Posterior:
    def __init__(self, links: Links, chances: Floats, free: Bools, penalty: float) -> None:
        self.links, self.chances, self.free, self.penalty = links, chances, free, penalty
        nodes, bits = chances.shape
        self._values = (np.arange(2**bits)[:, None] >> np.arange(bits) & 1).astype(np.float64)
        self._share = len(links.start) / 2
        """An undirected edge is listed twice, and counts once."""
        self.census = np.zeros(2**bits)
        _count_kinds(chances, self.census)
        density = (links.neighbours.shape[1] - nodes) / nodes**2
        self.affinities = np.full((bits, 2, 2), density ** (1 / bits))

    @property
    def shares(self) -> Floats:
        holders: Floats = (self.census[:, None] * self._values).sum(axis=0)
        return np.clip(holders / len(self.chances), 1e-12, 1 - 1e-12)

    def expected_edges(self) -> float:
        values = np.stack([1 - self.chances, self.chances], axis=-1)
        with_itself = np.einsum("nla,lab,nlb->nl", values, self.affinities, values).prod(axis=1).sum()
        return float(self._share * ((self.census * through_bits(self.affinities, self.census)).sum() - with_itself))

    def improve_chances(self) -> None:
        """The E-step: each attribute of each node in turn takes its best chance."""
        nodes = len(self.chances)
        bounds = np.linspace(0, nodes, max(_FIELDS_A_SWEEP, nodes // _NODES_AT_ONCE) + 1).astype(int).tolist()
        sides = np.array([self.affinities, self.affinities.swapaxes(1, 2)][: len(self.links.start)])
        terms = np.stack([np.log(sides), sides, sides**2], axis=2)
        for first, last in pairwise(bounds):
            field = sum(through_bits(side, self.census) + through_bits(side**2, self.census) / 2 for side in sides)
            _update(self.links, terms, field + self._priors(), self.chances, self.free, self.census, first, last)
        np.maximum(self.census, 0, out=self.census)

    def improve_affinities(self) -> dict[str, float]:
        """The M-step: each matrix in turn goes to the maximum of a minorant. Returns the figures before it."""
        uses, matrices = np.zeros_like(self.affinities), self.affinities[None]
        terms = np.stack([np.log(matrices), matrices, matrices**2], axis=2)
        starts = range(0, len(self.chances), _NODES_AT_ONCE)
        figures = self._figures(sum(_observe(self.links, terms, self.chances, at, uses) for at in starts))
        for bit, used in enumerate(uses):
            linear, square = (self._pairs_by_value(matrices, bit) for matrices in (self.affinities, self.affinities**2))
            best = 2 * used / np.maximum(linear + np.sqrt(linear**2 + 4 * square * used), 1e-300)
            self.affinities[bit] = np.clip(best if self._share == 1 else (best + best.T) / 2, _LEAST_AFFINITY, 1)
        # Only the product matters, so none need press against 1 while another has room.
        peaks = self.affinities.max(axis=(1, 2))
        self.affinities *= np.minimum(np.exp(np.log(peaks).mean()), 1) / peaks[:, None, None]
        np.clip(self.affinities, _LEAST_AFFINITY, 1, out=self.affinities)
        return figures

    def _figures(self, of_listed_pairs: float) -> dict[str, float]:
        """The expected log-likelihood of the links, and the penalised lower bound that the steps raise."""
        pairs = (through_bits(self.affinities**degree, self.census) / degree for degree in (1, 2))
        likelihood = self._share * (of_listed_pairs - (self.census * sum(pairs)).sum())
        entropy = -sum((each * np.log(each)).sum() for each in (self.chances, 1 - self.chances))
        bound = likelihood + entropy - (self.census * self._priors()).sum()
        return {"log_likelihood": float(likelihood), "lower_bound": float(bound)}

    def _pairs_by_value(self, matrices: Floats, bit: int) -> Floats:
        """The product of the other matrices, summed over the pairs with each two values of this attribute."""
        reached = self.census
        for other in set(range(len(matrices))) - {bit}:
            reached = through_bit(matrices[other], reached, other)
        shape = (-1, 2, 1 << bit)
        return np.asarray(np.einsum("iaj,ibj->ab", self.census.reshape(shape), reached.reshape(shape)))

    def _priors(self) -> Floats:
        """What it costs to be of each kind: its surprise, and its part in the attributes' mutual information."""
        values, shares = self._values, self.shares
        alone = np.log(np.where(values > 0, shares, 1 - shares))
        cost: Floats = -alone.sum(axis=1)
        for one, two in combinations(range(len(shares)), 2):
            cell = (2 * values[:, one] + values[:, two]).astype(np.int64)
            together = np.log((np.bincount(cell, self.census) + 1) / (len(self.chances) + 4))
            cost += self.penalty * (together[cell] - alone[:, one] - alone[:, two])
        return cost


@kernel
def _count_kinds(chances: Floats, census: Floats) -> None:
    spread = np.empty(len(census))
    for own in chances:
        _spread(own, spread)
        for kind in range(len(census)):
            census[kind] += spread[kind]


@lean_step
def _spread(own: Floats, spread: Floats) -> None:
    """One node's chance of each kind."""
    spread[0] = 1
    for bit in range(len(own)):
        for kind in range(1 << bit):
            spread[kind + (1 << bit)] = spread[kind] * own[bit]
            spread[kind] *= 1 - own[bit]


@kernel
def _update(
    links: Links, terms: Floats, field: Floats, chances: Floats, free: Bools, census: Floats, first: int, last: int
) -> None:
    """`terms[side, bit]` holds an affinity's logarithm, itself and its square."""
    start, neighbours = links
    sides, bits = terms.shape[:2]
    spread, own, longest = np.empty(len(census)), np.empty(bits), 0
    for side in range(sides):
        for node in range(first, last):
            longest = max(longest, start[side, node + 1] - start[side, node])
    products = np.empty((sides, longest, 3))
    for node in range(first, last):
        for bit in range(bits):
            own[bit] = chances[node, bit]
        _spread(own, spread)
        for kind in range(len(census)):
            census[kind] -= spread[kind]
        for side in range(sides):
            for place in range(start[side, node + 1] - start[side, node]):
                other = neighbours[side, start[side, node] + place]
                for degree in range(1, 3):
                    product = 1.0 / degree
                    for bit in range(bits):
                        false, slope = _row_means(terms, side, bit, degree, chances[other, bit])
                        product *= false + slope * own[bit]
                    products[side, place, degree] = product
        for bit in range(bits):
            if not free[node, bit]:
                continue
            old, odds = own[bit], 0.0
            per_value = (1 / (1 - old), -1 / old)
            for kind in range(len(census)):
                odds += field[kind] * spread[kind] * per_value[kind >> bit & 1]
            for side in range(sides):
                for place in range(start[side, node + 1] - start[side, node]):
                    other = neighbours[side, start[side, node] + place]
                    odds += _row_means(terms, side, bit, 0, chances[other, bit])[1] * (other != node)
                    for degree in range(1, 3):
                        false, slope = _row_means(terms, side, bit, degree, chances[other, bit])
                        products[side, place, degree] /= false + slope * old
                        odds += products[side, place, degree] * slope
            own[bit] = new = min(max(1 / (1 + math.exp(-odds)), LEAST_CHANCE), 1 - LEAST_CHANCE)
            _spread(own, spread)
            for side in range(sides):
                for place in range(start[side, node + 1] - start[side, node]):
                    other = neighbours[side, start[side, node] + place]
                    for degree in range(1, 3):
                        false, slope = _row_means(terms, side, bit, degree, chances[other, bit])
                        products[side, place, degree] *= false + slope * new
        for kind in range(len(census)):
            census[kind] += spread[kind]
        for bit in range(bits):
            chances[node, bit] = own[bit]


@lean_step
def _row_means(terms: Floats, side: int, bit: int, degree: int, chance: float) -> tuple[float, float]:
    """A term's mean against a neighbour with this chance if the node's value is false, and what true adds."""
    false = terms[side, bit, degree, 0, 0] * (1 - chance) + terms[side, bit, degree, 0, 1] * chance
    return false, terms[side, bit, degree, 1, 0] * (1 - chance) + terms[side, bit, degree, 1, 1] * chance - false


@kernel
def _observe(links: Links, terms: Floats, chances: Floats, first: int, uses: Floats) -> float:
    """What some nodes' listed pairs add to the log-likelihood of no links. `uses` gains its gradient in logarithms."""
    bits, total = len(uses), 0.0
    means = np.empty((bits, 2))
    for node in range(first, min(first + _NODES_AT_ONCE, len(chances))):
        for link in range(links.start[0, node], links.start[0, node + 1]):
            other = links.neighbours[0, link]
            is_edge, chance, square = other != node, 1.0, 1.0
            for bit in range(bits):
                own, far = chances[node, bit], chances[other, bit]
                false, slope = _row_means(terms, 0, bit, 0, far)
                total += is_edge * (false + slope * own)
                for degree in range(1, 3):
                    false, slope = _row_means(terms, 0, bit, degree, far)
                    means[bit, degree - 1] = false + slope * own
                chance, square = chance * means[bit, 0], square * means[bit, 1]
            total += chance + square / 2
            for bit in range(bits):
                own, far = chances[node, bit], chances[other, bit]
                linear, quadratic = chance / means[bit, 0], square / means[bit, 1]
                for row in range(2):
                    for column in range(2):
                        weight = is_edge + linear * terms[0, bit, 1, row, column]
                        weight += quadratic * terms[0, bit, 2, row, column]
                        uses[bit, row, column] += (own if row else 1 - own) * (far if column else 1 - far) * weight
    return total
