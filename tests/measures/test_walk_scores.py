"""PageRank, HITS, eigenvector and Katz centrality."""

import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import given

import plexmine as pm
from benchmarks.inputs.networks import planted_network
from plexmine.measures.spectral import downstream
from tests.measures.twins import Twins, assert_same, by_node, every_kind, lettered, of_networkx, scattered, small_twins
from tests.support.graphs import graph_of, scores

pytestmark = pytest.mark.filterwarnings(
    "ignore:.*(nearly zero|are zeros|undirected graph|eigenvector cent):RuntimeWarning"
)


def solved_pagerank(matrix, damping, jumps):
    jumps = jumps / jumps.sum()
    steps = np.array([row / row.sum() if row.any() else jumps for row in matrix])
    return np.linalg.solve(np.eye(len(matrix)) - damping * steps.T, (1 - damping) * jumps)


@every_kind
def test_pagerank_equals_igraph(twins):
    for damping in (0, 0.5, 0.85, 0.99):
        found = pm.pagerank(twins.ours, damping=damping)
        assert found.summary["converged"]
        assert_same(by_node(found), twins.igraph.pagerank(damping=damping, weights=twins.weights))


@every_kind
def test_personalised_pagerank_equals_igraph(twins):
    theirs = twins.igraph.personalized_pagerank
    assert_same(
        by_node(pm.pagerank(twins.ours, restart=[3, 8, 8])), theirs(reset_vertices=[3, 8], weights=twins.weights)
    )
    by_age = theirs(reset=twins.attributes["age"].tolist(), weights=twins.weights)
    assert_same(by_node(pm.pagerank(twins.ours, restart_weights="age")), by_age)


@given(small_twins())
def test_walk_scores_solve_their_equations(twins):
    matrix, ones = twins.dense, np.ones(twins.size)
    assert_same(by_node(pm.pagerank(twins.ours)), solved_pagerank(matrix, 0.85, ones))
    assert_same(by_node(pm.pagerank(twins.ours, restart=[1])), solved_pagerank(matrix, 0.85, np.eye(twins.size)[1]))
    found, singular = pm.katz(twins.ours), np.linalg.norm(matrix, 2)
    assert_same(by_node(found), np.linalg.solve(np.eye(twins.size) - 0.85 / singular * matrix.T, ones))
    found = pm.hits(twins.ours)
    assert found.summary["singular_value"] == pytest.approx(singular)
    assert_same(matrix.T @ matrix @ by_node(found), singular**2 * by_node(found))
    if not (twins.directed and nx.is_directed_acyclic_graph(twins.networkx)):
        found = pm.eigenvector(twins.ours)
        assert found.summary["eigenvalue"] == pytest.approx(np.abs(np.linalg.eigvals(matrix)).max(), rel=1e-3)
        assert_same(matrix.T @ by_node(found), found.summary["eigenvalue"] * by_node(found))
        assert (by_node(found).min() >= 0, by_node(found).max()) == (True, 1)


@pytest.mark.parametrize("directed", [False, True])
def test_pagerank_on_a_long_ring_with_weights_far_apart(directed):
    weights = list(10 ** np.random.default_rng(0).uniform(-12, 12, 400))
    ring = Twins(400, [(node, (node + 1) % 400) for node in range(400)], directed=directed, weights=weights)
    found = pm.pagerank(ring.ours, damping=0.99, restart=[0])
    assert found.summary["converged"]
    assert_same(by_node(found), solved_pagerank(ring.dense, 0.99, np.eye(400)[0]))


def test_nodes_out_of_the_walkers_reach_score_exactly_zero():
    for directed in (False, True):
        found = scores(pm.pagerank(lettered("ab bc ca de ed", directed=directed), restart="a"))
        assert (found["d"], found["e"], sum(found.values())) == (0, 0, pytest.approx(1))


@pytest.mark.parametrize("scale", [1e-200, 1e300])
@pytest.mark.parametrize("directed", [False, True])
def test_the_unit_of_weight_changes_no_score(directed, scale):
    twins = scattered(directed, True)
    scaled = Twins(300, twins.edges, directed=directed, weights=[weight * scale for weight in twins.weights])
    for score in (pm.pagerank, pm.hits, pm.eigenvector, pm.katz):
        assert_same(by_node(score(scaled.ours)), by_node(score(twins.ours)))


