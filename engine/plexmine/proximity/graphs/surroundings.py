"""Pairs of nodes whose surroundings look the same for some hops, by colour refinement (Weisfeiler and Leman).

A few dimensions show only the densest parts of a graph. These pairs give a matching a hold in all the others.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from plexmine.core.arrays import Ints, Longs, Words
from plexmine.measures.components import weak_labels
from plexmine.measures.similarity.best_pairs import Pairs
from plexmine.proximity.graphs.pairing import Block, Pairing

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_HOPS = 6


def alike_pairs(pairing: Pairing) -> list[Pairs]:
    """For each block, with the number of hops as the score. Only after the last may a node have rivals."""
    left, right = _signatures(pairing.blocks, "left"), _signatures(pairing.blocks, "right")
    found, (first, second) = [], map(_components, zip(*pairing.links, strict=True))
    for number, block in enumerate(pairing.blocks):
        components = first[block.nodes], second[block.others]
        # One hop shows only the degree, which a single lost link changes.
        levels = [_equal(left[hops][number], right[hops][number], components, hops) for hops in range(2, _HOPS + 1)]
        found.append(Pairs(*map(np.concatenate, zip(*levels, strict=True))))
    return found


def _components(matrices: Sequence["csr_array"]) -> Ints:
    links = sum(map(abs, matrices[1:]), abs(matrices[0]))
    return weak_labels((links + links.T).tocsr().sorted_indices())


def _signatures(blocks: Sequence[Block], side: str) -> list[list[Words]]:
    """By hops and block, a hash for each node."""
    patterns = [[_pattern(getattr(term, side)) for term in block.terms] for block in blocks]
    levels = [[np.ones(block.shape[side == "right"], np.uint64) for block in blocks]]
    for _ in range(_HOPS):
        last, level = levels[-1], []
        for block, links, own in zip(blocks, patterns, last, strict=True):
            hashed = own
            for term, pattern in zip(block.terms, links, strict=True):
                hashed = _mixed(_mixed(hashed) + pattern @ last[term.block])
            level.append(hashed)
        levels.append(level)
    return levels


def _pattern(matrix: "csr_array") -> "csr_array":
    return type(matrix)((np.ones(matrix.nnz, np.uint64), matrix.indices, matrix.indptr), matrix.shape)


def _mixed(words: Words) -> Words:
    for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        words = (words ^ words >> np.uint64(30)) * np.uint64(factor)
    return words ^ words >> np.uint64(31)


def _equal(own: Words, theirs: Words, components: tuple[Ints, Ints], hops: int) -> Pairs:
    """If both graphs have as many nodes of a signature, these are paired in turn, one component after another."""
    classes = np.unique(np.r_[own, theirs], return_inverse=True)[1]
    sides = classes[: len(own)], classes[len(own) :]
    counts, other_counts = (np.bincount(side, minlength=len(classes)) for side in sides)
    usable = (counts == other_counts) & ((counts == 1) | (hops == _HOPS))

    def by_class(side: Longs, component: Ints) -> Ints:
        nodes = np.flatnonzero(usable[side])
        return nodes[np.lexsort((component[nodes], side[nodes]))].astype(np.int32)

    rows, columns = map(by_class, sides, components)
    return Pairs(rows, columns, np.full(len(rows), float(hops)))
