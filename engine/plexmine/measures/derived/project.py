"""One kind of node of a two-mode network, linked by what they share."""

from collections.abc import Sequence
from typing import Annotated, Literal

from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.options import Count, Range
from plexmine.core.registry import analysis, distributed
from plexmine.core.relations import kinded_nodes
from plexmine.core.result import Result
from plexmine.errors import PlexmineError, unknown

# How DuckDB opens the messages that the query itself raises.
_RAISED = "Invalid Input Error: "


@analysis
@distributed()
def project(
    graph: Graph,
    *,
    onto: str | None = None,
    through: Sequence[str] | None = None,
    method: Literal["count", "jaccard", "cosine"] = "count",
    min_shared: Count = 1,
    max_degree: Count | None = None,
    max_pairs: Annotated[int, Range(least=1, most=2**62)] = 200_000_000,
    attribute: str = "kind",
) -> Result:
    """Link the nodes of one kind that share neighbours of other kinds.

    Rows `source, target, weight` in node order, each pair once, which `save_layer` and `load` take. Weights and repeats
    of edges are ignored, and so are edges within a kind.

    A neighbour shared by d nodes makes d(d - 1)/2 pairs, so one hub can outweigh all else. Past `max_pairs` the
    projection is refused before it starts, with the `max_degree` that would fit. Nothing is dropped unasked.

    Args:
        onto: The kind of node to link; by default the kind that most edges start from. Or source or target, for the
            nodes at that end of the edges: in a directed graph, bibliographic coupling and co-citation.
        through: The kinds of neighbour that count. By default all others.
        method: A link's weight: the number of shared neighbours, that divided by the number of all neighbours of the
            two, or divided by the geometric mean of their numbers.
        min_shared: Only pairs that share at least so many.
        max_degree: Leave out neighbours that more nodes than this share, as if they were not there.
        max_pairs: The most pairs, counted once for each neighbour that they share, to go through.
        attribute: The node attribute that holds the kinds.
    """
    if attribute != "kind" and attribute not in graph.contents.node_attributes:
        raise unknown("attribute", attribute, graph.contents.node_attributes)
    options = {"onto": onto, "through": through, "method": method, "min_shared": min_shared, "attribute": attribute}
    try:
        table = graph.query(
            "measures/project", kinded_nodes(graph.contents), max_degree=max_degree, max_pairs=max_pairs, **options
        )
    except PlexmineError as error:
        raise PlexmineError(str(error).removeprefix(_RAISED)) from None
    if graph.scope.weights != "none" and any(layer.weighted for layer in graph.layers):
        note("Weights were ignored.")
    return Result(table, summary={"edges": table.height, "directed": False})
