"""Scores from what spreads out of one node: Katz's walks, rooted PageRank and PropFlow. Cost follows the reach."""

import math
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from plexmine.core.arrays import Adjacency, Floats, Ints, kernel_array
from plexmine.core.bisection import first_from
from plexmine.core.checks import require_time
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.row_scans import entry, row
from plexmine.core.threads import map_ranges
from plexmine.measures.links import Links
from plexmine.measures.similarity.best_pairs import (
    Pairs,
    Search,
    Shortlist,
    best_pairs,
    code_of,
    flush,
    goes_on,
    offer,
    wide,
)
from plexmine.measures.spectral.perron import largest_eigenvalue

if TYPE_CHECKING:
    from scipy.sparse import csr_array

WalkScore = Literal["katz", "propflow", "rooted_pagerank"]

SHORTEST = 3

_DAMPING = {"katz": 0.5, "rooted_pagerank": 0.85}
_PROPFLOW_LENGTH = 5
_NEGLIGIBLE = 1e-7
# Looking for a node in a row costs about this many steps along it.
_SEARCH_COST = 8
_USUAL_STEPS, _STEPS_A_TASK, _STEPS_A_SECOND = 2e9, 3e7, 2e8


class _Rule(NamedTuple):
    links: Adjacency
    leaving: Floats
    """The factor on what a node passes along each unit of weight."""
    strength: Floats
    """With it, the walk back is added: without direction that is the walk there, times the ratio of strengths."""
    once: bool
    """Whether a node passes on only what reaches it at its first step."""
    start: float
    length: int


class _Flows(NamedTuple):
    total: Floats
    held: Floats
    arriving: Floats
    last_step: Ints
    reached: Ints
    front: Ints
    next_front: Ints

    @staticmethod
    def empty(size: int) -> "_Flows":
        return _Flows(*np.zeros((3, size)), *np.zeros((4, size), np.int32))


class Walks:
    def __init__(self, links: "csr_array", score: WalkScore, damping: float | None, length: int | None) -> None:
        """Without a `length`, it is what convergence needs, or on a large graph what can be afforded."""
        self._size, self._links, strength = links.shape[0], links, links @ np.ones(links.shape[0])
        damping, share = damping or _DAMPING.get(score, 1.0), 1 / np.where(strength > 0, strength, 1)
        needed = _PROPFLOW_LENGTH if score == "propflow" else math.ceil(math.log(_NEGLIGIBLE, damping))
        self.length = length or max(min(needed, int(_USUAL_STEPS / max(self._size * links.nnz, 1))), SHORTEST)
        self.cut_short = length is None and self.length < needed
        adjacency, none = Adjacency.of(links), np.empty(0)
        if score == "katz":
            attenuation = damping / (largest_eigenvalue(Links(links, links)).eigenvalue or 1)
            self._rule = _Rule(adjacency, np.full(self._size, attenuation), none, False, 1.0, self.length)
        elif score == "rooted_pagerank":
            self._rule = _Rule(adjacency, damping * share, 1 / share, False, 1 - damping, self.length)
        else:
            self._rule = _Rule(adjacency, share, none, True, 1.0, self.length)

    def of_pairs(self, sources: Ints, targets: Ints) -> Floats:
        """For PropFlow, which has a direction, the larger of the two."""
        if self._rule.once:
            return np.maximum(self._one_way(sources, targets), self._one_way(targets, sources))
        # A pair costs the links of its target, and a source's spread serves all its pairs.
        degrees, lower, higher = np.diff(self._links.indptr), np.minimum(sources, targets), np.maximum(sources, targets)
        turned = degrees[lower] < degrees[higher]
        return self._one_way(np.where(turned, higher, lower), np.where(turned, lower, higher))

    def best(self, sources: Ints, side: Ints, k: int, *, overall: bool) -> Pairs:
        """Among unlinked pairs of different sides, none below 0. Overall, a pair may come from both its ends."""
        self._refuse_hours(self.steps(sources, self.length))

        def new_search() -> Search:
            flows = _Flows.empty(self._size)
            return lambda some, shortlist: _rank(self._rule, flows, side, some, overall, shortlist)

        k = min(2 * k, self._size**2) if overall else min(k, self._size)
        return best_pairs(new_search, sources, k, overall=overall, floor=0.0, label="Following walks")

    def steps(self, sources: Ints, length: int) -> float:
        """At most how many links the walks from these nodes follow."""
        return float(self._steps_of_each(sources, length).sum())

    def _steps_of_each(self, sources: Ints, length: int) -> Floats:
        ones, most = self._links.astype(np.bool_), float(self._links.nnz)
        walks, total = np.ones(self._size), np.zeros(len(sources))
        for _ in range(min(length, 8)):
            walks = np.minimum(ones @ walks, most)
            total += walks[sources]
        return total + max(length - 8, 0) * most

    def _one_way(self, sources: Ints, targets: Ints) -> Floats:
        order = kernel_array(np.argsort(sources, kind="stable"), np.int32)
        pairs = Pairs(kernel_array(sources, np.int32), kernel_array(targets, np.int32), np.empty(len(order)))
        bounds = np.r_[np.flatnonzero(np.diff(sources[order], prepend=-1)), len(order)]
        inner, outer = (self._steps_of_each(sources[order[bounds[:-1]]], self.length - less) for less in (2, 1))
        reach = np.diff(np.r_[0, np.cumsum(np.diff(self._links.indptr)[targets[order]] + 1.0)][bounds])
        steps = float((inner + np.minimum(outer - inner, _SEARCH_COST * (inner + 1) * reach) + reach).sum())
        self._refuse_hours(steps)

        def fill(first: int, stop: int) -> None:
            _score_pairs(self._rule, _Flows.empty(self._size), pairs, order[bounds[first] : bounds[stop]])

        count = len(bounds) - 1
        map_ranges(fill, count, max(int(count * _STEPS_A_TASK / max(steps, 1)), 1), "Following walks")
        return pairs.scores

    def _refuse_hours(self, steps: float) -> None:
        alternative = "Lower max_length, ask for some nodes, or use resource_allocation."
        require_time(steps / _STEPS_A_SECOND, f"Following walks of {self.length} links", alternative)


