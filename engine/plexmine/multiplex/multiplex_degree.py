"""Degrees over all layers and in each."""

from typing import Literal

import numpy as np
import polars as pl

from plexmine.core.graph import Graph
from plexmine.core.matrices import entry_rows
from plexmine.core.notes import collecting, note
from plexmine.core.registry import analysis, distributed
from plexmine.core.result import Result
from plexmine.multiplex.overlay import Mode, overlay_of, unweighted_multiplex


@analysis
@distributed()
def multiplex_degree(graph: Graph, *, mode: Literal["all", "out", "in"] = "all") -> Result:
    """How many links each node has in all layers, how they are spread, and which layers it relies on.

    Rows `node, degree, neighbours, active_layers, entropy, participation, deviation, redundancy`, highest degree first.
    `degree` adds up the degrees in the layers, without weights, and `neighbours` counts each other node once. With p a
    layer's share of the degree and L the number of layers, `entropy` is -Σ p ln p and `participation` is
    (1 - Σ p²) L / (L - 1): both are 0 if one layer has all the links. `deviation` is the standard deviation of the L
    degrees, and `redundancy` is 1 - neighbours / degree. A node without links has none of these four.

    The part `layers` has rows `node, layer, degree, relevance, exclusive_relevance`: the share of the node's neighbours
    that it has in that layer, and the share that it has in no other.

    Args:
        mode: Which links of a directed layer count. An undirected edge always counts, once.
    """
    table = graph.query("multiplex/multiplex_degree", mode=mode)
    if graph.distributed:
        note("On Spark, the result has no part layers.")
        return Result(table)
    with collecting():  # only the neighbours ignore direction
        return Result(table, {"layers": _in_each_layer(graph, mode)})


def _in_each_layer(graph: Graph, mode: Mode) -> pl.DataFrame:
    multiplex = unweighted_multiplex(graph, mode)
    (counts, layers), layer_count = overlay_of(multiplex), len(graph.layers)
    degree = here = np.diff(multiplex.links.indptr).astype(np.int64)
    if mode == "all" and graph.directed:
        arcs = unweighted_multiplex(graph, "out").links
        both_ways = np.diff(arcs.indptr) + np.bincount(arcs.indices, minlength=multiplex.size)
        degree = np.where(np.array([layer.directed for layer in graph.layers])[multiplex.layer], both_ways, here)
    order, single = multiplex.by_node, counts.data == 1
    codes = multiplex.node[order].astype(np.int64) * layer_count + multiplex.layer[order]
    alone = entry_rows(counts)[single].astype(np.int64) * layer_count + layers[counts.data.cumsum()[single] - 1]
    only_here = np.bincount(order[np.searchsorted(codes, alone)], minlength=multiplex.size)
    anywhere = np.maximum(np.diff(counts.indptr), 1)[multiplex.node]
    return multiplex.table(degree=degree, relevance=here / anywhere, exclusive_relevance=only_here / anywhere)
