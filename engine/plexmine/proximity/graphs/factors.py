"""The map of a `Pairing` on a matrix that is held as thin factors, in time that is linear in nodes and links."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from plexmine.core.arrays import Floats
from plexmine.core.checks import require_memory
from plexmine.core.threads import map_tasks
from plexmine.proximity.graphs.pairing import Block
from plexmine.proximity.tall import Reflected

Value = TypeVar("Value")

# Smaller work is done before another thread has woken up.
_LEAST_FOR_THREADS = 5000


class Factors(NamedTuple):
    """One block as left @ diag(values) @ right.T, with orthonormal columns on both sides."""

    left: Floats
    values: Floats
    right: Floats

    @staticmethod
    def of_ones(block: Block) -> "Factors":
        rows, columns = block.shape
        values = np.array([(rows * columns) ** 0.5])
        return Factors(np.full((rows, 1), rows**-0.5), values, np.full((columns, 1), columns**-0.5))

    def squared_distance(self, other: "Factors") -> float:
        """From the parts of the difference in and outside the span of `left`, so that nothing cancels."""
        shared = self.left.T @ other.left * other.values
        inside = self.right * self.values - other.right @ shared.T
        outside = other.left * other.values - self.left @ shared
        return float(np.einsum("ij,ij->", inside, inside) + np.einsum("ij,ij->", outside, outside))

    def beyond(self, earlier: "Factors", push: float) -> "Factors":
        """self + push (self − earlier), at the rank of self."""
        if not len(self.values):
            return self
        left, right = both_sides(
            lambda side: Reflected(np.vstack([getattr(self, side).T, getattr(earlier, side).T]).T), len(self.left)
        )
        weights = np.r_[(1 + push) * self.values, -push * earlier.values]
        small = leading(decomposed(left.triangle * weights @ right.triangle.T), len(self.values))
        return Factors(left.times(small.left), small.values, right.times(small.right))


class Image:
    """A block of the mapped matrix. With `keep`, its bases begin with the columns of the block that was mapped."""

    def __init__(self, block: Block, current: Sequence[Factors], keep: Factors | None = None) -> None:
        self._block, kept = block, 0 if keep is None else len(keep.values)
        self.weights = np.concatenate([np.zeros(kept), *(current[term.block].values for term in block.terms)])

        def stack(side: str) -> Floats:
            columns = np.empty((block.shape[side == "right"], len(self.weights)), order="F")
            if keep is not None:
                columns[:, :kept] = getattr(keep, side)
            first = kept
            for term in block.terms:
                factor = getattr(current[term.block], side)
                columns[:, first : first + factor.shape[1]] = getattr(term, side) @ factor
                first += factor.shape[1]
            return columns

        self._bases = self._both(lambda side: Reflected(stack(side)))

    def core(self, weights: Floats) -> Floats:
        """The sum of the products of the two sides' columns with these weights, in the two bases."""
        core: Floats = (self._bases[0].triangle * weights) @ self._bases[1].triangle.T
        return core

    def expanded(self, small: Factors) -> Factors:
        """From the two bases to the nodes."""
        left, right = self._both(
            lambda side: np.ascontiguousarray(self._bases[side == "right"].times(getattr(small, side)))
        )
        return Factors(left, small.values, right)

    def _both(self, work: Callable[[str], Value]) -> list[Value]:
        return both_sides(work, min(self._block.shape))


def both_sides(work: Callable[[str], Value], nodes: int) -> list[Value]:
    sides = ("left", "right")
    return map_tasks(work, sides) if nodes >= _LEAST_FOR_THREADS else list(map(work, sides))


def decomposed(matrix: Floats) -> Factors:
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    return Factors(left, values, right.T)


def leading(factors: Factors, count: int) -> Factors:
    return Factors(factors.left[:, :count], factors.values[:count], factors.right[:, :count])


def require_room(blocks: Sequence[Block], rank: int, name: str) -> None:
    ranks = [min(rank, *block.shape) for block in blocks]
    widths = [own + sum(ranks[term.block] for term in block.terms) for own, block in zip(ranks, blocks, strict=True)]
    cells = sum(sum(block.shape) * width for block, width in zip(blocks, widths, strict=True))
    require_memory(40.0 * cells, name, "Lower rank, or use fewer colours.")
