"""The kernels of the layout: forces between all pairs, since no drawing has more than some hundred circles."""

from typing import NamedTuple

import numpy as np

from plexmine.core.arrays import Floats, Ints
from plexmine.core.kernels import lean_kernel

_INERTIA = 0.7
_SOFTENING = 0.01


class Ties(NamedTuple):
    """Pairs with a strength: of two nodes for springs, and of a node and its group for memberships."""

    first: Ints
    second: Ints
    strength: Floats


@lean_kernel
def relax(
    points: Floats, mass: Floats, springs: Ties, groups: Ties, gravity: Floats, strides: Floats, room: Floats
) -> None:
    """Move `points` (a row of x, a row of y) once for each of `strides`, and at most that far.

    All repel each other by mass over distance. Against a pull that grows with distance, that spreads them evenly over
    a disc, so a group's area follows its mass. `room` is zeros: 8 rows, as long as there are points or groups.
    """
    size = points.shape[1]
    x, y, force_x, force_y = points[0], points[1], room[0], room[1]
    speed, centre, group_mass, stiffness = room[2:4], room[4:6], room[6], room[7]
    for tie in range(len(springs.first)):
        stiffness[springs.first[tie]] += springs.strength[tie] / mass[springs.first[tie]]
    for tie in range(len(groups.first)):
        stiffness[groups.first[tie]] += groups.strength[tie]
        group_mass[groups.second[tie]] += groups.strength[tie]
    for stride in strides:
        for node in range(size):
            force_x[node], force_y[node] = -gravity[0] * x[node], -gravity[1] * y[node]
        for other in range(size):
            other_x, other_y, other_mass = x[other], y[other], mass[other]
            for node in range(size):  # no sum runs along this loop, so it is vectorised
                apart_x, apart_y = x[node] - other_x, y[node] - other_y
                push = other_mass / (apart_x * apart_x + apart_y * apart_y + _SOFTENING)
                force_x[node] += push * apart_x
                force_y[node] += push * apart_y
        for axis in range(2):
            place, force, middle = points[axis], room[axis], centre[axis]
            for tie in range(len(springs.first)):
                node = springs.first[tie]
                force[node] += springs.strength[tie] / mass[node] * (place[springs.second[tie]] - place[node])
            for group in range(len(middle)):
                middle[group] = 0.0
            for tie in range(len(groups.first)):
                group = groups.second[tie]
                middle[group] += groups.strength[tie] * place[groups.first[tie]] / group_mass[group]
            for tie in range(len(groups.first)):
                node = groups.first[tie]
                force[node] += groups.strength[tie] * (middle[groups.second[tie]] - place[node])
        for node in range(size):
            give = 0.5 / (stiffness[node] + gravity[1] + 0.5)
            move_x = _INERTIA * speed[0, node] + give * force_x[node]
            move_y = _INERTIA * speed[1, node] + give * force_y[node]
            brake = stride / max(np.sqrt(move_x * move_x + move_y * move_y), stride)
            speed[0, node], speed[1, node] = brake * move_x, brake * move_y
            x[node] += speed[0, node]
            y[node] += speed[1, node]


@lean_kernel
def push_apart(points: Floats, radii: Floats, width: float, height: float, rounds: int) -> None:
    """Move circles until none overlaps another or leaves the box. Of two, the smaller gives way more."""
    x, y = points[0], points[1]
    for _ in range(rounds):
        deepest = 0.0
        for node in range(len(radii)):
            for other in range(node):
                apart_x, apart_y, reach = x[node] - x[other], y[node] - y[other], radii[node] + radii[other]
                if apart_x * apart_x + apart_y * apart_y < reach * reach:
                    # Circles in one line, or at one place, need a nudge sideways.
                    apart_x, apart_y = apart_x + 0.01 * np.cos(node), apart_y + 0.01 * np.sin(node)
                    distance = np.sqrt(apart_x * apart_x + apart_y * apart_y)
                    deepest = max(deepest, reach - distance)
                    shift = (reach - distance) / distance
                    share = radii[other] / reach
                    x[node] += share * shift * apart_x
                    y[node] += share * shift * apart_y
                    x[other] -= (1 - share) * shift * apart_x
                    y[other] -= (1 - share) * shift * apart_y
        for node in range(len(radii)):
            x[node] = min(max(x[node], radii[node]), width - radii[node])
            y[node] = min(max(y[node], radii[node]), height - radii[node])
        if deepest < 0.2:
            return
