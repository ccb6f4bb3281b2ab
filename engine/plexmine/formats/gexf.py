"""Reading GEXF, Gephi's format, in versions 1.1 to 1.3. Each spell or timed weight of an edge is one event."""

from dataclasses import replace
from typing import IO

import numpy as np
import polars as pl

from plexmine.formats import xml_text
from plexmine.formats.attribute_text import parsed
from plexmine.formats.column_names import shielded
from plexmine.formats.graph_assembly import assemble
from plexmine.formats.graph_tables import GraphTables
from plexmine.formats.xml_elements import Elements, Numbers
from plexmine.formats.xml_text import Declared

_TIME_MARKS = ("start", "end", "startopen", "endopen", "timestamp", "timestamps", "intervals")
_INTERVAL = r"[\[(]\s*([^,]+),\s*([^\])]+)"


def read_gexf(file: IO[bytes], encoding: str | None) -> GraphTables:
    xml, notes = Elements(file, encoding, "GEXF"), dict[str, None]()
    nodes, edges = _Part(xml, "node", notes), _Part(xml, "edge", notes)
    if "parent" in xml.tags():
        notes["Lists of parents were left out."] = None
    if any(":" in tag for tag in xml.tags()):
        notes["Drawing instructions were left out."] = None
    ends = edges.given("source", required=True), edges.given("target", required=True)
    columns = _with(edges.columns(), parsed(edges.given("weight"), "number"), "weight")
    columns = _with(_with(columns, edges.given("kind"), "layer"), edges.given("label"), "label")
    *_, direction = "undirected", *xml.attribute(xml.named("graph"), "defaultedgetype").drop_nulls()
    directed = edges.given("type").fill_null(direction).str.to_lowercase() == "directed"
    if edges.events.height:
        events = _edge_events(edges, notes)
        rows = events["row"]
        ends, directed = (ends[0].gather(rows), ends[1].gather(rows)), directed.gather(rows)
        columns = _with([each.gather(rows) for each in columns], parsed(events["weight"], "number"), "weight")
        columns = [*(each for each in events["time", "end_time"] if each.count()), *columns]
    ids, around = nodes.given("id", required=True), pl.Series(nodes.rows[nodes.elements])
    node_columns = _with(nodes.columns(), nodes.given("pid").fill_null(ids.gather(around.replace(-1, None))), "parent")
    declared_time = xml_text.node_time_among(nodes.attributes)
    times = [] if declared_time else _node_times(nodes, notes)
    tables = assemble(ends, columns, ids, [*times, *node_columns], directed, notes, nodes.given("label"))
    return replace(tables, node_time="start" if times and times[0].name == "start" else declared_time)


class _Part:
    """The nodes or the edges."""

    def __init__(self, xml: Elements, tag: str, notes: dict[str, None]) -> None:
        self.xml, self.elements = xml, xml.named(tag)
        self.rows = xml.holders(self.elements)
        """For every element, the node or edge that it belongs to."""
        self.attributes = _declarations(xml, of_edges=tag == "edge")
        values = self._values(self._own("attvalue"))
        for key in values["key"].unique(maintain_order=True):
            self.attributes.setdefault(key, Declared(shielded(key), "number" if key == "weight" else "text"))
        is_timed = pl.any_horizontal(pl.col(_TIME_MARKS).is_not_null())
        weights = [key for key, each in self.attributes.items() if tag == "edge" and each.name.lower() == "weight"]
        is_event = is_timed & pl.col("key").is_in(pl.Series(weights, dtype=pl.String).implode())
        self.values = values.filter(~is_event)
        for key in self.values.filter(is_timed)["key"].unique(maintain_order=True):
            notes[f"Of the values that {self.attributes[key].name!r} has over time, the last listed was kept."] = None
        spells = self._own("spell", "slice")
        marked = [
            self._marks(self.elements, np.arange(len(self.elements))).filter(is_timed),
            self._marks(spells, self.rows[spells]),
            values.filter(is_event),
        ]
        self.events = _events(pl.concat(marked, how="diagonal").sort("element"))

    def given(self, name: str, *, required: bool = False) -> pl.Series:
        return self.xml.attribute(self.elements, name, required=required)

    def columns(self) -> list[pl.Series]:
        return list(xml_text.columns_of(self.attributes, self.values, len(self.elements)))

    def all_rows(self) -> pl.DataFrame:
        return pl.int_range(len(self.elements), eager=True).to_frame("row")

    def _own(self, *tags: str) -> Numbers:
        """Edges may stand inside a node, and what they hold is theirs alone."""
        xml, found = self.xml, self.xml.named(*tags)
        found, owners = found[self.rows[found] >= 0], xml.named("node", "edge")
        return found[owners[xml.holders(owners)[found]] == self.elements[self.rows[found]]] if len(found) else found

    def _values(self, elements: Numbers) -> pl.DataFrame:
        keys = self.xml.attribute(elements, "for").replace("", None)
        if keys.null_count():
            keys.scatter(old := keys.is_null().arg_true(), self.xml.attribute(elements[old], "id", required=True))
        values = self.xml.attribute(elements, "value", required=True)
        return self._marks(elements, self.rows[elements]).with_columns(key=keys, value=values)

    def _marks(self, elements: Numbers, rows: Numbers) -> pl.DataFrame:
        marks = {name: self.xml.attribute(elements, name) for name in _TIME_MARKS}
        return pl.DataFrame({"element": elements, "row": rows, **marks})


