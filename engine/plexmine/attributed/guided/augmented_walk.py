"""SA-Cluster's random walk, on the graph with a further node for each attribute value."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from plexmine.attributed.features import Features
from plexmine.attributed.guided.matrices import inverse, marks_at, unit_sums
from plexmine.core.arrays import Adjacency, Floats, Ints, Longs
from plexmine.core.interrupts import heed_stop
from plexmine.core.kernels import lean_kernel
from plexmine.core.lanes import NUMBERS, add, lane_rows, load, multiply, spread, store
from plexmine.core.matrices import entry_rows
from plexmine.core.row_scans import entry, prefetch, row
from plexmine.core.threads import map_ranges

DAMPING, LENGTH = 0.85, 10

_AHEAD = 8


class _Step(NamedTuple):
    links: Adjacency
    values: Adjacency
    """What a node takes from each of its values."""
    given: Floats
    """What it gives to each. Rows for the values would have to read all nodes again, once for each attribute."""


class _Chances(NamedTuple):
    nodes: Floats
    values: Floats


class AugmentedWalk:
    """Closeness is R = Σ c (1 − c)^s P^s over s from 1 to `length`, for c = 1 − `damping`.

    Only its products are ever formed. A step from a node goes to its links and to each of its attributes in the ratio
    1 : `weights`, and a step from a value goes to any node that has it.
    """

    def __init__(
        self,
        links: csr_array,
        features: Features,
        weights: Floats | None = None,
        *,
        damping: float = DAMPING,
        length: int = LENGTH,
    ) -> None:
        shares = features.shares()
        if weights is not None:
            shares.data *= weights[features.owner[shares.indices]]
        leaving = damping * inverse((np.diff(links.indptr) > 0) + shares.sum(axis=1))
        along, to_values = (diags_array(leaving) @ unit_sums(links)).tocsr(), Adjacency.of(shares)
        leave, back = leaving[entry_rows(shares)] * shares.data, damping / features.holders[shares.indices]
        self._step = _Step(Adjacency.of(along), to_values._replace(weights=leave), back)
        self._transposed = _Step(Adjacency.of(along.T.tocsr()), to_values._replace(weights=back), leave)
        self.size: int = links.shape[0]
        self._values = shares.shape[1]
        self._restart, self._length = 1 - damping, length

    def closeness(self, centres: Ints | Longs) -> Floats:
        """How close each node is to each centre: a row a node."""
        return self.times(marks_at(centres, self.size).T.toarray())

    def times(self, columns: Floats) -> Floats:
        """R times these columns, which have a row a node."""
        return self._product(self._step, columns)

    def from_starts(self, starts: Floats) -> Floats:
        """The closeness to each node of walks that start with the chances in each column."""
        return self._product(self._transposed, starts)

    def _product(self, step: _Step, columns: Floats) -> Floats:
        sums = np.empty(columns.shape)

        def fill(first: int, stop: int) -> None:
            now, then = (_Chances(*(lane_rows(rows, np.float64) for rows in (self.size, self._values))) for _ in "ab")
            starts = lane_rows(self.size, np.float64)
            starts[:, : stop - first] = columns[:, first:stop]
            now.nodes[:] = starts
            # By Horner's rule: new walks set out after each step but the last.
            for left in reversed(range(self._length)):
                heed_stop()
                then.values.fill(0)
                _take_step(step, now, then, starts, float(left > 0))
                now, then = then, now
            np.multiply(now.nodes[:, : stop - first], self._restart, out=sums[:, first:stop])

        map_ranges(fill, columns.shape[1], NUMBERS, "Walking")
        return sums


@lean_kernel
def _take_step(step: _Step, now: _Chances, then: _Chances, starts: Floats, share: float) -> None:
    links, values, given = step
    last: Any = len(links.neighbours) - 1
    for node in range(len(starts)):
        own, arriving = load(now.nodes, node), multiply(spread(share), load(starts, node))
        for link in row(links.start, node):
            ahead = NUMBERS * np.int64(links.neighbours[min(np.int64(link) + _AHEAD, last)])
            for line in range(0, NUMBERS, 8):
                prefetch(now.nodes, ahead + line)
            arriving = add(
                arriving, multiply(spread(links.weights[link]), load(now.nodes, entry(links.neighbours, link)))
            )
        for place in row(values.start, node):
            value = entry(values.neighbours, place)
            arriving = add(arriving, multiply(spread(values.weights[place]), load(now.values, value)))
            store(then.values, value, add(load(then.values, value), multiply(spread(given[place]), own)))
        store(then.nodes, node, arriving)
