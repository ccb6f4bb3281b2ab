"""Exhaustive top-k search over conjunctions of selectors, with optimistic estimates.

The first level is shared out among lanes, which take turns of a fixed amount of work and learn the bar between turns.
The number of lanes does not depend on the machine, so even the count of steps is the same at any number of threads.
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import NamedTuple, Protocol, Self

import numpy as np

from plexmine.core.arrays import Ints
from plexmine.core.progress import Progress
from plexmine.core.shards import Held, Shards
from plexmine.core.threads import map_tasks
from plexmine.patterns.items import Pattern
from plexmine.patterns.overlap import EVIDENCE, IN_BOTH, IN_EITHER, Comparer, MemberSets, Relevancy
from plexmine.patterns.ranking import Found, Judge, Ranking, found
from plexmine.patterns.walk import FOUND, STEPS, Bar, Rules, Walk, is_done, new_walk, share_of

# Early turns are short, so that the bar rises before much is searched; later ones take some tens of milliseconds.
_FIRST_TURN, _LONGEST_TURN = 20_000, 4_000_000
_SPARE_FOR_OVERLAP = 8

Turn = Callable[[Bar, int], None]


@dataclass(frozen=True)
class Goal:
    k: int
    max_length: int
    min_improvement: float | None = 0.0
    """None keeps redundant descriptions."""
    max_overlap: float | None = None
    pruning: bool = True
    deadline: float | None = None
    """On the clock of `time.monotonic`."""
    relevancy: Relevancy | None = None


class Outcome(NamedTuple):
    best: list[Found]
    steps: int
    complete: bool


Fill = Callable[[Ranking, Rules, float | None, str], Outcome]
"""Puts descriptions into a ranking, given the rules, a deadline and a label for its progress."""


class Space(Judge, Protocol):
    """The data and the quality of a search."""

    family: Ints
    longest: int
    """No description with more items has a member."""

    def fill(self, ranking: Ranking, rules: Rules, deadline: float | None, label: str) -> Outcome:
        """The exhaustive `Fill`."""

    def comparer(self, goal: Goal) -> Comparer: ...


class LocalSpace(ABC):
    """A space that has its rows at hand, and is searched in lanes."""

    family: Ints
    longest: int

    @abstractmethod
    def score_first_level(self, walk: Walk, rules: Rules, bar: Bar) -> None:
        """Offer each item by itself."""

    @abstractmethod
    def lane_count(self) -> int:
        """How many walks fit into memory side by side."""

    @abstractmethod
    def lane(self, walk: Walk, rules: Rules) -> Turn:
        """A function that carries this walk on for about so many records."""

    @abstractmethod
    def members(self, pattern: Pattern) -> Ints:
        """Its rows, in rising order."""

    @property
    def parts(self) -> Shards[Self]:
        return Held([self])

    def fill(self, ranking: Ranking, rules: Rules, deadline: float | None, label: str) -> Outcome:
        return _fill(self, ranking, rules, deadline, label)

    def comparer(self, goal: Goal) -> Comparer:
        return MemberSets(self, goal.relevancy, counts=goal.max_overlap is not None)

    def fingerprint(self, pattern: Pattern) -> bytes:
        return blake2b(self.members(pattern).tobytes()).digest()

    def foresee(self, candidates: Sequence[Found]) -> None:  # noqa: B027
        pass


def search(space: Space, goal: Goal, label: str = "", fill: Fill | None = None) -> Outcome:
    """Exhaustive, unless another way to `fill` the ranking is given."""
    fill = fill or space.fill
    margin = -np.inf if goal.min_improvement is None else goal.min_improvement
    rules = Rules(max(min(goal.max_length, space.longest), 1), float(margin), goal.pruning, space.family)
    ranking = Ranking(space, goal.k, goal.min_improvement)
    if goal.max_overlap is None and goal.relevancy is None:
        return fill(ranking, rules, goal.deadline, label)

    # One better description can push out two that overlap it, so no bar holds for the final list. Each pass takes the
    # best of those that the chosen ones allow, and choosing goes down that list.
    chosen = _Chosen(space, goal)
    ranking.admits, wanted, steps = chosen.allows, goal.k * _SPARE_FOR_OVERLAP, 0
    while True:
        ranking.restart(wanted)
        outcome = fill(ranking, rules, goal.deadline, label)
        steps += outcome.steps
        space.foresee(outcome.best)
        for candidate in outcome.best:
            if len(chosen.best) < goal.k and chosen.allows(candidate):
                chosen.add(candidate)
        if len(chosen.best) == goal.k or len(outcome.best) < wanted or not outcome.complete:
            return Outcome(sorted(chosen.best), steps, outcome.complete)
        chosen.decided_up_to = outcome.best[-1]


def _fill(space: LocalSpace, ranking: Ranking, rules: Rules, deadline: float | None, label: str) -> Outcome:
    first = new_walk(rules)
    space.score_first_level(first, rules, ranking.bar())
    ranking.consider(_take_found(first))
    branches = int(first.branch_count[0])
    lane_count = min(space.lane_count(), branches)
    own_steps, first.counters[STEPS] = int(first.counters[STEPS]), 0
    walks = [first] if lane_count == 1 else [share_of(first, rules, lane, lane_count) for lane in range(lane_count)]
    lanes = [(walk, space.lane(walk, rules)) for walk in walks]
    work, taken = _FIRST_TURN, 0
    with Progress(label, branches) as progress:
        while lanes and (deadline is None or time.monotonic() < deadline):
            _take_turns([turn for _, turn in lanes], ranking.bar(), work)
            ranking.consider([each for walk, _ in lanes for each in _take_found(walk)])
            lanes = [(walk, turn) for walk, turn in lanes if not is_done(walk)]
            work = min(2 * work, _LONGEST_TURN)
            before, taken = taken, sum(int(walk.cursor[0]) // lane_count for walk in walks)
            progress.advance(taken - before)
    return Outcome(ranking.best, own_steps + sum(int(walk.counters[STEPS]) for walk in walks), not lanes)


def _take_turns(turns: list[Turn], bar: Bar, work: int) -> None:
    map_tasks(lambda turn: turn(bar, work), turns)


def _take_found(walk: Walk) -> Iterator[Found]:
    count, walk.counters[FOUND] = walk.counters[FOUND], 0
    for items, quality in zip(walk.found[:count].tolist(), walk.found_quality[:count].tolist(), strict=True):
        yield found(tuple(reversed(items[: items.index(-1)])), quality)


class _Chosen:
    """Descriptions of which no two have a Jaccard overlap above a limit, and none outdoes another."""

    def __init__(self, space: Space, goal: Goal) -> None:
        self.best: list[Found] = []
        self.decided_up_to: Found | None = None
        self._comparer, self._max_overlap, self._relevancy = space.comparer(goal), goal.max_overlap, goal.relevancy

    def add(self, candidate: Found) -> None:
        self.best.append(candidate)
        self._comparer.add(candidate.pattern)

    def allows(self, candidate: Found) -> bool:
        if not self.best:
            return True
        if self.decided_up_to is not None and candidate <= self.decided_up_to:
            return False
        table = self._comparer.compare(candidate.pattern)
        if self._relevancy and any(map(self._relevancy.rules_out, table[:, EVIDENCE])):
            return False
        return self._max_overlap is None or bool((table[:, IN_BOTH] / table[:, IN_EITHER] <= self._max_overlap).all())
