"""Infomap, through its makers' package."""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

import numpy as np

from plexmine.communities.partition import community_links, modularity, partition_result
from plexmine.core.arrays import Ints, Longs
from plexmine.core.graph import Graph
from plexmine.core.options import Count, Positive, Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.errors import PlexmineError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_LINKS_IN_ALL_STARTS = 200_000
_LINKS_A_CALL = 100_000
_LINKS_IN_OWN_PROCESS = 1_500_000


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
    directed = directed and graph.directed
    links = community_links(graph, "infomap", directed=directed)
    labels, codelength = shortest_code(links, None, directed, markov_time, starts, seed)
    quality = modularity(links, labels, directed=directed)
    return partition_result(graph, labels, modularity=quality, codelength=codelength)


def shortest_code(
    links: "csr_array", node: Ints | None, directed: bool, markov_time: float, starts: int | None, seed: int
) -> tuple[Longs, float | None]:
    """Each row's module, and the codelength. With `node` the rows are states, and a node's share a codeword."""
    _package()
    if links.nnz < _LINKS_IN_OWN_PROCESS:
        return _searched(links, node, directed, markov_time, starts, seed)
    from joblib.externals.loky import ProcessPoolExecutor

    # The package is deaf to Ctrl-C for whole sweeps. Unlike multiprocessing, loky does not run the user's script again.
    pool = ProcessPoolExecutor(1)
    try:
        return pool.submit(_searched, links, node, directed, markov_time, starts, seed).result()  # type: ignore[no-any-return]
    finally:
        pool.shutdown(kill_workers=True)


def _searched(
    links: "csr_array", node: Ints | None, directed: bool, markov_time: float, starts: int | None, seed: int
) -> tuple[Longs, float | None]:
    package, labels = _package(), -1 - np.arange(links.shape[0])
    if not links.nnz:
        return labels, None
    entries, network = links.tocoo(), package.Network()
    if node is not None:
        for state in np.union1d(entries.row, entries.col).tolist():
            network.add_state_node(state, int(node[state]))
    rows = np.column_stack([entries.row, entries.col, entries.data / entries.data.max()])
    rows = rows if directed else rows[entries.row < entries.col]
    for first in range(0, len(rows), _LINKS_A_CALL):  # Ctrl-C is heard only between calls
        network.add_links(rows[first : first + _LINKS_A_CALL])
    found = package.run(
        network,
        two_level=True,
        directed=directed,
        markov_time=markov_time,
        num_trials=starts or min(max(_LINKS_IN_ALL_STARTS // links.nnz, 1), 10),
        seed=seed % (2**31 - 1) + 1,  # the package takes seeds from 1 that fit 31 bits
    )
    modules = found.modules(states=node is not None)
    labels[list(modules)] = list(modules.values())
    return labels, found.codelength


def _package() -> ModuleType:
    try:
        return import_module("infomap")
    except ModuleNotFoundError:
        raise PlexmineError(
            "Infomap needs its makers' package, which is an extra. Install it with: pip install infomap"
        ) from None
