"""What a file holds, in tables."""

from dataclasses import replace

import polars as pl

from plexmine.core.graph import Graph
from plexmine.core.result import Result
from plexmine.core.view import View
from plexmine.quoting import identifier
from plexmine.store.frames import fetch_frame


def info(graph: Graph) -> Result:
    """The layers of a file, with its attributes and saved runs as further parts."""
    graph = replace(graph, scope=View()).pinned()
    contents, rows = graph.contents, []
    for owner, types in {"node": contents.node_attributes, "edge": contents.edge_attributes}.items():
        if types:
            counts = (f"count(*) - count({identifier(name)}) AS c{place}" for place, name in enumerate(types))
            missing = graph.select(f"SELECT {', '.join(counts)} FROM store.{owner}s").row(0)
            rows += [(owner, name, type, count) for (name, type), count in zip(types.items(), missing, strict=True)]
    schema = dict.fromkeys(["of", "attribute", "type"], pl.String) | {"missing": pl.Int64}
    attributes = pl.DataFrame(rows, schema, orient="row")
    with graph.outline() as connection:
        layers = fetch_frame(connection, "FROM main.layers")
        runs = fetch_frame(connection, 'SELECT name, analysis, "view", stale, saved_at FROM main.runs')
    summary = {
        "nodes": contents.node_count,
        "edges": sum(layer.edges for layer in contents.layers),
        "layers": len(contents.layers),
        "time_zone": contents.time_zone,
        "revision": contents.revision.number,
    } | ({"description": contents.description} if contents.description else {})
    return Result(layers, {"attributes": attributes, "runs": runs}, summary)
