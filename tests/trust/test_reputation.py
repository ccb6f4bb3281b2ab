from datetime import datetime

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import plexmine as pm
from benchmarks.inputs.trust import attack_outcome, attack_votes, generated_votes, movielens_votes, vote_graph
from tests.support.graphs import graph_of, scores

TIMED = ("source", "target", "weight", "time")
NAN = np.nan


def rated(matrix):
    """A graph from a matrix with a row a rater, and NaN for no vote."""
    return graph_of(
        [(f"r{i}", f"o{j}", float(vote)) for (i, j), vote in np.ndenumerate(matrix) if not np.isnan(vote)],
        directed=True,
    )


def column(table, name):
    return table.sort(pl.col("node").str.slice(1).cast(int))[name].to_numpy()


def random_matrix(seed):
    random = np.random.default_rng(seed)
    votes = random.normal(size=12) + random.normal(size=(20, 12)) * random.uniform(0.3, 1.5, (20, 1))
    return np.where(random.random((20, 12)) < 0.7, votes.round(1), NAN)


def test_the_dense_example():
    # f = d - ‖x - r‖² with d = 5 is the affine rule with k = m/d, here for votes that span 2.1.
    graph = rated(np.array([[3.3, 4.2], [3.4, 4.5], [4.9, 2.8]]))
    options = {"discriminant": "affine", "strength": 2 / 5 * 2.1**2}
    first = pm.reputation(graph, max_iterations=1, **options)
    assert 5 * column(first["raters"], "trust") == pytest.approx([4.544, 4.338, 2.864], abs=1e-3)
    assert not first.summary["converged"]
    found = pm.reputation(graph, **options)
    assert 5 * column(found["raters"], "trust") == pytest.approx([4.955, 4.890, 1.147], abs=1e-3)
    assert column(found.table, "rating") == pytest.approx([3.5115, 4.1873], abs=1e-4)


def test_the_sparse_example():
    found = pm.reputation(rated(np.array([[5, 1], [1, NAN], [2, 3]])), discriminant="affine")
    assert (column(found.table, "rating") - 1) / 4 == pytest.approx([0.3939, 0.2768], abs=1e-4)
    assert column(found["raters"], "trust") == pytest.approx([0.778, 0.8449, 0.9647], abs=1e-4)
    assert found.table.select("mean", "votes").rows() == [(pytest.approx(8 / 3), 3), (2, 2)]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("discriminant", "strength"), [("affine", 1.0), ("exponential", 20.0), ("inverse", 0.5), ("capped", 2.0)]
)
def test_each_discriminant_against_the_dense_iteration(discriminant, strength, seed):
    matrix = random_matrix(seed)
    lowest, width, cast = np.nanmin(matrix), np.nanmax(matrix) - np.nanmin(matrix), ~np.isnan(matrix)
    votes, trust = (matrix - lowest) / width, np.ones(len(matrix))
    pooled = np.nansum((votes - np.nanmean(votes, axis=0)) ** 2) / (cast.sum() - 12)
    rule = {
        "affine": lambda v: 1 - strength * v,
        "exponential": lambda v: np.exp(-strength * v),
        "inverse": lambda v: (v / v.min()) ** -strength,
        "capped": lambda v: np.exp(-strength * (v / max(np.median(v), pooled / 2) - 1)).clip(1e-6, 1),
    }[discriminant]
    for _ in range(500):
        ratings = trust @ np.nan_to_num(votes) / (trust @ cast)
        divergence = np.nanmean((votes - ratings) ** 2, axis=1)
        trust = rule(divergence)
    found = pm.reputation(rated(matrix), discriminant=discriminant, strength=strength, tolerance=1e-12)
    assert column(found.table, "rating") == pytest.approx(lowest + width * ratings, abs=1e-8)
    assert column(found["raters"], "trust") == pytest.approx(trust, abs=1e-8)
    assert column(found["raters"], "divergence") == pytest.approx(divergence, abs=1e-8)
    assert found["trace"]["change"][-1] <= 1e-12


@settings(max_examples=15)
@given(st.lists(st.lists(st.sampled_from([NAN, -2, 0, 0, 1, 7]), min_size=3, max_size=3), min_size=1, max_size=7))
def test_the_default_trusts_half_the_raters_fully_and_stays_among_the_votes(rows):
    matrix = np.array([[0, 1, -2], *rows])
    found = pm.reputation(rated(matrix))
    ratings = column(found.table, "rating")
    assert (np.nanmin(matrix, axis=0) - 1e-9 <= ratings).all()
    assert (ratings <= np.nanmax(matrix, axis=0) + 1e-9).all()
    assert (found["raters"]["trust"] > 0.99).mean() >= 0.5
    assert column(found.table, "mean") == pytest.approx(np.nanmean(matrix, axis=0))


