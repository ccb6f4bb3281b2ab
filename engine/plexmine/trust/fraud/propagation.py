"""Loopy belief propagation over fraud, accomplice and honest.

Nodes speak one after another and hear each other at once. Speaking all together, neighbours would swing between
"both are accomplices" and "neither is". A node speaks again only when what it hears has changed, so the work follows
the parts of the graph that are still undecided.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from plexmine.core.arrays import Bools, Floats, Ints
from plexmine.core.kernels import inlined_step, lean_kernel, lean_step
from plexmine.core.progress import Progress
from plexmine.core.row_scans import entry, prefetch, row
from plexmine.trust.fraud.wires import Wires

FRAUD, ACCOMPLICE, HONEST = range(3)

# No message is below epsilon, so this many can be multiplied before a logarithm is needed.
_FACTORS = 32
_RECOVERY_STEPS = 10
_NODES_A_CALL = 100_000
# Messages that still move this far after so many rounds go round in circles.
_PATIENCE, _SWING = 150, 0.1


class Model(NamedTuple):
    epsilon: float
    damping: float
    tolerance: float


class _State(NamedTuple):
    priors: Floats
    beliefs: Floats
    heard: Floats
    """For each link, the fraud and accomplice shares of the message that came in over it; 0 while it is unknown."""
    guessed: Bools
    waiting: Bools


class Start(NamedTuple):
    beliefs: Floats
    guessed: Bools
    """The nodes whose beliefs are no outcome of earlier messages."""
    waiting: Bools
    """The nodes that must speak."""


class Propagated(NamedTuple):
    beliefs: Floats
    trace: list[tuple[int, float]]
    """For each round, how many nodes spoke and the largest change of a message."""
    converged: bool


def propagate(
    wires: Wires, priors: Floats, model: Model, start: Start, region: Bools, max_iterations: int
) -> Propagated:
    """Beliefs as rows of three. The nodes outside `region` keep those of `start`."""
    heard = np.zeros((len(wires.neighbours), 2))
    state = _State(priors, start.beliefs.copy(), heard, start.guessed.copy(), start.waiting.copy())
    nodes = np.flatnonzero(region)
    degrees = wires.start[nodes + 1] - wires.start[nodes]
    order = nodes[np.argsort(-degrees, kind="stable")].astype(np.int32)
    trace: list[tuple[int, float]] = []
    with Progress("NetProbe, rounds") as progress:
        while (unsettled := bool(state.waiting[order].any())) and len(trace) < max_iterations:
            if len(trace) == _PATIENCE and trace[-1][1] > _SWING:
                _begin_again(wires, state, state.waiting & region)
            parts = [
                _speak(wires, state, model, order[first : first + _NODES_A_CALL])
                for first in range(0, len(order), _NODES_A_CALL)
            ]
            trace.append((sum(spoke for spoke, _ in parts), max(change for _, change in parts)))
            progress.advance()
    return Propagated(state.beliefs, trace, not unsettled)


def _begin_again(wires: Wires, state: _State, nodes: Bools) -> None:
    """In a dense graph a presumed ring can pass from node to node for ever, where the priors alone come to rest."""
    state.beliefs[nodes], state.guessed[nodes] = state.priors[nodes], True
    state.heard[np.repeat(nodes, np.diff(wires.start))] = 0


@lean_step
def _message(
    belief: tuple[float, float, float], fraud: float, accomplice: float, epsilon: float
) -> tuple[float, float]:
    """What a node tells a partner: its belief without what it heard from that partner, through the paper's matrix."""
    honest = 1 - fraud - accomplice
    as_fraud, as_accomplice = belief[0] * accomplice * honest, belief[1] * fraud * honest
    as_honest = belief[2] * fraud * accomplice
    share = 1 / (as_fraud + as_accomplice + as_honest)
    return (
        share * (epsilon * (as_fraud + as_honest) + 0.5 * as_accomplice),
        share * ((1 - 2 * epsilon) * as_fraud + 2 * epsilon * as_accomplice + 0.5 * (1 - epsilon) * as_honest),
    )


