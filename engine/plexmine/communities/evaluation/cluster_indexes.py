"""The classic indexes of a clustering of points, from distances that are computed a block of rows at a time."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack

from plexmine.communities.covers.incidence import incidence
from plexmine.core.arrays import Floats, Longs
from plexmine.core.threads import libraries_on_one_thread, map_ranges
from plexmine.measures.derived.points import Points

Outcome = TypeVar("Outcome")

_BLOCK = 1_000_000
_FEWEST_ROWS = 16
_MOST_DENSE_MARKS = 64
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
        """`use(some of the rows, their distances to all points)`."""
        squares, ones = self.squares() * (1 - _NOISE), np.ones(len(self.dense))
        left, right = np.column_stack([-2 * self.dense, squares, ones]), np.vstack([self.dense.T, ones, squares])
        holders = self.sparse.T.tocsr()

        def block(first: int, last: int) -> Outcome:
            some = rows[first:last]
            distances = left[some] @ right
            if holders.nnz:
                distances -= (2 * self.sparse[some] @ holders).toarray()
            distances[np.arange(len(some)), some] = 0
            return use(some, np.sqrt(np.maximum(distances, 0, out=distances), out=distances))

        with libraries_on_one_thread():
            return map_ranges(block, len(rows), max(_BLOCK // len(ones), _FEWEST_ROWS), label)


def cluster_indexes(points: Points, labels: Longs, measured: Longs) -> Indexes:
    """For at least two clusters, numbered from 0. Silhouettes and Dunn's index use the `measured` points' distances."""
    order = np.argsort(labels, kind="stable")
    space, sizes = _Space.of(points.some(order.astype(np.int32))), np.bincount(labels)
    with np.errstate(divide="ignore", invalid="ignore"):
        silhouettes, dunn = _by_pairs(space, labels[order], sizes, np.argsort(order)[measured])
        return Indexes(silhouettes, *_by_centres(space, labels[order], sizes), dunn)


def _by_pairs(space: _Space, labels: Longs, sizes: Longs, rows: Longs) -> tuple[Floats, float]:
    bounds = np.concatenate([[0], np.cumsum(sizes)])

    def measure(some: Longs, distances: Floats) -> Floats:
        own = np.arange(len(some)), labels[some]
        sums = np.add.reduceat(distances, bounds[:-1], axis=1)
        inner, means, widest = sums[own] / np.maximum(sizes[own[1]] - 1, 1), sums / sizes, np.empty(len(some))
        means[own] = np.inf
        for place, label in enumerate(own[1].tolist()):
            fellows = distances[place, bounds[label] : bounds[label + 1]]
            widest[place], fellows[:] = fellows.max(), np.inf
        return np.stack([inner, means.min(axis=1), widest, distances.min(axis=1)])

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
            ratios = (spread[some, None] + spread) / distances
        ratios[np.arange(len(some)), some] = 0
        return ratios.max(axis=1)

    ratios = np.concatenate(centres.each_block(np.arange(count), worst, "centres"))
    return np.divide(between * (size - count), squares.sum() * (count - 1)), ratios.mean()
