import json
import os
import subprocess
import sys
from collections import Counter
from datetime import datetime

import networkx as nx
import numpy as np
import polars as pl
import pytest

import plexmine as pm
from plexmine.plots.charts.axes import Axis
from plexmine.plots.charts.curves import THINNED, Panel, Series
from tests.plots.groups.scenes import Scene, result_of
from tests.plots.time.drawn import Drawn, milliseconds, timed
from tests.support.graphs import from_networkx, graph_of


@pytest.fixture(scope="module")
def network():
    network = nx.barabasi_albert_graph(300, 2, seed=1)
    network.add_nodes_from([300, 301])
    return network


@pytest.fixture(scope="module")
def graph(network):
    return from_networkx(network)


def slope(line, x, y):
    return np.diff(np.log(line[y]))[0] / np.diff(np.log(line[x]))[0]


def test_degrees_are_counted_and_those_off_the_axis_owned_up_to(network, graph):
    result, counts = pm.degree_distribution(graph), Counter(degree for _, degree in network.degree if degree)
    assert dict(Drawn(result, "counts")["Nodes"].select("degree", "nodes").rows()) == counts
    for degree, share in Drawn(result)["Nodes"].select("degree", "share_at_least").rows():
        assert share == pytest.approx(sum(count for other, count in counts.items() if other >= degree) / 302)
    assert "leaves out 2 nodes of degree 0" in Drawn(result).subtitle


def test_a_network_without_links_has_no_distribution_to_draw():
    with pytest.raises(pm.PlexmineError, match="no node has a link"):
        pm.degree_distribution(graph_of([], ["a", "b"])).plot()


def test_the_power_law_starts_on_the_data_at_its_minimum(graph):
    result = pm.power_law(graph, minimum=4, resamples=0)
    drawn = Drawn(result)
    law = drawn[f"Power law: exponent {result.summary['exponent']:.3g}"]
    assert law.row(0) == pytest.approx(drawn["Nodes"].filter(value=4).select("value", "share_at_least").row(0))
    assert drawn.title.endswith(result.summary["verdict"])


def test_a_short_tail_that_fits_well_says_why_it_is_no_power_law():
    result = pm.power_law(from_networkx(nx.gnp_random_graph(300, 0.1, seed=0)), resamples=0, minimum=38)
    assert "less than a factor of ten" in " ".join(result.plot().to_dict()["title"]["subtitle"])


def test_the_scree_line_is_the_least_squares_fit_of_the_positive_eigenvalues():
    network = nx.karate_club_graph()
    values = np.linalg.eigvalsh(nx.to_numpy_array(network, weight=None))[::-1]
    values = values[values > 1e-9]
    drawn = Drawn(pm.scree(from_networkx(network)))
    assert drawn["Eigenvalue"]["eigenvalue"].to_numpy() == pytest.approx(values)
    fit = np.polyfit(np.log(np.arange(len(values)) + 1), np.log(values), 1)
    line = drawn["Fit: slope −1.2"]
    assert (slope(line, "rank", "fit"), np.log(line["fit"][0])) == pytest.approx(fit)
    assert "Another 22 at or below 0" in drawn.subtitle


def test_distances_are_those_of_a_search():
    network = nx.path_graph(6)
    lengths = Counter(length for _, found in nx.shortest_path_length(network) for length in found.values() if length)
    drawn = Drawn(pm.hop_plot(from_networkx(network)), "distances")
    assert dict(drawn["Pairs"].select("hops", "share").rows()) == pytest.approx(
        {hops: count / 30 for hops, count in lengths.items()}
    )


