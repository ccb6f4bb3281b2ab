"""Walktrap and Girvan-Newman."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import block_diag
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

import plexmine as pm
from plexmine.communities import walk_products, walktrap
from plexmine.communities.walktrap import walktrap_merges
from tests.communities.partition_inputs import (
    assortative,
    graph_from,
    groups_of,
    igraph_from,
    karate,
    labels_of,
    matrix_from,
    planted,
    random_matrix,
)


@given(st.integers(0, 10_000), st.integers(1, 5), st.sampled_from([0.07, 0.3]), st.booleans())
def test_every_walktrap_merge_is_the_cheapest_by_brute_force(seed, steps, density, weighted):
    matrix = random_matrix(22, density, seed, weighted=weighted)
    links = matrix.toarray()
    degree = (links > 0).sum(axis=1)
    looped = links + np.diag(np.where(degree, links.sum(axis=1) / np.maximum(degree, 1), 1))
    strength = looped.sum(axis=1)
    points = np.linalg.matrix_power(looped / strength[:, None], steps) / np.sqrt(strength)
    labels = np.arange(22)

    def costs():
        def spread(members):
            return np.square(points[members] - points[members].mean(axis=0)).sum()

        return {
            (a, b): spread((labels == a) | (labels == b)) - spread(labels == a) - spread(labels == b)
            for a, b in combinations(np.unique(labels), 2)
            if links[labels == a][:, labels == b].any()
        }

    for pair in walktrap_merges(matrix, steps):
        first, second = sorted(labels[pair])
        now = costs()
        assert now[first, second] == pytest.approx(min(now.values()), abs=1e-13)
        labels[labels == second] = first
    assert costs() == {}


@pytest.mark.parametrize("density", [0.004, 0.03])
def test_walktrap_merges_alike_when_few_rows_can_be_kept(monkeypatch, density):
    matrix = random_matrix(900, density, 1)
    plenty = walktrap_merges(matrix, 4)
    monkeypatch.setattr(walk_products, "MOST_BYTES", 0)
    assert np.sort(walktrap_merges(matrix, 4)).tolist() == np.sort(plenty).tolist()


def test_walktrap_merges_alike_when_components_are_taken_one_by_one(monkeypatch):
    parts = [random_matrix(size, 0.3, size) * size**2 for size in range(8, 30)]
    order = np.random.default_rng(0).permutation(sum(range(8, 30)))
    matrix = block_diag(parts, format="csr")[order][:, order]
    together = walktrap_merges(matrix, 2)
    monkeypatch.setattr(walktrap, "_LEAST_BLOCK", 15)
    labels = np.tile(np.arange(len(order)), (2, 1))
    for pairs in zip(together, walktrap_merges(matrix, 2), strict=True):
        for side, pair in zip(labels, pairs, strict=True):
            side[side == side[pair].max()] = side[pair].min()
        assert (labels[0] == labels[1]).all()


def test_walktrap_is_close_to_igraphs():
    matrix, _ = planted(assortative(6, 0.25, 0.025), 50, 1)
    theirs, found = igraph_from(matrix).community_walktrap().as_clustering(), pm.walktrap(graph_from(matrix))
    assert found.summary["modularity"] == pytest.approx(theirs.modularity, abs=0.005)
    assert normalized_mutual_info_score(theirs.membership, labels_of(found)) > 0.95


def test_girvan_newman_gives_the_published_figures_on_the_karate_club():
    found = pm.girvan_newman(graph_from(karate()))
    club = [name == "Mr. Hi" and node != 8 for node, name in nx.karate_club_graph().nodes(data="club")]
    assert (found.summary["communities"], round(found.summary["modularity"], 3)) == (5, 0.401)
    assert round(normalized_mutual_info_score(club, labels_of(found)), 2) == 0.58
    assert round(adjusted_rand_score(club, labels_of(found)), 2) == 0.47


@pytest.mark.parametrize("seed", range(4))
def test_girvan_newman_splits_as_networkx_does(seed):
    matrix = random_matrix(24, 0.12, seed)
    peer, graph = nx.from_scipy_sparse_array(matrix), graph_from(matrix)

    def busiest(rest):
        loads = nx.edge_betweenness_centrality(rest, normalized=False)
        return max(loads, key=lambda edge: loads[edge] / matrix[edge])

    levels = dict(pm.girvan_newman(graph)["levels"].select("communities", "modularity").rows())
    for groups in list(nx.community.girvan_newman(peer, busiest))[:-1]:
        assert levels[len(groups)] == pytest.approx(nx.community.modularity(peer, groups))
        if len(groups) % 4 == 0:
            assert groups_of(labels_of(pm.girvan_newman(graph, communities=len(groups)))) == set(map(frozenset, groups))


@pytest.mark.parametrize("method", [pm.walktrap, pm.girvan_newman])
def test_the_levels_rebuild_the_hierarchy_and_the_best_is_returned(method):
    matrix = random_matrix(30, 0.1, 5)
    found, peer, labels = method(graph_from(matrix)), igraph_from(matrix), np.arange(30)
    for count, quality, first, second in found["levels"].reverse().rows():
        labels[labels == labels[int(first)]] = labels[int(second)]
        assert (len(set(labels)), peer.modularity(labels, "weight")) == (count, pytest.approx(quality))
    assert found.summary["modularity"] == pytest.approx(found["levels"]["modularity"].max())


@pytest.mark.parametrize("method", [pm.walktrap, pm.girvan_newman])
def test_components_are_never_joined(method, capsys):
    graph = graph_from(matrix_from(nx.disjoint_union_all([nx.path_graph(4)] * 3)))
    assert groups_of(labels_of(method(graph, communities=2))) == groups_of(np.arange(12) // 4)
    assert "3 components" in capsys.readouterr().err


@pytest.mark.parametrize("method", [pm.walktrap, pm.girvan_newman])
def test_one_large_component_is_refused_and_many_small_ones_are_not(method, monkeypatch):
    monkeypatch.setenv("PLEXMINE_HOURS", "0.00001")
    with pytest.raises(pm.PlexmineError, match=r"would take one core about .* Use leiden"):
        method(graph_from(matrix_from(nx.cycle_graph(3000))))
    assert method(graph_from(block_diag([matrix_from(nx.cycle_graph(3))] * 1000))).summary["communities"] == 1000


def test_girvan_newman_counts_the_nodes_of_a_sparse_graph_in_its_estimate(monkeypatch):
    monkeypatch.setenv("PLEXMINE_HOURS", "0.01")  # half of what this graph takes
    with pytest.raises(pm.PlexmineError, match="would take one core"):
        pm.girvan_newman(graph_from(matrix_from(nx.gnm_random_graph(2000, 4000, seed=1))))
