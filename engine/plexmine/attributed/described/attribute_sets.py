"""The attribute sets whose nodes most exceed chance in lying in quasi-cliques.

The graphs of many sets are searched as one. A longer set keeps only the edges in the core of the set that it extends,
and quasi-cliques are looked for only where that core is large enough to reach the top k.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from plexmine.attributed.described.clusters import Powers, aim_at, covered_states
from plexmine.attributed.described.holdings import at_both_ends, edge_ends, item_bits
from plexmine.attributed.described.limits import Clock
from plexmine.attributed.described.states import plain_layer, states_of
from plexmine.communities.covers.degree_quasi_cliques import links_needed
from plexmine.core.arrays import Bools, Floats, Ints, Longs
from plexmine.core.matrices import entry_rows, link_matrix
from plexmine.core.progress import Progress
from plexmine.measures.core_numbers import coreness
from plexmine.measures.links import Links
from plexmine.patterns.items import Pattern

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_ENTRIES_A_BATCH, _WORDS_A_BATCH = 1_000_000, 2_000_000
_FIRST_SETS, _TASKS = 32, 16
_BELOW = 1 - 1e-9


class Wanted(NamedTuple):
    k: int | None
    gamma: float
    min_size: int
    min_support: int
    min_coverage: float
    min_lift: float
    max_length: int
    keep_redundant: bool


class AttributeSet(NamedTuple):
    """Sorts best first."""

    loss: float
    length: int
    pattern: Pattern
    support: int
    expected: float
    members: tuple[int, ...]


class _Batch(NamedTuple):
    """Sets of one length, with a row for each of their edges, in order of the sets."""

    items: Ints
    owner: Longs
    edge: Longs


class Expectation:
    """The share of nodes that would have enough neighbours among so many nodes drawn at random."""

    def __init__(self, links: "csr_array", degree_needed: int) -> None:
        degree, self._needed, self._nodes = np.diff(links.indptr), degree_needed, links.shape[0]
        self._degrees, self._counts = np.unique(degree[degree >= degree_needed], return_counts=True)
        self._known: Floats = np.full(self._nodes + 1, np.nan)

    def __call__(self, support: Longs) -> Floats:
        from scipy.special import bdtrc

        support = np.minimum(support, self._nodes)
        if len(new := np.unique(support[np.isnan(self._known[support])])):
            chances = bdtrc(self._needed - 1, self._degrees, (new[:, None] - 1) / (self._nodes - 1))
            self._known[new] = np.maximum((chances * self._counts).sum(axis=1) / self._nodes, 1e-300)
        return np.asarray(self._known[support], np.float64)


class SetSearch:
    def __init__(self, links: "csr_array", by_node: "csr_array", family: Ints, wanted: Wanted, clock: Clock) -> None:
        self.best: list[AttributeSet] = []
        self._wanted, self._clock, self._nodes, self._family = wanted, clock, links.shape[0], family
        self._degree_needed = links_needed(wanted.gamma, wanted.min_size)
        self._expected = Expectation(links, self._degree_needed)
        source, target = edge_ends(links)
        in_core = coreness(Links(links, links)) >= self._degree_needed
        self._ends = tuple(end[in_core[source] & in_core[target]] for end in (source, target))
        self._shared, self._bits = at_both_ends(by_node, by_node, *self._ends), item_bits(by_node, "scpm")

    def run(self) -> list[AttributeSet]:
        edges = np.arange(len(self._ends[0]))
        with Progress("Attribute sets") as self._progress:
            self._extend(_Batch(np.empty((1, 0), np.int32), np.zeros_like(edges), edges))
        return self.best

    def _bar(self) -> float:
        kth = -self.best[-1].loss if len(self.best) == self._wanted.k else 0.0
        return max(kth, self._wanted.min_lift) * _BELOW

    def _may_enter(self, covered: Longs, support: Longs) -> Bools:
        coverage, wanted = np.minimum(covered / support, 1), self._wanted
        is_enough = (covered >= wanted.min_size) & (coverage >= wanted.min_coverage * _BELOW)
        return is_enough & (coverage / self._expected(support) >= self._bar())

    def _extend(self, parents: _Batch) -> None:
        if not len(parents.edge) or self._clock.is_up():
            return
        batch, support = self._children(parents)
        self._progress.advance(len(support))
        if not len(support):
            return
        keys = np.concatenate([batch.owner * self._nodes + end[batch.edge] for end in self._ends])
        ends, keys = _numbered(keys)
        source, target = ends.reshape(2, -1)
        together = link_matrix(len(keys), source, target, None, symmetric=True)
        alive = coreness(Links(together, together)) >= self._degree_needed
        owner = keys // self._nodes
        most = np.bincount(owner[alive], minlength=len(support))
        waiting, count = np.argsort(-most / support / self._expected(support), kind="stable"), _FIRST_SETS
        while len(waiting := waiting[self._may_enter(most[waiting], support[waiting])]) and not self._clock.is_up():
            now, waiting, count = np.isin(owner, waiting[:count]), waiting[count:], 4 * count
            inner = alive[source] & alive[target] & now[source]
            alive[now] = self._covered(owner, source[inner], target[inner])[now]
            self._offer(batch.items, support, keys[alive & now])
        if batch.items.shape[1] < self._wanted.max_length:
            # No longer set covers more nodes, and none has a lower expectation than one of the smallest support.
            most = np.bincount(owner[alive], minlength=len(support))
            smallest = np.full(len(support), self._wanted.min_support)
            inner = alive[source] & alive[target] & self._may_enter(most, smallest)[batch.owner]
            for some in self._in_batches(_Batch(batch.items, batch.owner[inner], batch.edge[inner])):
                self._extend(some)

    def _children(self, parents: _Batch) -> tuple[_Batch, Longs]:
        """The frequent sets with one more, commoner item that have edges enough for a quasi-clique."""
        rows, width = self._shared[parents.edge], self._shared.shape[1]
        row = entry_rows(rows)
        is_new = rows.indices < parents.items.min(axis=1, initial=width)[parents.owner][row]
        row = row[is_new]
        owner, keys = _numbered(parents.owner[row] * width + rows.indices[is_new])
        items = np.c_[keys % width, parents.items[keys // width]].astype(np.int32)
        has_edges = 2 * np.bincount(owner) >= self._wanted.min_size * self._degree_needed
        hopeful = np.flatnonzero(has_edges & (self._family[items[:, 1:]] != self._family[items[:, :1]]).all(axis=1))
        support, step = np.zeros(len(keys), np.int64), _WORDS_A_BATCH // self._bits.shape[1] + 1
        for some in (hopeful[first : first + step] for first in range(0, len(hopeful), step)):
            support[some] = np.bitwise_count(np.bitwise_and.reduce(self._bits[items[some].T])).sum(axis=1)
        frequent = support >= self._wanted.min_support
        order = np.flatnonzero(frequent[owner])
        order = order[pl.Series(owner[order]).arg_sort().to_numpy()]
        batch = _Batch(items[frequent], (np.cumsum(frequent) - 1)[owner[order]], parents.edge[row[order]])
        return batch, support[frequent]

    def _in_batches(self, batch: _Batch) -> Iterator[_Batch]:
        """The rarest sets first, since they raise the bar most."""
        entries = np.bincount(batch.owner, np.diff(self._shared.indptr)[batch.edge])
        cuts = np.flatnonzero(np.diff((np.cumsum(entries) // _ENTRIES_A_BATCH)[batch.owner])) + 1
        for owner, edge in zip(np.split(batch.owner, cuts)[::-1], np.split(batch.edge, cuts)[::-1], strict=True):
            yield _Batch(batch.items, owner, edge)

    def _covered(self, owner: Longs, source: Ints, target: Ints) -> Bools:
        wanted, covered = self._wanted, np.zeros(len(owner), np.bool_)
        states = states_of(plain_layer(len(owner), source, target), len(owner), self._degree_needed)
        # The least linked nodes come first: they are quickly ruled out, which leaves less to search for the others.
        roots = states.node[np.argsort(states.arcs.sizes, kind="stable")]
        parts = [roots[owner[roots] % _TASKS == task] for task in range(_TASKS)]
        aim = aim_at(states, wanted.gamma, wanted.min_size, 1, Powers(0, 0, 0), alike=True)
        covered[states.node] = covered_states(states, aim, parts, self._clock)
        return covered

    def _offer(self, items: Ints, support: Longs, covered: Longs) -> None:
        sets, firsts, counts = np.unique(covered // self._nodes, return_index=True, return_counts=True)
        good = self._may_enter(counts, support[sets])
        for index, first, count in zip(sets[good], firsts[good], counts[good], strict=True):
            pattern, expected = tuple(items[index].tolist()), self._expected(support[[index]]).item()
            members = tuple((covered[first : first + count] % self._nodes).tolist())
            lift = float(f"{count / support[index] / expected:.12g}")
            self.best.append(AttributeSet(-lift, len(pattern), pattern, int(support[index]), expected, members))
        distinct: dict[tuple[int, ...], AttributeSet] = {}
        for each in sorted(self.best):
            distinct.setdefault(each.pattern if self._wanted.keep_redundant else each.members, each)
        self.best = list(distinct.values())[: self._wanted.k]


def _numbered(keys: Longs) -> tuple[Ints, Longs]:
    """Each key's place among the distinct ones, and those."""
    places = (pl.Series(keys).rank("dense") - 1).to_numpy().astype(np.int32)
    distinct = np.empty(places.max(initial=-1) + 1, np.int64)
    distinct[places] = keys
    return places, distinct
