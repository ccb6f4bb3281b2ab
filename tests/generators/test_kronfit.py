from functools import reduce
from itertools import combinations, permutations

import numpy as np
import pytest

import plexmine as pm
from plexmine.generators.first_guesses import _expected_stars
from tests.generators.draws import with_shuffled_labels
from tests.support.graphs import graph_of

ARCS = [(0, 1), (1, 0), (0, 2), (3, 0), (2, 4), (4, 5), (1, 1), (5, 2), (6, 6), (6, 3)]


@pytest.mark.parametrize(
    ("initiator", "power"),
    [
        ([[0.9, 0.6], [0.6, 0.2]], 11),
        ([[0.9, 0.7], [0.5, 0.2]], 11),
        ([[0.99, 0.45], [0.45, 0.4]], 12),
        ([[0.99, 0.35], [0.35, 0.9]], 10),
    ],
)
def test_a_planted_initiator_is_recovered_from_shuffled_labels(initiator, power):
    fit = pm.kronfit(with_shuffled_labels(pm.kronecker(initiator=initiator, power=power)), samples=50_000)
    assert np.array(fit.summary["initiator"]) == pytest.approx(np.array(initiator), abs=0.05)
    assert fit.summary["expected_edges"] == pytest.approx(fit.summary["edges"], rel=0.02)
    assert not any("too sparse" in note for note in fit.notes)
    drawn = pm.kronecker(initiator=fit)
    assert (drawn.node_count, drawn.directed) == (2**power, initiator[0][1] != initiator[1][0])


def test_the_sums_of_three_rows_are_found_though_they_do_not_fall_evenly():
    planted = np.array([[0.95, 0.6, 0.3], [0.6, 0.5, 0.2], [0.3, 0.2, 0.1]])
    graph = with_shuffled_labels(pm.kronecker(initiator=planted, power=8))
    fit = pm.kronfit(graph, size=3, iterations=10, samples=50_000)
    assert np.sum(fit.summary["initiator"], axis=1) == pytest.approx(planted.sum(axis=1), abs=0.05)


def test_a_dozen_triangles_show_a_heavy_diagonal_in_a_sparse_graph():
    planted = np.array([[0.9, 0.3], [0.3, 0.7]])
    graphs = (pm.kronecker(initiator=planted, power=11, seed=seed).to_graph() for seed in range(3))
    fits = [pm.kronfit(graph, iterations=6, samples=50_000).summary["initiator"] for graph in graphs]
    assert np.median(fits, axis=0) == pytest.approx(planted, abs=0.1)


def test_by_default_it_runs_until_it_has_settled(demo):
    fit = pm.kronfit(demo.view(layers=["work"]), samples=20_000)
    assert fit.summary["converged"]
    assert not any("still moving" in note for note in fit.notes)
    assert fit["trace"].height < 300


def test_expected_stars_are_those_of_the_whole_power():
    initiator = np.array([[0.9, 0.5, 0.2], [0.5, 0.6, 0.1], [0.2, 0.1, 0.4]])
    chances = np.kron(initiator, initiator) * (1 - np.eye(9))
    stars = [sum(np.prod(chosen) for row in chances for chosen in combinations(row, rays)) for rays in (1, 2, 3)]
    assert _expected_stars(initiator, 2, 3) == pytest.approx(stars)


def test_triangles_lead_to_communities_that_degrees_do_not_show():
    fit = pm.kronfit(with_shuffled_labels(pm.kronecker(initiator="0.95 0.25; 0.25 0.95", power=10)), samples=50_000)
    [[first, between], [_, last]] = fit.summary["initiator"]
    assert min(first, last) > 2 * between


