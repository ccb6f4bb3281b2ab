"""A genetic search for high modularity."""

from typing import Annotated

import numpy as np

from plexmine.communities.evolving import evolve, require_room
from plexmine.communities.partition import community_links, partition_result
from plexmine.core.graph import Graph
from plexmine.core.notes import warn
from plexmine.core.options import Count, Fraction, Range, Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result


@analysis
def genetic(
    graph: Graph,
    *,
    population: Annotated[int, Range(least=2, most=100_000)] = 100,
    generations: Count | None = None,
    mutation: Fraction | None = None,
    seed: Seed = 0,
) -> Result:
    """Communities of high modularity, bred by a genetic algorithm.

    Rows `node, community`. A genome names one neighbour for each node, and the components of those links are its
    communities, as in Pizzuti's methods. Parents win a tournament of two, children mix their genes uniformly and
    mutate, and the fittest of both survive. It ends when 30 generations add less than 0.0001. Weights count and
    direction is ignored. It suits graphs of up to some thousand nodes; `leiden` does better in far less time.

    Args:
        population: The number of genomes.
        generations: Stop after this many, even if it has not settled.
        mutation: The share of a child's nodes that name a neighbour anew. By default two nodes, or one in a thousand
            if that is more.
        seed: Seeds the random choices.
    """
    links = community_links(graph, "genetic")
    require_room("genetic", [links], population, generations)
    found = evolve(links, population, generations, np.random.default_rng(seed), mutation=mutation)
    if not found.converged:
        warn(f"genetic had not settled after {generations:,} generations. Raise generations, or use leiden.")
    return partition_result(graph, found.labels, generations=found.generations, converged=found.converged)
