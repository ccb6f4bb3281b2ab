"""The community around given nodes."""

import threading
from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl

from plexmine.communities.covers.node_sets import NodeSets
from plexmine.communities.partition import community_links, cover_result
from plexmine.communities.seeded.grower import Goal, Grower, Measure
from plexmine.communities.seeded.growth import Terrain
from plexmine.core.arrays import Bools, Floats, Ints
from plexmine.core.graph import Graph
from plexmine.core.notes import collecting, note
from plexmine.core.options import Count
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.stopping import stoppable
from plexmine.core.threads import map_ranges
from plexmine.errors import PlexmineError

_SEEDS_A_TASK = 32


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
    sets, values = _grown(terrain, starts, Goal(measure, max_size, min_size), separately)
    if max_size and sets.sizes.max() >= max_size:
        note(f"Growth stopped at max_size, which is {max_size:,} members.")
    start = sets.nodes == starts[sets.labels] if separately else np.isin(sets.nodes, starts)
    result = cover_result(graph, sets.nodes, sets.labels, columns={"start": start, "seed": sets.labels})
    order = np.empty(len(values), np.int64)
    order[result.table["community"].to_numpy()] = result.table["seed"].to_numpy()
    columns = {"community": np.arange(len(order)), "start": graph.node_ids.gather(starts[order])}
    columns |= {"size": sets.sizes[order], **dict(zip("rml", values[order].T, strict=True))}
    communities = pl.DataFrame(columns, nan_to_null=True)
    summary = {} if separately else communities.drop("community", "start").row(0, named=True)
    return Result(result.table.drop("seed"), {"communities": communities}, {**result.summary, **summary})


def _grown(terrain: Terrain, starts: Ints, goal: Goal, separately: bool) -> tuple[NodeSets, Floats]:
    """The communities, and a row of R, M and L for each."""
    local, count = threading.local(), len(starts) if separately else 1

    def grow(first: int, last: int, stop: Bools) -> tuple[list[Ints], Floats]:
        if not hasattr(local, "grower"):
            local.grower = Grower(terrain, stop)
        grower: Grower = local.grower
        if separately:
            return grower.grow_each(NodeSets.of(np.ones(last - first, np.int64), starts[first:last]), goal)
        return grower.grow_each(NodeSets.of_arrays([starts]), goal)

    a_task = min(count // 4 + 1, _SEEDS_A_TASK)
    found, _ = stoppable(lambda stop: map_ranges(partial(grow, stop=stop), count, a_task, "local_community"))
    return NodeSets.of_arrays([each for sets, _ in found for each in sets]), np.vstack([rows for _, rows in found])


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
