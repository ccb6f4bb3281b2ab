"""The methods that move nodes under an objective of their own: SAC1 and entropy_louvain."""

import numpy as np
import pytest
from scipy.special import entr

import plexmine as pm
from benchmarks.inputs.labelled import load_caltech, load_polblogs
from plexmine.attributed.features import node_features
from plexmine.attributed.guided import composite_modularity
from plexmine.attributed.guided.entropies import Attempts, PairEntropy, ValueEntropy
from tests.attributed.guided_inputs import cosines, dense_blocks, dense_links, divided, labels_of, random_graph
from tests.attributed.planted import patchy


def modularity_matrix(weights):
    shares = weights / weights.sum()
    return shares - np.outer(shares.sum(axis=1), shares.sum(axis=1))


@pytest.mark.parametrize(("seed", "alpha"), [(0, 0.5), (1, 0.5), (2, 0.1), (3, 0), (4, 0.9), (5, 1)])
@pytest.mark.parametrize("similarity", ["cosine", "matching"])
def test_no_move_to_any_community_and_no_merger_improves_sac1(seed, alpha, similarity, monkeypatch):
    monkeypatch.setattr(composite_modularity, "_CELLS_A_BLOCK", 100)
    graph = random_graph(seed, 40, 0.04)
    flags = np.hstack(dense_blocks(graph))
    alike = cosines(flags) if similarity == "cosine" else flags @ flags.T
    gains = alpha * modularity_matrix(dense_links(graph)) + (1 - alpha) * modularity_matrix(alike)
    found = pm.sac(graph, alpha=alpha, similarity=similarity)
    labels = labels_of(found)
    members = np.eye(labels.max() + 2)[labels]
    between, joining = members.T @ gains @ members, (gains - np.diag(np.diag(gains))) @ members
    assert found.summary["composite_modularity"] == pytest.approx(np.trace(between))
    assert (joining.max(axis=1) <= joining[np.arange(40), labels] + 1e-12).all()
    assert np.triu(between, 1).max() <= 1e-12


def test_sac1_refuses_to_try_many_unlinked_nodes_in_all_communities(monkeypatch):
    unlinked = random_graph(0, 60).view(edge_filter="false")
    monkeypatch.setenv("PLEXMINE_HOURS", "0")
    with pytest.raises(pm.PlexmineError, match=r"would take one core about .*attributed_leiden"):
        pm.sac(unlinked)


def test_sac1_with_alpha_1_is_plain_modularity():
    graph = random_graph(0, 60, 0.06)
    found = pm.sac(graph, alpha=1).summary
    assert found["composite_modularity"] == pytest.approx(found["modularity"])
    assert found["modularity"] >= pm.louvain(graph).summary["modularity"] - 0.02


@pytest.mark.parametrize("options", [{"neighbours": 3}, {"similarity": "euclidean"}])
def test_options_of_variant_2_are_refused_in_variant_1(options):
    with pytest.raises(pm.PlexmineError, match="variant=2"):
        pm.sac(random_graph(0), **options)


def value_entropy(blocks, labels):
    counts = [np.eye(len(labels))[labels].T @ divided(block, block.sum(axis=1)) for block in blocks]
    return sum(each.sum(axis=1) @ entr(divided(each, each.sum(axis=1))).sum(axis=1) for each in counts)


def pair_entropy(blocks, labels):
    alike = np.minimum(cosines(np.hstack(blocks)), 1)
    return np.triu((entr(alike) + entr(1 - alike)) * (labels[:, None] == labels), 1).sum()


@pytest.mark.parametrize(("kind", "slow"), [(ValueEntropy, value_entropy), (PairEntropy, pair_entropy)])
@pytest.mark.parametrize("seed", range(3))
def test_a_node_moves_just_when_the_entropy_falls(kind, slow, seed):
    graph, random = random_graph(seed).pinned(), np.random.default_rng(seed)
    blocks, measure = dense_blocks(graph), kind(node_features(graph, None, None))
    labels, moves = random.integers(0, 5, 24, np.uint32), 0
    expected = labels.copy()
    for _ in range(4):
        attempts = Attempts(random.permutation(24).astype(np.uint32), random.integers(0, 6, 24, np.uint32))
        for node, target in zip(*attempts, strict=True):
            tried = np.where(np.arange(24) == node, target, expected)
            if target in expected and slow(blocks, tried) < slow(blocks, expected) - 1e-9:
                expected = tried
        moves += measure.lower(labels, attempts)
        assert labels.tolist() == expected.tolist()
        assert measure.of(labels) == pytest.approx(slow(blocks, labels))
    assert moves > 0


@pytest.mark.parametrize("options", [{}, {"entropy": "pairs"}, {"moves": "linked"}])
def test_each_level_lowers_the_entropy_and_the_last_is_the_result(options):
    graph = random_graph(0, 80, 0.04)
    found = pm.entropy_louvain(graph, **options)
    levels, slow = found["levels"], pair_entropy if "entropy" in options else value_entropy
    assert (levels["entropy"] <= levels["entropy_before"]).all()
    assert levels["modularity"].is_sorted()
    assert levels["modularity"][-1] == pytest.approx(found.summary["modularity"])
    assert found.summary["entropy"] == pytest.approx(slow(dense_blocks(graph), labels_of(found)) / 80)


def test_sac1_and_entropy_louvain_recover_patchy_groups():
    planted = patchy(1)
    assert planted.nmi(pm.entropy_louvain(planted.graph, sweeps=0)) < 0.65
    assert planted.nmi(pm.entropy_louvain(planted.graph)) > 0.82
    assert planted.nmi(pm.sac(planted.graph)) > 0.9


def test_linked_political_blogs_share_a_leaning_as_published(data):
    similarity = pm.attribute_weights(load_polblogs(":memory:", data), attributes=["truth"])["edges"]["similarity"]
    assert similarity.mean() == pytest.approx(0.90, abs=0.01)


def test_gender_costs_modularity_and_lowers_entropy_as_in_the_paper(data):
    graph = load_caltech(":memory:", data)
    plain, guided = (pm.entropy_louvain(graph, attributes=["gender"], sweeps=each).summary for each in (0, 1))
    assert 0 < guided["modularity"] < plain["modularity"]
    assert guided["entropy"] < 0.9 * plain["entropy"]
