from collections import Counter
from itertools import pairwise, permutations

import networkx as nx
import numpy as np
import pytest
from polars.testing import assert_frame_equal

import plexmine as pm
from tests.multiplex.layered import by_state, layered, multiplex
from tests.support.graphs import scores

COUPLINGS = [
    ({}, lambda gap: 1),
    ({"omega": 0}, lambda gap: 0),
    ({"coupling": "ordinal", "omega": 2}, lambda gap: 2 * (gap == 1)),
    ({"coupling": "decaying", "omega": 3, "decay": 0.25}, lambda gap: 3 * 0.25 ** (gap - 1)),
]
every_coupling = pytest.mark.parametrize(("options", "weight_at_gap"), COUPLINGS)
both_kinds = pytest.mark.parametrize("kind", ["undirected", "mixed"])


def by_node(of_states, nodes):
    return {node: sum(value for (own, _), value in of_states.items() if own == node) for node in nodes}


@every_coupling
@both_kinds
def test_supra_adjacency(kind, options, weight_at_gap):
    matrix, states = pm.supra_adjacency(layered(kind).graph, **options)
    assert (matrix.toarray() == nx.to_numpy_array(layered(kind).supra(weight_at_gap), states.rows())).all()


def test_supra_adjacency_with_every_node_in_every_layer():
    graph, nodes, layers = layered("undirected")
    blocks = [nx.to_numpy_array(nx.compose(nx.empty_graph(nodes), layer), nodes) for layer in layers.values()]
    within = sum(np.kron(np.diag(own), block) for own, block in zip(np.eye(4), blocks, strict=True))
    for coupling, between in (("categorical", 1 - np.eye(4)), ("ordinal", np.eye(4, k=1) + np.eye(4, k=-1))):
        matrix, states = pm.supra_adjacency(graph, coupling=coupling, all_nodes=True)
        assert (matrix.toarray() == within + np.kron(between, np.eye(len(nodes)))).all()
        assert states.rows() == [(node, layer) for layer in layers for node in nodes]
    with pytest.raises(pm.PlexmineError, match="omega is -1"):
        pm.supra_adjacency(graph, omega=-1)


@every_coupling
@both_kinds
def test_pagerank_against_networkx(kind, options, weight_at_gap):
    (graph, nodes, _), supra = layered(kind), layered(kind).supra(weight_at_gap)
    supra.add_node((nodes[-1], None))
    copies = Counter(node for node, _ in supra)
    expected = nx.pagerank(supra, 0.8, {state: 1 / copies[state[0]] for state in supra}, max_iter=500, tol=1e-14)
    found, totals = pm.multiplex_pagerank(graph, damping=0.8, **options), by_node(expected, nodes)
    assert scores(found) == pytest.approx(totals, abs=1e-10)
    shares = {state: value / totals[state[0]] for state, value in expected.items() if state[1]}
    assert by_state(found["layers"], "share") == pytest.approx(shares)


@every_coupling
@both_kinds
def test_eigenvector_against_numpy(kind, options, weight_at_gap):
    (graph, nodes, _), supra = layered(kind), layered(kind).supra(weight_at_gap)
    values, vectors = np.linalg.eig(nx.to_numpy_array(supra).T)
    totals = by_node(dict(zip(supra, np.abs(vectors[:, values.real.argmax()]), strict=True)), nodes)
    found = pm.multiplex_eigenvector(graph, **options)
    assert found.summary["eigenvalue"] == pytest.approx(values.real.max())
    assert scores(found) == pytest.approx(
        {node: total / max(totals.values()) for node, total in totals.items()}, abs=1e-9
    )


def test_coupling_alone_can_carry_the_eigenvector():
    graph = multiplex([("a", "b", "x"), ("a", "c", "y"), ("a", "d", "z")], directed=True)
    assert scores(pm.multiplex_eigenvector(graph)) == pytest.approx({"a": 1, "b": 1 / 6, "c": 1 / 6, "d": 1 / 6})
    with pytest.raises(pm.PlexmineError, match="no cycle"):
        pm.multiplex_eigenvector(graph, omega=0)


def with_ends(kind, switch_cost=1, length="hops", directed=True):
    """The supra-graph with lengths, and for each node a start and an end that add 1 each."""
    whole = layered(kind).supra(lambda gap: 1, directed)
    for one, other, link in whole.edges(data=True):
        within = {"hops": 1, "weight": link["weight"], "inverse": 1 / link["weight"]}[length]
        link["weight"] = within if one[1] == other[1] else switch_cost
    for state in list(whole):
        whole.add_weighted_edges_from([((state[0], "start"), state, 1), (state, (state[0], "end"), 1)])
    return whole


