from functools import partial

import igraph
import numpy as np
import pytest
from numpy.testing import assert_allclose

import plexmine as pm
from benchmarks.inputs.networks import planted_network
from benchmarks.inputs.real_networks import load_network
from plexmine.proximity.walks.parts import nesting_of
from tests.proximity.dense import as_matrix, graph_from, random_matrix, walk_scores
from tests.support.graphs import graph_of

SIZE = 40
FORMS = [("walk", False), ("walk", True), ("symmetric", False), ("penalised", False)]


def walked(graph, **options):
    return as_matrix(pm.random_walk_with_restart(graph, **options).table, (graph.node_count,) * 2)


@pytest.fixture(scope="module")
def planted():
    return pm.load(":memory:", edges=planted_network(3000, degree=10)[0])


@pytest.mark.parametrize(("normalisation", "directed"), FORMS)
def test_exact_walks_and_complete_indexes_solve_the_linear_system(normalisation, directed):
    # It has isolated nodes, several components and, with direction, dead ends.
    matrix = random_matrix(SIZE, 0.05, 3, directed=directed)
    graph, expected = graph_from(matrix, directed=directed), walk_scores(matrix, 0.9, normalisation)
    for options in [
        {},
        {"method": "b_lin", "part_size": SIZE, "rank": 1, "drop": 0, "exact_steps": 0},
        {"method": "b_lin", "part_size": 5, "rank": SIZE, "drop": 0, "exact_steps": 0},
        {"method": "b_lin", "part_size": 5, "rank": SIZE, "drop": 0, "exact_steps": 2},
        {"method": "nb_lin", "rank": SIZE},
    ]:
        assert_allclose(walked(graph, damping=0.9, normalisation=normalisation, **options), expected, atol=1e-9)


@pytest.mark.parametrize("directed", [False, True])
def test_defaults_give_igraphs_personalised_pagerank(directed):
    matrix = random_matrix(SIZE, 0.1, 1, directed=directed)
    peer = igraph.Graph.Weighted_Adjacency(matrix.tolist(), "directed" if directed else "undirected")
    found = walked(graph_from(matrix, directed=directed), queries=[7])
    assert_allclose(found[7], peer.personalized_pagerank(reset_vertices=[7], weights="weight"), atol=1e-10)


def test_nb_lin_keeps_the_leading_eigenvalues_as_the_paper_weighs_them():
    # Three cliques whose other eigenvalues are all -1/9, so three directions are the whole slow part.
    matrix = np.kron(np.eye(3), 1 - np.eye(10)) + np.kron(1 - np.eye(3), np.full((10, 10), 0.01))
    values, vectors = np.linalg.eigh(matrix / matrix.sum(axis=1))
    values, vectors = values[-3:], vectors[:, -3:]
    expected = 0.15 * (np.eye(30) + 0.85 * vectors * (values / (1 - 0.85 * values)) @ vectors.T)
    assert_allclose(walked(graph_from(matrix), method="nb_lin", rank=3, exact_steps=0), expected, atol=1e-10)


def test_rows_follow_the_queries_best_first_and_leave_out_the_unreachable():
    graph = graph_of([("a", "b"), ("b", "c"), ("x", "y")])
    for method in ("exact", "b_lin", "nb_lin"):
        table = pm.random_walk_with_restart(graph, queries=["x", "a", "x"], damping=0.5, method=method, rank=3).table
        assert table.select("query", "node").rows() == [("x", "x"), ("x", "y"), ("a", "a"), ("a", "b"), ("a", "c")]


