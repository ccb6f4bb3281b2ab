"""The conjunction that does most for a rule's F-measure, by exhaustive search.

Members are counted first, in the few words that hold any. That bounds the measure, and says how many matches are too
many, so counting those stops early: the work follows the size of the community rather than that of the network.
"""

import math
from copy import copy
from typing import NamedTuple, cast

import numpy as np

from plexmine.core.arrays import Floats, Ints, Longs, Words
from plexmine.core.kernels import lean_step, popcount, trailing_zeros
from plexmine.patterns.coding import flags
from plexmine.patterns.items import Items
from plexmine.patterns.subgroup.covers import ONE, Frame
from plexmine.patterns.subgroup.space import ASSESSORS, Scores, SubgroupSpace

_WORDS_PER_CHECK = 64


class TermMeasure(NamedTuple):
    """The F-measure of a rule with one more conjunction: `scale` times its hits, over `base` plus its new matches."""

    min_size: int
    """The fewest members that the conjunction must add."""
    rows: int
    unmatched: Words
    """The rows that the rule does not match so far."""
    missed: Words
    """The members among those, which lie in the words from `first_word` up to `stop_word`."""
    first_word: int
    stop_word: int
    hits: int
    scale: float
    base: float
    floor: float
    """Only a higher F-measure is of interest."""


def bit_set(rows: Ints, total: int) -> Words:
    marked = np.zeros(64 * math.ceil(total / 64), np.bool_)
    marked[rows] = True
    return np.packbits(marked, bitorder="little").view(np.uint64)


def bit_count(bits: Words) -> int:
    return int(np.bitwise_count(bits).sum())


def term_measure(members: Words, matched: Words, rows: int, min_size: int, recall_weight: float) -> TermMeasure:
    """With a `recall_weight` of 1 the measure is F1; a lower one favours precision."""
    missed = members & ~matched
    words = np.flatnonzero(missed)
    first, stop = (int(words[0]), int(words[-1]) + 1) if len(words) else (0, 0)
    base = recall_weight * bit_count(members) + bit_count(matched)
    return TermMeasure(
        min_size, rows, ~matched, missed, first, stop, bit_count(members & matched), 1 + recall_weight, base, 0.0
    )


class TermSpace(SubgroupSpace):
    """The selectors' bit sets are made once, and shared by the searches for all communities."""

    def __init__(self, items: Items, order: Longs) -> None:
        nothing = np.zeros(1, np.uint64)
        super().__init__(items, term_measure(nothing, nothing, 0, 1, 1.0), order, np.zeros(len(order), np.int64))
        covers = self.covers
        has_rare = covers.frequent < len(self.family)
        self._rare = flags(covers.row_items, covers.row_start, len(self.family)) if has_rare else None
        self._hopeful = np.arange(len(self.family))

    def around(self, members: Ints, least: float) -> "TermSpace":
        """For one thread, without the rare items that fewer than `least` of these rows have."""
        own = copy(self)
        own._own_lane = self.new_lane(1, 0)
        if self._rare is not None:
            held = np.bincount(self._rare[members].indices, minlength=len(self.family))
            own._hopeful = np.r_[np.arange(self.covers.frequent), np.flatnonzero(held >= least)]
        return own

    def aim(self, measure: TermMeasure) -> Scores:
        """Search by this measure from now on, and score each item by itself."""
        self.measure = measure
        self._singles = Scores(np.zeros(len(self.family), np.int64), *np.full((2, len(self.family)), -np.inf))
        hopeful = super().scores(self._hopeful[:, None].astype(np.int32), estimates=True)
        for of_all, of_hopeful in zip(self._singles, hopeful, strict=True):
            of_all[self._hopeful] = of_hopeful
        return self._singles

    def raise_floor(self, floor: float) -> int:
        """Returns how many items can still be part of a conjunction above it."""
        self.measure = cast(TermMeasure, self.measure)._replace(floor=floor)
        size, quality, estimate = self._singles
        quality[quality <= floor], size[estimate <= floor], estimate[estimate <= floor] = -np.inf, 0, -np.inf
        return int(np.count_nonzero(size))

    def lane_count(self) -> int:
        return 1  # the communities share the cores

    def scores(self, patterns: Ints, *, estimates: bool = False) -> Scores:
        """Of all items by themselves."""
        return self._singles


@lean_step
def _assess_term(
    measure: TermMeasure, frame: Frame, mask: Words, bits: Words, needed: float, refinable: bool, scratch: Floats
) -> tuple[int, float, float]:
    """The members that the rows in both `mask` and `bits` add, the F-measure, and what it is without their others."""
    is_whole = frame.size[0] == measure.rows
    if is_whole:
        hits, matches = _count(mask, bits, measure.missed, measure.first_word, measure.stop_word), 0
    else:
        hits, matches = _count_by_row(measure, frame, mask, bits)
    numerator, needed = measure.scale * (measure.hits + hits), max(needed, measure.floor)
    estimate = numerator / (measure.base + hits)
    if hits < measure.min_size or estimate <= needed:
        return 0, -np.inf, -np.inf
    for start in range(0, len(bits) * is_whole, _WORDS_PER_CHECK):
        matches += _count(mask, bits, measure.unmatched, start, min(start + _WORDS_PER_CHECK, len(bits)))
        if numerator <= needed * (measure.base + matches):
            break
    quality = numerator / (measure.base + matches)
    return hits, quality if numerator > needed * (measure.base + matches) else -np.inf, estimate


@lean_step
def _count(first: Words, second: Words, third: Words, start: int, stop: int) -> int:
    count = 0
    for word in range(np.uint64(start), np.uint64(stop)):
        count += popcount(first[word] & second[word] & third[word])
    return count


@lean_step
def _count_by_row(measure: TermMeasure, frame: Frame, mask: Words, bits: Words) -> tuple[int, int]:
    hits = matches = 0
    for word in range(len(bits)):
        left = mask[word] & bits[word]
        while left:
            row, left = frame.rows[64 * word + trailing_zeros(left)], left & (left - ONE)
            hits += popcount(measure.missed[row >> 6] >> np.uint64(row & 63) & ONE)
            matches += popcount(measure.unmatched[row >> 6] >> np.uint64(row & 63) & ONE)
    return hits, matches


ASSESSORS[TermMeasure] = (_assess_term, 1)
