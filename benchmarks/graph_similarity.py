"""Comparing a directed network with a renamed copy that has lost 2% of its arcs.

python -m benchmarks.graph_similarity [--only exact,matching,large,interfaces]
"""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy.optimize import quadratic_assignment

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.inputs.networks import planted_network, work_folder
from benchmarks.inputs.real_networks import load_network
from benchmarks.measure import best_of, data_folder, in_fresh_process, print_header, print_row
from benchmarks.proximity import sql_and_command

_LOST = 0.02


def _renamed(size: int) -> np.ndarray:
    return np.random.default_rng(3).permutation(size)


def _both(arcs: np.ndarray, size: int, paths: list[Any], *, directed: bool = True) -> list[pm.Graph]:
    copy = _renamed(size)[arcs[np.random.default_rng(4).random(len(arcs)) >= _LOST]]
    nodes = pl.DataFrame({"node": range(size)})
    return [
        pm.load(path, edges=pl.DataFrame(each, ["source", "target"]), nodes=nodes, directed=directed)
        for path, each in zip(paths, (arcs, copy), strict=True)
    ]


def _files(size: int) -> list[Path]:
    paths = [work_folder() / f"compared-{size}-{side}.duckdb" for side in ("first", "copy")]
    if not paths[1].exists():
        _both(np.random.default_rng(2).permuted(planted_network(size, seed=5)[0].to_numpy(), axis=1), size, paths)
    return paths


def _small_pairs(*names: str) -> dict[str, list[pm.Graph]]:
    pairs, data = {"generated": list(map(pm.open, _files(1000)))}, data_folder()
    for name in names if data else ():
        graph = load_network(name, Path(data or ""))
        arcs = np.transpose(graph.adjacency().nonzero())
        arcs = arcs if graph.directed else arcs[arcs[:, 0] < arcs[:, 1]]
        pairs[name] = _both(arcs, graph.node_count, [":memory:"] * 2, directed=graph.directed)
    return pairs


def _plain_iteration(a: Any, b: Any) -> np.ndarray:
    scores, (a_back, b_back) = np.ones((a.shape[0], b.shape[0])), (a.T.tocsr(), b.T.tocsr())
    while True:
        before = scores
        for _ in range(2):
            scores = a @ (b @ scores.T).T + a_back @ (b_back @ scores.T).T
            scores /= np.linalg.norm(scores)
        if np.linalg.norm(scores - before) < 1e-10:
            return scores


def exact() -> None:
    print_header("Input", "Nodes", "Exact", "scipy's iteration", "Speed-up", "Difference", "Rank 10", "Its error")
    for name, (graph, other) in _small_pairs("polblogs", "collegemsg").items():
        ask, size = partial(pm.graph_similarity, graph, other=other), graph.node_count
        ours, low = (best_of(partial(ask, k=10, method=each), 2, 1).seconds for each in ("exact", "low_rank"))
        theirs, expected = best_of(partial(_plain_iteration, graph.adjacency(), other.adjacency()), 1)
        errors = [_error(ask(k=size, method=each), expected) for each in ("exact", "low_rank")]
        print_row([name, size, ours, theirs, theirs / ours, errors[0], low, errors[1]])


def _error(found: pm.Result, expected: np.ndarray) -> float:
    difference, table = expected.copy(), found.table
    difference[table["node"].cast(int).to_numpy(), table["other"].cast(int).to_numpy()] -= table[
        "similarity"
    ].to_numpy()
    return float(np.linalg.norm(difference))


def _right(found: pm.Result) -> float:
    return float(
        (_renamed(len(found))[found.table["node"].cast(int)] == found.table["other"].cast(int).to_numpy()).mean()
    )


def matching() -> None:
    print_header("Input", "Nodes", "Seconds", "Matched right", "Without refine", "scipy's FAQ", "Matched right")
    for name, (graph, other) in _small_pairs("caltech36", "polblogs").items():
        ask = partial(pm.projected_correlation, graph, other=other)
        ours, dense = best_of(ask, 2, 1.5), [each.adjacency().toarray() for each in (graph, other)]
        theirs = best_of(partial(quadratic_assignment, *dense, options={"maximize": True}), 1)
        right = float((theirs.value.col_ind == _renamed(graph.node_count)).mean())
        rights = _right(ours.value), _right(ask(refine=False))
        print_row([name, graph.node_count, ours.seconds, *rights, theirs.seconds, right])


def _one_call(name: str, size: int) -> list[object]:
    graph, other = map(pm.open, _files(size))
    seconds, found = best_of(partial(getattr(pm, name), graph, other=other), 1)
    quality = found.summary["discarded"] if name == "graph_similarity" else _right(found)
    return [seconds, found.summary["iterations"], quality]


def large() -> None:
    print_header("Analysis", "Nodes", "Seconds", "Iterations", "Discarded, or matched right", "Peak MB")
    for name in ("graph_similarity", "projected_correlation"):
        for size in (10_000, 100_000):
            _files(size)
            row, peak = in_fresh_process(_one_call, name, size)
            print_row([name, size, *row, round(peak)])


def interfaces() -> None:
    print_header("Analysis, 10,000 nodes", "Python", "SQL", "Command")
    first, copy = _files(10_000)
    for name in ("graph_similarity", "projected_correlation"):
        graph = pm.open(first)
        seconds = best_of(partial(getattr(pm, name), graph, other=copy), 2).seconds
        print_row([name, seconds, *sql_and_command(graph, first, name, {"other": str(copy)})])


def main() -> None:
    parts = {each.__name__: each for each in (exact, matching, large, interfaces)}
    for name in parser_of(__doc__, parts).parse_args().only:
        parts[name]()


if __name__ == "__main__":
    main()
