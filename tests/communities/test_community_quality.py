import math

import duckdb
import igraph
import networkx as nx
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import plexmine as pm
from plexmine.communities.evaluation.quality import quality_table
from tests.communities.covers import cover_frame
from tests.support.graphs import from_networkx, graph_of


def random_weighted(seed, size=24):
    network, random = nx.gnp_random_graph(size, 0.15, seed), np.random.default_rng(seed)
    nx.set_edge_attributes(network, {edge: random.uniform(0.01, 9) for edge in network.edges}, "weight")
    return network, random


def test_mr_his_club_has_the_known_values():
    karate = nx.karate_club_graph()
    club = pl.DataFrame({"node": list(karate), "club": [karate.nodes[node]["club"] for node in karate]})
    row = pm.community_quality(graph_of(karate.edges, club), partition="club").table.row(0, named=True)
    assert row.pop("community") == "Mr. Hi"
    assert row == pytest.approx(
        {
            "size": 17,
            "edges": 35,
            "inner_weight": 35,
            "cut_weight": 11,
            "density": 35 / 136,
            "conductance": 1 - 0.864198,
            "local_modularity": 0.179117,
            "modularity_share": 0.179117,
            "segregation": 0.726244,
            "inverse_odf": 0.899592,
            "r": 27 / 38,
            "m": 35 / 11,
            "l": 70 / 17 / (11 / 6),
        },
        abs=1e-6,
    )


@pytest.mark.parametrize("seed", range(3))
def test_modularity_is_igraphs(seed):
    network, random = random_weighted(seed)
    labels = random.integers(0, 4, len(network))
    partition = cover_frame([np.flatnonzero(labels == label) for label in range(4)])
    graph, peer = from_networkx(network, "weight"), igraph.Graph.from_networkx(network)
    for view, weights in ((graph, "weight"), (graph.view(weights="none"), None)):
        found = pm.community_quality(view, partition=partition)
        assert found.summary["modularity"] == pytest.approx(peer.modularity(labels, weights), abs=1e-12)
    assert_frame_equal(quality_table(graph.adjacency(weighted=False), labels), found.table)


@pytest.mark.parametrize("seed", range(3))
def test_covers_equal_the_definitions(seed):
    network, random = random_weighted(seed)
    groups = [set(nx.ego_graph(network, node, 2)) for node in random.choice(24, 4, replace=False).tolist()]
    found = pm.community_quality(from_networkx(network, "weight"), partition=cover_frame(groups))
    matrix = nx.to_numpy_array(network)
    strength, total = matrix.sum(axis=1), matrix.sum()
    inside = np.array([[node in group for group in groups] for node in network])
    belonging = inside / np.maximum(inside.sum(axis=1, keepdims=True), 1)
    shares = np.diag(belonging.T @ (matrix - np.outer(strength, strength) / total) @ belonging) / total
    assert found.summary["modularity"] == pytest.approx(shares.sum())
    assert found.summary["overlapping"] == (inside.sum(axis=1) > 1).sum()
    for row in found.table.filter(pl.col("cut_weight") > 0).iter_rows(named=True):
        group = groups[row["community"]]
        cut, inner = nx.cut_size(network, group, weight="weight"), network.subgraph(group).size("weight")
        boundary = {node for node in group if set(network[node]) - group}
        touching = sum(weight for *_, weight in network.edges(boundary, "weight"))
        assert row["density"] == pytest.approx(nx.density(network.subgraph(group)))
        assert row["conductance"] == pytest.approx(cut / nx.volume(network, group, "weight"))
        assert row["modularity_share"] == pytest.approx(shares[row["community"]])
        assert row["r"] == pytest.approx(1 - cut / touching)
        assert row["l"] == pytest.approx(2 * inner / len(group) * len(boundary) / cut)


@pytest.mark.parametrize("quality", ["modularity", "segregation", "inverse_odf", "inverse_conductance"])
def test_it_agrees_with_comodo(demo, quality):
    graph = demo.view(weights="none")
    described = pm.comodo(graph, quality=quality, k=5)
    table = pm.community_quality(graph, partition=described).table.sort("community")
    table = table.with_columns(modularity="local_modularity", inverse_conductance=1 - pl.col("conductance"))
    assert table[quality].to_list() == pytest.approx(described.table["quality"].to_list())


def test_whole_components_and_lone_nodes():
    graph = graph_of([(0, 1), (1, 2), (3, 4)], range(7))
    found = pm.community_quality(graph, partition=cover_frame([[0, 1, 2], [5], [3]]))
    rows = found.table.select("community", "density", "conductance", "r", "m", "l").rows()
    assert rows == [(0, 2 / 3, 0, 1, math.inf, math.inf), (1, None, None, None, None, None), (2, None, 1, 0, 0, 0)]
    assert (found.summary["unplaced"], found.summary["mean_m"]) == (2, 0)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_unit_of_the_weights_does_not_matter(scale):
    edges, partition = [(0, 1, 3), (1, 2, 1), (2, 3, 2)], cover_frame([[0, 1], [2, 3]])
    plain, scaled = (graph_of([(a, b, weight * by) for a, b, weight in edges]) for by in (1.0, scale))
    expected = pm.community_quality(plain, partition=partition).summary
    assert pm.community_quality(scaled, partition=partition).summary == pytest.approx(expected)


def test_a_bare_client_reads_attributes_tags_and_saved_results(tmp_path):
    network, random = random_weighted(5)
    tags = [[tag for tag in "abc" if random.random() < 0.6] for _ in network]
    nodes = {"node": list(network), 'it\'s "odd"': random.integers(0, 3, 24), "tags": tags}
    graph = graph_of(network.edges(data="weight"), nodes, path=tmp_path / "g.duckdb")
    pm.louvain(graph).save("found")
    for name in ('it\'s "odd"', "tags", "found"):
        expected = pm.community_quality(graph, partition=name).table
        with duckdb.connect(tmp_path / "g.duckdb", read_only=True) as bare:
            call = "FROM community_quality(partition := '{}')".format(name.replace("'", "''"))
            assert_frame_equal(bare.sql(call).pl(), expected)
