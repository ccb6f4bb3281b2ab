import math

import numpy as np
import pytest
from scipy.sparse import random_array
from scipy.spatial.distance import cdist
from sklearn import metrics

import plexmine as pm
from plexmine.communities.evaluation.cluster_indexes import cluster_indexes
from plexmine.measures.derived.points import Points
from tests.support.graphs import graph_of


def expected(table, labels):
    distances, together = cdist(table, table), labels[:, None] == labels
    scores = (metrics.silhouette_score, metrics.calinski_harabasz_score, metrics.davies_bouldin_score)
    return [*(score(table, labels) for score in scores), distances[~together].min() / distances[together].max()]


@pytest.mark.parametrize("marks", [0, 5, 200])
def test_indexes_are_scikit_learns(marks):
    random = np.random.default_rng(marks)
    labels = random.permutation(np.r_[np.arange(89) % 4, 4])
    numbers, unknown = random.normal(size=(90, 3)) + labels[:, None], random.random(90) * (random.random(90) < 0.2)
    points = Points(numbers + 1e6, random_array((90, marks), density=0.1, rng=random, format="csr"), unknown)
    table = np.hstack([numbers, points.marks.toarray(), np.diag(np.sqrt(unknown))])
    found = cluster_indexes(points, labels, np.arange(90))
    assert found.silhouettes == pytest.approx(metrics.silhouette_samples(table, labels))
    assert found[1:] == pytest.approx(expected(table, labels)[1:])


def test_attributes_are_standardised_and_a_sample_is_exact_for_its_nodes():
    random = np.random.default_rng(1)
    labels, table = np.arange(60) % 3, random.normal(size=(60, 2)) * [1, 1000]
    graph = graph_of([(0, 1)], {"node": range(60), "x": table[:, 0], "y": table[:, 1], "team": labels})
    found = pm.attribute_quality(graph, partition="team")
    assert found.table.row(0) == pytest.approx(expected(table / table.std(axis=0), labels))
    some = pm.attribute_quality(graph, partition="team", samples=10)["nodes"].join(found["nodes"], "node")
    assert some["silhouette"].to_list() == pytest.approx(some["silhouette_right"].to_list())
    assert some.height == 10


def test_work_past_the_allowed_hours_is_refused(demo, monkeypatch):
    monkeypatch.setenv("PLEXMINE_HOURS", "0")
    with pytest.raises(pm.PlexmineError, match=r"would take one core about .* Lower samples"):
        pm.attribute_quality(demo, partition="office")


def test_identical_points():
    nodes = {"node": range(7), "x": [0.1] * 3 + [0.7] * 4, "flat": [0.3] * 7, "team": [*"aaabbb", None]}
    graph = graph_of([(0, 1)], nodes)
    assert pm.attribute_quality(graph, partition="team").table.row(0) == (1, math.inf, 0, math.inf)
    assert pm.attribute_quality(graph, partition="team", attributes=["flat"]).table.row(0) == (0, None, None, None)
    with pytest.raises(pm.PlexmineError, match="two communities"):
        pm.attribute_quality(graph, partition="flat")
