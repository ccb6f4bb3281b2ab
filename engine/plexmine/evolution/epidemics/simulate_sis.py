"""Epidemics from which nodes recover without becoming immune."""

import threading
from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np
import polars as pl

from plexmine.core.arrays import Adjacency, Bools, Floats, Ints, Longs
from plexmine.core.checks import require_memory
from plexmine.core.graph import Graph
from plexmine.core.kernels import lean_kernel
from plexmine.core.options import Count, Fraction, Positive, Range, Seed, Share
from plexmine.core.progress import Progress
from plexmine.core.ranking import ranking
from plexmine.core.registry import analysis
from plexmine.core.restarts import Tick, independent_runs
from plexmine.core.result import Result
from plexmine.core.row_scans import entry, row
from plexmine.core.threads import map_ranges
from plexmine.errors import PlexmineError
from plexmine.evolution.epidemics.contagion import Contagion, expose, link_chances
from plexmine.evolution.epidemics.threshold import contacts, dominant, threshold_of

_RELATIVE_STRENGTH, _INITIAL = 3.0, 0.05
_LINKS_A_CALL = 50_000_000
_ROWS_A_TASK = 20_000


class _Virus(NamedTuple):
    recovery: float
    relapse: bool


class _State(NamedTuple):
    infected: Bools
    cases: Ints
    spare: Ints
    steps_ill: Longs


@analysis
def simulate_sis(
    graph: Graph,
    *,
    infection: Fraction | None = None,
    recovery: Fraction = 0.2,
    relative_strength: Positive | None = None,
    initial: Share | None = None,
    sources: Sequence[str] | None = None,
    steps: Count = 100,
    runs: Annotated[int, Range(least=1, most=10**6)] = 100,
    relapse: bool = True,
    directed: bool = False,
    seed: Seed = 0,
) -> Result:
    """The course of a flu-like epidemic over many random runs.

    At each step every infected node infects each neighbour by chance, and recovers by chance, after which it can be
    infected again (Wang et al. 2003). A link's weight multiplies its chance.

    Rows `step, infected, low, median, high, share, alive, mean_field`: the mean number of infected nodes, the band
    that holds 90% of the runs, the mean as a share of all nodes, the share of the runs in which the virus lives, and
    the number that the mean-field equations predict. The part `nodes` has the share of the steps for which each node
    was `infected`, and `runs` has each run's `peak`, `final` count and `extinct_at`.

    Args:
        infection: The chance that a link passes the virus in a step.
        recovery: The chance that a node recovers in a step.
        relative_strength: Set infection so that infection / recovery is this multiple of `epidemic_threshold`.
            It is 3 if infection is not given.
        initial: The share of the nodes, drawn anew for each run, that are infected at step 0. By default 0.05.
        sources: Begin with these nodes infected instead.
        steps: How many steps a run takes.
        runs: How many runs.
        relapse: Whether a node can be infected again in the step in which it recovers. In ndlib it cannot.
        directed: Whether infection follows the direction of the links.
        seed: Seeds the runs.
    """
    if infection is not None and relative_strength is not None:
        raise PlexmineError("relative_strength sets infection. Give only one of the two.")
    if sources is not None and (initial is not None or not sources):
        raise PlexmineError("Give either initial, or one or more sources.")
    require_memory(16.0 * (runs + 8) * steps, "simulate_sis", "Ask for fewer runs or steps.")
    links = contacts(graph, "simulate_sis", directed)
    size, eigenvalue = links.size, dominant(links).eigenvalue
    if infection is None:
        infection = _infection(relative_strength, recovery, eigenvalue)
    first = None if sources is None else np.unique(graph.positions(sources))
    count = max(1, round((initial or _INITIAL) * size)) if first is None else len(first)
    chances, virus = link_chances(links.outgoing, infection), _Virus(recovery, relapse)
    counts, steps_ill = _simulate(Contagion.of(chances), virus, first, count, steps, runs, seed)
    risks = np.full(size, count / size) if first is None else np.bincount(first, minlength=size).astype(np.float64)
    predicted = _mean_field(Adjacency.of(chances if links.symmetric else chances.T.tocsr()), virus, risks, steps)

    mean, alive = counts.mean(axis=0), (counts > 0).mean(axis=0)
    low, median, high = np.quantile(counts, [0.05, 0.5, 0.95], axis=0)
    course = {"infected": mean, "low": low, "median": median, "high": high, "share": mean / size, "alive": alive}
    ends = {"run": np.arange(runs), "peak": counts.max(axis=1), "final": counts[:, -1]}
    extinct_at = pl.when(pl.col("final") == 0).then(pl.Series(counts.argmin(axis=1)))
    parts = {
        "nodes": ranking(graph, infected=steps_ill / (runs * steps)),
        "runs": pl.DataFrame(ends).with_columns(extinct_at=extinct_at),
    }
    summary = {
        "infection": infection,
        "strength": infection / recovery if recovery else None,
        "threshold": threshold_of(eigenvalue),
        "relative_strength": infection / recovery * eigenvalue if recovery else None,
        "final_share": float(mean[-1] / size),
        "alive": float(alive[-1]),
    }
    return Result(pl.DataFrame({"step": np.arange(steps + 1), **course, "mean_field": predicted}), parts, summary)


