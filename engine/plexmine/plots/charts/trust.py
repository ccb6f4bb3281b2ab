"""The trust in raters, and the ratings that follow from it."""

import polars as pl

from plexmine.core.result import Result
from plexmine.plots.charts.axes import Axis, on_the_clock, time_axis, with_gaps
from plexmine.plots.charts.curves import Panel, Series
from plexmine.plots.charts.histogram import histogram
from plexmine.plots.kinds import picture
from plexmine.plots.labels import first_of, node_names, number, scale_names
from plexmine.plots.picture import Chart
from plexmine.plots.style import COLOURS, FAINT_INK

_CELLS = 40
_MOST_FOLLOWED = 6


def _latest(rows: pl.DataFrame) -> tuple[pl.DataFrame, str]:
    """The rows of the last period, if there are periods, and the words for that."""
    if "period" not in rows.columns:
        return rows, ""
    return rows.filter(pl.col("period") == pl.last("period")), f" at the end of {rows['period'][-1]}"


@picture("trust", of=["reputation"])
def trust(result: Result) -> Chart:
    raters, when = _latest(result["raters"])
    doubted = raters.filter(pl.col("trust") < 0.5)
    share = int(doubted["votes"].sum()) / int(raters["votes"].sum())
    return histogram(
        raters["trust"],
        "Trust: the weight of a rater's votes",
        "raters",
        f"How far the raters are trusted{when}",
        f"The {len(doubted):,} that count for less than half cast {number(share, percent=True)} of the votes, and the"
        f" least trusted is {node_names(result.graph, doubted['node'].head(1))[0]}."
        if len(doubted)
        else None,
        ends=(0, 1),
    )


@picture("ratings", of=["reputation"])
def ratings(result: Result) -> Chart:
    rows, when = _latest(result.table)
    scale = Axis(None).around(pl.concat([rows["rating"], rows["mean"]]))
    cell = [(scale.place(pl.col(name)) * _CELLS).round().alias(f"{name} cell") for name in ("mean", "rating")]
    dots = rows.group_by(cell, maintain_order=True).agg(pl.mean("mean", "rating"), pl.first("node"), nodes=pl.len())
    dots = dots.select("mean", "rating", "nodes", such_as=pl.Series(node_names(result.graph, dots["node"])))
    equal = pl.DataFrame({"mean": scale.ends, "rating": scale.ends})
    panel = Panel.of(
        Axis("Plain mean of the votes"),
        Axis("Rating: the mean weighted by trust"),
        Series("Equal", equal, "mean", "rating", "dashes", FAINT_INK, guide=True),
        width=420,
        height=420,
    )
    moved = rows.sort((pl.col("rating") - pl.col("mean")).abs(), descending=True, maintain_order=True).row(
        0, named=True
    )
    [name] = node_names(result.graph, [moved["node"]])
    change = f"from {number(moved['mean'])} to {number(moved['rating'])}"
    return panel.titled(
        f"How trust moves the ratings{when}",
        "Above the line, trusted raters think better of a node than the others do. Nearby nodes share a dot.",
        f"The rating of {name} moves most, {change}." if moved["mean"] != moved["rating"] else None,
        more=[panel.bubbles(dots, "mean", "rating", "nodes", "Rated nodes")],
    )


@picture("history", of=["reputation"], when=lambda result: "period" in result.table.columns, place=-1)
def history(result: Result) -> Chart:
    table = result.table
    most_votes = table.group_by("node").agg(pl.max("votes")).sort("votes", "node", descending=[True, False])
    followed = most_votes["node"].head(_MOST_FOLLOWED)
    periods = table.select("period", "since").unique().sort("since")
    series = []
    for node, name, colour in zip(followed, scale_names(node_names(result.graph, followed), 30), COLOURS, strict=False):
        own = periods.join(table.filter(node=node).drop("since"), "period", "left", maintain_order="left")
        rows = on_the_clock(result, own, None, "since").with_columns(own["period"], node=pl.lit(name))
        series.append(Series(name, with_gaps(rows), "time", "rating", colour=colour))
    scale = f"Rating, from {number(result.summary['lowest_vote'])} to {number(result.summary['highest_vote'])}"
    return Panel.of(time_axis(result, "Start of the period"), Axis(scale), *series).titled(
        "Ratings over time",
        "Each rating is the one at the end of its period.",
        first_of(len(followed), len(most_votes), "nodes by number of votes", "top"),
    )
