"""Kanawati's two experiments: methods compared on Lazega's lawyers, and ensemble selection on three small networks.

PLEXMINE_DATA=FOLDER python -m benchmarks.multiplex_studies [--seeds N]
"""

import argparse
from pathlib import Path

import numpy as np

import plexmine as pm
from benchmarks.inputs.real_networks import known_groups, load_network
from benchmarks.measure import data_folder, print_header, print_row
from benchmarks.multiplex_communities import real_multiplex

ONE_GRAPH = ("licod", "louvain", "walktrap", "girvan_newman", "infomap")
MULTIPLEX = ("multiplex_leiden", "mux_licod", "lart", "multi_objective", "multiplex_infomap")


def compare_on_lazega(data: Path) -> None:
    methods = [*MULTIPLEX, *(f"{way}:{name}" for way in ("aggregate", "consensus") for name in ONE_GRAPH)]
    found = pm.compare_methods(real_multiplex(data, "Lazega"), methods=methods)
    pairs = {frozenset(row[:2]): row[2:4] for row in found["agreement"].rows()}
    columns = ["method", "communities", "modularity", "redundancy", "complementarity", "pareto"]
    print_header(*columns, "NMI with multiplex_leiden", "ARI")
    for row in found.table.select(columns).rows():
        print_row([*row, *pairs.get(frozenset([row[0], MULTIPLEX[0]]), ("", ""))])


def select_ensembles(data: Path, seeds: int) -> None:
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
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seeds", type=int, default=30)
    seeds = parser.parse_args().seeds
    if not (data := data_folder()):
        parser.error("Set PLEXMINE_DATA.")
    compare_on_lazega(data)
    select_ensembles(data, seeds)
