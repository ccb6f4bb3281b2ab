"""The seeds from which a message spreads furthest."""

import math
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
import polars as pl

from plexmine.core.arrays import Longs
from plexmine.core.graph import Graph
from plexmine.core.notes import note, warn
from plexmine.core.options import Count, Range, Seed, Share
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.evolution.epidemics.contagion import link_chances
from plexmine.evolution.epidemics.reach_sets import ReachSets
from plexmine.evolution.epidemics.threshold import contacts

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_GREEDY = 1 - 1 / math.e
_FAILURE = 0.01
# Growing by half each round, the sets fill their memory within so many, even if they begin twice.
_MOST_ROUNDS = 70
_FIRST_SETS = 64
_LOOSE, _FINE = 0.02, 0.002
# About a second of work, in which even the smallest set costs as much as several visits.
_CHEAP_VISITS, _VISITS_A_SET = 30_000_000, 8
# About 2 GB in all.
_MOST_MEMBERS = 100_000_000
_BOUNDS_TRIED = 16
_MANY_MEMBERS, _GIANT_SET = 1_000_000, 50


@analysis
def best_spreaders(
    graph: Graph,
    *,
    k: Count = 10,
    model: Literal["cascade", "threshold"] = "cascade",
    infection: Share | None = None,
    tolerance: Annotated[float, Range(above=0, below=1)] | None = None,
    directed: bool = True,
    seed: Seed = 0,
) -> Result:
    """The nodes that together spread a message furthest: the seeds for viral marketing.

    Rows `node, rank, gain, reach, standard_error`: the number of nodes that a seed and those before it are expected
    to reach, themselves included, and how many of those it adds. The models are those of Kempe, Kleinberg and Tardos
    (2003), and the search is OPIM-C (Tang et al. 2018). The reach is estimated on other samples than the choice.

    The summary's `guarantee` is the share of the best possible reach that these seeds have at least, with 99%
    confidence. They are usually far nearer to it than that.

    Args:
        k: How many seeds.
        model: In a `cascade`, a node that gets the message has one chance to pass it along each link. With `threshold`,
            a node joins once the chances of its links from those who have joined add up to its own random limit.
        infection: A link's chance, which its weight multiplies. By default a link has its share of the weight of all
            links into its target.
        tolerance: Sample until the guarantee is within this of 1 − 1/e, and each standard error is at most this
            share of the whole reach. By default 0.02, and down to 0.002 where that takes about a second.
        directed: Whether the message follows the direction of the links.
        seed: Seeds the samples.
    """
    chances = _chances(contacts(graph, "best_spreaders", directed).incoming, infection, model)
    size, k = graph.node_count, min(k, graph.node_count)
    random = np.random.default_rng(seed)
    sets, count, sentinel = ReachSets(chances, cascade=model == "cascade", random=random), _FIRST_SETS, None
    while True:
        sets.grow_to(2 * count)
        matrix = sets.matrix()
        if sentinel is None and model == "cascade" and (sentinel := _sentinel(matrix, chances)) is not None:
            sets, count = ReachSets(chances, cascade=True, random=random, sentinel=sentinel), _FIRST_SETS
            continue
        seeds, most_met = _most_covering(matrix[::2], k, sentinel)
        met = _met_first(matrix[1::2], seeds).cumsum()
        del matrix
        guarantee = _guarantee(int(met[-1]), most_met)
        errors = np.sqrt(met * (1 - met / count))
        error = max(_GREEDY - guarantee, max(errors.max(), 1) / max(met[-1], 1))
        enough = error <= (tolerance or _LOOSE)
        # The error says how many more it takes, so most doublings can be skipped.
        growth = 1.1 * (error / (tolerance or _LOOSE)) ** 2
        if tolerance is None:
            growth = max(
                growth, min((error / _FINE) ** 2, _CHEAP_VISITS / max(sets.visits, _VISITS_A_SET * sets.count))
            )
        room = _MOST_MEMBERS / sets.members
        if (enough and growth < 1.5) or room < 1.5:
            break
        # A guarantee from a few sets says little about how many are missing.
        count = int(count * min(max(growth, 1.5), 16 if guarantee >= _GREEDY else 4, room))
    if not enough:
        warn("best_spreaders reached its limit of memory before the tolerance. See guarantee and standard_error.")
    scale = size / count
    table = pl.DataFrame(
        {
            "node": graph.node_ids.gather(seeds),
            "rank": np.arange(k) + 1,
            "gain": np.diff(met, prepend=0) * scale,
            "reach": met * scale,
            "standard_error": errors * scale,
        }
    )
    summary = {"reach": float(met[-1] * scale), "share": float(met[-1] / count), "guarantee": guarantee}
    return Result(table, summary=summary | {"samples": 2 * count})