@lean_step
def _spread(rule: _Rule, flows: _Flows, source: int, length: int) -> tuple[int, int, int]:
    """Returns how many nodes were reached, how many are in the front, and the work."""
    flows.reached[0] = flows.front[0] = source
    flows.held[source], flows.last_step[source] = rule.start * rule.leaving[source], 1
    count, width, work = wide(1), wide(1), 0
    for step in range(2, length + 2):
        work += _links_ahead(rule, flows, width)
        count, width = _advance(rule, flows, step, count, width)
    return count, width, work


@lean_step
def _advance(rule: _Rule, flows: _Flows, step: int, count: int, width: int) -> tuple[int, int]:
    """Leaves in `held` what the new front would pass on."""
    total, held, arriving, last_step, reached, front, next_front = flows
    next_width = 0
    for index in range(width):
        node = entry(front, index)
        for link in row(rule.links.start, node):
            other, flow = entry(rule.links.neighbours, link), held[node] * rule.links.weights[link]
            total[other] += flow
            if last_step[other] != step:
                if last_step[other] == 0:
                    reached[count], count = other, count + 1
                elif rule.once:
                    continue
                next_front[next_width], next_width, last_step[other] = other, next_width + 1, step
            arriving[other] += flow
        held[node] = 0
    for index in range(next_width):
        node = front[index] = entry(next_front, index)
        held[node], arriving[node] = arriving[node] * rule.leaving[node], 0
    return count, next_width


@lean_step
def _degree(rule: _Rule, node: int) -> int:
    return wide(rule.links.start[node + 1] - rule.links.start[node])


@lean_step
def _links_ahead(rule: _Rule, flows: _Flows, width: int) -> int:
    links = 0
    for index in range(width):
        links += _degree(rule, wide(flows.front[index]))
    return links


@lean_step
def _inflow(rule: _Rule, flows: _Flows, width: int, node: int) -> float:
    """What the next step would bring to this node."""
    (start, neighbours, weights), flow = rule.links, 0.0
    if _degree(rule, node) <= _SEARCH_COST * width:
        for link in row(start, node):
            flow += flows.held[entry(neighbours, link)] * weights[link]
        return flow
    for index in range(width):
        other = wide(flows.front[index])
        place = first_from(neighbours, start[node], start[node + 1], other)
        if place < start[node + 1] and neighbours[place] == other:
            flow += flows.held[other] * weights[place]
    return flow


@lean_step
def _clear(flows: _Flows, count: int) -> None:
    for index in range(count):
        node = entry(flows.reached, index)
        flows.total[node] = flows.held[node] = flows.last_step[node] = 0


@lean_step
def _finished(rule: _Rule, total: float, source: int, target: int) -> float:
    score = total * (1 + rule.strength[source] / rule.strength[target]) if len(rule.strength) else total
    # Sums that are equal on paper must tie, whatever their order.
    return np.float64(np.float32(score))


@lean_kernel
def _rank(rule: _Rule, flows: _Flows, side: Ints, sources: Ints, overall: bool, shortlist: Shortlist) -> int:
    for done in range(len(sources)):
        source = wide(sources[done])
        count, _, work = _spread(rule, flows, source, rule.length)
        for link in row(rule.links.start, source):
            flows.total[entry(rule.links.neighbours, link)] = 0
        for index in range(count):
            other = wide(flows.reached[index])
            score = _finished(rule, flows.total[other], source, other)
            if score > 0 and side[other] != side[source] and side[other] >= 0:
                offer(shortlist, score, code_of(source, other))
        _clear(flows, count)
        if not overall:
            flush(shortlist)
        if not goes_on(shortlist, work):
            return done + 1
    return len(sources)


@lean_kernel
def _score_pairs(rule: _Rule, flows: _Flows, pairs: Pairs, order: Ints) -> None:
    """The last step is taken only into each target. So is the one before, where it would spread from a hub."""
    first = 0
    while first < len(order):
        source, stop, reach = wide(pairs.sources[order[first]]), first, 0
        while stop < len(order) and pairs.sources[order[stop]] == source:
            reach, stop = reach + _degree(rule, wide(pairs.targets[order[stop]])) + 1, stop + 1
        count, width, _ = _spread(rule, flows, source, rule.length - 2)
        backward = _links_ahead(rule, flows, width) > _SEARCH_COST * width * reach
        if not backward:
            count, width = _advance(rule, flows, rule.length, count, width)
        for index in range(first, stop):
            target = wide(pairs.targets[order[index]])
            total = flows.total[target] + _inflow(rule, flows, width, target)
            if backward:
                for link in row(rule.links.start, target):
                    middle = wide(rule.links.neighbours[link])
                    if not (rule.once and flows.last_step[middle]):
                        total += _inflow(rule, flows, width, middle) * rule.leaving[middle] * rule.links.weights[link]
            pairs.scores[order[index]] = _finished(rule, total, source, target)
        _clear(flows, count)
        first = stop
