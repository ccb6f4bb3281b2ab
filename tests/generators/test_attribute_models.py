import networkx as nx
import numpy as np
import polars as pl
import pytest

import plexmine as pm
from tests.support.graphs import graph_of

MIXED = [[[0.5, 0.1], [0.1, 0.4]], [[0.1, 0.5], [0.5, 0.1]], [[0.2, 0.7], [0.1, 0.3]]]


def chances_of(values, affinities):
    """Each pair's expected chance of a link."""
    both = np.stack([1 - values, values], axis=-1)
    return np.einsum("ila,lab,jlb->lij", both, np.array(affinities), both).prod(axis=0) * (1 - np.eye(len(values)))


@pytest.mark.parametrize("affinity", [MIXED, [[[0.55, 0.12], [0.12, 0.55]]] * 3])
def test_magfit_finds_the_chances_of_a_planted_model(affinity):
    generated = pm.mag(nodes=1000, affinity=affinity)
    fit = pm.magfit(generated.to_graph(), attribute_count=3)
    planted = chances_of(generated["nodes"].drop("node").to_numpy().astype(float), affinity)
    found = chances_of(fit["nodes"].drop("node").to_numpy(), fit.summary["affinity"])
    assert np.corrcoef(planted.ravel(), found.ravel())[0, 1] > 0.95
    assert fit.summary["converged"]
    assert fit.summary["expected_edges"] == pytest.approx(found.sum() / (2 - generated.directed), rel=1e-4)
    assert pm.mag(affinity=fit).summary["edges"] == pytest.approx(generated.summary["edges"], rel=0.06)


@pytest.mark.parametrize("directed", [False, True])
def test_magfit_states_the_likelihood_of_a_sum_over_all_pairs(directed):
    graph = pm.mag(nodes=120, attribute_count=2, affinity="0.2 0.1; 0.1 0.6", directed=directed).to_graph()
    fit = pm.magfit(graph, attribute_count=2, penalty=0, tolerance=1e-9, max_iterations=2000, starts=1)
    values, affinities = fit["nodes"].drop("node").to_numpy(), np.array(fit.summary["affinity"])
    links, both = graph.to_scipy()[0].toarray(), np.stack([1 - values, values], axis=-1)
    logarithms = np.einsum("ila,lab,jlb->ij", both, np.log(affinities), both)
    absent = chances_of(values, affinities) + chances_of(values, affinities**2) / 2
    summed = np.where(links > 0, logarithms, -absent).sum() / (2 - directed)
    assert fit.summary["log_likelihood"] == pytest.approx(summed, rel=1e-4)
    bounds = fit["trace"]["lower_bound"].to_numpy()
    assert bounds[-1] > bounds[0]
    assert np.diff(bounds).min() > -0.05


def test_magfit_holds_known_attributes_and_fills_their_gaps():
    generated = pm.mag(nodes=600, affinity=MIXED[:2])
    truth = generated["nodes"]["attribute_1"]
    side = pl.when(pl.int_range(600) % 3 > 0).then(pl.col("attribute_1").replace_strict({False: "no", True: "yes"}))
    graph = pm.load(":memory:", edges=generated.table, nodes=generated["nodes"].select("node", side=side))
    fit = pm.magfit(graph, attributes=["side"], attribute_count=1)
    assert fit.table["attribute"].to_list() == ["side", "hidden_1"]
    assert ((fit["nodes"]["side"] > 0.5) == truth).mean() > 0.99
    assert fit.table["false_false"][0] / fit.table["false_true"][0] == pytest.approx(5, rel=0.15)


def test_magfit_refuses_an_attribute_with_more_values(demo):
    with pytest.raises(pm.PlexmineError, match="just two values"):
        pm.magfit(demo, attributes=["office"])


def agreement(edges, nodes, attribute):
    value = dict(nodes.select("node", attribute).rows())
    return np.mean([value[source] == value[target] for source, target in edges.select("source", "target").rows()])


