"""Sudden falls in traffic. Less traffic leaves a smaller residual, so like a silence it needs a rule of its own."""

import math

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats
from plexmine.core.periods import Period
from plexmine.tensors.streams.stream import Stream

# How many windows back the calendar was at the same place.
_CYCLES: dict[Period | None, tuple[int, ...]] = {
    "minute": (1440, 2880, 10_080),
    "hour": (24, 48, 168),
    "day": (7, 14),
    "week": (52, 104),
    "month": (12, 24),
    "quarter": (4, 8),
}
_LEAST_FALL = math.log(3 / 2)
_FEWEST_CHANGES = 4


def traffic_of(stream: Stream) -> tuple[Floats, Floats]:
    """Each window's sum of cells, and its lightest cell, which stands for one event. NaN if it is empty."""
    sizes, filled = np.abs(stream.built.tensor.values), np.flatnonzero(np.diff(stream.starts))
    traffic, lightest = np.full((2, len(stream.times)), np.nan)
    traffic[filled], lightest[filled] = (each.reduceat(sizes, stream.starts[filled]) for each in (np.add, np.minimum))
    return traffic, lightest


def falls(traffic: Floats, lightest: Floats, every: Period | None, history: int, deviations: float) -> Floats:
    """The share of the expected traffic that is missing in each window where a fall begins, and 0 elsewhere.

    Only the past has a say. The last window may be incomplete, as may the first after a silence, so they pass.
    """
    level = pl.col("traffic").log()

    def change(levels: pl.Expr) -> pl.Expr:
        # Not from the window just before, in which the fall may have begun.
        return levels - levels.shift(2).rolling_quantile(0.5, "lower", 3, min_samples=2)

    # An evening is no fall if an earlier one fell as far. It takes two opinions, or the lack of a burst would be one.
    changes = [change(level - level.shift(cycle)) for cycle in _CYCLES.get(every, ())]
    changes.append(pl.when(pl.sum_horizontal(0, *(each.is_not_null() for each in changes)) < 2).then(change(level)))
    rows = pl.DataFrame({"traffic": traffic, "lightest": lightest}).fill_nan(None)
    rows = rows.with_columns(change=pl.max_horizontal(changes))
    fall, events = -pl.col("change"), pl.col("traffic") / pl.col("lightest")
    # A standard deviation from a quantile, so that a burst or an earlier alarm hides nothing.
    usual = fall.shift().rolling_quantile(0.95, "higher", history, min_samples=_FEWEST_CHANGES) / 1.645
    judged = rows.with_row_index().drop_nulls("change").with_columns(usual=usual)
    expected = events * fall.exp()
    is_low = (fall > _LEAST_FALL) & (fall > deviations * pl.col("usual"))
    low = judged.filter(is_low, expected - events > deviations * (2 * expected).sqrt())
    missing = np.zeros(len(traffic))
    missing[low["index"].to_numpy()] = -np.expm1(low["change"].to_numpy())
    is_new = np.r_[False, (missing[:-1] == 0) & ~np.isnan(traffic[:-1])]
    is_new[-1] = False
    return np.where(is_new, missing, 0.0)