@every_kind
def test_hits_and_eigenvector_equal_igraph(twins):
    found = pm.hits(twins.ours)
    assert_same(by_node(found, "authority"), twins.igraph.authority_score(weights=twins.weights))
    assert_same(by_node(found, "hub"), twins.igraph.hub_score(weights=twins.weights))
    assert_same(by_node(pm.eigenvector(twins.ours)), twins.igraph.eigenvector_centrality(weights=twins.weights))


@every_kind
def test_katz_equals_networkx(twins):
    theirs = nx.katz_centrality_numpy(twins.networkx, 0.05, normalized=False, weight="weight")
    assert_same(by_node(pm.katz(twins.ours, attenuation=0.05)), theirs)


def test_known_eigenvalues():
    def eigenvalue(graph):
        found = pm.eigenvector(of_networkx(graph).ours)
        assert found.summary["converged"]
        return found.summary["eigenvalue"]

    assert eigenvalue(nx.karate_club_graph()) == pytest.approx(6.7257, abs=5e-5)
    assert eigenvalue(nx.complete_graph(7)) == pytest.approx(6)
    assert eigenvalue(nx.star_graph(9)) == pytest.approx(3)  # bipartite, so -3 is one too
    assert eigenvalue(nx.cycle_graph(50, nx.DiGraph)) == pytest.approx(1)


def test_a_long_paths_eigenvector_is_a_sine_wave():
    wave = np.sin(np.pi * np.arange(1, 1002) / 1002)
    assert_same(by_node(pm.eigenvector(of_networkx(nx.path_graph(1001)).ours)), wave)


def test_directed_rings_of_unequal_weights():
    weights = np.random.default_rng(0).uniform(1, 3, 100)
    eigenvalue = np.exp(np.log(weights).mean())
    along = np.r_[1, np.cumprod(weights / eigenvalue)[:-1]]
    edges = [(first + node, first + (node + 1) % 100) for first in (0, 100, 200) for node in range(100)]
    rings = Twins(300, edges, directed=True, weights=[*weights, *weights, *(weights * 0.99)]).ours
    found = pm.eigenvector(rings)
    assert (found.summary["converged"], found.summary["eigenvalue"]) == (True, pytest.approx(eigenvalue, rel=1e-11))
    assert_same(by_node(found), np.r_[along, along, np.zeros(100)] / along.max())
    assert pm.katz(rings, attenuation=0.99 / eigenvalue).summary["converged"]
    with pytest.raises(pm.PlexmineError, match="without bound"):
        pm.katz(rings, attenuation=1.001 / eigenvalue)


@pytest.mark.parametrize("seed", range(4))
def test_directed_eigenvector_with_weights_far_apart(seed):
    random = np.random.default_rng(seed)
    edges = {(a, b) for a, b in random.integers(0, 80, (300, 2)).tolist() if a != b}
    twins = Twins(80, sorted(edges), directed=True, weights=list(10 ** random.uniform(-60, 0, len(edges))))
    found = pm.eigenvector(twins.ours)
    # Squaring adds only positive terms, so unlike a dense solver it keeps the small scores accurate.
    power = twins.dense.T / found.summary["eigenvalue"] + np.eye(80)
    for _ in range(40):
        power = power @ power
        power /= power.max()
    assert_same(by_node(found), power.sum(axis=1) / power.sum(axis=1).max())


def test_equal_components_share_the_lead_and_smaller_ones_score_zero():
    found = pm.eigenvector(lettered("ab bc ca de ef fd gh hi"))
    assert scores(found) == pytest.approx(dict.fromkeys("abcdef", 1) | dict.fromkeys("ghi", 0), abs=1e-14)
    assert "3 nodes score 0" in found.notes[0]


