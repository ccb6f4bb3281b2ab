import networkx as nx
import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import block_diag

import plexmine as pm
from tests.proximity.dense import as_matrix, graph_from, random_matrix
from tests.support.graphs import from_networkx, graph_of

METHODS = pytest.mark.parametrize("method", ["exact", "low_rank"])


def even_limit(pairs, mask):
    scores = mask.astype(float)
    for _ in range(4000):
        scores = mask * sum(a @ scores @ b.T + a.T @ scores @ b for a, b in pairs)
        scores /= np.linalg.norm(scores)
    return scores


def similarities(graph, other, **options):
    table = pm.graph_similarity(graph, other=other, **options).table
    return as_matrix(table, (graph.node_count, other.node_count))


@METHODS
def test_five_nodes_against_a_path(method):
    graph = graph_of([(0, 1), (0, 2), (1, 2), (1, 4), (2, 3), (2, 4), (3, 1)], directed=True)
    path = graph_of([(0, 1), (1, 2)], directed=True)
    published = [
        [0.4433, 0.1043, 0],
        [0.2801, 0.3956, 0.0858],
        [0.0858, 0.3956, 0.2801],
        [0.2216, 0.0489, 0.2216],
        [0, 0.1043, 0.4433],
    ]
    assert_allclose(similarities(graph, path, method=method), published, atol=1e-4)
    assert len(pm.graph_similarity(graph, other=path, method=method)) == 15


@METHODS
def test_against_an_arc_it_is_hits(method):
    matrix = random_matrix(30, 0.15, 0, directed=True)
    found = similarities(graph_from(matrix, directed=True), graph_of([(0, 1)], directed=True), method=method)
    for column, expected in zip(found.T, nx.hits(nx.DiGraph(matrix), tol=1e-13), strict=True):
        assert_allclose(column / column.sum(), [expected[node] for node in range(30)], atol=1e-8)


@METHODS
@pytest.mark.parametrize("directed", [(True, True), (True, False), (False, True), (False, False)])
def test_plain_and_coloured_nodes_against_the_dense_iteration(method, directed):
    a, b = (random_matrix(size, 0.3, size, directed=each) for size, each in zip((14, 11), directed, strict=True))
    own, theirs = [*[1, 2, None] * 4, 7, 7], [*[1.0, 2.0, None] * 3, 1.0, 9.0]
    graph = graph_from(a, directed=directed[0], colour=own, one=["x"] * 14)
    other = graph_from(b, directed=directed[1], colour=theirs, one=["x"] * 11)
    plain, mask = even_limit([(a, b)], np.ones((14, 11))), np.array([[x == y for y in theirs] for x in own])
    for colour, expected in [(None, plain), ("one", plain), ("colour", even_limit([(a, b)], mask))]:
        assert_allclose(similarities(graph, other, method=method, rank=11, node_colour=colour), expected, atol=1e-8)


@METHODS
@pytest.mark.parametrize("column", ["layer", "kind of tie"])
def test_coloured_edges_against_the_dense_iteration(method, column):
    def coloured(size, names):
        matrices = [random_matrix(size, 0.3, size + seed, directed=True) for seed in range(len(names))]
        rows = [
            (int(u), int(v), matrix[u, v], name)
            for name, matrix in zip(names, matrices, strict=True)
            for u, v in np.argwhere(matrix)
        ]
        return matrices, graph_of(rows, range(size), columns=("source", "target", "weight", column), directed=True)

    (a, graph), (b, other) = coloured(9, ["it's", "red", "only here"]), coloured(7, ["red", "it's"])
    expected = even_limit([(a[0], b[1]), (a[1], b[0])], np.ones((9, 7)))
    assert_allclose(similarities(graph, other, method=method, edge_colour=column), expected, atol=1e-8)


