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
    given = {"position": np.asarray(positions, np.int64), "community": np.asarray(labels, np.int64)}
    rows = pl.DataFrame(given | dict(columns or {})).sort("position", "community")
    rows = rows.with_columns(community=pl.Series(numbered(rows["community"]))).sort("position", "community")
    table = rows.select(graph.node_ids.gather(rows["position"]), pl.exclude("position"))
    return Result(table, parts or {}, {"communities": table["community"].n_unique(), **summary})
