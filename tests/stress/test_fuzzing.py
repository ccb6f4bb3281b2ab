"""Damaged input is read or refused in words. PLEXMINE_FUZZING multiplies the number of tries."""

import os
from contextlib import contextmanager

import pytest

import plexmine as pm
from plexmine.formats.graph_files import read_graph
from tests.contract.networks import firm
from tests.stress.mutations import mutations

pytestmark = [pytest.mark.stress, pytest.mark.filterwarnings("error")]

TIMES = int(os.environ.get("PLEXMINE_FUZZING", 1))

GRAPHS = {
    "a.gml": 'graph [\n directed 1\n node [ id 1 label "a" age 3 graphics [ x 1.5 ] ]\n node [ id 2 label "b" ]\n'
    " edge [ source 1 target 2 value 0.5 ]\n edge [ source 2 target 1 ]\n]\n",
    "a.net": '*Network n\n*Vertices 3\n1 "a b" 0.1 0.2\n2 c\n*Arcs :1 "r"\n1 2 0.5\n*Edgeslist\n1 2 3\n'
    "*Matrix\n0 1 0\n0 0 2\n1 0 0\n",
    "a.mtx": "%%MatrixMarket matrix coordinate real symmetric\n% c\n3 3 2\n2 1 0.5\n3 2 1\n",
    "a.mpx": "#TYPE\nmultiplex\n#LAYERS\nx,DIRECTED\ny,UNDIRECTED\n#ACTOR ATTRIBUTES\nage,NUMERIC\n"
    "#NODE ATTRIBUTES\nx,role,STRING\n#EDGE ATTRIBUTES\nx,weight,NUMERIC\n#ACTORS\na,3\nb,NA\n#VERTICES\na,x,boss\n"
    "#EDGES\na,b,x,2\nb,c,y\n",
    "a_multiplex.edges": "1 1 2 1\n1 2 3 0.5\n2 1 3 1\n",
    "a.graphml": '<graphml>\n<key id="k" for="node" attr.name="age" attr.type="int"><default>1</default></key>\n'
    '<key id="w" for="edge" attr.name="weight" attr.type="double"/>\n<graph edgedefault="directed">\n'
    '<node id="a"><data key="k">3</data></node>\n<node id="b"/>\n'
    '<edge source="a" target="b"><data key="w">2</data></edge>\n</graph>\n</graphml>\n',
    "a.gexf": '<gexf version="1.3">\n<graph mode="dynamic" timeformat="date">\n<attributes class="node">\n'
    '<attribute id="0" title="tags" type="liststring"/>\n<attribute id="1" title="age" type="integer"/>\n'
    '</attributes>\n<nodes>\n<node id="a" start="2020-01-01"><attvalues><attvalue for="0" value="[x, y]"/>'
    '<attvalue for="1" value="3"/></attvalues></node>\n<node id="b"/>\n</nodes>\n<edges>\n'
    '<edge source="a" target="b" weight="2"><spells><spell start="2020-02-01" end="2020-03-01"/></spells></edge>\n'
    "</edges>\n</graph>\n</gexf>\n",
}
TABLES = {
    "a.csv": ("edges", '# note\nsource,target,weight,time,kind\na,b,1.5,2020-01-31 14:00,"x, y"\nb,c,2,2020-02-01,z\n'),
    "a.txt": ("edges", "% note\n1 2 0.5 1600000000\n2 3 1 1600000100\n3 1 2 1600000200\n"),
    "a.edgelist": ("edges", "a b {'weight': 2, 'kind': 'x'}\nb c {'weight': 1}\n"),
    "a.jsonl": ("edges", '{"source": "a", "target": "b", "tags": ["x"]}\n{"source": "b", "target": "c", "n": 1}\n'),
    "a.json": ("tags", '{"a": ["x", "y"],\n "b": [1, 2]}\n'),
    "a.arff": (
        "nodes",
        "@relation r\n@attribute age numeric\n@attribute 'a b' {x,y}\n@attribute day date \"yyyy-MM-dd\"\n"
        "@data\n1,x,2020-01-01\n?,'y',?\n{0 2, 1 y}\n",
    ),
}
QUERIES = [
    "SELECT node, d.degree FROM degree(mode := 'in', layers := ['work']) AS d JOIN nodes USING (node) -- é\nLIMIT 3",
    'WITH a AS (FROM degree(since := (SELECT min(time) FROM edges))) /* degree() */ FROM a, "components"() c;'
    " FROM layers",
]
TEXT_OPTIONS = {
    "rules": (
        lambda graph, text: pm.link_rules(graph, rules=text, k=1),
        "1: same team implies work; 2.5: advice(A, B) and work(B, C) and not work(A, C) implies work(A, C)",
    ),
    "initiator": (lambda _, text: pm.kronecker(initiator=text, power=1).table, "0.9 0.6; 0.6 0.1"),
    "since": (lambda graph, text: graph.view(since=text).edges(), "2020-03-31 14:00+02"),
    "node_filter": (lambda graph, text: graph.view(node_filter=text).edges(), "age > 30 AND team IN ('red', 'blue')"),
    "hypotheses": (
        lambda graph, text: pm.compare_hypotheses(graph, hypotheses={"h": text}),
        "1 / (1 + abs(source.age - target.age))",
    ),
}


@pytest.fixture(scope="module")
def graph():
    edges, nodes = firm()
    return pm.load(":memory:", edges=edges, nodes=nodes)


@contextmanager
def read_or_refused(text, refusals):
    try:
        yield
    except pm.PlexmineError as error:
        refusals.append(str(error))
    except Exception as error:
        error.add_note(f"The input was {text[:1500]!r}")
        raise


@pytest.mark.parametrize("name", [*GRAPHS, *TABLES])
def test_damaged_files(name, tmp_path):
    role, sample = TABLES.get(name) or ("edges", GRAPHS[name])
    path, refusals = tmp_path / name, []
    texts = [sample, *mutations(sample, (300 if name in GRAPHS else 30) * TIMES)]
    for place, text in enumerate(texts):
        path.write_text(text, "utf-8")
        with read_or_refused(text, refusals):
            # Loading takes far longer than parsing, so most graphs are only parsed.
            read_graph(path) if name in GRAPHS and place % 20 else pm.load(":memory:", **{role: path})
        assert place or not refusals
    assert 0 < len(refusals) < len(texts) - 1


@pytest.mark.parametrize("query", QUERIES)
def test_damaged_queries(query, graph):
    refusals = []
    assert graph.sql(query).height
    for text in mutations(query, 150 * TIMES):
        with read_or_refused(text, refusals):
            graph.sql(text)
    assert refusals


@pytest.mark.parametrize("option", TEXT_OPTIONS)
def test_damaged_options(option, graph):
    (call, sample), refusals = TEXT_OPTIONS[option], []
    call(graph, sample)
    for text in mutations(sample, 60 * TIMES):
        with read_or_refused(text, refusals):
            call(graph, text)
    assert refusals
