"""A symmetric graph as the community kernels read it, and its contraction to one node a group."""

import threading
from collections.abc import Callable
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from plexmine.core.arrays import Floats, Longs, Words, kernel_array
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.row_scans import prefetch
from plexmine.core.threads import map_ranges, map_tasks

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Outcome = TypeVar("Outcome")

# Unsigned, because numba tests every signed index for being negative.
Ids: TypeAlias = NDArray[np.uint32]

NODES_A_CALL = 16_384
_LINKS_A_TASK = 100_000
_AHEAD = 4


class Rows(NamedTuple):
    """Node u's neighbours are `neighbours[start[u]:stop[u]]`, in any order. There are no loops."""

    start: Words
    stop: Words
    neighbours: Ids
    weights: Floats

    @staticmethod
    def of(matrix: "csr_array") -> "Rows":
        bounds = kernel_array(matrix.indptr, np.uint64)
        neighbours = kernel_array(matrix.indices, np.int32).view(np.uint32)
        return Rows(bounds[:-1], bounds[1:], neighbours, kernel_array(matrix.data, np.float64))


class Tally(NamedTuple):
    """Room for the weight of one node's links to each label. `weight` is all 0 between uses."""

    weight: Floats
    labels: Ids


class Tallies:
    """A `Tally` for each thread, for labels below `size`."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._made: dict[int, Tally] = {}

    def mine(self) -> Tally:
        thread = threading.get_ident()
        if thread not in self._made:
            self._made[thread] = Tally(np.zeros(self._size), np.empty(self._size + 1, np.uint32))
        return self._made[thread]


class Groups(NamedTuple):
    """The nodes with label g are `members[start[g]:start[g + 1]]`, and `links[g]` links come before theirs."""

    start: Longs
    members: Ids
    links: Longs


@lean_step
def tally_links(rows: Rows, node: Any, labels: Ids, tally: Tally, count: Any) -> Any:
    """Add a node's links, whose weights are positive, to a tally of `count` labels. Returns the new count."""
    for link in range(rows.start[node], rows.stop[node]):
        label = labels[rows.neighbours[link]]
        before = tally.weight[label]
        tally.labels[np.uint64(count)] = label
        count += before == 0  # A branch here would be mispredicted half of the time.
        tally.weight[label] = before + rows.weights[link]
    return count


@lean_step
def shift_leads(rows: Rows, labels: Ids, lead: Floats, node: Any, old: Any) -> None:
    """After a node has left `old`, keep `lead` a lower bound on how far each neighbour's label is ahead of others."""
    new = labels[node]
    for link in range(rows.start[node], rows.stop[node]):
        theirs = labels[rows.neighbours[link]]
        lead[rows.neighbours[link]] += rows.weights[link] * (2 * (theirs == new) - (theirs == old) - 1)


@lean_step
def fetch_ahead(rows: Rows, nodes: Ids, index: int) -> None:
    """Ask for the links of a node that comes soon after `nodes[index]`, and for where those of a later one are."""
    later = nodes[min(index + 2 * _AHEAD, len(nodes) - 1)]
    prefetch(rows.start, later)
    first = np.int64(rows.start[nodes[min(index + _AHEAD, len(nodes) - 1)]])
    prefetch(rows.neighbours, first)
    prefetch(rows.neighbours, first + 16)
    prefetch(rows.weights, first)
    prefetch(rows.weights, first + 8)
    prefetch(rows.weights, first + 16)


def grouped(rows: Rows, labels: Ids, count: int, order: Ids) -> Groups:
    """The nodes by label, each label's in the given order."""
    groups = Groups(np.zeros(count + 2, np.int64), np.empty(len(labels), np.uint32), np.zeros(count + 1, np.int64))
    _sort_by_label(rows, labels, order, groups)
    return groups._replace(start=groups.start[:-1])


