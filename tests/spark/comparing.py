"""What it takes for two engines to agree."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import plexmine as pm


def assert_same(found, expected):
    """The same columns, types and order of rows. Fractions may differ in their last digits, as logarithms do."""
    if isinstance(expected, pl.DataFrame):
        assert_frame_equal(found, expected, rel_tol=1e-9, abs_tol=1e-12)
        return
    assert isinstance(found, pm.Result)
    assert list(found.parts) == list(expected.parts)
    for part in ["table", *expected.parts]:
        assert_same(found[part], expected[part])
    # A search on Spark shares its threshold later, so it may take more steps.
    assert list(found.summary) == list(expected.summary)
    for name in expected.summary.keys() - {"steps"}:
        value = expected.summary[name]
        assert found.summary[name] == (pytest.approx(value, nan_ok=True) if isinstance(value, float) else value)
