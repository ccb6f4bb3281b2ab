"""Dropping and merging give the network that a load of the edited tables gives."""

from datetime import datetime

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import plexmine as pm
from tests.support.graphs import graph_of, scores

COLUMNS = ("source", "target", "layer", "weight", "via")
EDGES = [("2", "10", "mail", 1.0, "x"), ("10", "b", "mail", 2.0, "y"), ("b", "a", "lunch", 3.0, "z")]
NODES = {
    "node": ["2", "10", "a", "b", "alone"],
    "age": [20, 30, None, 50, 60],
    'a"b': ["p", None, "r", "s", None],
    "tags": [["x"], ["y", "z"], None, ["x", "y"], ["z"]],
}


def network(edges=EDGES, nodes=NODES, **options):
    return graph_of(edges, nodes, columns=COLUMNS, directed=True, **options)


def assert_same_store(graph, expected):
    for table in ("nodes", "edges", "layers"):
        query = f"FROM store.{table} ORDER BY ALL"
        assert graph.sql(query).rows() == expected.sql(query).rows()
    assert graph.sql("FROM main.degree()").equals(expected.sql("FROM main.degree()"))


ids = st.sampled_from(["1", "2", "10", "007", "a", "b"])
random_edges = st.lists(
    st.tuples(ids, ids, st.sampled_from("xyz"), st.just(0.5), st.just("v")), min_size=1, max_size=12
)


@settings(max_examples=8)
@given(random_edges, st.sets(ids, min_size=1, max_size=2))
def test_dropping_nodes_and_a_layer(edges, gone):
    edges, nodes = [*edges, ("p", "q", "y", 1.0, "v"), ("q", "p", "w", 1.0, "v")], ["1", "2", "10", "007", "a", "b"]
    graph = network(edges, nodes)
    pm.drop(graph, nodes=f"node IN {sorted(gone)}", layers=["w"])
    left = [edge for edge in edges if not gone & set(edge[:2]) and edge[2] != "w"]
    assert_same_store(graph, network(left, [node for node in nodes if node not in gone]))


@settings(max_examples=8)
@given(random_edges, st.sets(ids, min_size=2, max_size=3), ids | st.just("0"))
def test_merging(edges, gone, into):
    nodes = ["1", "2", "10", "007", "a", "b"]
    graph = network(edges, nodes)
    pm.merge_nodes(graph, nodes=sorted(gone), into=into)
    new = {node: into if node in gone else node for node in nodes}
    assert_same_store(graph, network([(new[a], new[b], *rest) for a, b, *rest in edges], sorted(set(new.values()))))


def test_drop_says_what_went(tmp_path):
    graph = network(path=tmp_path / "net.duckdb")
    pm.degree(graph).save("degrees")
    change = pm.drop(graph, nodes="age = 50", attributes=["age", 'a"b'], edge_attributes="via")
    assert change.lines == [
        "Dropped 1 node with 2 edges.",
        "Dropped the node attribute 'age'.",
        """Dropped the node attribute 'a"b'.""",
        "Dropped the edge attribute 'via'.",
        "The layer 'lunch' has no edges left, and is gone.",
        "Saved results keep their rows, and are stale: degrees.",
    ]
    assert graph.nodes().rows() == [("2", ["x"]), ("10", ["y", "z"]), ("a", None), ("alone", ["z"])]
    assert graph.edges().rows() == [("2", "10", "mail", 1.0, None)]


def test_a_database_in_memory_shows_each_change_after_it_was_read():
    graph = pm.load(":memory:", edges="SELECT i AS source, i + 1 AS target FROM range(3) AS r (i)")
    for left in (4, 3, 2):
        assert graph.adjacency().shape == (left, left)
        pm.drop(graph, nodes=f"node = '{left - 1}'")


def test_a_node_whose_condition_is_null_stays():
    graph = network()
    pm.drop(graph, nodes="age > 0")
    assert (graph.node_ids.to_list(), graph.layers) == (["a"], ())


def test_a_condition_can_read_a_result_that_goes_with_it():
    graph = network()
    pm.degree(graph).save("d")
    pm.drop(graph, nodes="node IN (SELECT node FROM results.d WHERE degree = 0)", results=["d"])
    assert (graph.node_count, graph.runs().height) == (4, 0)


def test_dropping_the_label_and_the_nodes_times():
    nodes = {"node": ["a", "b"], "name": ["Ann", "Bo"], "born": [datetime(2001, 1, 1), datetime(2002, 1, 1)]}
    graph = graph_of([("a", "b")], nodes, node_label="name", node_time="born")
    pm.drop(graph, attributes=["name", "born"])
    assert (graph.contents.node_label, graph.contents.has_node_times) == (None, False)
    assert graph.edges()["time"].to_list() == [datetime(2002, 1, 1)]


def test_a_merge_fills_gaps_unites_tags_and_lists_what_gave_way():
    graph = network()
    change = pm.merge_nodes(graph, nodes=["b", 10], into="a")
    assert graph.nodes().filter(node="a").rows() == [("a", 30, "r", ["x", "y", "z"])]
    assert change.lost.rows() == [("b", 'a"b', "s"), ("b", "age", "50")]
    assert change.lines[:2] == ["Merged 2 nodes into 'a'.", "Moved 3 edges, which made 2 loops."]
    assert "age='50' of 'b'" in change.lines[2]


