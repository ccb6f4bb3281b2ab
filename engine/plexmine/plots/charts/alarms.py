"""The error of a stream's windows, its alarms and who caused them."""

from typing import Any

import altair as alt
import polars as pl

from plexmine.core.display import counted
from plexmine.core.result import Result
from plexmine.plots.charts.axes import Axis, on_the_clock, pixels, time_axis
from plexmine.plots.charts.bars import MOST_BARS, Bars, ranked_bars
from plexmine.plots.charts.curves import Panel, Series, stacked
from plexmine.plots.kinds import picture
from plexmine.plots.labels import LINE, Colours, first_of, heading, number, shortened
from plexmine.plots.picture import Chart
from plexmine.plots.style import FAINT_INK, GREY, ORANGE, VERMILION

_MOST_NAMED = 8
_APART = 0.045
"""Of the axis, so that two numbers do not touch."""
_WIDE_RANGE = 20


@picture("alarms", of=["tensor_anomalies"])
def alarms(result: Result) -> Chart:
    every = result.summary["every"]
    rows = on_the_clock(result, result.table, every)
    rung = rows.filter("anomalous")
    stripes = Series("Alarm", rung.select("time", "period", "cause"), "time", None, "rules", ORANGE)
    whole = _panel(result, rows, stripes, "error", "threshold", "Error of the window", 220)
    member = _panel(result, rows, stripes, "member_excess", "member_threshold", "Worst member's excess", 140)
    named = _by_excess(rung).head(_MOST_NAMED).sort("time").with_row_index("number", 1)
    crowds = named.group_by((whole.x.place(pl.col("time")).diff() > _APART).fill_null(False).cum_sum().alias("crowd"))
    for _, first, last, time in (
        crowds.agg(pl.min("number"), last=pl.max("number"), time=pl.mean("time")).sort("crowd").rows()
    ):
        text = f"{first}–{last}" if last > first else str(first)
        whole = whole.labelled(text, time, whole.y.ends[1], align="center", dx=0, dy=-16, fontWeight="bold")
    judged, windows = rows["threshold"].count(), counted(len(rows), every + "s")
    found = f"{counted(len(rung), 'alarms') if len(rung) else 'no alarm'} in {windows}"
    chart = stacked(
        [whole, member],
        f"Anomalies over time: {found if judged else f'too little to judge in {windows}'}",
        "The error is the sum of squares that the model from before a window misses.",
        "An alarm rings when it, or one member's part of it, passes its threshold, or when traffic falls or stops."
        if judged
        else "No window was judged, since the warm-up outlasts the data.",
        first_of(len(named), len(rung), "alarms are numbered", "clearest"),
        legend=list({each.name: each for each in (*whole.series, *member.series)}.values()),
    )
    if len(named):
        chart.vconcat.append(_causes_listed(named, _members(result)))
    return chart


def _panel(result: Result, rows: pl.DataFrame, stripes: Series, y: str, limit: str, title: str, height: int) -> Panel:
    rows, up = rows.select("time", "period", y, limit, "cause", place=y), Axis(title, least=0)
    limits: Any = rows[limit].filter(rows[limit] > 0)
    if len(limits) and (rows[y] > _WIDE_RANGE * limits.max()).any():
        # The threshold would lie flat on a plain axis. Errors at or near 0 lie on the floor of this one.
        up = Axis([title, "(log scale)"], "log")
        rows = rows.with_columns(pl.col("place").clip(limits.min() / _WIDE_RANGE))
    return Panel.of(
        time_axis(result),
        up,
        stripes,
        Series("Threshold", rows, "time", limit, "dashes", FAINT_INK, guide=True),
        Series("Error", rows, "time", "place"),
        Series("Above the threshold", rows.filter(pl.col(y) > pl.col(limit)), "time", "place", "diamonds", VERMILION),
        height=height,
    )


def _by_excess(rung: pl.DataFrame) -> pl.DataFrame:
    excess = pl.max_horizontal(
        pl.col("error") / pl.col("threshold"), pl.col("member_excess") / pl.col("member_threshold")
    )
    return rung.sort(excess.fill_nan(1).fill_null(1), descending=True, maintain_order=True)


def _members(result: Result) -> pl.DataFrame:
    """Of each alarm, the causes first and then by share, with `who` they are."""
    rows = result["members"].sort("time", "cause", "share", descending=[False, True, True], maintain_order=True)
    who = pl.format("{} = {}", "mode", "label" if "label" in rows.columns else "member")
    return on_the_clock(result, rows.with_columns(who=who), result.summary["every"])


def _causes_listed(named: pl.DataFrame, members: pl.DataFrame) -> alt.Chart:
    leaders = members.filter(pl.col("time").is_first_distinct()).select("time", "who", "share")
    lines = []
    for row in named.join(leaders, "time", "left", maintain_order="left").iter_rows(named=True):
        most = f", most on {row['who']} ({number(row['share'], percent=True)})" if row["who"] else ""
        lines.append(f"{row['number']}. {row['period']}: {shortened(row['cause'] or 'spread widely' + most, 76)}")
    step = LINE + 3
    rows = pl.DataFrame({"text": lines, "left": 0, "top": [step * place for place in range(len(lines))]})
    listed: alt.Chart = alt.Chart(rows, width=10, height=step * len(lines)).mark_text(align="left", baseline="top")
    return listed.encode(*pixels("left", "top"), text="text:N")


@picture("causes", of=["tensor_anomalies"], part="members")
def causes(result: Result) -> Chart:
    members = _members(result)
    rung = _by_excess(on_the_clock(result, result.table, None).join(members, "time", "semi", maintain_order="left"))
    count = min(len(rung), MOST_BARS // 4)
    rows = members.join(rung.head(count), "time", "semi", maintain_order="left")
    rows = rows.filter(pl.int_range(pl.len()).over("time") < MOST_BARS // count).with_columns(
        who=pl.format("{}: {}", "period", "who"),
        verdict=pl.when("cause").then(pl.lit("Named as a cause")).otherwise(pl.lit("Not named")),
    )
    title = heading(
        "Who is behind the alarms",
        "The members whose error rose most above its usual level. Each mode splits the whole rise on its own.",
        first_of(count, len(rung), "alarms", "clearest"),
    )
    return ranked_bars(
        rows,
        "who",
        [Bars("share", "Share of the rise in error", percent=True, reach=1)],
        title,
        figures={"error": "Error", "expected": "Usual"},
        colours=Colours(None, "verdict", {"Named as a cause": VERMILION, "Not named": GREY}),
    )
