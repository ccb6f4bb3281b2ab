"""`attributed_leiden` beside what one would run without plexmine. The published methods exist only as research code."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array, triu

import plexmine as pm
from benchmarks.inputs.labelled import documents, load_cora, pages
from benchmarks.races.race import Lap, Race, public_data, scored


def _nmi(graph: pm.Graph, labels: Any) -> float:
    from sklearn.metrics import normalized_mutual_info_score

    return float(normalized_mutual_info_score(graph.nodes()["truth"], labels))


def _ours(load: Callable[[], pm.Graph]) -> Lap:
    graph = load()
    return Lap(partial(pm.attributed_leiden, graph, ignore=["truth"]), lambda found: _nmi(graph, found.table[:, 1]))


def _recipe(load: Callable[[], pm.Graph], k: int = 30) -> Lap:
    """The steps of `attributed_leiden` at its sizes, from ready matrices and without its tests of the attributes."""
    import faiss
    import igraph
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.preprocessing import normalize

    from plexmine.attributed.features import node_features

    graph = load().pinned()
    links, flags, size = graph.adjacency(directed=False), node_features(graph, None, ["truth"]).matrix, graph.node_count

    def run() -> list[int]:
        reduced = TruncatedSVD(64, random_state=0).fit_transform(TfidfTransformer().fit_transform(flags))
        places = own = normalize(reduced)
        averaging = diags_array(1 / (links.sum(axis=1) + 1)) @ (links + eye_array(size))
        for _ in range(3):
            places = 0.25 * own + 0.75 * (averaging @ places)
        places, in_cells = normalize(places).astype(np.float32), size > 12_000
        index = faiss.index_factory(64, f"IVF{size // 600},Flat" if in_cells else "Flat", faiss.METRIC_INNER_PRODUCT)
        index.train(places)
        index.add(places)
        if in_cells:
            index.nprobe = 6
        nearest = index.search(places, k + 1)[1][:, 1:].ravel()
        similar = csr_array((np.full(size * k, 2 / k), nearest, np.arange(size + 1) * k), shape=(size, size))
        joined = triu(links + similar + similar.T, 1, format="coo")
        network = igraph.Graph(size, zip(joined.row.tolist(), joined.col.tolist(), strict=True))
        return list(network.community_leiden("modularity", weights=joined.data.tolist()).membership)

    return Lap(run, partial(_nmi, graph))


def _eva(load: Callable[[], pm.Graph]) -> Lap:
    """Louvain with the purity of categories, which cdlib offers."""
    import networkx as nx
    from Eva import eva_best_partition

    graph = load()
    network = nx.from_scipy_sparse_array(graph.adjacency(directed=False))
    nx.set_node_attributes(network, dict(enumerate(graph.nodes().drop("node", "truth").fill_null("none").to_dicts())))
    return Lap(
        lambda: eva_best_partition(network, alpha=0.5)[0], lambda found: _nmi(graph, [found[node] for node in network])
    )


def _patchy() -> pm.Graph:
    from tests.attributed.planted import patchy

    graph, groups, *_ = patchy(size=500)
    nodes = graph.nodes().with_columns(truth=groups)
    return pm.load(":memory:", edges=graph.edges().select("source", "target"), nodes=nodes)


def _race(name: str, load: Callable[[], pm.Graph], peer: str, ready: Callable[..., Lap]) -> Race:
    peers = {peer: partial(ready, load)}
    return Race("`attributed_leiden`", name, partial(_ours, load), peers, scored("NMI"), patience=30)


_RECIPE = "scikit-learn, faiss, igraph"

RACES = [
    _race("Docs100k", partial(documents, 100_000, 9, degree=10), _RECIPE, _recipe),
    _race("facebook-pages", lambda: pages(public_data()), _RECIPE, _recipe),
    _race("cora", lambda: load_cora(":memory:", public_data()), _RECIPE, _recipe),
    _race("Patchy2k", _patchy, "EVA", _eva),
]
