import numpy as np
import polars as pl
import pytest

import plexmine as pm
from plexmine.core.chaining import node_values
from plexmine.multiplex.communities.mux_licod import nearest_on_average
from plexmine.multiplex.states import multiplex_of
from tests.multiplex.communities.planted import (
    COLUMNS,
    cliques,
    groups_of,
    layered,
    planted,
    planted_groups,
    random_rows,
)
from tests.support.graphs import graph_of


@pytest.fixture(scope="module")
def graph():
    return planted(inside=0.4)


@pytest.mark.parametrize("method", ["leiden", "walktrap", "label_propagation", "infomap", "spectral"])
def test_a_method_on_the_sum_is_that_method(graph, method):
    found = pm.aggregate_communities(graph, community_method=method)
    assert found.table.equals(getattr(pm, method)(graph).table)
    assert groups_of(found) == planted_groups()
    assert found.summary["modularity"] == pm.multiplex_quality(graph, partition=found).summary["modularity"]


@pytest.mark.parametrize("method", ["leiden", "walktrap", "licod"])
def test_opposite_arcs_without_weights_are_one_link_where_direction_is_ignored(method):
    arcs = graph_of([row[:3] for row in random_rows(1, 40, 1, 0.12)], columns=COLUMNS, directed=True)
    expected = getattr(pm, method)(arcs).table.select("node", "community")
    for aggregate in ("sum", "any", "count", "mean"):
        assert pm.aggregate_communities(arcs, community_method=method, aggregate=aggregate).table.equals(expected)
    assert pm.layer_consensus(arcs, community_method=method)["layers"].drop("layer").equals(expected)


@pytest.mark.parametrize("method", ["infomap", "walktrap"])
def test_each_layer_keeps_its_own_direction(tmp_path, method):
    for seed, layer in enumerate("xy"):
        rows = [(*row[:2], layer) for row in random_rows(seed, 40, 1, 0.06)]
        mixed = graph_of(
            rows, columns=COLUMNS, path=tmp_path / "mixed.duckdb", directed=layer == "x", if_exists="append"
        )
    found = pm.layer_consensus(mixed, community_method=method)["layers"]
    for layer in "xy":
        alone = pm.layer_consensus(mixed.view(layers=[layer]), community_method=method)["layers"]
        assert found.filter(layer=layer).equals(alone)


def test_a_method_that_divides_nothing_is_refused(graph):
    with pytest.raises(pm.PlexmineError, match="one community"):
        pm.aggregate_communities(graph, community_method="pagerank")
    with pytest.raises(pm.PlexmineError, match="needs only the links"):
        pm.aggregate_communities(graph, community_method="transition_matrix", aggregate="any")


def test_multiplex_infomap(graph):
    assert groups_of(pm.multiplex_infomap(graph)) == planted_groups()
    alone = planted(layers=1, inside=0.7)
    assert groups_of(pm.multiplex_infomap(alone)) == groups_of(pm.infomap(alone))


@pytest.mark.parametrize("consensus", ["cspa", "mcla", "hgpa"])
def test_layer_consensus(graph, consensus):
    assert groups_of(pm.layer_consensus(graph, consensus=consensus)) == planted_groups()


def test_sparse_layers_that_each_show_pieces_of_the_groups_agree_on_the_whole():
    sparse = planted(size=30, layers=30, inside=0.04, outside=0.0005)
    assert groups_of(pm.layer_consensus(sparse)) == planted_groups(size=30)
    assert pm.layer_consensus(sparse, threshold=0.5).summary["communities"] > 20


def test_unrelated_layers_are_asked_for_a_majority():
    unrelated = planted(size=30, layers=10, inside=0.04, outside=0.04)
    assert pm.layer_consensus(unrelated).summary["threshold"] == 0.5


def test_the_consensus_of_one_layer_is_its_partition(graph):
    alone = graph.view(layers=["l1"])
    found = pm.layer_consensus(alone)
    assert groups_of(found) == groups_of(pm.leiden(alone))
    assert found["layers"].drop("layer").equals(pm.leiden(alone).table)


def test_mux_licod(graph):
    assert groups_of(pm.mux_licod(graph, dominance=0.7)) == planted_groups()
    alone = graph.view(layers=["l2"])
    assert pm.mux_licod(alone).table.equals(pm.licod(alone).table)


def test_mux_licod_averages_hops_over_the_layers():
    multiplex = multiplex_of(layered(x="ab bc cd de", y="ae ed dc", z="bd"))
    choices, hops = nearest_on_average(multiplex, np.array([0, 4]), np.array([0, 1]), 2)
    # To a and e. b: (1, 3) in x. c: (2, 2) in x, (3, 2) in y. d: (3, 1) and (2, 1). No leader is in z.
    assert choices[1:4].tolist() == [[0, 1], [1, 0], [1, 0]]
    assert np.diff(hops[1:4]).ravel() == pytest.approx([2 / 3, 1 / 3, 1])


def test_compare_methods(graph):
    truth = pl.DataFrame({"node": range(60), "community": np.arange(60) // 15})
    found = pm.compare_methods(graph, methods=["multiplex_leiden", "abacus"], reference=truth)
    assert found.table.select("method", "nmi").row(0) == ("multiplex_leiden", 1.0)
    lumped = pm.compare_methods(graph, methods=["aggregate:leiden", "consensus:louvain", "cliques"])
    best = pm.multiplex_quality(graph, partition=truth).summary
    assert lumped.table.row(0, named=True).items() >= {"method": "aggregate:leiden", **best, "pareto": True}.items()
    assert lumped["agreement"]["ari"].to_list() == [1.0, None, None]
    with pytest.raises(pm.PlexmineError, match="finds no communities"):
        pm.compare_methods(graph, methods=["pagerank"])


def test_an_analysis_of_one_graph_takes_each_nodes_main_community():
    graph = layered(x=cliques("abcd", "efg"), y=cliques("abcd", "efg"), z=cliques("abc", "defg"))
    found = pm.multiplex_leiden(graph, omega=0.1)
    assert found["nodes"]["share"].min() < 1
    assert pm.community_quality(graph, partition=found).summary["overlapping"] == 0
    alone = graph.view(layers=["x"])
    found = pm.multiplex_leiden(alone)
    for source in (found, found.table):
        assert node_values(alone, source, "target").to_list() == [0, 0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize("directed", [False, True])
def test_the_walk_is_the_one_that_the_infomap_package_builds(directed):
    import infomap

    rows = random_rows(0, 8, 3, 0.25, weighted=True)
    rows += [(f"1{source}", f"1{target}", *rest) for source, target, *rest in random_rows(1, 8, 2, 0.3)]
    network = infomap.Network()
    for source, target, layer, weight in rows:
        network.add_multilayer_intra_link(int(layer[1:]), int(source), int(target), weight)
    theirs = infomap.run(network, two_level=True, directed=directed, multilayer_relax_rate=0.8, num_trials=30)
    ours = pm.multiplex_infomap(graph_of(rows, columns=COLUMNS, directed=directed), relax_rate=0.8, starts=30)
    assert ours.summary["codelength"] == pytest.approx(theirs.codelength)


def test_infomap_in_a_process_of_its_own_finds_the_planted_groups_too(graph, monkeypatch):
    monkeypatch.setattr("plexmine.communities.infomap._LINKS_IN_OWN_PROCESS", 0)
    assert groups_of(pm.multiplex_infomap(graph)) == planted_groups()
