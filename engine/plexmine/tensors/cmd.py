"""The compact matrix decomposition: a matrix from a few of its own columns and rows."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from plexmine.core.arrays import Floats, Longs
from plexmine.core.checks import require_memory
from plexmine.core.graph import Graph
from plexmine.core.options import Range, Seed
from plexmine.core.periods import Period
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.threads import libraries_on_one_thread, map_tasks
from plexmine.errors import PlexmineError
from plexmine.tensors.building import build_tensor
from plexmine.tensors.eigen import decompose, leading_eigenpairs
from plexmine.tensors.sparse import distinct_members, fit_of
from plexmine.tensors.tables import member_columns

Draws = Annotated[int, Range(least=1, most=10**9)]


class Sample(NamedTuple):
    """Rows of a matrix, each kept once however often it was drawn."""

    members: Longs
    draws: Longs
    chances: Floats
    lengths: Floats
    unit_rows: csr_array

    @staticmethod
    def of(matrix: csr_array, count: int, random: np.random.Generator) -> "Sample":
        energies = matrix.power(2).sum(axis=1)
        filled = np.flatnonzero(energies)
        chances = energies[filled] / energies.sum()
        draws = random.multinomial(count, chances)
        members, drawn = filled[draws > 0], draws > 0
        lengths = np.sqrt(energies[members])
        return Sample(members, draws[drawn], chances[drawn], lengths, csr_array(matrix[members] / lengths[:, None]))

    @property
    def share_over_chance(self) -> Floats:
        ratio: Floats = self.draws / (self.draws.sum() * self.chances)
        return ratio

    def whitening(self) -> Floats:
        """W such that the rows of W.T @ unit_rows are an orthonormal basis."""
        values, vectors = decompose((self.unit_rows @ self.unit_rows.T).toarray())
        scaled: Floats = vectors / np.sqrt(values)
        return scaled

    def cells(self, repeated: bool) -> int:
        lengths = np.diff(self.unit_rows.indptr)
        return int(lengths @ self.draws if repeated else lengths.sum())


@analysis
def cmd(
    graph: Graph,
    *,
    modes: Sequence[str] = ("source", "target"),
    every: Period | None = None,
    log_scale: bool = False,
    columns: Draws = 100,
    rows: Draws | None = None,
    compare: bool = True,
    seed: Seed = 0,
) -> Result:
    """A matrix A as C U R, where C and R are a few of its own sparse columns and rows (Sun et al. 2007).

    Rows are `method, columns, rows, accuracy, space, relative_space`: for cmd, for cur, which keeps repeated draws,
    and for the smallest SVD that is as accurate. Accuracy is 1 − ‖A − CUR‖² / ‖A‖², and space counts stored numbers.
    The parts `columns` and `rows` name the members drawn with their `scale`, and `middle` is U.

    Args:
        modes: The matrix's rows and its columns, as in tensor_cells.
        every: With one mode, the columns are windows of this length.
        log_scale: Take log(1 + x) of each cell.
        columns: How many columns to draw, with replacement and by their sums of squares.
        rows: How many rows to draw. By default as many as columns.
        compare: Find the SVD of the same accuracy, which takes most of the time.
        seed: Fixes the draws.
    """
    built = build_tensor(graph, modes, every, log_scale)
    tensor = built.tensor
    if len(tensor.shape) != 2:
        raise PlexmineError("cmd takes a matrix: two modes, or one and every. For more, use tucker or parafac.")
    matrix, random = csr_array((tensor.values, tuple(tensor.coordinates)), tensor.shape), np.random.default_rng(seed)
    left, right = Sample.of(csr_array(matrix.T), columns, random), Sample.of(matrix, rows or columns, random)
    width, height = len(left.members), len(right.members)
    require_memory(100 * max(width, height) ** 2, "cmd", "Draw fewer columns and rows.")
    # The root keeps C Cᵀ what it is with the repeats. The rows stand in a product, so theirs is the whole count.
    left_scale, right_scale = np.sqrt(left.share_over_chance), right.share_over_chance
    with libraries_on_one_thread():
        steps: list[Callable[[], Floats]] = [
            partial(_between, left.unit_rows, matrix, right.unit_rows),
            left.whitening,
            right.whitening,
        ]
        between, before, after = map_tasks(lambda step: step(), steps)
        core = before.T @ between @ after
        middle = before @ core @ after.T / np.outer(left.lengths * left_scale, right.lengths * right_scale)
        explained, drawn = float(np.vdot(core, core)), (columns, rows or columns)
        methods = [
            ("cmd", width, height, explained, left.cells(False) + right.cells(False) + width * height),
            ("cur", *drawn, explained, left.cells(True) + right.cells(True) + drawn[0] * drawn[1]),
        ]
        if compare:
            rank, reached = _svd_reaching(matrix, explained, min(core.shape))
            methods.append(("svd", rank, rank, reached, rank * (sum(tensor.shape) + 1)))
    table = pl.DataFrame(
        [(*sizes, 1 - fit_of(tensor, energy)["error"], space, space / matrix.nnz) for *sizes, energy, space in methods],
        ["method", "columns", "rows", "accuracy", "space", "relative_space"],
        orient="row",
    )
    parts = {
        part: pl.DataFrame(member_columns(built.modes, mode, sample.members) | {"draws": sample.draws, "scale": scale})
        for part, mode, sample, scale in [
            ("columns", built.modes[1], left, left_scale),
            ("rows", built.modes[0], right, right_scale),
        ]
    }
    pairs = (
        parts["columns"]
        .select(column="member")
        .join(parts["rows"].select(row="member"), how="cross", maintain_order="left_right")
    )
    parts["middle"] = pairs.with_columns(value=middle.ravel())
    return Result(table, parts, built.summary() | {"accuracy": table["accuracy"][0], "space": table["space"][0]})


def _between(left: csr_array, matrix: csr_array, right: csr_array) -> Floats:
    """`left @ matrix @ right.T`. Where samples are dense enough, a dense block between the two products is quicker."""
    rows, columns = (distinct_members(each.indices)[0] for each in (left, right))
    half = matrix[rows][:, columns] @ right[:, columns].T
    is_dense = half.shape[0] * half.shape[1] < 20 * half.nnz
    product: Floats = left[:, rows] @ half.toarray() if is_dense else (left[:, rows] @ half).toarray()
    return product


def _svd_reaching(matrix: csr_array, explained: float, most: int) -> tuple[int, float]:
    """The least rank at which the SVD explains as much, and what it explains. At rank `most` it cannot do worse."""
    short = matrix if matrix.shape[0] <= matrix.shape[1] else csr_array(matrix.T)
    count, vectors = min(16, most), None
    while True:
        values, vectors = leading_eigenpairs(short, count, start=vectors, tolerance=1e-3)
        sums = np.cumsum(values)
        rank = int(np.searchsorted(sums, explained * (1 - 1e-9))) + 1
        if rank <= len(sums) or count == most or len(sums) < count:
            return min(rank, len(sums)), float(sums[min(rank, len(sums)) - 1])
        # Later values are no larger than the last, so at least this many are missing.
        count = min(count + max(int(1.5 * (explained - sums[-1]) / values[-1]), 8), most)
