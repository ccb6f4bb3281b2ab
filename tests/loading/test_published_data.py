"""The commands of docs/datasets.md give the counts that the sets' publishers and plain counting give."""

import pytest

import plexmine as pm
from tests.support.pages import DATA_SETS, data_set_loads, table_rows

SIZES = {
    name.strip("`"): [int(size.replace(",", "")) for size in sizes] for name, _, *sizes, _ in table_rows(DATA_SETS)
}


def tags(column="tags"):
    return f"SELECT count(DISTINCT tag) FROM (SELECT unnest({column}) AS tag FROM nodes)"


def sizes_by(column):
    return f'SELECT list(n ORDER BY n DESC) FROM (SELECT count(*) AS n FROM nodes GROUP BY "{column}")'


def kinds(column):
    return f'SELECT count(DISTINCT "{column}") FROM nodes'


LOOPS = "SELECT sum(loops) FROM layers"
LINKED = "SELECT count(*) FROM (SELECT source FROM edges UNION SELECT target FROM edges)"
PAIRS = "SELECT sum(edges - repeats) FROM layers"
LAYERS = "SELECT list(edges ORDER BY edges DESC) FROM layers"
ARCS = "SELECT bool_and(directed) FROM layers"
FACTS = {
    "lastfm": {tags(): 9749, ARCS: False},
    "listening": {sizes_by("kind"): [17_632, 1892], "SELECT count(name) FROM nodes": 17_632},
    "cora": {kinds("column_1435"): 7, ARCS: True, "SELECT count(*) FROM edges WHERE target = '35'": 166},
    "ego": {tags("circles"): 193},
    "twitch": {tags(): 2545, "SELECT count(mature) FROM nodes": 7126},
    "pages": {tags(): 4714, LOOPS: 179, kinds("page_type"): 4},
    "asia": {kinds("target"): 18},
    "caltech": {kinds("gender"): 2},
    "polblogs": {sizes_by("value"): [758, 732], LOOPS: 3, "SELECT repeats FROM layers": 65, ARCS: True},
    "karate": {sizes_by("club"): [18, 16]},
    "dolphins": {sizes_by("gt"): [42, 20]},
    "polbooks": {sizes_by("value"): [49, 43, 13]},
    "lazega": {LAYERS: [855, 756, 612], LOOPS: 4},
    "aucs": {LAYERS: [194, 193, 124, 88, 21], 'SELECT max(len("group")) FROM nodes': 2},
    "air": {LINKED: 417, "SELECT count(*) FROM layers": 37},
    "drosophila": {LOOPS: 238, "SELECT [max(edges), min(edges), count(*)] FROM layers": [24_094, 7, 7]},
    "hepth": {
        LINKED: 27_770,
        LOOPS: 39,
        "SELECT count(*) - count(date) FROM nodes": 110,
        "SELECT count(*) FROM edges JOIN nodes ON node = source WHERE time > month": 943,
    },
    "college": {PAIRS: 20_296, "SELECT year(first_time) FROM layers": 2004},
    "bitcoin": {"SELECT count(*) FROM edges WHERE weight < 0": 3563},
    "school": {PAIRS: 8317, kinds("class"): 11},
    "routers": {LOOPS: 1323},
    "movielens": {sizes_by("kind"): [1682, 943], tags(): 19, "SELECT count(occupation) FROM nodes": 943},
    "wikispeedia": {tags(): 129},
    "credit": {sizes_by("class"): [700, 300]},
    "titanic": {"SELECT Name FROM nodes WHERE node = '1'": "Braund, Mr. Owen Harris"},
    "adult": {sizes_by("income"): [32_561 - 7841, 7841], "SELECT count(*) FROM nodes WHERE workclass = '?'": 0},
    "dblp": {tags("authors"): 3319, kinds("venue"): 5},
    "toronto": {"SELECT count(DISTINCT trajID) FROM edges": 6057, sizes_by("kind"): [1395, 29]},
    "edinburgh": {"SELECT count(DISTINCT trajID) FROM edges": 5028, sizes_by("kind"): [1454, 28]},
    "games": {kinds("player"): 11_485},
}


def test_the_page_gives_each_set_a_command_and_counts():
    assert data_set_loads().keys() == SIZES.keys() == FACTS.keys()


@pytest.mark.parametrize("name", FACTS)
def test_the_documented_command(data, cli, tmp_path, monkeypatch, name):
    monkeypatch.chdir(data)
    for arguments in data_set_loads()[name]:
        outcome = cli("load", tmp_path / "net.duckdb", *arguments)
        assert outcome.status == 0, outcome.stderr
    graph = pm.open(tmp_path / "net.duckdb")
    assert [graph.node_count, sum(layer.edges for layer in graph.layers)] == SIZES[name]
    found = graph.sql(f"SELECT {', '.join(f'({query}) AS fact{n}' for n, query in enumerate(FACTS[name]))}").row(0)
    assert dict(zip(FACTS[name], found, strict=True)) == FACTS[name]


@pytest.mark.parametrize(
    ("file", "rows", "columns", "missing"),
    [("weather.numeric", 14, 5, 0), ("labor", 57, 17, 326), ("airline", 144, 2, 0)],
)
def test_weka_samples(data, file, rows, columns, missing):
    nodes = pm.load(":memory:", nodes=data / f"formats/arff/{file}.arff").nodes().drop("node")
    assert (*nodes.shape, sum(nodes.null_count().row(0))) == (rows, columns, missing)
