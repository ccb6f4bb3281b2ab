"""Writing down a call so that it can be made again."""

import shlex
from collections.abc import Mapping
from typing import Any

from plexmine.core.graph import Graph
from plexmine.core.registry import VIEW_OPTIONS


def view_options(graph: Graph) -> dict[str, Any] | None:
    """The options that give this view in a command, or None if it was narrowed in an order that only Python allows."""
    options = graph.scope.describe()
    within = options.pop("around_within", None)
    before_hops = {name: value for name, value in options.items() if name not in ("around", "hops", "slices")}
    return None if "chosen_slices" in options or within not in (None, before_hops) else options


def shell_command(name: str, file: str, options: Mapping[str, Any], *arguments: str) -> str:
    words = ["plexmine", name.replace("_", "-"), f"./{file}" if file.startswith(("-", "~")) else file, *arguments]
    for option, value in options.items():
        flag = option.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            words += [f"--{flag}", ",".join(map(_list_item, value)) if isinstance(value, list) else str(value)]
    return shlex.join(words)


def python_call(name: str, options: Mapping[str, Any], *arguments: str) -> str:
    """The call on `graph`, with the view's options in a further view of it."""
    view = ", ".join(f"{option}={value!r}" for option, value in options.items() if option in VIEW_OPTIONS)
    own = [f"{option}={value!r}" for option, value in options.items() if option not in VIEW_OPTIONS]
    graph = f"graph.view({view})" if view else "graph"
    return f"graph.sql({arguments[0]!r})" if name == "sql" else f"pm.{name}({', '.join([graph, *own])})"


def _list_item(value: object) -> str:
    """The command line reads a list as a row of CSV."""
    text = str(value)
    is_plain = text == text.strip() and not set(text) & set(',"\r\n')
    return text if is_plain else '"' + text.replace('"', '""') + '"'
