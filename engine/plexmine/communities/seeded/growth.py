"""Growing one community greedily by a local measure. Only its members and their neighbours are ever looked at."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from plexmine.core.arrays import Adjacency, Bools, Floats, Ints, kernel_array
from plexmine.core.kernels import inlined_step, lean_kernel, lean_step
from plexmine.core.row_scans import entry, row

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# M rises and falls with LFM's fitness at an exponent of 1, so they are one search.
_R, _L, _M, _FITNESS = range(4)
MEASURES = {"r": _R, "l": _L, "m": _M, "fitness": _FITNESS}
_OUTSIDE, _MEMBER, _START = range(3)
_RISE = 1 + 1e-12
_STRETCH = 64


class Terrain(NamedTuple):
    """A symmetric graph whose weights are whole numbers, so that a node can join and leave without rounding error."""

    links: Adjacency
    strength: Floats

    @staticmethod
    def of(matrix: "csr_array") -> "Terrain":
        shares = np.ldexp(matrix.data, -math.frexp(matrix.data.max(initial=1e-300))[1])
        whole = matrix.copy()
        whole.data = np.maximum(np.rint(np.ldexp(shares, 51 - math.frexp(shares.sum())[1])), 1)
        return Terrain(Adjacency.of(whole), kernel_array(whole.sum(axis=1), np.float64))


class Seen(NamedTuple):
    """The nodes met so far, by the slots that they got in turn. Slot 0 is not used."""

    slot: Ints
    node: Ints
    state: Ints
    inner: Floats
    """The weight of its links to members."""
    strength: Floats
    outside: Ints
    """How many of its neighbours are not members."""
    last_exit: Ints
    """Whether it is, or once was, a member's only neighbour outside."""
    barred: Ints
    """The last step at which it could not leave, because that would cut off others."""
    queue: Ints
    most_inner: Floats
    """For each stretch of slots, a bound on `inner` of the nodes outside."""
    most_share: Floats
    """The same for `inner / strength`."""
    members: Ints
    """How many each stretch has."""


class Rule(NamedTuple):
    measure: int
    least: int
    most: int
    alpha: float


class _Totals(NamedTuple):
    inside: float
    volume: float
    core: float
    """The weight of the links between members that have no neighbour outside."""
    size: int
    boundary: int
    slots: int


