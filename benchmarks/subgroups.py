"""Subgroup discovery against pysubgroup and sd4py, and its other uses by themselves.

    python -m benchmarks.subgroups [--peers PYTHON] [--only PART,...] [--patience SECONDS]

The peers need Java and an environment of their own, whose interpreter `--peers` names:

    python -m venv peers && peers/bin/pip install pysubgroup sd4py numba "pyarrow<20" "setuptools<80" "pandas<3"
"""

import argparse
import json
import subprocess
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.inputs.attributed import load_facebook_pages, load_lastfm
from benchmarks.inputs.networks import work_folder
from benchmarks.measure import best_of, data_folder, in_fresh_process, print_header, print_row, time_command

TEXTBOOK = {"k": 20, "a": 1, "min_size": 1, "keep_redundant": True}
SMALL_PEERS = ["pysubgroup-apriori", "pysubgroup-dfs", "sd4py-bsd", "sd4py-sdmap"]
# Apriori needs over 14 GB for the large table.
LARGE_PEERS = {"binary": ["sd4py-bsd", "pysubgroup-dfs"], "numeric": ["pysubgroup-dfs", "sd4py-sdmap"]}


def planted_table(rows: int) -> pl.DataFrame:
    """20 attributes of 5 values, and a binary and a numeric target that are higher in three subgroups."""
    random = np.random.default_rng(0)
    codes = [np.searchsorted([0.4, 0.65, 0.8, 0.92], random.random(rows)).astype(np.int8) for _ in range(20)]
    planted = {0.3: {0: 0, 1: 1}, 0.4: {2: 1, 3: 0, 4: 2}, 0.03: {5: 0}}
    rise = sum(by * np.all([codes[at] == code for at, code in where.items()], axis=0) for by, where in planted.items())
    labels = pl.Series(["v0", "v1", "v2", "v3", "v4"])
    table = pl.DataFrame({f"a{index}": labels.gather(column) for index, column in enumerate(codes)})
    return table.with_columns(binary=random.random(rows) < 0.2 + rise, numeric=random.normal(10 + 2 * rise))


