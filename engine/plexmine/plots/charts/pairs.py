"""Pairs of nodes: the likeliest, the most alike, the heaviest, and how far apart they are."""

import polars as pl

from plexmine.core.result import Result
from plexmine.plots.charts.bars import MOST_BARS, Bars, ranked_bars
from plexmine.plots.charts.histogram import histogram
from plexmine.plots.charts.layers import layer_pieces
from plexmine.plots.charts.node_scores import highest, ties
from plexmine.plots.kinds import picture
from plexmine.plots.labels import analysis_of, first_of, heading, in_words, node_names, options_in, pair_names
from plexmine.plots.picture import Chart

_SHOWN = 15
_TITLES = {
    "link_rules": "The missing links that the rules imply most",
    "multiplex_neighbours": "The pairs that the most layers link",
    "multiplex_similarity": "The pairs of nodes that are most alike across the layers",
    "node_similarity": "The pairs of nodes that are most alike",
    "predict_links": "The likeliest missing links",
}
_ADVICE = {
    "predict_ratings": ("Predicted ratings, and why", "rating", "Predicted rating"),
    "recommend_items": ("The items to recommend, and why", "rating", "Predicted rating"),
    "recommend_tags": ("The tags to suggest, and why", "score", "Score"),
}
_PATHS = ["shortest_paths", "multiplex_paths"]


def _has_pairs(result: Result) -> bool:
    names, types = result.table.columns, result.table.dtypes
    return names[:2] == ["source", "target"] and len(names) > 2 and types[2].is_numeric()


def _score_title(result: Result, column: str) -> str:
    name, method = analysis_of(result), options_in(result).get("method")
    if name == "link_rules":
        return "Truth, from 0 to 1"
    if name == "predict_links" and method in ("boosting", "tree"):
        return "Chance of a link"
    return f"{in_words(column)} ({method.replace('_', ' ')})" if method and column != "layers" else in_words(column)


@picture("pairs", when=lambda result: _has_pairs(result) and analysis_of(result) not in _PATHS)
def top_pairs(result: Result) -> Chart:
    column, name = result.table.columns[2], analysis_of(result)
    is_mutual = name.endswith("similarity") or not result.summary.get("directed")
    title = _TITLES.get(name, f"The pairs with the highest {in_words(column).lower()}")
    return _top(result, result.table, Bars(column, _score_title(result, column)), title, is_mutual)


@picture("edges", of=["betweenness"], part="edges", place=11)
def top_edges(result: Result) -> Chart:
    panel = Bars("betweenness", "Share of the shortest paths" if options_in(result)["normalised"] else "Shortest paths")
    is_mutual = not (options_in(result)["directed"] and result.graph and result.graph.directed)
    return _top(result, result["edges"], panel, "The edges with the highest betweenness", is_mutual)


def _top(result: Result, pairs: pl.DataFrame, panel: Bars, title: str, is_mutual: bool) -> Chart:
    score, rows = pl.col(panel.column), highest(pairs, panel.column, 2 * _SHOWN)
    if is_mutual:  # a pair may be listed from both its ends
        ends = pl.concat_list("source", "target").list.sort()
        rows = rows.filter(pl.struct(ends=ends, score=score.round_sig_figs(9)).is_first_distinct())
    rows = rows.head(_SHOWN)
    rows = rows.with_columns(pair=pair_names(result.graph, rows, "–" if is_mutual else "→"))
    left_out = first_of(_SHOWN, pairs.height, "rows", "highest") if rows.height == _SHOWN else None
    words = heading(title, left_out, ties(pairs[panel.column], rows[panel.column], "rows") if left_out else None)
    remark = "reason" if "reason" in rows.columns else None
    return ranked_bars(rows, "pair", [panel], words, remark=remark, tooltip=pairs.columns)


@picture("pairs", of=_ADVICE)
def advice(result: Result) -> Chart:
    title, column, axis = _ADVICE[analysis_of(result)]
    rows = result.table.head(MOST_BARS)
    pair = pair_names(result.graph, rows, "→")
    rows = rows.with_columns(pair=pair + ": " + rows["tag"].cast(pl.String) if "tag" in rows.columns else pair)
    words = heading(title, first_of(rows.height, result.table.height, "rows"))
    return ranked_bars(rows, "pair", [Bars(column, axis)], words, remark="reason")


def _is_one_pair(result: Result) -> bool:
    return "links" in result.table.columns and all(result.table[end].n_unique() == 1 for end in ("source", "target"))


@picture("trade_offs", of=["multiplex_paths"], when=_is_one_pair)
def only_trade_offs(result: Result) -> Chart:
    return trade_offs(result)


@picture("distribution", of=_PATHS)
def distances(result: Result) -> Chart:
    table, unit = result.table, "hops" if options_in(result)["length"] == "hops" else "the links' lengths"
    if "links" in table.columns:  # a pair has several paths, its shortest first
        table = table.unique(["source", "target"], keep="first")
    column = "connected_distance" if "connected_distance" in table.columns else "distance"
    axis = f"Distance in {unit}" + ", as the mean over the layers that have a path" * (column != "distance")
    return histogram(table[column], axis, "pairs", "How far apart the pairs are")


@picture("trade_offs", of=["multiplex_paths"], when=lambda result: "links" in result.table.columns)
def trade_offs(result: Result) -> Chart:
    source, target = result.table.row(0)[:2]
    paths = result.table.filter(source=source, target=target)
    rows = paths.head(MOST_BARS)
    steps = rows.with_row_index("row").select("row", layer="path_layers", share=1 / pl.col("distance"))
    pieces, colours = layer_pieces(steps.explode("layer").with_row_index("step"))
    first, last, *stops = node_names(result.graph, [source, target, *(node for path in rows["path"] for node in path)])
    names = iter(stops)
    routes = [" → ".join(next(names) for _ in path) for path in rows["path"]]
    words = heading(
        f"The paths from {first} to {last} that no other beats in every layer",
        "This is the result's first pair." if paths.height < result.table.height else None,
        first_of(rows.height, paths.height, "paths", "shortest"),
    )
    panel = Bars("distance", "Links, each in the colour of its layer", pieces=pieces)
    rows = rows.with_columns(route=pl.Series(routes))
    return ranked_bars(rows, "route", [panel], words, colours=colours, tooltip=["path_layers"])


def _is_tied_at_the_top(result: Result) -> bool:
    scores = result.table[:, 2]
    return len(scores) > _SHOWN and scores.top_k(_SHOWN).n_unique() == 1


@picture("distribution", of=["node_similarity", "multiplex_similarity"], when=_is_tied_at_the_top)
def tied_pairs(result: Result) -> Chart:
    return pair_scores(result)


@picture("distribution", when=_has_pairs, place=11)
def pair_scores(result: Result) -> Chart:
    column = result.table.columns[2]
    title = f"The result's pairs by their {in_words(column).lower()}"
    return histogram(result.table[column], _score_title(result, column), "pairs", title)
