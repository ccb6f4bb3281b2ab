"""One load, from its inputs to its report, inside the caller's transaction."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl
from duckdb import DuckDBPyConnection as Connection

from plexmine.errors import PlexmineError, unknown
from plexmine.formats.tables.attributes import Attribute
from plexmine.formats.tables.table import Stage, staging
from plexmine.quoting import literal
from plexmine.store.contents import EDGE_COLUMNS, NODE_COLUMNS, Contents, column_types, read_contents
from plexmine.store.intake.edge_rows import EdgeRows, edge_rows
from plexmine.store.intake.edge_writing import add_edges, inherit_node_times
from plexmine.store.intake.inputs import Input
from plexmine.store.intake.node_rows import NodeRows, node_rows, tag_rows
from plexmine.store.intake.node_writing import add_nodes, set_attributes
from plexmine.store.intake.opening import open_inputs
from plexmine.store.intake.report import Ids, LayerReport, LoadReport
from plexmine.store.intake.request import Request
from plexmine.store.keys import refresh_node_since
from plexmine.store.layer_counts import recount_layers


def ingest(connection: Connection, request: Request) -> LoadReport:
    with staging(connection) as stage:
        contents = read_contents(connection)
        request = with_zone(stage, request, "UTC" if request.replace else contents.time_zone)
        inputs, zone = open_inputs(stage, request), request.conventions.time_zone
        if request.replace:  # only now, because a SELECT may have read what is there
            _clear(stage, contents, request)
            contents = read_contents(connection)
        if not contents.has_node_times and not any(layer.timed for layer in contents.layers):
            stage.rows(f"UPDATE store.meta SET time_zone = {literal(zone)}")
        report = _store(stage, inputs, contents, request)
    report.time_zone = zone
    report.inputs = [each.report for each in inputs]
    report.bad_rows = [row for each in inputs for row in each.bad_rows]
    report.notes = [*(note for each in inputs for note in each.table.notes), *report.notes]
    return report


def with_zone(stage: Stage, request: Request, otherwise: str) -> Request:
    """The request with the checked name of its time zone among its conventions."""
    zone = _zone(stage, request.time_zone or otherwise)
    return replace(request, conventions=replace(request.conventions, time_zone=zone))


def _store(stage: Stage, inputs: Sequence[Input], contents: Contents, request: Request) -> LoadReport:
    connection, report = stage.connection, LoadReport()
    edges = edge_rows(inputs[0], contents) if inputs[0].report.role == "edges" else None
    known = "SELECT node FROM store.nodes" + (f" UNION ALL SELECT node FROM {edges.ids}" if edges else "")
    described = [
        tag_rows(each) if each.report.role == "tags" else node_rows(each, contents, known)
        for each in inputs[bool(edges) :]
    ]
    for each in inputs:
        if not each.report.stored and (each.report.role == "edges" or len(inputs) == 1):
            cause = (
                f" Its first bad row is {': '.join(each.bad_rows[0])}."
                if each.bad_rows
                else " Check the input, and `header`."
            )
            raise PlexmineError(f"{each.table.name} gives no {each.report.role}.{cause}")
    _check_kinds(stage, described, known, contents, request)
    report.new_nodes = add_nodes(stage, [*([edges.ids] if edges else []), *(each.relation for each in described)])
    report.notes += _look_alikes(stage) if report.new_nodes else []
    for rows in [*_kinds(stage, edges, described, request), *described]:
        report.notes += set_attributes(stage, rows)
    _set_roles(stage, described, request)
    keys = add_edges(inputs[0], edges) if edges else []
    if inherit_node_times(stage):
        recount_layers(connection)
    elif keys:
        recount_layers(connection, keys if contents.layers else None)
    refresh_node_since(connection)
    layers = stage.rows(f"""
        SELECT {", ".join(LayerReport._fields)} FROM store.layers
        WHERE layer_key IN (SELECT unnest({literal(keys)}::INTEGER[])) ORDER BY layer_key""")
    report.layers = [LayerReport(*row) for row in layers]
    report.nodes = contents.node_count + report.new_nodes
    if described and (edges or contents.layers):
        report.only_in_edges, report.only_in_nodes = _unmatched(stage, edges, described, contents)
    return report


def _zone(stage: Stage, name: str) -> str:
    if name == "UTC":
        return name
    zones = {zone.lower(): zone for (zone,) in stage.rows("SELECT name FROM pg_timezone_names()")}
    if name.lower() not in zones:
        raise unknown("time_zone", name, [zone for zone in sorted(zones.values()) if "/" in zone])
    zone = str(zones[name.lower()])
    try:
        pl.Series(dtype=pl.Datetime).dt.replace_time_zone(zone)
    except pl.exceptions.ComputeError:
        # DuckDB also knows old abbreviations, by which BST is Bangladesh's time.
        raise PlexmineError(f"time_zone {name!r} is no standard name. Name a place, such as Europe/London.") from None
    return zone


def _clear(stage: Stage, contents: Contents, request: Request) -> None:
    """Empty the network. Saved results and the user's own tables stay."""
    if contents.layers and request.edges is None:
        raise PlexmineError(
            "replace puts the inputs in place of the whole network, and these have no edges. "
            "Give the edges too, or update attributes with if_exists=append."
        )
    for table, columns in {"nodes": NODE_COLUMNS, "edges": EDGE_COLUMNS, "layers": ("*",)}.items():
        stage.rows(f"CREATE OR REPLACE TABLE store.{table} AS SELECT {', '.join(columns)} FROM store.{table} LIMIT 0")
    stage.rows("UPDATE store.meta SET node_label = NULL, node_time = NULL, description = NULL")