def adult_table(data: Path) -> pl.DataFrame:
    """The census's 8 nominal attributes and 3 in classes, with income as the binary target and hours as the numeric."""
    names = [
        "age",
        "work",
        "_",
        "education",
        "__",
        "marital",
        "occupation",
        "relationship",
        "race",
        "sex",
        "gain",
        "loss",
        "hours",
        "country",
        "income",
    ]
    table = pl.read_csv(data / "adult/adult.data.gz", has_header=False, new_columns=names, infer_schema=False)
    table = table.drop_nulls().select(pl.exclude("_", "__").str.strip_chars())
    return table.select(
        pl.exclude("age", "gain", "loss", "hours", "income"),
        pl.format("from {}", (pl.col("age").cast(pl.Int64) // 10).clip(2, 6) * 10).alias("age"),
        *(
            pl.when(pl.col(name) == "0").then(pl.lit("no")).otherwise(pl.lit("some")).alias(name)
            for name in ("gain", "loss")
        ),
        binary=pl.col("income") == ">50K",
        numeric=pl.col("hours").cast(pl.Float64),
    )


def stored(name: str, make) -> Path:
    """A database of the table."""
    path = work_folder() / f"{name}.duckdb"
    if not path.exists():
        pm.load(path, nodes=make(), number_rows=True)
    return path


def time_plexmine(path: Path, analysis: str, options: dict) -> tuple[float, float, pl.DataFrame]:
    """The first call on an open file, with the kernels loaded, and a further call, which finds the attributes read."""
    pm.subgroups(pm.demo_network(), target="age")
    graphs, search = [pm.open(path) for _ in range(5)], partial(getattr(pm, analysis), **options)
    first, found = best_of(lambda: search(graphs.pop()), repeats=5, budget=2)
    search(graph := pm.open(path))
    return first, best_of(lambda: search(graph), repeats=5, budget=1).seconds, found.table


def time_peer(python: str, peer: str, table: Path, target: str, depth: int, patience: float) -> list | None:
    """Its seconds, megabytes and qualities, or None if the search alone took longer than `patience`."""
    command = [python, "-P", Path(__file__).with_name("subgroup_peers.py"), peer, table, target, str(depth)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        if process.stdout.readline() != "ready\n":
            raise RuntimeError(f"This fails: {' '.join(map(str, command))}")
        try:
            printed = process.communicate(timeout=patience)[0]
        except subprocess.TimeoutExpired:
            process.kill()
            return None
        return json.loads(printed.splitlines()[-1])


def compare(path: Path, target: str, depth: int, peers: list[str], arguments: argparse.Namespace) -> None:
    other = "numeric" if target == "binary" else "binary"
    options = TEXTBOOK | {"target": target, "ignore": [other], "max_length": depth}
    (seconds, again, found), megabytes = in_fresh_process(time_plexmine, path, "subgroups", options)
    print_row([path.stem, target, depth, "plexmine", f"{seconds:.3g} ({again:.3g})", round(megabytes), ""])
    table = path.with_name(f"{path.stem}-{target}.parquet")
    for peer in peers if arguments.peers else ():
        if not table.exists():
            pm.open(path).nodes().drop("node", other).write_parquet(table)
        if timed := time_peer(arguments.peers, peer, table, target, depth, arguments.patience):
            np.testing.assert_allclose(found["quality"], timed[2], rtol=1e-6)
            print_row(
                ["", "", "", peer, timed[0], round(timed[1]), f"{timed[0] / seconds:.3g} ({timed[0] / again:.3g})"]
            )
        else:
            print_row(
                ["", "", "", peer, f"over {arguments.patience:g}", "", f"over {arguments.patience / seconds:.0f}"]
            )


def other_uses(large: Path, data: Path | None) -> None:
    numeric, binary = {"target": "numeric", "ignore": ["binary"]}, {"target": "binary", "ignore": ["numeric"]}
    both = {"targets": ["numeric", "binary"]}
    uses = [
        (large, "subgroups", binary),
        (large, "subgroups", numeric),
        (large, "subgroups", numeric | {"method": "beam", "max_length": 5}),
        (large, "subgroup_counts", numeric),
        (large, "exceptional_models", both | {"model": "slope"}),
        (large, "exceptional_models", both | {"model": "logistic", "max_length": 1}),
    ]
    for name, load in {"Last.fm": load_lastfm, "facebook-pages": load_facebook_pages}.items() if data else ():
        path = work_folder() / f"{name}-attributed.duckdb"
        if not path.exists():
            load(path, data)
        uses.append((path, "subgroups", {"target": "pagerank"}))
    print_header("Input", "Call", "Python, s", "Command, s", "SQL command, s", "Peak MB")
    for path, analysis, options in uses:
        (seconds, *_), megabytes = in_fresh_process(time_plexmine, path, analysis, options)
        lists = {name: ",".join(value) if isinstance(value, list) else value for name, value in options.items()}
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in lists.items()]
        call = f"{analysis}({', '.join(f'{name} := {value!r}' for name, value in options.items())})"
        commands = [(analysis.replace("_", "-"), path, *flags), ("sql", path, f"FROM {call}")]
        print_row([path.stem, f"`{call}`", seconds, *(time_command(*each) for each in commands), round(megabytes)])


def main(arguments: argparse.Namespace) -> None:
    data, large = data_folder(), stored("T1M", partial(planted_table, 1_000_000))
    if arguments.only != ["uses"]:
        print_header("Table", "Target", "Depth", "Tool", "Seconds (called again)", "Peak MB", "Ratio")
    for target, peers in LARGE_PEERS.items():
        if data and "adult" in arguments.only:
            compare(stored("adult", partial(adult_table, data)), target, 3, SMALL_PEERS, arguments)
        if target in arguments.only:
            compare(large, target, 3, peers, arguments)
        if "tenfold" in arguments.only:
            compare(stored("T10M", partial(planted_table, 10_000_000)), target, 3, [], arguments)
    if "uses" in arguments.only:
        other_uses(large, data)


if __name__ == "__main__":
    parts = ["adult", "binary", "numeric", "tenfold", "uses"]
    parser = parser_of(__doc__, parts)
    parser.add_argument("--peers")
    parser.add_argument("--patience", type=float, default=90)
    main(parser.parse_args())
