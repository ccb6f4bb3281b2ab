"""Scores from shared neighbours: one row of the squared matrix at a time, of which only the best entries are kept.

Sums are whole numbers of a tiny unit, so the same terms give exactly the same score in any order.
"""

from typing import Literal, NamedTuple

import numpy as np

from plexmine.core.arrays import Adjacency, Floats, Ints, Longs
from plexmine.core.bisection import first_from
from plexmine.core.checks import require_time
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.row_scans import entry, prefetch, row
from plexmine.core.threads import map_ranges
from plexmine.measures.links import Links
from plexmine.measures.search.ahead import CACHE_BYTES, fetch_neighbours
from plexmine.measures.similarity.best_pairs import (
    Pairs,
    Search,
    Shortlist,
    beats,
    best_pairs,
    code_of,
    flush,
    goes_on,
    offer,
    wide,
)

NeighbourhoodScore = Literal["common_neighbours", "jaccard", "cosine", "adamic_adar", "resource_allocation"]

_SUM, _JACCARD, _SQUARED_COSINE = range(3)
_BARRED = 1 << 62
_HUB_DEGREE = 512
# Looking for a hub in a row costs about this many steps along the hub's own row.
_SEARCH_COST = 8
_SECONDS_A_STEP = 3e-9
_TRIALS = 1024


class _Scoring(NamedTuple):
    own: Adjacency
    holders: Adjacency
    """For each node, those that have it as a neighbour."""
    worth: Longs
    """What it adds to share a node."""
    formula: int


class _Tally(NamedTuple):
    cells: Longs
    """What each node shares with the source. For a ratio the low half holds its degree, which spares a cache miss."""
    touched: Ints
    favourites: Ints
    """The holders again, with each hub's in the order in which sharing only that hub ranks them."""


