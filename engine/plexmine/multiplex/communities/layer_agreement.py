"""How often layers agree, which says how many of them a consensus can ask for.

A sparse layer shows only pieces of a group, and each layer other pieces. A majority would then keep hardly any pair.
"""

import numpy as np

from plexmine.communities.incidence import incidence
from plexmine.core.arrays import Longs
from plexmine.multiplex.states import Multiplex

_MAJORITY = 0.5
_PAIRS = 20_000
_BEYOND_CHANCE = 1.25


def usual_threshold(multiplex: Multiplex, labels: Longs, seed: int) -> float:
    """Halfway between two shares of the layers: those that keep a pair that another layer keeps, and a random pair.

    It is never above a majority, which is also asked of layers that agree little more than chance would have it.
    """
    if not multiplex.size:
        return _MAJORITY
    size, random = len(multiplex.ids), np.random.default_rng(seed)
    clusters, present = (incidence(size, multiplex.node, each) for each in (labels, multiplex.layer))
    members, states = clusters.T.tocsr(), random.integers(multiplex.size, size=min(_PAIRS, 20 * multiplex.size))
    mates = members.indices[random.integers(members.indptr[labels[states]], members.indptr[labels[states] + 1])]

    def share(others: Longs, known: int) -> float:
        """Of the pairs' common layers, without the `known` ones that they were drawn from."""
        differ = multiplex.node[states] != others
        ones, others = multiplex.node[states][differ], others[differ]
        together, common = (each[ones].multiply(each[others]).nnz - known * len(ones) for each in (clusters, present))
        return float(together / max(common, 1))

    agreement, chance = share(mates, 1), share(random.permutation(mates), 0)
    return min((agreement + chance) / 2, _MAJORITY) if agreement > _BEYOND_CHANCE * chance else _MAJORITY
