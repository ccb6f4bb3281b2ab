"""Windows that the model from before them does not explain, and who is behind them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal

from plexmine.core.graph import Graph
from plexmine.core.notes import warn
from plexmine.core.options import Count, Fraction, Positive, Range, Rank, Share
from plexmine.core.periods import Period
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.threads import libraries_on_one_thread
from plexmine.tensors.streams.methods import updater
from plexmine.tensors.streams.resuming import Passage, Saved
from plexmine.tensors.streams.sliding import SPAN
from plexmine.tensors.streams.stream import FORGETTING
from plexmine.tensors.streams.watch import Watch

Windows = Annotated[int, Range(least=4, most=100_000)]


@analysis
def tensor_anomalies(
    graph: Graph,
    *,
    modes: Sequence[str] = ("source", "target"),
    every: Period | None = None,
    log_scale: bool = False,
    method: Literal["dta", "sta", "wta"] = "dta",
    ranks: Sequence[Rank] | None = None,
    energy: Share | None = None,
    forgetting: Fraction = FORGETTING,
    span: Count = SPAN,
    deviations: Positive = 4.0,
    warm_up: Windows | None = None,
    history: Windows = 200,
    top: Count = 5,
    resume: Saved | None = None,
) -> Result:
    """Windows that break the pattern of those before them, with the modes and members that caused it.

    Rows are `time, error, anomalous, cause` and the figures behind the verdict. `time` is the window's start, and
    `error` the sum of squares that the model from before the window misses. An alarm rings if that passes
    `threshold`, if one member's part of it is far above its habit, if traffic suddenly falls, or if the stream is
    silent for unusually long. `cause` names the members behind an alarm, and the parts `modes` and `members` split
    its error.

    Args:
        modes: The columns that span a window, as in tensor_cells.
        every: The length of a window. By default the shortest that suits the data.
        log_scale: Take log(1 + x) of each cell, so that many light cells count for more than one heavy cell.
        method: The model.
        ranks: The components of all modes, or of each. By default 10, but at most half the members of the largest
            mode; with energy at most 30.
        energy: Give each mode the fewest components that hold this share of its sum of squares.
        forgetting: For dta and sta, the share of the past that each window keeps.
        span: For wta, how many windows the model is made from.
        deviations: How many standard deviations above the expected error the threshold lies. For a member,
            the worst of many, it is half as many again.
        warm_up: How many windows with edges pass before the first alarm can ring. By default 24, or half of a shorter
            stream, but at least 8.
        history: How many of the latest windows with edges set the threshold.
        top: How many members of each mode to list for an alarm.
        resume: A saved run with the same options, to carry on from.
    """
    passage = Passage(graph, "tensor_anomalies", locals())
    watch = Watch(passage, warm_up, history, deviations, top)
    with libraries_on_one_thread():
        watch.run(updater(method, passage.stream, ranks, energy, forgetting, span), narrowed=not (ranks or energy))
    if (ranks or energy) and passage.model[0].rank and all(each.rank == len(each.members) for each in passage.model):
        warn("Each mode has as many components as members, so the model explains any window. Lower ranks or energy.")
    if watch.seen <= watch.warm_up:
        warn(
            f"No window could be judged: {watch.seen:,} have edges, and the warm-up takes {watch.warm_up:,}. "
            "Shorten every, or lower warm_up."
        )
    result = watch.result()
    counts = {"anomalies": result.table["anomalous"].sum(), "warm_up": watch.warm_up}
    return replace(result, summary={**counts, **result.summary})
