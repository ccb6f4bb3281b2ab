"""A stream of windows: how well the model fits each, and which concepts lead in it."""

import math

import altair as alt
import polars as pl

from plexmine.core.display import counted
from plexmine.core.result import Result
from plexmine.plots.charts.axes import Axis, on_the_clock, time_axis
from plexmine.plots.charts.concepts import untimed_modes
from plexmine.plots.charts.curves import Panel, Series, stacked
from plexmine.plots.charts.thinning import FEW
from plexmine.plots.kinds import picture
from plexmine.plots.labels import analysis_of, first_of, options_in, shortened
from plexmine.plots.picture import Chart
from plexmine.plots.style import COLOURS, FAINT_INK, GREY

_STREAMS = ("dta", "sta", "wta")
_MOST_LEADERS, _STRETCHES = 14, 80


@picture("error", of=_STREAMS)
def stream_error(result: Result) -> Chart:
    every, time = result.summary["every"], time_axis(result)
    rows = on_the_clock(result, result.table, every)
    missed, sizes = Series("Error", rows, "time", "error"), Series("Cells", rows, "time", "cells", "bars", FAINT_INK)
    errors = [missed]
    if len(rows) > FEW:  # a line through them all would be a blot
        stride = math.ceil(len(rows) / _STRETCHES)
        means = rows.group_by(pl.int_range(pl.len()) // stride, maintain_order=True).agg(pl.mean("time", "error"))
        mean = Series(f"Mean of {counted(stride, every + 's')}", means, "time", "error", guide=True)
        errors = [Series("Error", rows, "time", "error", "points", GREY), mean]
    panels = [
        Panel.of(time, Axis("Sum of squares missed", "share", 0, 1), *errors, height=210),
        Panel.of(time, Axis("Cells", "whole", least=0), sizes, height=80),
    ]
    ranks = []
    if options_in(result)["energy"]:
        for place, (mode, colour) in enumerate(zip(untimed_modes(result), COLOURS[1:], strict=False)):
            own = rows.select("time", "period", rank=pl.col("ranks").list.get(place))
            ranks.append(
                Series(shortened(f"Rank of {mode}", 36), own, "time", "rank", "dashes" if place % 2 else "line", colour)
            )
        panels.append(Panel.of(time, Axis("Rank", "whole", least=0), *ranks, height=80))
    return stacked(
        panels,
        f"How well the model of {analysis_of(result)} fits each {every}",
        "The error is measured once the model has learnt from the window. Cells are the window's distinct entries.",
        legend=[*errors, *ranks] if len(errors + ranks) > 1 else (),
    )


@picture("concepts", of=_STREAMS, part="concepts")
def stream_concepts(result: Result) -> Chart:
    found, modes = result["concepts"], untimed_modes(result)
    leaders = pl.DataFrame({str(place): each.list.first() for place, each in enumerate(found.get_columns()[3:])})
    rows = found.select("time", activation=pl.col("activation").abs()).with_columns(
        leaders=leaders.select(pl.concat_str(pl.all(), separator=" · ", ignore_nulls=True)).to_series()
    )
    totals = rows.group_by("leaders", maintain_order=True).agg(pl.sum("activation"), pl.min("time"))
    shown = totals.sort("activation", descending=True, maintain_order=True).head(_MOST_LEADERS)
    shown = shown.sort("time", maintain_order=True).select("leaders", place=-pl.int_range(pl.len()))
    rows = on_the_clock(result, rows.join(shown, "leaders", maintain_order="left"), result.summary["every"])
    time = time_axis(result).around(on_the_clock(result, result.table, None)["time"])
    rows = rows.sort("activation", descending=True, maintain_order=True)
    strongest = rows.filter(pl.struct("place", (time.place(pl.col("time")) * 120).floor()).is_first_distinct())
    panel = Panel.of(time, Axis(None, "hidden", 0.5 - len(shown), 0.5), width=480, height=26 * len(shown) + 16)
    names = alt.Chart(shown.with_columns(leaders=pl.Series(shortened(each, 40) for each in shown["leaders"])))
    height = panel.at("time", "place")["y"]
    return panel.titled(
        "Which concepts lead over time",
        f"A concept is named by its heaviest {' · '.join(modes)}.",
        first_of(len(shown), len(totals), "names", "most active"),
        "Where dots would cover each other, the largest is drawn." if len(strongest) < len(rows) else None,
        more=[
            names.mark_rule(color="#ECECEC").encode(y=height),
            names.mark_text(align="right", x=-8).encode(y=height, text="leaders:N"),
            panel.bubbles(strongest, "time", "place", "activation", "Activation"),
        ],
    )
