"""Three meanings of the distance between two nodes of a multiplex."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

from plexmine.core.arrays import Adjacency, Floats, Ints, Longs
from plexmine.core.checks import require_memory
from plexmine.core.graph import Graph
from plexmine.core.kernels import lean_kernel
from plexmine.core.notes import warn
from plexmine.core.options import Count, Range
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.threads import map_ranges
from plexmine.errors import PlexmineError
from plexmine.measures.links import Length
from plexmine.measures.search.single_source import Tree, forget, search_by_hops, search_by_length
from plexmine.measures.shortest_paths import shortest_paths
from plexmine.multiplex.overlay import contacts_of, reversed_links
from plexmine.multiplex.pareto import Limits, ParetoSearch, Paths
from plexmine.multiplex.routes import measured_multiplex
from plexmine.multiplex.states import Multiplex

_LINKS_A_TASK = 100_000
_MOST_PATHS = 1000
_BYTES_A_NUMBER = 40
_NUMBERS_BEFORE_FORECAST = 2_000_000

Columns = Sequence[NDArray[Any]]


@analysis
def multiplex_paths(
    graph: Graph,
    *,
    method: Literal["pareto", "averaged", "aggregated"] = "pareto",
    sources: Sequence[str] | None = None,
    targets: Sequence[str] | None = None,
    directed: bool = True,
    length: Length = "hops",
    max_length: Count | None = None,
    max_detour: Annotated[int, Range(least=0)] | None = None,
    max_paths: Count | None = None,
) -> Result:
    """Distances across layers: as trade-offs between the layers, as their mean, or in their sum.

    Rows start with `source, target, distance`, in node order, for the pairs of different nodes that a path connects.

    pareto counts a path's links in each layer, and gives one path for each such vector that no other path beats: with
    fewer links in some layer and more in none. `layers` and `links` are the vector, `distance` is its sum, and `path`
    and `path_layers` list the nodes and the layer of each link. A pair's shortest come first.

    averaged is the mean of the distances within each layer, and is missing if any layer has no path. `layers` counts
    those that have one, and `connected_distance` is the mean over them.

    aggregated is `shortest_paths` on the sum of the layers.

    Args:
        method: What a distance is.
        sources: The nodes to start from. By default all. If targets are named too, a pair without a path has a row.
        targets: The nodes to arrive at. By default all.
        directed: Whether paths follow the direction of the links.
        length: For averaged and aggregated, what a link adds to a path: 1, the inverse of its weight, or its weight.
        max_length: For pareto, only paths of at most this many links.
        max_detour: For pareto, only paths of at most this many links more than the pair's shortest. With 0, every
            connected pair has its shortest paths, which stay few even over many layers.
        max_paths: For pareto, end a node's search before the length at which it has more paths than this to another,
            with a warning. Their number can grow exponentially; without this option, more than 1,000 are refused.
    """
    if method == "pareto" and length != "hops":
        raise PlexmineError("Pareto paths count links. Leave length out, or choose method='averaged' or 'aggregated'.")
    if method != "pareto" and (max_length or max_paths or max_detour is not None):
        raise PlexmineError(f"max_length, max_detour and max_paths have no meaning for {method}. Leave them out.")
    if method == "aggregated":
        return shortest_paths(graph, sources=sources, targets=targets, directed=directed, length=length)
    multiplex, lengths = measured_multiplex(graph, "multiplex_paths", length, "out" if directed else "all")
    origins, ends = (
        np.arange(graph.node_count, dtype=np.int32) if ids is None else np.unique(graph.positions(ids))
        for ids in (sources, targets)
    )
    backwards = len(ends) < len(origins)
    searched = (reversed_links(multiplex), ends, origins) if backwards else (multiplex, origins, ends)
    if method == "pareto":
        longest = min(max_length or graph.node_count, graph.node_count)
        limits = Limits(longest, longest if max_detour is None else min(max_detour, longest), max_paths or _MOST_PATHS)
        table = _pareto(*searched, backwards, limits, may_cut=max_paths is not None)
    else:
        table = _averaged(*searched, lengths)
    if backwards:
        table = table.with_columns(source="target", target="source").sort("source", maintain_order=True)
    if sources is not None and targets is not None:
        require_memory(200.0 * len(origins) * len(ends), "multiplex_paths", "Name fewer sources or targets.")
        pairs = pl.DataFrame({"source": np.repeat(origins, len(ends)), "target": np.tile(ends, len(origins))})
        pairs = pairs.filter(pl.col("source") != pl.col("target"))
        table = pairs.join(table, ["source", "target"], "left", maintain_order="left_right")
        table = table.with_columns(pl.col("layers").fill_null(0)) if method == "averaged" else table
    return Result(table.with_columns(graph.node_ids.gather(table[end]).alias(end) for end in ("source", "target")))


def _from_each(multiplex: Multiplex, origins: Ints, new_search: Callable[[], Callable[[int], Columns]]) -> Columns:
    """The columns that a search gives for each origin, end to end; none without origins."""
    size, links = len(multiplex.ids), multiplex.links.nnz
    chunk = max(min(_LINKS_A_TASK // (links + 1), len(origins) // 8), size // _LINKS_A_TASK, 1)
    numbers = searched = 0

    def from_some(first: int, last: int) -> list[Columns]:
        nonlocal numbers, searched
        found = list(map(new_search(), origins[first:last].tolist()))
        numbers, searched = numbers + sum(len(column) for each in found for column in each), searched + len(found)
        if numbers > _NUMBERS_BEFORE_FORECAST:
            needed = _BYTES_A_NUMBER * numbers / searched * len(origins)
            require_memory(needed, "multiplex_paths", "Name fewer sources or targets.")
        return found

    pieces = [each for some in map_ranges(from_some, len(origins), chunk, "Paths") for each in some]
    return [np.concatenate(column) for column in zip(*pieces, strict=True)]


def _pareto(
    multiplex: Multiplex, origins: Ints, ends: Ints, backwards: bool, limits: Limits, *, may_cut: bool
) -> pl.DataFrame:
    contacts, names = contacts_of(multiplex), pl.Series(multiplex.layer_names, dtype=pl.String)

    def new_search() -> Callable[[int], Columns]:
        search = ParetoSearch(contacts, len(names), ends, limits)

        def paths_from(origin: int) -> Paths:
            paths = search.paths_from(origin, backwards=backwards)
            if len(paths.cut_after) and not may_cut:
                shortest = "keep the shortest with max_detour=0, " * (limits.detour > 0)
                raise PlexmineError(
                    f"{multiplex.ids[origin]!r} has more than {_MOST_PATHS:,} Pareto paths with some node. Stop "
                    f"earlier with max_length={paths.cut_after[0]} or less, {shortest}"
                    "set max_paths, or view fewer layers."
                )
            return paths

        return paths_from

    found = Paths(*_from_each(multiplex, origins, new_search) or [ends[:0]] * len(Paths._fields))
    if len(found.cut_after):
        warn(
            f"{len(found.cut_after):,} of the searches met more than {limits.paths:,} paths and ended early. "
            f"Paths of up to {found.cut_after.min()} links are complete."
        )
    codes = np.repeat(np.arange(len(found.end)) << 32, found.length) | found.layers
    codes, links = np.unique(codes, return_counts=True)
    layers_used = np.bincount(codes >> 32, minlength=len(found.end))
    return pl.DataFrame(
        {
            "source": found.origin,
            "target": found.end,
            "distance": found.length.astype(np.int64),
            "layers": _lists(names.gather(codes.astype(np.int32)), layers_used),
            "links": _lists(pl.Series(links), layers_used),
            "path": _lists(multiplex.ids.gather(found.nodes), found.length + 1),
            "path_layers": _lists(names.gather(found.layers), found.length),
        }
    )


def _lists(values: pl.Series, sizes: NDArray[Any]) -> pl.Series:
    bounds = np.r_[0, sizes.cumsum(dtype=np.int64)]
    return pl.Series(pa.LargeListArray.from_arrays(bounds, values.to_arrow(compat_level=pl.CompatLevel.newest())))


def _averaged(multiplex: Multiplex, origins: Ints, ends: Ints, lengths: bool) -> pl.DataFrame:
    links, size = Adjacency.of(multiplex.links), len(multiplex.ids)
    is_end, order = np.bincount(ends, minlength=size) > 0, multiplex.by_node
    first_state = np.r_[0, np.bincount(multiplex.node, minlength=size).cumsum()]

    def new_search() -> Callable[[int], Columns]:
        tree, totals, layers = Tree.empty(multiplex.size), np.zeros(size), np.zeros(size, np.int64)
        met = np.empty(size, np.int32)

        def search(origin: int) -> Columns:
            states = order[first_state[origin] : first_state[origin + 1]]
            reached = met[: _add_layers(links, multiplex.node, states, lengths, tree, totals, layers, met)]
            end = np.sort(reached[is_end[reached]])
            found = np.full(len(end), origin, np.int32), end, totals[end], layers[end]
            totals[reached] = layers[reached] = 0
            return found

        return search

    source, target, totals, layers = _from_each(multiplex, origins, new_search) or [ends[:0]] * 4
    table = pl.DataFrame(
        {"source": source, "target": target, "layers": layers.astype(np.int64), "mean": totals / layers}
    )
    distance = pl.when(pl.col("layers") == len(multiplex.layer_names)).then("mean").alias("distance")
    return table.select("source", "target", distance, "layers", connected_distance="mean")


@lean_kernel
def _add_layers(
    links: Adjacency, node: Ints, states: Longs, lengths: bool, tree: Tree, totals: Floats, layers: Longs, met: Ints
) -> int:
    """Add up the distances from each of a node's states, and return the number of nodes that they met."""
    count = 0
    for state in states:
        reached = search_by_length(links, state, tree) if lengths else search_by_hops(links, state, tree)
        for index in range(1, reached):
            other = node[tree.order[index]]
            met[count] = other
            count += layers[other] == 0
            layers[other] += 1
            totals[other] += tree.distance[tree.order[index]]
        forget(tree, reached)
    return count
