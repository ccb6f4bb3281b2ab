import random
from collections import Counter

import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plexmine as pm
from plexmine.generators import coins, forest_fire, mag
from tests.generators.draws import assert_coins, ends, matrix_of


def assert_simple(generated):
    matrix = matrix_of(generated)
    assert matrix.max() <= 1
    assert not matrix.diagonal().any()
    return matrix


@pytest.mark.parametrize(("nodes", "directed"), [(11, False), (12, False), (8, True)])
def test_erdos_renyi_flips_one_coin_for_each_pair(nodes, directed):
    draws = [
        matrix_of(pm.erdos_renyi(nodes=nodes, probability=0.3, directed=directed, seed=seed)) for seed in range(300)
    ]
    assert_coins(draws, 0.3 * (1 - np.eye(nodes)))


@given(st.integers(2, 40), st.floats(0, 1), st.booleans())
def test_erdos_renyi_has_exactly_the_edges_asked_for(nodes, share, directed):
    edges = max(round(share * nodes * (nodes - 1) / (2 - directed)), 1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(coins, "BATCH_EDGES", 50)
        matrix = assert_simple(pm.erdos_renyi(nodes=nodes, edges=edges, directed=directed))
    assert matrix.sum() == edges * (2 - directed)


def test_a_fixed_number_of_edges_favours_no_pair():
    assert_coins(
        [matrix_of(pm.erdos_renyi(nodes=12, edges=11, seed=seed)) for seed in range(400)], (1 - np.eye(12)) / 6
    )


def test_more_heads_than_expected_are_all_kept(monkeypatch):
    expected = [pm.erdos_renyi().table, pm.mag().table]
    for module in (coins, mag):
        monkeypatch.setattr(module, "room_for", lambda mean: 1)
    assert pm.erdos_renyi().table.equals(expected[0])
    assert pm.mag().table.equals(expected[1])


@pytest.mark.parametrize("directed", [False, True])
def test_chung_lu_links_by_the_product_of_the_weights(directed):
    leaving = np.array([1, 9, 2, 0, 3, 8, 1.5, 4, 2, 5])
    entering = np.roll(leaving, 3) if directed else leaving
    options = {"degrees": leaving, "in_degrees": entering if directed else None}
    chances = np.minimum(np.outer(leaving, entering) / leaving.sum(), 1) * (1 - np.eye(10))
    assert_coins([matrix_of(pm.chung_lu(**options, seed=seed)) for seed in range(300)], chances)
    assert pm.chung_lu(**options).expected_edges == pytest.approx(chances.sum() / (2 - directed))
    assert "fall short" in pm.chung_lu(**options).notes[0]


def test_chung_lu_has_the_power_law_asked_for():
    generated = pm.chung_lu(nodes=100_000, mean_degree=8, exponent=2.7)
    degrees = np.bincount(np.concatenate(ends(generated)), minlength=100_000)
    assert degrees.mean() == pytest.approx(8, rel=0.01)
    assert 1 + 1 / np.log(degrees[degrees >= 50] / 49.5).mean() == pytest.approx(2.7, abs=0.15)
    assert np.corrcoef(degrees, generated["nodes"]["expected_degree"])[0, 1] > 0.95


@pytest.mark.parametrize(
    "affinity",
    [
        [[[1, 0.6], [0.3, 0.9]], [[1, 0], [0.8, 0.4]], [[0.7, 1], [0.95, 0.2]]],
        [[[0.9, 0.5], [0.5, 0.7]], [[0.6, 0.9], [0.9, 0.5]], [[0.95, 0.6], [0.6, 0.8]]],
    ],
)
def test_mag_links_by_the_product_of_the_affinities(affinity):
    draws, chances = [], []
    for seed in range(200):
        generated = pm.mag(nodes=24, affinity=affinity, shares=[0.3, 0.5, 0.6], seed=seed)
        values = generated["nodes"].drop("node").to_numpy().astype(int)
        # By kind, so that each cell stands for much the same chance in every draw.
        order = np.argsort(values @ [1, 2, 4])
        factors = [np.array(own)[np.ix_(held, held)] for own, held in zip(affinity, values[order].T, strict=True)]
        draws.append(matrix_of(generated)[np.ix_(order, order)])
        chances.append(np.prod(factors, axis=0) * (1 - np.eye(24)))
        assert generated.expected_edges == pytest.approx(chances[-1].sum() / (2 - generated.directed))
    assert_coins(draws, chances)
    draws, chances = np.array(draws), np.array(chances)
    for chance in np.unique(chances):
        alike = draws[chances == chance]
        assert abs(alike.mean() - chance) <= 5 * np.sqrt(2 * chance * (1 - chance) / len(alike))


def test_mag_has_the_density_of_its_authors_example():
    generated = pm.mag(nodes=10_240, affinity="0.8 0.35; 0.35 0.15", shares=[0.55], attribute_count=8, directed=True)
    assert generated.summary["edges"] / 10_240**2 == pytest.approx(4.405e-4, rel=0.08)


@given(st.integers(3, 30), st.integers(1, 14), st.floats(0, 1))
def test_small_world_keeps_its_edges_distinct(nodes, laps, rewiring):
    degree = 2 * min(laps, (nodes - 1) // 2)
    assert assert_simple(pm.small_world(nodes=nodes, degree=degree, rewiring=rewiring)).sum() == nodes * degree


def test_small_world_loses_its_distances_before_its_clustering():
    ring, rewired = (pm.small_world(nodes=3000, rewiring=chance).to_graph() for chance in (0, 0.1))
    assert pm.clustering(ring).summary["transitivity"] == pytest.approx(2 / 3)
    # Barrat and Weigt's approximation.
    assert pm.clustering(rewired).summary["transitivity"] == pytest.approx(2 / 3 * 0.9**3, abs=0.02)
    peer = igraph.Graph.from_networkx(nx.watts_strogatz_graph(3000, 10, 0.1, seed=1))
    assert pm.hop_plot(rewired).summary["mean_distance"] == pytest.approx(peer.average_path_length(), rel=0.03)


@pytest.mark.parametrize("links", [1, 3, 40])
def test_preferential_attachment_adds_so_many_distinct_links_to_older_nodes(links):
    matrix = assert_simple(pm.preferential_attachment(nodes=200, links=links, directed=True))
    assert (matrix.sum(axis=1) == np.minimum(np.arange(200), links)).all()
    assert not np.triu(matrix).any()


def test_preferential_attachment_has_its_exact_law_of_degrees():
    degrees = np.bincount(np.concatenate(ends(pm.preferential_attachment(nodes=400_000, links=3))))
    for degree in (3, 4, 6, 10, 20):
        assert (degrees == degree).mean() == pytest.approx(24 / (degree * (degree + 1) * (degree + 2)), rel=0.1)


def burned_plainly(nodes, forward, backward, chance):
    """The paper's steps, one by one."""
    graph = nx.DiGraph()
    graph.add_node(0)
    for node in range(1, nodes):
        burned = [chance.randrange(node)]
        for burning in burned:
            for neighbours, again in ((graph.succ, forward), (graph.pred, backward)):
                fresh, wanted = [each for each in neighbours[burning] if each not in burned], 0
                while chance.random() < again:
                    wanted += 1
                burned += chance.sample(fresh, min(wanted, len(fresh)))
        graph.add_edges_from((node, each) for each in burned)
    return graph


def test_forest_fire_burns_as_the_papers_steps_do():
    chance, runs = random.Random(0), 400
    plain = [Counter(target for _, target in burned_plainly(30, 0.45, 0.25, chance).edges) for _ in range(runs)]
    plain = np.array([[counts[node] for node in range(30)] for counts in plain])
    ours = np.array(
        [
            assert_simple(pm.forest_fire(nodes=30, forward=0.45, backward=0.25, seed=seed)).sum(axis=0)
            for seed in range(runs)
        ]
    )
    for some in (slice(0, 1), slice(1, 5), slice(5, 30), slice(0, 30)):
        one, two = plain[:, some].sum(axis=1), ours[:, some].sum(axis=1)
        assert abs(one.mean() - two.mean()) < 4 * np.sqrt((one.var() + two.var()) / runs)


def test_forest_fire_densifies_only_if_it_burns_far():
    def exponent(**options):
        return pm.densification(pm.forest_fire(nodes=20_000, **options).to_graph(), every="year").summary["exponent"]

    assert exponent(forward=0.35, backward=0.2) < 1.08
    assert exponent() > 1.15


def test_forest_fire_is_the_same_in_small_batches(monkeypatch):
    whole = pm.forest_fire(nodes=300, forward=0.6).table
    monkeypatch.setattr(forest_fire, "BATCH_EDGES", 10)
    assert pm.forest_fire(nodes=300, forward=0.6).table.equals(whole)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("erdos_renyi", {"probability": 0.1, "edges": 5}, "not both"),
        ("erdos_renyi", {"nodes": 4, "edges": 7}, "only 6 pairs"),
        ("erdos_renyi", {"nodes": 10**9, "probability": 0.5}, "smaller network"),
        ("chung_lu", {"degrees": [1, 2], "nodes": 5}, "not both"),
        ("chung_lu", {"degrees": []}, "one number for each node"),
        ("chung_lu", {"degrees": "1, -2"}, "from 0"),
        ("chung_lu", {"degrees": [1, 2], "in_degrees": [2, 2]}, "same sum"),
        ("chung_lu", {"max_degree": 3}, "below the mean"),
        ("small_world", {"degree": 3}, "even"),
        ("preferential_attachment", {"nodes": 5, "links": 5}, "only 4 others"),
        ("mag", {"shares": [0.1, 0.2], "attribute_count": 3}, "as many as"),
        ("mag", {"affinity": "1 1 1; 1 1 1"}, "2 × 2"),
        ("planted", {"communities": 200}, "too few pairs inside"),
        ("planted", {"nodes": 10}, "too few for 10"),
    ],
)
def test_impossible_options_are_refused(name, options, message):
    with pytest.raises(pm.PlexmineError, match=message):
        getattr(pm, name)(**options)


@pytest.mark.parametrize("name", ["erdos_renyi", "chung_lu", "forest_fire", "mag"])
def test_one_node_is_a_network(name):
    generated = getattr(pm, name)(nodes=1)
    assert (generated.table.height, generated.to_graph().nodes()["node"].to_list()) == (0, ["0"])
