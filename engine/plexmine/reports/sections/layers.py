"""How the layers of a multiplex network differ and overlap."""

import math

import polars as pl

from plexmine.core.display import counted
from plexmine.core.significance import STRICT_LEVEL
from plexmine.reports.findings import Figure, Finding, Section
from plexmine.reports.study import Study
from plexmine.reports.wording import p_text, percent, quoted, rough

_FEWEST_PERMUTATIONS, _RELABELLED = 1_000, 300_000_000
_LEAST_CORRELATION = 0.05
_MOST_COMPARED = 100


def sizes(study: Study) -> Finding | None:
    if len(study.graph.layers) < 2 or not study.links:
        return None
    step = study.run("layer_summary")
    table = step.result.table.sort("links", descending=True, maintain_order=True)
    largest, smallest = table.row(0, named=True), table.row(-1, named=True)
    exclusive = int(table["exclusive_links"].sum()) / int(table["links"].sum())
    spread = (
        f"have {counted(largest['links'], 'links')} each"
        if largest["links"] == smallest["links"]
        else f"run from {quoted(largest['layer'])}, with {counted(largest['links'], 'links')}, to "
        f"{quoted(smallest['layer'])}, with {smallest['links']:,}"
    )
    return Finding(
        "description",
        f"The {table.height:,} layers {spread}.",
        f"Of all their links, {percent(exclusive)} join a pair that no other layer joins.",
        [step],
        table.select("layer", "directed", "nodes", "links", "mean_degree", "largest_degree", "exclusive_links"),
        [Figure(step.result)],
    )


def overlap(study: Study) -> Finding | None:
    layers = len(study.graph.layers)
    if not 2 <= layers <= _MOST_COMPARED or not study.links:
        return None
    similar = study.run("layer_similarity")
    pairs = similar.result.table.filter(pl.col("layer") < pl.col("other_layer"), pl.col("shared_links") > 0)
    if pairs.is_empty():
        return Finding("description", "No two layers have a link in common.", steps=[similar])
    pairs = pairs.sort("link_jaccard", descending=True, maintain_order=True)
    best, tried = pairs.row(0, named=True), math.comb(layers, 2)
    # The pair was picked from all, so the test must resolve a p-value that many times smaller.
    cost = study.graph.node_count + best["shared_links"] / best["link_jaccard"]
    permutations = max(round(2 * tried / STRICT_LEVEL), _FEWEST_PERMUTATIONS)
    if permutations * cost > _RELABELLED:
        permutations = min(int(_RELABELLED / cost), _FEWEST_PERMUTATIONS)
    options = {"layer": best["layer"], "other_layer": best["other_layer"], "binary": True, "alternative": "greater"}
    test = study.run("qap", **options, permutations=max(permutations, 19))
    correlation, p_value = test.result.table.select("correlation", "p_value").row(0)
    names = f"{quoted(best['layer'])} and {quoted(best['other_layer'])}"
    share = f"{percent(best['link_jaccard'])} of the links in either are in both"
    table = pairs.select("layer", "other_layer", "shared_links", "link_jaccard", "node_jaccard", "degree_correlation")
    shown = ([similar, test], table, [Figure(similar.result)])
    if p_value is None:
        return Finding("description", f"The most alike layers are {names}: {share}.", "", *shown)
    relabellings = test.result.summary["permutations"]
    evidence = f"Correlation {rough(correlation)}, tested against {relabellings:,} relabellings of the nodes"
    if tried / (relabellings + 1) >= STRICT_LEVEL:
        evidence += f" ({p_text(p_value)} for this pair alone; they are too few for a verdict)."
        return Finding("description", f"The most alike layers are {names}: {share}.", evidence, *shown)
    # Without this, the least p-value that so few relabellings can give would read as a narrow pass.
    evidence += ", none of which did as well" * (round(p_value * (relabellings + 1)) == 1)
    p_value = min(p_value * tried, 1.0)
    evidence += f" ({p_text(p_value)}{f', corrected for {tried:,} pairs of layers' * (tried > 1)})."
    if p_value >= STRICT_LEVEL:
        sentence = f"Even the most alike layers, {names}, overlap no more than chance allows."
        return Finding("not found", sentence, evidence, *shown, p_value)
    if correlation < _LEAST_CORRELATION:
        return Finding("description", f"Even {names} overlap little: {share}.", evidence, *shown, p_value)
    return Finding("finding", f"The layers {names} tend to link the same pairs: {share}.", evidence, *shown, p_value)


SECTION = Section("layers", "Layers", {"the layers": sizes, "the overlap of the layers": overlap})
