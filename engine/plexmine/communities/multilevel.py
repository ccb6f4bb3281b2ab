"""Louvain and Leiden for any `Objective`: move nodes, contract the groups to nodes, and begin again."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from plexmine.communities.moving import move_nodes
from plexmine.communities.objective import Objective
from plexmine.communities.refining import refine
from plexmine.communities.rows import Ids, Rows, Tallies, compacted, grouped, visiting_order
from plexmine.core.kernels import lean_kernel
from plexmine.core.progress import Progress
from plexmine.core.restarts import Tick, independent_runs

_RANDOMNESS = 0.01
"""The paper's θ, as a share of the mean link weight."""

# Chance moves modularity most in small graphs, where further starts cost only milliseconds.
_LINKS_IN_ALL_STARTS = 1_200_000
_MOST_STARTS = 16
_MOST_ITERATIONS = 4
_CORE_LEVEL = 2
"""Above this level, two Louvain runs often agree on a merge that is wrong."""


@dataclass(frozen=True)
class Hierarchy:
    """Nested partitions, finest first. Each of `merges` gives the next group of each group of the level before."""

    merges: list[Ids]
    qualities: list[float | None]

    @property
    def labels(self) -> Ids:
        """Each node's community in the last level."""
        labels = self.merges[-1]
        for merge in reversed(self.merges[:-1]):
            labels = labels.take(merge)
        return labels

    @property
    def quality(self) -> float | None:
        return self.qualities[-1]


def louvain_hierarchy(objective: Objective, *, seed: int = 0) -> Hierarchy:
    with Progress("louvain, sweeps") as progress:
        return _Search.on(objective, seed, progress).louvain(objective)


def leiden_effort(objective: Objective, starts: int | None = None, iterations: int | None = None) -> tuple[int, int]:
    """The numbers of starts and iterations, with those that are not given chosen by the size of the graph."""
    pairs = min(max(_LINKS_IN_ALL_STARTS // (2 * len(objective.rows.weights) + 1), 1), _MOST_STARTS // 2)
    starts = starts or 2 * pairs
    return starts, iterations or (2 if starts == 1 else min(pairs, _MOST_ITERATIONS))


def leiden_hierarchy(
    objective: Objective,
    *,
    seed: int = 0,
    starts: int | None = None,
    iterations: int | None = None,
    initial: Any = None,
) -> Hierarchy:
    """Leiden's iterations, from the `initial` labels, from what several `starts` agree on, or from single nodes."""
    starts, iterations = leiden_effort(objective, starts if initial is None else 1, iterations)
    with Progress("leiden, sweeps") as progress:
        search = _Search.on(objective, seed, progress)
        if initial is not None:
            labels = np.unique(initial, return_inverse=True)[1].astype(np.uint32)
        else:
            labels = search.agreed_start(objective, starts) if starts > 1 else _apart(objective)
        return search.leiden(objective, labels, iterations)


@dataclass(frozen=True)
class _Search:
    random: np.random.Generator
    tallies: Tallies
    randomness: float
    progress: Progress
    tick: Tick

    @staticmethod
    def on(objective: Objective, seed: int, progress: Progress) -> "_Search":
        randomness = _RANDOMNESS * objective.between / max(len(objective.rows.weights), 1)
        return _Search(np.random.default_rng(seed), Tallies(objective.size), randomness, progress, progress.advance)

    def louvain(self, objective: Objective, levels: int | None = None) -> Hierarchy:
        merges: list[Ids] = []
        qualities: list[float | None] = []
        while len(merges) != levels:
            labels = _apart(objective)
            move_nodes(objective, labels, visiting_order(objective.size, self.random), self.tallies, self.tick)
            labels, count = compacted(labels)
            if count == objective.size:
                break
            objective = objective.contracted(labels, count, self.tallies)
            merges.append(labels)
            qualities.append(objective.quality_apart)
        return Hierarchy(merges or [_apart(objective)], qualities or [objective.quality_apart])

    def leiden(self, objective: Objective, labels: Ids, iterations: int) -> Hierarchy:
        found = self._leiden_iteration(objective, labels)
        for _ in range(iterations - 1):
            found = self._leiden_iteration(objective, found.labels.copy())
        return found

    def agreed_start(self, objective: Objective, starts: int) -> Ids:
        """The best partition found that keeps together the nodes that no Louvain run parts (core groups)."""
        runs = self._repeated(lambda search: search.louvain(objective, _CORE_LEVEL), starts, objective)
        cores, count = _meet(objective.rows, (run.labels for run in runs))
        coarse = objective.contracted(cores, count, self.tallies)
        solved = self._repeated(lambda search: search.leiden(coarse, _apart(coarse), 2), starts // 2, coarse)
        runs += [Hierarchy([cores, run.labels], [None, run.quality]) for run in solved]
        return max(runs, key=lambda run: run.quality or 0).labels

    def _leiden_iteration(self, objective: Objective, labels: Ids) -> Hierarchy:
        merges: list[Ids] = []
        qualities: list[float | None] = []
        while True:
            order = visiting_order(objective.size, self.random)
            gain = move_nodes(objective, labels, order, self.tallies, self.tick)
            labels, count = compacted(labels)
            pieces, size = refine(objective, labels, count, order, self.randomness, self.random, self.tallies)
            if size < objective.size:
                objective = objective.contracted(pieces, size, self.tallies)
                merges.append(pieces)
                qualities.append(objective.quality_apart)
                coarse = np.empty(size, np.uint32)
                coarse[pieces] = labels
                labels = coarse
            elif count == objective.size or gain == 0:
                # The communities are this level's nodes, which refinement made, so they are connected.
                return Hierarchy(merges or [pieces], qualities or [objective.quality_apart])

    def _repeated(self, run: Callable[["_Search"], Hierarchy], times: int, objective: Objective) -> list[Hierarchy]:
        def one(_: int, random: np.random.Generator, tick: Tick) -> Hierarchy:
            return run(replace(self, random=random, tick=tick))

        return independent_runs(one, times, self.random, self.progress, len(objective.rows.weights))


def _apart(objective: Objective) -> Ids:
    return np.arange(objective.size, dtype=np.uint32)


def _meet(rows: Rows, partitions: Iterable[Ids]) -> tuple[Ids, int]:
    """The groups of nodes that have the same label in every partition, and how many there are."""
    first, *others = partitions
    nodes, (groups, count) = np.arange(len(first), dtype=np.uint32), compacted(first)
    for labels in others:
        examples = np.empty_like(groups)
        _find_examples(grouped(rows, groups, count, nodes).members, groups, labels, np.zeros_like(groups), examples)
        groups, count = compacted(examples)
    return groups, count


@lean_kernel
def _find_examples(by_group: Ids, groups: Ids, labels: Ids, latest: Ids, examples: Ids) -> None:
    """One node for all that share a group and a label. `latest` is room for that of each label in the current group."""
    for node in by_group:
        example = latest[labels[node]]
        if groups[example] != groups[node] or labels[example] != labels[node]:
            example = latest[labels[node]] = node
        examples[node] = example
