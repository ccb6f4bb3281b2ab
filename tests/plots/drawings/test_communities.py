"""What a drawing of communities shows is what the graph holds, at any size."""

import itertools
import math
import re
from collections import Counter

import networkx as nx
import numpy as np
import polars as pl
import pytest

import plexmine as pm
from plexmine.plots.style import COLOURS
from tests.plots.drawings.reading import Drawn, pairs_of, planted_graph, radius
from tests.support.graphs import from_networkx, graph_of, scores


@pytest.fixture(scope="module")
def small():
    return planted_graph([40, 30, 20])


@pytest.fixture(scope="module")
def large():
    return planted_graph([600, 300, 200, 100], age=np.repeat([20.0, 30.0, 40.0, 50.0], [600, 300, 200, 100]))


def test_every_node_and_link_is_drawn_in_the_colour_of_its_community(small):
    graph, edges, _ = small
    result = pm.leiden(graph)
    drawn = Drawn(result.plot())
    assert {name: COLOURS.index(circle["colour"]) for name, circle in drawn.named.items()} == scores(result)
    assert drawn.pairs() == pairs_of(edges)
    assert not drawn.rows("arrows")
    assert f"90 nodes, {len(edges)} links" in drawn.heading
    for one, other in itertools.combinations(drawn.circles, 2):
        assert math.dist((one["x"], one["y"]), (other["x"], other["y"])) > radius(one) + radius(other)


def test_the_legend_has_rules_with_their_true_shares(small):
    graph, _, group = small
    moved = np.where(np.arange(90) < 4, 1, group)
    drawn = Drawn(graph.plot(colour=pl.DataFrame({"node": map(str, range(90)), "community": moved})))
    assert "team = t0 36 nodes, 100% fit (others: 7%)" in drawn.legend  # 4 of 54
    assert "team = t1 34 nodes, 88% fit (others: 0%)" in drawn.legend  # 30 of 34


def test_a_rule_that_chance_explains_gives_way_to_the_best_linked_members(small):
    _, edges, _ = small
    graph = graph_of(edges, {"node": range(90), "coin": np.random.default_rng(0).choice(["heads", "tails"], 90)})
    drawn = Drawn(pm.leiden(graph).plot())
    assert "coin" not in drawn.legend
    degrees = nx.Graph(edges).degree
    hub = int(re.search(r"around (\d+)", drawn.legend)[1])
    assert degrees[hub] == max(degrees[node] for node in range(40))


def test_described_and_explained_communities_keep_their_own_words(small):
    graph, *_ = small
    for result in pm.comodo(graph, k=2), pm.explain_communities(graph):
        drawn = Drawn(result.plot("network"))
        for colour, row in zip(COLOURS, result.table.iter_rows(named=True), strict=False):
            assert row["description"] in drawn.legend
            selected = set(graph.sql(f"SELECT node FROM nodes WHERE {row['predicate']}")["node"])
            assert {name for name, circle in drawn.named.items() if circle["colour"] == colour} == selected


def test_a_node_in_two_communities_is_half_of_each():
    edges = [*itertools.combinations("abcde", 2), *itertools.combinations("efgh", 2), ("h", "z")]
    drawn = Drawn(pm.clique_percolation(graph_of(edges), k=3).plot())
    [half] = drawn.rows("slices")
    assert half["tip"]["title"] == "e"
    assert {half["colour"], drawn.named["e"]["colour"]} == set(COLOURS[:2])
    assert half["end"] - half["start"] == pytest.approx(math.pi, abs=0.02)
    assert drawn.named["z"]["colour"] not in COLOURS
    assert "in no community" in drawn.legend


def test_of_many_cliques_that_are_nearly_one_only_one_is_coloured():
    core = [*itertools.combinations(range(6), 2), *itertools.product(range(6), range(6, 18))]
    drawn = Drawn(pm.cliques(graph_of([*core, *itertools.combinations(range(20, 24), 2)])).plot())
    coloured = Counter(circle["colour"] for circle in drawn.circles)
    assert [coloured[colour] for colour in COLOURS[:3]] == [7, 4, 0]
    assert "11 more cliques" in drawn.legend


