"""How an iteration settled."""

from typing import NamedTuple

import polars as pl

from plexmine.core.display import counted
from plexmine.core.result import Result
from plexmine.plots.charts.axes import Axis
from plexmine.plots.charts.curves import Panel, Series
from plexmine.plots.kinds import picture
from plexmine.plots.labels import analysis_of, in_words
from plexmine.plots.picture import Chart


class _Trace(NamedTuple):
    column: str
    axis: Axis


_ERROR = _Trace("error", Axis("Share of the sum of squares that is missed"))
_CHANGE = _Trace("change", Axis("Largest change (log scale)", "log"))
_TRACES = {
    "bagc": _Trace("lower_bound", Axis("Lower bound on the log-evidence, in nats")),
    "cesna": _Trace("objective", Axis("Penalised log-likelihood")),
    "pics": _Trace("description_length", Axis("Description length in bits")),
    "projected_correlation": _Trace("objective", Axis("Objective")),
    "kronfit": _Trace("log_likelihood", Axis("Log-likelihood")),
    "magfit": _Trace("lower_bound", Axis("Bound on the log-likelihood")),
    "parafac": _ERROR,
    "tucker": _ERROR,
    "reputation": _CHANGE,
    "netprobe": _CHANGE,
}


@picture("convergence", of=list(_TRACES), part="trace", place=30)
def convergence(result: Result) -> Chart:
    column, axis = _TRACES[analysis_of(result)]
    rows, when = result["trace"], ""
    if "period" in rows.columns:
        rows, when = rows.filter(pl.col("period") == pl.last("period")), f" in the last period, {rows['period'][-1]}"
    if axis.kind == "log" and not (rows[column] > 0).any():
        axis = Axis("Largest change", least=0)
    series = Series(in_words(column), rows.select("iteration", column), "iteration", column)
    return Panel.of(Axis("Iteration", "whole"), axis, series).titled(
        f"How {analysis_of(result)} converges",
        f"It took {counted(rows['iteration'][-1], 'iterations')}{when}.",
        None if result.summary.get("converged", True) else "It had not settled when it stopped.",
    )
