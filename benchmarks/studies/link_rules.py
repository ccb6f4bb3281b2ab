"""How well `link_rules` finds held-out links, beside `predict_links`."""

from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import average_precision_score, roc_auc_score

import plexmine as pm
from benchmarks.arguments import data_and_seeds
from benchmarks.measure import print_header, print_row


def public(name: str, data: Path) -> pm.Graph:
    if name == "Lazega":
        return pm.load(":memory:", edges=data / "lazega/Lazega-Law-Firm_multiplex.edges", directed=True)
    return pm.load(":memory:", edges=data / "aucs/aucs.mpx", split={"group": "/"})


def held_out(graph: pm.Graph, layer: str, seed: int) -> tuple[pm.Graph, pl.DataFrame, list[bool]]:
    """Without direction, and with a fifth of the layer's pairs hidden."""
    ends = {"source": pl.min_horizontal("source", "target"), "target": pl.max_horizontal("source", "target")}
    edges = graph.edges().select("layer", **ends).filter(pl.col("source") != pl.col("target")).unique().sort(pl.all())
    own = edges.filter(pl.col("layer") == layer)
    hidden = own.sample(fraction=0.2, seed=seed)
    lost, linked = (set(rows.drop("layer").rows()) for rows in (hidden, own))
    pairs = [pair for pair in combinations(sorted(graph.node_ids), 2) if pair in lost or pair not in linked]
    rest = pm.load(":memory:", edges=edges.join(hidden, edges.columns, "anti"), nodes=graph.nodes())
    return rest, pl.DataFrame(pairs, ["source", "target"], orient="row"), [pair in lost for pair in pairs]


def quality(data: Path, seeds: int) -> None:
    print_header(
        "Layer", "Chance", "Resource allocation", "Written rules", "Their weights learnt", "Proposed", "Boosting"
    )
    for name, layer, other in [
        ("Lazega", "friendship", "advice"),
        ("Lazega", "advice", "co-work"),
        ("AUCS", "work", "lunch"),
        ("AUCS", "lunch", "work"),
    ]:
        graph, figures = public(name, data), []
        written = [f"{other} implies {layer}", f"{layer}(A, C) and {layer}(C, B) implies {layer}(A, B)"]
        for seed in range(seeds):
            rest, pairs, truth = held_out(graph, layer, seed)
            results = [
                pm.predict_links(rest, layer=layer, pairs=pairs, method="resource_allocation"),
                pm.link_rules(rest, pairs=pairs, rules=[f"1: {rule}" for rule in written]),
                pm.link_rules(rest, pairs=pairs, rules=written),
                pm.link_rules(rest, layer=layer, pairs=pairs),
                pm.predict_links(rest, layer=layer, pairs=pairs),
            ]
            scores = [np.zeros(len(truth)), *(result.table["score"] for result in results)]
            figures.append([(average_precision_score(truth, each), roc_auc_score(truth, each)) for each in scores])
        print_row([f"{name}, {layer}", *(f"{a:.2f} / {b:.2f}" for a, b in np.mean(figures, axis=0))])


if __name__ == "__main__":
    quality(*data_and_seeds(__doc__))
