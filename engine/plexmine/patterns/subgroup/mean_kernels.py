"""The quality of a subgroup's mean, and its tight optimistic estimate.

Values are whole numbers, so sums are exact in any order, and rows come by falling value. Counting bits word by word
then bounds a sum so closely that few subgroups have to be added up row by row.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from plexmine.core.arrays import Floats, Longs, Words
from plexmine.core.kernels import lean_step, popcount, trailing_zeros
from plexmine.patterns.subgroup.covers import ONE, Frame

PLAIN, SQUARED, LIFT, GAIN = range(4)
_WORDS_PER_CHECK = 512
# As a share of their distance from the mean. It is the most by which an estimate of the excess is above the tight one.
_RUN_SPREAD = 1 / 32


class MeanMeasure(NamedTuple):
    """A quality of a subgroup's size and its excess, which is the sum of its values' distances from the mean."""

    min_size: int
    form: int
    rows: int
    factor: Floats
    """By size: what the excess is multiplied with. A shard has no such table."""
    mean: float
    slack: float
    """A mean closer than this to the population's is the same."""
    two_sided: bool
    falls: bool
    """Whether a further row from the other side of the mean always lowers the quality."""
    share: float
    """Of the rows with the higher value, for the gain."""


@lean_step
def assess_mean(
    measure: MeanMeasure, frame: Frame, mask: Words, bits: Words, needed: float, refinable: bool, scratch: Floats
) -> tuple[int, float, float]:
    """The size, quality and optimistic estimate of the rows in both `mask` and `bits`.

    A quality that does not exceed `needed` may come as minus infinity, and if not `refinable`, with size 0.
    """
    size = most = 0
    may_give_up = measure.falls and not (refinable or measure.two_sided) and needed > -np.inf
    for start in range(0, len(bits), _WORDS_PER_CHECK):
        if may_give_up and frame.first_value[start] <= measure.mean and _quality(measure, size, most, 1) <= needed:
            return 0, -np.inf, -np.inf
        stop = min(start + _WORDS_PER_CHECK, len(bits))
        rows, total = _weighted_count(mask[start:stop], bits[start:stop], frame.first_value[start:stop])
        size, most = size + rows, most + total
    if size < measure.min_size:
        return 0, -np.inf, -np.inf
    bound, quality, estimate = _quality(measure, size, most, 1), -np.inf, -np.inf
    if measure.two_sided:
        least = _weighted_count(mask[: len(bits)], bits, frame.last_value)[1]
        bound = max(bound, _quality(measure, size, least, -1))
    if bound > needed:
        total = masked_sum(frame, mask, bits)
        quality = _quality(measure, size, total, -1 if measure.two_sided and total < size * measure.mean else 1)
    if refinable:
        for side in range(1 + measure.two_sided):
            estimate = max(estimate, _best_subset(measure, frame, mask, bits, 1 - 2 * side))
    return size, quality, estimate


@lean_step
def _weighted_count(mask: Words, bits: Words, weight: Longs) -> tuple[int, int]:
    rows = total = 0
    for word in range(len(mask)):
        held = popcount(mask[word] & bits[word])
        rows += held
        total += held * weight[word]
    return rows, total


@lean_step
def masked_sum(frame: Frame, mask: Words, bits: Words) -> int:
    total = 0
    for word in range(len(bits)):
        left = mask[word] & bits[word]
        if frame.first_value[word] == frame.last_value[word]:
            total += popcount(left) * frame.first_value[word]
            continue
        while left:
            total += frame.values[np.uint64(64 * word + trailing_zeros(left))]
            left &= left - ONE
    return total


@lean_step
def _best_subset(measure: MeanMeasure, frame: Frame, mask: Words, bits: Words, side: int) -> float:
    """The best quality of any subset that is large enough: it is some number of the highest rows, or of the lowest.

    A run of words whose values hardly differ is taken at once, as if all its rows had the best of them. Every quality
    is quasi-convex along equal values, so only the run's ends need to be tried.
    """
    size = total = done = 0
    best, width, best_of_word = -np.inf, 1, frame.first_value if side > 0 else frame.last_value
    while done < len(bits):
        width = min(width, len(bits) - done)
        start = done if side > 0 else len(bits) - done - width
        stop = start + width
        value = best_of_word[start if side > 0 else stop - 1]
        lead = side * (value - measure.mean)
        if lead <= 0 and measure.falls and size >= measure.min_size:
            break
        if frame.first_value[start] - frame.last_value[stop - 1] <= _RUN_SPREAD * max(lead, 0):
            rows, added = _weighted_count(mask[start:stop], bits[start:stop], best_of_word[start:stop])
            for taken in (min(max(measure.min_size - size, 0), rows), rows):
                if size + taken >= measure.min_size:
                    best = max(best, _quality(measure, size + taken, total + taken * value, side))
            size, total, done, width = size + rows, total + added, done + width, 2 * width
        elif width > 1:
            width //= 2
        else:
            left, done = mask[start] & bits[start], done + 1
            while left:
                place = trailing_zeros(left) if side > 0 else _highest_bit(left)
                size, total, left = size + 1, total + frame.values[64 * start + place], left ^ (ONE << np.uint64(place))
                if size >= measure.min_size:
                    best = max(best, _quality(measure, size, total, side))
    return best


@lean_step
def _highest_bit(word: np.uint64) -> int:
    for shift in (1, 2, 4, 8, 16, 32):
        word |= word >> np.uint64(shift)
    return popcount(word) - 1


@lean_step
def _quality(measure: MeanMeasure, size: int, total: int, side: int) -> float:
    return quality_with(measure, size, total, side, measure.factor[np.uint64(size)])


@lean_step
def quality_with(measure: MeanMeasure, size: int, total: int, side: int, factor: float) -> float:
    """Minus infinity unless the mean lies on that side."""
    excess = total - size * measure.mean
    if side * excess <= size * measure.slack:
        return -np.inf
    return float(shaped(measure.form, excess * factor, size, measure.rows, measure.share))


@lean_step
def shaped(form: int, scaled_excess: float, size: float, rows: float, share: float) -> Any:
    """The quality, from the excess times the factor of its size."""
    if form == PLAIN:
        return abs(scaled_excess)
    if form == SQUARED:
        return scaled_excess * scaled_excess
    if form == LIFT:
        return 1 + abs(scaled_excess)
    if size >= rows:
        return 0.0
    inside, outside = entropy(share + scaled_excess / size), entropy(share - scaled_excess / (rows - size))
    return entropy(share) - (size * inside + (rows - size) * outside) / rows


@lean_step
def entropy(share: float) -> float:
    """In bits. Rounding must not make a pure subgroup impure."""
    if not 1e-14 < share < 1 - 1e-14:
        return 0.0
    return -share * math.log2(share) - (1 - share) * math.log2(1 - share)
