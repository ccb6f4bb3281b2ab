"""plexmine runs"""

from typing import Annotated

import typer

from plexmine.core.exporting import check_not_loaded
from plexmine.core.graph import open as open_graph
from plexmine.errors import PlexmineError
from plexmine_cli.output import Destination, Format, Output, Raw, tell, tell_notes
from plexmine_cli.parameters import DatabaseFile
from plexmine_cli.plotting import Plot, PlotKind, check_plot, write_plot

Name = Annotated[str | None, typer.Argument(metavar="[NAME]", help="A saved result to show.", show_default=False)]
Part = Annotated[str | None, typer.Option(metavar="NAME", help="Show a further table of it, or the summary.")]


def command(
    database_file: DatabaseFile,
    name: Name = None,
    part: Part = None,
    format: Format = None,
    output: Output = None,
    raw: Raw = False,
    plot: Plot = None,
    plot_kind: PlotKind = None,
) -> None:
    """List the saved results, or show one. A result is stale if the network has changed since it was saved."""
    destination, graph = Destination(format, output, raw=raw), open_graph(database_file)
    check_not_loaded(graph, output)
    check_plot(plot, plot_kind, graph, output)
    if name is not None:
        result = graph.result(name)
        destination.write(result[part or "table"], graph)
        tell_notes(result.notes)
        write_plot(result, plot, plot_kind)
    elif part or plot:
        raise PlexmineError(f"--{'part' if part else 'plot'} needs one saved result. Name that result after the file.")
    elif (runs := graph.runs()).is_empty() and destination.is_for_reading:
        tell("There are no saved results. Add --save NAME to an analysis.")
    else:
        destination.write(runs[:, :6] if destination.is_for_reading else runs)
