"""Reading a view out of the file, for a writer of another format."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal

import polars as pl
from duckdb import DuckDBPyConnection as Connection

from plexmine.core.notes import collecting, warn
from plexmine.core.relations import compose
from plexmine.errors import PlexmineError, listing
from plexmine.formats.attribute_text import as_text
from plexmine.formats.graph_assembly import side_by_side
from plexmine.formats.graph_objects import to_igraph, to_networkx
from plexmine.formats.graph_stream import GraphStream, StreamLayer
from plexmine.quoting import identifier, literal
from plexmine.store import runs
from plexmine.store.keys import node_time_attribute

if TYPE_CHECKING:
    from plexmine.core.graph import Graph

_BATCH_ROWS = 250_000


@contextmanager
def streamed(graph: "Graph", results: Sequence[str] | None) -> Iterator[GraphStream]:
    """The view with these saved results as node attributes; by default all that fit and are not stale."""
    graph = graph.pinned()
    with graph.reading() as connection, collecting() as notes:
        nodes = graph.nodes()
        nodes = side_by_side([*nodes, *result_columns(connection, nodes["node"], results, notes)], notes)
        weighted = {each.key: weighs(graph, each.weighted) for each in graph.layers}
        layers = [
            StreamLayer(each.name, each.directed, weighted[each.key], each.loops > 0, each.repeats > 0)
            for each in graph.layers
        ]
        label, node_time = graph.contents.node_label, node_time_attribute(connection)
        count = graph.select("SELECT count(*) FROM view_edges").item()
        reader = connection.sql(compose(_edges_query(graph, weighted), graph.relations())).to_arrow_reader(_BATCH_ROWS)
        empty = pl.DataFrame(reader.schema.empty_table())
        layer_keys = pl.Series(list(weighted), dtype=pl.Int32)

        def placed(batch: pl.DataFrame) -> pl.DataFrame:
            ends = [pl.Series(end, graph.positions_of_keys(batch[end])) for end in ("source", "target")]
            return batch.with_columns(*ends, layer=layer_keys.search_sorted(batch["layer"]))

        def batches() -> Iterator[pl.DataFrame]:
            yield placed(empty)
            yield from (placed(pl.DataFrame(batch)) for batch in reader)

        types = dict(empty.drop("source", "target", "layer").schema)
        yield GraphStream(nodes, label, node_time, layers, types, count, batches(), notes)


def converted(graph: "Graph", library: Literal["networkx", "igraph"], results: Sequence[str]) -> Any:
    with streamed(graph, [results] if isinstance(results, str) else results) as stream:
        made = (to_networkx if library == "networkx" else to_igraph)(stream)
    for text in stream.notes:
        warn(text)
    return made


def weighs(graph: "Graph", weighted: bool) -> bool:
    return graph.scope.weights == "count" or (weighted and graph.scope.weights == "auto")


def _edges_query(graph: "Graph", weighted: dict[int, bool]) -> str:
    """One row an event, in an order that does not depend on how the data was loaded."""
    columns = ["source_key AS source", "target_key AS target", "layer_key AS layer"]
    if keys := [key for key, weighs in weighted.items() if weighs]:
        weight = "1::DOUBLE" if graph.scope.weights == "count" else "weight"
        columns.append(f"CASE WHEN layer_key IN {literal(keys)} THEN {weight} END AS weight")
    if any(layer.timed for layer in graph.layers):
        columns += ["time", "end_time"] if graph.contents.has_end_times else ["time"]
    columns += map(identifier, graph.contents.edge_attributes)
    return f"SELECT {', '.join(columns)} FROM view_edges ORDER BY ALL"


def result_columns(
    connection: Connection, ids: pl.Series, names: Sequence[str] | None, notes: list[str]
) -> list[pl.Series]:
    columns: list[pl.Series] = []
    left_out: dict[str, list[str]] = {}
    for name in runs.run_names(connection) if names is None else names:
        saved = runs.read_run(connection, name, keyed_by="node")
        table = next((each for each in saved.tables.values() if each.width > 1), None)
        if table is None and names is not None:
            raise PlexmineError(f"The saved result {name!r} has no values for nodes, so it cannot be an attribute.")
        if table is None or (saved.stale and names is None):
            left_out.setdefault("have no values for nodes" if table is None else "are stale", []).append(name)
            continue
        if saved.stale:
            notes.append(f"The saved result {name!r} is stale: the network has changed since.")
        table = table.with_columns(pl.col("node").cast(pl.String))
        if table["node"].is_duplicated().any():
            values = [
                as_text(pl.nth(place), type).alias(each)
                for place, (each, type) in enumerate(table.schema.items())
                if each != "node"
            ]
            table = table.group_by("node").agg(values)
        rows = ids.to_frame().join(table, "node", "left", maintain_order="left").drop("node")
        columns += [each.alias(name if rows.width == 1 else f"{name}_{each.name}") for each in rows]
    notes += [f"Saved results that {why} were left out: {listing(which)}." for why, which in left_out.items()]
    return columns
