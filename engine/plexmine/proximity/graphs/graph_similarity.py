"""How alike each node of one graph is to each node of another."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats, Longs
from plexmine.core.chaining import NodeColumn
from plexmine.core.graph import Graph
from plexmine.core.graph_options import read_graph_option
from plexmine.core.notes import note
from plexmine.core.options import Count, Positive, Rank
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.threads import libraries_on_one_thread
from plexmine.measures.similarity.best_pairs import Pairs
from plexmine.proximity.best_products import Factor, Targets, best_entries
from plexmine.proximity.graphs.blondel import at_low_rank, in_full
from plexmine.proximity.graphs.factors import Factors
from plexmine.proximity.graphs.pairing import Block, pairing_of
from plexmine.proximity.row_limit import rows_each

_MOST_EXACT = 4_000_000


@analysis
def graph_similarity(
    graph: Graph,
    *,
    other: object = None,
    k: Count | None = None,
    node_colour: NodeColumn | None = None,
    edge_colour: str | None = None,
    method: Literal["auto", "exact", "low_rank"] = "auto",
    rank: Rank = 10,
    tolerance: Positive = 1e-10,
    max_iterations: Count = 1000,
) -> Result:
    """How alike the nodes of two graphs are: alike if their parents are, and their children (Blondel et al. 2004).

    Rows `node, other, similarity`, in node order and each node's best first. Up to a million pairs all are listed,
    zeros included; past that, or with `k`, each node's best above 0. The squares of all pairs' scores add up to 1.

    The scores are the limit of the even steps of S ← A S Bᵀ + Aᵀ S B from all ones. Against a single arc they are hubs
    and authorities. Weights count. They favour central nodes: to match nodes one to one, use projected_correlation.

    Args:
        other: The second graph: a layer, a file, or in Python any Graph or view. By default the graph itself.
        k: How many nodes of other to list for each node. By default all, or 10 past a million pairs.
        node_colour: An attribute, saved result or analysis. Only nodes with the same value can be alike.
        edge_colour: An edge attribute, or layer. Only links with the same value make nodes alike.
        method: exact holds all pairs of one colour, at about 300 bytes each. low_rank holds two thin factors, and the
            summary's `discarded` is the share of the norm that its last step cut off. auto is exact up to 4 million.
        rank: For low_rank, the rank of each colour's scores.
        tolerance: Stop when two steps change the scores by less than this share, or for low_rank by less than a
            hundredth of what is discarded.
        max_iterations: Stop after this many pairs of steps at the latest.
    """
    second = graph if other is None else read_graph_option(graph, other, "other")
    k = rows_each(k, graph.node_count, second.node_count, "graph_similarity")
    pairing = pairing_of(graph, second, "graph_similarity", node_colour, edge_colour, signed=False)
    blocks = pairing.blocks
    if not (graph.directed and second.directed) and node_colour is None and edge_colour is None:
        note(
            "Unless both graphs have direction, a score is little more than the product of the two nodes' centralities."
        )
    if method == "auto":
        method = "exact" if sum(np.prod(block.shape) for block in blocks) <= _MOST_EXACT else "low_rank"
        if method == "low_rank":
            note(f"There are over {_MOST_EXACT:,} pairs, so the scores are an approximation of rank {rank}.")
    scores: Sequence[Floats | Factors]
    with libraries_on_one_thread():
        if method == "exact":
            (scores, found), further = in_full(blocks, tolerance, max_iterations), {}
        else:
            scores, found, discarded = at_low_rank(blocks, rank, tolerance, max_iterations)
            further = {"rank": max(len(each.values) for each in scores), "discarded": discarded}
        shape = graph.node_count, second.node_count
        pairs = _all_pairs(blocks, scores, shape) if k is None else _best_pairs(blocks, scores, k)
    summary = {"method": method, "eigenvalue": found.eigenvalue * pairing.scale, **further}
    return Result(pair_table(graph, second, pairs), summary=summary | found.report("graph_similarity"))


def pair_table(graph: Graph, other: Graph, pairs: Pairs) -> pl.DataFrame:
    ends = {"node": graph.node_ids.gather(pairs.sources), "other": other.node_ids.gather(pairs.targets)}
    return pl.DataFrame({**ends, "similarity": pairs.scores})


def in_node_order(blocks: Sequence[Block], found: Sequence[Pairs]) -> Pairs:
    """Each block's pairs, by their places in it, as pairs of the graphs."""
    placed: list[tuple[Longs, Longs, Floats]] = [
        (block.nodes[pairs.sources], block.others[pairs.targets], pairs.scores)
        for block, pairs in zip(blocks, found, strict=True)
    ]
    sources, targets, scores = map(np.concatenate, zip(*placed, strict=True))
    order = np.argsort(sources, kind="stable")
    return Pairs(sources[order], targets[order], scores[order])


def _all_pairs(blocks: Sequence[Block], scores: Sequence[Floats | Factors], shape: tuple[int, int]) -> Pairs:
    whole = np.zeros(shape)
    for block, each in zip(blocks, scores, strict=True):
        formed = np.maximum(each.left * each.values @ each.right.T, 0) if isinstance(each, Factors) else each
        whole[np.ix_(block.nodes, block.others)] = formed
    order = np.argsort(-whole, axis=1, kind="stable")
    sources = np.repeat(np.arange(shape[0], dtype=np.int32), shape[1])
    return Pairs(sources, order.ravel().astype(np.int32), np.take_along_axis(whole, order, axis=1).ravel())


def _best_pairs(blocks: Sequence[Block], scores: Sequence[Floats | Factors], k: int) -> Pairs:
    from scipy.sparse import csr_array

    found = []
    for each in scores:
        if isinstance(each, Factors):
            # With half of the values on each side, the lengths bound the products most tightly.
            left, right = (Factor.of(side * each.values**0.5) for side in (each.left, each.right))
            found.append(Targets(right).best(left, k))
        else:
            found.append(best_entries(csr_array(each), k))
    return in_node_order(blocks, found)
