"""Roles on planted structures, their features against networkx, and their memberships against scipy."""

from datetime import datetime
from itertools import combinations

import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from scipy.optimize import nnls
from sklearn.metrics import adjusted_rand_score

import plexmine as pm
from plexmine.measures.rolx import factors
from plexmine.measures.rolx.features import rank_bins
from plexmine.measures.rolx.memberships import mix_roles
from tests.measures.twins import Twins, every_kind, lettered, scattered, small_twins
from tests.support.graphs import from_networkx, graph_of, scores


def planted(groups, seed, leaves=(8, 13), members=(6, 9), noise=0.0):
    """Stars and cliques in a ring. An id starts with the node's part."""
    random, edges = np.random.default_rng(seed), []
    for group in range(groups):
        clique = [f"clique {group} {index}" for index in range(random.integers(*members))]
        edges += [(f"centre {group}", f"leaf {group} {index}") for index in range(random.integers(*leaves))]
        edges += [
            *combinations(clique, 2),
            (f"centre {group}", clique[0]),
            (clique[1], f"centre {(group + 1) % groups}"),
        ]
    nodes = sorted({node for edge in edges for node in edge})
    return edges + random.choice(nodes, (int(noise * len(edges)), 2)).tolist()


def agreement(table):
    return adjusted_rand_score(table["node"].str.extract(r"^(\w+)"), table["role"])


def assert_orbits_share_rows(twins):
    """igraph finds the symmetries."""
    found = pm.roles(twins.ours)
    rows = np.c_[found.table.drop("node").to_numpy(), found["features"].drop("node").to_numpy()]
    symmetries = twins.igraph.automorphism_group()
    for images in symmetries:
        np.testing.assert_array_equal(rows[images], rows)
    return len(symmetries)


@pytest.fixture(scope="module")
def ring():
    return graph_of(planted(12, 0))


@pytest.mark.parametrize(("groups", "seed"), [(3, 1), (12, 2), (40, 3), (400, 4)])
def test_star_centres_clique_members_and_periphery_separate(groups, seed):
    found = pm.roles(graph_of(planted(groups, seed)))
    named = found.table.join(found["roles"], on="role")
    parts = named.select(pl.col("node").str.extract(r"^(\w+)"), pl.col("description").str.extract("^([^:]+)"))
    assert set(parts.rows()) == {("centre", "star centre"), ("clique", "clique member"), ("leaf", "periphery")}


@settings(max_examples=12)
@given(small_twins())
def test_automorphic_nodes_get_the_same_row(twins):
    mirrored = [(2 * twins.size - 1 - a, 2 * twins.size - 1 - b) for a, b in twins.edges]
    assert assert_orbits_share_rows(Twins(2 * twins.size, twins.edges + mirrored, directed=twins.directed))


def test_a_renumbered_copy_gets_the_same_rows_with_fractional_weights():
    twins, image = scattered(True, True), 300 + np.random.default_rng(0).permutation(300)
    both = Twins(600, [*twins.edges, *image[np.array(twins.edges)]], directed=True, weights=twins.weights * 2)
    rows = pm.roles(both.ours, roles=4).table.drop("node").to_numpy()
    np.testing.assert_array_equal(rows[image], rows[:300])


@every_kind
def test_features_are_what_their_names_say(twins):
    graph, simple = twins.networkx, twins.networkx.to_undirected()
    measures = {
        "degree": simple.degree,
        "inner_edges": lambda node: simple.subgraph([node, *simple[node]]).number_of_edges(),
        "leaving_edges": lambda node: nx.cut_size(simple, [node, *simple[node]]),
        "in_degree": lambda node: graph.in_degree(node),
        "out_degree": lambda node: graph.out_degree(node),
        "strength": lambda node: graph.degree(node, "weight"),
        "in_strength": lambda node: graph.in_degree(node, "weight"),
        "out_strength": lambda node: graph.out_degree(node, "weight"),
    }
    links, features = nx.to_numpy_array(simple, weight=None), pm.roles(twins.ours, roles=2)["features"].drop("node")
    assert "mean_degree" in features.columns
    for column in features:
        how, _, parent = column.name.partition("_")
        if column.name in measures:
            expected = [measures[column.name](node) for node in graph]
        else:
            expected = links @ features[parent].to_numpy() / (np.maximum(links.sum(axis=1), 1) if how == "mean" else 1)
        np.testing.assert_allclose(column, expected, atol=1e-9, err_msg=column.name)


def test_bins_halve_and_keep_ties_together():
    assert rank_bins(np.arange(8.0)).tolist() == [0, 0, 0, 0, 1, 1, 2, 3]
    assert rank_bins(np.array([5, 1, 1, 1, 1, 1, 2, 2.0])).tolist() == [2, 0, 0, 0, 0, 0, 1, 1]


def test_a_regular_graph_has_nothing_to_pass_on_and_one_role():
    found = pm.roles(graph_of(nx.petersen_graph().edges), roles=3)
    assert found["features"].columns == ["node", "degree", "inner_edges", "leaving_edges"]
    assert set(found.table["role"]) == {0}
    assert "only 1 role" in found.notes[0]