def test_a_significant_rule_that_hardly_tells_members_from_others_is_not_shown():
    ids = np.arange(6000)
    nodes = {"node": ids, "likes": np.where(ids % 100 < np.where(ids < 600, 30, 12), "tea", "coffee")}
    graph = graph_of([(node, node + 1) for node in range(5999)], nodes)
    given = pl.DataFrame({"node": map(str, ids), "community": ids // 600})
    assert pm.explain_communities(graph, partition=given).table["p_value"][0] < 0.001
    assert "likes" not in Drawn(graph.plot(colour=given)).legend


def test_a_large_network_is_a_circle_for_each_community(large):
    graph, edges, group = large
    drawn = Drawn(pm.leiden(graph).plot())
    areas = [drawn.named[f"Community {each}"]["size"] for each in range(4)]
    assert len(drawn.circles) == 4
    assert np.divide(areas, areas[3]) == pytest.approx([6, 3, 2, 1], rel=0.01)
    between = Counter(tuple(sorted((group[a], group[b]))) for a, b in edges if group[a] != group[b])
    assert {line["tip"] for line in drawn.lines()} == {f"{a} – {b}: {count}" for (a, b), count in between.items()}
    assert "100 nodes, 100% fit (others: 0%)" in drawn.legend


def test_circles_show_the_shares_or_the_mean_of_an_attribute(large):
    graph, edges, _ = large
    assert [row["tip"]["age, mean "] for row in Drawn(graph.plot(colour="age")).circles] == ["20", "30", "40", "50"]
    thirds = graph_of(edges, {"node": range(1200), "kind": ["rare", "usual", "usual", "usual"] * 300})
    slices = Drawn(thirds.plot(colour="kind")).rows("slices")
    assert [row["end"] - row["start"] for row in slices] == pytest.approx([math.tau / 4] * 4, abs=0.02)


def test_an_arrow_between_circles_follows_most_links(large):
    _, edges, _ = large
    drawn = Drawn(graph_of([(b, a) for a, b in edges], directed=True).plot())
    assert {line["tip"].split(":")[0] for line in drawn.lines()} == {f"{b} → {a}" for b in range(4) for a in range(b)}


def test_one_giant_community_is_divided_again(large):
    drawn = Drawn(pm.components(large[0]).plot("network"))
    assert sorted(circle["tip"]["Nodes"] for circle in drawn.circles) == ["100", "200", "300", "600"]
    assert "divided again" in drawn.heading


def test_of_countless_tiny_communities_the_largest_are_drawn():
    edges = [(3 * each, 3 * each + 1) for each in range(100_000)] + [(3 * each, 3 * each + 2) for each in range(40)]
    drawn = Drawn(pm.components(graph_of(edges)).plot("network"))
    assert set(drawn.named) == set(map(str, range(120)))
    assert "The largest 40 of 100,000" in drawn.heading
    assert "The next has 2 nodes" in drawn.heading


def test_a_large_star_is_drawn_around_its_hub():
    drawn = Drawn(from_networkx(nx.star_graph(5000)).plot())
    assert len(drawn.circles) == 100
    assert max(drawn.circles, key=radius)["tip"]["title"] == "0"
    assert all("0" in pair for pair in drawn.pairs())
    assert "5,001 nodes" in drawn.heading


def test_a_dense_network_keeps_the_heaviest_link_of_each_node_and_says_so():
    random = np.random.default_rng(0)
    edges = [(a, b, random.random() / (1 + b) ** 2) for a, b in itertools.combinations(range(60), 2)]
    drawn = Drawn(graph_of(edges).plot())
    heaviest = [max((edge for edge in edges if node in edge[:2]), key=lambda edge: edge[2]) for node in range(60)]
    assert pairs_of(heaviest) <= drawn.pairs() <= pairs_of(edges)
    assert f"{len(drawn.lines())} of 1,770 links" in drawn.heading
    assert len(drawn.lines()) <= 5 * 60


def test_the_few_linked_nodes_of_a_narrow_view_are_drawn_without_the_rest():
    drawn = Drawn(graph_of([(1, 2), (2, 3)], range(2000)).plot())
    assert set(drawn.named) == {"1", "2", "3"}
    assert "1,997 nodes without links" in drawn.heading


def test_real_networks_are_drawn_whole_or_as_their_communities(data):
    books = pm.load(":memory:", edges=data / "polbooks/polbooks.gml")
    drawn = Drawn(pm.leiden(books).plot())
    assert set(drawn.named) == set(books.nodes()["label"])
    assert len(drawn.pairs()) == 441
    assert "value = c" in drawn.legend
    assert "value = l" in drawn.legend
    friends = pm.load(":memory:", edges=data / "lastfm-hetrec2011/user_friends.dat")
    circles = Drawn(friends.plot()).circles
    assert len(circles) <= 40
    assert 0.95 * 1892 < sum(int(circle["tip"]["Nodes"]) for circle in circles) <= 1892
