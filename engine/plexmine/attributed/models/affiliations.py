"""CESNA's model of the links: two nodes are linked with the chance 1 - (1 - base) exp(-F_u · F_v), for strengths F."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from plexmine.attributed.models.merging import members_of
from plexmine.core.arrays import Adjacency, Floats, Longs
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.restarts import Tick

STRONGEST = 10.0
_NODES_A_CALL = 4096
_HALVINGS = 4
_SMALLEST_GAIN = 1e-4


class Parabola(NamedTuple):
    """The attributes' part of the objective near the strengths `centre`, for each node and community."""

    centre: Floats
    slope: Floats
    bend: Floats


class Links(NamedTuple):
    """The pairs of nodes that a fit sees: all but those within one fold."""

    rows: Adjacency
    fold: Longs
    base: float
    """The rate of links between nodes that share no community."""

    @staticmethod
    def of(links: csr_array, fold: Longs) -> "Links":
        """From the links between different folds."""
        return Links(Adjacency.of(links), fold, -math.log1p(-1 / len(fold)))

    def log_likelihood(self, strengths: Floats) -> float:
        linked, total, pairs = self.products(strengths)
        return log_chance(linked + self.base, total + self.base * pairs)

    def products(self, strengths: Floats) -> tuple[Floats, float, int]:
        """F_u · F_v for each link, its sum over all pairs, and their number."""
        by_fold, sizes = members_of(self.fold).T @ strengths, np.bincount(self.fold)
        linked = np.empty(len(self.rows.neighbours) // 2)
        _link_products(self.rows, strengths, np.empty(strengths.shape[1], np.int64), linked)
        total = np.square(by_fold.sum(axis=0)).sum() - np.square(by_fold).sum()
        return linked, float(total) / 2, (int(sizes.sum()) ** 2 - int(np.square(sizes).sum())) // 2

    def improve(self, strengths: Floats, weight: float, attributes: Parabola, sweeps: int, tick: Tick) -> None:
        """Raise `weight` times the log-likelihood plus the parabola, one strength at a time."""
        by_fold, degree = members_of(self.fold).T @ strengths, int(np.diff(self.rows.start).max())
        rate, odds, trial = np.empty((3, degree))
        room = _Room(rate, odds, trial, np.empty(strengths.shape[1]), np.empty(strengths.shape[1], np.int64))
        totals = by_fold.sum(axis=0)
        for first in [*range(0, len(strengths), _NODES_A_CALL)] * sweeps:
            tick()
            last = min(first + _NODES_A_CALL, len(strengths))
            _sweep(self, strengths, totals, by_fold, weight, attributes, room, first, last)


class _Room(NamedTuple):
    """For the node in hand."""

    rate: Floats
    """Of the link to each neighbour."""
    odds: Floats
    """Of that link: exp(rate) - 1."""
    trial: Floats
    pull: Floats
    """For each community, the slope of the links' terms."""
    held: Longs


def log_chance(rates: Floats, total: float) -> float:
    """That just the pairs with these rates are linked, among pairs whose rates add up to `total`."""
    return float((rates + np.log(-np.expm1(-rates))).sum() - total)


@lean_kernel
def _link_products(rows: Adjacency, strengths: Floats, held: Longs, products: Floats) -> None:
    done = 0
    for node in range(len(strengths)):
        count = _list_held(strengths[node], held)
        for link in range(rows.start[node], rows.start[node + 1]):
            if rows.neighbours[link] < node:
                products[done] = _product(strengths[node], strengths[rows.neighbours[link]], held, count)
                done += 1


@lean_kernel
def _sweep(
    links: Links,
    strengths: Floats,
    totals: Floats,
    by_fold: Floats,
    weight: float,
    attributes: Parabola,
    room: _Room,
    first: int,
    last: int,
) -> None:
    for node in range(first, last):
        own, near = strengths[node], links.rows.neighbours[links.rows.start[node] : links.rows.start[node + 1]]
        count = _list_held(own, room.held)
        for community in range(len(own)):
            room.pull[community] = 0
        for place in range(len(near)):
            theirs = strengths[near[place]]
            room.rate[place] = links.base + _product(own, theirs, room.held, count)
            room.odds[place] = _odds(room.rate[place])
            times = 1 + 1 / room.odds[place]
            for community in range(len(own)):
                room.pull[community] += times * theirs[community]
        for community in range(len(own)):
            push = totals[community] - by_fold[links.fold[node], community]
            bend = attributes.bend[node, community]
            slope = attributes.slope[node, community] - bend * (own[community] - attributes.centre[node, community])
            if own[community] > 0 or weight * (room.pull[community] - push) + slope > 0:
                change = _change(strengths, node, near, community, weight, push, slope, bend, room)
                own[community] += change
                totals[community] += change
                by_fold[links.fold[node], community] += change


@lean_step
def _change(
    strengths: Floats,
    node: Any,
    near: Any,
    community: Any,
    weight: float,
    push: float,
    slope: float,
    bend: float,
    room: _Room,
) -> float:
    """A step in one strength that raises the objective, or 0. It keeps the neighbours' rates and odds current."""
    pull, curve, own = 0.0, 0.0, strengths[node, community]
    for place in range(len(near)):
        theirs, inverse = strengths[near[place], community], 1 / room.odds[place]
        pull += theirs * (1 + inverse)
        curve += theirs * theirs * (1 + inverse) * inverse
    rise = weight * (pull - push) + slope
    # The pull falls like 1 / strength. Newton's step on its inverse is then exact, where the plain one only doubles.
    change = rise / (weight * curve * push / (pull + 1e-12) + bend + 1e-12)
    change = min(max(change, -own), STRONGEST - own)
    for _ in range(_HALVINGS):
        if change * rise < _SMALLEST_GAIN and (change != -own or own == 0):
            break
        gain = change * (slope - weight * push - bend * change / 2)
        for place in range(len(near)):
            if strengths[near[place], community] > 0:
                room.trial[place] = _odds(room.rate[place] + change * strengths[near[place], community])
                gain += weight * math.log(room.trial[place] / room.odds[place])
        if gain >= 0:
            for place in range(len(near)):
                if strengths[near[place], community] > 0:
                    room.rate[place] += change * strengths[near[place], community]
                    room.odds[place] = room.trial[place]
            return change
        change /= 2
    return 0.0


@lean_step
def _odds(rate: float) -> float:
    return math.expm1(min(rate, 700.0))


@lean_step
def _list_held(own: Floats, held: Longs) -> int:
    count = 0
    for community in range(len(own)):
        if own[community] > 0:
            held[count] = community
            count += 1
    return count


@lean_step
def _product(own: Floats, theirs: Floats, held: Longs, count: int) -> float:
    total = 0.0
    for place in range(count):
        total += own[held[place]] * theirs[held[place]]
    return total
