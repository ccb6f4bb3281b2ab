"""Dang and Viennet's two ways to bring similarity into Louvain."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np

from plexmine.attributed.features import node_features
from plexmine.attributed.guided.composite_modularity import Composite
from plexmine.attributed.guided.likeness import Likeness, similarity_rows
from plexmine.attributed.guided.matrices import best_in_rows, edge_table, with_entries
from plexmine.communities.multilevel import louvain_hierarchy
from plexmine.communities.objective import Objective
from plexmine.communities.partition import community_links, partition_result
from plexmine.core.graph import Graph
from plexmine.core.options import Count, Fraction, Range, Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.errors import PlexmineError
from plexmine.measures.derived.points import place_nodes


@analysis
def sac(
    graph: Graph,
    *,
    attributes: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    variant: Annotated[int, Range(least=1, most=2)] = 1,
    alpha: Fraction = 0.5,
    similarity: Literal["cosine", "matching", "euclidean"] = "cosine",
    neighbours: Count | None = None,
    seed: Seed = 0,
) -> Result:
    """Communities by Louvain on a blend of links and attribute similarity.

    Rows `node, community` (Dang and Viennet 2012). Direction is ignored.

    Variant 1 maximises α · modularity + (1 − α) · the modularity of the similarities of all pairs, which the summary
    has as `composite_modularity`. The paper adds up plain similarities, which merges everything. A node may move to
    any community, linked to it or not. Weights count.

    Variant 2 joins each node to the others with the highest α · link + (1 − α) · similarity, where a link is 1 or 0,
    and runs Louvain on that graph. It is the part `edges`, with `linked` true for the graph's own links.

    Args:
        attributes: Use only these. By default all that do not look like ids.
        ignore: Attributes to leave out.
        variant: SAC1 or SAC2.
        alpha: The say of the links. The attributes have the rest.
        similarity: The cosine of two nodes' categories, tags and fifths of numbers; matching, the number of those that
            they share over the most that a node has; or, for variant 2, 1 / (1 + the distance in `similarity_graph`).
        neighbours: For variant 2, to how many others each node is joined. By default the mean degree.
        seed: Seeds the order in which nodes are visited.
    """
    if similarity == "euclidean":
        if variant == 1:
            raise PlexmineError(
                "Variant 1 would need the distances of all pairs. Use variant=2, or another similarity."
            )
        likeness = Likeness(place_nodes(graph, attributes, ignore).points, by_distance=True)
    else:
        likeness = Likeness.of_products(similarity_rows(node_features(graph, attributes, ignore).matrix, similarity))
    if variant == 2:
        return _by_neighbours(graph, likeness, alpha, neighbours, seed)
    if neighbours is not None:
        raise PlexmineError("neighbours belongs to variant 2. Set variant=2, or leave it out.")
    composite = Composite.of(community_links(graph, "sac"), likeness.points.marks, alpha)
    labels = composite.optimum(seed)
    return partition_result(graph, labels, composite_modularity=composite.value(labels))


def _by_neighbours(graph: Graph, likeness: Likeness, alpha: float, k: int | None, seed: int) -> Result:
    links = graph.adjacency(directed=False, weighted=False)
    k = k or max(round(links.nnz / max(graph.node_count, 1)), 1)
    # A node that is neither linked nor among the k most similar has k better ones before it.
    candidates = (2 * links + likeness.most_similar(k) if alpha < 1 else 2 * links).sorted_indices()
    scores = np.round(alpha * (candidates.data >= 2) + (1 - alpha) * likeness.along(candidates), 12)
    nearest = best_in_rows(with_entries(candidates, scores), scores[scores > 0], k)
    labels = louvain_hierarchy(Objective.modularity(nearest), seed=seed).labels
    edges = edge_table(graph, nearest, linked=links.astype(np.bool_))
    return partition_result(graph, labels, parts={"edges": edges}, neighbours=k)
