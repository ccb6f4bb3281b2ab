"""Reading GraphML. Neither igraph nor networkx reads every dialect in use."""

from dataclasses import replace
from typing import IO

import numpy as np
import polars as pl

from plexmine.formats import xml_text
from plexmine.formats.attribute_text import parsed
from plexmine.formats.graph_assembly import assemble
from plexmine.formats.graph_tables import GraphTables
from plexmine.formats.xml_elements import Elements, Numbers
from plexmine.formats.xml_text import Declared

_YED_LABELS = ("y:NodeLabel", "y:EdgeLabel", "y:Label.Text")
_OF_A_KEY = ("for", "attr.name", "attr.type", "yfiles.type", "y:attr.uri")


def read_graphml(file: IO[bytes], encoding: str | None) -> GraphTables:
    return _Reader(Elements(file, encoding, "GraphML")).tables()


class _Reader:
    def __init__(self, xml: Elements) -> None:
        self.xml, self.notes = xml, dict[str, None]()
        self.values = xml.named("data", "default")
        self.around = xml.holders(self.values)
        """Elements inside a value are how yEd stores its drawing, and no part of the graph."""
        self.keys: dict[str, dict[str, Declared]] = {"node": {}, "edge": {}}
        self.data = self.named("data")
        self.data_keys = xml.attribute(self.data, "key", required=True)
        self.drawing_keys: set[str] = set()
        if (self.around >= 0).any():
            self.notes["Drawing instructions were left out."] = None
            drawings = self.values[np.unique(self.around[self.around >= 0])]
            self.drawing_keys |= set(xml.attribute(drawings, "key").drop_nulls().unique())
        self.declare()

    def named(self, tag: str) -> Numbers:
        found = self.xml.named(tag)
        return found[self.around[found] < 0]

    def declare(self) -> None:
        xml, keys, defaults = self.xml, self.named("key"), self.named("default")
        default_of = dict(zip(xml.parent[defaults].tolist(), xml.text(defaults), strict=True))
        rows = pl.DataFrame([xml.attribute(keys, "id", required=True), *(xml.attribute(keys, a) for a in _OF_A_KEY)])
        for element, (key, domain, name, type, drawing, address) in zip(keys.tolist(), rows.rows(), strict=True):
            if drawing is not None or (address is not None and type is None):
                self.drawing_keys.add(key)
            default = default_of.get(element, "")
            for owner, declared in self.keys.items():
                if domain in (owner, "all", None) and key not in self.drawing_keys:
                    declared[key] = xml_text.declared(key, name, type, default if default.strip() else None)

    def default_direction(self) -> bool:
        xml, graphs = self.xml, self.named("graph")
        directed = [(each or "").strip().lower() != "undirected" for each in xml.attribute(graphs, "edgedefault")]
        for graph, is_directed in zip(graphs[1:], directed[1:], strict=True):
            if not xml.parent[graph]:
                xml.fail("It holds a second graph, and a database holds one. Save each in a file of its own.", graph)
            if is_directed != directed[0]:
                xml.fail("A graph inside a node has another edgedefault than the whole. Give them the same.", graph)
            self.notes["Graphs inside nodes were flattened into one."] = None
        return any(directed)

    def values_of(self, owner: str, elements: Numbers) -> pl.DataFrame:
        """Rows of `key`, `row` and `value` for the nodes or the edges."""
        xml, declared = self.xml, self.keys[owner]
        places = np.full(len(xml.parent), -1)
        places[elements] = np.arange(len(elements))
        own = (rows := places[xml.parent[self.data]]) >= 0
        keys = self.data_keys.filter(pl.Series(own))
        values = pl.DataFrame({"key": keys, "row": rows[own], "value": xml.text(self.data[own])})
        for key in keys.unique(maintain_order=True):
            if key not in declared and key not in self.drawing_keys:
                self.notes[f"Values of the key {key!r} were left out where it is not declared."] = None
        labels = xml.named(*_YED_LABELS)
        labels = labels[self.around[labels] >= 0]
        rows = places[xml.parent[self.values[self.around[labels]]]]
        drawn = pl.DataFrame({"key": ["label"] * len(rows), "row": rows, "value": xml.text(labels)}, values.schema)
        drawn = drawn.with_columns(pl.col("value").str.strip_chars()).filter(pl.col("row") >= 0, pl.col("value") != "")
        if drawn.is_empty():
            return values
        declared.setdefault("label", Declared("label"))
        return pl.concat([values, drawn])

    def tables(self) -> GraphTables:
        xml, nodes, edges = self.xml, self.named("node"), self.named("edge")
        for hyperedge in self.named("hyperedge"):
            xml.fail("It has a hyperedge, and an edge must have two ends. Replace it with a node and edges.", hyperedge)
        ids = xml.attribute(nodes, "id", required=True)
        ends = xml.attribute(edges, "source", required=True), xml.attribute(edges, "target", required=True)
        directed, own = self.default_direction(), xml.attribute(edges, "directed")
        node_values, edge_values = self.values_of("node", nodes), self.values_of("edge", edges)
        elsewhere = ~np.isin(xml.parent[self.data], np.concatenate([nodes, edges]), kind="table")
        if set(self.data_keys.filter(pl.Series(elsewhere))) - self.drawing_keys:
            self.notes["Attributes of the graph as a whole were left out."] = None
        node_keys, labels = self.keys["node"], None
        if "label" in node_keys and node_keys["label"].kind == "text":
            [labels] = xml_text.columns_of({"label": node_keys.pop("label")}, node_values, len(nodes))
        tables = assemble(
            ends,
            xml_text.columns_of(self.keys["edge"], edge_values, len(edges)),
            ids,
            xml_text.columns_of(node_keys, node_values, len(nodes)),
            parsed(own.fill_null(str(directed)), "boolean") if own.count() else directed,
            self.notes,
            labels,
        )
        return replace(tables, node_time=xml_text.node_time_among(node_keys))
