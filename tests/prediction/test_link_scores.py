from collections import defaultdict

import networkx as nx
import numpy as np
import polars as pl
import pytest

import plexmine as pm
from plexmine.prediction.links.features import mean_and_entropy
from tests.prediction.tastes import pairs_of, ratings


@pytest.fixture(scope="module")
def network():
    network, random = nx.powerlaw_cluster_graph(45, 2, 0.5, seed=3), np.random.default_rng(0)
    network.add_edges_from([(45, 46), (46, 47)])
    for _, _, values in network.edges(data=True):
        values["weight"] = random.uniform(0.5, 3)
    for _, values in network.nodes(data=True):
        values["tags"] = [tag for tag in "abcdef" if random.random() < 0.4]
    return nx.relabel_nodes(network, "{:02}".format)


@pytest.fixture(scope="module")
def graph(network):
    edges = pl.DataFrame(list(network.edges(data="weight")), ["source", "target", "weight"], orient="row")
    nodes = pl.DataFrame({"node": list(network), "tags": [tags for _, tags in network.nodes(data="tags")]})
    return pm.load(":memory:", edges=edges, nodes=nodes)


def flow_from(network, source, length=5):
    scores, front, seen = defaultdict(float), {source: 1.0}, {source}
    for _ in range(length):
        arrived = defaultdict(float)
        for node, amount in front.items():
            for other, values in network[node].items():
                arrived[other] += amount * values["weight"] / network.degree(node, "weight")
        for node, amount in arrived.items():
            scores[node] += amount
        front = {node: amount for node, amount in arrived.items() if node not in seen}
        seen.update(front)
    return scores


def reference(network, method):
    peers = {
        "jaccard": nx.jaccard_coefficient,
        "adamic_adar": nx.adamic_adar_index,
        "resource_allocation": nx.resource_allocation_index,
        "preferential_attachment": nx.preferential_attachment,
    }
    pairs = sorted(tuple(sorted(pair)) for pair in nx.non_edges(network))
    if method in peers:
        return {(u, v): score for u, v, score in peers[method](network, pairs)}
    if method == "common_neighbours":
        return {pair: len(nx.common_neighbors(network, *pair)) for pair in pairs}
    if method == "katz":
        matrix = nx.to_numpy_array(network, sorted(network), weight=None)
        walks = np.linalg.inv(np.eye(len(matrix)) - 0.5 / np.linalg.eigvalsh(matrix)[-1] * matrix)
        return {(u, v): walks[int(u), int(v)] for u, v in pairs}
    if method == "rooted_pagerank":
        ranks = {
            u: nx.pagerank(network, personalization={u: 1}, tol=1e-13, max_iter=999, nstart={u: 1}) for u in network
        }
        return {(u, v): ranks[u][v] + ranks[v][u] for u, v in pairs}
    if method == "propflow":
        flows = {u: flow_from(network, u) for u in network}
        return {(u, v): max(flows[u][v], flows[v][u]) for u, v in pairs}
    tags = {node: set(own) for node, own in network.nodes(data="tags")}
    return {(u, v): len(tags[u] & tags[v]) / np.sqrt(len(tags[u]) * len(tags[v]) or 1) for u, v in pairs}


@pytest.mark.parametrize(
    "method",
    [
        "common_neighbours",
        "jaccard",
        "adamic_adar",
        "resource_allocation",
        "preferential_attachment",
        "katz",
        "rooted_pagerank",
        "propflow",
        "attributes",
    ],
)
def test_scores_equal_networkx_or_their_definition(network, graph, method):
    expected = reference(network, method)

    def near(values):
        return pytest.approx(list(values), rel=1e-5, abs=2e-7)

    given = pm.predict_links(graph, method=method, pairs=pairs_of(*expected)).table
    assert given["score"].to_list() == near(expected.values())
    for k in (7, 5000):
        best = pm.predict_links(graph, method=method, k=k).table
        assert best["score"].to_list() == near(sorted(filter(None, expected.values()), reverse=True)[:k])
        assert best["score"].to_list() == near(expected[pair] for pair in best["source", "target"].rows())
    each = pm.predict_links(graph, method=method, k=3, per_node=True).table
    for node in network:
        own = flow_from(network, node) if method == "propflow" else None
        scores = [own[v if u == node else u] if own else s for (u, v), s in expected.items() if node in (u, v)]
        assert each.filter(source=node)["score"].to_list() == near(sorted(filter(None, scores), reverse=True)[:3])


