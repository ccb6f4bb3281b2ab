"""Communities of users, items or tags, found in a multiplex of what they have in common."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl

from plexmine.communities.by_name import run_method
from plexmine.core.arrays import Longs
from plexmine.core.loading import load
from plexmine.core.numbering import numbered
from plexmine.errors import PlexmineError
from plexmine.measures.links import Links
from plexmine.measures.similarity.neighbourhood import NeighbourhoodScore, SharedNeighbours

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# A full projection of popular items is nearly complete, and has no communities left to find.
_PARTNERS = 10


class Grouping(NamedTuple):
    """An analysis that divides a graph or a multiplex, and how to call it."""

    method: str
    options: Mapping[str, Any] | None
    seed: int

    def communities(self, layers: "Sequence[csr_array]") -> Longs:
        """A label for each row of these matrices, by falling size. A row that is like no other is alone."""
        size = layers[0].shape[0]
        labels = size + np.arange(size)
        edges = pl.concat(projection(each).with_columns(layer=pl.lit(str(n))) for n, each in enumerate(layers))
        if edges.height:
            found = run_method(load(":memory:", edges=edges, directed=False), self.method, self.seed, self.options)
            table = found.parts.get("nodes", found.table) if "layer" in found.table.columns else found.table
            if not {"node", "community"} <= set(table.columns) or table["node"].is_duplicated().any():
                raise PlexmineError(f"{self.method} does not give each node one community. Choose one such as leiden.")
            labels[table["node"].cast(pl.Int64).to_numpy()] = table["community"].rank("dense").to_numpy() - 1
        return numbered(labels)


def row_similarity(matrix: "csr_array", score: NeighbourhoodScore = "cosine") -> SharedNeighbours:
    """Of rows as sets of columns."""
    square = matrix.astype(np.bool_).astype(np.float64)
    square.resize((max(matrix.shape),) * 2)
    return SharedNeighbours(Links.of(square, symmetric=False), score)


def projection(matrix: "csr_array") -> pl.DataFrame:
    """Edges from each row to the rows most like it, weighing that cosine."""
    rows = np.flatnonzero(np.diff(matrix.indptr)).astype(np.int32)
    sources, targets, scores = row_similarity(matrix).best_of_each(rows, _PARTNERS)
    ends = {"source": np.minimum(sources, targets), "target": np.maximum(sources, targets)}
    return pl.DataFrame({**ends, "weight": scores}).unique(list(ends), maintain_order=True)
