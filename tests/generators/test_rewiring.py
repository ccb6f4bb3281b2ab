from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import plexmine as pm
from plexmine.generators import rewiring
from plexmine.generators.rewiring import Wiring
from tests.support.graphs import from_networkx, graph_of


def rows(result):
    return {row["measure"]: row for row in result.table.rows(named=True)}


@given(st.integers(0, 10_000), st.sampled_from([0.05, 0.3, 0.9]), st.booleans(), st.integers(1, 3))
def test_rewiring_keeps_each_nodes_degrees_to_each_kind_and_the_weights(seed, density, symmetric, kind_count):
    random = np.random.default_rng(seed)
    dense = (random.random((25, 25)) < density) * random.integers(1, 9, (25, 25)) * (1.0 - np.eye(25))
    dense = np.triu(dense) + np.triu(dense).T if symmetric else dense
    kinds = random.integers(0, kind_count, 25).astype(np.int32)
    drawn = Wiring.of(csr_array(dense), kinds, keep_mutual=True, weighted=True).rewired(random).toarray()

    def degrees(matrix):
        linked, of_kind = matrix > 0, np.eye(kind_count)[kinds]
        return [(each @ of_kind).tolist() for each in (linked, linked.T, linked & linked.T)]

    assert degrees(drawn) == degrees(dense)
    assert sorted(drawn.ravel()) == sorted(dense.ravel())
    assert not drawn.diagonal().any()
    assert (drawn == drawn.T).all() or not symmetric


@pytest.mark.parametrize("slots", [2**14, 32], ids=["roomy", "crowded"])
def test_every_graph_with_the_degrees_is_about_as_likely(slots, monkeypatch):
    monkeypatch.setattr(rewiring, "_FEWEST_SLOTS", slots)
    monkeypatch.setattr(rewiring, "_SLOTS_A_LINK", 1)
    edges = [(0, 1), (0, 2), (0, 3), (1, 2), (3, 4), (4, 5)]
    degrees = Counter(node for edge in edges for node in edge)
    possible = {
        chosen
        for chosen in combinations(combinations(range(6), 2), len(edges))
        if Counter(node for edge in chosen for node in edge) == degrees
    }
    wiring = Wiring.of(graph_of(edges).adjacency(), np.zeros(6, np.int32), keep_mutual=True, weighted=False)
    random = np.random.default_rng(0)
    seen = Counter(
        tuple(map(tuple, np.argwhere(np.triu(wiring.rewired(random).toarray())).tolist()))
        for _ in range(60 * len(possible))
    )
    assert set(seen) == possible
    assert 30 < min(seen.values()) <= max(seen.values()) < 100


def test_the_values_are_those_of_networkx_and_leiden():
    peer = nx.gnp_random_graph(60, 0.1, seed=1, directed=True)
    graph = from_networkx(peer)
    found = rows(pm.rewiring_test(graph))
    assert {name: row["value"] for name, row in found.items()} == pytest.approx(
        {
            "transitivity": nx.transitivity(peer.to_undirected()),
            "degree_assortativity": nx.degree_assortativity_coefficient(peer),
            "reciprocity": nx.reciprocity(peer),
            "modularity": pm.leiden(graph).summary["modularity"],
        }
    )
    assert min(row["p_value"] for row in found.values()) > 0.005


def test_cliques_in_a_ring_beat_chance():
    result = pm.rewiring_test(from_networkx(nx.ring_of_cliques(8, 6)), measures=["modularity", "transitivity"], draws=9)
    for row in rows(result).values():
        assert row["value"] > 1.5 * row["random"]
        assert row["p_value"] < 1e-4
        assert result["draws"].filter(measure=row["measure"])["value"].mean() == pytest.approx(row["random"])
    assert result["draws"].height == 18


def test_mutual_links_are_not_mistaken_for_communities():
    found = rows(pm.rewiring_test(from_networkx(nx.gnm_random_graph(100, 300, seed=2).to_directed()), draws=10))
    assert found["reciprocity"]["p_value"] < 1e-4 < 0.005 < found["modularity"]["p_value"]


@pytest.mark.parametrize("options", [{"directed": True}, {"source_kind": "user", "target_kind": "film"}])
def test_a_two_mode_network_stays_one(options):
    edges = [(f"u{user}", f"f{film}") for user, film in np.random.default_rng(0).integers(0, 20, (150, 2))]
    [row] = pm.rewiring_test(graph_of(edges, **options), measures=["transitivity"]).table.rows(named=True)
    assert (row["value"], row["random"], row["p_value"]) == (0, 0, 1)


def test_one_triangle_is_no_surprise_although_no_draw_has_any():
    graph = from_networkx(nx.disjoint_union(nx.cycle_graph(3), nx.path_graph(600)))
    assert rows(pm.rewiring_test(graph, measures=["transitivity"], draws=3))["transitivity"]["p_value"] > 0.1
