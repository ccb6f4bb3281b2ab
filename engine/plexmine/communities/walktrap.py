"""Walktrap, with exact distances in bounded memory.

The cost of merging two communities follows from the products of their walks (see `walk_products`), and never changes
while both exist. It is written on the links of the younger one, which knows all its neighbours when it is formed.
"""

from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import numpy as np

from plexmine.communities.dendrogram import Clusters, absorb, check_community_count, dendrogram_result, larger_first
from plexmine.communities.multilevel import louvain_hierarchy
from plexmine.communities.objective import Objective
from plexmine.communities.partition import community_links
from plexmine.communities.walk_products import NOT_KEPT, WAVE, ProductCache, Products
from plexmine.core.arrays import Adjacency, Floats, Ints
from plexmine.core.checks import require_time
from plexmine.core.graph import Graph
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.lanes import NUMBERS
from plexmine.core.options import Count, Range
from plexmine.core.progress import Progress
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.measures.components import component_blocks, weak_labels
from plexmine.measures.search.sources import all_nodes_in_patches

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# For each node of a component and each step of the walks.
_SECONDS_A_LINK, _SECONDS_A_NODE = 1.5e-9, 3e-9
_LEAST_BLOCK = 512
_MERGES_A_CALL = 256


class _Agenda(NamedTuple):
    cost: Floats
    """For each link, the cost of merging the communities at its ends, if its source's is not the older."""
    born: Ints
    best: Floats
    partner: Ints
    """With `best`, each community's cheapest merge. It is out of date if the partner's community is younger."""
    winners: Ints
    """A tournament over `best`, with the cheapest at 1."""
    own: Floats
    """The product of each community's walks with themselves."""
    shared: Floats
    pairs: Ints
    paid: Floats
    """With `pairs`, the merges so far."""


@analysis
def walktrap(
    graph: Graph, *, steps: Annotated[int, Range(least=1, most=100)] = 4, communities: Count | None = None
) -> Result:
    """Communities of nodes from which short random walks end in the same places.

    Rows `node, community` (Pons and Latapy 2006). Adjacent communities are merged by Ward's rule on the distances
    between their walks, and the hierarchy is cut at its best modularity. Every distance is exact, whereas igraph
    estimates some and can merge in another order. Walks follow weights, ignore direction, and may stay at a node.
    Time grows with a component's nodes times its edges: 50,000 nodes take minutes.

    The part `levels` has each merge: the communities left, their modularity, and a node of each side.

    Args:
        steps: The length of the walks.
        communities: Cut at this number of communities.
    """
    links = community_links(graph, "walktrap")
    check_community_count(communities, graph.node_count)
    linked = np.flatnonzero(np.diff(links.indptr))
    component = weak_labels(links)
    a_step = np.bincount(component)[component] @ (np.diff(links.indptr) * _SECONDS_A_LINK + _SECONDS_A_NODE)
    require_time(steps * a_step, "walktrap", "Use leiden or infomap, or a smaller view.")
    # Walks are quicker when neighbours lie close together in memory.
    linked = linked[np.argsort(louvain_hierarchy(Objective.modularity(links)).labels[linked], kind="stable")]
    pairs = linked[walktrap_merges(links[linked][:, linked], steps)] if len(linked) else linked
    return dendrogram_result(graph, links, pairs, communities)


def walktrap_merges(links: "csr_array", steps: int) -> Ints:
    """A node of each side of each merge, for a symmetric matrix, until every component is one community."""
    pairs, due = [], []
    with Progress("walktrap", 2 * links.shape[0]) as progress:
        for nodes, block in component_blocks(links, _LEAST_BLOCK):
            merged, costs = _merges_in_block(block, steps, progress)
            pairs.append(nodes[merged].astype(np.int32))
            # A merge can be cheaper than the one before, and then follows it at once.
            due.append(np.maximum.accumulate(costs))
    return np.concatenate(pairs)[np.argsort(np.concatenate(due), kind="stable")]


def _merges_in_block(links: "csr_array", steps: int, progress: Progress) -> tuple[Ints, Floats]:
    """The merges with their costs."""
    adjacency, size = Adjacency.of(links), links.shape[0]
    clusters = Clusters.apart(size)
    cache = ProductCache(links, clusters, steps)
    born, partner = np.zeros((2, size), np.int32)
    winners, pairs = np.tile(np.arange(size, dtype=np.int32), 2), np.empty((size, 2), np.int32)
    best, (own, shared, paid) = np.full(size, np.inf), np.zeros((3, size))
    agenda = _Agenda(np.empty(links.nnz), born, best, partner, winners, own, shared, pairs, paid)
    for nodes in np.split(all_nodes_in_patches(adjacency, NUMBERS), range(WAVE, size, WAVE)):
        cache.make(nodes, best)
        _read_products(adjacency, cache.products, nodes, agenda)
        progress.advance(len(nodes))
    _open_agenda(adjacency, clusters, agenda)
    done = 0
    while np.isfinite(best[winners[1]]):
        merged = _merge(adjacency, clusters, cache.products, agenda, done)
        done += merged
        progress.advance(merged)
        if merged < _MERGES_A_CALL:
            _make_rows_ahead(cache, clusters, agenda)
    return pairs[:done], paid[:done] / cache.unit


