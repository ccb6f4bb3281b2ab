"""The search that PICS and BAGC share: split all groups, reassign, and merge back the splits that do not pay."""

from collections import deque
from collections.abc import Callable
from typing import Annotated, Any, Generic, NamedTuple, Protocol, TypeVar

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from plexmine.attributed.features import Features
from plexmine.attributed.models.halving import halves, split
from plexmine.communities.multilevel import louvain_hierarchy
from plexmine.communities.objective import Objective
from plexmine.core.arrays import Floats, Longs
from plexmine.core.notes import note
from plexmine.core.numbering import numbered
from plexmine.core.options import Range
from plexmine.core.progress import Progress
from plexmine.core.restarts import Tick, independent_runs
from plexmine.core.threads import libraries_on_one_thread
from plexmine.errors import PlexmineError

GroupLimit = Annotated[int, Range(least=1, most=2000)]

SETTLED = 2e-4
"""Sweeps end when one saves less than this share of the cost."""
_WORTH_A_ROUND = 1e-3
_MOVES = ((False,), (True,), (False, False))
"""The splits of a round, and whether each goes by score. Four groups may pay where two do not."""
_ENTRIES_IN_ALL_RUNS = 100_000


class Fit(Protocol):
    @property
    def labels(self) -> Longs: ...

    @property
    def cost(self) -> float: ...


Found = TypeVar("Found", bound=Fit)


class Dice(NamedTuple):
    """What belongs to one run of the search."""

    random: np.random.Generator
    tick: Tick


class Model(Protocol, Generic[Found]):
    """Each step ends by reassigning the nodes until they settle."""

    def started(self, labels: Longs, dice: Dice) -> Found: ...

    def split(self, fit: Found, by_score: bool, most: int, dice: Dice) -> Found: ...

    def merged(self, fit: Found, dice: Dice) -> Found: ...


def require_nodes(features: Features, name: str) -> None:
    if features.matrix.shape[0] == 0:
        raise PlexmineError(f"{name} needs nodes, and this view has none. Widen it.")


def note_limit(labels: Longs, most: int) -> None:
    if _presses(labels, most):
        note(f"The search was held to {most:,} communities, and more may fit better. Raise max_communities.")


def _presses(labels: Longs, limit: int) -> bool:
    return bool(labels.max() + 1 > 0.9 * limit)


def search(
    model: Model[Found], links: csr_array, name: str, limits: tuple[int, int], wanted: int | None, seed: int
) -> list[Found]:
    """The fits that the best run went through, each better than the last.

    Runs start in turn from one group, as in the papers, and from the dense groups of the symmetric `links`, which
    single moves do not find in a sparse graph. Time grows with the groups, so they keep to the first of the `limits`,
    which doubles up to the second whenever the best fit comes near it.
    """
    first, last = min(limits), limits[1]
    dense = np.minimum(numbered(louvain_hierarchy(Objective.modularity(links), seed=seed).labels), first - 1)

    def rank(fit: Found) -> tuple[int, float]:
        return abs(int(fit.labels.max()) + 1 - wanted) if wanted else 0, fit.cost

    def run(index: int, random: np.random.Generator, tick: Tick) -> list[Found]:
        dice = Dice(random, tick)
        start = model.started(dense * (index % 2), dice)
        fits, failures, moves = [min(start, model.merged(start, dice), key=rank)], 0, deque(_MOVES)
        most = first
        while failures < len(moves):
            trial, (missing, cost) = fits[-1], rank(fits[-1])
            if 2 ** (len(moves[0]) - 1) * (trial.labels.max() + 1) <= most:
                for by_score in moves[0]:
                    trial = model.split(trial, by_score, most, dice)
                trial = min(trial, model.merged(trial, dice), key=rank)
            if rank(trial) < (missing, cost):
                fits.append(trial)
            if rank(trial) < (missing, cost - _WORTH_A_ROUND * abs(cost)):
                failures = 0
            else:
                failures += 1
                moves.rotate(-1)
            if most < last and _presses(fits[-1].labels, most):
                most, failures = min(2 * most, last), 0
        return fits

    runs = 2 * min(max(_ENTRIES_IN_ALL_RUNS // (links.nnz + 20 * links.shape[0]), 1), 3)
    with libraries_on_one_thread(), Progress(f"{name}, sweeps") as progress:
        found = independent_runs(run, runs, np.random.default_rng(seed), progress, links.nnz)
    return min(found, key=lambda fits: rank(fits[-1]))


def divided(rows: csr_array, labels: Longs, score: Floats | None, most: int, dice: Dice) -> Longs:
    """Each group in two: by its first axis or, as in PICS's paper, into the members that fit well and the others."""
    dice.tick()
    if score is None:
        return split(labels, halves(rows, labels, dice.random), most)
    means = np.bincount(labels, score) / np.bincount(labels)
    return split(labels, score < means[labels] - 1e-6, most)


def trace_table(fits: list[Found], **columns: Callable[[Found], Any]) -> pl.DataFrame:
    rows = {name: [value(fit) for fit in fits] for name, value in columns.items()}
    return pl.DataFrame(
        {"iteration": range(len(fits)), "communities": [int(fit.labels.max()) + 1 for fit in fits], **rows}
    )
