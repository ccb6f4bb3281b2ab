import pandas as pd
import polars as pl
import pytest

import plexmine as pm

pytestmark = pytest.mark.notebooks


@pytest.fixture
def shell(demo, tmp_path, monkeypatch):
    from IPython.core.interactiveshell import InteractiveShell

    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.chdir(tmp_path)
    shell = InteractiveShell.instance()
    shell.push({"pm": pm, "graph": demo})
    shell.run_line_magic("load_ext", "plexmine")
    yield shell
    shell.restore_sys_module_state()
    InteractiveShell.clear_instance()


def run(shell, cell):
    outcome = shell.run_cell(cell)
    outcome.raise_error()
    return outcome.result


def test_the_magic_runs_on_the_only_graph_or_an_expression(shell, demo):
    assert run(shell, "%%plexmine\nFROM degree()").equals(pm.degree(demo).table)
    first_line = """%%plexmine graph.view(**{"node_filter": "office = 'Berlin'"})"""
    assert run(shell, f"{first_line}\nSELECT DISTINCT office FROM nodes").item() == "Berlin"


@pytest.mark.parametrize("source", ["my firm.duckdb", '"my firm.duckdb"', "path", "graph.db"])
def test_the_magic_runs_on_a_file_and_assigns_its_rows(shell, source):
    for name in ("my firm.duckdb", "graph.db"):
        pm.load(name, edges="SELECT 1 AS source, 2 AS target")
    shell.push({"path": "my firm.duckdb"})
    assert run(shell, f"%%plexmine found = {source}\nSELECT count(*) FROM nodes") is None
    assert shell.user_ns["found"].item() == 2


def test_frames_and_results_are_tables_but_never_hide_the_networks(shell, demo):
    frames = {
        "query": pl.DataFrame({"node": ["p001", "p002"], "pay": [1, 2]}),
        "Bonus": pd.DataFrame({"node": ["p002"], "bonus": [5]}),
        "lazy": pl.LazyFrame({"node": ["p002"]}),
        "degree": pm.degree(demo),
        "nodes": pl.DataFrame({"node": ["nobody"]}),
    }
    shell.push(frames)
    joins = " ".join(f"JOIN {name} USING (node)" for name in [*frames, "degree() AS again"][1:])
    rows = run(shell, f"%%plexmine\nSELECT node, pay + bonus, degree.degree = again.degree FROM query {joins}").rows()
    assert rows == [("p002", 7, True)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "several graphs: graph, work"),
        ("grph", "Did you mean 'graph'"),
        ("pm", "is a module"),
        ("a.duckdb", "exist"),
    ],
)
def test_an_unclear_graph_is_refused(shell, demo, line, message):
    shell.push({"work": demo.view(layers=["work"])})
    with pytest.raises(pm.PlexmineError, match=message):
        run(shell, f"%%plexmine {line}\nFROM nodes")


def test_notes_are_shown(shell, capsys):
    pm.load("arcs.duckdb", edges="SELECT 1 AS source, 2 AS target", directed=True)
    run(shell, "%%plexmine arcs.duckdb\nFROM clustering()")
    assert "Note: Direction was ignored." in capsys.readouterr().err


def test_a_mistake_shows_the_users_line_and_the_message_alone(shell, capsys):
    shell.run_cell("x = 1\ngraph.view(layers=['wrok'])")
    line, message = capsys.readouterr().out.splitlines()
    assert line == "line 2: graph.view(layers=['wrok'])"
    assert message.startswith("PlexmineError: There is no layer 'wrok'. Did you mean 'work'?")


@pytest.mark.parametrize("use_jedi", [True, False])
def test_tab_offers_analyses_options_and_parts(shell, use_jedi):
    from IPython.core.completer import provisionalcompleter

    run(shell, "found = pm.comodo(graph, k=1)")
    shell.Completer.use_jedi = use_jedi
    wanted = {
        "pm.pager": "pagerank",
        "pm.comodo(graph, min_s": "min_size=",
        "graph.view(sl": "slices=",
        'found["m': "members",
        "graph.no": "nodes",
    }
    for typed, name in wanted.items():
        with provisionalcompleter():
            assert name in [each.text.lstrip(".") for each in shell.Completer.completions(typed, len(typed))]
    with provisionalcompleter():
        offered = {each.text.lstrip(".") for each in shell.Completer.completions("graph.", 6)}
    assert "view" in offered
    assert not offered & {"pinned", "scope", "note_omissions", "cached"}
