"""The clusterings that an ensemble is selected from, each with four scores."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from plexmine.communities.by_name import labels_by
from plexmine.communities.evaluation.cluster_indexes import cluster_indexes
from plexmine.communities.evaluation.quality import overall_quality, quality_table
from plexmine.communities.partition import community_links, modularity
from plexmine.core.arrays import Longs
from plexmine.core.graph import Graph
from plexmine.core.numbering import numbered
from plexmine.core.progress import Progress
from plexmine.core.threads import libraries_on_one_thread
from plexmine.errors import PlexmineError
from plexmine.measures.derived.points import place_nodes

_OF_LINKS = ("modularity", "mean_r", "mean_m", "mean_l")
_OF_ATTRIBUTES = ("silhouette", "calinski_harabasz", "davies_bouldin", "dunn")
_LINKS_A_QUERY = 1_000_000
_MOST_CLUSTERS = 10
_MEASURED_NODES = 1000


def by_links(graph: Graph, method: str, seeds: Sequence[int]) -> tuple[list[Longs], pl.DataFrame]:
    links, size = community_links(graph, "select_ensemble"), graph.node_count
    partitions, rows, at_once = [], [], max(_LINKS_A_QUERY // (links.nnz + size), 1)
    with Progress("select_ensemble, runs", len(seeds)) as progress:
        for first in range(0, len(seeds), at_once):
            batch = [labels_by(graph, method, seed) for seed in seeds[first : first + at_once]]
            # Several runs are one cover, since a query costs more than a small graph does.
            cover = np.concatenate([labels + run * size for run, labels in enumerate(batch)])
            table = quality_table(links, cover, np.tile(np.arange(size), len(batch)))
            for run, labels in enumerate(batch):
                means = overall_quality(table.filter(pl.col("community") // size == run))
                rows.append([modularity(links, labels), *(means[name] for name in _OF_LINKS[1:])])
            partitions += batch
            progress.advance(len(batch))
    return partitions, pl.DataFrame(rows, dict.fromkeys(_OF_LINKS, pl.Float64), orient="row")


def by_attributes(
    graph: Graph,
    attributes: Sequence[str] | None,
    ignore: Sequence[str] | None,
    clusters: int | None,
    seeds: Sequence[int],
) -> tuple[list[Longs], pl.DataFrame]:
    """Runs of k-means, with the label -1 for a node without any value. Large tables are scored on a sample."""
    import warnings

    from scipy.sparse import hstack
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    points, described, _ = place_nodes(graph, attributes, ignore)
    points, size = points.some(described), len(described)
    if size <= (clusters or 2):
        raise PlexmineError(f"k_means needs more nodes with values than clusters, and here are {size:,}.")
    table = points.numbers
    if points.marks.nnz:
        sparse = hstack([points.marks, points.numbers], "csr")
        sparse.indices, sparse.indptr = sparse.indices.astype(np.int32), sparse.indptr.astype(np.int32)
        table = sparse
    measured = np.sort(np.random.default_rng(seeds[0]).permutation(size)[:_MEASURED_NODES])
    partitions, rows = [], []
    with Progress("select_ensemble, runs", len(seeds)) as progress:
        for seed in seeds:
            count = clusters or 2 + seed % (min(_MOST_CLUSTERS, size - 1) - 1)
            # One thread, since the order of its sums depends on their number.
            with libraries_on_one_thread(), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                found = numbered(KMeans(count, n_init=1, random_state=seed).fit_predict(table))
            partitions.append(np.full(graph.node_count, -1))
            partitions[-1][described] = found
            silhouettes, *others = cluster_indexes(points, found, measured) if found.any() else [np.nan] * 4
            rows.append([float(np.mean(silhouettes)), *others])
            progress.advance()
    return partitions, pl.DataFrame(rows, dict.fromkeys(_OF_ATTRIBUTES, pl.Float64), orient="row").fill_nan(None)
