"""The three moves of MOSES: grow a community from a link, drop a community, and reassign a node."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from plexmine.communities.covers.node_sets import NodeSets, neighbour_sets
from plexmine.core.arrays import Bools, Floats, Ints, Longs, kernel_array
from plexmine.core.kernels import inlined_step, lean_kernel, lean_step
from plexmine.core.row_scans import entry, prefetch, row

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_LOOK_AHEAD = 2
_MOVES_A_CALL, _NEIGHBOURS_A_CALL = 2000, 20_000_000
_TAKEN = -np.inf


class Gains(NamedTuple):
    link: Floats
    """What a link adds to the log-likelihood when its ends share one more community than so many."""
    pair: float
    """What each pair in a community adds, linked or not."""


class _State(NamedTuple):
    rows: NodeSets
    mirror: Longs
    """Where each link stands in the row of its other end."""
    shared: Ints
    held: Ints
    """A node's communities stand where its links do, so it is in at most as many as it has neighbours."""
    counts: Ints
    sizes: Ints


class _Scratch(NamedTuple):
    slot: Ints
    """For each node or community, 0 between uses."""
    met: Ints
    scores: Floats
    members: Ints


class _Offers(NamedTuple):
    """One node's neighbours' communities, from place 1. Those of its i-th link end at `ends[i + 1]`."""

    ends: Ints
    slot: Ints
    link: Ints
    earlier: Ints
    """The place before this one that has the same community, or 0."""
    latest: Ints
    """For each slot, its last place."""
    entry_gains: Floats
    """By the size of the community, and 0 until it is needed."""


