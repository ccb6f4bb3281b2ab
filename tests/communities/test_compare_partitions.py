from itertools import combinations

import igraph
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy

import plexmine as pm
from plexmine.communities.evaluation.agreement import Meetings, partition_agreement
from plexmine.communities.evaluation.cover_agreement import best_match_f1, omega_index, overlapping_nmi
from plexmine.communities.incidence import alike_rows, incidence
from tests.support.graphs import graph_of

SIZE = 30
covers = st.lists(st.sets(st.integers(0, SIZE - 1), min_size=1, max_size=SIZE - 1), min_size=1, max_size=5)


def matrix_of(groups):
    return incidence(SIZE, *zip(*((node, label) for label, group in enumerate(groups) for node in group), strict=True))


def plain_nmi(first, second):
    def own(group):
        return entropy([len(group), SIZE - len(group)])

    def left(group, other):
        counts = np.array([len(group & other), SIZE - len(group | other), len(group - other), len(other - group)])
        terms = -counts / SIZE * np.log(np.maximum(counts, 1) / SIZE)
        return terms.sum() - own(other) if terms[:2].sum() >= terms[2:].sum() else own(group)

    sides = ((first, second), (second, first))
    shared = sum(own(group) - min(left(group, other) for other in b) for a, b in sides for group in a) / 2
    return shared / max(sum(map(own, first)), sum(map(own, second)))


@pytest.mark.parametrize("seed", range(5))
def test_partition_scores_are_igraphs(seed):
    random = np.random.default_rng(seed)
    ours = random.integers(0, 2 + 3 * seed, 200)
    theirs = np.where(random.random(200) < 0.6, ours % 5, random.integers(0, 7, 200))
    found = partition_agreement(ours * 1000 - 5, theirs)
    peer = [igraph.compare_communities(ours.tolist(), theirs.tolist(), name) for name in ("nmi", "adjusted_rand", "vi")]
    assert found[:3] == pytest.approx(peer)
    assert found.purity == sum(np.bincount(theirs[ours == label]).max() for label in set(ours)) / 200


def test_trivial_partitions():
    assert partition_agreement([0, 0, 0], [4, 4, 4]) == partition_agreement([0, 1, 2], [2, 1, 0]) == (1, 1, 0, 1)
    assert partition_agreement([0, 0, 0], [0, 1, 2]) == pytest.approx((0, 0, np.log(3), 1 / 3))


def test_pair_counts_do_not_overflow():
    nodes = np.arange(400_000)
    assert partition_agreement(nodes % 2, nodes % 4).ari == pytest.approx(0.5, abs=1e-4)


@given(covers, covers)
def test_cover_scores_equal_their_definitions(first, second):
    times = np.array(
        [[sum({a, b} <= group for group in each) for each in (first, second)] for a, b in combinations(range(SIZE), 2)]
    )
    agreed = (times[:, 0] == times[:, 1]).mean()
    chance = sum((times == count).mean(axis=0).prod() for count in range(6))
    scores = np.array([[2 * len(a & b) / (len(a) + len(b)) for b in second] for a in first])
    ours, theirs = matrix_of(first), matrix_of(second)
    meetings = Meetings.of(ours, theirs)
    assert omega_index(ours, theirs) == pytest.approx(1 if agreed == 1 else (agreed - chance) / (1 - chance))
    assert overlapping_nmi(meetings) == pytest.approx(plain_nmi(first, second), abs=1e-12)
    assert best_match_f1(meetings) == pytest.approx((scores.max(axis=0).mean() + scores.max(axis=1).mean()) / 2)


def test_a_small_community_can_match_a_large_one_that_it_misses():
    first, second = [{0}], [set(range(1, 24))]
    assert overlapping_nmi(Meetings.of(matrix_of(first), matrix_of(second))) == pytest.approx(plain_nmi(first, second))
    assert plain_nmi(first, second) > 0.05


@given(covers)
def test_alike_rows_are_those_with_the_same_communities(groups):
    matrix = matrix_of(groups)
    classes, examples = alike_rows(matrix)
    assert (matrix.toarray()[examples[classes]] == matrix.toarray()).all()
    assert len(examples) == len(np.unique(matrix.toarray(), axis=0))


def test_nodes_that_a_method_leaves_out_count_against_it():
    graph = graph_of([(0, 1)], {"node": range(7), "truth": [*"aaabbb", None], "tags": [["x", "y"], *[["x"]] * 6]})
    few = pl.DataFrame({"node": ["0", "1", "3", "6"], "community": [7, 7, 8, 9]})
    found = pm.compare_partitions(graph, partition=few, reference="truth")
    assert found.summary["nodes"] == 6
    assert found.summary["nmi"] == pytest.approx(
        igraph.compare_communities([0, 0, 1, 2, 3, 4], [0] * 3 + [1] * 3, "nmi")
    )
    assert found["matches"].rows() == [(7, "a", 2, 2 / 3), (8, "b", 1, 1 / 3)]
    assert pm.compare_partitions(graph, partition=few, reference="truth", among="both").summary["nmi"] == 1
    assert pm.compare_partitions(graph, partition=few.clear(), reference="truth").summary["overlapping_nmi"] == 0
    same = pm.compare_partitions(graph, partition="tags", reference="tags")
    assert same.table.row(0) == pytest.approx((7, None, None, None, None, 1, 1, 1))
    with pytest.raises(pm.PlexmineError, match="nothing to compare"):
        pm.compare_partitions(graph, partition="truth", reference=few.with_columns(node=pl.lit("nobody")))


@pytest.mark.parametrize("seed", range(3))
def test_a_node_in_no_community_scores_as_if_it_were_alone(seed):
    graph, labels = graph_of([(0, 1)], range(40)), np.random.default_rng(seed).integers(-2, 4, (2, 40))
    given = [graph.node_table(community=[label if label >= 0 else None for label in each]) for each in labels.tolist()]
    found = pm.compare_partitions(graph, partition=given[0], reference=given[1].reverse(), among="all").summary
    expected = partition_agreement(*np.where(labels < 0, 4 + np.arange(40), labels))._asdict()
    assert {name: found[name] for name in expected} == pytest.approx(expected)
