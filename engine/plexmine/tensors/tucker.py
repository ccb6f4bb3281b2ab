"""The Tucker decomposition of a sparse tensor, by higher-order orthogonal iteration."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats
from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.options import Count, Positive, Rank, Share
from plexmine.core.periods import Period
from plexmine.core.progress import Progress
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.threads import libraries_on_one_thread
from plexmine.measures.spectral.krylov import Iterated
from plexmine.tensors.building import build_tensor
from plexmine.tensors.eigen import leading_eigenpairs, oriented
from plexmine.tensors.products import Slices, project
from plexmine.tensors.ranks import Ranks
from plexmine.tensors.sparse import Tensor, fit_of
from plexmine.tensors.tables import column_names, factor_table

TOLERANCE, MAX_ITERATIONS = 1e-6, 500

_NUDGE = 0.05


class Tucker(NamedTuple):
    bases: list[Floats]
    explained: list[float]
    """The core's energy after each sweep."""
    converged: bool


@analysis
def tucker(
    graph: Graph,
    *,
    modes: Sequence[str] = ("source", "target"),
    every: Period | None = None,
    log_scale: bool = False,
    ranks: Sequence[Rank] | None = None,
    energy: Share | None = None,
    tolerance: Positive = TOLERANCE,
    max_iterations: Count = MAX_ITERATIONS,
) -> Result:
    """An orthonormal basis for each mode of the edges' tensor, and the small core that ties the bases together.

    Rows are `mode, member, component, weight`. The part `core` has a component of each mode and their `value`,
    `trace` the error after each sweep, and `windows` the `time` at which each window starts. The method is
    higher-order orthogonal iteration (De Lathauwer et al. 2000) from the leading eigenvectors of each mode.

    Args:
        modes: The columns that span the tensor, as in tensor_cells.
        every: Add time as the last mode, in windows of this length.
        log_scale: Take log(1 + x) of each cell.
        ranks: The components of all modes, or of each with time last. By default 10, or with energy at most 30.
        energy: Give each mode the fewest components that hold this share of its sum of squares.
        tolerance: Stop when a sweep raises the explained sum of squares by less than this share.
        max_iterations: Stop after this many sweeps at the latest.
    """
    built = build_tensor(graph, modes, every, log_scale)
    tensor, wanted = built.tensor, Ranks.of(ranks, energy, built.modes)
    with libraries_on_one_thread():
        found = fit_tucker(tensor, wanted, tolerance, max_iterations, label="Tucker, sweeps")
        core = project(tensor, found.bases)
    if not energy and core.shape != wanted.most:
        note(f"The ranks are {', '.join(map(str, core.shape))}, since further components would explain nothing.")
    places = dict(zip(column_names(built.modes, ["value"]), np.indices(core.shape).reshape(core.ndim, -1), strict=True))
    parts = {"core": pl.DataFrame(places | {"value": core.ravel()}), "trace": sweep_table(tensor, found.explained)}
    summary = built.summary() | {"ranks": list(core.shape)} | fit_of(tensor, found.explained[-1])
    progress = Iterated(core, len(found.explained), found.converged).report("tucker")
    return Result(factor_table(built.modes, found.bases), parts | built.windows(), summary | progress)


def fit_tucker(
    tensor: Tensor,
    ranks: Ranks,
    tolerance: float,
    max_iterations: int,
    starts: Sequence[Floats | None] | None = None,
    label: str = "",
) -> Tucker:
    """`starts` are guesses of each mode's leading eigenvectors, which only save time."""
    modes = range(len(tensor.shape))
    # The first sweep begins by replacing the first basis, so its eigenvectors are needed only to choose a rank.
    none = np.zeros((tensor.shape[0], 0))
    bases = [
        _first_basis(tensor, mode, ranks, starts[mode] if starts else None) if mode or ranks.energy else none
        for mode in modes
    ]
    counts = [basis.shape[1] or ranks.most[mode] for mode, basis in enumerate(bases)]
    slices = Slices.of_each_mode(tensor)
    explained: list[float] = []
    with Progress(label) as progress:
        while len(explained) < max_iterations and not has_settled(explained, tolerance):
            for mode in modes:
                projected = slices[mode].kronecker(bases)
                values, bases[mode] = leading_eigenpairs(
                    projected, counts[mode], start=bases[mode], tolerance=min(tolerance**0.5, 1e-2)
                )
            explained.append(float(values.sum()))
            progress.advance()
    return Tucker([oriented(basis) for basis in bases], explained, has_settled(explained, tolerance))


def has_settled(explained: Sequence[float], tolerance: float) -> bool:
    return len(explained) > 1 and explained[-1] - explained[-2] <= tolerance * explained[-1]


def sweep_table(tensor: Tensor, explained: Sequence[float]) -> pl.DataFrame:
    return pl.DataFrame([{"iteration": sweep, **fit_of(tensor, each)} for sweep, each in enumerate(explained, 1)])


def _first_basis(tensor: Tensor, mode: int, ranks: Ranks, start: Floats | None) -> Floats:
    values, vectors = leading_eigenpairs(tensor.unfolding(mode), ranks.most[mode], start=start, tolerance=1e-2)
    vectors = oriented(vectors[:, : ranks.chosen(mode, values, tensor.energy)])
    # In a sparse tensor the modes' leading vectors can share no cell, and sweeps would never leave that start.
    nudges = np.random.default_rng(mode).uniform(-_NUDGE, _NUDGE, vectors.shape) / np.sqrt(len(vectors))
    nudged: Floats = vectors + nudges
    return nudged
