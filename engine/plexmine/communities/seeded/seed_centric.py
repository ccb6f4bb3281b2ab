"""Communities of a whole graph from the local communities of seeds."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from plexmine.communities.covers.completing import completed
from plexmine.communities.covers.node_sets import NodeSets
from plexmine.communities.incidence import incidence, strongest
from plexmine.communities.partition import community_links, cover_result, modularity
from plexmine.communities.seeded.covering import distinct, grow_from_seeds
from plexmine.communities.seeded.grower import Goal, Measure
from plexmine.communities.seeded.leaders import centrality_of, find_leaders
from plexmine.communities.seeded.local import terrain_of
from plexmine.core.arrays import Longs
from plexmine.core.chaining import NodeColumn
from plexmine.core.graph import Graph
from plexmine.core.options import Count, Fraction, Seed, Share
from plexmine.core.registry import analysis
from plexmine.core.result import Result

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@analysis
def seed_centric(
    graph: Graph,
    *,
    seeds: Literal["leaders", "central", "random"] = "leaders",
    nodes: Sequence[str] | None = None,
    centrality: NodeColumn | None = None,
    dominance: Fraction = 0.8,
    measure: Measure = "m",
    merge_similarity: Share = 0.5,
    overlapping: bool = False,
    max_size: Count | None = 10_000,
    seed: Seed = 0,
) -> Result:
    """Communities in three steps: choose seeds, grow a local community around each, and combine them.

    Rows `node, community` (Kanawati 2014). A seed that is in an earlier one's community is passed over. Similar
    communities are united. A node that is in several stays where its links weigh most, and one that is in none joins
    its neighbours' heaviest community, nearest nodes first. A component without a seed is one community. Weights
    count and direction is ignored. With `overlapping`, the modularity is that of the result without it.

    Args:
        seeds: leaders are the nodes that stand above their neighbours, as in `licod`; central takes all nodes, the
            most central first; random takes all in random order.
        nodes: Take these as the seeds instead, in this order.
        centrality: The score that orders seeds: an attribute, a saved result or an analysis. By default the degree.
        dominance: A leader is at least as central as this share of its neighbours.
        measure: What a community grows by; see `local_community`.
        merge_similarity: Communities with at least this Jaccard index are united.
        overlapping: Let a node stay in all communities that grew over it.
        max_size: Stop a community's growth at this many members. The nodes that have most of their weight in it
            then join all at once.
        seed: Seeds the random order.
    """
    links, terrain, size = community_links(graph, "seed_centric"), terrain_of(graph, "seed_centric"), graph.node_count
    if nodes is not None:
        starts = graph.positions(nodes).astype(np.int64)
    elif seeds == "random":
        starts = np.random.default_rng(seed).permutation(size)
    else:
        starts = find_leaders(links, centrality_of(graph, links, centrality), dominance if seeds == "leaders" else 0)
    grown = grow_from_seeds(terrain, starts, Goal(measure, max_size), "seed_centric")
    sets = distinct(grown, size, merge_similarity)
    labels = completed(links, _best_fit(links, sets), len(sets.sizes))
    summary: dict[str, Any] = {"modularity": modularity(links, labels), "seeds": len(grown.sizes)}
    if not overlapping:
        return cover_result(graph, np.arange(size), labels, **summary)
    rest = np.setdiff1d(np.arange(size), sets.nodes)
    return cover_result(graph, np.r_[sets.nodes, rest], np.r_[sets.labels, labels[rest]], **summary)


def _best_fit(links: "csr_array", sets: NodeSets) -> Longs:
    cover = incidence(links.shape[0], sets.nodes, sets.labels)
    best = strongest((links @ cover).multiply(cover))
    return np.where(best < 0, strongest(cover), best)