@pytest.mark.parametrize(
    ("initiator", "power", "directed", "loops"),
    [
        ([[0.9, 0.7], [0.4, 0.2]], 3, True, True),
        ([[0.9, 0.7], [0.4, 0.2]], 3, True, False),
        ([[0.95, 0.3], [0.3, 0.6]], 3, False, True),
        ([[0.95, 0.3], [0.3, 0.6]], 3, False, False),
        ((0.1 + 0.8 * np.random.default_rng(0).random((8, 8))).tolist(), 1, True, True),
    ],
)
def test_the_sampled_likelihood_is_its_mean_over_all_orders(initiator, power, directed, loops):
    chances = reduce(np.kron, [np.array(initiator)] * power)
    counted = (np.ones((8, 8)) if directed else np.triu(np.ones((8, 8)))) - (not loops) * np.eye(8)
    edges = {arc if directed else tuple(sorted(arc)) for arc in ARCS if loops or arc[0] != arc[1]}
    orders = np.array(list(permutations(range(8))))
    taken = np.array([chances[orders[:, source], orders[:, target]] for source, target in edges])
    likelihoods = (np.log(taken) + taken + taken**2 / 2).sum(axis=0) - (counted * (chances + chances**2 / 2)).sum()
    weights = np.exp(likelihoods)
    graph = graph_of(ARCS, directed=directed)
    fit = pm.kronfit(graph, initiator=initiator, fixed=True, loops=loops, iterations=600, samples=200)
    assert fit["trace"]["log_likelihood"].mean() == pytest.approx(np.average(likelihoods, weights=weights), abs=0.15)
    assert fit.summary["initiator"] == initiator


def test_the_rows_that_are_reported_explain_the_edges():
    generated = pm.kronecker(initiator="0.2 0.3 0.4; 0.1 0.9 0.7; 0.2 0.6 0.5", power=6)
    graph = with_shuffled_labels(generated)
    fit = pm.kronfit(graph, size=3, iterations=50, samples=20_000)
    initiator = np.array(fit.summary["initiator"])
    assert (np.diff((initiator + initiator.T).sum(axis=1)) < 0).all()
    rows = fit["nodes"]["row"].to_numpy()
    chances, links = reduce(np.kron, [initiator] * 6)[np.ix_(rows, rows)], graph.to_scipy()[0].toarray()
    np.fill_diagonal(chances, 0)
    exact = np.log(np.where(links > 0, chances, 1 - chances)).sum()
    assert fit.summary["log_likelihood"] == pytest.approx(exact, rel=0.01)


def test_a_graph_too_sparse_for_its_communities_says_so():
    sparse = pm.kronecker(initiator="0.9 0.3; 0.3 0.7", power=10).to_graph()
    fit = pm.kronfit(sparse, initiator="0.9 0.3; 0.3 0.7", iterations=3)
    assert any("too sparse" in note for note in fit.notes)


def test_a_fit_that_the_graph_cannot_settle_is_not_called_converged():
    sparse = pm.kronecker(initiator="0.9 0.3; 0.3 0.7", power=10).to_graph()
    fit = pm.kronfit(sparse, initiator="0.65 0.55; 0.55 0.45", samples=10_000)
    assert not fit.summary["converged"]
    assert any("too sparse" in note for note in fit.notes)


def test_a_run_that_is_cut_short_says_so(demo):
    fit = pm.kronfit(demo, iterations=2, samples=100, initiator="0.3 0.3; 0.3 0.3")
    assert not fit.summary["converged"]
    assert any("still moving" in note for note in fit.notes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fixed": True}, "Give one"),
        ({"power": 3}, "too few for 300"),
        ({"initiator": "1 1; 1 1", "size": 3}, "as many as size"),
        ({"initiator": "1 0.5; 0.4 1"}, "symmetric"),
    ],
)
def test_options_that_do_not_fit_are_refused(demo, options, message):
    with pytest.raises(pm.PlexmineError, match=message):
        pm.kronfit(demo, **options)


def test_the_internet_is_fitted_at_least_as_well_as_by_snap(data):
    graph = pm.load(":memory:", edges=data / "as20000102" / "as20graph.txt", directed=True)
    fit = pm.kronfit(graph, loops=True).summary
    snap = pm.kronfit(graph, loops=True, initiator="0.964 0.577; 0.577 0.061", fixed=True).summary
    assert (fit["edges"], fit["power"]) == (26_467, 13)
    assert fit["log_likelihood"] > snap["log_likelihood"]
    assert np.ravel(fit["initiator"]) == pytest.approx([0.987, 0.571, 0.571, 0.049], abs=0.03)


def test_an_entry_that_starts_near_zero_does_not_overshoot():
    graph = with_shuffled_labels(pm.kronecker(initiator="0.98 0.58; 0.58 0.06", power=11))
    trace = pm.kronfit(graph, initiator="0.98 0.6; 0.6 0.001", iterations=6, samples=20_000)["trace"]
    assert max(initiator[1][1] for initiator in trace["initiator"].to_list()) < 0.12
