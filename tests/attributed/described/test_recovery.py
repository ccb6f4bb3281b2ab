"""All six methods on planted groups and on real networks."""

from collections import Counter
from itertools import combinations

import polars as pl
import pytest

import plexmine as pm
from benchmarks.inputs.attributed import load_lastfm
from benchmarks.inputs.hidden_groups import best_overlaps, hidden_groups
from benchmarks.inputs.labelled import load_cora
from tests.attributed.described.all_subsets import groups_of, selected

METHODS = ["dcm", "gamer", "copam", "scpm", "mimag", "label_communities"]


@pytest.fixture(scope="module")
def hidden():
    edges, nodes, planted = hidden_groups(4, seed=0)
    return pm.load(":memory:", edges=edges, nodes=nodes), planted


def test_neither_links_nor_tags_reveal_the_hidden_groups(hidden):
    graph, planted = hidden
    by_links = pm.cliques(graph).table.filter(pl.col("community") < len(planted)).group_by("community").agg("node")
    assert best_overlaps(planted, by_links["node"].to_list()).max() < 0.2
    holders = graph.nodes().explode("tags").group_by("tags").agg("node")["node"].to_list()
    assert best_overlaps(planted, holders).max() < 0.5
    triples = Counter(each for tags in graph.nodes()["tags"] for each in combinations(tags, 3))
    assert all(tags[0].startswith("scattered") for tags, _ in triples.most_common(len(planted)))


@pytest.mark.parametrize("method", METHODS)
def test_hidden_groups_come_first_at_the_defaults(method, hidden):
    graph, planted = hidden
    found = groups_of(getattr(pm, method)(graph))
    assert best_overlaps(planted, found).min() >= 0.75
    assert best_overlaps(planted, found[:1]).max() > 0.9


@pytest.fixture(scope="module")
def real(data):
    return load_cora(":memory:", data), load_lastfm(":memory:", data)


@pytest.mark.parametrize("method", METHODS)
def test_defaults_give_described_rows_on_cora_and_lastfm(method, real, data):
    for graph in real:
        result = getattr(pm, method)(graph, **{"time_limit": None} if method != "label_communities" else {})
        assert len(result) >= 3
        assert result.summary["complete"]
        matching = selected(graph, result.table["predicate"][0])
        assert set(groups_of(result)[0]) <= set(matching)
        assert len(matching) == result.table["matches"][0]
