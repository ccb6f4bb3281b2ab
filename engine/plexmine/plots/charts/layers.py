"""The layers of a multiplex: their sizes, and how alike they are."""

import polars as pl

from plexmine.core.result import Result
from plexmine.core.significance import LEVEL
from plexmine.errors import PlexmineError
from plexmine.plots.charts.bars import Bars, ranked_bars
from plexmine.plots.charts.heat import MOST_CELLS, Shade, Side, alike_together, both_ways, heat_map, heaviest
from plexmine.plots.kinds import picture
from plexmine.plots.labels import Colours, first_of, heading, scale_names
from plexmine.plots.picture import Chart
from plexmine.plots.style import COLOURS, GREY

_LAYERS = 8


def _is_sliced(result: Result) -> bool:
    """Then the layers are periods, whose order says more than any other."""
    return result.run is not None and "slices" in result.run.view


@picture("sizes", of=["layer_summary"])
def layer_sizes(result: Result) -> Chart:
    rows = result.table.sort("links", descending=True, maintain_order=True).head(MOST_CELLS)
    share = pl.when(pl.col("links") > 0).then(pl.col("exclusive_links") / pl.col("links"))
    rows = (rows.sort("layer") if _is_sliced(result) else rows).with_columns(exclusive_share=share)
    panels = [Bars("links", "Links"), Bars("nodes", "Nodes with a link"), Bars("mean_degree", "Mean degree")]
    if result.table.height > 1:
        panels.append(Bars("exclusive_share", "Links that no other layer has", percent=True, reach=1))
    words = heading("The size of each layer", first_of(rows.height, result.table.height, "layers", "largest"))
    return ranked_bars(rows, "layer", panels, words, tooltip=result.table.columns)


@picture("links", of=["layer_similarity"])
def shared_links(result: Result) -> Chart:
    shade = Shade("link_jaccard", "Shared links (Jaccard index)", percent=True)
    sentence = "The links that both have, as a share of those that either has."
    return _similarity(result, shade, "How far the layers share their links", sentence)


@picture("nodes", of=["layer_similarity"])
def shared_nodes(result: Result) -> Chart:
    shade = Shade("node_jaccard", "Shared nodes (Jaccard index)", percent=True)
    sentence = "The nodes that have a link in both, as a share of those that have one in either."
    return _similarity(result, shade, "How far the layers share their nodes", sentence)


@picture("degrees", of=["layer_similarity"], when=lambda result: result.table["rank_correlation"].count() > 0)
def shared_hubs(result: Result) -> Chart:
    shade = Shade("rank_correlation", "Rank correlation of degrees", "diverging", most=1)
    sentence = "Spearman's correlation over the nodes that both have. It is blank where their degrees do not vary."
    return _similarity(result, shade, "Whether the same nodes are the layers' hubs", sentence)


def _similarity(result: Result, shade: Shade, title: str, sentence: str) -> Chart:
    pairs = result.table
    layers, left_out = _arranged(result, pairs, shade.column, by="shared_nodes")
    if shade.scale != "diverging":  # layers that share no node have no row
        every = pl.DataFrame({"layer": layers}).join(pl.DataFrame({"other_layer": layers}), how="cross")
        pairs = every.filter(pl.col("layer") != pl.col("other_layer")).join(
            pairs, every.columns, "left", maintain_order="left"
        )
        pairs = pairs.with_columns(pl.col(shade.column, "shared_links", "shared_nodes").fill_null(0))
    return _matrix(pairs, layers, shade, title, sentence, left_out)


@picture("matrix", of=["qap"])
def correlations(result: Result) -> Chart:
    pairs = both_ways(result.table, "layer", "other_layer")
    if not pairs["correlation"].count():
        raise PlexmineError("There is nothing to draw, since no two of these layers have a correlation.")
    layers, left_out = _arranged(result, pairs, "correlation", by="shared")
    pairs = pairs.with_columns(star=pl.when(pl.col("p_value") < LEVEL).then(pl.lit("*")).otherwise(pl.lit("")))
    is_marked = pairs["p_value"].count() and len(layers) <= 15
    test = f"* p < {LEVEL} in {result.summary['permutations']:,} relabellings of the nodes, for each pair by itself."
    shade = Shade("correlation", "Correlation over all pairs of nodes", "diverging", most=1)
    title = "Whether the layers link the same pairs (QAP)"
    return _matrix(pairs, layers, shade, title, test if is_marked else None, left_out, suffix="star")


@picture("distances", of=["reduce_layers"], part="distances", place=2)
def layer_distances(result: Result) -> Chart:
    pairs = both_ways(result["distances"], "layer", "other_layer").with_columns(likeness=1 - pl.col("distance"))
    layers, left_out = _arranged(result, pairs, "likeness", by="likeness")
    shade = Shade("distance", "Jensen–Shannon distance", most=1)
    sentence = "0 for layers in proportion, and 1 for layers that share no node."
    return _matrix(pairs, layers, shade, "How far apart the layers are", sentence, left_out)


def _matrix(
    pairs: pl.DataFrame, layers: list[str], shade: Shade, title: str, *sentences: str | None, suffix: str | None = None
) -> Chart:
    sides = Side("layer", None, layers), Side("other_layer", None, layers)
    tooltip = ["shared_links", "shared_nodes", "shared", "p_value"]
    return heat_map(pairs, *sides, shade, heading(title, *sentences), suffix=suffix, tooltip=tooltip)


def _arranged(result: Result, pairs: pl.DataFrame, likeness: str, by: str) -> tuple[list[str], str | None]:
    """As many layers as fit, those with the highest sums of `by`, and a sentence on the rest."""
    layers = sorted(heaviest(pairs, "layer", by))
    left_out = first_of(len(layers), pairs["layer"].n_unique(), "layers", "most overlapping")
    return layers if _is_sliced(result) else alike_together(pairs, "layer", "other_layer", likeness, layers), left_out


def layer_pieces(pieces: pl.DataFrame) -> tuple[pl.DataFrame, Colours]:
    """Rows `row, layer, share` as the pieces of bars, with the smallest layers as one. A `step` fixes their order."""
    count = pieces["layer"].n_unique()
    kept = heaviest(pieces, "layer", "share", _LAYERS + (count == _LAYERS + 1))
    names = scale_names(kept, 24)
    inks = dict(zip(names, COLOURS, strict=False))
    if others := count - len(kept):
        inks[f"{others:,} others"] = GREY
    place = pl.col("layer").replace_strict(kept, range(len(kept)), default=len(kept), return_dtype=pl.Int64)
    keys = ["row", "step", "place"] if "step" in pieces.columns else ["row", "place"]
    merged = pieces.with_columns(place=place).group_by(keys).agg(pl.col("share").sum().round(9)).sort(keys)
    layer = pl.Series("layer", list(inks)).gather(merged["place"])
    return merged.select("row", "share", layer), Colours("Layer", "layer", inks)
