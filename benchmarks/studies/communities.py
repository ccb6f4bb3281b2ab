"""How good the communities are.

python -m benchmarks.studies.communities [--only groups,modularity,covers] [NAME ...]

groups       every method, or those named, on the networks with known groups
modularity   Leiden's beside igraph's on the public networks, or those named
covers       how well each method finds planted covers
"""

import random
import sys
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array, triu

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.inputs.real_networks import NETWORKS, WITH_KNOWN_GROUPS, known_groups, load_network
from benchmarks.measure import data_folder, print_header, print_row
from plexmine import catalog
from plexmine.core.options import REQUIRED, options_of


def on_known_groups(methods: list[str]) -> None:
    graphs = {name: load_network(name, _data()) for name in WITH_KNOWN_GROUPS}
    print_header("Method", *graphs)
    for method in methods or _community_methods(graphs["karate"]):
        print_row([f"`{method}`", *(_method_cell(method, name, graph) for name, graph in graphs.items())])


def leiden_modularity(names: list[str]) -> None:
    print_header("Network", "Edges", "Default seed", "Worst of 10 seeds", "igraph's worst", "Its mean", "Its best")
    for name in names or NETWORKS:
        random.seed(0)  # igraph draws from it
        graph = load_network(name, _data())
        peer, weights = igraph_of(graph.adjacency(), graph.directed)
        theirs = [peer.modularity(peer.community_leiden("modularity", weights), weights) for _ in range(10)]
        ours = [pm.leiden(graph, seed=seed).summary["modularity"] for seed in range(10)]
        qualities = (f"{quality:.4f}" for quality in (ours[0], min(ours), min(theirs), np.mean(theirs), max(theirs)))
        print_row([name + ", directed" * graph.directed, f"{len(weights):,}", *qualities])


def planted_covers(names: list[str]) -> None:
    methods = names or ["clique_percolation", "copra", "lfm", "moses", "leiden"]
    print_header("Communities a node", *(f"`{name}`" for name in methods))
    for memberships in (1, 1.2, 2, 3):
        graph, truth = _planted_cover(memberships)
        found = (getattr(pm, name)(graph, **({"k": 4} if name == "clique_percolation" else {})) for name in methods)
        scores = (pm.compare_partitions(graph, partition=each, reference=truth).summary for each in found)
        print_row([f"{memberships}", *(f"{each['overlapping_nmi']:.2f}" for each in scores)])


def igraph_of(links: csr_array, directed: bool = False) -> tuple[Any, list[float]]:
    import igraph

    entries = (links if directed else triu(links)).tocoo()
    return igraph.Graph(links.shape[0], np.column_stack(entries.coords).tolist(), directed), entries.data.tolist()


def _community_methods(graph: pm.Graph) -> list[str]:
    """The topic's analyses that need no option, judge no partition, and give rows `node, community`."""

    def finds_communities(function: Callable[..., pm.Result]) -> bool:
        if any(name == "partition" or option.default is REQUIRED for name, option in options_of(function).items()):
            return False
        return function(graph).table.columns[:2] == ["node", "community"]

    entries = [entry for entry in catalog.entries().values() if entry.topic == "communities"]
    return sorted(entry.name for entry in entries if finds_communities(entry.function()))


def _method_cell(method: str, name: str, graph: pm.Graph) -> str:
    """NMI / overlapping NMI / modularity."""
    members = getattr(pm, method)(graph).table.select("node", "community")
    reference = pl.DataFrame({"node": graph.node_ids, "group": known_groups(name, graph, _data())})
    scores = pm.compare_partitions(graph, partition=members, reference=reference).summary
    quality = pm.community_quality(graph, partition=members).summary["modularity"]
    plain = "–" if scores["nmi"] is None else f"{scores['nmi']:.2f}"
    return f"{plain} / {scores['overlapping_nmi']:.2f} / {quality:.3f}"


def _planted_cover(memberships: float, size: int = 2000, members: int = 25) -> tuple[pm.Graph, pl.DataFrame]:
    """Groups in which half of the pairs are linked, and two further links a node on average."""
    draws = np.random.default_rng(1)
    places = np.concatenate([draws.permutation(size) for _ in range(int(np.ceil(memberships)))])
    groups = places[: int(size * memberships)].reshape(-1, members)
    pairs = np.array([pair for group in groups for pair in combinations(group, 2)])
    edges = np.vstack([pairs[draws.random(len(pairs)) < 0.5], draws.integers(0, size, (size, 2))])
    truth = pl.DataFrame({"node": groups.ravel(), "community": np.arange(groups.size) // members})
    return pm.load(":memory:", edges=pl.DataFrame(edges, ["source", "target"])), truth


def _data() -> Path:
    return data_folder() or sys.exit("Set PLEXMINE_DATA to the folder of the public data sets.")


if __name__ == "__main__":
    parts = {"groups": on_known_groups, "modularity": leiden_modularity, "covers": planted_covers}
    parser = parser_of(__doc__, parts)
    parser.add_argument("names", nargs="*")
    chosen = parser.parse_args()
    for part in chosen.only:
        parts[part](chosen.names)
