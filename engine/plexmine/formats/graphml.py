"""Reading GraphML. Neither igraph nor networkx reads every dialect in use, so this stands on expat."""

from dataclasses import replace
from typing import IO

import polars as pl

from plexmine.formats import xml_text
from plexmine.formats.graph_assembly import DEEPEST_NESTING, assemble
from plexmine.formats.graph_tables import GraphTables
from plexmine.formats.xml_text import Declared, XmlReader

_YED_LABELS = {"y:NodeLabel", "y:EdgeLabel", "y:Label.Text"}


def read_graphml(file: IO[bytes], encoding: str | None) -> GraphTables:
    reader = _Reader(encoding)
    reader.parse(file)
    return reader.tables()


class _Reader(XmlReader):
    def __init__(self, encoding: str | None) -> None:
        super().__init__(encoding)
        self.ids: list[str] = []
        self.sources: list[str] = []
        self.targets: list[str] = []
        self.directions = Declared("directed", "boolean")
        self.keys: dict[str, dict[str, Declared]] = {"node": {}, "edge": {}}
        self.drawing_keys: set[str] = set()
        self.directed: bool | None = None
        # For each open element, the attributes that its <data> may set, and the row.
        self.owners: list[tuple[dict[str, Declared], int] | None] = [None]
        self.declaring: list[Declared] = []
        self.text: list[str] = []
        self.value: tuple[str, int] | None = None
        """The key of the open <data> or <default>, and its depth."""
        self.parser.StartElementHandler, self.parser.EndElementHandler = self.root, self.end

    def root(self, tag: str, _: dict[str, str]) -> None:
        if tag != "graphml":
            self.fail(f"It starts with <{tag}>, and GraphML starts with <graphml>.")
        self.owners.append(None)
        self.parser.StartElementHandler = self.start

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        owners, owner = self.owners, None
        if self.value:
            self.markup(tag)
        elif tag == "data" or tag == "default":
            self.value = attributes["key"] if tag == "data" else "", len(owners)
            self.parser.CharacterDataHandler = self.text.append
        elif tag == "edge":
            owner = self.keys["edge"], len(self.sources)
            if "directed" in attributes:
                self.directions.rows.append(owner[1])
                self.directions.values.append(attributes["directed"])
            self.sources.append(attributes["source"])
            self.targets.append(attributes["target"])
        elif tag == "node":
            owner = self.keys["node"], len(self.ids)
            self.ids.append(attributes["id"])
        else:
            self.structure(tag, attributes)
        owners.append(owner)
        if len(owners) > DEEPEST_NESTING + 1:
            self.too_deep()

    def end(self, tag: str) -> None:
        self.owners.pop()
        if not self.value:
            return
        key, depth = self.value
        if depth < len(self.owners):
            if tag in _YED_LABELS and (owner := self.owners[depth - 1]) and "".join(self.text).strip():
                _put(owner[0].setdefault("label", Declared("label")), owner[1], "".join(self.text).strip())
            return
        text, owner = "".join(self.text), self.owners[-1]
        self.value = self.parser.CharacterDataHandler = None
        self.text.clear()
        if key in self.drawing_keys:
            return
        if owner and key in owner[0]:
            _put(owner[0][key], owner[1], text)
        elif owner:
            self.notes[f"Values of the key {key!r} were left out where it is not declared."] = None
        elif tag == "default":
            for attribute in self.declaring:
                attribute.default = text if text.strip() else None
        else:
            self.notes["Attributes of the graph as a whole were left out."] = None

    def markup(self, tag: str) -> None:
        """An element inside a value: how yEd stores its drawing."""
        assert self.value
        if tag in _YED_LABELS:
            self.text.clear()
        if self.value[0]:
            self.drawing_keys.add(self.value[0])
        self.notes["Drawing instructions were left out."] = None

    def structure(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "key":
            key, domain = attributes["id"], attributes.get("for", "all")
            name, type = attributes.get("attr.name", key), attributes.get("attr.type", "string")
            self.declaring = []
            if "yfiles.type" in attributes or ("y:attr.uri" in attributes and "attr.type" not in attributes):
                self.drawing_keys.add(key)
            for owner, keys in self.keys.items():
                if domain in (owner, "all"):
                    keys[key] = xml_text.declared(key, name, type)
                    self.declaring.append(keys[key])
        elif tag == "graph":
            directed = attributes.get("edgedefault", "directed").strip().lower() != "undirected"
            if self.directed is None:
                self.directed = directed
            elif len(self.owners) == 2:
                self.fail("It holds a second graph, and a database holds one. Save each in a file of its own.")
            elif directed != self.directed:
                self.fail("A graph inside a node has another edgedefault than the whole. Give them the same.")
            else:
                self.notes["Graphs inside nodes were flattened into one."] = None
        elif tag == "hyperedge":
            self.fail("It has a hyperedge, and an edge must have two ends. Replace it with a node and edges.")

    def tables(self) -> GraphTables:
        node_keys, edge_keys = (
            {key: each for key, each in keys.items() if key not in self.drawing_keys} for keys in self.keys.values()
        )
        label = node_keys.pop("label") if "label" in node_keys and node_keys["label"].kind == "text" else None
        self.directions.default = str(bool(self.directed))
        tables = assemble(
            (pl.Series(self.sources, dtype=pl.String), pl.Series(self.targets, dtype=pl.String)),
            xml_text.columns_of(edge_keys, len(self.sources)),
            pl.Series(self.ids, dtype=pl.String),
            xml_text.columns_of(node_keys, len(self.ids)),
            self.directions.column(len(self.sources)) if self.directions.rows else bool(self.directed),
            self.notes,
            label.column(len(self.ids)) if label else None,
        )
        return replace(tables, node_time=xml_text.node_time_among(node_keys))


def _put(attribute: Declared, row: int, text: str) -> None:
    attribute.rows.append(row)
    attribute.values.append(text)
