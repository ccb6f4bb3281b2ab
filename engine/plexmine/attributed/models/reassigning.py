"""The two steps of fitting a block model: counting by group, and moving nodes while the parameters stay fixed.

Nodes are updated one at a time, so no sweep lowers the likelihood. With one group a node this is the step of PICS,
and with several it is the mean-field step of BAGC.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from plexmine.communities.rows import NODES_A_CALL
from plexmine.core.arrays import Adjacency, Floats, Longs, kernel_array
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.restarts import Tick

_NEGLIGIBLE = 16.0
"""A group that is less likely than the best by so many nats gets no share."""


class Beliefs(NamedTuple):
    """Each node's likeliest groups, best first, with shares that add up to 1."""

    groups: Longs
    shares: Floats
    score: Floats
    """The log-likelihood of each node in its best group, at its last update."""

    @staticmethod
    def certain(labels: Longs, width: int) -> "Beliefs":
        beliefs = Beliefs(
            np.zeros((len(labels), width), np.int64), np.zeros((len(labels), width)), np.zeros(len(labels))
        )
        beliefs.groups[:, 0], beliefs.shares[:, 0] = labels, 1
        return beliefs

    def matrix(self, count: int) -> csr_array:
        held = self.shares > 0
        start = np.concatenate([[0], np.cumsum(held.sum(axis=1))], dtype=np.int32)
        return csr_array((self.shares[held], self.groups[held], start), shape=(len(held), count))


class Odds(NamedTuple):
    """Log-likelihoods. The last index is the group that the node would join."""

    own: Floats
    unlinked: Floats
    """For each other node, by its group, as if the two were not linked."""
    outgoing: Floats
    """What a link to a node of each group adds to that."""
    incoming: Floats
    tokens: Floats
    """For each token that the node holds, by its kind."""


class Evidence(NamedTuple):
    """What the nodes are grouped by: their links, and features that count as tokens of their kind."""

    outgoing: Adjacency
    incoming: Adjacency
    features: Adjacency
    kinds: Longs

    @staticmethod
    def of(features: csr_array, outgoing: csr_array | None = None, incoming: csr_array | None = None) -> "Evidence":
        """With each feature a kind of its own."""
        nothing = csr_array((features.shape[0], 1))
        outward, inward, held = (
            Adjacency.of(nothing if each is None else each) for each in (outgoing, incoming, features)
        )
        return Evidence(outward, inward, held, np.arange(features.shape[1]))


class Counts(NamedTuple):
    """Expected under the beliefs."""

    sizes: Floats
    links: Floats
    """From each group to each. A link without direction counts both ways."""
    tokens: Floats
    """How many of each kind a group's members hold."""

    @staticmethod
    def of(evidence: Evidence, beliefs: Beliefs, count: int) -> "Counts":
        kinds = int(evidence.kinds.max(initial=-1)) + 1
        counts = Counts(np.zeros(count), np.zeros((count, count)), np.zeros((count, kinds)))
        _count(evidence, beliefs, counts)
        return counts

    @staticmethod
    def of_labels(evidence: Evidence, labels: Longs) -> "Counts":
        return Counts.of(evidence, Beliefs.certain(labels, 1), int(labels.max(initial=-1)) + 1)


class _Room(NamedTuple):
    crowd: Floats
    """Each group's score for a node without links or tokens."""
    scores: Floats
    mass: Floats
    """The node's neighbours in each group, or its tokens of each kind. All 0 between uses."""


def reassign(evidence: Evidence, odds: Odds, beliefs: Beliefs, tick: Tick) -> None:
    odds = Odds(*(kernel_array(table, np.float64) for table in odds))
    sizes = np.bincount(beliefs.groups.ravel(), beliefs.shares.ravel(), len(odds.own))
    crowd = odds.own + (sizes[:, None] * odds.unlinked).sum(axis=0)
    room = _Room(crowd, np.empty(len(sizes)), np.zeros(max(len(sizes), len(odds.tokens))))
    for first in range(0, len(beliefs.score), NODES_A_CALL):
        tick()
        _sweep(evidence, odds, beliefs, first, min(first + NODES_A_CALL, len(beliefs.score)), room)


