"""The peers' side of the multiplex races. Each builds its own form of the graph before the clock starts."""

import tempfile
from itertools import combinations, count
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import triu

import plexmine as pm
from benchmarks.races.race import Lap


def leiden(graph: pm.Graph, seed: int = 0) -> Lap:
    """With one vertex a state, and categorical coupling of weight 1. The answer is the modularity."""
    import igraph
    import leidenalg

    from plexmine.multiplex.communities.modularity import MultiplexModularity
    from plexmine.multiplex.states import multiplex_of

    multiplex = multiplex_of(graph)
    modularity = MultiplexModularity(multiplex)
    links, ties = multiplex.links.tocoo(), modularity.coupling.matrix(multiplex.node, multiplex.layer).tocoo()

    def network(entries: Any, chosen: np.ndarray) -> Any:
        chosen = chosen & (multiplex.directed | (entries.row < entries.col))
        edges = np.column_stack([entries.row[chosen], entries.col[chosen]])
        weights = {"weight": entries.data[chosen].tolist()}
        return igraph.Graph(multiplex.size, edges, directed=multiplex.directed, edge_attrs=weights)

    layers = [network(links, multiplex.layer[links.row] == layer) for layer in range(len(multiplex.layer_names))]
    coupling = network(ties, ties.data > 0)

    def run() -> list[int]:
        # The partitions hold the answer, so each lap needs new ones.
        parts = [leidenalg.RBConfigurationVertexPartition(layer, weights="weight") for layer in layers]
        parts.append(leidenalg.CPMVertexPartition(coupling, weights="weight", resolution_parameter=0))
        optimiser = leidenalg.Optimiser()
        optimiser.set_rng_seed(seed)
        optimiser.optimise_partition_multiplex(parts)
        return list(parts[0].membership)

    return Lap(run, modularity.quality)


def _in_uunet(graph: pm.Graph) -> tuple[Any, Any, list[str], list[str]]:
    """The module, its network, and the names of the nodes and layers."""
    from uunet import multinet

    # Its add_edges would put every actor in every layer.
    with tempfile.NamedTemporaryFile(suffix=".mpx") as file:
        graph.edges().select("source", "target", "layer").write_csv(file.name, include_header=False)
        return multinet, multinet.read(file.name), graph.node_ids.to_list(), [layer.name for layer in graph.layers]


def abacus(graph: pm.Graph) -> Lap:
    ml, network, *_ = _in_uunet(graph)
    return Lap(lambda: ml.abacus(network, 3, 2), lambda found: len(set(found["cid"])))


def flatten(graph: pm.Graph) -> Lap:
    ml, network, _, layers = _in_uunet(graph)
    names = (f"flat{lap}" for lap in count())

    def run() -> str:
        ml.flatten(network, name := next(names), layers)
        return name

    return Lap(run, lambda name: int(ml.num_edges(network, [name])))


def summary(graph: pm.Graph) -> Lap:
    ml, network, *_ = _in_uunet(graph)
    columns = "n", "m", "nc", "slc", "dens", "cc"
    return Lap(lambda: ml.summary(network), lambda found: pl.DataFrame(found).sort("layer").select(columns).to_numpy())


def layer_comparison(graph: pm.Graph) -> Lap:
    ml, network, _, layers = _in_uunet(graph)
    methods = "jaccard.edges", "coverage.edges", "jaccard.actors", "coverage.actors", "pearson.degree", "rho.degree"
    return Lap(
        lambda: [ml.layer_comparison(network, layers, method) for method in methods],
        lambda found: np.array(found)[:-1, ~np.eye(len(layers), dtype=bool)].T,
    )


def degrees(graph: pm.Graph) -> Lap:
    ml, network, ids, layers = _in_uunet(graph)
    whole = ml.degree, ml.neighborhood, ml.degree_deviation, ml.connective_redundancy
    by_layer = ml.degree, ml.relevance, ml.xrelevance
    return Lap(
        lambda: [f(network, ids) for f in whole] + [f(network, ids, [layer]) for f in by_layer for layer in layers],
        lambda found: np.nan_to_num(np.array(found, float)),
    )


