"""Dense groups with descriptions: speed on real and generated networks, and COMODO beside MOSES, COPRA and DCM.

python -m benchmarks.attributed_patterns real|commands|sizes|recovery|comparison
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.inputs.attributed import load_facebook_pages, load_lastfm, load_twitch
from benchmarks.inputs.hidden_groups import best_overlaps, hidden_groups
from benchmarks.inputs.labelled import load_caltech, load_cora
from benchmarks.measure import best_of, data_folder, in_fresh_process, print_header, print_row, time_command
from plexmine.patterns.community_chances import density_p_value

METHODS = ("gamer", "mimag", "copam", "scpm", "dcm", "label_communities")
_REAL = {
    "cora": (load_cora, ["truth"]),
    "lastfm": (load_lastfm, None),
    "twitch": (load_twitch, None),
    "caltech": (load_caltech, ["truth"]),
    "pages": (load_facebook_pages, None),
}
_LEVEL, _TOP, _MIN_SIZE = 0.01, 25, 10


def _compile() -> None:
    edges, nodes, _ = hidden_groups(1)
    for method in METHODS:
        getattr(pm, method)(pm.load(":memory:", edges=edges, nodes=nodes))


def _timed(method: str, file: Path, ignore: list[str] | None = None) -> tuple[float, bool]:
    seconds, result = best_of(lambda: getattr(pm, method)(pm.open(file), ignore=ignore), budget=0.5)
    return seconds, result.summary["complete"] and len(result) > 0


def _cell(seconds: float, complete: bool) -> str:
    return f"{seconds:.2g}" + ", unproven" * (not complete)


def on_real_data(data: Path, folder: Path, names: list[str]) -> None:
    _compile()
    print_header("Network", *METHODS)
    for name in names:
        load, ignore = _REAL[name]
        load(file := folder / f"{name}.duckdb", data)
        print_row([name, *(_cell(*_timed(method, file, ignore)) for method in METHODS)])


def by_command(data: Path, folder: Path) -> None:
    load_lastfm(file := folder / "lastfm.duckdb", data)
    print_header("Last.fm", *METHODS)
    print_row(["Command", *(time_command(method.replace("_", "-"), file) for method in METHODS)])
    print_row(["SQL command", *(time_command("sql", file, f"FROM {method}()") for method in METHODS)])


def _all_timed(file: Path) -> list[str]:
    _compile()
    return [_cell(*_timed(method, file)) for method in METHODS]


def by_size(folder: Path) -> None:
    print_header("Nodes", "Edges", *METHODS, "Peak MB")
    for blocks in (100, 1000):
        edges, nodes, _ = hidden_groups(blocks)
        pm.load(file := folder / f"{blocks}.duckdb", edges=edges, nodes=nodes)
        cells, peak = in_fresh_process(_all_timed, file)
        print_row([f"{nodes.height:,}", f"{edges.height:,}", *cells, round(peak)])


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
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["real", "commands", "sizes", "recovery", "comparison"])
    parser.add_argument("--networks", nargs="+", choices=list(_REAL), default=list(_REAL))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.part == "sizes":
            by_size(Path(scratch))
        elif arguments.part == "recovery":
            recovery()
        elif not (public := data_folder()):
            print("Skipped: PLEXMINE_DATA is not set.")
        elif arguments.part == "real":
            on_real_data(public, Path(scratch), arguments.networks)
        elif arguments.part == "commands":
            by_command(public, Path(scratch))
        else:
            comparison(public)
