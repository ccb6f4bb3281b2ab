"""Eigenvector centrality."""

import numpy as np

from plexmine.core.checks import require_edges
from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.options import Count, Positive
from plexmine.core.ranking import ranking
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.errors import PlexmineError
from plexmine.measures.links import walkable_links
from plexmine.measures.spectral.krylov import MAX_ITERATIONS, TOLERANCE
from plexmine.measures.spectral.perron import leading_eigenvector


@analysis
def eigenvector(
    graph: Graph, *, directed: bool = True, tolerance: Positive = TOLERANCE, max_iterations: Count = MAX_ITERATIONS
) -> Result:
    """How well each node is linked to nodes that are well linked themselves.

    Rows `node, eigenvector`, highest first. A node's score is in proportion to the weighted sum of the scores of the
    nodes that link to it. The highest is 1, as in igraph; networkx scales the squares to a sum of 1. Only the component
    with the largest eigenvalue, and what it leads to, scores above 0; components that tie share the lead. A directed
    graph without cycles has no such scores.

    Args:
        directed: Whether links count only for the node that they point to.
        tolerance: Stop when a step changes the scores by less than this share.
        max_iterations: Stop after this many steps at the latest.
    """
    links = walkable_links(graph, "eigenvector", directed=directed)
    require_edges(links.outgoing, "eigenvector")
    found = leading_eigenvector(links, tolerance=tolerance, max_iterations=max_iterations)
    if not found.vector.any():
        raise PlexmineError(
            "This directed graph has no cycle, so every eigenvector score would be 0. "
            "Use katz or pagerank, or ignore direction with directed=False."
        )
    if zeros := np.count_nonzero(found.vector == 0):
        note(f"{zeros:,} nodes score 0: the leading component does not reach them, or barely. katz scores all nodes.")
    summary = {"eigenvalue": found.eigenvalue} | found.report("eigenvector")
    return Result(ranking(graph, eigenvector=found.vector), summary=summary)
