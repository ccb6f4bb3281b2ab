"""Sets of nodes that a drawing keeps together or colours: communities, or the values of an attribute."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from plexmine.communities.multilevel import leiden_hierarchy
from plexmine.communities.objective import Objective
from plexmine.core.arrays import Longs
from plexmine.core.display import cell_text
from plexmine.core.matrices import link_matrix
from plexmine.core.numbering import numbered
from plexmine.plots.style import COLOURS

_MOST_TRIED = 5000


@dataclass(frozen=True)
class Groups:
    names: pl.Series
    """The most important first."""
    rows: pl.DataFrame
    """`group` (a place in `names`), the `position` of a node, and `layer` if members vary by layer."""
    node_count: int
    is_ranked: bool = False
    descriptions: dict[Any, str] = field(default_factory=dict)
    """By name, for groups that come with words."""
    modularity: float | None = None
    coloured: int = len(COLOURS)
    """At most so many of the first get a colour."""

    @staticmethod
    def of(memberships: pl.DataFrame, node_count: int, *, ranked: bool = False) -> "Groups":
        """From rows of `position` and `community`: the largest first, or if `ranked` in the order of their names."""
        sizes = memberships.group_by("community").agg(size=pl.len())
        sizes = sizes.sort("community") if ranked else sizes.sort("size", "community", descending=[True, False])
        rows = memberships.join(sizes.with_row_index("group"), "community", maintain_order="left")
        kept = [column for column in ("group", "position", "layer") if column in rows.columns]
        return Groups(sizes["community"], rows.select(kept), node_count, ranked)

    @staticmethod
    def found(links: csr_array, directed: bool, seed: int, among: Longs | None = None) -> "Groups":
        """The communities that `leiden` gives, of all nodes or `among` these. Negative links are left out."""
        size = links.shape[0]
        links = links if among is None else links[among][:, among]
        if links.nnz and not (links.data.min() > 0 and 1e-200 < links.data.max() < 1e200):
            links = links.maximum(0) / np.abs(links.data).max()
            links.eliminate_zeros()
        found = leiden_hierarchy(Objective.modularity(links, directed=directed), seed=seed)
        labels = numbered(found.labels)
        rows = pl.DataFrame({"group": labels, "position": np.arange(size) if among is None else among})
        return Groups(
            pl.Series("community", np.arange(labels.max(initial=-1) + 1)), rows, size, modularity=found.quality
        )

    def __len__(self) -> int:
        return len(self.names)

    def name(self, group: int) -> str:
        return cell_text(self.names[group])

    @cached_property
    def members(self) -> csr_array:
        """A row of ones for each group."""
        groups, nodes = (self.rows[column].to_numpy() for column in ("group", "position"))
        square = link_matrix(max(len(self), self.node_count), groups, nodes, None, symmetric=False)
        square.resize((len(self), self.node_count))
        return square

    @cached_property
    def sizes(self) -> Longs:
        return np.asarray(np.diff(self.members.indptr), np.int64)

    @cached_property
    def overlaps(self) -> bool:
        return bool(self.members.nnz > len(self.nodes()))

    def nodes(self, first: int | None = None) -> Longs:
        """The members of all groups, or of the `first` so many."""
        last = self.members.indptr[len(self) if first is None else min(first, len(self))]
        return np.flatnonzero(np.bincount(self.members.indices[:last], minlength=self.node_count))

    def nodes_in(self, group: int) -> Longs:
        return np.asarray(self.members.indices[slice(*self.members.indptr[group : group + 2])], np.int64)

    def distinct_first(self) -> "Groups":
        """Colours for the first groups that are at least half new. The ten largest cliques are nearly the same one."""
        is_taken, chosen = np.zeros(self.node_count, bool), list[int]()
        for group in range(min(len(self), _MOST_TRIED)):
            nodes = self.nodes_in(group)
            if len(chosen) < self.coloured and is_taken[nodes].mean() <= 0.5:
                is_taken[nodes] = True
                chosen.append(group)
        return replace(self._led_by(chosen), coloured=len(chosen))

    def by_turns(self, layers: list[str], room: int) -> "Groups":
        """The largest of each layer, then the second largest, unless the first `room` have all the largest."""
        sizes = self.rows.filter(pl.col("layer").is_in(layers)).group_by("layer", "group").len()
        turns = sizes.sort("len", "group", descending=[True, False]).with_columns(
            turn=pl.int_range(pl.len()).over("layer")
        )
        if (turns.filter(turn=0)["group"] < room).all():
            return self
        order = turns.sort("turn", "group")["group"].unique(maintain_order=True)
        return replace(self._led_by(order.to_list()), is_ranked=True)

    def _led_by(self, chosen: list[int]) -> "Groups":
        order = np.concatenate([chosen, np.setdiff1d(np.arange(len(self)), chosen)])
        rows = self.rows.with_columns(group=pl.Series(np.argsort(order)).gather(self.rows["group"]))
        return replace(self, names=self.names.gather(order), rows=rows)

    def in_layer(self, name: str) -> "Groups":
        return replace(self, rows=self.rows.filter(layer=name)) if "layer" in self.rows.columns else self

    def most_frequent(self) -> "Groups":
        """Each node in the one group that it has in most layers."""
        if "layer" not in self.rows.columns:
            return self
        counts = self.rows.group_by("position", "group").len().sort("len", "group", descending=[True, False])
        return replace(self, rows=counts.unique("position", keep="first").drop("len").sort("position"))