def neighbours(graph: pm.Graph) -> Lap:
    ml, network, ids, _ = _in_uunet(graph)
    return Lap(
        lambda: [ml.neighbors(network, node) for node in ids],
        lambda found: {(node, other) for node, others in zip(ids, found, strict=True) for other in others},
    )


def pareto_paths(graph: pm.Graph) -> Lap:
    ml, network, ids, layers = _in_uunet(graph)
    return Lap(
        lambda: ml.distance(network, ids[0]),
        lambda found: set(pl.DataFrame(found).filter(pl.col("to") != ids[0]).select("to", *layers).rows()),
    )


def clustering(graph: pm.Graph) -> Lap:
    import pymnet

    network, ids = pymnet.MultiplexNetwork(couplings="categorical"), graph.node_ids.to_list()
    for row in graph.edges().select("source", "target", "layer").iter_rows():
        network[row] = 1

    def run() -> list[float]:
        flat = pymnet.aggregate(network, 1)
        return [pymnet.sncc_aw(network, node, anet=flat) for node in ids]

    return Lap(run, lambda found: np.nan_to_num(np.array(found, float)))


def _supra(graph: pm.Graph) -> tuple[Any, np.ndarray]:
    """The supra-adjacency matrix, and the node of each row."""
    matrix, states = pm.supra_adjacency(graph)
    return matrix, graph.positions(states["node"])


def pagerank(graph: pm.Graph) -> Lap:
    import igraph

    matrix, node = _supra(graph)
    supra, jumps = igraph.Graph(edges=np.transpose(triu(matrix).nonzero())), (1 / np.bincount(node)[node]).tolist()
    return Lap(lambda: np.bincount(node, supra.personalized_pagerank(reset=jumps)), np.asarray)


def eigenvector(graph: pm.Graph) -> Lap:
    from scipy.sparse.linalg import eigsh

    matrix, node = _supra(graph)
    return Lap(
        lambda: np.bincount(node, np.abs(eigsh(matrix, 1, which="LA", tol=1e-12)[1][:, 0])),
        lambda found: found / found.max(),
    )


def _with_ends(matrix: Any, node: np.ndarray) -> tuple[Any, range, range]:
    """The supra-graph, with a vertex that leads to each node's states and one that they lead to."""
    import igraph

    states, first, size = np.arange(len(node)), len(node), node.max() + 1
    arcs = np.r_[np.transpose(matrix.nonzero()), np.c_[first + node, states], np.c_[states, first + size + node]]
    return igraph.Graph(edges=arcs, directed=True), range(first, first + size), range(first + size, first + 2 * size)


def closeness(graph: pm.Graph) -> Lap:
    whole, starts, ends = _with_ends(*_supra(graph))
    return Lap(lambda: (len(ends) - 1) / (np.array(whole.distances(starts, ends)) - 2).sum(axis=1), np.asarray)


def betweenness(graph: pm.Graph) -> Lap:
    matrix, node = _supra(graph)
    whole, starts, ends = _with_ends(matrix, node)
    tails, heads = (node[each] for each in matrix.nonzero())

    def run() -> np.ndarray:
        # What arrives at a node along a layer, less the paths that end there.
        flows = np.array(whole.edge_betweenness(sources=starts, targets=ends))[: len(tails)]
        return (np.bincount(heads, flows * (tails != heads)) - (len(ends) - 1)) / 2

    return Lap(run, np.asarray)


def distances(graph: pm.Graph) -> Lap:
    """Those between the layers, from the dense Laplacians, as muxViz finds them."""
    from scipy.sparse.csgraph import laplacian
    from scipy.stats import entropy

    layers = [laplacian(graph.view(layers=[layer.name]).to_scipy()[0]).toarray() for layer in graph.layers]

    def bits(matrix: np.ndarray) -> float:
        return float(entropy(np.maximum(np.linalg.eigvalsh(matrix), 0), base=2))

    def run() -> list[float]:
        own = [(each / each.trace(), bits(each)) for each in layers]
        for merged in np.cumsum(layers, axis=0)[1:]:  # as many merges as any hierarchy has
            bits(merged)
        return [(bits(a + b) - (first + second) / 2) ** 0.5 for (a, first), (b, second) in combinations(own, 2)]

    return Lap(run, np.asarray)