def test_a_cycle_that_feeds_its_equal_scores_zero_and_long_tails_stay_exact():
    tail = [(node, node + 1) for node in range(3, 200)]
    found = pm.eigenvector(Twins(201, [(0, 1), (1, 0), (1, 2), (2, 3), (3, 2), *tail], directed=True).ours)
    assert found.summary["converged"]
    assert_same(by_node(found), [0, 0] + [1] * 199)


def test_katz_counts_the_walks_of_a_deep_acyclic_graph_in_every_digit():
    ladder = Twins(120, [(a, b) for a in range(120) for b in (a + 1, a + 2) if b < 120], directed=True)
    walks = [1, 2]
    while len(walks) < 120:
        walks.append(1 + walks[-1] + walks[-2])
    np.testing.assert_allclose(by_node(pm.katz(ladder.ours, attenuation=1)), np.array(walks, float), rtol=1e-9)


@pytest.mark.parametrize("directed", [False, True])
def test_a_graph_large_enough_for_threads(directed, monkeypatch):
    edges = planted_network(60_000, 12)[0].to_numpy()
    edges[::2] = edges[::2, ::-1].copy()
    graph = pm.load(":memory:", edges=pl.DataFrame(edges, ["source", "target"]), directed=directed)
    monkeypatch.setenv("PLEXMINE_THREADS", "1")
    expected = [score(graph).table for score in (pm.pagerank, pm.hits, pm.clustering)]
    monkeypatch.setenv("PLEXMINE_THREADS", "3")
    monkeypatch.setattr(downstream, "_LINKS_A_CALL", 1000)
    for score, table in zip((pm.pagerank, pm.hits, pm.clustering), expected, strict=True):
        assert score(graph).table.equals(table)
    matrix, rates = graph.adjacency(), by_node(pm.pagerank(graph))
    stepped = 0.85 * matrix.T @ (rates / np.maximum(matrix.sum(axis=1), 1))
    assert np.abs(stepped + (1 - stepped.sum()) / len(rates) - rates).sum() < 1e-12


@pytest.mark.parametrize("score", [pm.pagerank, pm.hits, pm.eigenvector, pm.katz])
@pytest.mark.parametrize("directed", [False, True])
def test_an_iteration_cut_short_says_so(score, directed, capsys):
    found = score(scattered(directed, False).ours, max_iterations=3)
    assert not found.summary["converged"]
    assert "did not converge" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pm.eigenvector(lettered("ab bc", directed=True)), "no cycle"),
        (lambda: pm.katz(lettered("ab bc ca"), attenuation=0.5), "below 0.5 here"),
        (lambda: pm.katz(lettered("ab bc cd", directed=True), attenuation=1e200), "more than a number"),
        (lambda: pm.hits(graph_of([], "ab")), "needs edges"),
        (lambda: pm.pagerank(graph_of([("a", "b", -1.0)])), "negative weights"),
        (lambda: pm.eigenvector(graph_of([("a", "b", 1e-315)])), "too small"),
        (lambda: pm.pagerank(lettered("ab"), restart=["c"]), "no node 'c'"),
        (lambda: pm.pagerank(lettered("ab"), restart=[]), "nowhere to jump"),
        (lambda: pm.pagerank(scattered(False, False).ours, restart_weights="team"), "needs numbers"),
        (lambda: pm.pagerank(lettered("ab", {"node": ["a"], "x": [-1]}), restart_weights="x"), "at least 0"),
    ],
)
def test_what_has_no_answer_is_refused(call, message):
    with pytest.raises(pm.PlexmineError, match=message):
        call()


def test_eigenvector_with_weights_far_apart_on_a_graph_too_tangled_to_factorise():
    random = np.random.default_rng(1)
    sources, targets = random.integers(0, 8000, (2, 40_000))
    edges = zip(sources.tolist(), targets.tolist(), random.lognormal(0, 12, 40_000).tolist(), strict=True)
    graph = graph_of(edges, directed=True)
    found = pm.eigenvector(graph)
    scores = graph.node_table().join(found.table, "node", maintain_order="left")["eigenvector"].to_numpy()
    assert found.summary["converged"]
    assert graph.adjacency().T @ scores / found.summary["eigenvalue"] == pytest.approx(scores, rel=1e-6, abs=1e-9)
