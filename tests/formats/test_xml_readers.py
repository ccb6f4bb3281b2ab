"""GraphML and GEXF."""

import gzip

import igraph
import networkx as nx
import pytest

from plexmine import PlexmineError
from plexmine.formats.graph_files import read_graph
from tests.support.graph_files import read, sample_graph, simple_edges


def graphml(body, keys="", default="undirected", prolog=""):
    return f'{prolog}<graphml>{keys}\n<graph edgedefault="{default}">\n{body}\n</graph></graphml>'


def gexf(nodes, edges, declarations="", default="directed"):
    body = f"{declarations}<nodes>{nodes}</nodes><edges>{edges}</edges>"
    return f'<gexf><graph defaultedgetype="{default}">{body}</graph></gexf>'


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(("write", "name"), [(nx.write_graphml, "g.graphml"), (nx.write_gexf, "g.gexf")])
def test_reads_what_networkx_writes(tmp_path, write, name, directed):
    graph = sample_graph(directed)
    write(graph, tmp_path / name)
    tables = read_graph(tmp_path / name)
    assert tables.directed == directed
    assert tables.edges.select("source", "target", "weight").rows() == list(graph.edges(data="weight"))
    rows = tables.nodes.select("node", "age", "city", "member").rows()
    assert rows == [(node, data.get("age"), data["city"], data["member"]) for node, data in graph.nodes(data=True)]


def test_reads_what_igraph_writes(tmp_path):
    graph = igraph.Graph.Famous("Zachary")
    graph.vs["score"] = [None, *range(33)]
    graph.write_graphml(str(tmp_path / "g.graphml"))
    tables = read_graph(tmp_path / "g.graphml")
    assert simple_edges(tables) == [(f"n{source}", f"n{target}") for source, target in graph.get_edgelist()]
    assert tables.nodes["score"].to_list() == graph.vs["score"]


def test_a_name_declared_for_two_types_is_one_column(tmp_path):
    graph = nx.Graph([("a", "b", {"weight": 1}), ("b", "c", {"weight": 0.5})])
    nx.write_graphml(graph, tmp_path / "g.graphml")
    assert read_graph(tmp_path / "g.graphml").edges["weight"].to_list() == [1, 0.5]


def test_defaults_padding_and_long_numbers(tmp_path):
    keys = """<key id="b" for="node" attr.name="ok" attr.type="boolean"><default>TRUE</default></key>
              <key id="n" for="all" attr.name="number" attr.type="long"/>"""
    body = f"""<node id="007"><data key="b"> false </data><data key="n">{"9" * 20}</data></node><node id="7"/>
               <edge source="007" target="7"><data key="n"> 3 </data></edge>"""
    tables = read(tmp_path, "g.xml", graphml(body, keys))
    assert tables.nodes.rows() == [("007", False, "9" * 20), ("7", True, None)]
    assert tables.edges.rows() == [("007", "7", 3)]


def test_edges_of_both_kinds_become_two_layers(tmp_path):
    body = '<edge source="a" target="b"/><edge source="b" target="c" directed="true"/>'
    tables = read(tmp_path, "g.graphml", graphml(body))
    assert (tables.edges["layer"].to_list(), tables.directed) == (["undirected", "directed"], ["directed"])


def test_groups_are_flattened_and_yed_labels_kept(tmp_path):
    keys = (
        '<key id="g" for="node" yfiles.type="nodegraphics"/><key id="s" for="node" attr.name="size" attr.type="int"/>'
    )
    body = """<node id="group"><graph edgedefault="undirected"><node id="in"><data key="s">1</data>
              <data key="g">
              <y:Shape><y:NodeLabel>Ada<y:LabelModel><y:Model/></y:LabelModel></y:NodeLabel></y:Shape></data>
              </node></graph><data key="s">2</data></node>"""
    tables = read(tmp_path, "g.graphml", graphml(body, keys))
    assert tables.nodes.rows() == [("group", 2, None), ("in", 1, "Ada")]
    assert tables.node_label == "label"


def test_an_attribute_with_a_taken_name_is_renamed(tmp_path):
    body = '<edge source="a" target="b"><data key="k">survey</data></edge>'
    tables = read(tmp_path, "g.graphml", graphml(body, '<key id="k" for="edge" attr.name="Source"/>'))
    assert tables.edges.row(0, named=True) == {"source": "a", "target": "b", "Source_2": "survey"}
    assert "Source_2" in tables.notes[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "iso-8859-2"])
