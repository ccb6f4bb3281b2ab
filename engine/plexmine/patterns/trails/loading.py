"""Getting trails into a database, as a directed layer of their transitions."""

import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import fields
from typing import Any, Literal

import polars as pl
from duckdb import DuckDBPyConnection as Connection

from plexmine.core.graph import Graph
from plexmine.core.loading import load
from plexmine.core.notes import collecting
from plexmine.core.options import convert_options
from plexmine.errors import PlexmineError
from plexmine.formats.tables.sources import stage_source
from plexmine.formats.tables.table import Reading, staging
from plexmine.formats.tables.times import unit_named
from plexmine.formats.tables.values import Conventions, Values
from plexmine.patterns.trails.transitions import of_routes, of_visits, route_numbers
from plexmine.patterns.trails.visits import Visits, expected_names, read_visits
from plexmine.store.contents import read_contents
from plexmine.store.database import MEMORY, Database
from plexmine.store.input_files import remember_inputs

_PARTS = ("trail", "place", "route", "order", "time", "layer", "weight")
_PASSED_ON = ("nodes", "node_id", "node_label", "layer_name", "if_exists", "time_zone")


def load_trails(
    path: str | os.PathLike[str],
    *,
    visits: object,
    trail: str | int | None = None,
    place: str | int | None = None,
    time: str | int | None = None,
    order: str | int | None = None,
    ties: Literal["fail", "rows", "skip"] = "fail",
    route: str | int | None = None,
    between: str = ";",
    back: str = "<",
    keep_back: bool = False,
    layer: str | int | None = None,
    weight: str | int | None = None,
    layer_name: str = "trails",
    nodes: object = None,
    node_id: str | int | None = None,
    node_label: str | int | None = None,
    if_exists: Literal["fail", "append", "replace"] = "fail",
    time_unit: str | None = None,
    time_zone: str | None = None,
    date_order: Literal["day_first", "month_first"] | None = None,
    decimal: Literal["point", "comma"] | None = None,
    missing: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    split: Mapping[str, str] | None = None,
    ignore: Sequence[str] | None = None,
    columns: Sequence[str] | None = None,
    header: bool | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Graph:
    """Load trails as a directed layer with one edge for each step from a place to the next.

    The input has one row a visit, or with `route` one row a trail. An edge has the time of arrival, the attributes
    `trail` and `step` (from 1), and the other columns of the visit that it leaves. Columns are picked and read as in
    `load`; the options from `time_unit` on, but for `time_zone`, are about the visits alone.

    Args:
        visits: One row a visit or a route: a file, a glob, - for standard input, a SELECT or, in Python, a frame.
        trail: The column that tells which visits belong together.
        place: The column of the place, which becomes a node.
        time: The column of the time of a visit or a route.
        order: A column of numbers that puts a trail's visits in order. It goes before the time.
        ties: What to do where a trail is at two places at once. rows takes them in the order of the rows, and skip
            leaves out the transitions that would depend on it.
        route: The column that holds a whole trail in one cell, such as a;b;c.
        between: What stands between the places of a route.
        back: What stands for a click on the back button in a route.
        keep_back: Make back clicks transitions too, with the attribute `back`.
        layer: The column of the layer.
        weight: The column that says for how many trails a row stands.
        layer_name: The layer, if no column gives it.
        nodes: One row a place, with a column for each attribute.
        node_id: The column of ids among the nodes.
        node_label: The attribute to show beside a node's id.
        if_exists: append adds the trails to the network, and replace puts them in its place.
        time_unit: What times that are numbers count, as in `load`.
        time_zone: The zone of times without an offset. By default the file's, which starts as UTC.
        date_order: How to read a date such as 01/02/2024, where no other date tells.
        decimal: The decimal mark, where no number tells.
        missing: Values of attributes that mean none, such as ?, or age=0 for one column.
        categorical: Attributes to keep as text although they look like numbers.
        split: Columns whose cells hold several tags, each with what separates them, as in group=/.
        ignore: Columns to leave out.
        columns: Names for the columns, if they have no header.
        header: Whether there is a header, where the rows do not tell.
        separator: What separates cells: one character, or comma, semicolon, tab, pipe or space.
        encoding: The encoding of text other than UTF-8, UTF-16 and Windows-1252.
        sheet: The sheet of a workbook.
    """
    options = convert_options(load_trails, {name: value for name, value in locals().items() if name != "path"})
    if visits is None:
        raise PlexmineError("There is nothing to load. Give visits.")
    if not options["between"]:
        raise PlexmineError("between is empty. Give what stands between the places of a route, such as ;.")
    given = {name: value for name, value in options.items() if value is not None}
    with _staging_place(Database(path), if_exists) as connection, staging(connection) as stage, collecting() as notes:
        contents = read_contents(connection) if if_exists == "append" else None
        known = {"time_zone": contents.time_zone if contents else "UTC"} | given
        known |= {"time_unit": unit_named(given["time_unit"])} if time_unit else {}
        expected = expected_names({part: options[part] for part in _PARTS})
        reading = Reading("visits", names=given.get("columns", ()), expected=expected, **_those_of(Reading, given))
        table = stage_source(stage, visits, reading)
        values = Values(stage, table, Conventions(**_those_of(Conventions, known)))
        read = read_visits(values, {part: options[part] for part in _PARTS}, given.get("ignore", ()))
        last_trail = _last_trail(connection) if contents and "trail" in contents.edge_attributes else 0
        edges, places = _edges(read, options, last_trail)
        places, visit_count, columns_read, unit_read = places.unique(), read.parts.height, read.columns, read.time_unit
        del read  # as large as the transitions
    parts: dict[str, Any] = {
        part: part if part in edges.columns else "none" for part in ("source", "target", "layer", "weight", "time")
    }
    passed: dict[str, Any] = {"nodes": places.to_frame("node")} | {
        name: given[name] for name in _PASSED_ON if name in given
    }
    graph = load(path, edges=edges, directed=True, end_time="none", **parts, **passed)
    database = graph.network.database
    with database.write() as connection:
        remember_inputs(connection, database.path, [visits])
    if report := graph.load_report:
        source = report["edges"]
        source.role, source.name = "transitions", f"from {visit_count:,} rows of {table.name}"
        source.format, source.columns, source.time_unit = table.format, columns_read, unit_read
        report.inputs = [each for each in report.inputs if each.role != "nodes" or nodes is not None]
        report.notes[:0] = [*table.notes, *notes]
    return graph


def _edges(visits: Visits, options: Mapping[str, Any], last_trail: int) -> tuple[pl.DataFrame, pl.Series]:
    """The transitions with all their columns, and the places of all visits."""
    parts = visits.parts
    if "route" in parts.columns:
        transitions, places = of_routes(visits, options["between"], options["back"], options["keep_back"])
        parts = parts if "trail" in parts.columns else parts.with_columns(trail=route_numbers(visits, last_trail))
    else:
        transitions, places = of_visits(visits, options["ties"]), parts["place"]
    if transitions.is_empty():
        mend = "Check between, or give place" if "route" in parts.columns else "Check trail and ties"
        taken = ", ".join(f"{part} = {label}" for part, label in visits.columns.items())
        raise PlexmineError(f"No trail goes from one place to a next, with the columns {taken}. {mend}.")
    carried = [*parts.select("^(layer|weight|trail)$").iter_columns(), *visits.attributes.iter_columns()]
    left = transitions["index"]
    edges = pl.DataFrame([*transitions.drop("index").iter_columns(), *(column.gather(left) for column in carried)])
    # These times are in UTC already, and must not be read in the file's zone again.
    return edges.with_columns(pl.selectors.datetime().dt.replace_time_zone("UTC")), places


def _last_trail(connection: Connection) -> int:
    """Routes without ids are numbered on from here, so that they do not merge with those of an earlier load."""
    query = "SELECT coalesce(max(TRY_CAST(trail AS INTEGER)), 0) FROM store.edges"
    return int(connection.execute(query).fetchall()[0][0])


def _staging_place(database: Database, if_exists: str) -> AbstractContextManager[Connection]:
    """A SELECT sees the file that is added to."""
    if not database.exists():
        return Database(MEMORY).write(create=True)
    if if_exists == "fail":
        raise PlexmineError(
            f"{database.name} already exists. Choose another path, or give --if-exists append or replace (if_exists=)."
        )
    return database.read()


def _those_of(kind: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    return {field.name: given[field.name] for field in fields(kind) if field.name in given}
