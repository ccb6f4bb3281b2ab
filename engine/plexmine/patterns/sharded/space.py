"""A space whose rows lie in shards. Each question costs a job, so those that can be foreseen are asked together."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from hashlib import blake2b
from itertools import combinations, islice
from typing import Any

import numpy as np

from plexmine.core.arrays import Floats, Ints, Longs
from plexmine.core.shards import Shards, each_with
from plexmine.patterns.items import Pattern
from plexmine.patterns.overlap import Comparer
from plexmine.patterns.ranking import Found, Ranking
from plexmine.patterns.search import Goal, LocalSpace, Outcome
from plexmine.patterns.sharded.rounds import fill_in_rounds
from plexmine.patterns.sharded.tallies import Asked, asked_patterns
from plexmine.patterns.subgroup.space import Scores
from plexmine.patterns.walk import Rules

_MOST_AT_ONCE = 4096
_MOST_REMEMBERED = 100_000


class ShardedSpace(ABC):
    batch = 100_000

    def __init__(self, parts: Shards[Any], family: Ints, longest: int) -> None:
        self.parts, self.family, self.longest = parts, family, longest
        self.coming: Sequence[Found] = ()
        self._known: dict[Pattern, float] = {}
        self._fingerprints: dict[Pattern, bytes] = {}

    @abstractmethod
    def width(self, estimates: bool) -> int: ...

    @abstractmethod
    def refinements(self, asked: Asked, estimates: bool, goal: float) -> tuple[Longs, Scores]: ...

    def fill(self, ranking: Ranking, rules: Rules, deadline: float | None, label: str) -> Outcome:
        return fill_in_rounds(self, ranking, rules, deadline, label)

    def scores(self, patterns: Ints) -> Scores:
        """Of many patterns of one length, a row each."""
        scores = Scores(np.zeros(len(patterns), np.int64), *np.full((2, len(patterns)), -np.inf))
        asked = asked_patterns(patterns)
        keys, some = self.refinements(asked, False, -np.inf)
        for every, those in zip(scores, some, strict=True):
            every[asked.places(keys)[0]] = those
        return scores

    def foresee(self, candidates: Sequence[Found]) -> None:
        self.coming = candidates

    def quality(self, pattern: Pattern) -> float:
        if pattern not in self._known:
            if len(self._known) > _MOST_REMEMBERED:
                self._known.clear()
            parts = (part for each in self.coming for part in combinations(each.pattern, len(pattern)))
            unknown = islice((part for part in parts if part not in self._known), _MOST_AT_ONCE)
            patterns = sorted({pattern, *unknown}, key=lambda each: each[::-1])
            self._known |= zip(patterns, self.scores(np.array(patterns, np.int32)).quality.tolist(), strict=True)
        return self._known[pattern]

    def fingerprint(self, pattern: Pattern) -> bytes:
        if pattern not in self._fingerprints:
            losses, counts = np.unique([each.loss for each in self.coming], return_counts=True)
            ties = set(losses[counts > 1].tolist())
            patterns = sorted(
                {pattern, *(it.pattern for it in self.coming if it.loss in ties)} - self._fingerprints.keys()
            )
            prints = self.parts.total(lambda part: list(map(part.fingerprint, patterns)), each_with(_of_both))
            self._fingerprints |= zip(patterns, prints, strict=True)
        return self._fingerprints[pattern]

    def comparer(self, goal: Goal) -> Comparer:
        return _ShardedComparer(self, goal)


class _ShardedComparer:
    def __init__(self, space: ShardedSpace, goal: Goal) -> None:
        self._space, self._goal = space, goal
        self._chosen: list[Pattern] = []
        self._tables: dict[Pattern, Floats] = {}

    def add(self, pattern: Pattern) -> None:
        self._chosen.append(pattern)
        self._tables = {}

    def compare(self, pattern: Pattern) -> Floats:
        if pattern not in self._tables:
            coming = [each.pattern for each in self._space.coming]
            patterns = coming[coming.index(pattern) :][:_MOST_AT_ONCE]
            tables = self._space.parts.total(partial(_compare_all, self._goal, self._chosen, patterns))
            self._tables = dict(zip(patterns, tables, strict=True))
        return self._tables[pattern]


def _compare_all(goal: Goal, chosen: list[Pattern], patterns: list[Pattern], part: LocalSpace) -> Floats:
    comparer = part.comparer(goal)
    for pattern in chosen:
        comparer.add(pattern)
    return np.array([comparer.compare(pattern) for pattern in patterns])


def _of_both(first: bytes, second: bytes) -> bytes:
    return blake2b(first + second).digest()
