"""FolkRank: how much more weight a member gets when the walk prefers some of them."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from plexmine.core.arrays import Adjacency, Floats, Ints, Longs
from plexmine.core.kernels import lean_kernel
from plexmine.core.lanes import add, lane_rows, load, multiply, spread, store
from plexmine.measures.links import Links
from plexmine.measures.pagerank import visit_rates
from plexmine.measures.similarity.walks import gathered

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Scores that differ by less are equal but for where the iteration stopped.
TOLERANCE, _DIGITS = 1e-9, 8
# A pass for many costs as much as several for one. With a damping near 1, conjugate gradients need far fewer.
_FEWEST_TOGETHER, _MOST_STEPS = 8, 100


class FolkRank:
    """All members have the preference 1, and the preferred ones of each kind share as much again as that kind has."""

    def __init__(self, links: "csr_array", first: Ints | Longs, damping: float) -> None:
        self._links, self._damping, self.first = Links(links, links), damping, first
        self._present = np.diff(links.indptr) > 0
        self._kind = np.repeat(np.arange(3), np.diff(first))
        self._kind_sizes = np.bincount(self._kind, self._present, 3)
        self.usual = self._visits(self._present.astype(np.float64)) if self._present.any() else np.zeros(first[-1])
        """The adapted PageRank, with no preference."""

    def scores(self, preferred: Ints | Longs) -> Floats:
        """Where none of the preferred has a link, the usual scores. Members without links get minus infinity."""
        extra = self._extra(preferred)
        return self._gain(self._visits(extra) if extra.any() else self.usual, extra.sum())

    def of_each(self, posts: Sequence[Ints]) -> Iterator[Floats]:
        """The `scores` of up to `NUMBERS` choices, which share each pass over the links if that pays."""
        if len(posts) < _FEWEST_TOGETHER or self._steps > _MOST_STEPS:
            return map(self.scores, posts)
        jumps, now, before = (lane_rows(len(self._kind), np.float64) for _ in range(3))
        totals = []
        for lane, extra in enumerate(map(self._extra, posts)):
            members = np.flatnonzero(extra)
            totals.append(extra[members].sum())
            jumps[members, lane] = (1 - self._damping) * extra[members] / totals[-1]
        stride = 1.0
        for step in range(self._steps):
            _chebyshev_step(self._arrivals, jumps, stride, now, before)
            now, before = before, now
            stride = 1 / (1 - self._damping**2 * (stride / 4 if step else 1 / 2))
        return map(self._gain, now.T, totals)

    @cached_property
    def _arrivals(self) -> Adjacency:
        links = Adjacency.of(self._links.incoming)
        return links._replace(weights=self._damping * links.weights / self._strengths[links.neighbours])

    @cached_property
    def _strengths(self) -> Floats:
        strengths: Floats = self._links.incoming.sum(axis=1)
        return strengths

    @cached_property
    def _steps(self) -> int:
        """After so many of Chebyshev's steps, no member's visits are off by more than the tolerance."""
        rate = self._damping / (1 + math.sqrt(1 - self._damping**2))
        return math.ceil(math.log(TOLERANCE / 2 / math.sqrt(self._strengths.max(initial=1)), max(rate, TOLERANCE)))

    def _extra(self, preferred: Ints | Longs) -> Floats:
        preferred = preferred[self._present[preferred]]
        kinds, extra = self._kind[preferred], np.zeros(len(self._kind))
        extra[preferred] = self._kind_sizes[kinds] / np.bincount(kinds)[kinds]
        return extra

    def _gain(self, visits: Floats, extra: float) -> Floats:
        # The walk is linear in its preferences, so the extra ones are walked alone.
        scores = (visits - self.usual) * (extra / (extra + self._kind_sizes.sum())) if extra else self.usual
        return np.where(self._present, scores, -np.inf)

    def _visits(self, jumps: Floats) -> Floats:
        return visit_rates(self._links, jumps, damping=self._damping, tolerance=TOLERANCE).vector


@lean_kernel
def _chebyshev_step(arrivals: Adjacency, jumps: Floats, stride: float, now: Floats, before: Floats) -> None:
    """Go from the visits `before` past those that a step of the walk gives, and leave them in their place."""
    for member in range(len(now)):
        walked = add(gathered(arrivals, member, now), load(jumps, member))
        store(before, member, add(multiply(spread(stride), walked), multiply(spread(1 - stride), load(before, member))))


def best_of(scores: Floats, k: int) -> Longs:
    """The places of the k highest scores above minus infinity, best first, and the earlier of equals."""
    rounded = scores.round(_DIGITS)
    k = min(k, int(np.count_nonzero(rounded > -np.inf)))
    if not k:
        return np.empty(0, np.int64)
    near = np.flatnonzero(rounded >= np.partition(rounded, -k)[-k])
    return near[np.argsort(-rounded[near], kind="stable")[:k]]
