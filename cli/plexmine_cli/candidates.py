"""What Tab can offer for the last word of a command line."""

import shlex
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

from plexmine.errors import PlexmineError
from plexmine_cli import commands

# The options whose values are names in the database.
_LAYERS = {"layers", "layer", "other_layer", "data", "order"}
_ATTRIBUTES = {"attributes", "attribute", "ignore", "numeric"}
_EDGE_ATTRIBUTES = {"edge_attributes", "edge_colour", "trail", "tag"}
_RESULTS = {"results", "resume", "previous"}
_NODE_COLUMNS = {"target", "targets", "partition", "partitions", "reference", "rankings", "centrality", "node_colour"}


def split_line(line: str) -> tuple[list[str], str]:
    """The words after the program's name, of which the last may be empty, and the quote that is still open."""
    for quote in ("", "'", '"'):
        with suppress(ValueError):
            # The mark keeps an empty last word.
            *before, last = shlex.split(f"{line}_{quote}")
            program = next((place for place, word in enumerate(before) if Path(word).stem == "plexmine"), 0)
            return [*before[program + 1 :], last[:-1]], quote
    return [""], ""


def candidates(words: list[str]) -> dict[str, str]:
    """The words that the last one could become, each with a line on what it means."""
    try:
        offered = _offered(words[:-1], words[-1])
    except PlexmineError:  # the command or the file does not exist
        return {}
    return {text: meaning for text, meaning in offered.items() if text.startswith(words[-1])}


def _offered(before: list[str], typed: str) -> dict[str, str]:
    if before in ([], ["help"]):
        found = {name: line for topic in commands.TOPICS for name, line in commands.summaries(topic).items()}
        if before:
            return commands.TOPICS | found
        return {"--help": "List the commands.", "--version": "Show the version."} if typed[:1] == "-" else found
    if len(before) == 1 and typed[:1] != "-" and before != ["completion"]:
        return {}  # a file, which is no reason to import the analysis
    command = commands.build(before[0])
    flags = commands.flags_of(command)
    valued = {flag: option for flag, option in flags.items() if not option.is_flag}
    arguments = [word for last, word in pairwise(before) if last not in valued and word[:1] != "-"]
    # The options of a load name columns of its inputs.
    file = arguments[0] if arguments and not before[0].startswith("load") else None
    flag, equals, value = typed.partition("=")
    if before[-1] in valued:
        return _values(valued[before[-1]], file, typed)
    if equals and flag in valued:
        return {f"{flag}={text}": meaning for text, meaning in _values(valued[flag], file, value).items()}
    if typed[:1] == "-":
        return {flag: (option.help or "").split(". ")[0] for flag, option in flags.items()} | {"--help": ""}
    if before[0] == "runs" and len(arguments) == 1:
        return _names_in(arguments[0], "results")
    return _values(command.params[0], None, typed) if not arguments else {}


def _values(parameter: Any, file: str | None, typed: str) -> dict[str, str]:
    choices = (parameter.metavar or "").removesuffix(",...")
    names = dict.fromkeys(choices.split("|"), "") if "|" in choices else _names_in(file, parameter.name)
    if not parameter.multiple:
        return names
    chosen = typed.split(",")[:-1]
    # A list is a row of CSV.
    cells = {'"' + name.replace('"', '""') + '"' if {",", '"'} & set(name) else name: names[name] for name in names}
    return {",".join([*chosen, cell]): meaning for cell, meaning in cells.items() if cell not in chosen}


def _names_in(file: str | None, option: str) -> dict[str, str]:
    if not file or option not in _LAYERS | _ATTRIBUTES | _EDGE_ATTRIBUTES | _RESULTS | _NODE_COLUMNS:
        return {}
    from plexmine.core.graph import open as open_graph

    graph = open_graph(file)
    if option in _LAYERS:
        return {layer.name: f"{layer.edges:,} edges" for layer in graph.layers}
    if option in _EDGE_ATTRIBUTES:
        return dict.fromkeys(graph.contents.edge_attributes, "attribute")
    attributes = {} if option in _RESULTS else dict.fromkeys(graph.contents.node_attributes, "attribute")
    return attributes | ({} if option in _ATTRIBUTES else dict.fromkeys(graph.runs()["name"], "saved result"))
