"""Similarities against networkx, igraph and their definitions on dense matrices."""

from itertools import combinations, product

import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

import plexmine as pm
from plexmine.measures.similarity import best_pairs, walks
from tests.measures.twins import Twins, every_kind, lettered, of_networkx, scattered, small_twins

SCORES = ["common_neighbours", "jaccard", "cosine", "adamic_adar", "resource_allocation"]


def defined(twins, method, mode="all", rows=slice(None)):
    links = twins.dense > 0
    links = {"all": links | links.T, "out": links, "in": links.T}[mode].astype(float)
    degrees, holders = links.sum(axis=1), np.maximum(links.sum(axis=0), 1)
    divisors = {"adamic_adar": np.log(np.maximum(holders, 2)), "resource_allocation": holders}.get(method, 1)
    shared = links[rows] / divisors @ csr_array(links.T)
    if method == "jaccard":
        return shared / np.maximum(np.add.outer(degrees[rows], degrees) - shared, 1)
    return shared / np.sqrt(np.maximum(np.outer(degrees[rows], degrees), 1)) if method == "cosine" else shared


def iterated_simrank(arcs, decay=0.8):
    steps, scores = csr_array((arcs / np.where(arcs.any(axis=0), arcs.sum(axis=0), 1)).T), np.eye(len(arcs))
    for _ in range(int(np.log(1e-10) / np.log(decay))):
        scores = steps @ (decay * steps @ scores).T
        np.fill_diagonal(scores, 1)
    return scores


def without_links(twins, scores):
    return scores * (twins.dense + twins.dense.T == 0)


def best_of_each(scores, k):
    scores = scores.round(11) * (1 - np.eye(len(scores)))
    ranked = np.argsort(-scores, axis=1, kind="stable")[:, :k]
    return [(a, b, scores[a, b]) for a, row in enumerate(ranked) for b in row if scores[a, b] > 0]


def best_overall(scores, k):
    sources, targets = np.nonzero(np.triu(scores, 1))
    best = np.argsort(-scores[sources, targets].round(11), kind="stable")[:k]
    return [(a, b, scores[a, b]) for a, b in zip(sources[best], targets[best], strict=True)]


def assert_rows(result, expected):
    assert [(int(a), int(b)) for a, b, *_ in result.table.rows()] == [(a, b) for a, b, _ in expected]
    np.testing.assert_allclose(result.table["similarity"], [score for *_, score in expected], rtol=0, atol=1e-8)


def of_pairs(twins, pairs, column="similarity", **options):
    frame = pl.DataFrame(pairs, ["source", "target"], orient="row")
    return pm.node_similarity(twins.ours, pairs=frame, **options).table[column].to_numpy()


