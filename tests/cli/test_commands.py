import json
import subprocess
import sys

import duckdb
import pytest

import plexmine as pm
from plexmine import catalog
from plexmine_cli.commands import FILE_COMMANDS


def test_help_lists_every_analysis_without_importing_one():
    script = "import sys, atexit; atexit.register(lambda: print(sorted(sys.modules))); import plexmine_cli.__main__"
    shown = subprocess.run([sys.executable, "-c", script, "--help"], capture_output=True, text=True, check=True).stdout
    assert all(f"  {name.replace('_', '-')} " in shown for name in catalog.entries())
    assert not any(f"'{heavy}'" in shown for heavy in ("duckdb", "numpy", "polars", "numba", "sqlglot", "rich"))


@pytest.mark.parametrize("command", [*FILE_COMMANDS, *catalog.entries()])
def test_every_command_has_help(cli, command):
    outcome = cli(command, "--help")
    assert outcome.status == 0
    assert "Args:" not in outcome.stdout
    assert f"Usage: plexmine {command}" in outcome.stdout


def test_the_demo_can_be_run_twice_and_replaces_nothing(cli, tmp_path):
    first = cli("demo", tmp_path / "firm.duckdb")
    assert "Synthetic" in first.stdout
    assert "department = Engineering AND office = Berlin" in first.stdout
    pm.degree(pm.open(tmp_path / "firm.duckdb")).save("mine")
    assert cli("demo", tmp_path / "firm.duckdb").stdout == first.stdout
    assert "mine" in cli("info", tmp_path / "firm.duckdb").stdout
    pm.load(tmp_path / "other.duckdb", edges="SELECT 1 AS source, 2 AS target")
    assert "another network" in cli("demo", tmp_path / "other.duckdb").stderr


def test_data_goes_to_stdout_and_the_rest_to_stderr(cli, demo_file):
    outcome = cli("comodo", demo_file, "--k", "2", "--layers", "work,advice", "--format", "json", "--save", "top")
    expected = pm.comodo(pm.open(demo_file).view(layers=["advice", "work"]), k=2).table
    assert json.loads(outcome.stdout) == expected.to_dicts()
    assert "results.top" in outcome.stderr
    assert cli("sql", demo_file, "SELECT count(*) AS n FROM results.top", "--format", "csv").stdout == "n\n2\n"
    assert cli("comodo", demo_file, "--part", "members", "--format", "csv").stdout.startswith("rank,node\n1,p")


def test_limit_cuts_what_is_written_and_not_what_is_saved(cli, demo_file):
    whole = cli("degree", demo_file, "--format", "csv").stdout.splitlines()
    assert (
        cli("degree", demo_file, "--format", "csv", "--limit", "3", "--save", "everyone").stdout.splitlines()
        == whole[:4]
    )
    assert cli("sql", demo_file, "SELECT count(*) AS n FROM results.everyone", "--format", "csv").stdout == "n\n300\n"
    assert cli("degree", demo_file, "--limit", "-1").status != 0


def test_output_replaces_a_file_but_never_a_database_or_an_input(cli, demo_file, tmp_path):
    table = tmp_path / "degree.csv"
    table.write_text("old")
    assert cli("degree", demo_file, "--output", table).status == 0
    written = table.read_text()
    assert written.startswith("node,degree\n")
    assert "an input" in cli("sql", demo_file, f"FROM '{table}' LIMIT 1", "--output", table).stderr
    assert "is a database" in cli("degree", demo_file, "--output", demo_file, "--format", "csv").stderr
    assert table.read_text() == written
    assert pm.open(demo_file).node_count == 300


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["comdo"], "Did you mean 'comodo'"),
        (["comodo", "--attributes", "ofice"], "Did you mean 'office'"),
        (["comodo", "--k", "many"], "whole number"),
        (["comodo", "--selectors", "old"], "name=value"),
        (["comodo", "--layers", "nothing", "--save", "kept"], "no layer 'nothing'"),
        (["degree", "--output", "table.docx"], "names no format"),
        (["sql", "FROM nowhere"], "nowhere"),
        (["sql", "SELECT histogram(age) FROM nodes", "--format", "json"], "Cast it to VARCHAR"),
        (["comodo", "--selectors", "age >= 50"], "name=value"),
        (["comodo", "--selectors", "a=age > 50", "--selectors", "a=age < 30"], "same name twice"),
        (["degree", "--save", ""], "need a name"),
    ],
)
def test_a_mistake_gives_a_short_message_and_changes_nothing(cli, demo_file, arguments, message):
    before = demo_file.read_bytes()
    outcome = cli(arguments[0], demo_file, *arguments[1:])
    assert (outcome.status, outcome.stdout) == (2, "")
    assert message in outcome.stderr
    assert len(outcome.stderr.splitlines()) <= 2
    assert demo_file.read_bytes() == before


def test_other_files_are_not_taken_for_databases(cli, tmp_path):
    (tmp_path / "edges.csv").write_text("source,target\na,b\n")
    with duckdb.connect(tmp_path / "other.duckdb") as other:
        other.execute("CREATE TABLE edges AS SELECT 1 AS source")
    for name in ("edges.csv", "other.duckdb"):
        before = (tmp_path / name).read_bytes()
        assert "not a plexmine database" in cli("comodo", tmp_path / name, "--save", "kept").stderr
        assert (tmp_path / name).read_bytes() == before
    assert "does not exist" in cli("info", tmp_path / "missing.duckdb").stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["edges.csv", "other.duckdb"]


def test_output_never_replaces_a_file_that_the_network_was_loaded_from(cli, tmp_path):
    ties, file = tmp_path / "ties.csv", tmp_path / "firm.duckdb"
    ties.write_text("source,target\na,b\n")
    pm.load(file, edges=ties)
    assert "loaded from" in cli("degree", file, "--output", ties).stderr
    assert "loaded from" in cli("sql", file, "FROM nodes", "--output", ties).stderr
    assert ties.read_text() == "source,target\na,b\n"


def test_sql_shows_the_columns_that_were_asked_for(cli, demo_file):
    shown = cli("sql", demo_file, "SELECT '東京' AS description, 'b' AS predicate, 12 AS n").stdout
    assert shown.splitlines() == ["description predicate  n", "─" * 24, "東京        b         12"]


def test_a_list_may_have_one_item_a_line(cli, demo_file):
    assert cli("degree", demo_file, "--around", "p001\r\np002\n") == cli("degree", demo_file, "--around", "p001,p002")


def test_arguments_that_cannot_be_meant_are_refused(cli, demo_file):
    assert "is not UTF-8" in cli("degree", demo_file, "--around", "J\udcf6rg").stderr
    assert "around names" in cli("degree", demo_file, "--hops", "2").stderr
