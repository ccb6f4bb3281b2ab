"""What the file holds after loads, appends and replacements."""

from collections import Counter
from datetime import datetime

import duckdb
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plexmine as pm
from plexmine import PlexmineError
from plexmine.core.new_layers import add_layer


@pytest.fixture
def file(tmp_path):
    return tmp_path / "g.duckdb"


ids = st.sampled_from(["2", "10", "007", "a", "B", "é"])
events = st.tuples(
    ids, ids, st.sampled_from(["x", "y", "z"]), st.sampled_from([1.0, 2.0, 0.5]), st.integers(2000, 2003)
)


@given(st.lists(st.lists(events, min_size=1, max_size=6), min_size=1, max_size=3))
def test_keys_and_counts_after_any_appends_equal_a_plain_count(tmp_path_factory, batches):
    path = tmp_path_factory.mktemp("appended") / "g.duckdb"
    for batch in batches:
        frame = pl.DataFrame(batch, ["source", "target", "layer", "weight", "time"], orient="row")
        graph = pm.load(path, edges=frame, directed=["y"] if "y" in frame["layer"] else None, if_exists="append")
    rows = [(*row[:4], datetime(row[4], 1, 1)) for batch in batches for row in batch]
    assert Counter(graph.edges().rows()) == Counter(rows)
    nodes = sorted({end for row in rows for end in row[:2]}, key=lambda id: (len(id) if id.isdecimal() else 99, id))
    assert graph.select("SELECT node_key, node FROM store.nodes").rows() == list(enumerate(nodes))
    expected = []
    for key, name in enumerate(sorted({row[2] for row in rows})):
        sources, targets, _, weights, times = zip(*(row for row in rows if row[2] == name), strict=True)
        links = [
            pair if name == "y" else frozenset(pair)
            for pair in zip(sources, targets, strict=True)
            if len(set(pair)) > 1
        ]
        counts = len({*sources, *targets}), len(sources), len(sources) - len(links), len(links) - len(set(links))
        expected.append((key, name, name == "y", True, True, *counts, 0.5 not in weights, min(times), max(times)))
    assert graph.select("FROM store.layers").rows() == expected


@pytest.mark.parametrize(
    ("edges", "options", "stored"),
    [
        ("a,b,2\nb,a,2\nc,c,1\nc,b,3\nb,c,3", {}, 3),
        ("a,b,2\nb,a,2\na,b,2\nb,a,2", {}, 2),
        ("a,b,2\nb,a,2", {"directed": True}, 2),
        ("a,b,2\nb,a,3", {}, 2),
        ("a,b,2\nb,a,2\nb,c,2", {}, 3),
        ("a,b,2\nb,c,2\nc,a,2", {}, 3),
        ("a,b,2020\nb,a,2020", {"time": 3}, 2),
    ],
)
def test_only_a_layer_that_mirrors_every_edge_is_stored_once(load, edges, options, stored):
    graph = load(f"source,target,weight\n{edges}\n", **options)
    report = graph.load_report["edges"]
    assert (graph.edges().height, report.stored, report.merged) == (stored, stored, edges.count("\n") + 1 - stored)


def test_each_layer_has_its_own_direction_weights_and_times(load):
    edges = "source,target,layer,weight,time,Type\nb,a,w,2,,Directed\nb,a, t ,,2020,Undirected\na,c,,,,Undirected\n"
    graph = load(edges, layer_name="rest")
    assert [layer[1:5] for layer in graph.layers] == [
        ("rest", False, False, False),
        ("t", False, False, True),
        ("w", True, True, False),
    ]
    assert graph.edges().select("source", "weight").rows() == [("a", 1), ("b", 1), ("b", 2)]


@pytest.mark.parametrize(
    ("edges", "options", "columns"),
    [
        ("id,date,buyer,seller\n1,2020-01-01,a,b", {}, {"source": "buyer", "target": "seller", "time": "date"}),
        ("source,node1,node2\nweb,a,b", {}, {"source": "node1", "target": "node2"}),
        ("user,target\na,b", {}, {"source": "user", "target": "target"}),
        ("a,b,date\n1,2,soon", {"time": "none"}, {"source": "a", "target": "b"}),
        ("1 2 1706659200", {}, {"source": "column_1", "target": "column_2", "time": "column_3"}),
        ("1 2 3", {"weight": "none", "source": 2, "target": "1"}, {"source": "column_2", "target": "column_1"}),
        ("5 1 2", {"edge_columns": ["weight", "to", "from"]}, {"source": "from", "target": "to", "weight": "weight"}),
    ],
)
def test_columns_are_found_or_picked(load, edges, options, columns):
    assert load(edges + "\n", **options).load_report["edges"].columns == columns


