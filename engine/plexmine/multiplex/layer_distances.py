"""The Jensen-Shannon distances between layers, from the entropies of their mixtures.

A component that shares no node with the other layer is the same in the mixture, at half its weight. So a pair of
layers costs only the components in which they meet.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from plexmine.core.arrays import Floats, Ints, Longs
from plexmine.core.checks import require_time
from plexmine.core.matrices import entry_rows
from plexmine.core.threads import map_tasks
from plexmine.multiplex.laplacian_entropy import Effort, component_entropies
from plexmine.multiplex.states import Multiplex

_ENTRIES_A_TASK = 200_000
_SECONDS_AN_ENTRY, _SECONDS_A_SAMPLE = 2e-7, 1.5e-8
_ROUNDING = 1e-12


class Densities:
    """Each layer's Laplacian at a trace of 1, with the entropy of each of its components."""

    def __init__(self, multiplex: Multiplex, effort: Effort) -> None:
        links, layers = multiplex.links.copy(), len(multiplex.layer_names)
        traces = np.bincount(multiplex.layer, links.sum(axis=1), layers)
        links.data /= traces[multiplex.layer[entry_rows(links)]]
        self._multiplex, self._effort = replace(multiplex, links=links), effort
        blocks = [self._multiplex.block(layer) for layer in range(layers)]
        found = map_tasks(lambda block: component_entropies(block[1], block[0], effort), blocks, "Entropies")
        self.entropy = np.array([each.entropy.sum() for each in found])
        self.variance = np.array([each.variance.sum() for each in found])

        counts = [len(each.entropy) for each in found]
        self._first = np.r_[0, np.cumsum(counts)]
        self._layer, self._entropy = np.repeat(np.arange(layers), counts), np.concatenate([e.entropy for e in found])
        component = np.concatenate([each.component + first for each, first in zip(found, self._first, strict=False)])
        self._trace = np.bincount(component, links.sum(axis=1))
        self._entries = np.bincount(component, np.diff(links.indptr))
        marks = np.ones(multiplex.size, np.bool_)
        self._states = csr_array((marks, (component, np.arange(multiplex.size))))
        self._rank = np.empty(multiplex.size, np.int32)
        """A state's place in an order that keeps each component's together."""
        self._rank[self._states.indices] = np.arange(multiplex.size)
        self._nodes = csr_array((marks, (component, multiplex.node)), (len(self._layer), len(multiplex.ids)))
        self._holders = self._nodes.T.tocsr()

    def distances(self) -> Floats:
        """Between 0 and 1, for each layer and each later one."""
        layers = range(len(self.entropy))
        # A component is mixed once with each layer that it meets.
        meetings = np.minimum(self._nodes @ (np.diff(self._holders.indptr) - 1.0), len(layers) - 1)
        seconds = self._entries @ meetings * (_SECONDS_AN_ENTRY + _SECONDS_A_SAMPLE * self._effort.samples)
        require_time(seconds, "reduce_layers", "View fewer layers, or take longer slices.")
        divergences = np.concatenate(map_tasks(self._to_later_layers, layers, "Comparing layers"))
        distances: Floats = np.sqrt(np.where(divergences > _ROUNDING, np.minimum(divergences, 1), 0))
        return distances

    def _to_later_layers(self, layer: int) -> Floats:
        first, last = self._first[layer : layer + 2]
        meeting = (self._nodes[first:last] @ self._holders).tocoo()
        own, theirs = (each[meeting.col >= last].astype(np.int64) for each in (meeting.row + first, meeting.col))
        codes = np.sort(np.concatenate([self._layer[theirs] << 32 | each for each in (own, theirs)]))
        codes = codes[np.diff(codes, prepend=-1) > 0]  # several times as fast as the hashing of np.unique
        other, component = codes >> 32, codes.astype(np.int32)
        # Whole pairs of layers, in runs of a bounded size.
        run = (np.bincount(other, self._entries[component]).cumsum() // _ENTRIES_A_TASK)[other]
        cuts = np.flatnonzero(np.diff(run)) + 1
        divergences = 1 - np.bincount(other, self._trace[component] + self._entropy[component], len(self.entropy)) / 2
        for some in zip(np.split(other, cuts), np.split(component, cuts), strict=True) if len(codes) else ():
            divergences += self._mixed(*some)
        return divergences[layer + 1 :]

    def _mixed(self, other: Longs, component: Ints) -> Floats:
        """For each other layer, the entropy of the components listed for it, laid over each other at half weight."""
        members = self._states[component]
        pair, node = other[entry_rows(members)], self._multiplex.node
        links = self._multiplex.links[members.indices]
        codes, place = np.unique(pair << 32 | node[members.indices], return_inverse=True)
        rows = entry_rows(links)
        columns = place[(np.arange(len(place)) - self._rank[members.indices])[rows] + self._rank[links.indices]]
        mixture = csr_array((links.data / 2, (place[rows], columns)), (len(codes),) * 2)
        found = component_entropies(mixture, codes.astype(np.int32), self._effort)
        pair_of = np.empty(len(found.entropy), np.int64)
        pair_of[found.component] = codes >> 32
        return np.bincount(pair_of, found.entropy, len(self.entropy)).astype(np.float64)
