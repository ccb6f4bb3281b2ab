"""The features that tell a link's two directions apart."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from plexmine.core.arrays import Ints, kernel_array
from plexmine.core.matrices import link_matrix
from plexmine.prediction.links.known import Known, entries
from plexmine.prediction.projections import row_similarity

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Columns = dict[str, Any]
Group = Callable[[Ints, Ints], Columns]


def direction_groups(known: Known, sets: Sequence[str], layers: dict[str, pl.Expr]) -> Iterator[Group]:
    if "direct" in sets:
        yield _paths(known.arcs)
    if "indirect" in sets:
        one_way = {layer.key for layer in known.nodes.graph.layers if layer.directed}
        keys = pl.DataFrame({"layer": sorted(one_way)})
        # By the layer and not by its events, which a split may all remove: each round needs the same columns.
        for name, rows in layers.items():
            if keys.filter(rows).height:
                yield partial(_links_in, name, known.arcs_where(rows))
    if "activity" in sets and "time" in known.events.columns:
        yield _times(known)


def _paths(arcs: "csr_array") -> Group:
    """Resource allocation along each of the four ways in which two arcs can join a pair."""
    from scipy.sparse import vstack

    size, both = arcs.shape[0], vstack([arcs, arcs.T], format="csr")
    both.sort_indices()
    shared, (leaving, entering) = row_similarity(both, "resource_allocation"), np.split(np.diff(both.indptr) * 1.0, 2)

    def columns(sources: Ints, targets: Ints) -> Columns:
        return {
            "paths from source to target": shared.of_pairs(sources, targets + size),
            "paths from target to source": shared.of_pairs(sources + size, targets),
            "nodes that both link to": shared.of_pairs(sources, targets),
            "nodes that link to both": shared.of_pairs(sources + size, targets + size),
            "out-degree of the source": leaving[sources],
            "in-degree of the source": entering[sources],
            "out-degree of the target": leaving[targets],
            "in-degree of the target": entering[targets],
            "out-degree times in-degree": leaving[sources] * entering[targets],
        }

    return columns


def _links_in(name: str, arcs: "csr_array", sources: Ints, targets: Ints) -> Columns:
    return {
        f"linked this way in {name}": entries(arcs, sources, targets),
        f"linked back in {name}": entries(arcs, targets, sources),
    }


def _times(known: Known) -> Group:
    """As ranks among the layer's events, and 0 for never."""
    timed = known.events.filter(known.in_target).drop_nulls("time").with_columns(pl.col("time").rank() / pl.len())
    rows = timed.group_by("source", "target").agg(pl.max("time"))
    ends = kernel_array(rows["source"], np.int32), kernel_array(rows["target"], np.int32)
    latest = link_matrix(known.size, *ends, kernel_array(rows["time"], np.float64), symmetric=False)
    sent, received = (latest.max(axis=axis).toarray() for axis in (1, 0))

    def columns(sources: Ints, targets: Ints) -> Columns:
        return {
            "time of the source's latest link out": sent[sources],
            "time of the target's latest link in": received[targets],
            "time of the link back": entries(latest, targets, sources),
        }

    return columns
