"""plexmine info"""

from typing import Annotated

import typer

from plexmine.core import display
from plexmine.core.exporting import check_not_loaded
from plexmine.core.info import info
from plexmine.core.text_tables import window_width, wrapped
from plexmine_cli.engines import Spark, opened
from plexmine_cli.output import Destination, Format, Output
from plexmine_cli.parameters import DatabaseFile

Part = Annotated[str | None, typer.Option(metavar="NAME", help="Show only attributes, runs or the summary.")]


def command(
    database_file: DatabaseFile, part: Part = None, format: Format = None, output: Output = None, spark: Spark = None
) -> None:
    """Show the layers, attributes and saved results of a database."""
    destination = Destination(format, output)
    with opened(database_file, spark) as graph:
        check_not_loaded(graph, output)
        found = info(graph)
    if part or not destination.is_for_reading:
        destination.write(found[part or "table"])
        return
    print(*wrapped(display.summary_text(found.summary), window_width()), sep="\n")
    for table in (found.table, *found.parts.values()):
        if table.height:
            print()
            destination.write(table)
