"""Regularised spectral clustering."""

import warnings
from typing import TYPE_CHECKING

import numpy as np

from plexmine.communities.dendrogram import check_community_count
from plexmine.communities.objective import Objective
from plexmine.communities.partition import community_links, partition_result
from plexmine.core.arrays import Bools, Floats, Longs
from plexmine.core.checks import require_memory, require_time
from plexmine.core.graph import Graph
from plexmine.core.matrices import entry_rows
from plexmine.core.notes import warn
from plexmine.core.options import Count
from plexmine.core.progress import Progress
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.threads import libraries_on_one_thread, map_tasks

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MOST_CHOSEN = 64
_TRIED = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 20, 24, 32, 40, 48, _MOST_CHOSEN)
_WIDEST_GAPS = 3
_TOLERANCE = 1e-6
# For each node, times the square of the number of vectors.
_SECONDS = 3e-8


@analysis
def spectral(graph: Graph, *, communities: Count | None = None) -> Result:
    """Communities by k-means on the leading eigenvectors of the normalised adjacency matrix.

    Rows `node, community`. Each node's entries in the k leading eigenvectors are scaled to length 1 and clustered.
    The normalisation adds the mean strength to every node's, which keeps dangling trees from taking the eigenvectors.
    A component that is too small for any split to raise the modularity takes none either. No community spans two
    components, so small ones come on top of the k, which the summary has as `clusters`. Weights count and direction is
    ignored.

    Args:
        communities: The number k. By default the one with the best modularity, among some twenty from 1 to 64.
    """
    import sklearn.cluster  # noqa: F401 (only loaded libraries can be held to one thread)
    from scipy.sparse.csgraph import connected_components

    links = community_links(graph, "spectral")
    check_community_count(communities, graph.node_count)
    if links.nnz == 0:
        return partition_result(graph, np.arange(graph.node_count), clusters=0)
    component = connected_components(links, connection="strong")[1].astype(np.int64)
    objective, chosen = Objective.modularity(links), _worth_dividing(links, component)
    if np.count_nonzero(chosen) < (communities or 1):
        chosen[:] = True

    def divide(count: int) -> tuple[float | None, int, Longs]:
        labels = component * count
        labels[chosen] += _cluster(vectors[:, :count], component[chosen])
        return objective.quality(labels), count, labels

    with libraries_on_one_thread(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Number of distinct clusters")
        values, vectors = _leading_eigenpairs(links[chosen][:, chosen], communities or _MOST_CHOSEN + 1)
        gaps = np.argsort(np.diff(values), kind="stable")[:_WIDEST_GAPS] + 1
        counts = [communities] if communities else sorted({*gaps.tolist(), *(k for k in _TRIED if k <= len(values))})
        quality, count, labels = max(map_tasks(divide, counts, "spectral"), key=lambda found: round(found[0] or 0, 12))
    if communities is None and count == _MOST_CHOSEN:
        warn(f"spectral chose {count} clusters, the most that it tries. For more, set communities.")
    return partition_result(graph, labels, modularity=quality, clusters=count)


def _worth_dividing(links: "csr_array", component: Longs) -> Bools:
    """A split of a component with the share s of all weight gains at most s²/2, and loses twice the share it cuts."""
    shares, owner = links.data / links.data.sum(), component[entry_rows(links)]
    lightest = np.ones(component.max() + 1)
    np.minimum.at(lightest, owner, shares)
    worth: Bools = (np.bincount(owner, shares, len(lightest)) ** 2 > 4 * lightest)[component]
    return worth


def _leading_eigenpairs(links: "csr_array", count: int) -> tuple[Floats, Floats]:
    """The largest eigenvalues first, with their vectors in columns."""
    from scipy.sparse import diags_array
    from scipy.sparse.linalg import LinearOperator, eigsh

    size, strength, mend = links.shape[0], links.sum(axis=1), "Ask for fewer communities, or use leiden."
    require_memory(8.0 * size * min(4 * count, 3 * size), "spectral", mend)
    require_time(_SECONDS * size * min(count, size) ** 2, "spectral", mend)
    scale = diags_array(1 / np.sqrt(strength + strength[strength > 0].mean()))
    matrix = (scale @ links @ scale).tocsr()
    if size <= 4 * count:  # Lanczos's basis would be nearly as large as the matrix.
        values, vectors = np.linalg.eigh(matrix.toarray())
    else:
        with Progress("spectral, products") as progress:

            def product(vector: Floats) -> Floats:
                progress.advance()
                shifted: Floats = matrix @ vector + vector  # The tolerance is relative, so keep the values from 0.
                return shifted

            operator = LinearOperator(matrix.shape, product, dtype=np.float64)
            values, vectors = eigsh(operator, count, which="LA", tol=_TOLERANCE, rng=np.random.default_rng(0))
    order = np.argsort(-values, kind="stable")[:count]
    return values[order], vectors[:, order]


def _cluster(vectors: Floats, component: Longs) -> Longs:
    """k-means with as many clusters as vectors. Components in which the vectors are only rounding noise get 0."""
    from scipy.linalg import polar, qr
    from sklearn.cluster import KMeans

    squares, count = np.square(vectors).sum(axis=1), vectors.shape[1]
    placed = (np.bincount(component, squares)[component] > 1e-4) & (squares > 0)
    points = vectors[placed] / np.sqrt(squares[placed, None])
    # Communities lie along nearly orthogonal directions. A start from those is as good as the best of ten at random.
    pivots = qr(vectors.T, mode="raw", pivoting=True, check_finite=False)[-1][:count]
    centres = polar(vectors[pivots])[0]
    labels = np.zeros(len(vectors), np.int64)
    with libraries_on_one_thread():
        labels[placed] = KMeans(count, init=centres, n_init=1).fit_predict(points)
    return labels
