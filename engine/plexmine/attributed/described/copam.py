"""All maximal groups that are connected, dense, and alike in enough attributes."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, NamedTuple

import numpy as np

from plexmine.attributed.described.dimensions import Dimensions, conjunction
from plexmine.attributed.described.holdings import edge_ends
from plexmine.attributed.described.limits import TIME_LIMIT, Clock, GroupSize, at_largest_size
from plexmine.attributed.described.results import Group, described_result, inner_edges, plain_links, without_overlap
from plexmine.communities.covers.dense_quasi_cliques import dense_quasi_cliques
from plexmine.communities.incidence import incidence
from plexmine.core.arrays import Floats, Ints
from plexmine.core.graph import Graph
from plexmine.core.matrices import link_matrix
from plexmine.core.notes import note, warn
from plexmine.core.options import Count, Fraction, NonNegative, Positive, Range
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.scales import DEFAULT_BINS
from plexmine.core.selectors import describe_nodes

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_USUAL_K = 10
_MOST_PATTERNS = 2_000_000


@analysis
def copam(
    graph: Graph,
    *,
    k: Count | None = 10,
    min_size: GroupSize | None = None,
    gamma: Annotated[float, Range(least=1 / 3, most=1)] = 0.8,
    min_length: Count | None = None,
    attributes: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    selectors: Mapping[str, str] | None = None,
    spread: NonNegative = 0.5,
    max_range: Mapping[str, NonNegative] | None = None,
    max_overlap: Fraction | None = None,
    time_limit: Positive | None = TIME_LIMIT,
) -> Result:
    """Dense groups that agree on enough attributes, and lie in no larger such group.

    CoPaM (Moser, Colak, Rafiey and Ester 2009), by exhaustive search. A pattern is connected, has a share `gamma` of
    all possible links, and agrees on at least `min_length` attributes: a category, a tag that all have, or a number
    within a range. It grows one neighbour at a time, which finds all for `gamma` from 1/2. From 1/3, pairs of
    patterns with one common node are merged too. The paper does not rank patterns: here the quality is density · size ·
    length. Direction and weights are ignored.

    Rows `rank, description, predicate, length, matches, size, edges, quality, density, conductance, density_p_value`.
    `predicate` selects the members and any other node like them, `matches` in all. The part `members` has rows
    `rank, node`, and `ranges` has the `max_range` of each numeric attribute. The summary counts all `patterns`.

    Args:
        k: How many patterns to return. Without a value, all.
        min_size: The fewest members. By default 5, or the largest size below that at which there is a pattern.
        gamma: The share of all possible links that a pattern has.
        min_length: On how many attributes or tags the members must agree. By default it is lowered until there are
            10 patterns, and the length on the way whose best 10 have the highest total quality is used.
        attributes: Use only these attributes. By default, all that do not look like ids.
        ignore: Leave these attributes out.
        selectors: Further selectors, each a name and a SQL condition on `nodes`.
        spread: By how much numbers that agree may differ, in interquartile ranges of their attribute.
        max_range: That limit for single attributes, in their own unit; for times, in days.
        max_overlap: Pass over a pattern whose Jaccard overlap with a better one in the result is above this.
        time_limit: Stop searching after this many seconds, with the patterns found so far.
    """
    links, clock = plain_links(graph, "copam"), Clock(time_limit)
    dimensions = Dimensions(describe_nodes(graph, attributes, ignore, selectors, DEFAULT_BINS), spread, max_range)
    search = _Search(links, dimensions, gamma, clock)
    order, min_size = at_largest_size(lambda size: search.at(size, min_length), min_size, 5, clock)
    members, shared, quality, min_length = search.best

    def row(matrix: "csr_array", index: int) -> Ints:
        return matrix.indices[matrix.indptr[index] : matrix.indptr[index + 1]]  # type: ignore[no-any-return]

    groups = []
    for place in without_overlap((row(members, each) for each in order), k, max_overlap):
        index = order[place]
        words = conjunction(dimensions.conditions(row(shared, index), row(members, index)))
        groups.append(Group(row(members, index), words, quality[index]))
    if search.overflowed:
        warn(f"copam stopped after {_MOST_PATTERNS:,} patterns: better ones may exist. Raise gamma or min_length.")
    complete = clock.report("copam", "raise gamma or min_length") and not search.overflowed
    if complete and not groups:
        note(f"No {min_size} nodes are that dense and agree on enough. Lower gamma, min_size or min_length.")
    summary = {"patterns": len(order), "min_size": min_size, "min_length": min_length, "complete": complete}
    return described_result(graph, links, groups, {}, summary, ranges=dimensions.ranges())


class _Patterns(NamedTuple):
    members: "csr_array"
    shared: "csr_array"
    """Each pattern's dimensions."""
    quality: Floats
    min_length: int

    @property
    def worth(self) -> float:
        return float(np.sort(self.quality)[-_USUAL_K:].sum())


class _Search:
    def __init__(self, links: "csr_array", dimensions: Dimensions, gamma: float, clock: Clock) -> None:
        self._links, self._dimensions, self._gamma, self._clock = links, dimensions, gamma, clock
        self._ends = edge_ends(links)
        self._agreed = np.bincount(dimensions.agreeing_ends(links).edge, minlength=links.nnz // 2)
        self.overflowed, self.best = False, _Patterns(links[:0], links[:0], np.empty(0), 1)
        with clock.paused():
            dense_quasi_cliques(links[:2, :2], gamma)

    def at(self, min_size: int, min_length: int | None) -> list[int]:
        """Set `best`, and return its patterns by falling quality."""
        # A pattern has at least this many edges, and the ends of each agree on all that it agrees on.
        edges = min(max(int(self._gamma * min_size * (min_size - 1) / 2), 1), len(self._agreed))
        length = min_length or max(int(np.partition(self._agreed, -edges)[-edges]), 1)
        while length and not self._clock.is_up():
            found = self._patterns(min_size, length)
            # At a lower length, a good pattern can vanish into larger ones that agree on less.
            if found.worth > self.best.worth or not self.best.worth:
                self.best = found
            if min_length or len(found.quality) >= _USUAL_K:
                break
            length -= 1 + length // 16
        return np.argsort(-self.best.quality, kind="stable").tolist()  # type: ignore[no-any-return]

    def _patterns(self, min_size: int, length: int) -> _Patterns:
        nodes, (source, target) = self._links.shape[0], (end[self._agreed >= length] for end in self._ends)
        sets, cut_short = dense_quasi_cliques(
            link_matrix(nodes, source, target, None, symmetric=True),
            self._gamma,
            min_size=min_size,
            max_groups=_MOST_PATTERNS,
            time_limit=self._clock.left(),
            agreement=self._dimensions.agreement(length),
        )
        self.overflowed |= cut_short == "max_groups"
        self._clock.complete &= cut_short != "time_limit"
        members = incidence(nodes, sets.nodes, sets.labels).T.tocsr()
        shared = self._dimensions.shared_by(members)
        quality = 2 * inner_edges(self._links, sets) * np.diff(shared.indptr) / (sets.sizes - 1)
        return _Patterns(members, shared, quality, length)
