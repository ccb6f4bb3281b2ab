"""Where MagFit starts. From chances that are merely random, all affinities would come out flat and stay so."""

from typing import TYPE_CHECKING

import numpy as np

from plexmine.core.arrays import Floats

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SMOOTHING_ROUNDS = 30


def attribute_guesses(symmetric: "csr_array", count: int, starts: int, random: np.random.Generator) -> list[Floats]:
    """Chances from the leading eigenvectors, turned so that each is as two-valued as can be, or from the degrees."""
    size, degrees = symmetric.shape[0], symmetric.sum(axis=1)
    if not count:
        return [np.empty((size, 0))]
    scale = 1 / np.sqrt(degrees + degrees.mean())[:, None]
    vectors = random.normal(size=(size, count + 1))
    vectors[:, 0] = degrees * scale[:, 0]
    for _ in range(_SMOOTHING_ROUNDS):
        vectors = _orthonormal(scale * (symmetric @ (scale * vectors)))
    sides = vectors[:, 1:] / np.maximum(degrees[:, None] * scale, scale)
    guesses = []
    for index in range(starts):
        # From all attributes to none start at an eigenvector. The others share the degrees.
        used = round(count * (1 - index / max(starts - 1, 1)))
        columns = _two_sided(sides[:, :used], random)
        spread = np.log1p(degrees) - np.log1p(degrees).mean()
        noisy = spread[:, None] / (spread.std() or 1) + random.normal(size=(size, count - used))
        guesses.append(1 / (1 + np.exp(-np.clip(2 * np.c_[columns, noisy], -4, 4))))
    return guesses


def _orthonormal(vectors: Floats) -> Floats:
    """Gram-Schmidt in numpy's own sums, which unlike BLAS's do not depend on the number of cores."""
    rows = np.array(vectors.T, order="C")
    for index, row in enumerate(rows):
        for earlier in rows[:index]:
            row -= (earlier * row).sum() * earlier
        row /= max(np.sqrt((row * row).sum()), 1e-12)
    return np.ascontiguousarray(rows.T)


def _two_sided(vectors: Floats, random: np.random.Generator) -> Floats:
    """Equally strong attributes have mixed eigenvectors. Turning those towards their own signs parts them."""
    size, count = vectors.shape
    if not count:
        return vectors
    white, turn = (
        _orthonormal(vectors - vectors.mean(axis=0)) * size**0.5,
        _orthonormal(random.normal(size=(count, count))),
    )
    for _ in range(_SMOOTHING_ROUNDS):
        signs = np.sign(np.einsum("ni,ij->nj", white, turn))
        left, _, right = np.linalg.svd(np.einsum("ni,nj->ij", white, signs))
        turn = left @ right
    return np.asarray(np.einsum("ni,ij->nj", white, turn))
