"""One file, and several processes, threads and users."""

import shutil
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import duckdb
import pytest

import plexmine as pm
from plexmine.formats.drafts import draft_beside
from plexmine.store import attachment
from tests.support import writers
from tests.support.graphs import graph_of, scores


@pytest.fixture
def path(tmp_path):
    graph_of([("a", "b"), ("b", "c")], path=tmp_path / "net.duckdb")
    return tmp_path / "net.duckdb"


def test_an_open_graph_sees_what_the_command_line_loads_and_saves(path, tmp_path):
    graph = pm.open(path)
    assert scores(pm.degree(graph))["c"] == 1
    (tmp_path / "more.csv").write_text("source,target\nc,d\n")
    for command in (["load", "--edges", tmp_path / "more.csv", "--if-exists", "append"], ["degree", "--save", "d"]):
        subprocess.run([sys.executable, "-m", "plexmine_cli", command[0], path, *command[1:]], check=True)
    assert scores(pm.degree(graph)) == scores(graph.result("d")) == {"a": 1, "b": 2, "c": 2, "d": 1}


def test_an_open_graph_sees_a_new_file_at_its_path(path):
    graph = pm.open(path)
    for name in "xyz":
        assert graph.node_ids.len() in (2, 3)
        path.unlink()
        graph_of([("a", name)], path=path)
        assert graph.node_ids.to_list() == ["a", name]


def test_writers_take_turns(path):
    with ExitStack() as stack:
        pipes = [stack.enter_context(writers.started(writers.append, path, name))[1] for name in ("one", "two")]
        assert [pipe.recv() for pipe in pipes] == [None, None]
    assert {layer.name: layer.edges for layer in pm.open(path).layers} == {"default": 2, "one": 40_000, "two": 40_000}


def test_of_two_that_create_a_file_one_succeeds(tmp_path):
    with ExitStack() as stack:
        pipes = [stack.enter_context(writers.started(writers.create, tmp_path / "new.duckdb"))[1] for _ in range(2)]
        assert sorted(pipe.recv() is None for pipe in pipes) == [False, True]
    assert pm.open(tmp_path / "new.duckdb").edges().height == 40_000


def test_a_file_that_another_program_holds_gets_a_message(path, monkeypatch):
    monkeypatch.setattr(attachment, "LOCK_WAIT_SECONDS", 0.1)
    hold = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    with subprocess.Popen([sys.executable, "-c", hold, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with pytest.raises(pm.PlexmineError, match="in use by another program"):
            pm.open(path)
    assert pm.open(path).edges().height == 2


def test_a_connection_of_the_same_process_is_waited_for(path):
    graph, connection = pm.open(path), duckdb.connect(path)
    threading.Timer(0.1, connection.close).start()
    assert pm.degree(graph).save("d").table.equals(graph.result("d").table)


@pytest.mark.parametrize("in_memory", [False, True])
def test_threads_share_a_graph(path, in_memory):
    graph = graph_of([("a", "b"), ("b", "c")]) if in_memory else pm.open(path)

    def work(number):
        own = graph if number % 2 or in_memory else pm.open(path)
        return scores(pm.degree(own).save(f"run_{number}"))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(12))) == [{"a": 1, "b": 2, "c": 1}] * 12
    assert graph.runs().height == 12


def test_a_draft_in_use_is_not_swept(tmp_path):
    with draft_beside(tmp_path / "a") as first:
        first.write_text("half")
        with draft_beside(tmp_path / "b"):
            assert first.read_text() == "half"


@pytest.mark.parametrize(("file_mode", "folder_mode"), [(0o444, 0o777), (0o666, 0o555), (0o444, 0o555)])
def test_read_only_files_and_folders_are_read_and_not_written(path, file_mode, folder_mode):
    # Not under tmp_path, which only its owner may enter.
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copy(path, folder))
        copy.chmod(file_mode)
        Path(folder).chmod(folder_mode)
        assert writers.outcome(writers.count_nodes, copy, unprivileged=True) == 3
        for write in (writers.save, writers.migrate):
            assert "is read-only" in writers.outcome(write, copy, unprivileged=True)
        assert copy.read_bytes() == path.read_bytes()


def test_what_sql_leaves_behind_reaches_no_later_graph(path):
    pm.open(path).sql("CREATE TABLE memory.main.left_behind AS SELECT 1 AS x")
    with pytest.raises(pm.PlexmineError, match="left_behind"):
        pm.open(path).sql("FROM memory.main.left_behind")


def test_a_later_graph_has_the_threads_that_are_set_by_then(path, monkeypatch):
    for count in (1, 3):
        monkeypatch.setenv("PLEXMINE_THREADS", str(count))
        assert pm.open(path).select("SELECT current_setting('threads')").item() == count


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_forked_child_inherits_no_idle_instance(path):
    script = """import os, signal, sys, plexmine as pm
pm.open(sys.argv[1])
if not os.fork():
    signal.alarm(60)
    sys.exit(pm.open(sys.argv[1]).node_count)
sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))"""
    assert subprocess.run([sys.executable, "-W", "ignore", "-c", script, path], check=False).returncode == 3