def test_ratings_follow_the_scale_of_the_votes():
    matrix = random_matrix(0)
    plain, turned = pm.reputation(rated(matrix)), pm.reputation(rated(7 - 1000 * matrix))
    assert column(turned.table, "rating") == pytest.approx(7 - 1000 * column(plain.table, "rating"))
    wider = pm.reputation(rated(matrix), scale=[-50, 50], tolerance=1e-9)
    assert column(wider.table, "rating") == pytest.approx(column(plain.table, "rating"), abs=1e-4)


def test_only_the_inverse_collapses_onto_a_rater_who_copies_the_mean():
    honest = np.random.default_rng(0).normal(size=(8, 30))
    graph = rated(np.vstack([honest, honest.mean(axis=0)]))
    collapsed = pm.reputation(graph, discriminant="inverse")
    assert collapsed.summary["effective_raters"] < 1.01
    assert any("one rater" in each for each in collapsed.notes)
    assert pm.reputation(graph).summary["effective_raters"] > 7


def test_a_pairs_latest_vote_counts_and_the_mean_where_times_do_not_tell():
    early, late = datetime(2020, 1, 1), datetime(2020, 6, 1)
    events = [
        ("a", "x", 5, early),
        ("a", "x", 0, late),
        ("a", "y", -1, late),
        ("a", "y", -4, late),
        ("a", "a", 9, late),
    ]
    graph = graph_of(events, columns=TIMED, directed=True)
    assert pm.reputation(graph).table.rows() == [("x", 0, 0, 1), ("y", -2.5, -2.5, 1)]
    assert scores(pm.reputation(graph.view(until="2020-02"))) == {"x": 5}
    assert scores(pm.reputation(graph_of([each[:3] for each in events], directed=True))) == {"x": 2.5, "y": -2.5}
    assert scores(pm.reputation(graph.view(node_filter="node <> 'x'"))) == {"y": -2.5}


def test_votes_in_two_layers_are_not_added_and_other_layers_are_no_votes():
    events = [("a", "x", 4, "shop"), ("a", "x", 2, "app"), ("a", "b", 1, "friends")]
    graph = graph_of(events, columns=("source", "target", "weight", "layer"), directed=["shop", "app"])
    assert pm.reputation(graph).table.rows() == [("x", 3, 3, 1)]


def test_edges_without_direction_are_votes_only_if_the_sides_are_apart():
    assert scores(pm.reputation(graph_of([("z", "film", 4), ("a", "film", 2)]))) == {"film": 3}
    with pytest.raises(pm.PlexmineError, match="who rated whom"):
        pm.reputation(graph_of([("a", "b", 4), ("b", "c", 2)]))


@pytest.mark.parametrize(
    ("view", "options", "message"),
    [
        ({"weights": "count"}, {}, "drops them"),
        ({"edge_filter": "false"}, {}, "has none"),
        ({}, {"scale": [1, 5]}, "from -99 to 4"),
        ({}, {"scale": [5, 1]}, "lowest and then"),
        ({}, {"span": 2}, "needs every"),
        ({}, {"every": "day"}, "times"),
    ],
)
def test_refusals_name_the_cause(view, options, message):
    with pytest.raises(pm.PlexmineError, match=message):
        pm.reputation(graph_of([("a", "x", 4), ("b", "x", -99)], directed=True).view(**view), **options)


def test_standing_discounts_raters_who_are_rated_badly():
    good, bad = ["a", "b", "c"], ["p", "q", "r"]
    votes = [(one, other, 5 if other in good else 1) for one in good for other in good + bad if one != other]
    graph = graph_of([*votes, ("a", "shop", 1), *((each, "shop", 5) for each in bad)], directed=True)
    assert scores(pm.reputation(graph))["shop"] > 4
    assert scores(pm.reputation(graph, standing=1))["shop"] == pytest.approx(1, abs=1e-3)
    halved = graph_of([("a", "b", 2), ("b", "a", 6), ("a", "x", 0), ("b", "x", 8)], directed=True)
    assert scores(pm.reputation(halved, standing=1, strength=0))["x"] == pytest.approx(8 * 0.5 / 1.5)


@pytest.mark.parametrize("span", [None, 1, 2])
def test_each_period_is_the_reputation_of_its_window(span):
    random = np.random.default_rng(3)
    events = [
        (f"r{random.integers(8)}", f"o{random.integers(5)}", random.integers(-3, 4), datetime(2020, month, day))
        for month in (1, 2, 3, 6)
        for day in random.integers(1, 28, 25)
    ]
    graph = graph_of(events, columns=TIMED, directed=True)
    options = {"discriminant": "affine", "scale": [-3, 3], "tolerance": 1e-12}
    found = pm.reputation(graph, every="month", span=span, **options)
    months = {None: range(1, 7), 1: (1, 2, 3, 6), 2: (1, 2, 3, 4, 6)}[span]
    assert found.table["period"].unique(maintain_order=True).to_list() == [f"2020-0{month}" for month in months]
    for month in months:
        first = max(month - (span or 9) + 1, 1)
        expected = pm.reputation(graph.view(since=f"2020-0{first}", until=f"2020-0{month + 1}"), **options)
        for part in ("table", "raters"):
            rows = found[part].filter(since=datetime(2020, month, 1)).drop("period", "since")
            assert_frame_equal(rows.sort("node"), expected[part].sort("node"))


