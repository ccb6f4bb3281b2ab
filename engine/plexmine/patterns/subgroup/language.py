"""Further selectors within one attribute: negations, and disjunctions of values."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np
import polars as pl

from plexmine.core.scales import Scale, Selector
from plexmine.errors import PlexmineError
from plexmine.patterns.coding import Coded, encode
from plexmine.patterns.items import Items, items_from

# The negation of anything rarer says next to nothing, and there would be one for each of thousands of tags.
NEGATED_SHARE = 0.05
_MOST_DISJUNCTIONS = 20_000


def language_items(columns: Sequence[Coded], min_rows: int, negations: bool, max_values: int) -> Items:
    absent = absent_tags(columns, columns) if negations else []
    return items_of_columns([*columns, *absent], min_rows, negations, max_values)


def items_of_columns(columns: Sequence[Coded], min_rows: int, negations: bool, max_values: int) -> Items:
    """For columns that include the absent tags."""
    return items_from(columns, min_rows, partial(_selectors, negations=negations, max_values=max_values))


def absent_tags(columns: Sequence[Coded], counted: Sequence[Coded]) -> list[Coded]:
    """Lacking a tag is not having any other, so each needs a column of its own. `counted` say which are frequent."""
    return [each for pair in zip(columns, counted, strict=True) for each in _absent_tags(*pair)]


def _selectors(column: Coded, min_rows: int, *, negations: bool, max_values: int) -> list[Selector]:
    plain = column.selectors(min_rows)
    if column.scale.kind == "tags" or not column.combines:
        return plain
    further = [*(_negations(column) if negations else ()), *_disjunctions(column, max_values)]
    # With two values, the negation of one is the other.
    present = set(np.flatnonzero(column.counts[:-1]).tolist()) if further else set()
    known = {frozenset(present.intersection(each.codes)) for each in plain} | {frozenset(present)}
    for selector in further:
        codes = frozenset(present.intersection(selector.codes))
        if codes not in known and column.rows_of(selector) >= min_rows:
            known.add(codes)
            plain.append(column.placed(selector))
    return plain


def _negations(column: Coded) -> Iterator[Selector]:
    least, all_codes = math.ceil(NEGATED_SHARE * column.row_count), range(len(column.counts) - 1)
    values = column.frequent_values(least) if column.scale.kind == "categories" else []
    for selector, description in column.scale.negations(values):
        if column.rows_of(selector) >= least:
            codes = [code for code in all_codes if code not in selector.codes]
            yield Selector(selector.attribute, description, f"NOT ({selector.predicate})", codes)


def _disjunctions(column: Coded, max_values: int) -> Iterator[Selector]:
    if column.scale.kind != "categories" or max_values < 2:
        return
    count = column.value_count
    sizes = range(2, min(max_values, count - 1) + 1)
    if sum(math.comb(count, size) for size in sizes) > _MOST_DISJUNCTIONS:
        raise PlexmineError(
            f"{column.scale.attribute} has {count:,} values, which make over {_MOST_DISJUNCTIONS:,} "
            "disjunctions. Ignore it, or lower max_values."
        )
    for size in sizes:
        yield from map(column.scale.disjunction, combinations(column.frequent_values(1), size))


def _absent_tags(column: Coded, counted: Coded) -> Iterator[Coded]:
    if column.scale.kind != "tags":
        return
    frequent = counted.frequent_values(math.ceil(NEGATED_SHARE * counted.row_count))
    holders = column.flags()[:, [code for _, code in frequent]].tocsc()
    for index, (tag, code) in enumerate(frequent):
        present = column.placed(column.scale.value_selector(tag, code))
        absent = Scale(f"NOT {present.description}", "condition", condition=f"({present.predicate}) IS NOT TRUE")
        yield replace(encode(absent, pl.Series(~holders[:, [index]].toarray()[:, 0])), combines=False)
