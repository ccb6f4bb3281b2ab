"""Telling a two-mode network, such as users and films, from one whose nodes are all of a kind."""

import numpy as np

from plexmine.core.arrays import Ints, kernel_array
from plexmine.core.graph import Graph
from plexmine.core.notes import collecting


def node_modes(graph: Graph) -> Ints | None:
    """A number for each node such that no link joins equal ones, if the attribute `kind` or direction gives that."""
    with collecting():
        links = graph.adjacency(weighted=False)
    if not links.nnz:
        return None
    leaving = np.diff(links.indptr)
    candidates = [leaving == 0] if graph.directed else []
    if graph.contents.node_attributes.get("kind") == "VARCHAR":
        candidates.insert(0, graph.node_columns("nodes.kind")["kind"].rank("dense").fill_null(0).to_numpy())
    for modes in candidates:
        if (np.repeat(modes, leaving) != modes[links.indices]).all():
            return kernel_array(modes, np.int32)
    return None
