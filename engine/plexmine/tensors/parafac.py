"""PARAFAC of a sparse tensor, by alternating least squares."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats
from plexmine.core.checks import require_memory
from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.options import Count, Positive, Rank, Seed
from plexmine.core.periods import Period
from plexmine.core.progress import Progress
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.threads import libraries_on_one_thread
from plexmine.errors import PlexmineError
from plexmine.measures.spectral.krylov import Iterated
from plexmine.tensors.building import build_tensor
from plexmine.tensors.eigen import signs
from plexmine.tensors.products import Slices
from plexmine.tensors.sparse import Tensor, fit_of
from plexmine.tensors.tables import factor_table
from plexmine.tensors.tucker import MAX_ITERATIONS, TOLERANCE, has_settled, sweep_table

_FLOOR = 1e-16


class Parafac(NamedTuple):
    strengths: Floats
    """Falling."""
    factors: list[Floats]
    """With columns of length 1."""
    explained: list[float]
    """The tensor's energy less the residual's, after each sweep."""
    converged: bool


@analysis
def parafac(
    graph: Graph,
    *,
    modes: Sequence[str] = ("source", "target"),
    every: Period | None = None,
    log_scale: bool = False,
    rank: Rank = 10,
    nonnegative: bool = False,
    starts: Count = 1,
    tolerance: Positive = TOLERANCE,
    max_iterations: Count = MAX_ITERATIONS,
    seed: Seed = 0,
) -> Result:
    """The edges' tensor as a sum of components, each of which is one vector in every mode.

    Rows are `mode, member, component, weight`, with vectors of length 1. The part `components` has each one's
    `strength`, `trace` the error after each sweep, and `windows` the `time` at which each window starts. The method is
    alternating least squares (Harshman 1970; Carroll and Chang 1970), which finds a local optimum.

    Args:
        modes: The columns that span the tensor, as in tensor_cells.
        every: Add time as the last mode, in windows of this length.
        log_scale: Take log(1 + x) of each cell.
        rank: The number of components.
        nonnegative: Allow no negative weights, so that components read as groups.
        starts: Keep the best of this many random starts.
        tolerance: Stop when a sweep raises the explained sum of squares by less than this share.
        max_iterations: Stop after this many sweeps at the latest.
        seed: Fixes the starts.
    """
    built = build_tensor(graph, modes, every, log_scale)
    tensor = built.tensor
    with libraries_on_one_thread():
        found = fit_parafac(tensor, rank, nonnegative, starts, tolerance, max_iterations, seed, "PARAFAC, sweeps")
    count = len(found.strengths)
    if count < rank:
        note(f"The rank is {count}, since the other components explained nothing.")
    if len(tensor.shape) == 2 and count > 1 and not nonnegative:
        note("With two modes, any rotation of the components fits as well. Add a mode, or set nonnegative.")
    parts = {
        "components": pl.DataFrame({"component": np.arange(count), "strength": found.strengths}),
        "trace": sweep_table(tensor, found.explained),
    }
    summary = built.summary() | {"rank": count} | fit_of(tensor, found.explained[-1])
    progress = Iterated(found.strengths, len(found.explained), found.converged).report("parafac")
    return Result(factor_table(built.modes, found.factors), parts | built.windows(), summary | progress)


def fit_parafac(
    tensor: Tensor,
    rank: int,
    nonnegative: bool,
    starts: int,
    tolerance: float,
    max_iterations: int,
    seed: int,
    label: str = "",
) -> Parafac:
    if nonnegative and tensor.values.min() < 0:
        raise PlexmineError("nonnegative cannot fit negative cells. Count the edges instead, with weights='count'.")
    require_memory(48 * rank * sum(tensor.shape), "PARAFAC of this rank", "Lower the rank.")
    slices = Slices.of_each_mode(tensor)
    random = np.random.default_rng(seed)
    with Progress(label) as progress:
        guesses = ([random.random((size, rank)) for size in tensor.shape] for _ in range(starts))
        fits = (alternate(slices, start, nonnegative, tolerance, max_iterations, progress) for start in guesses)
        return max(fits, key=lambda each: each.explained[-1])


def alternate(
    slices: Sequence[Slices],
    start: Sequence[Floats],
    nonnegative: bool,
    tolerance: float,
    max_iterations: int,
    progress: Progress,
) -> Parafac:
    factors = [factor / np.linalg.norm(factor, axis=0) for factor in start]
    grams = [factor.T @ factor for factor in factors]
    strengths = np.zeros(factors[0].shape[1])
    explained: list[float] = []
    while len(explained) < max_iterations and not has_settled(explained, tolerance):
        for mode, cells in enumerate(slices):
            products, others = cells.khatri_rao(factors), np.prod(grams[:mode] + grams[mode + 1 :], axis=0)
            if not nonnegative:
                factor = products @ np.linalg.pinv(others, 1e-13, hermitian=True)
            else:
                if not strengths.any():  # the start at its best scale, or the first component would take everything
                    strengths += np.vdot(factors[mode], products) / np.vdot(grams[mode], others)
                factor = _nonnegative_step(factors[mode] * strengths, products, others)
            gram = factor.T @ factor
            strengths = np.sqrt(gram.diagonal())
            lengths = np.where(strengths > 0, strengths, 1)
            # BLAS scales such short rows several times faster than broadcasting does.
            factors[mode], grams[mode] = factor @ np.diag(1 / lengths), gram / np.outer(lengths, lengths)
        explained.append(float(2 * np.vdot(factor, products) - np.vdot(gram, others)))
        progress.advance()
    return Parafac(*_ordered(strengths, factors), explained, has_settled(explained, tolerance))


def _nonnegative_step(factor: Floats, products: Floats, others: Floats) -> Floats:
    """Each column's least squares in turn (HALS). The floor lets a component that has died come back."""
    columns, targets, floor = factor.T.copy(), products.T.copy(), _FLOOR * products.max()
    for component, overlaps in enumerate(others):
        step = (targets[component] - overlaps @ columns) / overlaps[component]
        np.maximum(columns[component] + step, floor, out=columns[component])
    return np.ascontiguousarray(columns.T)


def _ordered(strengths: Floats, factors: list[Floats]) -> tuple[Floats, list[Floats]]:
    """By falling strength, with each vector's largest entry positive. The last mode takes the sign that is left."""
    order = np.argsort(-strengths, kind="stable")[: np.count_nonzero(strengths > 1e-9 * strengths.max())]
    factors = [np.where(np.abs(factor) < 1e-12, 0, factor)[:, order] for factor in factors]
    turns = [signs(factor) for factor in factors[:-1]]
    turns.append(np.prod(turns, axis=0))
    return strengths[order], [factor * turn for factor, turn in zip(factors, turns, strict=True)]
