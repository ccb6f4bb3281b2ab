"""What other programs find in an export."""

import csv
import io
from datetime import datetime

import duckdb
import igraph
import networkx as nx
import polars as pl
import pytest

import plexmine as pm
from plexmine.core import graph_streams
from plexmine.formats.result_tables import write_table
from plexmine.formats.spreadsheet_text import escape, unescape_sql
from tests.support.graphs import graph_of, scores

EDGES = [
    ("@alice", "-1", -2.5, "mail", datetime(2020, 1, 2, 3, 4, 5)),
    ("-1", "<b>", 1.0, "mail", datetime(2021, 1, 1)),
    ("<b>", "@alice", 3.0, "chat", datetime(2022, 1, 1)),
]
NODES = {"node": ["@alice", "-1", "<b>", "alone"], "note": ["=cmd()", None, "a\nb", "x"], "age": [-30, 40, None, 1]}


def network(path=":memory:"):
    return graph_of(EDGES, NODES, columns=("source", "target", "weight", "layer", "time"), directed=True, path=path)


@pytest.fixture(scope="module")
def graph():
    return network()


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize(("name", "read"), [("a.graphml", nx.read_graphml), ("a.gexf", nx.read_gexf)])
def test_networkx_reads_it(graph, tmp_path, name, read):
    pm.export(graph, tmp_path / name)
    found = read(tmp_path / name)
    assert found.is_directed()
    assert {(a, b, data["weight"], data["layer"]) for a, b, data in found.edges(data=True)} == {
        row[:4] for row in EDGES
    }
    for name in ("note", "age"):
        assert dict(found.nodes(data=name)) == dict(zip(NODES["node"], NODES[name], strict=True))


def test_igraph_reads_graphml(graph, tmp_path):
    pm.export(graph, tmp_path / "a.graphml")
    found = igraph.Graph.Read_GraphML(str(tmp_path / "a.graphml"))
    assert set(found.vs["id"]) == set(NODES["node"])
    assert min(found.es["time"]) == "2020-01-02T03:04:05Z"


def test_csv_keeps_formulas_as_text_unless_raw(graph, tmp_path):
    report = pm.export(graph, tmp_path / "a.csv")
    assert ["'@alice", "-1", "mail", "-2.5", "2020-01-02T03:04:05Z", "true"] in rows_of(tmp_path / "a.csv")
    assert ["'@alice", "'=cmd()", "-30"] in rows_of(tmp_path / "a_nodes.csv")
    assert (report.nodes, report.edges) == (4, 3)
    pm.export(graph, tmp_path / "a.csv", raw=True)
    assert ["@alice", "=cmd()", "-30"] in rows_of(tmp_path / "a_nodes.csv")


def test_results_keep_formulas_as_text_unless_raw(tmp_path, cli):
    network(path := tmp_path / "net.duckdb")
    query = """SELECT '=1+1' AS "=x", -1 AS n, '-1' AS id, '-1+1' AS sum, ['=a'] AS tags, NULL::INT[] AS none"""
    assert cli("sql", path, query, "--format", "csv").stdout.splitlines() == [
        "'=x,n,id,sum,tags,none",
        """'=1+1,-1,-1,'-1+1,"[""=a""]",""",
    ]
    assert cli("sql", path, query, "--format", "csv", "--raw").stdout.splitlines()[1].startswith("=1+1,-1,-1,-1+1")
    assert "\n'@alice," in cli("degree", path, "--format", "csv").stdout
    assert "\n@alice," in cli("degree", path, "--format", "csv", "--raw").stdout


def test_categories_are_escaped_too():
    file = io.BytesIO()
    write_table(pl.DataFrame({"kind": pl.Series(["=a"], dtype=pl.Categorical)}), file, "csv")
    assert file.getvalue() == b"kind\n'=a\n"


def test_escaping_can_be_undone_and_leaves_no_formula():
    marks = ["", "'", "=", "-", "+", "@", " ", "\t", "1", "a"]
    text = pl.Series([a + b + c + d for a in marks for b in marks for c in marks for d in marks])
    escaped = pl.select(escape(pl.lit(text))).to_series()
    back = duckdb.from_arrow(escaped.to_frame("cell").to_arrow()).select(unescape_sql("cell")).fetchall()
    assert [each for (each,) in back] == text.to_list()
    assert {each for each in escaped if each.lstrip(" ").startswith(tuple("=+-@\t"))} == {"-1", "-11", "-111"}


def test_a_view_in_many_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(graph_streams, "_BATCH_ROWS", 100)
    view = pm.demo_network().view(layers=["chat"], node_filter="hash(node) % 3 > 0")
    for name in ("a.csv", "a.gexf"):
        assert pm.export(view, tmp_path / name).edges == view.edges().height > 200
    written = pl.read_csv(tmp_path / "a.csv", infer_schema=False)
    assert written["source", "target", "layer"].equals(view.edges()["source", "target", "layer"])
    assert (tmp_path / "a.gexf").read_text().count(f'<edge id="{written.height - 1}"') == 1


