"""Asking for memory before it is needed, in graphs whose arrays outgrow a core's own cache."""

from typing import Any

from plexmine.core.arrays import Adjacency, Ints
from plexmine.core.kernels import lean_step
from plexmine.core.row_scans import entry, prefetch, row

CACHE_BYTES = 1 << 20
"""In a smaller array, looking ahead costs more than it saves."""

_ROWS = 6


@lean_step
def coming_rows(links: Adjacency, queue: Ints, head: Any, tail: Any) -> None:
    """Fetch the links of the nodes that soon follow `queue[head]`."""
    if head + 2 * _ROWS < tail:
        prefetch(links.start, queue[head + 2 * _ROWS])
        first = links.start[entry(queue, head + _ROWS)]
        prefetch(links.neighbours, first)
        prefetch(links.neighbours, first + 16)


@lean_step
def fetch_neighbours(links: Adjacency, node: Any, values: Any) -> None:
    for link in row(links.start, node):
        prefetch(values, links.neighbours[link])
