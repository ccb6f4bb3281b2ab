"""Quasi-cliques that agree on many attributes."""

from collections.abc import Mapping, Sequence
from typing import Annotated

import numpy as np
import polars as pl

from plexmine.attributed.described.cluster_rules import Redundancy
from plexmine.attributed.described.clusters import Cluster, Powers, aim_at, best_clusters
from plexmine.attributed.described.dimensions import AgreeingEnds, Dimensions, conjunction
from plexmine.attributed.described.limits import MAX_STEPS, TIME_LIMIT, Clock, Gamma, GroupSize, at_largest_size
from plexmine.attributed.described.results import Group, degree_density, described_result, plain_links
from plexmine.attributed.described.states import attribute_layers, states_of
from plexmine.communities.covers.degree_quasi_cliques import links_needed
from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.options import Count, NonNegative, Positive, Range, Share
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.scales import DEFAULT_BINS
from plexmine.core.selectors import describe_nodes

Power = Annotated[float, Range(least=0, most=4)]


@analysis
def gamer(
    graph: Graph,
    *,
    k: Count | None = 10,
    min_size: GroupSize | None = None,
    gamma: Gamma = 0.6,
    min_length: Count = 1,
    attributes: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    selectors: Mapping[str, str] | None = None,
    spread: NonNegative = 0.5,
    max_range: Mapping[str, NonNegative] | None = None,
    density_power: Power = 1.0,
    size_power: Power = 1.0,
    length_power: Power = 1.0,
    node_overlap: Share = 0.1,
    attribute_overlap: Share = 0.1,
    keep_ties: bool = True,
    max_steps: Count | None = MAX_STEPS,
    time_limit: Positive | None = TIME_LIMIT,
) -> Result:
    """Tight groups whose members agree on many attributes, without near-copies.

    GAMer (Günnemann, Färber, Boden and Seidl 2013), by exhaustive search. In a cluster, each member is linked to a
    share `gamma` of the others, and its description is all that they agree on: a category, a tag that all have, or a
    number within a range. Its quality is density · size · length, with the smallest share of a member as its density.
    Going by falling quality, a cluster is dropped if a better, kept one has enough of both its nodes and its
    attributes. Direction and weights are ignored.

    Rows `rank, description, predicate, length, matches, size, edges, quality, density, conductance, density_p_value,
    degree_density`. `predicate` selects the members and any other node like them, `matches` in all. The part `members`
    has rows `rank, node`, and `ranges` has the `max_range` of each numeric attribute.

    Args:
        k: How many clusters to return. Without a value, all.
        min_size: The fewest members. By default 5, or the largest size below that at which there is a cluster.
        gamma: The share of the other members to which each must be linked.
        min_length: On how many attributes or tags the members must agree.
        attributes: Use only these attributes. By default, all that do not look like ids.
        ignore: Leave these attributes out.
        selectors: Further selectors, each a name and a SQL condition on `nodes`.
        spread: By how much numbers that agree may differ, in interquartile ranges of their attribute.
        max_range: That limit for single attributes, in their own unit; for times, in days.
        density_power: The exponent of the density in the quality.
        size_power: That of the size.
        length_power: That of the number of attributes.
        node_overlap: The share of its nodes that a redundant cluster has in common with a better one.
        attribute_overlap: That share of its attributes.
        keep_ties: As published, a cluster is not redundant to one of equal quality. Switch off for a more varied list.
        max_steps: Go on greedily once the searches around 16 nodes take more steps than this, as in dense networks.
            Unlike a time limit, it gives the same rows on any machine. Without a value, the search stays exact.
        time_limit: Stop searching after this many seconds, with the best found so far.
    """
    links, clock = plain_links(graph, "gamer"), Clock(time_limit, max_steps)
    dimensions = Dimensions(describe_nodes(graph, attributes, ignore, selectors, DEFAULT_BINS), spread, max_range)
    ends = dimensions.agreeing_ends(links)
    enough = np.bincount(ends.edge)[ends.edge] >= min_length
    layers = attribute_layers(dimensions, AgreeingEnds(ends.edge[enough], ends.source[enough], ends.target[enough]))
    powers = Powers(density_power, size_power, length_power)
    rule = Redundancy(node_overlap, attribute_overlap, 0.0, keep_ties)

    def search(size: int) -> list[Cluster]:
        states = states_of(layers, graph.node_count, links_needed(gamma, size), min_length)
        return best_clusters(states, aim_at(states, gamma, size, min_length, powers, alike=True), rule, k, clock)

    def group(cluster: Cluster) -> Group:
        members = cluster.members
        words = conjunction(dimensions.conditions(np.array(cluster.dimensions), members))
        density = degree_density(links[members][:, members])
        quality = density**density_power * len(members) ** size_power * words.length**length_power
        return Group(members, words, quality, (density,))

    clusters, min_size = at_largest_size(search, min_size, 5, clock)
    complete = clock.report("gamer", "raise gamma or min_length")
    if complete and not clusters:
        note(f"No {min_size} nodes are that dense and agree on enough. Lower gamma, min_size or min_length.")
    summary = {"dimensions": len(dimensions.width), "min_size": min_size, "complete": complete}
    groups = [group(each) for each in clusters]
    return described_result(graph, links, groups, {"degree_density": pl.Float64}, summary, ranges=dimensions.ranges())
