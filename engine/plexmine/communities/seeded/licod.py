"""LICOD: communities around leaders, settled by votes among neighbours."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

import numpy as np
import polars as pl

from plexmine.communities.incidence import similar_rows
from plexmine.communities.objective import Objective
from plexmine.communities.partition import community_links, cover_result
from plexmine.communities.seeded.ballots import Ballots, nearest_groups, vote
from plexmine.communities.seeded.leaders import centrality_of, find_leaders
from plexmine.core.arrays import Adjacency, Longs
from plexmine.core.chaining import NodeColumn
from plexmine.core.checks import require_memory
from plexmine.core.graph import Graph
from plexmine.core.notes import warn
from plexmine.core.options import Count, Fraction, Natural, Share
from plexmine.core.progress import Progress
from plexmine.core.registry import analysis
from plexmine.core.result import Result

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Distance: TypeAlias = Callable[[Longs, Longs, int], tuple[Any, Any]]
"""From the leaders, their groups and a width: so many of each node's nearest groups, and their distances."""

_ROUNDS_WITHOUT_GAIN = 5


class Election(NamedTuple):
    leaders: Longs
    ballots: Ballots
    """Those of the best round."""
    best: int
    qualities: list[float | None]
    counts: list[int]

    @property
    def labels(self) -> Longs:
        return _first_choices(self.ballots)

    def memberships(self, overlap: float) -> tuple[Longs, Longs]:
        """Positions and labels: first choices, and the others whose support is within this share of the largest."""
        chosen = (self.ballots.support >= 1 - overlap) & (self.ballots.choices >= 0) & (overlap > 0)
        chosen[:, 0] = True
        positions, places = np.nonzero(chosen)
        return positions, np.where(places == 0, self.labels[positions], self.ballots.choices[positions, places])


@analysis
def licod(
    graph: Graph,
    *,
    centrality: NodeColumn | None = None,
    dominance: Fraction = 0.9,
    merge_similarity: Share = 0.9,
    method: Literal["borda", "kemeny"] = "kemeny",
    overlap: Fraction = 0.0,
    candidates: Count = 8,
    max_iterations: Natural = 100,
) -> Result:
    """Communities around leaders, which nodes choose by distance and then by votes with their neighbours.

    Rows `node, community, leader` (Yakoubi and Kanawati 2014). Leaders with similar neighbours found one community.
    Each node ranks the communities by the hops to their nearest leader, and in each round merges its ranking with its
    neighbours', who vote with the weights of their links. Direction is ignored.

    Voting to the end merges too much, so the result is the round with the best modularity. Voting stops after five
    rounds without a gain; the part `rounds` lists them. With `overlap`, the modularity is that of first choices.

    Args:
        centrality: The score that makes leaders: an attribute, a saved result or an analysis. By default the degree.
        dominance: A leader is at least as central as this share of its neighbours.
        merge_similarity: Leaders whose neighbours have at least this Jaccard index lead together.
        method: The rule of the vote; see `aggregate_ranks`.
        overlap: A node also joins the communities whose points are within this share of the most.
        candidates: How many communities each node ranks. With at least as many as there are, it is the paper's vote.
        max_iterations: The most rounds of voting.
    """
    links = community_links(graph, "licod")
    found = elect(
        links,
        centrality_of(graph, links, centrality),
        dominance=dominance,
        similarity=merge_similarity,
        method=method,
        candidates=candidates,
        max_iterations=max_iterations,
    )
    if 0 < max_iterations == found.best:
        warn(f"licod's modularity was still rising after {max_iterations:,} rounds. Raise max_iterations.")
    return licod_result(graph, found, overlap)


def licod_result(graph: Graph, found: Election, overlap: float) -> Result:
    positions, labels = found.memberships(overlap)
    rounds = pl.DataFrame(
        {"round": range(len(found.counts)), "communities": found.counts, "modularity": found.qualities},
        {"round": pl.Int64, "communities": pl.Int64, "modularity": pl.Float64},
    )
    summary = {"modularity": found.qualities[found.best], "leaders": len(found.leaders), "round": found.best}
    columns = {"leader": np.isin(positions, found.leaders)}
    return cover_result(graph, positions, labels, columns=columns, parts={"rounds": rounds}, **summary)


def elect(
    neighbourhood: "csr_array",
    centrality: Any,
    *,
    distance: Distance | None = None,
    quality: Callable[[Longs], float | None] | None = None,
    dominance: float = 0.9,
    similarity: float = 0.9,
    method: Literal["borda", "kemeny"] = "kemeny",
    candidates: int = 8,
    max_iterations: int = 100,
) -> Election:
    """LICOD on a symmetric matrix of positive weights, which by default also gives the hops and the modularity."""
    distance = distance or partial(nearest_groups, neighbourhood)
    quality = quality or Objective.modularity(neighbourhood).quality
    leaders = find_leaders(neighbourhood, np.asarray(centrality, np.float64), dominance)
    group = similar_rows(neighbourhood[leaders].astype(np.bool_).astype(np.int32), similarity)
    width = min(candidates, int(group.max(initial=0)) + 1)
    require_memory(48.0 * width * neighbourhood.shape[0], "licod", "Lower candidates.")
    ballots, voters = Ballots.by_distance(*distance(leaders, group, width)), Adjacency.of(neighbourhood)
    found = Election(leaders, ballots, 0, [], [])
    with Progress("licod, rounds") as progress:
        for number in range(max_iterations + 1):
            labels = _first_choices(ballots)
            found.qualities.append(quality(labels))
            found.counts.append(int(np.count_nonzero(np.bincount(labels))))
            if (found.qualities[-1] or 0) > (found.qualities[found.best] or 0):
                found = found._replace(ballots=ballots, best=number)
            if number in (found.best + _ROUNDS_WITHOUT_GAIN, max_iterations):
                break
            ballots = vote(voters, ballots, kemeny=method == "kemeny")
            progress.advance()
    return found


def _first_choices(ballots: Ballots) -> Longs:
    """A node that no leader reaches is alone."""
    first = ballots.choices[:, 0].astype(np.int64)
    return np.where(first < 0, len(first) + np.arange(len(first)), first)
