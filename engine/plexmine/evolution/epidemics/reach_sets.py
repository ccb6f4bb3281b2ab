"""Random sets of the nodes from which a message would reach a random node (Borgs et al. 2014).

Seeds reach as large a share of the graph, on average, as they meet of these sets.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from plexmine.core.arrays import Bools, Floats, Ints, Longs
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.threads import map_tasks
from plexmine.evolution.epidemics.contagion import Contagion, expose

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MEMBERS_A_TASK = 500_000
_NODES_A_LOOK = 16


class _Spread(NamedTuple):
    backwards: Contagion
    shares: Floats
    """For the threshold model, the sum of the links' shares before each link; empty for the cascade."""
    sentinel: int


class ReachSets:
    """A growing collection. Its sets do not depend on the number of threads.

    A `sentinel` is a node that is sure to be the first seed. A cascade's set that meets it holds that node alone,
    which spares searching the giant sets of a strong virus (Guo et al. 2020).
    """

    def __init__(
        self, incoming: "csr_array", *, cascade: bool, random: np.random.Generator, sentinel: int = -1
    ) -> None:
        shares = np.empty(0) if cascade else np.r_[0, incoming.data.cumsum()]
        self._spread = _Spread(Contagion.of(incoming), shares, sentinel)
        self._random, self._size = random, incoming.shape[0]
        self._pieces: list[tuple[Ints, Longs]] = []
        self.count = self.members = self.visits = 0

    def grow_to(self, count: int) -> None:
        def draw(task: tuple[int, np.random.Generator]) -> tuple[Ints, int, Longs]:
            sizes, seen = np.empty(task[0], np.int64), np.zeros(self._size, np.bool_)
            members, parts, done, visits = np.empty(2 * (self._size + _MEMBERS_A_TASK), np.int32), [], 0, 0
            while done < len(sizes):
                drawn, filled, visited = _draw(self._spread, task[1], seen, members, sizes[done:])
                parts.append(members[:filled].copy())
                done, visits = done + drawn, visits + visited
            return parts[0] if len(parts) == 1 else np.concatenate(parts), visits, sizes

        wanted = count - self.count
        chunk = max(1, _MEMBERS_A_TASK * self.count // self.visits) if self.count else 16
        shares = np.diff(np.r_[0:wanted:chunk, wanted]).tolist()
        pieces = map_tasks(draw, list(zip(shares, self._random.spawn(len(shares)), strict=True)), "Reach sets")
        for members, visits, sizes in pieces:
            self._pieces.append((members, sizes))
            self.members, self.visits = self.members + len(members), self.visits + visits
        self.count = count

    def matrix(self) -> "csr_array":
        """A row for each set, and a column for each node."""
        from scipy.sparse import csr_array

        members, sizes = (np.concatenate(arrays) for arrays in zip(*self._pieces, strict=True))
        self._pieces = [(members, sizes)]
        start = np.r_[0, sizes.cumsum()].astype(np.int32)
        return csr_array((np.ones(len(members), np.bool_), members, start), (self.count, self._size))


@lean_kernel
def _draw(
    spread: _Spread, random: np.random.Generator, seen: Bools, members: Ints, sizes: Longs
) -> tuple[int, int, int]:
    """As many sets as there is room for. Returns the numbers of sets, of members and of visits."""
    size, filled, visits, sentinel = len(seen), 0, 0, spread.sentinel
    for index in range(len(sizes)):
        if filled + size + 1 > len(members):
            return index, filled, visits
        first = head = filled
        members[filled] = min(int(random.random() * size), size - 1)
        seen[members[filled]] = True
        filled += 1
        if len(spread.shares):
            filled = _walk_back(spread, random, seen, members, filled)
        else:
            while head < filled and not (sentinel >= 0 and seen[sentinel]):
                taken = min(filled - head, _NODES_A_LOOK)
                filled = expose(spread.backwards, random, members[head:], taken, seen, members, filled)
                head += taken
        guarded = sentinel >= 0 and seen[sentinel]
        for place in range(first, filled):
            seen[members[place]] = False
        visits += filled - first
        if guarded:
            members[first], filled = sentinel, first + 1
        sizes[index] = filled - first
    return len(sizes), filled, visits


@lean_step
def _walk_back(spread: _Spread, random: np.random.Generator, seen: Bools, members: Ints, filled: int) -> int:
    """Linear thresholds act as if each node listened to at most one neighbour, drawn by its share."""
    start, neighbours, shares = spread.backwards.start, spread.backwards.neighbours, spread.shares
    while True:
        low, high = start[members[filled - 1]], start[members[filled - 1] + 1]
        drawn = shares[low] + random.random()
        if drawn >= shares[high]:
            return filled
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if shares[middle] <= drawn else (low, middle)
        if seen[neighbours[low]]:
            return filled
        seen[neighbours[low]], members[filled] = True, neighbours[low]
        filled += 1
