"""The limit of Blondel's even steps from all ones, in full or at a low rank."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from plexmine.core.arrays import Floats
from plexmine.core.checks import require_memory
from plexmine.core.progress import Progress
from plexmine.measures.spectral.krylov import Iterated, leading_eigenpair
from plexmine.proximity.graphs.dense_map import DenseMap
from plexmine.proximity.graphs.factors import Factors, Image, decomposed, leading, require_room
from plexmine.proximity.graphs.pairing import Block

# Lanczos's basis and a few more copies.
_BYTES_A_PAIR = 8 * 42
_ROUNDING = 1e-14
_PLAIN_ROUNDS = 30


class LowRank(NamedTuple):
    factors: list[Factors]
    progress: Iterated
    discarded: float
    """The share of the norm that the last step cut off."""


def in_full(blocks: Sequence[Block], tolerance: float, max_iterations: int) -> tuple[list[Floats], Iterated]:
    """The map is symmetric, so the limit is the part of the start that lies in its square's leading eigenspace."""
    step = DenseMap(blocks)
    require_memory(float(step.size) * _BYTES_A_PAIR, "graph_similarity", "Choose method='low_rank'.")
    odd, even = np.empty((2, step.size))
    found = leading_eigenpair(
        lambda vector: step(step(vector, odd), even),
        np.ones(step.size),
        symmetric=True,
        tolerance=tolerance,
        max_iterations=max_iterations,
    )
    matrices = step.split(found.vector / np.linalg.norm(found.vector))
    return matrices, found._replace(eigenvalue=found.eigenvalue**0.5)


def at_low_rank(blocks: Sequence[Block], rank: int, tolerance: float, max_iterations: int) -> LowRank:
    """Each step is followed by a truncated SVD of each block.

    Where two eigenvalues nearly tie, plain steps take thousands of rounds. So later ones set out from further along the
    way that the last one went: Nesterov's momentum, dropped whenever it overshoots. The limit is the same.
    """
    require_room(blocks, rank, "graph_similarity")
    even, iterations, converged, norm, discarded = [Factors.of_ones(block) for block in blocks], 0, False, 0.0, 0.0
    before, run = even, -_PLAIN_ROUNDS
    with Progress("graph_similarity, steps") as progress:
        while not converged and iterations < max_iterations:
            start = _further(before, even, run / (run + 3)) if run > 0 else even
            before, (even, norm, discarded) = even, _step(blocks, _step(blocks, start, rank)[0], rank)
            change = _squared_distance(even, start)
            overshot = run > 0 and change + _squared_distance(even, before) < _squared_distance(start, before)
            run = 0 if overshot else run + 1
            iterations, converged = iterations + 1, change**0.5 <= max(tolerance, discarded / 100)
            progress.advance()
    return LowRank(even, Iterated(np.zeros(0), iterations, converged, norm), discarded)


def _squared_distance(these: Sequence[Factors], those: Sequence[Factors]) -> float:
    return sum(this.squared_distance(that) for this, that in zip(these, those, strict=True))


def _further(before: Sequence[Factors], now: Sequence[Factors], push: float) -> list[Factors]:
    return _normalised([new.beyond(old, push) for new, old in zip(now, before, strict=True)])[0]


def _normalised(scores: Sequence[Factors]) -> tuple[list[Factors], float]:
    norm = sum(float(each.values @ each.values) for each in scores) ** 0.5
    return [each._replace(values=each.values / norm) for each in scores], norm


def _step(blocks: Sequence[Block], current: Sequence[Factors], rank: int) -> tuple[list[Factors], float, float]:
    found, cut = [], 0.0
    for block in blocks:
        image = Image(block, current)
        if not len(image.weights):
            found.append(Factors(np.zeros((block.shape[0], 0)), np.zeros(0), np.zeros((block.shape[1], 0))))
            continue
        whole = decomposed(image.core(image.weights))
        count = min(rank, max(int(np.count_nonzero(whole.values > _ROUNDING * whole.values[0])), 1))
        found.append(image.expanded(leading(whole, count)))
        cut += float((whole.values[count:] ** 2).sum())
    found, norm = _normalised(found)
    return found, norm, (cut / (cut + norm**2)) ** 0.5
