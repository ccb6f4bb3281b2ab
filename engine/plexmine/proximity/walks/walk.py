"""The walk with restart under each normalisation of the weights.

All three are a plain walk: a penalty on hubs changes the weights, and the symmetric form only rescales the visits.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from plexmine.core.arrays import Floats, Ints
from plexmine.core.checks import refuse_extreme_weights
from plexmine.core.graph import Graph
from plexmine.measures.links import Links, walkable_links
from plexmine.measures.pagerank import visit_rates
from plexmine.measures.spectral.krylov import MAX_ITERATIONS, TOLERANCE, Iterated
from plexmine.proximity.walks.sweeps import Triangles

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Normalisation = Literal["walk", "symmetric", "penalised"]

# The solver squares its residuals, which must still fit.
_FINEST = 1e-140
_CLEAR_OF_NOISE = 1e3

FAINTEST = _CLEAR_OF_NOISE * _FINEST
"""The least share of the visits that can be told from none."""


@dataclass(frozen=True, eq=False)
class Ground:
    """What walks of any damping share."""

    links: Links
    strength: Floats
    """The weight that leaves each node, or 1 if none does."""

    @staticmethod
    def of(links: Links) -> "Ground":
        strength: Floats = links.outgoing @ np.ones(links.size)
        strength[strength == 0] = 1
        return Ground(links, strength)

    @cached_property
    def triangles(self) -> Triangles:
        return Triangles.of(self.links.outgoing, self.strength)


class Walk(NamedTuple):
    ground: Ground
    worth: Floats
    """What a visit to each node adds to its score."""
    damping: float

    @property
    def links(self) -> Links:
        return self.ground.links

    @property
    def strength(self) -> Floats:
        return self.ground.strength

    def visits(self, query: int, tolerance: float = TOLERANCE, max_iterations: int = MAX_ITERATIONS) -> Iterated:
        if self.links.symmetric:
            return self.ground.triangles.visits(query, self.damping, tolerance, max_iterations)
        start = np.zeros(self.links.size)
        start[query] = 1
        return visit_rates(self.links, start, damping=self.damping, tolerance=tolerance, max_iterations=max_iterations)

    def visits_reaching(self, query: int, others: Ints, tolerance: float = TOLERANCE) -> Iterated:
        """Exact enough that even the visits to `others`, which paths must reach, have three digits right."""
        while True:
            found = self.visits(query, tolerance)
            if tolerance <= _FINEST or not found.converged or found.vector[others].min() > _CLEAR_OF_NOISE * tolerance:
                return found
            tolerance = max(tolerance**2, _FINEST)

    def scores(self, visits: Floats) -> Floats:
        scores: Floats = visits * self.worth
        scores /= scores.sum()
        return scores


def walk_on(graph: Graph, name: str, normalisation: Normalisation, damping: float, *, directed: bool) -> Walk:
    """Only the plain walk can follow direction."""
    links = walkable_links(graph, name, directed=directed and normalisation == "walk")

    def prepare() -> tuple[Ground, Floats]:
        weights = links.outgoing.data
        refuse_extreme_weights(weights, name)
        ground, ones = Ground.of(links), np.ones(links.size)
        if normalisation == "penalised":
            damped = scaled(links.outgoing, ground.strength**-0.5, ground.strength**-0.5)
            return Ground.of(Links(damped, damped)), ones
        return ground, ground.strength**-0.5 if normalisation == "symmetric" else ones

    return Walk(*graph.cached(("walk", normalisation, links.symmetric), prepare), damping)


def scaled(matrix: "csr_array", rows: Floats, columns: Floats) -> "csr_array":
    """The matrix with each row and each column multiplied by its number."""
    values = np.repeat(rows, np.diff(matrix.indptr)) * columns[matrix.indices] * matrix.data
    return type(matrix)((values, matrix.indices, matrix.indptr), matrix.shape)
