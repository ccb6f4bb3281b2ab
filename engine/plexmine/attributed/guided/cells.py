"""Nearest neighbours among many points on the unit sphere, by full searches within overlapping cells.

Only the set of neighbours is wanted, not their order or distances, so selecting among single-precision cosines will do.
"""

from collections.abc import Iterator

import numpy as np

from plexmine.attributed.guided.matrices import marks_at, on_sphere
from plexmine.core.arrays import Floats, Ints, Longs
from plexmine.core.threads import map_ranges, map_tasks

MOST_EXACT = 12_000

_CELL = 600
_CELLS_A_POINT = 6
_ROUNDS = 2
_SOURCES_AT_ONCE = 128
_ALIKE_AT_ALL = 1e-6
_CROWDED = 4
"""A cell with so many times the usual points, as equal points make one, is searched in random parts."""


def nearest_on_sphere(places: Floats, k: int, random: np.random.Generator) -> tuple[Ints, Ints]:
    """Pairs from each point to k near ones of positive cosine: the nearest, if there are up to `MOST_EXACT` points."""
    single, everything = places.astype(np.float32), np.arange(len(places), dtype=np.int32)

    def search(task: tuple[Ints, Ints]) -> tuple[Ints, Ints]:
        sources, candidates = task
        columns, own, found = single[candidates].T, np.searchsorted(candidates, sources), []
        for first in range(0, len(sources), _SOURCES_AT_ONCE):
            rows, others = _largest(columns, own[first : first + _SOURCES_AT_ONCE], min(k, len(candidates)))
            found.append((sources[first + rows], candidates[others]))
        ends = np.concatenate(found, axis=1)
        return ends[0], ends[1]

    if len(places) <= MOST_EXACT:
        tasks = [(everything[first : first + _CELL], everything) for first in range(0, len(places), _CELL)]
    else:
        tasks = list(_cells(single, max(_CELL, 4 * k), random))
    sources, targets = zip(*map_tasks(search, tasks, "Finding similar nodes"), strict=True)
    return np.concatenate(sources), np.concatenate(targets)


def _largest(columns: np.ndarray, sources: Longs, k: int) -> tuple[Longs, Longs]:
    """Pairs of a place in `sources` and one of its k nearest columns."""
    cosines = columns[:, sources].T @ columns
    cosines[np.arange(len(sources)), sources] = -1
    # Selecting values is several times as fast as selecting their places.
    least = np.maximum(np.partition(cosines, -k, axis=1)[:, -k], _ALIKE_AT_ALL)
    rows, others = np.divmod(np.flatnonzero(cosines >= least[:, None]), cosines.shape[1])
    if np.bincount(rows).max(initial=0) > k:
        tied = cosines[rows, others] == least[rows]
        order = np.argsort(2 * rows + tied, kind="stable")
        kept = order[np.arange(len(rows)) - np.searchsorted(rows, rows) < k]
        rows, others = rows[kept], others[kept]
    return rows, others


def _cells(places: np.ndarray, size: int, random: np.random.Generator) -> Iterator[tuple[Ints, Ints]]:
    """The points nearest to each centre of k-means, with all that have it among their nearest few centres."""
    count = max(len(places) // size, _CELLS_A_POINT)
    sample = places[random.choice(len(places), min(len(places), 64 * count), replace=False)]
    centres = sample[:count]
    for _ in range(_ROUNDS):
        sums = marks_at(_nearest_centres(sample, centres, 1)[:, 0], count).T @ sample
        centres = on_sphere(sums).astype(np.float32)
    nearest = _nearest_centres(places, centres, _CELLS_A_POINT)
    homes, near = (marks_at(cells.ravel(), count).T.tocsr() for cells in (nearest[:, 0], nearest))
    for cell in range(count):
        members = homes.indices[homes.indptr[cell] : homes.indptr[cell + 1]]
        around = near.indices[near.indptr[cell] : near.indptr[cell + 1]] // _CELLS_A_POINT
        for first in range(0, len(members), _CROWDED * size):
            sources = members[first : first + _CROWDED * size]
            others = random.choice(around, min(len(around), _CROWDED * _CELLS_A_POINT * size), replace=False)
            both = np.sort(np.r_[sources, others]).astype(np.int32)
            yield sources, both[np.diff(both, prepend=-1) > 0]


def _nearest_centres(places: np.ndarray, centres: np.ndarray, count: int) -> Ints:
    def some(first: int, stop: int) -> Ints:
        cosines, nearest = places[first:stop] @ centres.T, np.empty((stop - first, count), np.int32)
        for rank in range(count):
            nearest[:, rank] = cosines.argmax(axis=1)
            cosines[np.arange(stop - first), nearest[:, rank]] = -np.inf
        return nearest

    return np.concatenate(map_ranges(some, len(places), 2048))
