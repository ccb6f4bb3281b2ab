"""The generators. A peer returns its own graph in memory, which is more than arrays and less than a database."""

import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from operator import methodcaller
from pathlib import Path
from typing import Any

import numpy as np

import plexmine as pm
from benchmarks.inputs.networks import work_folder
from benchmarks.races.race import Entrant, Lap, Race, scored

_NODES = 500_000
_INITIATOR, _POWER = np.array([[0.9, 0.6], [0.6, 0.14]]), 20
_KRONECKER = {"initiator": _INITIATOR.tolist(), "power": _POWER, "directed": True}

Options = Callable[[], dict[str, Any]]


def _as_arrays(name: str, options: Options) -> Lap:
    draw = partial(getattr(pm, name), **options())
    return Lap(lambda: list(draw().batches()), lambda batches: sum(len(each.source) for each in batches))


def _into_memory(name: str, options: Options) -> Lap:
    draw = partial(getattr(pm, name), **options())
    return Lap(lambda: draw().to_graph(), lambda graph: graph.layers[0].edges)


def _into_file(name: str, options: Options) -> Lap:
    draw, folder = partial(getattr(pm, name), **options()), tempfile.mkdtemp(dir=work_folder())
    paths = (Path(folder, f"{lap}.duckdb") for lap in range(100))

    def count_and_delete(graph: pm.Graph) -> int:
        edges = graph.layers[0].edges
        shutil.rmtree(folder)
        return edges

    return Lap(lambda: draw().to_graph(next(paths)), count_and_delete)


def _networkit(model: Callable[[Any], Any], name: str = "networkit") -> dict[str, Entrant]:
    def ready() -> Lap:
        import networkit

        return Lap(lambda: model(networkit.generators).generate(), methodcaller("numberOfEdges"))

    return {name: ready}


def _rmat(models: Any) -> Any:
    return models.RmatGenerator(_POWER, round((_INITIATOR.sum() / 2) ** _POWER), *_INITIATOR.ravel() / _INITIATOR.sum())


def _lfr(models: Any) -> Any:
    model = models.LFRGenerator(_NODES // 5)
    model.generatePowerlawDegreeSequence(15, 200, -2.5).generatePowerlawCommunitySizeSequence(300, 900, -1)
    return model.setMu(0.2)


def _degrees() -> np.ndarray:
    return pm.chung_lu(nodes=_NODES)["nodes"]["expected_degree"].round().to_numpy()


def _networkit_chung_lu() -> Lap:
    degrees = _degrees().astype(int).tolist()
    return _networkit(lambda models: models.ChungLuGenerator(degrees))["networkit"]()


def _igraph_forest_fire() -> Lap:
    import igraph

    return Lap(lambda: igraph.Graph.Forest_Fire(_NODES // 5, 0.37, 0.32 / 0.37, directed=True), methodcaller("ecount"))


_DESTINATIONS = {"as arrays": _as_arrays, "into a database": _into_memory, "into a database file": _into_file}


def _races(name: str, size: str, options: Options, peers: dict[str, Entrant], *destinations: str) -> list[Race]:
    return [
        Race(f"`{name}`, {each}", size, partial(_DESTINATIONS[each], name, options), peers, scored("Edges", ","))
        for each in destinations or ["as arrays", "into a database"]
    ]


def _nodes() -> dict[str, Any]:
    return {"nodes": _NODES}


RACES = [
    *_races(
        "kronecker",
        "2²⁰ nodes",
        lambda: _KRONECKER,
        _networkit(_rmat, "networkit's R-MAT"),
        "as arrays",
        "into a database file",
    ),
    *_races(
        "erdos_renyi",
        "500k nodes",
        _nodes,
        _networkit(lambda models: models.ErdosRenyiGenerator(_NODES, 10 / _NODES)),
    ),
    *_races(
        "small_world", "500k nodes", _nodes, _networkit(lambda models: models.WattsStrogatzGenerator(_NODES, 5, 0.1))
    ),
    *_races(
        "preferential_attachment",
        "500k nodes",
        _nodes,
        _networkit(lambda models: models.BarabasiAlbertGenerator(5, _NODES)),
    ),
    *_races("chung_lu", "500k nodes", lambda: {"degrees": _degrees()}, {"networkit": _networkit_chung_lu}),
    *_races(
        "forest_fire", "100k nodes", lambda: {"nodes": _NODES // 5}, {"igraph": _igraph_forest_fire}, "into a database"
    ),
    *_races(
        "planted",
        "100k nodes",
        lambda: {"nodes": _NODES // 5, "communities": _NODES // 2750, "max_degree": 200},
        _networkit(_lfr, "networkit's LFR"),
        "into a database",
    ),
]
