"""Average linkage in which only adjacent groups merge, and the best level of the hierarchy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from plexmine.core.arrays import Bools, Floats, Longs
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.matrices import link_matrix
from plexmine.core.progress import Progress
from plexmine.measures.components import weak_labels

_MERGES_A_CALL = 64


class Merges(NamedTuple):
    kept: Longs
    gone: Longs
    distance: Floats
    gain: Floats

    def among(self, items: Longs) -> "Merges":
        return self._replace(kept=items[self.kept], gone=items[self.gone])


class _Groups(NamedTuple):
    distances: Floats
    gains: Floats
    adjacent: Bools
    sizes: Floats
    """0 for a group that is gone, whose rows and columns are then out of date."""
    partner: Longs
    nearest: Floats


def linked_merges(distances: Floats, gains: Floats, adjacent: Bools, progress: Progress) -> Merges:
    """Merge the nearest adjacent groups until none are adjacent. The three symmetric matrices are overwritten."""
    size, count = len(distances), 0
    groups = _Groups(distances, gains, adjacent, np.ones(size), np.zeros(size, np.int64), np.empty(size))
    merges = Merges(np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size), np.empty(size))
    while (made := _merge_some(groups, merges, count)) > count:
        progress.advance(made - count)
        count = made
    return Merges._make(column[:count] for column in merges)


def best_cut(parts: Sequence[Merges], size: int) -> Longs:
    """The labels of the level that has gained most, had these unconnected parts been merged side by side."""
    if not parts:
        return np.arange(size)
    merges = Merges._make(map(np.concatenate, zip(*parts, strict=True)))
    # A merge can bring nearer groups into touch, and those wait for it.
    order = np.argsort(np.concatenate([np.maximum.accumulate(part.distance) for part in parts]), kind="stable")
    made = order[: np.r_[0, merges.gain[order].cumsum()].argmax()]
    kept, gone = (ends[made].astype(np.int32) for ends in (merges.kept, merges.gone))
    return weak_labels(link_matrix(size, kept, gone, None, symmetric=True)).astype(np.int64)


@lean_kernel
def _merge_some(groups: _Groups, merges: Merges, count: int) -> int:
    if count == 0:
        for group in range(len(groups.sizes)):
            _find_partner(groups, group)
    for index in range(count, count + _MERGES_A_CALL):
        kept = 0
        for group in range(len(groups.sizes)):
            if groups.nearest[group] < groups.nearest[kept]:
                kept = group
        if groups.nearest[kept] == np.inf:
            return index
        gone = groups.partner[kept]
        merges.kept[index], merges.gone[index] = kept, gone
        merges.distance[index], merges.gain[index] = groups.nearest[kept], groups.gains[kept, gone]
        _merge(groups, kept, gone)
    return count + _MERGES_A_CALL


@lean_step
def _merge(groups: _Groups, kept: int, gone: int) -> None:
    distances, gains, adjacent, sizes, partner, nearest = groups
    ours, theirs = sizes[kept], sizes[gone]
    sizes[kept], sizes[gone], nearest[gone] = ours + theirs, 0, np.inf
    for other in range(len(sizes)):
        if sizes[other] == 0 or other == kept:
            continue
        mean = (ours * distances[kept, other] + theirs * distances[gone, other]) / (ours + theirs)
        distances[kept, other] = distances[other, kept] = mean
        gains[kept, other] = gains[other, kept] = gains[kept, other] + gains[gone, other]
        if adjacent[kept, other] or adjacent[gone, other]:
            adjacent[kept, other] = adjacent[other, kept] = True
            if mean < nearest[other]:
                partner[other], nearest[other] = kept, mean
            elif partner[other] == kept or partner[other] == gone:
                _find_partner(groups, other)
    _find_partner(groups, kept)


@lean_step
def _find_partner(groups: _Groups, group: int) -> None:
    partner, nearest = 0, np.inf
    for other in range(len(groups.sizes)):
        if groups.adjacent[group, other] and groups.sizes[other] > 0 and groups.distances[group, other] < nearest:
            partner, nearest = other, groups.distances[group, other]
    groups.partner[group], groups.nearest[group] = partner, nearest
