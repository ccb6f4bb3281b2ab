"""Communities for the nodes that a method left out."""

from typing import TYPE_CHECKING

import numpy as np

from plexmine.communities.incidence import strongest
from plexmine.core.arrays import Longs

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def completed(links: "csr_array", labels: Longs, count: int) -> Longs:
    """Nodes with -1 take the heaviest label around them, nearest first. Components without any get one from `count`."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    labels = labels.copy()
    wave = np.flatnonzero(labels < 0)
    while len(wave):
        near = links[wave].tocoo()
        placed = labels[near.col] >= 0
        pull = csr_array((near.data[placed], (near.row[placed], labels[near.col[placed]])), shape=(len(wave), count))
        labels[wave] = strongest(pull)
        reached = near.col[labels[wave[near.row]] >= 0]
        wave = np.unique(reached[labels[reached] < 0])
    if (labels < 0).any():
        labels = np.where(labels < 0, count + connected_components(links, directed=False)[1], labels)
    return labels