@METHODS
def test_where_even_and_odd_steps_differ_it_takes_the_even(method):
    first, second = nx.disjoint_union(nx.star_graph(4), nx.cycle_graph(4)), nx.path_graph(3)
    expected = even_limit([(nx.to_numpy_array(first), nx.to_numpy_array(second))], np.ones((9, 3)))
    assert_allclose(similarities(from_networkx(first), from_networkx(second), method=method), expected, atol=1e-8)


def test_a_low_rank_errs_about_as_much_as_it_says():
    graph, other = (graph_from(random_matrix(60, 0.04, seed, directed=True), directed=True) for seed in (1, 2))
    exact, errors = similarities(graph, other), []
    for rank in (2, 5, 12):
        found = pm.graph_similarity(graph, other=other, method="low_rank", rank=rank)
        errors.append(np.linalg.norm(as_matrix(found.table, (60, 60)) - exact))
        assert 0.3 < errors[-1] / found.summary["discarded"] < 30
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] < 0.02


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_a_low_rank_reaches_the_limit_where_eigenvalues_nearly_tie(directed, seed):
    part = random_matrix(6, 0.5, seed, directed=directed)
    # Plain steps would lose the weaker copy by a fifth of a percent a round, and take ten thousand rounds.
    graph = graph_from(block_diag(part, part, 0.999 * part), directed=directed)
    found = pm.graph_similarity(graph, method="low_rank", rank=18)
    assert found.summary["converged"]
    assert_allclose(as_matrix(found.table, (18, 18)), similarities(graph, graph, method="exact"), atol=1e-6)


@METHODS
def test_the_best_k_are_the_head_of_all_pairs(method):
    matrices = [random_matrix(50, 0.08, seed, directed=True) for seed in (1, 2)]
    graph, other = (graph_from(each, directed=True, colour=np.arange(50) % 2) for each in matrices)
    every, best = (
        pm.graph_similarity(graph, other=other, method=method, node_colour="colour", k=k).table for k in (None, 3)
    )
    expected = every.filter(pl.col("similarity") > 1e-12).group_by("node", maintain_order=True).head(3)
    best = best.filter(pl.col("similarity") > 1e-12)
    assert best.drop("similarity").equals(expected.drop("similarity"))
    assert_allclose(best["similarity"], expected["similarity"], atol=1e-14)


def test_large_graphs_get_a_low_rank_and_ten_rows_a_node():
    graph = from_networkx(nx.gnm_random_graph(2100, 20_000, seed=1, directed=True))
    found = pm.graph_similarity(graph)
    assert (found.summary["method"], found.summary["converged"], len(found)) == ("low_rank", True, 21_000)
    assert len(found.notes) == 2


def test_other_can_be_a_file(tmp_path):
    (tmp_path / "arc.csv").write_text("source,target\nhub,authority\n")
    found = pm.graph_similarity(graph_of([("a", "b"), ("a", "c")], directed=True), other=tmp_path / "arc.csv", k=1)
    assert found.table.select("node", "other").rows() == [("a", "hub"), ("b", "authority"), ("c", "authority")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"other": graph_of([], ["z"])}, "other in graph_similarity needs edges"),
        ({"other": graph_of([("a", "b", -1)])}, "negative weights"),
        ({"other": graph_of([("a", "b")]), "node_colour": "team"}, "other's node_colour"),
        ({"other": graph_of([("a", "b")], {"node": ["a", "b"], "team": ["u", "v"]}), "node_colour": "team"}, "common"),
        ({"other": graph_of([("a", "b")], {"node": ["a", "b"], "team": ["x", "x"]}), "node_colour": "team"}, "No link"),
        ({"node_colour": "tags"}, "holds tags"),
        ({"edge_colour": "team"}, "no edge attribute 'team'"),
    ],
)
def test_refusals(options, message):
    graph = graph_of([("a", "b")], {"node": ["a", "b"], "team": ["x", "y"], "tags": [["p"], ["q"]]})
    with pytest.raises(pm.PlexmineError, match=message):
        pm.graph_similarity(graph, **options)
