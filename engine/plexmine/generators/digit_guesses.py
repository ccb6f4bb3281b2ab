"""Which node stands in which row, as the eigenvectors tell it.

Under a 2 × 2 initiator with a heavy diagonal, each digit of the rows splits the nodes into two communities. Swaps
find a few of these splits and then stall. But each split is an eigenvector of the random walk, all with one eigenvalue,
so the leading eigenvectors are the digits up to a rotation. Iterative quantisation (Gong and Lazebnik 2011) undoes it.
"""

from typing import TYPE_CHECKING

import numpy as np

from plexmine.core.arrays import Floats, Longs
from plexmine.core.interrupts import heed_stop

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# A start needs no precision, and a fixed effort also holds on graphs whose eigenvalues nearly tie.
_SWEEPS, _PRODUCTS_A_SWEEP = 12, 10
_RESTARTS, _ROTATIONS, _ROTATED_NODES = 6, 60, 4096
_TRUST_IN_DEGREES = (0, 0.15, 0.3, 0.6)


def loyalty(initiator: Floats) -> float:
    """The correlation of a digit between the ends of an edge, which is that eigenvalue. 0 unless there are two rows."""
    both = initiator + initiator.T
    return float((both.diagonal() / both.sum(axis=1)).sum() - 1) if len(both) == 2 else 0.0


def digits_show(links: "csr_array", initiator: Floats) -> bool:
    """Whether they stand out from the noise, by the bound of Kesten and Stigum. Below it, the vectors mislead."""
    degrees = np.diff(links.maximum(links.T).indptr).astype(np.float64)
    return bool(max(loyalty(initiator), 0) ** 2 * (degrees * (degrees - 1)).sum() > degrees.sum())


def rows_by_eigenvectors(skeleton: "csr_array", power: int, random: np.random.Generator) -> list[Longs]:
    """Ways to give each of 2^power nodes its own row, which trust the degrees ever more. High degrees get the 0s."""
    degrees = np.diff(skeleton.indptr)
    places = _walk_vectors(skeleton, degrees, power, random)
    places -= places.mean(axis=0)
    places = places @ _towards_corners(places[random.permutation(len(places))[:_ROTATED_NODES]], random)
    places *= np.where(degrees @ np.sign(places) > 0, -1, 1) / (np.abs(places).mean() or 1)
    absent = 2**power - len(places)
    places, logs = np.pad(places, ((0, absent), (0, 0))), np.log1p(np.pad(degrees, (0, absent)))
    leaning = (logs.mean() - logs)[:, None] / (logs.std() or 1)
    return [_halved(places + trust * leaning) for trust in _TRUST_IN_DEGREES]


def _halved(places: Floats) -> Longs:
    """Cutting at the median, digit by digit, fills each row once."""
    order = np.arange(len(places))
    for digit in range(places.shape[1]):
        blocks = order.reshape(2**digit, -1)
        order = np.take_along_axis(blocks, np.argsort(places[blocks, digit], kind="stable"), axis=1).ravel()
    return np.argsort(order)


def _walk_vectors(skeleton: "csr_array", degrees: Longs, count: int, random: np.random.Generator) -> Floats:
    """Columns that span the leading eigenvectors after the first, which only follows the degrees."""
    # The mean degree is added so that small components and dangling chains do not lead.
    scale = (degrees + degrees.mean())[:, None] ** -0.5
    matrix = skeleton.multiply(scale).multiply(scale.T).tocsr()
    vectors = np.c_[1 / scale, random.standard_normal((len(degrees), count))]
    for _ in range(_SWEEPS):
        for _ in range(_PRODUCTS_A_SWEEP):
            heed_stop()
            vectors = matrix @ vectors + 0.3 * vectors
        vectors = np.linalg.qr(vectors)[0]
    return np.asarray(vectors[:, 1:] * scale)


def _towards_corners(places: Floats, random: np.random.Generator) -> Floats:
    """The rotation that brings the points nearest to the corners of a cube."""

    def from_random_start() -> Floats:
        rotation = np.linalg.qr(random.standard_normal((places.shape[1],) * 2))[0]
        for _ in range(_ROTATIONS):
            left, _, right = np.linalg.svd(places.T @ np.sign(places @ rotation))
            rotation = left @ right
        return np.asarray(rotation)

    return max((from_random_start() for _ in range(_RESTARTS)), key=lambda each: np.abs(places @ each).sum())
