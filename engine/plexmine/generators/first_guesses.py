"""Where KronFit starts.

Degrees alone lead to an initiator of nearly rank 1, from which swaps find communities only slowly or never. The number
of triangles tells of those whatever the order of the nodes, so it gives a second start (after Gleich and Owen 2012).
"""

import math
from typing import TYPE_CHECKING

import numpy as np
from scipy.optimize import least_squares

from plexmine.core.arrays import Floats
from plexmine.measures.clustering import triangle_counts

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SURPRISE = 3.0
_SHIFT = 0.1


def first_guesses(skeleton: "csr_array", size: int, power: int) -> list[Floats]:
    """Initiators up to a factor: one of rank 1, and one that has the graph's triangles if no such matrix does."""
    degrees = np.diff(skeleton.indptr).astype(np.float64)
    seen = np.array([degrees.sum() / 2, (degrees * (degrees - 1)).sum() / 2, triangle_counts(skeleton).sum() / 3])

    def shaped(scale: float, skew: float, affinity: float = 0.0) -> Floats:
        falling = np.linspace(0, skew, size)
        return np.asarray(np.exp(scale - np.add.outer(falling, falling) + affinity * (np.eye(size) - 1)))

    def matching(count: int) -> Floats:
        def misses(values: Floats) -> Floats:
            return np.asarray(np.log1p(_expected_counts(shaped(*values), power)) - np.log1p(seen))[:count]

        bounds = [-8, 0, -3][:count], [2, 4, 4][:count]
        return shaped(*least_squares(misses, [-0.1, 0.5, 0][:count], bounds=bounds).x)

    by_degrees = _expected_counts(matching(2), power)[2]
    is_surprising = abs(seen[2] - by_degrees) > _SURPRISE * math.sqrt(by_degrees + 1)
    return [shaped(0, math.log(2)), *([matching(3)] if is_surprising else [])]


def triangles_tell(initiator: Floats, power: int, *, directed: bool) -> bool:
    """Whether moving 0.1 to or from a 2 × 2 initiator's diagonal, which keeps the degrees, would show in them."""
    skeleton, scale = (initiator + initiator.T) / 2, 2 ** (directed / power)
    moved = (skeleton + shift * (2 * np.eye(2) - 1) for shift in (-_SHIFT, _SHIFT))
    own, *others = (_expected_counts(scale * each, power)[2] for each in (skeleton, *moved) if each.min() >= 0)
    # The root of a count has a standard deviation of a half.
    return all(2 * abs(math.sqrt(other) - math.sqrt(own)) > _SURPRISE for other in others)


def _expected_counts(matrix: Floats, power: int) -> Floats:
    """Edges, paths of two edges and triangles among different nodes, for a symmetric initiator."""
    rows, own, squares = matrix.sum(axis=1), matrix.diagonal(), (matrix**2).sum(axis=1)
    edges = rows.sum() ** power - own.sum() ** power
    paths = (rows @ rows) ** power - 2 * (rows @ own) ** power - squares.sum() ** power + 2 * (own @ own) ** power
    closed = (matrix @ matrix * matrix).sum() ** power - 3 * (own @ squares) ** power + 2 * (own**3).sum() ** power
    return np.array([max(edges, 0) / 2, max(paths, 0) / 2, max(closed, 0) / 6])
