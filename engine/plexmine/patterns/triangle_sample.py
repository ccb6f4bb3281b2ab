"""How many triangles a network has for each edge, from the same sample of edges on either engine."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from plexmine.core.arrays import Bools, Ints, Longs
from plexmine.core.matrices import entry_rows
from plexmine.core.shards import Shards

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SAMPLE = 2000


class Neighbours(NamedTuple):
    """Some nodes with all their neighbours. The rows, and the entries of each, are in the order of their keys.

    Of several parts, a node lies in the one with the number `key % count`.
    """

    adjacency: "csr_array"
    keys: Ints
    """Of the columns. The first columns are the rows' own nodes."""


def triangles_an_edge(parts: Shards[Neighbours], edges: int) -> float:
    """A third of the mean number of neighbours that an edge's ends share. It is exact up to 1,000 edges."""
    drawn = parts.total(partial(_drawn, -(-2 * edges // _SAMPLE)), _joined)
    degrees = parts.total(partial(_degrees, drawn))
    # Only the smaller end's neighbours are listed, so a hub costs little. They go to the larger end, not to the driver.
    ends = np.take_along_axis(drawn, np.argsort(degrees, axis=1), axis=1)
    closing = parts.exchange(partial(_closing, ends, parts.count), _received)
    return parts.zip(closing).total(_links_among) / 3 / max(len(drawn), 1)


def _received(_: int, messages: list[Longs]) -> Longs:
    return np.concatenate(messages)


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


def _degrees(keys: Longs, part: Neighbours) -> Longs:
    """0 for the nodes of other parts."""
    is_own, rows = _rows_of(keys, part)
    degrees = np.zeros(keys.shape, np.int64)
    degrees[is_own] = part.adjacency.indptr[rows + 1] - part.adjacency.indptr[rows]
    return degrees


def _closing(ends: Longs, count: int, _: int, part: Neighbours) -> Iterator[Longs]:
    """For each part, the links from its nodes that would close a triangle."""
    is_own, rows = _rows_of(ends[:, 0], part)
    larger = ends[is_own, 1]
    return (_links(larger[here], rows[here], part) for here in (larger % count == each for each in range(count)))


def _links_among(shard: tuple[Neighbours, Longs]) -> int:
    part, pairs = shard
    sources = np.unique(pairs >> 32)
    links = _links(sources, _rows_of(sources, part)[1], part)
    return int(np.count_nonzero(links.take(np.searchsorted(links, pairs), mode="clip") == pairs))


def _links(sources: Longs, rows: Longs, part: Neighbours) -> Longs:
    """From each source to the neighbours in its row, as one number with the source's key in the high half."""
    listed = part.adjacency[rows]
    links: Longs = sources[entry_rows(listed)] << 32 | part.keys[listed.indices]
    return links


def _rows_of(keys: Longs, part: Neighbours) -> tuple[Bools, Longs]:
    """Which of these nodes are the part's own, and the rows of those."""
    own = part.keys[: part.adjacency.shape[0]]
    is_own = np.isin(keys, own)
    return is_own, np.searchsorted(own, keys[is_own])


def _joined(first: Longs, second: Longs) -> Longs:
    return np.concatenate([first, second])
