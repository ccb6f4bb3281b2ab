"""The largest eigenvalues of the adjacency matrix, and the leading eigenvector."""

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats
from plexmine.core.checks import require_edges, require_memory
from plexmine.core.graph import Graph
from plexmine.core.notes import warn
from plexmine.core.options import Count
from plexmine.core.ranking import ranking
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.threads import libraries_on_one_thread
from plexmine.evolution.lanczos import largest_eigenpairs
from plexmine.evolution.slopes import log_log_fit
from plexmine.measures.hits import authorities
from plexmine.measures.links import Links, walkable_links
from plexmine.measures.spectral.krylov import Operator
from plexmine.measures.spectral.product import Product

_DENSE_UP_TO = 600
_ROUNDING = 1e-11
_SQUARES_APART = 1e-6


@analysis
def scree(graph: Graph, *, k: Count = 50, directed: bool = False) -> Result:
    """The largest eigenvalues of the adjacency matrix, and the power law that they follow.

    Rows `rank, eigenvalue`, largest by value first; a repeated eigenvalue has a row each time. Weights count. The
    summary fits the positive ones to `factor` · rank^`exponent`: the eigen exponent, which is about −0.5 on the
    Internet's graph (Faloutsos, Faloutsos and Faloutsos 1999).

    Args:
        k: How many eigenvalues.
        directed: Keep the direction of the links. The eigenvalues would be complex, so these are singular values.
    """
    links = walkable_links(graph, "scree", directed=directed)
    require_edges(links.outgoing, "scree")
    values = _largest_values(links, min(k, links.size))
    ranks = np.arange(1, len(values) + 1)
    return Result(pl.DataFrame({"rank": ranks, "eigenvalue": values}), summary=log_log_fit(ranks, values))


@analysis
def network_values(graph: Graph, *, k: Count = 100, directed: bool = False) -> Result:
    """The entries of the leading eigenvector by rank, whose skew is one of the laws of real graphs.

    Rows `node, network_value, rank`, highest first. They are the scores of `eigenvector`, scaled so that their squares
    add up to 1, which lets graphs be compared. The summary has the `eigenvalue`, and fits the highest values to
    `factor` · rank^`exponent`.

    Args:
        k: How many of the highest values are fitted.
        directed: Keep the direction of the links. The values are then the authorities of `hits`: a singular vector.
    """
    links = walkable_links(graph, "network_values", directed=directed)
    require_edges(links.outgoing, "network_values")
    found = authorities(links)
    if not found.converged:
        warn("network_values did not converge: the two largest eigenvalues nearly tie. The values are approximate.")
    table = ranking(graph, network_value=found.vector / np.sqrt(np.square(found.vector).sum()))
    table = table.with_columns(rank=pl.int_range(1, table.height + 1))
    fit = log_log_fit(table["rank"].head(k), table["network_value"].head(k))
    return Result(table, summary={"eigenvalue": found.eigenvalue} | fit)


def _largest_values(links: Links, count: int) -> Floats:
    linked = np.flatnonzero(np.diff(links.outgoing.indptr) + np.diff(links.incoming.indptr))
    size, heaviest = len(linked), links.outgoing.data.max()
    matrix = (links.outgoing if size == links.size else links.outgoing[linked][:, linked]) / heaviest
    require_memory(8.0 * size * min(4 * count + 40, 3 * size), "scree", "Lower k.")
    # BLAS would add in another order on another number of cores.
    with libraries_on_one_thread():
        if size <= max(_DENSE_UP_TO, 6 * count):
            dense = matrix.toarray()
            values = np.linalg.eigvalsh(dense) if links.symmetric else np.linalg.svd(dense, compute_uv=False)
        elif links.symmetric:
            values = _iterated(Product(matrix).operator(), size, count)
        else:
            values = _singular_values(Product(matrix), Product(matrix.T.tocsr()), size, count)
    values = np.where(np.abs(values) < _ROUNDING * values.max(), 0, values)
    ranked: Floats = -np.sort(-np.r_[values, np.zeros(min(links.size - size, count))])[:count] * heaviest
    return ranked


def _singular_values(forth: Product, back: Product, size: int, count: int) -> Floats:
    squares = _iterated(lambda vector: back(forth(vector)), size, count)
    if squares[-1] > _SQUARES_APART * squares[0]:
        return np.sqrt(squares)
    # The small squares drown in the rounding of the large. [0 A; Aᵀ 0] takes longer, but has the values themselves.
    require_memory(16.0 * size * (4 * count + 40), "scree", "Lower k.")
    return _iterated(lambda vector: np.r_[forth(vector[size:]), back(vector[:size])], 2 * size, count)


def _iterated(apply: Operator, size: int, count: int) -> Floats:
    found = largest_eigenpairs(apply, size, count)
    if not found.converged:
        warn("scree did not converge: the eigenvalues nearly tie, as in a long path. They may be a little too low.")
    return found.values
