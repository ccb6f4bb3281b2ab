"""How a method came to its communities: the levels, rounds or settings that it chose from."""

from typing import NamedTuple

import polars as pl

from plexmine.core.result import Result
from plexmine.plots.charts.axes import Axis
from plexmine.plots.charts.curves import Panel, Series
from plexmine.plots.kinds import picture
from plexmine.plots.labels import analysis_of, number
from plexmine.plots.picture import Chart
from plexmine.plots.style import VERMILION


class _Curve(NamedTuple):
    title: str
    x: str
    across: str
    y: str
    up: str
    chosen: str
    """The summary's entry that holds the result's value of x."""


_LEVELS = _Curve("Modularity at each level", "communities", "Communities", "modularity", "Modularity", "communities")
_ROUNDS = _Curve("Modularity after each round of votes", "round", "Round", "modularity", "Modularity", "round")
_OUTCOMES = {
    "communities": "The number of communities chosen is {}.",
    "round": "The result is that of round {}.",
    "threshold": "The threshold chosen is {}.",
}
# By the part that is drawn, which is also the name of the kind.
_CURVES = {
    "levels": dict.fromkeys(["girvan_newman", "leiden", "louvain", "walktrap"], _LEVELS),
    "rounds": dict.fromkeys(["licod", "mux_licod"], _ROUNDS),
    "thresholds": {
        "attribute_weights": _Curve(
            "Modularity at each threshold",
            *("threshold", "Similarity below which links are cut"),
            *("weighted_modularity", "Modularity, with links weighted by similarity", "threshold"),
        )
    },
    "held_out": {
        "cesna": _Curve(
            "How well each number of communities predicts held-out data",
            *("communities", "Communities", "log_likelihood", "Log-likelihood", "fitted"),
        )
    },
}


def chosen_on_curve(rows: pl.DataFrame, x: str, across: str, y: str, up: str, chosen: float | None) -> Panel:
    """A line, with a mark on the row whose x is `chosen`."""
    rows, is_whole = rows.sort(x, maintain_order=True), rows.schema[x].is_integer()
    is_wide = x in ("communities", "groups") and rows[x][-1] > 60
    mark = rows.filter(pl.col(x) == chosen).drop_nulls(y).tail(1) if chosen is not None else rows.clear()
    return Panel.of(
        Axis(across + " (log scale)" * is_wide, "log" if is_wide else "whole" if is_whole else "plain"),
        Axis(up),
        Series("Tried", rows, x, y),
        Series("The result", mark, x, y, "diamonds", VERMILION),
    )


def _offer(part: str) -> None:
    @picture(part, of=_CURVES[part], part=part, place=16)
    def draw(result: Result) -> Chart:
        title, x, across, y, up, entry = _CURVES[part][analysis_of(result)]
        chosen = result.summary.get(entry)
        sentence = None if chosen is None else _OUTCOMES[x].format(number(chosen))
        return chosen_on_curve(result[part], x, across, y, up, chosen).titled(title, sentence)


for _part in _CURVES:
    _offer(_part)
