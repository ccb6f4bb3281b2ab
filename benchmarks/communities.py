"""Community detection: speed beside networkit and igraph, and every method's agreement with known groups.

python -m benchmarks.communities speed [INPUT ...]      Leiden, Louvain and label propagation beside their peers
python -m benchmarks.communities walktrap [INPUT ...]   beside igraph's up to 20,000 nodes, with peak memory
python -m benchmarks.communities modularity             Leiden's beside igraph's on the public networks
python -m benchmarks.communities methods [METHOD ...]   NMI, modularity and time of every method

An INPUT is a public network, a generated one such as G1M or G10M, `hubs`, or a number of nodes to generate.
"""

import argparse
import random
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array, triu

import plexmine as pm
from benchmarks.inputs.networks import SIZES, named_database, planted_network
from benchmarks.inputs.real_networks import NETWORKS, WITH_KNOWN_GROUPS, known_groups, load_network
from benchmarks.measure import best_of, data_folder, in_fresh_process, print_header, print_row
from plexmine import catalog
from plexmine.communities.partition import modularity
from plexmine.core.options import REQUIRED, options_of

NETWORKIT = {"leiden": "ParallelLeiden", "louvain": "PLM", "label_propagation": "PLP"}
IGRAPH = {
    "leiden": ("community_leiden", "modularity"),
    "louvain": ("community_multilevel",),
    "label_propagation": ("community_label_propagation",),
}
_MOST_EDGES_FOR_IGRAPH = 1_000_000
_MOST_FOR_IGRAPHS_WALKTRAP = 20_000


def speed(inputs: list[str]) -> None:
    print_header("Input", "Method", "plexmine, s", "networkit", "igraph", "Ratio", "Modularity", "networkit", "igraph")
    for name in inputs or ["G1M", "hubs", *(["facebook-pages", "cit-hepth"] if data_folder() else [])]:
        graph = _input(name)
        seconds, links = best_of(partial(graph.adjacency, directed=False), 1)
        print_row([name, "reading the matrix, once", seconds, *[""] * 6])
        seeds = range(3 if links.nnz > 10**7 else 15)
        for method, peers in _peer_runs(links).items():
            ours = _medians([partial(_our_labels, method, graph, seed) for seed in seeds], links)
            theirs = [_medians([run] * len(seeds), links) for run in peers]
            ratio = f"{min(seconds for seconds, _ in theirs) / ours[0]:.1f}x"
            times, qualities = zip(*[ours, *theirs, ("", "")][:3], strict=True)
            print_row([name, f"`{method}`", *times, ratio, *qualities])


def walktrap(inputs: list[str]) -> None:
    print_header("Input", "plexmine, s", "igraph", "Ratio", "Peak MB", "igraph", "Modularity", "igraph")
    for name in inputs or ["G10k", *(["lastfm-asia", "twitch-engb", "as20000102"] if data_folder() else []), "50000"]:
        (seconds, quality, nodes), peak = in_fresh_process(_our_walktrap, name)
        theirs = ["not run", "", "", ""]
        if nodes <= _MOST_FOR_IGRAPHS_WALKTRAP:
            (slower, other), higher = in_fresh_process(_igraphs_walktrap, name)
            theirs = [f"{slower:.3g}", f"{slower / seconds:.1f}x", f"{higher:,.0f}", f"{other:.4f}"]
        print_row([name, seconds, *theirs[:2], f"{peak:,.0f}", theirs[2], f"{quality:.4f}", theirs[3]])


def leiden_modularity(names: list[str]) -> None:
    print_header("Network", "Edges", "Default seed", "Worst of 10 seeds", "igraph's worst", "Its mean", "Its best")
    random.seed(0)
    for name in names or NETWORKS:
        graph = load_network(name, _data())
        peer, weights = igraph_of(graph.adjacency(), graph.directed)
        theirs = [peer.modularity(peer.community_leiden("modularity", weights), weights) for _ in range(10)]
        ours = [pm.leiden(graph, seed=seed).summary["modularity"] for seed in range(10)]
        qualities = (f"{quality:.4f}" for quality in (ours[0], min(ours), min(theirs), np.mean(theirs), max(theirs)))
        print_row([name + ", directed" * graph.directed, f"{len(weights):,}", *qualities])


def methods(names: list[str]) -> None:
    graphs = {name: load_network(name, _data()) for name in WITH_KNOWN_GROUPS}
    print_header("Method", *graphs)
    for method in names or community_methods(graphs["karate"]):
        getattr(pm, method)(graphs["karate"])  # Loads the kernels.
        print_row([f"`{method}`", *(_method_cell(method, name, graph) for name, graph in graphs.items())])


