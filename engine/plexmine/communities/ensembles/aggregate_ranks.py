"""One ranking of the nodes from several."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
import polars as pl

from plexmine.communities.ensembles.rank_votes import borda, local_kemeny
from plexmine.core.chaining import NodeColumn
from plexmine.core.graph import Graph
from plexmine.core.node_scores import node_scores
from plexmine.core.options import Range
from plexmine.core.ranking import ranking
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.errors import PlexmineError


@analysis
def aggregate_ranks(
    graph: Graph,
    *,
    rankings: Sequence[NodeColumn],
    method: Literal["borda", "kemeny"] = "borda",
    votes: Sequence[Annotated[float, Range(least=-1e100, most=1e100)]] | None = None,
) -> Result:
    """One ranking of the nodes from several scores, by a vote.

    Rows `node, aggregate_ranks, rank`, best first. Only the order of each score counts, and a node without a value
    comes last in it. By Borda's rule a node's score is the number of nodes below it, averaged over the rankings, with
    a tie as a half; equal scores share a rank. Local Kemeny reorders that list until no majority would swap two
    neighbours (Dwork et al. 2001), so a node that beats each other one comes first; its score is the number of nodes
    that follow.

    Args:
        rankings: The scores: attributes, saved results or analyses, such as degree, pagerank and hits.hub.
        method: The rule of the vote.
        votes: The weight of each ranking, 1 by default. A negative one ranks that score lowest first.
    """
    if not rankings:
        raise PlexmineError("rankings is empty. Name some scores, such as degree and pagerank.")
    signed = np.ones(len(rankings)) if votes is None else np.array(votes)
    if len(signed) != len(rankings) or not signed.any():
        raise PlexmineError(f"votes needs one number for each of the {len(rankings)} rankings, and not only zeros.")
    scores = np.column_stack([node_scores(graph, each, "rankings") for each in rankings]) * np.where(signed < 0, -1, 1)
    if method == "borda":
        merged = borda(scores, abs(signed)) / abs(signed).sum()
    else:
        merged = np.empty(len(scores))
        merged[local_kemeny(scores, abs(signed))] = np.arange(len(scores))[::-1]
    rank = pl.col("aggregate_ranks").rank("min", descending=True).cast(pl.Int64)
    return Result(ranking(graph, aggregate_ranks=merged).with_columns(rank=rank))
