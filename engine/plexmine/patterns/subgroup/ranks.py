"""How likely it is that rows drawn at random lean to one side as much as a subgroup's do."""

import math
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from plexmine.core.arrays import Floats, Longs
from plexmine.patterns.significance import log_choose, log_hypergeometric_tail, log_normal_tail

Groups = NDArray[np.int16]

_MOST_RANKS = 512


class SortedKeys(Protocol):
    """A number for each row, in rising order."""

    def __len__(self) -> int: ...

    def take(self, positions: Longs) -> Floats: ...

    def run_starts(self, positions: Longs) -> tuple[Longs, int]:
        """Where runs of equal keys begin, ending with the number of rows; and how many runs there are.

        If they are over a thousand, only the runs at these positions and their neighbours need to be there.
        """


class SortedKeysHere:
    def __init__(self, keys: Floats) -> None:
        self._keys = keys

    def __len__(self) -> int:
        return len(self._keys)

    def take(self, positions: Longs) -> Floats:
        return self._keys[positions]

    def run_starts(self, positions: Longs) -> tuple[Longs, int]:
        starts = np.r_[0, np.flatnonzero(self._keys[1:] != self._keys[:-1]) + 1, len(self._keys)]
        return starts, len(starts) - 1


class RankTest:
    """Wilcoxon's rank-sum test, which for two distinct values is Fisher's exact test.

    Among many descriptions only the far tail counts. With ties the normal curve is much too thin there, so the tail
    comes from a saddlepoint approximation (Skovgaard's). Over `_MOST_RANKS` distinct values, neighbours share a rank.
    """

    def __init__(self, keys: SortedKeys) -> None:
        """The lowest keys count as the high side."""
        rows = len(keys)
        marks = np.linspace(0, rows, _MOST_RANKS + 1)
        starts, distinct = keys.run_starts(np.minimum(marks.astype(np.int64), rows - 1))
        if distinct > _MOST_RANKS:
            after = np.searchsorted(starts, marks)
            is_long = np.r_[0, np.diff(starts)][after] > rows / _MOST_RANKS
            starts = starts[np.union1d(after, after[is_long] - 1)]
        self.counts, self._first_keys = np.diff(starts), keys.take(starts[1:-1])
        ranks = (rows - starts[:-1] - starts[1:]) / 2
        self.scores: Floats = ranks / (math.sqrt(np.average(ranks**2, weights=self.counts)) or 1)

    def groups(self, keys: Floats) -> Groups:
        """The place of each key's rank in `counts` and `scores`."""
        return np.searchsorted(self._first_keys, keys, side="right").astype(np.int16)

    def held(self, groups: Groups) -> Longs:
        return np.bincount(groups, minlength=len(self.counts))

    def log_chance(self, held: Longs, *, two_sided: bool, evidence_left: float = 1.0) -> float:
        """Of a subgroup that holds so many rows of each rank."""
        side = -1 if two_sided and held @ self.scores < 0 else 1
        if len(held) == 2:
            group = 0 if side > 0 else 1
            counts = (held[group], held.sum(), self.counts[group], self.counts.sum())
            log_chance = log_hypergeometric_tail(*map(int, counts))
        else:
            log_chance = _log_sum_tail(side * self.scores, self.counts, held)
        return min(0.0, log_chance * evidence_left + two_sided * math.log(2))


def log_chance_of(values: Floats, members: Longs, *, two_sided: bool) -> float:
    """The test for one subgroup of independent rows."""
    test = RankTest(SortedKeysHere(np.sort(-values)))
    return test.log_chance(test.held(test.groups(-values[members])), two_sided=two_sided)


def _log_sum_tail(scores: Floats, counts: Longs, held: Longs) -> float:
    """Of so high a sum in a draw without replacement. The scores have mean 0 and variance 1."""
    rows, size = int(counts.sum()), int(held.sum())
    if size == rows or len(scores) == 1:
        return 0.0
    share, step = size / rows, float(np.abs(np.diff(scores)).min())
    total, spread = float(held @ scores) - step / 2, rows * share * (1 - share)
    if total < 0.5 * math.sqrt(spread):
        return log_normal_tail(total / math.sqrt(spread))

    # Tilt each row's chance of being drawn until the expected size and sum are the observed ones.
    terms, wanted = np.stack([np.ones(len(scores)), scores]), np.array([size, total])

    def loss(tilt: Floats) -> float:
        return float(counts @ np.logaddexp(0, tilt @ terms) - tilt @ wanted)

    tilt = np.array([math.log(share / (1 - share)), 0])
    untilted = least = loss(tilt)
    for _ in range(200):
        chance = (1 + np.tanh(tilt @ terms / 2)) / 2
        gradient, curvature = terms @ (counts * chance) - wanted, (terms * (counts * chance * (1 - chance))) @ terms.T
        change = np.linalg.solve(curvature + 1e-12 * np.eye(2), gradient)
        if gradient @ change < 1e-7:
            break
        change /= max(1.0, float(np.abs(change).max()) / (2 + abs(tilt[1])))
        while (after := loss(tilt - change)) > least and np.abs(change).max() > 1e-12:
            change /= 2
        tilt, least = tilt - change, after
    root = math.sqrt(2 * (untilted - least))
    slope = 2 * math.sinh(min(tilt[1] * step / 2, 50)) / step * math.sqrt(max(np.linalg.det(curvature), 1e-12) / spread)
    return max(log_normal_tail(root + math.log(slope / root) / root), -log_choose(rows, size))
