"""The leading eigenvectors of a mode's covariance, which is only ever applied when the mode is large.

A block method, because counts tie often and Lanczos finds one vector of a repeated eigenvalue, and because a stream
has last window's vectors to start from.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import qr
from scipy.sparse import issparse

from plexmine.core.arrays import Floats
from plexmine.core.checks import require_memory

SMALL_MODE = 128
"""Up to this size a dense solver is as quick, and exact."""

_NEGLIGIBLE = 1e-12
_MOST_ROUNDS = 300
_PROBES = 4


class Eigenpairs(NamedTuple):
    values: Floats
    """Falling, and above 0."""
    vectors: Floats


def leading_eigenpairs(
    cells: Any,
    count: int,
    *,
    past: Floats | None = None,
    start: Floats | None = None,
    wanted: int | None = None,
    tolerance: float = 1e-6,
) -> Eigenpairs:
    """Up to `count` eigenpairs of `cells @ cells.T + past @ past.T`, where `cells` is sparse or dense.

    The first `wanted` have residuals within `tolerance` of their values. Directions without energy are left out.
    """
    size, dense_up_to = cells.shape[0], max(SMALL_MODE, 3 * count)
    past = np.zeros((size, 0)) if past is None else past
    columns = cells.shape[1] + past.shape[1]
    if size * count > 10**7:
        require_memory(100 * size * min(count, size), "So many components", "Ask for fewer.")
    if columns < size and columns <= dense_up_to:
        factor = np.hstack([_dense(cells), past]) if past.size else _dense(cells)
        values, mixes = decompose(factor.T @ factor, count)
        return Eigenpairs(values, _polished(factor @ (mixes / np.sqrt(values))))
    if size <= dense_up_to:
        return decompose(_dense(cells @ cells.T) + past @ past.T, count)
    return _iterate(cells, past, start, count, min(wanted or count, count), tolerance)


def decompose(symmetric: Floats, count: int | None = None) -> Eigenpairs:
    """The eigenpairs of a small positive semi-definite matrix, without those that only rounding made."""
    values, vectors = np.linalg.eigh(symmetric)
    kept = np.flatnonzero(values > _NEGLIGIBLE * values.max(initial=0))[::-1][:count]
    return Eigenpairs(values[kept], vectors[:, kept])


def oriented(vectors: Floats) -> Floats:
    """With the sign at which each column's largest entry is positive."""
    return vectors * signs(vectors)


def signs(vectors: Floats) -> Floats:
    rows = np.ascontiguousarray(vectors.T)
    return np.where(rows.max(axis=-1, initial=0) >= -rows.min(axis=-1, initial=0), 1.0, -1.0)


def _iterate(cells: Any, past: Floats, start: Floats | None, count: int, wanted: int, tolerance: float) -> Eigenpairs:
    """Block Lanczos with thick restarts: the space grows by the residuals of its best vectors."""
    transposed, size = cells.T, cells.shape[0]

    def apply(block: Floats) -> Floats:
        product: Floats = cells @ (transposed @ block)
        return product + past @ (past.T @ block) if past.size else product

    space = np.zeros((size, 0)) if start is None else _beyond(np.zeros((size, 0)), start)
    # Random probes find what the start does not touch, such as a group of new members.
    probes = np.random.default_rng(0).uniform(-1, 1, (size, max(count - space.shape[1], 0) + _PROBES))
    for _ in range(2):  # through QR, or the weak directions would drown in the strong
        probes = qr(apply(probes - space @ (space.T @ probes)), mode="economic", check_finite=False)[0]
    space = np.hstack([space, _beyond(space, probes)])
    images = apply(space)
    for _ in range(_MOST_ROUNDS):
        values, mixes = decompose(space.T @ images, 2 * count)
        best, vectors = values[:count], space @ mixes[:, :count]
        residuals = images @ mixes[:, :count] - vectors * best
        open_ = _lengths(residuals) > tolerance * best + _NEGLIGIBLE * best.max(initial=0)
        if not open_[:wanted].any():
            break
        if space.shape[1] + open_.sum() > 3 * count + _PROBES:
            space, images = space @ mixes, images @ mixes
        new = _beyond(space, residuals[:, open_])
        if not new.size:
            break
        space, images = np.hstack([space, new]), np.hstack([images, apply(new)])
    return Eigenpairs(best, vectors)


def _beyond(space: Floats, block: Floats) -> Floats:
    """An orthonormal basis of what `block` adds to the orthonormal `space`."""
    block = block / np.maximum(_lengths(block), np.finfo(float).tiny)
    block -= space @ (space.T @ block)
    values, mixes = decompose(block.T @ block)
    kept = values > _NEGLIGIBLE
    block = block @ (mixes[:, kept] / np.sqrt(values[kept]))
    return _polished(block - space @ (space.T @ block))


def _polished(vectors: Floats) -> Floats:
    """Nearly orthonormal columns made orthonormal to rounding, by Newton's steps."""
    for _ in range(5):
        excess = vectors.T @ vectors - np.eye(vectors.shape[1])
        if np.abs(excess).max(initial=0) < 1e-13:
            break
        vectors = vectors - vectors @ (excess / 2)
    return vectors


def _lengths(block: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.einsum("ij,ij->j", block, block))
    return lengths


def _dense(matrix: Any) -> Floats:
    dense: Floats = matrix.toarray() if issparse(matrix) else matrix
    return dense
