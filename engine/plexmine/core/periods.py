"""Cutting time into calendar periods."""

from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Literal

import polars as pl

from plexmine.errors import PlexmineError

if TYPE_CHECKING:
    from plexmine.core.graph import Graph

Period = Literal["minute", "hour", "day", "week", "month", "quarter", "year"]

MOST_PERIODS = 100_000

# polars' interval, the shortest length in days, and how a period is named.
_CALENDAR: dict[Period, tuple[str, float, str]] = {
    "minute": ("1m", 1 / 1440, "%Y-%m-%d %H:%M"),
    "hour": ("1h", 1 / 24, "%Y-%m-%d %H:%M"),
    "day": ("1d", 1, "%Y-%m-%d"),
    "week": ("1w", 7, "%G-W%V"),
    "month": ("1mo", 28, "%Y-%m"),
    "quarter": ("1q", 90, "%Y-Q%q"),
    "year": ("1y", 365, "%Y"),
}
PERIOD_DAYS = {period: days for period, (_, days, _) in _CALENDAR.items()}


def calendar(first: datetime, last: datetime, every: Period, zone: str, most: int = MOST_PERIODS) -> pl.DataFrame:
    """Rows `period, since, until` from the period of `first` to that of `last`. All times are UTC.

    Days begin at midnight in the time zone, and weeks on Monday.
    """
    interval, days, pattern = _CALENDAR[every]
    if (count := (last - first) / timedelta(days)) > most:
        raise PlexmineError(
            f"One period a {every} makes about {count:,.0f} here, and the limit is {most:,}. "
            "Choose a longer period, or a window with since and until."
        )
    ends = pl.Series([first, last]).dt.replace_time_zone("UTC").dt.convert_time_zone(zone)
    # Hours run on evenly when the clocks change, and days go by the clock on the wall.
    ends = (ends if days < 1 else ends.dt.replace_time_zone(None)).dt.truncate(interval)
    bounds = pl.datetime_range(ends[0], ends.dt.offset_by(interval)[1], interval, eager=True)
    if days >= 1:
        bounds = _day_starts(bounds, zone)
    names = bounds[:-1].dt.strftime(pattern)
    if names.is_duplicated().any():  # the hour that repeats when summer time ends
        names = bounds[:-1].dt.strftime(f"{pattern}%:z")
    utc = bounds.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    return pl.DataFrame({"period": names, "since": utc[:-1], "until": utc[1:]})


def name_pattern(every: Period) -> str:
    """How `strftime` names a period of this length by its start."""
    return _CALENDAR[every][2]


def _day_starts(midnights: pl.Series, zone: str) -> pl.Series:
    """Where the clocks skip a midnight, the day begins as the one before it ends."""
    second = timedelta(seconds=1)
    starts = midnights.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
    ends = (midnights - second).dt.replace_time_zone(zone, ambiguous="latest", non_existent="null") + second
    return starts.fill_null(ends).drop_nulls().unique(maintain_order=True)


def periods_of(graph: "Graph", every: Period, most: int = MOST_PERIODS) -> pl.DataFrame:
    """The `calendar` of the periods from the view's first edge to its last, empty ones included."""
    span = graph.select("SELECT min(time), max(greatest(time, end_time - INTERVAL 1 MICROSECOND)) FROM view_edges")
    first, last = span.row(0)
    if first is None:
        raise PlexmineError("every needs edges with times, and this view has none. Load them with time=COLUMN.")
    return calendar(*graph.scope.clipped(first, last), every, graph.contents.time_zone, most)
