"""COMODO against a plain compiled baseline, and on real data.

    python -m benchmarks.comodo [--baseline FILE] [--nodes N] [--only generated,real]

No other implementation can be installed. The baseline is a Python file with `generate(folder, nodes)`, which writes
`edges.parquet` and `tags.parquet`, and `search(folder, quality, max_length=5)`, which returns the 20 best qualities.
"""

import sys
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.inputs.attributed import load_facebook_pages, load_lastfm, load_twitch
from benchmarks.inputs.networks import planted_network, work_folder
from benchmarks.measure import best_of, data_folder, in_fresh_process, print_header, print_row, time_command
from plexmine.patterns.community_qualities import QUALITIES

TEXTBOOK = {"k": 20, "min_size": 10, "max_length": 5, "keep_redundant": True}


def generate(folder: Path, nodes: int) -> None:
    """Planted groups, each with 8 tags of its own that half its nodes have, and 6 tags a node by popularity."""
    edges, group = planted_network(nodes)
    random = np.random.default_rng(0)
    node, own = np.nonzero(random.random((nodes, 8)) < 0.5)
    tags = {
        "node": np.r_[node, np.repeat(np.arange(nodes), 6)],
        "tag": np.r_[500 + group[node] * 8 + own, random.zipf(1.3, nodes * 6) % 500],
    }
    folder.mkdir()
    edges.write_parquet(folder / "edges.parquet")
    pl.DataFrame(tags).unique().write_parquet(folder / "tags.parquet")


def time_plexmine(path: Path, options: dict) -> tuple[float, list[float], int]:
    """From a freshly opened file, with the kernels loaded."""
    pm.comodo(pm.demo_network())
    seconds, found = best_of(lambda: pm.comodo(pm.open(path), **options), budget=10)
    return seconds, found.table["quality"].to_list(), found.summary["steps"]


def unpruned_steps(path: Path, options: dict) -> str:
    return f"{pm.comodo(pm.open(path), pruning=False, **options).summary['steps']:,}"


def on_generated(baseline_file: Path | None, nodes: int) -> None:
    baseline = None
    if baseline_file:
        sys.path.append(str(baseline_file.parent))
        baseline = vars(import_module(baseline_file.stem))
    folder = work_folder() / f"tagged-{nodes}-{'baseline' if baseline else 'own'}"
    path = folder / "network.duckdb"
    if not path.exists():
        (baseline["generate"] if baseline else generate)(folder, nodes)
        pm.load(path, edges=folder / "edges.parquet", tags=folder / "tags.parquet")
    if baseline:
        baseline["search"](folder, "modularity", max_length=1)  # compiles
    print_header("Quality", "plexmine, s", "Baseline, s", "Ratio", "Peak MB", "Best", "20th", "Steps", "Unpruned")
    for quality in QUALITIES:
        options = TEXTBOOK | {"quality": quality}
        (seconds, qualities, steps), megabytes = in_fresh_process(time_plexmine, path, options)
        compared = ["", ""]
        if baseline and quality in baseline["QUALITIES"]:
            theirs = best_of(partial(baseline["search"], folder, quality), budget=10)
            np.testing.assert_allclose(qualities, theirs.value, atol=1e-9)
            compared = [theirs.seconds, theirs.seconds / seconds]
        found = [f"{qualities[0]:.6f}", f"{qualities[-1]:.6f}", f"{steps:,}", unpruned_steps(path, options)]
        print_row([quality, seconds, *compared, round(megabytes), *found])


def on_real_data(data: Path) -> None:
    loaders = {"Last.fm": load_lastfm, "facebook-pages": load_facebook_pages, "twitch-engb": load_twitch}
    print_header("Network", "Quality", "Best", "Python, s", "Command, s", "SQL command, s", "Steps", "Unpruned")
    for name, load in loaders.items():
        path = work_folder() / f"{name}-attributed.duckdb"
        if not path.exists():
            load(path, data)
        for quality in QUALITIES:
            options = {"quality": quality, "min_size": 10}
            seconds, qualities, steps = time_plexmine(path, options)
            command = time_command("comodo", path, "--quality", quality, "--min-size", "10")
            query = time_command("sql", path, f"FROM comodo(quality := '{quality}', min_size := 10)")
            counts = [f"{steps:,}", unpruned_steps(path, options)]
            print_row([name, quality, f"{qualities[0]:.4f}", seconds, command, query, *counts])


if __name__ == "__main__":
    parser = parser_of(__doc__, ["generated", "real"])
    parser.add_argument("--baseline", type=Path)
    parser.add_argument("--nodes", type=int, default=1_000_000)
    arguments = parser.parse_args()
    if "generated" in arguments.only:
        on_generated(arguments.baseline, arguments.nodes)
    if "real" in arguments.only and (folder := data_folder()):
        on_real_data(folder)
