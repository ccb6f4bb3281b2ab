"""Timing one analysis from a closed file, in a process of its own, and pressing Ctrl-C when it takes too long.

python -m benchmarks.everything.timing pagerank --edges 100000,1000000
"""

import argparse
import io
import json
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from typing import Any

import plexmine as pm
from benchmarks.everything.calls import options_for, shapes_for
from benchmarks.everything.spellings import sql_call
from benchmarks.inputs.shapes import database
from benchmarks.measure import peak_megabytes, reset_peak
from plexmine import catalog

TINY = 2000
_DEAF_AFTER = 8.0


def time_call(name: str, shape: str, edges: int, limit: float, *, in_sql: bool = False) -> dict[str, Any]:
    """Seconds, processor seconds, peak memory and the outcome: done, warned, refused, stopped or deaf."""
    file = database(shape, edges)
    options = options_for(name, pm.open(file), edges)
    row: dict[str, Any] = {"analysis": name, "shape": shape, "edges": edges}
    reset_peak()
    began, spent, said = time.perf_counter(), time.process_time(), io.StringIO()

    def finished(outcome: str, detail: str) -> dict[str, Any]:
        seconds = {"seconds": time.perf_counter() - began, "processor": time.process_time() - spent}
        return row | seconds | {"megabytes": peak_megabytes(), "outcome": outcome, "detail": detail}

    def give_up() -> None:
        print(json.dumps(finished("deaf", "Ctrl-C did not stop it.")), flush=True)
        os._exit(1)

    try:
        with _interrupted_after(limit, give_up), redirect_stderr(said):
            _ = pm.open(file).sql(sql_call(name, options)) if in_sql else _table(name, file, options)
    except pm.PlexmineError as error:
        return finished("refused", str(error))
    except KeyboardInterrupt:
        return finished("stopped", f"{time.process_time() - spent - limit:.1f} processor seconds after Ctrl-C")
    warnings = [line for line in said.getvalue().splitlines() if line.startswith(("Warning", "Compiling"))]
    return finished("warned" if warnings else "done", " ".join(warnings))


def _table(name: str, file: Path, options: dict[str, Any]) -> object:
    graphs = [] if catalog.find(name).is_generator() else [pm.open(file)]
    return getattr(pm, name)(*graphs, **options).table


@contextmanager
def _interrupted_after(limit: float, give_up: Callable[[], None]) -> Iterator[None]:
    """The limit is in processor seconds, so that a busy machine gives the same outcomes."""
    over, due = threading.Event(), time.process_time() + limit

    def reached(moment: float) -> bool:
        while not over.wait(0.05):
            if time.process_time() > moment:
                return True
        return False

    def watch() -> None:
        if reached(due):
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
            if reached(due + _DEAF_AFTER):
                give_up()

    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        over.set()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("analyses")
    parser.add_argument("--shapes")
    parser.add_argument("--edges", default="100000,1000000")
    parser.add_argument("--limit", type=float, default=30, help="processor seconds")
    chosen = parser.parse_args()
    for name in chosen.analyses.split(","):
        for shape in shapes_for(name):
            if chosen.shapes and shape not in chosen.shapes and shape != "votes":
                continue
            time_call(name, shape, TINY, 60)
            for edges in map(int, chosen.edges.split(",")):
                row = time_call(name, shape, edges, chosen.limit)
                print(json.dumps(row), flush=True)
                if row["outcome"] in ("stopped", "refused"):
                    break


if __name__ == "__main__":
    main()
