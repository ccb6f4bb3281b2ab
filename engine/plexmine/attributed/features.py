"""Node attributes as one sparse matrix of yes-or-no features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack

from plexmine.core.arrays import Ints, Longs
from plexmine.core.graph import Graph
from plexmine.core.scales import DEFAULT_BINS, Scale, Selector
from plexmine.core.selectors import describe_nodes
from plexmine.patterns.coding import Coded
from plexmine.patterns.items import coded_columns


@dataclass(frozen=True)
class Features:
    """A feature is a category, a tag or a bin of numbers. Those of one attribute stand together, in order of value."""

    matrix: csr_array
    """Ones, with a row a node in node order and a column a feature. A missing value has no feature."""
    owner: Ints
    """Each feature's place in `scales`."""
    scales: list[Scale]
    """One an attribute, by name. A node has at most one feature of each, unless its `kind` is tags."""
    values: pl.DataFrame
    """The attributes as they are stored."""
    describe: Callable[[], list[Selector]]

    @cached_property
    def selectors(self) -> list[Selector]:
        """Each feature's `description` and `predicate`. Most methods never ask, and thousands take a while."""
        return self.describe()

    @property
    def names(self) -> list[str]:
        return [selector.description for selector in self.selectors]

    @property
    def attributes(self) -> list[str]:
        return [scale.attribute for scale in self.scales]

    @property
    def holders(self) -> Longs:
        """How many nodes have each feature."""
        return np.bincount(self.matrix.indices, minlength=len(self.owner))

    @property
    def by_attribute(self) -> csr_array:
        """Ones, with a row a feature and a column an attribute."""
        count = len(self.owner)
        return csr_array((np.ones(count), self.owner, np.arange(count + 1)), shape=(count, len(self.scales)))

    def block(self, attribute: int) -> csr_array:
        """The columns of the attribute at this place in `scales`."""
        return self.matrix[:, slice(*np.searchsorted(self.owner, [attribute, attribute + 1]))]

    def shares(self) -> csr_array:
        """The matrix with each node's features of one attribute adding up to 1."""
        shares = self.matrix.copy()
        owners = self.owner[shares.indices]
        opens = np.diff(owners, prepend=-1) != 0
        opens[shares.indptr[:-1][np.diff(shares.indptr) > 0]] = True
        lengths = np.diff(np.flatnonzero(opens), append=shares.nnz)
        shares.data /= np.repeat(lengths, lengths)
        return shares


def node_features(
    graph: Graph,
    attributes: Sequence[str] | None,
    ignore: Sequence[str] | None,
    *,
    bins: int = DEFAULT_BINS,
    min_nodes: int = 1,
) -> Features:
    """The features that at least `min_nodes` of the view's nodes have. There may be none."""
    described = describe_nodes(graph, attributes, ignore, None, bins)
    columns = coded_columns(described)
    chosen = [_codes(column, min_nodes) for column in columns]
    blocks = [column.flags()[:, codes] for column, codes in zip(columns, chosen, strict=True)]
    matrix = hstack(blocks, format="csr", dtype=np.float64)
    # A list may hold a tag twice.
    matrix.sum_duplicates()
    matrix.data[:] = 1
    owner = np.repeat(np.arange(len(columns), dtype=np.int32), [len(own) for own in chosen])
    return Features(
        matrix, owner, *described, lambda: [each for column in columns for each in _selectors(column, min_nodes)]
    )


def _codes(column: Coded, min_nodes: int) -> list[int]:
    if column.scale.kind in ("categories", "tags"):
        return [code for _, code in column.frequent_values(min_nodes)]
    return [selector.codes[0] for selector in _selectors(column, min_nodes)]


def _selectors(column: Coded, min_nodes: int) -> list[Selector]:
    """Those of single values and bins: an interval over several bins would overlap the others."""
    return [selector for selector in column.selectors(min_nodes) if len(selector.codes) == 1]
