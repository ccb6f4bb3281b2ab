"""Running any analysis or generator with the options of its case, and judging what comes back."""

import math

import polars as pl

import plexmine as pm
from plexmine import catalog
from tests.contract.case import all_cases

CASES = all_cases()
GENERATORS = [name for name, entry in catalog.entries().items() if entry.is_generator()]
ANALYSES = [name for name in catalog.entries() if name not in GENERATORS]


def run(name, graph, **options):
    options = CASES[name].options | options
    if name not in GENERATORS:
        return getattr(pm, name)(graph, **options)
    generated = getattr(pm, name)(**options)
    return pm.Result(generated.table, {"nodes": generated["nodes"]}, generated.summary)


def same(first, second):
    tables = ([each.table, *each.parts.values(), each["summary"]] for each in (first, second))
    return first.parts.keys() == second.parts.keys() and all(a.equals(b) for a, b in zip(*tables, strict=True))


def rows_or_a_reason(name, graph, **options):
    """The result, which has no NaN; or None if the analysis refused in words of its own."""
    try:
        result = run(name, graph, **options)
    except pm.PlexmineError as error:
        message = str(error)
    else:
        assert columns_where(result, pl.Series.is_nan) == []
        assert not any(isinstance(value, float) and math.isnan(value) for value in result.summary.values())
        assert repr(result)
        return result
    assert "Error:" not in message, "an internal query failed"
    return None


def columns_where(result, test):
    tables = (result.table, *result.parts.values(), result["summary"])
    return [column.name for table in tables for column in table if column.dtype.is_float() and test(column).any()]
