"""Walks with restart and centre-piece subgraphs: speed beside igraph and exact walks, and quality.

python -m benchmarks.proximity [--only walks,index,center,interfaces] [--inputs G1M,cit-hepth]
"""

from functools import partial
from pathlib import Path
from typing import Any

import igraph
import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.inputs.networks import SIZES, named_database
from benchmarks.inputs.real_networks import load_network
from benchmarks.measure import best_of, data_folder, print_header, print_row, run_command
from plexmine.quoting import literal

INPUTS = "G10k,G1M,twitch-engb,facebook-pages,cit-hepth"
_SEED = 7


def _some(graph: pm.Graph, count: int, seed: int = _SEED) -> list[str]:
    """Random nodes of the largest component."""
    rows = pm.components(graph).table
    return rows.filter(rows[:, 1] == 0)["node"].sample(count, seed=seed, shuffle=True).to_list()


def walks(graphs: dict[str, pm.Graph]) -> None:
    print_header(
        "Input", "One query, ms", "igraph", "Speed-up", "Eight queries, ms", "igraph", "Speed-up", "Difference"
    )
    for name, graph in graphs.items():
        peer = igraph.Graph(graph.node_count, _ends(graph))
        row: list[object] = [name]
        for count in (1, 8):
            queries = _some(graph, count)
            starts = graph.positions(queries).tolist()
            ours = best_of(partial(pm.random_walk_with_restart, graph, queries=queries, k=graph.node_count), 5, 0.5)
            theirs = best_of(lambda: [peer.personalized_pagerank(reset_vertices=[each]) for each in starts], 5, 0.5)  # noqa: B023
            row += [1000 * ours.seconds, 1000 * theirs.seconds, theirs.seconds / ours.seconds]
        first = ours.value.table.filter(pl.col("query") == queries[0])
        print_row(
            [*row, float(np.abs(np.array(theirs.value[0])[graph.positions(first["node"])] - first["score"]).sum())]
        )


def _ends(graph: pm.Graph) -> np.ndarray:
    links = graph.adjacency().tocoo()
    return np.c_[links.row, links.col][links.row < links.col]


def index(graphs: dict[str, pm.Graph]) -> None:
    columns = ["Build, s", "MB", "Quality", "Error", "Exact, ms", "Index, ms", "Speed-up", "A single query, ms"]
    print_header("Input", "Method", *columns)
    for name, graph in graphs.items():
        queries = _some(graph, 2000)
        ask = partial(pm.random_walk_with_restart, graph, k=21)
        exact = best_of(partial(ask, queries=queries[:16]), 3, 0.3).seconds / 16
        for method in ("b_lin", "nb_lin"):
            build, found = best_of(partial(ask, queries=queries[:1], method=method), 1)
            many, one = (best_of(partial(ask, queries=each, method=method)).seconds for each in (queries, queries[:1]))
            measured = [found.summary[each] for each in ("megabytes", "quality", "error")]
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


def interfaces(_: object) -> None:
    calls: list[tuple[str, dict[str, Any]]] = [
        ("random_walk_with_restart", {"queries": ["1"], "k": 20}),
        ("center_piece", {"queries": ["1", "2", "3"]}),
        ("center_piece", {"queries": ["1", "2", "3"], "method": "fast"}),
    ]
    graphs = [pm.open(named_database(size)) for size in ("G10k", "G1M", "G10M")]
    print_header("Call", "Python, G10k", "Python, G1M", "Python, G10M", "SQL, G1M", "Command, G1M")
    for name, options in calls:
        times = [best_of(partial(getattr(pm, name), graph, **options), 2, 60).seconds for graph in graphs]
        print_row(
            [
                f"{name} {options.get('method', '')}",
                *times,
                *sql_and_command(graphs[1], named_database("G1M"), name, options),
            ]
        )


def sql_and_command(graph: pm.Graph, file: Path, name: str, options: dict[str, Any]) -> list[float]:
    """The seconds of one call in SQL on the open graph, and of one command on its file."""
    query = f"FROM {name}({', '.join(f'{option} := {literal(value)}' for option, value in options.items())})"
    flags = [f"--{option}={','.join(each) if isinstance(each, list) else each}" for option, each in options.items()]
    command = [name.replace("_", "-"), str(file), "--format=csv", *flags]
    calls = [partial(graph.sql, query), partial(run_command, *command)]
    return [best_of(call, 2, 0.5).seconds for call in calls]


def main() -> None:
    parts = {each.__name__: each for each in (walks, index, center, interfaces)}
    parser = parser_of(__doc__, parts)
    parser.add_argument("--inputs", default=INPUTS, type=lambda text: text.split(","))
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
