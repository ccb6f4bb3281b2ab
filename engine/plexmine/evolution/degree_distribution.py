"""How many nodes have each degree."""

from typing import Literal

from plexmine.core.graph import Graph
from plexmine.core.registry import analysis, distributed
from plexmine.core.result import Result


@analysis
@distributed()
def degree_distribution(graph: Graph, *, mode: Literal["all", "in", "out"] = "all") -> Result:
    """How many nodes have each degree.

    Rows `degree, nodes, share, share_at_least`, for the degrees that occur, lowest first. Degrees are those of
    `degree`, and nodes without a link have 0. On logarithmic axes, `share_at_least` shows a heavy tail with the least
    noise. To fit and test an exponent, use `power_law`.

    Args:
        mode: Which links of a directed graph count.
    """
    table = graph.query("evolution/degree_distribution", mode=mode)
    degrees, nodes = table["degree"].to_numpy(), table["nodes"].to_numpy()
    summary = {
        "mean_degree": float(degrees @ nodes / nodes.sum()) if table.height else None,
        "largest_degree": table["degree"].max(),
    }
    return Result(table, summary=summary)