def _check_kinds(stage: Stage, described: Sequence[NodeRows], known: str, contents: Contents, request: Request) -> None:
    """In a two-mode network, a bare id such as 7 must not become a third node beside user:7 and film:7."""
    if request.node_kind or not (request.source_kind or request.target_kind or "kind" in contents.node_attributes):
        return
    for rows in described:
        clashes = stage.rows(f"""
            SELECT min(k.node), min(split_part(k.node, ':', 1)) FROM ({known}) AS k
            WHERE contains(k.node, ':')
                AND k.node[strpos(k.node, ':') + 1:] IN (SELECT node FROM {rows.relation} EXCEPT ({known}))
            HAVING count(*) > 0""")
        for node, kind in clashes:
            raise PlexmineError(
                f"The nodes have kinds, as in {node!r}. Say which kind these ids are, as in node_kind={kind}."
            )


def _look_alikes(stage: Stage) -> list[str]:
    """pandas writes the id 7 as 7.0 in a column that once had a gap."""
    twins = stage.rows("""
        SELECT min(node) FROM store.nodes
        WHERE node IN (SELECT node[:-3] FROM store.nodes WHERE suffix(node, '.0')) AND regexp_matches(node, '[0-9]$')
        HAVING count(*) > 0""")
    return [f"Ids are text, so {node!r} and {node + '.0'!r} are two nodes." for (node,) in twins]


def _kinds(stage: Stage, edges: EdgeRows | None, described: Sequence[NodeRows], request: Request) -> list[NodeRows]:
    kinds = [kind for kind in (request.source_kind, request.target_kind, request.node_kind) if kind]
    if not kinds:
        return []
    ids = " UNION ".join(
        f"SELECT node FROM {each}" for each in [*([edges.ids] if edges else []), *(each.relation for each in described)]
    )
    relation = stage.create(f"""
        SELECT DISTINCT node, split_part(node, ':', 1) AS a0 FROM ({ids})
        WHERE contains(node, ':') AND list_contains({literal(kinds)}, split_part(node, ':', 1))""")
    return [NodeRows(relation, [Attribute("kind", "VARCHAR", "a0")])]


def _set_roles(stage: Stage, described: Sequence[NodeRows], request: Request) -> None:
    """Record which attributes hold the nodes' times and labels."""
    attributes = column_types(stage.connection, "store.nodes", NODE_COLUMNS)
    for rows in described:
        if rows.time and attributes[rows.time] != "TIMESTAMP":
            raise PlexmineError(f"The attribute {rows.time} already holds other values than times. Drop it first.")
        if rows.time:
            stage.rows(f"UPDATE store.meta SET node_time = {literal(rows.time)}")
    asked = request.picks.get("node_label")
    label = next((rows.label for rows in reversed(described) if rows.label), asked)
    if label is not None:
        if label not in attributes:
            raise unknown("attribute", label, attributes, "the nodes for node_label")
        stage.rows(f"UPDATE store.meta SET node_label = {literal(label)}")


def _unmatched(
    stage: Stage, edges: EdgeRows | None, described: Sequence[NodeRows], contents: Contents
) -> tuple[Ids, Ids]:
    given = " UNION ".join(f"SELECT node FROM {rows.relation}" for rows in described)
    ends = "SELECT source_key FROM store.edges UNION ALL SELECT target_key FROM store.edges"
    linked = (
        f"SELECT node FROM {edges.ids}"
        if edges and not contents.layers
        else f"SELECT node FROM store.nodes WHERE node_key IN ({ends})"
    )
    [(*counts,)] = stage.rows(f"""
        SELECT count(*) FILTER (g.node IS NULL), min(l.node, 3) FILTER (g.node IS NULL),
               count(*) FILTER (l.node IS NULL), min(g.node, 3) FILTER (l.node IS NULL)
        FROM (SELECT DISTINCT node FROM ({linked})) AS l FULL JOIN ({given}) AS g ON g.node = l.node""")
    return Ids(counts[0], tuple(counts[1] or ())), Ids(counts[2], tuple(counts[3] or ()))
