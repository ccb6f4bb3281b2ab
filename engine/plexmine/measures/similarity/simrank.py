"""SimRank without its matrix of all pairs.

SimRank counts the first meeting of two walkers. It equals the sum over all their meetings, each times the chance that
two walkers who part at that node never meet again. Once those n chances are known, a node's row costs two passes along
its walk. The chances solve n linear equations, which say that each node's similarity to itself is 1.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from plexmine.core.arrays import Adjacency, Floats, Ints
from plexmine.core.bisection import first_from
from plexmine.core.checks import require_memory, require_time
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.notes import warn
from plexmine.core.threads import map_ranges
from plexmine.measures.similarity.best_pairs import Pairs, Search, Shortlist, best_pairs, code_of, flush, offer, wide
from plexmine.measures.similarity.walks import BATCH, Trail, Walk, self_meetings
from plexmine.settings import thread_count

# For one step of the walk from one source.
_SECONDS_A_LINK, _SECONDS_A_NODE = 1.5e-10, 1e-9
_PASSES_TO_PREPARE, _PASSES_A_ROW = 3, 3
_MOST_SWEEPS = 30
_KEPT_MEETINGS = 1e-5


class SimRank(NamedTuple):
    walk: Walk
    parting: Floats
    """For each node, the chance that two walkers from there never meet again."""
    tolerance: float
    summary: dict[str, object]

    @staticmethod
    def of(matrix: csr_array, decay: float, tolerance: float, samples: int | None, seed: int, rows: int) -> "SimRank":
        """Prepare for so many `rows`. A node is like those whose neighbours in its row of the matrix are alike."""
        size, walk = matrix.shape[0], Walk.along(matrix, decay)
        passes = rows * _PASSES_A_ROW + (0 if samples else size * _PASSES_TO_PREPARE)
        a_pass = walk.steps_for(tolerance / 4) * (matrix.nnz * _SECONDS_A_LINK + size * _SECONDS_A_NODE)
        require_time(passes * a_pass, "SimRank", "Name fewer nodes or pairs and set samples, such as 200.")
        workspaces = min(thread_count(), math.ceil(rows / BATCH))
        require_memory(workspaces * Trail.bytes_for(walk, walk.steps_for(tolerance / 4)), "SimRank", "Use a view.")
        parting, summary = _sampled_parting(walk, samples, seed) if samples else _solved_parting(walk, tolerance)
        return SimRank(walk, parting, tolerance, summary)

    def best_of_each(self, sources: Ints, k: int) -> Pairs:
        def new_search() -> Search:
            trail = self._trail()
            return lambda some, shortlist: _rank(self._rows(trail, some), some, shortlist)

        return best_pairs(new_search, sources, min(k, self.walk.size), batch=BATCH, label="SimRank")

    def of_pairs(self, sources: Ints, targets: Ints) -> Floats:
        order = np.argsort(sources)
        distinct, firsts, counts = np.unique(sources[order], return_index=True, return_counts=True)
        scores = np.empty(len(sources))

        def fill(first: int, stop: int) -> None:
            pairs = order[firsts[first] : firsts[first] + counts[first:stop].sum()]
            rows = self._rows(self._trail(), distinct[first:stop])
            scores[pairs] = rows[np.repeat(np.arange(stop - first), counts[first:stop]), targets[pairs]]

        map_ranges(fill, len(distinct), BATCH, "SimRank")
        return np.where(sources == targets, 1, scores)

    def _trail(self) -> Trail:
        return Trail(self.walk, self.walk.steps_for(self.tolerance / 4))

    def _rows(self, trail: Trail, sources: Ints) -> Floats:
        # Without the digits that are only rounding noise, nodes in the same position tie.
        digits = 2 - math.floor(math.log10(self.tolerance))
        return np.ascontiguousarray(trail.meetings(sources, self.parting).round(digits).T)


def _solved_parting(walk: Walk, tolerance: float) -> tuple[Floats, dict[str, object]]:
    """The equations are dense, so only their large terms are kept. Sweeps over the whole ones mend what that misses."""
    from scipy.sparse.linalg import gmres

    nodes, large_terms = np.arange(walk.size, dtype=np.int32), dict[int, csr_array]()

    def sweep(values: Floats, error: float, *, keep: bool = False) -> Floats:
        def rows(first: int, stop: int) -> Floats:
            meetings = self_meetings(walk, nodes[first:stop], walk.steps_for(error * (1 - walk.decay)))
            if keep:
                large_terms[first] = csr_array((meetings * (meetings > _KEPT_MEETINGS)).T)
            return np.einsum("nl,n->l", meetings, values)  # type: ignore[no-any-return]

        return np.concatenate([np.empty(0), *map_ranges(rows, walk.size, BATCH, "Preparing SimRank")])

    parting = 1 - _first_step_meetings(walk)
    residual, sweeps = 1 - sweep(parting, tolerance / 4, keep=True), 1
    equations = vstack([large_terms.pop(first) for first in sorted(large_terms)]) if walk.size else None
    while (error := np.abs(residual).max(initial=0)) > tolerance / 4 and sweeps < _MOST_SWEEPS:
        change = gmres(equations, residual, rtol=1e-6, restart=40, maxiter=10)[0]
        parting += change
        # The smaller the change, the sooner its walks can stop.
        residual -= sweep(change, tolerance / 16 / np.abs(change).max())
        sweeps += 1
    if error > tolerance / 4:
        warn(f"SimRank did not reach its tolerance: scores may be off by {error:.1g}. Lower decay.")
    return parting, {"converged": bool(error <= tolerance / 4), "sweeps": sweeps}


def _sampled_parting(walk: Walk, samples: int, seed: int) -> tuple[Floats, dict[str, object]]:
    start, neighbours, chances = walk.chances
    # Row by row, since one running total over all links would lose the small chances.
    bounds, met = Adjacency(start, neighbours, np.empty(len(chances))), np.empty(walk.size)
    _add_along_rows(walk.chances, bounds.weights)

    def sample(first: int, stop: int) -> None:
        random = np.random.default_rng([seed, first])
        _count_reunions(bounds, first, stop, samples, random, met)

    map_ranges(sample, walk.size, max(1, 200_000 // samples), "Preparing SimRank")
    parting = np.maximum(1 - _first_step_meetings(walk) - met / samples, 1 - walk.decay)
    share = (met + 1) / (samples + 2)
    # A score is a sum of these chances with positive factors, so its relative error is at most their largest.
    errors = np.sqrt(share * (1 - share) / samples) / parting
    return parting, {"samples": samples, "relative_error": float(errors.max(initial=0))}


def _first_step_meetings(walk: Walk) -> Floats:
    start, _, chances = walk.chances
    return np.bincount(np.repeat(np.arange(walk.size), np.diff(start)), chances**2, walk.size).astype(np.float64)


@lean_kernel
def _add_along_rows(links: Adjacency, totals: Floats) -> None:
    for node in range(len(links.start) - 1):
        total = 0.0
        for link in range(links.start[node], links.start[node + 1]):
            total += links.weights[link]
            totals[link] = total


@lean_kernel
def _count_reunions(
    bounds: Adjacency, first: int, stop: int, samples: int, random: np.random.Generator, met: Floats
) -> None:
    """How many pairs of walkers from each node part with their first step and meet later."""
    for node in range(first, stop):
        met[node] = 0
        for _ in range(samples):
            one, other, steps = node, node, 0
            while one >= 0 and other >= 0 and (one != other or steps == 0):
                one, other = _drawn(bounds, one, random.random()), _drawn(bounds, other, random.random())
                steps += 1
            met[node] += one >= 0 and one == other and steps > 1


@lean_step
def _drawn(bounds: Adjacency, node: int, chance: float) -> int:
    """The neighbour that this number picks, or -1 if the walk ends: a row's chances add up to less than 1."""
    first, stop = bounds.start[node], bounds.start[node + 1]
    place = first_from(bounds.weights, first, stop, chance)
    return wide(bounds.neighbours[place]) if place < stop else -1


@lean_kernel
def _rank(rows: Floats, sources: Ints, shortlist: Shortlist) -> int:
    for lane in range(len(sources)):
        for other in range(rows.shape[1]):
            if rows[lane, other] > 0 and rows[lane, other] >= shortlist.bar[0] and other != sources[lane]:
                offer(shortlist, rows[lane, other], code_of(wide(sources[lane]), other))
        flush(shortlist)
    return len(sources)