def _make_rows_ahead(cache: ProductCache, clusters: Clusters, agenda: _Agenda) -> None:
    """Make the missing rows of the communities with the cheapest merges, which will be needed first."""
    cheapest, needed_at = agenda.winners[1], agenda.best.copy()
    if np.isfinite(needed_at[cheapest]):
        np.minimum.at(needed_at, clusters.label[agenda.partner], agenda.best)
        needed_at[[cheapest, clusters.label[agenda.partner[cheapest]]]] = -np.inf
        missing = np.flatnonzero((cache.products.slot == NOT_KEPT) & (needed_at < np.inf))
        soonest = missing[np.argpartition(needed_at[missing], min(WAVE, len(missing)) - 1)[:WAVE]]
        cache.make(soonest.astype(np.int32), needed_at)


@lean_kernel
def _read_products(links: Adjacency, products: Products, nodes: Ints, agenda: _Agenda) -> None:
    for node in nodes:
        agenda.own[node] = products.rows[products.slot[node], node]
        for link in range(links.start[node], links.start[node + 1]):
            agenda.cost[link] = products.rows[products.slot[node], links.neighbours[link]]


@lean_kernel
def _open_agenda(links: Adjacency, clusters: Clusters, agenda: _Agenda) -> None:
    for node in range(len(agenda.best)):
        for link in range(links.start[node], links.start[node + 1]):
            agenda.cost[link] = _ward_cost(clusters, agenda, node, links.neighbours[link], agenda.cost[link])
        _choose_partner(links, clusters, agenda, node)


@lean_kernel
def _merge(links: Adjacency, clusters: Clusters, products: Products, agenda: _Agenda, done: int) -> int:
    """Make the next merges, up to one whose rows are missing, and return their number."""
    merged = 0
    while merged < _MERGES_A_CALL and agenda.best[agenda.winners[1]] < np.inf:
        cheapest = agenda.winners[1]
        if agenda.born[clusters.label[agenda.partner[cheapest]]] > agenda.born[cheapest]:
            _choose_partner(links, clusters, agenda, cheapest)
            continue
        kept, gone = larger_first(clusters, cheapest, agenda.partner[cheapest])
        if products.slot[kept] == NOT_KEPT or products.slot[gone] == NOT_KEPT:
            break
        agenda.pairs[done + merged, 0], agenda.pairs[done + merged, 1] = kept, gone
        agenda.paid[done + merged] = agenda.best[cheapest]
        merged += 1
        absorb(clusters, kept, gone)
        agenda.born[kept] = done + merged
        _price_neighbours(links, clusters, products, agenda, kept, gone)
        _choose_partner(links, clusters, agenda, kept)
        _choose_partner(links, clusters, agenda, gone)
    return merged


@lean_step
def _price_neighbours(
    links: Adjacency, clusters: Clusters, products: Products, agenda: _Agenda, kept: Any, gone: Any
) -> None:
    row, other_row = products.rows[products.slot[kept]], products.rows[products.slot[gone]]
    products.slot[gone] = NOT_KEPT
    for node in range(len(row)):
        row[node] += other_row[node]
        agenda.shared[node] = 0
    for node in range(len(row)):
        agenda.shared[np.uint32(clusters.label[node])] += row[node]
    agenda.own[kept], member = agenda.shared[kept], kept
    for _ in range(clusters.size[kept]):
        for link in range(links.start[member], links.start[member + 1]):
            other = clusters.label[links.neighbours[link]]
            agenda.cost[link] = _ward_cost(clusters, agenda, kept, other, agenda.shared[other])
        member = clusters.following[member]


@lean_step
def _ward_cost(clusters: Clusters, agenda: _Agenda, first: Any, second: Any, shared: float) -> Any:
    size, other_size = float(clusters.size[first]), float(clusters.size[second])
    apart = agenda.own[first] * (other_size / size) + agenda.own[second] * (size / other_size) - 2 * shared
    return apart / (size + other_size)


@lean_step
def _choose_partner(links: Adjacency, clusters: Clusters, agenda: _Agenda, group: Any) -> None:
    best, member = np.inf, group
    for _ in range(clusters.size[group]):
        for link in range(links.start[member], links.start[member + 1]):
            other = clusters.label[links.neighbours[link]]
            if agenda.cost[link] < best and other != group and agenda.born[other] <= agenda.born[group]:
                best, agenda.partner[group] = agenda.cost[link], other
        member = clusters.following[member]
    agenda.best[group] = best
    match = (group + len(agenda.best)) // 2
    while match:
        left, right = agenda.winners[2 * match], agenda.winners[2 * match + 1]
        agenda.winners[match] = left if agenda.best[left] <= agenda.best[right] else right
        match //= 2
