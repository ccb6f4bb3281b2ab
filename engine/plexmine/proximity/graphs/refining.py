"""Mending a matching by the links: two nodes are paired if their neighbours are.

A few dimensions tell the large nodes apart, but not the many small ones. The map of the `Pairing`, applied to the
matching itself, counts for each pair the neighbours that are matched already.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from plexmine.core.arrays import Floats, Longs
from plexmine.core.progress import Progress
from plexmine.core.threads import map_ranges
from plexmine.measures.similarity.best_pairs import Pairs
from plexmine.proximity.best_products import best_entries
from plexmine.proximity.graphs.factors import Factors
from plexmine.proximity.graphs.matching import Matching, best_matching
from plexmine.proximity.graphs.pairing import Block, Pairing
from plexmine.proximity.graphs.surroundings import alike_pairs
from plexmine.proximity.walks.walk import scaled

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_ROUNDS = 20
_LEAST_GAIN = 1e-4
_CANDIDATES = 4
_ROWS_AT_ONCE = 2048
# A pair of hubs votes for a great many pairs, and so says little at a high cost.
_MOST_VOTES_A_PAIR = 10_000
_INERTIA = 1e-6


def refined(
    pairing: Pairing,
    factors: Sequence[Factors],
    matchings: list[Matching],
    links_kept: Callable[[list[Matching]], float],
    random: np.random.Generator,
) -> list[Matching]:
    """Nodes with the same surroundings are paired first. Rounds then go on while they keep more links."""
    blocks, kept = pairing.blocks, links_kept(matchings)
    if kept < 1:
        anchored = list(map(_anchored, blocks, alike_pairs(pairing), matchings))
        if (anchored_kept := links_kept(anchored)) > kept:
            matchings, kept = anchored, anchored_kept
    with Progress("Matching, rounds") as progress:
        for _ in range(_ROUNDS):
            if kept >= 1:
                break
            mended = [
                _completed(_greedy(_candidates(block, matchings, own), block), each, random) if block.terms else own
                for block, each, own in zip(blocks, factors, matchings, strict=True)
            ]
            gain = links_kept(mended) - kept
            if gain > 0:
                matchings, kept = mended, kept + gain
            if gain < _LEAST_GAIN:
                break
            progress.advance()
    return matchings


def _anchored(block: Block, alike: Pairs, own: Matching) -> Matching:
    """These pairs, and the present ones that they leave. The nodes that have then lost their partners take any."""
    ends = np.r_[alike.sources, own.rows], np.r_[alike.targets, own.columns]
    some = _greedy(Pairs(*ends, np.pad(alike.scores, (0, len(own.rows)))), block)
    rows, columns = _left_over(some, *block.shape)
    count = min(len(rows), len(columns))
    return Matching(np.r_[some.rows, rows[:count]], np.r_[some.columns, columns[:count]])


def _left_over(some: Matching, rows: int, columns: int) -> tuple[Longs, Longs]:
    return np.delete(np.arange(rows), some.rows), np.delete(np.arange(columns), some.columns)


def _candidates(block: Block, matchings: Sequence[Matching], own: Matching) -> Pairs:
    """Each node's likeliest partners, by the cosine of their links to matched nodes."""
    from scipy.sparse import csr_array, hstack

    left = hstack([term.left[:, matchings[term.block].rows] for term in block.terms], "csr")
    right = hstack([term.right[:, matchings[term.block].columns] for term in block.terms], "csr")
    votes = np.bincount(left.indices, minlength=left.shape[1]) * np.bincount(right.indices, minlength=left.shape[1])
    voters = np.flatnonzero(votes <= _MOST_VOTES_A_PAIR)
    left, right = _unit_rows(left[:, voters]), _unit_rows(right[:, voters]).T.tocsr()
    present = csr_array((np.full(len(own.rows), _INERTIA), tuple(side.astype(np.int32) for side in own)), block.shape)

    def best_of(first: int, last: int) -> Pairs:
        found = best_entries(left[first:last] @ right + present[first:last], _CANDIDATES)
        return found._replace(sources=found.sources + first)

    return Pairs(*map(np.concatenate, zip(*map_ranges(best_of, block.shape[0], _ROWS_AT_ONCE), strict=True)))


def _unit_rows(matrix: "csr_array") -> "csr_array":
    lengths: Floats = np.sqrt(matrix.power(2) @ np.ones(matrix.shape[1]))
    return scaled(matrix, 1 / np.where(lengths, lengths, 1), np.ones(matrix.shape[1]))


def _greedy(candidates: Pairs, block: Block) -> Matching:
    """Best pair first."""
    order = np.argsort(-candidates.scores, kind="stable")
    partners, taken = {}, bytearray(block.shape[1])
    for row, column in zip(candidates.sources[order].tolist(), candidates.targets[order].tolist(), strict=True):
        if not taken[column] and row not in partners:
            partners[row], taken[column] = column, True
    return Matching(np.fromiter(partners, np.int64), np.fromiter(partners.values(), np.int64))


def _completed(some: Matching, factors: Factors, random: np.random.Generator) -> Matching:
    rows, columns = _left_over(some, len(factors.left), len(factors.right))
    rest = best_matching(factors.left[rows], factors.right[columns], random)
    return Matching(np.r_[some.rows, rows[rest.rows]], np.r_[some.columns, columns[rest.columns]])
