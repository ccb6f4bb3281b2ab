"""How well communities fit the links."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from plexmine.communities.partition import community_links
from plexmine.core.chaining import NodeColumn, memberships
from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.registry import analysis, distributed
from plexmine.core.relations import bind
from plexmine.core.result import Result
from plexmine.quoting import Fragment
from plexmine.store.frames import fetch_frame
from plexmine.store.instances import Lease
from plexmine.store.interrupts import interruptible

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_QUERY = "communities/community_quality"


@analysis
@distributed()
def community_quality(graph: Graph, *, partition: NodeColumn = "leiden") -> Result:
    """How well each community of a partition or cover stands out from the rest of the graph.

    One row a community, largest first: `size`, `edges` inside it, `inner_weight`, `cut_weight`, `density`,
    `conductance` (cut over volume), `local_modularity`, `modularity_share`, `segregation`, `inverse_odf` and the
    local modularities `r`, `m` and `l`. Low is good for conductance, and high for the rest. A value that would be
    0 / 0 is null, and `m` and `l` are infinite when no link leaves. Weights count, and direction is ignored.

    The summary's `modularity` is the sum of the shares. In a cover, a pair's term is divided by the product of the
    two nodes' numbers of communities; without overlap that is ordinary modularity.

    Args:
        partition: The communities: an attribute, a saved result or an analysis. Tags make a cover.
    """
    members = memberships(graph, partition)
    if graph.weighted and not graph.distributed:  # the query refuses negative weights too, in fewer words
        community_links(graph, "community_quality")
    table = graph.query(_QUERY, {"given_members": members}, partition=Fragment("given_members"))
    counts = np.bincount(members["position"].to_numpy(), minlength=graph.node_count)
    if unplaced := int((counts == 0).sum()):
        note(f"{unplaced:,} of {len(counts):,} nodes are in no community, and add nothing to the modularity.")
    return Result(
        table, summary=overall_quality(table) | {"unplaced": unplaced, "overlapping": int((counts > 1).sum())}
    )


def quality_table(links: "csr_array", labels: Any, positions: Any = None) -> pl.DataFrame:
    """The table of `community_quality` for a symmetric matrix and one label a node, or a label for each position."""
    entries, nodes = links.tocoo(), np.arange(links.shape[0])
    pairs = pl.DataFrame({"source_key": entries.row, "target_key": entries.col, "weight": entries.data})
    frames = {
        "view_pairs": pairs.filter(pl.col("source_key") < pl.col("target_key")),
        "view_nodes": pl.DataFrame({"node_key": nodes, "node": nodes}),
        "given_members": pl.DataFrame({"node": nodes if positions is None else positions, "community": labels}),
    }
    lease = Lease()
    with lease.instance.cursor() as connection, interruptible(connection):
        connection.execute("SET enable_progress_bar = false").complete()
        for name, frame in frames.items():
            connection.register(name, frame.to_arrow())
        return fetch_frame(connection, bind(_QUERY, partition=Fragment("given_members")))


def overall_quality(table: pl.DataFrame) -> dict[str, Any]:
    """The modularity of all communities in a quality table, and the means of their finite values."""
    shares = table["modularity_share"].drop_nulls()
    finite = {name: table[name].filter(table[name].is_finite()) for name in ("conductance", "r", "m", "l")}
    means = {
        f"mean_{name}": math.fsum(values) / len(values) if len(values) else None for name, values in finite.items()
    }
    return {"communities": table.height, "modularity": math.fsum(shares) if len(shares) else None, **means}
