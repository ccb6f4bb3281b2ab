"""What `compare_methods` measures of each community, on one scale for partitions, covers and described groups."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from plexmine.attributed.features import Features
from plexmine.attributed.guided.matrices import unit_lengths
from plexmine.communities.evaluation.quality import community_quality
from plexmine.communities.incidence import incidence
from plexmine.core.graph import Graph
from plexmine.core.result import Result
from plexmine.core.significance import LEVEL
from plexmine.patterns.community_chances import density_p_value
from plexmine.patterns.explaining.explain_communities import explain_communities

_WORDS = {"description": pl.String, "description_length": pl.Int64, "description_f1": pl.Float64}


@dataclass(frozen=True)
class Judge:
    graph: Graph
    features: Features | None
    describing: bool

    def scores(self, found: Result, members: pl.DataFrame) -> tuple[pl.DataFrame, dict[str, Any]]:
        """A row for each community of at least two of these members, and the method's scores."""
        members = members.select("position", "node", pl.col("community").cast(pl.Int64))
        quality = community_quality(self.graph, partition=members.select("node", "community"))
        table = quality.table.filter(pl.col("size") > 1).select("community", "size", "edges", "conductance")
        table = table.with_columns(density_p_value=self._p_values(table))
        members = members.join(table.select("community").with_row_index("row"), "community", maintain_order="left")
        means = {"conductance": pl.col("conductance"), "significant": pl.col("density_p_value") < LEVEL}
        if self.features is not None:
            table = table.with_columns(attribute_homogeneity=self._homogeneity(self.features, members))
            means["attribute_homogeneity"] = pl.col("attribute_homogeneity")
            if self.describing:
                words = self._descriptions(found, members, self.features.attributes)
                table = table.join(words, "community", "left", maintain_order="left")
                means["description_length"] = pl.col("description_length")
                means["description_f1"] = pl.col("description_f1").fill_null(0)
        placed = members["position"].n_unique()
        overall = {
            "communities": quality.table.height,
            "coverage": placed / self.graph.node_count,
            "overlap": members.height / placed if placed else None,
            "modularity": quality.summary["modularity"],
        }
        return table, overall | {name: _by_members(table, value) for name, value in means.items()}

    @cached_property
    def _density(self) -> float:
        size = self.graph.node_count
        return int(self.graph.adjacency(directed=False, weighted=False).nnz) / max(size * (size - 1), 1)

    def _p_values(self, table: pl.DataFrame) -> pl.Series:
        nodes, rows = self.graph.node_count, table.select("size", "edges").rows()
        values = {(size, links): density_p_value(size, links, nodes, self._density) for size, links in set(rows)}
        return pl.Series([values[row] for row in rows], dtype=pl.Float64)

    def _homogeneity(self, features: Features, members: pl.DataFrame) -> pl.Series:
        """The mean cosine between two members' features, scaled so that two random nodes have 0 and equal ones 1."""
        points = unit_lengths(features.matrix)
        described = np.diff(points.indptr) > 0

        def mean_cosines(positions: Any, rows: Any) -> Any:
            groups = incidence(len(described), positions, rows).T.tocsr()
            sizes = groups @ described
            products = (groups @ points).power(2).sum(axis=1) - sizes
            return np.divide(products, sizes * (sizes - 1), out=np.full(len(sizes), np.nan), where=sizes > 1)

        chance = mean_cosines(np.arange(len(described)), np.zeros(len(described)))[0]
        room = 1 - chance if chance < 1 - 1e-9 else np.nan
        return pl.Series((mean_cosines(members["position"], members["row"]) - chance) / room).round(12).fill_nan(None)

    def _descriptions(self, found: Result, members: pl.DataFrame, attributes: Sequence[str]) -> pl.DataFrame:
        """The method's own, which hold for all members, or else the rules of `explain_communities`."""
        if members.is_empty():
            return pl.DataFrame(schema={"community": pl.Int64, **_WORDS})
        if {"rank", "description", "length", "matches"} <= set(found.table.columns):
            f1 = 2 * pl.col("size") / (pl.col("size") + pl.col("matches"))
            return found.table.select("description", community="rank", description_length="length", description_f1=f1)
        rules = explain_communities(self.graph, partition=members.select("node", "community"), attributes=attributes)
        lengths = rules["terms"].group_by("community").agg(description_length=pl.col("length").sum())
        return rules.table.join(lengths, "community").select("community", *list(_WORDS)[:2], description_f1="f1")


def _by_members(table: pl.DataFrame, value: pl.Expr) -> float | None:
    """The mean over the communities that have the value, each counting as much as its size."""
    rows = table.select("size", value=value.cast(pl.Float64)).drop_nulls()
    return math.fsum(rows["size"] * rows["value"]) / math.fsum(rows["size"]) if rows.height else None
