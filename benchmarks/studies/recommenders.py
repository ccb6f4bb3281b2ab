"""How good the recommenders are on MovieLens and Last.fm.

python -m benchmarks.studies.recommenders [--only films,tags]
"""

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.measure import data_folder, print_header, print_row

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
    print_header("Rule", "Precision", "Recall", "F1", "Error", "Fewer nodes", "Fewer edges")
    for method, kept in [("frequent", 4), ("folkrank", 4), *(("tltr", kept) for kept in range(1, 5))]:
        table = pm.evaluate_tags(graph, methods=[method], tag_communities=kept).table
        print_row([f"tltr, {kept}" if method == "tltr" else method, *table.row(0)[1:]])


if __name__ == "__main__":
    parts = {"films": films, "tags": tags}
    parser = parser_of(__doc__, parts)
    chosen = parser.parse_args().only
    if not (data := data_folder()):
        parser.error("needs the public data sets in PLEXMINE_DATA")
    for part in chosen:
        parts[part](data)
