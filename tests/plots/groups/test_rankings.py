"""Bars and histograms show the result's figures, at the right labels."""

import json
from collections import Counter

import numpy as np
import polars as pl
import pytest

import plexmine as pm
from plexmine.plots import labels
from plexmine.plots.style import BLUE, GREY
from tests.plots.groups.scenes import Scene, result_of
from tests.support.graphs import graph_of

HOSTILE = "\\\"'] + alert(1) </text><b>"


def test_top_nodes_have_their_labels_and_bars_in_proportion():
    edges = [("a", "b"), ("a", "c"), ("a", "d"), ("a", "e"), ("b", "c"), ("b", "d")]
    nodes = {"node": list("abcde"), "name": ["Ann", "Ann", HOSTILE, None, "__proto__"]}
    graph = graph_of(edges, nodes, node_label="name")
    pm.degree(graph).save("links")
    scene = Scene(graph.result("links"))
    assert scene.lines() == [["Ann (a)", "4"], ["Ann (b)", "3"], [HOSTILE, "2"], ["d", "2"], ["__proto__", "1"]]
    widths = np.array([bar["width"] for bar in scene.items("rect")[0]])
    assert widths / widths[-1] == pytest.approx([4, 3, 2, 2, 1])


def test_a_million_scores_make_small_pictures_that_own_up_to_the_rest():
    scores = np.minimum(np.random.default_rng(0).zipf(2, 1_000_000), 5000) - 1
    result = result_of("degree", {"node": pl.int_range(len(scores), eager=True).cast(pl.String), "degree": scores})
    top, spread = Scene(result), Scene(result, "distribution")
    assert {figure for _, figure in top.lines()} == {"4,999"}
    assert f"{(scores == 4999).sum()} nodes tie at 4,999" in top.subtitle
    [bins] = spread.spec["datasets"].values()
    assert all(bin["count"] == ((bin["low"] <= scores) & (scores < bin["high"])).sum() for bin in bins)
    assert sum(bin["count"] for bin in bins) == np.count_nonzero(scores)
    assert f"{(scores == 0).sum():,} at 0" in spread.subtitle
    assert max(len(json.dumps(scene.spec)) for scene in (top, spread)) < 20_000


@pytest.mark.parametrize(
    "scores", [[0.0, 0.0], [0.1, 0.1 + 1e-17], [-3.5, 2.0], [1e300, 1.0], [1e-300, 2e-300], [2.0, None, np.inf, np.nan]]
)
def test_odd_scores_are_all_counted_once(scores):
    result = result_of("katz", {"node": list("abcd")[: len(scores)], "katz": scores})
    [bins] = Scene(result, "distribution").spec["datasets"].values()
    assert sum(bin["count"] for bin in bins) == np.isfinite(np.array(scores, float)).sum()
    lines = Scene(result).lines()
    assert len(lines) == len(scores)
    assert lines[0][0] == "abcd"[np.nanargmax(np.array(scores, float))]


def test_layers_divide_a_bar_by_their_links():
    edges = [("a", "b", "work"), ("a", "c", "work"), ("a", "d", "work"), ("a", "b", HOSTILE)]
    scene = Scene(pm.multiplex_degree(graph_of(edges, columns=("source", "target", "layer"))))
    first = [piece for piece in scene.items("rect")[0] if "Name: a;" in piece["description"]]
    assert first[0]["width"] == pytest.approx(3 * first[1]["width"])
    assert first[1]["x"] == pytest.approx(first[0]["x"] + first[0]["width"])
    assert [name[:4] for name in scene.texts("legend-label")] == ["work", HOSTILE[:4]]


def test_descriptions_wrap_whole_and_are_grey_unless_significant():
    long = " AND ".join(f"attribute_{number} = some value" for number in range(5))
    table = {"description": [long, "b = 1"], "size": [30, 1200], "edges": [70, 9], "quality": [0.25, 0.125]}
    result = result_of(
        "comodo", table | {"p_value": [0.0012, 0.05]}, summary={"nodes": 9, "edges": 9}, quality="modularity"
    )
    scene = Scene(result)
    assert scene.lines() == [[long, "0.250", "30", "70", "0.0012"], ["b = 1", "0.125", "1,200", "9", "0.05"]]
    assert [bar["fill"] for bar in scene.items("rect")[0]] == [BLUE, GREY]


