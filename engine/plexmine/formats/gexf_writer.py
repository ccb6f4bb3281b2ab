"""Writing GEXF 1.3 for Gephi: layers are kinds of edges, and times drive its timeline."""

from typing import BinaryIO

import polars as pl

from plexmine.formats import xml_text
from plexmine.formats.graph_stream import GraphStream, write_lines
from plexmine.formats.xml_text import FORBIDDEN, escaped, escaped_name


def write_gexf(graph: GraphStream, file: BinaryIO) -> None:
    graph.check_names("GEXF", FORBIDDEN)
    graph.note_types("GEXF", ["integer", "number", "boolean", "date", "timestamp", "tags"])
    directed = any(layer.directed for layer in graph.layers)
    own = {name: type for name, type in graph.edge_types.items() if name not in ("weight", "time", "end_time")}
    # Gephi keeps parallel edges apart by their kind, and other programs read only attributes.
    edge_types = ({"layer": pl.String()} if graph.names_layers else {}) | own
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<gexf xmlns="http://gexf.net/1.3" version="1.3">',
        f'<graph defaultedgetype="{"directed" if directed else "undirected"}" {_mode(graph)}>',
    ]
    keys: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
    for owner, types in {"node": graph.node_types, "edge": edge_types}.items():
        declarations = []
        for key, name, xml_type in xml_text.declarations(owner, types, graph.node_time):
            keys[owner][key] = name
            xml_type = "liststring" if types[name] == pl.List(pl.String) else xml_type
            declarations.append(f'<attribute id="{key}" title="{escaped_name(name)}" type="{xml_type}"/>')
        lines += [f'<attributes class="{owner}" mode="static">', *declarations, "</attributes>"] if types else []
    file.write("\n".join([*lines, "<nodes>\n"]).encode())

    def text(column: pl.Series) -> pl.Series:
        return xml_text.text_of(graph, column, "GEXF")

    def content(rows: pl.DataFrame, owner: str) -> list[pl.Series | str]:
        values = [f'<attvalue for="{key}" value="' + text(rows[name]) + '"/>' for key, name in keys[owner].items()]
        return ["><attvalues>", *values, f"</attvalues></{owner}>"] if values else ["/>"]

    ids = escaped(graph.nodes["node"])
    labels = text(graph.nodes[graph.label]) if graph.label else ids
    starts = [_attribute("start", text(graph.nodes[graph.node_time]))] if graph.node_time else []
    write_lines(file, ['<node id="', ids, '"', _attribute("label", labels), *starts, *content(graph.nodes, "node")])
    file.write(b"</nodes>\n<edges>\n")
    marks = pl.Series(
        [
            f' kind="{escaped_name(layer.name)}"' * graph.names_layers
            + ' type="undirected"' * (directed and not layer.directed)
            for layer in graph.layers
        ],
        dtype=pl.String,
    )
    written = 0
    for batch in graph.batches:
        rows = graph.named(batch, ids)
        numbers = pl.int_range(written, written := written + rows.height, eager=True)
        ends: list[pl.Series | str] = [
            '<edge id="',
            numbers,
            '" source="',
            rows["source"],
            '" target="',
            rows["target"],
            '"',
        ]
        given: dict[str, pl.Series] = {
            name: text(rows[name]) for name in ("weight", "time", "end_time") if name in graph.edge_types
        }
        if "time" in given and _has_spans(graph):
            start = given.pop("time")
            given |= {"start": start, "end": given.pop("end_time", start).fill_null(start)}
        parts = [_attribute("timestamp" if name == "time" else name, values) for name, values in given.items()]
        write_lines(file, [*ends, marks.gather(batch["layer"]), *parts, *content(rows, "edge")])
    file.write(b"</edges>\n</graph>\n</gexf>\n")


def _has_spans(graph: GraphStream) -> bool:
    """A file has spans or instants throughout. Among spans, an instant is one that ends when it starts."""
    return "end_time" in graph.edge_types or graph.node_time is not None


def _mode(graph: GraphStream) -> str:
    if "time" not in graph.edge_types and not graph.node_time:
        return 'mode="static"'
    representation = "interval" if _has_spans(graph) else "timestamp"
    return f'mode="dynamic" timeformat="dateTime" timerepresentation="{representation}" timezone="UTC"'


def _attribute(name: str, values: pl.Series) -> pl.Series:
    return f' {name}="' + values + '"'
