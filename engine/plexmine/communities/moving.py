"""Local moving: each node goes to the neighbouring community where it adds most, until none wants to.

As in Traag, Waltman and van Eck (2019), only the neighbours of nodes that moved are looked at again, and here only
once those moves may have used up the lead of their community over the next best. That spares hubs most visits.
"""

from typing import Any, NamedTuple

import numpy as np

from plexmine.communities.null_model import Terms, Totals, add_mass, crowded, expected
from plexmine.communities.objective import Objective
from plexmine.communities.rows import NODES_A_CALL, Ids, Rows, Tallies, Tally, fetch_ahead, shift_leads, tally_links
from plexmine.core.arrays import Floats, Longs
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.restarts import Tick

ROUNDING = 1e-10
"""A gain below this share of the weights that it was computed from is noise."""

_LINKS_A_CALL = 20_000_000


class _State(NamedTuple):
    labels: Ids
    sizes: Longs
    unused: Ids
    """A stack of the labels that no node has, of height `height[0]`."""
    height: Longs
    lead: Floats
    """Below 0 for the nodes that wait for a visit."""
    own: Floats
    repels: bool
    opening: bool
    """In the first sweep from single nodes so many move that all are visited again, and no leads are kept."""
    sweeps: int
    """The most in one call. In a small graph, a call costs more than a late sweep."""


def move_nodes(objective: Objective, labels: Ids, order: Ids, tallies: Tallies, tick: Tick) -> float:
    """Improve `labels`, which are below the number of nodes, in place, and return the gain. It calls `tick` often."""
    null, size, tally = objective.null, objective.size, tallies.mine()
    sizes = np.bincount(labels, minlength=size)
    empty = np.flatnonzero(sizes == 0)
    unused = np.empty(size, np.uint32)
    unused[: len(empty)] = empty
    height, lead = np.array([len(empty)]), np.full(size, -np.inf)
    totals, gains = null.totals(labels), list[float]()
    sweeps = 1 if len(totals.keys) or size > NODES_A_CALL else _LINKS_A_CALL // (len(objective.rows.weights) + 1) + 1
    state = _State(labels, sizes, unused, height, lead, null.own, null.repels, len(empty) == 0, sweeps)
    while (lead < 0).any() and gains != [0]:
        tick()
        if crowded(totals):
            totals = null.totals(labels)
        runs = (order[first : first + NODES_A_CALL] for first in range(0, size, NODES_A_CALL))
        gains.append(sum(_visit(objective.rows, null.mass, null.terms, totals, state, run, tally) for run in runs))
        state = state._replace(opening=False) if state.opening else state
    return 2 * sum(gains) / (objective.total or 1)


@lean_kernel
def _visit(
    rows: Rows, mass: Floats, terms: Terms | None, totals: Totals, state: _State, nodes: Ids, tally: Tally
) -> float:
    gained = 0.0
    for sweep in range(state.sweeps):
        before = gained
        gained += _sweep(rows, mass, terms, totals, state, nodes, tally, state.opening and sweep == 0)
        if gained == before:
            break
    return gained


@lean_step
def _sweep(
    rows: Rows,
    mass: Floats,
    terms: Terms | None,
    totals: Totals,
    state: _State,
    nodes: Ids,
    tally: Tally,
    opening: bool,
) -> float:
    gained = 0.0
    for place, node in enumerate(nodes):
        if state.lead[node] >= 0:
            continue
        fetch_ahead(rows, nodes, place)
        home = state.labels[node]
        count = tally_links(rows, node, state.labels, tally, 0)
        at_home = expected(mass, terms, totals, node, home, np.inf)
        staying = tally.weight[home] - (at_home - state.own[node]) if state.sizes[home] > 1 else 0.0
        best, target = staying + ROUNDING * (tally.weight[home] + abs(at_home)), home
        if best < 0:
            best, target = 0.0, state.unused[state.height[0] - 1]
        second = tally.weight[home] = 0.0
        for index in range(count):
            label = tally.labels[index]
            gain = tally.weight[label]
            tally.weight[label] = 0
            if (gain > best or not state.repels) and label != home:
                hopeless = gain * (1 + ROUNDING) - best if state.repels else np.inf
                gain -= expected(mass, terms, totals, node, label, hopeless)
                if gain > best:
                    best, target, gain = gain, label, best
            second = max(second, gain)
        if not opening:
            state.lead[node] = best - second
        if target != home:
            gained += best - staying
            add_mass(mass, terms, totals, node, home, -1.0)
            add_mass(mass, terms, totals, node, target, 1.0)
            _relabel(state, node, home, target)
            if not opening:
                shift_leads(rows, state.labels, state.lead, node, home)
    return gained


@lean_step
def _relabel(state: _State, node: Any, home: Any, target: Any) -> None:
    state.labels[node] = target
    state.height[0] -= state.sizes[target] == 0
    state.sizes[target] += 1
    state.sizes[home] -= 1
    if state.sizes[home] == 0:
        state.unused[state.height[0]] = home
        state.height[0] += 1
