"""Subgroups as a space for the search, whatever scores them."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numba.extending import overload

from plexmine.core.arrays import Floats, Ints, Longs, Words
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.shards import Shards
from plexmine.core.threads import map_ranges, map_tasks
from plexmine.patterns.items import Items, Pattern
from plexmine.patterns.search import LocalSpace, Space, Turn
from plexmine.patterns.subgroup.covers import (
    Covers,
    Frame,
    add_frequent_item,
    add_rare_items,
    add_rows,
    covers_of,
    list_rows,
    narrow,
    place_of,
    select,
    small_frame,
    word_count,
)
from plexmine.patterns.subgroup.mean_kernels import MeanMeasure, assess_mean
from plexmine.patterns.subgroup.model_kernels import (
    LogisticMeasure,
    ModelMeasure,
    assess_logistic,
    assess_summaries,
    scratch_shape,
)
from plexmine.patterns.walk import LEVEL, Bar, Rules, Walk, descend, needed, new_walk, next_branch, offer, set_estimate

ASSESSORS: dict[type, tuple[Any, int]] = {
    MeanMeasure: (assess_mean, 1),
    ModelMeasure: (assess_summaries, 100),
    LogisticMeasure: (assess_logistic, 5000),
}
"""For each class of measure, the step that scores a subgroup, and about how many bit counts a word of rows costs it."""

_WORDS_PER_TASK = 100_000


class Measure(Protocol):
    """A named tuple of a class in `ASSESSORS`."""

    @property
    def min_size(self) -> int: ...


class Lane(NamedTuple):
    """What one thread works in."""

    small: Frame
    masks: Words
    """Row d has the rows of the walk's first d + 1 items."""
    candidates: Ints
    tally: Ints
    scratch: Floats


class Scores(NamedTuple):
    size: Longs
    """0 if too small."""
    quality: Floats
    estimate: Floats


class _LookUps(NamedTuple):
    """Patterns to score by themselves, a row each."""

    patterns: Ints
    estimates: bool
    scores: Scores


def _look_ups(patterns: Ints, estimates: bool) -> _LookUps:
    count = len(patterns)
    return _LookUps(patterns, estimates, Scores(np.empty(count, np.int64), np.empty(count), np.empty(count)))


_NO_LOOK_UPS = _look_ups(np.empty((0, 1), np.int32), False)
_NO_RULES = Rules(1, 0.0, True, np.empty(0, np.int32))
_NO_TURN = new_walk(_NO_RULES), _NO_RULES, Bar(0.0, 0.0, 0), 0


class ScoringSpace(Space, Protocol):
    """Subgroups on either engine."""

    batch: int
    """How many patterns to score between two looks at the clock."""

    @property
    def parts(self) -> Shards[Any]:
        """A `SubgroupSpace` for each shard of the rows."""

    def scores(self, patterns: Ints) -> Scores: ...

    def fitted(self, patterns: Sequence[Pattern]) -> list[Floats]: ...


