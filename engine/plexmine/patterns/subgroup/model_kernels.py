"""Fitting a model to a subgroup, and how far it is from the reference's.

As in GP-growth, a model is read from a summary that merges. The complement's summary is what has to be merged with the
subgroup's to give the population's, so it costs no pass over the rows. Logistic regression has no such summary.
"""

import math
from typing import NamedTuple

import numpy as np

from plexmine.core.arrays import Floats, Words
from plexmine.core.kernels import lean_step, trailing_zeros
from plexmine.patterns.subgroup.covers import ONE, Frame
from plexmine.patterns.subgroup.logistic import fit_logistic, invert
from plexmine.patterns.subgroup.mean_kernels import entropy

MEAN, VARIANCE, CORRELATION, SLOPE, LOGISTIC = range(5)
TEST, DIFFERENCE, ENTROPY = range(3)
# The rows of the scratch array; matrices follow them.
SUBGROUP, REFERENCE, STATISTIC, FIRST_MATRIX = range(4)

_NEGLIGIBLE = 1e-9


class ModelMeasure(NamedTuple):
    min_size: int
    model: int
    quality: int
    complement: bool
    rows: int
    """Of the population, even where `data` is that of a shard."""
    data: Floats
    """A row for each row, with mean 0 and variance 1 in each column but a logistic model's outcome."""
    comoments: Floats
    """The population's sums of products of two columns."""
    metric: Floats
    """The squared distance of two models is the quadratic form of this matrix in their difference."""
    population: Floats
    """Its parameters, for a logistic model."""


class LogisticMeasure(ModelMeasure):
    """A type of its own, so that each kind of model compiles only its own code."""


class Summary(NamedTuple):
    """Of two columns: their means, and the sums of products of the distances from those."""

    size: int
    x: float
    y: float
    xx: float
    xy: float
    yy: float


def scratch_shape(measure: ModelMeasure) -> tuple[int, int]:
    width = measure.data.shape[1]
    return FIRST_MATRIX + 2 * (width + 1), width


@lean_step
def assess_summaries(
    measure: ModelMeasure, frame: Frame, mask: Words, bits: Words, needed: float, refinable: bool, scratch: Floats
) -> tuple[int, float, float]:
    """The size and quality of the rows in both `mask` and `bits`, and an estimate that rules nothing out."""
    width = measure.data.shape[1]
    size, statistic = 0, np.nan
    for x in range(0, width, 2):
        own = summarise(measure.data, frame, mask, bits, x, min(x + 1, width - 1))
        size = own.size
        if size < measure.min_size:
            return 0, -np.inf, -np.inf
        statistic = fit_pair(measure, own, x, scratch)
    return size, summary_quality(measure, size, statistic, scratch), np.inf


@lean_step
def fit_pair(measure: ModelMeasure, own: Summary, x: int, scratch: Floats) -> float:
    """Put the parameters from column x and the next into `scratch`. Returns the statistic, except for means."""
    y = min(x + 1, measure.data.shape[1] - 1)
    other = Summary(measure.rows, 0.0, 0.0, measure.comoments[x, x], measure.comoments[x, y], measure.comoments[y, y])
    if measure.complement:
        other = _without(other, own)
    if measure.model == MEAN:
        scratch[SUBGROUP, x], scratch[SUBGROUP, y] = own.x, own.y
        scratch[REFERENCE, x], scratch[REFERENCE, y] = other.x, other.y
        return np.nan
    scratch[SUBGROUP, 0], scratch[REFERENCE, 0], statistic = _compare(measure, own, other)
    return statistic


@lean_step
def summary_quality(measure: ModelMeasure, size: int, statistic: float, scratch: Floats) -> float:
    if measure.model == MEAN:
        error = math.sqrt(1 / size + measure.complement / max(measure.rows - size, 1))
        statistic = _distance(measure.metric, scratch) / error
    return _quality(measure, size, statistic, scratch)


@lean_step
def assess_logistic(
    measure: ModelMeasure, frame: Frame, mask: Words, bits: Words, needed: float, refinable: bool, scratch: Floats
) -> tuple[int, float, float]:
    width = measure.data.shape[1]
    own, other = scratch[FIRST_MATRIX : FIRST_MATRIX + width + 1], scratch[FIRST_MATRIX + width + 1 :]
    for column in range(width):
        scratch[SUBGROUP, column] = scratch[REFERENCE, column] = measure.population[column]
    size, fits = fit_logistic(measure.data, frame.rows, mask, bits, False, measure.min_size, scratch[SUBGROUP], own)
    if size < measure.min_size:
        return 0, -np.inf, -np.inf
    if fits and measure.complement:
        fits = fit_logistic(measure.data, frame.rows, mask, bits, True, measure.min_size, scratch[REFERENCE], other)[1]
    return size, logistic_quality(measure, size, scratch) if fits else -np.inf, np.inf


@lean_step
def logistic_quality(measure: ModelMeasure, size: int, scratch: Floats) -> float:
    """From the weights and covariances in `scratch`."""
    width = measure.data.shape[1]
    own, other = scratch[FIRST_MATRIX : FIRST_MATRIX + width + 1], scratch[FIRST_MATRIX + width + 1 :]
    for row in range(width if measure.complement else 0):
        for column in range(width):
            own[row, column] += other[row, column]
    # Wald's test of the slopes, which leaves the intercept in the last place free.
    if not invert(own, width - 1):
        return -np.inf
    return _quality(measure, size, _distance(own[: width - 1], scratch), scratch)


