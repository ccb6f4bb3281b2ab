"""Described communities as a space for the search."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from plexmine.core.arrays import Ints, kernel_array
from plexmine.patterns.community_kernels import look_up, new_scratch, take_turn
from plexmine.patterns.community_qualities import INNER_ENDS, SIZE, VOLUME, measure_of
from plexmine.patterns.edge_masks import Masks, edge_masks, empty_masks
from plexmine.patterns.items import Pattern
from plexmine.patterns.search import LocalSpace, Turn
from plexmine.patterns.walk import Bar, Rules, Walk

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_FEWEST_LANES, _MOST_LANES = 4, 32
_SMALL = 2**22


class Community(NamedTuple):
    members: Ints
    inner_ends: int
    volume: int
    quality: float


class CommunitySpace(LocalSpace):
    def __init__(
        self,
        adjacency: "csr_array",
        items_by_node: "csr_array",
        family: Ints,
        quality: str,
        min_size: int,
        whole: tuple[int, int] | None = None,
    ) -> None:
        self.family = family
        self.measure = measure_of(quality, min_size, kernel_array(np.diff(adjacency.indptr), np.int32), whole)
        self._root = edge_masks(adjacency, items_by_node)
        self.longest = int((self._root.stop - self._root.first).max(initial=0))
        self._first_level = new_scratch(self.measure, len(family), 1)

    def score_first_level(self, walk: Walk, rules: Rules, bar: Bar) -> None:
        take_turn(self._root, self._root, self.measure, self._first_level, walk, rules, bar, 0)

    def lane_count(self) -> int:
        """So many that all lanes together take about twice the memory of the first level, unless that is small."""
        occurrences = (self._first_level.listed_stop[0] - self._first_level.listed_start[0]).astype(np.float64)
        # A branch holds the lower items in the rows of its own: about this many, if items are independent.
        largest = (occurrences * np.cumsum(occurrences)).max(initial=0) / len(self._root.node)
        room = max(2 * len(self._root.item), _SMALL)
        return int(np.clip(room // (1 + largest + 4 * len(self.family)), _FEWEST_LANES, _MOST_LANES))

    def lane(self, walk: Walk, rules: Rules) -> Turn:
        scratch = new_scratch(self.measure, len(self.family), rules.max_length)
        scratch.listed_start[0], scratch.listed_stop[0] = self._first_level.listed_start, self._first_level.listed_stop
        stack = empty_masks(0, 0)

        def turn(bar: Bar, work: int) -> None:
            nonlocal stack
            while work:
                work, wanted = take_turn(self._root, stack, self.measure, scratch, walk, rules, bar, work)
                if wanted:
                    stack = _grown(stack, 2 * wanted + 4096)

        return turn

    def community(self, pattern: Pattern) -> Community:
        start, stop = (
            int(bounds[0, pattern[-1]]) for bounds in (self._first_level.listed_start, self._first_level.listed_stop)
        )
        tally, members = np.zeros((1, 6), np.int64), np.empty(stop - start, np.int32)
        quality = look_up(self._root, start, stop, np.array(pattern, np.int32), self.measure, tally, members)
        return Community(members[: tally[0, SIZE]], int(tally[0, INNER_ENDS]), int(tally[0, VOLUME]), quality)

    def quality(self, pattern: Pattern) -> float:
        return self.community(pattern).quality

    def members(self, pattern: Pattern) -> Ints:
        return self.community(pattern).members


def _grown(masks: Masks, size: int) -> Masks:
    larger = empty_masks(size, size)
    for name in Masks._fields:
        old = getattr(masks, name)
        getattr(larger, name)[: len(old)] = old
    return larger
