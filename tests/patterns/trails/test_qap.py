from itertools import permutations

import numpy as np
import pytest

import plexmine as pm
from tests.patterns.trails.dense import correlation, random_multiplex
from tests.support.graphs import graph_of

LAYERED = ("source", "target", "layer", "weight")


@pytest.mark.parametrize("loops", [False, True])
@pytest.mark.parametrize("binary", [False, True])
def test_correlations_equal_numpy(loops, binary):
    graph, counts, _ = random_multiplex(1)
    table = pm.qap(graph, loops=loops, binary=binary, permutations=0).table
    assert table.height == 3
    assert table["correlation"].is_sorted(descending=True)
    for first, second, found, p_value, shared in table.rows():
        one, other = (counts[name] > 0 if binary else counts[name] for name in (first, second))
        both = (one > 0) & (other > 0)
        assert found == pytest.approx(correlation(one, other, loops))
        assert (p_value, shared) == (None, both.sum() - (not loops) * both.trace())


@pytest.mark.parametrize("alternative", ["two_sided", "greater", "less"])
@pytest.mark.parametrize("loops", [False, True])
def test_p_values_approach_those_of_all_relabellings(alternative, loops):
    graph, counts, _ = random_multiplex(2, size=6)
    turn = {"two_sided": np.abs, "greater": np.positive, "less": np.negative}[alternative]
    for first, second, found, p_value, _ in pm.qap(
        graph, alternative=alternative, loops=loops, permutations=20_000
    ).table.rows():
        every = [
            correlation(counts[first], counts[second][np.ix_(order, order)], loops) for order in permutations(range(6))
        ]
        assert p_value == pytest.approx(np.mean(turn(every) >= turn(found) - 1e-9), abs=0.015)


@pytest.mark.parametrize("scale", [3, 1e200, 1e-200])
def test_a_multiple_of_a_layer_has_correlation_one(scale):
    edges = [(a, (a * a + 1) % 17, 1.0 + a % 4) for a in range(17)]
    rows = [(a, b, layer, weight * factor) for a, b, weight in edges for layer, factor in [("x", 1), ("y", scale)]]
    [(*_, found, p_value, _)] = pm.qap(graph_of(rows, columns=LAYERED, directed=True), permutations=99).table.rows()
    assert (found, p_value) == (pytest.approx(1), 0.01)


def test_the_order_of_the_layers_changes_nothing():
    graph, *_ = random_multiplex(3)
    one, other = (pm.qap(graph, layer=a, other_layer=b).table.row(0) for a, b in permutations(["links", "meets"]))
    assert one[2:] == other[2:]


def test_a_layer_without_variance_has_no_correlation():
    rows = [(a, b, "all", 0.1) for a in range(4) for b in range(a)] + [(0, 1, "one", 1.0)]
    result = pm.qap(graph_of(rows, columns=LAYERED))
    assert result.table.row(0) == ("all", "one", None, None, 2)
    assert any("No correlation is defined for all" in note for note in result.notes)


def test_layers_are_checked():
    graph, *_ = random_multiplex(0)
    with pytest.raises(pm.PlexmineError, match="Did you mean 'links'"):
        pm.qap(graph, layer="link")
    with pytest.raises(pm.PlexmineError, match="two layers"):
        pm.qap(graph.view(layers=["links"]))


def test_relabellings_that_would_take_hours_are_refused():
    edges = "SELECT range AS source, range + 1 AS target, 'l' || range % 3 AS layer FROM range(30000)"
    with pytest.raises(pm.PlexmineError, match=r"would take one core about .* lower permutations"):
        pm.qap(pm.load(":memory:", edges=edges), permutations=10**7)
