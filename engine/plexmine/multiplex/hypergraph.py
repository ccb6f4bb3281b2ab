"""A multiplex as a hypergraph in which layers are vertices too."""

import polars as pl

from plexmine.core.graph import Graph
from plexmine.core.registry import analysis, distributed
from plexmine.core.result import Result


@analysis
@distributed("incidence")
def hypergraph(graph: Graph, *, incidence: bool = False) -> Result:
    """The 3-uniform hypergraph whose vertices are the nodes and the layers.

    Rows `hyperedge, source, target, layer, weight`: one for each link of each layer, numbered from 0. Repeats are
    merged and loops left out, and an undirected link stands once. They are also the entries of the network's tensor.

    Args:
        incidence: Give a two-mode graph instead, which `load` takes: rows `source, target, weight` from each
            `hyperedge:0` to its `node:a`, `node:b` and `layer:work`. The stored macro lacks this option.
    """
    table = graph.query("multiplex/hypergraph")
    summary = {"hyperedges": table.height, "vertices": graph.node_count + len(graph.layers)}
    if incidence:
        members = "node:" + pl.col("source"), "node:" + pl.col("target"), "layer:" + pl.col("layer")
        table = table.select(
            source="hyperedge:" + pl.col("hyperedge").cast(pl.String), target=pl.concat_list(members), weight="weight"
        ).explode("target")
    return Result(table, summary=summary)
