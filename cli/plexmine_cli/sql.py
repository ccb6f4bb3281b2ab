"""plexmine sql"""

import sys
from typing import Annotated, Any

import typer

from plexmine.core.exporting import check_not_loaded
from plexmine.core.graph import open as open_graph
from plexmine.core.notes import collecting
from plexmine.core.registry import VIEW_OPTIONS
from plexmine_cli.output import Destination, Format, Output, Raw, tell_notes
from plexmine_cli.parameters import DatabaseFile, given_values, with_options

Query = Annotated[str, typer.Argument(metavar="QUERY", help="The SQL, or - to read it from stdin.")]

_HELP = """Run SQL in which every analysis is a table function.

The tables are `nodes`, `edges`, `layers`, `runs` and `results.NAME`. Options are named: FROM pagerank(damping := 0.9).
"""


def _sql(
    database_file: DatabaseFile,
    query: Query,
    format: Format = None,
    output: Output = None,
    raw: Raw = False,
    **values: Any,
) -> None:
    query = sys.stdin.read() if query == "-" else query
    destination = Destination(format, output, [query], raw=raw)
    graph = open_graph(database_file).view(**given_values(VIEW_OPTIONS, values))
    check_not_loaded(graph, output)
    with collecting() as notes:
        destination.write(graph.sql(query), as_asked=True)
    tell_notes(notes)


command = with_options(_sql, VIEW_OPTIONS.values(), _HELP)
