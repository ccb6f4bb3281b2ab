"""LART: Walktrap's idea with a walker who changes layer where a node's neighbourhoods agree."""

import itertools
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import numpy as np

from plexmine.core.arrays import Bools, Floats, Longs
from plexmine.core.checks import require_memory, require_time
from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.options import Positive, Range
from plexmine.core.progress import Progress
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.threads import libraries_on_one_thread, map_ranges, map_tasks
from plexmine.measures.components import component_blocks
from plexmine.multiplex.communities.average_linkage import best_cut, linked_merges
from plexmine.multiplex.communities.modularity import MultiplexModularity, divisible_layers
from plexmine.multiplex.communities.shapes import state_result
from plexmine.multiplex.coupling import Coupling, Omega
from plexmine.multiplex.states import Multiplex
from plexmine.multiplex.supra import coupling_chain

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SECONDS_A_PLACE, _SECONDS_A_LINK, _SECONDS_A_PRODUCT, _SECONDS_A_PAIR = 3e-9, 1e-9, 3e-11, 1e-7
_LEAST_PART = 128
_WALKS_AT_ONCE = 32
_TILE = 512
_INSTEAD = "Use multiplex_leiden, or a smaller view."


@analysis
def lart(
    graph: Graph,
    *,
    steps: Annotated[int, Range(least=1, most=10_000)] | None = None,
    epsilon: Positive = 1.0,
    omega: Omega = 1.0,
    resolution: Positive = 1.0,
) -> Result:
    """Communities of nodes in layers from which random walks end in the same places.

    Rows `node, layer, community`, and the part `nodes` as in `multiplex_leiden` (Kuncheva and Montana 2015). The
    walker changes layer at a node with the weight of the neighbours that it has in both. Groups that are linked, or
    share a node, merge by average linkage, and the hierarchy is cut at its best multiplex modularity. Direction is
    ignored. Memory grows with the square of the states in the largest component, which suits up to about 20,000.

    Args:
        steps: The length of the walks: by default three times the number of layers.
        epsilon: A weight added for staying, and for each change of layer.
        omega: The coupling in the modularity that chooses the cut.
        resolution: Of that modularity.
    """
    multiplex = divisible_layers(graph, "lart", directed=False)
    steps, parts = steps or 3 * len(multiplex.layer_names), _parts(multiplex)
    _require_room([part for _, part in parts], steps)
    layer_weights = np.bincount(multiplex.layer, multiplex.links.sum(axis=1), len(multiplex.layer_names)).astype(float)
    merges = []
    with Progress("lart, merges", multiplex.size) as progress:
        for states, part in parts:
            distances = walk_distances(part, steps, epsilon)
            gains, adjacent = _gains(part, layer_weights, omega, resolution)
            merges.append(linked_merges(distances, gains, adjacent, progress).among(states))
    labels = best_cut(merges, multiplex.size)
    if len(multiplex.layer_names) > 1 and len(np.unique(labels)) == 1:
        note("No level of the hierarchy beats a single community. multiplex_leiden may still find groups.")
    # With direction, as the other methods report it.
    quality = MultiplexModularity(divisible_layers(graph, "lart"), Coupling(omega, 1.0), resolution).quality(labels)
    return state_result(multiplex, labels, modularity=quality, steps=steps)


def _parts(multiplex: Multiplex) -> list[tuple[Longs, Multiplex]]:
    """No walk or merge leaves a component, so each is solved alone, and small ones some at a time."""
    parts = []
    for unordered, _ in component_blocks(multiplex.links + coupling_chain(multiplex, Coupling(1.0, 1.0)), _LEAST_PART):
        states = np.sort(unordered)
        rows = multiplex.links[states]
        links = type(rows)((rows.data, np.searchsorted(states, rows.indices), rows.indptr), (len(states),) * 2)
        parts.append(
            (states, replace(multiplex, node=multiplex.node[states], layer=multiplex.layer[states], links=links))
        )
    return parts


def _require_room(parts: list[Multiplex], steps: int) -> None:
    seconds = most_bytes = 0.0
    for part in parts:
        size, places = float(part.size), part.size + len(np.unique(part.node))
        walks = steps * (_SECONDS_A_PLACE * places + _SECONDS_A_LINK * part.links.nnz)
        seconds += size * (walks + size * (_SECONDS_A_PRODUCT * places + _SECONDS_A_PAIR))
        most_bytes = max(most_bytes, 8 * size * (2 * places + size))
    require_memory(most_bytes, "lart", _INSTEAD)
    require_time(seconds, "lart", _INSTEAD)


