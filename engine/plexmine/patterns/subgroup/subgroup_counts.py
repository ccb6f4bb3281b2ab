"""The target's statistics for each selector, or for one hypothesis."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from plexmine.core.arrays import Bools, Floats
from plexmine.core.chaining import NodeColumn, node_values
from plexmine.core.graph import Graph
from plexmine.core.narrowing import condition_on
from plexmine.core.notes import note
from plexmine.core.options import Fraction
from plexmine.core.registry import analysis, distributed
from plexmine.core.result import Result
from plexmine.core.scales import DEFAULT_BINS
from plexmine.core.selectors import Bins, describe_nodes, node_selectors_query
from plexmine.core.significance import LEVEL
from plexmine.core.target_rows import SPLIT
from plexmine.errors import PlexmineError
from plexmine.patterns.subgroup.population import without_targets
from plexmine.patterns.subgroup.ranks import log_chance_of
from plexmine.patterns.subgroup.targets import Value, count_left_out, have_all, is_binary, target_numbers
from plexmine.quoting import Fragment, literal


@analysis
@distributed()
def subgroup_counts(
    graph: Graph,
    *,
    target: NodeColumn,
    value: Value | None = None,
    condition: str | None = None,
    a: Fraction = 0.5,
    attributes: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    selectors: Mapping[str, str] | None = None,
    bins: Bins = DEFAULT_BINS,
) -> Result:
    """The size and the target's statistics for each selector, or for a condition of your own.

    Rows `description, size, mean, std, min, max, quality`, of the nodes that have a target. `quality` is that of
    `subgroups`, and negative below the overall mean. A condition gives a row for its nodes and one for all others, and
    the summary then has the two-sided `p_value` of Fisher's exact test, or of the rank-sum test for a numeric target.
    It holds for a condition that was chosen before looking at the target.

    Args:
        target: What to count: an attribute, a saved result or an analysis such as pagerank.
        value: Count the share of nodes whose target has this value or tag. For a boolean it is true.
        condition: A SQL condition on `nodes`, in place of the selectors.
        a: The weight of size in the quality.
        attributes: Use only these attributes. By default, all that do not look like ids. Never the target.
        ignore: Leave these attributes out.
        selectors: Further selectors, each a name and a SQL condition on `nodes`.
        bins: Into how many bins of equal size a numeric attribute is cut. An interval runs between any two cuts.
    """
    if condition is not None and (attributes is not None or ignore or selectors):
        raise PlexmineError("condition takes the place of attributes, ignore and selectors. Give one or the other.")
    column = node_values(graph, target, "target")
    values = target_numbers(column, value)
    present = have_all([values])
    left_out = count_left_out(int(present.sum()), len(values), [column.name], "nodes")
    summary: dict[str, Any] = {
        "rows": len(values) - left_out,
        "left_out": left_out,
        "target": column.name,
        "mean": float(values[present].mean()),
        "binary": is_binary(values[present]),
    }
    if condition is None:
        nodes = graph.node_columns("nodes.node_key AS key")
        scales = describe_nodes(graph, attributes, ignore, selectors, bins).scales
        described = node_selectors_query(without_targets(scales, [column.name]))
    else:
        test = condition_on(graph, "nodes", condition, "condition").sql
        nodes = graph.node_columns("nodes.node_key AS key", f"{test} IS TRUE AS holds")
        described = SPLIT.format(test=test, words=literal(condition))
        summary["p_value"] = _p_value(values[present], nodes["holds"].to_numpy()[present])
    relations: dict[str, Any] = {
        "given_targets": nodes.select(node_key="key", value=values),
        "node_selectors": described,
    }
    names = {"target": Fragment("given_targets"), "condition": Fragment("node_selectors")}
    return Result(graph.query("patterns/subgroup_counts", relations, a=a, **names), summary=summary)


def _p_value(values: Floats, holds: Bools) -> float:
    if holds.all() or not holds.any():
        note(f"{'Every' if holds.all() else 'No'} node with a target meets the condition.")
        return 1.0
    p_value = math.exp(log_chance_of(values, np.flatnonzero(holds), two_sided=True))
    if p_value >= LEVEL:
        note(f"The difference from the other nodes is not significant at {LEVEL}.")
    return p_value
