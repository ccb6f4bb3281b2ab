"""Staging the inputs of a load. A whole graph becomes an input of edges and one of nodes."""

import os
from dataclasses import replace

from plexmine.errors import PlexmineError, unknown
from plexmine.formats.graph_files import read_graph
from plexmine.formats.graph_tables import GraphTables
from plexmine.formats.tables.sources import STDIN, files_matching, is_query, stage_source
from plexmine.formats.tables.table import Stage, numbered
from plexmine.formats.tables.values import is_named
from plexmine.store.intake.inputs import Input
from plexmine.store.intake.request import EDGE_PARTS, Request

_PICKS = {"edges": EDGE_PARTS, "nodes": ("node_id", "node_time", "node_label"), "tags": ("node_id", "tag")}


def open_inputs(stage: Stage, request: Request) -> list[Input]:
    sources = {"edges": request.edges, "nodes": request.nodes, "tags": request.tags}
    if sum(isinstance(source, str) and source == STDIN for source in sources.values()) > 1:
        raise PlexmineError("Only one input can come from standard input.")
    inputs = []
    for role, source in sources.items():
        graph = _whole_graph(source, request) if role == "edges" else None
        if graph is not None:
            inputs += _graph_inputs(stage, graph, source, request)
        elif source is not None:
            inputs.append(_table_input(stage, role, source, request))
    conventions = request.conventions
    columns = [column for each in inputs for column in each.table.columns]
    for name in [*conventions.categorical, *conventions.split, *request.ignore]:
        if not any(is_named(column, [name]) for column in columns):
            raise unknown("column", name, dict.fromkeys(column.label for column in columns), "the inputs")
    return inputs


def _whole_graph(source: object, request: Request) -> GraphTables | None:
    if isinstance(source, GraphTables):
        return source
    if source is None or is_query(source):
        return None
    if isinstance(source, list | tuple) and len(source) == 1 and isinstance(source[0], str | os.PathLike):
        source = source[0]
    if isinstance(source, str | os.PathLike):
        files = files_matching(os.fspath(source))
        if len(files) != 1:
            return None
        source = files[0]
    return read_graph(source, request.reading.encoding)


def _table_input(stage: Stage, role: str, source: object, request: Request) -> Input:
    expected = [pick for part in _PICKS[role] if isinstance(pick := request.picks.get(part), str) and pick != "none"]
    reading = replace(request.reading, role=role, names=request.column_names.get(role, ()), expected=expected)
    conventions = request.conventions
    if conventions.time_zone != "UTC" and isinstance(source, str) and is_query(source) and _reads_the_file(source):
        conventions = replace(conventions, time_zone="UTC")
    return Input(role, stage, stage_source(stage, source, reading), request, conventions)


def _reads_the_file(query: str) -> bool:
    """Whether a query's times come from the file, where they are in UTC already."""
    import sqlglot

    try:
        tables = sqlglot.parse_one(query, read="duckdb").find_all(sqlglot.exp.Table)
    except sqlglot.errors.SqlglotError:
        return False
    return any(table.name.lower() in ("edges", "nodes") or table.db.lower() in ("results", "store") for table in tables)


def _graph_inputs(stage: Stage, graph: GraphTables, source: object, request: Request) -> list[Input]:
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else graph.name or f"the {type(source).__name__}"
    if request.source_kind or request.target_kind:
        raise PlexmineError(
            f"{name} is a whole graph, whose nodes have ids already. Leave out source_kind and target_kind."
        )
    # With a table of nodes as well, the options about nodes are meant for that.
    picks = {
        part: pick
        for part, pick in request.picks.items()
        if pick is not None and (part in EDGE_PARTS or request.nodes is None)
    }
    own = replace(
        request,
        picks={"node_label": graph.node_label, "node_time": graph.node_time, **picks, "node_id": "node"},
        directed=graph.directed if request.directed is None else request.directed,
        node_kind=None,
        number_rows=False,
        tag_columns=request.tag_columns if request.nodes is None else (),
        guess_columns=False,
    )
    frames = {"edges": graph.edges, "nodes": graph.nodes} if graph.edges.height else {"nodes": graph.nodes}
    inputs = []
    for role, frame in frames.items():
        table = stage.arrow_table(name, frame.to_arrow(), numbered(f"{name}, {role[:-1]}", 1))
        inputs.append(Input(role, stage, table, own, request.conventions))
    inputs[0].table.notes += [*graph.notes, *[f"{name} has nodes, but no edges."] * ("edges" not in frames)]
    inputs[0].table.notes += graph.unless_directed if request.directed is None else ()
    return inputs