PATHS = [
    ("undirected", {}),
    ("mixed", {}),
    ("undirected", {"switch_cost": 0.5}),
    ("mixed", {"switch_cost": 2, "length": "weight"}),
    ("undirected", {"length": "inverse"}),
]


@pytest.mark.parametrize(("kind", "options"), [*PATHS, ("mixed", {"directed": False})])
def test_betweenness_against_all_shortest_paths(kind, options):
    (graph, nodes, _), whole, passing = layered(kind), with_ends(kind, **options), Counter()
    halved = 1 if graph.directed and options.get("directed", True) else 2
    for a, b in permutations(nodes[:-1], 2):
        if nx.has_path(whole, (a, "start"), (b, "end")):
            paths = list(nx.all_shortest_paths(whole, (a, "start"), (b, "end"), "weight"))
            for path in paths:
                for before, state in pairwise(path):
                    passing[state] += (state[0] not in (a, b, before[0])) / len(paths) / halved
    found = pm.multiplex_betweenness(graph, **options)
    assert scores(found) == pytest.approx(by_node(passing, nodes))
    of_states = by_state(found["layers"], "multiplex_betweenness")
    assert of_states == pytest.approx({state: passing[state] for state in of_states})


@pytest.mark.parametrize("harmonic", [False, True])
@pytest.mark.parametrize(("kind", "options"), PATHS)
def test_closeness_against_dijkstra(kind, options, harmonic):
    (graph, nodes, _), whole = layered(kind), with_ends(kind, **options)

    def closeness(start, added):
        found = nx.single_source_dijkstra_path_length(whole, start) if start in whole else {}
        far = [value - added for (node, place), value in found.items() if place == "end" and node != start[0]]
        return (sum(1 / each for each in far) if harmonic else len(far) ** 2 / (sum(far) or 1)) / (len(nodes) - 1)

    found = pm.multiplex_closeness(graph, harmonic=harmonic, **options)
    assert scores(found) == pytest.approx({node: closeness((node, "start"), 2) for node in nodes})
    of_states = by_state(found["layers"], "multiplex_closeness")
    assert of_states == pytest.approx({state: closeness(state, 1) for state in of_states})


@pytest.mark.parametrize(("name", "options"), [("betweenness", {}), ("closeness", {"harmonic": True})])
def test_samples_are_unbiased_and_their_errors_honest(name, options):
    graph, analysis = layered("mixed").graph, getattr(pm, f"multiplex_{name}")
    exact = analysis(graph, **options).table.sort("node")[:, 1].to_numpy()
    runs = [analysis(graph, samples=8, seed=seed, **options).table.sort("node") for seed in range(120)]
    estimates, errors = np.array([run[:, 1:].to_numpy().T for run in runs]).transpose(1, 0, 2)
    assert (np.abs(estimates.mean(axis=0) - exact) <= 4 * estimates.std(axis=0) / len(runs) ** 0.5 + 1e-12).all()
    assert 0.8 < (np.square(errors).mean() / estimates.var(axis=0).mean()) ** 0.5 < 2


@pytest.mark.parametrize("kind", ["one", "one directed"])
def test_one_layer_gives_the_single_graph_form(kind):
    graph = layered(kind).graph
    for name, options in [
        ("degree", {}),
        ("degree", {"mode": "in"}),
        ("pagerank", {}),
        ("eigenvector", {}),
        ("clustering", {}),
        ("betweenness", {"normalised": True}),
        ("betweenness", {"length": "inverse"}),
        ("closeness", {"mode": "in", "length": "weight"}),
        ("closeness", {"samples": 8}),
    ]:
        expected = scores(getattr(pm, name)(graph, **options))
        assert scores(getattr(pm, f"multiplex_{name}")(graph, **options)) == pytest.approx(expected, abs=1e-10), name
    assert pm.multiplex_similarity(graph).table.equals(pm.node_similarity(graph).table)
    assert_frame_equal(pm.multiplex_roles(graph).table.drop("layer"), pm.roles(graph).table.drop_nulls())
    distances = pm.shortest_paths(graph).table.select("source", "target", "distance").rows()
    for method in ("pareto", "averaged", "aggregated"):
        assert pm.multiplex_paths(graph, method=method).table.select("source", "target", "distance").rows() == distances


@pytest.mark.parametrize(
    ("name", "options", "weight", "message"),
    [
        ("multiplex_pagerank", {}, -1.0, "negative weights"),
        ("multiplex_eigenvector", {}, 1e300, "Scale the weights"),
        ("multiplex_closeness", {"length": "weight"}, 0.0, "lengths above 0"),
    ],
)
def test_weights_that_cannot_be_honoured(name, options, weight, message):
    with pytest.raises(pm.PlexmineError, match=message):
        getattr(pm, name)(multiplex([("a", "b", weight, "x"), ("a", "b", 5.0, "y")]), **options)
