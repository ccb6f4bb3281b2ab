from collections import Counter
from itertools import permutations, product
from math import log

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

import plexmine as pm
from tests.multiplex.layered import by_state, jaccard, layered, multiplex

KINDS_AND_MODES = [("undirected", "all"), ("many", "all"), ("mixed", "all"), ("mixed", "in"), ("mixed", "out")]


@pytest.mark.parametrize(("kind", "mode"), KINDS_AND_MODES)
def test_degrees(kind, mode):
    (graph, nodes, layers), around = layered(kind), layered(kind).neighbours(mode)
    found = pm.multiplex_degree(graph, mode=mode)
    rows, count = found.table.rows_by_key("node", unique=True), len(layers)
    in_layers = {row[:2]: row[2:] for row in found["layers"].rows()}
    assert list(in_layers) == [(node, name) for node in nodes for name in layers if node in layers[name]]
    for node in nodes:
        own = {name: around[name][node] for name in layers if node in layers[name]}
        degrees = {name: layers[name].degree(node) if mode == "all" else len(own[name]) for name in own}
        every, total = [degrees.get(name, 0) for name in layers], sum(degrees.values())
        union = set().union(*own.values())
        if not total:
            assert rows[node] == (0, 0, 0, None, None, None, None)
            continue
        participation = count / (count - 1) * (1 - sum((each / total) ** 2 for each in every))
        spread = stats.entropy(every), participation, np.std(every), 1 - len(union) / total
        assert rows[node] == pytest.approx((total, len(union), np.count_nonzero(every), *spread))
        for name in own:
            only = own[name].difference(*(each for other, each in own.items() if other != name))
            assert in_layers[node, name] == (degrees[name], len(own[name]) / len(union), len(only) / len(union))


@pytest.mark.parametrize(("kind", "mode"), KINDS_AND_MODES)
def test_neighbours(kind, mode):
    (graph, nodes, _), around = layered(kind), layered(kind).neighbours(mode)
    union = {node: Counter(other for layer in around.values() for other in layer[node]) for node in nodes}
    rows = [(node, other, union[node][other]) for node in nodes for other in sorted(union[node])]
    assert pm.multiplex_neighbours(graph, mode=mode).table.rows() == rows
    scored = [(*row, jaccard(set(union[row[0]]), set(union[row[1]]))) for row in rows if row[0] in nodes[2:6]]
    found = pm.multiplex_neighbours(graph, method="jaccard", threshold=0.25, nodes=nodes[2:6], mode=mode)
    assert found.table.rows() == [row for row in scored if row[3] >= 0.25] != []


def test_intersection_and_a_link_in_no_triangle():
    graph = multiplex([("a", "b", "x"), ("b", "c", "x"), ("a", "c", "y"), ("c", "d", "x"), ("c", "d", "y")])
    assert pm.multiplex_neighbours(graph, nodes=["a"]).table["target"].to_list() == ["b", "c"]
    assert pm.multiplex_neighbours(graph, method="intersection").table.rows() == [("c", "d", 2), ("d", "c", 2)]
    for threshold, kept in ((0, True), (1e-9, False)):
        assert ("d" in pm.multiplex_neighbours(graph, method="jaccard", threshold=threshold).table["target"]) == kept
    with pytest.raises(pm.PlexmineError, match="method='jaccard'"):
        pm.multiplex_neighbours(graph, threshold=0.5)


