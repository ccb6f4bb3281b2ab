"""Getting a network into a database."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Literal

from plexmine.core.changes import changing
from plexmine.core.datasets import collected
from plexmine.core.graph import Graph
from plexmine.core.network import Network
from plexmine.core.new_layers import checked_layer_name
from plexmine.core.options import convert_options
from plexmine.errors import PlexmineError
from plexmine.formats.dataset import files_of, is_dataset, read_dataset
from plexmine.formats.tables.table import Reading
from plexmine.formats.tables.times import unit_named
from plexmine.formats.tables.values import Conventions
from plexmine.store.contents import NODE_COLUMNS
from plexmine.store.database import MEMORY, Database
from plexmine.store.input_files import remember_inputs
from plexmine.store.intake.ingest import ingest
from plexmine.store.intake.request import EDGE_PARTS, Request

# Options that say nothing without one of these inputs.
_NEEDED_INPUTS = {
    **dict.fromkeys([*EDGE_PARTS, "source_kind", "target_kind", "edge_columns"], ("edges",)),
    **dict.fromkeys(["node_id", "node_kind"], ("nodes", "tags")),
    **dict.fromkeys(["node_columns", "number_rows"], ("nodes",)),
    **dict.fromkeys(["node_time", "tag_columns"], ("nodes", "edges")),
    "tag": ("tags",),
}


class _RolledBackError(Exception):
    """Ends the transaction of a dry run."""


def load(
    path: str | os.PathLike[str],
    *,
    edges: object = None,
    nodes: object = None,
    tags: object = None,
    source: str | int | None = None,
    target: str | int | None = None,
    layer: str | int | None = None,
    weight: str | int | None = None,
    time: str | int | None = None,
    end_time: str | int | None = None,
    node_id: str | int | None = None,
    node_time: str | int | None = None,
    node_label: str | int | None = None,
    tag: str | int | None = None,
    directed: bool | Sequence[str] | None = None,
    layer_name: str = "default",
    source_kind: str | None = None,
    target_kind: str | None = None,
    node_kind: str | None = None,
    if_exists: Literal["fail", "append", "replace"] = "fail",
    time_unit: str | None = None,
    time_zone: str | None = None,
    date_order: Literal["day_first", "month_first"] | None = None,
    decimal: Literal["point", "comma"] | None = None,
    missing: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    split: Mapping[str, str] | None = None,
    tag_columns: Sequence[str] | None = None,
    tags_name: str = "tags",
    ignore: Sequence[str] | None = None,
    number_rows: bool = False,
    edge_columns: Sequence[str] | None = None,
    node_columns: Sequence[str] | None = None,
    header: bool | None = None,
    separator: str | None = None,
    quote: str | None = None,
    pad_short_rows: bool = False,
    encoding: str | None = None,
    sheet: str | None = None,
    skip_bad_rows: bool = False,
    dry_run: bool = False,
) -> Graph:
    """Load edges, node attributes and tags into a database, whole or not at all.

    An input is a file, a glob, - for standard input, a SELECT or, in Python, a frame. Columns are picked by name or by
    position from 1; usual names are found unasked, and `none` turns that off for one part. The returned graph's
    `load_report` accounts for every row.

    Args:
        edges: One row an edge, or a whole graph: a file, a dataset's folder or, in Python, a Graph.
        nodes: One row a node, with a column for each attribute.
        tags: Rows of a node and a tag, or a JSON map from each node to its tags.
        source: The column of each edge's first end.
        target: The column of its second end.
        layer: The column of its layer.
        weight: The column of its weight.
        time: The column of its time.
        end_time: The column of the time at which it ends.
        node_id: The column of ids among the nodes or tags.
        node_time: The column of the time at which a node appears. An edge without a time takes its later end's.
        node_label: The attribute to show beside a node's id.
        tag: The column of tags.
        directed: Whether edges have a direction, or the layers whose edges do. Unless the input or the layer that is
            appended to says otherwise, they have none.
        layer_name: The layer of edges that name none.
        source_kind: What the sources of a two-mode network are: user makes the id 7 into user:7.
        target_kind: What its targets are.
        node_kind: Which of the two the nodes or tags describe.
        if_exists: append adds edges and tags, and adds or updates attributes; replace puts the inputs in place of the
            whole network, and keeps saved results and your own tables.
        time_unit: What times that are numbers count: year, week, day, hour, minute, s, ms, us, ns, yyyymmdd or excel.
        time_zone: The zone of times without an offset, such as Europe/Berlin. By default the file's, which starts as
            UTC.
        date_order: How to read a date such as 01/02/2024, where no other date tells.
        decimal: The decimal mark, where no number tells.
        missing: Values of attributes, tags and times that mean none, such as ?, or age=0 for one column.
        categorical: Attributes to keep as text although they look like numbers.
        split: Columns whose cells hold several tags, each with what separates them, as in group=/.
        tag_columns: Columns of 0 and 1 among the nodes that become tags, by name or as a range such as 2-1434.
        tags_name: The attribute that holds the tags.
        ignore: Columns to leave out.
        number_rows: The nodes have no ids: number their rows from 1.
        edge_columns: Names for the columns of edges that have no header.
        node_columns: Names for the columns of nodes that have no header.
        header: Whether text files and sheets have a header, where their rows do not tell.
        separator: What separates cells: one character, or comma, semicolon, tab, pipe or space.
        quote: The character around cells that hold the separator, or none.
        pad_short_rows: A row of a text file that ends early has no values in its last columns, and is no bad row.
        encoding: The encoding of text files other than UTF-8, UTF-16 and Windows-1252.
        sheet: The sheet of a workbook. By default the one called edges, nodes or tags, or else the first table.
        skip_bad_rows: Store the other rows and list the bad ones, where one would stop the load.
        dry_run: Do everything but keep the result.
    """
    request = request_from(convert_options(load, {name: value for name, value in locals().items() if name != "path"}))
    database = Database(path)
    exists = database.exists()
    if exists and if_exists == "fail":
        raise PlexmineError(
            f"{database.name} already exists. Choose another path, or give --if-exists append or replace (if_exists=)."
        )
    request, files = _with_network(request)
    if dry_run and not exists:
        database = Database(MEMORY)
    with suppress(_RolledBackError), changing(database, create=not exists) as connection:
        if database.exists() != exists:
            raise PlexmineError(f"Another program created {database.name} during this load. Run it again.")
        report = ingest(connection, request)
        remember_inputs(connection, database.path, (files or request.edges, nodes, tags))
        report.dry_run = dry_run
        if dry_run and exists:
            raise _RolledBackError
    return Graph(Network(database), load_report=report)


def _with_network(request: Request) -> tuple[Request, list[Path]]:
    """If the edges are a `Graph` or a dataset: the request for its tables, and the files that hold them."""
    source, files = request.edges, []
    if isinstance(source, Graph):
        tables = collected(source.pinned())
    elif isinstance(source, str | os.PathLike) and is_dataset(folder := Path(os.path.expanduser(source))):  # noqa: PTH111
        tables, files = read_dataset(folder), files_of(folder, "meta")
    else:
        return request, files
    return replace(request, edges=tables, time_zone=request.time_zone or tables.time_zone, as_stored=True), files


def request_from(options: dict[str, Any]) -> Request:
    given = {name: value for name, value in options.items() if value is not None}
    _check_together(given)
    if "time_unit" in given:
        given["time_unit"] = unit_named(given["time_unit"])
    if not isinstance(directed := given.get("directed", False), bool):
        several = isinstance(directed, Iterable) and not isinstance(directed, str)
        given["directed"] = (
            [str(each) for each in directed] if several else [directed] if isinstance(directed, str) else bool(directed)
        )
    given["layer_name"] = checked_layer_name(given["layer_name"])

    def those_of(kind: Any) -> dict[str, Any]:
        return {field.name: given[field.name] for field in fields(kind) if field.name in given}

    return Request(
        **those_of(Request),
        picks={part: options[part] for part in (*EDGE_PARTS, "node_id", "node_time", "node_label", "tag")},
        reading=Reading("", **those_of(Reading)),
        column_names={"edges": given.get("edge_columns", ()), "nodes": given.get("node_columns", ())},
        conventions=Conventions(**those_of(Conventions)),
        replace=given["if_exists"] == "replace",
    )


def _check_together(given: Mapping[str, Any]) -> None:
    if not given.keys() & {"edges", "nodes", "tags"}:
        raise PlexmineError("There is nothing to load. Give edges, nodes or tags.")
    for option, inputs in _NEEDED_INPUTS.items():
        if given.get(option, False) is not False and given.keys().isdisjoint(inputs):
            raise PlexmineError(f"{option} describes {' or '.join(inputs)}, and none were given.")
    for option in ("source_kind", "target_kind", "node_kind"):
        if option in given and (":" in given[option] or given[option] != given[option].strip()):
            raise PlexmineError(f"{option} is {given[option]!r}, and must be a word without a colon.")
    if given["tags_name"].casefold() in ("", "*", *NODE_COLUMNS):
        raise PlexmineError(f"tags_name cannot be {given['tags_name']!r}. Choose another name.")