@pytest.mark.parametrize("count", [1, 4, 12])
def test_memberships_equal_scipys_least_squares(count):
    random = np.random.default_rng(count)
    features, definitions = (random.random((200, 15)) ** 3).astype(np.float32), random.random((count, 15)) ** 2
    amounts, misses = zip(*(nnls(definitions.T, row) for row in features), strict=True)
    mix = mix_roles(features, definitions)
    np.testing.assert_allclose(mix.amounts, amounts, atol=1e-7)
    np.testing.assert_allclose(mix.misfit, misses / np.linalg.norm(features, axis=1), atol=1e-6)


@pytest.mark.parametrize(("count", "size"), [(2, 300), (3, 300), (5, 300), (4, 20_000)])
def test_the_shortest_description_finds_a_planted_number_of_roles(count, size):
    random = np.random.default_rng(count)
    definitions = np.kron(np.eye(count), np.ones(6)) * random.uniform(1, 2, 6 * count) + 0.05
    features = definitions[random.integers(0, count, size)] * random.uniform(0.5, 2, (size, 1))
    found = factors.factorise(features * random.uniform(0.95, 1.05, features.shape), None, 0)
    cosines = found.definitions @ (definitions / np.linalg.norm(definitions, axis=1, keepdims=True)).T
    assert len(cosines) == count
    assert cosines.max(axis=0).min() > 0.99


def test_the_tables_fit_together(ring):
    found = pm.roles(ring)
    shares = found["memberships"].sort("share").group_by("node").agg(pl.last("role"), total=pl.sum("share"))
    assert dict(shares.select("node", "role").rows()) == scores(found)
    np.testing.assert_allclose(shares["total"], 1)
    assert found["roles"]["nodes"].to_list() == sorted(np.bincount(found.table["role"]), reverse=True)
    assert [scores(found)[node] for node in found["roles"]["example"]] == found["roles"]["role"].to_list()
    favourites = dict(found["neighbours"].sort("lift").select("role", "neighbour_role").rows())
    centre, clique, leaf = (scores(found)[node] for node in ("centre 0", "clique 0 3", "leaf 0 0"))
    assert (favourites[leaf], favourites[clique]) == (centre, clique)


def test_nodes_like_a_centre_are_other_centres(ring):
    similar = pm.roles(ring, like=["centre 3"], k=8)["similar"]
    assert len(set(similar["node"]) & {f"centre {group}" for group in range(12) if group != 3}) == 8
    assert similar["distance"].is_sorted()


def test_a_node_that_fits_no_role_is_the_first_outlier():
    edges = [(*edge, 1.0) for edge in planted(40, 0)] + [("leaf 0 0", "odd", 9.0)]
    assert pm.roles(graph_of(edges), roles=3, k=1)["outliers"]["node"].to_list() == ["odd"]


def test_roles_transfer_to_another_network(ring):
    found = pm.roles(ring, roles=3, other=graph_of(planted(30, 9)))
    assert agreement(pl.concat([found.table, found["transfer"]])) == 1
    assert pm.roles(ring, roles=3, other=ring)["transfer"].equals(found.table)


def test_a_leaf_that_becomes_a_centre_shows_over_time():
    swap = {"leaf 0 0": "centre 0", "centre 0": "leaf 0 0"}
    edges = [(a, b, datetime(2020, 5, 1)) for a, b in planted(12, 0)]
    edges += [(swap.get(a, a), swap.get(b, b), datetime(2021, 1, 1)) for a, b, _ in edges]
    found = pm.roles(graph_of(edges, columns=("source", "target", "time")), roles=3, every="year")
    assert found["over_time"]["period"].unique().sort().to_list() == [datetime(2020, 1, 1), datetime(2021, 1, 1)]
    assert set(found["over_time"].filter(pl.col("role").n_unique().over("node") > 1)["node"]) == set(swap)
    assert found["transitions"].filter(pl.col("role") != pl.col("next_role"))["count"].to_list() == [1, 1]


def test_a_node_without_links_has_no_role():
    assert pm.roles(lettered("ab bc", "abcz")).table.row(-1) == ("z", None, None, None)


def test_refusals(ring):
    with pytest.raises(pm.PlexmineError, match="edges with times"):
        pm.roles(ring, every="day")
    with pytest.raises(pm.PlexmineError, match="negative weights"):
        pm.roles(graph_of([("a", "b", -1.0)]))
    decades = graph_of(
        [("a", "b", datetime(1990, 1, 1)), ("b", "c", datetime(2020, 1, 1))], columns=("source", "target", "time")
    )
    with pytest.raises(pm.PlexmineError, match="longer period"):
        pm.roles(decades, every="day")


def test_one_role_is_settled_from_the_start():
    found = pm.roles(from_networkx(nx.karate_club_graph()), roles=1)
    assert found.summary["converged"]
    assert not any("settled" in note for note in found.notes)
