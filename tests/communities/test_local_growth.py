import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plexmine as pm
from plexmine.communities.covers.completing import completed
from plexmine.communities.covers.node_sets import NodeSets
from plexmine.communities.evaluation.agreement import partition_agreement
from plexmine.communities.seeded import covering
from plexmine.communities.seeded.grower import Goal, Grower
from plexmine.communities.seeded.growth import Terrain
from tests.communities.covers import cover_frame, groups_of, matrix_of, planted_cover
from tests.communities.partition_inputs import assortative, graph_from, karate, labels_of, planted
from tests.support.graphs import from_networkx, graph_of

every_measure = pytest.mark.parametrize("measure", ["r", "m", "l", "ensemble"])


def value(matrix, group, measure, alpha=1.0):
    inside = np.isin(np.arange(len(matrix)), list(group))
    boundary = inside & matrix[:, ~inside].any(axis=1)
    inner, cut = matrix[inside][:, inside].sum() / 2, matrix[inside][:, ~inside].sum()
    if inner == 0:
        return 0
    if measure == "fitness":
        return 2 * inner / (2 * inner + cut) ** alpha
    if cut == 0:
        return 1 if measure == "r" else math.inf
    touching = inner - matrix[inside & ~boundary][:, inside & ~boundary].sum() / 2
    return {"r": touching / (touching + cut), "m": inner / cut, "l": 2 * inner / len(group) / (cut / boundary.sum())}[
        measure
    ]


def plain_search(network, start, measure, alpha):
    def move(candidates):
        options = [group ^ {node} for node in candidates if nx.is_connected(network.subgraph(group ^ {node}))]
        scores = [value(matrix, each, measure, alpha) for each in (group, *options)]
        best = int(np.argmax(scores))
        if best and sum(math.isclose(each, scores[best]) for each in scores) > 1:
            raise LookupError("a tie")
        group.symmetric_difference_update(group ^ [group, *options][best])
        return best > 0

    matrix, group = nx.to_numpy_array(network), {start}
    while True:
        while move(nx.node_boundary(network, group)):
            while measure == "fitness" and move(group - {start}):
                pass
        if measure in ("r", "fitness") or not move(group - {start}):
            return sorted(group)
        while move(group - {start}):
            pass


def grower_on(matrix):
    return Grower(Terrain.of(matrix), np.zeros(1, np.bool_))


@pytest.mark.parametrize(("measure", "alpha"), [("r", 1), ("m", 1), ("l", 1), ("fitness", 0.8), ("fitness", 1.3)])
def test_searches_equal_their_plain_definitions(measure, alpha):
    checked = 0
    for seed in range(8):
        network, random = nx.powerlaw_cluster_graph(26, 2, 0.6, seed), np.random.default_rng(seed)
        nx.set_edge_attributes(network, {edge: random.uniform(0.3, 3) for edge in network.edges}, "weight")
        grower = grower_on(matrix_of(network))
        for start in range(seed, 26, 8):
            try:
                expected = plain_search(network, start, measure, alpha)
            except LookupError:
                continue
            assert grower.grow([start], Goal(measure, alpha=float(alpha))).tolist() == expected, (seed, start)
            checked += 1
    assert checked > 20


@given(st.integers(0, 999), st.sets(st.integers(0, 19), min_size=1))
def test_qualities_equal_their_definitions(seed, group):
    matrix = matrix_of(nx.connected_watts_strogatz_graph(20, 4, 0.2, seed=seed))
    expected = [value(matrix.toarray(), group, measure) for measure in "rml"]
    _, values = grower_on(matrix).grow_each(NodeSets.of([len(group)], list(group)), Goal("r", len(group)))
    assert values[0] == pytest.approx(expected)


@every_measure
def test_many_seeds_at_once_give_what_each_gives_alone(measure):
    grower = grower_on(karate())
    found, _ = grower.grow_each(NodeSets.of([1] * 34, range(34)), Goal(measure))
    assert [sorted(each) for each in found] == [grower.grow([node], Goal(measure)).tolist() for node in range(34)]


def test_mr_his_club_has_the_known_values():
    club = [node for node, name in nx.karate_club_graph().nodes("club") if name == "Mr. Hi"]
    found = pm.local_community(graph_from(karate()), nodes=club, max_size=17).summary
    assert [found[name] for name in "rml"] == pytest.approx([27 / 38, 35 / 11, 70 / 17 / (11 / 6)])


