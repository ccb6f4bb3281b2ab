"""Twins: nodes that trade with the same partners and not with each other, as the fraudsters of a ring do."""

from typing import Any, NamedTuple

import numpy as np

from plexmine.core.arrays import Bools, Floats, Ints
from plexmine.core.kernels import inlined_step, lean_kernel, lean_step
from plexmine.core.row_scans import entry, prefetch, row
from plexmine.core.threads import map_tasks
from plexmine.trust.fraud.wires import Wires

LEAST_LIKENESS = 0.3
_LEAST_SHARED = 2
# Of a hub's partners only those this near in its row are compared, which keeps the search linear.
_WINDOW = 100
# A ring holds together through a few twins of each member.
_KEPT = 8
_LINKS_A_TASK = 200_000
_BUCKETS = 4096
# Partners' rows lie all over memory, so they are sent for this many links early, a cache line at a time.
_AHEAD, _A_LINE = 8, 16


class Twins(NamedTuple):
    likeness: Floats
    """For each node, the Jaccard index of its partners and those of its closest twin; 0 if it has none."""
    others: Ints
    """Up to `_KEPT` twins a node, and -1 after them."""


def find_twins(wires: Wires, searched: Bools, eligible: Bools) -> Twins:
    """The `eligible` twins of the `searched` nodes."""
    count = len(searched)
    twins = Twins(np.zeros(count), np.full((count, _KEPT), -1, np.int32))
    degrees = np.diff(wires.start)
    nodes = np.flatnonzero(searched & (degrees >= _LEAST_SHARED)).astype(np.int32)
    tasks = np.array_split(nodes, 1 + int(degrees[nodes].sum()) // _LINKS_A_TASK)

    def search(some: Ints) -> None:
        shared, met = np.zeros(count, np.int32), np.empty(count + 1, np.int32)
        _search(wires, some, eligible, twins, np.empty(_BUCKETS, np.int32), shared, met)

    map_tasks(search, tasks, "NetProbe, twins")
    return twins


@lean_step
def _window(wires: Wires, link: Any) -> tuple[int, int]:
    """Where the compared links of the partner at the end of this one begin and end."""
    start, partner = wires.start, entry(wires.neighbours, link)
    first = max(start[partner], min(wires.opposite[link] - _WINDOW, start[partner + 1] - 2 * _WINDOW))
    return first, min(first + 2 * _WINDOW, start[partner + 1])


@lean_step
def _onward(wires: Wires, link: Any) -> range:
    first, end = _window(wires, link)
    return range(np.uint64(first), np.uint64(end))


@lean_step
def _bucket(node: Any) -> Any:
    return node & np.uint32(_BUCKETS - 1)


@inlined_step
def _fill_buckets(wires: Wires, node: int, buckets: Ints) -> int:
    """Count the node's shared partners in a table that stays in the cache. Returns a bound on those with any other."""
    start, neighbours, _ = wires
    for index in range(_BUCKETS):
        buckets[index] = 0
    most, last = 0, len(neighbours) - 1
    for link in row(start, node):
        here: Any = np.int64(link)
        soon, later = min(here + _AHEAD, last), min(here + 2 * _AHEAD, last)
        prefetch(start, np.int64(neighbours[later]))
        first, end = _window(wires, soon)
        for line in range(first, end + _A_LINE - 1, _A_LINE):
            prefetch(neighbours, line)
        for onward in _onward(wires, link):
            other = entry(neighbours, onward)
            buckets[_bucket(other)] += other != node
            most = max(most, buckets[_bucket(other)])
    return most


@lean_kernel
def _search(wires: Wires, nodes: Ints, eligible: Bools, twins: Twins, buckets: Ints, shared: Ints, met: Ints) -> None:
    start, neighbours, _ = wires
    for node in nodes:
        count, degree = 0, start[node + 1] - start[node]
        least, kept = max(_LEAST_SHARED, LEAST_LIKENESS * degree), 0
        if _fill_buckets(wires, node, buckets) < least:
            continue
        for link in row(start, node):
            for onward in _onward(wires, link):
                other = entry(neighbours, onward)
                if buckets[_bucket(other)] >= least:
                    met[np.uint64(count)] = other
                    count += shared[other] == 0
                    shared[other] += 1
        shared[node] = 0
        for link in row(start, node):
            shared[entry(neighbours, link)] = 0
        for index in range(count):
            other = entry(met, index)
            common, shared[other] = shared[other], 0
            if common >= least and eligible[other]:
                likeness = common / (degree + start[other + 1] - start[other] - common)
                if likeness >= LEAST_LIKENESS:
                    twins.likeness[node] = max(twins.likeness[node], likeness)
                    if kept < _KEPT:
                        twins.others[node, kept] = other
                        kept += 1
