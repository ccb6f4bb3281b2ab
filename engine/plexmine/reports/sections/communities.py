"""The communities that the links form, and who is in them."""

import polars as pl

from plexmine.core.display import counted
from plexmine.core.significance import STRICT_LEVEL
from plexmine.reports.chance import compare
from plexmine.reports.findings import Figure, Finding, Section, Verdict
from plexmine.reports.study import Study
from plexmine.reports.wording import p_text, percent, quoted

_LEAST_GAIN, _LEAST_FIT = 0.02, 0.3
_DRAWN_LAYERS = 6
_SMALL = 0.1
"""Of the largest community's size."""
_MOST_OF_THE_NODES, _FEW = 0.8, 6


def has_communities(study: Study) -> bool:
    """Leiden divides any graph, a random one too, so a division counts only if it beats those of random graphs."""
    found = compare(study, "modularity") if study.has_bonds else None
    return found is not None and found.is_significant and found.value - found.random >= _LEAST_GAIN


def division(study: Study) -> Finding | None:
    found = compare(study, "modularity") if study.has_bonds else None
    if found is None:
        return None
    if not has_communities(study):
        is_higher = found.is_significant and found.is_higher
        sentence = (
            "Communities are faint: the network divides barely better than random graphs do."
            if is_higher
            else "No communities stand out from those that random graphs have too."
        )
        shown = (found.evidence, [found.step], found.table, [found.figure], found.p_value, study.positive_notes)
        return Finding("description" if is_higher else "not found", sentence, *shown)
    divided = study.run(study.community_method, **study.positive)
    quality = study.run("community_quality", partition=study.afresh(study.community_method), **study.positive)
    table = quality.result.table.filter(pl.col("edges") > 0)
    shares = table["size"].cum_sum() / table["size"].sum()
    main = int((shares < _MOST_OF_THE_NODES).sum()) + 1
    extent = f"from {table['size'][0]:,} down to {table['size'][-1]:,} nodes"
    if table.height > _FEW and main < table.height:
        largest = "the largest holds" if main == 1 else f"the {main:,} largest hold"
        extent = f"of which {largest} {percent(shares[main - 1])} of the linked nodes"
    elif table["size"][0] == table["size"][-1]:
        extent = f"of {table['size'][0]:,} nodes each"
    # A node without links is a community of one to the method, and to a reader it is in none.
    linked = divided.result.table.join(table, "community", "semi", maintain_order="left")
    drawing = Figure.of_rows(divided, linked)
    alone = quality.result.table.height - table.height
    uncounted = [f"The commands count {alone:,} more, since they make each node without a link a community of its own."]
    return Finding(
        "finding",
        f"The network divides into {counted(table.height, 'communities')}, {extent}.",
        found.evidence,
        [divided, quality, found.step],
        table.select("community", "size", "edges", "density", "conductance"),
        [drawing, *[drawing._replace(kind="layers")] * (2 <= len(study.graph.layers) <= _DRAWN_LAYERS)],
        found.p_value,
        uncounted * bool(alone) + study.positive_notes,
    )


def explanations(study: Study) -> Finding | None:
    if not (study.selectors and has_communities(study)):
        return None
    partition = study.afresh(study.community_method)
    step = study.run("explain_communities", partition=partition, max_length=study.description_length, **study.positive)
    table = step.result.table
    marked = table.filter(pl.col("p_value") < STRICT_LEVEL)
    test = "Fisher's exact test, corrected for all possible rules and all communities"
    if marked.is_empty():
        sentence = "No rule over the attributes marks a community beyond chance."
        return Finding.none_passes(step, sentence, test)
    # Of the larger ones: a perfect rule for five nodes says little about a network.
    larger = marked.filter(pl.col("size") >= _SMALL * table["size"][0])
    best = (
        (larger if larger.height else marked)
        .head(5)
        .sort("f1", descending=True, maintain_order=True)
        .row(0, named=True)
    )
    fitting = int((marked["f1"] >= _LEAST_FIT).sum())
    verdict: Verdict = "finding" if larger.height and best["f1"] >= _LEAST_FIT else "description"
    weak = "only hint at the larger" if larger.height else "go only with small"
    lead = f"mark {fitting:,} of the" if verdict == "finding" else weak
    return Finding(
        verdict,
        f"Attributes {lead} communities. In community {best['community']}, "
        f"{percent(best['recall'])} of the {best['size']:,} nodes meet {quoted(best['description'])}, against "
        f"{percent(_share_outside(best, study.graph.node_count))} of the others.",
        f"{test} ({p_text(best['p_value'])}).",
        [step],
        marked,
        [Figure.of_rows(step, marked)],
        best["p_value"],
        study.positive_notes,
    )


def _share_outside(rule: dict[str, float], nodes: int) -> float:
    hits = rule["recall"] * rule["size"]
    return round(hits / rule["precision"] - hits) / (nodes - rule["size"])


SECTION = Section(
    "communities", "Communities", {"the communities": division, "who is in the communities": explanations}
)
