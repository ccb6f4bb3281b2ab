"""Networks whose weights are judgements: trust and distrust, or ratings."""

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats
from plexmine.core.display import counted
from plexmine.core.significance import STRICT_LEVEL
from plexmine.reports.findings import Figure, Finding, Section
from plexmine.reports.study import Study
from plexmine.reports.wording import p_text, percent, rough

_MOST_GRADES = 11
_EXTREME_ROWS = 4


def _has_votes(study: Study) -> bool:
    weights = study.weights
    if not study.links or weights.n_unique() < 2:
        return False
    if study.is_signed:
        return study.graph.directed or study.modes is not None
    # Counts, unlike grades, are mostly at their lowest value.
    return study.modes is not None and weights.n_unique() <= _MOST_GRADES and weights.median() != weights.min()


def signs(study: Study) -> Finding | None:
    if not study.is_signed:
        return None
    step = study.sql(
        "SELECT sign(weight) AS sign, count(*) AS edges, min(weight) AS lowest, max(weight) AS highest "
        "FROM edges WHERE weight IS NOT NULL GROUP BY ALL ORDER BY ALL"
    )
    edges = step.result.table["edges"]
    return Finding(
        "description",
        f"Of the {counted(int(edges.sum()), 'weighted edges')}, {percent(edges[0] / edges.sum())} are negative.",
        "Communities and centrality are those of the positive edges.",
        [step],
        step.result.table,
    )


def standing(study: Study) -> Finding | None:
    if not _has_votes(study):
        return None
    step = study.run("reputation")
    table = step.result.table
    overall = float(table["mean"].dot(table["votes"]) or 0) / int(table["votes"].sum())
    surprise = table["votes"].to_numpy() * chernoff_rates(study.weights.to_numpy(), table["mean"].to_numpy() - overall)
    scored = table.with_columns(surprise=surprise, p_value=np.minimum(2 * table.height * np.exp(-surprise), 1))
    scored = scored.sort("surprise", descending=True, maintain_order=True)
    apart = scored.drop("surprise").filter(pl.col("p_value") < STRICT_LEVEL)
    above, below = apart.filter(pl.col("mean") > overall), apart.filter(pl.col("mean") < overall)
    best = scored.row(0, named=True)
    evidence = (
        "Tested against votes dealt at random, by Chernoff's bound, and corrected for "
        f"{counted(table.height, 'rated nodes')} ({p_text(best['p_value'])})."
    )
    notes = ["An edge was read as a vote of its source on its target."]
    if apart.is_empty():
        sentence = "No node's votes are better or worse than chance allows."
        return Finding("not found", sentence, evidence, [step], p_value=best["p_value"], notes=notes)
    return Finding(
        "finding",
        f"Votes set {counted(above.height, 'nodes')} clearly above the mean of {rough(overall)}, and "
        f"{below.height:,} below it. {study.node_name(best['node'])} stands out most, with a mean of "
        f"{rough(best['mean'])} from {counted(best['votes'], 'votes')}.",
        evidence,
        [step],
        pl.concat([above.head(_EXTREME_ROWS), below.head(_EXTREME_ROWS)]),
        [Figure(step.result, "ratings")],
        best["p_value"],
        notes,
    )


def raters(study: Study) -> Finding | None:
    if not _has_votes(study):
        return None
    step = study.run("reputation")
    table = step.result["raters"]
    doubted = table.filter(pl.col("trust") < 0.5)
    if doubted.is_empty():
        return None
    return Finding(
        "description",
        f"Of the {counted(table.height, 'raters')}, those who stray far from the others count less than half in the "
        f"trusted ratings. That applies to {doubted.height:,}.",
        f"They cast {percent(int(doubted['votes'].sum()) / int(table['votes'].sum()))} of the votes."
        " To disagree is no proof of bad faith.",
        [step],
        doubted.sort("votes", descending=True, maintain_order=True),
        [Figure(step.result, "trust")],
    )


def chernoff_rates(votes: Floats, gaps: Floats) -> Floats:
    """Chernoff's exponents: the mean of n random votes is so far off with a chance of at most exp(-n * rate).

    Unlike a normal approximation, that holds for a few votes from a lopsided scale.
    """
    width = np.ptp(votes)
    values, counts = np.unique(((votes - votes.mean()) / width).round(3), return_counts=True)
    rates, tilts = np.zeros(len(gaps)), np.geomspace(0.01, 100, 50)
    for tilt in (*tilts, *-tilts):
        rates = np.maximum(rates, tilt * gaps / width - np.log(np.average(np.exp(tilt * values), weights=counts)))
    return rates


SECTION = Section("votes", "Votes and trust", {"the signs": signs, "the votes": standing, "the raters": raters})
