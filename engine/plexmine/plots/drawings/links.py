"""The links of a drawing: one line a pair, and no more than can be told apart."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from plexmine.core.arrays import Bools, Floats, Ints
from plexmine.core.matrices import entry_rows

_LEEWAY = 1.4
"""Leaving out only a few lines would cost more trust than it gains in clarity."""


@dataclass(frozen=True)
class Links:
    sources: Ints
    targets: Ints
    weights: Floats
    heads: Ints
    """0, 1 or 2. Two opposite arcs of one sign are one line with two heads, as thick as the heavier."""
    total: int
    """The links that there are, with those that are left out."""

    @staticmethod
    def strongest(matrix: csr_array, directed: bool, most: int, seed: int = 0, turns: int = 2**31) -> "Links":
        """Each node's heaviest link, then its second heaviest, and after so many `turns` the heaviest of all the rest.

        Ties are broken by chance: a rule such as shared neighbours would make communities look tighter than they are.
        """
        sources, targets, weights = entry_rows(matrix), matrix.indices, matrix.data
        back = matrix[targets, sources] if directed and matrix.nnz else weights
        paired = np.sign(back) == np.sign(weights)
        weights = np.where(paired & (np.abs(back) > np.abs(weights)), back, weights)
        kept = np.flatnonzero(~paired | (sources < targets))
        if len(kept) > _LEEWAY * most:
            kept = np.random.default_rng(seed).permutation(kept)
            kept = kept[np.argsort(-np.abs(weights[kept]), kind="stable")]
            ends = np.column_stack([sources[kept], targets[kept]]).ravel()
            order = np.argsort(ends, kind="stable")
            rank = np.empty(len(ends), np.int64)
            rank[order] = np.arange(len(ends)) - np.searchsorted(ends[order], ends[order])
            kept = np.sort(kept[np.argsort(rank.reshape(-1, 2).min(axis=1).clip(max=turns), kind="stable")[:most]])
        total = link_count(matrix, directed)
        return Links(
            sources[kept], targets[kept], weights[kept], ((1 + paired[kept]) * directed).astype(np.int32), total
        )

    @staticmethod
    def of_traffic(counts: csr_array, directed: bool, most: int, seed: int = 0) -> "Links":
        """Both ways added up, with a head where three quarters go one way: between groups, some always go back."""
        links = Links.strongest(csr_array(counts + counts.T) if directed else counts, False, most, seed, turns=1)
        if not directed:
            return links
        share = counts.toarray()[links.sources, links.targets] / links.weights
        sources, targets = np.where(share < 0.5, [links.targets, links.sources], [links.sources, links.targets])
        return Links(sources, targets, links.weights, (np.abs(share - 0.5) >= 0.25).astype(np.int32), links.total)

    def __len__(self) -> int:
        return len(self.sources)

    @property
    def shown(self) -> int:
        return len(self) + int((self.heads == 2).sum())

    @property
    def is_weighted(self) -> bool:
        return len(self) > 0 and bool(np.ptp(np.abs(self.weights)) > 0)

    def rows(self) -> Iterator[tuple[int, int, float, int]]:
        return zip(*(each.tolist() for each in (self.sources, self.targets, self.weights, self.heads)), strict=True)

    def omission(self, circle: str = "node", noun: str = "links") -> str:
        """A sentence on what is left out, if anything is."""
        if self.shown == self.total:
            return ""
        choice = f"each {circle}'s strongest" if self.is_weighted else f"some of each {circle}'s, chosen at random"
        return f"{self.shown:,} of {self.total:,} {noun} are drawn: {choice}."


def only(matrix: csr_array, kept: Bools) -> csr_array:
    matrix = csr_array(matrix.multiply(kept))
    matrix.eliminate_zeros()
    return matrix


def link_count(matrix: csr_array, directed: bool) -> int:
    return int(matrix.nnz if directed else matrix.nnz // 2)
