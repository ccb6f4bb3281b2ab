"""Nearest neighbours in few dimensions, by a k-d tree.

scipy's tree breaks ties as it happens to meet them, and attributes tie all the time. Here each box knows its earliest
point, so ties go by node order, and a million equal points cost no more than distinct ones.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from plexmine.core.arrays import Floats, Ints, Longs
from plexmine.core.kernels import inlined_step, lean_kernel, lean_step, trailing_zeros
from plexmine.core.lanes import NUMBERS, add, at_most, load, multiply, spread, store
from plexmine.core.threads import map_ranges
from plexmine.measures.derived.points import Points
from plexmine.measures.derived.separation import GRAIN, rounded
from plexmine.measures.similarity.best_pairs import Search, Shortlist, beats, code_of, flush, goes_on, offer, wide

_LEAF = NUMBERS
_DEEPEST = 64


class _Boxes(NamedTuple):
    """Box b's halves are 2b + 1 and 2b + 2."""

    first: Longs
    stop: Longs
    low: Floats
    high: Floats
    earliest: Ints
    least_unknown: Floats


class Tree(NamedTuple):
    order: Ints
    """The points, box by box. The other arrays follow this order, and so do a search's sources."""
    columns: Floats
    """Like `unknown`, each is a leaf too long, so that any leaf can be read as one row of lanes."""
    unknown: Floats
    boxes: _Boxes

    @staticmethod
    def of(points: Points) -> "Tree":
        columns = np.zeros((points.numbers.shape[1] + points.marks.shape[1], points.size + _LEAF))
        np.concatenate([points.numbers.T, points.marks.toarray().T], out=columns[:, : points.size])
        levels = (max(points.size - 1, 0) // _LEAF).bit_length() + 1
        count = 2**levels - 1
        first, stop = np.zeros((2, count), np.int64)
        low, high = np.empty((2, count, len(columns)))
        boxes = _Boxes(first, stop, low, high, np.empty(count, np.int32), np.empty(count))
        tree = Tree(np.arange(points.size, dtype=np.int32), columns, np.pad(points.unknown, (0, _LEAF)), boxes)
        stop[0] = points.size
        for level in range(levels):
            map_ranges(partial(_split, tree, 2**level - 1), 2**level, max(1, (1 << 16 << level) // (points.size + 1)))
        return tree

    def new_search(self, *, later_only: bool) -> Search:
        space = _Space(np.empty(_DEEPEST, np.int64), np.empty(_DEEPEST), np.empty(_LEAF), np.empty(len(self.columns)))
        return lambda some, shortlist: _rank(self, space, some, later_only, shortlist)


class _Space(NamedTuple):
    waiting: Longs
    gaps: Floats
    squares: Floats
    query: Floats


@lean_kernel
def _split(tree: Tree, offset: int, first_box: int, stop_box: int) -> None:
    order, columns, unknown, boxes = tree
    for box in range(offset + first_box, offset + stop_box):
        first, stop = boxes.first[box], boxes.stop[box]
        widest, width = 0, 0.0
        for column in range(len(columns)):
            low, high = np.inf, -np.inf
            for place in range(np.uint64(first), np.uint64(stop)):
                low, high = min(low, columns[column, place]), max(high, columns[column, place])
            boxes.low[box, column], boxes.high[box, column] = low, high
            if high - low > width:
                widest, width = column, high - low
        earliest, least = len(order), np.inf
        for place in range(np.uint64(first), np.uint64(stop)):
            earliest, least = min(earliest, order[place]), min(least, unknown[place])
        boxes.earliest[box], boxes.least_unknown[box] = earliest, least
        if 2 * box + 1 < len(boxes.first):
            middle = (first + stop) >> 1
            _select(tree, widest, first, stop - 1, middle)
            boxes.first[2 * box + 1], boxes.stop[2 * box + 1] = first, middle
            boxes.first[2 * box + 2], boxes.stop[2 * box + 2] = middle, stop


@lean_step
def _select(tree: Tree, column: int, first: int, last: int, middle: int) -> None:
    """Move the points that come first by this column, and then by node, before `middle`."""
    order, columns, unknown, _ = tree
    draw = 1
    while first < last:
        draw = draw * 48271 % 2147483647  # no order of the input then makes for bad pivots
        pivot = first + draw % (last - first + 1)
        value, node = columns[column, pivot], order[pivot]
        left, right = first, last
        while left <= right:
            while columns[column, left] < value or (columns[column, left] == value and order[left] < node):
                left += 1
            while columns[column, right] > value or (columns[column, right] == value and order[right] > node):
                right -= 1
            if left <= right:
                order[left], order[right] = order[right], order[left]
                unknown[left], unknown[right] = unknown[right], unknown[left]
                for each in range(len(columns)):
                    columns[each, left], columns[each, right] = columns[each, right], columns[each, left]
                left, right = left + 1, right - 1
        first, last = (left if middle > right else first), (right if middle < left else last)


@lean_kernel
def _rank(tree: Tree, space: _Space, places: Ints, later_only: bool, shortlist: Shortlist) -> int:
    for done in range(len(places)):
        steps = _search(tree, space, wide(places[done]), later_only, shortlist)
        flush(shortlist)
        if not goes_on(shortlist, steps):
            return done + 1
    return len(places)


@inlined_step
def _search(tree: Tree, space: _Space, place: int, later_only: bool, shortlist: Shortlist) -> int:
    order, columns, unknown, boxes = tree
    waiting, gaps, _, query = space
    source, own, steps = wide(order[place]), unknown[place], 0
    for column in range(len(columns)):
        query[column] = columns[column, place]
    waiting[0], gaps[0], depth = 0, 0.0, 1
    while depth:
        depth -= 1
        box, gap = waiting[depth], gaps[depth]
        while beats(shortlist, -gap, code_of(source, wide(boxes.earliest[box]))):
            if 2 * box + 1 >= len(boxes.first):
                _offer_leaf(tree, space, box, source, own, source if later_only else -1, shortlist)
                steps += _LEAF * len(columns)
                break
            box = 2 * box + 1
            gap, other = _gaps(boxes, box, query, own)
            swapped, farther = other < gap, max(gap, other)
            waiting[depth], gaps[depth] = box + 1 - swapped, farther
            box, gap, depth = box + swapped, min(gap, other), depth + (-farther >= shortlist.bar[0])
    return steps


@inlined_step
def _gaps(boxes: _Boxes, box: int, query: Floats, own: float) -> tuple[float, float]:
    """The least squared distances to this box and the next."""
    left, right, low, high = np.uint64(box), np.uint64(box + 1), boxes.low, boxes.high
    to_left, to_right = own + boxes.least_unknown[left], own + boxes.least_unknown[right]
    for column in range(len(query)):
        value = query[column]
        to_left += (min(max(value, low[left, column]), high[left, column]) - value) ** 2
        to_right += (min(max(value, low[right, column]), high[right, column]) - value) ** 2
    return rounded(to_left), rounded(to_right)


@inlined_step
def _offer_leaf(tree: Tree, space: _Space, box: int, source: int, own: float, after: int, shortlist: Shortlist) -> None:
    order, columns, unknown, boxes = tree
    first, count = boxes.first[box], boxes.stop[box] - boxes.first[box]
    squares = add(spread(own), load(unknown[first:], 0))
    for column in range(len(columns)):
        apart = add(load(columns[column][first:], 0), spread(-space.query[column]))
        squares = add(squares, multiply(apart, apart))
    store(space.squares, 0, squares)
    close = ((1 << count) - 1) & at_most(squares, spread(-shortlist.bar[0] * (1 + GRAIN)))
    while close:
        index = np.uint64(trailing_zeros(np.uint64(close)))
        other = wide(order[np.uint64(first) + index])
        if other != source and other > after:
            offer(shortlist, -rounded(space.squares[index]), code_of(source, other))
        close &= (close - 1) & at_most(squares, spread(-shortlist.bar[0] * (1 + GRAIN)))
