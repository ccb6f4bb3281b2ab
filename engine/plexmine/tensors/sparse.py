"""A sparse tensor, and its unfoldings."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np
from scipy.sparse import csr_array

from plexmine.core.arrays import Floats, Ints, Longs


class Tensor(NamedTuple):
    """Distinct cells that are not zero. `coordinates[mode, cell]` is the cell's member of that mode."""

    coordinates: Ints
    values: Floats
    shape: tuple[int, ...]

    @property
    def energy(self) -> float:
        """The sum of squares. Not by BLAS, whose threads would go on spinning against the next sweeps."""
        return float(np.einsum("i,i", self.values, self.values))

    def unfolding(self, mode: int, rows: int | None = None) -> csr_array:
        """The matrix with a row a member of this mode, and a column for each combination of the others that occurs."""
        others = [other for other in range(len(self.shape)) if other != mode]
        distinct, columns = distinct_members(self.sort_keys(others))
        return csr_array((self.values, (self.coordinates[mode], columns)), (rows or self.shape[mode], len(distinct)))

    def sort_keys(self, modes: Sequence[int]) -> Longs:
        """One number a cell that sorts as its members of these modes do."""
        keys, count = np.zeros(len(self.values), np.int64), 1
        for mode in modes:
            if count * self.shape[mode] >= 2**63:
                distinct, keys = np.unique(keys, return_inverse=True)
                count = len(distinct)
            keys *= self.shape[mode]
            keys += self.coordinates[mode]
            count *= self.shape[mode]
        return keys

    def compact(self) -> "Window":
        """The same cells without the members that have none."""
        members, index = zip(*map(distinct_members, self.coordinates), strict=True)
        return Window(Tensor(np.array(index), self.values, tuple(map(len, members))), members)


class Window(NamedTuple):
    """A part of a larger tensor, whose cost does not follow the larger one's shape."""

    tensor: Tensor
    members: tuple[Ints, ...]
    """For each mode, the number that each member has in the larger tensor, rising."""


def distinct_members(numbers: Any) -> tuple[Any, Ints]:
    """Those that occur, rising, and the place of each number among them. They are counted where that beats sorting."""
    if len(numbers) and (size := int(numbers.max()) + 1) <= 16 * len(numbers):
        occurs, places = np.zeros(size, np.bool_), np.empty(size, np.int32)
        occurs[numbers] = True
        distinct = np.flatnonzero(occurs)
        places[distinct] = np.arange(len(distinct))
        return distinct.astype(numbers.dtype), places.take(numbers)
    distinct, inverse = np.unique(numbers, return_inverse=True)
    return distinct, inverse.astype(np.int32)


def rising_order(keys: Any) -> Longs:
    """A stable order of whole numbers from 0. numpy sorts values several times faster than it finds an order."""
    spare = len(keys).bit_length()
    digits, order = 63 - spare, None
    for shift in range(0, int(keys.max(initial=1)).bit_length(), digits):
        packed = (keys if order is None else keys.take(order)).astype(np.int64)
        packed >>= shift
        packed &= (1 << digits) - 1
        packed <<= spare
        packed |= np.arange(len(keys))
        packed.sort()
        packed &= (1 << spare) - 1
        order = packed if order is None else order.take(packed)
    return cast(Longs, order)


def unexplained(energy: float, explained: float) -> float:
    """What a projection leaves. A difference that only rounding made is 0."""
    return energy - explained if energy - explained > 1e-12 * energy else 0.0


def fit_of(tensor: Tensor, explained: float) -> dict[str, float]:
    """The two usual measures: of squares, as the stream papers have it, and of norms, as the Tensor Toolbox has."""
    energy = tensor.energy
    error = unexplained(energy, explained) / energy
    return {"error": error, "fit": 1 - math.sqrt(error)}
