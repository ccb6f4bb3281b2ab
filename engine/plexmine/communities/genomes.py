"""Partitions as genomes: each node names one neighbour, and the components of those links are the communities."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from plexmine.communities.rows import Ids, Rows
from plexmine.core.arrays import Floats, Longs, Words, kernel_array
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.measures.search.forest import flatten, join_nodes

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Brood(NamedTuple):
    """All that chance decides about some children. It is drawn first, so that threads change nothing."""

    parents: Longs
    coins: Words
    """A row a child, with a bit a node for the parent that gives the gene."""
    start: Longs
    mutants: Ids
    draws: Floats
    """Child c's nodes `mutants[start[c]:start[c + 1]]` name a neighbour anew, by their draws."""

    @staticmethod
    def of(parents: Longs, size: int, mutation: float, random: np.random.Generator) -> "Brood":
        coins = random.integers(2**64, size=(len(parents), size // 64 + 1), dtype=np.uint64)
        start = np.concatenate([[0], random.binomial(size, mutation, len(parents)).cumsum()])
        return Brood(
            parents, coins, start, random.integers(size, size=start[-1], dtype=np.uint32), random.random(start[-1])
        )


class Breeder(NamedTuple):
    """Makes genomes for one symmetric matrix. A node without links names itself."""

    rows: Rows
    strength: Floats

    @staticmethod
    def of(links: "csr_array") -> "Breeder":
        return Breeder(Rows.of(links), kernel_array(links.sum(axis=1), np.float64))

    def founder(self, random: np.random.Generator) -> Ids:
        """Each node names a neighbour drawn by weight."""
        genome = np.arange(len(self.strength), dtype=np.uint32)
        _draw_genes(self.rows, self.strength, random.random(len(genome)), genome)
        return genome

    def breed(self, brood: Brood, first: int, last: int, genomes: Ids, places: Longs) -> None:
        """Uniform crossover and mutation for these children. They and their parents are rows of `genomes`."""
        _breed(self.rows, self.strength, brood, first, last, genomes, places)


def decoded(genome: Ids) -> Ids:
    """Each node's community, named after its lowest node."""
    labels = np.empty(len(genome), np.uint32)
    decode(genome, labels)
    return labels


@lean_kernel
def decode(genome: Ids, parent: Ids) -> None:
    for node in range(len(genome)):
        parent[node] = node
    for node in range(len(genome)):
        join_nodes(parent, node, genome[node])
    flatten(parent)


@lean_kernel
def _breed(rows: Rows, strength: Floats, brood: Brood, first: int, last: int, genomes: Ids, places: Longs) -> None:
    for child in range(first, last):
        genome, mother, father = (
            genomes[places[child]],
            genomes[brood.parents[child, 0]],
            genomes[brood.parents[child, 1]],
        )
        for node in range(len(genome)):
            coin = np.uint32(brood.coins[child, np.uint64(node >> 6)] >> np.uint64(node & 63) & np.uint64(1))
            genome[node] = mother[node] ^ (mother[node] ^ father[node]) * coin
        for index in range(brood.start[child], brood.start[child + 1]):
            _draw_gene(rows, strength, brood.mutants[index], brood.draws[index], genome)


@lean_kernel
def _draw_genes(rows: Rows, strength: Floats, draws: Floats, genome: Ids) -> None:
    for node in range(len(genome)):
        _draw_gene(rows, strength, np.uint32(node), draws[node], genome)


@lean_step
def _draw_gene(rows: Rows, strength: Floats, node: Any, draw: float, genome: Ids) -> None:
    left = draw * strength[node]
    for link in range(rows.start[node], rows.stop[node]):
        genome[node], left = rows.neighbours[link], left - rows.weights[link]
        if left < 0:
            break
