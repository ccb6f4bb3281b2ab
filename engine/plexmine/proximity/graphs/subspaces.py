"""Running the ascent on large graphs: each round projects them on a few directions and climbs there.

The directions are the present ones, the slope and those of the round before, as in LOBPCG. A step of the ascent on a
graph of 3k nodes costs next to nothing, and a round gains as much as some tens of steps on the whole graphs.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from plexmine.core.arrays import Floats
from plexmine.core.progress import Progress
from plexmine.proximity.graphs.ascent import climb
from plexmine.proximity.graphs.factors import Factors, both_sides
from plexmine.proximity.graphs.pairing import Block, Term

_STEPS_A_ROUND = 30
_NEW_DIRECTION = 1e-9
_ROUNDING = 1e-13


class Maximum(NamedTuple):
    factors: list[Factors]
    objectives: list[float]
    """At the start and after each round."""
    converged: bool


class _Side(NamedTuple):
    bases: list[Floats]
    present: list[Floats]
    """The present factors in those bases."""
    terms: list[list[Floats]]


def maximise(blocks: Sequence[Block], current: list[Factors], tolerance: float, max_iterations: int) -> Maximum:
    objectives: list[float] = []
    before = current
    with Progress("projected_correlation, rounds") as progress:
        while True:
            left, right = _projected(blocks, current, before)
            found = climb(*_small_problem(blocks, left, right), tolerance, _STEPS_A_ROUND)
            objectives = objectives or [found.first]
            # The bases hold the whole slope, so if there is no step here there is none on the graphs.
            converged = not found.steps or found.last <= objectives[-1]
            if converged or len(objectives) > max_iterations:
                return Maximum(current, objectives, converged)
            moved = zip(left.bases, found.factors, right.bases, strict=True)
            before, current = current, [Factors(u @ each.left, each.values, v @ each.right) for u, each, v in moved]
            objectives.append(found.last)
            progress.advance()


def _projected(blocks: Sequence[Block], current: Sequence[Factors], before: Sequence[Factors]) -> list[_Side]:
    size = sum(min(block.shape) for block in blocks)

    def products(side: str) -> list[list[Floats]]:
        return [[getattr(term, side) @ getattr(current[term.block], side) for term in block.terms] for block in blocks]

    mapped = dict(zip(("left", "right"), both_sides(products, size), strict=True))

    def project(side: str) -> _Side:
        facing, bases, present = "right" if side == "left" else "left", [], []
        for number, each in enumerate(current):
            own = getattr(each, side)
            slope = np.zeros(own.shape)
            for near, far in zip(mapped[side][number], mapped[facing][number], strict=True):
                slope += near @ (far.T @ getattr(each, facing))
            basis = _spanning(own, slope / (np.linalg.norm(slope) or 1), getattr(before[number], side))
            bases.append(basis)
            present.append(np.eye(basis.shape[1], own.shape[1]))
        terms = [
            [basis.T @ (getattr(term, side) @ bases[term.block]) for term in block.terms]
            for basis, block in zip(bases, blocks, strict=True)
        ]
        return _Side(bases, present, terms)

    return both_sides(project, size)


def _spanning(own: Floats, *further: Floats) -> Floats:
    """An orthonormal basis of all that begins with `own`. Directions made of rounding would differ between two copies.

    Products take half the time of a QR factorisation. They lose twice the digits, which a second pass wins back.
    """
    rest = np.concatenate(further, axis=1)
    for least in (_NEW_DIRECTION, 0.5):
        rest -= own @ (own.T @ rest)
        squares, turn = np.linalg.eigh(rest.T @ rest)
        kept = squares > max(least**2, _ROUNDING * squares.max(initial=0))
        rest = rest @ (turn[:, kept] / np.sqrt(squares[kept]))
    return np.concatenate([own, rest], axis=1)


def _small_problem(blocks: Sequence[Block], left: _Side, right: _Side) -> tuple[list[Block], list[Factors]]:
    small, start = [], []
    for number, block in enumerate(blocks):
        rows, columns = left.present[number], right.present[number]
        terms = list(map(Term, (term.block for term in block.terms), left.terms[number], right.terms[number]))
        small.append(Block(np.arange(len(rows)), np.arange(len(columns)), terms))
        start.append(Factors(rows, np.ones(rows.shape[1]), columns))
    return small, start
