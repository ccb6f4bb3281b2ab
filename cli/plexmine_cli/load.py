"""plexmine load"""

from dataclasses import replace
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from plexmine.core.loading import load
from plexmine.core.options import options_of, prose_of
from plexmine.errors import PlexmineError
from plexmine.quoting import printable
from plexmine_cli.parameters import DatabaseFile, given_values, with_options

_INPUTS = ("edges", "nodes", "tags")
_OPTIONS = {name: option for name, option in options_of(load).items() if name not in _INPUTS}
# On the command line, an option is either a flag or takes a value.
_OPTIONS["directed_layers"] = replace(
    _OPTIONS["ignore"], name="directed_layers", help="The layers whose edges have a direction."
)
_OPTIONS["directed"] = replace(_OPTIONS["directed"], kind=bool, help="Whether edges have a direction. By default not.")


def _input(name: str) -> Any:
    return typer.Option(metavar="INPUT", help=f"{options_of(load)[name].help} Repeat it for several files.")


def _load(
    database_file: DatabaseFile,
    edges: Annotated[list[str] | None, _input("edges")] = None,
    nodes: Annotated[list[str] | None, _input("nodes")] = None,
    tags: Annotated[list[str] | None, _input("tags")] = None,
    **values: Any,
) -> None:
    options = given_values(_OPTIONS, values)
    if "directed_layers" in options:
        if "directed" in options:
            raise PlexmineError("Give --directed or --directed-layers, not both.")
        options["directed"] = options.pop("directed_layers")
    for name, given in zip(_INPUTS, (edges, nodes, tags), strict=True):
        if given:
            options[name] = given[0] if len(given) == 1 else list(map(Path, given))
    report = load(database_file, **options).load_report
    for line in report.lines() if report else ():
        print(printable(line))


command = with_options(_load, _OPTIONS.values(), prose_of(load))
# The inputs come first in the help.
_parameters = sorted(signature(command).parameters.values(), key=lambda each: (each.kind, each.name not in _INPUTS))
command.__signature__ = Signature(_parameters)  # type: ignore[attr-defined]
