"""COMODO's kernels: scoring all refinements of a description in one pass over its edge masks."""

from typing import Any, NamedTuple

import numpy as np

from plexmine.core.arrays import Floats, Ints, Longs
from plexmine.core.kernels import lean_kernel, lean_step, popcount
from plexmine.patterns.community_qualities import (
    ENTRIES,
    INNER_ENDS,
    MODULARITY,
    SIZE,
    Measure,
    count_ends,
    estimate_from_costs,
    keep_least,
    member_cost,
    modularity_estimate,
    quality_of,
)
from plexmine.patterns.edge_masks import Masks, entries_before, project
from plexmine.patterns.walk import LEVEL, Bar, Rules, Walk, descend, needed, next_branch, offer, set_estimate

# The work of a branch apart from its entries, in entries.
_BRANCH_WORK = 20


class Scratch(NamedTuple):
    tally: Longs
    """All zero between branches."""
    touched: Ints
    least_costs: Floats
    listed_start: Ints
    """By level and item, as is `listed_stop`: the bounds of its occurrences."""
    listed_stop: Ints
    used: Longs
    """By level: the first free row and entry in the lane's stack of masks."""


def new_scratch(measure: Measure, items: int, levels: int) -> Scratch:
    start, stop = np.zeros((2, levels, items), np.int32)
    least_costs = np.empty(min(measure.min_size, len(measure.degree)))
    tally, used = np.zeros((items + 1, 6), np.int64), np.zeros((levels, 2), np.int64)
    return Scratch(tally, np.empty(items + 1, np.int32), least_costs, start, stop, used)


@lean_kernel
def take_turn(
    root: Masks, stack: Masks, measure: Measure, scratch: Scratch, walk: Walk, rules: Rules, bar: Bar, work: int
) -> tuple[int, int]:
    """Carry the walk on. Returns the work left and, if the stack is too small to go on, the size that it needs.

    With no work to spend, it scores the first level; one kernel does both so that they are compiled once.
    """
    while True:
        masks, first_row, stop_row, first_entry = root, 0, len(root.node), 0
        if work > 0:
            item = next_branch(walk, bar)
            if item < 0:
                return 0, 0
            level = walk.counters[LEVEL]
            source = stack if level else root
            start, stop = scratch.listed_start[level, item], scratch.listed_stop[level, item]
            first_row, first_entry = scratch.used[level, 0], scratch.used[level, 1]
            entries = entries_before(source, start, stop)
            if first_entry + entries >= len(stack.item):
                return work, first_entry + entries + 1
            descend(walk, item)
            estimates, goal = walk.estimate[level], needed(bar, level + 2)
            stop_row, stop_entry = project(source, start, stop, estimates, goal, stack, first_row, first_entry)
            scratch.used[level + 1, 0], scratch.used[level + 1, 1] = stop_row, stop_entry
            masks = stack
            work -= entries + stop - start + _BRANCH_WORK
        touched = tally_rows(masks, first_row, stop_row, measure, scratch)
        _offer_all(masks, first_row, stop_row, first_entry, touched, measure, scratch, walk, rules, bar)
        if work <= 0:
            return 0, 0


@lean_step
def tally_rows(masks: Masks, first_row: int, stop_row: int, measure: Measure, scratch: Scratch) -> int:
    """Count each item's community in these rows. Returns how many items were met, which are in `scratch.touched`."""
    touched = 0
    for row in range(first_row, stop_row):
        node = masks.node[row]
        degree = measure.degree[node]
        share_of_one = measure.whole_share / degree
        for entry in range(np.uint32(masks.first[row]), np.uint32(masks.stop[row])):
            item = np.uint32(masks.item[entry])
            scratch.touched[np.uint64(touched)] = item
            touched += scratch.tally[item, ENTRIES] == 0
            count_ends(scratch.tally, item, node, popcount(masks.mask[entry]), degree, share_of_one)
    return touched


