from datetime import datetime, timedelta

import networkx as nx
import numpy as np
import polars as pl
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import plexmine as pm
from plexmine.measures.similarity.best_pairs import ends_of
from plexmine.prediction.links import candidates, models, predict_links, supervised
from plexmine.prediction.links.features import PairFeatures, other_layers
from plexmine.prediction.links.known import codes_of, known_of
from plexmine.prediction.links.quality import Ranking
from plexmine.prediction.links.splits import by_pairs, by_time

LEARNERS = ["boosting", "tree", "borda", "kemeny"]
SETS = ["direct", "indirect", "multiplex", "community", "attribute", "activity"]


def frame_of(network, **columns):
    return pl.DataFrame(list(network.edges), ["source", "target"], orient="row").with_columns(**columns)


@pytest.fixture(scope="module")
def events():
    """Two directed, timed layers, in which many pairs meet again, or both ways."""
    random = np.random.default_rng(0)
    source = random.integers(40, size=700)
    times = [datetime(2020, 1, 1) + timedelta(hours=int(hour)) for hour in random.permutation(700)]
    ends = {"source": source + 10, "target": (source + random.integers(-9, 10, 700)) % 40 + 10}
    return pl.DataFrame({**ends, "layer": random.choice(["a", "b"], 700), "time": times, "weight": random.random(700)})


def known_in(events, directed=False):
    return known_of(pm.load(":memory:", edges=events, directed=True).pinned(), "", "a", None, None, directed=directed)


@pytest.mark.parametrize(
    ("kind", "directed"), [("pairs", False), ("everywhere", False), ("time", False), ("pairs", True), ("time", True)]
)
def test_features_are_those_of_a_file_that_never_had_the_hidden_pairs(events, kind, directed):
    whole = known_in(events, directed)
    split = by_time(whole, 0.2) if kind == "time" else by_pairs(whole, 0.2, 1, everywhere=kind == "everywhere")
    hidden = pl.Series(
        np.isin(whole.codes(events["source"].to_numpy() - 10, events["target"].to_numpy() - 10), split.hidden)
    )
    assert {*events.filter(hidden, layer="a").select(pl.col("source") < pl.col("target")).to_series()} == {True, False}
    gone = {"pairs": hidden & (events["layer"] == "a"), "everywhere": hidden}.get(kind)
    if kind == "time":
        gone = events["time"].dt.epoch("us") >= split.cut
        assert events.filter(~gone & hidden, layer="a").is_empty()
    blind, pairs = known_in(events.filter(~gone), directed), candidates.all_open(split.known)
    assert np.isin(split.hidden, whole.codes(*pairs)).all()
    ours, expected = (PairFeatures(each, SETS, other_layers(each), 0).of(*pairs) for each in (split.known, blind))
    assert ours.keys() == expected.keys()
    assert [name for name in ours if not np.array_equal(ours[name], expected[name])] == []
    assert (split.known.strengths() != blind.strengths()).nnz == 0


def test_features_are_the_same_from_either_end(events):
    known = known_in(events)
    features, (sources, targets) = PairFeatures(known, SETS, other_layers(known), 0), candidates.all_open(known)
    there, back = features.of(sources, targets), features.of(targets, sources)
    assert [name for name in there if not np.allclose(there[name], back[name])] == []


def test_directed_features_and_candidates_equal_brute_force(events):
    known, arcs = known_in(events, directed=True), np.zeros((40, 40))
    own = events.filter(pl.col("source") != pl.col("target"), layer="a")
    arcs[own["source"].to_numpy() - 10, own["target"].to_numpy() - 10] = 1
    pairs = candidates.all_open(known)
    assert np.array_equal(pairs, np.nonzero(arcs + np.eye(40) == 0))
    assert candidates.open_count(known) == len(pairs[0])
    shared = np.diag(1 / (arcs.sum(axis=0) + arcs.sum(axis=1)))
    expected = {
        "paths from source to target": arcs @ shared @ arcs,
        "paths from target to source": arcs.T @ shared @ arcs.T,
        "nodes that both link to": arcs @ shared @ arcs.T,
        "nodes that link to both": arcs.T @ shared @ arcs,
        "out-degree times in-degree": np.outer(arcs.sum(axis=1), arcs.sum(axis=0)),
        "linked": arcs.T,
    }
    found = PairFeatures(known, ["direct"], {}, 0).of(*pairs)
    assert [name for name, matrix in expected.items() if not np.allclose(found[name], matrix[pairs])] == []


