"""The modularity of many genomes, and their NMI with one partition, in a pass each that allocates nothing."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from plexmine.communities.genomes import decode
from plexmine.communities.rows import Ids
from plexmine.core.arrays import Floats, Longs, kernel_array
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.numbering import numbered

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Fitness(NamedTuple):
    sources: Ids
    targets: Ids
    weights: Floats
    strength: Floats
    """Each link once, and each node, as shares of the whole weight."""
    start: Longs
    members: Longs
    """The reference's group g is `members[start[g]:start[g + 1]]`. Without a reference there are none."""
    information: Floats
    """What a group of each size adds to an entropy."""

    @staticmethod
    def of(links: "csr_array", reference: Any = None) -> "Fitness":
        """For a symmetric matrix with some link."""
        entries, size, total = links.tocoo(), links.shape[0], links.data.sum()
        once, shares = entries.row < entries.col, np.arange(1, size + 1) / size
        groups = numbered([] if reference is None else reference)
        return Fitness(
            kernel_array(entries.row[once], np.uint32),
            kernel_array(entries.col[once], np.uint32),
            kernel_array(2 * entries.data[once] / total, np.float64),
            kernel_array(links.sum(axis=1) / total, np.float64),
            np.r_[0, np.bincount(groups).cumsum()],
            np.argsort(groups, kind="stable"),
            np.r_[0, -shares * np.log(shares)],
        )

    def rate(self, genomes: Ids, places: Longs, scores: Floats) -> None:
        """Fill these rows of `scores` with the modularity and, if there is a reference, the NMI."""
        size = genomes.shape[1]
        _rate(self, genomes, places, np.empty(size, np.uint32), np.zeros(size), np.zeros(size, np.uint32), scores)


@lean_kernel
def _rate(
    fitness: Fitness, genomes: Ids, places: Longs, labels: Ids, sums: Floats, counts: Ids, scores: Floats
) -> None:
    for place in places:
        decode(genomes[place], labels)
        scores[place, 0] = _modularity(fitness, labels, sums)
        if len(fitness.members):
            scores[place, 1] = _nmi(fitness, labels, counts)


@lean_step
def _modularity(fitness: Fitness, labels: Ids, sums: Floats) -> float:
    quality = 0.0
    for link in range(len(fitness.weights)):
        quality += fitness.weights[link] * (labels[fitness.sources[link]] == labels[fitness.targets[link]])
    for node in range(len(labels)):
        sums[labels[node]] += fitness.strength[node]
    for label in range(len(labels)):
        quality -= sums[label] * sums[label]
        sums[label] = 0
    return _rounded(quality)


@lean_step
def _nmi(fitness: Fitness, labels: Ids, counts: Ids) -> float:
    apart, joint = 0.0, 0.0
    for group in range(len(fitness.start) - 1):
        members = fitness.members[fitness.start[group] : fitness.start[group + 1]]
        apart += fitness.information[len(members)]
        for node in members:
            counts[labels[node]] += 1
        for node in members:
            joint += fitness.information[counts[labels[node]]]
            counts[labels[node]] = 0
    for label in labels:
        counts[label] += 1
    for label in range(len(labels)):
        apart += fitness.information[counts[label]]
        counts[label] = 0
    return _rounded(2 * (apart - joint) / apart) if apart > 0 else 1.0


@lean_step
def _rounded(score: float) -> float:
    """So that partitions of equal worth tie, whatever the order of summation."""
    return math.floor(score * 1e12 + 0.5) / 1e12
