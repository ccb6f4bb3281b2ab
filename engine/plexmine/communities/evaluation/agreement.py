"""How far two partitions of the same nodes agree."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from plexmine.core.arrays import Ints, Longs
from plexmine.core.matrices import entry_rows
from plexmine.core.numbering import numbered

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Meetings(NamedTuple):
    """Our community `here[i]` shares `both[i]` nodes with their `there[i]`. Pairs that share none are left out."""

    nodes: int
    our_sizes: Longs
    their_sizes: Longs
    here: Ints | Longs
    there: Ints | Longs
    both: Longs

    @staticmethod
    def of(cover: "csr_array", reference: "csr_array") -> "Meetings":
        """From two `incidence` matrices."""
        members = cover.T.tocsr()
        ours, theirs = (
            np.diff(members.indptr).astype(np.int64),
            np.bincount(reference.indices, None, reference.shape[1]),
        )
        shared = members @ reference
        return Meetings(cover.shape[0], ours, theirs, entry_rows(shared), shared.indices, shared.data)

    def reversed(self) -> "Meetings":
        return Meetings(self.nodes, self.their_sizes, self.our_sizes, self.there, self.here, self.both)

    def best(self, values: Any) -> Any:
        """For each of our communities the largest of these values of its meetings, or 0."""
        best = np.zeros(len(self.our_sizes), values.dtype)
        np.maximum.at(best, self.here, values)
        return best


class Agreement(NamedTuple):
    nmi: float
    """Mutual information over the mean of the two entropies."""
    ari: float
    vi: float
    """The variation of information, in nats: a distance."""
    purity: float
    """The share of nodes that are in their community's most frequent reference group."""

    @staticmethod
    def of(meetings: Meetings) -> "Agreement":
        """For two partitions of at least one node. A node in no community is alone."""
        size, groups = meetings.nodes, (meetings.our_sizes, meetings.their_sizes, meetings.both)
        our_pairs, their_pairs, shared_pairs = map(_pairs, groups)
        if our_pairs == their_pairs == shared_pairs:
            return Agreement(1.0, 1.0, 0.0, 1.0)
        ours, theirs, joint = (_entropy(sizes, size) for sizes in groups)
        information = max(ours + theirs - joint, 0.0)
        pairs, chance = size * (size - 1) // 2, our_pairs * their_pairs
        impure = int((meetings.our_sizes - np.maximum(meetings.best(meetings.both), 1)).sum())
        return Agreement(
            nmi=2 * information / (ours + theirs),
            ari=2 * (shared_pairs * pairs - chance) / ((our_pairs + their_pairs) * pairs - 2 * chance),
            vi=ours + theirs - 2 * information,
            purity=(size - impure) / size,
        )


def partition_agreement(labels: Any, reference: Any) -> Agreement:
    """The agreement of two arrays of whole-number labels, of at least one node."""
    ours, theirs = numbered(labels), numbered(reference)
    cells, both = np.unique(ours << 32 | theirs, return_counts=True)
    sizes = np.bincount(ours), np.bincount(theirs)
    return Agreement.of(Meetings(len(ours), *sizes, cells >> 32, cells & 0xFFFFFFFF, both))


def _entropy(sizes: Longs, nodes: int) -> float:
    """Sorted, so that the same groups give the same sum in any order."""
    shares, alone = np.sort(sizes) / nodes, nodes - int(sizes.sum())
    return alone / nodes * math.log(nodes) - float((shares * np.log(shares)).sum())


def _pairs(sizes: Longs) -> int:
    # A Python integer, since products of these overflow 64 bits.
    return int((sizes * (sizes - 1) // 2).sum())