@pytest.mark.parametrize(("kind", "omega"), [("undirected", 1), ("undirected", 3), ("mixed", 0.5), ("many", 1)])
def test_clustering_against_walks_on_dense_layers(kind, omega):
    (graph, nodes, layers), around = layered(kind), layered(kind).neighbours("all")
    links = np.array([[[b in around[name][a] for b in nodes] for a in nodes] for name in layers], float)
    kinds = np.array([len(set(each)) for each in product(range(len(layers)), repeat=3)]).reshape([len(layers)] * 3)
    anywhere = np.broadcast_to(1 - np.eye(len(nodes)), links.shape)
    walks = [np.einsum("aij,bjk,cki->iabc", links, middle, links, optimize=True) for middle in (links, anywhere)]
    closed, possible = (np.stack([each[:, kinds == kind].sum(axis=1) for kind in (1, 2, 3)], 1) for each in walks)
    weights, found = np.array([1, omega**2, omega**3]), pm.multiplex_clustering(graph, omega=omega)
    expected = np.c_[closed @ weights, closed] / np.maximum(np.c_[possible @ weights, possible], 1e-9)
    assert found.table.sort("node").drop("node").to_numpy() == pytest.approx(expected)
    assert found.summary["transitivity"] == pytest.approx((closed @ weights).sum() / (possible @ weights).sum())
    assert found.summary["triangles_in_three_layers"] == closed[:, 2].sum() / 6 > 0


@pytest.mark.parametrize("method", ["jaccard", "adamic_adar", "common_neighbours"])
@pytest.mark.parametrize(("kind", "mode"), [("undirected", "all"), ("mixed", "in")])
def test_similarity_and_the_layers_behind_it(kind, mode, method):
    (graph, nodes, layers), around = layered(kind), layered(kind).neighbours(mode)
    own = {node: {(name, other) for name in layers for other in around[name][node]} for node in nodes}
    holders = Counter(contact for contacts in own.values() for contact in contacts)

    def worth(contacts):
        return sum(1 / log(holders[each]) if method == "adamic_adar" else 1 for each in contacts)

    def score(one, other):
        return jaccard(one, other) if method == "jaccard" else worth(one & other)

    pairs = pl.DataFrame(list(permutations(nodes, 2)), ["source", "target"], orient="row")
    found, explained = pm.multiplex_similarity(graph, method=method, pairs=pairs, mode=mode), {}
    assert found.table["similarity"].to_list() == pytest.approx([score(own[a], own[b]) for a, b in pairs.rows()])
    for (a, b), name in product(pairs.rows(), layers):
        one, other = ({each for each in own[node] if each[0] == name} for node in (a, b))
        if one & other:
            explained[a, b, name] = pytest.approx((score(one, other), worth(one & other) / worth(own[a] & own[b])))
    assert {row[:3]: row[3:] for row in found["layers"].rows()} == explained
    ranked = found.table.filter(pl.col("similarity") > 0).sort("source", -pl.col("similarity"), "target")
    best = pm.multiplex_similarity(graph, method=method, k=2, mode=mode).table
    assert_frame_equal(best, ranked.group_by("source", maintain_order=True).head(2))


def test_roles_mean_the_same_in_every_layer():
    stars = [(centre, f"p{leaf}", name) for centre, name in (("a", "x"), ("b", "y")) for leaf in range(8)]
    cliques = [(*pair, name) for name, group in (("x", "bcdef"), ("y", "aghij")) for pair in permutations(group, 2)]
    found = pm.multiplex_roles(multiplex(stars + cliques), roles=3)
    role = by_state(found.table, "role")
    centre, member, leaf = role["a", "x"], role["a", "y"], role["p0", "x"]
    assert (role["b", "y"], role["b", "x"], role["p3", "y"]) == (centre, member, leaf)
    meanings = found["roles"].rows_by_key("role", named=True, unique=True)
    assert [meanings[each]["description"].split(":")[0] for each in (centre, member)] == [
        "star centre",
        "clique member",
    ]
    assert all(role[each["example"], each["example_layer"]] == number for number, each in meanings.items())
    assert found["nodes"].filter(roles=2)["node"].to_list() == ["a", "b"]
    assert found["layers"].filter(layer="x")["nodes"].to_list() == [8, 5, 1]
    combinations = {row[:2]: row[2] for row in found["combinations"].rows()}
    assert combinations == {(leaf, leaf): 16, (centre, member): 2, (member, centre): 2}
