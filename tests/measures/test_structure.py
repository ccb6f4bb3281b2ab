"""Degrees, clustering, cores, components, assortativity and the overview."""

from datetime import datetime, timedelta

import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import given

import plexmine as pm
from benchmarks.inputs.networks import planted_network
from tests.measures.twins import Twins, assert_same, by_node, every_kind, lettered, of_networkx, scattered, small_twins
from tests.support.graphs import scores


def groups(labels):
    return {frozenset(np.flatnonzero(np.asarray(labels) == label)) for label in set(labels)}


def value(graph, **options):
    return pm.assortativity(graph, **options).summary["assortativity"]


@every_kind
@pytest.mark.parametrize("mode", ["all", "in", "out"])
def test_degrees_and_cores_equal_igraph(twins, mode):
    assert by_node(pm.degree(twins.ours, mode=mode)).tolist() == twins.igraph.degree(mode=mode)
    strength = pm.degree(twins.ours, mode=mode, strength=True)
    assert_same(by_node(strength, "strength"), twins.igraph.strength(mode=mode, weights=twins.weights))
    assert by_node(pm.core_numbers(twins.ours, mode=mode)).tolist() == twins.igraph.coreness(mode=mode)


def test_scores_come_highest_first_with_ties_in_node_order():
    for score in (pm.core_numbers, pm.clustering, pm.closeness):
        rows = [(-row[1], int(row[0])) for row in score(scattered(False, False).ours).table.rows()]
        assert rows == sorted(rows)


@every_kind
def test_clustering_equals_networkx_without_direction(twins):
    found, plain = pm.clustering(twins.ours), nx.Graph(twins.networkx)
    assert_same(by_node(found), nx.clustering(plain))
    assert_same(by_node(found, "triangles"), nx.triangles(plain))
    expected = [nx.transitivity(plain), nx.average_clustering(plain), sum(nx.triangles(plain).values()) / 3]
    assert list(found.summary.values()) == pytest.approx(expected)


@given(small_twins())
def test_small_graphs_equal_networkx(twins):
    graph, plain = twins.networkx, nx.Graph(twins.networkx)
    assert_same(by_node(pm.core_numbers(twins.ours)), nx.core_number(graph))
    assert_same(by_node(pm.clustering(twins.ours)), nx.clustering(plain))
    assert groups(by_node(pm.components(twins.ours))) == set(map(frozenset, nx.connected_components(plain)))
    strong = nx.strongly_connected_components(graph.to_directed())
    assert groups(by_node(pm.components(twins.ours, mode="strong"))) == set(map(frozenset, strong))


@pytest.mark.parametrize("degree", [1, 2, 6])
def test_components_below_at_and_above_the_birth_of_a_giant(degree):
    edges = np.unique(np.random.default_rng(degree).integers(0, 3000, (1500 * degree, 2)), axis=0)
    twins = Twins(3000, edges, directed=True)
    for mode in ("weak", "strong"):
        found, theirs = pm.components(twins.ours, mode=mode), twins.igraph.connected_components(mode)
        assert (
            len(set(zip(by_node(found), theirs.membership, strict=True))) == len(theirs) == found.summary["components"]
        )
        assert np.bincount(by_node(found)).tolist() == sorted(theirs.sizes(), reverse=True)


def test_a_larger_graph_with_hubs_equals_igraph():
    twins = Twins(8000, planted_network(8000, 24, largest_hub=500)[0].rows())
    assert_same(by_node(pm.clustering(twins.ours)), twins.igraph.transitivity_local_undirected(mode="zero"))
    assert by_node(pm.core_numbers(twins.ours)).tolist() == twins.igraph.coreness()


def test_a_ring_too_deep_for_recursion_is_one_strong_component():
    ring = "SELECT range AS source, (range + 1) % 200000 AS target FROM range(200000)"
    assert pm.components(pm.load(":memory:", edges=ring, directed=True), mode="strong").summary["components"] == 1


@every_kind
def test_assortativity_equals_igraph(twins):
    ages, teams = twins.attributes["age"].tolist(), np.unique(twins.attributes["team"], return_inverse=True)[1]
    assert value(twins.ours) == pytest.approx(twins.igraph.assortativity_degree(), abs=1e-12)
    assert value(twins.ours, attribute="age") == pytest.approx(twins.igraph.assortativity(ages), abs=1e-12)
    nominal = twins.igraph.assortativity_nominal
    assert value(twins.ours, attribute="age", categorical=True) == pytest.approx(nominal(ages), abs=1e-12)
    found = pm.assortativity(twins.ours, attribute="team")
    assert found.summary["assortativity"] == pytest.approx(nominal(teams.tolist()), abs=1e-12)
    each = {team: nominal((teams == code).astype(int).tolist()) for code, team in enumerate("abcd")}
    assert dict(found["categories"].select("value", "assortativity").rows()) == pytest.approx(each, abs=1e-12)


