"""The two analytic tests of a described community."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from plexmine.core.shards import Shards
from plexmine.patterns.significance import corrected, log_binomial_tail, log_choose, log_normal_tail, log_poisson_tail
from plexmine.patterns.triangle_sample import Neighbours, triangles_an_edge


class Background(NamedTuple):
    """What chance depends on in the whole graph."""

    edges: int
    squared_degrees: int
    hub_pairs: float
    """Over the pairs whose degrees ask for more than one link, the sum of the squares of what is too much."""
    triangles_an_edge: float

    @classmethod
    def of(cls, parts: Shards[Neighbours], edges: int) -> "Background":
        degrees, counts = np.array(sorted(parts.total(_degree_counts).items()), np.int64).T
        too_much = (np.outer(degrees, degrees / (2 * edges)) - 1).clip(0) ** 2
        hub_pairs = float((too_much * counts[:, None] * (counts - np.eye(len(counts)))).sum()) / 2
        return cls(edges, int(counts @ degrees**2), hub_pairs, triangles_an_edge(parts, edges))


def description_p_value(
    edges: int, degrees: float, squares: float, graph: Background, log_descriptions: float
) -> float:
    """The chance that any description's nodes have so many edges among them, if they were drawn at random.

    `degrees` and `squares` are the sums of those nodes' degrees, and of their squares.
    """
    share = degrees / (2 * graph.edges)
    # No node links to itself, so the loops that chance would give a hub go to its neighbours.
    from_loops = max(0.0, 2 * share * squares - share**2 * graph.squared_degrees)
    mean = (degrees**2 - squares + from_loops) / (4 * graph.edges)
    # The more of the graph a set holds, the more its degrees fix its inner edges.
    # Two hubs cannot share the links that the mean grants them, so it errs by whether the set has one, both or neither.
    variance = (mean + graph.hub_pairs * share**2) * (1 - share) ** 2
    if edges <= mean or not variance:
        return 1.0
    log_chance = log_poisson_tail(variance + edges - mean, variance)
    if graph.triangles_an_edge:
        log_chance = max(log_chance, _log_clumped_tail(edges - mean, variance, share, graph.triangles_an_edge))
    return corrected(log_chance, log_descriptions)


def _degree_counts(part: Neighbours) -> Counter[int]:
    counts = np.bincount(np.diff(part.adjacency.indptr))
    return Counter({int(degree): int(counts[degree]) for degree in np.flatnonzero(counts)})


def _log_clumped_tail(excess: float, variance: float, share: float, triangles: float) -> float:
    """A node that is drawn from a clique brings several edges at once, which skews their number.

    It is the tail of the gamma distribution with that variance and skew, whose cube root is nearly normal.
    """
    scale = (1 - 2 * share) ** 2 / 2 + 3 * triangles * share * (1 - share)
    shape = variance / scale**2
    cube_root = (1 + excess / (scale * shape)) ** (1 / 3)
    return log_normal_tail(3 * math.sqrt(shape) * (cube_root - 1 + 1 / (9 * shape)))


def density_p_value(size: int, edges: int, graph_nodes: int, graph_density: float) -> float:
    """The chance that any `size` nodes of a random graph have so many edges (after Koyuturk et al. 2007)."""
    return corrected(log_binomial_tail(edges, size * (size - 1) // 2, graph_density), log_choose(graph_nodes, size))
