"""Running the searches of `growth`, from one seed or from many."""

from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from plexmine.communities.covers.node_sets import NodeSets
from plexmine.communities.seeded.growth import MEASURES, Rule, Seen, Terrain, grow, local_modularities
from plexmine.core.arrays import Bools, Floats, Ints, kernel_array
from plexmine.core.kernels import lean_kernel

Measure: TypeAlias = Literal["r", "m", "l", "ensemble"]

_NO_MOVE = Rule(MEASURES["r"], 0, 0, 1.0)


class Goal(NamedTuple):
    measure: Measure | Literal["fitness"]
    max_size: int | None = None
    min_size: int = 1
    alpha: float = 1.0
    """The exponent of the volume in the fitness."""


class Grower:
    """Room for one thread's searches. The system provides its memory only as it is touched."""

    def __init__(self, terrain: Terrain, stop: Bools) -> None:
        kinds: tuple[Any, ...] = (np.int32,) * 3 + (np.float64,) * 2 + (np.int32,) * 4 + (np.float64,) * 2 + (np.int32,)
        self._seen = Seen(*(np.zeros(len(terrain.strength) + 1, kind) for kind in kinds))
        self._terrain, self._stop = terrain, stop

    def grow(self, starts: Any, goal: Goal) -> Ints:
        """The community around these distinct nodes, in rising order. The ensemble's are in two of the three."""
        if goal.measure == "ensemble":
            found = [self.grow(starts, goal._replace(measure=each)) for each in ("r", "m", "l")]
            nodes, times = np.unique(np.hstack(found), return_counts=True)
            agreed = np.argsort(-times - np.isin(nodes, starts), kind="stable")
            size = min((times > 1).sum(), goal.max_size or len(nodes))
            return np.sort(nodes[agreed[: max(size, len(starts), goal.min_size)]])
        totals = grow(self._terrain, self._seen, kernel_array(starts, np.int32), self._rule(goal), self._stop)
        return np.sort(self._seen.queue[: totals.size])

    def grow_each(self, seeds: NodeSets, goal: Goal) -> tuple[list[Ints], Floats]:
        """The community around each set of nodes, in any order, and a row of its `local_modularities`."""
        if goal.measure == "ensemble":
            seeds = NodeSets.of_arrays([self.grow(each, goal) for each in np.split(seeds.nodes, seeds.start[1:-1])])
        rule, count = _NO_MOVE if goal.measure == "ensemble" else self._rule(goal), len(seeds.start) - 1
        room = NodeSets(np.zeros(count + 1, np.int64), np.empty(2 * len(self._seen.slot), np.int32))
        found, values = list[Ints](), np.empty((count, 3))
        while (first := len(found)) < count:
            last = _grow_each(self._terrain, self._seen, seeds, first, rule, self._stop, room, values)
            found += [room.nodes[room.start[each] : room.start[each + 1]].copy() for each in range(first, last)]
        return found, values

    def _rule(self, goal: Goal) -> Rule:
        return Rule(MEASURES[goal.measure], goal.min_size, goal.max_size or len(self._seen.slot), goal.alpha)


@lean_kernel
def _grow_each(
    terrain: Terrain, seen: Seen, seeds: NodeSets, first: int, rule: Rule, stop: Bools, room: NodeSets, values: Floats
) -> int:
    """Go on from the seed `first` while any community would fit the room. Returns the seed that is next."""
    seed, room.start[first] = first, 0
    while seed < len(values) and room.start[seed] <= len(seen.slot):
        totals = grow(terrain, seen, seeds.nodes[seeds.start[seed] : seeds.start[seed + 1]], rule, stop)
        for place in range(totals.size):
            room.nodes[room.start[seed] + place] = seen.queue[place]
        room.start[seed + 1] = room.start[seed] + totals.size
        values[seed, 0], values[seed, 1], values[seed, 2] = local_modularities(totals)
        seed += 1
    return seed
