"""Many of the largest eigenvalues of a symmetric operator, by Lanczos's method with thick restarts (Wu and Simon 2000).

ARPACK spends most of its time on four passes over the basis for each product. Here two random sums of the basis tell
how far the new vector leans on it, and the passes are made only when that could matter to the values.
"""

import math
from typing import NamedTuple

import numpy as np

from plexmine.core.arrays import Floats
from plexmine.core.kernels import lean_kernel
from plexmine.core.progress import Progress
from plexmine.core.threads import map_ranges
from plexmine.measures.spectral.krylov import Operator, dot

# An eigenvalue's error is about the square of its vector's.
_TOLERANCE, _ROUGH_TOLERANCE = 1e-6, 1e-4
_ROUNDING = 1e-11
# As a share of the tolerance. A leaning, too, counts by its square.
_LEANING = 0.01
_PROBES = 2
_CACHED_COLUMNS = 1024
_MOST_PRODUCTS = 20_000
_COLUMNS_A_TASK = 16_384


class Eigenpairs(NamedTuple):
    values: Floats
    vectors: Floats
    converged: bool


def largest_eigenpairs(apply: Operator, size: int, count: int) -> Eigenpairs:
    """The `count` largest, falling, with their vectors in rows. `size` must be above 4 · count + 40.

    One search can miss copies of a repeated eigenvalue, and Kronecker graphs and twin nodes make many. So further ones
    look beside the vectors found, until nothing larger than the last value is left there.
    """
    random = np.random.default_rng(0)
    with Progress("Eigenvalues, products") as progress:

        def search(known: Eigenpairs, wanted: int, tolerance: float) -> Eigenpairs:
            return _Search(apply, known, wanted, tolerance, random, progress).run()

        found = search(Eigenpairs(np.empty(0), np.empty((0, size)), True), count, _TOLERANCE)
        while found.converged:
            missed = search(found, 1, _ROUGH_TOLERANCE).values[0]
            if missed <= found.values[-1] + 1e-9 * abs(found.values[-1]) + _ROUNDING * found.values[0]:
                break
            more = search(found, int(np.count_nonzero(found.values < missed)), _TOLERANCE)
            values = np.r_[found.values, more.values]
            best = np.argsort(-values, kind="stable")[:count]
            found = Eigenpairs(values[best], np.r_[found.vectors, more.vectors][best], more.converged)
    return found


