"""Iterative filtering: ratings are means weighted by trust, and trust falls with the distance from the ratings.

A round reads the votes once. While the rows of a few raters are in the cache, they are judged and then added up.
Those with full trust under the capped rule, half of all, stay in sums that are kept from round to round.
"""

import math
from itertools import pairwise
from typing import Literal, NamedTuple, get_args

import numpy as np

from plexmine.core.arrays import Adjacency, Bools, Floats, Longs
from plexmine.core.kernels import inlined_step, lean_kernel, lean_step
from plexmine.core.progress import Progress
from plexmine.core.row_scans import entry, row
from plexmine.core.threads import map_tasks
from plexmine.trust.filtering.votes import Scale, Votes

Discriminant = Literal["capped", "affine", "exponential", "inverse"]
_CAPPED, _AFFINE, _EXPONENTIAL, _INVERSE = range(4)

CAPPED_STRENGTH = 2.0
# Below it raters count alike, so a node that only they rate gets their mean and not the vote of the least bad one.
LEAST_CAPPED_TRUST = 1e-6
LEAST_TRUST = 1e-100
_LEAST_DIVERGENCE = 1e-24
# Where most raters agree exactly the median is 0, and one dissent in a thousand votes would silence a rater.
_LEAST_SHARE_OF_POOLED = 0.5
# A vote is wild if it lies beyond the middle 98% by this many times their span.
_WILD = 2
_SAMPLED_VOTES = 5000
_VOTES_A_PIECE = 250_000
_MOST_PIECES = 16
_BLOCK = 32


class Settings(NamedTuple):
    discriminant: Discriminant
    strength: float | None
    standing: float
    scale: Scale
    tolerance: float
    max_iterations: int


class Filtered(NamedTuple):
    """Ratings and means are on the votes' own scale, and divergences on that of `Settings.scale` mapped to 0..1."""

    ratings: Floats
    means: Floats
    trust: Floats
    divergence: Floats
    strength: float
    trace: list[tuple[float, float]]
    """For each round, the largest move of a rating as a share of the scale, and the effective number of raters."""
    converged: bool


class _Rule(NamedTuple):
    kind: int
    strength: float
    typical: float
    """The divergence up to which trust is full."""
    unit: float
    """From a squared difference of entries to a divergence."""


class _Raters(NamedTuple):
    standing: Floats
    divergence: Floats
    trust: Floats
    is_kept: Bools


class _Piece(NamedTuple):
    first: int
    last: int
    sums: Floats
    """Each node's weighted votes and its weights side by side, so that they share a cache line."""
    kept: Floats
    """The same of the raters with full trust."""


def filter_votes(votes: Votes, settings: Settings, start: Floats | None = None, label: str = "") -> Filtered:
    """Iterate from the plain means, or from the ratings in `start` where they are not NaN."""
    rounds, cast, scale = _Rounds(votes), votes.cast, settings.scale
    raters, unit = rounds.raters, (cast.width / scale.width) ** 2
    equal = _Rule(_AFFINE, 0.0, 0.0, unit)
    means = rounds.from_means(equal)
    comparable = votes.comparable if votes.comparable.any() else np.ones(len(votes.raters), np.bool_)
    least = max(_LEAST_SHARE_OF_POOLED * _pooled_variance(votes, raters.divergence, equal), _LEAST_DIVERGENCE)

    def typical() -> float:
        return max(_median(raters.divergence[comparable]), least)

    kind = get_args(Discriminant).index(settings.discriminant)
    strength = settings.strength
    if strength is None:
        strength = CAPPED_STRENGTH if kind == _CAPPED else 1 / typical() if kind == _EXPONENTIAL else 1.0
    ratings = means
    if start is not None:
        ratings = np.where(np.isnan(start), means, np.clip((start - cast.lowest) / cast.width, 0, 1))
        rounds.run(ratings, equal)
    standing = _Standing(votes, settings) if settings.standing else None
    trace: list[tuple[float, float]] = []
    converged, before, rule = False, 0.0, _Rule(kind, strength, 0.0, unit)
    with Progress(label) as progress:
        while not converged and len(trace) < settings.max_iterations:
            # The divergences are those of the round before, which is what lets one pass do.
            if kind == _CAPPED:
                rule = rule._replace(typical=typical())
            elif kind == _INVERSE:
                rule = rule._replace(typical=max(float(raters.divergence[comparable].min()), _LEAST_DIVERGENCE))
            if standing:
                standing.update(ratings, raters.standing)
            moved = rounds.run(ratings, rule)
            if kind == _INVERSE:
                # A rater whom nobody can contradict has no divergence, and would dwarf all the others.
                np.minimum(raters.trust / raters.trust[comparable].max(), 1, out=raters.trust)
            change = float(np.abs(moved - ratings).max()) * unit**0.5
            trace.append((change, float(raters.trust.sum() ** 2 / np.square(raters.trust).sum())))
            converged, ratings, before = max(change, before) <= settings.tolerance, moved, change
            progress.advance()
    ratings, means = (np.clip(cast.lowest + cast.width * each, *cast) for each in (ratings, means))
    return Filtered(ratings, means, raters.trust, raters.divergence, strength, trace, converged)


def _median(values: Floats) -> float:
    """numpy's own selects several places at once, for which it has no fast way. `values` is reordered."""
    middle = len(values) // 2
    values.partition(middle)
    return float(values[middle] + values[: len(values) - middle].max()) / 2


