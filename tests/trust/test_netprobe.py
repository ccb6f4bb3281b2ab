from functools import cache

import networkx as nx
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import plexmine as pm
from benchmarks.inputs.networks import planted_network
from benchmarks.inputs.real_networks import load_network
from benchmarks.inputs.trust import precision_and_recall, with_rings
from plexmine.trust.fraud.twins import find_twins
from plexmine.trust.fraud.wires import Wires
from tests.support.graphs import from_networkx, graph_of, scores

STATES = ("fraud", "accomplice", "honest")
MATRIX = np.array([[0.05, 0.9, 0.05], [0.5, 0.1, 0.4], [0.05, 0.475, 0.475]])
EXACT = {"tolerance": 1e-12, "max_iterations": 5000}


def beliefs(result):
    return {node: np.array(row) for node, *row in result.table.select("node", *STATES).rows()}


def marks(**values):
    return pl.DataFrame({"node": list(values), "record": list(values.values())})


@cache
def trades(kind):
    if kind == "groups":
        return planted_network(2000, degree=10)[0]
    network = {
        "preferential": lambda: nx.barabasi_albert_graph(2000, 3, seed=1),
        "tree": lambda: nx.barabasi_albert_graph(2000, 1, seed=1),
        "random": lambda: nx.gnm_random_graph(2000, 6000, seed=1),
        "clustered": lambda: nx.powerlaw_cluster_graph(2000, 3, 0.8, seed=1),
        "two-mode": lambda: nx.bipartite.gnmk_random_graph(1800, 200, 8000, seed=1),
        "cliques": lambda: nx.connected_caveman_graph(100, 8),
    }[kind]()
    return pl.DataFrame(list(network.edges), ["source", "target"], orient="row")


@cache
def planted(kind):
    edges, members = with_rings(trades(kind), 25)
    return pm.load(":memory:", edges=edges), members


def test_the_values_of_one_edge():
    graph = graph_of([("a", "b")])
    found = pm.netprobe(graph, **EXACT)
    assert beliefs(found)["a"] == pytest.approx([0.2, 0.4917, 0.3083], abs=1e-4)
    assert scores(found) == {"a": "honest", "b": "honest"}
    found = pm.netprobe(graph, priors=marks(a=True), **EXACT)
    assert beliefs(found)["b"] == pytest.approx([0.05, 0.815, 0.135])
    assert scores(found) == {"a": "fraud", "b": "honest"}, "a victim is no accomplice"


@pytest.mark.parametrize(
    "network", [nx.random_labeled_tree(30, seed=1), nx.star_graph(70), nx.gnm_random_graph(30, 100, seed=2)]
)
def test_beliefs_solve_the_papers_equations(network):
    chances = {node: node % 10 / 9 for node in list(network)[1::3]}
    priors = {node: np.ones(3) for node in network}
    priors |= {node: np.array([0.2 + 0.6 * p, 0.8 - 0.8 * p, 0.8 - 0.6 * p]) for node, p in chances.items()}
    messages = dict.fromkeys(network.to_directed().edges, np.ones(3) / 3)

    def product(node, without=None):
        found = np.prod([priors[node], *(messages[other, node] for other in network[node] if other != without)], axis=0)
        return found / found.sum()

    for _ in range(150 if len(network) < 50 else 3):
        for sender, receiver in messages:
            messages[sender, receiver] = product(sender, receiver) @ MATRIX
    known = marks(**{str(node): chance for node, chance in chances.items()})
    found = beliefs(pm.netprobe(from_networkx(network), priors=known, start="priors", **EXACT))
    for node in network:
        assert found[str(node)] == pytest.approx(product(node), abs=1e-7)


def test_a_hub_does_not_underflow():
    found = beliefs(pm.netprobe(graph_of([(0, leaf) for leaf in range(1, 5000)]), **EXACT))
    assert found["0"] == pytest.approx([0, 1, 0])
    assert found["1"] == pytest.approx(MATRIX[1])


@pytest.mark.parametrize("kind", ["preferential", "random", "groups"])
def test_planted_rings_are_found(kind):
    graph, members = planted(kind)
    found = pm.netprobe(graph)
    assert found.summary["converged"]
    for state in STATES[:2]:
        assert min(precision_and_recall(found.table, members, state)) >= 0.9
    matched = found["members"].join(members, "node")
    assert matched.n_unique(["core", "ring"]) == matched["ring"].n_unique() == found.summary["cores"]


