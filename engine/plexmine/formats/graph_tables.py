"""A whole graph as two tables: what every reader of a graph format returns."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class GraphTables:
    edges: pl.DataFrame
    """`source`, `target`, then any of `layer`, `weight`, `time` and `end_time`, then attributes.

    Ids and layers are text, and so may times be. A layer without weights or times has nulls there.
    """
    nodes: pl.DataFrame
    """`node`, then attributes with the types that the file declares."""
    directed: bool | list[str]
    """Whether edges have a direction, or the layers whose edges do."""
    notes: Sequence[str] = ()
    node_label: str | None = None
    """The attribute that holds the names of the nodes."""
    node_time: str | None = None
    """The attribute that holds the time at which a node appears."""
    time_zone: str | None = None
    unless_directed: Sequence[str] = ()
    """Notes for a load that does not say whether edges have a direction."""
    name: str = ""
