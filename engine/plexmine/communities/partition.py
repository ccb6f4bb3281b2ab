"""The one shape in which every method returns its communities."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from plexmine.communities.objective import Objective
from plexmine.core.checks import refuse_extreme_weights, refuse_negative_weights
from plexmine.core.graph import Graph
from plexmine.core.numbering import numbered
from plexmine.core.result import Result

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_HEAVIEST = 1e280  # beyond it, the total weight overflows


def community_links(graph: Graph, name: str, *, directed: bool = False) -> "csr_array":
    """The matrix that the method `name` divides: weighted, and symmetric unless `directed`."""
    links = graph.adjacency(directed=directed)
    if graph.weighted:
        refuse_negative_weights(links, name)
        refuse_extreme_weights(links.data, name, _HEAVIEST, only_largest=True)
    return links


def modularity(links: "csr_array", labels: Any, *, resolution: float = 1.0, directed: bool = False) -> float | None:
    """The modularity of one label a node, or None without links. The matrix must be symmetric unless `directed`."""
    return Objective.modularity(links, resolution=resolution, directed=directed).quality(labels)


def partition_result(
    graph: Graph, labels: Any, /, *, parts: Mapping[str, pl.DataFrame] | None = None, **summary: Any
) -> Result:
    """Rows `node, community` from one whole-number label a node, in the order of `graph.node_ids`.

    The summary gets `communities` and, unless it is given, the `modularity` of the graph without direction.
    """
    community = numbered(labels)
    if "modularity" not in summary:
        summary = {"modularity": modularity(community_links(graph, "modularity"), community), **summary}
    count = int(community.max(initial=-1)) + 1
    return Result(graph.node_table(community=community), parts or {}, {"communities": count, **summary})


def cover_result(
    graph: Graph,
    positions: Any,
    labels: Any,
    /,
    *,
    columns: Mapping[str, Any] | None = None,
    parts: Mapping[str, pl.DataFrame] | None = None,
    **summary: Any,
) -> Result:
    """Rows `node, community` and `columns` from distinct memberships: the node at `positions[i]` is in `labels[i]`.

    A node may have several rows or none. The summary gets `communities`.
    """
    community = numbered(labels, positions)
    keys = np.asarray(positions, np.int64) << 32 | community
    further = pl.DataFrame(dict(columns))[np.argsort(keys)].get_columns() if columns else []
    keys.sort()
    table = pl.DataFrame([graph.node_ids.gather(keys >> 32), pl.Series("community", keys & 0xFFFFFFFF), *further])
    return Result(table, parts or {}, {"communities": int(community.max(initial=-1)) + 1, **summary})
