"""What holds for every analysis and generator in the registry."""

import io
import re
from functools import cache

import duckdb
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import plexmine as pm
from benchmarks.everything.spellings import flags, sql_call
from plexmine import catalog
from plexmine.core.macros import set_based_analyses
from plexmine.core.options import options_of
from plexmine.core.relations import parameters_of, sql_file
from tests.contract.case import Refused, Together
from tests.contract.networks import ODD_NETWORKS, firm
from tests.contract.running import ANALYSES, CASES, GENERATORS, rows_or_a_reason, run, same

every_entry = pytest.mark.parametrize("name", list(catalog.entries()))
every_analysis = pytest.mark.parametrize("name", ANALYSES)
every_generator = pytest.mark.parametrize("name", GENERATORS)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    edges, nodes = firm()
    path = tmp_path_factory.mktemp("contract") / "firm.duckdb"
    pm.load(path, edges=edges, nodes=nodes, directed=["advice"])
    return path


@pytest.fixture(scope="module")
def graph(file):
    return pm.open(file)


@pytest.fixture(scope="module")
def shuffled():
    edges, nodes = (frame.sample(fraction=1, shuffle=True, seed=3) for frame in firm())
    return pm.load(":memory:", edges=edges, nodes=nodes, directed=["advice"])


@cache
def odd_network(kind):
    return ODD_NETWORKS[kind]()


@every_entry
def test_python_sql_and_command_line_agree(name, file, graph, cli):
    view, files = ({}, []) if name in GENERATORS else ({"until": "2022-10"}, [file])
    expected = run(name, graph.view(**view)).table
    assert expected.height > 0
    assert_frame_equal(graph.sql(sql_call(name, CASES[name].options | view)), expected, check_exact=True)
    output = file.with_name(f"{name}.parquet")
    outcome = cli(name.replace("_", "-"), *files, *flags(CASES[name].options | view), "--output", output)
    assert (outcome.status, outcome.stdout) == (0, ""), outcome.stderr
    assert_frame_equal(pl.read_parquet(io.BytesIO(output.read_bytes())), expected, check_exact=True)


@every_entry
def test_row_order_and_thread_count_change_nothing(name, graph, shuffled, monkeypatch):
    expected = run(name, graph)
    for threads in ("1", "3"):
        monkeypatch.setenv("PLEXMINE_THREADS", threads)
        assert same(run(name, shuffled), expected)


@every_analysis
def test_odd_networks_give_rows_or_a_reason(name, subtests):
    for kind in ODD_NETWORKS:
        with subtests.test(kind):
            rows_or_a_reason(name, odd_network(kind))


@every_entry
def test_every_option_is_described_and_has_an_effect(name, graph):
    options = options_of(getattr(pm, name))
    assert [option.name for option in options.values() if not option.help] == []
    assert CASES[name].changes.keys() == options.keys()
    graph = graph.view(**CASES[name].view)
    plain = run(name, graph)
    for option, change in CASES[name].changes.items():
        if isinstance(change, Refused):
            with pytest.raises(pm.PlexmineError, match=re.escape(change.message)):
                run(name, graph, **{option: change.value})
            continue
        value, others = (change.value, change.options) if isinstance(change, Together) else (change, {})
        before = run(name, graph, **others) if others else plain
        assert not same(run(name, graph, **others | {option: value}), before), option


@every_analysis
def test_results_can_be_saved_and_shown(name, shuffled):
    result = run(name, shuffled).save(f"saved_{name}")
    assert_frame_equal(shuffled.sql(f"FROM results.saved_{name}"), result.table)
    assert "<table" in result._repr_html_()


@every_generator
def test_a_generated_database_holds_what_a_load_of_its_tables_does(name):
    generated = getattr(pm, name)(**CASES[name].options)
    nodes, graph = generated["nodes"], generated.to_graph()
    options = {"directed": generated.directed, "node_time": "arrival" if "arrival" in nodes.columns else None}
    loaded = pm.load(":memory:", edges=generated.table, nodes=nodes, **options)
    assert_frame_equal(graph.edges(), loaded.edges())
    for table in ("store.nodes", "store.layers"):
        assert_frame_equal(graph.sql(f"FROM {table} ORDER BY 1"), loaded.sql(f"FROM {table} ORDER BY 1"))


@pytest.mark.parametrize("entry", list(set_based_analyses()), ids=lambda entry: entry.name)
def test_stored_macros_run_without_plexmine(entry, file, graph):
    parameters = parameters_of(sql_file(f"{entry.topic}/{entry.name}"))
    options = {option: value for option, value in CASES[entry.name].options.items() if option in parameters}
    for view in ({}, {"layers": ["advice", "work"], "since": "2021", "weights": "count"}):
        expected = getattr(pm, entry.name)(graph.view(**view), **options).table
        with duckdb.connect(file, read_only=True) as bare:
            assert_frame_equal(bare.sql(sql_call(entry.name, options | view)).pl(), expected)
