"""The two analytic tests of a described community."""

from plexmine.patterns.significance import corrected, log_binomial_tail, log_choose, log_poisson_tail


def description_p_value(edges: int, degrees: float, squares: float, graph_edges: int, log_descriptions: float) -> float:
    """The chance that any description's nodes have so many edges among them, if links follow degrees alone.

    `degrees` and `squares` are the sums of those nodes' degrees, and of their squares.
    """
    return corrected(log_poisson_tail(edges, (degrees**2 - squares) / (4 * graph_edges)), log_descriptions)


def density_p_value(size: int, edges: int, graph_nodes: int, graph_density: float) -> float:
    """The chance that any `size` nodes of a random graph have so many edges (after Koyuturk et al. 2007)."""
    return corrected(log_binomial_tail(edges, size * (size - 1) // 2, graph_density), log_choose(graph_nodes, size))
