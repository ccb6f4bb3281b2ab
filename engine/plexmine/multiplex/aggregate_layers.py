"""Layers flattened into one graph."""

from collections.abc import Mapping
from typing import Literal

import polars as pl

from plexmine.core.graph import Graph
from plexmine.core.registry import analysis, distributed
from plexmine.core.result import Result
from plexmine.errors import PlexmineError, unknown
from plexmine.quoting import Fragment, literal

Similarity = Literal["jaccard", "common_neighbours", "cosine", "adamic_adar", "resource_allocation"]


@analysis
@distributed()
def aggregate_layers(
    graph: Graph,
    *,
    method: Literal["sum", "mean", "count", "any", "similarity"] = "sum",
    layer_weights: Mapping[str, float] | None = None,
    similarity: Similarity = "jaccard",
) -> Result:
    """The view's layers as one weighted graph.

    Rows `source, target, weight`, which `save_layer` and `load` take. The graph is directed if any layer is; an
    undirected edge then stands for an arc each way. The mean divides by the number of layers, whatever they weigh.

    Args:
        method: A link's weight: the sum or the mean of its weights over the layers, the count of layers that have it,
            1 if any does, or the similarity of its two ends, which may be 0. The stored macro lacks similarity.
        layer_weights: For sum and mean, a factor for each layer's weights, such as work=2. A layer that is not named
            has 1, and one with 0 gives no links.
        similarity: For that method, the score of `node_similarity` that compares the two ends' neighbours in any layer
            and direction.
    """
    if layer_weights and method not in ("sum", "mean"):
        raise PlexmineError(f"layer_weights is for the methods sum and mean, and has no meaning for {method}.")
    if similarity != "jaccard" and method != "similarity":
        raise PlexmineError(f"similarity has no meaning for {method}. Leave it out, or choose method='similarity'.")
    if method == "similarity":
        table = _similar_ends(graph, similarity)
    else:
        table = graph.query("multiplex/aggregate_layers", method=method, layer_weights=_factors(graph, layer_weights))
    if not table["weight"].is_finite().all():
        raise PlexmineError("Some weights add up to more than a number can hold. Scale them down.")
    return Result(table, summary={"edges": table.height, "layers": len(graph.layers), "directed": graph.directed})


def _factors(graph: Graph, layer_weights: Mapping[str, float] | None) -> Fragment | None:
    if not layer_weights:
        return None
    names = dict.fromkeys(layer.name for layer in graph.layers)
    for name in layer_weights:
        if name not in names:
            raise unknown("layer", name, names, "this view for layer_weights")
    return Fragment(f"MAP({literal(list(layer_weights))}, {literal(list(layer_weights.values()))})")


def _similar_ends(graph: Graph, similarity: Similarity) -> pl.DataFrame:
    # Imported here, so that the methods in SQL start without the compiler.
    from plexmine.measures.links import links_of
    from plexmine.measures.similarity.neighbourhood import SharedNeighbours

    links = graph.adjacency(weighted=False).tocoo()
    sources, targets = (ends[(links.row < links.col) | graph.directed].astype("int32") for ends in links.coords)
    scores = SharedNeighbours(links_of(graph, directed=False, weighted=False), similarity).of_pairs(sources, targets)
    ids = graph.node_ids
    return pl.DataFrame({"source": ids.gather(sources), "target": ids.gather(targets), "weight": scores})
