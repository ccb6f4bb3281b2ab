"""The von Neumann entropy of a graph, -Σ λ log₂ λ over the eigenvalues of its Laplacian, component by component.

Small components get their eigenvalues, many of one size at a time. A large one gets an estimate: Lanczos's steps from
random signs give a quadrature rule for the spectrum. Its first three moments are known exactly, so only what a
parabola cannot fit of -λ log λ is left to chance.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.linalg import eigh_tridiagonal
from scipy.special import entr

from plexmine.core.arrays import Adjacency, Floats, Ints, Words
from plexmine.core.interrupts import heed_stop
from plexmine.core.kernels import lean_kernel
from plexmine.core.notes import warn
from plexmine.core.row_scans import entry, row
from plexmine.measures.components import weak_labels
from plexmine.measures.spectral.krylov import dot

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_SAMPLES = 64

_CELLS_AT_ONCE = 4_000_000
_STEPS_A_CHECK = 6
_MOST_STEPS = 600
_SETTLED = 0.05
_EXHAUSTED = 1e-10


class Effort(NamedTuple):
    exact_size: int
    samples: int
    signs: Words
    """Random bits for each node. All graphs use the same, so that the errors of alike graphs cancel."""


class Entropies(NamedTuple):
    component: Ints
    """Of each row."""
    entropy: Floats
    variance: Floats
    """Of each component. The variance is an upper bound, and 0 where the entropy is exact."""


def component_entropies(symmetric: "csr_array", node: Ints, effort: Effort) -> Entropies:
    """For the Laplacian of this matrix as it is, not scaled to a trace of 1. `node` has the node of each row."""
    roots = weak_labels(symmetric)
    sizes = np.bincount(roots, minlength=len(roots))
    # Components in order of size, so that those of one size are one run of rows.
    order = np.argsort(sizes[roots] << 32 | roots, kind="stable")
    place, component = np.empty((2, len(roots)), np.int32)
    place[order], opens = np.arange(len(order)), roots[order] == order
    component[order] = opens.cumsum() - 1
    sizes, bounds = sizes[order[opens]], np.r_[np.flatnonzero(opens), len(order)]
    rows = Adjacency.of(symmetric[order])
    rows.neighbours[:] = place[rows.neighbours]
    entropy, variance, first = np.zeros(len(sizes)), np.zeros(len(sizes)), 0
    while first < len(sizes):
        heed_stop()
        size = int(sizes[first])
        alike = int(np.searchsorted(sizes, size, "right")) - first if size <= effort.exact_size else 1
        last = first + min(alike, max(_CELLS_AT_ONCE // size**2, 1))
        low, high = bounds[first], bounds[last]
        entries = slice(rows.start[low], rows.start[high])
        start, neighbours = rows.start[low : high + 1] - entries.start, rows.neighbours[entries] - np.int32(low)
        block = Adjacency(start, neighbours, rows.weights[entries])
        if size <= effort.exact_size:
            entropy[first:last] = _exact(block, size)
        else:
            entropy[first], variance[first] = _estimate(block, effort.signs[node[order[low:high]]], effort.samples)
        first = last
    return Entropies(component, entropy / np.log(2), variance / np.log(2) ** 2)


def _exact(blocks: Adjacency, size: int) -> Floats:
    dense = np.zeros((len(blocks.start) - 1, size))
    _fill_laplacians(blocks, dense)
    # The lowest eigenvalue of a component is 0 but for rounding.
    spectra = np.linalg.eigvalsh(dense.reshape(-1, size, size))[:, 1:]
    entropies: Floats = entr(np.maximum(spectra, 0)).sum(axis=1)
    return entropies


@lean_kernel
def _fill_laplacians(blocks: Adjacency, dense: Floats) -> None:
    for node in range(len(dense)):
        first = node - node % dense.shape[1]
        for link in row(blocks.start, node):
            dense[node, blocks.neighbours[link] - first] -= blocks.weights[link]
            dense[node, node - first] += blocks.weights[link]


def _estimate(block: Adjacency, signs: Words, samples: int) -> tuple[float, float]:
    size = len(signs)
    unit = block.weights.sum() / size or 1.0
    block = block._replace(weights=block.weights / unit)
    strength = np.add.reduceat(block.weights, block.start[:-1])
    moments = np.array([size, strength.sum(), dot(strength, strength) + dot(block.weights, block.weights)]) / size
    # The samples are the columns of one start vector, so one recurrence serves them all.
    bits = signs[:, None] >> np.arange(samples, dtype=np.uint64) & np.uint64(1)
    vectors, (diagonal, beside) = np.zeros((2, size * samples)), np.zeros((2, _MOST_STEPS + 1))
    vectors[0], steps, before = (bits.ravel() - 0.5) * (2 / (size * samples) ** 0.5), 0, np.inf
    while True:
        heed_stop()
        steps = _lanczos_steps(block, strength, vectors, diagonal, beside, steps)
        mean, spread = _quadrature(diagonal[:steps], beside[1:steps], moments)
        variance = 2 * spread / (size * samples)
        if beside[steps] < _EXHAUSTED or abs(mean - before) <= _SETTLED * variance**0.5 + 1e-12:
            break
        if steps >= _MOST_STEPS:
            warn("An entropy had not settled, since the weights lie far apart. Try the view's weights='none'.")
            break
        before = mean
    return size * unit * (mean - np.log(unit) * moments[1]), (size * unit) ** 2 * variance


@lean_kernel
def _lanczos_steps(
    links: Adjacency, strength: Floats, vectors: Floats, diagonal: Floats, beside: Floats, done: int
) -> int:
    """Go on to the next check, and return the number of steps so far. Each new vector overwrites the last but one."""
    samples = np.uint64(vectors.shape[1] // len(strength))
    for step in range(done, done + _STEPS_A_CHECK):
        current, new, last = vectors[step % 2], vectors[1 - step % 2], beside[step]
        for node in range(len(strength)):
            own, degree = np.uint64(node) * samples, strength[node]
            for sample in range(samples):
                new[own + sample] = degree * current[own + sample] - last * new[own + sample]
            for link in row(links.start, node):
                other, weight = entry(links.neighbours, link) * samples, links.weights[link]
                for sample in range(samples):
                    new[own + sample] -= weight * current[other + sample]
        diagonal[step] = along = dot(new, current)
        for index in range(len(new)):
            new[index] -= along * current[index]
        beside[step + 1] = length = dot(new, new) ** 0.5
        if length < _EXHAUSTED:
            return step + 1
        for index in range(len(new)):
            new[index] *= 1 / length
    return done + _STEPS_A_CHECK


def _quadrature(diagonal: Floats, beside: Floats, moments: Floats) -> tuple[float, float]:
    """The mean of -λ ln λ over the spectrum, and the mean square of what the best parabola leaves of it."""
    points, vectors = eigh_tridiagonal(diagonal, beside, check_finite=False)
    roots = np.abs(vectors[0])
    powers, values = np.vander(points, 3, increasing=True) * roots[:, None], entr(np.maximum(points, 0)) * roots
    parabola = np.linalg.lstsq(powers, values)[0]
    return float(parabola @ moments), float(np.square(values - powers @ parabola).sum())