def test_a_vote_with_an_end_counts_in_the_periods_in_which_it_is_alive():
    events = [
        ("a", "x", 4, datetime(2020, 1, 5), datetime(2020, 3, 1)),
        ("b", "x", 2, datetime(2020, 2, 5), None),
        ("b", "y", 1, datetime(2020, 3, 5), None),
    ]
    graph = graph_of(events, columns=(*TIMED, "ends"), end_time="ends", directed=True)
    rows = [("2020-01", "x", 4), ("2020-02", "x", 3), ("2020-03", "y", 1)]
    for view, expected in ((graph, rows), (graph.view(since="2020-02"), rows[1:]), (graph.view(slices="month"), rows)):
        assert pm.reputation(view, every="month", span=1).table.select("period", "node", "mean").rows() == expected


def test_an_established_consensus_outlasts_a_flood_that_would_win_a_fresh_start():
    random = np.random.default_rng(0)
    events = [
        (f"{group}{rater}", f"o{item}", centre + random.normal(0, 0.2), datetime(2020, month, 1))
        for group, count, centre, month in (("r", 10, 4, 1), ("r", 10, 4, 2), ("s", 12, 1, 2))
        for rater in range(count)
        for item in range(6)
    ]
    graph = graph_of(events, columns=TIMED, directed=True)
    options = {"discriminant": "exponential", "strength": 20}
    assert pm.reputation(graph, **options).table["rating"].max() < 1.5
    assert pm.reputation(graph, every="month", **options).table["rating"].min() > 3.5


def test_sums_in_several_pieces_do_not_depend_on_the_threads(monkeypatch):
    votes = generated_votes(3000, 2000, 330_000)
    graph = pm.load(":memory:", edges=votes.with_columns(pl.col("target") + 3000), directed=True)
    tables = []
    for threads in ("1", "3"):
        monkeypatch.setenv("PLEXMINE_THREADS", threads)
        tables.append(pm.reputation(graph).table)
    assert_frame_equal(*tables, check_exact=True)
    means = votes.group_by("target").agg(pl.mean("weight")).sort("target")["weight"]
    assert tables[0].sort(pl.col("node").cast(int))["mean"].to_numpy() == pytest.approx(means.to_numpy())


def outcome(votes, kind, count):
    attack = attack_votes(votes, kind, count)
    return attack_outcome(*(pm.reputation(vote_graph(each)) for each in (votes, pl.concat([votes, attack]))), attack)


def test_spammers_are_told_apart_in_generated_votes():
    area, shift, shift_of_mean = outcome(generated_votes(400, 300, 30_000), "spammers", 100)
    assert area >= 0.99
    assert shift <= shift_of_mean / 4


@pytest.mark.parametrize(
    ("kind", "count", "least_area", "most_shift"),
    [("spammers", 237, 0.99, 0.25), ("random", 237, 0.92, 0.7), ("colluders", 24, 0.8, 0.6)],
)
def test_the_talks_experiment_on_movielens(data, kind, count, least_area, most_shift):
    area, shift, shift_of_mean = outcome(movielens_votes(data), kind, count)
    assert area >= least_area
    assert shift <= most_shift * shift_of_mean


def test_one_wild_vote_does_not_shield_the_spammers():
    votes = generated_votes(400, 300, 30_000)
    attack = attack_votes(votes, "spammers", 100)
    wild = pl.DataFrame([(9999, votes["target"][0], 9999.0)], votes.schema, orient="row")
    found = pm.reputation(vote_graph(pl.concat([votes, attack, wild])))
    area, shift, shift_of_mean = attack_outcome(pm.reputation(vote_graph(votes)), found, attack)
    assert area >= 0.98
    assert shift <= shift_of_mean / 4


def test_a_rater_whom_nobody_can_contradict_does_not_dwarf_the_others():
    matrix = random_matrix(1)
    lone = np.full((21, 13), NAN)
    lone[:20, :12], lone[20, 12] = matrix, 0
    without, beside = (pm.reputation(rated(each), discriminant="inverse", strength=0.5) for each in (matrix, lone))
    assert column(beside["raters"], "trust") == pytest.approx([*column(without["raters"], "trust"), 1])
    assert not beside.notes


@pytest.mark.parametrize("discriminant", ["affine", "exponential"])
def test_a_strength_that_silences_everyone_is_warned_of(discriminant):
    found = pm.reputation(rated(np.array([[1], [5], [4]])), discriminant=discriminant, strength=1e5)
    assert any("plain means" in each for each in found.notes)
