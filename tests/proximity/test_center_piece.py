from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array

import plexmine as pm
from benchmarks.inputs.networks import planted_network
from plexmine.core.arrays import Adjacency
from plexmine.proximity.center.connecting import connect
from plexmine.proximity.center.extract import Nearness, extract
from plexmine.proximity.center.soft_and import log_at_least
from tests.proximity.dense import graph_from, random_matrix, walk_scores
from tests.support.graphs import from_networkx, graph_of, scores


def at_least(chances, k):
    """By listing every outcome."""
    outcomes = (np.array(each)[:, None] for each in product([False, True], repeat=len(chances)) if sum(each) >= k)
    return sum(np.where(each, chances, 1 - chances).prod(axis=0) for each in outcomes)


@pytest.mark.parametrize("method", ["exact", "fast"])
def test_queries_far_apart_get_their_true_scores(method):
    grid = nx.grid_2d_graph(120, 3)
    order = np.random.default_rng(0).permutation(len(grid))
    grid = nx.relabel_nodes(grid, dict(zip(grid, order.tolist(), strict=True)))
    graph, queries = from_networkx(grid), [str(order[0]), str(order[-1])]
    found = pm.center_piece(graph, queries=queries, budget=140, method=method)
    links = graph.adjacency().toarray()
    step = 0.9 * links / np.sqrt(np.outer(links.sum(axis=0), links.sum(axis=0)))
    near = np.linalg.inv(np.eye(len(grid)) - step)[graph.positions(queries)]
    true = (near / near.sum(axis=1, keepdims=True)).prod(axis=0)
    assert true.max() < 1e-30
    assert_allclose(found.table["score"], true[graph.positions(found.table["node"])], rtol=1e-2)


def test_queries_too_far_apart_for_a_double_are_named_so(capsys):
    found = pm.center_piece(from_networkx(nx.path_graph(300)), queries=["0", "299"], budget=298, damping=0.1)
    assert found.summary["connected"]
    assert "too far apart" in capsys.readouterr().err


def most_connected(network, queries, budget):
    others = [node for node in network if node not in queries]
    pieces = (nx.connected_components(network.subgraph([*queries, *added])) for added in combinations(others, budget))
    return max(len(piece & set(queries)) for each in pieces for piece in each)


def test_soft_and_of_three_chances():
    found = [np.exp(log_at_least(np.array([[0.5], [0.2], [0.1]]), k))[0] for k in (3, 2, 1)]
    assert found == pytest.approx([0.01, 0.15, 0.64])


@pytest.mark.parametrize(("k", "normalisation"), [(1, "symmetric"), (2, "walk"), (3, "penalised"), (4, "symmetric")])
def test_scores_shares_and_edges_against_dense_walks(k, normalisation):
    matrix, queries = random_matrix(40, 0.15, k), [3, 11, 20, 33]
    near = walk_scores(matrix, 0.9, normalisation)
    expected = at_least(near[queries], k)
    found = pm.center_piece(graph_from(matrix), queries=queries, k=k, budget=8, normalisation=normalisation)
    nodes = found.table["node"].cast(int).to_numpy()
    assert_allclose(found.table["score"], expected[nodes], rtol=1e-7)
    assert found.table["score"].is_sorted(descending=True)
    expected[queries] = 0
    assert (len(nodes), expected.argmax() in nodes) == (12, True)
    assert found.summary["captured"] == pytest.approx(expected[nodes].sum() / expected.sum())
    assert found.summary["best_possible"] == pytest.approx(np.sort(expected)[-8:].sum() / expected.sum())
    links = {(int(a), int(b)): weight for a, b, weight in found["edges"].rows()}
    assert links == {pair: matrix[pair] for pair in combinations(sorted(nodes), 2) if matrix[pair]}
    assert all(near[int(query), int(node)] == pytest.approx(score) for query, node, score in found["proximity"].rows())
    paths = found["paths"]
    assert sorted(paths.filter("new")["node"].cast(int)) == sorted(set(nodes) - set(queries))


@pytest.mark.parametrize("seed", range(10))
def test_each_path_gains_most_for_each_new_node(seed):
    matrix, random = random_matrix(13, 0.3, seed), np.random.default_rng(seed)
    near, gain, queries = walk_scores(matrix, 0.9, "walk"), random.random(13), [0, 1]
    heights = near / np.maximum(matrix.sum(axis=1), 1e-9)
    chosen = np.isin(np.arange(13), queries)
    walks = [Nearness(query, near[query], heights[query]) for query in queries]
    paths, held = extract(Adjacency.of(csr_array(matrix)), walks, gain, 2, chosen, 7), set(queries)

    def worth(path):
        new = len(set(path) - held)
        return gain[path].sum() / new if new else np.inf

    assert any(path.kind == "downhill" for path in paths)
    for kind, query, nodes in paths:
        if kind == "downhill":
            downhill = nx.DiGraph((matrix > 0) & (heights[query][:, None] > heights[query]))
            fitting = [path for path in nx.all_simple_paths(downhill, query, nodes[-1]) if len(held | set(path)) <= 9]
            assert nodes in fitting
            assert worth(nodes) == pytest.approx(max(map(worth, fitting)))
        held |= set(nodes)
    assert held == set(np.flatnonzero(chosen))


