"""Fitting the disconnected parts of a drawing together."""

import numpy as np

from plexmine.core.arrays import Floats

_ANGLES = np.linspace(0, 2 * np.pi, 12, endpoint=False)
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])
_GAP = 1.15


def packed(shapes: list[Floats], aspect: float) -> list[Floats]:
    """Move each set of points, largest first, to the free place that keeps the smallest box around all.

    A shape keeps out of the others' convex hulls, so that it is not taken for a piece of them.
    """
    shapes = [shape - (shape.min(axis=0) + shape.max(axis=0)) / 2 for shape in shapes]
    reaches = [(shape @ _DIRECTIONS).max(axis=0) for shape in shapes]
    half = np.sqrt(sum((2 * reach.max() + 2 * _GAP) ** 2 for reach in reaches)) * 1.5
    pitch = max(half / 90, _GAP / 2 + 0.03)
    steps = np.arange(-int(half / pitch), int(half / pitch) + 1) * pitch
    places = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    box = np.abs(places) / [aspect, 1]
    places = places[np.argsort(box.max(axis=1) + 0.2 * np.hypot(*box.T), kind="stable")]
    along = np.ascontiguousarray((places @ _DIRECTIONS).T)
    taken: list[Floats] = []
    free, probe = np.arange(len(places)), np.full(len(_ANGLES), np.nan)
    moved = []
    for shape, reach in zip(shapes, reaches, strict=True):
        behind = np.roll(reach, len(_ANGLES) // 2)
        # The places that are left serve a run of equal shapes, such as hundreds of lone nodes.
        is_same = np.array_equal(behind, probe)
        free, probe = free if is_same else np.arange(len(places)), behind
        for hull in taken[-1:] if is_same else taken:
            limit = hull + behind + _GAP
            near = np.flatnonzero((along[0, free] < limit[0]) & (along[6, free] < limit[6]))
            free = np.delete(free, near[(along[:, free[near]] < limit[:, None]).all(axis=0)])
        taken.append(along[:, free[0]] + reach)
        moved.append(shape + places[free[0]])
    return moved
