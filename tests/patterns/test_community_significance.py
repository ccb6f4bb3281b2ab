import math
from itertools import combinations

import networkx as nx
import numpy as np
import polars as pl
import pytest
from scipy import special, stats

import plexmine as pm
from plexmine.core.shards import Held
from plexmine.patterns.community_chances import Background, density_p_value, description_p_value
from plexmine.patterns.significance import log_binomial_tail, log_description_count, log_poisson_tail
from plexmine.patterns.triangle_sample import Neighbours, triangles_an_edge
from tests.support.graphs import graph_of


@pytest.mark.parametrize(("count", "mean"), [(1, 0.2), (9, 3.5), (400, 100.0), (1_001_000, 1e6)])
def test_tails_equal_scipys(count, mean):
    assert log_poisson_tail(count, mean) == pytest.approx(stats.poisson.logsf(count - 1, mean), rel=1e-7)
    trials = 3 * count
    expected = stats.binom.logsf(count - 1, trials, mean / trials)
    assert log_binomial_tail(count, trials, mean / trials) == pytest.approx(expected, rel=1e-7)


def test_descriptions_are_counted_as_by_listing_them():
    family = np.array([0, 0, 0, 1, 1, 2, 3, 4, 4])
    for longest in (1, 2, 4, 20):
        listed = (each for length in range(1, longest + 1) for each in combinations(family, length))
        count = sum(len(set(each)) == len(each) for each in listed)
        assert math.exp(log_description_count(family, longest)) == pytest.approx(count)


def test_density_of_a_five_clique_among_a_hundred_nodes():
    assert density_p_value(5, 10, 100, 0.05) == pytest.approx(7.352e-6, rel=1e-3)


def test_without_triangles_the_p_value_is_poissons():
    torus = nx.convert_node_labels_to_integers(nx.grid_2d_graph(12, 12, periodic=True), ordering="sorted")
    graph = graph_of(torus.edges, {"node": range(144), "band": [f"b{node // 48}" for node in range(144)]})
    best = pm.comodo(graph, k=1).table.row(0, named=True)
    mean = 288 / 9 - 4 * (1 / 3) * (2 / 3) / 2
    variance = mean * (2 / 3) ** 2
    assert best["edges"] == 48 + 36
    # The incomplete gamma function is Poisson's tail, also between whole numbers.
    assert best["p_value"] == pytest.approx(3 * special.gammainc(variance + 84 - mean, variance), abs=0, rel=1e-6)


def false_alarms(network, share):
    """Among random sets with this share of the nodes."""
    matrix = nx.to_scipy_sparse_array(network)
    degree = matrix.sum(axis=1)
    graph = Background.of(Held([Neighbours(matrix, np.arange(len(degree), dtype=np.int32))]), network.size())
    sets = (np.random.default_rng(0).random((1000, len(degree))) < share).astype(int)
    facts = zip((sets @ matrix * sets).sum(axis=1) // 2, sets @ degree, sets @ degree**2, strict=True)
    return np.mean([description_p_value(*each, graph, 0) < 0.05 for each in facts])


@pytest.mark.parametrize("share", [0.2, 0.5, 0.9])
@pytest.mark.parametrize("shape", ["triangles", "cliques", "one hub"])
def test_random_sets_of_any_size_have_nearly_uniform_p_values(shape, share):
    network = nx.ring_of_cliques(25, 12) if shape == "cliques" else nx.powerlaw_cluster_graph(300, 2, 0.6, seed=1)
    network.add_edges_from((300, node) for node in range(300 * (shape == "one hub")))
    alarms = false_alarms(network, share)
    assert alarms < 0.07
    assert alarms > 0.02 or shape == "one hub"


@pytest.mark.parametrize("share", [0.25, 0.5, 0.75])
def test_holding_one_of_a_few_hubs_is_no_finding(share):
    items = np.random.default_rng(1).zipf(1.6, (1000, 2)).clip(max=40)
    choices = nx.Graph((user, -item) for user, own in enumerate(items.tolist()) for item in own)
    assert false_alarms(choices, share) < 0.05
    assert false_alarms(nx.disjoint_union_all([nx.star_graph(300)] * 2), share) < 0.05


def test_the_larger_of_two_departments_is_significant_too():
    network = nx.stochastic_block_model([52, 20], [[0.55, 0.3], [0.3, 0.7]], seed=1)
    nodes = {"node": range(72), "office": ["large"] * 52 + ["small"] * 20}
    assert pm.comodo(graph_of(network.edges, nodes)).table["p_value"].max() < 1e-4


@pytest.mark.parametrize(("nodes", "error"), [(200, 1e-12), (5000, 0.1)])
def test_the_sample_has_networkx_triangles(nodes, error):
    network = nx.powerlaw_cluster_graph(nodes, 4, 0.7, seed=1)
    parts = Held([Neighbours(nx.to_scipy_sparse_array(network), 3 * np.arange(nodes, dtype=np.int32))])
    expected = sum(nx.triangles(network).values()) / 3 / network.size()
    assert triangles_an_edge(parts, network.size()) == pytest.approx(expected, rel=error)


def test_random_attributes_rarely_look_significant_in_large_cliques():
    random = np.random.default_rng(0)
    columns = {f"a{index}": random.choice(list("uvwxyz"[: 2 + index % 5]), 300) for index in range(150)}
    graph, names = graph_of(nx.ring_of_cliques(3, 100).edges, {"node": range(300), **columns}), list(columns)
    runs = (pm.comodo(graph, quality="segregation", attributes=names[first : first + 5]) for first in range(0, 150, 5))
    assert sum(found.summary["significant"] > 0 for found in runs) <= 3


def test_shuffled_attributes_rarely_look_significant(demo):
    """On three kinds of graph: planted groups, hubs with triangles, and a ring of tight cliques."""
    people, random = demo.nodes(), np.random.default_rng(0)
    ids = people["node"].to_list()
    others = [nx.powerlaw_cluster_graph(300, 4, 0.6, seed=1), nx.connected_caveman_graph(50, 6)]
    edge_lists = [demo.edges().select("source", "target").rows()]
    edge_lists += [[(ids[a], ids[b]) for a, b in each.edges] for each in others]
    alarms = 0
    for index in range(100):
        shuffled = people.with_columns(node=pl.Series(random.permutation(ids)))
        found = pm.comodo(graph_of(edge_lists[index % 3], shuffled))
        alarms += found.table["p_value"].min() < 0.05
        assert (found.summary["significant"] == 0) == any("None of these" in note for note in found.notes)
    assert alarms <= 10


def test_planted_groups_are_significant_by_formula_and_by_shuffling(demo):
    assert pm.comodo(demo, k=3).table["p_value"].max() < 1e-10
    assert pm.comodo(demo, k=3, permutations=49).table["p_value"].to_list() == [1 / 50] * 3


def test_shuffling_gives_an_attribute_without_meaning_a_large_p_value(demo):
    drawn = demo.nodes().select("node", shirt=np.random.default_rng(0).choice(["red", "green", "blue"], 300))
    found = pm.comodo(pm.load(":memory:", edges=demo.edges(), nodes=drawn), k=3, permutations=99)
    assert found.table["p_value"].is_sorted()
    assert found.table["p_value"][-1] > 0.5
