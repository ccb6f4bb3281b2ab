"""How alike two graphs are in their best-fitting projections, and which node of one is which of the other."""

from collections.abc import Sequence
from functools import partial
from math import sqrt
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats, Longs
from plexmine.core.chaining import NodeColumn
from plexmine.core.graph import Graph
from plexmine.core.graph_options import read_graph_option
from plexmine.core.options import Count, Positive, Rank, Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.threads import libraries_on_one_thread
from plexmine.measures.similarity.best_pairs import Pairs
from plexmine.measures.spectral.krylov import Iterated
from plexmine.proximity.graphs.ascent import oriented, random_start, structural_start
from plexmine.proximity.graphs.factors import Factors, require_room
from plexmine.proximity.graphs.graph_similarity import in_node_order, pair_table
from plexmine.proximity.graphs.matching import Matching, best_matching
from plexmine.proximity.graphs.pairing import Pairing, pairing_of
from plexmine.proximity.graphs.refining import refined
from plexmine.proximity.graphs.subspaces import maximise

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_NAME = "projected_correlation"


@analysis
def projected_correlation(
    graph: Graph,
    *,
    other: object,
    rank: Rank = 10,
    node_colour: NodeColumn | None = None,
    edge_colour: str | None = None,
    refine: bool = True,
    starts: Count = 1,
    tolerance: Positive = 1e-4,
    max_iterations: Count = 1000,
    seed: Seed = 0,
) -> Result:
    """How alike two graphs are when both are projected on a few dimensions, and the matching of nodes that follows.

    It seeks U and V, each with `rank` orthonormal columns, that maximise the objective ⟨UᵀAU, VᵀBV⟩ (Fraikin, Nesterov
    and Van Dooren 2007). A step takes time in proportion to nodes and links, and never lowers the objective. The
    maximum is a local one. Weights and direction count, and ids play no part.

    Rows `node, other, similarity`, in node order: one-to-one pairs, each with the cosine of the two nodes' rows in U
    and V. They start as the pairs with the largest sum of entries in UVᵀ, which past 2,000 nodes a local search finds.
    The summary's `correlation` is the cosine of the two projected graphs, and `links_kept` that of the graphs
    themselves under the matching: 1 for an isomorphism. The part `trace` has the objective after each round of steps,
    `starts` the last one of each start, and `coordinates` and `other_coordinates` the rows of U and V.

    Args:
        other: The second graph: a layer, a file, or in Python any Graph or view.
        rank: The number of dimensions, for each colour of nodes.
        node_colour: An attribute, saved result or analysis. Only nodes with the same value are matched.
        edge_colour: An edge attribute, or layer. The objective is summed over its values.
        refine: Mend the matching where that keeps more links: pair nodes whose surroundings look the same, and then in
            rounds those whose neighbours are paired.
        starts: How many starts to try. The first comes from the graphs' structure and the others are random.
        tolerance: Stop when less than this share of the objective's slope can still be followed.
        max_iterations: Stop after this many rounds at the latest.
        seed: Seeds random starts, and the matching of over 2,000 nodes.
    """
    second = read_graph_option(graph, other, "other")
    pairing = pairing_of(graph, second, _NAME, node_colour, edge_colour, signed=True)
    blocks, random = pairing.blocks, np.random.default_rng(seed)
    require_room(blocks, rank, _NAME)
    with libraries_on_one_thread():
        best = maximise(blocks, structural_start(blocks, rank, random), tolerance, max_iterations)
        reached = [best.objectives[-1]]
        for _ in range(starts - 1):
            found = maximise(blocks, random_start(blocks, rank, random), tolerance, max_iterations)
            best = found if found.objectives[-1] > max(reached) else best
            reached.append(found.objectives[-1])
        factors, objectives, converged = best
        if not (graph.directed or second.directed) and len(blocks) == len(blocks[0].terms) == 1:
            factors = [oriented(factors[0], blocks[0].terms[0])]
        matchings = [best_matching(each.left, each.right, random) for each in factors]
        if refine:
            matchings = refined(pairing, factors, matchings, partial(_links_kept, pairing), random)
        pairs = in_node_order(blocks, list(map(_with_cosines, factors, matchings)))
        correlation = _correlation(pairing, factors, objectives[-1] * pairing.scale)
    steps = len(objectives) - 1
    parts = {
        "trace": pl.DataFrame({"iteration": np.arange(steps + 1), "objective": np.array(objectives) * pairing.scale}),
        "starts": pl.DataFrame({"start": range(1, starts + 1), "objective": np.array(reached) * pairing.scale}),
        "coordinates": _coordinates(graph, [block.nodes for block in blocks], [each.left for each in factors]),
        "other_coordinates": _coordinates(second, [block.others for block in blocks], [each.right for each in factors]),
    }
    summary = {
        "objective": objectives[-1] * pairing.scale,
        "correlation": correlation,
        "links_kept": _links_kept(pairing, matchings),
        "rank": max(len(each.values) for each in factors),
    }
    report = Iterated(np.zeros(0), steps, converged).report(_NAME)
    return Result(pair_table(graph, second, pairs), parts, summary | report)


def _with_cosines(factors: Factors, matching: Matching) -> Pairs:
    rows, columns = matching
    left, right = factors.left[rows], factors.right[columns]
    lengths = np.linalg.norm(left, axis=1) * np.linalg.norm(right, axis=1)
    cosines = np.divide((left * right).sum(axis=1), lengths, out=np.zeros(len(rows)), where=lengths > 0)
    return Pairs(rows.astype(np.int32), columns.astype(np.int32), cosines.clip(-1, 1))


def _correlation(pairing: Pairing, factors: Sequence[Factors], objective: float) -> float:
    blocks = pairing.blocks
    own, theirs = zip(*pairing.links, strict=True)
    first = _projected_length(own, [block.nodes for block in blocks], [each.left for each in factors])
    second = _projected_length(theirs, [block.others for block in blocks], [each.right for each in factors])
    return _cosine(objective, first, second)


def _projected_length(matrices: Sequence["csr_array"], members: Sequence[Longs], bases: Sequence[Floats]) -> float:
    from scipy.sparse import block_diag

    nodes, basis = np.concatenate(members), block_diag(bases, "csr")
    return sqrt(sum(((basis.T @ (each[nodes][:, nodes] @ basis)).data ** 2).sum() for each in matrices))


def _links_kept(pairing: Pairing, matchings: Sequence[Matching]) -> float:
    nodes = np.concatenate([block.nodes[each.rows] for block, each in zip(pairing.blocks, matchings, strict=True)])
    others = np.concatenate([block.others[each.columns] for block, each in zip(pairing.blocks, matchings, strict=True)])
    shared = sum(
        float(first[nodes][:, nodes].multiply(second[others][:, others]).sum()) for first, second in pairing.links
    )
    lengths = (sum(float((each.data**2).sum()) for each in side) ** 0.5 for side in zip(*pairing.links, strict=True))
    return _cosine(shared, *lengths)


def _cosine(product: float, first: float, second: float) -> float:
    return round(product / first / second, 12) if first and second else 0.0


def _coordinates(graph: Graph, members: Sequence[Longs], bases: Sequence[Floats]) -> pl.DataFrame:
    """Nodes of different colours have dimensions of their own, under the same names."""
    rows = np.zeros((graph.node_count, max(basis.shape[1] for basis in bases)))
    for nodes, basis in zip(members, bases, strict=True):
        rows[nodes, : basis.shape[1]] = basis
    return graph.node_table(**{f"dimension_{number}": column for number, column in enumerate(rows.T, 1)})
