"""The kinds of node that keep to themselves."""

import polars as pl

from plexmine.plots.labels import counted
from plexmine.reports.findings import LEVEL, Figure, Finding, Section
from plexmine.reports.study import Study
from plexmine.reports.wording import p_text, percent, quoted

_FEWEST_NODES = 10


def described_communities(study: Study) -> Finding | None:
    if not (study.has_bonds and study.selectors) or study.graph.node_count < _FEWEST_NODES:
        return None
    step = study.run("comodo", max_length=study.description_length, max_overlap=0.5, **study.positive)
    table = step.result.table
    tight = table.filter(pl.col("p_value") < LEVEL)
    test = "Tested against links that follow the degrees alone, and corrected for all possible descriptions"
    if tight.is_empty():
        p_value = min(table["p_value"], default=1.0)
        sentence = "None of the best described groups links within itself beyond chance."
        return Finding("not found", sentence, f"{test} ({p_text(p_value)} at best).", [step], p_value=p_value)
    best = tight.row(0, named=True)
    others = f" Of the {table.height} best descriptions, {tight.height} pass." * (tight.height > 1)
    return Finding(
        "finding",
        f"Nodes with {quoted(best['description'])} link to each other more than chance explains: "
        f"{best['size']:,} of them have "
        f"{counted(best['edges'], 'links')} among themselves, "
        f"{percent(best['edges'] / step.result.summary['edges'])} of all.",
        f"{test} ({p_text(best['p_value'])}).{others}",
        [step],
        tight.select("rank", "description", "size", "edges", "quality", "density", "conductance", "p_value"),
        [Figure(step.result)],
        best["p_value"],
        study.positive_notes,
    )


SECTION = Section("descriptions", "Described communities", {"described communities": described_communities})