@pytest.mark.parametrize("shuffle", [False, True])
def test_agm_keeps_the_mixing_that_chung_lu_loses(shuffle):
    generated = pm.planted(nodes=3000, communities=4, size_ratio=1)
    graph, nodes = generated.to_graph(), generated["nodes"]
    drawn = pm.agm(graph, attributes=["category_1"], shuffle=shuffle)
    real = agreement(generated.table, nodes, "category_1")
    assert agreement(drawn.table, drawn["nodes"], "category_1") == pytest.approx(real, abs=0.02)
    assert drawn["nodes"]["category_1"].equals(nodes["category_1"]) != shuffle
    degrees = graph.to_scipy()[0].sum(axis=1)
    assert agreement(pm.chung_lu(degrees=degrees).table, nodes, "category_1") == pytest.approx(0.25, abs=0.02) != real
    layer = drawn.save_layer("alike")
    assert layer.sql("SELECT edges, loops FROM layers").row(0) == (generated.table.height, 0)
    assert layer.to_scipy()[0].nnz == 2 * generated.table.height > 10 * drawn.summary["copied"]
    assert np.corrcoef(layer.to_scipy()[0].sum(axis=1), degrees)[0, 1] > 0.9


def test_agm_keeps_the_direction_between_kinds_and_their_gaps():
    random = np.random.default_rng(0)
    arcs = zip(random.integers(0, 100, 800), random.integers(100, 200, 800), strict=True)
    graph = graph_of(arcs, {"node": range(200), "kind": ["buyer"] * 100 + [None] * 100}, directed=True)
    drawn = pm.agm(graph)
    assert drawn.table["source"].cast(int).max() < 100 <= drawn.table["target"].cast(int).min()
    assert drawn["nodes"].columns == ["node", "kind", "kind_"]
    assert drawn["mixing"].select("source_kind", "target_kind", "acceptance").rows() == [(1, 0, 1)]


def test_the_transitive_model_adds_triangles_and_keeps_mixing_and_degrees():
    twin = nx.disjoint_union_all([nx.powerlaw_cluster_graph(500, 3, 0.7, seed=seed) for seed in range(2)])
    twin.add_edges_from((node, 999 - node) for node in range(300))
    graph = graph_of(twin.edges, {"node": range(1000), "side": ["a"] * 500 + ["b"] * 500})
    plain, drawn = (pm.agm(graph, transitive=transitive) for transitive in (False, True))
    loose, alike = (nx.Graph(each.table.cast(int).rows()) for each in (plain, drawn))
    assert (alike.number_of_edges(), nx.number_of_selfloops(alike)) == (twin.number_of_edges(), 0)
    assert nx.average_clustering(alike) > 2.5 * nx.average_clustering(loose)
    real = agreement(graph.edges(), graph.nodes(), "side")
    assert agreement(drawn.table, graph.nodes(), "side") == pytest.approx(real, abs=0.03)
    assert np.corrcoef([(degree, twin.degree[node]) for node, degree in alike.degree], rowvar=False)[0, 1] > 0.85
    assert drawn.summary["transitive_share"] > 0.3


def test_the_transitive_share_of_a_graph_without_triangles_is_0_and_direction_is_ignored():
    arcs, nodes = [(node, (node + 1) % 40) for node in range(40)], {"node": range(40), "side": ["a", "b"] * 20}
    assert pm.agm(graph_of(arcs, nodes), transitive=True).summary["transitive_share"] == 0
    drawn = pm.agm(graph_of(arcs, nodes, directed=True), transitive=True)
    assert "Direction was ignored." in drawn.notes
    assert (drawn.table.height, drawn.save_layer("alike").directed) == (40, False)


def test_agm_says_when_it_copies_the_graph(demo):
    drawn = pm.agm(demo, attributes=["age", "interests", "department"], bins=50)
    assert drawn.summary["copied"] > 0.8 * drawn.summary["edges"]
    assert any("copies much" in note for note in drawn.notes)


def test_agm_keeps_the_political_divide_of_the_blogs(data):
    graph = pm.load(":memory:", edges=data / "polblogs" / "polblogs.gml")
    drawn, nodes = pm.agm(graph, attributes=["value"]), graph.nodes()
    assert agreement(drawn.table, nodes, "value") == pytest.approx(agreement(graph.edges(), nodes, "value"), abs=0.015)
