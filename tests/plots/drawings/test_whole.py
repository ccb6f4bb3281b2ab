"""`Graph.plot`, `plexmine plot`, and drawings of saved results."""

import json
import math
from datetime import date

import pytest

import plexmine as pm
from plexmine.core.saved_results import origin_graph
from tests.contract.networks import ODD_NETWORKS, firm
from tests.plots.drawings.reading import HOSTILE, Drawn, hostile_graph, radius
from tests.support.graphs import graph_of


@pytest.fixture(scope="module")
def company():
    edges, nodes = firm()
    return pm.load(":memory:", edges=edges, nodes=nodes)


def test_arrows_touch_their_targets_and_point_along_their_links():
    arcs = {("a", "b"), ("b", "c"), ("c", "b"), ("c", "d"), ("d", "a")}
    drawn, found = Drawn(graph_of(sorted(arcs), directed=True).plot()), set()
    for arrow in drawn.rows("arrows"):
        target = drawn.nearest(arrow["x"], arrow["y"])
        assert math.dist((arrow["x"], arrow["y"]), (target["x"], target["y"])) == pytest.approx(radius(target), abs=0.1)
        for name, source in drawn.named.items():
            bearing = math.degrees(math.atan2(target["x"] - source["x"], source["y"] - target["y"]))
            if source is not target and abs((bearing - arrow["angle"] + 180) % 360 - 180) < 0.5:
                found.add((name, target["tip"]["title"]))
    assert found == arcs
    assert len(drawn.lines()) == 4


def test_weights_are_widths_and_negative_links_are_dashed():
    drawn = Drawn(graph_of([("a", "b", 4.0), ("b", "c", 8.0), ("c", "a", -8.0)]).plot())
    widths = {line["tip"]: line["width"] for line in drawn.lines()}
    assert widths["b – c: 8"] == pytest.approx(2 * widths["a – b: 4"], abs=0.02)
    assert drawn.pairs("dashes") == {frozenset("ac")}
    assert "negative" in drawn.legend


def test_colour_and_size_follow_attributes_and_missing_values_are_pale():
    nodes = {
        "node": list("abcd"),
        "team": ["x", "x", "y", None],
        "pay": [1.0, 5.0, 9.0, None],
        "born": [date(1990, 1, 1), date(2000, 1, 1), None, date(1990, 1, 1)],
    }
    graph = graph_of([("a", "b"), ("b", "c"), ("c", "d")], nodes)
    drawn = Drawn(graph.plot(colour="team", size="pay"))
    a, b, c, d = (drawn.named[name] for name in "abcd")
    assert a["colour"] == b["colour"] != c["colour"] != d["colour"] != a["colour"]
    assert b["size"] - a["size"] == pytest.approx(c["size"] - b["size"], rel=0.01)
    assert d["size"] < a["size"] < b["size"]
    assert "x (2) y (1) no value" in drawn.legend
    drawn = Drawn(graph.plot(colour="born"))
    assert drawn.named["a"]["colour"] == drawn.named["d"]["colour"] != drawn.named["b"]["colour"]
    assert "1990-01-01 2000-01-01" in drawn.legend


def test_an_attribute_does_not_move_the_nodes(company):
    places = [
        {name: (circle["x"], circle["y"]) for name, circle in Drawn(company.plot(colour=colour)).named.items()}
        for colour in ("team", "remote", "score")
    ]
    assert places[0] == places[1] == places[2]


def test_an_analysis_a_saved_result_and_a_result_colour_alike(company):
    result = pm.leiden(company).save("found")
    by_name, *others = (Drawn(company.plot(colour=each)).circles for each in ("leiden", "found", result))
    assert others == [by_name, by_name]
    assert Drawn(company.plot()).circles == by_name
    assert Drawn(company.plot(seed=1)).circles != by_name


def test_nodes_are_named_by_the_node_label_or_another_attribute():
    nodes = {"node": ["1", "2"], "name": ["Ann", "Bo"], "town": ["Rome", None]}
    graph = graph_of([("1", "2")], nodes, node_label="name")
    for label, names in (None, {"Ann", "Bo"}), ("town", {"Rome", "2"}), ("node", {"1", "2"}):
        assert {row["text"] for row in Drawn(graph.plot(label=label)).rows("labels")} == names


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"colour": "tema"}, "team"),
        ({"size": "team"}, "size needs numbers"),
        ({"label": "nope"}, "nope"),
        ({"seed": -1}, "at least 0"),
    ],
)
def test_mistakes_are_named(company, options, message):
    with pytest.raises(pm.PlexmineError, match=message):
        company.plot(**options)


@pytest.mark.parametrize("name", [name for name in ODD_NETWORKS if name != "empty"])
def test_odd_networks_are_drawn_whole(name):
    graph = ODD_NETWORKS[name]()
    drawn = Drawn(graph.plot(colour="skills", size="score"))
    assert set(drawn.named) == set(graph.node_ids)
    json.dumps(drawn.spec, allow_nan=False)


def test_an_empty_view_is_refused():
    with pytest.raises(pm.PlexmineError, match="no nodes"):
        ODD_NETWORKS["empty"]().plot()


@pytest.mark.parametrize(
    "steps",
    [
        [{"layers": ["work"], "since": "2021", "weights": "count"}],
        [{"node_filter": "age > 30"}, {"node_filter": "team <> 'red'", "edge_filter": "channel = 'mail'"}],
        [{"layers": ["work"], "slices": "year"}, {"layers": ["2021"]}],
        [{"layers": ["work"], "around": ["n1"]}],
        [{"around": ["n1"]}, {"layers": ["work"], "until": "2022", "slices": "year"}],
        [{"slices": "year"}, {"layers": ["2020", "2021"], "around": ["n1"]}, {"layers": ["2021"]}],
    ],
)
def test_a_saved_result_finds_its_view_again(company, steps):
    view = company
    for step in steps:
        view = view.view(**step)
    pm.components(view).save("parts")
    again = origin_graph(company.result("parts"))
    assert again.edges().equals(view.edges())
    assert again.nodes().equals(view.nodes())


def test_a_saved_result_is_drawn_on_its_view(company):
    result = pm.leiden(company.view(layers=["work"], node_filter="age > 30")).save("older")
    assert company.result("older").plot().to_dict() == result.plot().to_dict()


@pytest.mark.parametrize("by_layer", [False, True])
def test_users_text_is_only_in_data_and_titles(by_layer):
    spec = hostile_graph().plot(colour=HOSTILE, by_layer=by_layer).to_dict()
    assert "onerror" in json.dumps(spec.pop("datasets"))
    del spec["title"]
    assert "onerror" not in json.dumps(spec)


def test_the_command_draws_a_view(cli, demo_file, tmp_path):
    path = tmp_path / "advice.svg"
    outcome = cli("plot", demo_file, "--layers", "advice", "--colour", "office", "--size", "degree", "--output", path)
    assert outcome.status == 0
    assert all(f">{text}" in path.read_text() for text in ("Lisbon (", "degree<", "demo, by office<"))
    advice = pm.open(demo_file).sql("SELECT DISTINCT list_sort([source, target]) FROM edges WHERE layer = 'advice'")
    assert f"300 nodes, {len(advice):,} links" in path.read_text()
    assert cli("plot", demo_file, "--output", tmp_path / "x.pdf").status == 2
