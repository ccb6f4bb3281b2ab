"""Pareto paths: those that no other beats in one layer's number of links without being worse in another's.

Paths grow in order of their total length, so one that is kept is never beaten later. A path's links in each layer are
summed up in a word of bits. That settles most comparisons, and no vector as long as the layers is ever stored.
"""

from typing import NamedTuple

import numpy as np

from plexmine.core.arrays import Bools, Ints, Longs, Words
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.row_scans import entry, row
from plexmine.multiplex.overlay import Contacts

_DONE, _PAUSED, _FULL, _TOO_MANY = range(4)
_STEPS_A_CALL = 20_000_000
# With so few targets it pays to drop a path as soon as each of them has a better one.
_FEW_TARGETS = 8


class Paths(NamedTuple):
    """One entry a path, but for `nodes` and `layers`, which hold those of all paths end to end."""

    origin: Ints
    end: Ints
    length: Ints
    nodes: Ints
    layers: Ints
    cut_after: Ints
    """For each search that met too many paths, the length up to which it has them all."""


class Limits(NamedTuple):
    length: int
    detour: int
    """The links that a path may have beyond the shortest. Its start, and any path that beats it, have no more."""
    paths: int


class _Labels(NamedTuple):
    """The paths that were kept, each as its last link and the path before it."""

    bits: Words
    """Each layer has a run of bits, of which as many are set as the path has links there, as far as they go."""
    exact: Bools
    """Whether the bits tell all."""
    node: Ints
    layer: Ints
    length: Ints
    before: Ints
    next_here: Ints

    @staticmethod
    def empty(size: int) -> "_Labels":
        return _Labels(np.zeros(size, np.uint64), np.ones(size, np.bool_), *np.zeros((5, size), np.int32))


class _Workspace(NamedTuple):
    first: Ints
    last: Ints
    held: Ints
    """For each node the two ends of its list of labels, and their number."""
    used: Ints
    """The links in each layer of the path in hand."""
    counters: Longs
    """The labels that have been extended, all labels, and the steps taken."""


class ParetoSearch:
    """Searches from one node after another, on one thread."""

    def __init__(self, contacts: Contacts, layers: int, ends: Ints, limits: Limits) -> None:
        size = len(contacts.start) - 1
        self._contacts, self._limits = contacts, limits
        self._is_end = np.bincount(ends, minlength=size) > 0
        self._goals = ends if len(ends) <= _FEW_TARGETS else ends[:0]
        self._labels = _Labels.empty(1024)
        first, last, held = np.zeros((3, size), np.int32)
        self._space = _Workspace(first, last, held, np.zeros(layers, np.int32), np.zeros(3, np.int64))

    def paths_from(self, origin: int, *, backwards: bool) -> Paths:
        """In order of their end, then length. If `backwards`, each is listed from its end."""
        space = self._space
        self._labels.node[0], space.counters[:] = origin, (0, 1, 0)
        space.first[origin], space.last[origin], space.held[origin] = 0, 0, 1
        while (outcome := _extend(self._contacts, self._labels, space, self._goals, self._limits)) in (_PAUSED, _FULL):
            if outcome == _FULL:
                self._labels = _Labels._make(np.concatenate([each, each]) for each in self._labels)
        reached, cut_after = self._labels.node[: space.counters[1]], self._labels.length[:0]
        space.held[reached] = 0
        if outcome == _TOO_MANY:
            space.used[:], cut_after = 0, self._labels.length[[space.counters[0]]]
            reached = reached[self._labels.length[: len(reached)] <= cut_after]
        kept = 1 + np.flatnonzero(self._is_end[reached[1:]])
        kept = kept[np.argsort(reached[kept], kind="stable")]
        length = self._labels.length[kept]
        nodes, layers = np.empty(length.sum() + len(kept), np.int32), np.empty(length.sum(), np.int32)
        _trace(self._labels, kept, backwards, nodes, layers)
        return Paths(np.full(len(kept), origin, np.int32), reached[kept], length, nodes, layers, cut_after)


@lean_kernel
def _extend(contacts: Contacts, labels: _Labels, space: _Workspace, goals: Ints, limits: Limits) -> int:
    used, counters = space.used, space.counters
    width, counters[2] = max(64 // max(len(used), 1), 1), 0
    while counters[0] < counters[1] and labels.length[counters[0]] < limits.length:
        label = counters[0]
        node = entry(labels.node, label)
        if counters[1] + contacts.start[node + 1] - contacts.start[node] > len(labels.node):
            return _FULL
        if counters[2] > _STEPS_A_CALL:
            return _PAUSED
        counters[2] += contacts.start[node + 1] - contacts.start[node]
        _tally(labels, label, used, 1)
        of_use = len(goals) == 0
        for goal in goals:
            of_use = of_use or not _beaten(labels, space, np.int64(goal), labels.bits[label])
        for link in row(contacts.start, node):
            if not of_use:
                break
            other, layer = np.int64(contacts.neighbours[link]), contacts.layers[link]
            if space.held[other] and labels.length[label] - labels.length[space.first[other]] >= limits.detour:
                continue
            used[layer] += 1
            bits = labels.bits[label] | np.uint64(1) << np.uint64((layer * width + min(used[layer], width) - 1) & 63)
            if not _beaten(labels, space, other, bits):
                if space.held[other] >= limits.paths and label:
                    return _TOO_MANY
                new = counters[1]
                labels.bits[new], labels.node[new], labels.layer[new], labels.before[new] = bits, other, layer, label
                labels.exact[new] = labels.exact[label] and len(used) <= 64 and used[layer] <= width
                labels.length[new] = labels.length[label] + 1
                if space.held[other]:
                    labels.next_here[space.last[other]] = new
                else:
                    space.first[other] = new
                space.last[other] = new
                space.held[other] += 1
                counters[1] += 1
            used[layer] -= 1
        _tally(labels, label, used, -1)
        counters[0] += 1
    return _DONE


@lean_step
def _beaten(labels: _Labels, space: _Workspace, node: np.int64, bits: np.uint64) -> bool:
    """Whether a path to the node has in no layer more links than the one in hand."""
    label = entry(space.first, node)
    space.counters[2] += space.held[node] + 1
    for _ in range(space.held[node]):
        if not labels.bits[label] & ~bits:
            if labels.exact[label]:
                return True
            least = _tally(labels, np.int64(label), space.used, -1)
            _tally(labels, np.int64(label), space.used, 1)
            if least >= 0:
                return True
        label = entry(labels.next_here, label)
    return False


@lean_step
def _tally(labels: _Labels, label: np.int64, used: Ints, change: int) -> int:
    """Add or take away a path's links, and return the least count that this left, or 0."""
    least = 0
    while label:
        used[labels.layer[label]] += change
        least, label = min(least, used[labels.layer[label]]), labels.before[label]
    return least


@lean_kernel
def _trace(labels: _Labels, kept: Longs, backwards: bool, nodes: Ints, layers: Ints) -> None:
    filled = 0
    for index in range(len(kept)):
        label = kept[index]
        length = labels.length[label]
        for back in range(length + 1):
            nodes[filled + index + (back if backwards else length - back)] = labels.node[label]
            if back < length:
                layers[filled + (back if backwards else length - 1 - back)] = labels.layer[label]
            label = labels.before[label]
        filled += length
