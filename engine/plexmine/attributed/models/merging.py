"""Merging the groups of a block model while that lowers its cost."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from plexmine.attributed.guided.matrices import marks_at
from plexmine.attributed.models.reassigning import Counts
from plexmine.core.arrays import Floats, Longs
from plexmine.core.numbering import numbered
from plexmine.core.restarts import Tick

_PARTNERS = 5
_CELLS_AT_ONCE = 1_000_000


class Costs(NamedTuple):
    """A model's cost, as a sum of these terms."""

    between: Callable[[Floats, Floats], Any]
    """Of the links from one group to another, given the product of their sizes."""
    within: Callable[[Floats, Floats], Any]
    """Of the links inside a group, given its size."""
    own: Callable[[Floats, Floats], Any]
    """Of a group's tokens and members, given its size."""


def members_of(labels: Longs) -> csr_array:
    return marks_at(labels, int(labels.max(initial=-1)) + 1)


def merged(labels: Longs, counts: Counts, costs: Costs, wanted: int | None, tick: Tick) -> Longs:
    """The labels after all merges that lower the cost, or after the cheapest that leave `wanted` groups."""
    while (count := len(counts.sizes)) > (wanted or 1):
        tick()
        pairs = _likely_pairs(counts)
        parts = np.array_split(pairs, 1 + len(pairs) * (count + counts.tokens.shape[1]) // _CELLS_AT_ONCE)
        changes = np.concatenate(list(_changes(counts, costs, parts)))
        order = np.argsort(changes, kind="stable")
        # Forced merges go in small steps, since a dear one may be needless after the cheap ones.
        most = max((count - wanted) // 3, 1) if wanted else count
        target, taken = np.arange(count), set[int]()
        for one, other in pairs[order if wanted else order[changes[order] < 0]].tolist():
            if len(taken) < 2 * most and one not in taken and other not in taken:
                target[other] = one
                taken |= {one, other}
        if not taken:
            break
        target = numbered(target)
        labels, into = target[labels], members_of(target).T.tocsr()
        counts = Counts(into @ counts.sizes, (into @ (into @ counts.links).T).T, into @ counts.tokens)
    return labels


def _likely_pairs(counts: Counts) -> Longs:
    """Each group with its nearest by Ward's criterion on the roots of the rates, which is close to the deviance."""
    sizes = counts.sizes
    roots = np.sqrt(np.hstack([counts.links, counts.links.T, counts.tokens]) / sizes[:, None])
    products = roots @ roots.T
    lengths = products.diagonal()
    distances = (lengths[:, None] + lengths - 2 * products) / (1 / sizes[:, None] + 1 / sizes)
    np.fill_diagonal(distances, np.inf)
    nearest = np.argsort(distances.round(6), axis=1, kind="stable")[:, : min(_PARTNERS, len(sizes) - 1)]
    pairs = np.column_stack([np.repeat(np.arange(len(sizes)), nearest.shape[1]), nearest.ravel()])
    return np.unique(np.sort(pairs, axis=1), axis=0)


def _changes(counts: Counts, costs: Costs, parts: list[Longs]) -> Any:
    """For each array of pairs, what merging each pair adds to the cost."""
    sizes, links, tokens = counts
    between = costs.between(links, np.outer(sizes, sizes))
    between += between.T.copy()
    np.fill_diagonal(between, 0)
    before = between.sum(axis=1) + costs.within(links.diagonal(), sizes) + costs.own(tokens, sizes)
    for pairs in parts:
        one, other = pairs.T
        size = sizes[one] + sizes[other]
        outward, inward = (costs.between(way[one] + way[other], np.outer(size, sizes)) for way in (links, links.T))
        outer = outward + inward
        np.put_along_axis(outer, pairs, 0, axis=1)
        inner = links[one, one] + links[one, other] + links[other, one] + links[other, other]
        after = outer.sum(axis=1) + costs.within(inner, size) + costs.own(tokens[one] + tokens[other], size)
        yield after - (before[one] + before[other] - between[one, other])
