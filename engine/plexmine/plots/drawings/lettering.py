"""Measuring and placing text. Sizes are in pixels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from plexmine.core.arrays import Floats

# Arial's letters, in shares of the font size. Most others are as wide as a digit.
_WIDTHS = {
    letter: width
    for letters, width in {
        "ijl'|": 0.23,
        " ftI.,:;!/[]": 0.28,
        "r()-": 0.34,
        "cksvxyzJ": 0.5,
        "+<=>FTZ": 0.61,
        "ABEKPSVXY&": 0.67,
        "wCDHNRU": 0.73,
        "GOQ": 0.78,
        "mM%": 0.87,
        "W@…": 1.0,
    }.items()
    for letter in letters
}
_SIDES = np.array([(1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (-1, -1), (1, 1), (-1, 1)])
_FURTHER = (12, 22, 34, 48, 64, 84, 110, 140)


class Label(NamedTuple):
    circle: int
    x: float
    y: float
    """Of its middle."""
    pointer: tuple[float, float] | None
    """Where a line to its circle begins, if it stands off."""


def text_width(text: str, size: float) -> float:
    return size * sum(_WIDTHS.get(letter, 0.56 if letter.isascii() else 0.6 * cell_len(letter)) for letter in text)


def placed_labels(
    texts: Sequence[tuple[int, str]],
    points: Floats,
    radii: Floats,
    box: tuple[float, float],
    size: float,
    needed: int,
    ink: Floats,
) -> list[Label]:
    """Labels for these circles, in this order, inside the box and on no circle or other label.

    One that finds no room beside its circle is left out, unless it is among the first `needed`: those may stand off.
    Of the free places, it takes one that covers few of the spots of `ink`.
    """
    labels = []
    taken = np.empty((0, 4))
    for place, (circle, text) in enumerate(texts):
        half = np.array([text_width(text, size) / 2 + 1, size / 2 + 0.5])
        gaps = np.array([1.5, *(_FURTHER if place < needed else ())])
        sides = np.tile(_SIDES, (len(gaps), 1))
        reach = (radii[circle] + np.repeat(gaps, len(_SIDES)))[:, None]
        anchors = points[circle] + sides / np.hypot(*sides.T)[:, None] * reach
        middles = anchors + sides * half
        outside = np.maximum(np.abs(middles[:, None] - points) - half, 0)
        clearance = np.hypot(outside[..., 0], outside[..., 1]) - radii
        clearance[:, circle] = np.inf
        room = clearance.min(axis=1)
        fits = (room > 0.5) & (middles >= half).all(axis=1) & (middles <= box - half).all(axis=1)
        fits &= (np.abs(middles[:, None] - taken[:, :2]) >= half + taken[:, 2:]).any(axis=2).all(axis=1)
        if fits.any():
            # A label that touches another circle would seem to be that one's.
            covered = (np.abs(middles[:, None] - ink) < half).all(axis=2).sum(axis=1)
            cost = reach[:, 0] - np.minimum(room, 8) + 2.5 * np.sqrt(covered) + 1.5 * sides.all(axis=1)
            best = int(np.argmin(np.where(fits, cost, np.inf)))
            taken = np.vstack([taken, [*middles[best], *half]])
            pointer = (anchors[best, 0], anchors[best, 1]) if best >= len(_SIDES) else None
            labels.append(Label(circle, middles[best, 0], middles[best, 1], pointer))
    return labels
