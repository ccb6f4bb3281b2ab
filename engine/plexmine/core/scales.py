"""How one attribute becomes selectors: by its values, by its tags, or by intervals between quantiles."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import ROUND_FLOOR, Context
from itertools import combinations
from typing import Any, Literal, NamedTuple, Protocol

import polars as pl

from plexmine.quoting import identifier, literal

DEFAULT_BINS = 5
_MOST_CODES = 10
_ID_NAME = re.compile(r"(?:^|[^A-Za-z])(?:id|Id|ID|key|Key)$|[a-z](?:Id|ID)$")


class Values(Protocol):
    """What a scale asks of an attribute. A polars series has it all, and so has a column that lies on Spark."""

    @property
    def name(self) -> str: ...

    @property
    def dtype(self) -> Any: ...

    def __len__(self) -> int: ...

    def __getitem__(self, position: int, /) -> Any: ...

    def drop_nulls(self) -> "Values": ...

    def sort(self) -> "Values": ...

    def head(self, count: int, /) -> pl.Series: ...

    def n_unique(self) -> int: ...

    def min(self) -> Any: ...

    def max(self) -> Any: ...

    def search_sorted(self, value: Any, /, side: Literal["left", "right"] = ...) -> Any: ...


class Selector(NamedTuple):
    attribute: str
    description: str
    predicate: str
    codes: Sequence[int]
    """The attribute's values or bins, by number, for which it is true."""


@dataclass(frozen=True)
class Scale:
    attribute: str
    kind: Literal["categories", "tags", "intervals", "condition"]
    cuts: tuple[Any, ...] = ()
    """Where each bin but the first begins."""
    condition: str = ""

    def value_selector(self, value: object, code: int) -> Selector:
        """The selector of one category or tag."""
        column = identifier(self.attribute)
        predicate = f"list_contains({column}, {_sql(value)})" if self.kind == "tags" else f"{column} = {_sql(value)}"
        return Selector(self.attribute, self._prefix() + value_text(value), predicate, (code,))

    def disjunction(self, values: Sequence[tuple[object, int]]) -> Selector:
        """The selector of any of these categories, each given with its code."""
        words, literals = (", ".join(spell(value) for value, _ in values) for spell in (value_text, _sql))
        predicate = f"{identifier(self.attribute)} IN ({literals})"
        return Selector(self.attribute, f"{self.attribute} in ({words})", predicate, [code for _, code in values])

    def negations(self, values: Sequence[tuple[object, int]]) -> list[tuple[Selector, str]]:
        """The selectors of these categories, or the fixed ones, each with the words for its opposite."""
        if self.kind == "categories":
            return [(self.value_selector(*each), f"{self.attribute} != {value_text(each[0])}") for each in values]
        return [(each, f"NOT {each.description}") for each in self.fixed_selectors()]

    def fixed_selectors(self) -> list[Selector]:
        """The selectors of intervals, which run between any two cuts, or of a user's condition."""
        if self.kind == "condition":
            return [Selector(self.attribute, self.attribute, self.condition, (0,))]
        bounds = list(enumerate([None, *self.cuts, None]))
        return [
            self._interval(low, high, range(first, stop))
            for (first, low), (stop, high) in combinations(bounds, 2)
            if low is not None or high is not None
        ]

    def range_selector(self, low: object, high: object) -> Selector:
        """The selector of the numbers or dates from `low` to `high`, both included."""
        if low == high:
            return Selector(self.attribute, self._prefix() + _words(low), self.value_selector(low, 0).predicate, ())
        predicate = f"{identifier(self.attribute)} BETWEEN {_sql(low)} AND {_sql(high)}"
        return Selector(self.attribute, f"{_words(low)} <= {self.attribute} <= {_words(high)}", predicate, ())

    def descriptions_sql(self) -> str:
        """SQL for the list of a row's selectors on this attribute, in which there may be NULLs."""
        column, prefix = identifier(self.attribute), literal(self._prefix())
        if self.kind == "tags":
            return f"[{prefix} || CAST(tag AS VARCHAR) FOR tag IN {column}]"
        if self.kind == "categories":
            return f"[{prefix} || CAST({column} AS VARCHAR)]"
        cases = (f"CASE WHEN {each.predicate} THEN {literal(each.description)} END" for each in self.fixed_selectors())
        return f"[{', '.join(cases)}]"

    def _prefix(self) -> str:
        return f"{self.attribute} {'has' if self.kind == 'tags' else '='} "

    def _interval(self, low: object, high: object, bins: range) -> Selector:
        name, column = self.attribute, identifier(self.attribute)
        if low is None:
            return Selector(name, f"{name} < {_words(high)}", f"{column} < {_sql(high)}", bins)
        if high is None:
            return Selector(name, f"{name} >= {_words(low)}", f"{column} >= {_sql(low)}", bins)
        predicate = f"{column} >= {_sql(low)} AND {column} < {_sql(high)}"
        return Selector(name, f"{_words(low)} <= {name} < {_words(high)}", predicate, bins)