def _chances(incoming: "csr_array", infection: float | None, model: str) -> "csr_array":
    """A row for each node, with the chances of the links into it."""
    if infection is not None and model == "cascade":
        return link_chances(incoming, infection)
    chances = incoming * (infection or 1 / incoming.data.max())
    totals = chances.sum(axis=1)
    if infection is not None:
        if crowded := np.count_nonzero(totals > 1):
            note(f"The chances of the links into {crowded:,} nodes added up to more than 1, and were scaled down.")
        totals = np.maximum(totals, 1)
    chances.data /= np.repeat(np.maximum(totals, np.finfo(np.float64).tiny), np.diff(chances.indptr))
    return chances


def _sentinel(sets: "csr_array", chances: "csr_array") -> int | None:
    """The best first seed, if giant sets hold nearly all members and it lies in them."""
    if sets.nnz < max(_MANY_MEMBERS, _GIANT_SET * sets.shape[0]):
        return None
    met = np.bincount(sets.indices, minlength=sets.shape[1])
    # Many nodes lie in all of them, and the one that passes most on is found soonest.
    node = int(np.argmax((met == met.max()) * chances.sum(axis=0)))
    holders = np.searchsorted(sets.indptr, np.flatnonzero(sets.indices == node), "right") - 1
    return node if np.diff(sets.indptr)[holders].sum() >= 0.8 * sets.nnz else None


def _most_covering(sets: "csr_array", k: int, sentinel: int | None) -> tuple[Longs, float]:
    """The greedy choice of nodes, and a number of sets that no k nodes can meet more of."""
    by_node = sets.tocsc()
    gains, is_met = np.diff(by_node.indptr).astype(np.int32), np.zeros(sets.shape[0], np.bool_)
    chosen, met, bound = np.empty(k, np.int64), 0, float(sets.shape[0])
    for place in range(k + 1):
        forced = sentinel if place == 0 else None
        if forced is None and (place == k or place % -(-k // _BOUNDS_TRIED) == 0):
            bound = min(bound, met + int(np.partition(gains, -k)[-k:].clip(0).sum()))
        if place < k:
            chosen[place] = node = int(gains.argmax()) if forced is None else forced
            new = by_node.indices[by_node.indptr[node] : by_node.indptr[node + 1]]
            new = new[~is_met[new]]
            is_met[new], met = True, met + len(new)
            np.subtract.at(gains, sets[new].indices, np.int32(1))
            gains[node] = -1
    return chosen, min(bound, met / _GREEDY) if sentinel is None else bound


def _met_first(sets: "csr_array", seeds: Longs) -> Longs:
    """For each seed, the number of sets that no earlier one meets."""
    ranks = np.full(sets.shape[1], len(seeds), np.int32)
    ranks[seeds] = np.arange(len(seeds))
    return np.bincount(np.minimum.reduceat(ranks[sets.indices], sets.indptr[:-1]), minlength=len(seeds) + 1)[:-1]


def _guarantee(met: int, most_met: float) -> float:
    """A lower bound on the seeds' reach over an upper bound on the best reach. Both hold in all rounds at once."""
    surprise = math.log(2 * _MOST_ROUNDS / _FAILURE)
    least = max(math.sqrt(met + 2 * surprise / 9) - math.sqrt(surprise / 2), 0) ** 2 - surprise / 18
    return max(least, 0) / (math.sqrt(most_met + surprise / 2) + math.sqrt(surprise / 2)) ** 2
