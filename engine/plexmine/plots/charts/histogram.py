"""How many there are of each value."""

from itertools import pairwise

import altair as alt
import numpy as np
import polars as pl

from plexmine.errors import PlexmineError
from plexmine.plots.labels import counted, heading, in_words, number
from plexmine.plots.picture import Chart

_BINS, _MOST_WHOLE_VALUES = 36, 60
_HEAVY_TAIL = 20
"""How many medians the largest value must exceed for a logarithmic axis."""


def histogram(values: pl.Series, axis: str, things: str, title: str, *sentences: str | None) -> Chart:
    """A bar for each whole number if they are few, and else bins, which grow in width under a heavy tail."""
    numbers = values.cast(pl.Float64).to_numpy()
    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers):
        raise PlexmineError(f"There is nothing to draw, since none of the {things} has a value of {values.name}.")
    remarks = [f"{counted(len(numbers), things)}, with a median of {number(float(np.median(numbers)))}."]
    if missing := len(values) - len(numbers):
        remarks.append(f"Not shown: {missing:,} without a value.")
    is_whole, positive = bool((numbers == numbers.round()).all()), numbers[numbers > 0]
    is_few = is_whole and np.ptp(numbers) < _MOST_WHOLE_VALUES and np.abs(numbers).max() < 1e15
    is_log = not is_few and numbers.min() >= 0 and len(positive) > 0
    is_log = is_log and bool(positive.max() > _HEAVY_TAIL * np.median(positive))
    if is_log and len(positive) < len(numbers):
        remarks.append(f"Not shown: {len(numbers) - len(positive):,} at 0.")
    edges = _growing_edges(positive, is_whole) if is_log else _even_edges(numbers, is_whole, is_few)
    counts, _ = np.histogram(positive if is_log else numbers, edges)
    ranges = [_range(low, high, is_whole) for low, high in pairwise(edges)]
    shift = 0.5 * (is_whole and not is_log)  # a whole number stands under the middle of its bar
    bins = pl.DataFrame({"low": edges[:-1] - shift, "high": edges[1:] - shift, "count": counts, "range": ranges})
    scale = {"type": "log" if is_log else "linear", "nice": False, "zero": False}
    ticks = {"title": axis + " (logarithmic)" * is_log, "grid": False, "format": ",.10~g", "labelOverlap": True}
    if is_log:
        ticks["values"] = _decades(edges[0], edges[-1])
    elif is_whole:
        ticks |= {"tickMinStep": 1, "format": ",d", "tickCount": min(len(counts), 10)}
    bars = alt.Chart(bins.filter(pl.col("count") > 0), title=heading(title, *remarks, *sentences), height=280)
    return bars.mark_bar(stroke="white", strokeWidth=0.5, orient="vertical", minBandSize=0).encode(
        alt.X("low:Q", scale=scale, axis=ticks),  # type: ignore[arg-type]
        alt.Y("count:Q", axis={"title": in_words(things), "tickMinStep": 1, "format": ",d", "tickCount": 6}),
        x2="high:Q",
        y2=alt.datum(0),
        tooltip=[alt.Tooltip("range:N", title="Values"), alt.Tooltip("count:Q", title="Count", format=",")],
    )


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


def _decades(least: float, most: float) -> list[float]:
    first, last = int(np.floor(np.log10(least))), int(np.ceil(np.log10(most)))
    powers = range(first, last + 1, 1 + (last - first) // 9)
    ticks = [float(f"{digit}e{power}") for power in powers for digit in ((1, 2, 5) if last - first < 5 else (1,))]
    return [tick for tick in ticks if least <= tick <= most]


def _range(low: float, high: float, is_whole: bool) -> str:
    high -= is_whole
    return number(low) if low == high else f"{number(low)} to {number(high)}"
