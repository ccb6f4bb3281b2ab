"""The exhaustive search on shards: in each round, all shards count the refinements of a batch of branches.

The driver adds their counts up, and keeps the ranking and its bar. So every task prunes by the same bar, and has the
same share of each selector's rows, even of one that covers nearly all. Batches are taken depth first, which bounds
what the driver holds.
"""

import time
from typing import Any, NamedTuple, Protocol

import numpy as np

from plexmine.core.arrays import Bools, Floats, Ints, Longs
from plexmine.core.kernels import lean_kernel
from plexmine.core.progress import Progress
from plexmine.patterns.ranking import Ranking, found
from plexmine.patterns.search import Outcome
from plexmine.patterns.sharded.tallies import Asked, asked_singles
from plexmine.patterns.subgroup.space import Scores
from plexmine.patterns.walk import FOUND, LEVEL, Bar, Rules, Walk, needed, new_walk, offer, set_estimate

# In numbers that a shard may answer with. Early rounds are small, so that the bar rises before much is counted.
_FIRST_ROUND, _LARGEST_ROUND = 250_000, 2_000_000
_FIRST_CONSIDERED, _MOST_CONSIDERED = 128, 1024


class Refiner(Protocol):
    family: Ints
    longest: int
    """No row has more items."""

    def width(self, estimates: bool) -> int:
        """How many numbers a shard gives for one description."""

    def refinements(self, asked: Asked, estimates: bool, goal: float) -> tuple[Longs, Scores]:
        """The keys and scores of those that have a row, by rising key. Estimates need not be tight below `goal`."""


class _Branches(NamedTuple):
    """Descriptions of one length. Siblings, which differ only in their last item, stand together by rising item."""

    paths: Ints
    first_sibling: Longs
    estimate: Floats
    to_beat: Floats
    support: Longs


def fill_in_rounds(space: Refiner, ranking: Ranking, rules: Rules, deadline: float | None, label: str) -> Outcome:
    root = _Branches(np.zeros((1, 0), np.int32), np.zeros(1, np.int64), np.zeros(1), np.zeros(1), np.zeros(1, np.int64))
    everything = np.zeros(len(space.family), np.int64)
    singles, steps = _round(space, ranking, rules, root, asked_singles(len(space.family)), everything[:1], everything)
    stack, size = [(singles, _best_first(singles))], _FIRST_ROUND
    with Progress(label) as progress:
        while stack:
            branches, waiting = stack.pop()
            length = branches.paths.shape[1] + 1
            has_hope = branches.estimate > needed(ranking.bar(), length)
            # A branch is refined by those of its lower siblings that still have hope.
            hopeful = np.flatnonzero(has_hope)
            place: Longs = np.cumsum(has_hope) - has_hope
            waiting = waiting[has_hope[waiting] & (place[waiting] > place[branches.first_sibling[waiting]])]
            if not len(waiting):
                continue
            if deadline is not None and time.monotonic() >= deadline:
                return Outcome(ranking.best, steps, False)
            first, stop = place[branches.first_sibling], place
            room = np.cumsum(np.minimum(stop - first, branches.support * space.longest)[waiting])
            taken = max(int(np.searchsorted(room, size // space.width(length < rules.max_length))), 1)
            batch, items = np.sort(waiting[:taken]), branches.paths[hopeful, -1]
            asked = Asked(branches.paths[batch], first[batch], stop[batch], items, int(room[taken - 1]))
            refined, counted = _round(space, ranking, rules, branches, asked, batch, hopeful)
            stack += [(branches, waiting[taken:]), (refined, _best_first(refined))]
            steps, size = steps + counted, min(4 * size, _LARGEST_ROUND)
            progress.advance(counted)
    return Outcome(ranking.best, steps, True)


def _best_first(branches: _Branches) -> Longs:
    return np.lexsort((-branches.to_beat, -branches.estimate))


def _round(
    space: Refiner, ranking: Ranking, rules: Rules, branches: _Branches, asked: Asked, batch: Longs, hopeful: Longs
) -> tuple[_Branches, int]:
    """The refinements worth refining, and how many were counted. `asked` has the paths `batch` and items `hopeful`."""
    length, bar = asked.paths.shape[1] + 1, ranking.bar()
    keys, scores = space.refinements(asked, rules.pruning and length < rules.max_length, needed(bar, length + 1))
    request, position = asked.places(keys)
    refined = _Branches(asked.refined(keys), request, np.empty(len(keys)), np.empty(len(keys)), scores.size)
    is_found = np.empty(len(keys), np.bool_)
    _offer_all(new_walk(rules), rules, bar, branches, batch[request], hopeful[position], scores, refined, is_found)
    _consider(ranking, refined.paths[is_found], scores.quality[is_found])
    kept = _Branches._make(each[refined.estimate > -np.inf] for each in refined)
    return kept._replace(first_sibling=np.searchsorted(kept.first_sibling, kept.first_sibling)), len(keys)


def _consider(ranking: Ranking, paths: Ints, qualities: Floats) -> None:
    """The best first and a few at a time, since they raise the bar for the rest."""
    waiting, count = np.argsort(-qualities, kind="stable"), _FIRST_CONSIDERED
    while len(waiting) and qualities[waiting[0]] > ranking.bar().low:
        some, waiting, count = waiting[:count], waiting[count:], min(2 * count, _MOST_CONSIDERED)
        ranking.consider(map(found, map(tuple, paths[some, ::-1].tolist()), qualities[some].tolist()))


@lean_kernel
def _offer_all(
    walk: Walk,
    rules: Rules,
    bar: Bar,
    branches: _Branches,
    parent: Longs,
    sibling: Longs,
    scores: Scores,
    refined: _Branches,
    is_found: Bools,
) -> None:
    """Set a walk to where it would meet each refinement, so that its rules decide here too."""
    level = walk.counters[LEVEL] = branches.paths.shape[1]
    for row in range(len(parent)):
        for each in (sibling[row], parent[row]):
            if level:
                last = walk.path[level - 1] = branches.paths[each, level - 1]
                walk.support[level - 1, last] = branches.support[each]
                walk.to_beat[level - 1, last] = branches.to_beat[each]
        walk.counters[FOUND] = walk.branch_count[level] = 0
        item: Any = np.int64(refined.paths[row, level])
        if offer(walk, rules, bar, item, scores.quality[row], scores.size[row]):
            set_estimate(walk, rules, bar, item, scores.estimate[row])
        is_found[row] = walk.counters[FOUND] > 0
        refined.estimate[row], refined.to_beat[row] = walk.estimate[level, item], walk.to_beat[level, item]