def test_a_short_katz_counts_paths(network, graph):
    matrix = nx.to_numpy_array(network, sorted(network), weight=None)
    scaled = 0.2 * matrix / np.linalg.eigvalsh(matrix)[-1]
    expected = scaled @ scaled + scaled @ scaled @ scaled
    for source, target, score, _ in pm.predict_links(graph, method="katz", damping=0.2, max_length=3).table.rows():
        assert score == pytest.approx(expected[int(source), int(target)])


@pytest.mark.parametrize("length", [2, 3, 4])
@pytest.mark.parametrize("method", ["rooted_pagerank", "propflow"])
def test_walks_through_a_hub_equal_their_definition(method, length):
    network, random = nx.gnm_random_graph(600, 400, seed=1), np.random.default_rng(0)
    network.add_edges_from((0, node) for node in range(1, 500))
    nx.set_edge_attributes(network, {edge: random.uniform(0.5, 3) for edge in network.edges}, "weight")
    edges = pl.DataFrame(list(network.edges(data="weight")), ["source", "target", "weight"], orient="row")
    nodes = [node for node in network if network.degree(node)]
    pairs = random.permutation(nodes)[:120].reshape(-1, 2).tolist()
    if method == "propflow":
        expected = [max(flow_from(network, u, length)[v], flow_from(network, v, length)[u]) for u, v in pairs]
    else:
        matrix = nx.to_numpy_array(network, range(600))
        step = 0.85 * matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1e-9)
        visits = 0.15 * sum(np.linalg.matrix_power(step, power) for power in range(1, length + 1))
        expected = [visits[u, v] + visits[v, u] for u, v in pairs]
    asked = pairs_of(*((str(u), str(v)) for u, v in pairs))
    found = pm.predict_links(pm.load(":memory:", edges=edges), method=method, max_length=length, pairs=asked)
    assert found.table["score"].to_list() == pytest.approx(expected, rel=1e-5)


def test_mean_and_entropy_over_layers():
    assert np.ravel(mean_and_entropy(np.array([[2.0, 0], [2, 0], [0, 0]]))) == pytest.approx([4 / 3, 0, np.log(2), 0])


def test_reasons_name_neighbours_layers_and_attributes():
    rows = [*((end, middle, "lunch") for end in "ab" for middle in "wxyz"), ("b", "a", "work"), ("w", "c", "lunch")]
    edges = pl.DataFrame(rows, ["source", "target", "layer"], orient="row")
    nodes = pl.DataFrame({"node": list("abcwxyz"), "office": ["Oslo"] * 2 + ["Rome"] * 5})
    graph, pairs = pm.load(":memory:", edges=edges, nodes=nodes), pairs_of(("a", "b"), ("c", "a"), ("c", "x"))
    assert pm.predict_links(graph, method="jaccard", layer="lunch", pairs=pairs).table["reason"].to_list() == [
        "4 shared neighbours (x, y, z, …); linked in work; in common: office = Oslo",
        "1 shared neighbour (w)",
        "they have 1 and 2 neighbours; in common: office = Rome",
    ]


@pytest.mark.parametrize("method", ["tree", "katz", "preferential_attachment"])
def test_two_modes_are_linked_across(method):
    edges = ratings(0, density=0.1).drop("weight")
    graph = pm.load(":memory:", edges=edges, source_kind="user", target_kind="film")
    found = pm.predict_links(graph, method=method, k=200).table
    assert {(source[:4], target[:4]) for source, target, *_ in found.rows()} == {("user", "film")}
    assert found.join(graph.edges(), ["source", "target"], "anti").height == 200
    with pytest.raises(pm.PlexmineError, match="share no neighbours"):
        pm.predict_links(graph, method="jaccard")
