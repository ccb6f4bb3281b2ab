"""The periods in which a network broke its pattern."""

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats
from plexmine.core.display import counted
from plexmine.core.periods import Period
from plexmine.reports.findings import Figure, Finding, Verdict
from plexmine.reports.study import Study
from plexmine.reports.wording import quoted, rough

_SILENCE = "no edges"
_CLEAR_ALARM, _MOST_ALARMING = 2, 0.1
# The model learns from the first 24 periods that have edges.
_FEWEST_WINDOWS = 36
# With so many edges in a usual period, chance leaves none empty.
_BUSY = 20
_MANY_LINKS = 300_000


def anomalies(study: Study) -> Finding | None:
    if study.graph.contents.has_node_times or study.graph.scope.slicing:
        return None
    for every in map(study.period, (200, 1000)):
        if every and len(edges := _edges_by_period(study, every)) >= _FEWEST_WINDOWS:
            return _watched(study, every, edges)
    return None


def _edges_by_period(study: Study, every: Period) -> Floats:
    query = f"SELECT count(*) FROM view_edges WHERE time IS NOT NULL GROUP BY date_trunc('{every}', time)"
    return study.graph.select(query).to_series().to_numpy().astype(np.float64)


def _watched(study: Study, every: Period, edges: Floats) -> Finding | None:
    is_busy = bool(np.median(edges) >= _BUSY)
    model = {"method": "sta", "ranks": [3]} if study.links > _MANY_LINKS else {}
    # Unlike weights, counts of events mean the same in every network.
    step = study.run("tensor_anomalies", every=every, **model, weights="count" if len(study.weights) else None)
    watched = step.result.table.filter(pl.col("threshold").is_not_null() | pl.col("anomalous"))
    if watched.is_empty():
        return None
    ratios = [pl.col("error") / pl.col("threshold"), pl.col("member_excess") / pl.col("member_threshold")]
    alarms = watched.filter("anomalous").select("time", "cause", times_threshold=pl.max_horizontal(ratios))
    alarms = alarms.sort("times_threshold", descending=True, nulls_last=True, maintain_order=True)
    clear = alarms.filter((pl.col("times_threshold") >= _CLEAR_ALARM) | ((pl.col("cause") == _SILENCE) & is_busy))
    windows = counted(watched.height, f"watched {every}s")
    verdict: Verdict = "not found"
    if alarms.is_empty():
        sentence = f"None of the {windows} breaks the pattern."
    elif clear.is_empty():
        sentence = f"Of the {windows}, {alarms.height:,} raised an alarm, but none by a wide margin."
    elif clear.height > _MOST_ALARMING * watched.height:
        verdict, sentence = "description", f"Edges come in bursts: {clear.height:,} of the {windows} raise an alarm."
    else:
        verdict = "finding"
        sentence = (
            f"Of the {windows}, {clear.height:,} clearly {'breaks' if clear.height == 1 else 'break'} the pattern. "
        )
        sentence += _strongest(study, clear, every)
    evidence = (
        f"Each {every} is compared with a model of those before it, with a threshold at 4 standard deviations. An "
        "alarm counts from twice that threshold, or for a silence in a busy stream."
    )
    table = None if alarms.is_empty() else study.by_period(alarms if clear.is_empty() else clear, every)
    return Finding(verdict, sentence, evidence, [step], table, [Figure(step.result)])


def _strongest(study: Study, alarms: pl.DataFrame, every: Period) -> str:
    time, cause, ratio = alarms.row(0)
    opening = f"{'It' if alarms.height == 1 else 'The strongest'} is {study.period_name(time, every)}"
    if cause == _SILENCE:
        return f"{opening}, when edges stopped for longer than usual."
    return f"{opening}, at {rough(ratio)} times its threshold{f', mostly through {quoted(cause)}' if cause else ''}."
