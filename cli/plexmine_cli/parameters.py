"""Turning a function's options into command-line parameters."""

import csv
import io
from collections.abc import Callable, Iterable, Mapping
from inspect import Parameter, Signature, signature
from typing import Annotated, Any

import typer

from plexmine.core.options import REQUIRED, Option
from plexmine.core.registry import VIEW_OPTIONS

DatabaseFile = Annotated[str, typer.Argument(metavar="FILE", help="The database.", show_default=False)]

_METAVARS = {int: "N", float: "X"}


def with_options(function: Callable[..., None], options: Iterable[Option], help: str) -> Callable[..., None]:
    """Give a command these options in place of its `**values`. Pass those to `given_values`."""
    own = [each for each in signature(function).parameters.values() if each.kind is not Parameter.VAR_KEYWORD]
    parameters = [own[0], *map(_parameter, options), *(each.replace(kind=Parameter.KEYWORD_ONLY) for each in own[1:])]
    function.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    function.__annotations__ = {each.name: each.annotation for each in parameters}
    function.__doc__ = help
    return function


def given_values(options: Mapping[str, Option], values: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were typed. They stay text: the engine converts them as it does Python's and SQL's."""
    given = {name: value for name, value in values.items() if name in options and value is not None}
    for name in given:
        if options[name].container is list:
            rows = csv.reader(io.StringIO("\n".join(given[name]), newline=None), skipinitialspace=True)
            given[name] = [item for row in rows for item in row if item]
    return given


def _parameter(option: Option) -> Parameter:
    flag, help = "--" + option.name.replace("_", "-"), option.help
    kind: Any = list[str] if option.container else str
    metavar: str | None = "|".join(option.choices) or _METAVARS.get(option.kind, "TEXT")
    if option.kind is bool:
        kind, metavar = bool, None
        flag += "" if option.default is False else f"/--no-{flag[2:]}"
    elif option.container:
        metavar = "NAME=VALUE" if option.container is dict else f"{metavar},..."
    if option.default is REQUIRED:
        help += " [required]"
    elif option.default is not None and option.default is not False:
        help += f" [default: {str(option.default).lower() if option.kind is bool else option.default}]"
    group = "View" if option is VIEW_OPTIONS.get(option.name) else None
    annotation = Annotated[
        kind | None, typer.Option(flag, help=help, metavar=metavar, show_default=False, rich_help_panel=group)
    ]
    return Parameter(option.name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
