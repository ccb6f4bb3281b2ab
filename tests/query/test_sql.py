import duckdb
import polars as pl
import pytest

import plexmine as pm
from plexmine.query import run
from plexmine.quoting import literal


@pytest.mark.parametrize(
    "query",
    [
        "FROM degree()",
        "SELECT degree.node, degree.degree FROM degree() ORDER BY degree DESC, node",
        "SELECT data.* FROM DEGREE( mode := 'all' ) data",
        "SELECT é.* FROM /* degree( ü */ \"degree\"(mode => 'all', layers = NULL) AS é; -- pagerank(",
        "WITH degree(node, degree) AS (FROM degree()) FROM degree",
        "SELECT node, degree FROM nodes JOIN degree() USING (node) WHERE 'FROM comodo(' <> '' ORDER BY 2 DESC, 1",
        "SELECT d.* FROM nodes n, degree() d WHERE n.node = d.node ORDER BY 2 DESC, 1",
        "SELECT node, degree FROM (degree() JOIN nodes USING (node)) ORDER BY 2 DESC, 1",
        "FROM degree(layers := (SELECT list(layer) FROM layers), hops := (SELECT least(max(degree), 1) FROM degree()))",
        "CREATE TEMP TABLE d AS FROM degree(); FROM d",
    ],
)
def test_a_call_can_stand_wherever_a_table_can(demo, query):
    assert demo.sql(query).equals(pm.degree(demo).table)


def test_the_rest_of_the_query_keeps_its_column_names(demo):
    names = demo.sql("SELECT len(node), degree % 2, node[1:2] FROM degree() LIMIT 1").columns
    assert names == duckdb.sql("SELECT len(node), degree % 2, node[1:2] FROM (SELECT 'a' node, 1 degree)").columns


def test_parts_and_two_calls_of_one_analysis(demo):
    rows = demo.sql("""
        SELECT rank, size, count(*) AS members
        FROM comodo(k := 2) JOIN comodo(k := 2, part := 'members') m USING (rank) GROUP BY ALL""")
    assert rows["size"].to_list() == rows["members"].to_list()
    assert demo.sql("SELECT complete FROM comodo(part := 'summary')").item() is True


def test_selectors_are_a_struct_or_a_map(demo):
    expected = pm.comodo(demo, attributes=[], selectors={"young": "age < 30"}).table
    for selectors in ("{'young': 'age < 30'}", "MAP {'young': 'age < 30'}"):
        assert demo.sql(f"FROM comodo(attributes := [], selectors := {selectors})").equals(expected)


def test_a_view_applies_to_tables_and_calls(demo):
    view = demo.view(layers=["chat"], node_filter="office = 'Berlin'")
    counts = view.sql("SELECT (SELECT count(*) FROM nodes), (SELECT count(*) FROM edges), count(*) FROM layers")
    assert counts.row(0) == (view.node_count, view.edges().height, 1)
    assert view.sql("FROM degree(since := DATE '2022-01-01')").equals(pm.degree(view.view(since=2022)).table)


def test_frames_are_tables_and_sums_are_integers(demo):
    total = demo.sql("SELECT sum(age) FROM nodes JOIN mine USING (node)", mine=pl.DataFrame({"node": ["p001"]}))
    assert (total.item(), total.dtypes) == (demo.nodes()["age"][0], [pl.Int64])


@pytest.mark.parametrize("view", [{}, {"node_filter": "age < 30"}])
def test_both_ends_of_edges_can_be_read_in_one_query(demo_file, view):
    graph, query = pm.open(demo_file).view(**view), "SELECT source FROM edges UNION ALL SELECT target FROM edges"
    expected = sorted([*graph.edges()["source"], *graph.edges()["target"]])
    assert sorted(graph.sql(query)["source"]) == expected
    if not view:
        with duckdb.connect(demo_file, read_only=True) as bare:
            assert sorted(bare.sql(query).pl()["source"]) == expected


def test_users_keep_tables_of_their_own_and_a_failure_keeps_none(demo_file):
    graph = pm.open(demo_file)
    graph.sql("CREATE TABLE top AS FROM degree() JOIN nodes USING (node) LIMIT 3")
    with pytest.raises(pm.PlexmineError, match="nothing"):
        graph.sql("DELETE FROM top; FROM nothing")
    assert pm.open(demo_file).sql("FROM top").height == 3


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("", "empty"),
        ("SELEC 1", "syntax error"),
        ("SELECT agee FROM nodes", "agee"),
        ("FROM degree(3)", "by name"),
        ("FROM degree(mode := 'in'", "never closed"),
        ("FROM degree(mode := 'in', mode := 'out')", "twice"),
        ("FROM degree(mod := 'in')", "Did you mean 'mode'"),
        ("FROM degree(part := 'members')", "no part 'members'"),
        ("CREATE VIEW kept AS FROM degree()", "CREATE TABLE"),
        ("DELETE FROM store.nodes", "not the network's"),
        ('UPDATE "store".edges SET source_key = -1', "not the network's"),
        ("DROP VIEW IF EXISTS edges", "not the network's"),
        ("DROP SCHEMA results CASCADE", "not the network's"),
        ("FROM pagerank", "FROM pagerank[(][)]"),
        ("FROM pagrank()", "Did you mean 'pagerank'"),
        ("FROM degree(layers := unnest([]))", "one value"),
    ],
)
def test_mistakes_are_named(demo, query, message):
    with pytest.raises(pm.PlexmineError, match=message):
        demo.sql(query)


