"""Attributes as dimensions in which nodes agree: a category or tag that all have, or a number within a range."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from plexmine.attributed.described.holdings import at_both_ends, edge_ends
from plexmine.attributed.described.results import Words
from plexmine.communities.covers.agreement import Agreement
from plexmine.communities.covers.node_sets import neighbour_sets
from plexmine.core.arrays import Floats, Ints, Longs
from plexmine.core.matrices import entry_rows
from plexmine.core.scales import Scale, Selector
from plexmine.core.selectors import Described
from plexmine.errors import unknown
from plexmine.patterns.items import items_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# So that 0.2 and 0.3 lie within 0.1 of each other.
ROUNDING = 1 + 1e-9
_MICROSECONDS_A_DAY = 86_400e6


class AgreeingEnds(NamedTuple):
    """A row for each edge and each dimension in which its ends agree."""

    edge: Longs
    source: Ints
    """Entries of `Dimensions.held`, as are `target`."""
    target: Ints


class Dimensions:
    """Categories and tags come first, each a dimension in which its holders have the value 0. Numbers follow."""

    def __init__(self, described: Described, spread: float, max_range: Mapping[str, float] | None) -> None:
        from scipy.sparse import csr_array, hstack

        given, rows = _checked(max_range or {}, described), described.rows
        numeric = [each for each in described.scales if each.kind == "intervals" or each.attribute in given]
        nominal = [each for each in described.scales if each not in numeric]
        items = items_of(Described(nominal, rows), 2) if nominal else None
        self._selectors = items.selectors if items else []
        self._columns = [rows[each.attribute] for each in numeric]
        numbers = np.array([_numbers(each) for each in self._columns]).reshape(-1, rows.height).T
        self._ranges = {
            column.name: given.get(column.name, spread * quartile_range(values))
            for column, values in zip(self._columns, numbers.T, strict=True)
        }
        self.width = np.r_[np.full(len(self._selectors), np.inf), ROUNDING * np.array([*self._ranges.values()])]
        known = np.isfinite(numbers)
        self.held = hstack([*([items.by_row()] if items else []), csr_array(known)], format="csr").sorted_indices()
        self.values: Floats = np.zeros(self.held.nnz)
        """One for each entry of `held`, which is the matrix of nodes by dimensions."""
        self.values[self.held.indices >= len(self._selectors)] = numbers[known]
        self._by_dimension, self._numbers = self.held.tocsc(), numbers

    def agreement(self, least: int) -> Agreement:
        return Agreement(neighbour_sets(self.held), self.values, self.width, least)

    def agreeing_ends(self, links: "csr_array") -> AgreeingEnds:
        """With the edges in the order of `edge_ends`."""
        from scipy.sparse import csr_array

        held, ends = self.held, edge_ends(links)
        entries = csr_array((np.arange(1, held.nnz + 1, dtype=np.int32), held.indices, held.indptr), held.shape)
        at_source, at_target = at_both_ends(entries, held, *ends), at_both_ends(held, entries, *ends)
        edge = entry_rows(at_source)
        source, target = at_source.data - 1, at_target.data - 1
        close = np.abs(self.values[source] - self.values[target]) <= self.width[at_source.indices]
        return AgreeingEnds(edge[close], source[close], target[close])

    def conditions(self, dimensions: Ints, members: Ints) -> list[tuple[Selector, Ints]]:
        """What the members share in these dimensions, each with all the nodes that it is true of."""
        found = []
        for dimension in dimensions.tolist():
            if (number := dimension - len(self._selectors)) < 0:
                first, last = self._by_dimension.indptr[dimension : dimension + 2]
                found.append((self._selectors[dimension], self._by_dimension.indices[first:last]))
            else:
                column = self._columns[number]
                low, high = column.gather(members).min(), column.gather(members).max()
                selector = Scale(column.name, "intervals").range_selector(low, high)
                found.append((selector, column.is_between(low, high).arg_true().to_numpy()))
        return found

    def shared_by(self, sets: "csr_array") -> "csr_array":
        """For a 0/1 matrix of sets by nodes, the boolean matrix of sets by the dimensions in which they agree."""
        counts = (sets @ self.held.astype(np.int32)).sorted_indices()
        row = entry_rows(counts)
        agrees = counts.data == np.diff(sets.indptr)[row]
        for dimension, values in enumerate(self._numbers.T, len(self._selectors)):
            own, entries = values[sets.indices], np.flatnonzero(agrees & (counts.indices == dimension))
            own = np.where(np.isfinite(own), own, 0)
            ranges = np.maximum.reduceat(own, sets.indptr[:-1]) - np.minimum.reduceat(own, sets.indptr[:-1])
            agrees[entries] = ranges[row[entries]] <= self.width[dimension]
        counts.data = agrees
        counts.eliminate_zeros()
        return counts

    def ranges(self) -> pl.DataFrame:
        return pl.DataFrame([*self._ranges.items()], {"attribute": pl.String, "max_range": pl.Float64}, orient="row")


def conjunction(conditions: Sequence[tuple[Selector, Ints]]) -> Words:
    selectors = sorted((selector for selector, _ in conditions), key=lambda each: each[:2])
    matches = reduce(
        lambda few, more: np.intersect1d(few, more, assume_unique=True),
        sorted((each for _, each in conditions), key=len),
    )
    description, predicate = (" AND ".join(each[part] for each in selectors) for part in (1, 2))  # type: ignore[misc]
    return Words(description, predicate, len(selectors), len(matches))


def _checked(max_range: Mapping[str, float], described: Described) -> Mapping[str, float]:
    types = {each.attribute: described.rows[each.attribute].dtype for each in described.scales}
    numeric = [name for name, type in types.items() if type.is_numeric() or type in (pl.Date, pl.Datetime)]
    for name in max_range:
        if name not in numeric:
            raise unknown("numeric attribute in use", name, numeric, "max_range")
    return max_range


def _numbers(column: pl.Series) -> Floats:
    """With times in days, and NaN for a missing value."""
    if column.dtype.is_temporal():
        column = column.dt.epoch("us") / _MICROSECONDS_A_DAY
    return column.cast(pl.Float64).to_numpy()


def quartile_range(values: Floats) -> float:
    known = values[np.isfinite(values)]
    return float(np.ptp(np.quantile(known, [0.25, 0.75]))) if len(known) else 0.0
