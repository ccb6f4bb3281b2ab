"""Leading eigenvectors and sums over walks, from the space that repeated products span.

Power iteration keeps only the last product. The best mix of all of them needs several times fewer, and does not swing
on bipartite graphs. scipy's solvers do the same through BLAS, whose threads spin against those of the product and
make sums depend on the number of cores.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from plexmine.core.arrays import Floats
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.lanes import NUMBERS, add, load, multiply, spread, total
from plexmine.core.notes import warn
from plexmine.core.progress import Progress

Operator = Callable[[Floats], Floats]
"""It may give every answer in the same array, which the caller may change."""

TOLERANCE = 1e-12
MAX_ITERATIONS = 10_000

_SHORT_CYCLE = 32
_LONGEST_CYCLE = 512
_BASIS_BYTES = 256_000_000


class Iterated(NamedTuple):
    vector: Floats
    iterations: int
    converged: bool
    eigenvalue: float = 0.0

    def report(self, name: str) -> dict[str, Any]:
        """Entries for a summary, after a warning if the iteration was cut short."""
        if not self.converged:
            warn(f"{name} did not converge in {self.iterations:,} steps. Raise max_iterations or tolerance.")
        return {"iterations": self.iterations, "converged": self.converged}


def leading_eigenpair(
    apply: Operator, start: Floats, *, symmetric: bool, tolerance: float, max_iterations: int
) -> Iterated:
    """The largest eigenvalue of a non-negative operator and its vector, whose largest entry is 1.

    Where several vectors share the value, it is the mix of them that `start` holds. Entries that `tolerance` cannot
    tell from 0 are 0. The method is Lanczos's, or Arnoldi's if the operator is not symmetric.
    """
    # Lanczos's steps do not get dearer, and graphs with a narrow gap, such as paths, need many in a row.
    longest = _LONGEST_CYCLE if symmetric else _SHORT_CYCLE
    vector, value, iterations, converged = start, 0.0, 0, False
    with Progress("Eigenvector, steps") as progress:
        basis = _Basis(apply, len(start), symmetric, longest, progress)
        while not converged and iterations < max_iterations:
            most, due = min(longest, max_iterations - iterations), 1
            for steps in basis.grow(vector, most):
                left = basis.projected[steps, steps - 1]
                if steps in (due, most) or left <= tolerance * value:
                    value, mix = _leading_ritz_pair(basis.projected[:steps, :steps], symmetric)
                    error, allowed = left * abs(mix[-1]), tolerance * abs(value)
                    if converged := bool(error <= allowed):
                        break
                    # On a small graph this test costs as much as a step, and few steps gain three digits.
                    due = steps + 1 + steps // _SHORT_CYCLE + sum(error > allowed * gain for gain in (1e3, 1e6, 1e9))
            vector, iterations = basis.combine(mix.real), iterations + steps
    vector /= vector[np.abs(vector).argmax()]
    vector[vector < min(tolerance, TOLERANCE)] = 0
    return Iterated(vector, iterations, converged, value)


def walk_sum(
    apply: Operator,
    start: Floats,
    error_of: Callable[[Floats, Floats], float],
    *,
    symmetric: bool,
    tolerance: float,
    max_iterations: int,
) -> Iterated:
    """start + M start + M² start + …, for a non-negative operator M whose eigenvalues are below 1.

    It ends when `error_of(change, sum)` is within `tolerance`, where `change` is what one plain step adds. Cycles of
    GMRES, or conjugate gradients if M is symmetric, get there; if one stalls, plain steps, which cannot, do the rest.
    """
    vector, iterations, last_error, stalled = start.copy(), 0, np.inf, False
    with Progress("Walks, steps") as progress, np.errstate(over="ignore", invalid="ignore"):
        cycle = _conjugate_gradients if symmetric else _least_residual
        while True:
            stepped = start + apply(vector)
            change = stepped - vector
            error, iterations = error_of(change, stepped), iterations + 1
            if error <= tolerance or iterations >= max_iterations or not np.isfinite(error):
                return Iterated(stepped, iterations, bool(error <= tolerance))
            stalled, last_error = stalled or error > 0.9 * last_error, error
            most = max_iterations - iterations - 1
            if stalled or not most:
                vector = stepped
                progress.advance()
            else:
                scale = np.abs(change).max()
                correction, steps = cycle(apply, change / scale, max(tolerance / error / 2, 1e-14), most, progress)
                vector, iterations = np.maximum(vector + scale * correction, start), iterations + steps


class _Basis:
    """Orthonormal `vectors` that span the products so far, and the operator `projected` on them.

    Lanczos's steps need only the last two. So those for which there is no room take turns in three further rows, and
    are computed again to be combined.
    """

    def __init__(self, apply: Operator, size: int, symmetric: bool, longest: int, progress: Progress) -> None:
        self._apply, self._symmetric, self._progress = apply, symmetric, progress
        self._kept = min(max(_BASIS_BYTES // (8 * size), _SHORT_CYCLE), longest) + 1
        self.vectors = np.empty((self._kept + 3, size))
        self.projected = np.zeros((longest + 1, longest))

    def grow(self, start: Floats, most: int) -> Iterator[int]:
        """Begin anew, and yield the number of products after each."""
        np.divide(start, _length(start), out=self.vectors[0])
        for last in range(most):
            left = self._step(last)
            yield last + 1
            if not left:
                return

    def combine(self, mix: Floats) -> Floats:
        combined = np.zeros(self.vectors.shape[1])
        for index, share in enumerate(mix):
            if index >= self._kept:
                self._step(index - 1)
            _add_multiple(combined, share, self.vectors[_row(index, self._kept)])
        return combined

    def _step(self, last: int) -> float:
        self._progress.advance()
        first, new = max(last - 1, 0) if self._symmetric else 0, self._apply(self.vectors[_row(last, self._kept)])
        return _add_direction(self.vectors, self._kept, new, first, last, self.projected)


def _leading_ritz_pair(projected: Floats, symmetric: bool) -> tuple[float, Any]:
    if symmetric:
        from scipy.linalg import eigh_tridiagonal

        last = len(projected) - 1
        values, mixes = eigh_tridiagonal(projected.diagonal(), projected.diagonal(-1), False, "i", (last, last))
    else:
        values, mixes = np.linalg.eig(projected)
    best = values.real.argmax()
    return float(values[best].real), mixes[:, best]


def _conjugate_gradients(
    apply: Operator, residual: Floats, reduction: float, most: int, progress: Progress
) -> tuple[Floats, int]:
    """An x that leaves only the share `reduction` of `residual - (x - M x)`, and the number of products it took."""
    found, direction, squares, steps = np.zeros(len(residual)), residual.copy(), dot(residual, residual), 0
    enough = squares * reduction**2
    while squares > enough and steps < most:
        squares, steps = _descend(found, residual, direction, apply(direction), squares), steps + 1
        progress.advance()
    return found, steps


def _least_residual(
    apply: Operator, residual: Floats, reduction: float, most: int, progress: Progress
) -> tuple[Floats, int]:
    """The same by one cycle of GMRES, which may end sooner."""
    basis = _Basis(apply, len(residual), False, _SHORT_CYCLE, progress)
    # The share left is 1 / |normal|, for the normal of the small system's columns that starts with 1.
    normal = np.ones(_SHORT_CYCLE + 1)
    for steps in basis.grow(residual, min(most, _SHORT_CYCLE)):
        if _extend_normal(normal, basis.projected, steps) * reduction >= 1:
            break
    system = np.eye(steps + 1, steps) - basis.projected[: steps + 1, :steps]
    if not np.isfinite(system).all():
        return residual, steps  # what a plain step adds
    return basis.combine(np.linalg.lstsq(system, np.eye(steps + 1)[0])[0] * _length(residual)), steps


def _length(vector: Floats) -> float:
    return float(np.sqrt(dot(vector, vector)))


@lean_kernel
def _descend(found: Floats, residual: Floats, direction: Floats, product: Floats, squares: float) -> float:
    """One step of conjugate gradients, which returns the residual's new sum of squares."""
    for index in range(len(found)):
        product[index] = direction[index] - product[index]
    stride = squares / dot(direction, product)
    _add_multiple(residual, -stride, product)
    new_squares = dot(residual, residual)
    turn = new_squares / squares
    for index in range(len(found)):
        found[index] += stride * direction[index]
        direction[index] = residual[index] + turn * direction[index]
    return new_squares