@pytest.mark.parametrize("kind", ["preferential", "tree", "random", "groups", "clustered", "two-mode", "cliques"])
def test_ordinary_traders_are_not_flagged(kind):
    assert (pm.netprobe(pm.load(":memory:", edges=trades(kind))).table["state"] != "honest").mean() < 0.02


@pytest.mark.parametrize("victims", [1, 2, 3])
def test_victims_neither_clear_a_ring_nor_are_flagged(victims):
    edges, members = with_rings(trades("preferential"), 25, victims=victims)
    graph = pm.load(":memory:", edges=edges)
    found = pm.netprobe(graph)
    for state in STATES[:2]:
        precision, recall = precision_and_recall(found.table, members, state)
        assert precision >= 0.98
        assert recall >= 0.85
    assert 0.5 <= found.summary["trades_set_aside"] / victims / members.filter(state="fraud").height <= 1.1
    assert pm.netprobe(graph, start="priors").summary["trades_set_aside"] == 0


def test_an_update_keeps_a_ring_that_has_since_struck():
    edges, members = with_rings(trades("random"), 25, victims=3)
    fraud, ringed = (each["node"].cast(int).implode() for each in (members.filter(state="fraud"), members))
    graph = pm.load(":memory:", edges=edges.with_columns(late=pl.nth(0).is_in(fraud) & ~pl.nth(1).is_in(ringed)))
    updated = pm.netprobe(graph, previous=pm.netprobe(graph.view(edge_filter="NOT late")))
    assert min(precision_and_recall(updated.table, members, "fraud")) >= 0.85


def test_twins_are_those_of_a_search_through_all_pairs():
    # Over 4,096 nodes, so that several share a bucket of the search.
    network = nx.powerlaw_cluster_graph(6000, 2, 0.3, seed=1)
    network.remove_edges_from(list(network.edges(node for node, degree in network.degree if degree > 100)))
    matrix = nx.to_scipy_sparse_array(network, dtype=float)
    shared, degrees = (matrix @ matrix).tocoo(), np.diff(matrix.indptr)
    likeness = shared.data / (degrees[shared.row] + degrees[shared.col] - shared.data)
    twin = (shared.row != shared.col) & (matrix[shared.row, shared.col] == 0) & (shared.data > 1) & (likeness >= 0.3)
    expected, everyone = np.zeros(6000), np.ones(6000, bool)
    np.maximum.at(expected, shared.row[twin], likeness[twin])
    assert expected.any()
    assert find_twins(Wires.of(matrix), everyone, everyone).likeness == pytest.approx(expected)


def test_the_cores_are_what_the_edges_say():
    graph, _ = planted("preferential")
    found, network = pm.netprobe(graph), nx.Graph(graph.edges().select("source", "target").rows())
    assert found["cores"]["p_value"].is_sorted()
    for core in found["cores"].iter_rows(named=True):
        fraud, helpers = (set(found["members"].filter(core=core["core"], state=each)["node"]) for each in STATES[:2])
        across = set(nx.edge_boundary(network, fraud, helpers))
        assert set(found["core_edges"].filter(core=core["core"]).select("source", "target").rows()) == across
        assert (core["fraudsters"], core["accomplices"], core["edges"]) == (len(fraud), len(helpers), len(across))
        assert core["density"] == pytest.approx(len(across) / len(fraud) / len(helpers))
        assert core["exclusivity"] == pytest.approx(len(across) / nx.volume(network, fraud))
        assert core["involvement"] == pytest.approx(len(across) / nx.volume(network, helpers))
        assert set(found.table.filter(core=core["core"])["node"]) == fraud | helpers


def test_a_ring_wider_than_the_search_window_is_one_core():
    ring = [(f"f{one}", f"a{other}") for one in range(600) for other in range(4)]
    cover = [(f"a{other}", str(7 * other + each)) for other in range(4) for each in range(5)]
    found = pm.netprobe(graph_of([*ring, *cover, *trades("groups").cast(pl.String).rows()]))
    assert found["cores"].select("fraudsters", "accomplices").rows() == [(600, 4)]