def walk_distances(multiplex: Multiplex, steps: int, epsilon: float) -> Floats:
    """Between all states. Across two layers, one of the walks has those layers swapped."""
    nodes, node = np.unique(multiplex.node, return_inverse=True)
    absences = len(multiplex.layer_names) - np.bincount(node)
    walks, size = _walks(multiplex, node, absences, steps, epsilon), multiplex.size
    counted = walks * np.r_[np.ones(size), np.sqrt(absences)]
    products = _products(counted, counted)
    del counted
    own = products.diagonal().copy()

    def shift(states: slice, first: slice, second: slice) -> Floats:
        """For walks from these states: each node's value in the first layer, less that in the second."""
        values = np.zeros((states.stop - states.start, len(nodes)))
        values[:, node[first]] = walks[states, first] - walks[states, size + node[first]]
        values[:, node[second]] -= walks[states, second] - walks[states, size + node[second]]
        return values

    layers = [slice(first, last) for first, last in itertools.pairwise(multiplex.start) if last > first]
    for here, there in itertools.combinations(layers, 2):
        products[here, there] -= _products(shift(here, here, there), shift(there, here, there))
        products[there, here] = products[here, there].T
    products *= -2
    products += own[:, None]
    products += own
    # Rounded, so that the library's order of summation cannot break ties. Heavy links make all products small.
    digits = min(13 - int(np.log10(np.median(own))), 300)
    distances: Floats = np.sqrt(products.clip(0, out=products).round(digits, out=products), out=products)
    return distances


def _products(left: Floats, right: Floats) -> Floats:
    """`left @ right.T` in tiles, since one call can take minutes and does not heed Ctrl-C."""
    if max(len(left), len(right)) <= _TILE:
        return left @ right.T
    products = np.empty((len(left), len(right)))

    def fill(corner: tuple[int, ...]) -> None:
        rows, columns = (slice(first, first + _TILE) for first in corner)
        products[rows, columns] = tile = left[rows] @ right[columns].T
        if left is right:
            products[columns, rows] = tile.T

    corners = itertools.product(range(0, len(left), _TILE), range(0, len(right), _TILE))
    with libraries_on_one_thread():
        map_tasks(fill, [each for each in corners if left is not right or each[0] <= each[1]], "lart, distances")
    return products


def _walks(multiplex: Multiplex, node: Longs, absences: Longs, steps: int, epsilon: float) -> Floats:
    """For each state and place: the chance to end there, over the root of that place's strength.

    The places are the states and then the nodes. A node stands for any one layer in which it has no link, since a
    walk is as likely to be in each of those.
    """
    from scipy.sparse import csr_array

    size, node = multiplex.size, np.r_[node, : len(absences)]
    links = (multiplex.links + _shared_neighbours(multiplex)).tocsr()
    links.resize(len(node), len(node))
    strength = links.sum(axis=1) + epsilon * len(multiplex.layer_names)
    links.data /= strength[links.indices]
    leaving = csr_array((epsilon * np.r_[np.ones(size), absences] / strength, (node, np.arange(len(node)))))
    walks = np.empty((size, len(node)))

    def walk(first: int, last: int) -> None:
        chances = np.eye(len(node), last - first, -first)
        for _ in range(steps):
            anywhere, chances = leaving @ chances, links @ chances
            chances += anywhere.take(node, axis=0)
        walks[first:last] = chances.T / np.sqrt(strength)

    map_ranges(walk, size, _WALKS_AT_ONCE, "lart, walks")
    return walks


def _shared_neighbours(multiplex: Multiplex) -> "csr_array":
    """Between two states of a node, how many nodes are its neighbours in both layers."""
    from scipy.sparse import csr_array, diags_array

    entries = multiplex.links.tocoo()
    ends = multiplex.node[entries.row].astype(np.int64) * len(multiplex.ids) + multiplex.node[entries.col]
    arcs, arc = np.unique(ends, return_inverse=True)
    has = csr_array((np.ones(len(arc)), (entries.row, arc)), shape=(multiplex.size, len(arcs)))
    shared = has @ has.T
    return shared - diags_array(shared.diagonal())


def _gains(part: Multiplex, layer_weights: Floats, omega: float, resolution: float) -> tuple[Floats, Bools]:
    """What each two states add to the whole network's modularity if they are together, and whether they may merge."""
    coupled, strengths = Coupling(1.0, 1.0).matrix(part.node, part.layer), part.links.sum(axis=1)
    gains, adjacent = (part.links + omega * coupled).toarray(), (part.links + coupled > 0).toarray()
    for total, (first, last) in zip(layer_weights, itertools.pairwise(part.start), strict=True):
        if total:
            strength = strengths[first:last]
            gains[first:last, first:last] -= np.outer(strength, strength / total * resolution)
    return gains, adjacent
