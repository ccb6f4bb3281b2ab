"""The report as a whole command, its first run after installing, and how often it finds something in noise.

python -m benchmarks.studies.report [--only speed,first-run,noise] [--inputs aucs,lastfm,hepth,G1M,G10M] [--runs N]
"""

import math
import os
import sys
import tempfile
from collections import Counter
from contextlib import chdir
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import get_args
from unittest.mock import patch

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.arguments import add_choices, parser_of
from benchmarks.inputs.networks import SIZES, planted_network, work_folder
from benchmarks.measure import best_of, data_folder, print_header, print_row, run_command
from plexmine.reports.findings import SectionName
from plexmine.reports.inquiry import inquire
from plexmine.reports.study import Study
from tests.reports.networks import noise
from tests.support.pages import data_set_loads

NOISE = {
    "30 nodes, 90 edges": {"nodes": 30, "edges": 90},
    "300 nodes, 1,800 edges": {"nodes": 300, "edges": 1800},
    "Sparse: 300 nodes, 300 edges": {"nodes": 300, "edges": 300},
    "Directed and signed": {"directed": True, "weights": [-3, 1, 1, 2]},
    "Two-mode ratings": {"two_mode": True, "weights": [1, 3, 4, 5]},
    "With hubs": {"nodes": 300, "edges": 1200, "hubs": True, "layers": 1},
}


def generated_database(name: str) -> Path:
    """One of `SIZES` over five years, with two layers, and attributes of which some hint at the planted groups."""
    path = work_folder() / f"report-{name}.duckdb"
    if not path.exists():
        size, random = SIZES[name], np.random.default_rng(0)
        edges, group = planted_network(size)
        arrival = random.random(size) * 0.9
        later = np.maximum(arrival[edges["source"].to_numpy()], arrival[edges["target"].to_numpy()])
        seconds = pl.Series(random.uniform(later, 1) * 5 * 365 * 86_400).cast(pl.Int64)
        edges = edges.with_columns(
            layer=pl.Series(["mail", "phone"]).gather(random.integers(0, 2, edges.height)),
            time=pl.lit(datetime(2020, 1, 1)) + pl.duration(seconds=seconds),
        )

        def hint(values: int) -> pl.Series:
            codes = np.where(random.random(size) < 0.8, group % values, random.integers(0, values, size))
            return "v" + pl.Series(codes).cast(pl.String)

        nodes = {"node": np.arange(size), "town": hint(50), "trade": hint(13), "age": random.integers(18, 80, size)}
        pm.load(path, edges=edges, nodes=pl.DataFrame(nodes | {"member": random.random(size) < 0.3}))
    return path


def database(name: str) -> Path:
    """A generated input, or a public one as docs/datasets.md loads it."""
    if name in SIZES:
        return generated_database(name)
    path = (work_folder() / f"report-{name}.duckdb").resolve()
    if not path.exists():
        with chdir(data_folder() or sys.exit(f"{name} needs PLEXMINE_DATA.")):
            for options in data_set_loads()[name]:
                run_command("load", path, *options)
    return path


def speed(names: list[str], *, first_run: bool) -> None:
    print_header("Input", "Edges", "Seconds", "Page, MB")
    for name in names:
        file = database(name)
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder, "report.html")
            with patch.dict(os.environ, {"NUMBA_CACHE_DIR": folder} if first_run else {}):
                run = partial(run_command, "report", file, "--output", page)
                seconds = best_of(run, repeats=1 if first_run else 2, budget=math.inf).seconds
            assert not any(words in page.read_text("utf-8") for words in ("Could not examine", "A picture is missing"))
            edges = sum(layer.edges for layer in pm.open(file).layers)
            print_row([name, f"{edges:,}", seconds, page.stat().st_size / 1e6])


def false_findings(runs: int) -> None:
    print_header("Random network", "Reports", "With a false finding", "In sections")
    for title, options in NOISE.items():
        wrong, sections = 0, Counter[str]()
        for seed in range(100, 100 + runs):
            found = [
                section.name
                for section, each in inquire(Study(noise(seed, **options), get_args(SectionName)))
                if each.verdict in ("finding", "failed") and not (options.get("hubs") and "are hubs" in each.sentence)
            ]
            wrong += bool(found)
            sections.update(found)
        print_row([title, runs, wrong, ", ".join(f"{name} {count}" for name, count in sections.items())])


if __name__ == "__main__":
    parser = parser_of(__doc__, ["speed", "first-run", "noise"])
    add_choices(parser, "--inputs", ["aucs", "lastfm", "hepth", "G1M", "G10M"])
    parser.add_argument("--runs", type=int, default=20, help="reports on each kind of random network")
    chosen = parser.parse_args()
    if "speed" in chosen.only:
        speed(chosen.inputs, first_run=False)
    if "first-run" in chosen.only:
        speed(chosen.inputs[:1], first_run=True)
    if "noise" in chosen.only:
        false_findings(chosen.runs)
