"""The largest eigenvalue of a non-negative matrix and its vector, whether or not the graph is connected.

Links between strong components change no eigenvalue, but long chains of them make every solver inaccurate. So the
eigenvalue is found without them, and the scores are then passed down the chains.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from plexmine.core.arrays import Bools, Floats, Ints
from plexmine.errors import PlexmineError
from plexmine.measures.components import strong_labels, weak_labels
from plexmine.measures.links import Links
from plexmine.measures.spectral.krylov import MAX_ITERATIONS, TOLERANCE, Iterated, Operator, leading_eigenpair, walk_sum
from plexmine.measures.spectral.product import Product

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# A component whose best score is below this holds only the solver's error.
_LEADING_SCORE = 1e-6
# Arnoldi's method takes some tens of steps on a graph that mixes well.
_PATIENCE = 1024
# The eigenvalue as a share of the heaviest link, below which the answer is checked by so many plain steps.
_HEAVY_LINKS = 0.5
_PLAIN_STEPS = 16


class Unstored(NamedTuple):
    """Further symmetric links, which are too many to store."""

    outline: "csr_array"
    """Enough of them to connect the same nodes."""
    product: Callable[["csr_array"], Product]
    """The product with them and these stored links together."""


def largest_eigenvalue(links: Links, tolerance: float = TOLERANCE) -> Iterated:
    """Only its `eigenvalue` and how it converged are meant for use."""
    inner = links.incoming if links.symmetric else _within(links.incoming, strong_labels(links.incoming))
    return _eigenpair(inner, links.symmetric, tolerance, MAX_ITERATIONS)


def leading_eigenvector(
    links: Links,
    *,
    unstored: Unstored | None = None,
    tolerance: float = TOLERANCE,
    max_iterations: int = MAX_ITERATIONS,
) -> Iterated:
    """Scores that flow along the links, the highest being 1. Without a cycle, they and the eigenvalue are all 0."""
    whole = links.incoming + unstored.outline if unstored else links.incoming
    labels = weak_labels(whole) if links.symmetric else strong_labels(whole)
    inner = links.incoming if links.symmetric else _within(links.incoming, labels)
    found = _eigenpair(inner, links.symmetric, tolerance, max_iterations, unstored)
    leads = np.bincount(labels[found.vector > _LEADING_SCORE], minlength=links.size) > 0
    leading = leads[labels]
    if inner.nnz == links.incoming.nnz or not leads.any():
        return found._replace(vector=found.vector * leading)
    if np.count_nonzero(leads) > 1:
        # One that feeds another is outgrown by it without bound.
        leading &= ~_feeding(whole, labels, leading)
    product = (unstored.product if unstored else Product)(links.incoming)
    downstream = ~leading / (found.eigenvalue / product.heaviest)

    def largest_change(change: Floats, scores: Floats) -> float:
        return float(np.abs(change).max() / scores.max())

    fed = walk_sum(
        product.operator(after=downstream),
        found.vector * leading,
        largest_change,
        symmetric=False,
        tolerance=tolerance,
        max_iterations=max(max_iterations - found.iterations, 1),
    )
    if not np.isfinite(fed.vector).all():
        raise PlexmineError("The scores grow along the links beyond what a number can hold. Use pagerank instead.")
    iterations, converged = found.iterations + fed.iterations, found.converged and fed.converged
    return Iterated(fed.vector / fed.vector.max(), iterations, converged, found.eigenvalue)


def _eigenpair(
    matrix: "csr_array", symmetric: bool, tolerance: float, max_iterations: int, unstored: Unstored | None = None
) -> Iterated:
    entries = np.diff(matrix.indptr + unstored.outline.indptr if unstored else matrix.indptr)
    if not entries.any():
        return Iterated(np.zeros(matrix.shape[0]), 0, True)
    product = (unstored.product if unstored else Product)(matrix)
    start, apply = (entries > 0).astype(np.float64), product.operator()

    def by_products(most: int) -> Iterated:
        found = leading_eigenpair(apply, start, symmetric=symmetric, tolerance=tolerance, max_iterations=most)
        converged = found.converged and (symmetric or _stays(apply, found, tolerance))
        return found._replace(converged=converged, eigenvalue=found.eigenvalue * product.heaviest)

    if symmetric or unstored:
        return by_products(max_iterations)
    found = by_products(min(max_iterations, _PATIENCE))
    if found.converged or not (left := max_iterations - found.iterations):
        return found
    from plexmine.measures.spectral.inverse_iteration import can_factorise, positive_iteration

    factorise, spent = can_factorise(matrix), found.iterations
    if factorise or found.eigenvalue < _HEAVY_LINKS * product.heaviest:
        most = left if factorise else (left + 1) // 2
        found = positive_iteration(matrix, factorise=factorise, tolerance=tolerance, max_iterations=most)
        spent += found.iterations
    if not (factorise or found.converged) and spent < max_iterations:
        found = by_products(max_iterations - spent)
        spent += found.iterations
    return found._replace(iterations=spent)


def _stays(apply: Operator, found: Iterated, tolerance: float) -> bool:
    """Whether plain steps keep the vector. Links far heavier than the eigenvalue can blow up an error that was tiny."""
    if not 0 < found.eigenvalue < _HEAVY_LINKS:
        return found.eigenvalue > 0
    vector = found.vector
    with np.errstate(over="ignore", invalid="ignore"):
        for _ in range(_PLAIN_STEPS):
            vector = apply(vector) / found.eigenvalue
        return bool(np.abs(vector - found.vector).max() <= 1000 * tolerance)


def _within(matrix: "csr_array", labels: Ints) -> "csr_array":
    inner = matrix.copy()
    inner.data *= np.repeat(labels, np.diff(matrix.indptr)) == labels[matrix.indices]
    inner.eliminate_zeros()
    return inner


def _feeding(incoming: "csr_array", labels: Ints, leading: Bools) -> Bools:
    """The nodes with a path into a leading component other than their own."""
    from scipy.sparse.csgraph import dijkstra

    links = incoming.tocoo()
    entering = np.unique(links.col[leading[links.row] & (labels[links.row] != labels[links.col])])
    feeding: Bools = np.isfinite(dijkstra(incoming, indices=entering, unweighted=True, min_only=True))
    return feeding
