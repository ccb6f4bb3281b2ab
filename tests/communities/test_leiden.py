import random

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plexmine as pm
from benchmarks.inputs.real_networks import NETWORKS, load_network
from benchmarks.studies.communities import igraph_of
from plexmine.communities.moving import move_nodes
from plexmine.communities.multilevel import _meet, leiden_hierarchy, louvain_hierarchy
from plexmine.communities.objective import Objective
from plexmine.communities.partition import modularity
from plexmine.communities.rows import Rows, Tallies
from tests.communities.partition_inputs import (
    all_connected,
    all_partitions,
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

seeds = st.integers(0, 10_000)


@given(seeds, st.booleans(), st.sampled_from([0.3, 1, 2.5]))
def test_modularity_equals_igraphs(seed, directed, resolution):
    matrix, labels = random_matrix(30, 0.15, seed, directed), np.random.default_rng(seed).integers(0, 5, 30)
    expected = igraph_from(matrix, directed).modularity(labels, "weight", resolution)
    for names in (labels, labels * 1000 - 7):
        assert modularity(matrix, names, resolution=resolution, directed=directed) == pytest.approx(expected)


@pytest.mark.parametrize("directed", [False, True])
def test_leiden_finds_the_optimum_of_small_graphs(directed):
    partitions = np.array(list(all_partitions(8)))
    together = partitions[:, :, None] == partitions[:, None, :]
    for seed in range(10):
        matrix = random_matrix(8, 0.4, seed, directed)
        shares = matrix.toarray() / matrix.sum()
        best = (together * (shares - np.outer(shares.sum(1), shares.sum(0)))).sum(axis=(1, 2)).max()
        assert leiden_hierarchy(Objective.modularity(matrix, directed=directed)).quality == pytest.approx(best)


def test_leiden_finds_the_known_optimum_of_the_karate_club():
    graph = graph_from(karate())
    for seed in range(5):
        found = pm.leiden(graph, seed=seed).summary
        assert (found["communities"], round(found["modularity"], 4)) == (4, 0.4198)


@given(seeds, st.booleans(), st.sampled_from([0.2, 1, 4]), st.sampled_from([1, 2]))
def test_leidens_communities_are_connected_and_no_two_gain_by_merging(seed, directed, resolution, starts):
    matrix = random_matrix(150, 0.02, seed, directed, weighted=seed % 2)
    objective = Objective.modularity(matrix, resolution=resolution, directed=directed)
    labels = leiden_hierarchy(objective, seed=seed, starts=starts, iterations=1).labels
    assert all_connected(matrix, labels)
    members = np.eye(labels.max() + 1)[labels]
    shares = members.T @ (matrix @ members) / matrix.sum()
    gains = shares - resolution * np.outer(shares.sum(1), shares.sum(0))
    assert np.triu(gains + gains.T, 1).max() < 1e-9


@given(seeds, st.integers(1, 4))
def test_core_groups_are_the_nodes_that_no_run_parts(seed, runs):
    partitions = np.random.default_rng(seed).integers(0, 4, (runs, 60), np.uint32)
    cores, count = _meet(Rows.of(random_matrix(60, 0.05, seed)), partitions)
    assert groups_of(cores) == groups_of(np.unique(partitions, axis=1, return_inverse=True)[1])
    assert set(cores) == set(range(count))


@given(seeds, st.sampled_from([1e-9, 1, 1e9]))
def test_one_round_of_moves_mends_every_misplaced_node_at_any_scale(seed, scale):
    matrix, truth = planted(assortative(3, 0.7, 0.02), 20, seed)
    objective, labels = Objective.modularity(matrix * scale), truth.astype(np.uint32)
    labels[::6] = (labels[::6] + 1) % 3
    before = objective.quality(labels)
    gain = move_nodes(objective, labels, np.arange(60, dtype=np.uint32), Tallies(60), lambda: None)
    assert groups_of(labels) == groups_of(truth)
    assert gain == pytest.approx(objective.quality(labels) - before)


def test_leiden_mends_a_disconnected_start():
    matrix = matrix_from(nx.disjoint_union_all([nx.complete_graph(4)] * 40))
    found = leiden_hierarchy(Objective.modularity(matrix), initial=np.arange(160) // 8, iterations=1)
    assert groups_of(found.labels) == groups_of(np.arange(160) // 4)


def test_further_iterations_never_lose():
    objective = Objective.modularity(random_matrix(300, 0.02, 1))
    qualities = [leiden_hierarchy(objective, starts=1, iterations=count).quality for count in range(1, 6)]
    assert qualities == sorted(qualities)
    assert qualities[-1] > qualities[0]


def test_louvain_is_as_good_as_igraphs():
    matrix = random_matrix(400, 0.015, 2)
    ours = [louvain_hierarchy(Objective.modularity(matrix), seed=seed).quality for seed in range(20)]
    random.seed(0)
    theirs = [igraph_from(matrix).community_multilevel("weight").modularity for _ in range(20)]
    assert np.mean(ours) > np.mean(theirs) - 0.003


@pytest.mark.parametrize("method", [pm.leiden, pm.louvain])
@pytest.mark.parametrize("directed", [False, True])
def test_levels_are_nested_and_have_their_modularity(method, directed):
    matrix = random_matrix(200, 0.02, 3, directed)
    found, peer = method(graph_from(matrix, directed), resolution=1.5), igraph_from(matrix, directed)
    levels = found["hierarchy"].drop("node")
    assert levels.width == found["levels"].height > 1
    for column, (_, count, quality) in zip(levels, found["levels"].rows(), strict=True):
        assert (column.n_unique(), peer.modularity(column, "weight", 1.5)) == (count, pytest.approx(quality))
    assert levels.n_unique() == levels["level_1"].n_unique()
    assert found["levels"]["modularity"].is_sorted()
    assert levels[:, -1].to_list() == labels_of(found).tolist()
    assert found.summary["modularity"] == found["levels"]["modularity"][-1]


@pytest.mark.parametrize("method", [pm.leiden, pm.louvain])
def test_resolution_parts_the_cliques_that_modularity_joins(method):
    graph = graph_from(matrix_from(nx.ring_of_cliques(30, 5)))
    assert method(graph).summary["communities"] < 20
    assert groups_of(labels_of(method(graph, resolution=2))) == groups_of(np.arange(150) // 5)
    assert method(graph, resolution=1e-9).summary["communities"] == 1
    assert method(graph, resolution=1e9).summary["communities"] == 150


def test_direction_can_be_ignored():
    matrix = random_matrix(60, 0.08, 4, directed=True)
    found = pm.leiden(graph_from(matrix, True), directed=False)
    assert found.table.equals(pm.leiden(graph_from(matrix + matrix.T)).table)
    assert "Direction was ignored." in found.notes


@pytest.mark.parametrize("name", NETWORKS)
def test_leiden_is_within_two_thousandths_of_igraphs_on_real_graphs(data, name):
    graph = load_network(name, data)
    for directed in {False, graph.directed}:
        matrix, found = graph.adjacency(directed=directed), pm.leiden(graph, directed=directed)
        peer, weights = igraph_of(matrix, directed)
        random.seed(0)
        theirs = [peer.modularity(peer.community_leiden("modularity", weights), weights) for _ in range(3)]
        assert found.summary["modularity"] == pytest.approx(peer.modularity(labels_of(found), weights))
        assert found.summary["modularity"] > max(theirs) - 0.002
        assert all_connected(matrix, labels_of(found))
