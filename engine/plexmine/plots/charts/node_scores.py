"""A score for each node: who leads, and how the scores are spread."""

import altair as alt
import polars as pl

from plexmine.core.result import Result
from plexmine.plots.charts.bars import Bars, ranked_bars
from plexmine.plots.charts.histogram import histogram
from plexmine.plots.kinds import picture
from plexmine.plots.labels import (
    Colours,
    analysis_of,
    counted,
    heading,
    in_words,
    node_names,
    number,
    options_in,
    shortened,
)
from plexmine.plots.picture import Chart
from plexmine.plots.style import COLOURS, GREY

_LEADERS, _LAYERS = 15, 8
_MEASURES = {
    "aggregate_ranks": ("combined rank", "Nodes ranked below it"),
    "betweenness": ("betweenness", "Shortest paths through the node"),
    "closeness": ("closeness", "Closeness"),
    "clustering": ("clustering", "Share of its neighbours' pairs that are linked"),
    "core_numbers": ("core number", "Core number"),
    "degree": ("degree", "Links"),
    "eigenvector": ("eigenvector centrality", "Eigenvector centrality (highest = 1)"),
    "katz": ("Katz centrality", "Attenuated walks that end at the node"),
    "pagerank": ("PageRank", "PageRank (all add up to 1)"),
}


def has_scores(result: Result) -> bool:
    names, types = result.table.columns, result.table.dtypes
    return names[:1] == ["node"] and len(names) > 1 and types[1].is_numeric() and names[1] not in ("community", "role")


def _measure(result: Result, column: str) -> tuple[str, str]:
    """What a title calls the score, and what an axis does."""
    options, plain = options_in(result), column.removeprefix("multiplex_")
    words = in_words(analysis_of(result) if column == "score" and result.run else plain)
    name, unit = _MEASURES.get(plain, (words.lower(), words))
    if options.get("strength"):
        name, unit = "strength", "Weight of its links"
    if options.get("normalized"):
        unit = "Share of the shortest paths between other nodes"
    if options.get("harmonic"):
        name, unit = "harmonic closeness", "Harmonic closeness"
    if plain == "degree" and options.get("mode") in ("in", "out"):
        name = f"{options['mode']}-{name}"
    return "multiplex " * analysis_of(result).startswith("multiplex") + name, unit


def _leaders(result: Result, column: str, count: int = _LEADERS) -> pl.DataFrame:
    table = result.table
    least = table[column].top_k(count).min()
    rows = table if least is None else table.filter(pl.col(column) >= least)
    return _named(result, rows.sort(column, descending=True, maintain_order=True).head(count))


def _named(result: Result, rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(name=pl.Series(node_names(result.graph, rows["node"]), dtype=pl.String))


def _context(scores: pl.Series, shown: pl.Series) -> str:
    text = f"Of {counted(len(scores), 'nodes')}, whose median is {number(scores.cast(pl.Float64).median())}."  # type: ignore[arg-type]
    if shown[-1] is not None and (tied := (scores == shown[-1]).sum() - (shown == shown[-1]).sum()):
        text += f" {tied:,} more {'has' if tied == 1 else 'have'} the same score as the last."
    return text


@picture("distribution", of=["clustering", "multiplex_clustering", "core_numbers"])
def tied_at_the_top(result: Result) -> Chart:
    return distribution(result)


@picture("top", of=["hits"])
def hubs_and_authorities(result: Result) -> Chart:
    lists = [
        ranked_bars(
            _leaders(result, column, 10),
            "name",
            [Bars(column, f"{column.title()} score (highest = 1)")],
            alt.Title(name, fontSize=13),
            tooltip=result.table.columns,
        )
        for column, name in (("authority", "Authorities"), ("hub", "Hubs"))
    ]
    words = heading("The best authorities and hubs", "Good hubs point to good authorities.")
    return alt.vconcat(*lists, title=words, spacing=24)


@picture("top", when=has_scores)
def top_nodes(result: Result) -> Chart:
    column = result.table.columns[1]
    rows, (name, unit) = _leaders(result, column), _measure(result, column)
    error = "standard_error" if "standard_error" in rows.columns else None
    pieces, colours = _by_layer(result, rows)
    words = heading(
        f"The nodes with the highest {name}",
        _context(result.table[column], rows[column]),
        error and "Whiskers reach one standard error of the estimate.",
    )
    panel = Bars(column, unit, error=error, pieces=pieces)
    return ranked_bars(rows, "name", [panel], words, colours=colours, tooltip=result.table.columns)


@picture("distribution", when=has_scores)
def distribution(result: Result) -> Chart:
    column = result.table.columns[1]
    name, unit = _measure(result, column)
    return histogram(result.table[column], unit, "nodes", f"The nodes by their {name}")


def _by_layer(result: Result, rows: pl.DataFrame) -> tuple[pl.DataFrame | None, Colours | None]:
    """How the layers share each node's score, where the result says so."""
    layers = result.parts.get("layers")
    if layers is None or "node" not in layers.columns or not {"share", "degree"} & set(layers.columns):
        return None, None
    pieces = layers.join(rows.select("node").with_row_index("row"), "node")
    if "share" not in pieces.columns:
        pieces = pieces.with_columns(share=pl.col("degree") / pl.col("degree").sum().over("row"))
    pieces = pieces.filter(pl.col("share").is_finite(), pl.col("share") > 0)
    return (None, None) if pieces.is_empty() else layer_pieces(pieces)


def layer_pieces(pieces: pl.DataFrame) -> tuple[pl.DataFrame, Colours]:
    """Rows `row, layer, share` as the pieces of bars, with the smallest layers as one."""
    totals = (
        pieces.group_by("layer").agg(pl.col("share").sum().round(9)).sort("share", "layer", descending=[True, False])
    )
    kept = totals["layer"].head(_LAYERS + (totals.height == _LAYERS + 1)).to_list()
    names = [shortened(layer, 24) + "\u200b" * place for place, layer in enumerate(kept)]
    inks = dict(zip(names, COLOURS, strict=False))
    if others := totals.height - len(kept):
        inks[f"{others:,} others"] = GREY
    place = pl.col("layer").replace_strict(kept, range(len(kept)), default=len(kept), return_dtype=pl.Int64)
    merged = pieces.group_by("row", place=place).agg(pl.col("share").sum().round(9)).sort("row", "place")
    layer = pl.Series("layer", list(inks)).gather(merged["place"])
    return merged.select("row", "share", layer), Colours("Layer", "layer", inks)
