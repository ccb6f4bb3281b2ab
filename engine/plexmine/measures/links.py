"""The matrices that measures walk on."""

from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from plexmine.core.checks import refuse_extreme_weights, refuse_negative_weights
from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.errors import PlexmineError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Length = Literal["hops", "inverse", "weight"]


class Links(NamedTuple):
    """A square matrix with sources in rows, and its transpose: the same object if the matrix is symmetric."""

    outgoing: "csr_array"
    incoming: "csr_array"

    @staticmethod
    def of(matrix: "csr_array", *, symmetric: bool) -> "Links":
        return Links(matrix, matrix if symmetric else matrix.T.tocsr())

    @property
    def symmetric(self) -> bool:
        return self.outgoing is self.incoming

    @property
    def size(self) -> int:
        return int(self.outgoing.shape[0])

    def reversed(self) -> "Links":
        return Links(self.incoming, self.outgoing)


def links_of(graph: Graph, *, directed: bool = True, weighted: bool = True) -> Links:
    matrix = graph.adjacency(directed=directed, weighted=weighted)
    if not (directed and graph.directed):
        return Links(matrix, matrix)
    return Links(matrix, graph.cached(("transposed", weighted and graph.weighted), lambda: matrix.T.tocsr()))


def walkable_links(graph: Graph, name: str, *, directed: bool = True) -> Links:
    """The links with their weights, none of which may be negative."""
    links = links_of(graph, directed=directed)
    if graph.weighted:
        refuse_negative_weights(links.outgoing, name)
    return links


def path_links(graph: Graph, name: str, length: Length, *, directed: bool) -> tuple[Links, bool]:
    """The links that paths follow, and whether their entries are lengths to be added up and not just hops."""
    if length == "hops" or not graph.weighted:
        if length != "hops":
            note("The graph has no weights, so each link has length 1.")
        return links_of(graph, directed=directed, weighted=False), False
    links = walkable_links(graph, f"{name} with length={length!r}", directed=directed)
    refuse_extreme_weights(links.outgoing.data, f"{name} with length={length!r}")
    if length == "inverse":
        outgoing = _inverted(links.outgoing)
        return Links(outgoing, outgoing if links.symmetric else _inverted(links.incoming)), True
    # The matrix leaves out links that weigh 0, which would turn the shortest links into none.
    if graph.select(f"SELECT 1 FROM view_{'links' if directed else 'pairs'} WHERE weight = 0 LIMIT 1").height:
        raise PlexmineError(
            f"{name} needs lengths above 0, and some links weigh 0. "
            "Give them a small weight, or leave them out with the view's edge_filter='weight > 0'."
        )
    return links, True


def _inverted(matrix: "csr_array") -> "csr_array":
    return type(matrix)((np.reciprocal(matrix.data), matrix.indices, matrix.indptr), matrix.shape)
