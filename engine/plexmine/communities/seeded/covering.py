"""Covering a graph with communities that grow from one seed after another."""

import threading
from typing import Any

import numpy as np

from plexmine.communities.covers.node_sets import NodeSets, uncontained
from plexmine.communities.incidence import incidence, similar_rows
from plexmine.communities.seeded.growth import Goal, Grower, Terrain
from plexmine.core.arrays import Bools, Ints
from plexmine.core.notes import note
from plexmine.core.progress import Progress
from plexmine.core.stopping import stoppable
from plexmine.core.threads import run_workers

# Small communities grow faster than threads can take turns.
_NODES_WORTH_THREADS = 5000


def grow_from_seeds(terrain: Terrain, seeds: Any, goal: Goal, label: str) -> NodeSets:
    """The community of each seed in turn that is in none of the earlier ones.

    Threads run ahead, and their communities are accepted in the order of the seeds, so their number changes nothing.
    """
    seeds, covered = np.asarray(seeds, np.int32), np.zeros(len(terrain.strength), np.bool_)
    waiting, lock, early, due = iter(range(len(seeds))), threading.Lock(), dict[int, Ints | None](), 0
    accepted: list[Ints] = []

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
                        progress.advance(int((~covered[members]).sum()))
                        covered[members] = True
                    due += 1

    with Progress(label, len(covered)) as progress:
        threads = len(covered) // _NODES_WORTH_THREADS + 1
        stoppable(lambda stop: run_workers(lambda failed: work(stop, failed), threads))
    if goal.max_size and any(len(members) >= goal.max_size for members in accepted):
        note(f"Some communities' growth stopped at max_size, which is {goal.max_size:,} members.")
    return NodeSets.of_arrays(accepted)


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