class Cover:
    def __init__(self, links: "csr_array") -> None:
        self.size, self.count = links.shape[0], 0
        self.most_shared = int(np.diff(links.indptr).max(initial=0))
        places = links.copy()
        places.data = np.arange(links.nnz)
        mirror, room = kernel_array(places.T.tocsr().data, np.int64), 2 * links.nnz + self.size + 2
        lengths = links.nnz, links.nnz, self.size, room
        self._state = _State(neighbour_sets(links), mirror, *(np.zeros(length, np.int32) for length in lengths))
        slot, met = np.zeros((2, room), np.int32)
        self._scratch = _Scratch(slot, met, np.zeros(room), np.zeros(self.size, np.int32))

    @property
    def sizes(self) -> Ints:
        return self._state.sizes[: self.count]

    def links_by_shared(self) -> Longs:
        return np.bincount(self._state.shared) // 2

    def sets(self) -> NodeSets:
        positions, places = self._memberships()
        return NodeSets.of_members(positions, self._state.held[places], self.count)

    def saved(self) -> list[Ints]:
        return [each.copy() for each in (self._state.shared, self._state.held, self._state.counts, self.sizes)]

    def restore(self, saved: list[Ints]) -> None:
        self.sizes[:], self.count = 0, len(saved[-1])
        self._state.shared[:], self._state.held[:], self._state.counts[:], self.sizes[:] = saved

    def grow(self, links: Any, gains: Gains) -> None:
        for some in _in_calls(links, min(_NEIGHBOURS_A_CALL // (self.most_shared + 1) + 1, _MOVES_A_CALL)):
            self.count = _grow(self._state, self._scratch, gains, some, self.count)

    def reassign(self, gains: Gains) -> None:
        ends, slot, link, earlier, latest = (np.empty(len(self._state.held) + 2, np.int32) for _ in range(5))
        offers = _Offers(ends, slot, link, earlier, latest, np.zeros(self.size + 1))
        for some in _in_calls(np.arange(self.size)):
            _reassign(self._state, self._scratch, offers, gains, some)

    def drop(self, doomed: Bools) -> None:
        _drop(self._state, self._scratch.slot, self.sets(), doomed)
        self._renumber()

    def prune(self, gains: Gains) -> None:
        """Drop the communities that lower the posterior."""
        _prune(self._state, self._scratch.slot, gains, self.sets())
        self._renumber()

    def _renumber(self) -> None:
        kept, places, state = self.sizes > 0, self._memberships()[1], self._state
        state.held[places] = (np.cumsum(kept) - 1)[state.held[places]]
        sizes, self.sizes[:], self.count = self.sizes[kept], 0, int(kept.sum())
        self.sizes[:] = sizes

    def _memberships(self) -> tuple[Longs, Longs]:
        counts = self._state.counts
        positions = np.repeat(np.arange(self.size), counts)
        return positions, np.arange(len(positions)) + (self._state.rows.start[:-1] - np.cumsum(counts) + counts)[
            positions
        ]


def _in_calls(values: Any, moves: int = _MOVES_A_CALL) -> list[Longs]:
    return np.split(kernel_array(values, np.int64), range(moves, len(values), moves))


@lean_step
def _entry_gain(gains: Gains, nodes: int, members: Any) -> float:
    """What one more member adds, but for its links."""
    return float(members * gains.pair - math.log((nodes - members) / (members + 1)))


@lean_kernel
def _grow(state: _State, scratch: _Scratch, gains: Gains, seeds: Longs, count: int) -> int:
    rows, nodes, (slot, met, scores, members) = state.rows, len(state.counts), scratch
    for seed in seeds:
        total, best, best_size, size, slots = math.log((count + 1) / (nodes + 1)), -np.inf, 0, 0, 2
        met[1], scores[1], slot[rows.nodes[seed]], chosen = rows.nodes[seed], 0, 1, 1
        while chosen:
            node = entry(met, chosen)
            total += scores[chosen] + _entry_gain(gains, nodes, size)
            members[size], scores[chosen], size = node, _TAKEN, size + 1
            if size > 1 and total > best:
                best, best_size = total, size
            if size - best_size >= _LOOK_AHEAD:
                break
            for link in row(rows.start, node):
                other = entry(rows.nodes, link)
                if slot[other] == 0:
                    slot[other], met[slots], scores[slots], slots = slots, other, 0, slots + 1
                scores[entry(slot, other)] += gains.link[entry(state.shared, link)]
            chosen, most = 0, _TAKEN
            if size == 1:
                chosen = slot[rows.nodes[state.mirror[seed]]]
                continue
            for place in range(1, slots):
                if scores[np.uint64(place)] > most:
                    chosen, most = place, scores[np.uint64(place)]
        for node in met[1:slots]:
            slot[np.uint32(node)] = 0
        for node in members[:best_size]:
            if state.counts[node] == rows.start[node + 1] - rows.start[node]:
                best = 0
        if best > 0:
            _share(state, slot, members[:best_size], np.int64(count), np.int64(1))
            count += 1
    return count


@lean_step
def _share(state: _State, mark: Ints, members: Ints, community: Any, sign: Any) -> None:
    """Found or drop a whole community."""
    for node in members:
        mark[node] = sign
    for node in members:
        for link in row(state.rows.start, node):
            state.shared[link] += mark[entry(state.rows.nodes, link)]
        place, last = state.rows.start[node], state.rows.start[node] + state.counts[node]
        if sign < 0:
            while state.held[place] != community:
                place += 1
            state.held[place] = state.held[last - 1]
        else:
            state.held[last] = community
        state.counts[node] += sign
    for node in members:
        mark[node] = 0
    state.sizes[community] += sign * len(members)


@lean_kernel
def _drop(state: _State, mark: Ints, sets: NodeSets, doomed: Bools) -> None:
    for community in range(len(doomed)):
        if doomed[community]:
            _share(state, mark, sets.nodes[sets.start[community] : sets.start[community + 1]], community, np.int64(-1))


@lean_kernel
def _prune(state: _State, mark: Ints, gains: Gains, sets: NodeSets) -> None:
    nodes, count = len(state.counts), 0
    for size in state.sizes[: len(sets.start) - 1]:
        count += size > 0
    for community in range(len(sets.start) - 1):
        members = sets.nodes[sets.start[community] : sets.start[community + 1]]
        worth = math.log(max(count, 1) / (nodes + 1))
        for size in range(len(members)):
            worth += _entry_gain(gains, nodes, size)
            for link in row(state.rows.start, members[size]):
                if mark[entry(state.rows.nodes, link)]:
                    worth += gains.link[state.shared[link] - 1]
            mark[members[size]] = 1
        for node in members:
            mark[node] = 0
        if len(members) and (worth <= 0 or len(members) == 1):
            _share(state, mark, members, community, np.int64(-1))
            count -= 1


@lean_kernel
def _reassign(state: _State, scratch: _Scratch, offers: _Offers, gains: Gains, nodes: Longs) -> None:
    """Each node leaves all its communities, and joins its neighbours' one by one while that gains."""
    rows, (slot, met, scores, before) = state.rows, scratch
    for node in nodes:
        first = rows.start[node]
        for link in row(rows.start, node):
            prefetch(state.held, rows.start[entry(rows.nodes, link)])
        for community in state.held[first : first + state.counts[node]]:
            state.sizes[community] -= 1
        state.counts[node], slots, places = 0, np.uint64(1), np.uint64(1)
        offers.ends[0] = 1
        for link in row(rows.start, node):
            index, other = link - np.uint64(first), entry(rows.nodes, link)
            before[index], state.shared[link] = state.shared[link], 0
            for held in range(np.uint64(rows.start[other]), np.uint64(rows.start[other] + state.counts[other])):
                community = entry(state.held, held)
                if slot[community] == 0:
                    size = entry(state.sizes, community)
                    if offers.entry_gains[size] == 0:
                        offers.entry_gains[size] = _entry_gain(gains, len(state.counts), np.int32(size))
                    slot[community], met[slots], offers.latest[slots] = slots, community, 0
                    scores[slots], slots = offers.entry_gains[size], slots + np.uint64(1)
                at = entry(slot, community)
                scores[at] += gains.link[0]
                offers.slot[places], offers.link[places], offers.earlier[places] = at, index, offers.latest[at]
                offers.latest[at], places = places, places + np.uint64(1)
            offers.ends[index + np.uint64(1)] = places
        while first + state.counts[node] < rows.start[node + 1]:
            chosen, most = 0, 0.0
            for place in range(1, np.int64(slots)):
                if scores[np.uint64(place)] > most:
                    chosen, most = place, scores[np.uint64(place)]
            if chosen == 0:
                break
            joined, scores[chosen] = met[chosen], _TAKEN
            state.held[first + state.counts[node]] = joined
            state.counts[node] += 1
            state.sizes[joined] += 1
            _count_shared(state.shared[first:], scores, offers, gains, entry(offers.latest, chosen))
        for link in row(rows.start, node):
            if state.shared[link] != before[link - np.uint64(first)]:
                state.shared[state.mirror[link]] = state.shared[link]
        for community in met[1:slots]:
            slot[np.uint32(community)] = 0


@inlined_step
def _count_shared(shared: Ints, scores: Floats, offers: _Offers, gains: Gains, place: Any) -> None:
    """A link whose ends share one more community gains less from each further one."""
    while place:
        link = entry(offers.link, place)
        change = gains.link[shared[link] + 1] - gains.link[shared[link]]
        shared[link] += 1
        for other in range(entry(offers.ends, link), entry(offers.ends, link + 1)):
            scores[entry(offers.slot, other)] += change
        place = entry(offers.earlier, place)
