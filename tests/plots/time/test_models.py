from collections import Counter
from datetime import datetime
from functools import reduce

import networkx as nx
import numpy as np
import polars as pl
import pytest

import plexmine as pm
from tests.plots.groups.scenes import Scene, result_of
from tests.plots.time.drawn import Drawn
from tests.support.graphs import from_networkx, graph_of

ODD = "a'].x\"+\\<b>"


@pytest.fixture(scope="module")
def karate():
    return from_networkx(nx.karate_club_graph())


def test_kronfits_blocks_add_up_the_edges_and_the_models_chances(karate):
    initiator = np.array([[0.9, 0.5], [0.5, 0.2]])
    result = pm.kronfit(karate, initiator=initiator.tolist(), fixed=True, iterations=2, samples=100)
    chances = reduce(np.kron, [initiator] * 6)
    np.fill_diagonal(chances, 0)
    assert result["blocks"]["expected"].to_numpy() == pytest.approx(chances.reshape(16, 4, 16, 4).sum((1, 3)).ravel())
    block = {int(node): row // 4 for node, row in result["nodes"].rows()}
    arcs = Counter((block[a], block[b]) for a, b in nx.karate_club_graph().to_directed().edges)
    assert {(a, b): count for a, b, count, _ in result["blocks"].rows() if count} == arcs
    assert [len(cells) for cells in Scene(result).items("rect")] == [256, 256]


def test_each_graph_has_its_own_curve_of_each_law(karate):
    drawn = Drawn(pm.compare_laws(karate, other=from_networkx(nx.cycle_graph(5)), k=3))
    own, other = ({rows.columns[1]: rows for rows in drawn.layers(name)} for name in ("This network", "The other"))
    assert other["share"]["share"].to_list() == [0.5, 1]
    assert other["eigenvalue"]["eigenvalue"].to_list() == pytest.approx([2, 0.618, 0.618], abs=1e-3)
    assert own["share_at_least"]["degree"].max() == 17


def test_the_mixing_of_an_undirected_graph_is_shown_both_ways():
    nodes = {"node": range(6), ODD: ["x", "x", "x", "y", "y", "y"]}
    result = pm.agm(graph_of([(0, 1), (1, 2), (0, 2), (2, 3), (0, 4), (4, 5)], nodes))
    assert [float(item["text"]) for item in Scene(result).items("text")[0]] == [3, 2, 1, 2]


def test_the_band_and_the_mean_are_those_of_the_runs(karate):
    result = pm.simulate_sis(karate, steps=20, runs=30, initial=0.3)
    drawn, finals = Drawn(result), result["runs"]["final"]
    assert drawn["90% of the runs"].row(-1) == pytest.approx((20, *np.quantile(finals, [0.05, 0.95])))
    assert drawn["Mean of the runs"].row(-1) == pytest.approx((20, finals.mean()))


@pytest.mark.parametrize(("weight", "end"), [(1.0, (1, 1 / 3)), (0.1, (0.3, 1))])
def test_the_threshold_is_drawn_where_both_are_chances(weight, end):
    star = graph_of([(0, leaf, weight) for leaf in range(1, 10)])
    assert Drawn(pm.epidemic_threshold(star))["Threshold"].row(-1) == pytest.approx(end)


def test_immunizing_starts_from_the_whole_graph_and_names_the_nodes():
    stars = graph_of([(ODD, str(leaf)) for leaf in range(9)] + [("small", f"leaf {leaf}") for leaf in range(4)])
    result = pm.immunize(stars, k=2)
    assert Drawn(result)["Eigenvalue"]["eigenvalue"].to_list() == pytest.approx([3, 2, 0])
    assert Scene(result).texts() == ["none", ODD, "small"]


def test_the_gains_of_seeds_add_up_to_their_reach(karate):
    drawn = Drawn(pm.best_spreaders(karate, k=3, tolerance=0.1))
    gains, reach = drawn["Added by this seed"]["gain"], drawn["Reached by it and those before"]["reach"]
    assert reach.to_list() == pytest.approx([0, *gains.cum_sum()])


@pytest.fixture(scope="module")
def votes():
    rows = [(f"rater {n}", item, 4.0 + n / 10, datetime(2020, 1, 1)) for n in range(6) for item in (ODD, "constructor")]
    rows += [("spam", item, 1.0, datetime(2021, 1, 1)) for item in (ODD, "constructor")]
    return graph_of(rows, columns=("source", "target", "weight", "time"), directed=True)


def test_the_least_trusted_rater_is_named_and_every_rated_node_is_in_a_dot(votes):
    result = pm.reputation(votes)
    assert "the least trusted is spam" in Drawn(result).subtitle
    [(mean, rating, nodes)] = Drawn(result, "ratings")["Rated nodes"].select("mean", "rating", "nodes").rows()
    assert (mean, rating, nodes) == pytest.approx((26.5 / 7, result.table["rating"][0], 2))


def test_ratings_over_time_follow_each_node(votes):
    result = pm.reputation(votes, every="year", strength=0)
    assert Drawn(result)[ODD]["rating"].to_list() == pytest.approx([4.25, 26.5 / 7])
    assert ODD in Scene(result).texts("legend-label")
    assert Drawn(result, "trust").title.endswith("at the end of 2021")


def test_certain_beliefs_lie_in_their_corners():
    states = ["fraud", "accomplice", "honest", "honest"]
    beliefs = {state: [float(state == each) for each in states] for state in states}
    result = result_of("netprobe", {"node": list("abcd"), "state": states, **beliefs}, {"trace": {}, "cores": {}})
    drawn = Drawn(result, "beliefs")
    corners = {
        item["text"].lower(): np.array([item["x"], item["y"]]) for item in Scene(result, "beliefs").items("text")[0]
    }
    dots = pl.concat([drawn["Honest"], drawn["Flagged"]], how="vertical_relaxed")
    assert sorted(dots["state"]) == ["accomplice (1)", "fraud (1)", "honest (2)"]
    for state, *place in dots.select("state_tip", "x", "y").rows():
        assert np.hypot(*(corners[state] - place)) < 30


def test_influence_is_ranked_by_the_rate_ratio(demo):
    result = pm.layer_influence(demo)
    best = result.table.sort("rate_ratio", nulls_last=True, descending=True).row(0, named=True)
    figures = [f"{best['rate_ratio']:.3g}", str(best["followed"]), str(best["preceded"])]
    assert Scene(result).lines()[0] == [f"{best['layer']} → {best['later_layer']}", *figures]
