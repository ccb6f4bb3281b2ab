"""Dense groups with descriptions: finding planted ones, and COMODO beside MOSES, COPRA and DCM.

PLEXMINE_DATA=FOLDER python -m benchmarks.studies.described_groups [--only recovery,comparison]
"""

from pathlib import Path

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.inputs.attributed import load_lastfm
from benchmarks.inputs.hidden_groups import best_overlaps, hidden_groups
from benchmarks.measure import data_folder, print_header, print_row
from plexmine.patterns.community_chances import density_p_value

METHODS = ("gamer", "mimag", "copam", "scpm", "dcm", "label_communities")
_LEVEL, _TOP, _MIN_SIZE = 0.01, 25, 10


def recovery() -> None:
    networks = [hidden_groups(5, seed) for seed in range(1, 6)]
    graphs = [(pm.load(":memory:", edges=edges, nodes=nodes), planted) for edges, nodes, planted in networks]
    print_header("Method", "Best overlap in the top 10", "In the top 5")
    for method in (*METHODS, "comodo", "cliques"):
        overlaps = []
        for graph, planted in graphs:
            result = getattr(pm, method)(graph)
            members = result.parts.get("members", result.table).rename({"community": "rank"}, strict=False)
            found = members.group_by("rank").agg("node").sort("rank")["node"].to_list()
            overlaps.append([best_overlaps(planted, found[:top]).mean() for top in (10, 5)])
        print_row([method, *np.mean(overlaps, axis=0).tolist()])


def _explained(graph: pm.Graph, cover: pl.DataFrame) -> pl.DataFrame:
    """Communities that come without a description get the best short rule."""
    cover = cover.filter(pl.len().over("community") >= _MIN_SIZE, pl.col("community") < _TOP)
    links, rows = graph.adjacency(directed=False, weighted=False), []
    rules = pm.explain_communities(graph, partition=cover)
    lengths = dict(rules["terms"].group_by("community").agg(pl.sum("length")).rows())
    for community, size, f1 in rules.table.select("community", "size", "f1").rows():
        members, nodes = graph.positions(cover.filter(community=community)["node"]), graph.node_count
        chance = density_p_value(size, links[members][:, members].nnz // 2, nodes, links.nnz / nodes / (nodes - 1))
        rows.append((size, chance, lengths.get(community), f1 or 0.0))
    return pl.DataFrame(rows, ["size", "density_p_value", "length", "f1"], orient="row")


def comparison(data: Path) -> None:
    graph, top = load_lastfm(":memory:", data), {"k": _TOP, "min_size": _MIN_SIZE}
    described = {
        **{
            f"comodo, {quality}": pm.comodo(graph, quality=quality, **top)
            for quality in ("modularity", "segregation", "inverse_odf")
        },
        "dcm": pm.dcm(graph, **top),
        "dcm, max_patterns=50, min_gain=0": pm.dcm(graph, max_patterns=50, min_gain=0, **top),
    }
    f1 = 2 * pl.col("size") / (pl.col("size") + pl.col("matches"))
    tables = {name: result.table.with_columns(f1=f1) for name, result in described.items()}
    tables |= {name: _explained(graph, getattr(pm, name)(graph).table) for name in ("moses", "copra")}
    print_header("Method", "Communities", "Median size", "Significantly dense", "Mean length", "Mean F1")
    for name, table in tables.items():
        significant, size = int((table["density_p_value"] < _LEVEL).sum()), int(np.median(table["size"]))
        print_row([name, table.height, size, significant, table["length"].mean(), table["f1"].mean()])


if __name__ == "__main__":
    only = parser_of(__doc__, ["recovery", "comparison"]).parse_args().only
    if "recovery" in only:
        recovery()
    if "comparison" in only and (data := data_folder()):
        comparison(data)
