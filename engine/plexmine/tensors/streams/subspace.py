"""What a stream remembers of one mode."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from plexmine.core.arrays import Bools, Floats, Ints, Longs
from plexmine.tensors.eigen import Eigenpairs, decompose

# A member whose squared weights add up to less is forgotten, so that those who have left cost nothing.
_FADED = 1e-16


class Subspace(NamedTuple):
    """The leading eigenpairs of the mode's covariance. The model is the first `rank`; the others are in reserve."""

    members: Ints = np.zeros(0, np.int32)
    """Rising."""
    basis: Floats = np.zeros((0, 0))
    energies: Floats = np.zeros(0)
    total: float = 0.0
    """The trace of the whole covariance."""
    rank: int = 0

    def at(self, members: Ints) -> Floats:
        """The model's rows for these members, zero for those that it does not know."""
        known, places = self._find(members)
        rows = np.zeros((len(members), self.rank))
        rows[known] = self.basis[places, : self.rank]
        return rows

    def faded(self, forgetting: float) -> "Subspace":
        if self.total * forgetting < 1e-200:
            return Subspace()
        return self._replace(energies=self.energies * forgetting, total=self.total * forgetting)

    def turned(self, members: Ints, turn: Callable[[Floats], Eigenpairs]) -> "Subspace":
        """After `turn` has made new eigenpairs of the basis, whose first rows it finds in the order of `members`."""
        known, places = self._find(members)
        present = np.zeros((len(members), len(self.energies)))
        present[known] = self.basis.take(places, axis=0)
        is_absent = np.ones(len(self.members), bool)
        is_absent[places] = False
        energies, turned = turn_together(present, self.basis.compress(is_absent, axis=0), turn)
        everyone = np.concatenate([members, self.members[is_absent]])
        order = np.argsort(everyone, kind="stable")
        order = order[np.einsum("ij,ij->i", turned, turned)[order] > _FADED]
        return self._replace(members=everyone[order], basis=turned.take(order, axis=0), energies=energies)

    def _find(self, members: Ints) -> tuple[Bools, Longs]:
        places = np.searchsorted(self.members, members)
        known = places < len(self.members)
        known[known] = self.members[places[known]] == members[known]
        return known, places[known]


Model = tuple[Subspace, ...]


def turn_together(present: Floats, absent: Floats, turn: Callable[[Floats], Eigenpairs]) -> Eigenpairs:
    """`turn` of the two blocks of a basis's rows, one above the other, where new cells touch only the `present`.

    The absent can only mix within the columns that they span. So `turn` gets a small square in their place, and its
    work follows the cells and not the mode.
    """
    if len(absent) <= 4 * absent.shape[1]:
        return turn(np.vstack([present, absent]))
    squares, axes = decompose(absent.T @ absent)
    energies, turned = turn(np.vstack([present, (axes * np.sqrt(squares)).T]))
    whole = np.empty((len(present) + len(absent), turned.shape[1]))
    whole[: len(present)] = turned[: len(present)]
    np.matmul(absent, axes / np.sqrt(squares) @ turned[len(present) :], out=whole[len(present) :])
    return Eigenpairs(energies, whole)
