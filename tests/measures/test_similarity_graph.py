"""Graphs from attributes against scikit-learn and against all distances."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.neighbors import kneighbors_graph, radius_neighbors_graph
from sklearn.preprocessing import scale

import plexmine as pm
from plexmine.measures.derived import nearest
from tests.support.graphs import graph_of


def of_columns(**columns):
    frame = pl.DataFrame(columns)
    return graph_of([], frame.with_columns(node=pl.int_range(frame.height)))


def of_points(points):
    return of_columns(**{f"x{index}": column for index, column in enumerate(np.asarray(points, float).T)})


def links(graph, **options):
    return [(int(a), int(b)) for a, b, *_ in pm.similarity_graph(graph, **options).table.rows()]


def places(matrix):
    return list(map(tuple, np.argwhere(matrix).tolist()))


def assert_all_methods(graph, squares, k, **options):
    """With the definitions applied to a matrix of squared distances."""
    squares = squares.round(9) + np.diag(np.full(len(squares), np.inf))
    near = np.argsort(np.argsort(squares, axis=1, kind="stable"), axis=1) < min(k, len(squares) - 1)
    parted = np.array([(np.maximum(row, squares) < row[:, None]).any(axis=1) for row in squares])
    expected = {
        "directed_knn": near,
        "knn": np.triu(near | near.T),
        "mutual_knn": np.triu(near & near.T),
        "relative_neighbourhood": np.triu(~parted, 1),
    }
    for method, matrix in expected.items():
        assert links(graph, method=method, neighbours=k, **options) == places(matrix), method
    assert links(graph, epsilon=2, **options) == places(np.triu(squares <= 4))
    assert links(graph, method="directed_knn", neighbours=k, epsilon=2, **options) == places(near & (squares <= 4))


@pytest.fixture(params=["tree", "scan"])
def search(request, monkeypatch):
    monkeypatch.setattr(nearest, "_MOST_TREE_NUMBERS", 1000 if request.param == "tree" else -1)


@pytest.mark.parametrize("dimensions", [2, 40])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_links_and_distances_equal_scikit_learns(dimensions, metric):
    random = np.random.default_rng(dimensions)
    points = random.normal(size=(500, dimensions)) * 10.0 ** random.integers(-5, 5, dimensions)
    graph, points = of_points(points), scale(points)
    theirs = kneighbors_graph(points, 5, mode="distance", metric=metric).toarray()
    found = pm.similarity_graph(graph, method="directed_knn", neighbours=5, metric=metric).table
    assert found.select(pl.col("source", "target").cast(int)).rows() == places(theirs)
    np.testing.assert_allclose(found["distance"], theirs[theirs > 0], rtol=0, atol=1e-10)
    np.testing.assert_allclose(found["weight"], 1 / (1 + theirs[theirs > 0]))
    reach = theirs[theirs > 0].mean()
    theirs = radius_neighbors_graph(points, reach, metric=metric).toarray()
    assert links(graph, epsilon=reach, metric=metric) == places(np.triu(theirs))


@settings(max_examples=12)
@given(st.integers(2, 150), st.integers(1, 4), st.integers(1, 12), st.integers(1, 20))
def test_grids_full_of_ties(search, size, dimensions, width, k):
    points = np.random.default_rng(size).integers(0, width, (size, dimensions))
    assert_all_methods(of_points(points + 1e9), cdist(points, points, "sqeuclidean"), k, standardise=False)


def test_numbers_categories_flags_tags_and_missing_values(search):
    random = np.random.default_rng(0)
    age, team, remote = random.integers(20, 30, 120) / 2, random.choice(list("abc"), 120), random.random(120) < 0.3
    tags, has_age, has_team = random.random((120, 5)) < 0.4, random.random(120) < 0.9, random.random(120) < 0.9
    graph = of_columns(
        age=[value if known else None for value, known in zip(age.tolist(), has_age, strict=True)],
        team=[value if known else None for value, known in zip(team.tolist(), has_team, strict=True)],
        remote=remote,
        tags=[[f"t{index}" for index in np.flatnonzero(row)] for row in tags],
    )
    standard = np.where(has_age, (age - age[has_age].mean()) / age[has_age].std(), 0)
    unit = tags / np.sqrt(np.maximum(tags.sum(axis=1, keepdims=True), 1))
    squares = np.subtract.outer(standard, standard) ** 2 + np.add.outer(1.0 - has_age, 1.0 - has_age)
    squares += 2 * ~(np.equal.outer(team, team) & np.outer(has_team, has_team))
    squares += 2 * np.not_equal.outer(remote, remote) + 2 * (1 - unit @ unit.T)
    assert_all_methods(graph, squares, 4)


def test_without_epsilon_the_typical_node_gets_k_links():
    found = pm.similarity_graph(of_points(np.random.default_rng(0).random((3000, 3))), method="epsilon", neighbours=8)
    assert pl.concat([found.table["source"], found.table["target"]]).value_counts()["count"].median() in (7, 8)
    assert found.table["distance"].max() == pytest.approx(found.summary["epsilon"])


def test_times_are_numbers_and_ids_and_nodes_without_values_stay_out():
    days = [date(2020, 1, 1), date(2020, 1, 3), None, date(2021, 1, 1), date(2021, 1, 2)]
    found = pm.similarity_graph(of_columns(joined=days), neighbours=1)
    assert found.table.select("source", "target").rows() == [("0", "1"), ("3", "4")]
    assert "1 of the nodes" in found.notes[0]
    named = of_columns(name=[f"person {index}" for index in range(100)], height=np.arange(100) ** 2 / 7)
    assert pm.similarity_graph(named).summary["attributes"] == ["height"]


def test_the_links_become_a_layer_with_their_direction():
    layer = pm.similarity_graph(of_points([[0], [1], [3]]), method="directed_knn", neighbours=1).save_layer("alike")
    assert layer.directed
    assert layer.edges().select("source", "target").rows() == [("0", "1"), ("1", "0"), ("2", "1")]


def test_refusals(monkeypatch):
    graph = of_columns(x=[1e200, 2.0, 3.0], team=["a", "b", "a"])
    monkeypatch.setenv("PLEXMINE_HOURS", "0")
    for options, message in [
        ({"attributes": ["y"]}, "attribute 'y'"),
        ({"ignore": ["x", "team"]}, "No attribute is left"),
        ({"numeric": ["team"]}, "holds no numbers"),
        ({"standardise": False}, "Scale them"),
        ({"method": "relative_neighbourhood", "epsilon": 1}, "Leave epsilon out"),
        ({"method": "relative_neighbourhood"}, "Comparing 3 nodes with 3 by their attributes would take"),
    ]:
        with pytest.raises(pm.PlexmineError, match=message):
            pm.similarity_graph(graph, **options)
    with pytest.raises(pm.PlexmineError, match="has none"):
        pm.similarity_graph(graph_of([("a", "b")]))


@pytest.mark.parametrize("unit", [2.0**-200, 1.0, 2.0**400])
def test_tight_groups_far_apart_are_told_apart_on_any_scale(unit):
    random = np.random.default_rng(1)
    points = (random.normal(size=(200, 20)) + 1e6 * random.integers(0, 3, (200, 1))) * unit
    ranks = np.argsort(np.argsort(cdist(points, points)))
    assert links(of_points(points), method="directed_knn", neighbours=3, standardise=False) == places(
        (ranks > 0) & (ranks <= 3)
    )


@pytest.mark.parametrize("width", [3, 10**6])
def test_a_first_cut_from_many_stretches_loses_no_neighbour(search, width):
    points = np.random.default_rng(0).integers(0, width, (700, 4))
    points[::7] += 10**7  # single precision then says nothing about the distances within either group
    squares = cdist(points, points, "sqeuclidean") + np.diag(np.full(700, np.inf))
    near = np.argsort(np.argsort(squares, axis=1, kind="stable"), axis=1) < 5
    assert links(of_points(points), method="directed_knn", neighbours=5, standardise=False) == places(near)
