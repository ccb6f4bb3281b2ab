"""The course of an epidemic, its threshold, and what vaccinating or seeding achieves."""

from dataclasses import replace
from typing import Any

import altair as alt
import numpy as np
import polars as pl

from plexmine.core.display import counted
from plexmine.core.result import Result
from plexmine.errors import PlexmineError
from plexmine.plots.charts.axes import Axis
from plexmine.plots.charts.curves import Panel, Series
from plexmine.plots.kinds import picture
from plexmine.plots.labels import LETTER, node_names, number, options_in, shortened
from plexmine.plots.picture import Chart
from plexmine.plots.style import BLUE, ORANGE, VERMILION

_MOST_NAMED = 30


@picture("course", of=["simulate_sis"])
def course(result: Result) -> Chart:
    rows, figures = result.table, result.summary
    panel = Panel.of(
        Axis("Step", "whole"),
        Axis("Infected nodes", least=0),
        Series("90% of the runs", rows, "step", "low", "band", top="high"),
        Series("Mean of the runs", rows, "step", "infected"),
        Series("Mean-field prediction", rows, "step", "mean_field", "dashes", VERMILION, guide=True),
    )
    ending = (
        f"At the end {number(figures['final_share'], percent=True)} of the nodes are infected on average, and the virus"
        f" lives in {number(figures['alive'], percent=True)} of the runs."
    )
    return panel.titled("The course of the epidemic", _virus(result), ending if figures["alive"] else "All die out.")


@picture("survival", of=["simulate_sis"])
def survival(result: Result) -> Chart:
    alive = Series("Alive", result.table.select("step", "alive"), "step", "alive")
    panel = Panel.of(Axis("Step", "whole"), Axis("Runs in which the virus lives", "share", 0, 1), alive)
    return panel.titled("How long the epidemic lasts", _virus(result))


def _virus(result: Result) -> str:
    figures, options = result.summary, options_in(result)
    strength = figures["relative_strength"]
    return (
        f"{counted(options['runs'], 'runs')} with a chance of {number(figures['infection'])} to infect and"
        f" {number(options['recovery'])} to recover"
        + (f": {number(strength)} times the threshold." if strength else ".")
    )


@picture("threshold", of=["epidemic_threshold"])
def threshold(result: Result) -> Chart:
    limit = result.summary["threshold"]
    if limit is None:
        raise PlexmineError("There is no threshold to draw: without a cycle, every epidemic dies out.")
    top, recovery = min(1.0, 1.25 * limit), np.unique([0, min(1, 1 / limit), 1])
    rows = pl.DataFrame({"recovery": recovery, "infection": np.minimum(limit * recovery, top), "least": 0, "most": top})
    panel = Panel.of(
        Axis("Chance that a node recovers in a step"),
        Axis("Chance that a link infects in a step", least=0),
        Series("May become endemic", rows, "recovery", "infection", "band", ORANGE, top="most"),
        Series("Dies out", rows, "recovery", "least", "band", BLUE, top="infection"),
        Series("Threshold", rows.select("recovery", "infection")[:2], "recovery", "infection", colour=VERMILION),
    )
    return panel.titled(
        "Which viruses die out on this network",
        f"A virus dies out if its chance to infect is below {number(limit)} times the chance to recover.",
        f"That is 1 over the largest eigenvalue, {number(result.summary['eigenvalue'])}.",
    )


@picture("eigenvalue", of=["immunize"])
def immunized(result: Result) -> Chart:
    before, after = (result.summary[f"eigenvalue_{when}"] for when in ("before", "after"))
    rows = _chosen(result, eigenvalue=before, threshold=result.summary["threshold_before"])
    panel = Panel.of(
        Axis("Nodes removed", "whole"),
        Axis("Largest eigenvalue", least=0),
        Series("Eigenvalue", rows, "rank", "eigenvalue"),
    )
    return _with_names(
        panel,
        rows,
        "How removing nodes lowers the largest eigenvalue",
        f"Without {counted(len(result), 'nodes')} it falls from {number(before)} to {number(after)},",
        f"so a virus must be {number(before / after)} times as strong to survive."
        if after
        else "so no virus survives.",
    )


@picture("reach", of=["best_spreaders"])
def reach(result: Result) -> Chart:
    figures = result.summary
    rows = _chosen(result, gain=0.0, reach=0.0, standard_error=0.0)
    panel = Panel.of(
        Axis("Seeds", "whole"),
        Axis("Nodes reached, on average", least=0),
        Series("Added by this seed", rows[1:], "rank", "gain", "bars", ORANGE),
        Series("Reached by it and those before", rows, "rank", "reach"),
    )
    return _with_names(
        panel,
        rows,
        "How far a message spreads from the best seeds",
        f"With {counted(len(result), 'seeds')} it reaches {number(figures['reach'])} nodes",
        f"(±{number(1.96 * rows['standard_error'][-1])} with 95% confidence), which is",
        f"{number(figures['share'], percent=True)} of all and at least",
        f"{number(figures['guarantee'], percent=True)} of the best possible.",
    )


def _chosen(result: Result, **start: float | None) -> pl.DataFrame:
    """The rows with the nodes' names, after one for no node at all."""
    rows = result.table.with_columns(node=pl.Series(node_names(result.graph, result.table["node"])))
    return pl.concat([pl.DataFrame([{"node": "none", "rank": 0, **start}], rows.schema), rows])


def _with_names(panel: Panel, rows: pl.DataFrame, title: str, *sentences: str) -> Chart:
    """The axis names the nodes, if they are few."""
    if len(rows) > _MOST_NAMED + 1:
        return panel.titled(title, *sentences)
    named = rows.select("rank", name=pl.Series(shortened(name, 24) for name in rows["node"]))
    longest = LETTER * max(map(len, named["name"]))
    is_slanted = longest + 8 > panel.width / len(rows)
    across = replace(panel.x, title=f"{panel.x.title}, one after another", room=24 + 0.7 * longest * is_slanted)
    panel = replace(panel, x=across)
    slant: dict[str, Any] = {"angle": 315, "align": "right"} if is_slanted else {}
    names = alt.Chart(named).mark_text(y=panel.height + 10, **slant)
    return panel.titled(title, *sentences, more=[names.encode(text="name:N", **panel.at("rank"))])
