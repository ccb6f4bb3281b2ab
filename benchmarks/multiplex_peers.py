"""The multiplex measures in uunet, pymnet, igraph and scipy, each with a way to compare its values with ours.

A peer's network is built before the clock starts. A peer that would need minutes sits a size out.
"""

from collections.abc import Callable
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import triu

import plexmine as pm
from benchmarks.inputs.networks import work_folder


class Rival(NamedTuple):
    name: str
    run: Callable[[], Any]
    difference: Callable[[pm.Result, Any], float]


class Peers:
    """One undirected, unweighted multiplex, as each peer holds it."""

    def __init__(self, graph: pm.Graph) -> None:
        import uunet.multinet

        self.ml, self.graph, self.edges = uunet.multinet, graph, graph.edges().select("source", "target", "layer")
        self.ids, self.layers = graph.node_ids.to_list(), [layer.name for layer in graph.layers]

    @cached_property
    def uunet(self) -> Any:
        # Its add_edges would put every actor in every layer.
        self.edges.write_csv(work_folder() / "multiplex.mpx", include_header=False)
        return self.ml.read(str(work_folder() / "multiplex.mpx"))

    @cached_property
    def supra(self) -> tuple[Any, np.ndarray]:
        """The supra-adjacency matrix, and the node of each row."""
        matrix, states = pm.supra_adjacency(self.graph)
        return matrix, self.graph.positions(states["node"])

    def in_order(self, result: pm.Result, *columns: str) -> np.ndarray:
        rows = self.graph.node_table().join(result.table, "node", maintain_order="left")
        return rows.select(columns or rows.columns[1]).to_numpy().squeeze()


def _gap(ours: Any, theirs: Any) -> float:
    theirs = np.nan_to_num(np.array(theirs, float))
    return float(np.abs(np.array(ours, float) - theirs).max() / np.abs(theirs).max())


def _aggregate(peers: Peers) -> Rival:
    ml, network = peers.ml, peers.uunet

    def run() -> int:
        ml.flatten(network, "flat", peers.layers)
        edges = ml.num_edges(network, ["flat"])
        ml.delete_layers(network, ["flat"])
        return int(edges)

    return Rival("uunet", run, lambda result, edges: _gap(len(result), edges))


def _structure(peers: Peers) -> Rival | None:
    ml, network = peers.ml, peers.uunet

    def difference(result: pm.Result, found: Any) -> float:
        theirs = pl.DataFrame(found).sort("layer").select("n", "m", "nc", "slc", "dens", "cc")
        columns = "nodes", "links", "components", "largest_component", "density", "transitivity"
        return _gap(result.table.select(columns), theirs)

    return Rival("uunet", lambda: ml.summary(network), difference) if len(peers.ids) <= 1000 else None


def _overlap(peers: Peers) -> Rival:
    ml, network, apart = peers.ml, peers.uunet, ~np.eye(len(peers.layers), dtype=bool)
    methods = "jaccard.edges", "coverage.edges", "jaccard.actors", "coverage.actors", "pearson.degree", "rho.degree"
    columns = "link_jaccard", "link_coverage", "node_jaccard", "node_coverage", "degree_correlation"
    return Rival(
        "uunet",
        lambda: [ml.layer_comparison(network, peers.layers, method) for method in methods],
        lambda result, found: _gap(result.table.select(columns), np.array(found)[:-1, apart].T),
    )


def _degree(peers: Peers) -> Rival:
    ml, network, ids = peers.ml, peers.uunet, peers.ids

    def run() -> tuple[list[Any], list[Any]]:
        whole = ml.degree, ml.neighborhood, ml.degree_deviation, ml.connective_redundancy
        each = ml.degree, ml.relevance, ml.xrelevance
        return [f(network, ids) for f in whole], [[f(network, ids, [layer]) for layer in peers.layers] for f in each]

    def difference(result: pm.Result, found: Any) -> float:
        rows = result["layers"]
        places = np.searchsorted(peers.layers, rows["layer"]), peers.graph.positions(rows["node"])
        whole = _gap(peers.in_order(result, "degree", "neighbours", "deviation", "redundancy").T, found[0])
        return max(whole, _gap(rows[:, 2:].to_numpy().T, np.array(found[1])[:, *places]))

    return Rival("uunet", run, difference)


def _neighbours(peers: Peers) -> Rival:
    ml, network = peers.ml, peers.uunet

    def difference(result: pm.Result, found: Any) -> float:
        theirs = {(node, other) for node, others in zip(peers.ids, found, strict=True) for other in others}
        return len(theirs ^ set(result.table.select("source", "target").rows()))

    return Rival("uunet", lambda: [ml.neighbors(network, node) for node in peers.ids], difference)


