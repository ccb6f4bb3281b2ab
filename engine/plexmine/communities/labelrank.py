"""LabelRank: label propagation with a distribution of labels at each node, and no chance."""

from collections import Counter
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import numpy as np

from plexmine.communities.incidence import incidence
from plexmine.communities.partition import community_links, partition_result
from plexmine.communities.rows import Ids, Tallies, Tally
from plexmine.communities.self_links import averaging_matrix
from plexmine.communities.sides import sides_united
from plexmine.core.arrays import Adjacency, Bools, Floats, Longs
from plexmine.core.checks import require_time
from plexmine.core.graph import Graph
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.notes import warn
from plexmine.core.options import Count, Fraction, Range, Share
from plexmine.core.progress import Progress
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.row_scans import entry, row
from plexmine.core.threads import map_tasks

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_TIED = 1 - 1e-9
_REPEATS = 5
_LABELS_A_TASK = 1_000_000
_SECONDS_A_LABEL = 1e-8


class _Beliefs(NamedTuple):
    """Node u's labels are `label[start[u]:start[u + 1]]`. The first `tops[u]` of them share the highest chance."""

    start: Longs
    tops: Longs
    label: Ids
    chance: Floats


class _Stirred(NamedTuple):
    """Around which nodes the last step changed something. Elsewhere the next step would only repeat it."""

    tops: Bools
    chances: Bools


class _Work(NamedTuple):
    stirred: _Stirred
    stirring: _Stirred
    """The same for the step under way."""
    updating: Bools
    """The nodes that too few neighbours agree with."""


class _Rules(NamedTuple):
    inflation: float
    cutoff: float
    agreement: float


@analysis
def labelrank(
    graph: Graph,
    *,
    inflation: Annotated[float, Range(least=1)] = 2.0,
    cutoff: Share | None = None,
    agreement: Fraction = 0.5,
    max_iterations: Count = 1000,
) -> Result:
    """Label propagation that gives the same communities without any random choice.

    Rows `node, community` (Xie and Szymanski 2013). Each node holds chances for labels. A step averages them over
    the node and its neighbours, raises them to a power and drops the small ones. Nodes with the same likeliest label
    form a community, and ties go to the first node's label. A group with no link inside, such as one side of a
    community in a two-mode graph, joins the one it is most linked to. Weights count and direction is ignored. The
    first steps cost the sum of the squared degrees.

    Args:
        inflation: The power. Higher gives more communities.
        cutoff: Labels below this chance are dropped, except the likeliest. By default the paper's 0.1, or half of
            1 / mean degree if that is less: chances start at 1 / degree, and a dense graph would lose them all.
        agreement: A node stays as it is if more than this share of its neighbours, itself included, have its
            likeliest labels among theirs.
        max_iterations: Stop after this many steps at the latest.
    """
    links = community_links(graph, "labelrank")
    labels_read = float(np.square(np.diff(links.indptr), dtype=np.float64).sum())
    require_time(
        labels_read * _SECONDS_A_LABEL, "labelrank", "Its hubs are too large. Use label_propagation or leiden."
    )
    mean_degree = links.nnz / max(int(np.count_nonzero(np.diff(links.indptr))), 1)
    cutoff = cutoff or 1 / max(2 * mean_degree, 10)
    labels, iterations, converged = _rank_labels(links, _Rules(inflation, cutoff, agreement), max_iterations)
    if not converged:
        warn(f"labelrank did not settle in {iterations:,} steps. Raise max_iterations.")
    labels = sides_united(links, incidence(len(labels), np.arange(len(labels)), labels))[labels]
    return partition_result(graph, labels, cutoff=cutoff, iterations=iterations, converged=converged)


def _rank_labels(links: "csr_array", rules: _Rules, max_iterations: int) -> tuple[Any, int, bool]:
    if links.nnz == 0:
        return np.arange(links.shape[0]), 0, True
    # With a lighter loop, two nodes with a strong tie would swap their labels for ever.
    walk = Adjacency.of(averaging_matrix(links, links.max(axis=1).toarray())[0])
    beliefs, tallies = _first_beliefs(walk), Tallies(links.shape[0])
    seen, settled = Counter[int](), False
    stirred, updating = _Stirred(*np.ones((2, links.shape[0]), np.bool_)), np.zeros(links.shape[0], np.bool_)
    with Progress("labelrank, steps") as progress:
        while not settled and seen.total() < max_iterations:
            work = _Work(stirred, _Stirred(*np.zeros((2, len(updating)), np.bool_)), updating)
            beliefs, stirred = _next_beliefs(walk, beliefs, rules, work, tallies), work.stirring
            updated = int(np.count_nonzero(updating))
            seen[updated] += 1
            settled = updated == 0 or seen[updated] > _REPEATS
            progress.advance()
    is_top = np.arange(len(beliefs.label)) < np.repeat(beliefs.start[:-1] + beliefs.tops, np.diff(beliefs.start))
    return (
        np.minimum.reduceat(np.where(is_top, beliefs.label, links.shape[0]), beliefs.start[:-1]),
        seen.total(),
        settled,
    )


def _first_beliefs(walk: Adjacency) -> _Beliefs:
    lengths = np.diff(walk.start)
    is_top = walk.weights >= np.repeat(np.maximum.reduceat(walk.weights, walk.start[:-1]), lengths) * _TIED
    order = np.argsort(2 * np.repeat(np.arange(len(lengths)), lengths) - is_top, kind="stable")
    tops = np.add.reduceat(is_top, walk.start[:-1], dtype=np.int64)
    return _Beliefs(walk.start, tops, walk.neighbours[order].view(np.uint32), walk.weights[order])


