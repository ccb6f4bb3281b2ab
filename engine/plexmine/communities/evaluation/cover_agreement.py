"""How far two covers of the same nodes agree. Neither has an empty community."""

from collections import Counter
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from plexmine.communities.evaluation.agreement import Meetings
from plexmine.communities.incidence import alike_rows, stacked
from plexmine.core.arrays import Floats, Longs
from plexmine.core.threads import map_tasks

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_PRODUCTS_A_TASK = 1_000_000


def overlapping_nmi(meetings: Meetings) -> float:
    """Mutual information between best-matching communities, over the larger of the two covers' entropies."""
    (ours, our_rest), (theirs, their_rest) = _entropies(meetings), _entropies(meetings.reversed())
    if max(ours, theirs) == 0:
        return float(meetings.our_sizes.any() == meetings.their_sizes.any())
    return min(max((ours - our_rest + theirs - their_rest) / 2 / max(ours, theirs), 0.0), 1.0)


def best_match_f1(meetings: Meetings) -> float:
    """Each community's F1 score with its best match in the other cover, averaged for each cover and then over both."""
    if len(meetings.both) == 0:
        return 0.0
    scores = 2 * meetings.both / (meetings.our_sizes[meetings.here] + meetings.their_sizes[meetings.there])
    return float(meetings.best(scores).mean() + meetings.reversed().best(scores).mean()) / 2


def omega_index(cover: "csr_array", reference: "csr_array") -> float:
    """The share of pairs that are together equally often in both covers, adjusted for chance."""
    pairs = cover.shape[0] * (cover.shape[0] - 1) // 2
    together = _times_together(cover, reference)
    together[0, 0] = pairs - sum(together.values())
    ours, theirs = Counter[int](), Counter[int]()
    for (here, there), count in together.items():
        ours[here] += count
        theirs[there] += count
    agreed = sum(count for (here, there), count in together.items() if here == there)
    chance = sum(count * theirs[times] for times, count in ours.items())
    return 1.0 if agreed == pairs else (agreed * pairs - chance) / (pairs * pairs - chance)


def _entropies(meetings: Meetings) -> tuple[float, float]:
    """The sum of the communities' entropies, and what is left of it when each knows its best match."""
    size, ours, theirs = meetings.nodes, meetings.our_sizes, meetings.their_sizes

    def information(count: Any) -> Floats:
        terms: Floats = -count / size * np.log(np.maximum(count, 1) / size)
        return terms

    own = information(ours) + information(size - ours)
    rest = own.copy()

    def match(here: Any, there: Any, both: Any) -> None:
        alike = information(both) + information(size - ours[here] - theirs[there] + both)
        unlike = information(ours[here] - both) + information(theirs[there] - both)
        left = alike + unlike - information(theirs[there]) - information(size - theirs[there])
        np.minimum.at(rest, here[alike >= unlike], left[alike >= unlike])

    match(meetings.here, meetings.there, meetings.both)
    # Two disjoint communities count as a match only if they hold over half of the nodes between them.
    for large in np.flatnonzero(4 * ours >= size).tolist():
        apart = _missed_by(meetings, large)
        match(np.full(len(apart), large), apart, 0)
    for large in np.flatnonzero(4 * theirs >= size).tolist():
        apart = _missed_by(meetings.reversed(), large)
        match(apart, np.full(len(apart), large), 0)
    return float(own.sum()), float(rest.sum())


def _missed_by(meetings: Meetings, community: int) -> Longs:
    """Their communities that share no node with this one of ours."""
    return np.delete(np.arange(len(meetings.their_sizes)), meetings.there[meetings.here == community])


def _times_together(cover: "csr_array", reference: "csr_array") -> Counter[tuple[int, int]]:
    """How many pairs share so many communities of the cover and so many of the reference, if they share any."""
    base = int(np.diff(cover.indptr).max(initial=0)) + 1
    classes, examples = alike_rows(stacked([cover, reference]))
    sizes = np.bincount(classes)
    # One product gives both counts, as the two digits of a number.
    left = stacked([cover[examples], reference[examples] * base])
    right = stacked([cover[examples], reference[examples]]).T.tocsr()

    def count(rows: tuple[int, int]) -> Counter[tuple[int, int]]:
        product = (left[rows[0] : rows[1]] @ right).tocoo()
        here, there = product.row + rows[0], product.col
        ordered_pairs = np.zeros(int(product.data.max(initial=0)) + 1, np.int64)
        np.add.at(ordered_pairs, product.data, sizes[here] * (sizes[there] - (here == there)))
        found = np.flatnonzero(ordered_pairs).tolist()
        return Counter({(code % base, code // base): int(ordered_pairs[code]) for code in found})

    work = np.cumsum(right.T @ np.diff(right.indptr)) // _PRODUCTS_A_TASK
    bounds = [*np.flatnonzero(np.diff(work, prepend=-1)).tolist(), len(sizes)]
    total = sum(map_tasks(count, list(pairwise(bounds)), "omega"), Counter[tuple[int, int]]())
    return Counter({times: ordered_pairs // 2 for times, ordered_pairs in total.items()})
