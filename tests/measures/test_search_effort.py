"""Searches from many sources are refused, and shared out, by what they reach."""

import networkx as nx
import numpy as np
import pytest

import plexmine as pm
from plexmine.measures.search import sources
from plexmine.measures.search.effort import most_steps
from tests.support.graphs import from_networkx, scores


@pytest.mark.parametrize("measure", [pm.betweenness, pm.closeness])
def test_one_large_component_is_refused_and_as_many_nodes_in_pairs_are_not(measure, monkeypatch):
    monkeypatch.setenv("PLEXMINE_HOURS", "0.001")
    path = pm.load(":memory:", edges="SELECT range AS source, range + 1 AS target FROM range(40000)")
    with pytest.raises(pm.PlexmineError, match=r"would take one core about .* 40,001 nodes: take fewer with samples"):
        measure(path)
    assert measure(path, samples=4).table.height == 40_001
    assert measure(path.view(edge_filter="source::INT % 2 = 0")).table.height == 40_001


@pytest.mark.parametrize("seed", range(5))
def test_the_steps_bound_what_a_node_reaches(seed):
    tangle, tree = nx.gnp_random_graph(60, 0.025, seed, directed=True), nx.gn_graph(60, seed=seed).reverse()
    for graph, exact in ((tangle, False), (tangle.to_undirected().to_directed(), True), (tree, True)):
        reached = [sum(1 + graph.out_degree(each) for each in nx.descendants(graph, node) | {node}) for node in graph]
        bound = most_steps(nx.to_scipy_sparse_array(graph, list(graph), float))
        assert (bound == reached).all() if exact else (bound >= reached).all()


def test_runs_of_unequal_length_give_networkx_values(monkeypatch):
    monkeypatch.setattr(sources, "_MANY_TASKS", 0)
    monkeypatch.setattr(sources, "_LINKS_A_TASK", 0)
    peer = nx.disjoint_union_all([nx.gnm_random_graph(100, 200, 1), *map(nx.path_graph, np.arange(200) % 7 + 1)])
    graph = from_networkx(peer)
    for found, expected in (
        (pm.betweenness(graph), nx.betweenness_centrality(peer, normalized=False)),
        (pm.closeness(graph), nx.closeness_centrality(peer)),
    ):
        assert scores(found) == pytest.approx({str(node): value for node, value in expected.items()})
