"""What the pages on moving from other packages say, against those packages."""

import random

import igraph as ig
import numpy as np
import pytest

import plexmine as pm
from tests.support.graphs import scores
from tests.support.pages import ROOT, table_rows

pytestmark = [pytest.mark.manual, pytest.mark.filterwarnings("ignore::RuntimeWarning")]


def equal_calls(page):
    rows = [[cell.strip("`") for cell in row] for row in table_rows(ROOT / "docs" / page)]
    return [pytest.param(*row, id=row[0]) for row in rows if len(row) == 3 and row[1].startswith("pm.")]


def close(values):
    return pytest.approx(np.array(values), abs=1e-7)


def by_position(result, column=None):
    values = scores(result, column)
    return np.array([values[str(position)] for position in range(len(values))])


def loaded(g):
    return pm.load(":memory:", edges=g)


def connected(directed):
    draw = random.Random(1)
    ring = [(node, (node + 1) % 30) for node in range(30)]
    return ig.Graph(ring + [draw.sample(range(30), 2) for _ in range(70)], directed=directed).simplify()


@pytest.fixture(scope="module", params=[False, True], ids=["undirected", "directed"])
def pair(request):
    g = connected(request.param)
    return {"g": g, "graph": loaded(g), "pm": pm}


@pytest.mark.parametrize(("theirs", "ours", "name"), equal_calls("from-igraph.md"))
def test_igraph_gives_the_same_values(pair, theirs, ours, name):
    expected, found = eval(theirs, pair), eval(ours, pair)
    if isinstance(expected, list):
        assert by_position(found, name) == close(expected)
    else:
        assert (found.summary[name] if name in found.summary else found.table[name].item()) == close(expected)


def test_weights_count_unasked_in_walks_and_never_unasked_in_paths():
    g = connected(directed=False)
    g.es["weight"] = [1 + edge % 4 for edge in range(g.ecount())]
    graph = loaded(g)
    assert by_position(pm.pagerank(graph)) == close(g.pagerank(weights="weight"))
    assert by_position(pm.pagerank(graph.view(weights="none"))) == close(g.pagerank())
    assert by_position(pm.betweenness(graph)) == close(g.betweenness())
    assert by_position(pm.betweenness(graph, length="weight")) == close(g.betweenness(weights="weight"))


def test_repeats_and_loops():
    g = ig.Graph([(0, 1), (0, 1), (1, 2), (2, 3)])
    counted = loaded(g).view(weights="count")
    assert by_position(pm.pagerank(counted)) == close(g.pagerank())
    assert by_position(pm.degree(counted, strength=True)) == close(g.degree())
    g.add_edge(3, 3)
    assert g.degree() == [2, 3, 2, 3]
    assert by_position(pm.degree(loaded(g))) == close(g.copy().simplify().degree())


def test_several_components():
    g = ig.Graph([(0, 1), (1, 2), (2, 0), (2, 3), (4, 5)])
    graph, in_reach = loaded(g), np.array([3, 3, 3, 3, 1, 1]) / 5
    assert g.closeness()[4] == 1
    assert by_position(pm.closeness(graph)) == close(g.closeness() * in_reach)
    assert by_position(pm.closeness(graph.view(around=["0"], hops=9))) == close(g.closeness()[:4])
    assert by_position(pm.closeness(graph, harmonic=True)) == close(g.harmonic_centrality())
    assert pm.clustering(graph).summary["average_clustering"] * 6 / 3 == close(g.transitivity_avglocal_undirected())


def test_other_defaults():
    chain, club = ig.Graph([(0, 1), (1, 2)], directed=True), ig.Graph.Famous("Zachary")
    assert (len(chain.connected_components()), pm.components(loaded(chain)).summary["components"]) == (3, 1)
    assert len(club.community_leiden()) == club.vcount()
    similarity = pm.node_similarity(loaded(club), pairs=[("0", "1")]).table["similarity"].to_list()
    assert similarity == club.similarity_jaccard(pairs=[(0, 1)], loops=False) != club.similarity_jaccard(pairs=[(0, 1)])


@pytest.fixture(scope="module")
def ml():
    return pytest.importorskip("uunet.multinet")


@pytest.fixture(scope="module")
def department(ml, tmp_path_factory):
    net, file = ml.data("aucs"), tmp_path_factory.mktemp("multinet") / "aucs.mpx"
    ml.write(net, str(file))
    return net, pm.load(":memory:", edges=file)


@pytest.mark.parametrize(("theirs", "ours", "column"), equal_calls("from-multinet.md"))
def test_multinet_gives_the_same_values(ml, department, theirs, ours, column):
    net, graph = department
    found = eval(ours, {"pm": pm, "graph": graph})
    if "node" in found.columns:
        expected = eval(theirs, {"ml": ml, "net": net, "actors": found["node"].to_list()})
    else:
        layers = ml.layers(net)
        matrix = eval(theirs, {"ml": ml, "net": net, "layers": layers})
        expected = [matrix[layers.index(a)][layers.index(b)] for a, b in found.select("layer", "other_layer").rows()]
    assert found[column].to_numpy() == close(expected)


@pytest.mark.parametrize("omega", [0, 0.5, 1])
def test_the_three_reasons_explain_multinets_modularity(ml, department, omega):
    net, graph = department
    found = pm.multiplex_leiden(graph)
    ours = pm.multiplex_quality(graph, partition=found, omega=omega).summary["modularity"]
    ends, coupling, own_pairs = graph.sql("""
        WITH states AS (FROM multiplex_degree(part := 'layers') WHERE degree > 0)
        SELECT sum(degree)::INT, (SELECT count(*) FROM states AS a JOIN states AS b USING (node)) - count(*),
            sum(degree ** 2 / (SELECT sum(degree) FROM states AS s WHERE s.layer = states.layer))
        FROM states""").row(0)
    expected = (ours * (ends + omega * coupling) + own_pairs) / (ends + omega * 61 * 5 * 4)
    communities = found.table.rename({"node": "actor", "community": "cid"}).to_dict(as_series=False)
    assert [ml.modularity(net, communities, gamma, omega) for gamma in (1, 2)] == close([expected] * 2)


def test_multinet_reads_an_export_with_lone_nodes_empty_tags_and_repeats(ml, demo, tmp_path):
    pm.export(demo, tmp_path / "demo.mpx")
    net = ml.read(str(tmp_path / "demo.mpx"))
    assert (ml.num_actors(net), ml.num_edges(net)) == (300, pm.layer_summary(demo).table["links"].sum())
