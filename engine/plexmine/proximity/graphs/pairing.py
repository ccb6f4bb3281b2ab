"""The map S → A S Bᵀ + Aᵀ S B of two graphs, on which both kinds of similarity rest.

S has a block for each colour of nodes and is 0 elsewhere, and the map is summed over the colours of edges. So the new
block c is a sum of terms A' S_d B'ᵀ, where A' and B' hold links of one colour and direction between c and d.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from plexmine.core.arrays import Longs
from plexmine.core.chaining import NodeColumn
from plexmine.core.checks import refuse_extreme_weights, refuse_negative_weights, require_edges
from plexmine.core.graph import Graph
from plexmine.errors import PlexmineError
from plexmine.measures.links import Links, links_of
from plexmine.proximity.graphs.colours import edge_colours, node_colours

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MOST_TERMS = 5000


class Term(NamedTuple):
    block: int
    left: Any
    right: Any


class Block(NamedTuple):
    nodes: Longs
    others: Longs
    terms: list[Term]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.nodes), len(self.others)


class Pairing(NamedTuple):
    blocks: list[Block]
    links: list[tuple["csr_array", "csr_array"]]
    """The two graphs' matrices for each colour of edges. The terms have them divided by their heaviest weights."""
    scale: float
    """The product of those weights."""


def pairing_of(
    graph: Graph, other: Graph, name: str, node_colour: NodeColumn | None, edge_colour: str | None, *, signed: bool
) -> Pairing:
    pairs = [(links_of(first), links_of(second)) for first, second in edge_colours(graph, other, edge_colour)]
    heaviest = []
    for label, side in zip((name, f"other in {name}"), zip(*pairs, strict=True), strict=True):
        require_edges(max((links.outgoing for links in side), key=lambda matrix: matrix.nnz), label)
        for links in side if not signed else ():
            refuse_negative_weights(links.outgoing, name)
        heaviest.append(max(float(np.abs(links.outgoing.data).max(initial=0)) for links in side))
        refuse_extreme_weights(np.array(heaviest[-1:]), label)
    colours = node_colours(graph, other, node_colour)
    blocks = [Block(nodes, others, []) for nodes, others in zip(*map(_members, colours), strict=True)]
    count = 0
    for left, right in (each for pair in pairs for each in _directions(*pair)):
        linked = np.intersect1d(_linked_colours(left, colours[0]), _linked_colours(right, colours[1]))
        if (count := count + len(linked)) > _MOST_TERMS:
            raise PlexmineError(
                f"The graphs share over {_MOST_TERMS:,} kinds of link, by its colour and those of its ends. "
                "Choose a node_colour or edge_colour with fewer values."
            )
        for code in linked.tolist():
            rows, columns = blocks[code >> 32], blocks[code & 0xFFFFFFFF]
            first, second = _cut(left, rows.nodes, columns.nodes), _cut(right, rows.others, columns.others)
            rows.terms.append(Term(code & 0xFFFFFFFF, _over(first, heaviest[0]), _over(second, heaviest[1])))
    if not count:
        raise PlexmineError(
            "No link of one graph is like a link of the other in colour. Choose other colours, or none."
        )
    return Pairing(blocks, [(first.outgoing, second.outgoing) for first, second in pairs], heaviest[0] * heaviest[1])


def _directions(first: Links, second: Links) -> list[tuple["csr_array", "csr_array"]]:
    """If either matrix is symmetric, the two terms are one."""
    if first.symmetric:
        return [(first.outgoing, second.outgoing + second.incoming)]
    if second.symmetric:
        return [(first.outgoing + first.incoming, second.outgoing)]
    return [(first.outgoing, second.outgoing), (first.incoming, second.incoming)]


def _members(colours: Longs) -> list[Longs]:
    order = np.argsort(colours, kind="stable")
    return np.split(order, np.searchsorted(colours[order], np.arange(colours.max() + 1)))[1:]


def _linked_colours(matrix: "csr_array", colours: Longs) -> Longs:
    """The pairs of colours that a link joins, each as one number."""
    if not colours.any():
        return np.zeros(min(matrix.nnz, 1), np.int64)
    codes = np.repeat(colours << 32, np.diff(matrix.indptr)) | colours[matrix.indices]
    return np.unique(codes[codes >= 0])


def _cut(matrix: "csr_array", rows: Longs, columns: Longs) -> "csr_array":
    return matrix if len(rows) == matrix.shape[0] else matrix[rows][:, columns]


def _over(matrix: "csr_array", weight: float) -> "csr_array":
    return matrix if weight == 1 else matrix / weight
