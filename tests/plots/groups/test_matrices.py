"""Heat maps have each figure in the cell of its row and column."""

import json
from itertools import permutations

import pytest

import plexmine as pm
from tests.plots.groups.scenes import Scene, result_of
from tests.support.graphs import graph_of

LAYERED = ("source", "target", "layer")


def test_shared_links_are_those_of_sets():
    links = {"w": {"ab", "bc", "cd", "de"}, "x'\"\\": {"ab", "bc"}, "y": {"ab", "ae"}, "z": {"ef"}}
    graph = graph_of([(*link, layer) for layer, own in links.items() for link in own], columns=LAYERED)
    pm.layer_similarity(graph).save("alike")
    shares = {(a, b): len(links[a] & links[b]) / len(links[a] | links[b]) for a, b in permutations(links, 2)}
    assert Scene(graph.result("alike")).cells() == {pair: f"{share:.0%}" for pair, share in shares.items()}
    assert Scene(pm.layer_summary(graph)).lines()[0] == ["w", "4", "5", "1.60", "50%"]


def test_many_layers_with_long_names_stay_apart_and_few():
    name = "the same long beginning of a name {:03} and the same long end of it".format
    graph = graph_of([("a", str(layer % 7), name(layer)) for layer in range(90)], columns=LAYERED)
    scene = Scene(pm.layer_similarity(graph))
    assert [len({item["text"] for item in axis}) for axis in scene.items("text", "axis-label")] == [40, 40]
    assert "40 of 90 layers" in scene.subtitle
    assert len(json.dumps(scene.spec)) < 1_000_000


def test_places_may_have_names_that_javascript_uses():
    graph = graph_of([("constructor", "__proto__"), ("toString", "constructor")], directed=True)
    cells = Scene(pm.transition_matrix(graph)).cells()
    assert {(a.strip("\u200b"), b.strip("\u200b")) for a, b in cells} == set(graph.edges()["source", "target"].rows())


def test_transitions_lead_from_rows_to_columns():
    graph = graph_of([("a", "b", 3), ("a", "c", 1), ("b", "a", 2)], directed=True)
    assert Scene(pm.transition_matrix(graph)).cells() == {("a", "b"): "75%", ("a", "c"): "25%", ("b", "a"): "100%"}


def test_qap_marks_what_is_significant():
    table = {
        "layer": ["a", "a"],
        "other_layer": ["b", "c"],
        "correlation": [0.5, -0.25],
        "p_value": [0.01, 0.3],
        "shared": 1,
    }
    cells = Scene(result_of("qap", table, summary={"permutations": 99})).cells()
    assert cells == {("a", "b"): "0.50*", ("b", "a"): "0.50*", ("a", "c"): "−0.25", ("c", "a"): "−0.25"}
    with pytest.raises(pm.PlexmineError, match="no two of these layers"):
        result_of("qap", table | {"correlation": [None, None]}).plot()


def test_blocks_show_the_share_of_their_pairs():
    table = {"node": list("abcdefg"), "community": [0, 0, 0, 0, 0, 1, 1]}
    blocks = {"community": [0, 0, 1], "other": [0, 1, 1], "edges": [4, 2, 1]}
    cells = Scene(result_of("block_model", table, {"blocks": blocks}), "blocks").cells()
    assert cells == {("0", "0"): "40%", ("0", "1"): "20%", ("1", "0"): "20%", ("1", "1"): "100%"}


def test_matching_groups_lie_on_the_diagonal():
    matches = {"community": [0, 0, 1, 2], "reference": ["x", "z", "z", "y"], "nodes": [9, 5, 8, 2]}
    scene = Scene(result_of("compare_partitions", {"nodes": [24]}, {"matches": matches}))
    assert scene.cells() == {("0", "x"): "9", ("0", "z"): "5", ("1", "z"): "8", ("2", "y"): "2"}
    assert sorted(scene.texts("axis-label"), key=str.isdigit) == ["x", "z", "y", "0", "1", "2"]


def test_confusion_is_a_share_of_the_true_label():
    checks = {"label": list("aaaab"), "predicted": list("aaabb")}
    result = result_of("predict_labels", {"node": ["n"]}, {"checks": checks}, attribute="role")
    assert Scene(result, "confusion").cells() == {("a", "a"): "75%", ("a", "b"): "25%", ("b", "b"): "100%"}
