"""A Python call as SQL and the command line spell it."""

from collections.abc import Iterator, Mapping
from typing import Any

from plexmine.quoting import identifier, literal


def sql_call(name: str, options: Mapping[str, Any]) -> str:
    def value(each: Any) -> str:
        is_map = isinstance(each, dict)
        return f"MAP({literal(list(each))}, {literal(list(each.values()))})" if is_map else literal(each)

    return f"FROM {name}({', '.join(f'{identifier(option)} := {value(each)}' for option, each in options.items())})"


def flags(options: Mapping[str, Any]) -> Iterator[str]:
    for option, value in options.items():
        flag = option.replace("_", "-")
        if isinstance(value, bool):
            yield f"--{flag}" if value else f"--no-{flag}"
        elif isinstance(value, dict):
            yield from (f"--{flag}={key}={each}" for key, each in value.items())
        else:
            yield f"--{flag}={','.join(map(str, value)) if isinstance(value, list) else value}"
