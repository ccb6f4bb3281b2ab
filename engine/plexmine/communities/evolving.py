"""The generations of a genetic search, for one score or for several."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from plexmine.communities.fitness import Fitness
from plexmine.communities.genomes import Breeder, Brood, decoded
from plexmine.communities.rows import Ids
from plexmine.core.arrays import Floats, Longs
from plexmine.core.checks import require_memory, require_time
from plexmine.core.progress import Progress
from plexmine.core.threads import map_ranges

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_PATIENCE = 30
_PROGRESS = 1e-4
_USUAL_GENERATIONS, _SECONDS_A_NODE, _SECONDS_A_LINK = 2000, 1e-8, 7e-10
_STEPS_A_TASK = 400_000


class Evolved(NamedTuple):
    labels: Ids
    generations: int
    converged: bool


def require_room(name: str, matrices: Sequence["csr_array"], population: int, generations: int | None) -> None:
    """Refuse to `evolve` these matrices, one after the other, if memory or time cannot suffice."""
    instead, seconds = "Use leiden or multiplex_leiden, or lower population.", 0.0
    for links in matrices:
        size = links.shape[0]
        require_memory(8.0 * population * size, name, instead)
        expected = min(_PATIENCE + size / 2, _USUAL_GENERATIONS, generations or np.inf)
        seconds += expected * population * (_SECONDS_A_NODE * size + _SECONDS_A_LINK * links.nnz)
    require_time(seconds, name, instead)


def by_modularity(scores: Floats) -> Longs:
    return np.argsort(-scores[:, 0], kind="stable")


def evolve(
    links: "csr_array",
    population: int,
    generations: int | None,
    random: np.random.Generator,
    *,
    mutation: float | None = None,
    reference: Any = None,
    ranked: Callable[[Floats], Longs] = by_modularity,
) -> Evolved:
    """The partition of a symmetric matrix with the highest modularity in the last generation.

    `ranked` puts rows of scores in order, best first: the modularity and, with `reference` labels, the NMI with those.
    """
    size = links.shape[0]
    if links.nnz == 0:
        return Evolved(np.arange(size, dtype=np.uint32), 0, True)
    breeder, fitness = Breeder.of(links), Fitness.of(links, reference)
    mutation, chunk = max(2 / size, 0.001) if mutation is None else mutation, _STEPS_A_TASK // (size + links.nnz) + 1
    # Children are written over those who did not survive, so no genome is ever copied.
    genomes, scores = np.empty((2 * population, size), np.uint32), np.empty((2 * population, 2 - (reference is None)))
    living, free = np.arange(2 * population).reshape(2, -1)

    def raise_children(brood: Brood, places: Longs, first: int, last: int) -> None:
        breeder.breed(brood, first, last, genomes, places)
        fitness.rate(genomes, places[first:last], scores)

    for place in living:
        genomes[place] = breeder.founder(random)
        fitness.rate(genomes, living[place : place + 1], scores)
    living = living[ranked(scores[living])]
    bests, converged = [scores[living].max(axis=0)], False
    with Progress("Generations") as progress:
        while not converged and len(bests) - 1 != generations:
            parents = living[np.minimum(*random.integers(population, size=(2, population, 2)))]
            map_ranges(partial(raise_children, Brood.of(parents, size, mutation, random), free), population, chunk)
            # Children come first and so win ties, which lets the genes drift among genomes of one partition.
            everyone = np.concatenate([free, living])
            living, free = everyone[ranked(scores[everyone])].reshape(2, -1)
            bests.append(scores[living].max(axis=0))
            converged = len(bests) > _PATIENCE and bool((bests[-1] - bests[-1 - _PATIENCE] < _PROGRESS).all())
            progress.advance()
    best = living[np.lexsort(scores[living].T[::-1])[-1]]
    return Evolved(decoded(genomes[best]), len(bests) - 1, converged)