def test_a_subgroup_leads_from_the_overall_mean_to_its_own():
    table = {"description": ["high", "low"], "size": [5, 5], "mean": [40.0, 5.0], "p_value": [0.01, None]}
    summary = {"target": HOSTILE, "rows": 50, "mean": 10.0}
    scene = Scene(result_of("subgroups", table, summary=summary, value=None))
    high, low = next(layer for layer in scene.items("rule") if layer[0].get("strokeWidth") == 3)
    assert high["x2"] == low["x2"]
    assert high["x"] - high["x2"] == pytest.approx(6 * (low["x2"] - low["x"]))
    assert scene.texts("axis-title") == [[f"Mean of {HOSTILE}"]]


def test_each_parameter_of_a_model_has_its_own_panel():
    table = {"rank": [1, 2], "description": ["a", "b"], "size": [5, 6], "parameter": ["pay", "age"], "p_value": 1.0}
    parameters = {
        "rank": [1, 1, 2, 2],
        "parameter": ["pay", "age", "age", "pay"],
        "estimate": [9000.0, 31.0, 60.0, 2000.0],
        "reference": [3000.0, 40.0, 40.0, 3000.0],
    }
    options = {"model": "multivariate_mean", "targets": ["age", "pay"], "against": "population"}
    scene = Scene(result_of("exceptional_models", table, {"parameters": parameters}, **options))
    assert scene.texts("axis-title") == [["Mean of pay"], ["Mean of age"]]
    assert [line[:3] for line in scene.lines()] == [["a", "9,000", "31"], ["b", "2,000", "60"]]


def test_a_pair_that_is_listed_from_both_ends_has_one_bar():
    table = {"source": list("abca"), "target": list("baac"), "similarity": [0.5, 0.5, 0.75, 0.75]}
    result = result_of("node_similarity", table, summary={"directed": True}, method="jaccard")
    assert Scene(result).lines() == [["c – a", "0.750"], ["a – b", "0.500"]]
    arcs = result_of("aggregate_layers", {"source": ["a", "b"], "target": ["b", "a"], "weight": 2}, {}, {"directed": 1})
    assert Scene(arcs, "pairs").lines() == [["a → b", "2"], ["b → a", "2"]]


def test_a_node_counts_once_in_a_community_whatever_its_layers():
    table = {"node": list("aaabbc"), "layer": list("xyzxyx"), "community": [1, 1, 1, 0, 1, 1]}
    scene = Scene(result_of("multiplex_leiden", table), "sizes")
    assert scene.lines() == [["Community 1", "3"], ["Community 0", "1"]]


def test_lone_nodes_share_one_bar():
    table = {"node": [str(node) for node in range(105)], "community": [0, 0, 0, 1, 1, *range(2, 102)]}
    lines = Scene(result_of("components", table)).lines()
    assert lines == [["Component 0", "3"], ["Component 1", "2"], ["Each of 100 components", "1"]]


def test_distances_are_counted_by_pair():
    table = {"source": list("aaabb"), "target": list("bbcac"), "distance": [1, 3, 2, 1, None], "links": [[1]] * 5}
    scene = Scene(result_of("multiplex_paths", table, length="hops"))
    [bins] = scene.spec["datasets"].values()
    assert Counter({bin["range"]: bin["count"] for bin in bins}) == Counter({"1": 2, "2": 1})
    assert "1 without a value" in scene.subtitle


def test_accuracy_is_drawn_even_if_no_label_was_missing():
    scores = {"method": ["model", "vote"], "accuracy": [0.9, 0.5], "standard_error": 0.1, "macro_f1": [0.8, 0.25]}
    result = result_of("predict_labels", {"node": []}, {"scores": scores}, {"labelled": 9}, attribute="role")
    assert Scene(result).lines() == [["model", "90%", "0.800"], ["vote", "50%", "0.250"]]
    with pytest.raises(pm.PlexmineError, match="no rows"):
        result_of("predict_labels", {"node": []}).plot()


@pytest.mark.parametrize(
    ("value", "plain", "percent"),
    [(0.9996, "1", "100%"), (1234.5, "1,234", "123,000%"), (-0.0412, "−0.0412", "−4.1%"), (None, "–", "–")],
)
def test_numbers(value, plain, percent):
    assert (labels.number(value), labels.number(value, percent=True)) == (plain, percent)
