"""Saying who the members of the leading communities are."""

from typing import NamedTuple

import numpy as np
import polars as pl

from plexmine.core.significance import LEVEL, STRICT_LEVEL
from plexmine.errors import PlexmineError
from plexmine.measures.modes import node_modes
from plexmine.plots.drawings.groups import Groups
from plexmine.plots.drawings.subject import MOST_NODES, Subject
from plexmine.plots.labels import shortened

_LEAST_GAP = 0.2
"""Between the shares of members and of others that fit. In a large network, far less is significant."""
_LETTERS = 60
_FEW_NODES = 60
"""Among so few, the drawing names the members itself."""


class Words(NamedTuple):
    description: str = ""
    remark: str = ""
    example: str = ""


def describe(subject: Subject, groups: Groups, count: int, rules: pl.DataFrame | None = None) -> list[Words]:
    """For each of the first groups, a rule that chance does not explain or else its best-linked members.

    `rules` is a table of `explain_communities`. Without one, short rules are searched for.
    """
    least_gap, level = (_LEAST_GAP, STRICT_LEVEL) if rules is None else (0, LEVEL)
    rules = _short_rules(subject, groups, count) if rules is None else rules
    rows = rules.filter(pl.col("community").is_in(groups.names[:count].implode())) if rules.height else rules
    found = {rule["community"]: rule for rule in rows.iter_rows(named=True)}
    hubs = [subject.best_linked(groups.nodes_in(group), 3) for group in range(count)]
    names = iter(subject.names(np.concatenate(hubs)) if hubs else ())
    words = []
    for group, own in enumerate(hubs):
        best = [shortened(next(names), _LETTERS) for _ in own]
        # One title in full says more than three in pieces.
        fitting = sum(len(" · ".join(best[: place + 1])) <= _LETTERS for place in range(len(best)))
        around = "around " + " · ".join(best[: max(fitting, 1)])
        rule, size = found.get(groups.names[group]), int(groups.sizes[group])
        is_found = rule and rule["description"] and rule["p_value"] < level
        others = (
            rule["recall"] * size * (1 / rule["precision"] - 1) / max(subject.size - size, 1)
            if rule and is_found
            else 0
        )
        if rule and is_found and rule["recall"] - others >= least_gap:
            # A large network's nodes are not drawn, so its names would show nowhere else.
            example = f"around {best[0]}" if subject.size > MOST_NODES and subject.graph.contents.node_label else ""
            shares = f"{percent(rule['recall'])} fit (others: {percent(others)})"
            words.append(Words(rule["description"], shares, example))
        else:
            words.append(Words(around if size > len(own) and subject.size > _FEW_NODES else ""))
    return words


def percent(share: float) -> str:
    """A whole number, which is 0 or 100 only for none or all."""
    return "<1%" if 1e-12 < share < 0.005 else ">99%" if 0.995 <= share < 1 - 1e-12 else f"{share:.0%}"


def _short_rules(subject: Subject, groups: Groups, count: int) -> pl.DataFrame:
    contents = subject.graph.contents
    ignored = [contents.node_label] if contents.node_label else []
    if "kind" in contents.node_attributes and "kind" not in ignored and node_modes(subject.graph) is not None:
        ignored.append("kind")  # every community of a two-mode network has both
    if len(contents.node_attributes) == len(ignored):
        return pl.DataFrame()
    from plexmine.patterns.explaining.explain_communities import explain_communities

    rows = groups.members[:count].tocoo()
    partition = pl.DataFrame(
        {"node": subject.graph.node_ids.gather(rows.col), "community": groups.names.gather(rows.row)}
    )
    try:
        return explain_communities(subject.graph, partition=partition, max_length=2, ignore=ignored).table
    except PlexmineError:  # all attributes look like ids
        return pl.DataFrame()