@pytest.mark.parametrize("most", [300_000, 2000])
def test_citations_are_predicted_from_the_new_to_the_old(monkeypatch, most):
    monkeypatch.setattr(predict_links, "_MOST_PAIRS", most)
    monkeypatch.setattr(supervised, "_WANTED_LINKS", 100)
    random = np.random.default_rng(0)
    new = random.integers(1, 150, 600)
    edges = pl.DataFrame({"source": new, "target": (new * random.random(600) ** 3).astype(int)})
    found = pm.predict_links(pm.load(":memory:", edges=edges, directed=True), k=40, features=["direct"]).table
    assert (found["source"].cast(int) > found["target"].cast(int)).mean() > 0.8


def test_a_link_that_lacks_only_its_answer_is_missing(monkeypatch):
    monkeypatch.setattr(supervised, "_WANTED_LINKS", 100)
    edges = frame_of(nx.gnm_random_graph(100, 300, seed=3))
    back = edges.select(source="target", target="source").sample(fraction=1, shuffle=True, seed=0)
    graph = pm.load(":memory:", edges=pl.concat([edges, back[20:]]), directed=True)
    found = pm.predict_links(graph, k=20, features=["direct"]).table
    assert set(found["source", "target"].cast(pl.Int64).rows()) == set(back[:20].rows())
    assert all(f"{target} links to {source}" in reason for source, target, _, reason in found.rows())


