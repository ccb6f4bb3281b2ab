"""A view as a dataset, which is a network of its own. The engine that holds the view makes the rows."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from plexmine.core.graph import Graph
from plexmine.core.graph_streams import result_columns, weighs
from plexmine.core.relations import bind
from plexmine.core.view import View
from plexmine.formats.dataset import FORMAT, TABLES, graph_tables
from plexmine.formats.graph_assembly import side_by_side
from plexmine.formats.graph_tables import GraphTables
from plexmine.quoting import literal
from plexmine.store.frames import fetch_frame
from plexmine.store.keys import node_time_attribute


def write_dataset(graph: Graph, folder: str, results: Sequence[str] | None, notes: list[str]) -> tuple[int, int]:
    """Returns the numbers of nodes and edges."""
    queries, relations = _queries(graph, _saved_columns(graph, results, notes))
    for table, query in zip(TABLES, queries, strict=True):
        graph.write_parquet(query, relations, f"{folder}/{table}")
    return relations["meta"]["node_count"].item(), int(relations["new_layers"]["edges"].sum())


def collected(graph: Graph) -> GraphTables:
    """The same tables in memory."""
    queries, relations = _queries(graph, None)
    return graph_tables("the Graph", *(graph.select(query, relations) for query in queries))


def _queries(graph: Graph, saved: pl.DataFrame | None) -> tuple[list[str], dict[str, Any]]:
    """One for each of `TABLES`, and the relations that they name."""
    contents = graph.contents
    renumbered = graph.scope.drops_nodes(contents)
    relations: dict[str, Any] = {
        "new_layers": _layers(graph),
        "new_keys": "SELECT node_key AS old, CAST(row_number() OVER (ORDER BY node_key) - 1 AS INTEGER) AS new "
        "FROM view_nodes",
    }

    def key(column: str) -> tuple[str, str]:
        """A column of node keys in the dataset, and the join that it needs."""
        if not renumbered:
            return f"t.{column}", ""
        return f"{column}s.new AS {column}", f" JOIN new_keys AS {column}s ON {column}s.old = t.{column}"

    (node, nodes), (source, sources), (target, targets) = map(key, ("node_key", "source_key", "target_key"))
    columns = "t.* EXCLUDE (node_key)"
    if saved is not None:
        relations["saved"] = saved
        columns, nodes = f"{columns}, s.* EXCLUDE (node_key)", f"{nodes} JOIN saved AS s ON s.node_key = t.node_key"
    nodes = f"SELECT {node}, {columns} FROM view_nodes AS t{nodes}"
    weight = "t.weight" if graph.scope.weights == "auto" else "CAST(1 AS DOUBLE) AS weight"
    edges = f"""
        SELECT {source}, {target}, l.layer_key, {weight}, t.* EXCLUDE (source_key, target_key, layer_key, weight)
        FROM view_edges AS t JOIN new_layers AS l ON l.old = t.layer_key{sources}{targets}"""
    with graph.outline() as connection:
        settings = {name: getattr(contents, name) for name in ("time_zone", "node_label", "description")}
        settings["node_time"] = node_time_attribute(connection)
    texts = ", ".join(f"CAST({literal(value)} AS VARCHAR) AS {name}" for name, value in settings.items())
    relations["meta"] = graph.select(f"""
        SELECT {FORMAT} AS plexmine_format, {texts}, count(*) AS node_count, count(node_since) > 0 AS has_node_times,
               {literal(contents.has_end_times)} AS has_end_times
        FROM view_nodes""")
    return [nodes, edges, "SELECT * EXCLUDE (old) FROM new_layers", "SELECT * FROM meta"], relations


def _layers(graph: Graph) -> pl.DataFrame:
    """The rows of `store.layers` for the view's layers that keep an edge, each with its `old` key."""
    if graph.scope == View():
        with graph.outline() as connection:
            return fetch_frame(connection, "SELECT *, layer_key AS old FROM store.layers ORDER BY layer_key")
    counted, layers = graph.select(bind("view/layer_counts")), graph.layers
    counted = counted.with_columns(
        old=pl.Series([layer.key for layer in layers], dtype=pl.Int32),
        weighted=pl.Series([weighs(graph, layer.weighted) for layer in layers], dtype=pl.Boolean),
        timed=pl.col("first_time").is_not_null(),
        whole_weights=pl.Series([layer.whole_weights for layer in layers], dtype=pl.Boolean),
    )
    return counted.filter(pl.col("edges") > 0).select(pl.int_range(pl.len(), dtype=pl.Int32).alias("layer_key"), "*")


def _saved_columns(graph: Graph, results: Sequence[str] | None, notes: list[str]) -> pl.DataFrame | None:
    """`node_key` and the saved results, under names that no attribute has."""
    if results is not None and not results:
        return None
    if results is None and graph.runs().is_empty():
        return None
    with graph.reading() as connection:
        columns = result_columns(connection, graph.node_ids, results, notes)
    if not columns:
        return None
    keys = graph.node_columns("nodes.node_key AS key")["key"]
    taken = [keys.alias(name) for name in ("node_key", "node", "node_since", *graph.contents.node_attributes)]
    return side_by_side([*taken, *columns], notes).drop(each.name for each in taken[1:])