def community_methods(graph: pm.Graph) -> list[str]:
    """The topic's analyses that need no option, judge no partition, and give rows `node, community`."""

    def finds_communities(function: Callable[..., pm.Result]) -> bool:
        if any(name == "partition" or option.default is REQUIRED for name, option in options_of(function).items()):
            return False
        return function(graph).table.columns[:2] == ["node", "community"]

    entries = [entry for entry in catalog.entries().values() if entry.topic == "communities"]
    return [entry.name for entry in entries if finds_communities(entry.function())]


def _method_cell(method: str, name: str, graph: pm.Graph) -> str:
    """NMI / modularity / milliseconds. A star marks the overlapping forms of the first two."""
    seconds, found = best_of(partial(getattr(pm, method), graph), budget=0.5)
    members = found.table.select("node", "community")
    reference = pl.DataFrame({"node": graph.node_ids, "group": known_groups(name, graph, _data())})
    scores = pm.compare_partitions(graph, partition=members, reference=reference).table.row(0, named=True)
    agreement = f"{scores['overlapping_nmi']:.2f}\\*" if scores["nmi"] is None else f"{scores['nmi']:.2f}"
    quality = pm.community_quality(graph, partition=members).summary["modularity"]
    return f"{agreement} / {quality:.3f} / {float(f'{1000 * seconds:.2g}'):,.0f}"


def igraph_of(links: csr_array, directed: bool = False) -> tuple[Any, list[float]]:
    import igraph

    entries = (links if directed else triu(links)).tocoo()
    return igraph.Graph(links.shape[0], np.column_stack(entries.coords).tolist(), directed), entries.data.tolist()


def _peer_runs(links: csr_array) -> dict[str, list[Callable[[], Callable[[], Any]]]]:
    """For each method, networkit's run and igraph's. A run returns a function that fetches its labels."""
    import networkit

    ends = tuple(end.astype(np.uint64) for end in triu(links).coords)
    first = networkit.GraphFromCoo(ends, n=links.shape[0])
    second = igraph_of(links)[0] if links.nnz <= 2 * _MOST_EDGES_FOR_IGRAPH else None

    def networkits(name: str) -> Callable[[], Any]:
        found = getattr(networkit.community, name)(first).run()
        return lambda: found.getPartition().getVector()

    def igraphs(name: str, *options: str) -> Callable[[], Any]:
        found = getattr(second, name)(*options)
        return lambda: found.membership

    return {
        method: [partial(networkits, NETWORKIT[method]), *([partial(igraphs, *IGRAPH[method])] if second else [])]
        for method in NETWORKIT
    }


def _our_labels(method: str, graph: pm.Graph, seed: int) -> Callable[[], Any]:
    found = getattr(pm, method)(graph, seed=seed)
    return lambda: found.table["community"]


def _medians(runs: list[Callable[[], Callable[[], Any]]], links: csr_array) -> tuple[float, str]:
    """The median time and modularity of at least three runs, and of more while they are quick."""
    times: list[float] = []
    qualities = []
    for run in runs:
        if len(times) < 3 or sum(times) < 1.5:
            seconds, labels = best_of(run, 1)
            times.append(seconds)
            qualities.append(modularity(links, labels()) or 0)
    return float(np.median(times)), f"{np.median(qualities):.4f}"


def _input(name: str) -> pm.Graph:
    if name.isdigit():
        return pm.load(":memory:", edges=planted_network(int(name))[0])
    if name == "hubs":
        return pm.load(":memory:", edges=planted_network(SIZES["G1M"], largest_hub=5000)[0])
    return pm.open(named_database(name)) if name in SIZES else load_network(name, _data())


def _our_walktrap(name: str) -> tuple[float, float, int]:
    pm.walktrap(pm.demo_network())
    graph = _input(name)
    seconds, found = best_of(partial(pm.walktrap, graph), budget=1)
    return seconds, found.summary["modularity"], graph.node_count


def _igraphs_walktrap(name: str) -> tuple[float, float]:
    peer = igraph_of(_input(name).adjacency(directed=False))[0]
    seconds, found = best_of(lambda: peer.community_walktrap().as_clustering(), budget=1)
    return seconds, found.modularity


def _data() -> Path:
    return data_folder() or sys.exit("Set PLEXMINE_DATA to the folder of the public data sets.")


if __name__ == "__main__":
    jobs = {"speed": speed, "walktrap": walktrap, "modularity": leiden_modularity, "methods": methods}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("inputs", nargs="*")
    arguments = parser.parse_args()
    jobs[arguments.job](arguments.inputs)
