"""What a report says is true, and it says nothing of noise."""

from typing import get_args

import networkx as nx
import numpy as np
import polars as pl
import pytest

import plexmine as pm
from plexmine.reports.findings import SectionName
from plexmine.reports.inquiry import inquire
from plexmine.reports.sections import time, votes
from plexmine.reports.study import Study
from tests.contract.networks import ODD_NETWORKS
from tests.reports.networks import eventful, noise
from tests.support.graphs import from_networkx, graph_of


def answers(graph, *sections):
    """Without the pictures, which take the most time."""
    found = list(inquire(Study(graph, sections or get_args(SectionName))))
    assert [(each.sentence, each.evidence) for _, each in found if each.verdict == "failed"] == []
    return found


def findings(graph, *sections):
    return [each.sentence for _, each in answers(graph, *sections) if each.verdict == "finding"]


def test_what_was_planted_is_found():
    graph = eventful()
    text = "\n".join(findings(graph))
    peer = nx.Graph(graph.edges().filter(pl.col("source") != pl.col("target")).select("source", "target").rows())
    assert "the best linked node has 119 links" in text
    assert f"Links close triangles: {nx.transitivity(peer):.0%} of the pairs" in text
    assert "The layers “a, b” and “x” tend to link the same pairs" in text
    assert "divides into 4 communities, of 30 nodes each" in text
    assert "Attributes mark 4 of the communities. In community 0, 100% of the 30 nodes meet “x = " in text
    assert "against 0% of the others" in text
    assert "favour each other: 30 of them" in text
    assert "The network grows and gets denser" in text
    assert "It is 2021-06-20" in text


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"directed": True, "weights": [-3, 1, 1, 2]},
        {"two_mode": True, "weights": [1, 3, 4, 5]},
    ],
    ids=["plain", "signed", "ratings"],
)
def test_nothing_is_found_in_noise(options):
    assert findings(noise(1, nodes=60, edges=300, **options)) == []


def test_an_outage_is_found_but_a_gap_in_a_thin_stream_is_not():
    busy = noise(0, nodes=20, edges=6000).view(edge_filter="time::DATE != '2021-05-05'")
    assert findings(busy, "time")[-1].endswith("It is 2021-05-05, when edges stopped for longer than usual.")
    assert findings(noise(116, nodes=30, edges=90), "time") == []


def test_hubs_alone_make_no_triangles_or_communities():
    [sentence] = findings(noise(1, hubs=True, layers=1), "overview", "communities", "descriptions")
    assert sentence.startswith("There are hubs")


def test_a_signed_network_is_divided_by_its_positive_edges_and_its_outcast_is_named():
    [(_, divided), _, (_, signs), (_, standing), *_] = answers(eventful(distrust=True), "communities", "votes")
    assert divided.verdict == "finding"
    assert all("weight > 0" in step.command for step in divided.steps)
    assert "are negative" in signs.sentence
    assert "and 1 below it. Node “n5” stands out most, with a mean of −5" in standing.sentence


def test_each_kind_of_a_two_mode_network_has_its_own_leader():
    edges = [("ann", film) for film in "abcd"] + [("bo", "a"), ("cy", "a")]
    [(_, found)] = answers(graph_of(edges, source_kind="user", target_kind="film"), "centrality")
    assert found.sentence == (
        "Node “user:ann” is the best linked, with 4 links. Node “film:a” leads another kind, with 3 links."
    )


def test_the_broker_of_a_barbell_and_its_share():
    _, (_, broker) = answers(from_networkx(nx.barbell_graph(5, 1)), "centrality")
    assert broker.sentence == (
        "Node “5” is the main broker: 56% of the shortest paths between other nodes pass through it."
    )


def test_saved_results_and_attributes_do_not_stand_in_for_analyses():
    graph = eventful()
    expected = [(each.sentence, each.evidence) for _, each in answers(graph, "communities", "centrality")]
    pm.leiden(graph, resolution=30).save("leiden")
    pm.pagerank(graph.view(node_filter="x = 'green'")).save("pagerank")
    found = answers(graph, "communities", "centrality")
    assert [(each.sentence, each.evidence) for _, each in found] == expected
    assert "partition='leiden()'" in found[1][1].steps[0].command


def test_a_large_community_leads_rather_than_a_tiny_one_with_a_perfect_rule():
    peer = nx.disjoint_union(nx.planted_partition_graph(2, 80, 0.2, 0.01, seed=0), nx.complete_graph(5))
    teams = ["red"] * 70 + ["blue"] * 10 + ["red"] * 10 + ["blue"] * 70 + ["rare"] * 5
    graph = graph_of(list(peer.edges), {"node": list(map(str, range(166))), "team": [*teams, None]})
    (_, divided), (_, explained) = answers(graph, "communities")
    assert "divides into 3 communities" in divided.sentence
    assert divided.notes[0].startswith("The commands count 1 more")
    assert "88% of the 80 nodes" in explained.sentence


def test_sections_that_do_not_apply_are_left_out():
    assert {each.name for each, _ in answers(from_networkx(nx.karate_club_graph()))} == {
        "overview",
        "communities",
        "centrality",
    }
    [(_, only)] = answers(graph_of([], {"node": ["a", "b"], "age": [3, None]}))
    assert only.sentence.startswith("There are no links among the 2 nodes")
    assert only.table.select("attribute", "percent_missing").rows() == [("age", 50)]


@pytest.mark.parametrize("name", ["empty", "only loops", "complete", "disconnected", "signed"])
def test_tiny_and_odd_networks_neither_fail_nor_yield_findings(name):
    assert findings(ODD_NETWORKS[name]()) == []


def test_the_nodes_that_links_in_random_order_miss_are_those_of_a_simulation():
    peer, random = nx.barabasi_albert_graph(400, 1, seed=0), np.random.default_rng(0)
    degrees = Study(from_networkx(peer), ()).run("degree_distribution")
    missed = [400 - len(np.unique(random.permutation(list(peer.edges))[:200])) for _ in range(200)]
    expected, p_value = time.in_random_order(degrees, 200 / 399, max(missed))
    assert expected == pytest.approx(np.mean(missed), rel=0.03)
    assert p_value > 0.005
    assert time.in_random_order(degrees, 200 / 399, 199)[1] < 0.005


def test_the_bound_on_votes_lies_just_above_the_binomial_tail():
    from scipy.stats import binom

    [rate] = votes.chernoff_rates(np.array([0.0] * 9 + [1.0]), np.array([0.5 - 0.1]))
    assert 1 < np.exp(-40 * rate) / binom.sf(19, 40, 0.1) < 12


@pytest.mark.parametrize("name", ["lastfm", "aucs", "bitcoin"])
def test_published_networks(data, name, tmp_path, cli, monkeypatch):
    from tests.support.pages import data_set_loads

    monkeypatch.chdir(data)
    for options in data_set_loads()[name]:
        assert cli("load", tmp_path / "real.duckdb", *options).status == 0
    made = pm.report(pm.open(tmp_path / "real.duckdb"))
    expected = {"lastfm": "“tags has 80s”", "aucs": "“lunch” and “work”", "bitcoin": "79% are"}
    assert expected[name] in repr(made)
    assert "failed" not in made.table["verdict"]
    assert "A picture is missing" not in made.to_html()
