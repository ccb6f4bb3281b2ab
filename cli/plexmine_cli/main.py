"""The entry point."""

import atexit
import gc
import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from plexmine.errors import PlexmineError
from plexmine.quoting import printable
from plexmine.version import VERSION
from plexmine_cli import commands


class Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return commands.names()

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        return commands.build(cmd_name)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for topic, title in commands.TOPICS.items():
            with formatter.section(f"{title} ({topic})"):
                formatter.write_dl(commands.summaries(topic).items())
        formatter.write_paragraph()
        formatter.write_text("For examples, name a topic or a command: plexmine help multiplex, plexmine help leiden")


app = typer.Typer(
    cls=Commands,
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"plexmine {VERSION}")
        raise typer.Exit


@app.callback()
def _plexmine(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Mine attributed, multiplex and time-evolving networks in one DuckDB file. Start with: plexmine demo"""


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        # Searching the libraries' objects for garbage, while they load and at exit, takes a third of a short command.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    try:
        for argument in sys.argv[1:] if arguments is None else arguments:
            if any("\udc80" <= character <= "\udcff" for character in argument):
                raise PlexmineError(f"{argument!a} is not UTF-8. Set the terminal, or rename the file, to that.")
        app(arguments, prog_name="plexmine")
    except PlexmineError as error:
        print("\n".join(map(printable, f"Error: {error}".split("\n"))), file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("Error: Out of memory. Narrow the view, or use a machine with more.", file=sys.stderr)
        sys.exit(2)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
