"""How many components each mode gets: a fixed number, or as many as hold a share of its energy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from plexmine.core.arrays import Floats
from plexmine.core.notes import warn
from plexmine.errors import PlexmineError
from plexmine.tensors.modes import Mode

_FIXED, _MOST_BY_ENERGY = 10, 30


class Ranks(NamedTuple):
    most: tuple[int, ...]
    energy: float | None = None

    @staticmethod
    def of(ranks: Sequence[int] | None, energy: float | None, modes: Sequence[Mode]) -> "Ranks":
        ranks = ranks or [_MOST_BY_ENERGY if energy else _FIXED]
        if len(ranks) not in (1, len(modes)):
            names = ", ".join(mode.name for mode in modes)
            raise PlexmineError(f"ranks has {len(ranks)} numbers. Give one for all modes, or one for each of {names}.")
        return Ranks(tuple(ranks) * (len(modes) // len(ranks)), energy)

    def chosen(self, mode: int, energies: Floats, total: float) -> int:
        """The rank of a mode whose leading directions have these falling `energies`, out of `total`."""
        most = min(self.most[mode], len(energies))
        if self.energy is None:
            return most
        needed = int(np.searchsorted(np.cumsum(energies[:most]), self.energy * total * (1 - 1e-9))) + 1
        if needed > self.most[mode]:
            warn(f"A mode's rank was held at {most}, short of the energy asked for. Raise ranks, or lower energy.")
        return min(needed, most)
