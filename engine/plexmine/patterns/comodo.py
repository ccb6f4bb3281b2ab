"""Described communities."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import polars as pl

from plexmine.core.graph import Graph
from plexmine.core.notes import note, warn
from plexmine.core.options import Count, Fraction, NonNegative, Permutations, Positive, Seed
from plexmine.core.registry import analysis, distributed
from plexmine.core.result import Result
from plexmine.core.scales import DEFAULT_BINS
from plexmine.core.selectors import Bins, Describers
from plexmine.core.shards import holding
from plexmine.patterns.community_chances import Background, density_p_value, description_p_value
from plexmine.patterns.community_network import Facts, LocalNetwork, Network
from plexmine.patterns.ranking import Found
from plexmine.patterns.search import Goal, search
from plexmine.patterns.significance import log_description_count, note_if_insignificant, permutation_p_values

_COLUMNS = {
    "rank": pl.Int64,
    **dict.fromkeys(["description", "predicate"], pl.String),
    **dict.fromkeys(["size", "edges"], pl.Int64),
    **dict.fromkeys(["quality", "density", "conductance", "p_value", "density_p_value"], pl.Float64),
    **dict.fromkeys(["length", "matches"], pl.Int64),
}


@analysis
@distributed()
@holding()
def comodo(
    graph: Graph,
    *,
    quality: Literal["modularity", "segregation", "inverse_odf", "inverse_conductance"] = "modularity",
    k: Count = 10,
    min_size: Count = 5,
    max_length: Count = 3,
    attributes: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    selectors: Mapping[str, str] | None = None,
    bins: Bins = DEFAULT_BINS,
    keep_redundant: bool = False,
    min_improvement: NonNegative = 0.0,
    max_overlap: Fraction | None = None,
    time_limit: Positive | None = None,
    pruning: bool = True,
    permutations: Permutations = 0,
    seed: Seed = 0,
) -> Result:
    """Which kinds of nodes form tight communities, in words.

    Finds the k best conjunctions of attribute values, tags and numeric intervals by exhaustive search (COMODO;
    Atzmueller, Doerfel and Mitzlaff 2016). A description's community is the nodes that it selects and that have a
    selected neighbour. Direction and weights are ignored.

    Rows `rank, description, predicate, size, edges, quality, density, conductance, p_value, density_p_value, length,
    matches`, where `predicate` is a SQL condition on `nodes`, `length` its number of selectors, and `matches` the
    number of nodes that it selects. The part `members` has rows `rank, node`.

    Args:
        quality: What makes a community good. modularity: more inner edges than its degrees explain, which favours
            large ones. segregation: fewer edges to the rest than its size explains. inverse_odf: the mean share of a
            member's edges that stay inside. inverse_conductance: that share for all its edges together.
        k: How many communities to return.
        min_size: The fewest members of a community.
        max_length: The most selectors in a description.
        attributes: Use only these attributes. By default, all that do not look like ids.
        ignore: Leave these attributes out.
        selectors: Further selectors, each a name and a SQL condition on `nodes`.
        bins: Into how many bins of equal size a numeric attribute is cut. An interval runs between any two cuts.
        keep_redundant: Give the textbook top k. By default a description must beat every shorter one that it
            contains, and each community appears once, under its shortest description.
        min_improvement: By how much a description must beat those that it contains.
        max_overlap: Pass over a community whose Jaccard overlap with a better one in the result is above this.
        time_limit: Stop searching after this many seconds, with the best found so far.
        pruning: Skip what optimistic estimates rule out. The answer is the same without, but slower.
        permutations: Take `p_value` from this many searches with the attributes shuffled among the nodes.
        seed: Of the shuffling.
    """
    deadline = None if time_limit is None else time.monotonic() + time_limit
    goal = Goal(k, max_length, None if keep_redundant else min_improvement, max_overlap, pruning, deadline)
    network = _network(graph, Describers(attributes, ignore, selectors, bins), quality, min_size)
    best, steps, complete = search(network.space, goal, "Searching descriptions")
    if not complete:
        warn(f"The search stopped at its time limit of {time_limit:g} s: better communities may exist.")
    elif not best:
        note(f"No description has a community of {min_size} nodes or more. Lower min_size, or load more attributes.")

    survey = network.survey([each.pattern for each in best])
    facts = list(map(Facts._make, survey.facts.tolist()))
    if permutations and not complete:
        warn("No attributes were shuffled, since even one search takes too long: p_value is from the formula.")
    if permutations and best and complete:

        def best_by_chance(random: np.random.Generator) -> float:
            top = search(network.shuffled(random), replace(goal, k=1, max_overlap=None, deadline=None)).best
            return top[0].quality if top else -np.inf

        p_values = permutation_p_values([each.quality for each in best], best_by_chance, permutations, seed)
    else:
        tries = log_description_count(network.items.family, max_length)
        background = Background.of(network.neighbours, network.edges)
        p_values = [
            description_p_value(
                int(each.inner_ends) // 2, each.matching_degrees, each.matching_squares, background, tries
            )
            for each in facts
        ]
    rows = [(rank, *_row(network, *each)) for rank, each in enumerate(zip(best, facts, p_values, strict=True), 1)]
    summary = {
        "nodes": network.nodes,
        "edges": network.edges,
        "selectors": len(network.items.selectors),
        "steps": steps,
        "complete": complete,
        "significant": note_if_insignificant(p_values, "communities"),
    }
    return Result(pl.DataFrame(rows, _COLUMNS, orient="row"), {"members": survey.members}, summary)


def _network(graph: Graph, describers: Describers, quality: str, min_size: int) -> Network:
    if not graph.distributed:
        return LocalNetwork(graph, describers, quality, min_size)
    from plexmine.patterns.sharded.network import ShardedNetwork

    return ShardedNetwork(graph, describers, quality, min_size)


def _row(network: Network, best: Found, facts: Facts, p_value: float) -> tuple[Any, ...]:
    size, edges, nodes = int(facts.size), int(facts.inner_ends) // 2, network.nodes
    density, conductance = 2 * edges / (size * (size - 1)), 1 - 2 * edges / facts.volume
    by_density = density_p_value(size, edges, nodes, 2 * network.edges / (nodes * (nodes - 1)))
    figures = size, edges, best.quality, density, conductance, p_value, by_density, best.length, int(facts.matches)
    return *network.items.describe(best.pattern), *figures
