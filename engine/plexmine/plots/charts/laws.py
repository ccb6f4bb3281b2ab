"""The laws of a static graph: degrees, eigenvalues, network values and hops."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from plexmine.core.display import counted
from plexmine.core.result import Result
from plexmine.errors import PlexmineError
from plexmine.plots.charts.axes import Axis
from plexmine.plots.charts.curves import Panel, Series
from plexmine.plots.kinds import picture
from plexmine.plots.labels import in_words, node_names, number, options_in, scale_names
from plexmine.plots.picture import Chart
from plexmine.plots.style import GREEN, ORANGE, PINK, VERMILION

# Below this share of the largest, a network value is 0 but for rounding.
_NEGLIGIBLE = 1e-7
_RIVALS = {
    "power_law_with_cutoff": ("With a cut-off", ORANGE),
    "lognormal": ("Lognormal", GREEN),
    "exponential": ("Exponential", PINK),
}


def fitted_line(fit: Mapping[str, Any], rows: pl.DataFrame, x: str) -> list[Series]:
    """The line of a summary from `log_log_fit` along these rows, if there is one."""
    if fit["exponent"] is None:
        return []
    ends = rows[x].cast(pl.Float64).sort()[[0, -1]]
    line = pl.DataFrame({x: ends, "fit": fit["factor"] * ends.to_numpy() ** fit["exponent"]})
    return [Series(f"Fit: slope {number(fit['exponent'])}", line, x, "fit", "line", VERMILION, guide=True)]


def exponent_in_words(fit: Mapping[str, Any]) -> str:
    interval = f"95% interval {number(fit['exponent_low'])} to {number(fit['exponent_high'])}"
    explained = "" if fit.get("r_squared") is None else f"; R² = {fit['r_squared']:.3f}"
    return f"{number(fit['exponent'])} ({interval}{explained})"


def visible_values(values: pl.DataFrame) -> pl.DataFrame:
    return values.filter(pl.col("network_value") > _NEGLIGIBLE * pl.max("network_value"))


@picture("degrees", of=["degree_distribution"])
def degrees(result: Result) -> Chart:
    up = Axis("Share of nodes with at least this degree", "log")
    return _degrees(result, "share_at_least", up, "How many nodes reach each {}")


@picture("counts", of=["degree_distribution"])
def degree_counts(result: Result) -> Chart:
    return _degrees(result, "nodes", Axis("Nodes with this degree", "log"), "How many nodes have each {}")


def _degrees(result: Result, column: str, up: Axis, title: str) -> Chart:
    table, name = result.table, _degree_name(result)
    if not result.summary["largest_degree"]:
        raise PlexmineError("There is no distribution to draw, since no node has a link. Widen the view.")
    total, lone = int(table["nodes"].sum()), int(table.filter(degree=0)["nodes"].sum())
    panel = Panel.of(Axis(in_words(name), "log"), up, Series("Nodes", table, "degree", column, "points"))
    return panel.titled(
        title.format(name),
        f"{counted(total, 'nodes')}, with a mean of {number(result.summary['mean_degree'])}",
        f"and a maximum of {result.summary['largest_degree']:,}. Both axes are logarithmic"
        + (f", which leaves out {counted(lone, 'nodes')} of {name} 0." if lone else "."),
    )


def _degree_name(result: Result) -> str:
    return {"in": "in-degree", "out": "out-degree"}.get(options_in(result).get("mode", ""), "degree")


@picture("fit", of=["power_law"])
def power_law_fit(result: Result) -> Chart:
    fit, rows, target = result.summary, result["distribution"], options_in(result).get("target")
    target = target.get("analysis") if isinstance(target, Mapping) else target
    name = _degree_name(result) if target is None else target if isinstance(target, str) else "value"
    tail = rows.filter(pl.col("value") >= fit["minimum"])
    law = f"Power law: exponent {number(fit['exponent'])}"
    panel = Panel.of(
        Axis(in_words(name) if target is None else scale_names([name], 60)[0], "log"),
        Axis("Share of nodes with at least this value", "log"),
        Series("Nodes", rows.select("value", "nodes", "share_at_least"), "value", "share_at_least", "points"),
        Series(law, tail, "value", "power_law", "line", VERMILION, guide=True, clipped=True),
        *(
            Series(each, tail, "value", model, "dashes", colour, guide=True, clipped=True)
            for model, (each, colour) in _RIVALS.items()
        ),
    )
    # The fit's p-value is only one of the verdict's grounds, and alone it would often seem to contradict it.
    reasons = [note.partition(": ")[2] for note in result.notes if note.startswith(f"{fit['verdict'].capitalize()}: ")]
    return panel.titled(
        f"The distribution of {name}: {fit['verdict']}",
        *(reason[0].upper() + reason[1:] for reason in reasons),
        f"Fitted to the {fit['tail_size']:,} of {fit['size']:,} nodes from {number(fit['minimum'])} on.",
        f"The exponent is {exponent_in_words(fit)}.",
    )


@picture("scree", of=["scree"])
def scree(result: Result) -> Chart:
    is_directed = options_in(result).get("directed") and result.graph is not None and result.graph.directed
    name, fit = "singular value" if is_directed else "eigenvalue", result.summary
    positive = result.table.filter(pl.col("eigenvalue") > 0)
    points = Series(in_words(name), result.table, "rank", "eigenvalue", "points")
    title = f"The largest {name}s of the adjacency matrix"
    if fit["exponent"] is None:
        panel = Panel.of(Axis("Rank", "whole"), Axis(in_words(name)), points)
        return panel.titled(title, "Too few are above 0 to fit a law.")
    panel = Panel.of(Axis("Rank", "log"), Axis(in_words(name), "log"), points, *fitted_line(fit, positive, "rank"))
    rest = len(result) - len(positive)
    return panel.titled(
        title,
        f"On logarithmic axes, their slope is {exponent_in_words(fit)}.",
        f"Another {rest:,} at or below 0 cannot be shown." if rest else None,
    )


@picture("network_values", of=["network_values"])
def network_values(result: Result) -> Chart:
    rows, fit = visible_values(result.table), result.summary
    fitted = result.table.head(options_in(result)["k"]).filter(pl.col("network_value") > 0)
    panel = Panel.of(
        Axis("Rank", "log"),
        Axis("Network value", "log"),
        Series("Nodes", rows, "rank", "network_value", "points"),
        *fitted_line(fit, fitted, "rank"),
    )
    rest = len(result) - len(rows)
    [first] = node_names(result.graph, rows["node"].head(1))
    return panel.titled(
        "The entries of the leading eigenvector, by rank",
        f"The highest is that of node {first}.",
        None if fit["exponent"] is None else f"The first {len(fitted):,} have a slope of {exponent_in_words(fit)}.",
        f"The logarithmic axes leave out {counted(rest, 'nodes')} at or near 0." if rest else None,
    )


@picture("hops", of=["hop_plot"])
def hops(result: Result) -> Chart:
    pairs = Series("Pairs", result.table, "hops", "pairs")
    return _hops(result, "How many pairs of nodes lie within each distance", Axis("Pairs within reach", "log"), pairs)


@picture("distances", of=["hop_plot"])
def distances(result: Result) -> Chart:
    rows = result.table.select("hops", share=np.diff(result.table["share"], prepend=0))
    up = Axis("Share of the connected pairs", "share", least=0)
    return _hops(result, "How far apart the pairs of nodes are", up, Series("Pairs", rows, "hops", "share", "bars"))


def _hops(result: Result, title: str, up: Axis, pairs: Series) -> Chart:
    figures = result.summary
    effective = pl.DataFrame({"hops": [figures["effective_diameter"]]})
    mark = Series(f"Effective diameter: {number(effective.item())}", effective, "hops", None, "rules", VERMILION)
    return Panel.of(Axis("Distance (hops)", "whole"), up, pairs, mark).titled(
        title,
        f"90% of the connected pairs lie within {number(effective.item())} hops.",
        f"The mean distance is {number(figures['mean_distance'])}, and the longest",
        f"{figures['diameter']:,}." if figures["exact"] else f"seen {figures['diameter']:,}. These are estimates.",
    )
