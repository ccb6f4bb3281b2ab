"""How much each node is like the middle of a path of three."""

import numpy as np

from plexmine.core.arrays import Floats
from plexmine.core.checks import require_edges
from plexmine.core.graph import Graph
from plexmine.core.options import Count, Positive
from plexmine.core.ranking import ranking
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.measures.links import Links, walkable_links
from plexmine.measures.spectral.krylov import MAX_ITERATIONS, TOLERANCE, Iterated, leading_eigenpair
from plexmine.measures.spectral.product import Product


@analysis
def central_score(graph: Graph, *, tolerance: Positive = TOLERANCE, max_iterations: Count = MAX_ITERATIONS) -> Result:
    """How much each node is like the middle of the path 1 → 2 → 3.

    Rows `node, central_score`, highest first, scaled so that the highest is 1. A central node shares its parents and
    its children with other central nodes (Blondel et al. 2004). The scores are the leading eigenvector of AAᵀ + AᵀA for
    the weighted links A, and in proportion to the middle column of `graph_similarity` against that path. Where several
    parts of the graph tie for the lead, they are the scores that an iteration from equal ones reaches.

    Args:
        tolerance: Stop when a step changes the scores by less than this share.
        max_iterations: Stop after this many steps at the latest.
    """
    links = walkable_links(graph, "central_score")
    require_edges(links.outgoing, "central_score")
    found = central_scores(links, tolerance=tolerance, max_iterations=max_iterations)
    return Result(ranking(graph, central_score=found.vector), summary=found.report("central_score"))


def central_scores(links: Links, *, tolerance: float = TOLERANCE, max_iterations: int = MAX_ITERATIONS) -> Iterated:
    """The scores of a non-negative matrix with some entries."""
    from_children, from_parents = Product(links.outgoing).operator(), Product(links.incoming).operator()
    sums = np.empty(links.size)

    def there_and_back(scores: Floats) -> Floats:
        sums[:] = from_children(from_parents(scores))
        return sums if links.symmetric else np.add(sums, from_parents(from_children(scores)), out=sums)

    start = there_and_back(np.ones(links.size)).copy()
    return leading_eigenpair(there_and_back, start, symmetric=True, tolerance=tolerance, max_iterations=max_iterations)
