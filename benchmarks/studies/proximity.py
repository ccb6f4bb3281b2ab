"""How much quality the walk index and Fast CePS give up for their speed.

python -m benchmarks.studies.proximity [--only index,center] [--inputs G1M,cit-hepth]
"""

from functools import partial

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.arguments import add_choices, parser_of
from benchmarks.inputs.networks import SIZES, named_database
from benchmarks.inputs.real_networks import load_network
from benchmarks.measure import best_of, data_folder, print_header, print_row

INPUTS = ("G10k", "G1M", "twitch-engb", "facebook-pages", "cit-hepth")
_SEED = 7


def _some(graph: pm.Graph, count: int, seed: int = _SEED) -> list[str]:
    """Random nodes of the largest component."""
    rows = pm.components(graph).table
    return rows.filter(rows[:, 1] == 0)["node"].sample(count, seed=seed, shuffle=True).to_list()


def index(graphs: dict[str, pm.Graph]) -> None:
    columns = [
        "Build, s",
        "MB",
        "Steps",
        "Quality",
        "Error",
        "Exact, ms",
        "Index, ms",
        "Speed-up",
        "A single query, ms",
    ]
    print_header("Input", "Method", *columns)
    for name, graph in graphs.items():
        queries = _some(graph, 2000)
        ask = partial(pm.random_walk_with_restart, graph, k=21)
        exact = best_of(partial(ask, queries=queries[:16]), 3, 0.3).seconds / 16
        for method in ("b_lin", "nb_lin"):
            build, found = best_of(partial(ask, queries=queries[:1], method=method), 1)
            many, one = (best_of(partial(ask, queries=each, method=method)).seconds for each in (queries, queries[:1]))
            measured = [found.summary[each] for each in ("megabytes", "exact_steps", "quality", "error")]
            each = many / len(queries)
            print_row([name, method, build, *measured, 1000 * exact, 1000 * each, exact / each, 1000 * one])


def center(graphs: dict[str, pm.Graph]) -> None:
    columns = ["Exact, ms", "Slowest", "Of the best possible", "Fast, ms", "Speed-up", "Quality", "Worst", "First fast"]
    print_header("Input", *columns)
    for name, shared in graphs.items():
        # A view has a cache of its own, without the index's parts.
        graph = shared.view(weights="none")
        ask = partial(pm.center_piece, graph, budget=20)
        ask(queries=_some(graph, 2))
        first, rows = best_of(partial(ask, queries=_some(graph, 2), method="fast"), 1).seconds, []
        for seed in range(18):
            queries = _some(graph, 2 + seed % 3, 100 + seed)
            exact, fast = (best_of(partial(ask, queries=queries, method=each), 1) for each in ("exact", "fast"))
            near = pm.random_walk_with_restart(graph, queries=queries, damping=0.9, normalisation="symmetric").table
            near = near.filter(~pl.col("node").is_in(queries))
            worth = [_worth(near, each.value) for each in (exact, fast)]
            share = exact.value.summary["captured"] / exact.value.summary["best_possible"]
            rows.append([1000 * exact.seconds, share, 1000 * fast.seconds, worth[1] / worth[0]])
        (slow, share, quick, quality), table = np.mean(rows, axis=0).tolist(), np.array(rows)
        print_row([name, slow, table[:, 0].max(), share, quick, slow / quick, quality, table[:, 3].min(), 1000 * first])


def _worth(near: pl.DataFrame, found: pm.Result) -> float:
    """The exact AND score of the added nodes."""
    rows = near.filter(pl.col("node").is_in(found.table["node"].to_list()))
    return float(rows.group_by("node").agg(pl.col("score").product())["score"].sum())


def main() -> None:
    parts = {each.__name__: each for each in (index, center)}
    parser = parser_of(__doc__, parts)
    add_choices(parser, "--inputs", INPUTS)
    arguments, data = parser.parse_args(), data_folder()
    graphs = {}
    for name in arguments.inputs:
        if name in SIZES:
            graphs[name] = pm.open(named_database(name))
        elif data:
            graphs[name] = load_network(name, data)
    # Loads the kernels.
    demo = pm.demo_network()
    pm.random_walk_with_restart(demo, method="b_lin", directed=False)
    pm.center_piece(demo, queries=demo.node_ids[:3], method="fast", k=1)
    pm.center_piece(demo, queries=demo.node_ids[:3], budget=2)
    for name in arguments.only:
        parts[name](graphs)


if __name__ == "__main__":
    main()
