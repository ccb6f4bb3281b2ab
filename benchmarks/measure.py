"""Timing, memory and reporting, shared by the benchmarks."""

import multiprocessing
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

Value = TypeVar("Value")


class Timed(NamedTuple, Generic[Value]):
    seconds: float
    value: Value


def best_of(work: Callable[[], Value], repeats: int = 3, budget: float = 3.0) -> Timed[Value]:
    """The fastest of several runs, of which no further one starts after `budget` seconds."""
    times: list[float] = []
    while not times or (len(times) < repeats and sum(times) < budget):
        began = time.perf_counter()
        value = work()
        times.append(time.perf_counter() - began)
    return Timed(min(times), value)


def run_command(*arguments: object) -> None:
    """Run `plexmine` with these arguments, as a whole process."""
    subprocess.run([sys.executable, "-m", "plexmine_cli", *map(str, arguments)], check=True, capture_output=True)


def in_fresh_process(work: Callable[..., Value], *arguments: Any) -> tuple[Value, float]:
    """The outcome of a module-level function in a new process, and that process's peak memory in MB."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak, work, *arguments).result()


def data_folder() -> Path | None:
    """The public data sets, if `PLEXMINE_DATA` names their folder."""
    return Path(os.environ["PLEXMINE_DATA"]) if os.environ.get("PLEXMINE_DATA") else None


def print_header(*columns: str) -> None:
    print()
    print_row(columns)
    print("|" + "---|" * len(columns))


def print_row(cells: Sequence[object]) -> None:
    """A row of a Markdown table, as soon as it is measured."""
    print(
        "| " + " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )


def reset_peak(process: int | str = "self") -> None:
    """Let `peak_megabytes` start again from what the process holds now."""
    Path(f"/proc/{process}/clear_refs").write_text("5")


def peak_megabytes(process: int | str = "self") -> float:
    # Not ru_maxrss, which starts at the parent's peak.
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
    return int(peak[1]) / 1024 if peak else float("nan")


def _with_peak(work: Callable[..., Value], *arguments: Any) -> tuple[Value, float]:
    return work(*arguments), peak_megabytes()
