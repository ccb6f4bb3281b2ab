"""The recommenders' quality and speed: python -m benchmarks.recommenders [--only PART,...]

`films`, `tags` and `peer` need the public data sets; `peer` also needs scikit-surprise.
"""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.measure import best_of, data_folder, in_fresh_process, print_header, print_row, time_command

BLOCKS = {
    "multiplex Leiden": ("multiplex_leiden", None),
    "Mux-LICOD": ("mux_licod", None),
    "layer aggregation, Louvain": ("louvain", None),
    "layer aggregation, Walktrap": ("walktrap", None),
    "partition aggregation, Louvain": ("layer_consensus", {"community_method": "louvain"}),
    "partition aggregation, Walktrap": ("layer_consensus", {"community_method": "walktrap"}),
}
KINDS = {"source_kind": "user", "target_kind": "item", "directed": True}


def movielens(data):
    return pm.load(":memory:", edges=data / "movielens-100k/u.data.gz", weight=3, time=4, **KINDS)


def films(data):
    graph = movielens(data)
    print_header("Rule", "MAE", "RMSE", "Precision", "Recall", "F1")
    for method, *scores in pm.evaluate_ratings(graph).table.rows():
        print_row([method, *(f"{score:.4f}" for score in scores)])
    for name, (analysis, options) in BLOCKS.items():
        methods = ["block_mode", "block_mean"]
        found = pm.evaluate_ratings(graph, methods=methods, community_method=analysis, options=options)
        for method, *scores in found.table.rows():
            print_row([f"{method}, {name}", *(f"{score:.4f}" for score in scores)])


def tags(data):
    graph = pm.load(":memory:", edges=data / "lastfm-hetrec2011/user_taggedartists.dat.gz", source=1, target=2, **KINDS)
    pm.evaluate_tags(graph, samples=1, methods=["folkrank"])
    print_header("Rule", "Precision", "Recall", "F1", "Error", "Fewer nodes", "Fewer edges", "Seconds")
    for method, kept in [("frequent", 4), ("folkrank", 4), *(("tltr", kept) for kept in range(1, 5))]:
        run = best_of(lambda m=method, k=kept: pm.evaluate_tags(graph, methods=[m], tag_communities=k), 1)
        print_row([f"tltr, {kept}" if method == "tltr" else method, *run.value.table.row(0)[1:], run.seconds])


def peer(data):
    import surprise

    edges = movielens(data).edges().select("source", "target", "weight").sample(fraction=1, shuffle=True, seed=1)
    known, hidden = edges[20_000:], edges[:20_000]
    training = surprise.Dataset.load_from_df(known.to_pandas(), surprise.Reader()).build_full_trainset()
    graphs, rows = [pm.load(":memory:", edges=known, directed=True) for _ in range(4)], hidden.rows()
    pm.predict_ratings(graphs.pop(), pairs=hidden)
    ours = best_of(lambda: pm.predict_ratings(graphs.pop(), pairs=hidden).table["rating"].to_numpy())
    alike = {"name": "pearson_baseline", "user_based": False}
    models = {
        "KNNBaseline": surprise.KNNBaseline(sim_options=alike, verbose=False),
        "SVD": surprise.SVD(random_state=0),
    }
    runs = {
        name: best_of(lambda m=model: [p.est for p in m.fit(training).test(rows)]) for name, model in models.items()
    }
    print_header("Fit on 80,000, predict 20,000", "Seconds", "RMSE", "Times ours")
    for name, run in {"plexmine": ours, **runs}.items():
        error = np.sqrt(np.mean((hidden["weight"].to_numpy() - run.value) ** 2))
        print_row([name, run.seconds, float(error), run.seconds / ours.seconds])


def generated(path, count):
    """About 50 events a user, on items and tags whose popularity falls as a power."""
    random = np.random.default_rng(count)
    user, (item, tag) = random.integers(count // 50, size=count), (random.random((2, count)) ** 3 * count / 100)
    value = (3 + np.sin(user) * np.cos(item.astype(int)) + random.normal(size=count)).round().clip(1, 5)
    edges = {"source": user, "target": item.astype(int), "weight": value, "tag": tag.astype(int)}
    return pm.load(path, edges=pl.DataFrame(edges), **KINDS)


PAIRS = "SELECT source, target FROM edges WHERE source LIKE 'user:1_' ORDER BY ALL"
JOBS = {"recommend_items": {}, "predict_ratings": {"pairs": PAIRS}, "folkrank": {}, "recommend_tags": {"pairs": PAIRS}}


def timed(path, name):
    getattr(pm, name)(generated(":memory:", 2000), **JOBS[name])
    return best_of(lambda: len(getattr(pm, name)(pm.open(path), **JOBS[name])), 1).seconds


def growth(folder):
    print_header("Job", "Events", "Seconds", "MB")
    for count in (1_000_000, 10_000_000):
        generated(folder / f"{count}.duckdb", count)
        for name in JOBS:
            seconds, peak = in_fresh_process(timed, folder / f"{count}.duckdb", name)
            print_row([name, f"{count:,}", seconds, round(peak)])


def interfaces(folder):
    path = folder / "small.duckdb"
    generated(path, 100_000)
    ways = {
        "Python": lambda: pm.recommend_items(pm.open(path)),
        "SQL": lambda: pm.open(path).sql("FROM recommend_items()"),
        "Command": lambda: time_command("recommend-items", path, "--output", folder / "best.parquet"),
    }
    print_header("recommend_items, 100,000 ratings", "Seconds")
    for way, work in ways.items():
        print_row([way, best_of(work).seconds])


if __name__ == "__main__":
    on_data, generating = {"films": films, "tags": tags, "peer": peer}, {"growth": growth, "interfaces": interfaces}
    with tempfile.TemporaryDirectory() as scratch:
        for part in parser_of(__doc__, [*on_data, *generating]).parse_args().only:
            if part in generating:
                generating[part](Path(scratch))
            elif data := data_folder():
                on_data[part](data)
