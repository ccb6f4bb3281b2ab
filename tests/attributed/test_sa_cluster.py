import numpy as np
import pytest

import plexmine as pm
from benchmarks.inputs.labelled import load_polblogs
from plexmine.attributed.features import node_features
from plexmine.attributed.guided.augmented_walk import AugmentedWalk
from tests.attributed.guided_inputs import dense_blocks, dense_links, divided, labels_of, random_graph
from tests.attributed.planted import patchy
from tests.support.graphs import graph_of


def dense_closeness(graph, weights):
    links, blocks = dense_links(graph), dense_blocks(graph)
    parts = [
        weight * divided(each, each.sum(axis=1)) for weight, each in zip([1, *weights], [links, *blocks], strict=True)
    ]
    holders = np.hstack(blocks).T
    step = np.block([parts, [holders, np.zeros((len(holders), len(holders)))]])
    step = divided(step, step.sum(axis=1))
    return sum(0.15 * np.linalg.matrix_power(0.85 * step, length) for length in range(1, 11))[
        : len(links), : len(links)
    ]


def test_the_walk_equals_the_dense_sum_of_powers():
    graph, weights = random_graph(0).pinned(), np.array([0.5, 2, 0.5])
    walk = AugmentedWalk(graph.adjacency(directed=False), node_features(graph, None, None), weights)
    expected = dense_closeness(graph, weights)
    assert walk.closeness(np.arange(24)) == pytest.approx(expected)
    assert walk.from_starts(np.eye(24)) == pytest.approx(expected.T)


@pytest.mark.parametrize("seed", range(4))
def test_rounds_equal_the_dense_algorithm(seed):
    graph = random_graph(seed, 40)
    found = pm.sa_cluster(graph, communities=3, start="degree")
    blocks, weights = dense_blocks(graph), np.ones(3)
    centres = np.argsort(-(dense_links(graph) > 0).sum(axis=1), kind="stable")[:3]

    def assign():
        closeness = dense_closeness(graph, weights)
        labels = closeness[:, centres].argmax(axis=1)
        labels[centres] = range(3)
        return closeness, labels

    for _ in range(found.summary["iterations"]):
        closeness, labels = assign()
        for cluster in range(3):
            away = np.square(closeness - closeness[labels == cluster].mean(axis=0)).sum(axis=1).round(12)
            centres[cluster] = min([centres[cluster], *np.flatnonzero(labels == cluster)], key=away.take)
        votes = np.array([(divided(each, each.sum(axis=1)) * each[centres[labels]]).sum() for each in blocks])
        weights = (weights + 3 * votes / votes.sum()) / 2
    assert found["attributes"]["weight"].to_numpy() == pytest.approx(weights)
    assert found["attributes"]["weight"].sum() == pytest.approx(3)
    assert np.array_equal(labels_of(found), labels_of(found)[centres][assign()[1]])
    assert sorted(found["centres"]["node"]) == sorted(graph.node_ids.gather(centres))


@pytest.mark.parametrize("size", [100, 200], ids=["exact medoids", "short lists"])
def test_recovers_patchy_groups_and_their_number(size):
    planted = patchy(1, size=size)
    found = pm.sa_cluster(planted.graph)
    assert (found.summary["clusters"], found.summary["converged"]) == (4, True)
    assert planted.nmi(found) > 0.75


def test_nodes_that_reach_no_centre_stand_alone_and_a_cut_short_run_warns():
    graph = graph_of([("a", "b"), ("b", "c")], {"node": list("abcde"), "kind": ["x", "x", "x", "y", "y"]})
    found = pm.sa_cluster(graph, communities=1)
    assert labels_of(found).tolist() == [0, 0, 0, 1, 2]
    assert any("2 of the nodes reach no centre" in note for note in found.notes)
    assert any("max_iterations" in note for note in pm.sa_cluster(random_graph(0), max_iterations=1).notes)


@pytest.mark.parametrize("count", [3, 5, 7, 9])
def test_most_links_of_political_blogs_lie_inside_clusters_as_published(data, count):
    graph = load_polblogs(":memory:", data)
    labels = labels_of(pm.sa_cluster(graph, attributes=["truth"], communities=count))
    sources, targets = graph.to_scipy(directed=False)[0].nonzero()
    assert (labels[sources] == labels[targets]).mean() > 0.55
