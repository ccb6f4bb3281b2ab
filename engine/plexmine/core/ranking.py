"""The table of a node score."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from plexmine.core.graph import Graph


def ranking(graph: Graph, most: int | None = None, /, **columns: Any) -> pl.DataFrame:
    """Rows of `node` and these per-node arrays, highest in the first of them first, and ties in node order."""
    order = falling_order(np.asarray(next(iter(columns.values()))))[:most]
    return pl.DataFrame([column.gather(order) for column in graph.node_table(**columns)])


def falling_order(scores: NDArray[Any]) -> NDArray[np.uint32]:
    """The places of the scores, highest first, and equal ones in their own order."""
    # Two unstable sorts, which numpy does in vector registers, take a third of the time of a stable one.
    order = np.argsort(scores)[::-1]
    ranked = scores[order]
    steps = ranked[1:] != ranked[:-1]
    if not steps.all():
        order[1:] |= np.cumsum(steps, dtype=np.int64) << 32
        order = np.sort(order)
    return order.astype(np.uint32)
