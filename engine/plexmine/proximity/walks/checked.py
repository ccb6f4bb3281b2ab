"""Building an index and measuring it against exact walks."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats
from plexmine.core.graph import Graph
from plexmine.core.threads import map_tasks
from plexmine.proximity.walks.index import Index, Shape
from plexmine.proximity.walks.parts import nesting_of
from plexmine.proximity.walks.walk import Walk

GOOD_QUALITY = 0.9

_MOST_EXACT_STEPS = 3
_QUERIES = 16
_FIRST = 20
_TOLERANCE = 1e-9


class Checked(NamedTuple):
    built: Index
    exact_steps: int
    checks: pl.DataFrame
    """Rows `query, quality, error` for some random nodes that have a way out."""


def checked_index(graph: Graph, walk: Walk, shape: Shape, exact_steps: int | None, seed: int) -> Checked:
    """Without `exact_steps`, it takes the fewest from 1 on that give a good quality."""
    index, size = Index(walk, nesting_of(graph, seed), shape), walk.links.size
    linked = np.flatnonzero(np.diff(walk.links.outgoing.indptr))
    tried = np.sort(np.random.default_rng(seed).permutation(linked)[:_QUERIES]) if len(linked) else np.zeros(1, int)

    @cache
    def exact_scores(query: int) -> Floats:
        return walk.scores(walk.visits(query, _TOLERANCE).vector)

    def check(steps: int, query: int) -> tuple[float, float]:
        exact, guessed = exact_scores(query).copy(), index.scores(query, steps)
        error = float(np.abs(exact - guessed).sum())
        # Its own score is large and never in doubt, so it would flatter the index.
        exact[query] = guessed[query] = 0
        first = size - min(_FIRST, size)
        best, found = np.partition(exact, first)[first:].sum(), exact[np.argpartition(guessed, first)[first:]].sum()
        return min(float(found / best), 1.0) if best else 1.0, error

    for steps in range(1, _MOST_EXACT_STEPS + 1) if exact_steps is None else [exact_steps]:
        quality, error = zip(*map_tasks(partial(check, steps), tried.tolist(), "Index, checks"), strict=True)
        if np.mean(quality) >= GOOD_QUALITY:
            break
    checks = pl.DataFrame({"query": graph.node_ids.gather(tried), "quality": quality, "error": error})
    return Checked(index, steps, checks)
