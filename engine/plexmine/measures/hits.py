"""Hubs and authorities."""

import numpy as np

from plexmine.core.checks import require_edges
from plexmine.core.graph import Graph
from plexmine.core.options import Count, Positive
from plexmine.core.ranking import ranking
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.measures.links import Links, walkable_links
from plexmine.measures.spectral.krylov import MAX_ITERATIONS, TOLERANCE, Iterated, leading_eigenpair
from plexmine.measures.spectral.perron import leading_eigenvector
from plexmine.measures.spectral.product import Product


@analysis
def hits(graph: Graph, *, tolerance: Positive = TOLERANCE, max_iterations: Count = MAX_ITERATIONS) -> Result:
    """Authorities, which good hubs point to, and hubs, which point to good authorities.

    Rows `node, authority, hub`, highest authority first. They are the leading singular vectors of the weighted links,
    each scaled so that its highest score is 1, as in igraph; networkx scales them to a sum of 1. Where several parts of
    the graph tie for the lead, the scores are those that an iteration from equal hubs reaches. In an undirected graph
    both are `eigenvector`.

    Args:
        tolerance: Stop when a step changes the scores by less than this share.
        max_iterations: Stop after this many steps at the latest.
    """
    links = walkable_links(graph, "hits")
    require_edges(links.outgoing, "hits")
    found = authorities(links, tolerance=tolerance, max_iterations=max_iterations)
    hubs = found.vector if links.symmetric else Product(links.outgoing).operator()(found.vector)
    table = ranking(graph, authority=found.vector, hub=hubs / hubs.max())
    return Result(table, summary={"singular_value": found.eigenvalue} | found.report("hits"))


def authorities(links: Links, *, tolerance: float = TOLERANCE, max_iterations: int = MAX_ITERATIONS) -> Iterated:
    """The authorities of a non-negative matrix with some entries, and as `eigenvalue` its largest singular value."""
    if links.symmetric:
        return leading_eigenvector(links, tolerance=tolerance, max_iterations=max_iterations)
    product = Product(links.incoming)
    to_hubs, to_authorities = Product(links.outgoing).operator(), product.operator()
    found = leading_eigenpair(
        lambda scores: to_authorities(to_hubs(scores)),
        to_authorities(np.ones(links.size)),
        symmetric=True,
        tolerance=tolerance,
        max_iterations=max_iterations,
    )
    return found._replace(eigenvalue=found.eigenvalue**0.5 * product.heaviest)
