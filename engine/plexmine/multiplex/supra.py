"""The supra-adjacency matrix: the layers along its diagonal, and their coupling around them."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats, Longs
from plexmine.core.checks import refuse_extreme_weights, refuse_negative_weights, require_memory
from plexmine.core.graph import Graph
from plexmine.core.kernels import lean_kernel
from plexmine.core.matrices import entry_rows, link_matrix
from plexmine.core.options import Fraction, convert_options
from plexmine.measures.spectral.krylov import Operator
from plexmine.multiplex.coupling import Coupling, CouplingKind, Omega
from plexmine.multiplex.states import Multiplex, multiplex_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class SupraAdjacency(NamedTuple):
    matrix: "csr_array"
    states: pl.DataFrame
    """The `node` and `layer` of each row and column."""


def supra_adjacency(
    graph: Graph,
    *,
    coupling: CouplingKind = "categorical",
    omega: Omega = 1.0,
    decay: Fraction = 0.5,
    directed: bool = True,
    weighted: bool = True,
    all_nodes: bool = False,
) -> SupraAdjacency:
    """The multiplex as one scipy matrix with sources in rows, and the `node` and `layer` of each row.

    Rows are in order of layer, then node. A node has one in each layer where it has a link.

    Args:
        coupling: Which copies of a node are linked: all, those in consecutive layers, or all with fading weights.
        omega: The weight of such a link. With 0 the matrix holds only the layers.
        decay: For decaying coupling, the factor by which the weight fades with each layer in between.
        directed: Whether links keep their direction.
        weighted: Whether links keep their weight.
        all_nodes: Give every node a row in every layer, as muxViz and pymnet do.
    """
    given = {name: value for name, value in locals().items() if name != "graph"}
    options = convert_options(supra_adjacency, given)
    multiplex = multiplex_of(graph.pinned(), directed=options["directed"], weighted=options["weighted"])
    multiplex = _aligned(multiplex) if all_nodes else multiplex
    between = Coupling.of(options["coupling"], options["omega"], options["decay"])
    layers = pl.Series(multiplex.layer_names, dtype=pl.String).gather(multiplex.layer)
    states = pl.DataFrame({"node": multiplex.ids.gather(multiplex.node), "layer": layers})
    return SupraAdjacency(multiplex.links + between.matrix(multiplex.node, multiplex.layer), states)


def walkable_multiplex(graph: Graph, name: str, *, directed: bool = True) -> Multiplex:
    """The layers with their weights, none of which may be negative or too far from 1 to compute with."""
    multiplex = multiplex_of(graph, directed=directed)
    refuse_negative_weights(multiplex.links, name)
    refuse_extreme_weights(multiplex.links.data, name)
    return multiplex


def coupling_operator(multiplex: Multiplex, coupling: Coupling) -> Operator:
    """The product with the coupling matrix, in a time that grows with the states and not with their pairs."""
    order, fades = multiplex.by_node, _fades(multiplex, coupling)

    def apply(vector: Floats) -> Floats:
        sums = np.empty(len(order))
        _couple(order, fades, float(coupling.omega), float(coupling.decay), vector, sums)
        return sums

    return apply


def coupling_chain(multiplex: Multiplex, coupling: Coupling) -> "csr_array":
    """Only the coupling of each state with its node's next one. It connects all that the whole coupling does."""
    order, weights = multiplex.by_node.astype(np.int32), coupling.omega * _fades(multiplex, coupling)[1:-1]
    return link_matrix(multiplex.size, order[:-1], order[1:], weights, symmetric=True)


def _fades(multiplex: Multiplex, coupling: Coupling) -> Floats:
    """Before, between and after the states in order of node: the share of omega that links the two."""
    node, layer = multiplex.node[multiplex.by_node], multiplex.layer[multiplex.by_node]
    by_gap = np.r_[0, coupling.decay ** np.arange(len(multiplex.layer_names), dtype=np.float64)]
    return np.concatenate([[0.0], by_gap[np.diff(layer) * (np.diff(node) == 0)], [0.0]])


def _aligned(multiplex: Multiplex) -> Multiplex:
    nodes, layers, links = len(multiplex.ids), len(multiplex.layer_names), multiplex.links
    require_memory(100.0 * nodes * layers, "A row for every node in every layer", "Leave all_nodes out.")
    place = multiplex.layer.astype(np.int64) * nodes + multiplex.node
    spread = type(links)((links.data, (place[entry_rows(links)], place[links.indices])), (nodes * layers,) * 2)
    layer, node = np.indices((layers, nodes), np.int32).reshape(2, -1)
    return replace(multiplex, node=node, layer=layer, links=spread)


@lean_kernel
def _couple(order: Longs, fades: Floats, omega: float, decay: float, vector: Floats, sums: Floats) -> None:
    """Both directions in one loop, since each waits for its own last product."""
    for state in range(len(sums)):
        sums[state] = 0
    forward = backward = 0.0
    for place in range(len(order)):
        mirrored = np.uint64(len(order) - 1 - place)
        early, late = np.uint64(order[place]), np.uint64(order[mirrored])
        sums[early] += omega * forward
        sums[late] += omega * backward
        ahead, behind = fades[np.uint64(place + 1)], fades[mirrored]
        forward = ahead * vector[early] + ahead * decay * forward
        backward = behind * vector[late] + behind * decay * backward
