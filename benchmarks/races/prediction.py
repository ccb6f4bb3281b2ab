"""Links, rules, labels and ratings beside scipy, PSL, scikit-network and Surprise. PSL needs Java."""

from collections.abc import Callable
from functools import partial
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.inputs.labelled import load_cora
from benchmarks.inputs.networks import SIZES, planted_network, work_folder
from benchmarks.inputs.real_networks import load_network
from benchmarks.inputs.simple_graphs import SimpleGraph
from benchmarks.races.race import Lap, Race, equal_within, from_file, on_open_graph, public_data, scored

_TOP = 100
_RULES = """
    2: advice implies friendship
    0.1: friendship(A, C) and friendship(C, B) implies friendship(A, B)
    1: friendship(B, A) implies friendship(A, B)"""
_RULES_IN_PSL = [
    "2: Advice(A, B) -> Friendship(A, B) ^2",
    "0.1: Friendship(A, C) & Friendship(C, B) & (A != B) -> Friendship(A, B) ^2",
    "1: Friendship(B, A) -> Friendship(A, B) ^2",
    "1: !Friendship(A, B) ^2",
]


def _kept(name: str, load: Callable[[Path], object]) -> Path:
    path = work_folder() / f"prediction-{name}.duckdb"
    if not path.exists():
        load(path)
    return path


def _by_product(graph: SimpleGraph) -> Lap:
    from scipy import sparse

    links = graph.scipy()

    def best() -> Any:
        scores = sparse.triu(links @ sparse.diags_array(1 / np.log(np.maximum(links.sum(axis=1), 2))) @ links, 1)
        return np.sort(np.partition((scores - scores.multiply(links)).data, -_TOP)[-_TOP:])[::-1]

    return Lap(best, lambda scores: scores)


def _links(name: str) -> Race:
    def call(graph: pm.Graph) -> pm.Result:
        return pm.predict_links(graph, method="adamic_adar", k=_TOP)

    graph = SimpleGraph(name)
    return Race(
        "`predict_links`, the top 100 by Adamic-Adar",
        name,
        on_open_graph(graph.file, call, lambda found: found.table["score"].to_numpy()),
        {"scipy": partial(_by_product, graph)},
        equal_within(1e-9),
        headline=name == "G1M",
        patience=30,
    )


def _partners() -> Path:
    """The first 36 of Lazega's lawyers."""

    def load(path: Path) -> None:
        edges = load_network("lazega", public_data()).edges().select("source", "target", "layer")
        among = pl.max_horizontal(pl.col("source", "target").cast(pl.Int32)) <= 36
        pm.load(path, edges=edges.filter(among), directed=True)

    return _kept("partners", load)


def _psl() -> Lap:
    """Its Java runs in this process, and has started before the first lap."""
    from pslpython import runtime

    graph = pm.open(_partners())
    edges = graph.edges().filter(pl.col("source") != pl.col("target"))
    advice, friends = (edges.filter(layer=name).select("source", "target").rows() for name in ("advice", "friendship"))
    unknown = sorted(set(permutations(graph.node_ids, 2)) - set(friends))
    predicates = {"Advice/2": {"observations": advice}, "Friendship/2": {"observations": friends, "targets": unknown}}
    options = {"runtime.log.level": "ERROR", "runtime.inference.output.results": False}
    runtime._init()

    def truths(found: dict) -> dict:
        return {tuple(atom["arguments"]): atom["value"] for atom in found["atoms"] if atom["predicate"] == "FRIENDSHIP"}

    return Lap(partial(runtime.run, {"rules": _RULES_IN_PSL, "predicates": predicates, "options": options}), truths)


def _rules() -> Race:
    def compare(ours: dict, theirs: dict) -> str:
        gap = max(abs(truth - theirs[pair]) for pair, truth in ours.items())
        assert gap < 0.05
        return f"Within {gap:.2g}"

    def truths(found: pm.Result) -> dict:
        return {row[:2]: row[2] for row in found.table.iter_rows()}

    ours = on_open_graph(_partners, lambda graph: pm.link_rules(graph, rules=_RULES, k=10_000), truths)
    return Race("`link_rules`, inference with four rules", "lazega partners", ours, {"PSL": _psl}, compare, patience=30)