@lean_kernel
def _extend_normal(normal: Floats, projected: Floats, steps: int) -> float:
    """Find its entry at `steps`, and return its length."""
    unreached, squares = normal[steps - 1], 0.0
    for index in range(steps):
        unreached -= normal[index] * projected[index, steps - 1]
        squares += normal[index] * normal[index]
    normal[steps] = unreached / projected[steps, steps - 1]
    length: float = (squares + normal[steps] * normal[steps]) ** 0.5
    return length


@lean_step
def _row(index: int, kept: int) -> int:
    return index if index < kept else kept + index % 3


@lean_kernel
def _add_direction(vectors: Floats, kept: int, new: Floats, first: int, last: int, projected: Floats) -> float:
    """Append what the vectors from `first` to `last` leave of `new`, and return its length."""
    for earlier in range(first, last + 1):
        vector = vectors[_row(earlier, kept)]
        projected[earlier, last] = dot(vector, new)
        _add_multiple(new, -projected[earlier, last], vector)
    left: float = dot(new, new) ** 0.5
    projected[last + 1, last], scale, added = left, 1 / left, vectors[_row(last + 1, kept)]
    for index in range(len(new)):
        added[index] = new[index] * scale
    return left


@lean_kernel
def dot(first: Floats, second: Floats) -> float:
    whole, lanes = len(first) // NUMBERS, spread(0.0)
    for index in range(whole):
        lanes = add(lanes, multiply(load(first, index), load(second, index)))
    found: float = total(lanes)
    for index in range(whole * NUMBERS, len(first)):
        found += first[index] * second[index]
    return found


@lean_kernel
def _add_multiple(vector: Floats, factor: float, other: Floats) -> None:
    for index in range(len(vector)):
        vector[index] += factor * other[index]