@lean_kernel
def grow(terrain: Terrain, seen: Seen, starts: Ints, rule: Rule, stop: Bools) -> _Totals:
    """Add nodes while that gains, then remove some, and so on. The members end up at the front of `seen.queue`.

    Under R no node leaves, and under the fitness nodes may leave after each one that joins.
    """
    totals = _Totals(0.0, 0.0, 0.0, 0, 0, 1)
    for node in starts:
        totals = _met(terrain, seen, np.uint32(node), totals)
        totals = _flip(terrain, seen, np.int64(seen.slot[node]), totals, np.bool_(True))
        seen.state[seen.slot[node]] = _START
    leaving: Any = np.bool_(False)
    changed, step = leaving, np.int64(1)
    while not stop[0]:
        slot, totals = _best_move(terrain, seen, totals, leaving, rule, step)
        if slot:
            totals = _flip(terrain, seen, slot, totals, np.bool_(True))
            if leaving and not _holds_together(terrain, seen, len(starts), slot, totals):
                totals, seen.barred[slot] = _flip(terrain, seen, slot, totals, np.bool_(True)), step
                continue
            leaving |= rule.measure == _FITNESS
            changed, step = leaving, step + 1
        elif rule.measure == _R or (leaving and not changed):
            break
        else:
            leaving, changed = not leaving, np.bool_(False)
    for index in range(totals.slots // _STRETCH + 1):
        seen.most_inner[index] = seen.most_share[index] = seen.members[index] = 0
    count = 0
    for slot in range(1, totals.slots):
        seen.slot[seen.node[slot]], seen.queue[count] = 0, seen.node[slot]
        count += seen.state[slot] != _OUTSIDE
    return totals


@lean_step
def local_modularities(totals: _Totals) -> tuple[float, float, float]:
    """R, M and L, as `community_quality` gives them, with NaN for its nulls."""
    if totals.volume == 0:
        return np.nan, np.nan, np.nan
    m = totals.inside / (totals.volume - 2 * totals.inside)
    return _value(totals, np.int64(_R), 1.0), m, _value(totals, np.int64(_L), 1.0)


@lean_step
def _value(totals: _Totals, measure: Any, alpha: float) -> float:
    cut = totals.volume - 2 * totals.inside
    if totals.inside == 0:
        return 0.0
    if measure == _R:
        return (totals.inside - totals.core) / (totals.inside - totals.core + cut) if cut else 1.0
    if measure == _L:
        return 2 * totals.inside / totals.size * totals.boundary / cut if cut else np.inf
    return float(totals.inside / totals.volume**alpha)


@lean_step
def _best_move(
    terrain: Terrain, seen: Seen, totals: _Totals, leaving: Any, rule: Rule, step: Any
) -> tuple[Any, _Totals]:
    """The slot that raises the measure most by joining or by leaving, or 0. The first that was met wins ties."""
    measure, least, most, alpha = rule
    sign = -1 if leaving else 1
    best, bar, scale = np.int64(0), _value(totals, measure, alpha) * _RISE, totals.volume**alpha
    if totals.size < least:
        bar = -1.0
    stop = totals.slots if (totals.size > least if leaving else totals.size < most) else 0
    for index in range((stop + _STRETCH - 1) // _STRETCH):
        if not (seen.members[index] > 0 if leaving else _may_join(seen, index, best, totals, rule, bar * scale)):
            continue
        # A hub brings very many slots. Without a branch, a stretch of them is ruled out in a few vectors.
        stretch, hopeful = _stretch(index, stop), 0
        for at in stretch:
            hopeful += _may_gain(seen, at, best, totals, rule, leaving, bar * scale)
        if not hopeful:
            continue
        for at in stretch:
            if not _may_gain(seen, at, best, totals, rule, leaving, bar * scale) or seen.barred[at] == step:
                continue
            inside, volume = totals.inside + sign * seen.inner[at], totals.volume + sign * seen.strength[at]
            after = _Totals(inside, volume, totals.core, totals.size + sign, totals.boundary + sign, totals.slots)
            if measure < _M and (leaving or seen.last_exit[at] or seen.outside[at] == 0):
                after = _flip(terrain, seen, np.int64(at), totals, np.bool_(False))
                totals = _flip(terrain, seen, np.int64(at), after, np.bool_(False))
            value = _value(after, measure, alpha)
            if value > bar:
                best, bar = np.int64(at), value * _RISE
    return best, totals


@inlined_step
def _stretch(index: Any, slots: Any) -> range:
    return range(np.uint64(max(index * _STRETCH, 1)), np.uint64(min((index + 1) * _STRETCH, slots)))


@inlined_step
def _may_pass(totals: _Totals, alpha: float, inner: float, strength: float, scaled_bar: float) -> Any:
    """Under M and the fitness, Bernoulli's bound on volume ** alpha rules out nearly all but ties with the best."""
    base = totals.volume + max(1 - alpha, 0.0) * strength
    return (totals.inside + inner) * base > scaled_bar * (base + alpha * strength)


@inlined_step
def _may_gain(seen: Seen, at: Any, best: Any, totals: _Totals, rule: Rule, leaving: Any, scaled_bar: float) -> Any:
    wanted, sign = (_MEMBER, -1.0) if leaving else (_OUTSIDE, 1.0)
    above = _may_pass(totals, rule.alpha, sign * seen.inner[at], sign * seen.strength[at], scaled_bar)
    above &= (seen.inner[at] != seen.inner[np.uint64(best)]) | (seen.strength[at] != seen.strength[np.uint64(best)])
    return (above | (rule.measure < _M)) & (seen.state[at] == wanted) & (seen.inner[at] != 0)


@inlined_step
def _may_join(seen: Seen, index: Any, best: Any, totals: _Totals, rule: Rule, scaled_bar: float) -> Any:
    """No node of a stretch passes unless one that reached both its bounds would, since the test is convex."""
    inner, strength = seen.most_inner[index], seen.most_inner[index] / seen.most_share[index]
    if rule.measure < _M or totals.size < rule.least:
        return True
    ties = rule.alpha <= 1 and inner == seen.inner[best] and strength == seen.strength[best]
    return inner > 0 and not ties and _may_pass(totals, rule.alpha, inner, strength, scaled_bar)


@inlined_step
def _bound(seen: Seen, slot: Any) -> None:
    index, inner = slot // np.uint32(_STRETCH), seen.inner[slot] * (seen.state[slot] == _OUTSIDE)
    seen.most_inner[index] = max(seen.most_inner[index], inner)
    seen.most_share[index] = max(seen.most_share[index], inner / max(seen.strength[slot], 1.0))


@inlined_step
def _met(terrain: Terrain, seen: Seen, node: Any, totals: _Totals) -> _Totals:
    inside, volume, core, size, boundary, slots = totals
    if seen.slot[node] == 0:
        seen.slot[node], seen.node[slots], seen.strength[slots] = slots, node, terrain.strength[node]
        seen.state[slots] = seen.inner[slots] = seen.last_exit[slots] = seen.barred[slots] = 0
        seen.outside[slots] = terrain.links.start[node + 1] - terrain.links.start[node]
        slots += 1
    return _Totals(inside, volume, core, size, boundary, slots)


@lean_step
def _flip(terrain: Terrain, seen: Seen, slot: Any, totals: _Totals, for_real: Any) -> _Totals:
    """Let a node join or leave. A trial, which is flipped back, meets no new nodes."""
    links, node, sign = terrain.links, entry(seen.node, slot), 1 if seen.state[slot] == _OUTSIDE else -1
    core, boundary = totals.core, totals.boundary + sign * (seen.outside[slot] > 0)
    if seen.outside[slot] == 0:
        core += sign * _weight_to_core(links, seen, node)
    seen.state[slot] = _MEMBER if sign > 0 else _OUTSIDE
    for link in row(links.start, node):
        other = entry(links.neighbours, link)
        if for_real:
            totals = _met(terrain, seen, other, totals)
        theirs = entry(seen.slot, other)
        seen.inner[theirs] += sign * links.weights[link]
        seen.outside[theirs] -= sign
        if for_real:
            _bound(seen, theirs)
        if seen.state[theirs] != _OUTSIDE:
            if seen.outside[theirs] == (sign < 0):
                core, boundary = core + sign * _weight_to_core(links, seen, other), boundary - sign
            if for_real and seen.outside[theirs] == 1:
                _mark_exit(links, seen, other)
    if for_real:
        index = slot // _STRETCH
        seen.members[index] += sign
        seen.most_inner[index] = seen.most_share[index] = 0
        for at in _stretch(index, totals.slots):
            _bound(seen, np.uint32(at))
    if for_real and sign > 0 and seen.outside[slot] == 1:
        _mark_exit(links, seen, node)
    inside, volume = totals.inside + sign * seen.inner[slot], totals.volume + sign * seen.strength[slot]
    return _Totals(inside, volume, core, totals.size + sign, boundary, totals.slots)


@lean_step
def _weight_to_core(links: Adjacency, seen: Seen, node: Any) -> float:
    weight = 0.0
    for link in row(links.start, node):
        theirs = entry(seen.slot, entry(links.neighbours, link))
        if seen.state[theirs] != _OUTSIDE and seen.outside[theirs] == 0:
            weight += links.weights[link]
    return weight


@lean_step
def _mark_exit(links: Adjacency, seen: Seen, node: Any) -> None:
    for link in row(links.start, node):
        theirs = entry(seen.slot, entry(links.neighbours, link))
        seen.last_exit[theirs] |= seen.state[theirs] == _OUTSIDE


@lean_step
def _holds_together(terrain: Terrain, seen: Seen, starts: int, gone: Any, totals: _Totals) -> bool:
    """Whether each member can still be reached from a start."""
    links, count = terrain.links, 0
    if links.start[seen.node[gone] + 1] - links.start[seen.node[gone]] - seen.outside[gone] == 1:
        return True
    for slot in range(1, totals.slots):
        seen.queue[count] = slot
        count += seen.state[slot] == _START
    head = 0
    while head < count < totals.size:
        for link in row(links.start, entry(seen.node, seen.queue[head])):
            theirs = entry(seen.slot, entry(links.neighbours, link))
            if seen.state[theirs] == _MEMBER:
                seen.state[theirs], seen.queue[count], count = _START, theirs, count + 1
        head += 1
    for slot in seen.queue[starts:count]:
        seen.state[slot] = _MEMBER
    return count == totals.size
