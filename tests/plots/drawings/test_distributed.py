import pytest

import plexmine as pm
from plexmine.core.graph import Graph
from tests.support.graphs import graph_of


def test_a_network_on_a_cluster_is_not_collected_for_a_drawing(monkeypatch):
    graph = graph_of([("a", "b")])
    result = pm.degree(graph)
    assert "network" in result.plot_kinds()
    monkeypatch.setattr(Graph, "distributed", True)
    assert "network" not in result.plot_kinds()
    with pytest.raises(pm.PlexmineError, match=r"A drawing.*Spark"):
        graph.plot()
