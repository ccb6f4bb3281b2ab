"""Description-driven community detection."""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated

import numpy as np
import polars as pl

from plexmine.attributed.described.climbing import PUBLISHED_REWARD, Climber, community_score
from plexmine.attributed.described.limits import TIME_LIMIT, Clock, GroupSize
from plexmine.attributed.described.remine import Describer, Query
from plexmine.attributed.described.results import Group, described_result, inner_edges, plain_links, without_overlap
from plexmine.attributed.described.splits import Levels, best_split, language_of
from plexmine.communities.covers.node_sets import NodeSets
from plexmine.communities.incidence import community_numbers
from plexmine.core.arrays import Bools, Ints
from plexmine.core.chaining import NodeColumn, memberships
from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.options import Count, Fraction, NonNegative, Positive, Range
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.scales import DEFAULT_BINS
from plexmine.core.selectors import Bins, describe_nodes
from plexmine.core.stopping import stoppable
from plexmine.core.threads import map_tasks
from plexmine.measures.core_numbers import coreness
from plexmine.measures.links import Links
from plexmine.patterns.items import items_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Beyond this, any long path would count as dense.
_DOUBLINGS = 5


@analysis
def dcm(
    graph: Graph,
    *,
    k: Count | None = 10,
    min_size: GroupSize = 5,
    edge_reward: Annotated[int, Range(least=2, most=10_000)] | None = None,
    partition: NodeColumn | None = None,
    starts: Count = 500,
    max_patterns: Annotated[int, Range(least=1, most=200)] = 6,
    max_length: Count = 3,
    min_gain: NonNegative = 2.0,
    attributes: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    selectors: Mapping[str, str] | None = None,
    bins: Bins = DEFAULT_BINS,
    max_overlap: Fraction = 0.5,
    time_limit: Positive | None = TIME_LIMIT,
) -> Result:
    """Dense communities that a short query with AND, OR and NOT selects exactly.

    DCM (Pool, Bonchi and van Leeuwen 2014) is a heuristic that alternates two steps until a set comes up again. Hill
    climbing adds or removes single nodes for a higher `score`, edge_reward · edges − pairs. ReMine then splits all
    nodes by the conjunction with the highest information gain, and so on within each block; the blocks with a majority
    of members are the query, and its nodes the new set. Each query met on the way is a candidate, whose quality is its
    score over its number of different selectors. Direction and weights are ignored.

    Rows `rank, description, predicate, length, matches, size, edges, quality, density, conductance, density_p_value,
    score`. The part `members` has rows `rank, node`: just the nodes that `predicate` selects.

    Args:
        k: How many communities to return. Without a value, all.
        min_size: The fewest members of a community, and the fewest nodes of which a selector must be true.
        edge_reward: A community has more than one edge to so many pairs. By default the paper's 3, doubled up to 96
            until a query selects a set that dense.
        partition: Start from these communities, which may overlap: an attribute, a saved result or an analysis.
        starts: Otherwise, from how many single nodes: by falling core number, those in no community so far first.
        max_patterns: The most conjunctions that ReMine splits by.
        max_length: The most selectors in one of them.
        min_gain: The bits of information that each selector must gain. A higher value gives shorter queries.
        attributes: Use only these attributes. By default, all that do not look like ids.
        ignore: Leave these attributes out.
        selectors: Further selectors, each a name and a SQL condition on `nodes`.
        bins: Into how many bins of equal size a numeric attribute is cut. An interval runs between any two cuts.
        max_overlap: Pass over a community whose Jaccard overlap with a better one in the result is above this.
        time_limit: Stop searching after this many seconds, with the best found so far.
    """
    links, clock = plain_links(graph, "dcm"), Clock(time_limit)
    items = items_of(describe_nodes(graph, attributes, ignore, selectors, bins), min_size)
    language = language_of(items.by_row(), items.family, min_gain)
    nothing, given = np.empty(0, np.uint64), None if partition is None else _given_starts(graph, partition)
    with clock.paused():
        Climber(links).summit(np.empty(0, np.int32))
        best_split(language, Levels.of(language, 1), nothing, nothing, np.ones(1, np.bool_))
    new_describer = partial(Describer, language, links.shape[0], max_length, max_patterns)
    for reward in [edge_reward] if edge_reward else _rewards(links):
        climber = Climber(links, reward)
        if given is None:
            summits = _from_single_nodes(links, climber, starts, clock)
        else:
            summits = [climber.summit(each) for each in given if not clock.is_up()]
        queries = _alternate(summits, partial(Climber, links, reward), new_describer, clock)
        ranked = _ranked(links, [each for each in queries if len(each.nodes) >= min_size], reward)
        if ranked or not clock.complete:
            break
    # Even with any overlap allowed, the same members appear once.
    chosen = without_overlap((query.nodes for *_, query in ranked), k, min(max_overlap, 1 - 1e-12))
    groups = [
        Group(query.nodes, query.words(items), ratio, (score,))
        for ratio, score, query in map(ranked.__getitem__, chosen)
    ]
    complete = clock.report("dcm", "lower starts or max_length")
    if complete and not groups:
        note(f"No query selects a dense set of {min_size} nodes or more. Lower min_size or min_gain.")
    elif groups and not edge_reward and reward > PUBLISHED_REWARD:
        note(f"No query selects a set with a density above 1/{PUBLISHED_REWARD}, so these need only 1/{reward}.")
    summary = {
        "edge_reward": reward,
        "selectors": len(items.selectors),
        "starts": len(summits),
        "candidates": len(ranked),
        "complete": complete,
    }
    return described_result(graph, links, groups, {"score": pl.Int64}, summary)


