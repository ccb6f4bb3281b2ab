"""Described communities on shards. A shard has some nodes with all their edges, so its tallies add up."""

from functools import partial
from typing import Any

import numpy as np

from plexmine.core.arrays import Floats, Ints, Longs
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.shards import Shards
from plexmine.patterns.community_kernels import Scratch, find_least_costs, list_occurrences, new_scratch, tally_rows
from plexmine.patterns.community_qualities import (
    ENTRIES,
    INNER_ENDS,
    MODULARITY,
    SIZE,
    Measure,
    estimate_from_costs,
    modularity_estimate,
    quality_of,
)
from plexmine.patterns.community_space import CommunitySpace
from plexmine.patterns.edge_masks import Masks, empty_masks, project
from plexmine.patterns.sharded.space import ShardedSpace
from plexmine.patterns.sharded.tallies import Asked, Tallies, merged, position_of, room_for
from plexmine.patterns.subgroup.space import Scores

# An estimate needs the `min_size` least costs. Past so many, the last one known stands in for the others.
_MOST_COSTS = 16


class CommunityShard(CommunitySpace):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        _list_root(self._root, self.measure, self._first_level)

    def tallies(self, asked: Asked, costs: int, goal: float) -> Tallies:
        """With so many least costs as figures."""
        levels, first = asked.paths.shape[1], self._first_level
        scratch = new_scratch(self.measure, len(self.family), levels + 1)
        scratch.listed_start[0], scratch.listed_stop[0] = first.listed_start, first.listed_stop
        occurrences = (first.listed_stop - first.listed_start)[0, asked.paths[:, :1]].max(initial=0)
        stack = empty_masks(
            levels * int(occurrences) + 1, levels * min(int(occurrences) * self.longest, len(self._root.item)) + 1
        )
        is_wanted = np.zeros(len(self.family))
        is_wanted[asked.paths] = is_wanted[asked.items] = 1
        tallies = room_for(asked, ENTRIES, costs)
        return tallies.first(_tally_asked(self._root, stack, self.measure, scratch, asked, is_wanted, goal, tallies))


class ShardedCommunities(ShardedSpace):
    def __init__(self, parts: Shards[CommunityShard], family: Ints, measure: Measure) -> None:
        super().__init__(parts, family, parts.total(lambda part: part.longest, max))
        self._measure = measure

    def width(self, estimates: bool) -> int:
        return 1 + ENTRIES + self._costs(estimates)

    def refinements(self, asked: Asked, estimates: bool, goal: float) -> tuple[Longs, Scores]:
        costs = self._costs(estimates)
        keys, counts, least = self.parts.total(lambda part: part.tallies(asked, costs, goal), partial(merged, _least))
        total = np.full(len(keys), -np.inf)
        if costs:
            least = np.where(counts[:, SIZE, None] >= costs, least, 0.0)  # the others are too small anyway
            total = least.sum(axis=1) + (self._measure.min_size - costs) * least.max(axis=1)
        scores = Scores(np.empty(len(keys), np.int64), np.empty(len(keys)), np.empty(len(keys)))
        _score(self._measure, counts, total, scores)
        return keys, scores

    def _costs(self, estimates: bool) -> int:
        return min(self._measure.min_size, _MOST_COSTS) if estimates and self._measure.quality != MODULARITY else 0


def _least(first: Tallies, second: Tallies) -> Floats:
    return np.sort(np.hstack([first.figures, second.figures]), axis=1)[:, : first.figures.shape[1]]


@lean_kernel
def _score(measure: Measure, tally: Longs, least_costs: Floats, scores: Scores) -> None:
    for row in range(len(tally)):
        support = tally[row, INNER_ENDS] if tally[row, SIZE] >= measure.min_size else 0
        scores.size[row], scores.quality[row] = support, quality_of(measure, tally, row)
        if measure.quality == MODULARITY:
            scores.estimate[row] = modularity_estimate(measure, support)
        else:
            scores.estimate[row] = estimate_from_costs(measure, least_costs[row])


@lean_kernel
def _list_root(root: Masks, measure: Measure, scratch: Scratch) -> None:
    touched = tally_rows(root, 0, len(root.node), measure, scratch)
    _list(root, 0, len(root.node), 0, touched, scratch, 0)
    _clear(scratch, touched)


@lean_kernel
def _tally_asked(
    root: Masks,
    stack: Masks,
    measure: Measure,
    scratch: Scratch,
    asked: Asked,
    is_wanted: Floats,
    goal: float,
    tallies: Tallies,
) -> int:
    """Returns how many rows it filled. The projections that a request shares with the one before are kept."""
    count, levels = 0, asked.paths.shape[1]
    for request in range(len(asked.paths)):
        path, kept = asked.paths[request], 0
        while request and kept < levels - 1 and path[kept] == asked.paths[request - 1, kept]:
            kept += 1
        masks, touched = root, 0 if levels else tally_rows(root, 0, len(root.node), measure, scratch)
        for level in range(kept, levels):
            _clear(scratch, touched)
            start, stop = scratch.listed_start[level, path[level]], scratch.listed_stop[level, path[level]]
            row, entry = scratch.used[level, 0], scratch.used[level, 1]
            stop_row, stop_entry = project(stack if level else root, start, stop, is_wanted, 0.0, stack, row, entry)
            scratch.used[level + 1, 0], scratch.used[level + 1, 1] = stop_row, stop_entry
            masks, touched = stack, tally_rows(stack, row, stop_row, measure, scratch)
            if level + 1 < levels:
                for item in range(path[level]):
                    scratch.listed_start[level + 1, item] = scratch.listed_stop[level + 1, item] = 0
            if level + 1 < levels or tallies.figures.shape[1]:
                _list(stack, row, stop_row, entry, touched, scratch, level + 1)
        for item in scratch.touched[:touched]:
            position = position_of(asked, request, item)
            if position >= 0:
                tallies.keys[count] = request * len(asked.items) + position
                for column in range(ENTRIES):
                    tallies.counts[count, column] = scratch.tally[item, column]
                if tallies.figures.shape[1]:
                    start, stop = scratch.listed_start[levels, item], scratch.listed_stop[levels, item]
                    find_least_costs(masks, start, stop, measure, tallies.figures[count], goal)
                count += 1
        _clear(scratch, touched)
    return count


@lean_step
def _list(masks: Masks, row: int, stop_row: int, entry: int, touched: int, scratch: Scratch, level: int) -> None:
    for item in scratch.touched[:touched]:
        scratch.listed_start[level, item] = scratch.listed_stop[level, item] = entry
        entry += scratch.tally[item, ENTRIES]
    list_occurrences(masks, row, stop_row, scratch.listed_stop[level])


@lean_step
def _clear(scratch: Scratch, touched: int) -> None:
    for item in scratch.touched[:touched]:
        for column in range(scratch.tally.shape[1]):
            scratch.tally[item, column] = 0
