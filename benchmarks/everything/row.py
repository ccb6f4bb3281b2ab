"""One analysis's row of docs/timings.md. Prints a column's name and its cell a line, as they are measured.

python -m benchmarks.everything.row pagerank
"""

import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import plexmine as pm
from benchmarks.everything.calls import options_for, shapes_for
from benchmarks.everything.spellings import flags
from benchmarks.everything.timing import TINY, time_call
from benchmarks.inputs.shapes import database
from benchmarks.pages import rounded
from plexmine import catalog

SIZES = {"100k": 100_000, "1M": 1_000_000, "10M": 10_000_000}
COLUMNS = (
    *("Analysis", "First use", "Start", "100k", "100k, SQL", "100k, command", "100k, worst shape"),
    *("1M", "1M, SQL", "1M, command", "10M", "MB"),
)
LIMIT = 25.0
_WORTH_MORE = 2.0


def cells(name: str) -> Iterator[tuple[str, str]]:
    shape, *others = shapes_for(name)
    yield "First use", _command(name, shape, TINY)
    yield "Start", _command(name, shape, TINY)
    time_call(name, shape, TINY, LIMIT)
    time_call(name, shape, TINY, LIMIT, in_sql=True)
    for size, edges in SIZES.items():
        timed = _timed(name, shape, edges)
        yield size, _cell(timed)
        if _finished(timed):
            yield "MB", rounded(timed["megabytes"])
        quick = _finished(timed) and timed["processor"] < _WORTH_MORE
        if size == "100k" and others:
            each = [timed, *(_timed(name, other, edges) for other in others)]
            worst = max(each, key=lambda row: (not _finished(row), row["processor"]))
            yield "100k, worst shape", f"{_cell(worst)} ({worst['shape']})"
        if _finished(timed) and (size == "100k" or (size == "1M" and quick)):
            yield f"{size}, SQL", _cell(time_call(name, shape, edges, LIMIT, in_sql=True))
            yield f"{size}, command", _command(name, shape, edges)
        if not quick:
            return


def _timed(name: str, shape: str, edges: int) -> dict[str, Any]:
    """Again, if this input needed a kernel that the tiny one did not."""
    timed = time_call(name, shape, edges, LIMIT)
    return time_call(name, shape, edges, LIMIT) if "Compiling" in timed["detail"] else timed


def _finished(timed: dict[str, Any]) -> bool:
    return timed["outcome"] in ("done", "warned")


def _cell(timed: dict[str, Any]) -> str:
    if timed["detail"]:
        print(*(timed[key] for key in ("analysis", "shape", "edges", "detail")), file=sys.stderr)
    if _finished(timed):
        return rounded(timed["processor"]) + "†" * ("Warning" in timed["detail"])
    return "refused" if timed["outcome"] == "refused" else f"over {LIMIT:.0f}"


def _command(name: str, shape: str, edges: int) -> str:
    """Processor seconds of a whole process, which writes the table as Parquet."""
    file = database(shape, edges)
    command = [sys.executable, "-m", "plexmine_cli", name.replace("_", "-")]
    command += [*[str(file)] * (not catalog.find(name).is_generator()), *flags(options_for(name, pm.open(file), edges))]
    with tempfile.TemporaryDirectory() as folder:
        before = _spent_by_children()
        ran = subprocess.run([*command, f"--output={Path(folder, 'rows.parquet')}"], capture_output=True, text=True)
    if ran.returncode:
        print(name, shape, edges, ran.stderr, file=sys.stderr)
    return "refused" if ran.returncode else rounded(_spent_by_children() - before)


def _spent_by_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    for column, cell in cells(sys.argv[1]):
        print(column, cell, sep="\t", flush=True)
