"""Which commands there are. Only the one that is called is built, so that `--help` imports no analysis."""

from importlib import import_module
from typing import Any

import typer
from typer.core import TyperCommand

from plexmine import catalog
from plexmine.errors import PlexmineError, unknown
from plexmine.examples import PRECONDITION, example_of

# Commands that are not analyses: the module whose `command` it is, and its line in the help.
FILE_COMMANDS = {
    "demo": ("demo", "Write an example network and show its described communities."),
    "load": ("load", "Load edges, node attributes and tags into a database."),
    "load-trails": ("load_trails", "Load visits or routes as the transitions between their places."),
    "info": ("info", "Show the layers, attributes and saved results of a database."),
    "report": ("report", "Write one page of findings, from the analyses that suit the network."),
    "plot": ("plot", "Draw a network, in its communities or with its layers side by side."),
    "export": ("export", "Write a network to CSV, Parquet, GraphML, GEXF, mpx or muxViz."),
    "drop": ("drop", "Remove layers, nodes, attributes or saved results."),
    "merge": ("merge", "Make one node of several."),
    "runs": ("runs", "List the saved results, or show one."),
    "sql": ("sql", "Run SQL in which every analysis is a table function."),
    "help": ("help", "Show the commands of a topic with their examples, or one command's options."),
    "completion": ("completion", "Print the script that lets Tab complete commands, options, layers and attributes."),
}
TOPICS = {"data": "Data and the program itself", **catalog.TOPICS}

_OUTPUT_OPTIONS = {"part", "limit", "format", "output", "raw", "save", "save_layer", "plot", "plot_kind"}


def names() -> list[str]:
    return [*FILE_COMMANDS, *(name.replace("_", "-") for name in catalog.entries())]


def summaries(topic: str) -> dict[str, str]:
    """The commands of a topic, each with what it does in one line."""
    if topic == "data":
        return {name: summary for name, (_, summary) in FILE_COMMANDS.items()}
    return {name.replace("_", "-"): each.summary() for name, each in catalog.entries().items() if each.topic == topic}


def build(name: str) -> Any:
    if name in FILE_COMMANDS:
        function = import_module(f"plexmine_cli.{FILE_COMMANDS[name][0]}").command
    elif entry := catalog.entries().get(name.replace("-", "_")):
        function = import_module(f"plexmine_cli.{'generator' if entry.is_generator() else 'analysis'}").command_for(
            entry
        )
    elif name in TOPICS:
        raise PlexmineError(f"{name} is a topic. To see its commands: plexmine help {name}")
    else:
        raise unknown("command", name, names(), instead="To see them all: plexmine --help")
    single = typer.Typer(add_completion=False, rich_markup_mode=None)
    single.command(name, cls=Command)(function)
    return typer.main.get_command(single)


class Command(TyperCommand):
    """Its help has an example and groups of options, and its mistakes read like those that the engine finds."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*(each.metavar or "" for each in self.params if each.param_type_name == "argument"), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        if example := example_of(self.name or ""):
            with formatter.section("Example"):
                write_example(formatter, example)
                if "demo.duckdb" in example:
                    formatter.write_paragraph()
                    formatter.write_text(PRECONDITION)
        groups: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": [], "View": [], "Output": []}
        writes_tables = any(each.name == "output" for each in self.params)
        parameter: Any
        for parameter in self.params:
            if parameter.param_type_name == "argument":
                groups["Arguments"].append((parameter.metavar, parameter.help))
            elif record := parameter.get_help_record(ctx):
                is_output = writes_tables and parameter.name in _OUTPUT_OPTIONS
                groups["Output" if is_output else parameter.rich_help_panel or "Options"].append(record)
        for title, rows in groups.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows, col_max=formatter.width // 3)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except typer.TyperException as error:
            see = f"See: plexmine {self.name} --help"
            flags = [flag.lstrip("-") for flag in flags_of(self)]
            typed = getattr(error, "option_name", "")
            if typed and not typed.startswith("--"):
                raise PlexmineError(f"There is no option {typed!r}. Options start with two dashes. {see}") from None
            if typed and typed[2:] not in flags:
                raise unknown("option", typed[2:], flags, self.name or "", instead=see, prefix="--") from None
            raise PlexmineError(f"{error.format_message().rstrip('.')}. {see}") from None


def flags_of(command: Any) -> dict[str, Any]:
    """The options that the help shows, by each way to write them."""
    shown = [each for each in command.params if each.param_type_name == "option" and not each.hidden]
    return {flag: each for each in shown for flag in (*each.opts, *each.secondary_opts)}


def write_example(formatter: Any, example: str) -> None:
    # Not wrapped, so that it can be pasted.
    for line in example.splitlines():
        formatter.write(f"{' ' * formatter.current_indent}{line}\n")
