"""The `%%plexmine` cell magic, which `%load_ext plexmine` adds to IPython."""

import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from plexmine.core.graph import Graph
from plexmine.core.graph import open as open_graph
from plexmine.core.notes import Caution, collecting
from plexmine.errors import PlexmineError, listing, unknown
from plexmine.query.calls import tokens_of
from plexmine.quoting import printable

_FIRST_LINE = re.compile(r"\s*(?:([^\W\d]\w*)\s*=)?\s*(.*?)\s*", re.DOTALL)


def register(shell: Any) -> None:
    def plexmine(line: str, cell: str) -> pl.DataFrame | None:
        """Run the cell as SQL on a network. Every analysis is a table function, and the notebook's frames are tables.

        %%plexmine                               on the notebook's only Graph
        %%plexmine graph.view(layers=["work"])   on a Graph, given as a variable or an expression
        %%plexmine firm.duckdb                   on a file
        %%plexmine top = graph                   keep the rows as the polars frame `top`
        """
        return run_cell(line, cell, shell.user_ns)

    # Otherwise IPython fills in the braces and dollar signs of the first line.
    plexmine._ipython_magic_no_var_expand = True  # type: ignore[attr-defined]
    shell.register_magic_function(plexmine, "cell")


def run_cell(line: str, cell: str, variables: dict[str, Any]) -> pl.DataFrame | None:
    parts = _FIRST_LINE.fullmatch(line)
    assert parts
    name, source = parts.groups()
    graph = _graph(source, variables)
    with collecting() as notes:
        rows = graph.sql(cell, **_frames(cell, variables, graph))
    for note in notes:
        if not isinstance(note, Caution):
            print(f"Note: {printable(note)}", file=sys.stderr)
    if name is None:
        return rows
    variables[name] = rows
    return None


def _graph(source: str, variables: dict[str, Any]) -> Graph:
    # IPython keeps earlier outputs under names such as _ and _3.
    graphs = {name: value for name, value in variables.items() if isinstance(value, Graph) and name[0] != "_"}
    if not source:
        if len(set(graphs.values())) == 1:
            return next(iter(graphs.values()))
        found = f"several graphs: {listing(graphs)}" if graphs else "no Graph"
        raise PlexmineError(f"The notebook has {found}. Name a Graph or a file after %%plexmine.")
    first_name = re.split(r"\W", source)[0]
    # pathlib would raise at an expression that is too long for a file's name.
    is_file = source.endswith(".duckdb") or os.path.isfile(os.path.expanduser(source))  # noqa: PTH111, PTH113
    if is_file and source not in variables:
        return open_graph(source)
    if first_name not in variables and source[0] not in "'\"":
        raise unknown("Graph or file", source, graphs, instead="" if graphs else "Make one with pm.load().")
    value = eval(source, variables)  # the notebook's own Python, as in any other cell
    if isinstance(value, str | Path):
        return open_graph(value)
    if not isinstance(value, Graph):
        raise PlexmineError(f"%%plexmine takes a Graph or a file, and {source} is a {type(value).__name__}.")
    return value


def _frames(query: str, variables: Mapping[str, Any], graph: Graph) -> dict[str, object]:
    """The frames and results that the query names. The file's own tables go first: many a frame is called `edges`."""
    tokens = tokens_of(query)
    frames = {}
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        name = query[token.start : token.stop].strip('"')
        could_be_table = (not before or before.text != ".") and (not after or after.text != "(")
        if could_be_table and _is_frame(variables.get(name)):
            frames[name] = variables[name]
    if not frames:
        return {}
    with graph.outline() as connection:
        taken = {name.lower() for (name,) in connection.execute("SHOW TABLES").fetchall()}
    return {name: frame for name, frame in frames.items() if name.lower() not in taken}


def _is_frame(value: object) -> bool:
    is_table = hasattr(type(value), "__arrow_c_stream__") and type(value).__name__ not in ("Series", "ChunkedArray")
    return is_table or isinstance(value, pl.LazyFrame)
