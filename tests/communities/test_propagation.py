from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plexmine as pm
from plexmine.communities.connected import connected_pieces
from plexmine.communities.label_propagation import propagate_labels
from plexmine.communities.rows import Rows
from tests.communities.partition_inputs import all_connected, graph_from, groups_of, karate, labels_of, random_matrix


@given(st.integers(0, 10_000), st.booleans(), st.sampled_from([0.01, 0.03, 0.1]))
def test_every_node_ends_with_a_heaviest_label_in_a_connected_community(seed, weighted, density):
    matrix = random_matrix(200, density, seed, weighted=weighted)
    labels, _, converged = propagate_labels(matrix, seed=seed)
    weights = matrix @ np.eye(200)[labels]
    assert converged
    assert weights[np.arange(200), labels] == pytest.approx(weights.max(axis=1))
    assert all_connected(matrix, labels)


@given(st.integers(0, 10_000))
def test_groups_are_split_into_their_components_and_no_further(seed):
    matrix, labels = random_matrix(120, 0.06, seed), np.random.default_rng(seed).integers(0, 3, 120, np.uint32)
    pieces = connected_pieces(Rows.of(matrix), labels)
    rows, columns = matrix.nonzero()
    assert ((labels[rows] == labels[columns]) == (pieces[rows] == pieces[columns])).all()
    assert all_connected(matrix, pieces)


def test_ties_are_drawn_evenly():
    # A node between two triangles, whose links are too light to join them.
    matrix = np.zeros((7, 7))
    matrix[:3, :3] = matrix[4:, 4:] = 1 - np.eye(3)
    matrix[3, [2, 4]] = matrix[[2, 4], 3] = 0.1
    links = graph_from(matrix).adjacency()
    outcomes = [propagate_labels(links, seed=seed).labels for seed in range(400)]
    assert 160 < sum(labels[3] == labels[2] for labels in outcomes) < 240


@pytest.mark.parametrize("method", [pm.label_propagation, pm.labelrank])
def test_stopping_early_is_said(method, capsys):
    assert method(graph_from(karate()), max_iterations=1).summary["converged"] is False
    assert "Raise max_iterations" in capsys.readouterr().err


def test_labelrank_gives_the_published_split_of_the_karate_club():
    found = pm.labelrank(graph_from(karate())).summary
    assert (found["communities"], round(found["modularity"], 2)) == (2, 0.37)


def dense_labelrank(links, inflation, cutoff, agreement):
    degree = (links > 0).sum(axis=1)
    looped = links + np.diag(np.where(degree, links.max(axis=1), 1))
    chances, seen = looped / looped.sum(axis=1, keepdims=True), Counter()

    def tops(chances):
        return np.isclose(chances, chances.max(axis=1, keepdims=True), rtol=1e-9, atol=0)

    while 0 not in seen and max(seen.values(), default=0) <= 5:
        new = (looped @ chances) ** inflation
        new /= new.sum(axis=1, keepdims=True)
        new *= (new >= cutoff - 1e-12) | tops(new)
        contained = (tops(chances)[:, None] <= tops(chances)[None]).all(axis=2)
        updated = (contained & (looped > 0)).sum(axis=1) <= agreement * (degree + 1)
        chances[updated] = (new / new.sum(axis=1, keepdims=True))[updated]
        seen[updated.sum()] += 1
    return tops(chances).argmax(axis=1)


@given(st.integers(0, 10_000), st.sampled_from([1, 1.5, 2]), st.sampled_from([0.05, 0.1]), st.sampled_from([0.5, 0.7]))
def test_labelrank_equals_its_definition_on_dense_matrices(seed, inflation, cutoff, agreement):
    matrix = random_matrix(40, 0.08, seed, weighted=seed % 2)
    found = pm.labelrank(graph_from(matrix), inflation=inflation, cutoff=cutoff, agreement=agreement)
    assert groups_of(labels_of(found)) == groups_of(dense_labelrank(matrix.toarray(), inflation, cutoff, agreement))


def test_labelrank_refuses_a_hub_that_would_take_hours(monkeypatch):
    monkeypatch.setenv("PLEXMINE_HOURS", "0.001")
    with pytest.raises(pm.PlexmineError, match=r"would take one core about .* hubs are too large"):
        pm.labelrank(pm.load(":memory:", edges="SELECT 0 AS source, range + 1 AS target FROM range(50000)"))
