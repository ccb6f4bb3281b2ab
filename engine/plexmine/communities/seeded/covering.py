"""Covering a graph with communities that grow from one seed after another."""

import threading
from typing import Any

import numpy as np

from plexmine.communities.covers.node_sets import NodeSets, uncontained
from plexmine.communities.incidence import incidence, similar_rows
from plexmine.communities.seeded.grower import Goal, Grower
from plexmine.communities.seeded.growth import Terrain
from plexmine.core.arrays import Bools, Ints
from plexmine.core.checks import require_time
from plexmine.core.notes import note
from plexmine.core.progress import Progress
from plexmine.core.stopping import stoppable
from plexmine.core.threads import run_workers

# Small communities grow faster than threads can take turns.
_NODES_WORTH_THREADS = 5000
_SECONDS_A_MEMBER_AND_NEIGHBOUR = 2e-10
_LARGE = 1000
_SAMPLE = 5


def grow_from_seeds(terrain: Terrain, seeds: Any, goal: Goal, label: str) -> NodeSets:
    """The community of each seed in turn that is in none of the earlier ones.

    Threads run ahead, and their communities are accepted in the order of the seeds, so their number changes nothing.
    """
    seeds, covered = np.asarray(seeds, np.int32), np.zeros(len(terrain.strength), np.bool_)
    waiting, lock, early, due = iter(range(len(seeds))), threading.Lock(), dict[int, Ints | None](), 0
    accepted, pace = list[Ints](), _Pace(terrain, len(seeds), label)

    def work(stop: Bools, failed: threading.Event) -> None:
        nonlocal due
        grower = Grower(terrain, stop)
        for index in waiting:
            if stop[0] or failed.is_set():
                return
            grown = None if covered[seeds[index]] else grower.grow(seeds[index : index + 1], goal)
            if grown is not None and len(grown) == goal.max_size:
                grown = _with_dependants(terrain, grown)
            with lock:
                early[index] = grown
                while due in early:
                    if (members := early.pop(due)) is not None and not covered[seeds[due]]:
                        accepted.append(members)
                        progress.advance(new := int((~covered[members]).sum()))
                        pace.check(members, new)
                        covered[members] = True
                    due += 1

    with Progress(label, len(covered)) as progress:
        threads = len(covered) // _NODES_WORTH_THREADS + 1
        stoppable(lambda stop: run_workers(lambda failed: work(stop, failed), threads))
    if goal.max_size and any(len(members) >= goal.max_size for members in accepted):
        note(f"Some communities' growth stopped at max_size, which is {goal.max_size:,} members.")
    return NodeSets.of_arrays(accepted)


class _Pace:
    """How large communities grow shows only in growing them, so the first large ones give the estimate."""

    def __init__(self, terrain: Terrain, seeds: int, label: str) -> None:
        self._start, self._seeds, self._label = terrain.links.start, seeds, label
        self._seconds, self._grown, self._large, self._covered = 0.0, 0, 0, 0

    def check(self, members: Ints, newly_covered: int) -> None:
        self._grown += 1
        self._covered += newly_covered
        if len(members) < _LARGE or self._large == _SAMPLE:
            return
        size = len(self._start) - 1
        neighbours = min(int((self._start[members + 1] - self._start[members]).sum()), size)
        self._seconds += len(members) * neighbours * _SECONDS_A_MEMBER_AND_NEIGHBOUR
        self._large += 1
        if self._large == _SAMPLE:
            seconds = self._seconds * min(size / self._covered, self._seeds / self._grown)
            require_time(seconds, self._label, "Its communities grow large. Lower max_size, or use copra or leiden.")


def _with_dependants(terrain: Terrain, members: Ints) -> Ints:
    """Add the nodes with most of their weight inside. Left out, each would grow much the same community again."""
    start, neighbours, weights = terrain.links.start, terrain.links.neighbours, terrain.links.weights
    links = np.concatenate([np.arange(start[node], start[node + 1]) for node in members])
    near, which = np.unique(neighbours[links], return_inverse=True)
    return np.union1d(members, near[2 * np.bincount(which, weights[links]) > terrain.strength[near]])


def distinct(sets: NodeSets, size: int, similarity: float) -> NodeSets:
    """Sets that are chained by this Jaccard index become one, and those that lie in another are dropped."""
    group = similar_rows(incidence(size, sets.nodes, sets.labels).T.tocsr(), similarity)
    merged = NodeSets.of_members(sets.nodes, group[sets.labels])
    return merged.kept(uncontained(merged, size))