@lean_step
def _recover(wires: Wires, state: _State, node: int, link: Any, model: Model) -> None:
    """The two messages of a link follow from the beliefs at its ends, so an earlier result need not keep them."""
    beliefs, other = state.beliefs, entry(wires.neighbours, link)
    here = beliefs[node, 0], beliefs[node, 1], beliefs[node, 2]
    there = beliefs[other, 0], beliefs[other, 1], beliefs[other, 2]
    told, heard = _message(here, 1 / 3, 1 / 3, model.epsilon), _message(there, 1 / 3, 1 / 3, model.epsilon)
    if not (state.guessed[node] or state.guessed[other]):
        for _ in range(_RECOVERY_STEPS):
            told = _message(here, heard[0], heard[1], model.epsilon)
            heard = _message(there, told[0], told[1], model.epsilon)
    state.heard[link, 0], state.heard[link, 1] = heard
    state.heard[wires.opposite[link], 0], state.heard[wires.opposite[link], 1] = told


@inlined_step
def _belief(wires: Wires, state: _State, node: int, model: Model) -> tuple[float, float, float]:
    heard = state.heard
    fraud, accomplice, honest = state.priors[node, 0], state.priors[node, 1], state.priors[node, 2]
    log_fraud = log_accomplice = log_honest = 0.0
    factors = 0
    for link in row(wires.start, node):
        if heard[link, 0] == 0:
            _recover(wires, state, node, link, model)
        fraud *= heard[link, 0]
        accomplice *= heard[link, 1]
        honest *= 1 - heard[link, 0] - heard[link, 1]
        factors += 1
        if factors % _FACTORS == 0:
            log_fraud += math.log(fraud)
            log_accomplice += math.log(accomplice)
            log_honest += math.log(honest)
            fraud = accomplice = honest = 1.0
    if factors >= _FACTORS:
        most = max(log_fraud, log_accomplice, log_honest)
        fraud *= math.exp(log_fraud - most)
        accomplice *= math.exp(log_accomplice - most)
        honest *= math.exp(log_honest - most)
    total = fraud + accomplice + honest
    return fraud / total, accomplice / total, honest / total


@inlined_step
def _fetch_ahead(wires: Wires, state: _State, nodes: Ints, turn: int) -> None:
    """Messages lie all over memory, so those of the next speakers are sent for while this one speaks."""
    soon, later = nodes[min(turn + 1, len(nodes) - 1)], nodes[min(turn + 2, len(nodes) - 1)]
    if state.waiting[soon]:
        for link in row(wires.start, soon):
            prefetch(state.heard, 2 * wires.opposite[link])
    first = wires.start[later]
    for link in range(first, min(wires.start[later + 1], first + 64), 4):
        prefetch(state.heard, 2 * link)
        prefetch(wires.opposite, link)
        prefetch(wires.neighbours, link)
    prefetch(wires.start, np.int64(nodes[min(turn + 4, len(nodes) - 1)]))


@lean_kernel
def _speak(wires: Wires, state: _State, model: Model, nodes: Ints) -> tuple[int, float]:
    heard, spoke, largest = state.heard, 0, 0.0
    for turn in range(len(nodes)):
        node = nodes[turn]
        if not state.waiting[node]:
            continue
        _fetch_ahead(wires, state, nodes, turn)
        belief = _belief(wires, state, node, model)
        state.beliefs[node, 0], state.beliefs[node, 1], state.beliefs[node, 2] = belief
        own = 0.0
        for link in row(wires.start, node):
            fraud, accomplice = _message(belief, heard[link, 0], heard[link, 1], model.epsilon)
            back = np.uint64(wires.opposite[link])
            fraud, accomplice = fraud - heard[back, 0], accomplice - heard[back, 1]
            change = max(abs(fraud), abs(accomplice))
            own = max(own, change)
            # A smaller change is held back, so that none can pile up unheard.
            if change > model.tolerance:
                heard[back, 0] += (1 - model.damping) * fraud
                heard[back, 1] += (1 - model.damping) * accomplice
                state.waiting[entry(wires.neighbours, link)] = True
        state.waiting[node] = model.damping * own > model.tolerance
        spoke, largest = spoke + 1, max(largest, own)
    return spoke, largest