class _Search:
    """A basis at right angles to the `known` vectors, and the operator projected on it."""

    def __init__(
        self,
        apply: Operator,
        known: Eigenpairs,
        wanted: int,
        tolerance: float,
        random: np.random.Generator,
        progress: Progress,
    ) -> None:
        self._apply, self._known, self._wanted = apply, known.vectors, wanted
        self._tolerance, self._random, self._progress = tolerance, random, progress
        self._length = wanted + max(wanted, 30)
        self._basis = np.empty((self._length + 1, known.vectors.shape[1]))
        self._projected = np.zeros((self._length + 1, self._length + 1))
        self._scale = float(known.values.max(initial=0))
        self._probes, self._has_leaned = self._sums_of(self._known), False

    def run(self) -> Eigenpairs:
        wanted, basis, projected = self._wanted, self._basis, self._projected
        self._begin_anew(0)
        filled = kept = products = 0
        while True:
            self._extend(filled, first_coupled=0 if filled == kept else filled - 1)
            filled, products = filled + 1, products + 1
            if filled < wanted or (products % (4 + wanted // 8) and filled < self._length):
                continue
            values, mixes = np.linalg.eigh(projected[:filled, :filled])
            values, mixes = values[::-1], mixes.T[::-1]
            residuals = projected[filled, filled - 1] * mixes[:, -1]
            allowed = np.maximum(self._tolerance * np.abs(values), _ROUNDING * self._scale)
            converged = bool((np.abs(residuals) <= allowed)[:wanted].all())
            if converged or products >= _MOST_PRODUCTS:
                self._rotate(mixes[:wanted])
                return Eigenpairs(values[:wanted], basis[:wanted], converged)
            if filled == self._length:
                kept = wanted + (filled - wanted) // 3
                self._rotate(mixes[:kept])
                basis[kept], projected[:] = basis[filled], 0
                projected[:kept, :kept], projected[kept, :kept] = np.diag(values[:kept]), residuals[:kept]
                filled, self._has_leaned = kept, True
                self._probes = self._sums_of(self._known) + self._sums_of(basis[:kept])

    def _extend(self, last: int, first_coupled: int) -> None:
        """Fill the place after `last`, and the lower triangle of the projection."""
        basis, projected = self._basis, self._projected
        product, new = self._apply(basis[last]), basis[last + 1]
        projected[last, last] = product @ basis[last]
        coupled = slice(first_coupled, last + 1)
        shares, leanings = self._random.standard_normal(_PROBES), np.zeros(_PROBES)
        length = _take_out(product, projected[last, coupled], basis[coupled], new, shares, self._probes, leanings)
        leans = bool(np.abs(leanings).max() > _LEANING * self._tolerance * length)
        # A vector inherits the leaning of the two before it, so two in a row are straightened.
        if leans or self._has_leaned:
            length, self._has_leaned = self._straighten(last + 1), not self._has_leaned
        self._scale = max(self._scale, length, abs(projected[last, last]))
        if length > _ROUNDING * self._scale:
            projected[last + 1, last] = length
            new /= length
        else:  # The products have run out of new directions.
            self._begin_anew(last + 1)
        self._progress.advance()

    def _sums_of(self, vectors: Floats) -> Floats:
        return self._random.standard_normal((_PROBES, len(vectors))) @ vectors

    def _begin_anew(self, place: int) -> None:
        self._random.standard_normal(out=self._basis[place])
        self._basis[place] /= self._straighten(place)

    def _straighten(self, place: int) -> float:
        """Set the vector there at right angles to those before it, and return its length."""
        new = self._basis[place]
        length = float(np.linalg.norm(new))
        for _ in range(3):
            before = length
            for others in (self._known, self._basis[:place]):
                _remove_leaning(new, others)
            length = float(np.linalg.norm(new))
            if length >= 0.7 * before:  # Otherwise rounding has a large share in what is left.
                break
        return length

    def _rotate(self, mixes: Floats) -> None:
        basis, mixes = self._basis, np.ascontiguousarray(mixes)

        def rotate(first: int, last: int) -> None:
            basis[: len(mixes), first:last] = mixes @ basis[: mixes.shape[1], first:last]

        map_ranges(rotate, basis.shape[1], _COLUMNS_A_TASK)


@lean_kernel
def _take_out(
    product: Floats, couplings: Floats, coupled: Floats, new: Floats, shares: Floats, probes: Floats, leanings: Floats
) -> float:
    """The length of `new`, the product without the coupled vectors. The last of those joins the probes first."""
    squares = 0.0
    for first in range(0, len(new), _CACHED_COLUMNS):
        last = first + _CACHED_COLUMNS
        piece, left = new[first:last], product[first:last]
        for other in range(len(coupled)):
            vector, coupling = coupled[other, first:last], couplings[other]
            for index in range(len(piece)):
                left[index] -= coupling * vector[index]
        for probe in range(len(probes)):
            sums, share = probes[probe, first:last], shares[probe]
            for index in range(len(piece)):
                sums[index] += share * vector[index]
            leanings[probe] += dot(sums, left)
        for index in range(len(piece)):
            piece[index] = left[index]
        squares += dot(left, left)
    return math.sqrt(squares)


def _remove_leaning(vector: Floats, others: Floats) -> None:
    def remove(first: int, last: int) -> None:
        vector[first:last] -= leanings @ others[:, first:last]

    if len(others):
        parts = map_ranges(lambda first, last: others[:, first:last] @ vector[first:last], len(vector), _COLUMNS_A_TASK)
        leanings = np.sum(parts, axis=0)
        map_ranges(remove, len(vector), _COLUMNS_A_TASK)
