"""Size, degrees, and the laws that real networks tend to follow."""

import math
from collections.abc import Mapping
from typing import Any

import polars as pl

from plexmine.core.display import counted
from plexmine.core.significance import STRICT_LEVEL
from plexmine.patterns.significance import corrected, log_binomial_tail
from plexmine.plots.labels import number
from plexmine.reports.chance import Comparison, compare
from plexmine.reports.findings import Figure, Finding, Section
from plexmine.reports.study import Study
from plexmine.reports.wording import p_text, percent, rough

# In a large network any difference is significant, so a finding must also be this large.
_HUB_RATIO, _RATIO, _LEAST_SHARE, _LEAST_MIXING = 3, 1.5, 0.005, 0.05

_ATTRIBUTE_ROWS = 50
_ATTRIBUTES = (
    "SELECT column_name AS attribute, column_type AS type, null_percentage::DOUBLE AS percent_missing "
    "FROM (SUMMARIZE nodes) WHERE column_name != 'node' ORDER BY attribute"
)


def size(study: Study) -> Finding:
    if not study.links:
        return _without_links(study)
    step = study.run("overview", samples=256 if study.is_large else None)
    own, random = step.result.summary, dict(step.result.table.select("measure", "random").rows())
    whole = (
        "all connected"
        if own["components"] == 1
        else f"and the largest of its {own['components']:,} components holds "
        f"{percent(own['largest_component'] / own['nodes'])} of the nodes"
    )
    edges = study.graph.select("SELECT count(*) FROM view_edges").item()
    merged = f"There are {edges:,} edges. Those that join the same pair are one link, and a loop is none."
    return Finding(
        "description",
        f"The network has {counted(own['nodes'], 'nodes')} and {counted(own['links'], 'links')}, {whole}.",
        f"Two connected nodes are {rough(own['mean_distance'])} steps apart on average, against "
        f"{rough(random['mean_distance'])} in a random graph with as many nodes and links.",
        [step],
        step.result.table.filter(pl.col("measure").is_in(["nodes", "links", "density"]).not_()),
        [Figure(step.result)],
        notes=[merged] * (edges > own["links"])
        + ["The random graph has only one kind of node."] * (study.modes is not None),
        rows=step.result.table.height,
    )


def _without_links(study: Study) -> Finding:
    attributes = len(study.graph.contents.node_attributes)
    sentence = f"There are no links among the {counted(study.graph.node_count, 'nodes')}, so no structure to test."
    if not (attributes and study.graph.node_count):
        return Finding("description", sentence, steps=[study.run("overview")])
    step = study.sql(_ATTRIBUTES)
    advice = (
        f"The nodes have {counted(attributes, 'attributes')}. The analysis subgroups finds who has a high or low value "
        "of one, and similarity-graph links the nodes that are alike."
    )
    return Finding("description", sentence, advice, [step], step.result.table, rows=_ATTRIBUTE_ROWS)


def degrees(study: Study) -> Finding | None:
    if not study.links:
        return None
    mode, links = ("in", "incoming links") if study.graph.directed else (None, "links")
    counts = study.run("degree_distribution", mode=mode)
    table = counts.result.table.filter(pl.col("degree") > 0)
    nodes, ends, largest = int(table["nodes"].sum()), int(table["degree"].dot(table["nodes"]) or 0), table["degree"][-1]
    if table.height == 1:
        return Finding("description", f"Every node with any {links} has {largest:,}.", steps=[counts], table=table)
    median = table.filter(pl.col("nodes").cum_sum() * 2 >= nodes)["degree"][0]
    figures = f"the best linked node has {counted(largest, links)}, and the median of those with any is {median:,}"
    law = study.run("power_law", mode=mode)
    steps, shown, drawn = [counts, law], law.result.table[:, :4], [Figure(law.result)]
    if study.modes is not None and not study.graph.directed:  # the smaller side has the higher degrees in any case
        return Finding(
            "description", f"Over all kinds of node, {figures}.", _law(law.result.summary), steps, shown, drawn
        )
    p_value = corrected(log_binomial_tail(largest, ends, 1 / nodes), math.log(nodes))
    evidence = f"Tested against links dealt evenly at random ({p_text(p_value)}). {_law(law.result.summary)}"
    if p_value < STRICT_LEVEL and largest >= _HUB_RATIO * ends / nodes:
        return Finding("finding", f"There are hubs: {figures}.", evidence, steps, shown, drawn, p_value)
    if p_value < STRICT_LEVEL:
        return Finding("description", f"Degrees vary moderately: {figures}.", evidence, steps, shown, drawn, p_value)
    return Finding("not found", f"No hub stands out: {figures}.", evidence, steps, shown, drawn, p_value)


def _law(fit: Mapping[str, Any]) -> str:
    if fit["verdict"] == "undecided":
        return "Whether the degrees follow a power law cannot be told."
    if fit["verdict"] == "not a power law":
        return "The degrees do not follow a power law."
    ending = "with a cut-off " * ("cut-off" in fit["verdict"])
    return (
        f"From degree {number(fit['minimum'])} on, a power law {ending}is plausible (exponent "
        f"{number(fit['exponent'])}, 95% interval {number(fit['exponent_low'])} to {number(fit['exponent_high'])})."
    )


def triangles(study: Study) -> Finding | None:
    found = compare(study, "transitivity")
    if found is None:
        return None
    figures = f"{percent(found.value)} of the pairs with a common neighbour are linked, {_by_chance(found)}"
    claim = f"Links {'close' if found.is_higher else 'avoid'} triangles: {figures}."
    slight = f"Triangles are {'more' if found.is_higher else 'less'} common than by chance, but not by much: {figures}."
    return _judged(found, claim if _differs_by_ratio(found) else None, slight, "the number of triangles")


def mixing(study: Study) -> Finding | None:
    found = compare(study, "degree_assortativity")
    if found is None:
        return None
    who = "Active nodes link to popular ones" if study.graph.directed else "Well-linked nodes link to each other"
    how = f"{'more' if found.is_higher else 'less'} often than their degrees explain."
    claim = f"{who} {how}" if abs(found.value - found.random) >= _LEAST_MIXING else None
    return _judged(found, claim, f"{who} a little {how}", "how often well-linked nodes link to each other")


def reciprocity(study: Study) -> Finding | None:
    found = compare(study, "reciprocity")
    if found is None:
        return None
    figures = f"{percent(found.value)} are, {_by_chance(found)}"
    how = "more" if found.is_higher else "less"
    claim = f"Links are returned {how} often than by chance: {figures}." if _differs_by_ratio(found) else None
    return _judged(
        found,
        claim,
        f"Of all links, {percent(found.value)} are returned, {_by_chance(found)}.",
        "how often links are returned",
    )


def _by_chance(found: Comparison) -> str:
    return f"where the degrees alone give {percent(found.random)}"


def _differs_by_ratio(found: Comparison) -> bool:
    low, high = sorted([found.value, found.random])
    return high >= max(_RATIO * low, _LEAST_SHARE)


def _judged(found: Comparison, claim: str | None, slight: str, subject: str) -> Finding:
    """There is a `claim` if the difference is large."""
    shown = (found.evidence, [found.step], found.table, [found.figure], found.p_value)
    if not found.is_significant:
        return Finding("not found", f"There is no clear difference from chance in {subject}.", *shown)
    return Finding("finding", claim, *shown) if claim else Finding("description", slight, *shown)


SECTION = Section(
    "overview",
    "Shape and laws",
    {
        "the size": size,
        "the degrees": degrees,
        "the triangles": triangles,
        "the mixing of degrees": mixing,
        "the reciprocity": reciprocity,
    },
)
