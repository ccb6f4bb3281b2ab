"""The best clusters, of which none is redundant to a better one.

Each root keeps a ceiling on what it can still offer, and is searched again only when that reaches the best offer. A
short, greedy search of all such roots comes first: it settles most, and raises the bar for the others. Once a
batch proves too hard for a full search, only the short ones go on.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from plexmine.attributed.described.cluster_bounds import reach_of
from plexmine.attributed.described.cluster_rules import Aim, Kept, Redundancy
from plexmine.attributed.described.cluster_search import BELOW, COVERED, UNDECIDED, Order, Scratch, search_clusters
from plexmine.attributed.described.limits import Clock
from plexmine.attributed.described.states import States
from plexmine.communities.covers.node_sets import NodeSets
from plexmine.core.arrays import Bools, Floats, Ints, kernel_array
from plexmine.core.progress import Progress
from plexmine.core.stopping import stoppable
from plexmine.core.threads import map_tasks

CONTAINED = Redundancy(1.0, 1.0, 0.0, False)

_QUICK_STEPS, _ALL_STEPS = 300, 2**62
_FIRST_BATCH, _LARGEST_BATCH, _TASKS_A_BATCH = 16, 2**14, 16
# A short search looks this far below the bar, so that later rounds need not come back to its root.
_AHEAD = 0.75
# The rest of the time is for filling the list with what short searches find.
_PATIENCE = 0.85
_ANY = 1e-30


class Powers(NamedTuple):
    density: float = 1.0
    size: float = 1.0
    dimensions: float = 1.0


class Cluster(NamedTuple):
    """Sorts best first; of two equal ones, that with the first node which the other lacks."""

    loss: float
    key: tuple[float, ...]
    dimensions: tuple[int, ...]

    @property
    def members(self) -> Ints:
        return np.array(self.key[:-1], np.int32)


def aim_at(states: States, gamma: float, min_size: int, min_dimensions: int, powers: Powers, *, alike: bool) -> Aim:
    degree = np.arange(states.core.max(initial=0) + 1)[:, None]
    size = np.maximum(np.arange(2 * len(degree) + 1.0), 2)
    worth = np.minimum(degree / (size - 1), 1) ** powers.density * size**powers.size
    by_count = np.arange(np.diff(states.start).max(initial=0) + 1.0) ** powers.dimensions
    return Aim(float(gamma), min_size, 2**31, min_dimensions, alike, worth, by_count)


class _Searcher:
    """Runs the kernel on all cores, within the time that is left."""

    def __init__(self, states: States, aim: Aim, rank: Ints, clock: Clock, *, covering: bool = False) -> None:
        self.aim, self.kept = aim, _kept([], CONTAINED)
        self._states, self._clock = states, clock
        self._order = Order(rank, _ANY, _ALL_STEPS, True, covering, np.zeros(1, np.bool_))
        self._spare: list[Scratch] = []
        with clock.paused():
            self._some(self._order, np.empty(0, np.int32))

    def run(self, tasks: Sequence[Ints], share: float, **changes: float) -> list[tuple[Floats, Bools, Ints]]:
        def work(stop: Bools) -> list[tuple[Floats, Bools, Ints]]:
            order = self._order._replace(stop=stop, **changes)  # type: ignore[arg-type]
            return map_tasks(lambda roots: self._some(order, roots), tasks)

        found, late = stoppable(work, self._clock.left(share))
        self._clock.complete &= not late
        return found

    def _some(self, order: Order, roots: Ints) -> tuple[Floats, Bools, Ints]:
        try:
            scratch = self._spare.pop()
        except IndexError:
            scratch = Scratch.of(self._states)
        quality, done = np.zeros(len(roots)), np.zeros(len(roots), np.bool_)
        records = search_clusters(
            self._states, self.aim, self.kept, order, scratch, kernel_array(roots, np.int32), quality, done
        )
        self._spare.append(scratch)
        return quality, done, records


def best_clusters(states: States, aim: Aim, rule: Redundancy, k: int | None, clock: Clock) -> list[Cluster]:
    if not len(states.node):
        return []
    choice = _Choice(states, aim, rule, clock)
    with Progress("Finding clusters", k) as progress:
        while len(choice.kept) != k and choice.keep_next():
            progress.advance()
    return sorted(choice.kept)


class _Choice:
    def __init__(self, states: States, aim: Aim, rule: Redundancy, clock: Clock) -> None:
        self.kept: list[Cluster] = []
        nodes = len(states.start) - 1
        rank = np.empty(nodes, np.int32)
        rank[np.argsort(np.bincount(states.node, states.arcs.sizes, nodes), kind="stable")] = np.arange(nodes)
        self._searcher, self._rule, self._clock = _Searcher(states, aim, rank[states.node], clock), rule, clock
        self._steps = min(clock.max_steps or _ALL_STEPS, _ALL_STEPS)
        reach = np.array([reach_of(aim, degree, aim.min_size, aim.max_size) for degree in range(len(aim.worth))])
        count = np.maximum(np.diff(states.start), 1)
        total = np.bincount(states.node, reach[states.core], nodes)
        self._ceiling = total * np.maximum(aim.by_count[count] / count, 1) / BELOW
        """0 while a root's offer is known to be its best."""
        self._tried = np.full(nodes, np.inf)
        """The floor of a root's last short search. Another would find the same."""
        self._offers: dict[int, Cluster] = {}

    def keep_next(self) -> bool:
        if self._rule.keep_ties and self.kept:
            # Until its ties are ruled out, the last cluster cannot cut a search short.
            self._settle(-self.kept[-1].loss)
        if not (self._rule.keep_ties and self.kept and self._bar() >= -self.kept[-1].loss):
            self._settle(_ANY)
        if not self._offers:
            return False
        self.kept.append(min(self._offers.values()))
        self._searcher.kept, members = _kept(self.kept, self._rule), set(self.kept[-1].key[:-1])
        for root, offer in list(self._offers.items()):
            if not members.isdisjoint(offer.key):
                self._ceiling[root] = max(self._ceiling[root], -self._offers.pop(root).loss)
                self._tried[root] = np.inf
        return True

    def _bar(self) -> float:
        return -min(self._offers.values()).loss if self._offers else _ANY

    def _settle(self, least: float) -> None:
        """Search until no root can beat the best offer, or reach `least`."""
        for patient in (False, True):
            bar, share, batch = max(self._bar(), least), _PATIENCE if patient else 1.0, _FIRST_BATCH
            hopeful = np.flatnonzero((self._ceiling >= bar) & (patient | (self._tried > bar)))
            waiting = kernel_array(hopeful[np.argsort(-self._ceiling[hopeful], kind="stable")], np.int32)
            while len(waiting) and self._ceiling[waiting[0]] >= bar and not self._clock.is_up(share):
                if patient and self._clock.gave_up:
                    return
                roots, waiting = waiting[:batch], waiting[batch:]
                roots = roots[self._ceiling[roots] >= bar]
                if patient:
                    bar = self._search_fully(roots, bar)
                else:
                    bar = max(bar, self._search_briefly(roots, max(_AHEAD * bar, least)))
                    batch = min(2 * batch, _LARGEST_BATCH)

    def _search_briefly(self, roots: Ints, floor: float) -> float:
        count = min(len(roots), _TASKS_A_BATCH)
        tasks = [roots[first::count] for first in range(count)]
        outcomes = self._searcher.run(tasks, 1.0, floor=floor, steps=min(_QUICK_STEPS, self._steps), greedy=True)
        self._tried[roots] = np.minimum(self._tried[roots], floor)
        return max(self._learn(task, floor, *outcome) for task, outcome in zip(tasks, outcomes, strict=True))

    def _search_fully(self, roots: Ints, bar: float) -> float:
        """The roots share the steps. While at least half of them finish, the others start again with more."""
        while len(roots) and not self._clock.gave_up:
            tasks, steps = list(roots[:, None]), self._steps // len(roots)
            outcomes = self._searcher.run(tasks, _PATIENCE, floor=bar, steps=steps, greedy=False)
            bar = max(bar, *(self._learn(task, bar, *outcome) for task, outcome in zip(tasks, outcomes, strict=True)))
            roots = roots[(self._ceiling[roots] >= bar) & ~np.concatenate([done for _, done, _ in outcomes])]
            self._clock.gave_up = 2 * len(roots) > len(tasks)
        return bar

    def _learn(self, roots: Ints, floor: float, quality: Floats, done: Bools, records: Ints) -> float:
        self._ceiling[roots[done]] = np.where(quality[done] > 0, 0, np.nextafter(floor, 0))
        record, place = records.tolist(), 0
        for root, value in zip(roots[quality > 0].tolist(), quality[quality > 0].tolist(), strict=True):
            middle = place + 2 + record[place]
            end = middle + record[place + 1]
            offer = Cluster(-value, (*sorted(record[place + 2 : middle]), np.inf), tuple(record[middle:end]))
            self._offers[root], place = min(offer, self._offers.get(root, offer)), end
        return float(quality.max())


def covered_states(states: States, aim: Aim, parts: Sequence[Ints], clock: Clock) -> Bools:
    """Which states lie in a cluster. Each node has one state at most, and no edge joins two of these parts."""
    rank = np.full(len(states.node), UNDECIDED, np.int32)
    searcher = _Searcher(states, aim._replace(max_size=aim.min_size), rank, clock, covering=True)
    # Nearly all lie in a cluster of the smallest size, which is far easier to find.
    if not clock.is_up():
        searcher.run(parts, 1.0, steps=_QUICK_STEPS)
    rank[rank != COVERED], searcher.aim = UNDECIDED, aim
    if not clock.is_up():
        searcher.run(parts, 1.0)
    return rank == COVERED  # type: ignore[no-any-return]


def _kept(clusters: Sequence[Cluster], rule: Redundancy) -> Kept:
    return Kept(
        NodeSets.of_arrays([each.members for each in clusters]),
        NodeSets.of_arrays([np.array(each.dimensions, np.int32) for each in clusters]),
        np.array([-each.loss for each in clusters]),
        rule,
    )
