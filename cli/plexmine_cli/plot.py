"""plexmine plot"""

from pathlib import Path
from typing import Annotated, Any

import typer

from plexmine.core.graph import open as open_graph
from plexmine.core.options import options_of, prose_of
from plexmine.core.registry import VIEW_OPTIONS
from plexmine.plots.drawings.whole import plot_graph
from plexmine.plots.picture import check_picture_file
from plexmine_cli.output import tell
from plexmine_cli.parameters import DatabaseFile, given_values, with_options

Output = Annotated[Path, typer.Option(metavar="FILE", help="The .html, .svg or .png file.", show_default=False)]

_OPTIONS = options_of(plot_graph)


def _plot(database_file: DatabaseFile, output: Output, **values: Any) -> None:
    graph = open_graph(database_file).view(**given_values(VIEW_OPTIONS, values))
    check_picture_file(output, graph)
    plot_graph(graph, **given_values(_OPTIONS, values)).save(output)
    tell(f"Drawn in {output}.")


command = with_options(_plot, (_OPTIONS | VIEW_OPTIONS).values(), prose_of(plot_graph))
