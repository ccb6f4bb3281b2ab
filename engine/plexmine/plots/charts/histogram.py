"""How many there are of each value."""

from itertools import pairwise
from typing import Any

import altair as alt
import numpy as np
import polars as pl

from plexmine.core.display import counted
from plexmine.errors import PlexmineError
from plexmine.plots.charts.axes import Axis
from plexmine.plots.labels import heading, in_words, number
from plexmine.plots.picture import Chart
from plexmine.plots.style import WIDTH

_BINS, _MOST_WHOLE_VALUES, _HEIGHT = 36, 60, 280
_HEAVY_TAIL = 20
"""How many medians the largest value must exceed for a logarithmic axis."""


def histogram(
    values: pl.Series,
    axis: str,
    things: str,
    title: str,
    *sentences: str | None,
    ends: tuple[float, float] | None = None,
) -> Chart:
    """A bar for each whole number if they are few, and else bins, which grow in width under a heavy tail.

    Values that can only lie between two `ends` get that whole range.
    """
    numbers = values.cast(pl.Float64).to_numpy()
    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers):
        raise PlexmineError(f"There is nothing to draw, since none of the {things} has a value of {values.name}.")
    remarks = [f"{counted(len(numbers), things)}, with a median of {number(float(np.median(numbers)))}."]
    if missing := len(values) - len(numbers):
        remarks.append(f"Not shown: {missing:,} without a value.")
    numbers = numbers.clip(*ends) if ends else numbers
    is_whole, positive = not ends and bool((numbers == numbers.round()).all()), numbers[numbers > 0]
    is_few = is_whole and bool(np.ptp(numbers) < _MOST_WHOLE_VALUES and np.abs(numbers).max() < 1e15)
    is_log = not is_few and not ends and bool(numbers.min() >= 0) and len(positive) > 0
    is_log = is_log and bool(positive.max() > _HEAVY_TAIL * np.median(positive))
    if is_log and len(positive) < len(numbers):
        remarks.append(f"Not shown: {len(numbers) - len(positive):,} at 0.")
    edges = _growing_edges(positive, is_whole) if is_log else _even_edges(numbers, is_whole, is_few)
    edges = np.linspace(*ends, 21).round(9) if ends else edges
    counts, _ = np.histogram(positive if is_log else numbers, edges)
    ranges = [_range(low, high, is_whole) for low, high in pairwise(edges)]
    shift = 0.5 * (is_whole and not is_log)  # a whole number stands under the middle of its bar
    bins = pl.DataFrame({"low": edges[:-1] - shift, "high": edges[1:] - shift, "count": counts, "range": ranges})
    room = 0 if is_log else max(0, 5 - len(counts)) * (edges[1] - edges[0]) / 2  # a few bars would be too wide
    kind: Any = "log" if is_log else "whole" if is_whole else "plain"
    x = Axis(axis + " (log scale)" * is_log, kind, bins["low"][0] - room, bins["high"][-1] + room)
    bars = alt.Chart(bins.filter(pl.col("count") > 0), title=heading(title, *remarks, *sentences), height=_HEIGHT)
    # They reach just below the axis, so that a count of one shows beside one of thousands.
    chart: Chart = bars.mark_rect(xOffset=0.5, x2Offset=-0.5, y2Offset=2).encode(
        alt.X(**x.encoding("low", WIDTH)),
        alt.Y(**Axis(in_words(things), "whole", 0, int(counts.max())).encoding("count", _HEIGHT, upright=True)),
        x2="high:Q",
        y2=alt.datum(0),
        tooltip=[alt.Tooltip("range:N", title="Values"), alt.Tooltip("count:Q", title="Count", format=",")],
    )
    return chart


def _even_edges(numbers: np.ndarray, is_whole: bool, is_few: bool) -> np.ndarray:
    least, most = float(numbers.min()), float(numbers.max())
    if is_whole and abs(most) < 1e15:
        step = 1 if is_few else np.ceil((most - least + 1) / _BINS)
        return np.arange(least, most + step + 1, step)
    # Scores that differ only by rounding are one bar.
    room = 0.0 if most - least > 1e-9 * abs(most) else abs(most) / 20
    return np.linspace(least - room, most + room, 2 if room else min(_BINS, 8 + int(len(numbers) ** 0.5)) + 1)


def _growing_edges(positive: np.ndarray, is_whole: bool) -> np.ndarray:
    least, most = positive.min(), positive.max()
    if is_whole:  # doubling, so that no bin is high or low for the whole numbers that happen to fall into it
        return np.exp2(np.arange(np.floor(np.log2(least)), np.floor(np.log2(most)) + 2))
    return np.geomspace(least, most, _BINS + 1)


def _range(low: float, high: float, is_whole: bool) -> str:
    high -= is_whole
    return number(low) if low == high else f"{number(low)} to {number(high)}"