@lean_step
def summarise(data: Floats, frame: Frame, mask: Words, bits: Words, x: int, y: int) -> Summary:
    # Measured from the first member, squares keep their precision however far the subgroup lies from the rest.
    size, from_x, from_y = 0, 0.0, 0.0
    sum_x = sum_y = xx = xy = yy = 0.0
    for word in range(len(bits)):
        left = mask[word] & bits[word]
        while left:
            row = np.uint32(frame.rows[np.uint64(64 * word + trailing_zeros(left))])
            left &= left - ONE
            if size == 0:
                from_x, from_y = data[row, x], data[row, y]
            dx, dy = data[row, np.uint32(x)] - from_x, data[row, np.uint32(y)] - from_y
            size, sum_x, sum_y = size + 1, sum_x + dx, sum_y + dy
            xx, xy, yy = xx + dx * dx, xy + dx * dy, yy + dy * dy
    dx, dy = sum_x / max(size, 1), sum_y / max(size, 1)
    return Summary(size, from_x + dx, from_y + dy, xx - sum_x * dx, xy - sum_x * dy, yy - sum_y * dy)


def merged(first: Summary, second: Summary) -> Summary:
    """The pairwise update. Each field may be an array."""
    size = first.size + second.size
    share = second.size / np.maximum(size, 1)
    dx, dy, weight = second.x - first.x, second.y - first.y, share * first.size
    xx, xy = first.xx + second.xx + weight * dx * dx, first.xy + second.xy + weight * dx * dy
    return Summary(size, first.x + share * dx, first.y + share * dy, xx, xy, first.yy + second.yy + weight * dy * dy)


@lean_step
def _without(whole: Summary, part: Summary) -> Summary:
    """`merged`, solved for one of the two."""
    size = whole.size - part.size
    ratio = part.size / max(size, 1)
    dx, dy, weight = part.x - whole.x, part.y - whole.y, ratio * whole.size
    xx, yy = whole.xx - part.xx - weight * dx * dx, whole.yy - part.yy - weight * dy * dy
    # What is left of a constant column is rounding.
    xx, yy = xx * (xx > 1e-11 * whole.xx), yy * (yy > 1e-11 * whole.yy)
    return Summary(size, whole.x - ratio * dx, whole.y - ratio * dy, xx, whole.xy - part.xy - weight * dx * dy, yy)


@lean_step
def _compare(measure: ModelMeasure, own: Summary, other: Summary) -> tuple[float, float, float]:
    """Both parameters, and a statistic that is about normal if they are the same. NaN where they are not defined."""
    model, smaller = measure.model, min(own.size, other.size)
    if model == VARIANCE and smaller > 1:
        first, second = max(own.xx, 0.0) / (own.size - 1), other.xx / (other.size - 1)
        # Paulson's cube roots for the F test, which unlike logarithms can take a variance of 0.
        root, other_root = first ** (1 / 3), second ** (1 / 3)
        spread, other_spread = 2 / (9 * (own.size - 1)), measure.complement * 2 / (9 * (other.size - 1))
        gap = root * (1 - other_spread) - other_root * (1 - spread)
        error = other_spread * root * root + spread * other_root * other_root
    elif model == CORRELATION and smaller > 3 and min(own.xx, own.yy, other.xx, other.yy) > 0:
        first, second = own.xy / math.sqrt(own.xx * own.yy), other.xy / math.sqrt(other.xx * other.yy)
        gap, error = _fisher_z(first) - _fisher_z(second), 1 / (own.size - 3) + measure.complement / (other.size - 3)
    elif model == SLOPE and smaller > 2 and min(own.xx, other.xx) > 0:
        first, second = own.xy / own.xx, other.xy / other.xx
        # The population's error counts too, or a subgroup with a constant y would be infinitely far from it.
        gap, error = first - second, _slope_error(own) + _slope_error(other)
    else:
        return np.nan, np.nan, np.nan
    return first, second, abs(gap) / math.sqrt(error + _NEGLIGIBLE**2)


@lean_step
def _fisher_z(correlation: float) -> float:
    return math.atanh(min(max(correlation, _NEGLIGIBLE - 1), 1 - _NEGLIGIBLE))


@lean_step
def _slope_error(rows: Summary) -> float:
    """The square of the standard error."""
    return max(rows.yy - rows.xy * rows.xy / rows.xx, 0.0) / (rows.size - 2) / rows.xx


@lean_step
def _distance(metric: Floats, scratch: Floats) -> float:
    total = 0.0
    for row in range(len(metric)):
        for column in range(len(metric)):
            first = scratch[SUBGROUP, row] - scratch[REFERENCE, row]
            total += first * metric[row, column] * (scratch[SUBGROUP, column] - scratch[REFERENCE, column])
    return math.sqrt(abs(total))


@lean_step
def _quality(measure: ModelMeasure, size: int, statistic: float, scratch: Floats) -> float:
    rows, distance = measure.rows, _distance(measure.metric, scratch)
    scratch[STATISTIC, 0] = statistic
    if not distance > _NEGLIGIBLE or rows - size < (measure.min_size if measure.complement else 1):
        return -np.inf
    if measure.quality == TEST:
        return statistic
    return distance if measure.quality == DIFFERENCE else distance * entropy(size / rows)