@lean_kernel
def _count(evidence: Evidence, beliefs: Beliefs, counts: Counts) -> None:
    features = evidence.features
    for node in range(len(beliefs.score)):
        for place in range(beliefs.shares.shape[1]):
            group, share = beliefs.groups[node, place], beliefs.shares[node, place]
            if share > 0:
                counts.sizes[group] += share
                _tally_neighbours(counts.links[group], evidence.outgoing, beliefs, node, share)
                for entry in range(features.start[node], features.start[node + 1]):
                    counts.tokens[group, evidence.kinds[features.neighbours[entry]]] += share


@lean_kernel
def _sweep(evidence: Evidence, odds: Odds, beliefs: Beliefs, first: int, last: int, room: _Room) -> None:
    crowd, scores, mass = room
    for node in range(first, last):
        _count_in(crowd, odds.unlinked, beliefs, node, -1.0)
        for group in range(len(scores)):
            scores[group] = crowd[group]
        _add_links(scores, odds.outgoing, evidence.outgoing, beliefs, node, mass)
        _add_links(scores, odds.incoming, evidence.incoming, beliefs, node, mass)
        held = evidence.features.neighbours[evidence.features.start[node] : evidence.features.start[node + 1]]
        for feature in held:
            mass[evidence.kinds[feature]] += 1
        for feature in held:
            _spend(scores, odds.tokens, evidence.kinds[feature], mass)
        _keep_best(scores, beliefs, node)
        _count_in(crowd, odds.unlinked, beliefs, node, 1.0)


@lean_step
def _add_row(scores: Floats, table: Floats, row: Any, times: float) -> None:
    values = table[row]
    for group in range(len(scores)):
        scores[group] += times * values[group]


@lean_step
def _count_in(scores: Floats, table: Floats, beliefs: Beliefs, node: Any, times: float) -> None:
    for place in range(beliefs.shares.shape[1]):
        if beliefs.shares[node, place] > 0:
            _add_row(scores, table, beliefs.groups[node, place], times * beliefs.shares[node, place])


@lean_step
def _spend(scores: Floats, table: Floats, row: Any, mass: Floats) -> None:
    if mass[row] > 0:
        _add_row(scores, table, row, mass[row])
        mass[row] = 0


@lean_step
def _tally_neighbours(mass: Floats, links: Adjacency, beliefs: Beliefs, node: Any, times: float) -> None:
    for link in range(links.start[node], links.start[node + 1]):
        other = links.neighbours[link]
        for place in range(beliefs.shares.shape[1]):
            if beliefs.shares[other, place] == 0:
                break
            mass[beliefs.groups[other, place]] += times * beliefs.shares[other, place]


@lean_step
def _add_links(scores: Floats, table: Floats, links: Adjacency, beliefs: Beliefs, node: Any, mass: Floats) -> None:
    _tally_neighbours(mass, links, beliefs, node, 1.0)
    for link in range(links.start[node], links.start[node + 1]):
        other = links.neighbours[link]
        for place in range(beliefs.shares.shape[1]):
            if beliefs.shares[other, place] == 0:
                break
            _spend(scores, table, beliefs.groups[other, place], mass)


@lean_step
def _keep_best(scores: Floats, beliefs: Beliefs, node: Any) -> None:
    groups, shares = beliefs.groups[node], beliefs.shares[node]
    # The shares hold scores at first. Few groups come near the present one, so the branch is seldom taken.
    floor = bar = scores[groups[0]] - _NEGLIGIBLE
    for place in range(len(shares)):
        shares[place] = -np.inf
    for group in range(len(scores)):
        if scores[group] >= bar and scores[group] > shares[len(shares) - 1]:
            place = len(shares) - 1
            while place > 0 and scores[group] > shares[place - 1]:
                shares[place], groups[place] = shares[place - 1], groups[place - 1]
                place -= 1
            shares[place], groups[place] = scores[group], group
            bar = max(floor, shares[len(shares) - 1])
    best, total = shares[0], 1.0
    shares[0] = 1
    for place in range(1, len(shares)):
        shares[place] = math.exp(shares[place] - best) if shares[place] > best - _NEGLIGIBLE else 0.0
        total += shares[place]
    for place in range(len(shares)):
        shares[place] /= total
    beliefs.score[node] = best
