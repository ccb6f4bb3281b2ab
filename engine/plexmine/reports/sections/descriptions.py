"""The kinds of node that keep to themselves."""

import polars as pl

from plexmine.core.significance import STRICT_LEVEL
from plexmine.reports.findings import Figure, Finding, Section
from plexmine.reports.study import Study
from plexmine.reports.wording import p_text, percent, quoted

_FEWEST_NODES = 10
_LEAST_RATIO = 1.5


def described_communities(study: Study) -> Finding | None:
    if not (study.has_bonds and study.selectors) or study.graph.node_count < _FEWEST_NODES:
        return None
    step = study.run("comodo", max_length=study.description_length, max_overlap=0.5, **study.positive)
    table = step.result.table
    tight = table.filter(pl.col("p_value") < STRICT_LEVEL)
    test = "Tested against nodes drawn at random, and corrected for all possible descriptions"
    if tight.is_empty():
        sentence = "Even the kinds of node that favour each other most do so within the limits of chance."
        return Finding.none_passes(step, sentence, test)
    shares = tight.with_columns(share=pl.col("edges") / step.result.summary["edges"])
    # The ranking favours large groups, in which even a slight preference adds up.
    marked = shares.filter(pl.col("share") >= _LEAST_RATIO * (pl.col("share") - pl.col("quality")))
    is_marked = not marked.is_empty()
    best = (marked if is_marked else shares).row(0, named=True)
    share, expected = best["share"], best["share"] - best["quality"]
    others = f" {tight.height} of the {table.height} best descriptions pass." * (tight.height > 1)
    if best["rank"] != tight["rank"][0]:
        others += f" It is the first of them with at least {_LEAST_RATIO} times the links expected."
    return Finding(
        "finding" if is_marked else "description",
        f"Nodes with {quoted(best['description'])} {'' if is_marked else 'slightly '}favour each other: "
        f"{best['size']:,} of them have {percent(share)} of all links among themselves, where their degrees alone "
        f"give {percent(expected)}.",
        f"{test} ({p_text(best['p_value'])}).{others}",
        [step],
        tight.select("rank", "description", "size", "edges", "quality", "density", "conductance", "p_value"),
        [Figure.of_rows(step, tight)],
        best["p_value"],
        study.positive_notes,
        tight.height,
    )


SECTION = Section("descriptions", "Described communities", {"described communities": described_communities})
