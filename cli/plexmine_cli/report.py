"""plexmine report"""

from pathlib import Path
from typing import Annotated, Any

import typer

from plexmine.core.graph import open as open_graph
from plexmine.core.options import options_of, prose_of
from plexmine.core.registry import VIEW_OPTIONS
from plexmine.reports.report import report
from plexmine_cli.output import tell
from plexmine_cli.parameters import DatabaseFile, given_values, with_options

Output = Annotated[Path, typer.Option(metavar="FILE", help="The HTML file to write.", show_default=False)]

_OPTIONS = options_of(report)


def _report(database_file: DatabaseFile, output: Output, **values: Any) -> None:
    graph = open_graph(database_file).view(**given_values(VIEW_OPTIONS, values))
    print(report(graph, output, **given_values(_OPTIONS, values)))
    tell(f"Wrote {output}.")


command = with_options(_report, (_OPTIONS | VIEW_OPTIONS).values(), prose_of(report))
