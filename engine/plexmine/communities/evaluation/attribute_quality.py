"""How well communities fit the nodes' attributes."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl

from plexmine.communities.evaluation.cluster_indexes import cluster_indexes
from plexmine.communities.incidence import community_numbers
from plexmine.core.chaining import NodeColumn, memberships
from plexmine.core.checks import require_time
from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.options import Count, Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.errors import PlexmineError
from plexmine.measures.derived.points import place_nodes
from plexmine.measures.search.sources import sample_nodes

_MOST_PAIRS = 1_000_000_000
_FEWEST_SAMPLES = 1000
_SECONDS_A_PAIR = 3e-9


@analysis
def attribute_quality(
    graph: Graph,
    *,
    partition: NodeColumn = "leiden",
    attributes: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    numeric: Sequence[str] | None = None,
    standardise: bool = True,
    samples: Count | None = None,
    seed: Seed = 0,
) -> Result:
    """How compact and how far apart the communities of a partition are in the space of the attributes.

    One row: `silhouette` (from -1 to 1), `calinski_harabasz` and `dunn`, for which high is good, and
    `davies_bouldin`, for which low is. A value that would be 0 / 0 is null. Distances are Euclidean, between the points
    of `similarity_graph`. Nodes without a community or without any value are left out. The part `nodes` has each
    node's silhouette, which is 0 in a community of one.

    Args:
        partition: The communities: an attribute, a saved result or an analysis.
        attributes: Use only these. By default all that do not look like ids, except the partition itself.
        ignore: Attributes to leave out.
        numeric: Whole numbers to read as numbers although they look like codes.
        standardise: Turn it off to take every number as it is, as for coordinates or embeddings.
        samples: Measure only so many nodes' distances to all others. The silhouette is then an estimate, and Dunn's
            index an upper bound. By default all up to 31,000 nodes, and beyond that a billion pairs or 1,000 nodes.
        seed: Seeds the sample.
    """
    if attributes is None and isinstance(partition, str) and partition in graph.contents.node_attributes:
        ignore = [*(ignore or ()), partition]
    placed = place_nodes(graph, attributes, ignore, numeric=numeric or (), standardise=standardise)
    members = memberships(graph, partition)
    if members["position"].is_duplicated().any():
        raise PlexmineError("attribute_quality needs a partition, and here some nodes are in several communities.")
    members = members.filter(np.isin(members["position"].to_numpy(), placed.described))
    labels, size = community_numbers(members), members.height
    if labels.max(initial=0) == 0:
        raise PlexmineError("attribute_quality needs two communities with attribute values, and here are fewer.")
    if left_out := graph.node_count - size:
        note(f"{left_out:,} of {graph.node_count:,} nodes were left out for want of a community or of any value.")
    sample = sample_nodes(size, samples or max(_MOST_PAIRS // size, _FEWEST_SAMPLES), seed)
    if sample is not None:
        note(f"The silhouette is the mean of {len(sample):,} of {size:,} nodes, and Dunn's index an upper bound.")
    measured = (np.arange(size) if sample is None else np.sort(sample)).astype(np.int64)
    pairs = len(measured) * size + float(labels.max() + 1) ** 2
    require_time(pairs * _SECONDS_A_PAIR, "attribute_quality", "Lower samples, or give fewer communities.")
    found = cluster_indexes(placed.points.some(members["position"].to_numpy()), labels, measured)
    indexes = {"silhouette": found.silhouettes.mean(), **found._asdict()}
    scores = {
        name: None if math.isnan(value) else float(value) for name, value in indexes.items() if name != "silhouettes"
    }
    nodes = members[measured].select("node", "community", silhouette=found.silhouettes)
    summary = {**scores, "nodes": size, "attributes": placed.attributes}
    return Result(pl.DataFrame([scores], dict.fromkeys(scores, pl.Float64)), {"nodes": nodes}, summary)
