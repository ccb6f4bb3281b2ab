"""The communities that several partitions agree on."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
import polars as pl

from plexmine import catalog
from plexmine.communities.by_name import labels_by
from plexmine.communities.dendrogram import check_community_count
from plexmine.communities.ensembles.merging import Method, merge_partitions
from plexmine.communities.evaluation.agreement import partition_agreement
from plexmine.communities.incidence import community_numbers
from plexmine.communities.partition import partition_result
from plexmine.core.arrays import Longs
from plexmine.core.chaining import NodeColumn, memberships
from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.options import Count, Range, Seed, options_of
from plexmine.core.progress import Progress
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.errors import PlexmineError


@analysis
def consensus(
    graph: Graph,
    *,
    partitions: Sequence[NodeColumn] | None = None,
    community_method: str = "louvain",
    runs: Annotated[int, Range(least=1, most=10_000)] = 20,
    method: Method = "cspa",
    communities: Count | None = None,
    threshold: Annotated[float, Range(above=0, below=1)] = 0.5,
    seed: Seed = 0,
) -> Result:
    """The communities that several partitions, or several runs of one method, agree on.

    Rows `node, community, stability`. A node's stability is the Jaccard index of its community with its group in an
    input, averaged over the inputs: 1 if they all agree, and near 0 for a node that they put elsewhere. An input has
    no say on nodes that it does not place. The part `inputs` has each one's `nmi` with the result.

    The methods are Strehl and Ghosh's. cspa seeks the communities with the largest sum, over their pairs, of the
    inputs that put the pair together, less `threshold` for each input. mcla groups the inputs' clusters by their
    Jaccard indexes, and gives each node the group that holds it most often. hgpa cuts as few clusters as it can into
    parts of nearly equal size, which suits unequal communities and noisy inputs badly;
    it needs `pip install mtkahypar`.

    Args:
        partitions: The inputs: attributes, saved results or analyses. By default, runs of `community_method`.
        community_method: The method to run with several seeds if no partitions are given.
        runs: How often to run it.
        method: How to merge the inputs.
        communities: How many to aim at. By default cspa goes by `threshold`, and the others by the inputs' median.
        threshold: For cspa, the share of the inputs that must put two nodes together, on average.
        seed: Seeds the runs, and mcla.
    """
    check_community_count(communities, graph.node_count)
    if partitions is None:
        inputs = _runs(graph, community_method, runs, seed)
    elif partitions:
        inputs = [_labels(graph, each) for each in partitions]
    else:
        raise PlexmineError("partitions is empty. Name some, or leave it out to merge runs of community_method.")
    found = merge_partitions(inputs, method, communities=communities, threshold=threshold, seed=seed)
    stability = pl.Series("stability", found.stability, nan_to_null=True)
    if unplaced := stability.null_count():
        note(f"{unplaced:,} of {len(stability):,} nodes are in none of the partitions, so each is a community.")
    agreement = _agreement(inputs, found.labels)
    means: dict[str, Any] = {"mean_nmi": agreement["nmi"].mean(), "mean_stability": stability.mean()}
    result = partition_result(graph, found.labels, **means)
    if communities and (count := result.summary["communities"] - unplaced) != communities:
        note(f"{method} found {count:,} communities where {communities:,} were asked for.")
    return Result(result.table.with_columns(stability), {"inputs": agreement}, result.summary)


def _runs(graph: Graph, base: str, runs: int, seed: int) -> list[Longs]:
    if "seed" not in options_of(catalog.find(base.replace("-", "_")).function()):
        raise PlexmineError(f"{base} takes no seed, so all its runs are the same. Name it in partitions with others.")
    inputs = []
    with Progress("consensus, runs", runs) as progress:
        for each in np.random.default_rng(seed).integers(2**31, size=runs).tolist():
            inputs.append(labels_by(graph, base, each))
            progress.advance()
    return inputs


def _labels(graph: Graph, source: NodeColumn) -> Longs:
    members = memberships(graph, source, "partitions")
    positions = members["position"].to_numpy()
    if (np.diff(positions) == 0).any():
        raise PlexmineError("partitions must put each node in at most one community, and here some are in several.")
    labels = np.full(graph.node_count, -1)
    labels[positions] = community_numbers(members)
    return labels


def _agreement(inputs: list[Longs], labels: Longs) -> pl.DataFrame:
    rows = []
    for index, theirs in enumerate(inputs):
        placed = theirs >= 0
        nmi = partition_agreement(labels[placed], theirs[placed]).nmi if placed.any() else None
        rows.append((index, int(placed.sum()), int(theirs.max(initial=-1)) + 1, nmi))
    schema = dict.fromkeys(("input", "nodes", "communities"), pl.Int64) | {"nmi": pl.Float64}
    return pl.DataFrame(rows, schema, orient="row")
