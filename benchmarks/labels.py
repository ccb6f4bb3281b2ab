"""predict_labels beside scikit-network and scikit-learn on hidden labels, and its growth with size."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sknetwork.classification import DiffusionClassifier
from sknetwork.gnn import GNNClassifier

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.inputs.labelled import load_caltech, load_cora
from benchmarks.measure import best_of, data_folder, in_fresh_process, print_header, print_row, time_command
from plexmine.attributed.features import node_features


def contest(graph: pm.Graph, attribute: str, share: float, seed: int) -> list[tuple[float, float]]:
    """The accuracy and seconds of each method when this share of the labels is shown."""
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
    peers = [
        lambda: np.full(len(codes), np.bincount(labels[shown]).argmax()),
        lambda: LogisticRegression(max_iter=500).fit(features[shown], labels[shown]).predict(features),
        lambda: DiffusionClassifier().fit_predict(links, labels),
        lambda: GNNClassifier([16, len(classes)]).fit_predict(links, features, labels, random_state=seed + 1),
    ]
    runs = [best_of(peer, repeats=1) for peer in peers]
    figures = [(np.mean(classes[run.value[hidden]] == codes[hidden]), run.seconds) for run in runs]
    ours = best_of(
        partial(pm.predict_labels, graph, attribute=attribute, nodes=graph.node_ids.gather(hidden).to_list()), 1
    )
    rows = ours.value.table
    right = rows["label"] == values.gather(graph.positions(rows["node"]))
    return [*figures, (right.mean(), ours.seconds), (ours.value.summary["accuracy"], 0), (rows["confidence"].mean(), 0)]


def compare(data: Path, seeds: int, shares: list[float]) -> None:
    methods = ["Commonest", "Logistic regression", "Diffusion", "GCN", "predict_labels"]
    print_header("Label", "Shown", *methods, "Its cross-validation", "Its mean confidence")
    cora, caltech, times = load_cora(":memory:", data), load_caltech(":memory:", data), []
    for name, graph, attribute in [
        ("Cora, topic", cora, "truth"),
        ("Caltech36, dormitory", caltech, "truth"),
        ("Caltech36, year", caltech, "year"),
        ("Caltech36, gender", caltech, "gender"),
    ]:
        for share in shares:
            figures = np.array([contest(graph, attribute, share, seed) for seed in range(seeds)])
            print_row([name, f"{share:.0%}", *(f"{each:.3f}" for each in figures[:, :, 0].mean(axis=0))])
        times.append([name, *figures[:, 1:5, 1].min(axis=0)])
    print_header("Seconds", *methods[1:])
    for row in times:
        print_row(row)


def _timed(size: int, path: Path) -> list[float]:
    random = np.random.default_rng(size)
    sources = random.integers(0, size, 10 * size)
    alike = random.integers(0, size // 5, len(sources)) * 5 + sources % 5
    targets = np.where(random.random(len(sources)) < 0.3, alike, random.integers(0, size, len(sources)))
    club = pl.when(pl.Series(random.random(size) < 0.5)).then(pl.col("node") % 5)
    nodes = pl.DataFrame({"node": np.arange(size), "age": random.normal(np.arange(size) % 5, 3)}).with_columns(
        club=club
    )
    graph = pm.load(path, edges=pl.DataFrame({"source": sources, "target": targets}), nodes=nodes)
    return [
        best_of(lambda: pm.predict_labels(graph, attribute="club"), repeats=1).seconds,
        best_of(lambda: graph.sql("FROM predict_labels(attribute := 'club')"), repeats=1).seconds,
        time_command("predict-labels", path, "--attribute", "club"),
    ]


def growth(sizes: list[int]) -> None:
    print_header("Nodes", "Edges", "Python s", "SQL s", "Command s", "Peak MB")
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            seconds, peak = in_fresh_process(_timed, size, Path(folder, "labels.duckdb"))
        print_row([size, 10 * size, *seconds, round(peak)])


if __name__ == "__main__":
    parser = parser_of(__doc__, ["compare", "growth"])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--shares", type=float, nargs="+", default=[0.1, 0.8])
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    arguments, data = parser.parse_args(), data_folder()
    if "compare" in arguments.only and data:
        compare(data, arguments.seeds, arguments.shares)
    if "growth" in arguments.only:
        growth(arguments.sizes)