def test_the_declared_encoding_counts_also_under_gzip(tmp_path, encoding):
    prolog = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>'
    (tmp_path / "g.GraphML.gz").write_bytes(gzip.compress(graphml('<node id="Łódź"/>', prolog=prolog).encode(encoding)))
    assert read_graph(tmp_path / "g.GraphML.gz").nodes["node"].to_list() == ["Łódź"]


def test_gexf_times(tmp_path):
    edges = """
        <edge source="a" target="b" start="2020-01-01" end="2020-02-01"/>
        <edge source="b" target="c" weight="3">
            <spells><spell timestamp="2021.0"/><spell timestamp="2022"/></spells></edge>
        <edge source="c" target="a" start="2000" end="2010"><attvalues>
            <attvalue for="weight" value="5" start="2001" end="2002"/>
            <attvalue for="weight" value="6" start="2002" end="Infinity"/>
        </attvalues></edge>
        <edge source="a" target="a" intervals="&lt;[1990, 1991]; [1995, 1996]&gt;"/>"""
    tables = read(tmp_path, "g.gexf", gexf('<node id="a" start="1990"/><node id="b"/><node id="c"/>', edges))
    assert tables.edges.select("source", "time", "end_time", "weight").rows() == [
        ("a", "2020-01-01", "2020-02-01", 1),
        ("b", "2021", None, 3),
        ("b", "2022", None, 3),
        ("c", "2001", "2002", 5),
        ("c", "2002", None, 6),
        ("a", "1990", "1991", 1),
        ("a", "1995", "1996", 1),
    ]
    assert (tables.node_time, tables.nodes["start"].to_list()) == ("start", ["1990", None, None])


def test_gexf_kinds_lists_and_hierarchy(tmp_path):
    declared = '<attributes class="node"><attribute id="0" title="tags" type="liststring"/></attributes>'
    tagged = '<node id="{}"><attvalues><attvalue for="0" value="{}"/></attvalues>{}</node>'
    nodes = tagged.format("a", "x|y", f"<nodes>{tagged.format('b', '[y, &apos;z, w&apos;]', '')}</nodes>")
    edges = '<edge source="a" target="b" kind="mail"/><edge source="a" target="b" kind="lunch" type="undirected"/>'
    tables = read(tmp_path, "g.gexf", gexf(nodes, edges, declared))
    assert tables.nodes.select("node", "parent", "tags").rows() == [("a", None, ["x", "y"]), ("b", "a", ["y", "z, w"])]
    assert (tables.edges["layer"].to_list(), tables.directed) == (["mail", "lunch"], ["mail"])


LAUGHS = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(12))


@pytest.mark.parametrize("root", ["graphml", "gexf"])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f'<!DOCTYPE x [<!ENTITY e0 "ha">{LAUGHS}]><ROOT>&e12;</ROOT>', "entity of its own"),
        ('<!DOCTYPE x [<!ENTITY side SYSTEM "side.txt">]><ROOT>&side;</ROOT>', "entity of its own"),
        ('<!DOCTYPE x SYSTEM "side.dtd"><ROOT>&side;</ROOT>', "entity of its own"),
        ("<ROOT>" + "<a>" * 100_000, "more than 100 deep"),
        ('<ROOT>\n<node id="a">', "line 2.*breaks off"),
        ('<ROOT>\n\n<edge source="a"/></ROOT>', "line 3.*lacks its attribute 'target'"),
        ('<ROOT><node id="a"/><node id="a"/></ROOT>', "'a' is declared twice"),
        ("<html/>", "starts with <html>"),
        ("", "breaks off"),
    ],
    ids=lambda value: value[:25],
)
def test_bad_xml_is_refused(tmp_path, root, text, message):
    with pytest.raises(PlexmineError, match=message):
        read(tmp_path, f"g.{root}", text.replace("ROOT", root))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (graphml("<hyperedge/>"), "hyperedge"),
        (graphml("</graph><graph>"), "second graph"),
        (graphml('<node id="a"><data key="k">1,5</data></node>', '<key id="k" attr.type="double"/>'), "'1,5'"),
    ],
)
def test_graphml_that_is_no_network_is_refused(tmp_path, text, message):
    with pytest.raises(PlexmineError, match=message):
        read(tmp_path, "g.graphml", text)
