"""GML, Pajek, Matrix Market, mpx and muxViz."""

import gzip

import igraph
import networkx as nx
import numpy as np
import pytest
import scipy.io
import scipy.sparse

from plexmine import PlexmineError, load
from plexmine.formats.graph_files import read_graph
from tests.support.graph_files import read, sample_graph, simple_edges


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(("write", "name"), [(nx.write_gml, "g.gml"), (nx.write_pajek, "g.net")])
@pytest.mark.filterwarnings("ignore:Node attribute")
def test_reads_what_networkx_writes(tmp_path, write, name, directed):
    graph = sample_graph(directed)
    write(graph, tmp_path / name)
    tables = read_graph(tmp_path / name)
    label = dict(tables.nodes.select("node", tables.node_label).rows())
    assert (list(label.values()), tables.directed) == (list(graph), directed)
    edges = [(label[a], label[b], weight) for a, b, weight in tables.edges.select("source", "target", "weight").rows()]
    assert edges == list(graph.edges(data="weight"))


@pytest.mark.parametrize(("format", "name", "first"), [("gml", "g.gml", 0), ("pajek", "g.net", 1)])
def test_reads_what_igraph_writes(tmp_path, format, name, first):
    graph = igraph.Graph([(0, 1), (0, 1), (2, 2), (3, 1)], directed=True)
    graph.write(str(tmp_path / name), format)
    expected = [(str(source + first), str(target + first)) for source, target in graph.get_edgelist()]
    assert simple_edges(read_graph(tmp_path / name)) == expected


def test_gml_values(tmp_path):
    text = """Creator "x [ y" # a comment ]
    graph [ node [ id A code "007" size 2 tag "a" tag "b" place [ at [ x 1.5 ] name "C# &amp; ?a&copy=1" ] ]
            node [ graphics [ id 9 fill "#fff" ] id "B b" size 2.5 tag "c" ]
            edge [ target A source "B b" value 4 ] ]"""
    tables = read(tmp_path, "g.gml", text)
    assert tables.nodes.to_dict(as_series=False) == {
        "node": ["A", "B b"],
        "code": ["007", None],
        "size": [2, 2.5],
        "tag": [["a", "b"], ["c"]],
        "place_at_x": [1.5, None],
        "place_name": ["C# & ?a&copy=1", None],
    }
    assert tables.edges.to_dicts() == [{"source": "B b", "target": "A", "weight": 4}]


def test_pajek_relations_are_layers(tmp_path):
    text = """*Vertices 4\n1 "Ann Lee" 0.1 0.2\n3 Cy\n*Arcs :1 "asks"\n1 2 2.5\n2 1 c Blue
              *Edgeslist :2 "eats"\n1 2 3\n4
              *Arcs\n1: 3 4 7"""
    tables = read(tmp_path, "g.net", text)
    assert tables.edges.rows() == [
        ("1", "2", "asks", 2.5),
        ("2", "1", "asks", 1),
        ("1", "2", "eats", None),
        ("1", "3", "eats", None),
        ("3", "4", "asks", 7),
    ]
    assert tables.directed == ["asks"]
    assert tables.nodes.rows() == [
        ("1", 0.1, 0.2, "Ann Lee"),
        ("2", *[None] * 3),
        ("3", None, None, "Cy"),
        ("4", *[None] * 3),
    ]


def test_pajek_matrices(tmp_path):
    square = read(tmp_path, "a.net", "*vertices 2\n*matrix\n0 -1\n2 0")
    assert (square.edges.rows(), square.directed) == ([("1", "2", -1), ("2", "1", 2)], True)
    two_mode = read(tmp_path, "b.net", "*vertices 3 1\n*matrix\n0 1")
    assert (simple_edges(two_mode), two_mode.nodes["mode"].to_list()) == ([("1", "3")], [1, 2, 2])


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize("symmetry", ["general", "symmetric", "skew-symmetric"])
def test_matrix_market_is_the_matrix(tmp_path, symmetry, dense):
    matrix = scipy.sparse.random_array((12, 12), density=0.2, rng=1).toarray()
    matrix = {"general": matrix, "symmetric": matrix + matrix.T, "skew-symmetric": matrix - matrix.T}[symmetry]
    scipy.io.mmwrite(tmp_path / "m.mtx", matrix if dense else scipy.sparse.coo_array(matrix), symmetry=symmetry)
    tables, rebuilt = read_graph(tmp_path / "m.mtx"), np.zeros((12, 12))
    for source, target, weight in tables.edges.rows():
        rebuilt[int(source) - 1, int(target) - 1] += weight
    assert tables.directed == (symmetry != "symmetric")
    np.testing.assert_allclose(rebuilt, matrix if tables.directed else np.tril(matrix))


