"""How well reputation resists attacks, and how well NetProbe tells rings from ordinary trade.

python -m benchmarks.studies.trust [--only attacks,bitcoin,rings,flags]
"""

from pathlib import Path

import networkx as nx
import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.inputs.networks import planted_network
from benchmarks.inputs.real_networks import NETWORKS, load_network
from benchmarks.inputs.trust import (
    attack_outcome,
    attack_votes,
    movielens_votes,
    precision_and_recall,
    vote_graph,
    with_rings,
)
from benchmarks.measure import data_folder, print_header, print_row

_SEEDS = range(5)
_RULES = {
    "capped": {},
    "affine": {"discriminant": "affine"},
    "exponential": {"discriminant": "exponential"},
    "exponential, 20": {"discriminant": "exponential", "strength": 20},
    "inverse": {"discriminant": "inverse"},
}
_RINGS = {
    "10% of links missing": {},
    "30% missing": {"missing": 0.3},
    "Up to 50 honest partners an accomplice": {"cover": 50},
    "1 victim a fraudster": {"victims": 1},
    "2 victims": {"victims": 2},
    "4 victims": {"victims": 4},
}
_MODELS = {"Default": {}, "epsilon=0.075": {"epsilon": 0.075}, "start=priors": {"start": "priors"}}


def attacks(data: Path) -> None:
    votes = movielens_votes(data)
    graph = vote_graph(votes)
    clean = {name: pm.reputation(graph, **options) for name, options in _RULES.items()}
    print_header("Attack: AUC / shift", "Plain mean", *_RULES)
    for kind, count in (("spammers", 237), ("random", 237), ("colluders", 24), ("colluders", 237)):
        outcomes = []
        for seed in _SEEDS:
            attack = attack_votes(votes, kind, count, seed)
            attacked = vote_graph(pl.concat([votes, attack]))
            outcomes.append(
                [attack_outcome(clean[name], pm.reputation(attacked, **_RULES[name]), attack) for name in _RULES]
            )
        means = np.mean(outcomes, axis=0)
        print_row([f"{count} {kind}", f"{means[0, 2]:.2f}", *(f"{area:.3f} / {shift:.2f}" for area, shift, _ in means)])
    gaps = ((each.table["rating"] - each.table["mean"]).abs().mean() for each in clean.values())
    print_row(["None: distance from the mean", "0", *(f"{gap:.2f}" for gap in gaps)])


def warnings_on_bitcoin(data: Path) -> None:
    from sklearn.metrics import roc_auc_score

    file = data / NETWORKS["bitcoin-otc"][0]
    graph = pm.load(":memory:", edges=file, weight=3, time=4, directed=True)
    later = graph.view(since=2014).edges().group_by(node="target").agg(bad=pl.mean("weight") < 0)
    print_header("bitcoin-otc before 2014", "Rated below 0", "AUC for a negative mean afterwards")
    for options in ({"strength": 0}, {}, {"standing": 1}, {"discriminant": "affine", "standing": 1}):
        table = pm.reputation(graph.view(until=2014), **options).table
        both = table.join(later, "node")
        print_row([options, (table["rating"] < 0).sum(), roc_auc_score(both["bad"], -both["rating"])])


def flagged_share(graph: pm.Graph, **options: object) -> float:
    return (pm.netprobe(graph, **options).table["state"] != "honest").mean()


def ordinary_trades(data: Path | None) -> dict[str, pl.DataFrame]:
    generated = {"Preferential": nx.barabasi_albert_graph(7000, 4, 5), "Random": nx.gnm_random_graph(7000, 28_000, 5)}
    bases = {name: pl.DataFrame(list(each.edges), orient="row") for name, each in generated.items()}
    bases["Groups"] = planted_network(7000, seed=5)[0]
    if data:
        bases["bitcoin-otc"] = load_network("bitcoin-otc", data).edges().select(pl.col("source", "target").cast(int))
    return bases


def rings(data: Path | None) -> None:
    print_header("Trades", "Rings: precision / recall", *_MODELS)
    for name, trades in ordinary_trades(data).items():
        for shape, options in _RINGS.items():
            scores = []
            for seed in _SEEDS[1:4]:
                edges, members = with_rings(trades, 30, seed=seed, **options)
                graph = pm.load(":memory:", edges=edges)
                tables = [pm.netprobe(graph, **each).table for each in _MODELS.values()]
                scores.append([precision_and_recall(table, members, "fraud") for table in tables])
            print_row([name, shape, *(f"{a:.2f} / {b:.2f}" for a, b in np.mean(scores, axis=0))])


def false_flags(data: Path | None) -> None:
    print_header("No planted ring: share flagged", "Default", "epsilon=0.075", "min_size=2")
    graphs = {name: pm.load(":memory:", edges=each, source=1, target=2) for name, each in ordinary_trades(None).items()}
    if data:
        graphs |= {name: load_network(name, data) for name in NETWORKS}
        graphs["movielens-100k"] = vote_graph(movielens_votes(data))
    for name, graph in graphs.items():
        print_row(
            [name, *(f"{flagged_share(graph, **each):.2%}" for each in ({}, {"epsilon": 0.075}, {"min_size": 2}))]
        )


def main() -> None:
    parts = {"attacks": attacks, "bitcoin": warnings_on_bitcoin, "rings": rings, "flags": false_flags}
    data = data_folder()
    for name in parser_of(__doc__, parts).parse_args().only:
        if data or name in ("rings", "flags"):
            parts[name](data)


if __name__ == "__main__":
    main()
