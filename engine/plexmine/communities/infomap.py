"""Infomap, through its makers' package."""

from importlib import import_module
from types import ModuleType

import numpy as np

from plexmine.communities.partition import community_links, modularity, partition_result
from plexmine.core.graph import Graph
from plexmine.core.options import Count, Positive, Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.errors import PlexmineError

_LINKS_IN_ALL_TRIALS = 200_000


@analysis
def infomap(
    graph: Graph, *, markov_time: Positive = 1.0, directed: bool = True, starts: Count | None = None, seed: Seed = 0
) -> Result:
    """Communities that give the shortest description of a random walk.

    Rows `node, community` by the two-level map equation (Rosvall and Bergstrom 2008). The summary has its
    `codelength` in bits a step. Weights count. It needs the `infomap` package, which is under the GPL and so is not
    installed with plexmine: `pip install infomap`.

    Args:
        markov_time: Above 1 gives fewer and larger communities, below 1 more and smaller ones.
        directed: Let the walk follow direction if the network has it.
        starts: Keep the best of this many runs. By default from 10 on small graphs down to 1 above 50,000 edges.
        seed: Seeds the random choices.
    """
    package = infomap_package()
    directed = directed and graph.directed
    links = community_links(graph, "infomap", directed=directed)
    labels, codelength = -1 - np.arange(graph.node_count), None
    if links.nnz:
        entries = links.tocoo()
        rows = np.column_stack([entries.row, entries.col, entries.data / entries.data.max()])
        network = package.Network()
        network.add_links(rows if directed else rows[entries.row < entries.col])
        starts = starts or infomap_trials(links.nnz)
        options = {"markov_time": markov_time, "num_trials": starts, "seed": infomap_seed(seed)}
        found = package.run(network, two_level=True, directed=directed, **options)
        modules, codelength = found.modules(), found.codelength
        labels[list(modules)] = list(modules.values())
    quality = modularity(links, labels, directed=directed)
    return partition_result(graph, labels, modularity=quality, codelength=codelength)


def infomap_package() -> ModuleType:
    try:
        return import_module("infomap")
    except ModuleNotFoundError:
        raise PlexmineError(
            "Infomap needs its makers' package, which is an extra. Install it with: pip install infomap"
        ) from None


def infomap_trials(links: int) -> int:
    return min(max(_LINKS_IN_ALL_TRIALS // links, 1), 10)


def infomap_seed(seed: int) -> int:
    """The package takes seeds from 1 that fit 31 bits."""
    return seed % (2**31 - 1) + 1
