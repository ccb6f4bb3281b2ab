"""ABACUS."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from plexmine.core.graph import Graph
from plexmine.core.options import Count, Seed
from plexmine.core.progress import Progress
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.errors import PlexmineError
from plexmine.multiplex.communities.closed_sets import closed_sets
from plexmine.multiplex.communities.one_graph import labels_by_layer
from plexmine.multiplex.states import multiplex_of

_MOST_ROWS = 20_000_000
_ROWS_A_STATE = 10


@analysis
def abacus(
    graph: Graph,
    *,
    min_size: Count = 3,
    min_layers: Count | None = None,
    community_method: str = "louvain",
    options: Mapping[str, Any] | None = None,
    seed: Seed = 0,
) -> Result:
    """Groups of nodes that share a community in several layers, with those layers.

    Rows `node, layer, community` (Berlingerio, Pinelli and Calabrese 2013). Communities are found in each layer, and
    every closed frequent set of them is a result: the nodes that lie in all, in the layers that they come from.
    Results overlap and need not be connected. The part `communities` has each one's `size` and `layers`.

    Args:
        min_size: The least number of nodes.
        min_layers: The least number of layers: by default 2, or 1 if there is only one.
        community_method: The analysis that divides each layer. The paper has label_propagation.
        options: Options for the method, such as resolution=2.
        seed: Seeds the method.
    """
    from scipy.sparse import csr_array, vstack

    multiplex = multiplex_of(graph)
    min_layers = min_layers or min(2, max(len(multiplex.layer_names), 1))
    # A label is the number of a state of its layer, so `multiplex.layer` gives its layer.
    labels = labels_by_layer(graph, multiplex, community_method, seed, options)
    shape = graph.node_count, multiplex.size
    transactions = csr_array((np.ones(multiplex.size, np.int32), (multiplex.node, labels)), shape=shape)
    holders, items = ([csr_array((0, width), dtype=np.bool_)] for width in shape)
    rows, most = 0, max(_MOST_ROWS, _ROWS_A_STATE * multiplex.size)
    with Progress("abacus, communities") as progress:
        for found in closed_sets(transactions, min_size):
            wide = np.diff(found.items.indptr) >= min_layers
            holders.append(found.holders[wide])
            items.append(found.items[wide])
            rows += int(np.diff(holders[-1].indptr).astype(np.int64) @ np.diff(items[-1].indptr))
            if rows > most:
                raise PlexmineError(f"abacus finds more than {most:,} rows here. Raise min_size, or view fewer layers.")
            progress.advance(int(wide.sum()))
    nodes, sets = vstack(holders, "csr"), vstack(items, "csr")
    sizes, widths = np.diff(nodes.indptr), np.diff(sets.indptr)
    order = np.lexsort((-widths, -sizes))
    nodes, sets = nodes[order].tocoo(), sets[order].tocoo()
    names = pl.Series(multiplex.layer_names, dtype=pl.String).gather(multiplex.layer[sets.col])
    layers = pl.DataFrame({"community": sets.row.astype(np.int64), "layer": names, "place": sets.col})
    members = pl.DataFrame({"community": nodes.row.astype(np.int64), "position": nodes.col}).join(layers, "community")
    members = members.sort("position", "community", "place")
    table = members.select(graph.node_ids.gather(members["position"]), "layer", "community")
    listed = layers.sort("community", "place").group_by("community", maintain_order=True).agg(layers="layer")
    communities = listed.select("community", pl.Series("size", sizes[order], pl.Int64), "layers")
    return Result(table, {"communities": communities}, {"communities": len(order), "min_layers": min_layers})
