"""The communities that the links form, and who is in them."""

import polars as pl

from plexmine.plots.labels import counted
from plexmine.reports.chance import compare
from plexmine.reports.findings import LEVEL, Figure, Finding, Section
from plexmine.reports.study import Study
from plexmine.reports.wording import p_text, percent, quoted

_LEAST_GAIN = 0.02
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
    leiden, quality = (study.run(name, **study.positive) for name in ("leiden", "community_quality"))
    table = quality.result.table.filter(pl.col("links") > 0)
    shares = table["size"].cum_sum() / table["size"].sum()
    main = int((shares < _MOST_OF_THE_NODES).sum()) + 1
    extent = f"from {table['size'][0]:,} down to {table['size'][-1]:,} nodes"
    if table.height > _FEW and main < table.height:
        largest = "the largest holds" if main == 1 else f"the {main:,} largest hold"
        extent = f"of which {largest} {percent(shares[main - 1])} of the linked nodes"
    elif table["size"][0] == table["size"][-1]:
        extent = f"of {table['size'][0]:,} nodes each"
    return Finding(
        "finding",
        f"The network divides into {counted(table.height, 'communities')}, {extent}.",
        found.evidence,
        [leiden, quality, found.step],
        table.select("community", "size", "links", "density", "conductance", "modularity_share"),
        [Figure(leiden.result)],
        found.p_value,
        study.positive_notes,
    )


def explanations(study: Study) -> Finding | None:
    if not (study.selectors and has_communities(study)):
        return None
    step = study.run("explain_communities", max_length=study.description_length, **study.positive)
    table = step.result.table
    marked = table.filter(pl.col("p_value") < LEVEL)
    test = "Fisher's exact test, corrected for all possible rules and all communities"
    if marked.is_empty():
        p_value = table["p_value"].fill_null(1.0).sort()[0]
        sentence = "No rule over the attributes marks a community beyond chance."
        return Finding("not found", sentence, f"{test} ({p_text(p_value)} at best).", [step], p_value=p_value)
    # Of the larger ones: a perfect rule for five nodes says little about a network.
    best = marked.head(5).sort("f1", descending=True, maintain_order=True).row(0, named=True)
    return Finding(
        "finding",
        f"Attributes mark {marked.height:,} of the communities. In one of {best['size']:,} nodes, "
        f"{percent(best['recall'])} meet {quoted(best['description'])}, against "
        f"{percent(_share_outside(best, study.graph.node_count))} of the other nodes.",
        f"{test} ({p_text(best['p_value'])}).",
        [step],
        marked,
        [Figure(step.result)],
        best["p_value"],
        study.positive_notes,
    )


def _share_outside(rule: dict[str, float], nodes: int) -> float:
    hits = rule["recall"] * rule["size"]
    return round(hits / rule["precision"] - hits) / (nodes - rule["size"])


SECTION = Section(
    "communities", "Communities", {"the communities": division, "who is in the communities": explanations}
)
