"""Mending the labels that swap sides in each round when all nodes of a two-mode graph update at once."""

from typing import TYPE_CHECKING

import numpy as np

from plexmine.communities.incidence import strongest
from plexmine.core.arrays import Longs

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def sides_united(links: "csr_array", cover: "csr_array") -> Longs:
    """A new label for each group. One of several nodes with no link inside joins the group it is most linked to."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count, pulls = cover.shape[1], links @ cover
    hollow = np.flatnonzero((pulls.multiply(cover).sum(axis=0) == 0) & (cover.sum(axis=0) > 1))
    partners = strongest(cover[:, hollow].T @ pulls)
    pairs = coo_array((np.ones(len(hollow)), (hollow, np.where(partners < 0, hollow, partners))), shape=(count, count))
    labels: Longs = connected_components(pairs, directed=False)[1].astype(np.int64)
    return labels
