"""The searches and a SQL analysis on Spark beside DuckDB: time, shuffled bytes and the driver's memory.

    python -m benchmarks.studies.spark [--edges N ...] [--only NAME ...] [--prepare]

Spark runs as a `local-cluster` with an executor process for each core, so that the driver's memory is its own.
"""

import argparse
import json
import re
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from polars.testing import assert_frame_equal

import plexmine as pm
from benchmarks.inputs.networks import planted_network, work_folder
from benchmarks.measure import in_fresh_process, peak_megabytes, print_header, print_row, reset_peak
from plexmine.settings import thread_count
from plexmine.spark.sessions import started

SMALL = 10_000
CALLS = {
    "degree": {},
    "comodo": {"min_size": 10},
    "subgroups": {"target": "weight", "rows": "edges", "attributes": ["team", "staff"], "max_length": 2},
    "exceptional_models": {"model": "slope", "targets": ["age", "pay"]},
}


def inputs(edges: int) -> tuple[Path, Path]:
    """A database and its dataset. Teams follow the planted groups, `staff` covers 95%, and no two weights are equal."""
    file, dataset = (work_folder() / f"spark-{edges}{suffix}" for suffix in (".duckdb", ""))
    if not dataset.exists():
        (ties, group), random = planted_network(edges // 10), np.random.default_rng(0)
        count = len(group)
        team = np.where(random.random(count) < 0.8, group % 12, random.integers(12, size=count))
        age = random.integers(20, 66, count)
        people = {
            "node": np.arange(count),
            "team": [f"team {each}" for each in team],
            "site": [f"site {each}" for each in group % 7],
            "staff": random.random(count) < 0.95,
            "age": age,
            "pay": age * (1 + (team == 3)) + random.normal(0, 20, count),
        }
        weight = random.exponential(size=ties.height) + 0.2 * (team[ties["source"]] == 5)
        graph = pm.load(file, edges=ties.with_columns(weight=weight), nodes=pl.DataFrame(people))
        pm.export(graph, dataset, format="dataset")
    return file, dataset


def timed(graph: pm.Graph, name: str) -> tuple[float, pl.DataFrame]:
    began = time.perf_counter()
    table = getattr(pm, name)(graph, **CALLS[name]).table
    return time.perf_counter() - began, table


def on_duckdb(name: str, edges: int) -> tuple[float, pl.DataFrame]:
    timed(pm.open(inputs(SMALL)[0]), name)
    return timed(pm.open(inputs(edges)[0]), name)


def from_events(log: Path) -> dict[str, Counter]:
    """By job group: the jobs, the bytes written to shuffles, and the bytes of the tasks' results."""
    totals: dict[str, Counter] = {}
    for event in map(json.loads, log.read_text().splitlines()):
        if event["Event"] == "SparkListenerJobStart":
            own = totals.setdefault(event["Properties"].get("spark.jobGroup.id", ""), Counter())
            own["jobs"] += 1
        elif event["Event"] == "SparkListenerTaskEnd" and (metrics := event.get("Task Metrics")):
            own["shuffled"] += metrics["Shuffle Write Metrics"]["Shuffle Bytes Written"]
            own["returned"] += metrics["Result Size"]
    return totals


def java_peak(process: int) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0]) / 1024


def compare(sizes: list[int], names: list[str]) -> None:
    cases = [(name, edges) for edges in sizes for name in names]
    local = {case: in_fresh_process(on_duckdb, *case) for case in cases}
    measured = {}
    with TemporaryDirectory() as events:
        settings = {
            "spark.executor.memory": "4g",
            "spark.sql.shuffle.partitions": str(4 * thread_count()),
            "spark.eventLog.enabled": "true",
            "spark.eventLog.dir": events,
            "spark.eventLog.compress": "false",
            "spark.eventLog.rolling.enabled": "false",
        }
        began = time.perf_counter()
        with started(f"local-cluster[{thread_count()},1,4096]", settings) as spark:
            java = spark._jvm.ProcessHandle.current().pid()
            timed(pm.open_spark(spark, inputs(SMALL)[1]), "comodo")
            print(f"Starting Spark and a first search of {SMALL:,} edges: {time.perf_counter() - began:.0f} s")
            for name, edges in cases:
                graph = pm.open_spark(spark, inputs(edges)[1])
                spark.sparkContext.setJobGroup(f"{name} {edges}", name)
                reset_peak()
                Path(f"/proc/{java}/clear_refs").write_text("5")
                seconds, table = timed(graph, name)
                measured[name, edges] = seconds, peak_megabytes(), java_peak(java)
                spark.sparkContext.setJobGroup("", "")
                assert_frame_equal(table, local[name, edges][0][1], rel_tol=1e-7)
                print(name, edges, local[name, edges][0][0], local[name, edges][1], measured[name, edges], flush=True)
        totals = from_events(next(Path(events).glob("app-*")))
    print_header(
        *("Analysis", "Edges", "DuckDB, s", "Its MB", "Spark, s", "Jobs", "Shuffled MB", "MB to the driver"),
        *("Driver's Python, MB", "Driver's Java, MB"),
    )
    for name, edges in sorted(cases, key=lambda case: names.index(case[0])):
        ((here, _), megabytes), (there, *driver) = local[name, edges], measured[name, edges]
        own = totals[f"{name} {edges}"]
        traffic = own["jobs"], own["shuffled"] / 1e6, own["returned"] / 1e6
        print_row([f"`{name}`", f"{edges:,}", here, round(megabytes), there, *traffic, *map(round, driver)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, nargs="+", default=[SMALL, 1_000_000, 10_000_000])
    parser.add_argument("--only", nargs="+", choices=list(CALLS), default=list(CALLS))
    parser.add_argument("--prepare", action="store_true", help="only write the inputs")
    arguments = parser.parse_args()
    for size in {SMALL, *arguments.edges}:
        inputs(size)
    if not arguments.prepare:
        compare(arguments.edges, arguments.only)