@pytest.mark.parametrize("seed", range(12))
def test_it_connects_as_many_queries_as_any_set_within_the_budget(seed):
    matrix = random_matrix(16, 0.16, seed)
    graph, network, queries = graph_from(matrix), nx.Graph(matrix), [0, 1, 2, 3, 4]
    for budget, options in enumerate([{}, {"k": 1}, {"method": "fast", "part_size": 3}, {"k": 2}, {}]):
        found = pm.center_piece(graph, queries=queries, budget=budget, **options)
        nodes = set(found.table["node"].cast(int))
        assert set(queries) <= nodes
        assert len(nodes) - 5 == found.summary["added"] <= budget
        joined = found["queries"].filter("connected")["node"].cast(int)
        assert len(joined) == most_connected(network, queries, budget)
        assert set(joined) <= nx.node_connected_component(network.subgraph(nodes), joined[0])
        assert found.summary["connected"] == (len(joined) == 5) != any("Out of reach" in note for note in found.notes)


def test_a_shared_centre_is_found_where_growing_a_tree_spends_too_much():
    # The shortest way from 0 to 1 is through 7 and 8, but it is of no use for reaching 2.
    network = nx.Graph([(0, 4), (4, 3), (1, 5), (5, 3), (2, 6), (6, 3), (0, 7), (7, 8), (8, 1)])
    links = Adjacency.of(csr_array(nx.to_numpy_array(network, range(9))))
    found = connect(links, np.arange(3, dtype=np.int32), np.zeros(9, np.int32), np.zeros(9), 4)
    assert found == ([0, 1, 2, 3, 4, 5, 6], True)


def test_and_finds_the_broker_and_or_stays_near_the_queries():
    network = nx.disjoint_union_all([nx.complete_graph(6)] * 3)
    network.add_edges_from([("broker", 0), ("broker", 6), ("broker", 12)])
    graph = graph_of([(str(a), str(b)) for a, b in network.edges])
    between = pm.center_piece(graph, queries=[1, 7, 13], budget=4)
    assert set(scores(between)) == {"0", "1", "6", "7", "12", "13", "broker"}
    apart = pm.center_piece(graph, queries=[1, 7, 13], budget=4, k=1, connected=False)
    assert "broker" not in scores(apart)
    assert apart["queries"]["reason"].to_list() == [None, "not asked for", "not asked for"]


def test_it_says_why_a_query_is_out_of_reach():
    graph = graph_of([*((str(node), str(node + 1)) for node in range(9)), ("x", "y")])
    found = pm.center_piece(graph, queries=["0", "2", "9", "x"], budget=3)
    assert found["queries"]["reason"].to_list() == [None, None, "budget too small", "no path"]
    assert found.summary["k"] == 3
    assert "Out of reach with a budget of 3: 9. Raise budget." in found.notes


def test_it_connects_queries_so_far_apart_that_no_walker_arrives():
    found = pm.center_piece(from_networkx(nx.path_graph(3000)), queries=[0, 2999], budget=2998)
    assert (len(found), found.summary["connected"]) == (3000, True)


def test_hundreds_of_queries_still_rank_the_nodes():
    graph = graph_of([(hub, str(node), weight) for hub, weight in (("a", 1), ("b", 2)) for node in range(200)])
    found = pm.center_piece(graph, queries=range(200), budget=1, damping=0.001)
    assert scores(found)["b"] == 0  # too small for a double
    assert found.summary["captured"] > 0.99


def test_fast_is_exact_with_one_part_and_near_it_with_many():
    graph, kept = pm.load(":memory:", edges=planted_network(3000, degree=10)[0]), []
    for seed in range(6):
        queries = graph.node_ids.sample(2 + seed % 3, seed=seed).to_list()
        exact = pm.center_piece(graph, queries=queries, budget=20)
        fast = pm.center_piece(graph, queries=queries, budget=20, method="fast", part_size=100)
        near = pm.random_walk_with_restart(graph, queries=queries, damping=0.9, normalisation="symmetric").table
        truth = dict(near.group_by("node").agg("score").rows())
        worth = [sum(np.prod(truth[node]) for node in scores(each) if node not in queries) for each in (fast, exact)]
        kept.append(worth[0] / worth[1])
        assert fast.summary["connected"]
    assert np.mean(kept) > 0.85
    whole = pm.center_piece(graph, queries=queries, budget=20, method="fast", part_size=3000)
    assert scores(whole) == pytest.approx(scores(exact), rel=1e-4)


def test_k_cannot_pass_the_number_of_different_queries():
    with pytest.raises(pm.PlexmineError, match="at most the number of different queries, 2"):
        pm.center_piece(graph_of([("a", "b")]), queries=["a", "b", "a"], k=3)


def test_the_manuals_query_between_authors(data):
    authors = f"""
        WITH wrote AS (SELECT DISTINCT id, trim(unnest(split(authors, ','))) AS author FROM '{data}/dblp-db/DBLP2.csv')
        SELECT a.author AS source, b.author AS target, count(*) AS weight
        FROM wrote AS a JOIN wrote AS b ON a.id = b.id AND a.author < b.author GROUP BY ALL"""
    queries = ["Rakesh Agrawal", "Jiawei Han", "Christos Faloutsos"]
    found = pm.center_piece(pm.load(":memory:", edges=authors), queries=queries, budget=6)
    assert {"H. V. Jagadish", "Ramakrishnan Srikant", "Laks V. S. Lakshmanan"} < set(scores(found))
    assert found.summary["connected"]
    assert found.summary["captured"] == pytest.approx(0.27, abs=0.005)
