"""Reading GEXF, Gephi's format, in versions 1.1 to 1.3. Each spell or timed weight of an edge is one event."""

import re
from dataclasses import replace
from typing import IO

import polars as pl

from plexmine.formats import xml_text
from plexmine.formats.attribute_text import parsed
from plexmine.formats.column_names import shielded
from plexmine.formats.graph_assembly import DEEPEST_NESTING, assemble
from plexmine.formats.graph_tables import GraphTables
from plexmine.formats.xml_text import Declared, XmlReader

_TIME_MARKS = {"start", "end", "startopen", "endopen", "timestamp", "timestamps", "intervals"}
_EVENT = {"row": pl.UInt32, "time": pl.String, "end_time": pl.String, "weight": pl.String}

Event = tuple[int, str | None, str | None, str | None]


def read_gexf(file: IO[bytes], encoding: str | None) -> GraphTables:
    reader = _Reader(encoding)
    reader.parse(file)
    return reader.tables()


class _Part:
    """The nodes or the edges."""

    def __init__(self, *own: Declared) -> None:
        self.own = {each.name: each for each in own}
        """What the element's own XML attributes hold."""
        self.attributes: dict[str, Declared] = {}
        self.events: list[Event] = []
        self.count = 0

    def given(self, name: str) -> pl.Series | None:
        return self.own[name].column(self.count) if self.own[name].rows else None