@pytest.mark.parametrize("method", ["b_lin", "nb_lin"])
def test_an_index_reports_its_true_error_and_its_pruned_search_loses_nothing(planted, method):
    checks = pm.random_walk_with_restart(planted, queries=[planted.node_ids[0]], method=method)["checks"]
    queries = checks["query"].to_list()
    exact, guessed = (pm.random_walk_with_restart(planted, queries=queries, method=each) for each in ("exact", method))
    truth, guess = (as_matrix(each.table, (3000, 3000)) for each in (exact, guessed))
    for query, quality, error in checks.rows():
        row = int(query)
        assert error == pytest.approx(np.abs(truth[row] - guess[row]).sum(), abs=1e-6)
        truth[row, row] = guess[row, row] = 0
        assert quality == pytest.approx(
            truth[row, np.argsort(guess[row])[-20:]].sum() / np.sort(truth[row])[-20:].sum()
        )
    assert guessed.summary["quality"] > 0.9
    first = pm.random_walk_with_restart(planted, queries=queries, method=method, k=5).table
    assert first.equals(guessed.table.group_by("query", maintain_order=True).head(5))


def test_a_poor_index_warns(planted):
    found = pm.random_walk_with_restart(planted, k=1, method="nb_lin", rank=1, exact_steps=0)
    assert found.summary["quality"] < 0.5
    assert any("Raise exact_steps" in note for note in found.notes)


def test_many_queries_get_ten_rows_each(planted):
    found = pm.random_walk_with_restart(planted, method="b_lin")
    assert found.table["query"].value_counts()["count"].max() == 10
    assert found.table["query"].unique(maintain_order=True).equals(planted.node_ids)


@pytest.mark.parametrize("most", [1, 7, 100])
def test_parts_keep_their_limit_and_most_of_their_links(planted, most):
    parts = nesting_of(planted, 0).parts(most)
    assert 1 <= np.bincount(parts).min() <= np.bincount(parts).max() <= most
    sources, targets = planted.adjacency().nonzero()
    assert (parts[sources] == parts[targets]).mean() >= {1: 0, 7: 0.05, 100: 0.35}[most]


def test_refusals():
    graph = graph_of([("a", "b", 1.0), ("b", "c", 2.0)])
    for queries, message in [([], "names no node"), (["z"], "no node 'z'")]:
        with pytest.raises(pm.PlexmineError, match=message):
            pm.random_walk_with_restart(graph, queries=queries)
    for weight, message in [(-1.0, "negative"), (1e200, "Scale the weights")]:
        with pytest.raises(pm.PlexmineError, match=message):
            pm.random_walk_with_restart(graph_of([("a", "b", weight)]))


@pytest.mark.parametrize("name", ["lastfm-asia", "wikispeedia"])
def test_the_index_finds_nine_tenths_on_real_networks(data, name):
    assert pm.random_walk_with_restart(load_network(name, data), method="b_lin").summary["quality"] > 0.9


@pytest.mark.parametrize(("damping", "scale"), [(0.001, 1e-90), (0.999, 1e90), (0.999, 1)])
def test_extreme_damping_and_weights_on_a_long_path(damping, scale):
    matrix = np.diag(np.random.default_rng(0).uniform(0.01, 1, 299), 1)
    matrix += matrix.T
    found = pm.random_walk_with_restart(graph_from(matrix * scale), queries=[100], damping=damping)
    assert found.summary["converged"]
    assert_allclose(as_matrix(found.table, matrix.shape)[100], walk_scores(matrix, damping, "walk")[100], atol=1e-10)


def test_exact_walks_that_would_take_too_long_are_refused(demo, monkeypatch):
    monkeypatch.setenv("PLEXMINE_HOURS", "0")
    with pytest.raises(pm.PlexmineError, match=r"from 300 nodes would take .* method='b_lin'"):
        pm.random_walk_with_restart(demo)


def test_a_weak_index_takes_exact_steps_until_it_is_good(planted):
    ask = partial(pm.random_walk_with_restart, planted, k=3, method="nb_lin", rank=1)
    found = ask()
    steps = found.summary["exact_steps"]
    assert steps > 1
    assert ask(exact_steps=steps - 1).summary["quality"] < 0.9 <= found.summary["quality"]
    assert found.table.equals(ask(exact_steps=steps).table)
