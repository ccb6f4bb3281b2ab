"""Multiplex communities beside leidenalg and uunet.

    python -m benchmarks.multiplex_communities [--only real,peers,abacus,scale,layers,methods]

The peers are `pip install leidenalg uunet`. Their times leave out building their graphs, and ours loading the file.
"""

import multiprocessing
import tempfile
import time
from pathlib import Path

import numpy as np

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.inputs.networks import planted_network, work_folder
from benchmarks.measure import best_of, data_folder, in_fresh_process, print_header, print_row
from plexmine.multiplex.communities.modularity import MultiplexModularity
from plexmine.multiplex.states import multiplex_of

PEER_LIMIT = 300
REAL = {"AUCS": "aucs/*.mpx", "Lazega": "lazega/**/*_multiplex.edges", "eu-air": "eu-air/**/*_multiplex.edges"}


def planted_multiplex(actors: int, layers: int = 3, degree: int = 30) -> Path:
    """A planted network whose edges are dealt out to the layers, so that all have the same groups."""
    path = work_folder() / f"multiplex-{actors}-{layers}-{degree}.duckdb"
    if not path.exists():
        edges = planted_network(actors, degree)[0]
        pm.load(path, edges=edges.with_columns(layer=np.random.default_rng(0).integers(layers, size=edges.height)))
    return path


def real_multiplex(data: Path, name: str) -> pm.Graph:
    return pm.load(":memory:", edges=next(data.glob(REAL[name])))


def by_leidenalg(graph: pm.Graph, seed: int = 0) -> tuple[float, float]:
    """Its time and the modularity of its labels, with one vertex a state and categorical coupling of weight 1."""
    import igraph
    import leidenalg

    multiplex = multiplex_of(graph)
    modularity = MultiplexModularity(multiplex)
    links, ties = multiplex.links.tocoo(), modularity.coupling.matrix(multiplex.node, multiplex.layer).tocoo()

    def part(entries, chosen, kind, **options):
        chosen = chosen & (multiplex.directed | (entries.row < entries.col))
        edges = np.column_stack([entries.row[chosen], entries.col[chosen]])
        peer = igraph.Graph(multiplex.size, edges, directed=multiplex.directed)
        return kind(peer, weights=entries.data[chosen].tolist(), **options)

    layers = range(len(multiplex.layer_names))
    parts = [part(links, multiplex.layer[links.row] == k, leidenalg.RBConfigurationVertexPartition) for k in layers]
    parts.append(part(ties, ties.data > 0, leidenalg.CPMVertexPartition, resolution_parameter=0))
    optimiser = leidenalg.Optimiser()
    optimiser.set_rng_seed(seed)
    seconds = best_of(lambda: optimiser.optimise_partition_multiplex(parts), repeats=1).seconds
    return seconds, modularity.quality(parts[0].membership)


def beside_leidenalg(graphs: dict[str, pm.Graph], seeds: int) -> None:
    print_header("Network", "plexmine, s", "leidenalg, s", "Ratio", "Modularity", "leidenalg's, mean", "Its best")
    for name, graph in graphs.items():
        pm.multiplex_leiden(graph)
        seconds, found = best_of(lambda graph=graph: pm.multiplex_leiden(graph))
        times, qualities = zip(*(by_leidenalg(graph, seed) for seed in range(seeds)), strict=True)
        figures = [f"{each:.4f}" for each in (found.summary["modularity"], np.mean(qualities), max(qualities))]
        print_row([name, seconds, min(times), min(times) / seconds, *figures])


def _uunet_abacus(file: str, messages) -> None:
    from uunet import multinet

    network = multinet.read(file)
    messages.put(None)
    messages.put(best_of(lambda: multinet.abacus(network, 3, 2), repeats=1).seconds)


def beside_uunet() -> None:
    print_header("Actors", "abacus, s", "uunet, s", "Ratio", "Communities")
    for actors in (1000, 10_000):
        graph, context = pm.open(planted_multiplex(actors)), multiprocessing.get_context("spawn")
        pm.abacus(graph)
        seconds, found = best_of(lambda graph=graph: pm.abacus(graph))
        with tempfile.NamedTemporaryFile(suffix=".csv") as file:
            graph.edges().select("source", "target", "layer").write_csv(file.name, include_header=False)
            peer = context.Process(target=_uunet_abacus, args=(file.name, messages := context.SimpleQueue()))
            peer.start()
            messages.get()
            peer.join(PEER_LIMIT)
            over, theirs = ("over ", PEER_LIMIT) if peer.is_alive() else ("", messages.get())
            peer.kill()
        print_row(
            [actors, seconds, f"{over}{theirs:.3g}", f"{over}{theirs / seconds:.0f}", found.summary["communities"]]
        )


def _from_cold_file(path: Path, name: str, options: dict) -> tuple[float, dict]:
    getattr(pm, name)(pm.demo_network())
    began = time.perf_counter()
    summary = getattr(pm, name)(pm.open(path), **options).summary
    return time.perf_counter() - began, dict(summary)


def alone(runs: list[tuple[str, tuple[int, int, int], dict]]) -> None:
    print_header("Analysis", "Actors", "Layers", "Edges", "From a cold file, s", "Peak MB", "Modularity")
    for name, (actors, layers, degree), options in runs:
        (seconds, summary), peak = in_fresh_process(
            _from_cold_file, planted_multiplex(actors, layers, degree), name, options
        )
        label = " ".join([name, *options.values()])
        print_row([label, actors, layers, actors * degree // 2, seconds, round(peak), summary.get("modularity", "")])


if __name__ == "__main__":
    only = parser_of(__doc__, ["real", "peers", "abacus", "scale", "layers", "methods"]).parse_args().only
    if "real" in only and (data := data_folder()):
        beside_leidenalg({name: real_multiplex(data, name) for name in REAL}, seeds=5)
    if "peers" in only:
        beside_leidenalg({"10,000 actors, 3 layers": pm.open(planted_multiplex(10_000))}, seeds=2)
    if "abacus" in only:
        beside_uunet()
    if "scale" in only:
        alone([("multiplex_leiden", (actors, 3, 30), {}) for actors in (100_000, 1_000_000)])
    if "layers" in only:
        couplings = [{"coupling": kind} for kind in ("categorical", "ordinal")]
        alone([("multiplex_leiden", (100_000, 500, 30), options) for options in couplings])
        alone([("layer_consensus", (10_000, 100, 30), {})])
    if "methods" in only:
        names = ["aggregate_communities", "layer_consensus", "abacus", "mux_licod", "multiplex_quality"]
        alone([(name, (actors, 3, 30), {}) for name in names for actors in (10_000, 100_000)])
        alone([(name, (1000, 3, 30), {}) for name in ("lart", "multi_objective", "multiplex_infomap")])
