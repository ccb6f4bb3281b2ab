"""The options with which a command draws its result."""

from pathlib import Path
from typing import Annotated

import typer

from plexmine.core.graph import Graph
from plexmine.core.result import Result
from plexmine.errors import PlexmineError
from plexmine_cli.output import tell

Plot = Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the result to a .html, .svg or .png file.")]
PlotKind = Annotated[str | None, typer.Option(metavar="NAME", help="Which picture, if the result has several.")]


def check_plot(path: Path | None, kind: str | None, graph: Graph, output: Path | None) -> None:
    """Before the work begins, so that a long run does not end in a mistyped path."""
    if path is None:
        if kind is not None:
            raise PlexmineError("--plot-kind chooses a picture. Name its file with --plot.")
        return
    if output and output.resolve() == path.resolve():
        raise PlexmineError(f"--output and --plot both name {path}. Give each a file of its own.")
    from plexmine.plots.picture import check_picture_file

    check_picture_file(path, graph)


def write_plot(result: Result, path: Path | None, kind: str | None) -> None:
    if path is not None:
        result.plot(kind).save(path)
        kinds = result.plot_kinds()
        others = ", ".join(each for each in kinds if each != (kind or kinds[0]))
        tell(f"Drawn in {path}." + (f" --plot-kind also takes: {others}." if others else ""))
