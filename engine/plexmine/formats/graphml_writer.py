"""Writing GraphML."""

from collections.abc import Iterator
from typing import BinaryIO

import polars as pl

from plexmine.formats import xml_text
from plexmine.formats.graph_stream import GraphStream, enclosed, write_lines
from plexmine.formats.xml_text import FORBIDDEN, escaped, escaped_name


def write_graphml(graph: GraphStream, file: BinaryIO) -> None:
    graph.check_names("GraphML", FORBIDDEN)
    graph.note_types("GraphML", ["integer", "number", "boolean", "date", "timestamp", "tags"])
    edge_types = ({"layer": pl.String()} if graph.names_layers else {}) | graph.edge_types
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">']
    keys: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
    for owner, types in {"node": graph.node_types, "edge": edge_types}.items():
        for key, name, xml_type in xml_text.declarations(owner, types, graph.node_time):
            keys[owner][key] = name
            lines.append(f'<key id="{key}" for="{owner}" attr.name="{escaped_name(name)}" attr.type="{xml_type}"/>')
    if graph.label and "label" not in map(str.lower, graph.node_types):
        keys["node"]["label"] = graph.label
        lines.append('<key id="label" for="node" attr.name="label" attr.type="string"/>')
    directed = any(layer.directed for layer in graph.layers)
    lines.append(f'<graph edgedefault="{"directed" if directed else "undirected"}">\n')
    file.write("\n".join(lines).encode())

    def data(rows: pl.DataFrame, owner: str) -> Iterator[pl.Series | str]:
        for key, name in keys[owner].items():
            yield from enclosed(f'<data key="{key}">', xml_text.text_of(graph, rows[name], "GraphML"), "</data>")

    ids = escaped(graph.nodes["node"])
    write_lines(file, ['<node id="', ids, '">', *data(graph.nodes, "node"), "</node>"])
    own_direction = pl.Series([' directed="false"' * (directed and not layer.directed) for layer in graph.layers])
    for batch in graph.batches:
        rows = graph.named(batch, ids)
        ends: list[pl.Series | str] = ['<edge source="', rows["source"], '" target="', rows["target"], '"']
        content: list[pl.Series | str] = [">", *data(rows, "edge"), "</edge>"] if edge_types else ["/>"]
        write_lines(file, [*ends, own_direction.gather(batch["layer"]), *content])
    file.write(b"</graph>\n</graphml>\n")
