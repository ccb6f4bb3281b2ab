"""COPRA: label propagation in which a node may hold several labels."""

from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import numpy as np

from plexmine.communities.covers.completing import completed
from plexmine.communities.covers.node_sets import NodeSets, uncontained
from plexmine.communities.incidence import incidence, strongest
from plexmine.communities.partition import community_links, cover_result
from plexmine.communities.rows import NODES_A_CALL, Ids, Rows, Tallies, Tally
from plexmine.communities.sides import sides_united
from plexmine.core.arrays import Bools, Floats, Ints, Longs
from plexmine.core.checks import require_memory
from plexmine.core.graph import Graph
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.notes import warn
from plexmine.core.numbering import numbered
from plexmine.core.options import Count, Range, Seed
from plexmine.core.progress import Progress
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.threads import map_ranges
from plexmine.measures.search.forest import flatten, join_nodes

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Shares that are equal on paper must tie.
_NEARLY = 1 - 1e-12


class Belongings(NamedTuple):
    """A row a node."""

    labels: Ints
    """Its labels, and then -1."""
    shares: Floats
    due: Bools
    """Two tables take turns. A row that is not due would come out as it did two rounds ago, and so is left."""


@analysis
def copra(
    graph: Graph,
    *,
    max_memberships: Annotated[int, Range(least=1, most=1000)] = 3,
    max_iterations: Count = 1000,
    seed: Seed = 0,
) -> Result:
    """Overlapping communities by propagating shares of labels.

    Rows `node, community, belonging`, where a node's belongings add up to 1 (Gregory 2010). All nodes at once take
    the mean of their neighbours' shares and drop those below 1 / `max_memberships`; if that leaves none, they keep
    one of the largest. It ends when no label dies out and none reaches a new low. Disconnected communities are then
    split, and those that lie in another are dropped. Labels that only swap sides, as in a two-mode graph, count
    as one, and a node that ends up alone joins its neighbours' heaviest community. Weights count and direction is
    ignored. Results vary with the seed, and one label can flood a graph whose communities are weak.

    Args:
        max_memberships: The paper's v: the most communities that a node can be in.
        max_iterations: Stop after this many rounds at the latest.
        seed: Seeds the choices among equal labels.
    """
    links, size = community_links(graph, "copra"), graph.node_count
    require_memory(48.0 * size * max_memberships, "copra", "Lower max_memberships.")
    held, rounds, converged = propagate_shares(links, max_memberships, max_iterations, seed)
    if not converged:
        warn(f"copra did not settle in {rounds:,} rounds. Raise max_iterations.")
    shares = _communities(links, held).tocoo()
    columns = {"belonging": shares.data / shares.sum(axis=1)[shares.row]}
    return cover_result(graph, shares.row, shares.col, columns=columns, iterations=rounds, converged=converged)


