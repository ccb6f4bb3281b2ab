from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path
from scipy.stats import rankdata

import plexmine as pm
from plexmine.communities.evaluation.agreement import partition_agreement
from plexmine.communities.incidence import similar_rows
from plexmine.communities.seeded.ballots import Ballots, nearest_groups, vote
from plexmine.communities.seeded.leaders import find_leaders
from plexmine.communities.seeded.licod import elect
from plexmine.core.arrays import Adjacency
from tests.communities.partition_inputs import assortative, graph_from, karate, labels_of, matrix_from, planted


def full_table(ballots, count):
    table = np.zeros((len(ballots.choices), count + 1))
    np.put_along_axis(table, ballots.choices, ballots.points, 1)
    return table[:, :count]


@pytest.mark.parametrize(("dominance", "leaders"), [(0.8, [0, 2, 32, 33]), (0.9, [0, 32, 33]), (1, [0, 33])])
def test_the_leaders_of_the_karate_club(dominance, leaders):
    assert sorted(find_leaders(karate(), karate().sum(axis=1), dominance)) == leaders


def test_leaders_with_the_same_followers_lead_together():
    links = matrix_from(nx.disjoint_union(nx.complete_bipartite_graph(2, 6), nx.star_graph(3)))
    assert similar_rows(links[[0, 1, 8]], 0.9).tolist() == [0, 0, 1]
    assert labels_of(pm.licod(graph_from(links))).tolist() == [0] * 8 + [1] * 4


@pytest.mark.parametrize("seed", range(4))
def test_distances_and_votes_equal_the_full_tables(seed):
    links = matrix_from(nx.connected_watts_strogatz_graph(40, 4, 0.2, seed=seed))
    leaders, group = np.random.default_rng(seed).choice(40, 9, replace=False), np.arange(9) % 6
    hops = shortest_path(links, indices=leaders)
    distance = np.column_stack([hops[group == each].min(axis=0) for each in range(6)])
    choices, nearest = nearest_groups(links, leaders, group, 3)
    assert (nearest == np.sort(distance)[:, :3]).all()
    assert (nearest == np.take_along_axis(distance, choices, 1)).all()

    ballots, points = Ballots.by_distance(*nearest_groups(links, leaders, group, 6)), rankdata(-distance, axis=1)
    for _ in range(3):
        assert (full_table(ballots, 6) == points).all()
        for node, ranked in enumerate(vote(Adjacency.of(links), ballots, kemeny=True).choices):
            cast = points[[node, *links[[node]].indices]]
            assert sorted(ranked) == list(range(6))
            assert all(np.sign(cast[:, a] - cast[:, b]).sum() >= 0 for a, b in pairwise(ranked))
        ballots, points = vote(Adjacency.of(links), ballots, kemeny=False), rankdata(points + links @ points, axis=1)


def test_the_result_is_the_best_round():
    found = pm.licod(graph_from(karate()))
    groups = found.table.group_by("community").agg("node")["node"].cast(list[int]).to_list()
    expected = nx.community.modularity(nx.karate_club_graph(), groups, weight=None)
    assert found.summary["modularity"] == found["rounds"]["modularity"].max() == pytest.approx(expected)
    assert (len(groups), round(expected, 2)) == (2, 0.37)


@pytest.mark.parametrize(("method", "least"), [("borda", 0.8), ("kemeny", 0.95)])
def test_it_recovers_planted_groups(method, least):
    matrix, truth = planted(assortative(5, 0.4, 0.01), 30, 1)
    assert partition_agreement(labels_of(pm.licod(graph_from(matrix), method=method)), truth).nmi > least


def test_a_node_halfway_between_two_leaders_can_join_both():
    network = nx.Graph([(0, 1), (1, 2), *((hub, 3 + 5 * hub + leaf) for hub in (0, 2) for leaf in range(4))])
    graph = graph_from(matrix_from(network))
    assert pm.licod(graph).table["node"].is_unique().all()
    shared = pm.licod(graph, overlap=0.05).table["node"]
    assert shared.filter(shared.is_duplicated()).to_list() == ["1", "1"]


def test_distance_and_quality_can_come_from_elsewhere():
    ring = matrix_from(nx.cycle_graph(6))
    halves = np.array([[0, 1]] * 3 + [[1, 0]] * 2 + [[-1, -1]]), np.tile([0, 1], (6, 1))
    found = elect(ring, [0, 1, 2, 0, 1, 2], distance=lambda *_: halves, quality=lambda labels: labels.max())
    assert (found.leaders.tolist(), found.best, found.counts[:2]) == ([2, 5], 0, [3, 2])
