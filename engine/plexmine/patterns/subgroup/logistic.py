"""Logistic regression on a subgroup's rows or on all the others, by Newton's method."""

import math

import numpy as np

from plexmine.core.arrays import Floats, Ints, Words
from plexmine.core.kernels import lean_step, popcount, trailing_zeros
from plexmine.patterns.subgroup.covers import ONE

_MOST_STEPS = 30
# The error after a step is about its square.
_LAST_STEP = 1e-5

FITTED, FAILED = -1, -2


@lean_step
def fit_logistic(
    data: Floats, rows: Ints, mask: Words, bits: Words, outside: bool, min_size: int, weights: Floats, room: Floats
) -> tuple[int, bool]:
    """The number of rows, and whether the likelihood has a maximum, which it has not if the classes are separable.

    The outcome is the last column, and the intercept the last of `weights`, which hold a first guess. Their covariance
    matrix is left in `room`.
    """
    size = taken = 0
    for word in range(len(bits)):
        size += popcount(mask[word] & bits[word])
    size = len(data) - size if outside else size
    if size < min_size:
        return size, False
    while taken >= 0:
        derivatives(data, rows, mask, bits, outside, weights, room)
        taken = newton_step(weights, room, taken)
    return size, taken == FITTED


@lean_step
def newton_step(weights: Floats, room: Floats, taken: int) -> int:
    """Improve the weights from their `derivatives`. Returns `FITTED`, `FAILED`, or `taken` for the next call."""
    step = _take_step(weights, room) if invert(room, len(weights)) else np.inf
    if step < _LAST_STEP:
        return FITTED
    # From a poor guess the steps overshoot, which they do not in a second attempt from zero.
    from_guess = taken < _MOST_STEPS
    if step < (2.0 if from_guess else np.inf) and (taken + 1) % _MOST_STEPS:
        return taken + 1
    for row in range(len(weights)):
        weights[row] = 0.0
    return _MOST_STEPS if from_guess else FAILED


@lean_step
def _take_step(weights: Floats, room: Floats) -> float:
    width, longest = len(weights), 0.0
    for row in range(width):
        change = 0.0
        for column in range(width):
            change += room[row, column] * room[width, column]
        weights[row] += change
        longest = max(longest, abs(change))
    return longest


@lean_step
def derivatives(
    data: Floats, rows: Ints, mask: Words, bits: Words, outside: bool, weights: Floats, room: Floats
) -> None:
    """The information matrix, with the gradient as a further row."""
    width = len(weights)
    for row in range(width + 1):
        for column in range(width):
            room[row, column] = 0.0
    passed = 0
    for word in range(len(bits)):
        left = mask[word] & bits[word]
        while left:
            member = rows[64 * word + trailing_zeros(left)]
            left &= left - ONE
            _add_rows(data, passed if outside else member, member if outside else member + 1, weights, room)
            passed = member + 1
    if outside:
        _add_rows(data, passed, len(data), weights, room)
    for row in range(width):
        for column in range(row):
            room[column, row] = room[row, column]


@lean_step
def _add_rows(data: Floats, start: int, stop: int, weights: Floats, room: Floats) -> None:
    last = len(weights) - 1
    for row in range(start, stop):
        values, odds = data[row], weights[last]
        for column in range(last):
            odds += weights[column] * values[column]
        chance = 1 / (1 + math.exp(-odds))
        error, spread = values[last] - chance, chance * (1 - chance)
        for column in range(last):
            room[last + 1, column] += error * values[column]
            room[last, column] += spread * values[column]
            for other in range(column + 1):
                room[column, other] += spread * values[column] * values[other]
        room[last + 1, last] += error
        room[last, last] += spread


@lean_step
def invert(matrix: Floats, width: int) -> bool:
    """Invert the top left corner of a positive definite matrix in place. False if it is all but singular."""
    largest = 0.0
    for pivot in range(width):
        largest = max(largest, matrix[pivot, pivot])
    for pivot in range(width):
        if not matrix[pivot, pivot] > 1e-10 * largest:
            return False
        scale, matrix[pivot, pivot] = 1 / matrix[pivot, pivot], 1.0
        for column in range(width):
            matrix[pivot, column] *= scale
        for row in range(width):
            if row != pivot:
                multiple, matrix[row, pivot] = matrix[row, pivot], 0.0
                for column in range(width):
                    matrix[row, column] -= multiple * matrix[pivot, column]
    return True
