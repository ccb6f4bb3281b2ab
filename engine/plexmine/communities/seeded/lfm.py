"""LFM: overlapping communities that each maximise a local fitness."""

from typing import Annotated

import numpy as np

from plexmine.communities.partition import cover_result
from plexmine.communities.seeded.covering import distinct, grow_from_seeds
from plexmine.communities.seeded.grower import Goal
from plexmine.communities.seeded.local import terrain_of
from plexmine.core.graph import Graph
from plexmine.core.options import Count, Range, Seed, Share
from plexmine.core.registry import analysis
from plexmine.core.result import Result


@analysis
def lfm(
    graph: Graph,
    *,
    resolution: Annotated[float, Range(above=0, most=10)] = 1.0,
    merge_similarity: Share = 0.75,
    max_size: Count | None = 10_000,
    seed: Seed = 0,
) -> Result:
    """Overlapping communities that grow from random nodes until every node is in one.

    Rows `node, community` (Lancichinetti, Fortunato and Kertész 2009). A community's fitness is the weight inside it
    over its volume to the power `resolution`. The neighbour that raises it most joins, and after each step members
    leave if that raises it too. The first node stays, and so does one whose loss would cut off others. Communities
    that lie in another are dropped. Weights count and direction is ignored.

    Args:
        resolution: The paper's alpha. Above 1 gives more and smaller communities, below 1 fewer and larger ones.
        merge_similarity: Communities with at least this Jaccard index are united. With 1, the paper's, none are.
        max_size: Stop a community's growth at this many members. The nodes that have most of their weight in it
            then join all at once.
        seed: Seeds the order of the first nodes.
    """
    terrain, seeds = terrain_of(graph, "lfm"), np.random.default_rng(seed).permutation(graph.node_count)
    grown = grow_from_seeds(terrain, seeds, Goal("fitness", max_size, alpha=resolution), "lfm")
    found = distinct(grown, graph.node_count, merge_similarity)
    return cover_result(graph, found.nodes, found.labels, seeds=len(grown.sizes))