class _Reader(XmlReader):
    def __init__(self, encoding: str | None) -> None:
        super().__init__(encoding)
        self.nodes = _Part(Declared("label"), Declared("pid"))
        self.edges = _Part(Declared("weight", "number"), Declared("kind"), Declared("type"), Declared("label"))
        self.ids: list[str] = []
        self.sources: list[str] = []
        self.targets: list[str] = []
        self.direction = "undirected"
        self.owners: list[tuple[_Part, int]] = [(_Part(), 0)]
        """For each open element, the node or edge that it belongs to."""
        self.declaring, self.latest = self.nodes, Declared("")
        self.text: list[str] = []
        self.parser.StartElementHandler, self.parser.EndElementHandler = self.root, self.end

    def root(self, tag: str, _: dict[str, str]) -> None:
        if tag != "gexf":
            self.fail(f"It starts with <{tag}>, and GEXF starts with <gexf>.")
        self.owners.append(self.owners[-1])
        self.parser.StartElementHandler = self.start

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        owner = self.owners[-1]
        if tag == "edge":
            self.sources.append(attributes.pop("source"))
            self.targets.append(attributes.pop("target"))
            owner = self.element(self.edges, attributes)
        elif tag == "attvalue":
            self.value(*owner, attributes)
        elif tag == "node":
            if owner[0] is self.nodes:
                attributes.setdefault("pid", self.ids[owner[1]])
            self.ids.append(attributes["id"])
            owner = self.element(self.nodes, attributes)
        elif tag != "attvalues":
            self.structure(tag, attributes)
        self.owners.append(owner)
        if len(self.owners) > DEEPEST_NESTING + 1:
            self.too_deep()

    def end(self, tag: str) -> None:
        self.owners.pop()
        if tag == "default":
            self.latest.default, self.parser.CharacterDataHandler = "".join(self.text), None
            self.text.clear()

    def element(self, part: _Part, attributes: dict[str, str]) -> tuple[_Part, int]:
        row, own = part.count, part.own
        part.count += 1
        for name, value in attributes.items():
            if name in own:
                own[name].rows.append(row)
                own[name].values.append(value)
        if not _TIME_MARKS.isdisjoint(attributes):
            part.events += _events(row, attributes)
        return part, row

    def value(self, part: _Part, row: int, attributes: dict[str, str]) -> None:
        key, value = attributes.get("for") or attributes["id"], attributes["value"]
        if key not in part.attributes:
            part.attributes[key] = Declared(shielded(key), "number" if key == "weight" else "text")
        attribute = part.attributes[key]
        if len(attributes) > 2 and not _TIME_MARKS.isdisjoint(attributes):
            if part is self.edges and attribute.name.lower() == "weight":
                part.events += _events(row, attributes, value)
                return
            self.notes[f"Of the values that {attribute.name!r} has over time, the last listed was kept."] = None
        attribute.rows.append(row)
        attribute.values.append(value)

    def structure(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("spell", "slice"):
            part, row = self.owners[-1]
            part.events += _events(row, attributes)
        elif tag == "graph":
            self.direction = attributes.get("defaultedgetype", self.direction)
        elif tag == "attributes":
            self.declaring = self.edges if attributes.get("class") == "edge" else self.nodes
        elif tag == "attribute":
            key = attributes["id"]
            self.latest = xml_text.declared(key, attributes.get("title", key), attributes.get("type", "string"))
            self.declaring.attributes[key] = self.latest
        elif tag == "default":
            self.parser.CharacterDataHandler = self.text.append
        elif tag == "parent":
            self.notes["Lists of parents were left out."] = None
        elif ":" in tag:
            self.notes["Drawing instructions were left out."] = None

    def tables(self) -> GraphTables:
        edges = self.edges
        columns = list(xml_text.columns_of(edges.attributes, edges.count))
        for own, name in {"weight": "weight", "kind": "layer", "label": "label"}.items():
            columns = _with(columns, edges.given(own), name)
        ends = pl.Series(self.sources, dtype=pl.String), pl.Series(self.targets, dtype=pl.String)
        edges.own["type"].default = self.direction
        directed = edges.own["type"].column(edges.count).str.to_lowercase() == "directed"
        if edges.events:
            events = self.edge_events()
            rows = events["row"]
            ends, directed = (ends[0].gather(rows), ends[1].gather(rows)), directed.gather(rows)
            columns = _with([each.gather(rows) for each in columns], parsed(events["weight"], "number"), "weight")
            columns = [*(each for each in events["time", "end_time"] if each.count()), *columns]
        node_columns = _with(
            list(xml_text.columns_of(self.nodes.attributes, self.nodes.count)), self.nodes.given("pid"), "parent"
        )
        declared_time = xml_text.node_time_among(self.nodes.attributes)
        times = [] if declared_time else self.node_times()
        ids = pl.Series(self.ids, dtype=pl.String)
        tables = assemble(ends, columns, ids, [*times, *node_columns], directed, self.notes, self.nodes.given("label"))
        return replace(tables, node_time="start" if times and times[0].name == "start" else declared_time)

    def edge_events(self) -> pl.DataFrame:
        """One row an event. Timed weights stand for the spans of their edge, and for the instants that they name."""
        events = _table(self.edges.events)
        weighed = events.filter(pl.col("weight").is_not_null())
        plain = events.filter(pl.col("weight").is_null()).join(weighed, ["row", "time"], "anti", nulls_equal=True)
        plain = plain.filter(pl.col("end_time").is_null() | ~pl.col("row").is_in(weighed["row"].implode()))
        rows = pl.int_range(self.edges.count, dtype=pl.UInt32, eager=True).to_frame("row")
        events = rows.join(pl.concat([weighed, plain]), "row", "left", maintain_order="left_right")
        if events.height > rows.height:
            self.notes["Each spell or timed weight of an edge is one event."] = None
        if any(start and end is None for _, start, end, _ in self.edges.events):
            self.notes["An edge with a start and no end is an event at its start."] = None
        return events.with_columns(end_time=pl.when(pl.col("end_time").ne_missing(pl.col("time"))).then("end_time"))

    def node_times(self) -> list[pl.Series]:
        spans = _table(self.nodes.events)
        if spans["row"].is_duplicated().any():
            self.notes["Of a node's spells, the start of the first and the end of the last were kept."] = None
        spans = spans.group_by("row").agg(start=pl.col("time").first(), end=pl.col("end_time").last())
        rows = pl.int_range(self.nodes.count, dtype=pl.UInt32, eager=True).to_frame("row")
        return [each for each in rows.join(spans, "row", "left", maintain_order="left").drop("row") if each.count()]


def _events(row: int, attributes: dict[str, str], weight: str | None = None) -> list[Event]:
    """An instant is a span that ends when it starts."""
    get = attributes.get
    if instant := get("timestamp"):
        return [(row, instant, instant, weight)]
    if listed := get("timestamps"):
        return [(row, each, each, weight) for each in re.findall(r"[^<>\[\],;\s]+", listed)]
    if listed := get("intervals"):
        return [(row, start, end, weight) for start, end in re.findall(r"[\[(]\s*([^,]+),\s*([^\])]+)", listed)]
    return [(row, get("start") or get("startopen"), get("end") or get("endopen"), weight)]


def _table(events: list[Event]) -> pl.DataFrame:
    table = pl.DataFrame(dict(zip(_EVENT, zip(*events, strict=True), strict=False)), schema=_EVENT)
    # Gephi writes the year 2004 as 2004.0, and an open end as Infinity.
    times = pl.col("time", "end_time").str.strip_chars().str.replace(r"^(-?[0-9]+)\.0$", "${1}")
    return table.with_columns(pl.when(~times.str.contains("(?i)^[+-]?inf")).then(times))


def _with(columns: list[pl.Series], values: pl.Series | None, name: str) -> list[pl.Series]:
    """The columns with these values under this name, over those that a declared attribute of the name has."""
    if values is None or not values.count():
        return columns
    same = [each for each in columns if each.name.lower() == name]
    merged = pl.select(pl.coalesce(map(pl.lit, [values, *same])).alias(name)).to_series()
    return [merged, *(each for each in columns if each.name.lower() != name)]
