import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit, log_expit

import plexmine as pm
from benchmarks.inputs.labelled import load_ego
from plexmine.attributed.models.cesna_fit import Problem
from tests.attributed.models.dense import graph_from, random_matrices, seeds
from tests.attributed.planted import crossed, faint


def objective(links, features, strengths, weights, bias, seen_pairs=True, seen_cells=True, alpha=0.5, penalty=1.0):
    """The paper's, over all pairs and cells."""
    absent = np.log1p(-1 / len(links)) - strengths @ strengths.T
    pairs = np.triu(np.where(links, np.log(-np.expm1(absent)), absent) * seen_pairs, 1).sum()
    cells = (log_expit((2 * features - 1) * (strengths @ weights + bias)) * seen_cells).sum()
    return (1 - alpha) * pairs + alpha * cells - penalty * np.abs(weights).sum()


def fit_of(links, features, fold=None, tolerance=1e-3, rounds=10, alpha=0.5, penalty=1.0):
    problem = Problem.of(csr_array(links), csr_array(features), alpha, penalty, fold)
    start = problem.start(problem.halved(3, np.random.default_rng(0), lambda: None), 3)
    return problem.fitted(start, tolerance, rounds, lambda: None)


def f1(planted, found):
    truth = planted.graph.node_table(group=planted.groups)
    return pm.compare_partitions(planted.graph, partition=found, reference=truth).summary["f1"]


@given(seeds)
@settings(max_examples=5)
def test_the_objective_is_the_sum_over_all_pairs_and_cells_that_are_not_held_out(seed):
    links, features = random_matrices(seed, 40, tags=14)
    fold = np.random.default_rng(seed).permutation(40) % 10
    for held, seen in ((None, ()), (fold, (fold[:, None] != fold, fold[:, None] != np.arange(14) % 10))):
        fit, trace, _ = fit_of(links, features, held, alpha=0.7, penalty=0.5)
        expected = objective(links, features, fit.strengths, *fit.logits, *seen, alpha=0.7, penalty=0.5)
        assert fit.objective == pytest.approx(expected, rel=1e-4)
        assert trace == sorted(trace)
        assert trace[-1] > trace[0]


def test_held_out_data_does_not_reach_the_fit():
    links, features = random_matrices(0, 40, tags=14)
    fold = np.arange(40) % 10
    other_links = np.where((fold[:, None] == fold) & ~np.eye(40, dtype=bool), 1 - links, links)
    other_features = np.where(fold[:, None] == np.arange(14) % 10, 1 - features, features)
    assert fit_of(links, features, fold)[1] == fit_of(other_links, other_features, fold)[1]


@pytest.mark.parametrize("seed", range(2))
def test_a_general_optimiser_cannot_improve_the_fit(seed):
    links, features = random_matrices(seed, 30)
    fit = fit_of(links, features, tolerance=1e-7, rounds=400, penalty=0.5)[0]

    def loss(values):
        strengths, up, down, bias = np.split(values, [90, 108, 126])
        strengths, weights = strengths.reshape(30, 3), (up - down).reshape(3, 6)
        by_pair = (links / -np.expm1(np.log1p(-1 / 30) - strengths @ strengths.T) - 1) * (1 - np.eye(30))
        errors = features - expit(strengths @ weights + bias)
        pull = (strengths.T @ errors).ravel()
        slopes = [(by_pair @ strengths + errors @ weights.T).ravel(), pull - 1, -pull - 1, errors.sum(axis=0)]
        value = objective(links, features, strengths, weights, bias, penalty=0) - (up.sum() + down.sum()) / 2
        return -value, -np.concatenate(slopes) / 2

    weights = fit.logits.weights.ravel()
    start = np.concatenate([fit.strengths.ravel(), weights.clip(0), (-weights).clip(0), fit.logits.bias])
    best = minimize(loss, start, jac=True, bounds=[(0, 10)] * 126 + [(None, None)] * 6)
    assert fit.logits.weights.any()
    assert fit.objective == pytest.approx(-best.fun, rel=2e-3)


def test_overlapping_communities_their_number_and_their_features():
    random, nodes = np.random.default_rng(0), np.arange(150)
    inside = np.column_stack([(nodes - 50 * group) % 150 < 65 for group in range(3)])
    links = np.triu(random.random((150, 150)) < 1 - 0.995 * 0.6 ** (1.0 * inside @ inside.T), 1)
    features = random.random((150, 6)) < np.hstack([np.where(inside, 0.9, 0.05), np.full((150, 3), 0.3)])
    graph = graph_from(links | links.T, features)
    found = pm.cesna(graph)
    member, group = np.nonzero(inside)
    truth = pl.DataFrame({"node": graph.node_ids.gather(member), "group": group})
    assert found.summary["fitted"] == found.summary["communities"] == 3
    assert found["held_out"].top_k(1, by="log_likelihood")["communities"].item() == 3
    agreement = pm.compare_partitions(graph, partition=found, reference=truth)
    assert agreement.summary["f1"] > 0.9
    matches = agreement["matches"].unique("community", keep="first").sort("community")["reference"]
    marks = found["features"].unique("community", keep="first").sort("community")["feature"]
    assert marks.to_list() == [f"tags has t00{each}" for each in matches]
    assert found.summary["threshold"] == pytest.approx(np.sqrt(2 * links.sum() / 150**2))
    weak = found.table.filter(pl.col("strength") < found.summary["threshold"])["node"]
    assert found.table.filter(pl.col("node").is_in(weak.to_list()))["node"].is_unique().all()


def test_groups_that_neither_links_nor_attributes_reveal_alone():
    planted = crossed()
    assert f1(planted, pm.cesna(planted.graph)) > 0.8 > f1(planted, pm.leiden(planted.graph))
    weak = faint(degree=20, mixing=0.55, fidelity=0.5)
    both, alone = (f1(weak, pm.cesna(weak.graph, communities=4, attribute_weight=each)) for each in (0.5, 0))
    assert both > alone + 0.1


def test_it_says_when_it_stops_early_or_finds_nothing(capsys):
    graph = crossed().graph
    assert not pm.cesna(graph, communities=4, max_iterations=1).summary["converged"]
    assert "did not converge" in capsys.readouterr().err
    empty = pm.cesna(graph, communities=4, threshold=10)
    assert (len(empty), empty["features"].height) == (0, 0)
    assert any("No community" in each for each in empty.notes)


def test_circles_of_snaps_example(data):
    graph = load_ego(":memory:", data, 1912)
    found = pm.cesna(graph, ignore=["truth"])
    assert pm.compare_partitions(graph, partition=found, reference="truth").summary["f1"] > 0.33
    assert found.table["node"].is_duplicated().any()