def _pooled_variance(votes: Votes, divergence: Floats, equal: _Rule) -> float:
    """Of the votes on one node, given the divergences from the plain means.

    Wild votes are first drawn in, or a single one would make every other rater look close to the ratings.
    """
    start, _, values = votes.by_rater
    sample = np.sort(values[:: 1 + len(values) // _SAMPLED_VOTES])
    low, high = sample[len(sample) // 100], sample[-1 - len(sample) // 100]
    reach = _WILD * (high - low)
    if reach and (low - reach > 0 or high + reach < 1):
        tamed = votes.by_rater._replace(weights=values.clip(low - reach, high + reach))
        rounds = _Rounds(votes._replace(by_rater=tamed))
        rounds.from_means(equal)
        divergence = rounds.raters.divergence
    return float((divergence * np.diff(start)).sum()) / max(len(values) - len(votes.rated), 1)


class _Standing:
    """The factor on the trust of raters who are rated themselves."""

    def __init__(self, votes: Votes, settings: Settings) -> None:
        _, self._rows, self._columns = np.intersect1d(votes.raters, votes.rated, True, return_indices=True)
        self._offset = (votes.cast.lowest - settings.scale.lowest) / votes.cast.width
        self._usual = float(votes.by_rater.weights.mean()) + self._offset
        self._power = settings.standing

    def update(self, ratings: Floats, factors: Floats) -> None:
        if self._usual > 0:
            factors[self._rows] = np.minimum((ratings[self._columns] + self._offset) / self._usual, 1) ** self._power


class _Rounds:
    """Each piece of the raters has sums of its own. The pieces depend on the votes alone, so threads change nothing."""

    def __init__(self, votes: Votes) -> None:
        self._votes, count, columns = votes.by_rater, len(votes.by_rater.weights), len(votes.rated)
        most = int(np.clip(count // max(_VOTES_A_PIECE, 8 * columns), 1 + (count > _VOTES_A_PIECE), _MOST_PIECES))
        pieces = 1 << (most.bit_length() - 1)
        bounds: Longs = np.searchsorted(self._votes.start, np.linspace(0, count, pieces + 1))
        self._pieces = [
            _Piece(int(first), int(last), np.empty(2 * columns), np.zeros(2 * columns))
            for first, last in pairwise(bounds)
        ]
        standing, divergence, trust = np.ones((3, len(votes.raters)))
        self.raters = _Raters(standing, divergence, trust, np.zeros(len(trust), np.bool_))

    def from_means(self, equal: _Rule) -> Floats:
        """Judge the raters by the plain means, and return those."""
        means = self.run(np.zeros(len(self._pieces[0].sums) // 2), equal)
        self.run(means, equal)
        return means

    def run(self, ratings: Floats, rule: _Rule) -> Floats:
        """Judge the raters by these ratings, and return the means weighted by their trust."""
        map_tasks(lambda piece: _judge_and_add(self._votes, ratings, rule, self.raters, piece), self._pieces)
        sums = self._pieces[0].sums
        for piece in self._pieces[1:]:
            sums += piece.sums
        return sums[::2] / sums[1::2]


@lean_step
def _trust(rule: _Rule, divergence: float, standing: float) -> float:
    if rule.kind == _CAPPED:
        return max(standing * math.exp(-rule.strength * max(divergence / rule.typical - 1, 0.0)), LEAST_CAPPED_TRUST)
    if rule.kind == _AFFINE:
        trust = 1 - rule.strength * divergence
    elif rule.kind == _EXPONENTIAL:
        trust = math.exp(-rule.strength * divergence)
    else:
        trust = min((rule.typical / max(divergence, _LEAST_DIVERGENCE)) ** rule.strength, 1 / LEAST_TRUST)
    return max(standing * trust, LEAST_TRUST)


@inlined_step
def _add(votes: Adjacency, rater: int, weight: float, sums: Floats) -> None:
    start, rated, values = votes
    one = np.uint64(1)
    for vote in row(start, rater):
        place = np.uint64(entry(rated, vote)) << one
        sums[place] += weight * values[vote]
        sums[place + one] += weight


@lean_kernel
def _judge_and_add(votes: Adjacency, ratings: Floats, rule: _Rule, raters: _Raters, piece: _Piece) -> None:
    start, rated, values = votes
    standing, divergence, trust, is_kept = raters
    first, last, sums, kept = piece
    for index in range(len(sums)):
        sums[index] = 0.0
    for block in range(first, last, _BLOCK):
        end = min(block + _BLOCK, last)
        for rater in range(block, end):
            squares = 0.0
            for vote in row(start, rater):
                gap = values[vote] - ratings[entry(rated, vote)]
                squares += gap * gap
            divergence[rater] = rule.unit * squares / (start[rater + 1] - start[rater])
        for rater in range(block, end):
            trust[rater] = _trust(rule, divergence[rater], standing[rater])
        for rater in range(block, end):
            # Under the other rules, the rounding that a wild vote leaves behind could exceed its weight.
            is_full = rule.kind == _CAPPED and trust[rater] == 1
            if is_full != is_kept[rater]:
                _add(votes, rater, 1.0 if is_full else -1.0, kept)
                is_kept[rater] = is_full
            if not is_full:
                _add(votes, rater, trust[rater], sums)
    for place in range(0, len(sums), 2):
        # With no rater left in a sum, its rounding would outweigh the votes of those with little trust.
        kept[place] *= kept[place + 1] > 0
        sums[place] += kept[place]
        sums[place + 1] += kept[place + 1]