def test_a_doubtful_column_of_ids_is_asked_about(load):
    edges, nodes = "from,to\n0,1\n", "id,new_id\n700,1\n800,0\n"
    with pytest.raises(PlexmineError, match=r"new_id fits.*node_id"):
        load(edges, nodes=nodes)
    assert load(edges, nodes=nodes, node_id="new_id").nodes().rows() == [("0", 800), ("1", 700)]


def test_rows_can_be_numbered_and_flags_become_tags(load):
    nodes = "age,jazz,folk,pop\n30,1,1,0\n30,0,,0\n"
    graph = load(nodes=nodes, number_rows=True, tag_columns="jazz..pop", tags_name="likes")
    assert graph.nodes().to_dicts()[0] == {"node": "1", "age": 30, "likes": ["folk", "jazz"]}
    assert graph.nodes().row(1) == ("2", 30, [])
    with pytest.raises(PlexmineError, match="line 2: age holds '30'"):
        load(nodes=nodes, number_rows=True, tag_columns="1-4")


def test_two_modes(load, file):
    load("user,film\n1,1\n", file, source_kind="user", target_kind="film", nodes="id,age\n1,30\n", node_kind="user")
    with pytest.raises(PlexmineError, match="node_kind"):
        load(path=file, nodes="id,title\n1,Up\n", if_exists="append")
    graph = load(path=file, nodes="id,title\n1,Up\n2,It\n", node_kind="film", node_label="title", if_exists="append")
    assert graph.nodes().rows() == [
        ("film:1", "film", None, "Up"),
        ("film:2", "film", None, "It"),
        ("user:1", "user", 30, None),
    ]
    assert graph.contents.node_label == "title"


@pytest.mark.parametrize("order", [("edges", "nodes"), ("nodes", "edges")])
def test_an_edge_without_a_time_takes_that_of_its_later_end(load, file, order):
    inputs = {
        "edges": {"edges": "source,target,time\na,b,\nb,c,1990\n"},
        "nodes": {"nodes": "id,born\na,2001\nb,2005\nc,\n", "node_time": "born"},
    }
    for role in order:
        graph = load(path=file, if_exists="append", **inputs[role])
    assert graph.edges()["time"].dt.year().to_list() == [2005, 1990]
    assert graph.select("SELECT year(node_since) FROM store.nodes").to_series().to_list() == [2001, 1990, None]
    assert graph.select("SELECT year(last_time) FROM store.layers").item() == 2005


def test_the_same_load_twice_is_refused(load, file):
    load("source,target\na,b\n", file)
    with pytest.raises(PlexmineError, match=r"already exists.*append"):
        load("source,target\na,b\n", file)
    assert pm.open(file).edges().height == 1


def test_append_adds_and_updates_attributes_and_keeps_the_rest(load, file):
    load("source,target,n\nb,c,1\n", file, nodes="id,age,zip\nb,30,007\nc,40,010\n", tags="node,tag\nb,x\n")
    nodes, tags = "id,Age,zip,team\nb,,1.10,red\nc,40.5,,\na,20,,\n", "node,tag\nb,w\nb,x\n"
    graph = load("source,target,N,via\na,b,0.5,mail\n", file, nodes=nodes, tags=tags, if_exists="append")
    assert graph.nodes().rows() == [
        ("a", 20, None, None, None),
        ("b", 30, "1.10", ["w", "x"], "red"),
        ("c", 40.5, "010", None, None),
    ]
    assert graph.edges().select("source", "n", "via").rows() == [("a", 0.5, "mail"), ("b", 1, None)]
    assert "1 values of age were replaced." in graph.load_report.notes


@pytest.mark.parametrize(
    ("edges", "options", "message"),
    [
        ("source,target\nx,y\n", {}, "is weighted"),
        ("source,target,weight\nx,y,1\n", {"directed": False}, "is directed"),
        ("source,target,weight\nx,y,1\n", {"node_label": "name"}, "no attribute"),
    ],
)
def test_an_append_that_does_not_fit_changes_nothing(load, file, edges, options, message):
    before = load("source,target,weight\na,b,2\n", file, directed=True).contents
    with pytest.raises(PlexmineError, match=message):
        load(edges, file, if_exists="append", **options)
    assert pm.open(file).contents == before


