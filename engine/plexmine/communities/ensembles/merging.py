"""One partition from several of the same nodes (Strehl and Ghosh 2002). Each is a label a node, with -1 for none."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

import numpy as np

from plexmine.communities.ensembles.co_association import CoAssociation
from plexmine.communities.ensembles.hypergraph_cut import balanced_cut
from plexmine.communities.incidence import incidence, strongest
from plexmine.communities.multilevel import leiden_hierarchy
from plexmine.communities.objective import Objective
from plexmine.core.arrays import Floats, Longs
from plexmine.core.numbering import numbered

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Method: TypeAlias = Literal["cspa", "hgpa", "mcla"]

_HALVINGS = 12


class Placing(NamedTuple):
    positions: Any
    labels: Any


class Consensus(NamedTuple):
    labels: Longs
    """A node that no partition places is alone."""
    stability: Floats
    """The mean Jaccard index of a node's community with its cluster in each partition that places it, or NaN."""


def merge_partitions(
    partitions: Sequence[Any],
    method: Method = "cspa",
    *,
    communities: int | None = None,
    threshold: float = 0.5,
    seed: int = 0,
) -> Consensus:
    """The consensus of at least one array of labels. The options are those of the analysis `consensus`."""
    positions = [np.flatnonzero(np.asarray(each) >= 0) for each in partitions]
    placings = [Placing(placed, np.asarray(each)[placed]) for placed, each in zip(positions, partitions, strict=True)]
    return merge_placings(len(partitions[0]), placings, method, communities=communities, threshold=threshold, seed=seed)


def merge_placings(
    size: int, placings: Sequence[Placing], method: Method, *, communities: int | None, threshold: float, seed: int
) -> Consensus:
    """The same for partitions that each place only a few of the nodes, at a cost that follows those."""
    labels, stability = -1 - np.arange(size), np.full(size, np.nan)
    if placings := [Placing(each.positions, numbered(each.labels)) for each in placings if len(each.positions)]:
        placed, rows = np.unique(np.concatenate([each.positions for each in placings]), return_inverse=True)
        counts = np.array([each.labels.max() + 1 for each in placings])
        source = np.repeat(np.arange(len(placings)), [len(each.positions) for each in placings])
        cluster = np.concatenate([each.labels for each in placings]) + (counts.cumsum() - counts)[source]
        clusters, count = incidence(len(placed), rows, cluster), communities or round(np.median(counts))
        if method == "hgpa":
            found = balanced_cut(clusters, count)
        elif method == "mcla":
            found = _meta_clustering(clusters, count, seed)
        else:
            pairs = CoAssociation(clusters, incidence(len(placed), rows, source))
            found = _at_most(communities, pairs.communities) if communities else pairs.communities(threshold)
        labels[placed], stability[placed] = found, _stability(rows, source, cluster, numbered(found)[rows])
    return Consensus(numbered(labels), stability)


def _meta_clustering(clusters: "csr_array", count: int, seed: int) -> Longs:
    """MCLA. Leiden divides the clusters, since modularity too makes groups of similar weight."""
    sizes, similar = clusters.sum(axis=0), (clusters.T @ clusters).tocoo()
    similar.data = (
        similar.data / (sizes[similar.row] + sizes[similar.col] - similar.data) * (similar.row != similar.col)
    )
    similar = similar.tocsr()
    similar.eliminate_zeros()

    def divide(fineness: float) -> Longs:
        objective = Objective.modularity(similar, resolution=len(sizes) ** (2 * fineness - 1))
        return numbered(leiden_hierarchy(objective, seed=seed, starts=2).labels)

    group = _at_most(count, divide)
    held = clusters @ incidence(len(group), np.arange(len(group)), group)
    return strongest(held / np.bincount(group))


def _at_most(count: int, divide: Callable[[float], Longs]) -> Longs:
    """Of the divisions for a fineness from 0 to 1, the finest found with at most so many groups, or the coarsest."""
    low, high, best = 0.0, 1.0, None
    for _ in range(_HALVINGS):
        labels = divide(middle := (low + high) / 2)
        if labels.max() + 1 == count:
            return labels
        if labels.max() < count:
            low, best = middle, labels
        else:
            high = middle
    return labels if best is None else best


def _stability(node: Longs, source: Longs, cluster: Longs, community: Longs) -> Floats:
    """From a row for each node in each partition that places it."""

    def alike(group: Longs) -> Longs:
        _, cell, sizes = np.unique(group << 32 | community, return_inverse=True, return_counts=True)
        return sizes[cell]

    both = alike(cluster)
    return np.bincount(node, both / (alike(source) + np.bincount(cluster)[cluster] - both)) / np.bincount(node)