def test_the_difference_of_two_times_comes_as_text(demo):
    rows = demo.sql("SELECT i, to_days(i::INT) AS span, [to_hours(i)] AS span FROM range(3) t(i) ORDER BY i DESC -- x")
    assert rows.row(0) == (2, "2 days", "['02:00:00']")


@pytest.mark.parametrize("view", [{"slices": "year"}, {"layers": ["chat", "work"], "since": 2024}, {"since": 2030}])
def test_layers_counts_what_the_view_keeps(demo, view):
    graph = demo.view(**view)
    layers = graph.sql("FROM layers")
    assert layers["layer"].to_list() == [layer.name for layer in graph.layers]
    for row in layers.rows(named=True):
        edges = graph.edges().filter(layer=row["layer"])
        pairs = [frozenset(pair) for pair in edges.select("source", "target").rows()]
        assert (row["edges"], row["repeats"]) == (len(pairs), len(pairs) - len(set(pairs)))
        assert (row["nodes"], row["last_time"]) == (len(set().union(*pairs)), edges["time"].max())


def test_a_view_that_keeps_everything_has_the_layers_of_the_file(demo):
    assert demo.view(node_filter="true").sql("FROM layers").equals(demo.sql("FROM layers"))


def test_set_and_attach_end_with_the_call(demo_file, tmp_path):
    graph = pm.open(demo_file)
    nodes = graph.nodes()
    setup = f"SET default_order = 'DESC'; SET memory_limit = '1GB'; ATTACH {literal(tmp_path / 'mine.db')}"
    for _ in range(2):
        assert graph.sql(f"{setup}; FROM range(3) ORDER BY 1")["range"].to_list() == [2, 1, 0]
    assert graph.nodes().equals(nodes)


def test_copy_replaces_neither_a_database_nor_an_input(tmp_path):
    ties, file, other = tmp_path / "Ann's ties.csv", tmp_path / "firm.duckdb", tmp_path / "other.csv"
    ties.write_text("source,target\na,b\n")
    other.write_text("old")
    graph = pm.load(file, edges=ties)
    for path, message in [(ties, "loaded from"), (file, "is a database")]:
        with pytest.raises(pm.PlexmineError, match=message):
            graph.sql(f"COPY nodes TO {literal(path)} (FORMAT csv)")
    graph.sql(f"COPY (FROM degree()) TO {literal(other)}")
    assert (ties.read_text(), other.read_text()) == ("source,target\na,b\n", "node,degree\na,1\nb,1\n")


def test_a_macro_keeps_attributes_that_are_named_like_its_parameters(tmp_path):
    nodes = pl.DataFrame({"node": ["a", "b"], "since": "birth", "weights": "heavy"})
    pm.load(tmp_path / "pair.duckdb", edges="SELECT 'a' AS source, 'b' AS target", nodes=nodes)
    with duckdb.connect(tmp_path / "pair.duckdb", read_only=True) as bare:
        assert bare.sql("FROM edge_records()").fetchall() == [("a", "b", ["since = birth", "weights = heavy"])]


def test_equal_calls_run_once(demo, monkeypatch):
    asked, usual = [], run.table_by_name
    monkeypatch.setattr(run, "table_by_name", lambda *given: asked.append(given[2]) or usual(*given))
    rows = demo.sql("""
        SELECT count(*) FILTER (a.degree = b.degree), count(*) FILTER (a.degree = c.degree)
        FROM degree(since := 2022) a JOIN degree(since := 2020 + 2) b USING (node) JOIN degree() c USING (node)""")
    assert asked == [{}, {"since": 2022}]
    assert rows[0, 0] == demo.node_count > rows[0, 1]


def test_the_syntax_is_checked_before_an_analysis_runs(demo, monkeypatch):
    monkeypatch.delattr(run, "table_by_name")
    with pytest.raises(pm.PlexmineError, match="syntax error"):
        demo.sql("FROM betweenness() ORDER BY BY")
