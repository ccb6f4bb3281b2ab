"""Choosing subgroups that each add something: relevancy and weighted covering."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from plexmine.core.arrays import Floats, Ints
from plexmine.core.progress import Progress
from plexmine.patterns.items import Pattern
from plexmine.patterns.ranking import Found, found
from plexmine.patterns.subgroup.means import MeanSpace, MeanTarget
from plexmine.patterns.subgroup.space import ScoringSpace

CANDIDATES_PER_CHOICE = 20


class Irrelevance(NamedTuple):
    """Whether the better one has all the other's rows from its side of the mean, and no others from the far side."""

    mean: float
    two_sided: bool

    def evidence(self, space: MeanSpace, better: Ints, other: Ints) -> tuple[float, float, float]:
        """Whether that fails if the other lies on the leading side, and if on the far one; and the other's excess."""
        better_cut, cut = (np.searchsorted(each, np.int32(space.leading)) for each in (better, other))
        better_near, better_far, near, far = better[:better_cut], better[better_cut:], other[:cut], other[cut:]
        if_near = _is_subset(near, better_near) and _is_subset(better_far, far)
        if_far = self.two_sided and _is_subset(far, better_far) and _is_subset(better_near, near)
        # Where both fail, the side no longer matters.
        excess = (space.values[other] - self.mean).sum() if self.two_sided and (if_near or if_far) else 0.0
        return not if_near, not if_far, excess

    def rules_out(self, evidence: Floats) -> bool:
        return not evidence[1 if evidence[2] < 0 else 0]


def by_weighted_covering(target: MeanTarget, space: ScoringSpace, candidates: Sequence[Found], k: int) -> list[Found]:
    """Each next subgroup is the best when a row that i earlier ones have accounted for weighs 1 / (i + 1).

    A subgroup accounts for its rows on its own side of the mean.
    """
    patterns, chosen = [each.pattern for each in candidates], dict[int, Found]()
    sides = np.zeros(len(patterns))
    with Progress("Weighted covering", k) as progress:
        while len(chosen) < min(k, len(candidates)):
            earlier = [(patterns[index], sides[index]) for index in chosen]
            sums = space.parts.total(partial(_weighted_sums, target.mean, patterns, earlier))
            sizes, totals = sums[3:].reshape(-1, 2).T
            sides = sides if chosen else np.sign(totals - sizes * target.mean)
            qualities = target.weighted_qualities(sums[:3], sizes, totals, sides)
            open_ones = [index for index, each in enumerate(qualities) if each > -np.inf and index not in chosen]
            if not open_ones:
                break
            best = min(open_ones, key=lambda index: found((), qualities[index] / target.unit).loss)
            chosen[best] = candidates[best]
            progress.advance()
    return list(chosen.values())


def _weighted_sums(
    mean: float, patterns: Sequence[Pattern], earlier: Sequence[tuple[Pattern, float]], space: MeanSpace
) -> Floats:
    """Three moments of all rows, and then the size and the sum of each pattern's."""
    distances, covered = space.values - mean, np.ones(len(space.values))
    for pattern, side in earlier:
        members = space.members(pattern)
        covered[members[side * distances[members] > 0]] += 1
    weights = 1 / covered
    moments = weights.sum(), (weights * distances).sum(), (weights * distances**2).sum()
    return np.concatenate([moments, space.totals(patterns, space.values, weights).ravel()])


def _is_subset(part: Ints, whole: Ints) -> bool:
    if not len(part) or len(part) > len(whole):
        return not len(part)
    # The first few nearly always settle it.
    return all((whole.take(np.searchsorted(whole, rows), mode="clip") == rows).all() for rows in (part[:32], part))
