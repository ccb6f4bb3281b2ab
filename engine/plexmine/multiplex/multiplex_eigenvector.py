"""Eigenvector centrality on coupled layers."""

import numpy as np

from plexmine.core.checks import require_edges
from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.options import Count, Fraction, Positive
from plexmine.core.ranking import ranking
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.errors import PlexmineError
from plexmine.measures.links import Links
from plexmine.measures.spectral.krylov import MAX_ITERATIONS, TOLERANCE
from plexmine.measures.spectral.perron import Unstored, leading_eigenvector
from plexmine.multiplex.coupling import Coupling, CouplingKind, Omega
from plexmine.multiplex.layer_shares import layer_shares, node_totals
from plexmine.multiplex.supra import SupraProduct, coupling_chain, walkable_multiplex


@analysis
def multiplex_eigenvector(
    graph: Graph,
    *,
    directed: bool = True,
    coupling: CouplingKind = "categorical",
    omega: Omega = 1.0,
    decay: Fraction = 0.5,
    tolerance: Positive = TOLERANCE,
    max_iterations: Count = MAX_ITERATIONS,
) -> Result:
    """How well each node is linked to well-linked nodes, when standing in one layer carries over to the others.

    Rows `node, multiplex_eigenvector`, highest first: the leading eigenvector of the supra-adjacency matrix, summed
    over a node's layers and scaled to a highest score of 1. As in `eigenvector`, only the leading component and what it
    leads to score above 0. The part `layers` has each layer's `share` of a node's score.

    Args:
        directed: Whether links count only for the node that they point to.
        coupling: Which of a node's layers feed each other: all, consecutive ones, or all with fading weights.
        omega: The weight with which they do, beside those of the links.
        decay: For decaying coupling, the factor by which that weight fades with each layer in between.
        tolerance: Stop when a step changes the scores by less than this share.
        max_iterations: Stop after this many steps at the latest.
    """
    multiplex = walkable_multiplex(graph, "multiplex_eigenvector", directed=directed)
    require_edges(multiplex.links, "multiplex_eigenvector")
    between = Coupling.of(coupling, omega, decay)
    found = leading_eigenvector(
        Links.of(multiplex.links, symmetric=not multiplex.directed),
        unstored=Unstored(coupling_chain(multiplex, between), lambda links: SupraProduct(links, multiplex, between)),
        tolerance=tolerance,
        max_iterations=max_iterations,
    )
    scores = node_totals(multiplex, found.vector)
    if not scores.any():
        raise PlexmineError(
            "These directed layers have no cycle, so every score would be 0. "
            "Use multiplex_pagerank, or ignore direction with directed=False."
        )
    if zeros := np.count_nonzero(scores == 0):
        note(f"{zeros:,} nodes score 0: the leading component does not reach them, or barely.")
    layers = layer_shares(multiplex, "multiplex_eigenvector", found.vector / scores.max())
    summary = {"eigenvalue": found.eigenvalue} | found.report("multiplex_eigenvector")
    return Result(ranking(graph, multiplex_eigenvector=scores / scores.max()), {"layers": layers}, summary)
