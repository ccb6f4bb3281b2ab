"""Saying what a misspelt name in a user's SQL may have meant."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches

from plexmine import catalog
from plexmine.core.graph import Graph
from plexmine.errors import PlexmineError, listing, unknown

_NO_TABLE = re.compile(r"(Table|Table Function|Scalar Function) with name (\w+) does not exist")
_NO_COLUMN = re.compile(r'Referenced column "(.*?)" not found in FROM clause! Candidate bindings: (.*)')
_NO_MEMBER = re.compile(r'(?:Values list|Table) "(.*?)" does not have a column named "(.*?)"')


@contextmanager
def naming_mistakes(graph: Graph, tables: Mapping[str, object]) -> Iterator[None]:
    """DuckDB does not know the analyses, so its guesses at a table lead astray; at `alias.column` it makes none."""
    try:
        yield
    except PlexmineError as error:
        if clearer := _clearer(str(error), graph, tables):
            raise clearer from error
        raise


def _clearer(message: str, graph: Graph, tables: Mapping[str, object]) -> PlexmineError | None:
    if found := _NO_TABLE.search(message):
        name = found[2].lower()
        near = get_close_matches(name, catalog.entries(), cutoff=0.8)
        if name in catalog.entries():
            return PlexmineError(f"{name} is an analysis. Call it as a table: FROM {name}()")
        if near and found[1] == "Table Function":
            return catalog.no_such_analysis(name)
        if near and found[1] == "Table" and 'Did you mean "results.' not in message:
            return PlexmineError(f"There is no table {found[2]!r}. Did you mean the analysis {near[0]}()?")
    if found := _NO_COLUMN.search(message):
        nearest = re.findall(r'"(.*?)"(?:,|$)', found[2])
        return unknown("column", found[1], nearest, "the query", instead=f"The nearest are: {listing(nearest)}.")
    if found := _NO_MEMBER.search(message):
        contents = graph.contents
        columns = ["node", *contents.node_attributes, "source", "target", "layer", "weight", "time"]
        columns += [*contents.edge_attributes, *(each for table in tables.values() for each in _columns(table))]
        others = [each for each in columns if each.lower() != found[2].lower()]
        return unknown("column", found[2], others, found[1], instead="DESCRIBE lists a table's columns.")
    return None


def _columns(table: object) -> list[str]:
    return [each for each in getattr(table, "columns", ()) if isinstance(each, str)]