def test_a_random_graph_cannot_be_predicted():
    edges = frame_of(nx.gnm_random_graph(400, 3000, seed=1))
    both_ways = pl.concat([edges, edges.select(source="target", target="source")])
    found = pm.evaluate_links(pm.load(":memory:", edges=both_ways, directed=True), max_length=3)
    assert found.table["auc"].to_list() == pytest.approx([0.5] * len(found), abs=0.05)
    assert (found.summary["hidden"], found.summary["scored"]) == (600, 400 * 399 // 2 - 2400)


def test_figures_equal_scikit_learn():
    random = np.random.default_rng(0)
    linked, weights = random.random(500) < 0.1, random.integers(1, 4, 500).astype(float)
    scores = (linked + random.normal(size=500)).round(1)
    ranking = Ranking(scores, linked, weights)
    assert ranking.auc() == pytest.approx(roc_auc_score(linked, scores, sample_weight=weights))
    assert ranking.average_precision() == pytest.approx(average_precision_score(linked, scores, sample_weight=weights))
    assert Ranking(np.array([3, 2, 2, 1]), np.array([1, 0, 1, 1], bool), np.ones(4)).precision_at(2) == 0.75


def test_a_sample_estimates_the_figures_of_all_pairs():
    graph = pm.load(":memory:", edges=frame_of(nx.powerlaw_cluster_graph(900, 4, 0.7, seed=1)))
    whole, sampled = (pm.evaluate_links(graph, methods=["adamic_adar"], samples=count) for count in (10**6, 30_000))
    assert sampled.summary["scored"] < 30_000 < whole.summary["scored"] == sampled.summary["candidates"]
    assert sampled.table.row(0)[1:] == pytest.approx(whole.table.row(0)[1:], rel=0.05)
    assert sampled.table.row(1)[1:] == pytest.approx(whole.table.row(1)[1:])
    split = by_pairs(known_of(graph.pinned(), "", None, None, None), 0.2, 0)
    examples = candidates.examples_of(split, 30_000, np.random.default_rng(0))
    assert len(np.unique(codes_of(*examples[:2]))) == len(examples.linked)
    assert split.known.is_open(*examples[:2]).all()
    assert split.known.is_open(*ends_of(split.hidden)).all()


@pytest.fixture(scope="module")
def shadowed():
    """Most colleagues are friends, and nothing else tells."""
    work = frame_of(nx.gnm_random_graph(150, 500, seed=2), layer=pl.lit("work"))
    return pm.load(":memory:", edges=pl.concat([work, work.sample(450, seed=1).with_columns(layer=pl.lit("friends"))]))


def test_learners_find_the_layer_that_tells(shadowed):
    found = pm.evaluate_links(shadowed, layer="friends", methods=[*LEARNERS, "adamic_adar"])
    precision = dict(found.table["method", "average_precision"].rows())
    assert min(precision[method] for method in LEARNERS) > 0.4
    assert precision["adamic_adar"] < 0.02
    blind = pm.evaluate_links(shadowed, layer="friends", methods=["tree"], hide_everywhere=True)
    assert blind.table["average_precision"].max() < 0.02


@pytest.mark.parametrize("most", [300_000, 2000])
def test_the_missing_links_come_first_from_all_pairs_or_a_shortlist(shadowed, monkeypatch, most):
    monkeypatch.setattr(predict_links, "_MOST_PAIRS", most)
    found = pm.predict_links(shadowed, layer="friends", k=50)
    assert (found.summary["candidates"] < 5000) == (most == 2000)
    assert found.table["reason"].str.contains("linked in work").all()
    # The 45 that are held out in a round stand beside 50 that never become links.
    assert found.table["score"].mean() == pytest.approx(45 / 95, abs=0.15)
    each = pm.predict_links(shadowed, layer="friends", k=1, nodes=found.table["source"], method="tree").table
    assert each["reason"].str.contains("linked in work").sum() == found.table["source"].n_unique()


@pytest.mark.parametrize("steady", [False, True])
def test_steady_trees_keep_a_direction_and_drop_a_bump(steady):
    random = np.random.default_rng(0)
    values = random.random(3000)
    linked = random.random(3000) < np.where(abs(values - 0.7) < 0.05, 0.5, 0.6 * (1 - values))
    log_odds = models._boosting(values[:, None], linked, np.ones(3000), 4, 0, steady)(np.linspace(0, 1, 50)[:, None])
    assert log_odds[0] > log_odds[-1] + 1
    assert (np.diff(log_odds) <= 0).all() == steady


def test_a_split_by_time_needs_times(shadowed):
    with pytest.raises(pm.PlexmineError, match="needs links that all have times"):
        pm.evaluate_links(shadowed, split="time")


@pytest.mark.parametrize(
    ("file", "loading", "layer"),
    [("lazega/*.edges", {}, "co-work"), ("collegemsg/CollegeMsg.txt.gz", {"time": 3}, None)],
)
def test_learning_beats_every_single_score(data, file, loading, layer):
    graph = pm.load(":memory:", edges=data / file, directed=True, **loading)
    table = pm.evaluate_links(graph, layer=layer, samples=100_000, max_length=5).table
    assert table["method"][0] == "boosting"
    assert table["average_precision"][0] > 1.3 * table["average_precision"][1]


def test_screening_keeps_the_best_pairs(shadowed, monkeypatch):
    monkeypatch.setattr(supervised, "_WANTED_LINKS", 100)
    every = pm.predict_links(shadowed, layer="friends", k=10)
    monkeypatch.setattr(predict_links, "_FINALISTS", 1)
    assert every.summary["candidates"] > 4 * 50 * 10
    assert pm.predict_links(shadowed, layer="friends", k=10).table.equals(every.table)


def test_a_sample_of_the_examples_keeps_the_chances():
    random = np.random.default_rng(0)
    values = random.random(30_000)
    every = candidates.Examples(values, values, random.random(30_000) < values / 2, np.ones(30_000))
    values, _, linked, weights = every.thinned(2000, 3000, random)
    assert (linked.sum(), len(linked)) == pytest.approx((2000, 5000), rel=0.1)
    model = models.Classifier("boosting", values[:, None], linked, weights, 0, votes=np.ones(1))
    assert model.chances(np.array([[0.2], [0.5], [0.8]])) == pytest.approx([0.1, 0.25, 0.4], abs=0.04)
