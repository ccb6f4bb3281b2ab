"""CSPA: communities in the graph that weighs each pair by the share of partitions that put it together.

That graph is never built. A pair adds its share, less a threshold, to the objective, so a node's gain from a community
needs only how many of its members lie in each of the node's own clusters. Nodes move, and communities merge, until
neither gains.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from plexmine.communities.incidence import alike_rows, incidence
from plexmine.core.arrays import Adjacency, Floats, Ints, Longs, kernel_array
from plexmine.core.checks import require_time
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.numbering import numbered
from plexmine.core.progress import Progress

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_ITEMS_A_CALL = 4096
_LEAST_GAIN = 1e-9
_SECONDS_AN_ENTRY = 1e-7
"""For a node and a community in one of its clusters, over the usual 15 sweeps."""
_INSTEAD = "The partitions agree on too few pairs. Lower threshold, or merge them by mcla."


class _Tables(NamedTuple):
    start: Longs
    stop: Longs
    communities: Ints
    """`communities[start[e]:stop[e]]` have nodes in the input cluster e, and `counts` says how many."""
    counts: Floats
    present: Floats
    """How many nodes of each community each partition places."""
    together: Floats
    met: Ints


class CoAssociation:
    """From matrices with a row a node: its `clusters` of all partitions, and the partitions where it is `present`."""

    def __init__(self, clusters: "csr_array", present: "csr_array") -> None:
        self._classes, examples = alike_rows(clusters)
        sizes = np.bincount(self._classes)[:, None]
        self._clusters, self._present = ((each[examples] * sizes).tocsr() for each in (clusters, present))

    def communities(self, threshold: float) -> Longs:
        labels = np.full(self._clusters.shape[0], -1)
        with Progress("consensus, sweeps") as progress:
            while True:
                labels = _settled(self._clusters, self._present, labels, threshold, progress)
                pooled = incidence(len(labels), np.arange(len(labels)), labels).T.tocsr()
                apart = np.arange(pooled.shape[0])
                merges = _settled(pooled @ self._clusters, pooled @ self._present, apart, threshold, progress)
                if merges.max(initial=-1) == len(apart) - 1:
                    return numbered(labels[self._classes])
                labels = merges[labels]


def _settled(clusters: "csr_array", present: "csr_array", labels: Any, threshold: float, progress: Progress) -> Longs:
    """Move the rows until none gains. Those with the label -1 enter one by one, which keeps the tables short."""
    size, rows, layers = len(labels), Adjacency.of(clusters), Adjacency.of(present)
    start = np.concatenate([[0], np.cumsum(np.bincount(clusters.indices, minlength=clusters.shape[1]))])
    while True:
        labels = kernel_array(labels, np.int32).copy()
        count, moves = int(labels.max(initial=-1)) + 1, 0
        tables = _Tables(
            start,
            stop=start[:-1].copy(),
            communities=np.empty(clusters.nnz, np.int32),
            counts=np.empty(clusters.nnz),
            present=np.zeros((count + size, present.shape[1])),
            together=np.zeros(count + size),
            met=np.empty(count + size, np.int32),
        )
        _fill(rows, layers, labels, tables)
        for first in range(0, size, _ITEMS_A_CALL):
            count, moved = _move(
                rows, layers, labels, tables, threshold, count, first, min(first + _ITEMS_A_CALL, size)
            )
            moves += moved
            # How far the partitions agree shows only as the tables fill.
            require_time(_SECONDS_AN_ENTRY * float(np.diff(start) @ (tables.stop - start[:-1])), "consensus", _INSTEAD)
        labels = numbered(labels)
        progress.advance()
        if moves == 0:
            return labels  # type: ignore[no-any-return]


@lean_kernel
def _fill(rows: Adjacency, layers: Adjacency, labels: Ints, tables: _Tables) -> None:
    for item in range(len(labels)):
        if labels[item] >= 0:
            _count(rows, layers, tables, item, np.int64(labels[item]), 1.0)


@lean_kernel
def _move(
    rows: Adjacency,
    layers: Adjacency,
    labels: Ints,
    tables: _Tables,
    threshold: float,
    count: int,
    first: int,
    last: int,
) -> tuple[int, int]:
    moves = 0
    for item in range(first, last):
        old, met = np.int64(labels[item]), 0
        if old >= 0:
            _count(rows, layers, tables, item, old, -1.0)
        for place in range(rows.start[item], rows.start[item + 1]):
            for entry in range(tables.start[rows.neighbours[place]], tables.stop[rows.neighbours[place]]):
                community = tables.communities[entry]
                if tables.together[community] == 0:
                    tables.met[met], met = community, met + 1
                tables.together[community] += rows.weights[place] * tables.counts[entry]
        stay = _gain(layers, tables, item, old, threshold, -np.inf) if old >= 0 else -1.0
        best, most = (old, stay) if stay >= 0 else (count, 0.0)
        for community in tables.met[:met]:
            # A pair is present wherever it is together, which rules out most communities without a look.
            if (1 - threshold) * tables.together[community] > most:
                gain = _gain(layers, tables, item, np.int64(community), threshold, most)
                if gain > most + _LEAST_GAIN * tables.together[community]:
                    best, most = np.int64(community), gain
            tables.together[community] = 0
        _count(rows, layers, tables, item, best, 1.0)
        labels[item], count, moves = best, count + (best == count), moves + (best != old)
    return count, moves


@lean_step
def _gain(layers: Adjacency, tables: _Tables, item: int, community: Any, threshold: float, rival: float) -> Any:
    """Exact if it beats `rival`."""
    chances = 0.0
    for place in range(layers.start[item], layers.start[item + 1]):
        chances += layers.weights[place] * tables.present[community, layers.neighbours[place]]
        if tables.together[community] - threshold * chances <= rival:
            break
    return tables.together[community] - threshold * chances


@lean_step
def _count(rows: Adjacency, layers: Adjacency, tables: _Tables, item: int, community: Any, sign: float) -> None:
    for place in range(layers.start[item], layers.start[item + 1]):
        tables.present[community, layers.neighbours[place]] += sign * layers.weights[place]
    for place in range(rows.start[item], rows.start[item + 1]):
        cluster = rows.neighbours[place]
        entry, stop = tables.start[cluster], tables.stop[cluster]
        while entry < stop and tables.communities[entry] != community:
            entry += 1
        if entry == stop:
            tables.communities[entry], tables.counts[entry], stop = community, 0, stop + 1
        tables.counts[entry] += sign * rows.weights[place]
        if tables.counts[entry] == 0:
            stop -= 1
            tables.communities[entry], tables.counts[entry] = tables.communities[stop], tables.counts[stop]
        tables.stop[cluster] = stop
