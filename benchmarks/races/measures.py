"""Node scores and components beside igraph and networkit."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

import plexmine as pm
from benchmarks.inputs.simple_graphs import SimpleGraph, by_node
from benchmarks.races.race import Entrant, Lap, Race, equal_within, from_file, on_open_graph

Peers = dict[str, Callable[[Any], Any]]
"""By library, a function of that library's graph."""

G10k, G1M, G10M = map(SimpleGraph, ("G10k", "G1M", "G10M"))
PAGES, HEPTH, FACEBOOK = map(SimpleGraph, ("facebook-pages", "cit-hepth", "ego-facebook"))

_EQUAL = equal_within(1e-8)


def _peer(given: SimpleGraph, library: str, call: Callable[[Any], Any], *, cold: bool) -> Entrant:
    def ready() -> Lap:
        warnings.filterwarnings("ignore", category=RuntimeWarning)  # igraph, on scores near 0
        build = getattr(given, library)
        graph = build()
        return Lap(lambda: call(build() if cold else graph), np.asarray)

    return ready


def _races(
    name: str, peers: Peers, *inputs: SimpleGraph, variant: str = "", cold: bool = False, **options: Any
) -> list[Race]:
    ours = from_file if cold else on_open_graph
    return [
        Race(
            f"`{name}`" + ", with direction" * given.directed + ", from the file" * cold + variant,
            given.name,
            ours(given.file, lambda graph: getattr(pm, name)(graph, **options), by_node),
            {library: _peer(given, library, call, cold=cold) for library, call in peers.items()},
            _same_groups if name == "components" else _EQUAL,
            headline=(name, given) in (("pagerank", G10M), ("closeness", G10k)),
            patience=20,
        )
        for given in inputs
    ]


def _same_groups(ours: Any, theirs: Any) -> str:
    assert len(set(zip(ours, theirs, strict=True))) == len(set(ours)) == len(set(theirs))
    return "Equal"


def _networkit(path: str, *arguments: Any, read: Callable[[Any], Any] = lambda ran: ran.scores()) -> Peers:
    def call(graph: Any) -> Any:
        import networkit

        module, name = path.split(".")
        algorithm = getattr(getattr(networkit, module), name)(graph, *arguments)
        algorithm.run()
        return read(algorithm)

    return {"networkit": call}


def _igraph(method: str, **options: Any) -> Peers:
    return {"igraph": lambda graph: getattr(graph, method)(**options)}


def _with_direction(*inputs: SimpleGraph) -> list[SimpleGraph]:
    return [given._replace(directed=True) for given in inputs]


_PAGERANK, _PERSONAL = _igraph("pagerank"), _igraph("personalized_pagerank", reset_vertices=[0])
_CORES = _networkit("centrality.CoreDecomposition")
_PARTS = _networkit("components.ConnectedComponents", read=lambda ran: ran.getPartition().getVector())
_IGRAPH_PARTS: Peers = {"igraph": lambda graph: graph.connected_components().membership}
_ROADS = FACEBOOK._replace(weighted=True)
_BY_LENGTH: dict[str, Any] = {"variant": ", by length", "length": "weight"}

RACES = [
    *_races("pagerank", _PAGERANK, G10M, PAGES, *_with_direction(G1M, HEPTH)),
    *_races("pagerank", _PERSONAL, PAGES, variant=", personalised", restart=["0"]),
    *_races("pagerank", _PAGERANK, G1M, PAGES, cold=True),
    *_races("hits", _igraph("authority_score"), *_with_direction(G1M)),
    *_races("eigenvector", _igraph("eigenvector_centrality"), G1M),
    *_races("closeness", _networkit("centrality.Closeness", True, 1), G10k),
    *_races("closeness", _igraph("closeness", weights="weight"), _ROADS, **_BY_LENGTH),
    *_races("betweenness", _igraph("betweenness"), FACEBOOK),
    *_races("betweenness", _igraph("betweenness", weights="weight"), _ROADS, **_BY_LENGTH),
    *_races("clustering", _networkit("centrality.LocalClusteringCoefficient", True), G1M),
    *_races("core_numbers", _CORES, G1M, PAGES),
    *_races("components", _PARTS, G1M),
    *_races("components", _IGRAPH_PARTS, PAGES),
]