def _labelled(name: str) -> Path:
    """A fifth of the nodes lack the `label` that is their `truth`."""

    def load(path: Path) -> None:
        if name == "cora":
            cora = load_cora(":memory:", public_data())
            edges, nodes = cora.edges().select("source", "target"), cora.nodes()
        else:
            edges, group = planted_network(SIZES[name])
            nodes = pl.DataFrame({"node": range(len(group)), "truth": (group % 5).astype(str)})
        is_shown = pl.Series(np.random.default_rng(0).random(nodes.height) < 0.8)
        pm.load(path, edges=edges, nodes=nodes.with_columns(label=pl.when(is_shown).then("truth")))

    return _kept(f"labels-{name}", load)


def _classifier(name: str, *, convolving: bool) -> Lap:
    from scipy.sparse import csr_matrix
    from sknetwork.classification import DiffusionClassifier
    from sknetwork.gnn import GNNClassifier

    from plexmine.attributed.features import node_features

    graph = pm.open(_labelled(name))
    links, nodes = csr_matrix(graph.adjacency(directed=False)), graph.nodes()
    truth, is_hidden = nodes["truth"].rank("dense").to_numpy().astype(int) - 1, nodes["label"].is_null().to_numpy()
    labels = np.where(is_hidden, -1, truth)
    words = csr_matrix(node_features(graph, ["words"], None).matrix) if convolving else None

    def guess() -> Any:
        if convolving:
            return GNNClassifier([16, truth.max() + 1]).fit_predict(links, words, labels, random_state=1)
        return DiffusionClassifier().fit_predict(links, labels)

    return Lap(guess, lambda guessed: (guessed == truth)[is_hidden].mean())


def _labels(name: str, *, convolving: bool = False) -> Race:
    def call(graph: pm.Graph) -> pm.Result:
        return pm.predict_labels(graph, attribute="label", ignore=["truth"])

    def accuracy(found: pm.Result) -> float:
        rows = found.table.join(pm.open(_labelled(name)).nodes().select("node", "truth"), "node")
        return (rows["label"] == rows["truth"]).mean()

    return Race(
        f"`predict_labels`, cross-validated, beside one {'GCN' if convolving else 'diffusion'}",
        name,
        on_open_graph(partial(_labelled, name), call, accuracy),
        {"scikit-network": partial(_classifier, name, convolving=convolving)},
        scored("Accuracy"),
    )


def _ratings() -> tuple[pl.DataFrame, pl.DataFrame]:
    """MovieLens's, to learn from and to predict."""
    rows = pl.read_csv(public_data() / "movielens-100k/u.data.gz", separator="\t", has_header=False)
    rows = rows.select(source=pl.format("u{}", pl.nth(0)), target=pl.format("f{}", pl.nth(1)), weight=pl.nth(2))
    rows = rows[np.random.default_rng(1).permutation(rows.height)]
    return rows[20_000:], rows[:20_000]


def _error(predicted: Any) -> float:
    return float(np.sqrt(np.mean((_ratings()[1]["weight"].to_numpy() - predicted) ** 2)))


def _our_ratings() -> Lap:
    """From the file, since an open graph keeps the model."""
    known, hidden = _ratings()
    return from_file(
        lambda: _kept("ratings", lambda path: pm.load(path, edges=known, directed=True)),
        lambda graph: pm.predict_ratings(graph, pairs=hidden),
        lambda found: _error(found.table["rating"].to_numpy()),
    )()


def _surprise() -> Lap:
    import surprise

    known, hidden = _ratings()
    training, rows = surprise.Dataset.load_from_df(known.to_pandas(), surprise.Reader()), hidden.rows()
    training = training.build_full_trainset()
    return Lap(
        lambda: surprise.SVD(random_state=0).fit(training).test(rows),
        lambda found: _error([each.est for each in found]),
    )


RACES = [
    _links("G1M"),
    _links("G10k"),
    _rules(),
    _labels("cora"),
    _labels("cora", convolving=True),
    _labels("G1M"),
    Race(
        "`predict_ratings`, ours from the file", "movielens-100k", _our_ratings, {"Surprise": _surprise}, scored("RMSE")
    ),
]
