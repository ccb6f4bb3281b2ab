"""Suggesting tags, and measuring how often the suggestions are right."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from plexmine.core.graph import Graph
from plexmine.core.options import Count, Damping, Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.table_options import read_pairs
from plexmine.errors import PlexmineError
from plexmine.prediction.projections import Grouping
from plexmine.prediction.requests import UNKNOWN, places_of_pairs
from plexmine.prediction.tags.folksonomy import ITEM, TAG, USER, folksonomy_of
from plexmine.prediction.tags.recommenders import Method, Recommender, post_codes
from plexmine.prediction.wording import counted

_COMPRESSIONS = ("node_compression", "edge_compression")


@analysis
def recommend_tags(
    graph: Graph,
    *,
    pairs: object,
    k: Count = 5,
    method: Method = "frequent",
    tag: str | None = None,
    damping: Damping = 0.7,
    tag_communities: Count = 4,
    other_communities: Count = 1,
    community_method: str = "multiplex_leiden",
    options: Mapping[str, Any] | None = None,
    seed: Seed = 0,
) -> Result:
    """The tags that these users would give to these items, and why.

    Rows `source, target, tag, score, reason`, best first for each of the `pairs`, without the tags that the pair has.
    Each edge is a user giving a tag to an item. An unknown user or item is answered from the other one alone.

    `frequent` averages the share of the user's items that got the tag and the share of the item's users who gave it.
    `folkrank` prefers the user and the item. `tltr` (Kanawati and Atzmueller 2017) finds communities in a multiplex of
    users, one of items and one of tags, runs FolkRank on the graph of those communities, and again on the members of
    the best; the summary has the compression.

    Args:
        pairs: A file, frame or SELECT with a user as the source and an item as the target.
        k: How many tags each pair gets.
        method: The rule.
        tag: The edge attribute with a tag or a list of tags, or layer. By default the one named so, or the only one.
        damping: The chance of following a link and not jumping.
        tag_communities: For tltr, how many communities of tags are unfolded.
        other_communities: For tltr, how many communities of users, and of items, are: the pair's own come first.
        community_method: For tltr, an analysis that divides a multiplex or a graph.
        options: Options for the community method, such as resolution=2.
        seed: Seeds the community method.
    """
    folksonomy, asked = folksonomy_of(graph, tag, "recommend_tags"), read_pairs(graph, pairs)
    users, items = places_of_pairs(asked, folksonomy.names[USER], folksonomy.names[ITEM])
    items[items != UNKNOWN] += folksonomy.first[ITEM]
    kept, grouping = (other_communities, tag_communities), Grouping(community_method, options, seed)
    recommender = Recommender(folksonomy, method, damping, kept, grouping)
    posts, tags, scores = recommender.suggest(users, items, k)
    uses = {
        column: np.where(ends[posts] == UNKNOWN, 0, folksonomy.links[ends[posts], tags] if len(posts) else 0)
        for column, ends in (("by_user", users), ("on_item", items))
    }
    reasons = pl.DataFrame(uses).cast(pl.Int64).select(_reason()).to_series()
    names = folksonomy.names[TAG].gather(tags - folksonomy.first[TAG])
    table = asked.select("source", "target")[posts].with_columns(tag=names, score=pl.Series(scores), reason=reasons)
    return Result(table, summary={"assignments": folksonomy.assignments.shape[1], **recommender.summary})


@analysis
def evaluate_tags(
    graph: Graph,
    *,
    methods: Sequence[Method] = ("frequent", "folkrank", "tltr"),
    k: Count = 5,
    samples: Count = 1000,
    tag: str | None = None,
    damping: Damping = 0.7,
    tag_communities: Count = 4,
    other_communities: Count = 1,
    community_method: str = "multiplex_leiden",
    options: Mapping[str, Any] | None = None,
    seed: Seed = 0,
) -> Result:
    """How many of the tags that each rule suggests were really given.

    Rows `method, precision, recall, f1, standard_error, node_compression, edge_compression`. A post is all the tags
    that one user gave to one item. Each sampled user has one random post hidden, and the rules, communities included,
    see only the rest. Precision is the share of the k places that hold a right tag; the error is that of its mean.

    Args:
        methods: Rules of `recommend_tags`.
        k: How many tags each post gets.
        samples: The most posts to hide, each of another user who has at least two.
        tag: The edge attribute with a tag or a list of tags, or layer. By default the one named so, or the only one.
        damping: The chance of following a link and not jumping.
        tag_communities: For tltr, how many communities of tags are unfolded.
        other_communities: For tltr, how many communities of users, and of items, are.
        community_method: For tltr, an analysis that divides a multiplex or a graph.
        options: Options for the community method, such as resolution=2.
        seed: Seeds the sample and the community method.
    """
    if not methods:
        raise PlexmineError("methods is empty. Name at least one, such as folkrank.")
    folksonomy, random = folksonomy_of(graph, tag, "evaluate_tags"), np.random.default_rng(seed)
    _, firsts, post_of = np.unique(post_codes(*folksonomy.assignments[:2]), return_index=True, return_inverse=True)
    _, earliest, counts = np.unique(folksonomy.assignments[USER, firsts], return_index=True, return_counts=True)
    hidden = np.sort(random.permutation((earliest + random.integers(counts))[counts > 1])[:samples])
    if not len(hidden):
        raise PlexmineError("evaluate_tags needs a user who has tagged two items, to hide one. This view has none.")
    is_hidden, size = np.isin(post_of, hidden), int(folksonomy.first[-1])
    place = np.searchsorted(hidden, post_of[is_hidden])
    truth, known = place * size + folksonomy.assignments[TAG, is_hidden], folksonomy.where(~is_hidden)
    users, items = folksonomy.assignments[:2, firsts[hidden]]
    kept, grouping, rows = (other_communities, tag_communities), Grouping(community_method, options, seed), []
    for method in dict.fromkeys(methods):
        recommender = Recommender(known, method, damping, kept, grouping)
        posts, tags, _ = recommender.suggest(users, items, k)
        hits = np.bincount(posts[np.isin(posts * size + tags, truth)], minlength=len(hidden))
        precision, recall = hits.mean() / k, (hits / np.bincount(place)).mean()
        rows.append(
            {"method": method, "precision": precision, "recall": recall}
            | {"f1": 2 * precision * recall / (precision + recall or 1)}
            | {"standard_error": hits.std() / k / np.sqrt(len(hits))}
            | {name: recommender.summary.get(name, 0.0) for name in _COMPRESSIONS}
        )
    return Result(pl.DataFrame(rows), summary={"posts": len(hidden)})


def _reason() -> pl.Expr:
    own = pl.when(pl.col("by_user") > 0).then(pl.format("the user gave it to {}", counted("by_user", "item")))
    others = pl.when(pl.col("on_item") > 0).then(pl.format("{} gave it to this item", counted("on_item", "user")))
    return pl.concat_str(own, others, separator="; ", ignore_nulls=True).replace("", "used by others, on other items")