class SharedNeighbours:
    """One score on one graph. A node's neighbours are its row of `links.outgoing`; weights play no part."""

    def __init__(self, links: Links, score: NeighbourhoodScore) -> None:
        own, holders = Adjacency.of(links.outgoing), Adjacency.of(links.incoming)
        self._degrees, self._popularity = np.diff(own.start), np.diff(holders.start)
        formula = {"jaccard": _JACCARD, "cosine": _SQUARED_COSINE}.get(score, _SUM)
        if score in ("adamic_adar", "resource_allocation"):
            self._unit = 2.0 ** (int(self._degrees.max(initial=0)).bit_length() - 61)
            worth = np.rint(_rarity(np.arange(self._popularity.max(initial=0) + 1), score) / self._unit)
            worth = np.maximum(worth.astype(np.int64), 1)[self._popularity]
        else:
            self._unit, worth = 1.0, np.full(links.size, 1 if formula == _SUM else 1 << 32)
        self._scoring = _Scoring(own, holders, worth, formula)

    def of_pairs(self, sources: Ints, targets: Ints) -> Floats:
        swapped = self._degrees[sources] < self._degrees[targets]
        larger, smaller = np.where(swapped, targets, sources), np.where(swapped, sources, targets)
        order = np.sort(larger.astype(np.int64) << 32 | np.arange(len(larger))).astype(np.int32)
        scores = np.empty(len(order))

        def fill(first: int, stop: int) -> None:
            some, marks = order[first:stop], np.zeros(len(self._degrees), np.int32)
            _score_pairs(self._scoring, Pairs(larger[some], smaller[some], scores), some, marks)

        map_ranges(fill, len(order), 65536)
        return self._finished(scores)

    def best_of_each(self, sources: Ints, k: int, *, unlinked: bool = False) -> Pairs:
        """Each source's k best partners that share a neighbour with it; with `unlinked`, those it has no link with."""
        return self._best(sources, min(k, len(self._degrees)), False, unlinked)

    def best_overall(self, k: int, *, unlinked: bool = False) -> Pairs:
        """The k best pairs of the graph, each with its earlier node as the source."""
        sources = np.flatnonzero(self._degrees).astype(np.int32)
        if self._scoring.formula == _SUM:
            # The large nodes raise the bar, which most of the others then cannot reach.
            sources = sources[np.argsort(-np.log2(self._degrees[sources]).astype(np.int8), kind="stable")]
        most = min(len(sources) ** 2, int(np.square(self._popularity, dtype=np.float64).sum())) // 2
        return self._best(sources, min(k, most), True, unlinked)

    def _best(self, sources: Ints, k: int, overall: bool, unlinked: bool) -> Pairs:
        scoring, size = self._scoring, len(self._degrees)
        if not (overall and scoring.formula == _SUM):  # there, the best pairs soon rule out most sources
            some = sources[:: len(sources) // _TRIALS + 1].copy()
            steps = _count_steps(scoring, some) * len(sources) / max(len(some), 1)
            mend = "Many nodes share the same hubs. Name fewer nodes or pairs, or leave the hubs out with a view."
            require_time(steps * _SECONDS_A_STEP, "Comparing neighbours", mend)
        favourites = scoring.holders.neighbours if scoring.formula == _SUM else self._holders_by_degree()

        def new_search() -> Search:
            cells = self._degrees * (scoring.formula != _SUM)
            tally = _Tally(cells, np.empty(size + 1, np.int32), favourites)
            return lambda some, shortlist: _rank(scoring, tally, some, overall, unlinked, shortlist)

        found = best_pairs(new_search, sources, k, overall=overall, label="Comparing neighbours")
        return found._replace(scores=self._finished(found.scores))

    def _holders_by_degree(self) -> Ints:
        start, holders, _ = self._scoring.holders
        hubs = np.flatnonzero(self._popularity >= _HUB_DEGREE)
        holders = holders.copy() if len(hubs) else holders
        for hub in hubs:
            some = holders[start[hub] : start[hub + 1]]
            some[:] = np.sort(self._degrees[some] << 32 | some)
        return holders

    def _finished(self, scores: Floats) -> Floats:
        return np.sqrt(scores) if self._scoring.formula == _SQUARED_COSINE else scores * self._unit


def _rarity(holders: Longs, score: NeighbourhoodScore) -> Floats:
    # Only a node compared with itself shares a neighbour that has one holder. Adamic-Adar leaves that one out.
    if score == "adamic_adar":
        return np.where(holders > 1, 1 / np.log(np.maximum(holders, 2)), 0)
    return 1 / np.maximum(holders, 1)


@lean_kernel
def _rank(scoring: _Scoring, tally: _Tally, sources: Ints, overall: bool, unlinked: bool, shortlist: Shortlist) -> int:
    own, formula = scoring.own, scoring.formula
    cells, touched, _ = tally
    kept_bits = 0 if formula == _SUM else (1 << 32) - 1
    for done in range(len(sources)):
        source = wide(sources[done])
        degree = _length(own, source)
        most, steps, hub = _survey(scoring, source)
        if not beats(shortlist, np.float64(most) if formula == _SUM else 1.0, code_of(source, 0)):
            continue
        _bar(scoring, cells, source, unlinked, -1, _BARRED)
        count = _add_up(scoring, tally, source, hub, source if overall else -1, kept_bits)
        if hub >= 0:
            _add_hub(scoring, tally, count, source, hub, overall, kept_bits, shortlist)
        for index in range(count):
            other = entry(touched, index)
            cell = cells[other]
            cells[other] = cell & kept_bits
            score = _score(formula, cell & ~kept_bits, degree, cell & kept_bits)
            if score >= shortlist.bar[0]:
                offer(shortlist, score, code_of(source, wide(other)))
        _bar(scoring, cells, source, unlinked, kept_bits, 0)
        if not overall:
            flush(shortlist)
        if not goes_on(shortlist, steps):
            return done + 1
    return len(sources)


@lean_kernel
def _count_steps(scoring: _Scoring, sources: Ints) -> int:
    steps = 0
    for source in sources:
        steps += _survey(scoring, wide(source))[1]
    return steps


@lean_step
def _survey(scoring: _Scoring, source: int) -> tuple[int, int, int]:
    """The most that the source can share, the steps that it takes, and a hub whose row is not worth walking, or -1."""
    most = steps = longest = hub = 0
    for link in row(scoring.own.start, source):
        middle = wide(scoring.own.neighbours[link])
        length = _length(scoring.holders, middle)
        most, steps = most + scoring.worth[middle], steps + length
        if length > longest:
            longest, hub = length, middle
    if longest >= max(_HUB_DEGREE, _SEARCH_COST * (steps - longest)):
        return most, _SEARCH_COST * (steps - longest + 1), hub
    return most, steps, -1


@lean_step
def _bar(scoring: _Scoring, cells: Longs, source: int, unlinked: bool, keep: int, mark: int) -> None:
    """Mark the nodes that are no partners, so that they never count as newly touched, or clear their cells again."""
    cells[source] = cells[source] & keep | mark
    if unlinked:
        for links in (scoring.own, scoring.holders):
            for link in row(links.start, source):
                other = entry(links.neighbours, link)
                cells[other] = cells[other] & keep | mark


@lean_step
def _add_up(scoring: _Scoring, tally: _Tally, source: int, hub: int, after: int, kept_bits: int) -> int:
    own, (start, holders, _), worth, _ = scoring
    cells, touched, _ = tally
    count = 0
    for link in row(own.start, source):
        prefetch(holders, start[entry(own.neighbours, link)])
    if cells.nbytes > CACHE_BYTES and hub < 0:
        for link in row(own.start, source):
            fetch_neighbours(scoring.holders, entry(own.neighbours, link), cells)
    for link in row(own.start, source):
        middle = entry(own.neighbours, link)
        if middle != hub:
            first, gain = start[middle], worth[middle]
            if after >= 0:
                first = first_from(holders, first, start[middle + 1], after + 1)
            for place in range(np.uint64(first), np.uint64(start[middle + 1])):
                other = entry(holders, place)
                cell = cells[other]
                touched[np.uint64(count)] = other
                count += cell <= kept_bits
                cells[other] = cell + gain
    return count


@lean_step
def _add_hub(
    scoring: _Scoring,
    tally: _Tally,
    count: int,
    source: int,
    hub: int,
    overall: bool,
    kept_bits: int,
    shortlist: Shortlist,
) -> None:
    """Credit the hub to the nodes touched so far, and offer the best few of those that share nothing else."""
    own, holders, worth, formula = scoring
    for index in range(count):
        other = wide(tally.touched[index])
        place = first_from(own.neighbours, own.start[other], own.start[other + 1], hub)
        if place < own.start[other + 1] and own.neighbours[place] == hub:
            tally.cells[other] += worth[hub]
    for link in row(holders.start, hub):
        other = wide(tally.favourites[link])
        if tally.cells[other] <= kept_bits:
            score = _score(formula, worth[hub], _length(own, source), _length(own, other))
            if not beats(shortlist, score, code_of(source, other)):
                break
            if other > source or not overall:
                offer(shortlist, score, code_of(source, other))


@lean_kernel
def _score_pairs(scoring: _Scoring, pairs: Pairs, places: Ints, marks: Ints) -> None:
    """Pairs come by source, the end with more neighbours. Those are marked once, so a pair costs its smaller end."""
    own, _, worth, formula = scoring
    for index in range(len(places)):
        source, target, shared = wide(pairs.sources[index]), wide(pairs.targets[index]), 0
        if index + 4 < len(places):
            prefetch(own.neighbours, own.start[entry(pairs.targets, index + 4)])
        if index == 0 or source != pairs.sources[index - 1]:
            for link in row(own.start, source):
                marks[entry(own.neighbours, link)] = source + 1
        for link in row(own.start, target):
            middle = entry(own.neighbours, link)
            if marks[middle] == source + 1:
                shared += worth[middle]
        score = _score(formula, shared, _length(own, source), _length(own, target))
        pairs.scores[places[index]] = score if shared else 0.0


@lean_step
def _score(formula: int, shared: int, degree: int, other_degree: int) -> float:
    if formula == _SUM:
        return np.float64(shared)
    count = shared >> 32
    if formula == _JACCARD:
        return count / (degree + other_degree - count)
    return count * count / (degree * other_degree)


@lean_step
def _length(links: Adjacency, node: int) -> int:
    return links.start[np.uint64(node + 1)] - links.start[np.uint64(node)]  # type: ignore[no-any-return]
