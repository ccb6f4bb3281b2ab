"""SA-Cluster: k-medoids under a random walk through links and attribute values."""

import heapq
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Literal

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from plexmine.attributed.features import Features, node_features
from plexmine.attributed.guided.augmented_walk import DAMPING, LENGTH, AugmentedWalk
from plexmine.attributed.guided.matrices import marks_at, unit_sums
from plexmine.communities.dendrogram import check_community_count
from plexmine.communities.multilevel import louvain_hierarchy
from plexmine.communities.objective import Objective
from plexmine.communities.partition import community_links, partition_result
from plexmine.core.arrays import Floats, Longs
from plexmine.core.checks import require_edges, require_memory
from plexmine.core.graph import Graph
from plexmine.core.notes import note, warn
from plexmine.core.numbering import numbered
from plexmine.core.options import Count, Damping, Range
from plexmine.core.registry import analysis
from plexmine.core.result import Result

_MOST_CHOSEN = 64
_CANDIDATES_A_CENTRE, _FEWEST_CANDIDATES = 4, 64
_MOST_EXACT, _PROBES, _SHORTLIST = 500, 32, 2
_SETTLED = 0.01


@analysis
def sa_cluster(
    graph: Graph,
    *,
    attributes: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    communities: Count | None = None,
    start: Literal["spread", "degree"] = "spread",
    damping: Damping = DAMPING,
    max_length: Annotated[int, Range(least=1, most=100)] = LENGTH,
    max_iterations: Count = 30,
) -> Result:
    """Clusters around centres, by a random walk that steps along links and through shared attribute values.

    Rows `node, community` (Zhou, Cheng and Yu 2009). Each node joins the centre that its walk reaches most. A cluster's
    next centre is the member whose walk is most like the cluster's mean walk, and an attribute gains weight if members
    share their centre's value. Above 500 nodes that member is the best of a short list. Weights count, and direction
    is ignored.

    The part `centres` has each cluster's centre, and `attributes` the weights that were learned, which add up to the
    number of attributes. The links weigh 1.

    Args:
        attributes: Use only these. By default all that do not look like ids.
        ignore: Attributes to leave out.
        communities: The number of centres. By default the effective number of Louvain's communities, up to 64.
        start: degree takes the nodes with most links as first centres, as the authors' code does, although they may
            all lie in one group. spread picks among such nodes those that bring all nodes closest to a centre.
        damping: The chance that the walk goes on at each step.
        max_length: The most steps of a walk.
        max_iterations: The most rounds of assigning nodes and choosing centres.
    """
    links, features = community_links(graph, "sa_cluster"), node_features(graph, attributes, ignore)
    require_edges(links, "sa_cluster")
    check_community_count(communities, graph.node_count)
    count = communities or _effective_count(links)
    require_memory(24.0 * graph.node_count * _CANDIDATES_A_CENTRE * count, "sa_cluster", "Ask for fewer communities.")
    walk_with = partial(AugmentedWalk, links, features, damping=damping, length=max_length)
    weights = np.ones(len(features.scales))
    walk = walk_with(weights)
    hubs = np.argsort(-np.diff(links.indptr), kind="stable")
    centres = _spread(walk, hubs, count) if start == "spread" else hubs[:count]
    squares, seen, converged, iterations = _squared_lengths(walk), set(), False, 0
    while not converged and iterations < max_iterations:
        iterations += 1
        seen.add(centres.tobytes())
        labels = _assigned(walk, centres)
        centres = _medoids(walk, squares, labels, centres)
        earlier, weights = weights, _voted(features, weights, labels, centres)
        converged = centres.tobytes() in seen and bool(np.abs(weights - earlier).max() < _SETTLED)
        if not np.allclose(weights, earlier):
            walk = walk_with(weights)
            squares = _squared_lengths(walk)
    if not converged:
        warn(f"sa_cluster had not settled after {iterations} rounds. Raise max_iterations.")
    labels = _assigned(walk, centres)
    if lost := int((labels < 0).sum()):
        note(f"{lost:,} of the nodes reach no centre, and each is a community of its own.")
    labels = numbered(np.where(labels < 0, count + np.arange(len(labels)), labels))
    parts = {
        "centres": pl.DataFrame({"community": labels[centres], "node": graph.node_ids.gather(centres)}).sort(
            "community"
        ),
        "attributes": pl.DataFrame({"attribute": features.attributes, "weight": weights}),
    }
    return partition_result(graph, labels, parts=parts, clusters=count, iterations=iterations, converged=converged)