def test_a_core_that_chance_explains_is_not_flagged():
    graph = graph_of([(f"f{one}", f"a{other}") for one in range(3) for other in range(3)] + [("a0", "x"), ("a1", "y")])
    known = marks(a0="accomplice", a1="accomplice", a2="accomplice")
    assert pm.netprobe(graph, priors=known).summary["cores"] == 0
    assert pm.netprobe(graph, priors=known, max_p_value=1).summary["cores"] == 1


def test_an_update_finds_a_new_ring_and_agrees_with_a_fresh_run():
    graph, members = planted("random")
    late = members.filter(ring=3, state="fraud")["node"].to_list()
    before = pm.netprobe(graph.view(node_filter=f"node NOT IN {tuple(late)}"), tolerance=1e-7)
    fresh, updated = pm.netprobe(graph, tolerance=1e-7), pm.netprobe(graph, previous=before, tolerance=1e-7)
    assert updated.summary["changed_nodes"] == members.filter(ring=3).height
    assert scores(updated) == scores(fresh)
    assert {scores(updated)[node] for node in late} == {"fraud"}
    assert updated["trace"]["nodes"].sum() < fresh["trace"]["nodes"].sum() / 4
    old, new = beliefs(before), beliefs(updated)
    assert sum((old[node] == new[node]).all() for node in old) >= graph.node_count - updated.summary["nodes_in_reach"]
    far, exact = beliefs(pm.netprobe(graph, previous=before, reach=50, tolerance=1e-7)), beliefs(fresh)
    assert max(np.abs(far[node] - exact[node]).max() for node in exact) < 1e-4


def test_an_update_notices_a_swapped_partner_and_a_new_prior(tmp_path, cli):
    file, rows = tmp_path / "trades.duckdb", tmp_path / "earlier.csv"
    graph = graph_of([("007", "b"), ("c", "d"), ("e", "f")], path=file)
    earlier = pm.netprobe(graph).save("earlier")
    assert cli("netprobe", file, "--output", rows).status == 0
    for previous in (earlier, "earlier", rows):
        assert_frame_equal(pm.netprobe(graph, previous=previous).table, earlier.table)
    assert pm.netprobe(graph, previous=earlier, priors=marks(e=True)).summary["changed_nodes"] == 1
    swapped = graph_of([("007", "d"), ("c", "b"), ("e", "f")], path=file, if_exists="replace")
    updated = pm.netprobe(swapped, previous="earlier")
    assert updated.summary["changed_nodes"] == 4
    assert not any("stale" in each for each in updated.notes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"priors": marks(a=3)}, "from 0 to 1"),
        ({"priors": marks(a="crook")}, "crook"),
        ({"priors": marks(z=True)}, "no node"),
        ({"previous": marks(a=1)}, "earlier netprobe"),
        ({"previous": "SELECT 'a' AS node, 1 AS fraud, 1 AS accomplice, 1 AS honest, 5 AS signature"}, "add up to 1"),
    ],
)
def test_refusals_name_the_cause(options, message):
    with pytest.raises(pm.PlexmineError, match=message):
        pm.netprobe(graph_of([("a", "b")]), **options)


@pytest.mark.parametrize("name", ["cora", "eu-air", "as20000102", "collegemsg", "lastfm-asia"])
def test_public_networks_are_mostly_left_alone(data, name):
    assert (pm.netprobe(load_network(name, data)).table["state"] != "honest").mean() < 0.02


@pytest.mark.parametrize("name", ["lazega", "primary-school"])
def test_beliefs_come_to_rest_in_dense_networks(data, name):
    found = pm.netprobe(load_network(name, data))
    assert found.summary["converged"]
    assert found.summary["fraudsters"] == 0


def test_on_bitcoin_the_flagged_accounts_were_rated_down(data):
    file = data / "bitcoin-otc/soc-sign-bitcoinotc.csv.gz"
    graph = pm.load(":memory:", edges=file, weight=3, time=4, directed=True)
    found = pm.netprobe(graph.view(edge_filter="weight > 0"), min_size=2)
    flagged = found.table.filter(state="fraud").join(pm.reputation(graph).table, "node")
    assert flagged.height >= 8
    assert (flagged["mean"] < 0).mean() > 0.8
