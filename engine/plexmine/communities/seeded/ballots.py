"""Each node's ranking of the communities, and the vote in which neighbours merge theirs."""

import threading
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plexmine.communities.ensembles.rank_votes import beats, sort_by_majority
from plexmine.core.arrays import Adjacency, Bools, Floats, Ints, Longs, kernel_array
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.row_scans import entry, row
from plexmine.core.threads import map_ranges

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_NODES_A_TASK = 2048


class Ballots(NamedTuple):
    """A row a node."""

    choices: Ints
    """Communities, best first, and then -1."""
    points: NDArray[np.float32]
    """Borda's, from 1 for the last. A community that is not listed has 0."""
    support: NDArray[np.float32]
    """What each had in the last vote, as a share of the first's."""
    due: Bools
    """Whether the node's own ballot or a neighbour's has just changed. If not, a vote would give it the same again."""

    @staticmethod
    def by_distance(choices: Any, distances: Any) -> "Ballots":
        """From each node's communities, nearest first and then -1, and their distances."""
        points, support = np.zeros((2, *np.shape(choices)), np.float32)
        ballots = Ballots(kernel_array(choices, np.int32), points, support, np.ones(len(points), np.bool_))
        _rank_all(ballots, kernel_array(distances, np.float64))
        return ballots


class _Count(NamedTuple):
    totals: Floats
    """For each community, and all 0 between uses."""
    met: Ints
    keys: Floats
    cast: Floats
    """For Kemeny's rule: the points that each candidate got from each voter."""
    votes: Floats
    order: Ints
    spare: Ints


def nearest_groups(links: "csr_array", leaders: Any, group: Any, width: int) -> tuple[Ints, Floats]:
    """Each node's `width` nearest groups of leaders, and the hops to them. Earlier leaders win ties."""
    shape = links.shape[0], width
    choices, hops = np.full(shape, -1, np.int32), np.zeros(shape)
    choices[leaders, 0] = group
    queue, listed = np.empty(choices.size, np.int64), np.zeros(shape[0], np.int32)
    queue[: len(leaders)], listed[leaders] = np.multiply(leaders, width), 1
    rows, head, tail = Adjacency.of(links), 0, len(leaders)
    while head < tail:
        head, tail = _spread(rows, choices, hops, listed, queue, head, tail)
    return choices, hops


def vote(neighbourhood: Adjacency, ballots: Ballots, *, kemeny: bool) -> Ballots:
    """Each node's ranking merged with its neighbours'. They vote with their links' weights, and it with the mean."""
    (size, width), count = ballots.choices.shape, int(ballots.choices.max(initial=0)) + 1
    voters = int(np.diff(neighbourhood.start).max(initial=0)) + 1 if kemeny else 0
    merged = Ballots(ballots.choices.copy(), ballots.points.copy(), ballots.support.copy(), np.zeros(size, np.bool_))
    local = threading.local()

    def some(first: int, last: int) -> None:
        if not hasattr(local, "count"):
            sums = np.zeros(count), np.empty(count + 1, np.int32), np.empty(width)
            local.count = _Count(*sums, np.empty((width, voters)), np.empty(voters), *np.empty((2, width), np.int32))
        _vote(neighbourhood, ballots, merged, local.count, first, last)

    map_ranges(some, size, _NODES_A_TASK)
    return merged


@lean_kernel
def _spread(
    links: Adjacency, choices: Ints, hops: Floats, listed: Ints, queue: Longs, head: int, tail: int
) -> tuple[int, int]:
    """Part of one breadth-first search from all groups. A node passes on only the groups that it lists."""
    width, stop = choices.shape[1], head + 500_000
    while head < min(tail, stop):
        node, place = divmod(queue[head], width)
        for link in row(links.start, node):
            other = entry(links.neighbours, link)
            if listed[other] < width:
                known = False
                for earlier in range(listed[other]):
                    known |= choices[other, earlier] == choices[node, place]
                if not known:
                    choices[other, listed[other]], hops[other, listed[other]] = (
                        choices[node, place],
                        hops[node, place] + 1,
                    )
                    queue[tail], tail = np.int64(other) * width + listed[other], tail + 1
                    listed[other] += 1
        head += 1
    return head, tail


