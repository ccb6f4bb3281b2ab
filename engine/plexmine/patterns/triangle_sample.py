"""How many triangles a network has for each edge, from the same sample of edges on either engine."""

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from plexmine.core.arrays import Ints, Longs
from plexmine.core.matrices import entry_rows
from plexmine.core.shards import Shards
from plexmine.patterns.coding import flags

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SAMPLE = 2000


class Neighbours(NamedTuple):
    """Some nodes with all their neighbours. The rows, and the entries of each, are in the order of their keys."""

    adjacency: "csr_array"
    keys: Ints
    """Of the columns. The first columns are the rows' own nodes."""


def triangles_an_edge(parts: Shards[Neighbours], edges: int) -> float:
    """A third of the mean number of neighbours that an edge's ends share. It is exact up to 1,000 edges."""
    drawn = parts.total(partial(_drawn, -(-2 * edges // _SAMPLE)), _joined)
    wanted = np.unique(drawn)
    links = np.sort(parts.total(partial(_links_from, wanted), _joined))
    start = np.searchsorted(links, np.append(wanted << 32, 2**63 - 1))
    ends = np.searchsorted(wanted, drawn)
    # Only the smaller end's neighbours are listed, so a hub costs little.
    smaller, larger = np.take_along_axis(ends, np.argsort(np.diff(start)[ends], axis=1), axis=1).T
    listed = flags(links & 2**32 - 1, start, 2**31 - 1)[smaller]
    closing = wanted[larger][entry_rows(listed)] << 32 | listed.indices
    shared = np.count_nonzero(links.take(np.searchsorted(links, closing), mode="clip") == closing)
    return shared / 3 / max(len(drawn), 1)


def _drawn(stride: int, part: Neighbours) -> Longs:
    """The keys of the ends of every `stride`th link of each node, from a first that its key scatters."""
    start = part.adjacency.indptr
    scattered = part.keys[: len(start) - 1].astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)
    first = start[:-1] + (scattered * np.uint64(stride) >> np.uint64(32)).astype(np.int64)
    ends = [
        (node, part.adjacency.indices[link])
        for node in np.flatnonzero(first < start[1:])
        for link in range(first[node], start[node + 1], stride)
    ]
    return part.keys[np.array(ends, np.int64).reshape(-1, 2)].astype(np.int64)


def _links_from(wanted: Longs, part: Neighbours) -> Longs:
    """Each as one number, with its source's key in the high half."""
    nodes = np.flatnonzero(np.isin(part.keys[: part.adjacency.shape[0]], wanted))
    rows = part.adjacency[nodes]
    links: Longs = part.keys[nodes].astype(np.int64)[entry_rows(rows)] << 32 | part.keys[rows.indices]
    return links


def _joined(first: Longs, second: Longs) -> Longs:
    return np.concatenate([first, second])