def scale_of(column: Values, bins: int = DEFAULT_BINS) -> Scale | None:
    """The scale that suits an attribute's values, or None if no selector can be made of their type."""
    type = column.dtype
    if isinstance(type, pl.List):
        return None if type.inner.is_nested() else Scale(column.name, "tags")
    if type in (pl.String, pl.Boolean, pl.Categorical, pl.Enum):
        return Scale(column.name, "categories")
    if not (type.is_numeric() or type in (pl.Date, pl.Datetime)):
        return None
    values = column.drop_nulls().sort()
    distinct = values.n_unique()
    # Codes such as offices or dormitories: a handful of whole numbers that each recur, or a foreign key.
    is_code = type.is_integer() and (distinct <= min(_MOST_CODES, len(values) // 3) or _ID_NAME.search(column.name))
    if distinct <= bins or is_code:
        return Scale(column.name, "categories")
    return Scale(column.name, "intervals", _quantile_cuts(values, bins))


def is_id_like(column: Values) -> bool:
    """Whether an attribute names rows and does not describe them: unique text, an id by name, or a row number."""
    is_text = column.dtype in (pl.String, pl.Enum)
    if not (is_text or column.dtype.is_integer()):
        return False
    values = column.drop_nulls()
    # The sample settles it at once for an ordinary attribute.
    if len(values) < 2 or any(part.n_unique() < len(part) for part in (values.head(1000), values)):
        return False
    if is_text or _ID_NAME.search(column.name):
        return True
    return bool(values.min() in (0, 1) and values.max() == len(values) - (values.min() == 0))


def _quantile_cuts(values: Values, bins: int) -> tuple[Any, ...]:
    """Cuts for bins of equal size. A value that fills more than its share gets a bin, and the rest are shared anew."""
    cuts, start = [], 0
    for remaining in range(bins, 1, -1):
        stop = int(values.search_sorted(values[start + (len(values) - start) // remaining]))
        if stop == start:
            stop = int(values.search_sorted(values[start], side="right"))
        if stop == len(values):
            break
        cuts.append(_roundest(values[stop - 1], values[stop]))
        start = stop
    return tuple(cuts)


def _roundest(below: Any, cut: Any) -> Any:
    """The number with the fewest digits that parts the values at the same place."""
    if isinstance(cut, float) and not cut.is_integer():
        for digits in range(1, 17):
            rounded = float(Context(digits, ROUND_FLOOR).create_decimal(repr(cut)))
            if below < rounded <= cut:
                return rounded
    return cut


def value_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _words(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value).removesuffix(" 00:00:00") if isinstance(value, date) else str(value)


def _sql(value: object) -> str:
    # SQL reads a short number as a decimal, which turns into the same double; a long one need not.
    if isinstance(value, float) and re.fullmatch(r"-?[\d.]{1,12}", repr(value)):
        return repr(value)
    return literal(value)
