"""PageRank of a walker that changes layers."""

from typing import Annotated

import numpy as np

from plexmine.core.arrays import Floats
from plexmine.core.graph import Graph
from plexmine.core.options import Count, Fraction, Positive, Range
from plexmine.core.ranking import ranking
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.measures.links import Links
from plexmine.measures.spectral.krylov import MAX_ITERATIONS, TOLERANCE, Iterated, walk_sum
from plexmine.multiplex.coupling import Coupling, CouplingKind, Omega
from plexmine.multiplex.layer_shares import layer_shares, node_totals
from plexmine.multiplex.states import Multiplex
from plexmine.multiplex.supra import SupraProduct, walkable_multiplex


@analysis
def multiplex_pagerank(
    graph: Graph,
    *,
    damping: Annotated[float, Range(least=0, below=1)] = 0.85,
    coupling: CouplingKind = "categorical",
    omega: Omega = 1.0,
    decay: Fraction = 0.5,
    tolerance: Positive = TOLERANCE,
    max_iterations: Count = MAX_ITERATIONS,
) -> Result:
    """How often a random walker that can change layers visits each node, and in which layers.

    Rows `node, multiplex_pagerank`, highest first, adding up to 1. This is PageRank on the supra-adjacency matrix,
    summed over a node's layers, which is also called versatility. The walker follows a link of its layer, or the
    coupling to another layer in which its node has a link, in proportion to their weights. It jumps to every node
    alike, and there to each of the node's layers alike. The part `layers` has each layer's `share` of a node's score.

    Args:
        damping: The chance of moving on and not jumping.
        coupling: Between which layers the walker can change: any, consecutive ones, or any with fading weights.
        omega: The weight of a change of layer, beside those of the links.
        decay: For decaying coupling, the factor by which that weight fades with each layer in between.
        tolerance: Stop when a step of the walk changes the scores by less than this in total.
        max_iterations: Stop after this many passes over the links at the latest.
    """
    multiplex = walkable_multiplex(graph, "multiplex_pagerank")
    found = _visits(multiplex, Coupling.of(coupling, omega, decay), damping, tolerance, max_iterations)
    visits = node_totals(multiplex, found.vector)
    visits[visits == 0] = 1  # a node without a layer is visited only by the jump to it
    table = ranking(graph, multiplex_pagerank=visits / visits.sum())
    layers = layer_shares(multiplex, "multiplex_pagerank", found.vector / visits.sum())
    return Result(table, {"layers": layers}, found.report("multiplex_pagerank"))


def _visits(
    multiplex: Multiplex, coupling: Coupling, damping: float, tolerance: float, max_iterations: int
) -> Iterated:
    """The visits to each state by one walker from each node, which ends where it would jump."""
    if not multiplex.size:
        return Iterated(np.zeros(0), 0, True)
    product = SupraProduct(Links.of(multiplex.links, symmetric=not multiplex.directed).incoming, multiplex, coupling)
    strength = product.with_coupling(ones := np.ones(multiplex.size), multiplex.links @ ones)
    # Counted in units of the root of its strength, a state's visits solve a system as symmetric as the links.
    unit = np.sqrt(np.where(strength > 0, strength, 1))
    walk = product.operator(product.heaviest / unit, damping / unit)

    def total_change(change: Floats, visits: Floats) -> float:
        return float(2 * np.abs(change * unit).sum() / (visits * unit).sum())

    start = 1 / np.bincount(multiplex.node)[multiplex.node] / unit
    found = walk_sum(
        walk, start, total_change, symmetric=not multiplex.directed, tolerance=tolerance, max_iterations=max_iterations
    )
    return found._replace(vector=found.vector * unit)
