"""Commands under a cap on memory, and stopped by Ctrl-C."""

import os
import resource
import signal
import subprocess
import sys

import pytest

import plexmine as pm

pytestmark = pytest.mark.stress

_CAP = 1500 * 2**20
# Says when the analysis has begun, so that the signal need not be timed.
_ANNOUNCING = """
import sys, threading
from plexmine_cli.main import main

def announce(frame, event, _):
    if frame.f_code.co_name == sys.argv[1]:
        sys.setprofile(None)
        threading.Timer(0.5, lambda: print("begun", flush=True)).start()

sys.setprofile(announce)
main(sys.argv[2:])
"""


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("limits") / "large.duckdb"
    pm.planted(nodes=100_000, communities=50).to_graph(path)
    return path


def capped(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "plexmine_cli", *map(str, arguments)],
        capture_output=True,
        text=True,
        env=os.environ | {"PLEXMINE_THREADS": "2", "OPENBLAS_NUM_THREADS": "1", "POLARS_MAX_THREADS": "2"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (_CAP, _CAP)),
    )


def test_work_that_fits_under_a_cap_gives_the_same_answer(file, cli):
    arguments = "comodo", file, "--format", "csv"
    assert capped(*arguments).stdout == cli(*arguments).stdout != ""


@pytest.mark.parametrize("arguments", [["spectral", "--communities", 1000], ["parafac", "--rank", 400]], ids=str)
def test_work_that_would_fit_the_machine_but_not_the_cap_is_refused_with_its_estimate(arguments, file):
    outcome = capped(arguments[0], file, *arguments[1:])
    assert outcome.returncode == 2
    assert "would need about 3." in outcome.stderr
    assert "there is room for 1.3 GB" in outcome.stderr


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        ("map_tasks", ["betweenness", "--samples", "100000", "--save", "kept"]),
        ("run_sql", ["sql", "CREATE TABLE kept AS SELECT sum(hash(a.node || b.node)) FROM nodes AS a, nodes AS b"]),
    ],
    ids=["kernel", "sql"],
)
def test_ctrl_c_ends_a_command_quietly_and_changes_nothing(function, arguments, file):
    command = [sys.executable, "-c", _ANNOUNCING, function, arguments[0], str(file), *arguments[1:]]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        try:
            assert process.stdout.readline() == "begun\n"
            process.send_signal(signal.SIGINT)
            _, stderr = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 130
    assert "Traceback" not in stderr
    assert pm.open(file).sql("FROM duckdb_tables() WHERE table_name = 'kept'").is_empty()
