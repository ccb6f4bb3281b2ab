"""A genetic search from layer to layer, for high modularity and little change."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import numpy as np
import polars as pl

from plexmine.communities.evaluation.agreement import partition_agreement
from plexmine.communities.evolving import evolve, require_room
from plexmine.communities.objective import Objective
from plexmine.core.arrays import Bools, Longs
from plexmine.core.graph import Graph
from plexmine.core.notes import warn
from plexmine.core.options import Count, Range, Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.errors import unknown
from plexmine.multiplex.communities.modularity import divisible_layers
from plexmine.multiplex.communities.pareto import crowded_order
from plexmine.multiplex.communities.shapes import node_result

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_LEVELS = {"layer": pl.String, "modularity": pl.Float64, "nmi": pl.Float64, "generations": pl.Int64}


@analysis
def multi_objective(
    graph: Graph,
    *,
    order: Sequence[str] | None = None,
    population: Annotated[int, Range(least=2, most=2000)] = 100,
    generations: Count | None = None,
    seed: Seed = 0,
) -> Result:
    """Communities bred layer by layer, for modularity there and agreement with the layer before.

    Rows `node, community` (Amelio and Pizzuti 2014). The first layer is divided by `genetic`. Each later one is
    searched by NSGA-II for its modularity and the NMI with the last result, and the front's best modularity is kept.
    A node without a link in a layer follows most of its neighbours in all layers. The result is the last layer's, so
    the order matters. The part `steps` has each layer's two scores. It suits up to some thousand nodes.

    Args:
        order: The layers to take, in turn. By default all, from the fewest nodes to the most, so that the result
            rests on the fullest. Slices come in order of time.
        population: The number of genomes.
        generations: The most for a layer. By default it ends when 30 add less than 0.0001 to both scores.
        seed: Seeds the random choices.
    """
    multiplex = divisible_layers(graph, "multi_objective", directed=False)
    names, random = multiplex.layer_names, np.random.default_rng(seed)
    for name in order or ():
        if name not in names:
            raise unknown("layer", name, names)
    if not order:
        order = (
            names if graph.scope.slicing else [names[each] for each in np.diff(multiplex.start).argsort(stable=True)]
        )
    layers = [(name, *multiplex.block(names.index(name))) for name in order]
    layers = [(name, nodes, links) for name, nodes, links in layers if links.nnz]
    require_room("multi_objective", [links for *_, links in layers], population, generations)
    labels, converged = np.arange(graph.node_count), True
    steps: list[tuple[str, float | None, float | None, int]] = []
    for turn, (name, nodes, links) in enumerate(layers, 1):
        if steps:
            found = evolve(links, population, generations, random, reference=labels[nodes], ranked=crowded_order)
        else:
            found = evolve(links, population, generations, random)
        agreement = partition_agreement(found.labels, labels[nodes]).nmi if steps else None
        steps.append((name, Objective.modularity(links).quality(found.labels), agreement, found.generations))
        labels[nodes], converged = turn * graph.node_count + found.labels.astype(np.int64), converged & found.converged
        _follow_neighbours(graph.adjacency(directed=False), labels, labels >= turn * graph.node_count)
    if not converged:
        warn(f"multi_objective had not settled after {generations:,} generations. Raise generations.")
    return node_result(graph, labels, parts={"steps": pl.DataFrame(steps, _LEVELS, orient="row")})


def _follow_neighbours(links: "csr_array", labels: Longs, placed: Bools) -> None:
    """Give each node that is not placed the label that weighs most among its placed neighbours, ring by ring."""
    from scipy.sparse import csr_array

    ring = np.flatnonzero(placed)
    while len(ring := np.setdiff1d(links[ring].indices, np.flatnonzero(placed))):
        known = np.flatnonzero(placed)
        names, label = np.unique(labels[known], return_inverse=True)
        votes = links[ring] @ csr_array((np.ones(len(known)), (known, label)), shape=(len(labels), len(names)))
        labels[ring], placed[ring] = names[votes.argmax(axis=1)], True
