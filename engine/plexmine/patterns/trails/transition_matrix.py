"""The first-order Markov chain of the view's edges."""

from plexmine.core.graph import Graph
from plexmine.core.registry import analysis, distributed
from plexmine.core.result import Result
from plexmine.patterns.trails.counts import refuse_negative_counts


@analysis
@distributed()
def transition_matrix(graph: Graph) -> Result:
    """How often trails go from each place to each other, and with what probability.

    Rows `source, target, transitions, weight, probability`, for the pairs that occur. Every edge is a transition,
    repeats and self-loops included, and an undirected edge is one each way. `weight` adds up their weights, which are
    1 in a layer without any, and `probability` is its share of all that leaves the source.
    """
    if graph.scope.weights == "auto" and any(layer.weighted for layer in graph.layers):
        least = graph.select("SELECT coalesce(min(weight), 0) FROM view_edges").to_series()
        refuse_negative_counts(least.to_numpy(), "transition_matrix")
    table = graph.query("patterns/transition_matrix")
    summary = {"places": graph.node_count, "transitions": table["transitions"].sum(), "directed": True}
    return Result(table, summary=summary)