def _declarations(xml: Elements, *, of_edges: bool) -> dict[str, Declared]:
    lists, attributes, defaults = xml.named("attributes"), xml.named("attribute"), xml.named("default")
    edge_lists = {each for each, owner in zip(lists, xml.attribute(lists, "class"), strict=True) if owner == "edge"}
    default_of = dict(zip(xml.parent[defaults], xml.text(defaults), strict=True))
    keys = xml.attribute(attributes, "id", required=True)
    rows = zip(attributes, keys, xml.attribute(attributes, "title"), xml.attribute(attributes, "type"), strict=True)
    return {
        key: xml_text.declared(key, title, type, default_of.get(element))
        for element, key, title, type in rows
        if (xml.parent[element] in edge_lists) == of_edges
    }


def _events(marked: pl.DataFrame) -> pl.DataFrame:
    """Rows of `row`, `time`, `end_time` and `weight`. An instant is a span that ends when it starts."""
    marked = marked.with_columns(pl.col(_TIME_MARKS).replace("", None))
    instant, instants, intervals = pl.col("timestamp"), pl.col("timestamps"), pl.col("intervals")
    is_plain = pl.all_horizontal(instant.is_null(), instants.is_null(), intervals.is_null())
    listed = pl.coalesce(instants.str.extract_all(r"[^<>\[\],;\s]+"), intervals.str.extract_all(_INTERVAL))
    marked = marked.with_columns(item=pl.when(instant.is_null()).then(listed))
    marked = marked.filter(pl.col("item").list.len().ne_missing(0)).explode("item", keep_nulls=True)

    def bound(name: str, group: int) -> pl.Expr:
        item = pl.when(instants.is_null()).then(pl.col("item").str.extract(_INTERVAL, group)).otherwise("item")
        text = pl.when(is_plain).then(pl.coalesce(name, f"{name}open")).otherwise(pl.coalesce(instant, item))
        # Gephi writes the year 2004 as 2004.0, and an open end as Infinity.
        text = text.str.strip_chars()
        text = pl.when(text.str.contains(r"^-?[0-9]+\.0$")).then(text.str.strip_suffix(".0")).otherwise(text)
        return pl.when(~text.str.contains("(?i)^[+-]?inf")).then(text)

    is_open = is_plain & pl.coalesce("start", "startopen").is_not_null() & pl.coalesce("end", "endopen").is_null()
    return marked.select("row", time=bound("start", 1), end_time=bound("end", 2), weight="value", is_open=is_open)


def _edge_events(edges: _Part, notes: dict[str, None]) -> pl.DataFrame:
    """One row an event. Timed weights stand for the spans of their edge, and for the instants that they name."""
    weighed = edges.events.filter(pl.col("weight").is_not_null())
    plain = edges.events.filter(pl.col("weight").is_null())
    plain = plain.join(weighed, ["row", "time"], "anti", nulls_equal=True, maintain_order="left")
    plain = plain.filter(pl.col("end_time").is_null() | ~pl.col("row").is_in(weighed["row"].implode()))
    events = edges.all_rows().join(pl.concat([weighed, plain]), "row", "left", maintain_order="left_right")
    if events.height > len(edges.elements):
        notes["Each spell or timed weight of an edge is one event."] = None
    if edges.events["is_open"].any():
        notes["An edge with a start and no end is an event at its start."] = None
    return events.with_columns(end_time=pl.when(pl.col("end_time").ne_missing(pl.col("time"))).then("end_time"))


def _node_times(nodes: _Part, notes: dict[str, None]) -> list[pl.Series]:
    if nodes.events["row"].is_duplicated().any():
        notes["Of a node's spells, the start of the first and the end of the last were kept."] = None
    spans = nodes.events.group_by("row").agg(start=pl.col("time").first(), end=pl.col("end_time").last())
    spans = nodes.all_rows().join(spans, "row", "left", maintain_order="left")
    return [each for each in spans.drop("row") if each.count()]


def _with(columns: list[pl.Series], values: pl.Series, name: str) -> list[pl.Series]:
    """The columns with these values under this name, over those that a declared attribute of the name has."""
    if not values.count():
        return columns
    same = [each for each in columns if each.name.lower() == name]
    merged = pl.select(pl.coalesce(map(pl.lit, [values, *same])).alias(name)).to_series()
    return [merged, *(each for each in columns if each.name.lower() != name)]
