"""The nearest nodes along paths, by searches that end as soon as they have enough."""

from typing import TYPE_CHECKING

import numpy as np

from plexmine.core.arrays import Adjacency, Floats, Ints
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.row_scans import entry, row
from plexmine.core.threads import map_ranges
from plexmine.measures.links import Links
from plexmine.measures.search.single_source import Tree, abandon, begin, settle_next
from plexmine.measures.similarity.best_pairs import (
    Pairs,
    Search,
    Shortlist,
    best_pairs,
    clear,
    code_of,
    flush,
    goes_on,
    offer,
    wide,
)

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def nearest_along_paths(matrix: "csr_array", sources: Ints, k: int) -> Pairs:
    """Each source's k nearest nodes with their distances, where the entries of the matrix are positive lengths."""
    k = min(k, matrix.shape[0])
    links = _shortest_links(Adjacency.of(matrix), k + 1)

    def new_search() -> Search:
        tree = Tree.empty(matrix.shape[0])
        return lambda some, shortlist: _rank(links, tree, some, shortlist)

    found = best_pairs(new_search, sources, k, label="Searching paths")
    return found._replace(scores=-found.scores)


def distances_between(links: Links, sources: Ints, targets: Ints) -> Floats:
    """Each pair's distance, infinite without a path. The searches start at both ends and stop where they meet."""
    distances, spare = np.empty(len(sources)), list[tuple[Tree, Tree]]()
    sides = Adjacency.of(links.outgoing), Adjacency.of(links.incoming)

    def search(first: int, stop: int) -> None:
        try:
            trees = spare.pop()
        except IndexError:
            trees = Tree.empty(links.size), Tree.empty(links.size)
        _meet(sides, trees, sources[first:stop], targets[first:stop], distances[first:stop])
        spare.append(trees)

    map_ranges(search, len(sources), max(1, min(256, 50_000_000 // (links.outgoing.nnz + 1))), "Searching paths")
    return distances


def _shortest_links(links: Adjacency, most: int) -> Adjacency:
    """Only each node's `most` shortest links. No other leads to one of the `most` nodes nearest to anything."""
    start = np.concatenate([[0], np.cumsum(np.minimum(np.diff(links.start), most))])
    kept = Adjacency(start, np.empty(start[-1], np.int32), np.empty(start[-1]))
    map_ranges(
        lambda first, stop: _keep_shortest(links, first, stop, Shortlist.empty(most, -np.inf, 1), kept),
        len(start) - 1,
        65536,
    )
    return kept


@lean_kernel
def _keep_shortest(links: Adjacency, first: int, stop: int, shortlist: Shortlist, kept: Adjacency) -> None:
    for node in range(first, stop):
        for link in row(links.start, node):
            offer(shortlist, -links.weights[link], wide(links.neighbours[link]))
        for index in range(kept.start[node + 1] - kept.start[node]):
            place = kept.start[node] + index
            kept.neighbours[place], kept.weights[place] = shortlist.heap.codes[index], -shortlist.heap.scores[index]
        clear(shortlist)


@lean_kernel
def _rank(links: Adjacency, tree: Tree, sources: Ints, shortlist: Shortlist) -> int:
    for done in range(len(sources)):
        source, waiting, reached = wide(sources[done]), 1, 0
        begin(tree, source)
        while waiting and reached < len(shortlist.heap.codes):
            waiting = settle_next(links, tree, waiting, reached)
            reached += 1
        # The last of the k is still waiting, and so is every node that ties with it.
        for nodes in (tree.order[1:reached], tree.heap[:waiting]):
            for node in nodes:
                offer(shortlist, -tree.distance[node], code_of(source, wide(node)))
        flush(shortlist)
        abandon(tree, waiting, reached)
        if not goes_on(shortlist, 20 * (waiting + reached)):
            return done + 1
    return len(sources)


@lean_kernel
def _meet(
    sides: tuple[Adjacency, Adjacency], trees: tuple[Tree, Tree], sources: Ints, targets: Ints, distances: Floats
) -> None:
    forward, backward = trees
    for index in range(len(sources)):
        begin(forward, wide(sources[index]))
        begin(backward, wide(targets[index]))
        best = 0.0 if sources[index] == targets[index] else np.inf
        waiting, reached, waiting_back, reached_back = 1, 0, 1, 0
        while waiting and waiting_back and forward.keys[0] + backward.keys[0] < best:
            if waiting <= waiting_back:
                waiting = settle_next(sides[0], forward, waiting, reached)
                best = min(best, _shortest_meeting(sides[0], forward.order[reached], forward, backward))
                reached += 1
            else:
                waiting_back = settle_next(sides[1], backward, waiting_back, reached_back)
                best = min(best, _shortest_meeting(sides[1], backward.order[reached_back], backward, forward))
                reached_back += 1
        distances[index] = best
        abandon(forward, waiting, reached)
        abandon(backward, waiting_back, reached_back)


@lean_step
def _shortest_meeting(links: Adjacency, node: np.int32, here: Tree, there: Tree) -> float:
    best = np.inf
    for link in row(links.start, node):
        other = entry(links.neighbours, link)
        best = min(best, here.distance[other] + there.distance[other])
    return best