def test_a_matrix_that_is_not_square_has_two_kinds_of_node(tmp_path):
    tables = read(tmp_path, "m.mtx", "%MatrixMarket matrix coordinate pattern general\n% note\n1 2 1\n1 2\n")
    assert tables.edges.rows() == [("row:1", "column:2")]
    assert tables.nodes["kind"].to_list() == ["row", "column", "column"]


def test_mpx_attributes_of_actors_vertices_and_edges(tmp_path):
    text = """-- a comment
    #LAYERS\nmail,DIRECTED\nlunch,UNDIRECTED
    #ACTOR ATTRIBUTES\nland, STRING\nage,NUMERIC
    #VERTEX ATTRIBUTES\nmail,sent,INTEGER
    #EDGE ATTRIBUTES\nweight,NUMERIC\nmail,topic,STRING
    #ACTORS\n007,"NA", 40\n"Lee, Ann",NA,NA
    #VERTICES\n007,mail,12\n#7,lunch
    #EDGES\n007,"Lee, Ann",mail,budget,2\n#7,007,lunch,0.5"""
    tables = read(tmp_path, "g.mpx", text)
    assert tables.nodes.rows() == [("007", "NA", 40, 12), ("Lee, Ann", None, None, None), ("#7", None, None, None)]
    assert tables.edges.rows() == [("007", "Lee, Ann", "mail", 2, "budget"), ("#7", "007", "lunch", 0.5, None)]
    assert tables.directed == ["mail"]


@pytest.mark.parametrize(
    ("name", "text"),
    [("g.mpx", "#TYPE multilayer\n#EDGES\n1,1,2,1\n1,1,1,2\n"), ("g_multiplex.edges", "1 1 2 1 1\n1 1 1 2 1\n")],
)
def test_coupling_is_implied_and_other_edges_across_layers_are_refused(tmp_path, name, text):
    tables = read(tmp_path, name, text)
    assert tables.edges.rows() == [("1", "2", "1")]
    assert "couple" in tables.notes[0]
    with pytest.raises(PlexmineError, match="joins '1' in the layer '1' to '2' in the layer '2'"):
        read(tmp_path, name, text + ("1,1,2,2" if name.endswith("mpx") else "1 1 2 2 1"))


def test_muxviz_with_its_side_files(tmp_path):
    (tmp_path / "air_layers.txt").write_text("layerID layerLabel\n1 Air One\n2 Two\n")
    nodes = 'nodeID nodeLabel size zip\r\n1 "São Paulo" 07 "01"\r\n2 Oslo NA "02"\r\n3 Rome 3 "03"\r\n'
    (tmp_path / "air_nodes.txt.gz").write_bytes(gzip.compress(nodes.encode()))
    tables = read(tmp_path, "air_multiplex.edges", "1 1 2 1\n2\t2  1 0.5\n")
    assert tables.edges.rows() == [("1", "2", "Air One", None), ("2", "1", "Two", 0.5)]
    assert tables.nodes.rows() == [("1", "São Paulo", 7, "01"), ("2", "Oslo", None, "02"), ("3", "Rome", 3, "03")]
    assert tables.node_label == "nodeLabel"
    with pytest.raises(PlexmineError, match=r"number 9, which air_nodes\.txt does not list"):
        read(tmp_path, "air_multiplex.edges", "1 1 9 1\n")