@lean_step
def _offer_all(
    masks: Masks,
    first_row: int,
    stop_row: int,
    first_entry: int,
    touched: int,
    measure: Measure,
    scratch: Scratch,
    walk: Walk,
    rules: Rules,
    bar: Bar,
) -> None:
    level, tally = walk.counters[LEVEL], scratch.tally
    start, stop = scratch.listed_start[level], scratch.listed_stop[level]
    free, goal = first_entry, needed(bar, level + 2)
    for place in range(touched):
        item: Any = np.int64(scratch.touched[place])  # or the steps would compile again for 32 bits
        support = tally[item, INNER_ENDS] if tally[item, SIZE] >= measure.min_size else 0
        is_open = offer(walk, rules, bar, item, quality_of(measure, tally, item), support)
        if is_open and measure.quality == MODULARITY:
            set_estimate(walk, rules, bar, item, modularity_estimate(measure, support))
            is_open = walk.estimate[level, item] > goal
        start[item] = stop[item] = -1
        # The first level's lists also serve to look single descriptions up.
        if is_open or (level == 0 and support > 0):
            start[item] = stop[item] = free
            free += tally[item, ENTRIES]
        for column in range(tally.shape[1]):
            tally[item, column] = 0
    if free == first_entry:
        return
    list_occurrences(masks, first_row, stop_row, stop)
    if measure.quality != MODULARITY and level + 1 < rules.max_length:
        for place in range(touched):
            item = np.int64(scratch.touched[place])
            if start[item] >= 0:
                estimate = _estimate(masks, start[item], stop[item], measure, scratch.least_costs, goal)
                set_estimate(walk, rules, bar, item, estimate)


@lean_step
def list_occurrences(masks: Masks, first_row: int, stop_row: int, free: Ints) -> None:
    for row in range(first_row, stop_row):
        for entry in range(np.uint32(masks.first[row]), np.uint32(masks.stop[row])):
            item = np.uint32(masks.item[entry])
            if free[item] >= 0:
                position = np.uint32(free[item])
                masks.listed_row[position], masks.listed_entry[position] = row, entry
                free[item] += 1


@lean_step
def _estimate(masks: Masks, start: int, stop: int, measure: Measure, least_costs: Floats, goal: float) -> float:
    find_least_costs(masks, start, stop, measure, least_costs, goal)
    total = 0.0
    for cost in least_costs:
        total += cost
    return estimate_from_costs(measure, total)


@lean_step
def find_least_costs(masks: Masks, start: int, stop: int, measure: Measure, least_costs: Floats, goal: float) -> None:
    """Among the members in these occurrences. Places that are left over hold infinity."""
    for position in range(len(least_costs)):
        least_costs[position] = np.inf
    inner_ends = 0
    for position in range(start, stop):
        node = masks.node[masks.listed_row[position]]
        inner_ends += popcount(masks.mask[masks.listed_entry[position]])
        if position + 1 == stop or masks.node[masks.listed_row[position + 1]] != node:
            keep_least(least_costs, member_cost(measure, inner_ends, measure.degree[node], goal))
            inner_ends = 0


@lean_kernel
def look_up(root: Masks, start: int, stop: int, pattern: Ints, measure: Measure, tally: Longs, members: Ints) -> float:
    """The quality of one description, from the occurrences of its last item. Fills `members` and row 0 of `tally`."""
    for position in range(start, stop):
        row, edges, matched = root.listed_row[position], ~np.uint64(0), 0
        for entry in range(root.first[row], root.listed_entry[position] + 1):
            if root.item[entry] == pattern[matched]:
                edges &= root.mask[entry]
                matched += 1
        if matched == len(pattern) and edges:
            node = root.node[row]
            degree = measure.degree[node]
            count_ends(tally, np.uint32(0), node, popcount(edges), degree, measure.whole_share / degree)
            members[tally[0, SIZE] - 1] = node
    return quality_of(measure, tally, 0)
