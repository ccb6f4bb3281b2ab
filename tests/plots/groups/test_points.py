"""ROC space, Pareto fronts, evidence curves and the tree of layers."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest
from scipy.cluster import hierarchy
from scipy.spatial import ConvexHull

import plexmine as pm
from plexmine.plots.drawings.lettering import text_width
from tests.plots.groups.scenes import Scene, result_of


def series(spec, name, x, y):
    """The points of each layer that draws this series."""
    layers = [layer for layer in spec["layer"] if layer.get("description") == name]
    return [[(row[x], row[y]) for row in spec["datasets"][layer["data"]["name"]]] for layer in layers]


def test_roc_space_has_the_rates_that_the_predicates_select():
    random = np.random.default_rng(1)
    people = pl.DataFrame({name: random.choice(list("xyz"), 400) for name in "abc"})
    chance = 0.2 + 0.5 * (people["a"] == "x").to_numpy() + 0.2 * (people["b"] == "y").to_numpy()
    people = people.with_columns(node=pl.int_range(400), ill=random.random(400) < chance)
    graph = pm.load(":memory:", nodes=people)
    found = pm.subgroups(graph, target="ill", direction="both", k=12)
    rates = [
        graph.sql(f"SELECT avg(({test})::INT) AS rate FROM nodes GROUP BY ill ORDER BY ill")["rate"].to_list()
        for test in found.table["predicate"]
    ]
    spec, axes = found.plot("roc").to_dict(), ("false_positive_rate", "true_positive_rate")
    names = ("Significant (p < 0.05)", "Not significant")
    drawn = [point for name in names for layer in series(spec, name, *axes) for point in layer]
    assert np.array(sorted(np.round(drawn, 9).tolist())) == pytest.approx(np.array(sorted(np.round(rates, 9).tolist())))
    points = np.array([*rates, (0, 0), (1, 1)]).round(9)
    corners = {tuple(np.round(point, 9)) for hull in series(spec, "Convex hull", *axes) for point in hull}
    assert corners == {tuple(point) for point in points[ConvexHull(points).vertices]}
    assert "roc" not in pm.subgroups(graph, target="degree", k=1, direction="both").plot_kinds()


def test_every_method_is_named_and_no_names_overlap():
    random = np.random.default_rng(2)
    scores = np.vstack([random.random((11, 2)), [[1.0, 1.0]] * 2])
    methods = [f"method_{letter}" for letter in "abcdefghijklm"]
    table = {"method": methods, "modularity": scores[:, 0], "attribute_homogeneity": scores[:, 1]}
    scene = Scene(result_of("compare_methods", table | {"pareto": scores[:, 0] == 1}))
    [names] = scene.items("text")
    assert sorted(name for item in names for name in item["text"].split(", ")) == methods
    for one, other in combinations(names, 2):
        reach = (text_width(one["text"], 12) + text_width(other["text"], 12)) / 2
        assert abs(one["x"] - other["x"]) >= reach or abs(one["y"] - other["y"]) >= 12
    drawn = [point for layer in scene.items("symbol") for point in layer]
    points = {name: point for name in methods for point in drawn if name in point.get("description", "")}
    for item in names:
        point = points[item["text"].split(", ")[0]]
        assert abs(point["y"] - item["y"]) < 50
        assert abs(point["x"] - item["x"]) < 50 + text_width(item["text"], 12) / 2
    assert [name for name, point in points.items() if point["shape"] == "diamond"] == methods[-2:]


def test_evidence_has_a_curve_for_each_belief_or_bars_for_one_concentration():
    factors = {"data": (9.0, 90.0), "near": (5.0, -7.0), "uniform": (0.0, 0.0)}
    rows = [
        {"hypothesis": name, "concentration": k, "log_bayes_factor": both[place], "rank": 1}
        for place, k in enumerate((1.0, 10.0))
        for name, both in factors.items()
    ]
    spec = result_of("compare_hypotheses", rows).plot().to_dict()
    assert series(spec, "near", "concentration", "log_bayes_factor")[0] == [(1, 5), (10, -7)]
    assert Scene(result_of("compare_hypotheses", rows[3:])).lines() == [["near", "−7"], ["uniform", "0"]]


@pytest.mark.parametrize("count", [6, 50])
def test_the_tree_joins_layers_at_their_distances(count):
    tree = hierarchy.linkage(np.random.default_rng(3).random((count, 2)), "average")
    firsts, levels = list(range(count)), [{"groups": count, "layer": None, "other_layer": None, "distance": None}]
    for left, right, distance, _ in tree:
        one, other = sorted((firsts[int(left)], firsts[int(right)]))
        firsts.append(one)
        groups = levels[-1]["groups"] - 1
        levels.append({"groups": groups, "layer": f"L{one}", "other_layer": f"L{other}", "distance": distance})
    layers = {"layer": [f"L{layer}" for layer in range(count)]}
    scene = Scene(result_of("reduce_layers", layers, {"levels": levels}, {"groups": 3}, linkage="average"), "tree")
    upright = [rule for rule in scene.items("rule")[0] if rule["y"] != rule["y2"]]
    heights = tree[-min(count, 40) + 1 :, 2]
    assert np.array([rule["x"] for rule in upright]) / upright[-1]["x"] == pytest.approx(heights / heights[-1])
    assert len({rule["stroke"] for rule in upright[-2:]} - {rule["stroke"] for rule in upright[:-2]}) == 1
    assert sum(1 + int([*text.split(), 0, 0][2]) for text in scene.texts()) == count
