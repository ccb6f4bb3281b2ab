"""Splitting groups into their connected pieces."""

import numpy as np

from plexmine.communities.rows import Ids, Rows
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.measures.search.forest import flatten, join_nodes, root_of

_SAMPLED_LINKS = 2


def connected_pieces(rows: Rows, labels: Ids) -> Ids:
    """For labels below the number of nodes, each node's lowest node among those it reaches within its group."""
    parent = np.arange(len(labels), dtype=np.uint32)
    _join_pieces(rows, labels, parent, np.empty(len(labels), np.uint32))
    return parent


@lean_kernel
def _join_pieces(rows: Rows, labels: Ids, parent: Ids, example: Ids) -> None:
    # A few links a node join most of a group. One piece of each can then be skipped: the others find their links to it.
    for node in range(len(labels)):
        _join(rows, labels, parent, node, _SAMPLED_LINKS)
        example[labels[node]] = node
    for node in range(len(labels)):
        if root_of(parent, node) != root_of(parent, example[labels[node]]):
            _join(rows, labels, parent, node, len(labels))
    flatten(parent)


@lean_step
def _join(rows: Rows, labels: Ids, parent: Ids, node: int, most: int) -> None:
    for link in range(rows.start[node], rows.stop[node]):
        neighbour = rows.neighbours[link]
        if labels[neighbour] == labels[node]:
            join_nodes(parent, node, neighbour)
            most -= 1
            if most == 0:
                return
