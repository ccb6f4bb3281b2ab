"""plexmine export"""

from typing import Annotated, Any

import typer

from plexmine.core.exporting import export
from plexmine.core.options import options_of, prose_of
from plexmine.core.registry import VIEW_OPTIONS
from plexmine_cli.engines import Spark, opened
from plexmine_cli.output import tell
from plexmine_cli.parameters import DatabaseFile, given_values, with_options

To = Annotated[str, typer.Option(metavar="PATH", help="The file to write, or a dataset's folder.", show_default=False)]

_OPTIONS = options_of(export)


def _export(database_file: DatabaseFile, to: To, spark: Spark = None, **values: Any) -> None:
    with opened(database_file, spark) as whole:
        graph = whole.view(**given_values(VIEW_OPTIONS, values))
        tell(*repr(export(graph, to, **given_values(_OPTIONS, values))).splitlines())


command = with_options(_export, (_OPTIONS | VIEW_OPTIONS).values(), prose_of(export))
