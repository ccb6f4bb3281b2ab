"""What people read of a result, in a terminal or a notebook."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import polars as pl

from plexmine.errors import PlexmineError
from plexmine.quoting import identifier, printable

if TYPE_CHECKING:
    from plexmine.core.graph import Graph
    from plexmine.core.result import Result

SHOWN_ROWS = 40
SHOWN_COLUMNS = 60


def readable(table: pl.DataFrame, graph: "Graph | None", rows: int | None) -> pl.DataFrame:
    """The first rows, with the network's `node_label` beside each id and without the SQL that descriptions repeat."""
    shown = table if rows is None else table.head(rows)
    if "description" in shown.columns:
        shown = shown.drop("predicate", strict=False)
    ids = [column for column in ("node", "source", "target") if shown.schema.get(column) == pl.String]
    if graph is None or not ids:
        return shown
    with suppress(PlexmineError):  # the result outlives its file
        label = graph.contents.node_label
        if label and label not in shown.columns:
            query = f"SELECT node, {identifier(label)} FROM view_nodes SEMI JOIN shown USING (node)"
            labels = graph.select(query, {"shown": pl.concat(shown.select(node=column) for column in ids)})
            for column in ids:
                name = label if column == "node" else f"{column}_{label}"
                values = shown.select(node=column).join(labels, "node", "left", maintain_order="left")[label]
                if name not in shown.columns and (column == "node" or values.count()):
                    shown = shown.clone().insert_column(shown.get_column_index(column) + 1, values.alias(name))
    return shown


def footer(result: "Result") -> list[str]:
    """The summary, and the names of further tables."""
    lines = [summary_text(result.summary)] if summary_says_more(result) else []
    return lines + ([f"Further parts: {', '.join(result.parts)}"] if result.parts else [])


def summary_says_more(result: "Result") -> bool:
    """False where the table is the summary again, as its one row or with a row for each figure."""
    names, table = list(result.summary), result.table
    down_the_side = table.height == len(names) and table.width > 0 and table.to_series().to_list() == names
    return bool(names) and names != table.columns and not down_the_side


def summary_text(summary: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}: {cell_text(value) or 'none'}" for name, value in summary.items())


def cell_text(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return f"{value:.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.4g}"
        case list():
            return "[" + ", ".join(map(cell_text, value)) + "]"
    return printable(str(value))


def counted(count: int, things: str) -> str:
    """Such as "1,892 nodes" or "1 community"."""
    return f"{count:,} {re.sub('ies$', 'y', things).removesuffix('s') if count == 1 else things}"


def left_out(shown: pl.DataFrame, total_rows: int, total_columns: int) -> list[str]:
    sizes = [(shown.height, total_rows, "rows"), (shown.width, total_columns, "columns")]
    cuts = [f"{part:,} of {whole:,} {noun}" for part, whole, noun in sizes if part < whole]
    return [f"({', '.join(cuts)})"] if cuts else []
