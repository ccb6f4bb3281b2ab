"""Ranking by several scores at once, all of them better when higher."""

import numpy as np

from plexmine.core.arrays import Floats, Longs, kernel_array
from plexmine.core.kernels import lean_kernel


def fronts(scores: Floats) -> Longs:
    """For each row: 0 if no other is as good in every score and better in one, 1 if only those of 0 are, and so on."""
    front = np.zeros(len(scores), np.int64)
    _peel(kernel_array(scores, np.float64), kernel_array(np.lexsort(-scores.T), np.int64), front)
    return front


def crowded_order(scores: Floats) -> Longs:
    """The rows by front, and within one those first whose neighbours lie furthest apart (NSGA-II; Deb et al. 2002)."""
    front, room = fronts(scores), np.zeros(len(scores))
    for score in scores.T:
        order = np.lexsort((score, front))
        starts = np.flatnonzero(np.diff(front[order], prepend=-1))
        ends = np.r_[starts[1:], len(order)] - 1
        ranked = score[order]
        spans = (ranked[ends] - ranked[starts])[front[order]]
        gaps = (np.roll(ranked, -1) - np.roll(ranked, 1)) / np.where(spans > 0, spans, 1)
        gaps[starts] = gaps[ends] = np.inf
        room[order] += gaps
    return np.lexsort((-room, front))


@lean_kernel
def _peel(scores: Floats, order: Longs, front: Longs) -> None:
    """In `order`, a row comes after all that beat it. Its front is the one after the last of theirs."""
    for place in range(len(order)):
        row = order[place]
        for earlier in range(place - 1, -1, -1):
            other = order[earlier]
            if front[other] >= front[row]:
                worse = better = 0
                for score in range(scores.shape[1]):
                    worse += scores[other, score] < scores[row, score]
                    better += scores[other, score] > scores[row, score]
                if better and not worse:
                    front[row] = front[other] + 1
