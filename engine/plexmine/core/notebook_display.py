"""Graphs, results and generated networks as a notebook shows them."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import polars as pl

from plexmine.core import display
from plexmine.core.notes import Caution
from plexmine.formats import notebook_html as html
from plexmine.store.database import MEMORY
from plexmine.store.intake.report import type_in_words

if TYPE_CHECKING:
    from plexmine.core.generated import Generated
    from plexmine.core.graph import Graph
    from plexmine.core.result import Result

_ROWS, _PART_ROWS, _PARTS = 20, 10, 20


def result_html(result: "Result") -> str:
    pieces = [html.heading(result.run.analysis, _settings(result.run.view))] if result.run else []
    pieces += _table(result.table, result.graph, _ROWS)
    if display.summary_says_more(result):
        pieces.append(html.line(display.summary_text(result.summary), "Summary"))
    pieces += _notes(result.notes)
    for place, (name, part) in enumerate(result.parts.items()):
        first_rows = _table(part, result.graph, _PART_ROWS) if place < _PARTS else []
        pieces.append(html.folded(f'["{name}"]: {display.counted(part.height, "rows")}', *first_rows))
    return html.block(*pieces)


def graph_html(graph: "Graph") -> str:
    graph = graph.pinned()
    contents, layers = graph.contents, _layers(graph)
    nodes = graph.select("SELECT count(*) AS nodes FROM view_nodes").item()
    name = graph.network.database.name
    counts = {"nodes": nodes, "edges": int(layers["edges"].sum()), "layers": layers.height}
    pieces = [
        html.heading(
            "Graph in memory" if name == MEMORY else name,
            ", ".join(display.counted(n, noun) for noun, n in counts.items()),
        )
    ]
    if contents.description:
        pieces.append(html.line(contents.description))
    if view := _settings(graph.scope.describe()):
        pieces.append(html.line(view, "View"))
    if layers.height:
        pieces += _table(layers, None, _ROWS)
    for label, types in {
        "Node attributes": contents.node_attributes,
        "Edge attributes": contents.edge_attributes,
    }.items():
        if types:
            typed = [f"{name} ({type_in_words(type)})" for name, type in types.items()]
            more = len(typed) - display.SHOWN_COLUMNS
            pieces.append(
                html.line(", ".join(typed[: display.SHOWN_COLUMNS]) + f" and {more:,} more" * (more > 0), label)
            )
    if report := graph.load_report:
        skipped = sum(each.skipped for each in report.inputs)
        title = "load_report" + f": {display.counted(skipped, 'rows')} skipped" * bool(skipped)
        pieces.append(html.folded(title, report._repr_html_()))
    return html.block(*pieces)


def generated_html(generated: "Generated") -> str:
    """No edge is drawn for it."""
    facts = [display.counted(generated.node_count, "nodes")]
    if generated.expected_edges is not None:
        facts.append(f"about {generated.expected_edges:,.0f} edges")
    facts += [display.counted(generated.layer_count, "layers"), "directed" if generated.directed else "undirected"]
    pieces = [
        html.heading("Generated", ", ".join(facts + ["timed"] * generated.timed)),
        html.line(generated.call, "By"),
    ]
    if generated.attributes:
        pieces.append(html.line(", ".join(generated.attributes), "Node attributes"))
    pieces += [*_notes(generated.notes), html.line("to_graph() draws it for the analyses, and table gives its edges.")]
    return html.block(*pieces)


def _layers(graph: "Graph") -> pl.DataFrame:
    """The view's layers with what it keeps of each. The file's `layers` has more, but for a view that is slow."""
    totals = graph.select("""
        SELECT layer_key, count(*) AS edges, min(time) AS "first", greatest(max(time), max(end_time)) AS "last"
        FROM view_edges GROUP BY layer_key""")
    rows = [
        (each.key, each.name, ("directed" if each.directed else "undirected") + ", weighted" * each.weighted)
        for each in graph.layers
    ]
    layers = pl.DataFrame(
        rows, {"layer_key": totals.schema["layer_key"], "layer": pl.String, "kind": pl.String}, orient="row"
    )
    layers = layers.join(totals, "layer_key", "left", maintain_order="left").with_columns(pl.col("edges").fill_null(0))
    times = ("first", "last")
    if not layers["first"].count():
        return layers.drop("layer_key", *times)
    local = pl.col(times).dt.replace_time_zone("UTC").dt.convert_time_zone(graph.contents.time_zone)
    return layers.drop("layer_key").with_columns(local.dt.to_string("%Y-%m-%d %H:%M"))


def _table(table: pl.DataFrame, graph: "Graph | None", rows: int) -> list[str]:
    readable = display.readable(table, graph, rows)
    shown = readable[:, : display.SHOWN_COLUMNS]
    numeric = [name for name, type in shown.schema.items() if type.is_numeric()]
    cells = ([display.cell_text(value) for value in row] for row in shown.rows())
    left_out = display.left_out(shown, table.height, readable.width) if table.height else ["No rows."]
    return [html.table(shown.columns, cells, numeric), *map(html.line, left_out)]


def _notes(notes: Iterable[str]) -> list[str]:
    return [html.line(note, "Warning" if isinstance(note, Caution) else "Note") for note in notes]


def _settings(view: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {display.cell_text(value)}" for name, value in view.items())
