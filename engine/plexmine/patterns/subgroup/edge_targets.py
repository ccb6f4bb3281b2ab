"""A value for each edge, from a table of pairs such as the betweenness of edges."""

import polars as pl

from plexmine.core.chaining import NodeColumn, named_tables
from plexmine.core.graph import Graph
from plexmine.core.result import Result
from plexmine.errors import PlexmineError, listing, unknown

_KEYS = ("source", "target", "layer")


def looked_up(rows: pl.DataFrame, values: pl.DataFrame, name: str) -> pl.Series:
    """For each row, the `value` that stands beside its keys, which are the other columns of `values`."""
    keys = values.drop("value").columns
    return rows.select(keys).join(values, keys, "left", maintain_order="left")["value"].rename(name)


def pair_values(graph: Graph, target: NodeColumn) -> tuple[pl.DataFrame, str]:
    """Rows of `source, target`, `layer` if the table has layers, and `value`; and the name of the values."""
    table, column = _table_and_column(graph, target)
    keys = [name for name in _KEYS if name in table.columns]
    rows = table.select(pl.col(keys).cast(pl.String), value=table[column])
    if rows.select(keys).is_duplicated().any():
        raise PlexmineError("target needs one value a pair of nodes, and some pairs have several here.")
    turned = rows.filter(pl.col("source") != pl.col("target")).with_columns(source="target", target="source")
    # A table that lists no pair both ways may ignore direction, and have an edge's ends in the other order.
    if rows.join(turned, keys, "semi").is_empty():
        rows = pl.concat([rows, turned])
    return rows, column


def _table_and_column(graph: Graph, target: object) -> tuple[pl.DataFrame, str]:
    column, tables = "", [target] if isinstance(target, pl.DataFrame) else []
    if isinstance(target, Result):
        tables = [target.table, *target.parts.values()]
    elif isinstance(target, str) and target not in graph.contents.node_attributes:
        name, _, column = target.partition(".")
        tables = named_tables(graph, name, target, "target")
    for table in tables:
        values = [name for name in table.columns if name not in _KEYS]
        if values and {"source", "target"} <= set(table.columns):
            if column and column not in values:
                raise unknown("column", column, values, "target")
            return table, column or values[0]
    raise PlexmineError(
        f"A target of edges is one of their columns ({listing(edge_columns(graph))}), or a result or frame with "
        "source, target and a value. For a value of nodes, leave rows at nodes."
    )


def edge_columns(graph: Graph) -> list[str]:
    return ["weight", "layer", *graph.contents.edge_attributes]