def _effective_count(links: csr_array) -> int:
    """The exponential of the entropy of the communities' sizes, which tiny components hardly raise."""
    labels = louvain_hierarchy(Objective.modularity(links)).labels[np.diff(links.indptr) > 0]
    shares = np.unique(labels, return_counts=True)[1] / len(labels)
    return min(round(float(np.exp(-shares @ np.log(shares)))), _MOST_CHOSEN)


def _spread(walk: AugmentedWalk, hubs: Longs, count: int) -> Longs:
    """Greedily. A candidate's gain only falls as centres are added, so an old gain bounds it."""
    candidates = hubs[: max(_CANDIDATES_A_CENTRE * count, _FEWEST_CANDIDATES)]
    closeness, reached = np.ascontiguousarray(walk.closeness(candidates).T), np.zeros(walk.size)
    waiting, chosen = [(-np.inf, index) for index in range(len(candidates))], list[int]()
    while len(chosen) < count:
        index = heapq.heappop(waiting)[1]
        entry = -np.maximum(closeness[index] - reached, 0).sum(), index
        if waiting and entry > waiting[0]:
            heapq.heappush(waiting, entry)
        else:
            chosen.append(index)
            reached = np.maximum(reached, closeness[index])
    return candidates[chosen]


def _assigned(walk: AugmentedWalk, centres: Longs) -> Longs:
    """Each node's closest centre, or −1."""
    closeness = walk.closeness(centres)
    labels = np.where(closeness.any(axis=1), closeness.argmax(axis=1), -1)
    labels[centres] = np.arange(len(centres))
    return labels


def _squared_lengths(walk: AugmentedWalk) -> Floats:
    """Of the rows of the closeness matrix. In a large graph they are estimated from products with random signs."""
    if walk.size <= _MOST_EXACT:
        probes = np.eye(walk.size)
    else:
        probes = np.random.default_rng(0).choice([-1.0, 1.0], (walk.size, _PROBES)) / _PROBES**0.5
    squares: Floats = np.square(walk.times(probes)).sum(axis=1)
    return squares


def _medoids(walk: AugmentedWalk, squares: Floats, labels: Longs, centres: Longs) -> Longs:
    """The members with the least |row − mean row|², which is |row|² − 2 row · mean row and a constant."""
    count, placed = len(centres), np.flatnonzero(labels >= 0)
    starts = np.zeros((walk.size, count))
    starts[placed] = unit_sums(marks_at(labels[placed], count).T.tocsr()).T.toarray()
    products = walk.times(walk.from_starts(starts))[np.arange(walk.size), labels]
    members = pl.DataFrame({"node": placed, "cluster": labels[placed], "guess": (squares - 2 * products)[placed]})
    listed = members.filter(pl.col("guess").rank("ordinal").over("cluster") <= _SHORTLIST)["node"].to_numpy()
    # The present centres come first, and so win ties.
    nodes = np.r_[centres, np.setdiff1d(listed, centres)]
    exact = np.square(walk.from_starts(marks_at(nodes, walk.size).T.toarray())).sum(axis=0) - 2 * products[nodes]
    order = np.lexsort((np.round(exact, 14), labels[nodes]))
    best: Longs = nodes[order[np.searchsorted(labels[nodes][order], np.arange(count))]]
    return best


def _voted(features: Features, weights: Floats, labels: Longs, centres: Longs) -> Floats:
    """A member votes for the attributes in which it has its centre's value; for tags, by the share that it has."""
    placed = np.flatnonzero(labels >= 0)
    totals = marks_at(labels[placed], len(centres)).T @ features.shares()[placed]
    votes = totals.multiply(features.matrix[centres]).sum(axis=0) @ features.by_attribute
    return (weights + len(weights) * votes / votes.sum()) / 2 if votes.any() else weights
