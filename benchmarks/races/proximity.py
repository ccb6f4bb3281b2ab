"""Walks with restart beside igraph, and the comparison of graphs beside scipy."""

from functools import partial
from typing import Any

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.inputs.renamed_copies import Copies, score_matrix
from benchmarks.inputs.simple_graphs import SimpleGraph, by_node
from benchmarks.races.race import Lap, Race, equal_within, on_open_graph, scored

_COMPARED = 1000
_COPIES = f"{_COMPARED:,} nodes and a copy"


def _walks(given: SimpleGraph, count: int) -> Race:
    def ours(graph: pm.Graph) -> pm.Result:
        return pm.random_walk_with_restart(graph, queries=list(map(str, range(count))), k=graph.node_count)

    def scores(found: pm.Result) -> Any:
        query, node, score = found.table.cast({"query": pl.Int64, "node": pl.Int64})
        dense = np.zeros((count, given.size()))
        dense[query.to_numpy(), node.to_numpy()] = score.to_numpy()
        return dense

    def theirs() -> Lap:
        graph = given.igraph()
        return Lap(lambda: [graph.personalized_pagerank(reset_vertices=[each]) for each in range(count)], np.array)

    job = f"`random_walk_with_restart`, {'1 query' if count == 1 else f'{count} queries'}"
    return Race(job, given.name, on_open_graph(given.file, ours, scores), {"igraph": theirs}, equal_within(1e-9))


def _central_score(given: SimpleGraph) -> Race:
    def theirs() -> Lap:
        from scipy.sparse.linalg import LinearOperator, eigsh

        links = given.scipy()
        both_ways = LinearOperator(links.shape, lambda x: links @ (x @ links) + (links @ x) @ links, dtype=float)
        return Lap(
            lambda: np.abs(eigsh(both_ways, 1, v0=np.ones(links.shape[0]), tol=1e-12)[1][:, 0]),
            lambda vector: vector / vector.max(),
        )

    ours = on_open_graph(given.file, lambda graph: pm.central_score(graph), by_node)
    return Race("`central_score`", given.name, ours, {"scipy": theirs}, equal_within(1e-9))


def _our_similarity() -> Lap:
    first, second, _ = Copies.generated(_COMPARED)
    run = partial(pm.graph_similarity, first, other=second, method="exact", k=_COMPARED)
    return Lap(run, partial(score_matrix, size=_COMPARED))


def _blondel_in_scipy() -> Lap:
    first, second = (graph.adjacency() for graph in Copies.generated(_COMPARED)[:2])
    first_back, second_back = first.T.tocsr(), second.T.tocsr()

    def run() -> Any:
        scores, before = np.ones((_COMPARED, _COMPARED)), 0
        while np.linalg.norm(scores - before) >= 1e-10:
            before = scores
            for _ in range(2):
                scores = first @ (second @ scores.T).T + first_back @ (second_back @ scores.T).T
                scores /= np.linalg.norm(scores)
        return scores

    return Lap(run, np.asarray)


def _our_matching() -> Lap:
    copies = Copies.generated(_COMPARED)
    return Lap(partial(pm.projected_correlation, copies.first, other=copies.second), copies.matched_right)


def _quadratic_assignment() -> Lap:
    from scipy.optimize import quadratic_assignment

    copies = Copies.generated(_COMPARED)
    dense = [graph.adjacency().toarray() for graph in copies[:2]]
    run = partial(quadratic_assignment, *dense, options={"maximize": True})
    return Lap(run, lambda found: float((found.col_ind == copies.renamed).mean()))


RACES = [
    _walks(SimpleGraph("G1M"), 1),
    _walks(SimpleGraph("facebook-pages"), 8),
    *(_central_score(SimpleGraph(name, directed=True)) for name in ("G10k", "G1M")),
    Race("`graph_similarity`, all pairs", _COPIES, _our_similarity, {"scipy": _blondel_in_scipy}, equal_within(1e-7)),
    Race(
        "`projected_correlation`, matching",
        _COPIES,
        _our_matching,
        {"scipy's FAQ": _quadratic_assignment},
        scored("Matched right", ".0%"),
    ),
]