def _infection(relative_strength: float | None, recovery: float, eigenvalue: float) -> float:
    if not (eigenvalue and recovery):
        raise PlexmineError("Without recovery, or without a cycle, there is no threshold to go by. Give infection.")
    return (relative_strength or _RELATIVE_STRENGTH) * recovery / eigenvalue


def _simulate(
    contagion: Contagion, virus: _Virus, first: Ints | None, count: int, steps: int, runs: int, seed: int
) -> tuple[Longs, Longs]:
    """The infected of each run and step, and for how many steps each node was among them."""
    size, links = len(contagion.exposures), len(contagion.neighbours)
    counts, steps_ill, lock = np.zeros((runs, steps + 1), np.int64), np.zeros(size, np.int64), threading.Lock()
    counts[:, 0] = count
    stretches = range(0, steps, max(1, _LINKS_A_CALL // (links + size)))

    def run(index: int, random: np.random.Generator, tick: Tick) -> None:
        cases, spare = np.empty((2, size + 1), np.int32)
        state = _State(np.zeros(size, np.bool_), cases, spare, np.zeros(size, np.int64))
        state.cases[:count] = random.choice(size, count, replace=False, shuffle=False) if first is None else first
        state.infected[state.cases[:count]] = True
        for begin in stretches:
            _advance(contagion, virus, random, state, counts[index, begin : begin + stretches.step + 1])
            tick()
        with lock:
            steps_ill[:] += state.steps_ill

    with Progress("Epidemics", runs * len(stretches)) as progress:
        independent_runs(run, runs, np.random.default_rng(seed), progress, links * steps // 100)
    return counts, steps_ill


@lean_kernel
def _advance(contagion: Contagion, virus: _Virus, random: np.random.Generator, state: _State, counts: Longs) -> None:
    infected, cases, spare, steps_ill = state
    for step in range(1, len(counts)):
        before, filled = counts[step - 1], 0
        if not virus.relapse:
            filled = expose(contagion, random, cases, before, infected, spare, filled)
        for index in range(before):
            node, stays = entry(cases, index), random.random() >= virus.recovery
            infected[node], spare[filled] = stays, node
            filled += stays
        if virus.relapse:
            filled = expose(contagion, random, cases, before, infected, spare, filled)
        counts[step] = filled
        if 16 * filled > len(infected):
            # In the nodes' order, the next step reads the links from front to back.
            filled = 0
            for each in range(len(infected)):
                cases[filled] = each
                filled += infected[each]
                steps_ill[each] += infected[each]
        else:
            for index in range(filled):
                cases[index] = spare[index]
                steps_ill[spare[index]] += 1


def _mean_field(incoming: Adjacency, virus: _Virus, risks: Floats, steps: int) -> Floats:
    """The expected number of infected at each step, if neighbours were ill independently of each other."""
    totals, following = np.full(steps + 1, risks.sum()), np.empty_like(risks)
    with Progress("Mean field", steps) as progress:
        for step in range(1, steps + 1):
            map_ranges(lambda *rows: _next_risks(incoming, virus, risks, following, *rows), len(risks), _ROWS_A_TASK)
            settled = np.abs(following - risks).max() <= 1e-13
            risks[:] = following
            totals[step : None if settled else step + 1] = risks.sum()
            if settled:
                break
            progress.advance()
    return totals


@lean_kernel
def _next_risks(incoming: Adjacency, virus: _Virus, risks: Floats, following: Floats, first: int, last: int) -> None:
    start, neighbours, chances = incoming
    for node in range(first, last):
        spared = 1.0
        for link in row(start, node):
            spared *= 1 - chances[link] * risks[entry(neighbours, link)]
        stays = (1 - virus.recovery) * risks[node]
        following[node] = stays + (1 - (stays if virus.relapse else risks[node])) * (1 - spared)
