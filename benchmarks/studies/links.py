"""How well `predict_links` finds hidden links of public networks.

python -m benchmarks.studies.links [--only pairs,time,direction]
"""

from functools import partial

import polars as pl

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.inputs.real_networks import NETWORKS
from benchmarks.measure import data_folder, print_header, print_row

LEARNERS = ["boosting", "tree", "borda", "kemeny"]
SCORES = ["common_neighbours", "jaccard", "cosine", "adamic_adar", "resource_allocation", "preferential_attachment"]
SCORES += ["katz", "rooted_pagerank", "propflow"]
# The network, the layer, and the number of splits.
BY_PAIRS = [
    *(("lazega", layer, 5) for layer in ("advice", "co-work", "friendship")),
    *(("aucs", layer, 5) for layer in ("lunch", "work", "leisure")),
    ("cora", None, 1),
    ("twitch-engb", None, 1),
]
TIME_COLUMNS = {"collegemsg": 3, "bitcoin-otc": 4, "primary-school": 1}


def loaded(name):
    pattern, options = NETWORKS[name]
    timed = {"time": TIME_COLUMNS[name], "time_unit": "s"} if name in TIME_COLUMNS else {}
    return pm.load(":memory:", edges=next(data_folder().glob(pattern)), **options, **timed)


def without_direction(studies):
    print_header("Network", "Split", *LEARNERS, "Best single score", "Chance", "AUC of boosting")
    for name, layer, splits in studies:
        graph, options = loaded(name), {"methods": LEARNERS + SCORES, "layer": layer, "directed": False}
        runs = [pm.evaluate_links(graph, **options, seed=seed) for seed in range(splits)]
        means = pl.concat(run.table for run in runs).group_by("method").mean()
        precision, auc = (dict(means["method", column].rows()) for column in ("average_precision", "auc"))
        best = max(SCORES, key=precision.get)
        figures = [*map(precision.get, LEARNERS), f"{precision[best]:.3g} ({best})", precision["chance"]]
        print_row([f"{name} {layer or ''}".strip(), runs[0].summary["split"], *figures, auc["boosting"]])


def with_direction():
    print_header("Network", "Split", "boosting", "Best of three single scores", "Chance")
    for name, layer in (("lazega", "advice"), ("collegemsg", None)):
        graph, scores = loaded(name), ["resource_allocation", "preferential_attachment", "katz"]
        run = pm.evaluate_links(graph, methods=["boosting", *scores], layer=layer, max_length=3, samples=100_000)
        precision = dict(run.table["method", "average_precision"].rows())
        best = max(scores, key=precision.get)
        figures = [precision["boosting"], f"{precision[best]:.3g} ({best})", precision["chance"]]
        print_row([f"{name} {layer or ''}".strip(), run.summary["split"], *figures])


if __name__ == "__main__":
    parts = {
        "pairs": partial(without_direction, BY_PAIRS),
        "time": partial(without_direction, [(name, None, 1) for name in TIME_COLUMNS]),
        "direction": with_direction,
    }
    parser = parser_of(__doc__, parts)
    chosen = parser.parse_args().only
    if not data_folder():
        parser.error("needs the public data sets in PLEXMINE_DATA")
    for part in chosen:
        parts[part]()
