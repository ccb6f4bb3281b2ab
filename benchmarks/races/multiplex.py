"""Measures and communities across layers. Both sides have their network in memory."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import plexmine as pm
from benchmarks.inputs.multiplexes import planted_multiplex, real_multiplex
from benchmarks.races import multiplex_peers as peers
from benchmarks.races.race import Lap, Race, equal_within, public_data, scored

INPUTS: dict[str, Callable[[], pm.Graph]] = {
    "AUCS": lambda: real_multiplex(public_data(), "AUCS"),
    "Lazega": lambda: real_multiplex(public_data(), "Lazega"),
    "MX1k": partial(planted_multiplex, 1000, 30),
    "MX10k": partial(planted_multiplex, 10_000, 30),
    "L1k": partial(planted_multiplex, 1000, 16, repeated=2000),
    "L3k": partial(planted_multiplex, 3000, 16, repeated=6000),
    "L10k": partial(planted_multiplex, 10_000, 16, repeated=20_000),
}
Answer = Callable[[pm.Graph, pm.Result], Any]


def _races(
    job: str,
    inputs: str,
    call: Callable[[pm.Graph], pm.Result],
    answer: Answer,
    rivals: dict[str, Callable[[pm.Graph], Lap]],
    compare: Callable[[Any, Any], str] = equal_within(1e-9),  # noqa: B008
    **options: Any,
) -> list[Race]:
    def ours(graph: pm.Graph) -> Lap:
        return Lap(partial(call, graph), partial(answer, graph))

    def on(name: str, ready: Callable[[pm.Graph], Lap]) -> Callable[[], Lap]:
        return lambda: ready(INPUTS[name]())

    return [
        Race(job, name, on(name, ours), {peer: on(name, each) for peer, each in rivals.items()}, compare, **options)
        for name in inputs.split()
    ]


def _scores(graph: pm.Graph, result: pm.Result, *columns: str) -> np.ndarray:
    rows = graph.node_table().join(result.table, "node", maintain_order="left")
    return rows.select(columns or rows.columns[1]).to_numpy().squeeze().T


def _columns(*names: str, part: str | None = None) -> Answer:
    return lambda _, result: (result[part] if part else result.table).select(names).to_numpy().squeeze()


def _degrees(graph: pm.Graph, result: pm.Result) -> np.ndarray:
    rows, layers = result["layers"], [layer.name for layer in graph.layers]
    by_layer = np.zeros((3, len(layers), graph.node_count))
    by_layer[:, np.searchsorted(layers, rows["layer"]), graph.positions(rows["node"])] = rows[:, 2:].to_numpy().T
    return np.vstack([_scores(graph, result, "degree", "neighbours", "deviation", "redundancy"), *by_layer])


def _path_vectors(graph: pm.Graph, result: pm.Result) -> set[tuple[Any, ...]]:
    rows = result.table.select("target", "path_layers").rows()
    return {(target, *(steps.count(layer.name) for layer in graph.layers)) for target, steps in rows}


def _same(ours: Any, theirs: Any) -> str:
    np.testing.assert_equal(ours, theirs)
    return "Equal"


def _estimated(ours: np.ndarray, theirs: list[float]) -> str:
    return f"Ours are estimates, within {np.abs(ours / theirs - 1).max():.1%}"


_leiden = partial(
    _races,
    "`multiplex_leiden`",
    call=pm.multiplex_leiden,
    answer=lambda _, result: result.summary["modularity"],
    rivals={"leidenalg": peers.leiden},
    compare=scored("Modularity", ".4f"),
)
_reduction = partial(
    _races,
    "`reduce_layers`",
    call=pm.reduce_layers,
    answer=_columns("distance", part="distances"),
    rivals={"numpy": peers.distances},
)

RACES = [
    *_leiden("MX10k", headline=True),
    *_leiden("AUCS Lazega"),
    *_races(
        "`abacus`",
        "MX1k",
        pm.abacus,
        lambda _, result: result.summary["communities"],
        {"uunet": peers.abacus},
        scored("Communities", ","),
    ),
    *_races(
        "`aggregate_layers`",
        "L1k",
        partial(pm.aggregate_layers, method="count"),
        lambda _, result: len(result),
        {"uunet": peers.flatten},
        _same,
    ),
    *_races(
        "`layer_summary`, with structure",
        "L1k",
        partial(pm.layer_summary, structure=True),
        _columns("nodes", "links", "components", "largest_component", "density", "transitivity"),
        {"uunet": peers.summary},
        patience=3,
    ),
    *_races(
        "`layer_similarity`",
        "L10k L1k AUCS",
        pm.layer_similarity,
        _columns("link_jaccard", "link_coverage", "node_jaccard", "node_coverage", "degree_correlation"),
        {"uunet": peers.layer_comparison},
    ),
    *_races("`multiplex_degree`", "L1k AUCS", pm.multiplex_degree, _degrees, {"uunet": peers.degrees}),
    *_races(
        "`multiplex_neighbours`",
        "L1k",
        pm.multiplex_neighbours,
        lambda _, result: set(result.table.select("source", "target").rows()),
        {"uunet": peers.neighbours},
        _same,
    ),
    *_races(
        "`multiplex_paths`, from one node",
        "L1k",
        lambda graph: pm.multiplex_paths(graph, sources=[graph.node_ids[0]]),
        _path_vectors,
        {"uunet": peers.pareto_paths},
        _same,
    ),
    *_races("`multiplex_clustering`", "L1k", pm.multiplex_clustering, _scores, {"pymnet": peers.clustering}),
    *_races("`multiplex_closeness`", "L1k AUCS", pm.multiplex_closeness, _scores, {"igraph": peers.closeness}),
    *_races("`multiplex_betweenness`", "L1k", pm.multiplex_betweenness, _scores, {"igraph": peers.betweenness}),
    *_races("`multiplex_pagerank`", "L10k L1k AUCS", pm.multiplex_pagerank, _scores, {"igraph": peers.pagerank}),
    *_races("`multiplex_eigenvector`", "L10k L1k", pm.multiplex_eigenvector, _scores, {"scipy": peers.eigenvector}),
    *_reduction("L1k"),
    *_reduction("L3k", compare=_estimated, patience=30),
]
