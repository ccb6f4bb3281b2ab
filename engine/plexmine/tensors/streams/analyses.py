"""DTA, STA and WTA as analyses: they differ in their update, and report the same."""

from collections.abc import Sequence
from typing import Annotated, Literal

from plexmine.core.graph import Graph
from plexmine.core.options import Count, Fraction, Positive, Range, Rank, Share
from plexmine.core.periods import Period
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.errors import PlexmineError
from plexmine.tensors.ranks import Ranks
from plexmine.tensors.streams import dynamic, sliding, tracking
from plexmine.tensors.streams.methods import span_ranks
from plexmine.tensors.streams.reporting import report
from plexmine.tensors.streams.resuming import Passage, Saved
from plexmine.tensors.streams.stream import FORGETTING

UpToThousand = Annotated[int, Range(least=0, most=1_000)]


@analysis
def dta(
    graph: Graph,
    *,
    modes: Sequence[str] = ("source", "target"),
    every: Period | None = None,
    log_scale: bool = False,
    ranks: Sequence[Rank] | None = None,
    energy: Share | None = None,
    forgetting: Fraction = FORGETTING,
    spare: UpToThousand = dynamic.SPARE,
    tolerance: Positive = dynamic.TOLERANCE,
    k: UpToThousand = 3,
    top: Count = 5,
    resume: Saved | None = None,
) -> Result:
    """Dynamic tensor analysis: a basis for each mode that follows a stream of windows (Sun, Tao and Faloutsos 2006).

    Each window adds its covariance to the mode's faded one, whose leading eigenvectors are the basis. Rows are
    `time, cells, error, ranks`, where `error` is the share of the window's sum of squares that the updated bases
    miss. The part `concepts` names each window's strongest concepts, and `factors` holds the last bases.

    Args:
        modes: The columns that span a window, as in tensor_cells.
        every: The length of a window. By default the shortest that suits the data.
        log_scale: Take log(1 + x) of each cell.
        ranks: The components of all modes, or of each. By default 10, or with energy at most 30.
        energy: Give each mode the fewest components that hold this share of its sum of squares.
        forgetting: The share of the past that each window keeps. 1 forgets nothing.
        spare: How many directions beyond its rank a mode of over 128 members remembers. Smaller ones remember all.
        tolerance: How far an eigenvector of such a mode may be off, as its residual's share of its eigenvalue.
        k: How many concepts to name for each window.
        top: How many members of each mode to name for a concept.
        resume: A saved run with the same options, to carry on from.
    """
    passage = Passage(graph, "dta", locals())
    wanted = Ranks.of(ranks, energy, passage.stream.modes)
    return report(passage, dynamic.dynamic_update(wanted, forgetting, spare, tolerance), k, top)


@analysis
def sta(
    graph: Graph,
    *,
    modes: Sequence[str] = ("source", "target"),
    every: Period | None = None,
    log_scale: bool = False,
    ranks: Sequence[Rank] | None = None,
    energy: Share | None = None,
    forgetting: Fraction = FORGETTING,
    sample: Share = tracking.SAMPLE,
    k: UpToThousand = 3,
    top: Count = 5,
    resume: Saved | None = None,
) -> Result:
    """Streaming tensor analysis: an approximation of dta that solves no eigenproblem (Sun, Tao and Faloutsos 2006).

    The heaviest columns of each window's unfolding pull the mode's basis towards themselves, one after another. The
    tables are those of dta.

    Args:
        modes: The columns that span a window, as in tensor_cells.
        every: The length of a window. By default the shortest that suits the data.
        log_scale: Take log(1 + x) of each cell.
        ranks: The components of all modes, or of each. By default 10, or with energy at most 30.
        energy: Give each mode the fewest components that hold this share of the sampled columns' sum of squares.
        forgetting: The share of the past that each window keeps. 1 forgets nothing.
        sample: The share of the columns to learn from, the heaviest first. The first 100 are always used.
        k: How many concepts to name for each window.
        top: How many members of each mode to name for a concept.
        resume: A saved run with the same options, to carry on from.
    """
    passage = Passage(graph, "sta", locals())
    wanted = Ranks.of(ranks, energy, passage.stream.modes)
    return report(passage, tracking.tracking_update(wanted, forgetting, sample), k, top)


@analysis
def wta(
    graph: Graph,
    *,
    modes: Sequence[str] = ("source", "target"),
    every: Period | None = None,
    log_scale: bool = False,
    ranks: Sequence[Rank] | None = None,
    energy: Share | None = None,
    span: Count = sliding.SPAN,
    model: Literal["tucker", "parafac"] = "tucker",
    tolerance: Positive = sliding.TOLERANCE,
    max_iterations: Count = sliding.MAX_ITERATIONS,
    k: UpToThousand = 3,
    top: Count = 5,
    resume: Saved | None = None,
) -> Result:
    """Window-based tensor analysis: at each window, a decomposition of the latest few (Sun, Papadimitriou and Yu 2006).

    Time is a mode of that decomposition, and older windows have no say at all. The tables are those of dta.

    Args:
        modes: The columns that span a window, as in tensor_cells.
        every: The length of a window. By default the shortest that suits the data.
        log_scale: Take log(1 + x) of each cell.
        ranks: The components of all modes, or of each, and then perhaps of time. By default 10, or with energy at
            most 30.
        energy: Give each mode the fewest components that hold this share of its sum of squares.
        span: How many windows are decomposed together.
        model: The decomposition.
        tolerance: Stop when a sweep raises the explained sum of squares by less than this share.
        max_iterations: Stop after this many sweeps a window at the latest.
        k: How many concepts to name for each window.
        top: How many members of each mode to name for a concept.
        resume: A saved run with the same options, to carry on from.
    """
    passage = Passage(graph, "wta", locals())
    wanted, paired = span_ranks(passage.stream, ranks, energy), model == "parafac"
    if paired and (energy or len(set(wanted.most)) > 1):
        raise PlexmineError("PARAFAC has one rank for all modes. Give ranks one number, and leave energy out.")
    update = sliding.sliding_update(passage.stream, wanted, span, paired, tolerance, max_iterations)
    return report(passage, update, k, top, paired)
