"""The users, items and tags that belong to a topic."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from plexmine.core.graph import Graph
from plexmine.core.options import Damping
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.errors import unknown
from plexmine.prediction.tags.folksonomy import KINDS, folksonomy_of
from plexmine.prediction.tags.spreading import FolkRank, best_of


@analysis
def folkrank(
    graph: Graph,
    *,
    tags: Sequence[str] = (),
    users: Sequence[str] = (),
    items: Sequence[str] = (),
    tag: str | None = None,
    damping: Damping = 0.7,
) -> Result:
    """The tags, items and users that go with some chosen ones.

    Rows `tag, folkrank`, highest first, and the parts `items` and `users` with `node, folkrank` (Hotho et al. 2006).
    Each edge is a user giving a tag to an item. A walk runs on the graph of all three kinds, and the score is how much
    more often it visits a member when it prefers the chosen ones, so what is merely popular scores below 0. With none
    chosen, the score is the plain walk's, the adapted PageRank.

    Args:
        tags: Prefer these tags.
        users: Prefer these users.
        items: Prefer these items.
        tag: The edge attribute with a tag or a list of tags, or layer. By default the one named so, or the only one.
        damping: The chance of following a link and not jumping.
    """
    folksonomy, preferred = folksonomy_of(graph, tag, "folkrank"), []
    for kind, (names, chosen) in enumerate(zip(folksonomy.names, (users, items, tags), strict=True)):
        for name in dict.fromkeys(chosen):
            place = names.index_of(name)
            if place is None:
                raise unknown(KINDS[kind], name, names)
            preferred.append(folksonomy.first[kind] + place)
    scores = FolkRank(folksonomy.links, folksonomy.first, damping).scores(np.array(preferred, np.int64))

    def ranked(kind: int, column: str) -> pl.DataFrame:
        own = scores[folksonomy.members(kind)]
        return pl.DataFrame({column: folksonomy.names[kind], "folkrank": own})[best_of(own, len(own))]

    parts = {"items": ranked(1, "node"), "users": ranked(0, "node")}
    return Result(ranked(2, "tag"), parts, {"assignments": folksonomy.assignments.shape[1]})