def test_assortativity_of_tags_times_gaps_and_partitions():
    twins = scattered(False, False)
    ages = twins.attributes["age"]
    attributes = {
        "tags": [["old"] * (age > 45) + ["even"] * (age % 2 == 0) for age in ages.tolist()],
        "born": [datetime(2020, 1, 1) + timedelta(seconds=int(age)) for age in ages],
        "known_age": [int(age) if age % 5 else None for age in ages],
        "same": [0.1] * 300,
    }
    graph = Twins(300, twins.edges, attributes=attributes).ours
    nominal = twins.igraph.assortativity_nominal
    by_tag = dict(pm.assortativity(graph, attribute="tags").table.select("attribute", "assortativity").rows())
    expected = {"tags=old": ages > 45, "tags=even": ages % 2 == 0}
    assert by_tag == pytest.approx({tag: nominal(has.astype(int).tolist()) for tag, has in expected.items()})
    assert value(graph, attribute="born") == pytest.approx(twins.igraph.assortativity(ages.tolist()), abs=1e-12)
    known = np.flatnonzero(ages % 5)
    rest = twins.igraph.induced_subgraph(known.tolist())
    assert value(graph, attribute="known_age") == pytest.approx(rest.assortativity(ages[known].tolist()))
    assert value(graph, attribute="same") is None
    assert value(graph, attribute="same", categorical=True) is None
    assert pm.assortativity(graph, attribute="components").table.row(0) == ("community", "categorical", 1)


def test_codes_and_roles_are_categories_unless_said_otherwise():
    twins = scattered(False, False)
    offices = (twins.attributes["age"] % 4).tolist()
    graph = Twins(300, twins.edges, attributes={"office": offices}).ours
    found = pm.assortativity(graph, attribute="office")
    assert found.summary["assortativity"] == pytest.approx(twins.igraph.assortativity_nominal(offices))
    assert "looks like codes" in found.notes[0]
    assert value(graph, attribute="office", categorical=False) == pytest.approx(twins.igraph.assortativity(offices))
    assert pm.assortativity(graph, attribute=graph.node_table(role=offices)).table["kind"][0] == "categorical"
    assert pm.assortativity(graph, attribute="core_numbers").table["kind"][0] == "numeric"


def test_assortativity_at_its_extremes():
    assert value(of_networkx(nx.star_graph(6)).ours) == pytest.approx(-1)
    assert value(of_networkx(nx.cycle_graph(6)).ours) is None
    assert value(lettered("ab", {"node": ["a", "b", "c"], "x": [None, None, 1.5]}), attribute="x") is None


def test_overview_of_karate():
    karate = nx.karate_club_graph()
    found = pm.overview(of_networkx(karate).ours)
    expected = {
        "nodes": 34,
        "links": 78,
        "density": nx.density(karate),
        "components": 1,
        "largest_degree": 17,
        "median_degree": 3,
        "transitivity": nx.transitivity(karate),
        "average_clustering": nx.average_clustering(karate),
        "mean_distance": nx.average_shortest_path_length(karate),
        "diameter": 5,
        "degree_assortativity": nx.degree_assortativity_coefficient(karate),
    }
    assert {name: found.summary[name] for name in expected} == pytest.approx(expected)
    assert dict(found.table.select("measure", "value").rows()) == found.summary


@pytest.mark.parametrize("directed", [False, True])
def test_the_random_graph_of_the_overview_follows_theory(directed):
    edges = planted_network(4000, 3)[0]
    edges = pl.concat([edges, edges.head(1000).select(source="target", target="source")]) if directed else edges
    twins = Twins(4000, edges.rows(), directed=directed)
    found = pm.overview(twins.ours)
    chance, mean = dict(found.table.select("measure", "random").rows()), 2 * edges.height / 4000
    giant = 1.0
    for _ in range(100):
        giant = 1 - np.exp(-mean * giant)
    assert (chance["links"], chance["mean_degree"]) == pytest.approx((edges.height, mean))
    assert chance["isolated_nodes"] == pytest.approx(4000 * np.exp(-mean), rel=0.1)
    assert chance["largest_component"] == pytest.approx(4000 * giant, rel=0.01)
    assert chance["transitivity"] == pytest.approx(mean / 4000, rel=0.5)
    assert abs(chance["degree_assortativity"]) < 0.02
    assert found.summary.get("reciprocity") == (pytest.approx(twins.igraph.reciprocity()) if directed else None)


@pytest.mark.parametrize("size", [2, 5, 6])
def test_a_complete_graph_is_its_own_random_graph(size):
    table = pm.overview(of_networkx(nx.complete_graph(size)).ours).table
    assert table["random"].to_list() == pytest.approx(table["value"].to_list())


def test_loops_and_repeats_count_for_nothing():
    plain, cluttered = lettered("ab bc ca cd"), lettered("ab ba aa bc ca cd cd dd")
    for score in (pm.degree, pm.pagerank, pm.clustering, pm.core_numbers, pm.betweenness, pm.closeness, pm.katz):
        assert scores(score(cluttered)) == scores(score(plain))