def _pareto(peers: Peers) -> Rival | None:
    ml, network = peers.ml, peers.uunet

    def difference(result: pm.Result, found: Any) -> float:
        theirs = set(pl.DataFrame(found).filter(pl.col("to") != peers.ids[0]).select("to", *peers.layers).rows())
        rows = result.table.select("target", "path_layers").rows()
        return len(theirs ^ {(target, *map(steps.count, peers.layers)) for target, steps in rows})

    return Rival("uunet", lambda: ml.distance(network, peers.ids[0]), difference) if len(peers.ids) <= 1000 else None


def _clustering(peers: Peers) -> Rival | None:
    import pymnet

    if len(peers.ids) > 1000:
        return None
    network = pymnet.MultiplexNetwork(couplings="categorical")
    for row in peers.edges.iter_rows():
        network[row] = 1

    def run() -> list[float]:
        flat = pymnet.aggregate(network, 1)
        return [pymnet.sncc_aw(network, node, anet=flat) for node in peers.ids]

    return Rival("pymnet", run, lambda result, found: _gap(peers.in_order(result), found))


def _pagerank(peers: Peers) -> Rival:
    import igraph

    matrix, node = peers.supra
    supra, jumps = igraph.Graph(edges=np.transpose(triu(matrix).nonzero())), (1 / np.bincount(node)[node]).tolist()
    return Rival(
        "igraph",
        lambda: np.bincount(node, supra.personalized_pagerank(reset=jumps)),
        lambda result, found: _gap(peers.in_order(result), found),
    )


def _eigenvector(peers: Peers) -> Rival:
    from scipy.sparse.linalg import eigsh

    matrix, node = peers.supra
    return Rival(
        "scipy",
        lambda: np.bincount(node, np.abs(eigsh(matrix, 1, which="LA", tol=1e-12)[1][:, 0])),
        lambda result, found: _gap(peers.in_order(result), found / found.max()),
    )


def _with_ends(peers: Peers) -> tuple[Any, range, range]:
    """The supra-graph, with a vertex that leads to each node's states and one that they lead to."""
    import igraph

    (matrix, node), size = peers.supra, len(peers.ids)
    states, first = np.arange(len(node)), len(node)
    arcs = np.r_[np.transpose(matrix.nonzero()), np.c_[first + node, states], np.c_[states, first + size + node]]
    return igraph.Graph(edges=arcs, directed=True), range(first, first + size), range(first + size, first + 2 * size)


def _closeness(peers: Peers) -> Rival | None:
    if len(peers.ids) > 1000:
        return None
    whole, starts, ends = _with_ends(peers)
    return Rival(
        "igraph",
        lambda: (len(ends) - 1) / (np.array(whole.distances(starts, ends)) - 2).sum(axis=1),
        lambda result, found: _gap(peers.in_order(result), found),
    )


def _betweenness(peers: Peers) -> Rival | None:
    if len(peers.ids) > 1000:
        return None
    (whole, starts, ends), (matrix, node) = _with_ends(peers), peers.supra
    tails, heads = (node[each] for each in matrix.nonzero())

    def run() -> np.ndarray:
        # What arrives at a node along a layer, less the paths that end there.
        flows = np.array(whole.edge_betweenness(sources=starts, targets=ends))[: len(tails)]
        return (np.bincount(heads, flows * (tails != heads)) - (len(ends) - 1)) / 2

    return Rival("igraph", run, lambda result, found: _gap(peers.in_order(result), found))


def _reduce(peers: Peers) -> Rival | None:
    from scipy.sparse.csgraph import laplacian
    from scipy.stats import entropy

    if len(peers.ids) > 1000:
        return None
    layers = [laplacian(peers.graph.view(layers=[name]).to_scipy()[0]).toarray() for name in peers.layers]

    def bits(matrix: np.ndarray) -> float:
        return float(entropy(np.maximum(np.linalg.eigvalsh(matrix), 0), base=2))

    def run() -> list[float]:
        own = [(each / each.trace(), bits(each)) for each in layers]
        for merged in np.cumsum(layers, axis=0)[1:]:  # as many merges as any hierarchy has
            bits(merged)
        return [(bits(a + b) - (first + second) / 2) ** 0.5 for (a, first), (b, second) in combinations(own, 2)]

    return Rival("numpy, dense", run, lambda result, found: _gap(result["distances"]["distance"], found))


PEERS: dict[str, Callable[[Peers], Rival | None]] = {
    "aggregate": _aggregate,
    "structure": _structure,
    "overlap": _overlap,
    "degree": _degree,
    "neighbours": _neighbours,
    "pareto": _pareto,
    "pagerank": _pagerank,
    "eigenvector": _eigenvector,
    "closeness": _closeness,
    "betweenness": _betweenness,
    "clustering": _clustering,
    "reduce": _reduce,
}
