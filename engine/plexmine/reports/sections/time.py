"""How a network grew, and what lasted."""

import math

import numpy as np
import polars as pl

from plexmine.core.display import counted
from plexmine.core.significance import STRICT_LEVEL
from plexmine.patterns.significance import log_normal_tail
from plexmine.plots.labels import number
from plexmine.reports.findings import Figure, Finding, Section, Step, Verdict
from plexmine.reports.sections.anomalies import anomalies
from plexmine.reports.sections.communities import has_communities
from plexmine.reports.study import Study
from plexmine.reports.wording import p_text, percent, rough

_LEAST_LATE_SHARE, _LEAST_LASTING_SHARE = 0.05, 0.1
_SPREAD_ROWS = 5
_YOUNG = 0.1
"""Of the final nodes. The first snapshots, with a handful of links, are nothing to measure a rise from."""


def growth(study: Study) -> Finding | None:
    every = study.period(50)
    if every is None:
        return None
    step = study.run("densification", every=every)
    table, fit = step.result.table, step.result.summary
    if table.height < 3:
        return None
    _, nodes, edges = table.row(-1)
    shown, figures = study.by_period(_spread(table), every), [Figure(step.result)]
    if fit["exponent"] is None:
        sentence = f"The links accumulate among much the same {counted(nodes, 'nodes')}, so there is no law of growth."
        return Finding("not found", sentence, "", [step], shown, figures)
    degrees = study.run("degree_distribution", edge_filter=None if _is_all_timed(study) else "time IS NOT NULL")
    _, present, so_far = table.filter(pl.col("edges") > 0).sort((pl.col("edges") - edges / 2).abs(), "time").row(0)
    expected, p_value = in_random_order(degrees, so_far / edges, nodes - present)
    law = (
        f" Links grow as the nodes to the power {number(fit['exponent'])} "
        f"(95% interval {number(fit['exponent_low'])} to {number(fit['exponent_high'])})."
    )
    evidence = (
        f"When {percent(so_far / edges)} of the links were there, so were {percent(present / nodes)} of the nodes, "
        f"against {percent(1 - expected / nodes)} if the same links had come in random order ({p_text(p_value)})."
    )
    # Links in random order densify too, so the law says something only where nodes really arrive over time.
    if p_value >= STRICT_LEVEL or nodes - present - expected < _LEAST_LATE_SHARE * nodes:
        sentence = "Nodes join about as early as links in random order would bring them, so there is no law of growth."
        verdict: Verdict = "not found" if p_value >= STRICT_LEVEL else "description"
        return Finding(verdict, sentence, evidence, [step, degrees], shown, figures, p_value)
    earlier = table.filter(pl.col("edges") > 0).head(-1)
    start = min(int((earlier["nodes"] < _YOUNG * nodes).sum()), earlier.height - 1)
    since, first_nodes, first_edges = earlier.row(start)
    if fit["exponent_low"] <= 1 or edges / nodes <= first_edges / first_nodes:
        sentence = "New nodes keep joining, but the network does not clearly get denser."
    else:
        rise = f"from {rough(first_edges / first_nodes)} in {study.period_name(since, every)} to {rough(edges / nodes)}"
        sentence = f"The network grows and gets denser: the links per node rise {rise}."
    law += " An exponent above 2 cannot last: links fill in among nodes already there." * (fit["exponent"] > 2)
    return Finding("finding", sentence, evidence + law, [step, degrees], shown, figures, p_value)


def _spread(table: pl.DataFrame) -> pl.DataFrame:
    """A few rows from the first to the last."""
    return table[np.unique(np.linspace(0, table.height - 1, _SPREAD_ROWS).round().astype(np.int64))]


def _is_all_timed(study: Study) -> bool:
    return study.graph.select("SELECT 1 FROM view_edges WHERE time IS NULL LIMIT 1").is_empty()


def in_random_order(degrees: Step, share: float, absent: int) -> tuple[float, float]:
    """How many nodes a random `share` of the links misses, and the chance that it misses at least `absent`."""
    degree, nodes = degrees.result.table.filter(pl.col("degree") > 0).select("degree", "nodes").to_numpy().T
    missed = np.power(1 - share, degree)
    expected = float(nodes @ missed)
    # The second term bounds the covariance of the two ends of each link.
    variance = float(nodes @ (missed * (1 - missed) + missed * degree * share)) + 1
    return expected, math.exp(log_normal_tail((absent - expected) / math.sqrt(variance)))


def distances(study: Study) -> Finding | None:
    every = study.period(8 if study.is_large else 16)
    if every is None:
        return None
    step = study.run("diameter_over_time", every=every, samples=128 if study.is_large else None)
    table = step.result.table.drop_nulls("effective_diameter")
    if table.height < 3:
        return None
    peak = table.sort("effective_diameter", descending=True, maintain_order=True).row(0, named=True)
    first, last = table.row(0, named=True), table.row(-1, named=True)
    earlier = first if peak["time"] == last["time"] else peak
    before, after = (rough(each["effective_diameter"]) for each in (earlier, last))
    when = study.period_name(earlier["time"], every)
    change = f"against {before} {'at the peak ' * (earlier is peak)}in {when}" if before != after else f"as in {when}"
    error = max(each["standard_error"] or 0 for each in (earlier, last))
    return Finding(
        "description",
        f"In the end, nine in ten connected pairs are within {after} steps, {change}.",
        (f"The standard errors are at most {rough(error, 1)} steps. " if error else "Both figures are exact. ")
        + "Distances also shrink when links are added at random.",
        [step],
        study.by_period(_spread(table.select("time", "nodes", "effective_diameter", "standard_error", "exact")), every),
        [Figure(step.result)],
    )


def lasting_communities(study: Study) -> Finding | None:
    every = study.period(8)
    # Where each node makes its links once, as a paper does, one period's links say nothing of the next one's.
    if every is None or study.graph.contents.has_node_times or study.graph.scope.slicing or study.is_large:
        return None
    if not has_communities(study):
        return None
    step = study.run("track_communities", every=every, min_size=5, **study.positive)
    summary = step.result.summary
    if summary["periods"] < 3 or not summary["communities"]:
        return None
    lives = step.result["sizes"].group_by("community").agg(periods=pl.len(), largest_size=pl.col("size").max())
    lives = lives.sort("periods", "largest_size", "community", descending=[True, True, False])
    lasting = lives.filter(pl.col("periods") > 1)
    sentence = f"Divided {every} by {every}, the network has {counted(lives.height, 'communities')}, of which "
    if lasting.is_empty():
        sentence += "none comes back."
    else:
        sentence += (
            f"{lasting.height:,} {'comes' if lasting.height == 1 else 'come'} back. The most lasting is there in "
            f"{lasting['periods'][0]} of {summary['periods']} {every}s."
        )
    evidence = "A community comes back where it and a later one have at least 30% of their members in common."
    # Where hardly any lasts, the flows are a tangle that shows nothing.
    figures = [Figure(step.result)] * (lasting.height >= _LEAST_LASTING_SHARE * lives.height)
    table = None if lasting.is_empty() else lasting
    return Finding("description", sentence, evidence, [step], table, figures, notes=study.positive_notes)


SECTION = Section(
    "time",
    "Change over time",
    {
        "the growth": growth,
        "the distances over time": distances,
        "the communities over time": lasting_communities,
        "the anomalies": anomalies,
    },
)
