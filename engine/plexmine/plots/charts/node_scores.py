"""A score for each node: who leads, and how the scores are spread."""

import altair as alt
import polars as pl

from plexmine.core.display import counted
from plexmine.core.result import Result
from plexmine.plots.charts.bars import Bars, ranked_bars
from plexmine.plots.charts.histogram import histogram
from plexmine.plots.charts.layers import layer_pieces
from plexmine.plots.kinds import picture
from plexmine.plots.labels import Colours, analysis_of, heading, in_words, node_names, number, options_in, subheading
from plexmine.plots.picture import Chart

_LEADERS = 15
_CHOICES = ("best_spreaders", "center_piece", "immunize")
"""Their rows are a few chosen nodes, which neither lead all others nor show how scores are spread."""
_MEASURES = {
    "aggregate_ranks": ("combined rank", "Nodes ranked below it"),
    "authority": ("authority", "Authority score, with the highest at 1"),
    "betweenness": ("betweenness", "Shortest paths through the node"),
    "closeness": ("closeness", "Closeness"),
    "clustering": ("clustering", "Share of its neighbours' pairs that are linked"),
    "core_numbers": ("core number", "Core number"),
    "degree": ("degree", "Links"),
    "eigenvector": ("eigenvector centrality", "Eigenvector centrality, with the highest at 1"),
    "katz": ("Katz centrality", "Attenuated walks that end at the node"),
    "pagerank": ("PageRank", "PageRank, as a share of all"),
}


def _has_scores(result: Result) -> bool:
    names, types = result.table.columns, result.table.dtypes
    is_score = names[:1] == ["node"] and len(names) > 1 and types[1].is_numeric()
    return is_score and names[1] not in ("community", "role") and analysis_of(result) not in _CHOICES


def _measure(result: Result, column: str) -> tuple[str, str]:
    """What a title calls the score, and what an axis does."""
    options, plain = options_in(result), column.removeprefix("multiplex_")
    words = in_words(analysis_of(result) if column == "score" and result.run else plain)
    name, unit = _MEASURES.get(plain, (words.lower(), words))
    if options.get("strength"):
        name, unit = "strength", "Weight of its links"
    if options.get("normalised"):
        unit = "Share of the shortest paths between other nodes"
    if options.get("harmonic"):
        name, unit = "harmonic closeness", "Harmonic closeness"
    if plain == "degree" and options.get("mode") in ("in", "out"):
        name = f"{options['mode']}-{name}"
    return "multiplex " * analysis_of(result).startswith("multiplex") + name, unit


def highest(table: pl.DataFrame, column: str, count: int) -> pl.DataFrame:
    """Rows that tie keep their order, and those without a number come last."""
    scores = table[column].fill_nan(None) if table.schema[column].is_float() else table[column]
    best = scores.top_k(count)
    rows = table.with_columns(scores)
    rows = rows if best.null_count() else rows.filter(pl.col(column) >= best.min())  # to sort only a few
    return rows.sort(column, descending=True, nulls_last=True, maintain_order=True).head(count)


def _leaders(result: Result, column: str, count: int = _LEADERS) -> pl.DataFrame:
    return with_names(result, highest(result.table, column, count))


def with_names(result: Result, rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(name=pl.Series(node_names(result.graph, rows["node"]), dtype=pl.String))


def _context(scores: pl.Series, shown: pl.Series) -> str:
    median = number(scores.cast(pl.Float64).median())  # type: ignore[arg-type]
    return f"Of {counted(len(scores), 'nodes')}, whose median is {median}. {ties(scores, shown, 'nodes')}".strip()


def ties(scores: pl.Series, shown: pl.Series, things: str) -> str:
    """A sentence on those that are left out although they score as high as the last one shown."""
    tied = (scores == shown[-1]).sum() if shown[-1] is not None else 0
    return f"{tied:,} {things} tie at {number(shown[-1])}." if tied and tied > (shown == shown[-1]).sum() else ""


@picture("distribution", of=["clustering", "multiplex_clustering", "core_numbers"])
def tied_at_the_top(result: Result) -> Chart:
    return distribution(result)


@picture("top", of=["hits"], when=lambda result: ((result.table["hub"] - result.table["authority"]).abs() > 1e-6).any())
def hubs_and_authorities(result: Result) -> Chart:
    lists = [
        ranked_bars(
            _leaders(result, column, 10),
            "name",
            [Bars(column, f"{column.title()} score, with the highest at 1")],
            subheading(name),
            tooltip=result.table.columns,
        )
        for column, name in (("authority", "Authorities"), ("hub", "Hubs"))
    ]
    words = heading("The best authorities and hubs", "Good hubs point to good authorities.")
    return alt.vconcat(*lists, title=words, spacing=24)


@picture("top", when=_has_scores)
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


@picture("distribution", when=_has_scores)
def distribution(result: Result) -> Chart:
    column = result.table.columns[1]
    name, unit = _measure(result, column)
    ends = (0, 1) if column.endswith("clustering") else None
    return histogram(result.table[column], unit, "nodes", f"The nodes by their {name}", ends=ends)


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
