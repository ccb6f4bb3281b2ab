"""When a window's residual is more than the windows before it make likely.

A busy hour leaves a larger residual than a quiet one, so one threshold for both would miss a scan at night or ring
every noon. The residual is therefore regressed on the traffic that the model does explain. Both are taken as roots of
counts, at which scale the spread of counts is the same at any level.
"""

from collections import deque
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

WARM_UP = 24
_SHORTEST_WARM_UP = 8
# What the regression has at the end of the usual warm-up.
_USUAL_FREEDOM = WARM_UP - WARM_UP // 3 - 2


def warm_up_for(windows: int) -> int:
    """Half of a short stream, so that something is left to judge."""
    return min(WARM_UP, max(windows // 2, _SHORTEST_WARM_UP))


class Limits(NamedTuple):
    expected: float
    threshold: float


class Alarm:
    def __init__(self, warm_up: int, history: int, deviations: float) -> None:
        self._warm_up, self._deviations, self.seen = warm_up, deviations, 0
        self._recent: deque[tuple[float, float]] = deque(maxlen=history)

    def limits(self, explained: float, lightest_cell: float) -> Limits | None:
        """For a window of which the model explains this sum of squares; None during the warm-up."""
        if self.seen < self._warm_up:
            return None
        # The first third of a young stream shows a model that knew little yet.
        levels, residuals = np.array(self._recent)[self.seen // 3 - self.seen :].T
        count, centred = len(levels), levels - levels.mean()
        squares = float(centred @ centred)
        # Traffic beyond any seen so far is no excuse for a residual beyond any seen so far.
        offset = min(max(explained**0.25 - levels.mean(), centred.min()), centred.max())
        varies = squares > 1e-12 * float(levels @ levels)
        slope, leverage = (max(centred @ residuals / squares, 0), offset**2 / squares) if varies else (0, 0)
        expected = max(residuals.mean() + slope * offset, 0)
        misses = residuals - residuals.mean() - slope * centred
        spread = np.sqrt(misses @ misses / (count - 2) * (1 + 1 / count + leverage))
        # A history without any spread must not make one more event an alarm.
        spread = max(spread, lightest_cell / 2, expected / 100)
        return Limits(float(expected**2), float((expected + self._widened(count - 2) * spread) ** 2))

    def _widened(self, freedom: int) -> float:
        """A spread from very few windows is often too small. Student's law keeps false alarms as rare as later on."""
        if freedom >= _USUAL_FREEDOM:
            return self._deviations
        return max(float(-stdtrit(freedom, stdtr(_USUAL_FREEDOM, -min(self._deviations, 1e6)))), self._deviations)

    def record(self, explained: float, error: float, threshold: float | None) -> None:
        """An alarm counts only up to its threshold, so it hides no later one, and a lasting change is still learnt."""
        self.seen += 1
        self._recent.append((explained**0.25, (error if threshold is None else min(error, threshold)) ** 0.5))
