"""Link prediction's quality and speed: python -m benchmarks.links [--only quality,direction,peer,large,interfaces]

`quality` and `direction` need the public data sets.
"""

import numpy as np
import polars as pl
from scipy import sparse

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.inputs.networks import named_database
from benchmarks.inputs.real_networks import NETWORKS
from benchmarks.measure import best_of, data_folder, in_fresh_process, print_header, print_row, time_command

LEARNERS = ["boosting", "tree", "borda", "kemeny"]
SCORES = ["common_neighbours", "jaccard", "cosine", "adamic_adar", "resource_allocation", "preferential_attachment"]
SCORES += ["katz", "rooted_pagerank", "propflow"]
# The network, the layer, the column of times, and the number of splits.
STUDIES = [
    *(("lazega", layer, None, 5) for layer in ("advice", "co-work", "friendship")),
    *(("aucs", layer, None, 5) for layer in ("lunch", "work", "leisure")),
    ("cora", None, None, 1),
    ("twitch-engb", None, None, 1),
    ("collegemsg", None, 3, 1),
    ("bitcoin-otc", None, 4, 1),
    ("primary-school", None, 1, 1),
]


def quality():
    print_header("Network", "Split", *LEARNERS, "Best single score", "Chance", "AUC of boosting")
    for name, layer, time, splits in STUDIES if data_folder() else []:
        file, options = NETWORKS[name]
        timed = {"time": time, "time_unit": "s"} if time else {}
        graph = pm.load(":memory:", edges=data_folder() / file, **options, **timed)
        options = {"methods": LEARNERS + SCORES, "layer": layer, "directed": False}
        runs = [pm.evaluate_links(graph, **options, seed=seed) for seed in range(splits)]
        means = pl.concat(run.table for run in runs).group_by("method").mean()
        precision, auc = (dict(means["method", column].rows()) for column in ("average_precision", "auc"))
        best = max(SCORES, key=precision.get)
        figures = [*map(precision.get, LEARNERS), f"{precision[best]:.3g} ({best})", precision["chance"]]
        print_row([f"{name} {layer or ''}".strip(), runs[0].summary["split"], *figures, auc["boosting"]])


def direction():
    print_header("Network", "Split", "boosting", "Best of three single scores", "Chance")
    for name, layer, time, _ in (STUDIES[0], STUDIES[-3]) if data_folder() else []:
        file, options = NETWORKS[name]
        timed = {"time": time, "time_unit": "s"} if time else {}
        graph = pm.load(":memory:", edges=data_folder() / file, **options, **timed)
        scores = ["resource_allocation", "preferential_attachment", "katz"]
        run = pm.evaluate_links(graph, methods=["boosting", *scores], layer=layer, max_length=3, samples=100_000)
        precision = dict(run.table["method", "average_precision"].rows())
        best = max(scores, key=precision.get)
        figures = [precision["boosting"], f"{precision[best]:.3g} ({best})", precision["chance"]]
        print_row([f"{name} {layer or ''}".strip(), run.summary["split"], *figures])


def by_product(links):
    scores = sparse.triu(links @ sparse.diags_array(1 / np.log(np.maximum(links.sum(axis=1), 2))) @ links, 1)
    scores = (scores - scores.multiply(links)).data
    return np.sort(np.partition(scores, -100)[-100:])[::-1]


def peer():
    print_header("Top 100 Adamic-Adar", "From the file", "Graph in use", "scipy, matrix ready", "Speed-up")
    for name in ("G10k", "G1M"):
        graph = pm.open(path := named_database(name))
        links = graph.to_scipy()[0]
        cold = best_of(lambda p=path: pm.predict_links(pm.open(p), method="adamic_adar", k=100), 4, 20)
        warm = best_of(lambda g=graph: pm.predict_links(g, method="adamic_adar", k=100))
        theirs = best_of(lambda m=links: by_product(m))
        assert np.allclose(cold.value.table["score"], theirs.value)
        print_row([name, cold.seconds, warm.seconds, theirs.seconds, theirs.seconds / cold.seconds])


def timed(path, method):
    pm.predict_links(pm.demo_network(), method=method)
    return best_of(lambda: pm.predict_links(pm.open(path), method=method, k=100), 1).seconds


def large():
    print_header("Top 100", "Network", "Seconds", "MB")
    for method, names in (("adamic_adar", ["G1M", "G10M"]), ("boosting", ["G10k", "G1M"])):
        for name in names:
            seconds, peak = in_fresh_process(timed, named_database(name), method)
            print_row([method, name, seconds, round(peak)])


def interfaces():
    path = named_database("G10k")
    print_header("Adamic-Adar on G10k", "Seconds")
    print_row(["SQL", best_of(lambda: pm.open(path).sql("FROM predict_links(method := 'adamic_adar')")).seconds])
    print_row(["Command", time_command("predict-links", path, "--method", "adamic_adar")])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (quality, direction, peer, large, interfaces)}
    for name in parser_of(__doc__, parts).parse_args().only:
        parts[name]()
