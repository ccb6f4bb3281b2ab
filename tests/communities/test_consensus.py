import sys
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plexmine as pm
from plexmine.communities.ensembles import hypergraph_cut
from plexmine.communities.ensembles.merging import merge_partitions
from plexmine.communities.evaluation.agreement import partition_agreement
from tests.communities.partition_inputs import all_partitions, assortative, graph_from, labels_of, planted
from tests.support.graphs import graph_of

every_method = pytest.mark.parametrize("method", ["cspa", "hgpa", "mcla"])


def noisy(truth, count, wrong, absent, seed):
    random, groups = np.random.default_rng(seed), truth.max() + 1
    inputs = np.where(
        random.random((count, len(truth))) < wrong, random.integers(0, groups, (count, len(truth))), truth
    )
    inputs = np.array([random.permutation(groups)[each] for each in inputs])
    return np.where(random.random(inputs.shape) < absent, -1, inputs)


@every_method
def test_two_votes_against_one(method):
    found = merge_partitions([[0, 0, 1, 1], [7, 7, 3, 3], [0, 0, 0, 1]], method)
    assert found.labels.tolist() == [0, 0, 1, 1]
    assert found.stability == pytest.approx([(2 + 2 / 3) / 3] * 2 + [(2 + 1 / 4) / 3, (2 + 1 / 2) / 3])


@every_method
@pytest.mark.parametrize("absent", [0, 0.3])
def test_noisy_copies_give_back_the_original_whatever_their_labels(method, absent):
    truth = np.arange(240) % 6
    # With more noise, every cluster reaches into nearly every part, wherever hgpa cuts.
    inputs = noisy(truth, 21, 0.01 if method == "hgpa" else 0.1, absent, 1)
    found = merge_partitions(inputs, method)
    assert partition_agreement(found.labels, truth).nmi == 1
    renamed = np.where(inputs < 0, -1, 1000 - 7 * inputs)
    assert (merge_partitions(renamed, method).labels == found.labels).all()


@given(st.integers(0, 999), st.integers(1, 6), st.sampled_from([0.3, 0.5, 0.75]), st.sampled_from([0, 0.3]))
def test_no_move_or_merge_improves_cspa_on_the_full_matrix(seed, count, threshold, absent):
    inputs = noisy(np.arange(40) % 5, count, 0.4, absent, seed)
    both = (inputs[:, :, None] >= 0) & (inputs[:, None] >= 0)
    worth = (both * ((inputs[:, :, None] == inputs[:, None]) - threshold)).sum(axis=0) * (1 - np.eye(40))
    labels = merge_partitions(inputs, threshold=threshold).labels
    member = np.eye(labels.max() + 1)[labels]
    pull = worth @ member
    assert (pull[np.arange(40), labels] >= np.maximum(pull.max(axis=1), 0) - 1e-6).all()
    assert np.triu(member.T @ pull, 1).max() <= 1e-6


def test_hgpa_finds_the_best_balanced_cut():
    def reach(labels):
        return sum(
            len({labels[node] for node in np.flatnonzero(each == label)}) for each in inputs for label in {*each}
        )

    inputs = noisy(np.arange(8) % 2, 5, 0.5, 0, 3)
    halves = [labels for labels in all_partitions(8) if np.bincount(labels).tolist() == [4, 4]]
    found = merge_partitions(inputs, "hgpa", communities=2).labels
    assert (np.bincount(found).tolist(), reach(found)) == ([4, 4], min(map(reach, halves)))


@every_method
@pytest.mark.parametrize("communities", [2, 4])
def test_the_number_of_communities_picks_a_level(method, communities):
    nodes = np.arange(48)
    found = merge_partitions([nodes // 24] * 3 + [nodes // 12] * 3, method, communities=communities).labels
    assert found.max() < communities
    assert all(found[a] != found[b] for a, b in combinations(nodes, 2) if a // 24 != b // 24)
    assert method == "mcla" or (found == nodes * communities // 48).all()


def test_memory_follows_the_nodes_and_not_the_pairs():
    truth = np.arange(100_000) % 2
    assert partition_agreement(merge_partitions(noisy(truth, 9, 0.05, 0, 1)).labels, truth).nmi > 0.99


def test_runs_of_an_erratic_method_add_up_to_the_planted_groups():
    matrix, truth = planted(assortative(4, 0.3, 0.03), 25, 2)
    found = pm.consensus(graph_from(matrix), runs=8)
    assert partition_agreement(labels_of(found), truth).nmi > 0.95
    assert found["inputs"]["nmi"].mean() == pytest.approx(found.summary["mean_nmi"])


def test_unplaced_nodes_and_mistakes(monkeypatch):
    graph = graph_of([(0, 1)], {"node": range(4), "a": ["x", "x", None, None], "tags": [["x", "y"]] * 4})
    assert pm.consensus(graph, partitions=["a"]).table.rows() == [
        ("0", 0, 1),
        ("1", 0, 1),
        ("2", 1, None),
        ("3", 2, None),
    ]
    for options, message in (
        ({"partitions": ["tags"]}, "at most one community"),
        ({"community_method": "walktrap"}, "takes no seed"),
        ({"community_method": "hop_plot"}, "does not give each node one community"),
    ):
        with pytest.raises(pm.PlexmineError, match=message):
            pm.consensus(graph, **options)
    monkeypatch.setitem(sys.modules, "mtkahypar", None)
    with pytest.raises(pm.PlexmineError, match="pip install mtkahypar"):
        hypergraph_cut._partitioner.__wrapped__()
