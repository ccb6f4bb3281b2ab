"""The classic indexes of a clustering of points, from distances that are computed a block of rows at a time."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack

from plexmine.communities.incidence import incidence
from plexmine.core.arrays import Adjacency, Floats, Longs, kernel_array
from plexmine.core.kernels import lean_kernel
from plexmine.core.row_scans import entry, row
from plexmine.core.threads import libraries_on_one_thread, map_ranges
from plexmine.measures.derived.points import Points

Outcome = TypeVar("Outcome")

_BLOCK = 100_000
_FEWEST_ROWS = 8
_ROWS_A_TASK, _PAIRS_A_TASK = 256, 50_000_000
_MOST_DENSE_MARKS = 16
# A square that is this small beside its points' squared lengths is a rounding error.
_NOISE = 1e-14


class Indexes(NamedTuple):
    """NaN stands for 0 / 0."""

    silhouettes: Floats
    calinski_harabasz: float
    davies_bouldin: float
    dunn: float


class _Space(NamedTuple):
    dense: Floats
    sparse: csr_array

    @staticmethod
    def of(points: Points) -> "_Space":
        # What is unknown of a point lies along an axis of its own.
        unknown = csr_array(diags_array(np.sqrt(points.unknown)))[:, np.flatnonzero(points.unknown)]
        few = points.marks.shape[1] <= _MOST_DENSE_MARKS
        dense = np.hstack([points.numbers, points.marks.toarray()]) if few else points.numbers
        return _Space(dense - dense.mean(axis=0), unknown if few else hstack([points.marks, unknown], format="csr"))

    def squares(self) -> Floats:
        squares: Floats = np.square(self.dense).sum(axis=1) + self.sparse.power(2).sum(axis=1)
        return squares

    def each_block(self, rows: Longs, use: Callable[[Longs, Floats], Outcome], label: str) -> list[Outcome]:
        """`use(some of the rows, their distances to all points)`. The distances last only until it returns."""
        squares, ones = self.squares() * (1 - _NOISE), np.ones(len(self.dense))
        left, right = np.column_stack([-2 * self.dense, squares, ones]), np.vstack([self.dense.T, ones, squares])
        marks, holders = Adjacency.of(self.sparse), Adjacency.of(self.sparse.T.tocsr())
        height = min(max(_BLOCK // len(ones), _FEWEST_ROWS), _ROWS_A_TASK)

        def blocks(first: int, last: int) -> list[Outcome]:
            room, outcomes = np.empty((height, len(ones))), []
            for some in np.split(kernel_array(rows[first:last], np.int64), range(height, last - first, height)):
                distances = np.matmul(left[some], right, out=room[: len(some)])
                _complete(distances, some, marks, holders)
                outcomes.append(use(some, distances))
            return outcomes

        with libraries_on_one_thread():
            a_task = min(max(_PAIRS_A_TASK // len(ones), height), _ROWS_A_TASK)
            return [each for task in map_ranges(blocks, len(rows), a_task, label) for each in task]


def cluster_indexes(points: Points, labels: Longs, measured: Longs) -> Indexes:
    """For at least two clusters, numbered from 0. Silhouettes and Dunn's index use the `measured` points' distances."""
    order, labels = np.argsort(labels, kind="stable"), kernel_array(labels, np.int64)
    space, sizes = _Space.of(points.some(order.astype(np.int32))), np.bincount(labels)
    with np.errstate(divide="ignore", invalid="ignore"):
        silhouettes, dunn = _by_pairs(space, labels[order], sizes, np.argsort(order)[measured])
        return Indexes(silhouettes, *_by_centres(space, labels[order], sizes), dunn)


def _by_pairs(space: _Space, labels: Longs, sizes: Longs, rows: Longs) -> tuple[Floats, float]:
    bounds = np.concatenate([[0], np.cumsum(sizes)])

    def measure(some: Longs, distances: Floats) -> Floats:
        found = np.empty((4, len(some)))
        _survey(distances, labels[some], bounds, found)
        return found

    inner, nearest, widest, closest = np.hstack(space.each_block(rows, measure, "silhouettes"))
    silhouettes = np.nan_to_num((nearest - inner) / np.maximum(inner, nearest)) * (sizes[labels[rows]] > 1)
    return silhouettes + 0.0, closest.min() / widest.max()


def _by_centres(space: _Space, labels: Longs, sizes: Longs) -> tuple[float, float]:
    count, size = len(sizes), len(labels)
    means = csr_array(incidence(size, np.arange(size), labels).T / sizes[:, None])
    centres = _Space(means @ space.dense, means @ space.sparse)
    entries, lengths = space.sparse.tocoo(), space.squares() + centres.squares()[labels]
    products = (space.dense * centres.dense[labels]).sum(axis=1)
    if entries.nnz:
        products += np.bincount(entries.row, entries.data * centres.sparse[labels[entries.row], entries.col], size)
    squares = np.maximum(lengths * (1 - _NOISE) - 2 * products, 0)
    middle = np.square(space.sparse.sum(axis=0) / size).sum()
    between = max((sizes * (centres.squares() * (1 - _NOISE) - middle)).sum(), 0)
    spread = means @ np.sqrt(squares)

    def worst(some: Longs, distances: Floats) -> Any:
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios = np.divide(spread[some, None] + spread, distances, out=distances)
        ratios[np.arange(len(some)), some] = 0
        return ratios.max(axis=1)

    ratios = np.concatenate(centres.each_block(np.arange(count), worst, "centres"))
    return np.divide(between * (size - count), squares.sum() * (count - 1)), ratios.mean()


@lean_kernel
def _complete(distances: Floats, some: Longs, marks: Adjacency, holders: Adjacency) -> None:
    """Turn squares that lack the products of the sparse columns into distances."""
    for index in range(len(some)):
        line = distances[index]
        for place in row(marks.start, some[index]):
            factor = 2 * marks.weights[place]
            for link in row(holders.start, marks.neighbours[place]):
                line[entry(holders.neighbours, link)] -= factor * holders.weights[link]
        line[some[index]] = 0
        for other in range(len(line)):
            line[other] = np.sqrt(line[other] if line[other] > 0 else 0.0)


@lean_kernel
def _survey(distances: Floats, labels: Longs, bounds: Longs, found: Floats) -> None:
    """For each row the mean distance in its cluster and to the nearest other, the widest in it and the closest out."""
    for index in range(len(labels)):
        line, nearest, closest = distances[index], np.inf, np.inf
        for cluster in range(len(bounds) - 1):
            total, size = 0.0, bounds[cluster + 1] - bounds[cluster]
            if cluster == labels[index]:
                widest = 0.0
                for other in row(bounds, cluster):
                    total, widest = total + line[other], max(widest, line[other])
                found[0, index], found[2, index] = total / max(size - 1, 1), widest
                continue
            for other in row(bounds, cluster):
                total += line[other]
                closest = line[other] if line[other] < closest else closest
            nearest = min(nearest, total / size)
        found[1, index], found[3, index] = nearest, closest