class SubgroupSpace(LocalSpace):
    """Its row r is row `order[r]` of the items, and has `values[r]`, or that row of the measure's data."""

    batch = 2000

    def __init__(self, items: Items, measure: Measure, order: Longs, values: Longs) -> None:
        self.family, self.order = items.family, order
        self.longest = len(set(items.family.tolist()))
        self.measure, self.covers = measure, covers_of(items, order, values)
        self._words = len(self.covers.whole.first_value)
        self._rare_rows = int(np.diff(self.covers.item_start).max(initial=0))
        self._effort = ASSESSORS[type(measure)][1]
        self._own_lane = self.new_lane(1, 0)

    def score_first_level(self, walk: Walk, rules: Rules, bar: Bar) -> None:
        singles = np.arange(len(self.family), dtype=np.int32)[:, None]
        _offer_singles(self.scores(singles, estimates=rules.max_length > 1), walk, rules, bar)

    def lane_count(self) -> int:
        return int(np.clip(self._effort * self._words * len(self.family) // 20_000, 4, 32))

    def lane(self, walk: Walk, rules: Rules) -> Turn:
        lane = self.new_lane(rules.max_length, len(self.family))
        return lambda bar, work: _score(
            self.covers, self.measure, lane, _NO_LOOK_UPS, walk, rules, bar, 4 * work // self._effort
        )

    def scores(self, patterns: Ints, *, estimates: bool = False) -> Scores:
        """Of many patterns of one length, a row each."""
        asked = _look_ups(np.ascontiguousarray(patterns), estimates)

        def score(start: int, stop: int) -> None:
            part = Scores._make(each[start:stop] for each in asked.scores)
            own = _LookUps(asked.patterns[start:stop], estimates, part)
            # Making a lane costs more than a few look-ups.
            _score(self.covers, self.measure, self.new_lane(1, 0) if start else self._own_lane, own, *_NO_TURN)

        map_ranges(score, len(patterns), 1 + _WORDS_PER_TASK // (self._words * min(self._effort, 100)))
        return asked.scores

    def quality(self, pattern: Pattern) -> float:
        asked = _look_ups(np.array([pattern], np.int32), False)
        _score(self.covers, self.measure, self._own_lane, asked, *_NO_TURN)
        return float(asked.scores.quality[0])

    def fitted(self, patterns: Sequence[Pattern]) -> list[Floats]:
        """What a model's measure leaves in its scratch array."""
        fits = []
        for pattern in patterns:
            self.quality(pattern)
            fits.append(self._own_lane.scratch.copy())
        return fits

    def members(self, pattern: Sequence[int], lane: Lane | None = None) -> Ints:
        """Threads that ask at once each need a lane."""
        lane, rows = lane or self._own_lane, np.empty(len(self.order), np.int32)
        return rows[: list_rows(self.covers, np.array(pattern, np.int32), lane.small, lane.masks[0], rows)]

    def totals(self, patterns: Sequence[Pattern], values: Floats, weights: Floats) -> Floats:
        """For each pattern, the sum of its rows' weights, and that of their weighted values."""
        sums = map_tasks(lambda each: add_rows(self.members(each, self.new_lane(1, 0)), values, weights), patterns)
        return np.array(sums).reshape(-1, 2)

    def new_lane(self, levels: int, items: int) -> Lane:
        shape = scratch_shape(self.measure) if isinstance(self.measure, ModelMeasure) else (0, 0)
        masks, candidates = np.empty((levels, self._words), np.uint64), np.empty(items, np.int32)
        return Lane(small_frame(self._rare_rows, items), masks, candidates, np.zeros(items, np.int32), np.zeros(shape))


def _assess(*arguments: Any) -> tuple[int, float, float]:
    raise NotImplementedError("Only kernels call this.")


@overload(_assess, jit_options={"_nrt": False, "error_model": "numpy"}, strict=False)  # type: ignore[untyped-decorator]
def _assessor(measure: Any, *others: Any) -> Any:
    return ASSESSORS[measure.instance_class][0]


@lean_kernel
def _offer_singles(scores: Scores, walk: Walk, rules: Rules, bar: Bar) -> None:
    for item in range(len(scores.size)):
        if offer(walk, rules, bar, item, scores.quality[item], scores.size[item]):
            set_estimate(walk, rules, bar, item, scores.estimate[item])


@lean_kernel
def _score(
    covers: Covers, measure: Measure, lane: Lane, asked: _LookUps, walk: Walk, rules: Rules, bar: Bar, work: int
) -> None:
    """Answer the look-ups, and carry the walk on. One kernel does both, so that the measure is compiled only once."""
    patterns, estimates, scores = asked
    for index in range(len(patterns)):
        frame = select(covers, patterns[index], lane.small, lane.masks[0])
        mask = lane.masks[0, : word_count(frame)]
        size, quality, estimate = _assess(measure, frame, mask, mask, -np.inf, estimates, lane.scratch)
        scores.size[index], scores.quality[index], scores.estimate[index] = size, quality, estimate
    while work >= 0:
        branch = next_branch(walk, bar)
        if branch < 0:
            return
        level = walk.counters[LEVEL]
        descend(walk, branch)
        frame = covers.whole if walk.path[0] < covers.frequent else lane.small
        if level == 0:
            select(covers, walk.path[:1], lane.small, lane.masks[0])
        else:
            narrow(frame, branch, lane.masks[level - 1], lane.masks[level])
        mask, refinable = lane.masks[level, : word_count(frame)], level + 2 < rules.max_length
        for item in lane.candidates[: _list_candidates(covers, measure.min_size, lane, walk, rules, bar)]:
            size, quality, estimate = _assess(
                measure, frame, mask, frame.bits[place_of(frame, item)], needed(bar, level + 2), refinable, lane.scratch
            )
            wide: Any = np.int64(item)  # or both steps would compile again for 32 bits
            if offer(walk, rules, bar, wide, quality, size):
                set_estimate(walk, rules, bar, wide, estimate)
            work -= (len(mask) + 50) * (8 if refinable else 1)
        work -= len(mask) + 50


@lean_step
def _list_candidates(covers: Covers, min_size: int, lane: Lane, walk: Walk, rules: Rules, bar: Bar) -> int:
    """The items to add to the path: those below its last whose own branch beside it still has hope."""
    level = walk.counters[LEVEL] - 1
    branch, count = walk.path[level], 0
    is_new_frame = level == 0 and branch >= covers.frequent
    for item in walk.branches[level, : walk.branch_count[level]]:
        if level == 0 and item >= min(branch, covers.frequent):
            break
        if item < branch and _has_hope(walk, rules, bar, item):
            if is_new_frame:
                add_frequent_item(covers, lane.small, item, count)
            lane.candidates[count] = item
            count += 1
    if is_new_frame:
        added = add_rare_items(covers, lane.small, branch, min_size, lane.tally, lane.candidates, count)
        for item in lane.candidates[count:added]:
            if _has_hope(walk, rules, bar, item):
                lane.candidates[count] = item
                count += 1
    return count


@lean_step
def _has_hope(walk: Walk, rules: Rules, bar: Bar, item: int) -> bool:
    level = walk.counters[LEVEL] - 1
    return bool(
        rules.family[item] != rules.family[walk.path[level]] and walk.estimate[level, item] > needed(bar, level + 2)
    )
