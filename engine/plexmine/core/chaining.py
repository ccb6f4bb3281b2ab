"""Options that take a value for each node: an attribute, a saved result, an analysis or a `Result`."""

from typing import TypeAlias

import numpy as np
import polars as pl

from plexmine import catalog
from plexmine.core.graph import Graph
from plexmine.core.notes import note, warn
from plexmine.core.result import Result
from plexmine.errors import PlexmineError, unknown
from plexmine.quoting import identifier
from plexmine.store.runs import read_run, run_names

NodeColumn: TypeAlias = str | Result | pl.DataFrame


def node_values(graph: Graph, source: NodeColumn, option: str) -> pl.Series:
    """One value a node in the order of `graph.node_ids`, null where there is none, under the name of its column."""
    if isinstance(source, str) and source in graph.contents.node_attributes:
        return graph.node_columns(identifier(source)).to_series()
    rows = one_row_a_node(graph, source, option)
    return graph.node_table().join(rows, "node", "left", maintain_order="left").to_series(1)


def one_row_a_node(graph: Graph, source: NodeColumn, option: str) -> pl.DataFrame:
    """Rows of `node` and its value, for the nodes that the source has."""
    rows = node_rows(graph, source, option, ())
    if rows["node"].is_duplicated().any():
        raise PlexmineError(f"{option} needs one value a node, and some nodes have several here.")
    return rows


def memberships(graph: Graph, source: NodeColumn, option: str = "partition", *, by_layer: bool = False) -> pl.DataFrame:
    """A partition or cover as sorted, distinct rows of `position` (in `graph.node_ids`), `node` and `community`.

    A tags attribute and the members of described communities are covers. Nodes in no community have no row.
    With `by_layer`, the rows keep the source's `layer` if it has one.
    """
    rows = node_rows(graph, source, option, ("community", "rank"), ("layer",) * by_layer)
    rows = rows.rename({rows.columns[1]: "community"})
    if rows.schema["community"] == pl.List:
        rows = rows.explode("community")
    if rows["node"].equals(graph.node_ids):  # as most results and attributes are, and a join of text is dear
        return rows.insert_column(0, pl.Series("position", np.arange(rows.height, dtype=np.int32))).drop_nulls()
    placed = graph.node_table().with_row_index("position").join(rows.drop_nulls().unique(), "node")
    return placed.with_columns(pl.col("position").cast(pl.Int32)).sort("position", "community")


def node_rows(
    graph: Graph, source: object, option: str, preferred: tuple[str, ...], kept: tuple[str, ...] = ()
) -> pl.DataFrame:
    """Rows of `node` and one value. `pagerank.pagerank` or `hits.hub` picks a result's column."""
    column = None
    if isinstance(source, str):
        if source in graph.contents.node_attributes:
            return graph.select(f"SELECT node, {identifier(source)} FROM view_nodes")
        name, _, column = source.partition(".")
        tables = named_tables(graph, name, source, option)
    elif isinstance(source, Result):
        tables = [source.table, *source.parts.values()]
    elif isinstance(source, pl.DataFrame):
        tables = [source]
    else:
        raise PlexmineError(f"{option} takes an attribute, a saved result, an analysis, a Result or a polars frame.")
    tables = [each for each in tables if "node" in each.columns and each.width > 1]
    if not tables:
        raise PlexmineError(f"{option} needs a table with a node column and a value for each node, and this has none.")
    table = tables[0]
    if _is_by_layer(table) and "layer" not in kept:
        by_node = [each for each in tables if not _is_by_layer(each) and (column or table.columns[2]) in each.columns]
        if by_node:
            note(f"{option} has a row for each node and layer, so its table with one row a node was used.")
            table = by_node[0]
    values = [name for name in table.columns if name != "node"]
    if column and column not in values:
        raise unknown("column", column, values, option)
    column = column or next((name for name in preferred if name in values), values[_is_by_layer(table)])
    further = [pl.col(name).cast(pl.String) for name in kept if name in values and name != column]
    return table.select(pl.col("node").cast(pl.String), table[column], *further)


def _is_by_layer(table: pl.DataFrame) -> bool:
    return table.width > 2 and table.columns[:2] == ["node", "layer"] and table.schema["layer"] == pl.String


def named_tables(graph: Graph, name: str, source: str, option: str) -> list[pl.DataFrame]:
    """Those of a saved result, or else of an analysis. `leiden()` is the analysis, whatever else has that name."""
    with graph.outline() as connection:
        saved_names = run_names(connection)
        saved = read_run(connection, name) if name in saved_names else None
    if saved:
        if saved.stale:
            warn(f"The saved result {name!r} is stale: the network has changed since. Run and save it again.")
        return list(saved.tables.values())
    if (analysis := name.removesuffix("()").replace("-", "_")) in catalog.entries():
        note(f"{option} is {analysis} with its default options.")
        result: Result = catalog.find(analysis).function()(graph)
        return [result.table, *result.parts.values()]
    known = [*graph.contents.node_attributes, *saved_names, *catalog.entries()]
    raise unknown("attribute, saved result or analysis", source, known, f"this network for {option}")