def _rewards(links: "csr_array") -> list[int]:
    """A community must stay denser than the whole graph."""
    nodes, doubled = links.shape[0], (PUBLISHED_REWARD << times for times in range(1, _DOUBLINGS + 1))
    return [PUBLISHED_REWARD, *(each for each in doubled if each * links.nnz < nodes * (nodes - 1))]


def _given_starts(graph: Graph, partition: NodeColumn) -> list[Ints]:
    rows = memberships(graph, partition)
    given = NodeSets.of_members(rows["position"].to_numpy(), community_numbers(rows))
    return np.split(given.nodes, given.start[1:-1])


def _ranked(links: "csr_array", queries: list[Query], reward: int) -> list[tuple[float, int, Query]]:
    """Those with a positive score, each after its quality and its score."""
    sets = NodeSets.of_arrays([each.nodes for each in queries])
    scores = community_score(sets.sizes, inner_edges(links, sets), reward).tolist()
    return sorted(
        ((score / query.length, score, query) for score, query in zip(scores, queries, strict=True) if score > 0),
        key=lambda each: (-each[0], each[2].length, each[2].paths),
    )


def _from_single_nodes(links: "csr_array", climber: Climber, starts: int, clock: Clock) -> list[Ints]:
    degree = np.diff(links.indptr)
    order = np.lexsort((-degree, -coreness(Links(links, links))))[: np.count_nonzero(degree)]
    summits: dict[int, Ints] = {}
    is_placed = np.zeros(len(degree), np.bool_)
    for any_node in (False, True):
        for node in order:
            if (any_node or not is_placed[node]) and node not in summits:
                if len(summits) == starts or clock.is_up():
                    return list(summits.values())
                summits[node] = climber.summit(np.array([node]))
                is_placed[summits[node]] = True
    return list(summits.values())


def _alternate(
    summits: list[Ints], new_climber: Callable[[], Climber], new_describer: Callable[[], Describer], clock: Clock
) -> list[Query]:
    """All starts take their steps together, so a set that several reach is described once."""
    queries, seen, local = list[Query](), set[bytes](), threading.local()

    def step(members: Ints, stop: Bools) -> tuple[Query, Ints] | None:
        if not hasattr(local, "climber"):
            local.climber, local.describer = new_climber(), new_describer()
        query = None if stop[0] else local.describer.describe(members, stop)
        return query and (query, local.climber.summit(query.nodes))

    def take_steps(stop: Bools) -> None:
        waiting = summits
        while waiting:
            new = {key: each for each in waiting if len(each) > 1 and (key := each.tobytes()) not in seen}
            seen.update(new)
            steps = list(filter(None, map_tasks(lambda each: step(each, stop), list(new.values()), "Describing")))
            queries.extend(query for query, _ in steps)
            waiting = [summit for _, summit in steps]

    clock.complete &= not stoppable(take_steps, clock.left())[1]
    return queries
