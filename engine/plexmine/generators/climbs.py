"""KronFit's search from one start.

The likelihood and the sampling of node orders are those of the paper. Where it takes a short step along the averaged
gradient, this goes to the maximum for the sampled orders (Monte Carlo EM), which needs no learning rate.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from plexmine.core.arrays import Floats
from plexmine.generators.digit_guesses import digits_show, rows_by_eigenvectors
from plexmine.generators.placements import Placement

LEAST_ENTRY = 1e-4
_OBSERVATIONS = 4
_SETTLED = 0.01
_FEWEST_ITERATIONS = 30
_MOMENTUM = 0.6
_WARM_UP = 8


class Pairs(NamedTuple):
    """The entries of the power that can be edges."""

    power: int
    directed: bool
    loops: bool

    def sum(self, matrix: Floats) -> tuple[float, Floats]:
        """Their sum in this matrix's power, and its gradient in the matrix's logarithms."""
        share = 1.0 if self.directed else 0.5
        whole = share * matrix.sum() ** (self.power - 1)
        diagonal = (self.loops - share) * matrix.trace() ** (self.power - 1)
        gradient = self.power * matrix * (whole + diagonal * np.eye(len(matrix)))
        return float(whole * matrix.sum() + diagonal * matrix.trace()), gradient

    def cost(self, matrix: Floats) -> tuple[float, Floats]:
        """Minus the log-likelihood of the graph without edges, to second order, and its gradient likewise."""
        first, second = self.sum(matrix), self.sum(matrix**2)
        return first[0] + second[0] / 2, first[1] + second[1]


class Climb:
    def __init__(
        self, links: csr_array, start: Floats, pairs: Pairs, samples: int, random: np.random.Generator
    ) -> None:
        self.matrix, self.trace = np.clip(start, LEAST_ENTRY, 1), list[dict[str, Any]]()
        self._links, self._before, self._pairs, self._random = links, self.matrix, pairs, random
        self._proposals = -(-samples // _OBSERVATIONS)

    def _warmed_up(self) -> Placement:
        links, matrix, (power, directed, _) = self._links, self.matrix, self._pairs
        starts = [Placement(links, directed, matrix, power)]
        if digits_show(links, matrix) and links.shape[0] > power:
            flip = 0 if matrix[0, 0] >= matrix[1, 1] else 2**power - 1
            guesses = rows_by_eigenvectors(links.maximum(links.T), power, self._random)
            starts.append(_likeliest(Placement(links, directed, matrix, power, rows ^ flip) for rows in guesses))
        for start in starts:
            start.walk(_WARM_UP * self._proposals, self._random)
        return _likeliest(starts)

    def thirds(self, figure: str) -> tuple[Any, Any]:
        """Its means in the middle and the last third of the run. They grow steadier, while a drift grows larger."""
        third = max(len(self.trace) // 3, 1)
        values = np.array([each[figure] for each in self.trace[-2 * third :]])
        return values[:third].mean(axis=0), values[-third:].mean(axis=0)

    def has_settled(self) -> bool:
        middle, last = self.thirds("initiator")
        return len(self.trace) >= _FEWEST_ITERATIONS and bool(abs(last - middle).max() <= _SETTLED)

    def may_pass(self, leader: "Climb") -> bool:
        """Whether it still moves, and at its pace would be the likelier in a run twice as long."""
        earlier, gap = np.subtract(leader.thirds("log_likelihood"), self.thirds("log_likelihood"))
        return not self.has_settled() and bool(gap < 3 * (earlier - gap))

    def step(self, *, fixed: bool) -> None:
        if not self.trace:
            self.placement = self._warmed_up()
        swaps, gain, uses = 0, 0.0, np.zeros_like(self.matrix)
        for _ in range(_OBSERVATIONS):
            swaps += self.placement.walk(self._proposals, self._random)
            seen = self.placement.observe()
            gain, uses = gain + seen[0] / _OBSERVATIONS, uses + seen[1] / _OBSERVATIONS
        figures = {
            "iteration": len(self.trace) + 1,
            "log_likelihood": gain - self._pairs.cost(self.matrix)[0],
            "accepted": swaps / self._proposals / _OBSERVATIONS,
        }
        if not fixed:
            # The orders adapt to the initiator and so hold it back. Momentum carries it on.
            # The first leap only leaves a guess behind, and to repeat it would overshoot by far.
            push = (self.matrix / self._before) ** _MOMENTUM if len(self.trace) > 1 else 1
            pushed = _maximum(self.matrix, uses, self._pairs) * push
            self._before, self.matrix = self.matrix, np.clip(pushed, LEAST_ENTRY, 1)
            self.placement.use(self.matrix)
        self.trace.append(figures | {"initiator": self.matrix.tolist()})


def _likeliest(placements: Iterable[Placement]) -> Placement:
    return max(placements, key=lambda placement: placement.observe()[0])


def _maximum(matrix: Floats, uses: Floats, pairs: Pairs) -> Floats:
    """The edges' terms are convex in the logarithms, so raising their tangent minus the cost raises the likelihood."""

    def as_matrix(values: Floats) -> Floats:
        square = values.reshape(matrix.shape)
        return square if pairs.directed else (square + square.T) / 2

    def loss(logarithms: Floats) -> tuple[float, Floats]:
        cost, gradient = pairs.cost(np.exp(as_matrix(logarithms)))
        scale = uses.sum()
        return (cost - (uses * as_matrix(logarithms)).sum()) / scale, as_matrix(gradient - uses).ravel() / scale

    bounds = [(np.log(LEAST_ENTRY), 0)] * matrix.size
    found = minimize(loss, np.log(matrix).ravel(), jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-12)
    return np.exp(as_matrix(found.x))
