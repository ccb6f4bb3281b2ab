from itertools import permutations

import networkx as nx
import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import plexmine as pm
from benchmarks.inputs.networks import planted_network
from plexmine.proximity.graphs.matching import best_matching
from tests.proximity.dense import graph_from, random_matrix
from tests.support.graphs import from_networkx


def isometries(found):
    return (found[part].drop("node").to_numpy() for part in ("coordinates", "other_coordinates"))


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_a_relabelled_copy_reaches_the_squared_norm_and_is_matched(directed, seed):
    matrix, order = random_matrix(8, 0.5, seed, directed=directed), np.random.default_rng(seed).permutation(8)
    graph, other = (graph_from(each, directed=directed) for each in (matrix, matrix[order][:, order]))
    found = pm.projected_correlation(graph, other=other, rank=8, refine=False)
    assert found.summary["objective"] == pytest.approx((matrix**2).sum())
    assert (found.summary["correlation"], found.summary["links_kept"]) == pytest.approx((1, 1))
    assert found.table["other"].cast(int).to_list() == np.argsort(order).tolist()


@pytest.mark.parametrize("seed", range(6))
def test_the_objective_never_falls_and_ends_at_a_fixed_point_of_the_papers_step(seed):
    directed = bool(seed % 2)
    a, b = (random_matrix(size, 0.2, seed, directed=directed) for size in (30, 24))
    a[a > 2.5] *= -1
    graph, other = graph_from(a, directed=directed), graph_from(b, directed=directed)
    found = pm.projected_correlation(graph, other=other, rank=4, tolerance=1e-6)
    u, v = isometries(found)
    assert_allclose([u.T @ u, v.T @ v], [np.eye(4)] * 2, atol=1e-10)
    trace, first, second = found["trace"]["objective"].to_numpy(), u.T @ a @ u, v.T @ b @ v
    assert len(trace) > 2
    assert (np.diff(trace) >= 0).all()
    assert trace[-1] == found.summary["objective"] == pytest.approx((first * second).sum())
    assert found.summary["correlation"] == pytest.approx(trace[-1] / np.linalg.norm(first) / np.linalg.norm(second))
    s = u @ v.T
    left, _, right = np.linalg.svd(a @ s @ b.T + a.T @ s @ b + 2 * np.linalg.norm(a, 2) * np.linalg.norm(b, 2) * s)
    assert_allclose(left[:, :4] @ right[:4], s, atol=1e-5)


def test_without_direction_the_best_start_pairs_the_extreme_eigenvalues():
    a, b = random_matrix(25, 0.3, 1), random_matrix(20, 0.3, 2)
    first, second = np.linalg.eigvalsh(a), np.linalg.eigvalsh(b)
    best = max(first[:low] @ second[:low] + first[::-1][: 4 - low] @ second[::-1][: 4 - low] for low in range(5))
    found = pm.projected_correlation(graph_from(a), other=graph_from(b), rank=4, starts=10)
    assert found.summary["objective"] == pytest.approx(best, rel=1e-5)


def test_coloured_nodes_have_isometries_of_their_own():
    a, b = (random_matrix(size, 0.3, size, directed=True) for size in (18, 15))
    own, theirs = np.arange(18) % 3, np.arange(15) % 2
    graph = graph_from(a, directed=True, colour=own, one=["x"] * 18)
    other = graph_from(b, directed=True, colour=theirs, one=["x"] * 15)
    found = pm.projected_correlation(graph, other=other, rank=2, node_colour="colour")
    u, v = isometries(found)
    s = u @ v.T * (own[:, None] == theirs)
    assert_allclose(np.linalg.svd(s)[1][:5], [1, 1, 1, 1, 0], atol=1e-10)
    assert found.summary["objective"] == pytest.approx((a @ s @ b.T * s).sum())
    assert (np.diff(found["trace"]["objective"]) >= 0).all()
    assert len(found) == found.table["other"].n_unique() == 12
    assert all(own[int(node)] == theirs[int(partner)] for node, partner, _ in found.table.rows())
    plain, one = (pm.projected_correlation(graph, other=other, rank=2, node_colour=each) for each in (None, "one"))
    assert plain.table.equals(one.table)


def test_coloured_edges_tell_apart_what_the_links_alone_cannot():
    def ring(shift):
        ends = {"source": np.arange(9), "target": (np.arange(9) + 1) % 9}
        tie = np.roll(list("aabababbb"), shift).tolist()
        return pm.load(":memory:", edges=pl.DataFrame(ends | {"tie": tie}), directed=True)

    found = pm.projected_correlation(ring(0), other=ring(4), edge_colour="tie")
    assert found.table["other"].cast(int).to_list() == [(node + 4) % 9 for node in range(9)]
    assert found.summary["objective"] == pytest.approx(9)


def test_regular_graphs_whose_structure_gives_no_start():
    graph = from_networkx(nx.cycle_graph(12))
    found = pm.projected_correlation(graph, other=graph, rank=12)
    assert found.summary["objective"] == pytest.approx(24, rel=1e-5)


@pytest.mark.parametrize("directed", [False, True])
def test_a_copy_that_lost_links_is_still_matched(directed):
    random = np.random.default_rng(0)
    links, names = random.permuted(planted_network(2500, degree=10)[0].to_numpy(), axis=1), random.permutation(2500)
    graph, other = (
        pm.load(":memory:", edges=pl.DataFrame(each, ["source", "target"]), directed=directed)
        for each in (links, names[links[random.random(len(links)) > 0.02]])
    )
    table = pm.projected_correlation(graph, other=other).table
    assert table["other"].is_unique().all()
    assert (names[table["node"].cast(int)] == table["other"].cast(int).to_numpy()).mean() > 0.95


@pytest.mark.parametrize("shape", [(5, 5), (4, 6), (6, 3)])
def test_the_matching_has_the_largest_sum(shape):
    random = np.random.default_rng(0)
    left, right = (random.standard_normal((count, 3)) for count in shape)
    products = left @ right.T
    wide = products if shape[0] <= shape[1] else products.T
    best = max(wide[np.arange(min(shape)), each].sum() for each in permutations(range(max(shape)), min(shape)))
    assert products[best_matching(left, right, random)].sum() == pytest.approx(best)


def test_the_local_search_comes_near_the_true_pairs():
    random = np.random.default_rng(0)
    left = random.standard_normal((3000, 4))
    right = np.r_[left + 0.05 * random.standard_normal(left.shape), 0.01 * random.standard_normal((200, 4))]
    rows, columns = best_matching(left, right, random)
    assert len(set(rows)) == len(set(columns)) == 3000
    assert (left[rows] * right[columns]).sum() > 0.97 * (left * right[:3000]).sum()


def test_a_copy_is_matched_in_components_that_the_dimensions_miss():
    small = [nx.gnp_random_graph(7, 0.5, seed=seed) for seed in range(40)] + [nx.path_graph(2)] * 10
    matrix = nx.to_numpy_array(nx.disjoint_union_all([nx.gnp_random_graph(40, 0.5, seed=0), *small]))
    order = np.random.default_rng(0).permutation(len(matrix))
    graph, other = graph_from(matrix), graph_from(matrix[order][:, order])
    assert pm.projected_correlation(graph, other=other).summary["links_kept"] > 0.98
