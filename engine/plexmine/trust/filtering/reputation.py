"""Ratings that resist spammers, and the trust in each rater."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from plexmine.core.checks import require_memory
from plexmine.core.graph import Graph
from plexmine.core.notes import note, warn
from plexmine.core.options import Count, NonNegative, Positive
from plexmine.core.periods import Period
from plexmine.core.progress import Progress
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.errors import PlexmineError
from plexmine.trust.filtering.iteration import LEAST_TRUST, Discriminant, Filtered, Settings, filter_votes
from plexmine.trust.filtering.votes import History, Scale, Votes, standing_votes

_BYTES_A_ROW = 150
_COLLAPSED = 1.25


@analysis
def reputation(
    graph: Graph,
    *,
    discriminant: Discriminant = "capped",
    strength: NonNegative | None = None,
    standing: NonNegative = 0.0,
    scale: Sequence[float] | None = None,
    every: Period | None = None,
    span: Count | None = None,
    tolerance: Positive = 1e-6,
    max_iterations: Count = 1000,
) -> Result:
    """Ratings in which raters who stray from the others count less, and the trust in each rater.

    Rows `node, rating, mean, votes` for what is rated, best first, on the votes' own scale. An edge is a vote by its
    source, with its weight as the value; 0 and negative values are votes too, and of a pair's votes the latest counts.
    A rating is the mean of the votes, weighted by trust. Trust falls with a rater's divergence: the mean squared
    distance of its votes from the ratings, on a scale of 0 to 1. The two are iterated until they agree (iterative
    filtering; de Kerchove and Van Dooren 2008). The part `raters` has `node, trust, divergence, votes`, least trusted
    first, and `trace` has a row for each round.

    Args:
        discriminant: How trust falls with the divergence v, for the strength k. capped gives full trust up to the
            median rater's divergence m and exp(-k (v/m - 1)) beyond, so that no few raters can take over. The others
            are the published ones: affine is 1 - kv, exponential exp(-kv), and inverse v^-k, which can collapse onto
            one rater.
        strength: k, where 0 gives the plain mean. By default 2 for capped, 1 for affine and inverse, and for
            exponential 1 over the median divergence from the plain means.
        standing: Where raters are rated too, multiply the trust of one rated below the mean vote by its rating's share
            of that mean, to this power. Both are measured from the bottom of the scale.
        scale: The lowest and the highest possible vote. By default, those that occur.
        every: Rate at the end of each calendar period of this length, starting from the ratings of the one before.
            All tables then begin with `period, since`.
        span: With `every`, a vote counts for this many periods. By default it counts until it is replaced.
        tolerance: Stop when two rounds in a row move no rating by more than this share of the scale.
        max_iterations: Stop after this many rounds at the latest, in each period.
    """
    if span and not every:
        raise PlexmineError("span counts periods, so it needs every, such as every='month'.")
    source = History(graph, every, span) if every else standing_votes(graph)
    settings = Settings(discriminant, strength, standing, _scale(scale, source.cast), tolerance, max_iterations)
    if isinstance(source, History):
        return _over_time(graph, source, settings)
    found = filter_votes(source, settings, label="Reputation, rounds")
    both = int(np.isin(source.raters, source.rated).sum())
    if both and not standing:
        note(f"{both:,} raters are rated themselves. With standing=1, those with a poor rating count less.")
    if len(source.raters) > 2 and found.trace[-1][1] < _COLLAPSED:
        warn("Nearly all trust went to one rater, whose votes are now the ratings. Lower strength, or use capped.")
    if found.trust.max() <= LEAST_TRUST:
        warn("At this strength no rater keeps any trust, so the ratings are the plain means. Lower it.")
    summary = {
        "votes": len(source.by_rater.weights),
        "raters": len(source.raters),
        "effective_raters": found.trace[-1][1],
        "strength": found.strength,
    }
    return _result(graph, _tables(source, found), summary, settings, found.converged)


def _over_time(graph: Graph, history: History, settings: Settings) -> Result:
    require_memory(history.most_rows * _BYTES_A_ROW, "reputation", "Choose a longer period, or a short span.")
    latest, converged = np.full(graph.node_count, np.nan), True
    by_period = []
    with Progress("Reputation", history.periods.height) as progress:
        for period, votes in history:
            found = filter_votes(votes, settings, latest[votes.rated])
            latest[votes.rated], converged = found.ratings, converged and found.converged
            tables = _tables(votes, found)
            by_period.append([each.select(pl.lit(period).alias("period"), pl.all()) for each in tables])
            progress.advance()
    dated = [
        pl.concat([history.periods.select("period", "since")[rows["period"]], rows.drop("period")], how="horizontal")
        for rows in map(pl.concat, zip(*by_period, strict=True))
    ]
    return _result(graph, dated, {"periods": len(by_period)}, settings, converged)


def _scale(given: Sequence[float] | None, cast: Scale) -> Scale:
    if given is None:
        return cast
    if len(given) != 2 or not 0 < given[1] - given[0] < np.inf:
        raise PlexmineError("scale takes the lowest and then the highest possible vote, such as 1,5.")
    if cast.lowest < given[0] or cast.highest > given[1]:
        raise PlexmineError(
            f"The votes run from {cast.lowest:g} to {cast.highest:g}, which is outside the scale. "
            "Widen it, or leave those votes out with the view's edge_filter."
        )
    return Scale(*given)


def _tables(votes: Votes, found: Filtered) -> list[pl.DataFrame]:
    """What is rated, the raters and the rounds, with positions in the place of ids."""
    rated = {"node": votes.rated, "rating": found.ratings, "mean": found.means, "votes": votes.counts.astype(np.int64)}
    sizes = np.diff(votes.by_rater.start)
    raters = {"node": votes.raters, "trust": found.trust, "divergence": found.divergence, "votes": sizes}
    changes, effective = np.array(found.trace).T
    return [
        pl.DataFrame(rated).sort("rating", descending=True, maintain_order=True),
        pl.DataFrame(raters).sort("trust", "divergence", descending=[False, True], maintain_order=True),
        pl.DataFrame({"iteration": np.arange(1, len(changes) + 1), "change": changes, "effective_raters": effective}),
    ]


def _result(
    graph: Graph, tables: list[pl.DataFrame], summary: dict[str, Any], settings: Settings, converged: bool
) -> Result:
    rated, raters = (each.with_columns(node=graph.node_ids.gather(each["node"])) for each in tables[:2])
    if not converged:
        warn(f"reputation did not converge in {settings.max_iterations:,} rounds. Raise max_iterations or tolerance.")
    ending = {"iterations": tables[2].height, "converged": converged}
    scale = {"lowest_vote": settings.scale.lowest, "highest_vote": settings.scale.highest}
    return Result(rated, {"raters": raters, "trace": tables[2]}, summary | scale | ending)