@pytest.mark.parametrize("ending", ["csv", "parquet", "graphml", "gexf", "mpx", "edges"])
def test_a_graph_without_edges(tmp_path, ending):
    report = pm.export(graph_of([], ["lonely"]), tmp_path / f"a.{ending}")
    assert (report.nodes, report.edges) == (1, 0)
    assert b"lonely" in report.files[-1].read_bytes()


def test_saved_results_are_attributes(tmp_path):
    graph = network()
    ranks = pm.pagerank(graph.view(layers=["chat"])).save("rank")
    pm.aggregate_layers(graph).save("flat")
    report = pm.export(graph, tmp_path / "a.graphml")
    assert dict(nx.read_graphml(tmp_path / "a.graphml").nodes(data="rank")) == scores(ranks)
    assert report.notes == ("Saved results that have no values for nodes were left out: flat.",)
    with pytest.raises(pm.PlexmineError, match="no values for nodes"):
        pm.export(graph, tmp_path / "a.graphml", results=["flat"])
    pm.drop(graph, attributes=["age"])
    assert "Saved results that are stale were left out: rank." in pm.export(graph, tmp_path / "a.graphml").notes
    assert "'rank' is stale" in pm.export(graph, tmp_path / "a.graphml", results=["rank"]).notes[0]


def test_what_a_format_cannot_hold_is_said(graph, tmp_path):
    notes = " ".join(pm.export(graph, tmp_path / "a_multiplex.edges").notes)
    assert "were left out: time" in notes
    assert "control characters in 'note'" in notes
    assert (
        "they are text: flag" in pm.export(graph_of([], {"node": ["a"], "flag": [True]}), tmp_path / "a.mpx").notes[0]
    )
    with pytest.raises(pm.PlexmineError, match="cannot hold a character of the id"):
        pm.export(graph_of([("a\x01b", "c")]), tmp_path / "b.gexf")
    assert not (tmp_path / "b.gexf").exists()


def test_mpx_puts_every_actor_in_a_layer_and_has_no_empty_text(tmp_path):
    pm.export(graph_of([("a", "b")], {"node": ["a", "b", "c"], "tags": [["x"], [], ["y"]]}), tmp_path / "a.mpx")
    text = (tmp_path / "a.mpx").read_text()
    assert "\nb,NA\n" in text
    assert text.endswith("#VERTICES\nc,default\n")


def test_mpx_keeps_to_what_multinet_reads(tmp_path):
    nodes = {"node": ["a", "b"], "age": [1, None], "tags": [["x", "y"], None]}
    pm.export(graph_of([("a", "b")], nodes), tmp_path / "a.mpx")
    assert 'age,NUMERIC\ntags,STRING\n\n#ACTORS\na,1,"x, y"\nb,NaN,NA\n\n' in (tmp_path / "a.mpx").read_text()
    assert "multinet may not read" in pm.export(graph_of([("a b", "c")]), tmp_path / "a.mpx").notes[0]


def test_an_export_replaces_no_database_input_or_stranger(tmp_path):
    graph = network(tmp_path / "net.duckdb")
    (tmp_path / "ids.csv").write_text("node\nalone\n")
    (tmp_path / "mine_nodes.csv").write_text("mine")
    (tmp_path / "link.csv").symlink_to(tmp_path / "net.duckdb")
    view = graph.view(node_filter=f"node IN (SELECT node FROM '{tmp_path / 'ids.csv'}')")
    before = {each: each.read_bytes() for each in tmp_path.iterdir()}
    messages = {"net.duckdb": "database", "link.csv": "database", "net.duckdb.wal": "database", "ids.csv": "input"}
    for name, message in (messages | {"mine.csv": "would also replace", "no/a.csv": "folder"}).items():
        with pytest.raises(pm.PlexmineError, match=message):
            pm.export(view, tmp_path / name, format="csv")
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == before


def test_the_command(tmp_path, cli):
    network(path := tmp_path / "net.duckdb")
    done = cli("export", path, "--to", tmp_path / "out.txt", "--format", "csv", "--raw", "--since", "2022")
    assert "4 nodes and 1 edge" in done.stderr
    assert rows_of(tmp_path / "out.txt")[1][:3] == ["<b>", "@alice", "chat"]
    refused = cli("export", path, "--to", tmp_path / "out.txt")
    assert (refused.status, "names no format" in refused.stderr) == (2, True)


def test_an_export_never_replaces_what_the_network_was_loaded_from(tmp_path):
    (folder := tmp_path / "study").mkdir()
    files = {"ties.csv": "source,target\na,b\n", "people.csv": "node,age\na,30\n", "likes.csv": "node,tag\na,x\n"}
    for name, text in files.items():
        (folder / name).write_text(text)
    pm.load(folder / "net.duckdb", edges=str(folder / "t*.csv"), nodes=[folder / "people.csv"])
    pm.load(folder / "net.duckdb", tags=f"FROM '{folder / 'likes.csv'}'", if_exists="append")
    folder = folder.rename(tmp_path / "moved")
    graph = pm.open(folder / "net.duckdb")
    for name, text in files.items():
        with pytest.raises(pm.PlexmineError, match="was loaded from"):
            pm.export(graph, folder / name)
        assert (folder / name).read_text() == text
    assert b"people.csv" not in (folder / "net.duckdb").read_bytes()
