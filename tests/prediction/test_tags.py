from itertools import combinations

import networkx as nx
import numpy as np
import polars as pl
import pytest

import plexmine as pm
from plexmine.prediction.tags.folksonomy import folksonomy_of
from plexmine.prediction.tags.spreading import FolkRank
from plexmine.prediction.tags.tltr import TwoLevels
from tests.prediction.tastes import assignments, graph_of, named, pairs_of

METHODS = ["frequent", "folkrank", "tltr"]


@pytest.fixture(scope="module")
def edges():
    return assignments(0)


@pytest.fixture(scope="module")
def graph(edges):
    return graph_of(edges)


def by_definition(edges, extra, damping=0.7):
    network = nx.MultiGraph(pair for row in edges.unique().rows() for pair in combinations(row, 2))
    walks = [{node: 1 + each.get(node, 0) for node in network} for each in (extra, {})]
    preferring, plain = (nx.pagerank(network, damping, each, 1000, 1e-13) for each in walks)
    return {node: preferring[node] - plain[node] if extra else plain[node] for node in network}


@pytest.mark.parametrize(
    ("chosen", "extra"),
    [
        ({}, {}),
        ({"tags": ["t000", "t004"], "damping": 0.9}, {"t000": 9, "t004": 9}),
        ({"users": ["u001"], "items": ["i002"]}, {"u001": 36, "i002": 45}),
    ],
)
def test_folkrank_is_the_difference_of_two_pageranks(edges, graph, chosen, extra):
    found = pm.folkrank(graph, **chosen)
    scores = dict(row for table in (found.table, found["users"], found["items"]) for row in table.rows())
    assert scores == pytest.approx(by_definition(edges, extra, chosen.get("damping", 0.7)), abs=1e-8)
    assert found.table["folkrank"].is_sorted(descending=True)


def test_suggestions_are_the_best_tags_that_the_post_lacks(edges, graph):
    user, item, _ = edges.row(0)
    given = edges.filter(source=user, target=item)["tag"]
    scores = by_definition(edges, {user: 36, item: 45})
    expected = sorted(set(edges["tag"]) - set(given), key=scores.get, reverse=True)[:5]
    assert pm.recommend_tags(graph, pairs=pairs_of((user, item)), method="folkrank").table["tag"].to_list() == expected


def test_frequent_averages_two_shares():
    rows = [("a", "x", "p"), ("a", "y", "p"), ("a", "y", "q"), ("b", "z", "q"), ("b", "x", "r")]
    graph = graph_of(pl.DataFrame(rows, ["source", "target", "tag"], orient="row"))
    assert pm.recommend_tags(graph, pairs=pairs_of(("a", "z"))).table.drop("source", "target").rows() == [
        ("q", pytest.approx((1.5 / 3 + 1.5 / 2) / 2), "the user gave it to 1 item; 1 user gave it to this item"),
        ("p", pytest.approx((2.5 / 3 + 0.5 / 2) / 2), "the user gave it to 2 items"),
        ("r", pytest.approx((0.25 / 3 + 0.25 / 2) / 2), "used by others, on other items"),
    ]


def test_tltr_with_single_members_and_all_kept_is_folkrank(graph):
    folksonomy = folksonomy_of(graph, None, "")
    levels = TwoLevels(folksonomy, [np.arange(len(names)) for names in folksonomy.names], (99, 99), 0.7)
    post = np.array([3, 40])
    assert levels.scores(post) == pytest.approx(FolkRank(folksonomy.links, folksonomy.first, 0.7).scores(post))
    assert levels.compression()["edge_compression"] == 0


def test_tltr_contracts_to_the_topics_and_unfolds_the_right_one(edges, graph):
    found = pm.recommend_tags(graph, pairs=pairs_of(("u001", "i001")), method="tltr", tag_communities=1, k=99)
    assert [found.summary[f"{kind}_communities"] for kind in ("user", "item", "tag")] == [3, 3, 3]
    assert found.summary["node_compression"] == pytest.approx(1 - 9 / 99)
    assert {*found.table["tag"], *edges.filter(source="u001", target="i001")["tag"]} == {*named("t", range(1, 18, 3))}


@pytest.mark.parametrize("method", METHODS)
def test_newcomers_are_answered_from_what_is_known(graph, method):
    pairs = pairs_of(("new", "i001"), ("u002", "new"), ("new", "new"))
    found = pm.recommend_tags(graph, pairs=pairs, method=method, k=2).table
    assert [int(tag[1:]) % 3 for tag in found["tag"][:4]] == [1, 1, 2, 2]
    assert found.height == 6
    assert pm.recommend_tags(graph, pairs=pairs.clear(), method=method).table.schema == found.schema


def test_lists_layers_and_repeats_are_the_same_folksonomy(edges, graph):
    expected = pm.folkrank(graph, tags=["t003"]).table
    lists = graph_of(edges.group_by("source", "target").agg(words="tag"))
    assert pm.folkrank(lists, tags=["t003"]).table.equals(expected)
    assert pm.folkrank(graph_of(edges, layer="tag"), tags=["t003"], tag="layer").table.equals(expected)
    assert pm.folkrank(graph_of(pl.concat([edges, edges[:9]])), tags=["t003"]).table.equals(expected)


def test_mistakes_are_named(edges, graph):
    with pytest.raises(pm.PlexmineError, match="Did you mean 't003'"):
        pm.folkrank(graph, tags=["T003"])
    with pytest.raises(pm.PlexmineError, match="which edge attribute holds the tags: word, day"):
        pm.folkrank(graph_of(edges.rename({"tag": "word"}).with_columns(day=pl.lit("Monday"))))
    with pytest.raises(pm.PlexmineError, match="tag in a further column"):
        pm.folkrank(graph_of(edges.drop("tag")))


def test_topics_are_learnt(graph):
    # A post has about two of its topic's six tags, which six suggestions cover, but for strays.
    assert pm.evaluate_tags(graph, k=6, tag_communities=1).table["recall"].min() > 0.7


def test_a_hidden_post_tells_nothing(edges):
    private = edges.with_columns(tag=pl.col("source") + pl.col("target"))
    assert pm.evaluate_tags(graph_of(private)).table["precision"].to_list() == [0, 0, 0]


def test_last_fm_tags(data):
    file, kinds = data / "lastfm-hetrec2011/user_taggedartists.dat.gz", {"source_kind": "user", "target_kind": "artist"}
    found = pm.evaluate_tags(graph_of(file, source=1, target=2, **kinds), samples=200).table
    assert found["precision"].min() > 0.13
    assert found["node_compression"][2] > 0.9


@pytest.mark.parametrize("damping", [0.01, 0.7, 0.9])
def test_walks_taken_together_equal_those_taken_alone(damping):
    folksonomy = folksonomy_of(graph_of(assignments(0)).pinned(), None, "")
    walks = FolkRank(folksonomy.links, folksonomy.first, damping)
    posts = [post[: place % 3] for place, post in enumerate(folksonomy.assignments[:2, :200:10].T)]
    assert len(posts) >= 8
    assert np.array(list(walks.of_each(posts))) == pytest.approx(np.array(list(map(walks.scores, posts))), abs=2e-9)