@every_measure
def test_two_cliques_joined_by_one_link(measure):
    graph, halves = from_networkx(nx.barbell_graph(5, 0)), [[0, 1, 2, 3, 4], [5, 6, 7, 8, 9]]
    found = pm.local_community(graph, nodes=[9, 0, 9], measure=measure, separately=True)
    assert groups_of(found) == halves
    assert found["communities"].select("start", "size", "m").rows() == [("0", 5, 10), ("9", 5, 10)]
    assert groups_of(pm.seed_centric(graph, nodes=[0, 9], measure=measure)) == halves


@every_measure
def test_sizes_are_kept_within_the_limits(measure):
    graph = from_networkx(nx.ring_of_cliques(6, 5))
    assert pm.local_community(graph, nodes=[2], measure=measure, max_size=3).table.height == 3
    assert pm.local_community(graph, nodes=[2], measure=measure, min_size=8).table.height >= 8


def test_mistakes_and_lone_nodes():
    graph = graph_of([("a", "b")], [*"abc"])
    assert pm.local_community(graph, nodes=["c"])["communities"].rows() == [(0, "c", 1, None, None, None)]
    for options, message in (
        ({"nodes": ["z"]}, "no node 'z'"),
        ({"nodes": ["A"]}, "no node 'A'"),
        ({"nodes": []}, "empty"),
    ):
        with pytest.raises(pm.PlexmineError, match=message):
            pm.local_community(graph, **options)


@pytest.mark.parametrize("options", [{}, {"seeds": "central", "measure": "r"}, {"seeds": "random", "measure": "l"}])
def test_seed_centric_recovers_planted_groups(options):
    matrix, truth = planted(assortative(5, 0.4, 0.01), 30, 1)
    assert partition_agreement(labels_of(pm.seed_centric(graph_from(matrix), **options)), truth).nmi > 0.95


def test_nodes_that_no_seed_reaches():
    network = nx.Graph([(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (6, 7)])
    assert completed(matrix_of(network), np.array([0, -1, -1, -1, -1, 1, -1, -1]), 5).tolist() == [
        0,
        0,
        0,
        1,
        1,
        1,
        6,
        6,
    ]


def test_lfm_recovers_a_planted_cover_on_any_number_of_threads(monkeypatch):
    network, groups = planted_cover(1)
    graph = from_networkx(network)
    found = pm.lfm(graph)
    assert pm.compare_partitions(graph, partition=found, reference=cover_frame(groups)).summary["overlapping_nmi"] > 0.9
    assert found.table["node"].n_unique() == len(network) < found.table.height
    monkeypatch.setenv("PLEXMINE_THREADS", "4")
    monkeypatch.setattr(covering, "_NODES_WORTH_THREADS", 1)
    assert pm.lfm(graph).table.equals(found.table)


@pytest.mark.parametrize(("name", "options"), [("lfm", {}), ("seed_centric", {"seeds": "random"})])
def test_the_leaves_that_a_full_community_leaves_out_do_not_each_grow_it_again(name, options):
    network = nx.disjoint_union(nx.star_graph(200), nx.complete_graph(5))
    network.add_edge(200, 201)
    found = getattr(pm, name)(from_networkx(network), max_size=50, **options)
    assert found.summary["seeds"] <= 3
    assert found.table["node"].n_unique() == len(network)
    assert set(range(200)) <= set(groups_of(found)[0]) <= set(range(201))
    assert any("max_size" in text for text in found.notes)


@pytest.mark.parametrize("alpha", [0.7, 1.0, 1.2])
def test_no_neighbour_is_overlooked_among_hundreds(alpha):
    links = matrix_of(nx.powerlaw_cluster_graph(600, 3, 0.7, seed=1))
    grower, strength = grower_on(links), links.sum(axis=1)
    for start in range(0, 600, 50):
        inside = np.isin(np.arange(600), grower.grow([start], Goal("fitness", alpha=alpha)))
        pull, volume = links @ inside, strength[inside].sum()
        inner = pull[inside].sum() / 2
        joined = ((inner + pull) / (volume + strength) ** alpha)[~inside]
        assert joined.max(initial=0) <= inner / volume**alpha * (1 + 1e-9)


def test_lfm_refuses_once_its_communities_prove_large(monkeypatch):
    monkeypatch.setenv("PLEXMINE_HOURS", "0")
    stars = pm.load(":memory:", edges="SELECT range AS source, -1 - range % 6 AS target FROM range(7000)")
    with pytest.raises(pm.PlexmineError, match=r"would take one core about .* Lower max_size"):
        pm.lfm(stars)
    monkeypatch.delenv("PLEXMINE_HOURS")
    assert pm.lfm(stars).summary["communities"] == 6