def map_groups(work: Callable[[int, int], Outcome], groups: Groups, *, parallel: bool = True) -> list[Outcome]:
    """`work(first, last)` on all cores, over runs of groups with about equally many links."""
    cuts = np.searchsorted(groups.links, np.arange(_LINKS_A_TASK, groups.links[-1], _LINKS_A_TASK))
    bounds = sorted({0, *cuts.tolist(), len(groups.links) - 1})
    runs = list(pairwise(bounds))
    return map_tasks(lambda run: work(*run), runs) if parallel and len(runs) > 1 else [work(*run) for run in runs]


def contract(rows: Rows, labels: Ids, count: int, tallies: Tallies) -> tuple[Rows, float]:
    """The graph between the groups, and the sum of its weights. Links inside a group are dropped."""
    groups = grouped(rows, labels, count, np.arange(len(labels), dtype=np.uint32))
    room = int(groups.links[-1])
    # Each task writes where its members' links would begin. The gaps are never touched, so they take no memory.
    coarse = Rows(np.empty(count, np.uint64), np.empty(count, np.uint64), np.empty(room, np.uint32), np.empty(room))
    sums = map_groups(lambda first, last: _contract(rows, labels, groups, first, last, tallies.mine(), coarse), groups)
    return coarse, float(sum(sums))


def cut_weight(rows: Rows, labels: Ids) -> float:
    """The weight of the links between different labels, each counted from both ends."""
    return float(sum(map_ranges(lambda first, last: _cut_weight(rows, labels, first, last), len(labels), NODES_A_CALL)))


def compacted(labels: Ids) -> tuple[Ids, int]:
    """Labels below their own number, renumbered from 0 without gaps, and how many there are."""
    used = np.zeros(len(labels), np.bool_)
    used[labels] = True
    return (np.cumsum(used, dtype=np.uint32) - np.uint32(1)).take(labels), int(np.count_nonzero(used))


def visiting_order(size: int, random: np.random.Generator) -> Ids:
    """The nodes in random order. In a large graph a few consecutive ones stay together, as their links do in memory."""
    run = min(max(size // 2048, 1), 32)
    firsts = random.permutation(np.arange(0, size, run, dtype=np.uint32))
    order: Ids = (firsts[:, None] + np.arange(run, dtype=np.uint32)).ravel()
    return order[order < size]


@lean_kernel
def _sort_by_label(rows: Rows, labels: Ids, order: Ids, groups: Groups) -> None:
    for node in range(len(labels)):
        groups.start[labels[node] + 2] += 1
        groups.links[labels[node] + 1] += np.int64(rows.stop[node] - rows.start[node])
    for label in range(1, len(groups.links)):
        groups.start[label + 1] += groups.start[label]
        groups.links[label] += groups.links[label - 1]
    for member in order:
        groups.members[groups.start[labels[member] + 1]] = member
        groups.start[labels[member] + 1] += 1


@lean_kernel
def _contract(rows: Rows, labels: Ids, groups: Groups, first: int, last: int, tally: Tally, coarse: Rows) -> float:
    written, between = np.uint64(groups.links[first]), 0.0
    for group in range(first, last):
        tally.weight[group] = 1  # Seems to be listed already, and so never is.
        count = 0
        for place in range(groups.start[group], groups.start[group + 1]):
            fetch_ahead(rows, groups.members, place)
            count = tally_links(rows, groups.members[place], labels, tally, count)
        tally.weight[group] = 0
        coarse.start[group] = written
        for index in range(count):
            other = tally.labels[index]
            coarse.neighbours[written] = other
            coarse.weights[written] = tally.weight[other]
            between += tally.weight[other]
            tally.weight[other] = 0
            written += np.uint64(1)
        coarse.stop[group] = written
    return between


@lean_kernel
def _cut_weight(rows: Rows, labels: Ids, first: int, last: int) -> float:
    cut = 0.0
    for node in range(first, last):
        for link in range(rows.start[node], rows.stop[node]):
            cut += rows.weights[link] * (labels[rows.neighbours[link]] != labels[node])
    return cut
