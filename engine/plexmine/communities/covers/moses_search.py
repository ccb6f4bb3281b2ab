"""The three moves of MOSES: grow a community from a link, drop a community, and reassign a node."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from plexmine.communities.covers.node_sets import NodeSets, neighbour_sets
from plexmine.core.arrays import Bools, Floats, Ints, Longs, kernel_array
from plexmine.core.kernels import lean_kernel, lean_step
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
        for some in _in_calls(np.arange(self.size)):
            _reassign(self._state, self._scratch, gains, some)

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
def _reassign(state: _State, scratch: _Scratch, gains: Gains, nodes: Longs) -> None:
    """Each node leaves all its communities, and joins its neighbours' one by one while that gains."""
    rows, (slot, met, scores, before) = state.rows, scratch
    for node in nodes:
        first = rows.start[node]
        for link in row(rows.start, node):
            prefetch(state.held, rows.start[entry(rows.nodes, link)])
        for community in state.held[first : first + state.counts[node]]:
            state.sizes[community] -= 1
        state.counts[node], slots = 0, 1
        for link in row(rows.start, node):
            before[link - np.uint64(first)], state.shared[link], other = state.shared[link], 0, entry(rows.nodes, link)
            for community in state.held[rows.start[other] : rows.start[other] + state.counts[other]]:
                if slot[community] == 0:
                    slot[community], met[slots] = slots, community
                    scores[slots], slots = _entry_gain(gains, len(state.counts), state.sizes[community]), slots + 1
                scores[slot[community]] += gains.link[0]
        while first + state.counts[node] < rows.start[node + 1]:
            chosen, most = 0, 0.0
            for place in range(1, slots):
                if scores[place] > most:
                    chosen, most = place, scores[place]
            if chosen == 0:
                break
            joined, scores[chosen] = met[chosen], _TAKEN
            state.held[first + state.counts[node]] = joined
            state.counts[node] += 1
            state.sizes[joined] += 1
            for link in row(rows.start, node):
                other, together = entry(rows.nodes, link), False
                theirs = state.held[rows.start[other] : rows.start[other] + state.counts[other]]
                for community in theirs:
                    together |= community == joined
                if together:
                    state.shared[link] += 1
                    for community in theirs:
                        scores[slot[community]] += gains.link[state.shared[link]] - gains.link[state.shared[link] - 1]
        for link in row(rows.start, node):
            if state.shared[link] != before[link - np.uint64(first)]:
                state.shared[state.mirror[link]] = state.shared[link]
        for community in met[1:slots]:
            slot[community] = 0