def propagate_shares(links: "csr_array", width: int, max_iterations: int, seed: int) -> tuple[Belongings, int, bool]:
    """The shares at the end, the number of rounds, and whether the paper's rule ended them."""
    rows, size, random = Rows.of(links), links.shape[0], np.random.default_rng(seed)
    held, following = (
        Belongings(np.full((size, width), -1, np.int32), np.ones((size, width)), np.ones(size, np.bool_))
        for _ in range(2)
    )
    held.labels[:, 0], tallies, lows = np.arange(size), Tallies(size), np.zeros(size, np.int64)

    def some(first: int, last: int) -> None:
        _average(rows, held, following, tallies.mine(), salt, first, last)

    with Progress("copra, rounds") as progress:
        for rounds in range(1, max_iterations + 1):
            salt = np.uint64(random.integers(2**63))
            map_ranges(some, size, NODES_A_CALL // 2)
            held, following = following, held
            counts = np.zeros(size, np.int64)
            _count(held.labels.ravel(), counts)
            same_labels = np.count_nonzero(counts) == np.count_nonzero(lows)
            if same_labels and (counts >= lows).all():
                return held, rounds, True
            lows = np.minimum(lows, counts) if same_labels else counts
            progress.advance()
    return held, max_iterations, False


def _communities(links: "csr_array", held: Belongings) -> "csr_array":
    """The shares by node and community."""
    from scipy.sparse import csr_array

    size, used, parent = len(held.labels), held.labels >= 0, np.arange(held.labels.size, dtype=np.uint32)
    positions, labels = np.nonzero(used)[0], held.labels.copy()
    labels[used] = sides_united(links, incidence(size, positions, labels[used]))[labels[used]]
    _join_holders(Rows.of(links), labels, parent)
    pieces = numbered(parent[used.ravel()])
    sets = NodeSets.of_members(positions, pieces)
    kept = (uncontained(sets, size) & (sets.sizes > 1))[pieces]
    shares = csr_array((held.shares[used][kept], (positions[kept], pieces[kept])), shape=(size, size + len(pieces)))
    main = strongest(shares)
    alone = np.flatnonzero(main < 0)
    joined = completed(links, main, len(pieces))[alone]
    return shares + csr_array((np.ones(len(alone)), (alone, joined)), shape=shares.shape)


@lean_kernel
def _count(labels: Ints, counts: Longs) -> None:
    for label in labels:
        if label >= 0:
            counts[np.uint32(label)] += 1


@lean_kernel
def _average(rows: Rows, held: Belongings, new: Belongings, tally: Tally, salt: Any, first: int, last: int) -> None:
    for node in range(first, last):
        if new.due[node]:
            met, total = _tally_shares(rows, held, node, tally)
            kept, new.due[node] = _choose(tally, met, total, held.labels.shape[1], node, salt)
            if _store(new, node, tally, kept):
                for link in range(rows.start[node], rows.stop[node]):
                    held.due[rows.neighbours[link]] = True


@lean_step
def _tally_shares(rows: Rows, held: Belongings, node: int, tally: Tally) -> tuple[int, float]:
    met, total = 0, 0.0
    for link in range(rows.start[node], rows.stop[node]):
        other = rows.neighbours[link]
        total += rows.weights[link]
        for place in range(held.labels.shape[1]):
            if held.labels[other, place] < 0:
                break
            label = np.uint32(held.labels[other, place])
            before = tally.weight[label]
            tally.labels[np.uint64(met)] = label
            met += before == 0
            tally.weight[label] = before + rows.weights[link] * held.shares[other, place]
    return met, total


@lean_step
def _choose(tally: Tally, met: int, total: float, width: int, node: int, salt: Any) -> tuple[int, bool]:
    """Leave only the labels to keep in the tally. Returns their number, and whether chance had a part."""
    most, kept, ties, drawn, luckiest = 0.0, 0, 0, np.uint32(node), np.uint64(0)
    for label in tally.labels[:met]:
        most = max(most, tally.weight[label])
    for label in tally.labels[:met]:
        if tally.weight[label] * width >= total * _NEARLY and kept < width:
            tally.labels[kept], kept = label, kept + 1
            continue
        if tally.weight[label] >= most * _NEARLY:
            luck = ((np.uint64(node) << np.uint64(32) | label) ^ salt) * np.uint64(0x9E3779B97F4A7C15)
            luck, ties = (luck ^ luck >> np.uint64(32)) * np.uint64(0xBF58476D1CE4E5B9), ties + 1
            if luck >= luckiest:
                drawn, luckiest = label, luck
        tally.weight[label] = 0
    if kept == 0:
        tally.labels[0], tally.weight[drawn] = drawn, 1
    return max(kept, 1), kept == 0 and ties > 1


@lean_step
def _store(new: Belongings, node: int, tally: Tally, kept: int) -> bool:
    """Empty the tally into the node's row, and return whether that changed."""
    total, changed = 0.0, False
    for label in tally.labels[:kept]:
        total += tally.weight[label]
    for place in range(kept):
        label = tally.labels[place]
        share, tally.weight[label] = tally.weight[label] / total, 0
        changed |= new.labels[node, place] != label or new.shares[node, place] != share
        new.labels[node, place], new.shares[node, place] = label, share
    for place in range(kept, new.labels.shape[1]):
        changed |= new.labels[node, place] >= 0
        new.labels[node, place] = -1
    return changed


@lean_kernel
def _join_holders(rows: Rows, labels: Ints, parent: Ids) -> None:
    width = labels.shape[1]
    for node in range(len(labels)):
        for place in range(width):
            if labels[node, place] < 0:
                break
            for other in rows.neighbours[rows.start[node] : rows.stop[node]]:
                for theirs in range(width if other < node else 0):
                    if labels[other, theirs] == labels[node, place]:
                        join_nodes(parent, node * width + place, np.int64(other) * width + theirs)
    flatten(parent)
