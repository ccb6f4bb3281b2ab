"""Multiplex measures beside their peers, at ten times the size, on 500 layers, and through each interface.

python -m benchmarks.multiplex_measures [--only peers,growth,layers,interfaces] [--measures degree,...]
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.arguments import add_choices, parser_of
from benchmarks.inputs.networks import planted_network, work_folder
from benchmarks.measure import best_of, data_folder, print_header, print_row, run_command
from benchmarks.multiplex_peers import PEERS, Peers

CALLS: dict[str, tuple[str, dict[str, Any]]] = {
    "aggregate": ("aggregate_layers", {"method": "count"}),
    "hypergraph": ("hypergraph", {}),
    "summary": ("layer_summary", {}),
    "structure": ("layer_summary", {"structure": True}),
    "overlap": ("layer_similarity", {}),
    "influence": ("layer_influence", {}),
    "degree": ("multiplex_degree", {}),
    "neighbours": ("multiplex_neighbours", {}),
    "pareto": ("multiplex_paths", {"sources": ["0"]}),
    "averaged": ("multiplex_paths", {"sources": ["0"], "method": "averaged"}),
    "pagerank": ("multiplex_pagerank", {}),
    "eigenvector": ("multiplex_eigenvector", {}),
    "closeness": ("multiplex_closeness", {}),
    "betweenness": ("multiplex_betweenness", {}),
    "clustering": ("multiplex_clustering", {}),
    "similarity": ("multiplex_similarity", {}),
    "roles": ("multiplex_roles", {}),
    "reduce": ("reduce_layers", {}),
}
# What keeps a measure that is quadratic by nature within the size of its edges.
BOUNDED = {
    "structure": {"samples": 256},
    "pareto": {"max_length": 3},
    "closeness": {"samples": 256},
    "betweenness": {"samples": 64},
}


def timed_multiplex(nodes: int, layers: int) -> Path:
    """10 edges a node, dealt out to the layers at random times. A fifth of them repeat a pair of another."""
    path = work_folder() / f"layered-{nodes}-{layers}.duckdb"
    if not path.exists():
        edges, random = planted_network(nodes, 16)[0], np.random.default_rng(0)
        edges = pl.concat([edges, edges.head(2 * nodes)])
        times = pl.Series(random.integers(0, 10**14, edges.height)).cast(pl.Datetime("us"))
        edges = edges.with_columns(layer=random.integers(layers, size=edges.height), time=times)
        pm.load(path, edges=edges.unique(["source", "target", "layer"], keep="first"))
    return path


def ours(graph: Callable[[], pm.Graph], measure: str, **options: Any) -> tuple[float, pm.Result]:
    name, usual = CALLS[measure]
    return best_of(lambda: getattr(pm, name)(graph(), **usual | options), budget=1)


def from_file(path: Path, measure: str) -> float:
    """A new `Graph` has no matrices yet, so this includes reading them."""
    return ours(lambda: pm.open(path), measure, **BOUNDED.get(measure, {}))[0]


def beside_peers(measures: list[str], sizes: list[str]) -> None:
    print_header(
        "Network", "Measure", "From the file, s", "In memory, s", "Peer", "s", "Ratio", "In memory", "Difference"
    )
    for size in sizes:
        if path := _aucs() if size == "aucs" else timed_multiplex(int(size), 3):
            graph = pm.load(":memory:", edges=pm.open(path).edges())
            peers = Peers(graph)
            print_row(
                [size, "reading", "", "", "uunet", best_of(lambda peers=peers: peers.uunet, 1).seconds, "", "", ""]
            )
            for measure in (each for each in measures if each in PEERS):
                if rival := PEERS[measure](peers):
                    options = {"sources": [peers.ids[0]]} if measure == "pareto" else {}
                    cold, _ = ours(lambda path=path: pm.open(path), measure, **options)
                    warm, result = ours(lambda graph=graph: graph, measure, **options)
                    seconds, theirs = best_of(rival.run, budget=1)
                    ratios = f"{seconds / cold:,.2f}", f"{seconds / warm:,.2f}"
                    gap = f"{rival.difference(result, theirs):.0e}"
                    print_row([size, measure, cold, warm, rival.name, seconds, *ratios, gap])


def growth(measures: list[str], files: dict[str, Path]) -> None:
    print_header("Measure", *(f"{name}, s" for name in files), "Ratio")
    for measure in measures:
        seconds = [from_file(path, measure) for path in files.values()]
        print_row([measure, *seconds, seconds[-1] / seconds[0]])


def interfaces(measures: list[str], path: Path) -> None:
    print_header("Measure", "Python, s", "SQL, s", "Command, s")
    for measure in measures:
        name, options = CALLS[measure][0], CALLS[measure][1] | BOUNDED.get(measure, {})
        query = f"FROM {name}({', '.join(f'{key} := {value!r}' for key, value in options.items())})"
        flags = [
            f"--{key.replace('_', '-')}" + ("" if value is True else f"={value[0] if type(value) is list else value}")
            for key, value in options.items()
        ]
        output = ["--output", work_folder() / "multiplex-result.parquet"]
        command = [name.replace("_", "-"), path, *flags, *output]
        python, sql = from_file(path, measure), best_of(lambda query=query: pm.open(path).sql(query), 1)
        shell = best_of(lambda command=command: run_command(*command), 1)
        print_row([measure, python, sql.seconds, shell.seconds])


@cache
def _aucs() -> Path | None:
    if (data := data_folder()) is None:
        return None
    pm.load(work_folder() / "aucs.duckdb", edges=data / "aucs" / "aucs.mpx", if_exists="replace")
    return work_folder() / "aucs.duckdb"


def main() -> None:
    parser = parser_of(__doc__, ["peers", "growth", "layers", "interfaces"])
    add_choices(parser, "--measures", CALLS)
    parser.add_argument("--peer-sizes", default="aucs,1000,10000", help="Numbers of nodes, or aucs.")
    parser.add_argument("--nodes", type=int, default=100_000, help="Of the larger network in the other parts.")
    given = parser.parse_args()
    parts, measures, nodes = given.only, given.measures, given.nodes
    for measure in measures:  # loads the kernels
        from_file(timed_multiplex(200, 3), measure)
    if "peers" in parts:
        beside_peers(measures, given.peer_sizes.split(","))
    if "growth" in parts:
        growth(measures, {f"{size:,} nodes": timed_multiplex(size, 3) for size in (nodes // 10, nodes)})
    if "layers" in parts:
        growth(measures, {f"{count} layers": timed_multiplex(nodes, count) for count in (3, 500)})
    if "interfaces" in parts:
        interfaces(measures, timed_multiplex(nodes, 3))


if __name__ == "__main__":
    main()
