"""LICOD with a multiplex's centrality, neighbourhood and distance."""

from functools import partial
from typing import Literal

import numpy as np
import polars as pl

from plexmine.communities.partition import community_links
from plexmine.communities.seeded.ballots import nearest_groups
from plexmine.communities.seeded.leaders import centrality_of
from plexmine.communities.seeded.licod import elect, licod_result
from plexmine.core.arrays import Floats, Ints, Longs
from plexmine.core.chaining import NodeColumn
from plexmine.core.graph import Graph
from plexmine.core.notes import warn
from plexmine.core.options import Count, Fraction, Natural, Share
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.multiplex.communities.modularity import MultiplexModularity, divisible_layers
from plexmine.multiplex.multiplex_neighbours import jaccard_neighbours
from plexmine.multiplex.states import Multiplex, multiplex_of


@analysis
def mux_licod(
    graph: Graph,
    *,
    centrality: NodeColumn | None = None,
    threshold: Fraction = 0.0,
    dominance: Fraction = 0.9,
    merge_similarity: Share = 0.9,
    method: Literal["borda", "kemeny"] = "kemeny",
    overlap: Fraction = 0.0,
    candidates: Count = 8,
    max_iterations: Natural = 100,
) -> Result:
    """Communities around the nodes that lead across layers.

    Rows `node, community, leader` (Hmimida and Kanawati 2015). It is `licod` with the entropy of a node's degrees as
    its centrality, its neighbours in all layers as voters, and hops averaged over the layers. Where a layer has no
    path, the distance there is one more than its longest. The result is the round of the best multiplex modularity.

    Args:
        centrality: The score that makes leaders: an attribute, a saved result or an analysis. By default the entropy
            of `multiplex_degree`, and among equals the degree.
        threshold: Count only the neighbours whose own neighbours have at least this Jaccard index with the node's.
            Above 0, a link in no triangle never counts.
        dominance: A leader is at least as central as this share of its neighbours.
        merge_similarity: Leaders whose neighbours have at least this Jaccard index lead together.
        method: The rule of the vote; see `aggregate_ranks`.
        overlap: A node also joins the communities whose points are within this share of the most.
        candidates: How many communities each node ranks, and measures its distance to in each layer. With at least as
            many as there are, distances and votes are exact.
        max_iterations: The most rounds of voting.
    """
    links, multiplex = community_links(graph, "mux_licod"), divisible_layers(graph, "mux_licod")
    modularity = MultiplexModularity(multiplex)
    scores = centrality_of(graph, links, centrality)
    found = elect(
        jaccard_neighbours(links, threshold) if threshold else links,
        _by_entropy(graph, scores) if centrality is None else scores,
        distance=partial(nearest_on_average, multiplex_of(graph, directed=False)),
        quality=lambda labels: modularity.quality(labels[multiplex.node]),
        dominance=dominance,
        similarity=merge_similarity,
        method=method,
        candidates=candidates,
        max_iterations=max_iterations,
    )
    if 0 < max_iterations == found.best:
        warn(f"mux_licod's modularity was still rising after {max_iterations:,} rounds. Raise max_iterations.")
    return licod_result(graph, found, overlap)


def _by_entropy(graph: Graph, degree: Floats) -> Floats:
    entropies = graph.query("multiplex/multiplex_degree", mode="all")
    nodes = graph.node_table(total=degree).join(entropies, "node", "left", maintain_order="left")
    ranks = nodes.select(pl.struct(pl.col("entropy").fill_null(0).round(12), "total").rank("dense"))
    return ranks.to_series().cast(pl.Float64).to_numpy()


def nearest_on_average(multiplex: Multiplex, leaders: Longs, group: Longs, width: int) -> tuple[Ints, Floats]:
    """Each node's nearest groups of leaders by the mean hops over the layers, and that mean less a constant a node."""
    leads = np.full(len(multiplex.ids), -1)
    leads[leaders] = group
    states = multiplex.by_node[leads[multiplex.node[multiplex.by_node]] >= 0]
    listed, hops = nearest_groups(multiplex.links, states, leads[multiplex.node[states]], width)
    longest = np.zeros(len(multiplex.layer_names))
    np.maximum.at(longest, multiplex.layer, hops.max(axis=1, initial=0))
    # A group that a state does not list is one step beyond its last, or beyond the layer's if it reaches no more.
    unlisted = 1 + np.where((listed[:, -1] < 0) | (width > group.max(initial=0)), longest[multiplex.layer], hops[:, -1])
    state, place = np.nonzero(listed >= 0)
    nearer = {"node": multiplex.node[state], "group": listed[state, place], "place": place.astype(np.int32)}
    ranked = (
        pl.DataFrame({**nearer, "hops": hops[state, place] - unlisted[state]})
        .group_by("node", "group")
        .agg(pl.col("hops").sum(), pl.col("place").min())
        .sort("node", "hops", "place", "group")
        .with_columns(place=pl.int_range(pl.len()).over("node"))
        .filter(pl.col("place") < width)
    )
    choices, distances = np.full((len(leads), width), -1, np.int32), np.zeros((len(leads), width))
    cells = ranked["node"].to_numpy(), ranked["place"].to_numpy()
    choices[cells], distances[cells] = ranked["group"], ranked["hops"] / max(len(longest), 1)
    return choices, distances
