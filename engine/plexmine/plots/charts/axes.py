"""Axes that fit their data: plain, of whole numbers, of shares, logarithmic, or of time."""

import math
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, Literal, Self

import altair as alt
import polars as pl

from plexmine.core.periods import Period, name_pattern
from plexmine.core.result import Result

PADDING = 8
"""The pixels beyond each end of an axis, in which a point at the end has room."""

_PIXELS_A_TICK = 70
_EPOCH, _MILLISECOND = datetime(1970, 1, 1), timedelta(milliseconds=1)
# Steps between ticks: polars' unit, its length in days, the multiples to try, and the labels' format.
_TIME_STEPS = (
    ("m", 1 / 1440, (1, 2, 5, 10, 15, 30), "%H:%M|%-d %b %Y"),
    ("h", 1 / 24, (1, 2, 3, 6, 12), "%H:%M|%-d %b %Y"),
    ("d", 1, (1, 2), "%-d %b|%Y"),
    ("w", 7, (1, 2), "%-d %b|%Y"),
    ("mo", 30, (1, 2, 3, 6), "%b|%Y"),
    ("y", 365, (1, 2, 5, 10, 20, 50, 100, 200, 500, 5000), "%Y"),
)


@dataclass(frozen=True)
class Axis:
    """An end that is not given follows the data. The values of a `time` axis are those of `on_the_clock`."""

    title: str | list[str] | None
    kind: Literal["plain", "whole", "share", "log", "time", "hidden"] = "plain"
    least: float | None = None
    most: float | None = None
    is_labelled: bool = True
    room: float = 0
    """Pixels to leave for labels that are drawn in the place of its own."""

    def around(self, values: pl.Series) -> Self:
        """With both ends, so that it has room for these values."""
        found: Any = values.filter(values > 0) if self.kind == "log" else values.drop_nulls()
        least, most = (found.min(), found.max()) if len(found) else (1, 1)
        least, most = least if self.least is None else self.least, most if self.most is None else self.most
        if most - least > 1e-9 * abs(most):
            return replace(self, least=least, most=most)
        if self.kind == "log":
            return replace(self, least=least / 2, most=least * 2)
        room = {"time": 3_600_000, "whole": 1}.get(self.kind, abs(least) / 10 or 1)
        return replace(self, least=least - room * (self.least is None), most=least + room)

    @property
    def ends(self) -> tuple[float, float]:
        """Once `around` has set them."""
        return self.least or 0, self.most or 0

    def place(self, values: pl.Expr) -> pl.Expr:
        """From 0 at one end to 1 at the other."""
        least, most = map(math.log, self.ends) if self.kind == "log" else self.ends
        return ((values.log() if self.kind == "log" else values) - least) / (most - least)

    def encoding(self, field: str, length: int, *, upright: bool = False) -> dict[str, Any]:
        """The arguments of `alt.X` or, if `upright`, of `alt.Y`."""
        count = max(2, length // _PIXELS_A_TICK + upright * 2)
        scale: dict[str, Any] = {"domain": list(self.ends), "nice": False, "padding": PADDING}
        scale |= {} if self.kind in ("log", "time") else {"zero": False}  # those scales warn of it
        axis: dict[str, Any] = {"title": self.title, "labelOverlap": "greedy", "labelSeparation": 6}
        if self.kind == "time":
            scale["type"] = "utc"
            axis |= _time_ticks(*self.ends, count)
        elif self.kind == "log":
            scale["type"] = "log"
            axis |= _log_ticks(*self.ends, count)
        else:
            largest = max(map(abs, self.ends))
            axis |= {"tickCount": count} | ({"format": "~%"} if self.kind == "share" else _labels(largest, largest))
            if self.kind == "whole":
                axis |= {"tickMinStep": 1, "tickCount": min(count, math.ceil(self.ends[1] - self.ends[0]))}
            if upright and self.least == 0:  # bars and areas stand on the axis
                scale |= {"domain": [0, self.ends[1] * 1.04], "padding": 0}
        if self.room:
            axis |= {"labels": False, "ticks": False, "grid": False, "titlePadding": self.room}
        if not self.is_labelled:
            axis |= {"title": None, "labels": False}
        kind = "temporal" if self.kind == "time" else "quantitative"
        drawn = {
            "scale": alt.Scale(**scale),
            "axis": None if self.kind == "hidden" else alt.Axis(labelFlush=False, **axis),
        }
        return {"field": field, "type": kind, "stack": None, **drawn}


def pixels(x: str, y: str) -> tuple[alt.X, alt.Y]:
    """For marks that are placed already, from the top left."""
    return alt.X(f"{x}:Q", scale=None, axis=None), alt.Y(f"{y}:Q", scale=None, axis=None)


def time_axis(result: Result, title: str = "Time") -> Axis:
    return Axis(f"{title} ({zone_of(result)})", "time")


def on_the_clock(result: Result, table: pl.DataFrame, every: Period | None, column: str = "time") -> pl.DataFrame:
    """With `time` as milliseconds on the clock of the file's time zone, and in words as `period`.

    Drawn as if they were UTC, these are the same wherever the picture is opened.
    """
    clock = table[column].dt.replace_time_zone("UTC").dt.convert_time_zone(zone_of(result)).dt.replace_time_zone(None)
    named = clock.dt.strftime(name_pattern(every or "minute"))
    return table.select(named.alias("period"), pl.exclude("period", column), time=clock.dt.epoch("ms"))


def with_gaps(rows: pl.DataFrame) -> pl.DataFrame:
    """With an empty row wherever periods were skipped, so that a line does not cross them."""
    step = pl.col("time").diff()
    gaps = (
        rows.select("time").with_columns(step=step).filter(pl.col("step") > 1.5 * pl.col("step").replace(0, None).min())
    )
    middles = gaps.select(time=pl.col("time") - pl.col("step") // 2)
    return pl.concat([rows, middles], how="diagonal").sort("time", maintain_order=True)


def zone_of(result: Result) -> str:
    return result.graph.contents.time_zone if result.graph else "UTC"


def _labels(finest: float, largest: float) -> dict[str, str]:
    if finest < 1e-6 or largest >= 1e15:
        return {"labelExpr": "format(datum.value, datum.value && abs(log(abs(datum.value))) > 7 ? '.4~e' : ',~g')"}
    if largest >= 1e7:
        return {
            "labelExpr": "datum.value < 1 ? format(datum.value, '~g') : replace(format(datum.value, '~s'), 'G', 'B')"
        }
    return {"labelExpr": "format(datum.value, ',.10~g')"}


def _log_ticks(least: float, most: float, count: int) -> dict[str, Any]:
    decades = math.log10(most) - math.log10(least)
    if decades < 0.8:
        finest = (most - least) / count
        unit = 10.0 ** math.floor(math.log10(finest))
        even = next(lead * unit for lead in (1, 2, 5, 10) if lead * unit >= finest)
        ticks = [even * each for each in range(math.ceil(least / even), math.floor(most / even) + 1)]
        return {"values": ticks, **_labels(least, most)}
    leads = (1, 2, 5) if 3 * decades <= count or decades < 2.5 else (1,)
    step = math.ceil(decades / max(count, 4))
    powers = range(math.floor(math.log10(least)), math.ceil(math.log10(most)) + 1)
    ticks = [float(f"{lead}e{power}") for power in powers if power % step == 0 for lead in leads]
    return {"values": [tick for tick in ticks if least / 1.1 <= tick <= most * 1.1], **_labels(least, most)}


def _time_ticks(least: float, most: float, count: int) -> dict[str, Any]:
    """Vega's own labels, such as "Tue 03", would leave the month and the year to be guessed."""
    first, last = (_EPOCH + each * _MILLISECOND for each in (least, most))
    step, pattern = next(
        (f"{multiple}{unit}", pattern)
        for unit, days, multiples, pattern in _TIME_STEPS
        for multiple in multiples
        if (last - first) / timedelta(days * multiple) <= count
    )
    ticks = pl.datetime_range(pl.Series([first]).dt.truncate(step)[0], last, step, eager=True)
    ticks = ticks.filter(ticks >= first) if ticks[-1] >= first else pl.Series([first])
    values = ticks.dt.epoch("ms").to_list()
    upper, _, lower = pattern.partition("|")
    label = f"utcFormat(datum.value, '{upper}')"
    if lower:  # a second line, where it changes
        changes = ticks.filter(ticks.dt.strftime(lower).is_first_distinct()).dt.epoch("ms").to_list()
        label = f"[{label}, indexof({changes}, +datum.value) < 0 ? '' : utcFormat(datum.value, '{lower}')]"
    return {"values": values, "labelExpr": label}
