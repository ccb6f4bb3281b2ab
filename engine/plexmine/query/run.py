"""Running a user's SQL: each analysis in it is computed first and takes its place as a table."""

import re
from collections.abc import Mapping
from typing import Any

import duckdb
import polars as pl
from duckdb import DuckDBPyConnection as Connection

from plexmine import catalog
from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.registry import table_by_name
from plexmine.core.relations import bind, compose
from plexmine.core.view import View
from plexmine.errors import PlexmineError
from plexmine.query.calls import Call, calls_in, statements_of, words_of
from plexmine.query.guards import check_copy, check_write, settings_restored, writes
from plexmine.query.mistakes import naming_mistakes
from plexmine.quoting import identifier
from plexmine.store import public
from plexmine.store.database import explained
from plexmine.store.frames import fetch_frame

_FOREIGN_TYPE = re.compile(r"\b(INTERVAL|UNION|BIT|BIGNUM|VARIANT)\b")
_STORED_QUERY = re.compile(r"create (or replace )?(view|macro|function) ")


def run_sql(graph: Graph, sql: str, frames: Mapping[str, object]) -> pl.DataFrame:
    """The rows of the last statement. Statements that write do so in one transaction, after all analyses have run."""
    if "\0" in sql:
        raise PlexmineError("The query holds a NUL character. Remove it.")
    results: dict[str, tuple[str, pl.DataFrame]] = {}
    statements = [_with_results(graph, statement, frames, results) for statement in statements_of(sql)]
    tables = {**frames, **dict(results.values())}
    if not statements:
        raise PlexmineError("The query is empty. Try: FROM nodes LIMIT 10")
    with explained():
        changing = [statement for statement in statements if writes(statement)]
        for statement in statements:
            check_copy(graph, statement)
    for statement in changing:
        check_write(statement)
    shadows = _view_shadows(graph)
    database = graph.network.database
    database.keep_private()
    with (
        naming_mistakes(graph, tables),
        settings_restored(database, statements),
        database.write() if changing else database.read() as connection,
    ):
        for name, table in tables.items():
            connection.register(name, table.to_arrow() if isinstance(table, pl.DataFrame) else table)
        for statement in [*shadows, *statements[:-1]]:
            connection.execute(statement).complete()
        return fetch_frame(connection, _fit_for_polars(connection, statements[-1]))


def _with_results(
    graph: Graph, statement: str, frames: Mapping[str, object], results: dict[str, tuple[str, pl.DataFrame]]
) -> str:
    """The statement with each call replaced by the name of its table. Equal calls share one, kept in `results`."""
    calls = list(calls_in(statement, catalog.entries()))
    if calls and _STORED_QUERY.match(words_of(statement)):
        raise PlexmineError(f"A view or macro cannot keep a call of {calls[0].name}. Use CREATE TABLE ... AS instead.")
    if calls:
        with explained():
            duckdb.extract_statements(statement)  # so that a slip in the syntax costs no analysis
    for call in reversed(calls):
        options = _options(graph, call, frames)
        if (key := repr((call.name, options))) not in results:
            results[key] = f"{call.name}_result_{len(results)}", _table(graph, call.name, options)
        name, _ = results[key]
        alias = "" if call.has_alias else f" AS {identifier(call.name)}"
        statement = f"{statement[: call.start]}{name}{alias} {statement[call.stop :]}"
    return statement


def _options(graph: Graph, call: Call, frames: Mapping[str, object]) -> dict[str, Any]:
    if not call.arguments:
        return {}
    values = ", ".join(f"({value}\n) AS {identifier(option)}" for option, value in call.arguments.items())
    rows = run_sql(graph, f"SELECT {values}", frames)
    if rows.height != 1:
        raise PlexmineError(f"Each option of {call.name} takes one value. Write several as a list: ['a', 'b'].")
    return rows.row(0, named=True)


def _table(graph: Graph, name: str, options: Mapping[str, Any]) -> pl.DataFrame:
    own = {option: value for option, value in options.items() if option != "part"}
    table, notes = table_by_name(graph, name, own, str(options.get("part") or "table"))
    for text in notes:
        note(text)
    return table


def _view_shadows(graph: Graph) -> list[str]:
    """Statements that make `nodes`, `edges` and `layers` show only the view."""
    if graph.scope == View():
        return []
    graph = graph.pinned()
    queries = {
        "nodes": public.nodes_query("view_nodes"),
        "edges": public.edges_query("view_edges", graph.contents),
        "layers": bind("view/layer_counts"),
    }
    # A filter that itself reads `nodes` or `edges` means the whole network's.
    whole = {name: f"FROM network.main.{name}" for name in queries}
    relations = whole | graph.relations() if graph.scope.reads_tables else graph.relations()
    return [f"CREATE TEMP VIEW {name} AS {compose(query, relations)}" for name, query in queries.items()]


def _fit_for_polars(connection: Connection, statement: str) -> str:
    """The statement, with text in the place of types that polars lacks, such as the difference of two times."""
    if [each.type for each in connection.extract_statements(statement)] != [duckdb.StatementType.SELECT]:
        return statement
    relation = connection.sql(statement)
    foreign = [bool(_FOREIGN_TYPE.search(str(type))) for type in relation.types]
    if not any(foreign):
        return statement
    columns = (
        f"#{place}{'::VARCHAR' * is_foreign} AS {identifier(name)}"
        for place, (name, is_foreign) in enumerate(zip(relation.columns, foreign, strict=True), 1)
    )
    return f"SELECT {', '.join(columns)} FROM ({statement}\n)"
