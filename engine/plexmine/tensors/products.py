"""A sparse tensor times a matrix in every mode but one, in time that follows its cells.

Neither product builds the intermediate tensors, which are dense and far larger than the answer.
"""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from plexmine.core.arrays import Floats, Ints, Longs, kernel_array
from plexmine.core.checks import require_memory
from plexmine.core.kernels import lean_kernel
from plexmine.core.threads import map_tasks
from plexmine.tensors.quads import QUAD, add_product
from plexmine.tensors.sparse import Tensor, rising_order

CELLS_FOR_THREADS = 10_000
"""Smaller tensors spend their time in Python, where threads only queue."""

# Multiplications in one task: enough to be worth a thread, and few enough for Ctrl-C.
_PIECE = 3_000_000


class Cells(NamedTuple):
    rows: Ints
    others: Ints
    """A row a cell: where its members of the other modes stand in those modes' matrices, once they are stacked."""
    values: Floats


class Slices:
    """A tensor's cells in the order of one mode, so that threads write different rows."""

    def __init__(self, tensor: Tensor, mode: int) -> None:
        self.mode, self.size = mode, tensor.shape[mode]
        self._others = [other for other in range(len(tensor.shape)) if other != mode]
        if _rises(tensor.coordinates[-1]):  # as time is: neighbours share it first of all
            self._others.sort(key=lambda other: other < len(tensor.shape) - 1)
        self._starts = np.cumsum([0, *(tensor.shape[other] for other in self._others)])
        rows = tensor.coordinates[mode]
        order = slice(None) if _rises(rows) else rising_order(rows)
        others = np.empty((len(rows), len(self._others)), np.int32)
        for column, other in enumerate(self._others):
            np.add(tensor.coordinates[other][order], int(self._starts[column]), out=others[:, column])
        self._cells = Cells(kernel_array(rows[order], np.int32), others, kernel_array(tensor.values[order], np.float64))

    @staticmethod
    def of_each_mode(tensor: Tensor) -> list["Slices"]:
        each_of = map_tasks if len(tensor.values) >= CELLS_FOR_THREADS else map
        return list(each_of(lambda mode: Slices(tensor, mode), range(len(tensor.shape))))

    def khatri_rao(self, factors: Sequence[Floats]) -> Floats:
        """For each member and component, its slice times the other modes' columns of that component (MTTKRP)."""
        rank = factors[self.mode].shape[1]
        width = math.ceil(rank / QUAD) * QUAD
        stacked, sums = np.zeros((self._starts[-1], width)), np.zeros((self.size, width))
        np.concatenate([factors[other] for other in self._others], out=stacked[:, :rank])
        each_mode = (stacked,) * len(self._others)  # a tuple's length is known to the compiler
        self._in_pieces(lambda cells: _khatri_rao(cells, each_mode, sums), width * len(factors) // 2)
        return sums[:, :rank]

    def kronecker(self, bases: Sequence[Floats]) -> Floats:
        """For each member, its slice projected on the other modes' bases, flattened."""
        ranks = np.array([bases[other].shape[1] for other in self._others], np.int64)
        width = math.prod(ranks.tolist())
        if width * self.size > 10**7:
            require_memory(24 * width * self.size, "A core with these ranks", "Lower ranks, or use fewer modes.")
        sums, stacked = np.zeros((self.size, width)), np.zeros((self._starts[-1], ranks.max()))
        for other, start, rank in zip(self._others, self._starts, ranks, strict=False):
            stacked[start : start + len(bases[other]), :rank] = bases[other]
        if not width:
            return sums
        levels = (len(ranks), width // ranks[0])
        self._in_pieces(lambda cells: _kronecker(cells, stacked, ranks, np.zeros(levels), sums), width)
        in_order = sums.reshape(self.size, *ranks).transpose(0, *np.argsort(self._others) + 1)
        return in_order.reshape(self.size, width)

    def _in_pieces(self, work: Callable[[Cells], None], cost: int) -> None:
        rows, step = self._cells.rows, max(_PIECE // cost, 1)
        if len(rows) <= step:
            work(self._cells)
            return
        step = math.ceil(len(rows) / math.ceil(len(rows) / step))  # of equal size
        bounds = np.unique([*np.searchsorted(rows, rows[::step]), len(rows)])
        map_tasks(work, [Cells._make(each[first:last] for each in self._cells) for first, last in pairwise(bounds)])


def project(tensor: Tensor, bases: Sequence[Floats]) -> Floats:
    """The core: the tensor projected on a basis in every mode."""
    if not len(tensor.values):
        return np.zeros([basis.shape[1] for basis in bases])
    core: Floats = bases[0].T @ Slices(tensor, 0).kronecker(bases)
    return core.reshape([basis.shape[1] for basis in bases])


def _rises(members: Ints) -> bool:
    return bool((members[1:] >= members[:-1]).all())


@lean_kernel
def _khatri_rao(cells: Cells, factors: tuple[Floats, ...], sums: Floats) -> None:
    rows, others, values = cells
    for cell in range(len(rows)):
        add_product(sums, rows[cell], values[cell], factors, others, cell)


@lean_kernel
def _kronecker(cells: Cells, stacked: Floats, ranks: Longs, partial: Floats, sums: Floats) -> None:
    """Neighbouring cells are added up while they share their first members, and expanded only when those change.

    `partial[level]` holds the sum so far, projected in the modes from that level on.
    """
    rows, others, values = cells
    last = len(ranks) - 1
    for cell in range(len(rows)):
        value, basis = values[cell], stacked[others[cell, last]]
        total = partial[last] if last else sums[rows[cell]]
        for column in range(ranks[last]):
            total[column] += value * basis[column]
        shared = 0
        if cell + 1 < len(rows) and rows[cell + 1] == rows[cell]:
            while shared < last and others[cell + 1, shared] == others[cell, shared]:
                shared += 1
        length = ranks[last]
        for level in range(last - 1, shared - 1, -1):
            inner, outer = partial[level + 1], partial[level] if level else sums[rows[cell]]
            for column in range(ranks[level]):
                share, block = stacked[others[cell, level], column], outer[column * length :]
                for place in range(length):
                    block[place] += share * inner[place]
            for place in range(length):
                inner[place] = 0.0
            length *= ranks[level]
