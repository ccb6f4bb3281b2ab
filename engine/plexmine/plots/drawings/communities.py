"""Drawing a network in communities at any size: all nodes, the members of the leading ones, or a circle for each."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from plexmine.core.display import counted
from plexmine.core.result import Result
from plexmine.core.significance import LEVEL
from plexmine.errors import PlexmineError
from plexmine.plots.drawings.bubbles import MOST_BUBBLES, Bubbles, left_out
from plexmine.plots.drawings.colouring import ByGroup, Colouring, Scale
from plexmine.plots.drawings.groups import Groups
from plexmine.plots.drawings.node_drawing import NodeDrawing
from plexmine.plots.drawings.subject import MOST_NODES, Subject
from plexmine.plots.labels import first_of, in_words, number
from plexmine.plots.picture import Chart
from plexmine.plots.style import COLOURS

LEADING_NODES = 100
_THINGS = ("components", "cliques")
"""Analyses whose name says what they find."""
_GIANT = 0.75
"""With this share of all members, a circle would hide nearly everything."""


def draw_groups(
    subject: Subject, groups: Groups, colouring: Colouring, title: str, *facts: str | None, sizing: Scale | None = None
) -> Chart:
    def nodes(
        shown: Any,
        *more: str | None,
    ) -> Chart:
        return NodeDrawing(subject, shown, colouring, groups, sizing).chart(title, subject.counts(), *facts, *more)

    if subject.size <= MOST_NODES:
        return nodes(np.arange(subject.size))
    if 0 < len(linked := np.flatnonzero(subject.degrees)) <= MOST_NODES:
        return nodes(linked, f"{counted(subject.size - len(linked), 'nodes')} without links are left out.")
    if sizing:
        highest = sizing.highest(LEADING_NODES)
        return nodes(highest, f"The {len(highest)} highest are drawn, with the links among them.")
    if len(members := groups.nodes(MOST_BUBBLES)) <= MOST_NODES:
        return nodes(members, left_out(groups, MOST_BUBBLES) or "Only their members are drawn.")
    if not is_giant(groups):
        return Bubbles(subject, groups, colouring).chart(title, subject.counts(), *facts)
    if (pieces := finer(subject, groups)) is not None:
        split = "The largest holds most nodes, so all are divided again by leiden."
        return Bubbles(subject, pieces, colouring).chart(title, subject.counts(), *facts, split)
    core = f"Nearly all lie in one community, so the {LEADING_NODES} best-linked nodes are drawn."
    hubs, degrees = subject.best_linked(groups.nodes(), LEADING_NODES), Scale.of("Links", pl.Series(subject.degrees))
    return NodeDrawing(subject, hubs, colouring, sizing=degrees).chart(title, subject.counts(), *facts, core)


def is_giant(groups: Groups) -> bool:
    sizes = groups.sizes[:MOST_BUBBLES]
    return bool(sizes.max() >= _GIANT * sizes.sum() and not (groups.overlaps and len(groups) > 2))


def finer(subject: Subject, groups: Groups) -> Groups | None:
    """Communities among the members of groups of which one is a giant, unless those have a giant too."""
    members = groups.nodes()
    whole = len(members) == subject.size
    pieces = subject.communities if whole else Groups.found(subject.links, subject.directed, subject.seed, members)
    return None if is_giant(pieces) or pieces.sizes[0] == 1 else pieces


def partition(result: Result) -> Chart:
    """A partition or cover. One by layer shows each node in its most frequent community, or in all if they overlap."""
    subject = Subject.behind(result)
    groups, choice = groups_of(subject, result), None
    if groups.overlaps and len(groups) > len(COLOURS) and subject.size <= MOST_NODES:
        groups, choice = groups.distinct_first(), "Of those that are much alike, only the largest has a colour."
    colouring = ByGroup.of_communities(subject, groups)
    if result.run and result.run.analysis in _THINGS:
        colouring = replace(colouring, heading=in_words(result.run.analysis), plural=result.run.analysis)
    merged = "A node has the community that it has in most layers." if "nodes" in result.parts else None
    return draw_groups(
        subject,
        groups,
        colouring,
        title_of(result, groups),
        modularity_sentence(result.summary.get("modularity")),
        merged,
        _slices(groups),
        choice,
    )


def explained(result: Result) -> Chart:
    subject = Subject.behind(result)
    groups = groups_of(subject, result["members"])
    title = f"{counted(len(groups), 'communities')} and the rules that explain them"
    shown = f"A rule is shown where chance does not explain it (p < {LEVEL})."
    return draw_groups(
        subject, groups, ByGroup.of_communities(subject, groups, result.table), title, shown, _slices(groups)
    )


def described(result: Result) -> Chart:
    subject, best = Subject.behind(result), result.table.head(len(COLOURS))
    groups = groups_of(subject, result["members"].join(best, "rank", "semi").select("node", "rank"), ranked=True)
    groups.descriptions.update(best.select("rank", pl.col("description").fill_null("")).rows())
    title = title_of(result, groups, "described communities")
    first = first_of(len(groups), len(result), "communities", "best")
    return draw_groups(subject, groups, ByGroup.of_communities(subject, groups), title, first, _slices(groups))


def groups_of(subject: Subject, source: Result | pl.DataFrame, **options: bool) -> Groups:
    groups = subject.groups(source, **options)
    if not len(groups):
        raise PlexmineError("There is nothing to draw, since no node of the network is in a community.")
    return groups


def title_of(result: Result, groups: Groups, things: str = "communities") -> str:
    analysis = result.run.analysis if result.run else None
    if analysis and analysis in _THINGS:
        return counted(len(groups), analysis)
    return counted(len(groups), things) + f" found by {analysis}" * bool(analysis)


def modularity_sentence(value: object) -> str | None:
    return f"Modularity {number(round(value, 3))}." if isinstance(value, float) else None


def _slices(groups: Groups) -> str | None:
    return "A node in several has a slice for each." if groups.overlaps and groups.node_count <= MOST_NODES else None
