"""From rows of links to a sparse matrix."""

from typing import TYPE_CHECKING

import numpy as np

from plexmine.core.arrays import Floats, Ints, Longs
from plexmine.core.threads import map_tasks

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SHARED_FROM = 200_000


def link_matrix(size: int, sources: Ints, targets: Ints, weights: Floats | None, *, symmetric: bool) -> "csr_array":
    """The matrix of distinct links, with sorted rows. Without weights, every entry is 1."""
    from scipy.sparse import csr_array

    if weights is None:
        matrix = csr_array(_sorted_ones(size, sources, targets, symmetric), shape=(size, size))
        matrix.has_canonical_format = True
        return matrix
    matrix = csr_array((weights, (sources, targets)), shape=(size, size))
    if symmetric:
        matrix = matrix + matrix.T
    matrix.eliminate_zeros()
    return matrix


def _sorted_ones(size: int, sources: Ints, targets: Ints, symmetric: bool) -> tuple[Floats, Ints, Ints | Longs]:
    """With no weight to carry along, an entry is one number, and numpy sorts those in vector registers."""
    codes = np.empty((1 + symmetric, len(sources)), np.int64)
    for half, rows, columns in zip(codes, (sources, targets), (targets, sources), strict=False):
        np.left_shift(rows, 32, out=half, dtype=np.int64, casting="unsafe")
        np.bitwise_or(half, columns, out=half, dtype=np.int64, casting="unsafe")
    entries = codes.ravel()
    if len(entries) < _SHARED_FROM:
        entries.sort()
    else:
        entries.partition(middle := len(entries) // 2)
        map_tasks(np.ndarray.sort, [entries[:middle], entries[middle:]])
    if (repeated := entries[1:] == entries[:-1]).any():
        entries = np.delete(entries, np.flatnonzero(repeated))
    starts = np.searchsorted(entries, np.arange(size + 1, dtype=np.int64) << 32)
    neighbours, ones = entries.astype(np.int32), entries.view(np.float64)
    ones.fill(1)
    return ones, neighbours, starts.astype(np.int32) if len(entries) < 2**31 else starts


def entry_rows(matrix: "csr_array") -> Ints:
    """The row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))
