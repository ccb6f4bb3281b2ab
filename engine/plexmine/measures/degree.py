"""Degree and strength."""

from typing import Literal

import numpy as np

from plexmine.core.graph import Graph
from plexmine.core.ranking import ranking
from plexmine.core.registry import analysis, distributed
from plexmine.core.result import Result
from plexmine.errors import PlexmineError


@analysis
@distributed("strength")
def degree(graph: Graph, *, mode: Literal["all", "in", "out"] = "all", strength: bool = False) -> Result:
    """How many links each node has, or how much they weigh.

    Rows `node, degree`, highest first. Links are those of the simple graph: repeats count once and loops not at all.
    In a directed graph the degree is the in-degree plus the out-degree.

    Args:
        mode: Which links of a directed graph count.
        strength: Add up the weights of the links, and give rows `node, strength`. The stored macro lacks this option.
    """
    if not strength:
        return Result(graph.query("measures/degree", mode=mode))
    matrix, ones = graph.adjacency(), np.ones(graph.node_count)
    sides = {"all": [matrix, matrix.T], "in": [matrix.T], "out": [matrix]}[mode if graph.directed else "out"]
    with np.errstate(over="ignore", invalid="ignore"):
        weights = sum(side @ ones for side in sides)
    if not np.isfinite(weights).all():
        raise PlexmineError("Some nodes' weights add up to more than a number can hold. Scale them down.")
    return Result(ranking(graph, strength=weights))
