"""Passing an infection along links, at the cost of the links that pass it.

Tossing a coin for each link wastes most draws when the chance is small. Instead, one exponential draw says how much
exposure goes by before the next hit, and whole nodes are skipped by a subtraction.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from plexmine.core.arrays import Adjacency, Bools, Floats, Ints, Longs
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.notes import note
from plexmine.core.row_scans import entry, row

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# A miss at this rate is rarer than a double can show.
_CERTAIN = 50.0


class Contagion(NamedTuple):
    start: Longs
    neighbours: Ints
    exposures: Floats
    """For each node, −log of the chance that all its links fail."""
    so_far: Floats
    """For each link, that of its node's links up to it; empty if each node's links are alike."""

    @staticmethod
    def of(chances: "csr_array") -> "Contagion":
        start, neighbours, values = Adjacency.of(chances)
        with np.errstate(divide="ignore"):
            so_far = np.minimum(-np.log1p(-values), _CERTAIN)
        exposures = np.empty(len(start) - 1)
        alike = _add_up(start, so_far, exposures)
        return Contagion(start, neighbours, exposures, np.empty(0) if alike else so_far)


def link_chances(matrix: "csr_array", infection: float) -> "csr_array":
    chances = matrix * infection
    if capped := np.count_nonzero(chances.data > 1):
        note(f"Weight times infection is above 1 on {capped / matrix.nnz:.1%} of the links, which infect for certain.")
        np.minimum(chances.data, 1, out=chances.data)
    return chances


@lean_kernel
def _add_up(start: Longs, rates: Floats, totals: Floats) -> bool:
    """Make the rates running sums within each row, and tell whether each row's were alike."""
    alike = True
    for node in range(len(totals)):
        total = before = 0.0
        for link in row(start, node):
            alike &= link == start[node] or rates[link] == before
            before = rates[link]
            rates[link] = total = total + before
        totals[node] = total
    return alike


@lean_step
def _next_hit(contagion: Contagion, node: np.uint32, link: int, exposure: float) -> tuple[int, float]:
    """The node's link, from this one on, within which so much of its exposure has gone by; and that at its end."""
    start, _, exposures, so_far = contagion
    first, end = start[node], start[node + 1]
    if not len(so_far):
        rate = exposures[node] / (end - first)
        link = min(max(first + int(exposure / rate), link), end - 1)
        return link, (link + 1 - first) * rate
    left = end - link
    while left > 1:
        half = left >> 1
        link += half * (so_far[link + half - 1] <= exposure)
        left -= half
    return link, so_far[link]


@lean_step
def expose(
    contagion: Contagion, random: np.random.Generator, nodes: Ints, count: int, hit: Bools, found: Ints, filled: int
) -> int:
    """Let the first `count` of `nodes` try each link once. Nodes `hit` anew join `found`, whose length is returned.

    `found` needs one place to spare.
    """
    start, neighbours, exposures, _ = contagion
    wait = random.standard_exponential()
    for index in range(count):
        node = entry(nodes, index)
        link, whole = start[node], exposures[node]
        while wait < whole:
            link, passed = _next_hit(contagion, node, link, wait)
            other = entry(neighbours, link)
            found[filled] = other
            filled += not hit[other]
            hit[other] = True
            link += 1
            wait = (passed if link < start[node + 1] else whole) + random.standard_exponential()
        wait -= whole
    return filled
