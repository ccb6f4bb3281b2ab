"""Linking each item to those that the same users like and dislike with it."""

from typing import TYPE_CHECKING

import numpy as np

from plexmine.core.arrays import Adjacency, Floats, Ints
from plexmine.core.checks import require_time
from plexmine.core.kernels import lean_kernel
from plexmine.core.row_scans import entry, row
from plexmine.measures.similarity.best_pairs import Search, Shortlist, best_pairs, code_of, flush, goes_on, offer, wide

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SHRINKAGE = 300
"""A correlation counts half when it rests on this many more users than one."""
SHARPNESS = 1.5

# A bestseller is near everything. If it spoke for all, recommending would cost users times items.
_REACH = 4
_COUNT, _PRODUCT, _OWN_SQUARE, _OTHER_SQUARE = range(4)
# Below this, a residual is what rounding left of an exact fit.
_LEAST_SQUARES = 1e-18
_SECONDS_A_PAIR = 3e-9


def item_graph(residuals: "csr_array", k: int) -> "csr_array":
    """Row j holds the items, at most 4k, that have j among their k most similar by shrunk correlation (Koren 2008)."""
    from scipy.sparse import csr_array

    pairs = float(np.square(np.diff(residuals.indptr), dtype=np.float64).sum())
    alternative = "Leave out the users with the most ratings, or choose method='biases'."
    require_time(_SECONDS_A_PAIR * pairs, "Comparing each two items of a user", alternative)
    by_user, by_item = Adjacency.of(residuals), Adjacency.of(residuals.T.tocsr())
    size = residuals.shape[1]

    def new_search() -> Search:
        sums, touched = np.zeros((size, 4)), np.empty(size + 1, np.int32)
        return lambda items, shortlist: _correlate(by_user, by_item, items, sums, touched, shortlist)

    items = np.arange(size, dtype=np.int32)
    found = best_pairs(new_search, items, min(k, size), floor=0.0, label="Comparing items")
    graph = csr_array((found.scores**SHARPNESS, (found.targets, found.sources)), (size, size))
    for item in np.flatnonzero(np.diff(graph.indptr) > _REACH * k):
        weights = graph.data[graph.indptr[item] : graph.indptr[item + 1]]
        weights[np.argsort(-weights, kind="stable")[_REACH * k :]] = 0
    graph.eliminate_zeros()
    return graph


@lean_kernel
def _correlate(
    by_user: Adjacency, by_item: Adjacency, items: Ints, sums: Floats, touched: Ints, shortlist: Shortlist
) -> int:
    for done in range(len(items)):
        item, count, steps = wide(items[done]), 0, 0
        for rating in row(by_item.start, item):
            user, own = entry(by_item.neighbours, rating), by_item.weights[rating]
            steps += by_user.start[user + 1] - by_user.start[user]
            for link in row(by_user.start, user):
                other, value = entry(by_user.neighbours, link), by_user.weights[link]
                touched[np.uint64(count)] = other
                count += sums[other, _COUNT] == 0
                sums[other, _COUNT] += 1
                sums[other, _PRODUCT] += own * value
                sums[other, _OWN_SQUARE] += own * own
                sums[other, _OTHER_SQUARE] += value * value
        for index in range(count):
            other = entry(touched, index)
            more, squares = sums[other, _COUNT] - 1, sums[other, _OWN_SQUARE] * sums[other, _OTHER_SQUARE]
            if more > 0 and sums[other, _PRODUCT] > 0 and squares > _LEAST_SQUARES and wide(other) != item:
                score = sums[other, _PRODUCT] / np.sqrt(squares) * more / (more + SHRINKAGE)
                offer(shortlist, score, code_of(item, wide(other)))
            for column in range(4):
                sums[other, column] = 0
        flush(shortlist)
        if not goes_on(shortlist, steps):
            return done + 1
    return len(items)
