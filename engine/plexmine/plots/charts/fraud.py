"""NetProbe's beliefs, and the nodes that it flags."""

import math

import altair as alt
import polars as pl

from plexmine.core.result import Result
from plexmine.plots.charts.axes import pixels
from plexmine.plots.charts.bars import MOST_BARS, Bars, ranked_bars
from plexmine.plots.charts.curves import area
from plexmine.plots.kinds import picture
from plexmine.plots.labels import Colours, first_of, heading, node_names, tooltips
from plexmine.plots.picture import Chart
from plexmine.plots.style import BLUE, GREY, VERMILION

_CELLS = 20
_STATES = {"fraud": VERMILION, "accomplice": BLUE, "honest": GREY}
_SIDE = 440
_RISE = _SIDE * math.sqrt(3) / 2


@picture("beliefs", of=["netprobe"])
def beliefs(result: Result) -> Chart:
    cell = [(pl.col(name) * _CELLS).round().alias(f"{name} cell") for name in ("fraud", "accomplice")]
    dots = result.table.group_by("state", *cell, maintain_order=True).agg(
        pl.mean(*_STATES), pl.first("node"), nodes=pl.len()
    )
    dots = dots.with_columns(such_as=pl.Series(node_names(result.graph, dots["node"])))
    texts, tips = tooltips(dots, ["state", "nodes", *_STATES, "such_as"])
    counts = dict(result.table["state"].value_counts().rows())
    names = {state: f"{state} ({counts.get(state, 0):,})" for state in _STATES}
    data = dots.select(*texts, "nodes", pl.col("state").replace_strict(names), **_in_triangle("fraud", "accomplice"))
    colours = Colours("Verdict", "state", {names[state]: colour for state, colour in _STATES.items()})
    is_flagged, shown = dots["state"] != "honest", [*pixels("x", "y"), colours.encoding(symbolOpacity=1)]
    honest = alt.Chart(data.filter(~is_flagged), description="Honest").mark_circle(opacity=0.8)
    # These are few, and would vanish if their number set their size.
    marked = alt.Chart(data.filter(is_flagged), description="Flagged").mark_circle(size=70, opacity=1, stroke="white")
    marks = [
        honest.encode(*shown, area(data["nodes"], "Honest nodes"), tooltip=tips),
        marked.encode(*shown, tooltip=tips),
    ]
    title = heading(
        "What belief propagation makes of each node",
        "The nearer a corner, the stronger that belief. Nearby nodes share a dot. Beliefs lean to accomplice without",
        "evidence, so only a ring or a record flags a node. A flag is a lead, not proof.",
    )
    return alt.LayerChart(layer=[*_triangle(), *marks], title=title, width=_SIDE, height=_RISE)


def _in_triangle(fraud: str, accomplice: str, suffix: str = "") -> dict[str, pl.Expr]:
    """Honest is the left corner, accomplice the right one and fraud the top."""
    across = (pl.col(accomplice) + pl.col(fraud) / 2) * _SIDE
    return {f"x{suffix}": across, f"y{suffix}": (1 - pl.col(fraud)) * _RISE}


def _triangle() -> list[alt.Chart]:
    ends = [
        (*line, GREY if share == 0 else "#ECECEC")
        for share in (0.75, 0.5, 0.25, 0.0)
        for line in ((share, 0, share, 1 - share), (0, share, 1 - share, share), (0, 1 - share, 1 - share, 0))
    ]
    lines = pl.DataFrame(ends, dict.fromkeys("abcd", pl.Float64) | {"colour": pl.String}, orient="row")
    grid = alt.Chart(lines.select("colour", **_in_triangle("a", "b"), **_in_triangle("c", "d", "2"))).mark_rule()
    corners = {
        "text": ["Fraud", "Accomplice", "Honest"],
        "x": [_SIDE // 2, _SIDE, 0],
        "y": [-18.0, _RISE + 22, _RISE + 22],
    }
    return [
        grid.encode(*pixels("x", "y"), alt.Stroke("colour:N", scale=None), x2="x2:Q", y2="y2:Q"),
        alt.Chart(pl.DataFrame(corners)).mark_text(fontSize=13).encode(*pixels("x", "y"), text="text:N"),
    ]


@picture("suspects", of=["netprobe"], when=lambda result: bool((result.table["state"] != "honest").any()))
def suspects(result: Result) -> Chart:
    flagged = result.table.filter(pl.col("state") != "honest")
    rows = flagged.head(MOST_BARS)
    rows = rows.with_columns(node=pl.Series(node_names(result.graph, rows["node"])))
    rows = rows.with_columns(belief=pl.when(pl.col("state") == "fraud").then("fraud").otherwise("accomplice"))
    title = heading(
        "The flagged nodes",
        first_of(len(rows), len(flagged), "flagged nodes"),
        "Its place in a ring flags a node even if the belief is weak. A flag is a lead, not proof.",
    )
    return ranked_bars(
        rows,
        "node",
        [Bars("belief", "Belief in the verdict", percent=True, reach=1)],
        title,
        figures={"core": "Ring"},
        colours=Colours("Verdict", "state", dict(list(_STATES.items())[:2])),
        tooltip=list(_STATES),
    )