def _next_beliefs(walk: Adjacency, old: _Beliefs, rules: _Rules, work: _Work, tallies: Tallies) -> _Beliefs:
    read = np.zeros_like(old.start)
    _count_reads(walk, old, work, read)
    bounds = sorted({*np.searchsorted(read, np.arange(0, read[-1], _LABELS_A_TASK)).tolist(), len(old.tops)})

    def step(run: tuple[int, int]) -> _Beliefs:
        first, last = run
        start, tops, room = (
            np.zeros(last - first + 1, np.int64),
            np.empty(last - first, np.int64),
            read[last] - read[first],
        )
        new = _Beliefs(start, tops, np.empty(room, np.uint32), np.empty(room))
        _step(walk, old, rules, work, first, tallies.mine(), new)
        return _Beliefs(start, tops, new.label[: start[-1]].copy(), new.chance[: start[-1]].copy())

    if len(parts := map_tasks(step, list(pairwise(bounds)))) == 1:
        return parts[0]
    start = np.r_[0, np.cumsum(np.concatenate([np.diff(part.start) for part in parts]))]
    _, tops, label, chance = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    return _Beliefs(start, tops, label, chance)


@lean_kernel
def _count_reads(walk: Adjacency, old: _Beliefs, work: _Work, read: Longs) -> None:
    """The labels that the nodes before each one may read. They get no more than that, and it measures their work."""
    for node in range(len(old.tops)):
        read[node + 1] = read[node] + old.start[node + 1] - old.start[node]
        if work.stirred.tops[node] or (work.updating[node] and work.stirred.chances[node]):
            for link in row(walk.start, node):
                other = entry(walk.neighbours, link)
                read[node + 1] += old.start[other + 1] - old.start[other]


@lean_kernel
def _step(walk: Adjacency, old: _Beliefs, rules: _Rules, work: _Work, first: int, tally: Tally, new: _Beliefs) -> None:
    for index in range(len(new.tops)):
        node, written = first + index, new.start[index]
        if work.stirred.tops[node]:
            voters = walk.start[node + 1] - walk.start[node]
            work.updating[node] = _agreeing(walk, old, node, tally) <= rules.agreement * voters
        if work.updating[node] and work.stirred.chances[node]:
            new.tops[index], new.start[index + 1] = _average(walk, old, rules, node, tally, new, written)
            _stir(walk, old, new, node, index, work.stirring)
        else:
            new.tops[index] = old.tops[node]
            for place in row(old.start, node):
                new.label[written], new.chance[written] = old.label[place], old.chance[place]
                written += 1
            new.start[index + 1] = written


@lean_step
def _stir(walk: Adjacency, old: _Beliefs, new: _Beliefs, node: int, index: int, stirring: _Stirred) -> None:
    before, after = old.start[node], new.start[index]
    count, length = old.start[node + 1] - before, new.start[index + 1] - after
    tops, chances = old.tops[node] != new.tops[index], count != length
    for place in range(min(count, length)):
        other_label = old.label[before + place] != new.label[after + place]
        tops |= other_label and place < new.tops[index]
        chances |= other_label or old.chance[before + place] != new.chance[after + place]
    if tops or chances:
        for link in row(walk.start, node):
            stirring.chances[entry(walk.neighbours, link)] = True
            if tops:
                stirring.tops[entry(walk.neighbours, link)] = True


@lean_step
def _agreeing(walk: Adjacency, old: _Beliefs, node: int, tally: Tally) -> int:
    own = old.label[old.start[node] : old.start[node] + old.tops[node]]
    for label in own:
        tally.weight[label] = 1
    agreeing = 0
    for link in row(walk.start, node):
        other = entry(walk.neighbours, link)
        if old.tops[other] >= len(own):
            shared = 0.0
            for place in range(np.uint64(old.start[other]), np.uint64(old.start[other] + old.tops[other])):
                shared += tally.weight[old.label[place]]
            agreeing += shared == len(own)
    for label in own:
        tally.weight[label] = 0
    return agreeing


@lean_step
def _average(
    walk: Adjacency, old: _Beliefs, rules: _Rules, node: int, tally: Tally, new: _Beliefs, written: Any
) -> tuple[int, Any]:
    """Write the node's new labels, and return how many are likeliest and where they end."""
    count, most, total = 0, 0.0, 0.0
    for link in row(walk.start, node):
        for place in row(old.start, entry(walk.neighbours, link)):
            label = old.label[place]
            before = tally.weight[label]
            after = tally.weight[label] = before + walk.weights[link] * old.chance[place]
            tally.labels[np.uint64(count)] = label
            count += (before == 0) & (after > 0)
            most = max(most, after)
    tops = 0
    for index in range(count):
        label = tally.labels[index]
        if tally.weight[label] >= most * _TIED:
            tally.labels[index], tally.labels[tops] = tally.labels[tops], label
            tops += 1
        ratio = tally.weight[label] / most
        tally.weight[label] = ratio * ratio if rules.inflation == 2 else ratio**rules.inflation
        total += tally.weight[label]
    first, kept = written, 0.0
    for index in range(count):
        label = tally.labels[index]
        if index < tops or tally.weight[label] >= rules.cutoff * total * _TIED:
            new.label[written], new.chance[written] = label, tally.weight[label]
            written, kept = written + 1, kept + tally.weight[label]
        tally.weight[label] = 0
    for index in range(first, written):
        new.chance[index] /= kept
    return tops, written
