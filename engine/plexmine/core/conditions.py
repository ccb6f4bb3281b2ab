"""Checking the SQL conditions that users give as filters and selectors."""

import re
from typing import NamedTuple

from plexmine.errors import PlexmineError, unknown

_CLOCK = re.compile(r"\b(now|today|age) *\(|current_(date|time|local)|localtime", re.IGNORECASE)


class Condition(NamedTuple):
    sql: str
    """In brackets, so that it can stand beside others."""
    reads_tables: bool
    """Or the clock: either can change while the network stays the same."""
    columns: frozenset[str]
    """In lower case."""


def check_condition(text: str, option: str, columns: list[str]) -> Condition:
    """Make sure that the text is one repeatable condition on these columns, and nothing more."""
    import sqlglot
    from sqlglot import exp

    try:
        parsed = sqlglot.parse(text, read="duckdb")
    except sqlglot.errors.SqlglotError:
        parsed = []
    tree = parsed[0] if len(parsed) == 1 else None
    if not isinstance(tree, exp.Condition | exp.Subquery) or _has_semicolon(text):
        raise PlexmineError(
            f"{option} is not one SQL condition: {text!r}. Write it like \"age > 30 AND city = 'Oslo'\"."
        )
    if tree.find(exp.Rand, exp.Uuid, exp.TableSample):
        raise PlexmineError(f"{option} must give the same rows every time. For a sample, use hash(...) % 10 = 0.")
    reads_tables = tree.find(exp.Select) is not None
    if not reads_tables and not tree.find(exp.Lambda, exp.Comprehension):
        known = {column.lower() for column in columns}
        for column in tree.find_all(exp.Column):
            is_own = column.table.lower() in ("", "nodes", "edges") and column.table.lower() not in known
            if is_own and not column.db and column.name.lower() not in known:
                error = unknown("column", column.name, columns, option)
                is_compared = isinstance(column.parent, exp.EQ | exp.NEQ) and column.parent.expression is column
                raise PlexmineError(f"{error} Text goes in single quotes.") if is_compared else error
    # A comment at its end must not swallow the bracket.
    sql = f"({text.strip()}\n)" if "--" in text else f"({text.strip()})"
    named = frozenset(column.name.lower() for column in tree.find_all(exp.Column))
    return Condition(sql, reads_tables or bool(_CLOCK.search(text)), named)


def _has_semicolon(text: str) -> bool:
    import sqlglot

    return any(token.token_type == sqlglot.TokenType.SEMICOLON for token in sqlglot.tokenize(text, read="duckdb"))
