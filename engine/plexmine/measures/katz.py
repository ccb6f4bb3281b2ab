"""Katz centrality."""

import numpy as np

from plexmine.core.arrays import Floats
from plexmine.core.graph import Graph
from plexmine.core.options import Count, Positive
from plexmine.core.ranking import ranking
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.errors import PlexmineError
from plexmine.measures.hits import authorities
from plexmine.measures.links import walkable_links
from plexmine.measures.spectral.krylov import MAX_ITERATIONS, TOLERANCE, walk_sum
from plexmine.measures.spectral.perron import largest_eigenvalue
from plexmine.measures.spectral.product import Product

_SHARE_OF_LIMIT = 0.85
# The singular value has about twice as many right digits as its vector.
_ROUGH_VECTOR = 1e-8


@analysis
def katz(
    graph: Graph,
    *,
    attenuation: Positive | None = None,
    tolerance: Positive = TOLERANCE,
    max_iterations: Count = MAX_ITERATIONS,
) -> Result:
    """How many walks end at each node, with longer ones counting less.

    Rows `node, katz`, highest first. A walk of k links counts `attenuation` to the power of k, times the product of its
    weights; the walk of no links counts 1. The values are networkx's with `normalized=False`. The sum is finite only
    for an attenuation below 1 / the largest eigenvalue, and a larger one is refused.

    Args:
        attenuation: What each link of a walk multiplies it by. By default 0.85 / the largest singular value, which
            suits every graph; without direction, that is the largest eigenvalue.
        tolerance: Stop when a step changes no score by more than this share.
        max_iterations: Stop after this many passes over the links at the latest.
    """
    links = walkable_links(graph, "katz")
    if attenuation is None:
        attenuation = _SHARE_OF_LIMIT / (
            authorities(links, tolerance=_ROUGH_VECTOR).eigenvalue if links.outgoing.nnz else 1
        )
    elif attenuation * (largest := largest_eigenvalue(links).eigenvalue) > 1 - TOLERANCE:
        raise PlexmineError(
            f"With attenuation {attenuation} the walks add up without bound. "
            f"It must be below {1 / largest:.6g} here, which is 1 / the largest eigenvalue."
        )
    product = Product(links.incoming)
    found = walk_sum(
        product.operator(attenuation * product.heaviest),
        np.ones(links.size),
        _largest_share,
        symmetric=links.symmetric,
        tolerance=tolerance,
        max_iterations=max_iterations,
    )
    if not np.isfinite(found.vector).all():
        raise PlexmineError(
            f"With attenuation {attenuation} the walks add up to more than a number can hold. Lower it."
        )
    return Result(ranking(graph, katz=found.vector), summary={"attenuation": attenuation} | found.report("katz"))


def _largest_share(change: Floats, scores: Floats) -> float:
    return float(np.abs(change / scores).max(initial=0))