@lean_kernel
def _rank_all(ballots: Ballots, distances: Floats) -> None:
    for node in range(len(distances)):
        count = 0
        for choice in ballots.choices[node]:
            count += choice >= 0
        _award(ballots, node, distances[node], count)
        for place in range(count):
            ballots.support[node, place] = ballots.points[node, place] / ballots.points[node, 0]


@lean_step
def _award(ballots: Ballots, node: int, keys: Floats, count: Any) -> None:
    """Neighbours in the ranking that have the same key share their points."""
    first = 0
    for last in range(1, count + 1):
        if last == count or keys[last] != keys[first]:
            for place in range(first, last):
                ballots.points[node, place] = count - (first + last - 1) / 2
            first = last


@lean_kernel
def _vote(links: Adjacency, ballots: Ballots, merged: Ballots, count: _Count, first: int, last: int) -> None:
    totals, width = count.totals, ballots.choices.shape[1]
    for node in range(first, last):
        if not ballots.due[node]:
            continue
        for place in range(width):
            merged.choices[node, place], merged.points[node, place], merged.support[node, place] = -1, 0, 0
        begin, end, met, own = links.start[node], links.start[node + 1], 0, 0.0
        for link in range(begin, end + 1):
            voter, weight = _voter(links, node, link, own)
            own += weight
            for place in range(width):
                choice = ballots.choices[voter, place]
                if choice < 0:
                    break
                before = totals[np.uint32(choice)]
                count.met[np.uint64(met)] = choice
                met += before == 0
                totals[np.uint32(choice)] = before + weight * ballots.points[voter, place]
        best, keys, listed = merged.choices[node], count.keys, 0
        for choice in count.met[:met]:
            total, place = totals[np.uint32(choice)], listed
            totals[np.uint32(choice)] = 0
            while place and (total > keys[place - 1] or (total == keys[place - 1] and choice < best[place - 1])):
                if place < width:
                    best[place], keys[place] = best[place - 1], keys[place - 1]
                place -= 1
            if place < width:
                best[place], keys[place], listed = choice, total, min(listed + 1, width)
        for place in range(listed):
            merged.support[node, place] = keys[place] / keys[0]
        if len(count.votes):
            _follow_majorities(links, ballots, merged, count, node, listed)
        _award(merged, node, keys, listed)
        _spread_news(links, ballots, merged, node)


@lean_step
def _spread_news(links: Adjacency, ballots: Ballots, merged: Ballots, node: int) -> None:
    changed = False
    for place in range(ballots.choices.shape[1]):
        changed |= merged.choices[node, place] != ballots.choices[node, place]
        changed |= merged.points[node, place] != ballots.points[node, place]
    if changed:
        merged.due[node] = True
        for link in row(links.start, node):
            merged.due[entry(links.neighbours, link)] = True


@lean_step
def _voter(links: Adjacency, node: int, link: int, weight_so_far: float) -> tuple[Any, Any]:
    """The node itself stands after its last link."""
    degree = links.start[node + 1] - links.start[node]
    if link < links.start[node + 1]:
        return np.uint64(links.neighbours[link]), links.weights[link]
    return np.uint64(node), weight_so_far / degree if degree else 1.0


@lean_step
def _follow_majorities(
    links: Adjacency, ballots: Ballots, merged: Ballots, count: _Count, node: int, listed: Any
) -> None:
    best, begin, own = merged.choices[node], links.start[node], 0.0
    votes, order, row_of = count.votes[: links.start[node + 1] - begin + 1], count.order[:listed], count.totals
    for place in range(listed):
        order[place], row_of[best[place]] = place, place + 1
    for index in range(len(votes)):
        voter, votes[index] = _voter(links, node, begin + index, own)
        own += votes[index]
        for place in range(listed):
            count.cast[place, index] = 0
        for place in range(len(best)):
            choice = ballots.choices[voter, place]
            if choice >= 0 and row_of[choice]:
                count.cast[int(row_of[choice]) - 1, index] = ballots.points[voter, place]
    sort_by_majority(count.cast, votes, order, count.spare)
    for place in range(listed):
        count.spare[place], count.keys[place], row_of[best[place]] = best[place], merged.support[node, place], 0
    for place in range(listed):
        best[place], merged.support[node, place] = count.spare[order[place]], count.keys[order[place]]
    count.keys[0] = 0
    for place in range(1, listed):
        count.keys[place] = count.keys[place - 1] + beats(count.cast, votes, order[place - 1], order[place])
