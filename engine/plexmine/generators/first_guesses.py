"""Where KronFit starts.

Swaps and steps hold each other back, so they find communities, or the right spread of the rows' sums, only slowly or
never. Counts of stars and triangles tell of both whatever the order of the nodes (after Gleich and Owen 2012).
"""

import math
from typing import TYPE_CHECKING

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.optimize import least_squares
from scipy.special import comb, softmax

from plexmine.core.arrays import Floats
from plexmine.measures.clustering import triangle_counts

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SURPRISE = 3.0
_SHIFT = 0.1
_MOST_RAYS = 3
# The logarithm of the factor by which the diagonal exceeds a matrix of rank 1.
_AFFINITIES, _USUAL_AFFINITY = (-3, 4), 1.5
# Rows that begin alike stay so.
_LEAST_SKEW = 0.02


def first_guesses(skeleton: "csr_array", size: int, power: int) -> list[Floats]:
    """Initiators up to a factor: one that has the graph's counts, and one of rank 1 if no such matrix has them."""
    degrees, rays = np.diff(skeleton.indptr), np.arange(1, min(size, _MOST_RAYS) + 1)
    stars = np.array([comb(degrees, each).sum() for each in rays])
    triangles = triangle_counts(skeleton).sum() / 3

    def shaped(affinity: float, scale: float, skew: float, bend: float = 0.0) -> Floats:
        falling = skew * np.linspace(0, 1, size) ** math.exp(bend)
        return np.asarray(np.exp(scale - np.add.outer(falling, falling) + affinity * (np.eye(size) - 1)))

    def with_stars(affinity: float) -> Floats:
        def misses(values: Floats) -> Floats:
            """In standard deviations, roughly. Where the stars say little, the rows fall evenly."""
            expected = _expected_stars(shaped(affinity, *values), power, len(rays))
            return np.append((np.log1p(expected) - np.log1p(stars)) * np.sqrt(stars[0]) / rays, values[2:])

        start, *bounds = np.array([[-0.1, 0.5, 0], [-8, _LEAST_SKEW, -3], [2, 4, 3]])[:, : len(rays)]
        start[0] = np.clip(math.log(stars[0] + 1) / power - math.log(shaped(affinity, 0, start[1]).sum()), -7, 1)
        return shaped(affinity, *least_squares(misses, start, bounds=bounds, xtol=1e-4).x)

    tried, fine = np.linspace(*_AFFINITIES, 15), np.linspace(*_AFFINITIES, 1401)
    closing = PchipInterpolator(
        tried, [math.log(_expected_triangles(with_stars(each), power) + 0.01) for each in tried]
    )
    # A few triangles fit a wide range of affinities, whose mean errs less than the likeliest of them.
    affinity = softmax(triangles * closing(fine) - np.exp(closing(fine)) - (fine / _USUAL_AFFINITY) ** 2 / 2) @ fine
    by_degrees = math.exp(closing(0))
    is_surprising = abs(triangles - by_degrees) > _SURPRISE * math.sqrt(by_degrees + 1)
    return [with_stars(affinity), *([shaped(0, 0, math.log(2))] if is_surprising else [])]


def triangles_tell(initiator: Floats, power: int, *, directed: bool) -> bool:
    """Whether moving 0.1 to or from a 2 × 2 initiator's diagonal, which keeps the degrees, would show in them."""
    skeleton, scale = (initiator + initiator.T) / 2, 2 ** (directed / power)
    moved = (skeleton + shift * (2 * np.eye(2) - 1) for shift in (-_SHIFT, _SHIFT))
    own, *others = (_expected_triangles(scale * each, power) for each in (skeleton, *moved) if each.min() >= 0)
    # The root of a count has a standard deviation of a half.
    return all(2 * abs(math.sqrt(other) - math.sqrt(own)) > _SURPRISE for other in others)


def _expected_stars(matrix: Floats, power: int, most: int) -> Floats:
    """Nodes with one, two and three chosen neighbours, for a symmetric initiator."""

    def total(*exponents: int) -> float:
        """Over the rows of the power, the product of their sums of entries to these exponents, without the diagonal."""
        signs, factors = np.ones(1), np.ones((1, len(matrix)))
        for raised in (matrix**each for each in exponents):
            signs = np.concatenate([signs, -signs])
            factors = np.concatenate([factors * raised.sum(axis=1), factors * raised.diagonal()])
        return float(signs @ factors.sum(axis=1) ** power)

    stars = [total(1), (total(1, 1) - total(2)) / 2, (total(1, 1, 1) - 3 * total(1, 2) + 2 * total(3)) / 6]
    return np.maximum(stars[:most], 0)


def _expected_triangles(matrix: Floats, power: int) -> float:
    own, squares = matrix.diagonal(), (matrix**2).sum(axis=1)
    closed = (matrix @ matrix * matrix).sum() ** power - 3 * (own @ squares) ** power + 2 * (own**3).sum() ** power
    return max(float(closed), 0) / 6
