"""A cover as a sparse matrix, with a row for each node and a column for each community."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from plexmine.core.arrays import Longs
from plexmine.core.numbering import numbered
from plexmine.core.threads import map_ranges

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def incidence(size: int, positions: Any, labels: Any) -> "csr_array":
    """The matrix of distinct memberships with labels from 0: the node at `positions[i]` is in `labels[i]`."""
    from scipy.sparse import csr_array

    positions, labels = np.asarray(positions, np.int32), np.asarray(labels, np.int32)
    shape = (size, int(labels.max(initial=-1)) + 1)
    return csr_array((np.ones(len(labels), np.int64), (positions, labels)), shape=shape)


def community_numbers(members: pl.DataFrame) -> Longs:
    """For rows of `chaining.memberships`, numbers from 0 by falling size in place of labels of any type."""
    labels = members["community"]
    if not labels.dtype.is_integer():
        labels = labels.rank("dense")
    return numbered(labels.to_numpy())


def stacked(covers: Sequence["csr_array"]) -> "csr_array":
    """One matrix with the communities of all these covers."""
    from scipy.sparse import hstack

    return hstack(covers, format="csr")


def alike_rows(cover: "csr_array") -> tuple[Longs, Longs]:
    """Classes of nodes that are in just the same communities, largest first: each node's, and a node of each."""
    cover = cover.sorted_indices()
    lengths = np.diff(cover.indptr)
    classes, nodes = np.zeros(len(lengths), np.int64), np.arange(len(lengths))
    # Each pass splits the classes by their nodes' next community.
    for place in range(int(lengths.max(initial=0))):
        nodes = nodes[lengths[nodes] > place]
        keys = classes[nodes] * cover.shape[1] + cover.indices[cover.indptr[nodes] + place]
        classes[nodes] = (place * len(lengths)) + pl.Series(keys).rank("dense").to_numpy().astype(np.int64)
    classes = numbered(classes)
    examples = np.empty(int(classes.max(initial=-1)) + 1, np.int64)
    examples[classes] = np.arange(len(classes))
    return classes, examples


def strongest(scores: "csr_array") -> Longs:
    """The column of each row's largest stored entry, the first among equals, or -1 for a row without any."""
    scores = scores.tocsr().sorted_indices()
    lengths, best = np.diff(scores.indptr), np.full(scores.shape[0], -1)
    if scores.nnz:
        firsts = scores.indptr[:-1][lengths > 0]
        largest = np.repeat(np.maximum.reduceat(scores.data, firsts), lengths[lengths > 0])
        best[lengths > 0] = np.minimum.reduceat(
            np.where(scores.data == largest, scores.indices, scores.shape[1]), firsts
        )
    return best


def similar_rows(sets: "csr_array", least: float) -> Longs:
    """Groups of the rows of a 0/1 matrix, chained by a Jaccard index of at least `least`, which is above 0."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    sizes, columns = np.diff(sets.indptr), sets.T.tocsr()

    def alike(first: int, last: int) -> Any:
        shared = (sets[first:last] @ columns).tocoo()
        ends = np.stack([shared.row + first, shared.col])
        return ends[:, shared.data >= (least - 1e-12) * (sizes[ends].sum(axis=0) - shared.data)]

    pairs = np.hstack([np.empty((2, 0), np.int32), *map_ranges(alike, len(sizes), 512, "similar groups")])
    linked = coo_array((np.ones(pairs.shape[1], np.bool_), tuple(pairs)), shape=(len(sizes), len(sizes)))
    return connected_components(linked, directed=False)[1].astype(np.int64)  # type: ignore[no-any-return]
