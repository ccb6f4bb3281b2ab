"""The accuracy of `predict_labels` on hidden labels, beside scikit-network and scikit-learn."""

from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sknetwork.classification import DiffusionClassifier
from sknetwork.gnn import GNNClassifier

import plexmine as pm
from benchmarks.arguments import data_and_seeds
from benchmarks.inputs.labelled import load_caltech, load_cora
from benchmarks.measure import print_header, print_row
from plexmine.attributed.features import node_features


def contest(graph: pm.Graph, attribute: str, share: float, seed: int) -> list[float]:
    """A row of the table, when this share of the labels is shown."""
    values = graph.nodes()[attribute]
    codes = (values.rank("dense").cast(pl.Int64) - 1).fill_null(-1).to_numpy()
    known = np.random.default_rng(seed).permutation(np.flatnonzero(codes >= 0))
    shown, hidden = np.split(known, [round(share * len(known))])
    labels = np.full(len(codes), -1)
    labels[shown] = np.unique(codes[shown], return_inverse=True)[1]
    classes = np.unique(codes[shown])
    links, features = (
        csr_matrix(graph.adjacency(directed=False)),
        csr_matrix(node_features(graph, None, [attribute]).matrix),
    )
    guesses = [
        np.full(len(codes), np.bincount(labels[shown]).argmax()),
        LogisticRegression(max_iter=500).fit(features[shown], labels[shown]).predict(features),
        DiffusionClassifier().fit_predict(links, labels),
        GNNClassifier([16, len(classes)]).fit_predict(links, features, labels, random_state=seed + 1),
    ]
    peers = [np.mean(classes[each[hidden]] == codes[hidden]) for each in guesses]
    ours = pm.predict_labels(graph, attribute=attribute, nodes=graph.node_ids.gather(hidden).to_list())
    right = ours.table["label"] == values.gather(graph.positions(ours.table["node"]))
    return [*peers, right.mean(), ours.summary["accuracy"], ours.table["confidence"].mean()]


def compare(data: Path, seeds: int) -> None:
    methods = ["Commonest", "Logistic regression", "Diffusion", "GCN", "predict_labels"]
    print_header("Label", "Shown", *methods, "Its cross-validation", "Its mean confidence")
    cora, caltech = load_cora(":memory:", data), load_caltech(":memory:", data)
    for name, graph, attribute in [
        ("Cora, topic", cora, "truth"),
        ("Caltech36, dormitory", caltech, "truth"),
        ("Caltech36, year", caltech, "year"),
        ("Caltech36, gender", caltech, "gender"),
    ]:
        for share in (0.1, 0.8):
            figures = np.mean([contest(graph, attribute, share, seed) for seed in range(seeds)], axis=0)
            print_row([name, f"{share:.0%}", *(f"{each:.3f}" for each in figures)])


if __name__ == "__main__":
    compare(*data_and_seeds(__doc__))