def assert_equal_to_peers(twins):
    random = np.random.default_rng(0)
    drawn = [(int(a), int(b)) for a, b in random.integers(0, twins.size, (500, 2)) if a != b]
    pairs, graph = [*drawn, *twins.edges[:: len(twins.edges) // 500 + 1]], twins.networkx.to_undirected()
    theirs = {
        "common_neighbours": [len(nx.common_neighbors(graph, a, b)) for a, b in pairs],
        "jaccard": [score for *_, score in nx.jaccard_coefficient(graph, pairs)],
        "adamic_adar": [score for *_, score in nx.adamic_adar_index(graph, pairs)],
        "resource_allocation": [score for *_, score in nx.resource_allocation_index(graph, pairs)],
    }
    for method, scores in theirs.items():
        np.testing.assert_allclose(of_pairs(twins, pairs, method=method), scores, rtol=0, atol=1e-10)
    for mode in ("in", "out"):
        scores = twins.igraph.similarity_jaccard(pairs=pairs, mode=mode, loops=False)
        np.testing.assert_allclose(of_pairs(twins, pairs, mode=mode), scores, rtol=0, atol=1e-12)
    hops = [twins.igraph.distances(a, b)[0][0] for a, b in drawn]
    np.testing.assert_allclose(of_pairs(twins, drawn, method="distance"), 1 / (1 + np.array(hops)))


@every_kind
def test_given_pairs_equal_networkx_and_igraph(twins):
    assert_equal_to_peers(twins)


@settings(max_examples=12)
@given(small_twins(), st.sampled_from(SCORES), st.sampled_from(["all", "out", "in"]), st.integers(1, 9), st.booleans())
def test_the_best_pairs_of_small_graphs(twins, method, mode, k, unlinked):
    scores = defined(twins, method, mode)
    pairs = list(combinations(range(twins.size), 2))
    np.testing.assert_allclose(of_pairs(twins, pairs, method=method, mode=mode), [scores[pair] for pair in pairs])
    scores, options = without_links(twins, scores) if unlinked else scores, {"method": method, "mode": mode, "k": k}
    assert_rows(pm.node_similarity(twins.ours, unlinked=unlinked, **options), best_of_each(scores, k))
    assert_rows(pm.node_similarity(twins.ours, unlinked=unlinked, overall=True, **options), best_overall(scores, k))


@pytest.fixture(scope="module", params=[False, True], ids=["undirected", "directed"])
def hubs(request):
    """Two hubs so large that their rows are searched and not walked."""
    random = np.random.default_rng(4)
    spokes = [(node, hub) for hub in (5, 600) for node in random.choice(800, 530, replace=False)]
    ends = np.r_[random.integers(0, 800, (500, 2)), spokes]
    ends = ends[ends[:, 0] != ends[:, 1]]
    return Twins(800, np.unique(ends if request.param else np.sort(ends), axis=0), directed=request.param)


@pytest.mark.parametrize("method", SCORES)
def test_the_best_pairs_beside_hubs(hubs, method):
    scores = defined(hubs, method, "out")
    for unlinked, expected in ((False, scores), (True, without_links(hubs, scores))):
        options = {"method": method, "mode": "out", "unlinked": unlinked}
        assert_rows(pm.node_similarity(hubs.ours, k=3, **options), best_of_each(expected, 3))
        # Among so many, 1/3 + 1/6 meets 1/2, and rounding decides their order.
        found = pm.node_similarity(hubs.ours, k=200, overall=True, **options).table.cast(pl.Float64)
        sources, targets = (found[end].to_numpy().astype(int) for end in ("source", "target"))
        assert found.equals(found.unique().sort(-pl.col("similarity"), "source", "target"))
        assert (sources < targets).all()
        np.testing.assert_allclose(found["similarity"], expected[sources, targets])
        np.testing.assert_allclose(found["similarity"], [score for *_, score in best_overall(expected, 200)])


def test_more_rows_than_a_search_holds_at_once():
    twins = of_networkx(nx.star_graph(1200))
    found = pm.node_similarity(twins.ours, k=2**31 - 1).table
    assert best_pairs._SPARE_ROWS < 64 * 1199
    assert found["target"].cast(int).to_list() == [b for a, b in product(range(1, 1201), repeat=2) if a != b]


@every_kind
@pytest.mark.parametrize("length", ["weight", "inverse"])
def test_distances_equal_igraphs(twins, length):
    weights = twins.weights and {"weight": twins.weights, "inverse": [1 / w for w in twins.weights]}.get(length)
    distances = np.array(twins.igraph.distances(weights=weights))
    found = pm.node_similarity(twins.ours, method="distance", length=length, k=6)
    if weights:  # sums of tenths tie only up to rounding
        sources, targets = (found.table[end].cast(int).to_numpy() for end in ("source", "target"))
        np.testing.assert_allclose(found.table["distance"], distances[sources, targets])
        nearest = np.sort(distances)[:, 1:7]
        np.testing.assert_allclose(found.table["distance"], nearest[np.isfinite(nearest)])
    else:
        assert_rows(found, best_of_each(1 / (1 + distances), 6))
    pairs = list(product(range(0, 300, 13), range(0, 300, 7)))
    ours = of_pairs(twins, pairs, "distance", method="distance", length=length)
    np.testing.assert_allclose(np.nan_to_num(ours, nan=np.inf), [distances[pair] for pair in pairs])


def test_simrank_of_the_example_of_jeh_and_widom():
    """A university (u), two professors (a, b) and their students (s, t)."""
    graph = lettered("ua ub as su bt tb", directed=True)
    found = {
        a + b: round(score, 3) for a, b, score in pm.node_similarity(graph, method="simrank").table.rows() if a < b
    }
    assert found == {"ab": 0.414, "st": 0.331, "bu": 0.132, "at": 0.106, "bt": 0.088, "bs": 0.042, "tu": 0.034}


def test_simrank_equals_networkx_on_the_karate_club():
    twins = of_networkx(nx.karate_club_graph())
    pairs = list(product(range(34), repeat=2))
    # networkx stops at a relative change of 1e-5, whatever its tolerance.
    theirs = nx.simrank_similarity(twins.networkx, importance_factor=0.8, tolerance=1e-12)
    np.testing.assert_allclose(of_pairs(twins, pairs, method="simrank"), [theirs[a][b] for a, b in pairs], atol=1e-5)


@every_kind
def test_simrank_is_within_its_tolerance(twins):
    exact, pairs = iterated_simrank(twins.dense), list(product(range(300), range(0, 300, 5)))
    for tolerance in (1e-3, 1e-8):
        ours = of_pairs(twins, pairs, method="simrank", tolerance=tolerance)
        np.testing.assert_allclose(ours, [exact[pair] for pair in pairs], rtol=0, atol=tolerance)


@settings(max_examples=12)
@given(small_twins(), st.sampled_from([0.1, 0.6, 0.95]))
def test_the_best_by_simrank_on_small_graphs(twins, decay):
    exact = iterated_simrank(twins.dense, decay) - np.eye(twins.size)
    found = pm.node_similarity(twins.ours, method="simrank", decay=decay, k=2).table
    ours = np.zeros((twins.size, 2))
    for (source,), rows in found.group_by("source"):
        ours[int(source), : rows.height] = rows["similarity"]
        np.testing.assert_allclose(rows["similarity"], exact[int(source), rows["target"].cast(int)], atol=1e-8)
    np.testing.assert_allclose(ours, -np.sort(-exact)[:, :2], atol=1e-8)


def test_simrank_from_checkpoints_is_the_same(monkeypatch):
    graph = scattered(False, True).ours
    expected = pm.node_similarity(graph, method="simrank", nodes=[3, 4]).table
    monkeypatch.setattr(walks, "_TRAIL_BYTES", 1)
    assert pm.node_similarity(graph, method="simrank", nodes=[3, 4]).table.equals(expected)


@every_kind
def test_sampled_simrank_keeps_to_its_stated_error(twins):
    found = pm.node_similarity(twins.ours, method="simrank", samples=1000)
    sources, targets = (found.table[end].cast(int).to_numpy() for end in ("source", "target"))
    errors = found.table["similarity"].to_numpy() / iterated_simrank(twins.dense)[sources, targets] - 1
    assert 0 < np.sqrt(np.mean(errors**2)) < found.summary["relative_error"] < 0.06


def test_pairs_from_a_file_keep_their_order_and_ids(tmp_path):
    graph = pm.load(":memory:", edges=pl.DataFrame({"source": ["007", "7", "7"], "target": ["x", "x", "y"]}))
    (tmp_path / "pairs.csv").write_text("from;to\n7;007\n007;y\n7;007\n7;7\n")
    rows = pm.node_similarity(graph, pairs=tmp_path / "pairs.csv").table.rows()
    assert rows == [("7", "007", 0.5), ("007", "y", 0), ("7", "007", 0.5), ("7", "7", 1)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"nodes": ["z"]}, "no node 'z'"),
        ({"pairs": pl.DataFrame({"source": ["a", None], "target": ["b", "c"]})}, "Pair 2"),
        ({"nodes": ["a"], "overall": True}, "one of them"),
        ({"method": "simrank", "unlinked": True}, "neighbourhood scores"),
        ({"samples": 5}, "always exact"),
        ({"length": "weight"}, "no meaning"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(pm.PlexmineError, match=message):
        pm.node_similarity(lettered("ab bc"), **options)


def test_shared_hubs_that_would_take_hours_are_refused_and_a_single_hub_is_not(monkeypatch):
    monkeypatch.setenv("PLEXMINE_HOURS", "0.0001")
    fans = "SELECT leaf.range + 9 AS source, hub.range AS target FROM range(20000) AS leaf, range({}) AS hub"
    assert pm.node_similarity(pm.load(":memory:", edges=fans.format(1)), k=1).table.height == 20_000
    with pytest.raises(pm.PlexmineError, match=r"would take one core about .* share the same hubs"):
        pm.node_similarity(pm.load(":memory:", edges=fans.format(3)))


def test_simrank_refuses_hours_of_work_and_names_what_would_do():
    graph = pm.load(":memory:", edges="SELECT range AS source, range + 1 AS target FROM range(200000)")
    with pytest.raises(pm.PlexmineError, match="samples"):
        pm.node_similarity(graph, method="simrank")
    found = pm.node_similarity(graph, method="simrank", nodes=[9000], k=2, samples=2, tolerance=0.01)
    assert set(found.table["target"]) == {"8998", "9002"}