@pytest.mark.parametrize("directed", [None, True, False])
def test_muxviz_asks_for_the_direction_only_if_the_load_does_not_give_it(tmp_path, directed):
    (tmp_path / "air_multiplex.edges").write_text("1 1 2 1\n")
    notes = load(":memory:", edges=tmp_path / "air_multiplex.edges", directed=directed).load_report.notes
    assert any("Pass directed" in note for note in notes) == (directed is None)


@pytest.mark.parametrize("source", ["plain.edges", "ties.csv", "SELECT 1 AS source, 2 AS target", "x" * 5000, "", 7])
def test_tables_are_left_to_the_table_readers(source):
    assert read_graph(source) is None


COORDINATES = "%%MatrixMarket matrix coordinate real general\n"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.gml", "", "0 graphs"),
        ("g.gml", "graph [ node [ id 1 ]", "breaks off"),
        ("g.gml", "graph [\nnode [ id 1 ]\nedge [ source 1 ] ]", "line 3: This edge has no target"),
        ("g.gml", "graph [\nnode [ id 1 label New York ]\nnode [ id 2 ] ]", "line 2.*needs quotes"),
        ("g.gml", "graph [ node [ id 1 id 2 ] ]", "more than one id"),
        ("g.gml", "graph [ node [ id 1 ] node [ id 1 ] ]", "declared twice"),
        ("g.gml", 'graph [ node [ id "1 ] ]', "never closed"),
        ("g.gml", "graph [" + " a [" * 100_000, "more than 100 deep"),
        ("g.net", "1 2\n", r"no \*Vertices"),
        ("g.net", "*Vertices 2\n*Arcs\n1 3\n", "line 3: '3' is not a vertex number from 1 to 2"),
        ("g.net", "*Vertices 2\n*Arcs\n1 2 1,5\n", "line 3: The weight '1,5'"),
        ("g.net", "*Vertices 2\n*Arcs\n1\n", "line 3.*two vertex numbers"),
        ("g.net", "*Vertices 2\n*Matrix\n1 0 1\n", "needs 2 × 2 values"),
        ("g.net", "*Vertices 99999999999\n", "the limit is 100,000,000"),
        ("m.mtx", "1 1 1\n", "lacks a first line"),
        ("m.mtx", COORDINATES + "2 2 1\n% c\n1 2 1,5\n", "line 4: '1 2 1,5' is no entry"),
        ("m.mtx", COORDINATES + "2 2 1\n1 2.5\n", "line 3: '1 2.5' is no entry"),
        ("m.mtx", COORDINATES + "2 2 1\n% c\n1 3 1\n", "line 4.*out of bounds"),
        ("m.mtx", COORDINATES + "2 2 99999999999\n1 2 1\n", "breaks off"),
        ("m.mtx", COORDINATES + "99999999999 2 1\n1 2 1\n", "the limit is"),
        ("m.mtx", COORDINATES.replace("real", "complex") + "2 2 1\n1 2 1 1\n", "complex"),
        ("g.mpx", "a,b,work\na;b;work\n", "line 2.*not an edge"),
        ("g.mpx", "a,b,work,3\n", "more values than attributes"),
        ("g.mpx", "#ACTOR ATTRIBUTES\nage,NUMERIC\n#ACTORS\na\n", "line 4.*fewer values"),
        ("g.mpx", "#ACTORS\na\na\n", "line 3.*declared twice"),
        ("g_multiplex.edges", "1 1 2 1\n1 2\n", "line 2.*not an edge"),
    ],
    ids=lambda value: value[-25:],
)
def test_bad_files_are_refused_with_their_cause(tmp_path, name, text, message):
    with pytest.raises(PlexmineError, match=message):
        read(tmp_path, name, text)


@pytest.mark.parametrize("name", ["g.gml", "g.graphml", "g.gexf.gz", "g_multiplex.edges"])
def test_a_missing_file_is_named(tmp_path, name):
    with pytest.raises(PlexmineError, match=f"{name} cannot be read"):
        read_graph(tmp_path / name)
