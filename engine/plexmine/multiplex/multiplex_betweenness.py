"""Betweenness along paths that change layers."""

import numpy as np

from plexmine.core.graph import Graph
from plexmine.core.options import Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.measures.links import Length
from plexmine.measures.sampling import Samples, covariance_of_means, sampled_scores
from plexmine.measures.search.brandes import dependencies
from plexmine.measures.search.sources import sample_nodes
from plexmine.multiplex.layer_shares import layer_shares, node_totals
from plexmine.multiplex.routes import SwitchCost, measured_multiplex, routes_of


@analysis
def multiplex_betweenness(
    graph: Graph,
    *,
    switch_cost: SwitchCost = 1.0,
    directed: bool = True,
    length: Length = "hops",
    normalised: bool = False,
    samples: Samples | None = None,
    seed: Seed = 0,
) -> Result:
    """How many shortest paths between other nodes run through each node, when it costs a step to change layers.

    Rows `node, multiplex_betweenness`, highest first. A path starts and ends in any layer, and can change between any
    two layers of a node on its way. Paths through the same nodes in other layers are other paths. Paths that tie share
    their pair, and without direction a pair counts once. The part `layers` has each layer's `share` of a node's score,
    by the layer in which the paths arrive; without direction they are walked both ways.

    With `samples`, the scores are unbiased estimates, and `standard_error` adds up those of a node's layers.

    Args:
        switch_cost: What a change of layer adds to a path. 1 by hops is many times faster than anything else.
        directed: Whether paths follow the direction of the links.
        length: What a link adds to a path: 1, the inverse of its weight (strong ties are short), or its weight.
        normalised: Divide by the number of pairs of other nodes.
        samples: Search from only this many random nodes.
        seed: Decides which nodes are drawn.
    """
    multiplex, lengths = measured_multiplex(graph, "multiplex_betweenness", length, "out" if directed else "all")
    routes, size = routes_of(multiplex, lengths, switch_cost), graph.node_count
    sample = sample_nodes(size, samples, seed)
    sources = routes.hub if sample is None else routes.hub[sample]
    targets = np.bincount(routes.sink[routes.sink >= 0], minlength=routes.matrix.shape[0]) > 0
    found = dependencies(
        routes.matrix, sources[sources >= 0], targets=targets, lengths=routes.lengths, label="Betweenness"
    )
    passing, errors = found.nodes[: multiplex.size], None
    unit = 1 / max((size - 1) * (size - 2), 1) if normalised else 1 if multiplex.directed else 0.5
    if sample is not None:
        variance = covariance_of_means(passing, passing, found.node_squares[: multiplex.size], len(sample), size)
        passing, errors = passing * (size / len(sample)), node_totals(multiplex, np.sqrt(variance)) * size * unit
    scores = node_totals(multiplex, passing * unit)
    table, summary = sampled_scores(graph, "multiplex_betweenness", scores, errors, samples or 0)
    return Result(table, {"layers": layer_shares(multiplex, "multiplex_betweenness", passing * unit)}, summary)