def test_a_select_reads_the_file_itself_whose_times_are_in_utc(load, file):
    load("source,target,time\na,b,2024-01-31 01:00\n", file, time_zone="europe/berlin")
    load("SELECT source, target, time FROM edges", file, layer_name="copy", if_exists="append")
    graph = load("source,target,time\na,b,2024-01-31 01:00\n", file, if_exists="append")
    assert graph.edges()["time"].to_list() == [datetime(2024, 1, 31)] * 3


def test_replace_keeps_saved_results_and_own_tables(load, file):
    pm.degree(load("source,target\na,b\nb,c\n", file, nodes="id,age\na,1\n")).save("degrees")
    with duckdb.connect(file) as connection:
        connection.execute("CREATE TABLE mine AS SELECT 42")
    with pytest.raises(PlexmineError, match="no edges"):
        load(path=file, nodes="id,age\na,2\n", if_exists="replace")
    graph = load("SELECT source, target FROM edges WHERE source = 'b'", file, if_exists="replace")
    assert graph.nodes().rows() == [("b",), ("c",)]
    assert graph.sql("SELECT stale, (FROM mine), (SELECT count(*) FROM results.degrees) FROM runs").row(0) == (
        True,
        42,
        3,
    )


def test_replace_never_touches_another_kind_of_file(load, write):
    path = write("my notes", "notes.txt")
    with pytest.raises(PlexmineError, match="not a plexmine database"):
        load("source,target\na,b\n", path, if_exists="replace")
    assert path.read_text() == "my notes"


def test_a_result_becomes_a_layer(load):
    graph = load("source,target\na,b\n", time_zone="Asia/Tokyo")
    table = pl.DataFrame(
        {"source": ["b"], "target": ["a"], "weight": [0.5], "time": [datetime(2020, 1, 1)], "year": [3]}
    )
    add_layer(graph.network, table, "alike", directed=True)
    assert graph.view(layers="alike").edges().rows() == [("b", "a", "alike", 0.5, datetime(2020, 1, 1), 3)]
    assert [layer[:3] for layer in graph.layers] == [(0, "alike", True), (1, "default", False)]
    with pytest.raises(PlexmineError, match="already is a layer"):
        add_layer(graph.network, table, "alike", directed=True)


def test_repeats_are_counted_in_shares_of_the_layers_and_edges(load, monkeypatch):
    monkeypatch.setattr("plexmine.store.layer_counts._LARGEST_CODE", 2 * 70**2)
    monkeypatch.setattr("plexmine.store.layer_counts._EDGES_AT_ONCE", 130)
    rows = [(node, (node + 1) % 70, f"l{layer}") for layer in range(5) for node in [*range(70), *range(layer)]]
    graph = load(rows, layer=3)
    assert graph.sql("SELECT nodes, repeats FROM layers").rows() == [(70, layer) for layer in range(5)]


@pytest.mark.parametrize("by_hash", [True, False])
@pytest.mark.parametrize("type", ["VARCHAR", "ENUM ('a', 'A', 'b')"])
def test_ends_find_their_nodes_by_hash_or_by_text(load, monkeypatch, type, by_hash):
    if not by_hash:
        monkeypatch.setattr("plexmine.store.intake.edge_writing._hashes_tell_apart", lambda *_: False)
    ends = f"source::{type} AS source, target::{type} AS target"
    graph = load(f"SELECT {ends} FROM (VALUES ('a', 'A'), ('A', 'b')) AS given(source, target)")
    assert sorted(graph.edges()["source", "target"].rows()) == [("A", "b"), ("a", "A")]


@pytest.mark.parametrize("mark", ["/", " "])
def test_appended_text_that_may_be_several_tags_needs_its_separator(load, tmp_path, mark):
    path, split = tmp_path / "net.duckdb", {"group": mark}
    load("source,target\na,b\n", path, nodes=f"node,group\na,G1{mark}G2\n", split=split)
    more = {"path": path, "nodes": f"node,group\nb,G2{mark}G3\n", "if_exists": "append"}
    with pytest.raises(pm.PlexmineError, match=f"one tag or several.*group={mark}"):
        load(**more)
    load(**more, split=split)
    graph = load(path=path, nodes="node,group\nc,hip hop\n", if_exists="append")
    assert graph.nodes()["group"].to_list() == [["G1", "G2"], ["G2", "G3"], ["hip hop"]]
