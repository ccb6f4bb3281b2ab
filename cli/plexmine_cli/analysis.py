"""The command of an analysis."""

from collections.abc import Callable
from typing import Annotated, Any

import typer

from plexmine import catalog
from plexmine.core import display
from plexmine.core.exporting import check_not_loaded
from plexmine.core.options import options_of, prose_of
from plexmine.core.registry import VIEW_OPTIONS, check_distributed, is_distributed, run_by_name
from plexmine.errors import PlexmineError
from plexmine_cli.engines import check_new_folder, opened, spark_option, write_from_executors
from plexmine_cli.output import Destination, Format, Output, Raw, tell, tell_notes
from plexmine_cli.parameters import DatabaseFile, given_values, with_options
from plexmine_cli.plotting import Plot, PlotKind, check_plot, write_plot

Part = Annotated[str | None, typer.Option(metavar="NAME", help="Show a further table, or the summary.")]
Limit = Annotated[int | None, typer.Option(metavar="N", min=0, help="Write only the first rows of the table.")]
Save = Annotated[str | None, typer.Option(metavar="NAME", help="Keep the result in the database as results.NAME.")]
SaveLayer = Annotated[str | None, typer.Option(metavar="NAME", help="Add a result that is edges as a new layer.")]


def command_for(entry: catalog.Entry) -> Callable[..., None]:
    function = entry.function()
    options = options_of(function) | VIEW_OPTIONS

    def command(
        database_file: DatabaseFile,
        part: Part = None,
        limit: Limit = None,
        format: Format = None,
        output: Output = None,
        raw: Raw = False,
        save: Save = None,
        save_layer: SaveLayer = None,
        plot: Plot = None,
        plot_kind: PlotKind = None,
        spark: Annotated[str | None, spark_option(hidden=not is_distributed(function))] = None,
        **values: Any,
    ) -> None:
        given = given_values(options, values)
        destination = Destination(format, output, given.values(), raw=raw, limit=limit)
        if "" in (save, save_layer):
            raise PlexmineError("--save and --save-layer need a name.")
        is_whole = limit is None and not (part or plot)
        by_executors = output if spark is not None and destination.is_parquet and is_whole else None
        if spark is not None:  # before Spark takes its seconds to start
            check_distributed(function, {})
            if save or save_layer:
                raise PlexmineError("A dataset keeps no results. Write the table with --output NAME.parquet.")
            if by_executors:
                check_new_folder(by_executors)
        with opened(database_file, spark) as graph:
            check_not_loaded(graph, output)
            if by_executors:
                write_from_executors(graph, entry.name, given, by_executors)
                return
            check_plot(plot, plot_kind, graph, output)
            result = run_by_name(graph, entry.name, given)
            table = result[part or "table"]
            # Saved first, since a closed pipe ends the command; shown even if saving fails, since it took time.
            try:
                if save:
                    result.save(save)
                if save_layer:
                    result.save_layer(save_layer)
            finally:
                destination.write(table, result.graph)
            if destination.is_for_reading and not part:
                tell(*display.footer(result))
            tell_notes(result.notes)
            if save:
                tell(f"Saved as results.{save}.")
            if save_layer:
                tell(f"Added as the layer {save_layer}.")
            write_plot(result, plot, plot_kind)

    return with_options(command, options.values(), prose_of(function))
