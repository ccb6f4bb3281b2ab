"""How a graph densifies, and how its diameter changes."""

import polars as pl

from plexmine.core.result import Result
from plexmine.plots.charts.axes import Axis, on_the_clock, time_axis
from plexmine.plots.charts.curves import Panel, Series, stacked
from plexmine.plots.charts.laws import exponent_in_words, fitted_line
from plexmine.plots.kinds import picture
from plexmine.plots.labels import number, options_in
from plexmine.plots.picture import Chart
from plexmine.plots.style import BLUE, FAINT_INK, GREEN, ORANGE

_VISIBLE = 0.015
"""Of the axis. A band that is thinner hides behind its line."""


@picture("densification", of=["densification"])
def densification(result: Result) -> Chart:
    fit, rows = result.summary, _snapshots(result)
    rows = rows.filter(pl.col("edges") > (pl.col("edges").shift(fill_value=0) if _is_cumulative(result) else 0))
    # fit_since leaves out the earliest.
    early = len(rows) - fit["snapshots"] if fit["exponent"] is not None else 0
    fitted, slopes = rows[early:], []
    if fit["exponent"] is not None:
        [line] = fitted_line(fit, fitted, "nodes")
        level = line.rows.with_columns(fit=pl.first("fit") * pl.col("nodes") / pl.first("nodes"))
        slopes = [line, Series("Slope 1: a steady mean degree", level, "nodes", "fit", "dots", FAINT_INK, guide=True)]
    panel = Panel.of(
        Axis("Nodes with a link", "log"),
        Axis("Edges", "log"),
        Series("Snapshots", fitted, "nodes", "edges", "points"),
        Series("Not fitted", rows[:early], "nodes", "edges", "rings", FAINT_INK),
        *slopes,
    )
    ends = rows[[0, -1]].unique("period", maintain_order=True) if _is_cumulative(result) else rows.clear()
    for each, place in zip(ends.iter_rows(named=True), ({"dy": 0}, {"dx": -12, "dy": -6}), strict=False):
        panel = panel.labelled(each["period"], each["nodes"], each["edges"], **place)
    return panel.titled(
        "How the edges grow with the nodes",
        _described(result),
        f"Edges grow as nodes to the power {exponent_in_words(fit)}."
        if slopes
        else "There is no exponent: the snapshots are too few, or their number of nodes barely changes.",
    )


@picture("growth", of=["densification"])
def growth(result: Result) -> Chart:
    rows = _snapshots(result).with_columns(edges_per_node=pl.col("edges") / pl.col("nodes"))
    shown = {"nodes": ("Nodes", BLUE), "edges": ("Edges", ORANGE), "edges_per_node": ("Edges per node", GREEN)}
    panels = [
        Panel.of(time_axis(result), Axis(name, least=0), Series(name, rows, "time", column, colour=colour), height=120)
        for column, (name, colour) in shown.items()
    ]
    return stacked(panels, "Nodes and edges over time", _described(result))


@picture("diameter", of=["diameter_over_time"])
def diameter(result: Result) -> Chart:
    rows, figures = _snapshots(result), result.summary
    effective, margin = pl.col("effective_diameter"), 1.96 * pl.col("standard_error")
    band = rows.select("time", low=effective - margin, high=effective + margin)
    widest = rows.select(margin.max()).item()
    panel = Panel.of(
        time_axis(result),
        Axis("Distance (hops)", least=0, most=1.06 * (figures["peak"] + widest)),
        Series("Effective diameter", rows, "time", "effective_diameter"),
        Series(
            "95% interval",
            band if widest > _VISIBLE * figures["peak"] else band.clear(),
            "time",
            "low",
            "band",
            top="high",
        ),
        Series("Mean distance", rows, "time", "mean_distance", "dashes", ORANGE),
    )
    peak = rows.row(rows["effective_diameter"].arg_max() or 0, named=True)
    has_peak = figures["peak"] > max(figures["first"], figures["last"])
    between = f", {number(figures['peak'])} at the peak in {peak['period']}" * has_peak
    return panel.labelled(number(figures["peak"]), peak["time"], figures["peak"], dy=-8).titled(
        "The effective diameter over time",
        _described(result),
        f"90% of the connected pairs lie within {number(figures['first'])} hops at first{between}",
        f"and {number(figures['last'])} at the end.",
        None if rows["exact"].all() else f"Estimates are within ±{number(widest)} hops, with 95% confidence.",
    )


def _snapshots(result: Result) -> pl.DataFrame:
    return on_the_clock(result, result.table, options_in(result)["every"])


def _is_cumulative(result: Result) -> bool:
    return bool(options_in(result)["cumulative"])


def _described(result: Result) -> str:
    links = "all links so far" if _is_cumulative(result) else "only its own links"
    return f"One snapshot each {options_in(result)['every']}, with {links}."
