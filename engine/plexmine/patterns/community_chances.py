"""The two analytic tests of a described community."""

import math

from plexmine.patterns.significance import corrected, log_binomial_tail, log_choose, log_normal_tail, log_poisson_tail


def description_p_value(
    edges: int, degrees: float, squares: float, graph_edges: int, triangles_an_edge: float, log_descriptions: float
) -> float:
    """The chance that any description's nodes have so many edges among them, if they were drawn at random.

    `degrees` and `squares` are the sums of those nodes' degrees, and of their squares.
    """
    mean, share = (degrees**2 - squares) / (4 * graph_edges), degrees / (2 * graph_edges)
    log_chance = log_poisson_tail(edges, mean)
    if edges > mean > 0 and share < 1 and triangles_an_edge:
        log_chance = max(log_chance, _log_clumped_tail(edges, mean, share, triangles_an_edge))
    return corrected(log_chance, log_descriptions)


def _log_clumped_tail(edges: int, mean: float, share: float, triangles_an_edge: float) -> float:
    """A node that is drawn from a clique brings several edges at once, which skews their number.

    It is the tail of the gamma distribution with that mean, variance and skew, whose cube root is nearly normal.
    """
    scale = (1 - 2 * share) ** 2 / 2 + 3 * triangles_an_edge * share * (1 - share)
    shape = mean * (1 - share) ** 2 / scale**2
    cube_root = (1 + (edges - mean) / (scale * shape)) ** (1 / 3)
    return log_normal_tail(3 * math.sqrt(shape) * (cube_root - 1 + 1 / (9 * shape)))


def density_p_value(size: int, edges: int, graph_nodes: int, graph_density: float) -> float:
    """The chance that any `size` nodes of a random graph have so many edges (after Koyuturk et al. 2007)."""
    return corrected(log_binomial_tail(edges, size * (size - 1) // 2, graph_density), log_choose(graph_nodes, size))
