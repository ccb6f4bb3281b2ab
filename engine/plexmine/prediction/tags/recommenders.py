"""The ways to score tags for a post, which is a user and an item, behind one face."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from plexmine.core.arrays import Floats, Ints, Longs
from plexmine.core.checks import require_time
from plexmine.core.lanes import NUMBERS
from plexmine.core.threads import map_ranges
from plexmine.prediction.projections import Grouping
from plexmine.prediction.tags.folksonomy import TAG, Folksonomy
from plexmine.prediction.tags.spreading import FolkRank, best_of
from plexmine.prediction.tags.tltr import TwoLevels, folksonomy_communities

Method = Literal["frequent", "folkrank", "tltr"]

# For each post.
_SECONDS_A_MEMBER, _SECONDS_A_WALKED_LINK = 4e-9, 4e-9


class Suggestions(NamedTuple):
    posts: Longs
    tags: Longs
    """As members of the folksonomy."""
    scores: Floats


class Recommender:
    def __init__(
        self, folksonomy: Folksonomy, method: Method, damping: float, kept: tuple[int, int], grouping: Grouping
    ) -> None:
        self._folksonomy, self._groups = folksonomy, np.arange(folksonomy.first[-1])
        self.summary: dict[str, Any] = {}
        walked = folksonomy.links.nnz * (method == "folkrank")
        self._seconds = _SECONDS_A_MEMBER * len(self._groups) + _SECONDS_A_WALKED_LINK * walked
        self._scores: Callable[[Sequence[Ints]], Iterator[Floats]]
        if method == "tltr":
            levels = TwoLevels(folksonomy, folksonomy_communities(folksonomy, grouping), kept, damping)
            self._scores = partial(map, levels.scores)
            self._groups, self.summary = levels.community, levels.compression()
        elif method == "folkrank":
            self._scores = FolkRank(folksonomy.links, folksonomy.first, damping).of_each
        else:
            self._scores = partial(map, _frequencies(folksonomy))

    def suggest(self, users: Ints, items: Ints, k: int) -> Suggestions:
        """The k best tags that each post lacks. Users and items are members, or -1."""
        alternative = "Ask for fewer pairs. The quickest method is frequent."
        require_time(self._seconds * len(users), f"Suggesting tags for {len(users):,} posts", alternative)
        folksonomy, tags = self._folksonomy, self._folksonomy.members(TAG)
        made, asked = post_codes(*folksonomy.assignments[:2]), post_codes(users, items)
        given_from, given_to = np.searchsorted(made, asked, "left"), np.searchsorted(made, asked, "right")
        # Posts between the same communities unfold the same graph.
        order = np.lexsort((self._groups[items], self._groups[users]))
        found = [Suggestions(order[:0], order[:0], np.empty(0))] * (len(order) + 1)

        def fill(first: int, stop: int) -> None:
            posts = order[first:stop]
            known = [ends[ends >= 0] for ends in np.c_[users[posts], items[posts]]]
            for post, scores in zip(posts, self._scores(known), strict=True):
                scores[folksonomy.assignments[TAG, given_from[post] : given_to[post]]] = -np.inf
                best = tags.start + best_of(scores[tags], k)
                found[post] = Suggestions(np.full(len(best), post), best, scores[best])

        map_ranges(fill, len(order), NUMBERS, "Recommending tags")
        return Suggestions(*map(np.concatenate, zip(*found, strict=True)))


def post_codes(users: Ints, items: Ints) -> Longs:
    return (users.astype(np.int64) << 32) + items


def _frequencies(folksonomy: Folksonomy) -> Callable[[Ints], Floats]:
    """The mean of the tag's share of the user's posts and of the item's. Each also has one imagined, average post."""
    start, others, counts = folksonomy.links.indptr, folksonomy.links.indices, folksonomy.links.data
    size, firsts = folksonomy.first[-1], np.unique(post_codes(*folksonomy.assignments[:2]), return_index=True)[1]
    posts = np.bincount(folksonomy.assignments[:2, firsts].ravel(), minlength=size) + 1
    uses = np.bincount(folksonomy.assignments[TAG], minlength=size)
    average = np.where(uses > 0, uses / len(firsts), -np.inf)

    def scores(preferred: Ints) -> Floats:
        total: Floats = average * ((1 / posts[preferred]).sum() + 2 - len(preferred)) / 2
        for member in preferred:
            last = start[member + 1]
            own = slice(start[member] + np.searchsorted(others[start[member] : last], folksonomy.first[TAG]), last)
            total[others[own]] += counts[own] / posts[member] / 2
        return total

    return scores
