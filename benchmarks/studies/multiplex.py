"""Multiplex modularity beside leidenalg's, the consensus of sparse layers, and Kanawati's two experiments.

PLEXMINE_DATA=FOLDER python -m benchmarks.studies.multiplex [--only modularity,consensus,lazega,ensembles]
"""

from pathlib import Path

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.inputs.multiplexes import REAL, planted_multiplex, real_multiplex
from benchmarks.inputs.networks import planted_network
from benchmarks.inputs.real_networks import known_groups, load_network
from benchmarks.measure import data_folder, print_header, print_row
from benchmarks.races.multiplex_peers import leiden

ONE_GRAPH = ("licod", "louvain", "walktrap", "girvan_newman", "infomap")
MULTIPLEX = ("multiplex_leiden", "mux_licod", "lart", "multi_objective", "multiplex_infomap")


def modularity(data: Path, seeds: int = 5) -> None:
    print_header("Network", "`multiplex_leiden`", "`starts=2`", "leidenalg's mean", "Its best")
    for name in REAL:
        graph = real_multiplex(data, name)
        ours = [pm.multiplex_leiden(graph, starts=starts).summary["modularity"] for starts in (None, 2)]
        theirs = [lap.answer(lap.run()) for lap in (leiden(graph, seed) for seed in range(seeds))]
        print_row([name, *(f"{each:.4f}" for each in (*ours, np.mean(theirs), max(theirs)))])


def consensus(_: Path, nodes: int = 4000, degree: int = 30) -> None:
    groups = planted_network(nodes, degree)[1]
    truth = pl.DataFrame({"node": np.arange(nodes).astype(str), "group": groups})
    print_header("Layers", "Default threshold", "Communities", "ARI", "Communities at 0.5", "ARI at 0.5")
    for layers in (3, 6, 10, 20):
        graph = planted_multiplex(nodes, degree, layers=layers)
        both, cells = [pm.layer_consensus(graph, threshold=each) for each in (None, 0.5)], []
        for found in both:
            agreement = pm.compare_partitions(graph, partition=found, reference=truth).summary["ari"]
            cells += [f"{found.summary['communities']:,}", f"{agreement:.2f}"]
        print_row([layers, f"{both[0].summary['threshold']:.2f}", *cells])


def lazega(data: Path) -> None:
    methods = [*MULTIPLEX, *(f"{way}:{name}" for way in ("aggregate", "consensus") for name in ONE_GRAPH)]
    found = pm.compare_methods(real_multiplex(data, "Lazega"), methods=methods)
    pairs = {frozenset(row[:2]): row[2:4] for row in found["agreement"].rows()}
    columns = ["method", "communities", "modularity", "redundancy", "complementarity", "pareto"]
    print_header(*columns, "NMI with multiplex_leiden", "ARI")
    for row in found.table.select(columns).rows():
        print_row([*row, *pairs.get(frozenset([row[0], MULTIPLEX[0]]), ("", ""))])


def ensembles(data: Path, seeds: int = 30) -> None:
    print_header("Network", "NMI without", "NMI with", "ARI without", "ARI with", "Better", "Worse", "Selected")
    for name in ("karate", "polbooks", "dolphins"):
        graph = load_network(name, data)
        truth = graph.node_table(group=known_groups(name, graph, data))
        rows = []
        for seed in range(seeds):
            found = pm.select_ensemble(graph, seed=seed)
            both = [
                pm.compare_partitions(graph, partition=each, reference=truth) for each in (found["unselected"], found)
            ]
            rows.append(
                [*(each.summary[score] for score in ("nmi", "ari") for each in both), found.summary["clusterings"]]
            )
        *scores, selected = np.array(rows).T
        spreads = [f"{each.mean():.2f} ± {each.std():.2f}" for each in scores]
        gain = (scores[1] - scores[0]).round(9)
        print_row([name, *spreads, int((gain > 0).sum()), int((gain < 0).sum()), float(selected.mean())])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (modularity, consensus, lazega, ensembles)}
    parser = parser_of(__doc__, parts)
    only = parser.parse_args().only
    if not (data := data_folder()):
        parser.error("Set PLEXMINE_DATA.")
    for chosen in only:
        parts[chosen](data)
