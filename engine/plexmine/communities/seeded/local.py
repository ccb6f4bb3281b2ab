"""The community around given nodes."""

import threading
from collections.abc import Sequence

import numpy as np
import polars as pl

from plexmine.communities.covers.node_sets import NodeSets
from plexmine.communities.partition import community_links, cover_result
from plexmine.communities.seeded.growth import Goal, Grower, Measure, Terrain
from plexmine.core.arrays import Bools, Ints
from plexmine.core.graph import Graph
from plexmine.core.notes import collecting, note
from plexmine.core.options import Count
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.stopping import stoppable
from plexmine.core.threads import map_tasks
from plexmine.errors import PlexmineError


@analysis
def local_community(
    graph: Graph,
    *,
    nodes: Sequence[str],
    measure: Measure = "m",
    separately: bool = False,
    min_size: Count = 1,
    max_size: Count | None = 10_000,
) -> Result:
    """The community around given nodes, found without looking at the rest of the graph.

    Rows `node, community, start`. The neighbour that raises a local modularity most joins, until none does. Under m
    and l, members then leave if that raises it and cuts off no other, and the two phases take turns. The given nodes
    always stay. Weights count and direction is ignored. The part `communities` has the `size`, `r`, `m` and `l` of
    each, with a `start` node.

    Args:
        nodes: The nodes to start from.
        measure: r is the share of the boundary's links that stay inside (Clauset 2005). m is the links inside over
            those that leave (Luo et al. 2008). l is the links inside a member over those that leave a boundary
            member (Chen et al. 2009). ensemble keeps what two of the three find.
        separately: Grow a community around each node, and not one around all.
        min_size: Take the best neighbour even at a loss up to this many members. It gets past small, early peaks.
        max_size: Stop growing at this many members.
    """
    if not nodes:
        raise PlexmineError("nodes is empty. Name at least one node to start from.")
    if max_size and min_size > max_size:
        raise PlexmineError(f"min_size is {min_size:,}, and must be at most max_size, which is {max_size:,}.")
    terrain, starts = terrain_of(graph, "local_community"), _positions(graph, nodes)
    seeds, local = list(starts[:, None]) if separately else [starts], threading.local()

    def grow(seed: Ints, stop: Bools) -> tuple[Ints, tuple[float | None, ...]]:
        if not hasattr(local, "grower"):
            local.grower = Grower(terrain, stop)
        members = local.grower.grow(seed, Goal(measure, max_size, min_size))
        return members, local.grower.qualities(members)

    found, _ = stoppable(lambda stop: map_tasks(lambda seed: grow(seed, stop), seeds, "local_community"))
    sets = NodeSets.of_arrays([members for members, _ in found])
    if max_size and sets.sizes.max() >= max_size:
        note(f"Growth stopped at max_size, which is {max_size:,} members.")
    start = sets.nodes == starts[sets.labels] if separately else np.isin(sets.nodes, starts)
    result = cover_result(graph, sets.nodes, sets.labels, columns={"start": start, "seed": sets.labels})
    qualities = pl.DataFrame([each for _, each in found], dict.fromkeys("rml", pl.Float64), orient="row")
    firsts = result.table.filter("start").unique("community", keep="first").sort("community")
    order = firsts["seed"].to_numpy()
    communities = firsts.select("community", start="node", size=pl.Series(sets.sizes[order])).hstack(qualities[order])
    summary = {} if separately else communities.drop("community", "start").row(0, named=True)
    return Result(result.table.drop("seed"), {"communities": communities}, {**result.summary, **summary})


def terrain_of(graph: Graph, name: str) -> Terrain:
    """It is kept with its notes, so that a further search costs nothing that grows with the graph."""

    def build() -> tuple[Terrain, list[str]]:
        with collecting() as notes:
            return Terrain.of(community_links(graph, name)), notes

    terrain, notes = graph.cached("terrain", build)
    for text in notes:
        note(text)
    return terrain


def _positions(graph: Graph, nodes: Sequence[str]) -> Ints:
    """`graph.positions` of the distinct nodes in rising order, by bisection."""
    index = graph.cached("sorted ids", lambda: graph.node_table().with_row_index().sort("node").rechunk())
    wanted = pl.Series(nodes, dtype=pl.String)
    places = index["node"].search_sorted(wanted)
    known = (places < index.height).all() and index["node"].gather(places).equals(wanted)
    return np.unique(index["index"].gather(places) if known else graph.positions(nodes)).astype(np.int32)
