"""How the number of edges grows with the number of nodes."""

from datetime import date

import numpy as np
import polars as pl

from plexmine.core.graph import Graph
from plexmine.core.narrowing import read_instant
from plexmine.core.notes import note
from plexmine.core.periods import Period
from plexmine.core.registry import analysis, distributed
from plexmine.core.result import Result
from plexmine.errors import PlexmineError
from plexmine.evolution.slopes import NO_FIT, log_log_fit
from plexmine.evolution.snapshots import snapshot_periods

_LEAST_GROWTH = 1.2


@analysis
@distributed()
def densification(
    graph: Graph,
    *,
    every: Period = "month",
    cumulative: bool = True,
    directed: bool = True,
    fit_since: str | int | date | None = None,
) -> Result:
    """Nodes and edges over time, and the exponent with which the edges outgrow the nodes.

    Rows `time, nodes, edges`, one for each period from the first link to the last. `time` is the period's start in UTC,
    and the counts are those at its end: the distinct linked pairs, and the nodes that have a link.

    The summary fits edges ≈ `factor` · nodes^`exponent` (Leskovec, Kleinberg and Faloutsos 2005), with a 95% interval
    and `r_squared`. At 1 the mean degree stays the same, and at 2 the density does. There is no exponent if the number
    of nodes barely changes.

    Args:
        every: The length of a period. Days begin in the file's time zone.
        cumulative: Count all links so far. Otherwise each period is a graph of the edges that are alive in it.
        directed: Whether two opposite arcs are two edges.
        fit_since: Fit only the snapshots taken after this time. They keep the earlier edges, which the view's `since`
            would drop. The stored macro lacks this option.
    """
    periods = snapshot_periods(graph, "densification", every, cumulative=cumulative)
    fitted = pl.col("edges") > (pl.col("edges").shift(fill_value=0) if cumulative else 0)
    if fit_since is not None:
        later = periods["until"] > read_instant(graph, fit_since, "fit_since")
        if not later.any():
            raise PlexmineError(f"fit_since lies after the last period, {periods['period'][-1]}. Give an earlier time.")
        fitted &= pl.lit(later)
    if graph.directed and not directed:
        note("Direction was ignored.")
    table = graph.query("evolution/densification", every=every, cumulative=cumulative, directed=directed)
    points = table.filter(fitted)
    return Result(table, summary=_growth_law(points) | {"snapshots": points.height})


def _growth_law(points: pl.DataFrame) -> dict[str, float | None]:
    nodes = np.sort(points["nodes"].to_numpy())
    if len(nodes) < 3:
        note(f"There is no exponent: a fit takes three different snapshots, not {len(nodes)}. Try a shorter period.")
        return dict(NO_FIT)
    # Not from the smallest: one short first period must not decide the slope alone.
    if nodes[-1] < _LEAST_GROWTH * nodes[1]:
        note(
            f"There is no exponent: the number of nodes barely grows, from {nodes[1]:,} in the second smallest "
            f"snapshot to {nodes[-1]:,} in the largest. A slope would only show links filling in among the same nodes."
        )
        return dict(NO_FIT)
    return log_log_fit(points["nodes"], points["edges"])
