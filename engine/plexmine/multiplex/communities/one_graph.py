"""Methods for one graph, on all layers at once or on each."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
import polars as pl

from plexmine.communities.by_name import labels_by
from plexmine.communities.ensembles.merging import Method, Placing, merge_placings
from plexmine.communities.multilevel import leiden_effort
from plexmine.communities.objective import Objective
from plexmine.core.arrays import Longs, kernel_array
from plexmine.core.graph import Graph
from plexmine.core.matrices import link_matrix
from plexmine.core.matrix_graph import MatrixGraph
from plexmine.core.options import Range, Seed
from plexmine.core.progress import Progress
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.multiplex.aggregate_layers import aggregate_layers
from plexmine.multiplex.communities.layer_agreement import usual_threshold
from plexmine.multiplex.communities.shapes import node_result
from plexmine.multiplex.overlay import overlay_of
from plexmine.multiplex.states import Multiplex, multiplex_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Aggregate = Literal["sum", "any", "count", "mean", "similarity"]


@analysis
def aggregate_communities(
    graph: Graph,
    *,
    community_method: str = "leiden",
    aggregate: Aggregate = "sum",
    options: Mapping[str, Any] | None = None,
    seed: Seed = 0,
) -> Result:
    """Communities of the layers flattened into one graph, by any method for one graph.

    Rows `node, community`. The summary's `modularity` is the multiplex one, as in `multiplex_quality`.

    Args:
        community_method: An analysis that divides a graph, such as leiden, walktrap or licod.
        aggregate: How the layers become one graph: the `method` of `aggregate_layers`.
        options: Options for the method, such as resolution=2.
        seed: Seeds the method.
    """
    return node_result(graph, labels_by(_flattened(graph, aggregate), community_method, seed, options))


def _flattened(graph: Graph, aggregate: Aggregate) -> Graph:
    if aggregate == "sum":
        return graph
    edges = aggregate_layers(graph, method=aggregate).table
    sources, targets = (graph.positions(edges[end]) for end in ("source", "target"))
    weights = kernel_array(edges["weight"], np.float64)
    links = link_matrix(graph.node_count, sources, targets, weights, symmetric=not graph.directed)

    def symmetric() -> "csr_array":
        if aggregate == "mean":
            return graph.adjacency(directed=False) / len(graph.layers)
        if aggregate == "count":
            return overlay_of(multiplex_of(graph, directed=False, weighted=False)).counts.astype(np.float64)
        return links.maximum(links.T)

    return MatrixGraph.within(graph, links, without_direction=symmetric if graph.directed else None)


@analysis
def layer_consensus(
    graph: Graph,
    *,
    community_method: str = "leiden",
    consensus: Method = "cspa",
    threshold: Annotated[float, Range(above=0, below=1)] | None = None,
    options: Mapping[str, Any] | None = None,
    seed: Seed = 0,
) -> Result:
    """The communities that the layers agree on, each divided alone by any method for one graph.

    Rows `node, community, stability`, as in `consensus`; a layer has no say on nodes that have no edge in it. The part
    `layers` has each layer's own communities. The summary's `modularity` is the multiplex one.

    Args:
        community_method: An analysis that divides a graph, such as leiden, walktrap or licod.
        consensus: How the layers' partitions become one: the `method` of `consensus`.
        threshold: For cspa, the share of their common layers that must put two nodes together, on average. By
            default a half, or less where sparse layers each show other pieces of a group. The summary has it.
        options: Options for the method, such as resolution=2.
        seed: Seeds the method.
    """
    multiplex = multiplex_of(graph)
    labels = labels_by_layer(graph, multiplex, community_method, seed, options)
    placings = [Placing(multiplex.node[first:last], labels[first:last]) for first, last in pairwise(multiplex.start)]
    threshold = threshold or usual_threshold(multiplex, labels, seed)
    merged = merge_placings(graph.node_count, placings, consensus, communities=None, threshold=threshold, seed=seed)
    own = multiplex.table(community=labels - multiplex.start[multiplex.layer])
    result = node_result(
        graph, merged.labels, parts={"layers": own}, threshold=threshold if consensus == "cspa" else None
    )
    return replace(result, table=result.table.with_columns(pl.Series("stability", merged.stability, nan_to_null=True)))


def labels_by_layer(
    graph: Graph, multiplex: Multiplex, method: str, seed: int, options: Mapping[str, Any] | None
) -> Longs:
    """Each state's community within its own layer. No label occurs in two layers."""
    labels, layers = np.empty(multiplex.size, np.int64), graph.layers
    if method == "leiden" and not {"starts", "iterations"} & set(options or ()):
        # Leiden spends more on a small graph, which a hundred small layers would each claim.
        starts, iterations = leiden_effort(Objective.modularity(multiplex.links, directed=multiplex.directed))
        options = {"starts": starts, "iterations": iterations, **(options or {})}

    def symmetric(layer: int) -> "csr_array":
        return multiplex_of(graph, directed=False).block(layer)[1]

    with Progress(f"{method}, layers", len(multiplex.layer_names)) as progress:
        for layer in np.unique(multiplex.layer):
            nodes, links = multiplex.block(layer)
            without_direction = partial(symmetric, layer) if layers[layer].directed else None
            alone = MatrixGraph.within(graph, links, nodes, without_direction=without_direction)
            first = multiplex.start[layer]
            labels[first : first + len(nodes)] = first + labels_by(alone, method, seed, options)
            progress.advance()
    return labels
