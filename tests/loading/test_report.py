"""Bad rows, and the account of every row."""

import pytest

import plexmine as pm
from plexmine import PlexmineError

ABOVE = '# a comment\nsource,target,weight,time,end_time,note\na,b,1,2020-01-01,,"two\nlines"\n\n,,,,,\n'
BAD_EDGES = {
    "c,,1,2020-01-01,,": "the edge from 'c' has no target",
    " ,d,1,2020-01-01,,": "the edge to 'd' has no source",
    "c,d,heavy,2020-01-01,,": "the weight 'heavy'",
    "c,d,inf,2020-01-01,,": "the weight 'inf'",
    "c,d,,2020-01-01,,": "the weight is missing",
    "c,d,1,2020-02-30,,": "the time '2020-02-30'",
    "c,d,1,2020-01-01,2019-01-01,": "the end_time '2019-01-01' lies before",
    "c,d": "'c,d' has 2 cells",
    "c,d,1,2020-01-01,,,x": "'c,d,1,2020-01-01,,,x' has 7 cells",
}


@pytest.mark.parametrize("row", BAD_EDGES)
def test_a_bad_row_is_named_and_nothing_is_stored(load, tmp_path, row):
    with pytest.raises(PlexmineError, match=rf"edges\.csv, line 7: {BAD_EDGES[row]}.*--skip-bad-rows"):
        load(f"{ABOVE}{row}\nb,e,2,2020-01-02,,\n", tmp_path / "g.duckdb")
    assert [path.name for path in tmp_path.iterdir()] == ["edges.csv"]


def test_skipping_stores_the_rest_and_lists_each_bad_row(load):
    graph = load(ABOVE + "".join(f"{row}\nb,e,2,2020-01-02,,\n" for row in BAD_EDGES), skip_bad_rows=True)
    report, count = graph.load_report, len(BAD_EDGES)
    assert graph.node_ids.to_list() == ["a", "b", "e"]
    assert (report["edges"].read, report["edges"].stored, report["edges"].skipped) == (2 * count + 1, count + 1, count)
    problems = {int(row.place.split()[-1]): row.problem for row in report.bad_rows}
    assert all(problems[7 + 2 * index].startswith(start) for index, start in enumerate(BAD_EDGES.values()))


def test_a_line_is_found_in_a_file_that_is_read_in_parallel(load):
    rows = "".join(f"{n},{'x' * 150}\n" for n in range(130_000))
    report = load(f"source,target\n{rows}a,\nragged\n{rows}b,\n", skip_bad_rows=True).load_report
    assert sorted(int(row.place.split()[-1]) for row in report.bad_rows) == [130_002, 130_003, 260_004]


def test_a_repeated_node_id(load):
    nodes = "node,age\na,1\nb,2\n a ,3\n,4\n"
    with pytest.raises(PlexmineError, match="line 4: the node 'a' already has a row"):
        load(nodes="node,age\na,1\nb,2\na,3\n")
    graph = load(nodes=nodes, skip_bad_rows=True)
    assert graph.nodes().rows() == [("a", 1), ("b", 2)]
    assert sorted(row.place[-1] for row in graph.load_report.bad_rows) == ["4", "5"]


def test_the_report_names_what_was_used(load):
    edges = "from,to,year\na,b,2020\nb,a,2021\nc,c,2021\n"
    report = load(edges, nodes="id,age\na,1\nz,\n", tags="node,tag\na,x\na,x\n").load_report
    assert report["edges"].columns == {"source": "from", "target": "to", "time": "year"}
    assert (report["tags"].stored, report["tags"].merged) == (1, 1)
    assert (report.only_in_edges, report.only_in_nodes) == ((2, ("b", "c")), (1, ("z",)))
    for text in ("time unit: year", "undirected, unweighted, timed; 3 edges, 1 loops, 1 repeats", "age (integer)"):
        assert text in str(report)


def test_a_dry_run_reports_and_writes_nothing(cli, write, tmp_path):
    path, edges = tmp_path / "g.duckdb", write("source,target\na,b\n")
    dry = cli("load", path, "--edges", edges, "--dry-run")
    assert not path.exists()
    assert dry.stdout == cli("load", path, "--edges", edges).stdout + "This was a dry run, and nothing was written.\n"
    before = pm.open(path).contents
    assert "2 edges" in cli("load", path, "--edges", edges, "--dry-run", "--if-exists", "append").stdout
    assert pm.open(path).contents == before


def test_the_command_takes_the_options(cli, write, tmp_path):
    first, second = write("w a b 2\nx a c\n"), write("y b c 3\n")
    options = "--layer 1 --source 2 --target 3 --weight 4 --directed-layers y --skip-bad-rows --no-header"
    nodes = write("a\tG1/G2\t?\n")
    more = ["--nodes", nodes, "--node-columns", "id,group,age", "--split", "group=/", "--missing", "?"]
    outcome = cli("load", tmp_path / "g.duckdb", "--edges", first, "--edges", second, *options.split(), *more)
    assert f"Skipped {first}, line 2" in outcome.stdout
    graph = pm.open(tmp_path / "g.duckdb")
    assert [(layer.name, layer.directed) for layer in graph.layers] == [("w", False), ("y", True)]
    assert graph.nodes().row(0) == ("a", ["G1", "G2"], None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"edges": None}, "nothing to load"),
        ({"edges": "nowhere.csv"}, "does not exist"),
        ({"edges": 5}, "no table"),
        ({"weight": "wieght"}, "Did you mean 'weight'"),
        ({"weight": 9}, "has 3 columns"),
        ({"source": 1, "target": "source"}, "same column"),
        ({"directed": ["work"]}, "no layer 'work'"),
        ({"time_zone": "Europe/Berln"}, "Europe/Berlin"),
        ({"time_zone": "BST"}, "Name a place"),
        ({"time_unit": "fortnight"}, "no time_unit"),
        ({"encoding": "utf-9"}, "no encoding"),
        ({"separator": "::"}, "one character"),
        ({"node_label": "name"}, "no attribute 'name'"),
        ({"tag": "x"}, "describes tags"),
        ({"edge_columns": ["a", "b"]}, "3 columns, and 2 names"),
        ({"edges": "SELECT 1, 2; DROP TABLE store.nodes"}, "one SELECT"),
    ],
)
def test_a_mistaken_option_is_explained(load, options, message):
    with pytest.raises(PlexmineError, match=message):
        load(**{"edges": "source,target,weight\na,b,1\n", **options})
