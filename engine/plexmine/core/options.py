"""A function's options, read from its signature and docstring.

Python, the command line and SQL all hand their values to `Option.convert`, so they accept and refuse the same ones.
"""

import inspect
import math
import operator
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from plexmine.errors import PlexmineError, unknown

REQUIRED = inspect.Parameter.empty


@dataclass(frozen=True)
class Range:
    """The numbers that an option accepts, as in `Annotated[float, Range(above=0, most=1)]`."""

    least: float | None = None
    most: float | None = None
    above: float | None = None
    below: float | None = None

    def check(self, name: str, value: float) -> None:
        limits = [
            (self.least, operator.ge, "at least"),
            (self.above, operator.gt, "above"),
            (self.most, operator.le, "at most"),
            (self.below, operator.lt, "below"),
        ]
        if any(limit is not None and not holds(value, limit) for limit, holds, _ in limits):
            wanted = " and ".join(f"{words} {limit:,}" for limit, _, words in limits if limit is not None)
            raise PlexmineError(f"{name} is {value}, and must be {wanted}.")


Count = Annotated[int, Range(least=1, most=2**31 - 1)]
Seed = Annotated[int, Range(least=0, most=2**63 - 1)]
Fraction = Annotated[float, Range(least=0, most=1)]
Share = Annotated[float, Range(above=0, most=1)]
Positive = Annotated[float, Range(above=0)]
NonNegative = Annotated[float, Range(least=0)]
Natural = Annotated[int, Range(least=0, most=2**31 - 1)]
Permutations = Annotated[int, Range(least=0, most=10**7)]
Rank = Annotated[int, Range(least=1, most=1000)]
Damping = Annotated[float, Range(least=0.001, most=0.999)]
"""The chance that a walk goes on. It is clear of 0 and 1, so that one can divide by it and sum the walk's steps."""


@dataclass(frozen=True)
class Option:
    name: str
    kind: type
    """bool, int, float or str; `object` if the function sorts out several types itself."""
    container: type | None
    """list, or dict for named values, if it takes several."""
    choices: tuple[str, ...]
    range: Range | None
    optional: bool
    default: Any
    help: str

    def convert(self, value: Any) -> Any:
        if value is None:
            if self.optional:
                return None
            raise PlexmineError(f"{self.name} needs a value.")
        if self.container is dict:
            return {str(key): self._one(each) for key, each in self._named(value).items()}
        if self.container is list:
            several = isinstance(value, Iterable) and not isinstance(value, str)
            return [self._one(each) for each in (value if several else [value])]
        return self._one(value)

    def _named(self, value: Any) -> Mapping[Any, Any]:
        if isinstance(value, Mapping):
            return value
        entries = value if isinstance(value, list | tuple) else [value]
        # The = of `age >= 50` ends no name.
        if not all(isinstance(entry, str) and re.match(r"[^=]*(?<![<>!])=", entry) for entry in entries):
            raise PlexmineError(f"{self.name} takes named values: a dict, or text of the form name=value.")
        named = {name.strip(): each.strip() for name, _, each in (entry.partition("=") for entry in entries)}
        if len(named) < len(entries):
            raise PlexmineError(f"{self.name} has the same name twice. Give each its own.")
        return named

    def _one(self, value: Any) -> Any:
        if self.kind is object:
            return value
        convert, wanted = _CONVERSIONS[self.kind]
        try:
            converted = convert(value)
        except (TypeError, ValueError, OverflowError):
            raise PlexmineError(f"{self.name} is {value!r}, and must be {wanted}.") from None
        if self.choices and converted not in self.choices:
            spelled = converted.replace("-", "_")
            if spelled not in self.choices:
                raise unknown(self.name, converted, self.choices)
            return spelled
        if self.range:
            self.range.check(self.name, converted)
        return converted


@cache
def options_of(function: Callable[..., Any]) -> dict[str, Option]:
    """The keyword-only parameters of a function, each with its entry under `Args:` in the docstring."""
    hints = get_type_hints(function, include_extras=True)
    helps = _argument_helps(inspect.getdoc(function) or "")
    return {
        name: _option(name, hints[name], parameter.default, helps.get(name, ""))
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.kind is parameter.KEYWORD_ONLY
    }


def convert_options(function: Callable[..., Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Every option of the function, checked, with defaults for those not given."""
    options = options_of(function)
    for name in given:
        if name not in options:
            raise unknown("option", name, options, function.__name__)
    for name, option in options.items():
        if option.default is REQUIRED and name not in given:
            raise PlexmineError(f"{function.__name__} needs the option {name}. {option.help}")
    return {name: option.convert(given.get(name, option.default)) for name, option in options.items()}


def prose_of(function: Callable[..., Any]) -> str:
    """The docstring without its `Args:` section."""
    return _ARGUMENTS.sub("", inspect.getdoc(function) or "").strip()


_ARGUMENTS = re.compile(r"^Args:\n((?:    .*\n?)+)\n?", re.MULTILINE)


def _argument_helps(docstring: str) -> dict[str, str]:
    section = _ARGUMENTS.search(docstring)
    entries = re.findall(r"^    (\w+): (.*(?:\n {8}.*)*)", section[1] if section else "", re.MULTILINE)
    return {name: " ".join(text.split()) for name, text in entries}


def _option(name: str, hint: Any, default: Any, help: str) -> Option:
    members = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    kinds = [member for member in members if member is not NoneType]
    optional = len(kinds) < len(members) or hint is object
    hint = kinds[0] if len(kinds) == 1 else object
    container: type | None = None
    if isinstance(origin := get_origin(hint), type) and issubclass(origin, Iterable):
        container = dict if issubclass(origin, Mapping) else list
        hint = get_args(hint)[-1]
    limits = None
    if get_origin(hint) is Annotated:
        hint, limits = get_args(hint)
    choices = get_args(hint) if get_origin(hint) is Literal else ()
    kind = str if choices else hint if hint in _CONVERSIONS else object
    return Option(name, kind, container, choices, limits, optional, default, help)


def _to_bool(value: Any) -> bool:
    if value not in (True, False):
        raise ValueError
    return bool(value)


def _to_int(value: Any) -> int:
    if isinstance(value, bool) or (not isinstance(value, str) and value != int(value)):
        raise ValueError
    return int(value)


def _to_float(value: Any) -> float:
    if isinstance(value, bool) or not math.isfinite(float(value)):
        raise ValueError
    return float(value)


def _to_text(value: Any) -> str:
    # Node ids and layer names are text, but people pass 7 for "7".
    return value if isinstance(value, str) else str(operator.index(value))


_CONVERSIONS: dict[type, tuple[Callable[[Any], Any], str]] = {
    bool: (_to_bool, "true or false"),
    int: (_to_int, "a whole number"),
    float: (_to_float, "a finite number"),
    str: (_to_text, "text"),
}