def test_densification_tells_the_fitted_snapshots_from_the_others():
    # A clique that gains a node each year, but none in 2006.
    years = [2000, 2001, 2002, 2003, 2004, 2005, 2007, 2008]
    edges = [(a, b, datetime(years[a], 6, 1)) for a in range(8) for b in range(a)]
    drawn = Drawn(pm.densification(timed(edges), every="year", fit_since=2003))
    assert drawn["Not fitted"].select("nodes", "edges").rows() == [(2, 1), (3, 3)]
    nodes = np.arange(4, 9)
    assert drawn["Snapshots"].select("nodes", "edges").rows() == [(n, n * (n - 1) // 2) for n in nodes]
    exponent = np.polyfit(np.log(nodes), np.log(nodes * (nodes - 1)), 1)[0]
    assert slope(drawn[f"Fit: slope {exponent:.3g}"], "nodes", "fit") == pytest.approx(exponent)
    assert slope(drawn["Slope 1: a steady mean degree"], "nodes", "fit") == pytest.approx(1)


@pytest.fixture(scope="module")
def in_tokyo():
    edges = [(day, day + 1, datetime(2021, 1, day, 12)) for day in (1, 2, 4)]
    return pm.diameter_over_time(timed(edges, time_zone="Asia/Tokyo"), every="day", cumulative=False)


def test_times_are_those_of_the_files_zone_and_an_empty_period_breaks_the_line(in_tokyo):
    drawn = Drawn(in_tokyo)
    line, points = drawn.layers("Effective diameter")
    assert line["time"].to_list() == [milliseconds(datetime(2021, 1, day)) for day in (1, 2, 3, 4)]
    assert line["effective_diameter"].is_null().to_list() == [False, False, True, False]
    assert points["period_tip"][0] == "2021-01-01"
    assert "Time (Asia/Tokyo)" in Scene(in_tokyo).texts("axis-title")


def test_a_picture_is_the_same_in_any_viewers_zone(in_tokyo):
    script = "import sys, vl_convert as v; print(v.get_local_tz()); print(v.vegalite_to_svg(sys.stdin.read()))"
    spec, zoned = json.dumps(in_tokyo.plot().to_dict()), os.environ | {"TZ": "America/Adak", "PYTHONUTF8": "1"}
    run = subprocess.run([sys.executable, "-c", script], input=spec, env=zoned, capture_output=True, encoding="utf-8")
    zone, svg = run.stdout.strip().split("\n", 1)
    assert zone == "America/Adak"
    assert svg == in_tokyo.plot().to_svg()
    assert ">1 Jan 2021<" in svg


def test_thinning_keeps_every_spike_and_gap():
    heights = np.random.default_rng(0).random(100_000)
    heights[[12_345, 77_777]], heights[40_000:50_000] = (9, -9), np.nan
    rows = pl.DataFrame({"x": np.arange(len(heights)), "y": heights})
    for mark in ("line", "points"):
        panel = Panel.of(Axis("x"), Axis("y"), Series("noise", rows, "x", "y", mark))
        kept = panel.series[0].rows
        assert panel.is_thinned
        assert len(kept) <= 1500
        assert {(12_345, 9), (77_777, -9)} <= set(kept.rows())
        assert kept["y"].has_nulls() == (mark == "line")
        assert kept.drop_nulls().join(rows, ["x", "y"], "anti").is_empty()


def test_a_huge_ranking_makes_a_small_picture_that_says_so():
    ranks = np.arange(1, 500_001)
    table = {"node": pl.Series(ranks).cast(pl.String), "network_value": ranks**-0.5, "rank": ranks}
    fit = {"exponent": -0.5, "exponent_low": -0.5, "exponent_high": -0.5, "factor": 1}
    drawn = Drawn(result_of("network_values", table, summary=fit, k=100))
    assert drawn.rows < 1000
    assert drawn["Nodes"]["rank"].head(20).to_list() == list(range(1, 21))
    assert THINNED in drawn.subtitle


@pytest.mark.parametrize(
    ("least", "most", "labels"),
    [(1, 2000, ["1", "10", "100", "1,000"]), (2, 60, ["2", "5", "10", "20", "50"]), (1e8, 1e9, ["100M", "1B"])],
)
def test_logarithmic_axes_have_round_labels(least, most, labels):
    table = {"degree": [least, most], "nodes": [1, 1], "share_at_least": [1.0, 0.5]}
    result = result_of("degree_distribution", table, summary={"largest_degree": most, "mean_degree": 1})
    assert set(labels) <= set(Scene(result).texts("axis-label"))


def test_figures_beside_chance_are_to_scale_and_negative_ones_point_left():
    table = {"measure": ["diameter", "degree_assortativity"], "value": [8.0, -0.2], "random": [2.0, 0.1]}
    bars = Drawn(result_of("overview", table, summary={"nodes": 9, "links": 9}))["Bars"]
    own, mixing, chance, random_mixing = bars["end"] - bars["start"]
    assert (own / chance, mixing / random_mixing) == pytest.approx((4, -2))
    assert mixing < 0 <= bars["end"].min()


def test_each_tested_measure_has_its_own_draws():
    table = {"measure": ["transitivity"], "value": [0.5], "random": [0.2], "deviation": [0.1], "p_value": [0.04]}
    draws = {"draw": [1, 2, 1], "measure": ["transitivity", "transitivity", "modularity"], "value": [0.1, 0.3, 0.9]}
    drawn = Drawn(result_of("rewiring_test", table, {"draws": draws}, {"draws": 2}))
    assert [layer["value"].to_list() for layer in drawn.layers("Random graphs")] == [[0.1, 0.3]]
    assert drawn["This network"]["value"].to_list() == [0.5]
