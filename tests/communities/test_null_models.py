"""The modularity kernel with other null models: one for each layer of a multiplex, and rewards for attributes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import block_diag, csr_array, eye_array, kron

from plexmine.communities.multilevel import leiden_hierarchy, louvain_hierarchy
from plexmine.communities.null_model import NullModel, mass_of
from plexmine.communities.objective import Objective
from tests.communities.partition_inputs import all_partitions, groups_of, random_matrix


def multiplex(layers, omega, resolutions, directed):
    """The objective over all pairs of a node and a layer, and Mucha's modularity matrix written out."""
    size, count = layers[0].shape[0], len(layers)
    coupling = omega * kron(eye_array(count, k=1) + eye_array(count, k=-1), eye_array(size))
    arcs = csr_array(block_diag(layers) + coupling)
    nulls = [r * np.outer(a.sum(1), a.sum(0)) / (a.sum() or 1) for a, r in zip(layers, resolutions, strict=True)]
    outgoing, incoming = (csr_array(block_diag([a.sum(axis)[:, None] for a in layers])) for axis in (1, 0))
    null = NullModel.of_layers(outgoing, incoming if directed else None, np.array(resolutions))
    written_out = (arcs.toarray() - block_diag(nulls).toarray()) / arcs.sum()
    return Objective.of(arcs + arcs.T if directed else arcs, null), written_out


def value(matrix, labels):
    labels = np.asarray(labels)
    return (matrix * (labels[:, None] == labels)).sum()


@pytest.mark.parametrize("directed", [False, True])
def test_leiden_mostly_finds_the_best_multiplex_modularity(directed):
    partitions, misses = np.array(list(all_partitions(8))), []
    together = partitions[:, :, None] == partitions[:, None, :]
    for seed in range(30):
        layers = [random_matrix(4, 0.6, seed + 100 * layer, directed) for layer in range(2)]
        objective, matrix = multiplex(layers, 0.4, [1.0, 1.5], directed)
        misses.append((together * matrix).sum(axis=(1, 2)).max() - leiden_hierarchy(objective).quality)
    assert min(misses) > -1e-12
    assert np.mean(np.array(misses) < 1e-12) >= 0.8


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("search", [leiden_hierarchy, louvain_hierarchy])
def test_many_layers_reach_a_local_optimum_of_muchas_modularity(directed, search):
    layers = [random_matrix(12, 0.25, layer, directed) for layer in range(40)]
    objective, matrix = multiplex(layers, 0.5, np.linspace(0.5, 2, 40), directed)
    found = search(objective)
    assert found.quality == pytest.approx(value(matrix, found.labels))
    assert objective.quality(found.labels) == pytest.approx(found.quality)
    members = np.eye(found.labels.max() + 1)[found.labels]
    assert np.triu(members.T @ (matrix + matrix.T) @ members, 1).max() < 1e-9


def test_memory_follows_the_nodes_in_layers_and_not_their_product():
    size, layers = 50_000, 500
    strengths = csr_array((np.ones(size), (np.arange(size), np.arange(size) % layers)))
    totals = NullModel.of_layers(strengths).totals(np.arange(size, dtype=np.uint32))
    assert totals.filled[0] <= 3 * size
    assert len(totals.values) <= 16 * size


def test_a_reward_for_attributes_decides_what_links_leave_open():
    links, colour = csr_array(1 - np.eye(12)), np.arange(12) % 3
    centred = np.eye(3)[colour] - 1 / 3
    masses = np.column_stack([Objective.modularity(links).null.mass, centred])
    objective = Objective.of(links, NullModel.of(csr_array(masses), [1, -1, -1, -1], np.arange(4)))
    found = leiden_hierarchy(objective)
    assert groups_of(found.labels) == groups_of(colour)
    matrix = (links.toarray() - 11 / 12 + centred @ centred.T) / links.sum()
    assert found.quality == pytest.approx(value(matrix, colour))


@given(st.integers(0, 10_000))
def test_a_contracted_model_expects_the_sums_of_what_its_nodes_did(seed):
    random = np.random.default_rng(seed)
    masses = random.normal(size=(15, 5)) * (random.random((15, 5)) < 0.4)
    sign, partner = np.array([1, 1, -1, -1, 1]), np.array([1, 0, 3, 2, 4])
    null, labels = NullModel.of(csr_array(masses), sign, partner), random.integers(0, 8, 15, np.uint32)
    between, members = (masses * sign) @ masses[:, partner].T, np.eye(9)[labels]
    assert null.own == pytest.approx(between.diagonal())
    assert null.contracted(labels, 9).own == pytest.approx((members.T @ between @ members).diagonal())


@given(st.integers(0, 999))
def test_hashed_totals_are_the_sums_by_label(seed):
    random = np.random.default_rng(seed)
    masses = random.random((30, 200)) * (random.random((30, 200)) < 0.03)
    null, labels = NullModel.of(csr_array(masses), np.ones(200), np.arange(200)), random.integers(0, 4, 30) ** 2
    totals = null.totals(labels.astype(np.uint32))
    assert len(totals.keys)
    for label in (0, 2, 9):
        found = [mass_of(null.terms, totals, label, term) for term in range(200)]
        assert found == pytest.approx(masses[labels == label].sum(axis=0))
