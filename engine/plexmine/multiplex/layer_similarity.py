"""How alike the layers are."""

from typing import Literal

from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.registry import analysis, distributed
from plexmine.core.result import Result


@analysis
@distributed()
def layer_similarity(graph: Graph, *, mode: Literal["all", "out", "in"] = "all") -> Result:
    """How far each two layers share their links and nodes, and whether the same nodes are their hubs.

    A row for each `layer` and `other_layer` that share a node, in both orders. `link_jaccard` and `node_jaccard` divide
    what they share by what either has, and `link_coverage` and `node_coverage` by what `layer` has. Weights are
    ignored. If any layer is directed, links are arcs, and an undirected edge is one each way.

    `degree_correlation` (Pearson's) and `rank_correlation` (Spearman's) compare the degrees of the shared nodes. They
    are missing where those degrees do not vary. The time grows with the sum over nodes of their layers squared.

    Args:
        mode: Which links of a directed layer count for the degrees.
    """
    table, layers = graph.query("multiplex/layer_similarity", mode=mode), len(graph.layers)
    if layers < 2:
        note("It takes two layers to compare. The view option slices makes layers of periods.")
    elif apart := (layers * (layers - 1) - table.height) // 2:
        note(f"Pairs of layers that share no node have no row: {apart:,} here.")
    return Result(table)
