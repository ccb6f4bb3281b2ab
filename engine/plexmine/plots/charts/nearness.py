"""What lies near a query, and which nodes of two graphs are alike."""

import altair as alt
import polars as pl

from plexmine.core.result import Result
from plexmine.errors import PlexmineError
from plexmine.plots.charts.bars import MOST_BARS, Bars, ranked_bars
from plexmine.plots.charts.heat import Shade, Side, heat_map, heaviest
from plexmine.plots.charts.histogram import histogram
from plexmine.plots.charts.node_scores import with_names
from plexmine.plots.kinds import picture
from plexmine.plots.labels import Colours, first_of, heading, node_names, number, options_in, shortened, subheading
from plexmine.plots.picture import Chart
from plexmine.plots.style import BLUE, GREEN, ORANGE

_QUERIES, _NEAREST, _COMPARED = 3, 10, 30
_RELATIONS = {"both": ("Both", BLUE), "defines": ("In its definition", ORANGE), "uses": ("Defined with it", GREEN)}


@picture("top", of=["random_walk_with_restart"])
def nearest(result: Result) -> Chart:
    others = result.table.filter(pl.col("query") != pl.col("node"))
    queries = others["query"].unique(maintain_order=True)
    if queries.is_empty():
        raise PlexmineError("There is nothing to draw, since the result has no node but the queries.")
    shown = queries.head(_QUERIES).to_list()
    lists = [
        ranked_bars(
            with_names(result, others.filter(query=query).head(_NEAREST)),
            "name",
            [Bars("score", "Score of the walk")],
            subheading(f"From {name}"),
            tooltip=["node"],
        )
        for query, name in zip(shown, node_names(result.graph, shown), strict=True)
    ]
    words = heading(
        "The nodes nearest to each query",
        "By a random walk that keeps returning to the query, which is left out here.",
        first_of(len(shown), len(queries), "queries"),
    )
    return alt.vconcat(*lists, title=words, spacing=24)


@picture("top", of=["synonyms"])
def synonyms(result: Result) -> Chart:
    rows = with_names(result, result.table.head(MOST_BARS))
    rows = rows.with_columns(pl.col("relation").replace({key: name for key, (name, _) in _RELATIONS.items()}))
    colours = Colours(None, "relation", {name: ink for name, ink in _RELATIONS.values() if name in rows["relation"]})
    words = heading(
        f"The words most like {shortened(result.summary['word'], 40)}",
        first_of(rows.height, result.summary["candidates"], "neighbours", "best"),
    )
    panel = Bars("score", f"Score by the method {options_in(result)['method']}")
    return ranked_bars(rows, "name", [panel], words, colours=colours)


@picture("top", of=["folkrank"])
def folkrank(result: Result) -> Chart:
    options, lists = options_in(result), []
    # The chosen ones would dwarf all else.
    for kind, part, column in (("tags", "table", "tag"), ("items", "items", "node"), ("users", "users", "node")):
        name = pl.col(column).cast(pl.String)
        rows = result[part].filter(~name.is_in(list(map(str, options[kind])))).head(_NEAREST if kind == "tags" else 5)
        if rows.height:
            rows = rows.with_columns(name=name) if kind == "tags" else with_names(result, rows)
            lists.append(ranked_bars(rows, "name", [Bars("folkrank", "FolkRank")], subheading(kind.title())))
    if not lists:
        raise PlexmineError("There is nothing to draw, since the result has only the chosen tags, items and users.")
    chosen = [str(each) for kind in ("tags", "users", "items") for each in options[kind]]
    title = f"What goes with {shortened(', '.join(chosen), 60)}" if chosen else "The leading tags, items and users"
    return alt.vconcat(*lists, title=heading(title), spacing=24)


@picture("matrix", of=["graph_similarity"])
def graph_similarity(result: Result) -> Chart:
    table, is_itself = result.table, options_in(result)["other"] is None
    nodes, others = (heaviest(table, column, "similarity", _COMPARED) for column in ("node", "other"))
    words = heading(
        "How alike the nodes of the two graphs are" if not is_itself else "How alike the graph's nodes are",
        first_of(len(nodes), table["node"].n_unique(), "nodes", "highest-scoring"),
        first_of(len(others), table["other"].n_unique(), "that they are compared with", "highest-scoring"),
    )
    down = Side("node", "Node", nodes, node_names(result.graph, nodes))
    across = Side("other", "Compared with", others, node_names(result.graph, others) if is_itself else None)
    return heat_map(table, down, across, Shade("similarity", "Similarity"), words)


@picture("distribution", of=["projected_correlation"])
def matched_pairs(result: Result) -> Chart:
    summary = result.summary
    kept = f"The projected graphs have a correlation of {number(summary['correlation'])}"
    kept += f", and the matched graphs of {number(summary['links_kept'])}."
    axis = "Cosine of the two nodes' coordinates"
    return histogram(result.table["similarity"], axis, "pairs", "How well the matched nodes agree", kept, ends=(-1, 1))
