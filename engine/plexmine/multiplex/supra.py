"""The supra-adjacency matrix: the layers along its diagonal, and their coupling around them."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats, Ints
from plexmine.core.checks import refuse_extreme_weights, refuse_negative_weights, require_memory
from plexmine.core.graph import Graph
from plexmine.core.kernels import lean_kernel
from plexmine.core.matrices import entry_rows, link_matrix
from plexmine.core.options import Fraction, convert_options
from plexmine.core.row_scans import entry
from plexmine.measures.spectral.product import Product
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


class SupraProduct(Product):
    """The product with these links and the coupling, in a time that grows with the states and not with their pairs."""

    def __init__(self, links: "csr_array", multiplex: Multiplex, coupling: Coupling) -> None:
        super().__init__(links)
        fades = _fades(multiplex, coupling)
        self.heaviest = max(self.heaviest, coupling.omega * fades.max(initial=0))
        self._ties = _Ties(multiplex.node, fades, float(coupling.omega), float(coupling.decay))
        self._carried = np.zeros(len(multiplex.ids))

    def __call__(self, vector: Floats, into: Floats | None = None) -> Floats:
        return self.with_coupling(vector, super().__call__(vector, into))

    def with_coupling(self, vector: Floats, sums: Floats) -> Floats:
        """`sums`, to which the product with the coupling alone is added."""
        _couple(self._ties, self._carried, vector, sums)
        return sums


class _Ties(NamedTuple):
    node: Ints
    fades: Floats
    omega: float
    decay: float


def coupling_chain(multiplex: Multiplex, coupling: Coupling) -> "csr_array":
    """Only the coupling of each state with its node's next one. It connects all that the whole coupling does."""
    weights = coupling.omega * _fades(multiplex, coupling)
    later = np.flatnonzero(weights).astype(np.int32)
    return link_matrix(multiplex.size, later, multiplex.earlier[later], weights[later], symmetric=True)


def _fades(multiplex: Multiplex, coupling: Coupling) -> Floats:
    """For each state, the share of omega that links it to its node's last state before it, or 0."""
    by_gap = np.r_[0, coupling.decay ** np.arange(len(multiplex.layer_names), dtype=np.float64)]
    fades: Floats = by_gap.take(multiplex.layer - multiplex.layer.take(multiplex.earlier))
    return fades


def _aligned(multiplex: Multiplex) -> Multiplex:
    nodes, layers, links = len(multiplex.ids), len(multiplex.layer_names), multiplex.links
    require_memory(100.0 * nodes * layers, "A row for every node in every layer", "Leave all_nodes out.")
    place = multiplex.layer.astype(np.int64) * nodes + multiplex.node
    spread = type(links)((links.data, (place[entry_rows(links)], place[links.indices])), (nodes * layers,) * 2)
    layer, node = np.indices((layers, nodes), np.int32).reshape(2, -1)
    return replace(multiplex, node=node, layer=layer, links=spread)


@lean_kernel
def _couple(ties: _Ties, carried: Floats, vector: Floats, sums: Floats) -> None:
    """Each node carries its sum up through the layers, and then down."""
    node, fades, omega, decay = ties
    for state in range(len(sums)):
        arriving = fades[state] * carried[entry(node, state)]
        sums[state] += omega * arriving
        carried[entry(node, state)] = vector[state] + decay * arriving
    for each in range(len(carried)):
        carried[each] = 0
    for place in range(len(sums)):
        upper = np.uint64(len(sums) - 1 - place)
        arriving = carried[entry(node, upper)]
        sums[upper] += omega * arriving
        carried[entry(node, upper)] = fades[upper] * (vector[upper] + decay * arriving)
