"""Edge records, turned on their side: for each node and item, a bit for each neighbour that has the item too.

A node's edges within a description are then the AND of its items' masks, up to 64 at a time, and neighbours are never
looked up again. A row holds one node's masks for 64 of its neighbours, by rising item and without empty ones.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from plexmine.core import row_scans
from plexmine.core.arrays import Floats, Ints, Longs, Words, kernel_array
from plexmine.core.checks import require_memory
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.row_scans import prefetch
from plexmine.core.threads import map_ranges
from plexmine.errors import PlexmineError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_NODES_PER_TASK = 20_000
# Look-ups land all over memory, so each is announced this many steps before.
_AHEAD = 8
_FEWER_SELECTORS = "Use fewer attributes or bins, or a larger min_size."


class Lists(NamedTuple):
    start: Longs
    values: Ints


class Masks(NamedTuple):
    node: Ints
    """Of each row, as are `first` and `stop`, the bounds of its entries."""
    first: Ints
    stop: Ints
    item: Ints
    """Of each entry, as is `mask`."""
    mask: Words
    listed_row: Ints
    """With `listed_entry`: where each item occurs, item after item."""
    listed_entry: Ints


def empty_masks(rows: int, entries: int) -> Masks:
    node, first, stop = (np.empty(rows, np.int32) for _ in range(3))
    item, listed_row, listed_entry = (np.empty(entries, np.int32) for _ in range(3))
    return Masks(node, first, stop, item, np.empty(entries, np.uint64), listed_row, listed_entry)


def edge_masks(adjacency: "csr_array", items_by_node: "csr_array") -> Masks:
    """For the rows of `adjacency`, which are the first of `items_by_node`."""
    neighbours, items = (
        Lists(kernel_array(matrix.indptr, np.int64), kernel_array(matrix.indices, np.int32))
        for matrix in (adjacency, items_by_node)
    )
    rows = (np.diff(neighbours.start) + 63) // 64
    entries = rows * np.diff(items.start[: len(rows) + 1])
    first_row, first_entry = (np.concatenate([[0], np.cumsum(each)]) for each in (rows, entries))
    require_memory(60 * int(first_entry[-1]), "This search", _FEWER_SELECTORS)
    if first_entry[-1] >= 2**30:
        raise PlexmineError(f"The nodes have over a billion selectors in all. {_FEWER_SELECTORS}")
    masks = empty_masks(first_row[-1], first_entry[-1])

    def fill(start: int, stop: int) -> None:
        shared = np.empty(items_by_node.shape[1], np.uint64)
        _fill_rows(masks, neighbours, items, shared, start, stop, int(first_row[start]), int(first_entry[start]))

    map_ranges(fill, len(rows), _NODES_PER_TASK, "Matching the ends of edges")
    return masks


@lean_kernel
def _fill_rows(
    masks: Masks, neighbours: Lists, items: Lists, shared: Words, start: int, stop: int, row: int, entry: int
) -> None:
    last = len(neighbours.values) - 1
    for node in range(start, stop):
        own = items.values[items.start[node] : items.start[node + 1]]
        for first in range(neighbours.start[node], neighbours.start[node + 1], 64):
            for item in own:
                shared[item] = 0
            # Bits are set for all of a neighbour's items, which is quicker than asking whether this node has them.
            for bit in range(min(64, neighbours.start[node + 1] - first)):
                prefetch(items.start, neighbours.values[min(first + bit + 2 * _AHEAD, last)])
                coming = items.start[neighbours.values[min(first + bit + _AHEAD, last)]]
                prefetch(items.values, coming)
                prefetch(items.values, coming + 12)
                flag = np.uint64(1) << np.uint64(bit)
                for position in row_scans.row(items.start, neighbours.values[first + bit]):
                    shared[row_scans.entry(items.values, position)] |= flag
            masks.node[row], masks.first[row] = node, entry
            for item in own:
                masks.item[entry], masks.mask[entry] = item, shared[item]
                entry += shared[item] != 0
            masks.stop[row] = entry
            row += 1


@lean_step
def entries_before(masks: Masks, start: int, stop: int) -> int:
    """How many entries stand before these occurrences in their rows: the most that `project` writes."""
    total = 0
    for position in range(start, stop):
        total += masks.listed_entry[position] - masks.first[masks.listed_row[position]]
    return total


@lean_step
def project(
    source: Masks, start: int, stop: int, estimate: Floats, needed: float, target: Masks, row: int, entry: int
) -> tuple[int, int]:
    """Write the rows of one item's occurrences, cut down to its edges and to the lower items that still have hope.

    Returns the next free row and entry.
    """
    for position in range(start, stop):
        coming = source.listed_entry[min(position + _AHEAD, stop - 1)]
        prefetch(source.mask, coming)
        prefetch(source.item, coming)
        source_row, own = source.listed_row[position], source.listed_entry[position]
        edges, first = source.mask[own], entry
        # Unsigned indices spare the check for negative ones, and writing always spares a branch that is hard to guess.
        for other in range(np.uint32(source.first[source_row]), np.uint32(own)):
            item, both = source.item[other], source.mask[other] & edges
            target.item[np.uint64(entry)], target.mask[np.uint64(entry)] = item, both
            entry += (both != 0) & (estimate[np.uint32(item)] > needed)
        if entry > first:
            target.node[row], target.first[row], target.stop[row] = source.node[source_row], first, entry
            row += 1
    return row, entry
