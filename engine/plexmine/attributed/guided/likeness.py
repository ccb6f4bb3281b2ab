"""How alike two nodes are in their attributes, from 0 to 1, and each node's most similar ones."""

from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from plexmine.attributed.guided.matrices import unit_lengths
from plexmine.core.arrays import Floats
from plexmine.core.matrices import entry_rows
from plexmine.measures.derived.nearest import Neighbours
from plexmine.measures.derived.points import Points
from plexmine.measures.derived.separation import squared_distances

_ALIKE_AT_ALL = 2 - 1e-9
"""Points on the unit sphere that are further apart than this, squared, have no positive cosine."""


class Likeness(NamedTuple):
    points: Points
    by_distance: bool = False
    """Whether it is 1 / (1 + distance), and not the product of two points."""

    @staticmethod
    def of_products(rows: csr_array) -> "Likeness":
        """For rows of length 1 at most. Each is made up to length 1 in a direction of its own."""
        rest = np.maximum(1 - rows.power(2).sum(axis=1), 0)
        return Likeness(Points(np.empty((rows.shape[0], 0)), rows.sorted_indices(), rest))

    def along(self, links: csr_array) -> Floats:
        """One value for each stored entry. They are rounded, so that equal ones tie."""
        squares = squared_distances(self.points, entry_rows(links), links.indices.astype(np.int32))
        return np.round(1 / (1 + np.sqrt(squares)) if self.by_distance else np.maximum(1 - squares / 2, 0), 12)

    def most_similar(self, k: int) -> csr_array:
        """Ones from each node to its k most similar, if they are alike at all. Ties go to the earlier node."""
        size = self.points.size
        if size < 2 or not (self.points.marks.nnz or self.points.numbers.size):
            return csr_array((size, size))
        found = Neighbours(self.points).nearest(k, within=np.inf if self.by_distance else _ALIKE_AT_ALL)
        return csr_array((np.ones(len(found.sources)), (found.sources, found.targets)), shape=(size, size))


def similarity_rows(flags: csr_array, similarity: Literal["cosine", "matching"]) -> csr_array:
    """Rows whose products are the cosine, or the shared features as a share of the most that any node has."""
    return unit_lengths(flags) if similarity == "cosine" else flags / np.sqrt(np.diff(flags.indptr).max(initial=1))
