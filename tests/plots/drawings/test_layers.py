from dataclasses import replace
from datetime import datetime

import polars as pl
import pytest

import plexmine as pm
from plexmine.plots.style import COLOURS
from tests.plots.drawings.reading import Drawn, pairs_of, planted_edges
from tests.support.graphs import graph_of

LAYERED = ("source", "target", "layer")


def panels(drawn):
    """By name: its circles, with places counted from its corner, and the pairs that its lines join."""
    found = {}
    for box, name in zip(drawn.rows("boxes"), drawn.rows("headings"), strict=False):

        def own(rows, box=box):
            return [row for row in rows if box["x"] <= row["x"] <= box["x2"] and box["y"] <= row["y"] <= box["y2"]]

        circles = {
            row["tip"]["title"]: row | {"place": (row["x"] - box["x"], row["y"] - box["y"])}
            for row in own(drawn.circles)
        }
        found[name["text"]] = circles, {frozenset(drawn.ends(line)) for line in own(drawn.lines())}
    return found


def layered(layers):
    return graph_of([(*edge, name) for name, edges in layers.items() for edge in edges], columns=LAYERED)


def test_each_layer_has_its_own_links_and_communities_on_the_same_places():
    layers = {"home": planted_edges([12, 12, 12], 4, 0)[0], "work": planted_edges([18, 12], 4, 0, seed=1)[0]}
    result = pm.multiplex_leiden(layered(layers), omega=0.1)
    assert result.plot_kinds()[0] == "layers"
    drawn = panels(Drawn(result.plot()))
    assert {name: pairs for name, (_, pairs) in drawn.items()} == {
        name: pairs_of(each) for name, each in layers.items()
    }
    colours = {(node, name): row["colour"] for name, (circles, _) in drawn.items() for node, row in circles.items()}
    assert colours == {(node, layer): COLOURS[community] for node, layer, community in result.table.rows()}
    assert result.table.unique(["node", "community"]).height > 36
    for node, circle in drawn["work"][0].items():
        assert circle["place"] == pytest.approx(drawn["home"][0][node]["place"], abs=0.02)


def test_of_many_layers_the_largest_are_drawn():
    layers = {f"L{size}": [(node, node + 1) for node in range(size)] for size in range(1, 31)}
    drawn = Drawn(layered(layers).plot(by_layer=True))
    assert list(panels(drawn)) == [f"L{size}" for size in range(30, 18, -1)]
    assert "12 largest of 30 layers" in drawn.heading


def test_many_slices_are_sampled_from_first_to_last():
    edges = [(year % 7, year % 7 + 1, datetime(year, 6, 1)) for year in range(1980, 2014)]
    graph = graph_of(edges, columns=("source", "target", "time")).view(slices="year")
    drawn = panels(Drawn(graph.plot(by_layer=True)))
    assert list(drawn) == [str(year) for year in range(1980, 2014, 3)]
    assert drawn["1983"][1] == pairs_of([edges[3]])


def test_large_layers_show_how_much_of_each_community_they_hold():
    edges, group = planted_edges([500, 300, 200], 4, 1)
    some = [(a, b) for a, b in edges if max(a, b) < 650]
    given = pl.DataFrame({"node": map(str, range(1000)), "community": group})
    drawn = panels(Drawn(layered({"all": edges, "some": some}).plot(by_layer=True, colour=given)))
    sizes = {
        name: {title: row["tip"]["Nodes"] for title, row in circles.items()} for name, (circles, _) in drawn.items()
    }
    present = {node for edge in some for node in edge}
    assert sizes["all"] == {"Community 0": "500", "Community 1": "300", "Community 2": "200"}
    assert sizes["some"] == {"Community 0": "500", "Community 1": str(sum(node >= 500 for node in present))}


def test_only_a_directed_layer_has_arrows():
    edges = [("a", "b", "asks"), ("b", "c", "asks"), ("a", "c", "meets")]
    drawn = Drawn(graph_of(edges, columns=LAYERED, directed=["asks"]).plot(by_layer=True))
    assert sorted(line["tip"] for line in drawn.lines()) == ["a – c", "a → b", "b → c"]
    assert len(drawn.rows("arrows")) == 2


def test_a_view_without_links_has_no_layers_to_draw():
    with pytest.raises(pm.PlexmineError, match="no links"):
        graph_of([], "ab").plot(by_layer=True)


def test_a_quiet_layer_with_communities_of_its_own_is_not_left_blank():
    busy, group = planted_edges([20] * 32, 3, 0)
    graph = layered({"busy": busy, "quiet": [(0, 1), (1, 2), (30, 31)]})
    rows = [(str(node), "busy", int(each)) for node, each in enumerate(group)]
    rows += [(node, "quiet", 32) for node in "012"] + [(node, "quiet", 33) for node in ("30", "31")]
    table = pl.DataFrame(rows, ["node", "layer", "community"], orient="row")
    drawn = panels(Drawn(replace(pm.multiplex_leiden(graph), table=table).plot("layers")))
    assert {title: row["tip"]["Nodes"] for title, row in drawn["quiet"][0].items()} == {
        "Community 32": "3",
        "Community 33": "2",
    }
    assert len(drawn["busy"][0]) == 28