def test_pairs_follow_chains(tmp_path):
    (tmp_path / "same.csv").write_text("node,into\n2,10\n10,b\nalone,new\n")
    graph = network()
    assert "New ids: new." in pm.merge_nodes(graph, pairs=tmp_path / "same.csv").lines
    assert graph.nodes()["node", "age"].rows() == [("a", None), ("b", 50), ("new", 60)]
    pm.merge_nodes(graph, pairs="SELECT node, upper(node) FROM nodes")
    assert graph.node_ids.to_list() == ["A", "B", "NEW"]


def pairs(*rows):
    return pl.DataFrame(rows, schema=["node", "into"], orient="row")


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (pm.drop, {}, "Name what to drop"),
        (pm.drop, {"layers": ["mail", "lnuch"]}, "Did you mean 'lunch'"),
        (pm.drop, {"layers": ["mail"], "results": ["none"]}, "no saved result 'none'"),
        (pm.drop, {"attributes": ["node"]}, "no node attribute 'node'"),
        (pm.drop, {"edge_attributes": ["source_key"]}, "no edge attribute"),
        (pm.drop, {"nodes": "age"}, "true or false"),
        (pm.drop, {"nodes": ""}, "not one SQL condition"),
        (pm.drop, {"nodes": "true; DROP TABLE store.edges"}, "not one SQL condition"),
        (pm.merge_nodes, {"nodes": ["a"]}, "Name the nodes"),
        (pm.merge_nodes, {"nodes": ["a", "A"], "into": "b"}, "no node 'A'"),
        (pm.merge_nodes, {"nodes": ["a"], "into": " "}, "lacks an id"),
        (pm.merge_nodes, {"nodes": ["a"], "into": "a"}, "nothing to merge"),
        (pm.merge_nodes, {"pairs": pairs(("a", "b"), ("a", "2"))}, "both 'b' and '2'"),
        (pm.merge_nodes, {"pairs": pairs(("2", "a"), ("a", "b"), ("b", "a"))}, "circle"),
    ],
)
def test_a_refusal_changes_nothing(untouched, change, options, message):
    with pytest.raises(pm.PlexmineError, match=message):
        change(untouched, **options)
    assert (untouched.sql("SELECT count(*) FROM edges").item(), untouched.contents.revision.number) == (3, 1)


@pytest.fixture(scope="module")
def untouched():
    return network()


def test_views_are_refused_and_dry_runs_change_nothing(untouched):
    with pytest.raises(pm.PlexmineError, match="not a view"):
        pm.drop(untouched.view(layers=["mail"]), nodes="true")
    assert pm.drop(untouched, nodes="true", dry_run=True).lines[1] == "Dropped 5 nodes with 3 edges."
    assert pm.merge_nodes(untouched, nodes=["b"], into="2", dry_run=True).lost.height == 2
    assert_same_store(untouched, network())


def test_saved_results_come_back_and_turn_stale_only_with_the_data(capsys):
    graph = network()
    ranks = pm.pagerank(graph.view(layers=["mail"]), damping=0.5).save("Ranks")
    pm.degree(graph).save("other")
    pm.drop(graph, results=["other"], nodes="age > 99")
    back = graph.result("ranks")
    assert (scores(back), back.summary, back.run, back.notes) == (scores(ranks), ranks.summary, ranks.run, ranks.notes)
    assert graph.runs()["name", "analysis", "stale"].rows() == [("Ranks", "pagerank", False)]
    pm.drop(graph, layers=["lunch"])
    assert graph.result("Ranks").save("copy").table.equals(ranks.table)
    assert graph.runs()["stale"].to_list() == [True, True]
    assert "is stale" in capsys.readouterr().err
    with pytest.raises(pm.PlexmineError, match="Did you mean 'Ranks'"):
        graph.result("rank")


def test_the_commands(tmp_path, cli):
    graph = network(path=(path := tmp_path / "net.duckdb"))
    graph.sql("CREATE TABLE mine AS SELECT 42 AS answer")
    assert "no saved results" in cli("runs", path).stderr
    degrees = cli("degree", path, "--save", "d", "--format", "csv").stdout
    assert "Merged 2 nodes into 'a'" in cli("merge", path, "--nodes", "2,10", "--into", "a").stderr
    assert "\nd,degree,true," in cli("runs", path, "--format", "csv").stdout
    assert cli("runs", path, "d", "--format", "csv").stdout == degrees
    assert "Dropped the layer 'mail' with 2 edges" in cli("drop", path, "--layers", "mail", "--results", "d").stderr
    assert (graph.edges().height, graph.runs().height, graph.sql("FROM mine").item()) == (1, 0, 42)


def test_an_id_that_was_cut_at_its_comma_is_named():
    with pytest.raises(pm.PlexmineError, match="""write 'Lee, Ann' as '"Lee, Ann"'"""):
        pm.merge_nodes(graph_of([("Lee, Ann", "ann")]), nodes=["Lee", "Ann"], into="ann")
