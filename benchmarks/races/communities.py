"""Finding communities, and judging them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.inputs.networks import SIZES, planted_network
from benchmarks.inputs.simple_graphs import SimpleGraph
from benchmarks.races.race import Entrant, Lap, Race, equal_within, on_open_graph, scored

G10K, G1M, G10M = map(SimpleGraph, ("G10k", "G1M", "G10M"))
PAGES, HEPTH, ROUTERS, TWITCH = map(SimpleGraph, ("facebook-pages", "cit-hepth", "as20000102", "twitch-engb"))

_NETWORKIT = {"leiden": "ParallelLeiden", "louvain": "PLM", "label_propagation": "PLP"}
_MODULARITY = scored("Modularity", ".4f")
_STARTS = 100


def _dividing(graph: SimpleGraph, method: str, **options: Any) -> Entrant:
    return on_open_graph(
        graph.file, lambda opened: getattr(pm, method)(opened, **options), lambda found: found.summary["modularity"]
    )


def _beside_networkit(
    method: str, graph: SimpleGraph, *, headline: bool = False, patience: float = 15, **options: Any
) -> Race:
    def peer() -> Lap:
        from networkit import community

        other = graph.networkit()
        return Lap(
            lambda: getattr(community, _NETWORKIT[method])(other).run(),
            lambda found: community.Modularity().getQuality(found.getPartition(), other),
        )

    job = ", ".join([f"`{method}`", *(f"`{name}={value}`" for name, value in options.items())])
    ours = _dividing(graph, method, **options)
    return Race(job, graph.name, ours, {"networkit": peer}, _MODULARITY, headline, patience)


def _beside_igraph(job: str, method: str, graph: SimpleGraph, divide: Callable[[Any], Any]) -> Race:
    def peer() -> Lap:
        return Lap(partial(divide, graph.igraph()), lambda found: found.modularity)

    return Race(job, graph.name, _dividing(graph, method), {"igraph": peer}, _MODULARITY, patience=30)


def _best_of_ten(other: Any) -> Any:
    return max((other.community_leiden("modularity") for _ in range(10)), key=lambda found: found.modularity)


def _walktrap(other: Any) -> Any:
    return other.community_walktrap().as_clustering()


def _sizes(found: pm.Result) -> list[int]:
    return sorted(found.table["community"].value_counts()["count"])


def _cliques(graph: SimpleGraph) -> Race:
    def peer() -> Lap:
        from networkit.clique import MaximalCliques

        other = graph.networkit()
        return Lap(
            lambda: MaximalCliques(other).run(),
            lambda found: sorted(len(each) for each in found.getCliques() if len(each) >= 3),
        )

    ours = on_open_graph(graph.file, pm.cliques, _sizes)
    return Race("`cliques`", graph.name, ours, {"networkit": peer}, equal_within(0))


def _percolation(graph: SimpleGraph) -> Race:
    def peer() -> Lap:
        import networkx

        other = networkx.Graph(graph.edges().rows())
        return Lap(lambda: list(networkx.community.k_clique_communities(other, 4)), lambda sets: sorted(map(len, sets)))

    ours = on_open_graph(graph.file, lambda opened: pm.clique_percolation(opened, k=4), _sizes)
    return Race("`clique_percolation`, `k=4`", graph.name, ours, {"networkx": peer}, equal_within(0))


def _local(graph: SimpleGraph) -> Race:
    def starts() -> list[int]:
        return np.random.default_rng(0).choice(graph.size(), _STARTS, replace=False).tolist()

    def ours() -> Lap:
        call = partial(pm.local_community, pm.open(graph.file()), nodes=list(map(str, starts())), separately=True)
        return Lap(call, lambda found: found["communities"]["m"].mean())

    def peer() -> Lap:
        from networkit.scd import GCE

        def mean_m(found: dict[int, set[int]]) -> Any:
            rows = [(str(node), start) for start, members in found.items() for node in members]
            cover = pl.DataFrame(rows, ["node", "community"], orient="row")
            return pm.community_quality(pm.open(graph.file()), partition=cover).summary["mean_m"]

        other, nodes = graph.networkit(), set(starts())
        return Lap(lambda: GCE(other, "M").run(nodes), mean_m)

    return Race(f"`local_community` of {_STARTS} nodes", graph.name, ours, {"networkit": peer}, scored("Mean M"))


def _lfm(graph: SimpleGraph) -> Race:
    def peer() -> Lap:
        from networkit import community, scd

        other = graph.networkit()
        return Lap(
            lambda: community.LFM(other, scd.LFMLocal(other)).run(), lambda found: found.getCover().numberOfSubsets()
        )

    ours = on_open_graph(graph.file, pm.lfm, lambda found: found.summary["seeds"])
    return Race("`lfm`", graph.name, ours, {"networkit": peer}, scored("Communities grown", ","))


def _groups(graph: SimpleGraph, moved: float = 0) -> np.ndarray:
    """The planted group of each node, with this share of the nodes in a random one."""
    groups, random = planted_network(SIZES[graph.name])[1], np.random.default_rng(0)
    return np.where(random.random(len(groups)) < moved, random.permutation(groups), groups)


def _as_partition(opened: pm.Graph, labels: np.ndarray) -> pl.DataFrame:
    """In the graph's order, as a peer's labels are."""
    return opened.node_table(community=labels[opened.node_ids.cast(pl.Int64).to_numpy()])


def _quality(graph: SimpleGraph) -> list[Race]:
    def ours(answer: Callable[[pm.Result], Any]) -> Lap:
        opened = pm.open(graph.file())
        return Lap(partial(pm.community_quality, opened, partition=_as_partition(opened, _groups(graph))), answer)

    def igraphs() -> Lap:
        return Lap(partial(graph.igraph().modularity, _groups(graph).tolist()), float)

    def networkits() -> Lap:
        from networkit import Partition, community

        other, labels = graph.networkit(), _groups(graph).tolist()
        groups = Partition(len(labels), labels)
        measures = community.IntrapartitionDensity, community.IsolatedInterpartitionConductance
        return Lap(
            lambda: (community.Modularity().getQuality(groups, other), [of(other, groups).run() for of in measures]),
            lambda found: [found[0], *sorted(found[1][0].getValues())],
        )

    overall = partial(ours, lambda found: found.summary["modularity"])
    by_group = partial(ours, lambda found: [found.summary["modularity"], *sorted(found.table["density"])])
    job, equal = "`community_quality`, 13 values a community; the peer ", equal_within(1e-9)
    return [
        Race(job + "modularity alone", graph.name, overall, {"igraph": igraphs}, equal),
        Race(job + "modularity, density and conductance", graph.name, by_group, {"networkit": networkits}, equal),
    ]


def _comparing(graph: SimpleGraph) -> Race:
    def ours() -> Lap:
        opened = pm.open(graph.file())
        found, known = (_as_partition(opened, _groups(graph, moved)) for moved in (0.05, 0))
        call = partial(pm.compare_partitions, opened, partition=found, reference=known)
        return Lap(call, lambda scores: scores.table.select("nmi", "ari", "vi").row(0))

    def peer() -> Lap:
        from igraph import compare_communities

        both = [_groups(graph, moved).tolist() for moved in (0.05, 0)]
        return Lap(lambda: [compare_communities(*both, score) for score in ("nmi", "adjusted_rand", "vi")], list)

    job = "`compare_partitions`, 7 scores; the peer NMI, ARI and VI"
    return Race(job, graph.name, ours, {"igraph": peer}, equal_within(1e-9))


def _attribute_quality(size: int) -> Race:
    def points() -> tuple[np.ndarray, np.ndarray]:
        teams = np.arange(size) % 20
        table = np.random.default_rng(0).normal(size=(size, 8)) + teams[:, None]
        return (table - table.mean(axis=0)) / table.std(axis=0), teams

    def ours() -> Lap:
        table, teams = points()
        opened = pm.load(":memory:", nodes=pl.DataFrame(table).with_columns(node=np.arange(size), team=teams))
        return Lap(partial(pm.attribute_quality, opened, partition="team"), lambda found: found.summary["silhouette"])

    def peer() -> Lap:
        from sklearn.metrics import silhouette_score

        return Lap(partial(silhouette_score, *points()), float)

    job = "`attribute_quality`, 4 indexes; the peer silhouette alone"
    return Race(job, f"{size:,} × 8", ours, {"scikit-learn": peer}, equal_within(1e-6))


RACES = [
    _beside_networkit("leiden", G10M, headline=True, patience=60),
    *(_beside_networkit("leiden", graph) for graph in (HEPTH, PAGES, ROUTERS)),
    _beside_networkit("leiden", ROUTERS, starts=1),
    _beside_igraph("`leiden`; the peer its best of ten runs", "leiden", ROUTERS, _best_of_ten),
    *(_beside_networkit("louvain", graph) for graph in (G1M, PAGES, ROUTERS)),
    *(_beside_networkit("label_propagation", graph) for graph in (G1M, HEPTH, PAGES, ROUTERS)),
    *(_beside_igraph("`walktrap`", "walktrap", graph, _walktrap) for graph in (G10K, TWITCH)),
    *map(_cliques, (G1M, G10K)),
    _percolation(G10K),
    _lfm(G10K),
    *map(_local, (G1M, G10K)),
    *_quality(G1M),
    _comparing(G1M),
    _attribute_quality(10_000),
]
