"""PICS, CESNA and BAGC: planted groups, the fits of the papers' searches, time, memory and interfaces.

PLEXMINE_DATA=FOLDER python -m benchmarks.attributed_models [--only planted,searches,speed,interfaces]
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.inputs.attributed import load_facebook_pages, load_twitch
from benchmarks.inputs.labelled import load_caltech, load_cora, load_polblogs
from benchmarks.inputs.networks import planted_network, work_folder
from benchmarks.measure import best_of, data_folder, in_fresh_process, print_header, print_row, run_command
from benchmarks.published_searches import bagc_bound, pics_bits
from tests.attributed.planted import crossed, faint

METHODS = ("pics", "cesna", "bagc")
_TAGS, _TAGS_A_NODE = 2000, 10


def planted() -> None:
    """The F1 with the planted groups, over five networks each."""
    designs = {
        "Crossed": partial(crossed, blocks=3, kinds=3),
        "Faint": partial(faint, degree=20, mixing=0.55, fidelity=0.4),
    }
    print_header("F1", "`leiden`", "Attributes alone", *(f"`{name}`" for name in METHODS))
    for title, design in designs.items():
        rows = []
        for seed in range(10, 15):
            graph, groups, *_ = design(seed)
            found = [pm.leiden(graph), pm.bagc(graph.view(edge_filter="false"), communities=groups.max() + 1)]
            found += [getattr(pm, name)(graph) for name in METHODS]
            truth = graph.node_table(group=groups)
            rows.append([pm.compare_partitions(graph, partition=each, reference=truth).summary["f1"] for each in found])
        print_row([title, *(f"{each:.2f}" for each in np.mean(rows, axis=0))])


def searches() -> None:
    print_header(
        "Network", "`pics`, bits", "Groups", "Paper's search", "Groups", "`bagc`, bound", "Groups", "Paper's search"
    )
    for title, load in {"Cora": load_cora, "polblogs": load_polblogs, "Caltech36": load_caltech}.items():
        graph = pm.open(_real(title, load))
        pics, bagc = (method(graph, ignore=["truth"]).summary for method in (pm.pics, pm.bagc))
        ours = [pics["description_length"], pics["communities"], *pics_bits(graph, ["truth"])]
        bounds = [bagc["lower_bound"], bagc["communities"], bagc_bound(graph, ["truth"], bagc["communities"])]
        print_row([title, *(f"{each:,.0f}" for each in (*ours, *bounds))])


def speed() -> None:
    """From a cold file, each in a process of its own."""
    files = {f"{size:,} nodes": (_generated(size), []) for size in (10_000, 100_000)}
    if data_folder():
        files["facebook-pages"] = _real("facebook-pages", load_facebook_pages), ["page_type"]
    print_header("Network", "Method", "Seconds", "Peak MB", "Communities")
    for title, (path, ignore) in files.items():
        for name in METHODS:
            (seconds, count), peak = in_fresh_process(_timed, path, name, ignore)
            print_row([title, f"`{name}`", seconds, f"{peak:,.0f}", count])


def interfaces() -> None:
    path = _real("twitch", load_twitch)
    print_header("twitch-engb, seconds", "Python", "SQL", "Command")
    for name in METHODS:
        getattr(pm, name)(crossed(size=10).graph)
        command = [name, str(path), "--format=csv"]
        calls = [
            partial(getattr(pm, name), pm.open(path)),
            partial(pm.open(path).sql, f"FROM {name}()"),
            partial(run_command, *command),
        ]
        print_row([f"`{name}`", *(best_of(call, repeats=1).seconds for call in calls)])


def _timed(path: Path, name: str, ignore: list[str]) -> tuple[float, int]:
    getattr(pm, name)(crossed(size=10).graph)
    seconds, found = best_of(lambda: getattr(pm, name)(pm.open(path), ignore=ignore), repeats=1)
    return seconds, found.summary["communities"]


def _real(name: str, load: Callable[[Path, Path], pm.Graph]) -> Path:
    path, data = work_folder() / f"attributed-models-{name}.duckdb", data_folder()
    if not data:
        sys.exit("Set PLEXMINE_DATA.")
    if not path.exists():
        load(path, data)
    return path


def _generated(size: int) -> Path:
    """Heavy-tailed degrees with a mean of 14. Half of a node's tags are among 20 that its group favours."""
    path = work_folder() / f"attributed-models-{size}.duckdb"
    if not path.exists():
        (edges, groups), random = planted_network(size, degree=14), np.random.default_rng(0)
        shape = size, _TAGS_A_NODE
        favoured = random.integers(0, _TAGS, (groups.max() + 1, 20))[groups[:, None], random.integers(0, 20, shape)]
        tags = np.where(random.random(shape) < 0.5, favoured, random.integers(0, _TAGS, shape))
        lists = pl.Series(tags).arr.to_list().cast(pl.List(pl.String))
        pm.load(path, edges=edges, nodes=pl.DataFrame({"node": range(size), "tags": lists}))
    return path


if __name__ == "__main__":
    parts = {part.__name__: part for part in (planted, searches, speed, interfaces)}
    for name in parser_of(__doc__, parts).parse_args().only:
        parts[name]()
