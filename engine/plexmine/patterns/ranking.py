"""The best k descriptions, without redundant ones."""

import math
from bisect import insort
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple, Protocol

from plexmine.patterns.items import Pattern
from plexmine.patterns.walk import LOWEST, TOLERANCE, Bar, improves


class Judge(Protocol):
    """Scores one description by itself, exactly as the search does."""

    def quality(self, pattern: Pattern) -> float: ...

    def fingerprint(self, pattern: Pattern) -> bytes:
        """Equal for equal members."""

    def foresee(self, candidates: Sequence["Found"]) -> None:
        """The next questions are about these. Where asking is dear, they can be answered together."""


class Found(NamedTuple):
    """Sorts best first: by quality, then the shorter, then by the items."""

    loss: float
    """Minus the quality, rounded so that equal ones tie."""
    length: int
    pattern: Pattern
    quality: float


def found(pattern: Pattern, quality: float) -> Found:
    return Found(-round(quality, _digits(quality)), len(pattern), pattern, quality)


class Ranking:
    """With a `min_improvement`, a description must beat all that it contains, and the same members appear once."""

    def __init__(self, judge: Judge, k: int, min_improvement: float | None) -> None:
        self.best: list[Found] = []
        self.admits: Callable[[Found], bool] = lambda _: True
        self._k, self._min_improvement = k, min_improvement
        self._quality, self._fingerprint, self._foresee = cache(judge.quality), cache(judge.fingerprint), judge.foresee
        self._by_quality: dict[float, dict[bytes | None, Found]] = {}

    def restart(self, k: int) -> None:
        """Begin a new list, keeping what is known of single descriptions."""
        self.best, self._k, self._by_quality = [], k, {}

    def bar(self) -> Bar:
        if len(self.best) < self._k:
            return Bar(LOWEST, LOWEST, 0)
        last = self.best[-1]
        unit = 10.0 ** -_digits(last.loss)
        return Bar(-last.loss - 0.6 * unit, -last.loss + 0.4 * unit, last.length)

    def consider(self, candidates: Iterable[Found]) -> None:
        candidates = sorted(candidates)
        self._foresee(candidates)
        for candidate in candidates:
            if len(self.best) == self._k and candidate > self.best[-1]:
                return
            if self._beats_its_parts(candidate) and self.admits(candidate) and self._is_first_of_its_members(candidate):
                insort(self.best, candidate)
                del self.best[self._k :]

    def _beats_its_parts(self, candidate: Found) -> bool:
        # The search has checked the single items, and some of the others.
        parts = (part for length in range(2, candidate.length) for part in combinations(candidate.pattern, length))
        return self._min_improvement is None or all(
            improves(candidate.quality, self._quality(part), self._min_improvement) for part in parts
        )

    def _is_first_of_its_members(self, candidate: Found) -> bool:
        """If another has the same members, the better of the two stays. Members are compared only within a tie."""
        if self._min_improvement is None:
            return True
        tied = self._by_quality.setdefault(candidate.loss, {})
        if not tied:
            tied[None] = candidate
            return True
        if alone := tied.pop(None, None):
            tied[self._fingerprint(alone.pattern)] = alone
        fingerprint = self._fingerprint(candidate.pattern)
        if twin := tied.get(fingerprint):
            if twin < candidate:
                return False
            if twin in self.best:
                self.best.remove(twin)
        tied[fingerprint] = candidate
        return True


def _digits(quality: float) -> int:
    return round(-math.log10(TOLERANCE)) - math.floor(math.log10(max(1.0, abs(quality))))
