"""Writing names and values into SQL so that they stay names and values."""

import re
from datetime import date, datetime
from decimal import Decimal
from pathlib import PurePath


class Fragment(str):
    """Text that already is SQL, which `literal` passes on as it is."""


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(value: object) -> str:
    match value:
        case Fragment():
            return value
        case None:
            return "NULL"
        case bool():
            return "true" if value else "false"
        case int() | Decimal():
            # In brackets, so that a minus sign before it cannot start a comment.
            return f"({value})" if value < 0 else str(value)
        case float():
            return f"CAST('{float(value)!r}' AS DOUBLE)"
        case datetime():
            return f"{'TIMESTAMPTZ' if value.tzinfo else 'TIMESTAMP'} '{value.isoformat(' ')}'"
        case date():
            return f"DATE '{value.isoformat()}'"
        case str() | PurePath():
            quoted = "'" + str(value).replace("'", "''") + "'"
            # A NUL would end the statement.
            return "(" + quoted.replace("\0", "' || chr(0) || '") + ")" if "\0" in quoted else quoted
        case list() | tuple():
            return "[" + ", ".join(map(literal, value)) + "]"
    raise TypeError(f"{type(value).__name__} has no SQL literal")


def printable(text: str) -> str:
    """Text in which no character can steer a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)
