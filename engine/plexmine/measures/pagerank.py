"""PageRank, plain and personalised."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats
from plexmine.core.chaining import NodeColumn, node_values
from plexmine.core.graph import Graph
from plexmine.core.options import Count, Positive, Range
from plexmine.core.ranking import ranking
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.errors import PlexmineError
from plexmine.measures.links import Links, walkable_links
from plexmine.measures.spectral.downstream import visits_downstream
from plexmine.measures.spectral.krylov import MAX_ITERATIONS, TOLERANCE, Iterated, walk_sum
from plexmine.measures.spectral.product import TOO_LIGHT, Product

_LEAST_STRENGTH = 1e-280


@analysis
def pagerank(
    graph: Graph,
    *,
    damping: Annotated[float, Range(least=0, below=1)] = 0.85,
    restart: Sequence[str] | None = None,
    restart_weights: NodeColumn | None = None,
    tolerance: Positive = TOLERANCE,
    max_iterations: Count = MAX_ITERATIONS,
) -> Result:
    """How often a random walker visits each node.

    Rows `node, pagerank`, highest first, adding up to 1. The walker follows links by their direction and weight. With
    the chance 1 - `damping`, and always from a node without a way out, it jumps: to any node, or for personalised
    PageRank as `restart` and `restart_weights` say. The values are igraph's and networkx's.

    Args:
        damping: The chance of following a link and not jumping.
        restart: Jump only to these nodes.
        restart_weights: Jump to nodes in proportion to this attribute, saved result or analysis; a missing value is 0.
        tolerance: Stop when a step of the walk changes the scores by less than this in total.
        max_iterations: Stop after this many passes over the links at the latest.
    """
    links = walkable_links(graph, "pagerank")
    jumps = _jumps(graph, restart, restart_weights)
    found = visit_rates(links, jumps, damping=damping, tolerance=tolerance, max_iterations=max_iterations)
    return Result(ranking(graph, pagerank=found.vector), summary=found.report("pagerank"))


def visit_rates(
    links: Links,
    jumps: Floats | None = None,
    *,
    damping: float = 0.85,
    tolerance: float = TOLERANCE,
    max_iterations: int = MAX_ITERATIONS,
) -> Iterated:
    """The PageRank of a non-negative matrix without loops, with jumps to the nodes in proportion to `jumps`."""
    if not links.size:
        return Iterated(np.zeros(0), 0, True)
    product = Product(links.incoming)
    if len(product.links.weights):
        strength = (product if links.symmetric else Product(links.outgoing)).operator()(np.ones(links.size))
    else:
        strength = np.diff(links.outgoing.indptr).astype(np.float64)
    strength[strength == 0] = 1
    if min(strength.min(), strength.min() * product.heaviest) < _LEAST_STRENGTH:
        raise PlexmineError(TOO_LIGHT)
    # Walkers that are stuck start again like all others, so the scores are the visits of one walk, scaled to a sum of
    # 1. That scaling can double the change of a step.
    start, tolerance = np.ones(links.size) if jumps is None else jumps / jumps.max(), tolerance / 2
    if links.symmetric:
        found = _undirected_visits(product, strength, start, damping, tolerance, max_iterations)
    else:
        leaving = damping / strength / product.heaviest
        found = visits_downstream(
            links.incoming, product.links, leaving, start, tolerance=tolerance, max_iterations=max_iterations
        )
    return found._replace(vector=found.vector / found.vector.sum())


def _undirected_visits(
    product: Product, strength: Floats, start: Floats, damping: float, tolerance: float, max_iterations: int
) -> Iterated:
    # Counted in units of the root of its strength, a node's visits solve a symmetric system.
    unit = np.sqrt(strength)
    walk = product.operator(1 / unit, damping / unit)

    def total_change(change: Floats, visits: Floats) -> float:
        return float(np.abs(change * unit).sum() / (visits * unit).sum())

    found = walk_sum(
        walk, start / unit, total_change, symmetric=True, tolerance=tolerance, max_iterations=max_iterations
    )
    return found._replace(vector=found.vector * unit)


def _jumps(graph: Graph, restart: Sequence[str] | None, weights: NodeColumn | None) -> Floats | None:
    if restart is None and weights is None:
        return None
    jumps = np.ones(graph.node_count)
    if weights is not None:
        values = node_values(graph, weights, "restart_weights")
        if not (values.dtype.is_numeric() or values.dtype == pl.Boolean):
            raise PlexmineError(f"restart_weights needs numbers, and {values.name!r} holds {values.dtype}.")
        jumps = values.cast(pl.Float64).fill_null(0).to_numpy()
        if not (np.isfinite(jumps) & (jumps >= 0)).all():
            raise PlexmineError(f"restart_weights must be finite and at least 0, and some of {values.name!r} are not.")
    if restart is not None:
        named = graph.node_ids.is_in(list(restart))
        if named.sum() < len(set(restart)):
            graph.positions(restart)  # names the one that is missing
        jumps = jumps * named.to_numpy()
    if not jumps.any():
        raise PlexmineError("The walker has nowhere to jump to. Give restart a node whose restart weight is above 0.")
    return jumps
