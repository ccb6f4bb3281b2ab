"""Girvan and Newman's divisive method."""

import heapq
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from plexmine.communities.dendrogram import check_community_count, dendrogram_result
from plexmine.communities.partition import community_links
from plexmine.core.arrays import Ints, Longs
from plexmine.core.checks import require_time
from plexmine.core.graph import Graph
from plexmine.core.matrices import entry_rows
from plexmine.core.options import Count
from plexmine.core.progress import Progress
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.measures.components import weak_labels
from plexmine.measures.search.brandes import edge_betweenness

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# In one search. Fitted to random graphs, which hold together longest; clear communities take a third of the time.
_SECONDS_A_NODE, _SECONDS_AN_EDGE = 4e-9, 2.7e-10
_DIGITS = 10


class _Removal(NamedTuple):
    """A component's next edge to go. They sort with the busiest edge first, and ties in node order."""

    minus_load: float
    edge: tuple[int, int]


class _Outcome(NamedTuple):
    splits: bool
    following: set[_Removal]
    """One for each piece that still has an edge."""


@analysis
def girvan_newman(graph: Graph, *, communities: Count | None = None) -> Result:
    """Communities that remain when the edges that carry most shortest paths are removed one by one.

    Rows `node, community` (Girvan and Newman 2002). Betweenness is computed anew after each removal, and the
    hierarchy is cut at its best modularity. Paths count hops and ignore direction; an edge's betweenness is divided
    by its weight, so strong ties go last. Time grows with a component's nodes times its edges squared: it suits a few
    thousand edges.

    The part `levels` has each split: the communities before it, their modularity, and the edge that held them together.

    Args:
        communities: Stop at this number of communities.
    """
    links = community_links(graph, "girvan_newman")
    check_community_count(communities, graph.node_count)
    removed = removal_order(links, communities or graph.node_count)
    return dendrogram_result(graph, links, removed[::-1], communities)


def removal_order(links: "csr_array", communities: int) -> list[tuple[int, int]]:
    """The edges in the order of their removal until there are so many components, and then those that are left."""
    labels = weak_labels(links)
    sizes, edges = np.bincount(labels), np.bincount(labels, np.diff(links.indptr)) / 2
    count, removed = np.count_nonzero(sizes), list[tuple[int, int]]()
    if count < communities:
        seconds = float((edges * sizes) @ (_SECONDS_A_NODE * sizes + _SECONDS_AN_EDGE * edges))
        require_time(seconds, "girvan_newman", "Use leiden or walktrap, or a smaller view.")
        first = _busiest_edges(links, np.arange(len(labels)), labels)
        waiting, outcomes = sorted(first.values()), dict[_Removal, _Outcome]()
        rounds = _rounds(links.copy(), list(first.values()))
        with Progress("girvan_newman", links.nnz // 2) as progress:
            while waiting and count < communities:
                removal = heapq.heappop(waiting)
                if removal not in outcomes:
                    outcomes |= next(rounds)
                splits, following = outcomes.pop(removal)
                removed.append(removal.edge)
                count += splits
                for each in following:
                    heapq.heappush(waiting, each)
                progress.advance()
    gone = set(removed)
    return removed + [edge for edge in zip(*links.nonzero(), strict=True) if edge[0] < edge[1] and edge not in gone]


def _rounds(links: "csr_array", removals: list[_Removal]) -> Iterator[dict[_Removal, _Outcome]]:
    """Components do not affect each other, so each round takes the next edge of them all, in one search."""
    nodes = np.arange(links.shape[0])
    links.sort_indices()
    while True:
        ends = np.searchsorted(nodes, [each.edge for each in removals])
        codes = entry_rows(links).astype(np.int64) * len(nodes) + links.indices
        links.data[np.searchsorted(codes, ends * len(nodes) + ends[:, ::-1])] = 0
        links.eliminate_zeros()
        labels = weak_labels(links)
        busiest = _busiest_edges(links, nodes, labels)
        yield {
            removal: _Outcome(one != other, {busiest[label] for label in (one, other) if label in busiest})
            for removal, (one, other) in zip(removals, labels[ends].tolist(), strict=True)
        }
        removals, linked = list(busiest.values()), np.flatnonzero(np.diff(links.indptr))
        if 10 * len(linked) < 9 * len(nodes):
            nodes, links = nodes[linked], links[linked][:, linked].sorted_indices()


def _busiest_edges(links: "csr_array", nodes: Longs, labels: Ints) -> dict[int, _Removal]:
    """By the label of each component that has an edge."""
    load, rows, most = edge_betweenness(links) / links.data, entry_rows(links), np.zeros(len(labels))
    np.maximum.at(most, labels[rows], load)
    tied = np.flatnonzero((load >= most[labels[rows]] * (1 - 10.0**-_DIGITS)) & (rows < links.indices))
    components, first = np.unique(labels[rows[tied]], return_index=True)
    chosen = tied[first]
    edges = zip(nodes[rows[chosen]].tolist(), nodes[links.indices[chosen]].tolist(), strict=True)
    return {
        label: _Removal(-float(f"{each:.{_DIGITS}g}"), edge)
        for label, each, edge in zip(components.tolist(), load[chosen].tolist(), edges, strict=True)
    }
