"""SA-Cluster's random walk, on the graph with a further node for each attribute value."""

import numpy as np
from scipy.sparse import block_array, csr_array, diags_array

from plexmine.attributed.features import Features
from plexmine.attributed.guided.matrices import inverse, marks_at, unit_sums
from plexmine.core.arrays import Floats, Ints, Longs
from plexmine.core.threads import map_ranges

DAMPING, LENGTH = 0.85, 10

_COLUMNS_A_TASK = 16


class AugmentedWalk:
    """Closeness is R = Σ c (1 − c)^s P^s over s from 1 to `length`, for c = 1 − `damping`.

    Only its products are ever formed. A step from a node goes to its links and to each of its attributes in the ratio
    1 : `weights`, and a step from a value goes to any node that has it.
    """

    def __init__(
        self,
        links: csr_array,
        features: Features,
        weights: Floats | None = None,
        *,
        damping: float = DAMPING,
        length: int = LENGTH,
    ) -> None:
        shares = features.shares()
        if weights is not None:
            shares.data *= weights[features.owner[shares.indices]]
        leaving = diags_array(inverse((np.diff(links.indptr) > 0) + shares.sum(axis=1)))
        blocks = [[leaving @ unit_sums(links), leaving @ shares], [unit_sums(features.matrix.T.tocsr()), None]]
        self._step = block_array(blocks, format="csr") * damping
        self.size: int = links.shape[0]
        self._restart, self._length = 1 - damping, length

    def closeness(self, centres: Ints | Longs) -> Floats:
        """How close each node is to each centre: a row a node."""
        return self.times(marks_at(centres, self.size).T.toarray())

    def times(self, columns: Floats) -> Floats:
        """R times these columns, which have a row a node."""
        return self._product(self._step, columns)

    def from_starts(self, starts: Floats) -> Floats:
        """The closeness to each node of walks that start with the chances in each column."""
        return self._product(self._step.T, starts)

    def _product(self, step: csr_array, columns: Floats) -> Floats:
        sums = np.empty(columns.shape)

        def fill(first: int, stop: int) -> None:
            state = np.zeros((step.shape[0], stop - first))
            state[: self.size] = columns[:, first:stop]
            total = np.zeros((self.size, stop - first))
            for _ in range(self._length):
                state = step @ state
                total += state[: self.size]
            sums[:, first:stop] = self._restart * total

        map_ranges(fill, columns.shape[1], _COLUMNS_A_TASK, "Walking")
        return sums
