"""How ties in one layer lead to later ties in another."""

from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.options import Positive
from plexmine.core.registry import analysis, distributed
from plexmine.core.result import Result
from plexmine.errors import PlexmineError


@analysis
@distributed()
def layer_influence(graph: Graph, *, within: Positive | None = None, directed: bool = True) -> Result:
    """How often a tie in one layer is followed by a first tie between the same two nodes in another.

    A row for each `layer` and `later_layer` that share a tie. A tie dates from its first event in the view. Of the
    `exposed` pairs, which were tied in `layer` and not yet in `later_layer`, the `share` that `followed` did so after
    `mean_days`. `preceded` counts the opposite order, and `together` the ties that began at one instant.

    `rate` is the number that followed for each day that a pair was exposed, up to the view's last event. `base_rate` is
    the same for the other pairs of nodes, from when both have had an edge. A `rate_ratio` above 1 means that the first
    tie makes the second more likely. That is no proof of a cause: compare `followed` with `preceded`.

    Args:
        within: A tie exposes a pair for only this many days.
        directed: Whether a tie from a to b differs from one from b to a, if any layer is directed.
    """
    if not any(layer.timed for layer in graph.layers):
        raise PlexmineError("layer_influence needs edges with times, and these have none. Load them with time=COLUMN.")
    if sum(layer.timed for layer in graph.layers) < 2:
        note("It takes two layers with times. The view option slices makes layers of periods.")
    if not all(layer.timed for layer in graph.layers):
        note("Edges without a time were left out.")
    return Result(graph.query("multiplex/layer_influence", within=within, directed=directed))
