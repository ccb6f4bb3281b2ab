"""What the driver asks the shards in a round, and what they answer."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from plexmine.core.arrays import Floats, Ints, Longs
from plexmine.core.kernels import lean_step


class Asked(NamedTuple):
    """Request r is for `paths[r]`, whose items fall, with each of `items[first[r]:stop[r]]`, which rise and are lower.

    One such refinement has the key `r * len(items) + position`.
    """

    paths: Ints
    first: Longs
    stop: Longs
    items: Ints
    room: int
    """No more of them have a row."""

    def places(self, keys: Longs) -> tuple[Longs, Longs]:
        """The requests, and the positions in `items`."""
        return np.divmod(keys, max(len(self.items), 1))

    def refined(self, keys: Longs) -> Ints:
        request, position = self.places(keys)
        return np.column_stack([self.paths[request], self.items[position]])


def asked_singles(items: int) -> Asked:
    bounds = np.array([[0], [items]], np.int64)
    return Asked(np.zeros((1, 0), np.int32), bounds[0], bounds[1], np.arange(items, dtype=np.int32), items)


def asked_patterns(patterns: Ints) -> Asked:
    """A request for each row of rising items."""
    places = np.arange(len(patterns), dtype=np.int64)
    return Asked(patterns[:, :0:-1].copy(), places, places + 1, patterns[:, 0].copy(), len(patterns))


@lean_step
def position_of(asked: Asked, request: int, item: int) -> int:
    """Where an item stands in `items` for this request, or -1."""
    low, high = asked.first[request], asked.stop[request]
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if asked.items[middle] < item else (low, middle)
    return low if low < asked.stop[request] and asked.items[low] == item else -1


class Tallies(NamedTuple):
    """A row for each refinement that has a member."""

    keys: Longs
    counts: Longs
    """They add up over shards."""
    figures: Floats

    def first(self, count: int) -> "Tallies":
        """By rising key."""
        order = np.argsort(self.keys[:count])
        return Tallies._make(each[order] for each in self)


def room_for(asked: Asked, counts: int, figures: int) -> Tallies:
    rows = asked.room + 1
    return Tallies(np.empty(rows, np.int64), np.zeros((rows, counts), np.int64), np.empty((rows, figures)))


def merged(combine: Callable[[Tallies, Tallies], Floats], first: Tallies, second: Tallies) -> Tallies:
    """`combine` gives the figures of refinements that both have."""
    places = np.searchsorted(first.keys, second.keys)
    is_shared = np.append(first.keys, -1)[places] == second.keys
    rows = places[is_shared]
    own, theirs = Tallies._make(each[rows] for each in first), Tallies._make(each[is_shared] for each in second)
    counts, figures = first.counts.copy(), first.figures.copy()
    counts[rows] += theirs.counts
    if figures.size:
        figures[rows] = combine(own, theirs)
    return Tallies._make(
        np.insert(old, places[~is_shared], new[~is_shared], axis=0)
        for old, new in zip((first.keys, counts, figures), second, strict=True)
    )
