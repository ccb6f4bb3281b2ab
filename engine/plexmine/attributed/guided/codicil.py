"""CODICIL: add links between similar nodes, keep each node's best, and divide those."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from plexmine.attributed.features import node_features
from plexmine.attributed.guided.coordinates import tf_idf
from plexmine.attributed.guided.likeness import Likeness
from plexmine.attributed.guided.matrices import best_in_rows, edge_table
from plexmine.communities.by_name import labels_by
from plexmine.communities.partition import partition_result
from plexmine.core.arrays import Floats
from plexmine.core.graph import Graph
from plexmine.core.matrices import entry_rows
from plexmine.core.matrix_graph import MatrixGraph
from plexmine.core.options import Count, Fraction, Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.measures.links import Links
from plexmine.measures.similarity.neighbourhood import SharedNeighbours


@analysis
def codicil(
    graph: Graph,
    *,
    attributes: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    neighbours: Count = 50,
    alpha: Fraction = 0.5,
    similarity: Literal["jaccard", "cosine"] = "jaccard",
    communities: Count | None = None,
    seed: Seed = 0,
) -> Result:
    """Communities in a thin backbone of the links and of further links between similar nodes.

    Rows `node, community` (Ruan, Fuhry and Parthasarathy 2013, as surveys describe it). Each node is joined to its
    most similar by the cosine of TF-IDF. It then scores its old and new neighbours by the neighbours that they share
    with it in the graph and by that cosine, each as z-scores over its own list, and keeps the best ⌈√(their number)⌉.
    The backbone is divided by `leiden` or `spectral`, where the paper has Metis or MLR-MCL. Weights and direction are
    ignored.

    The part `edges` is the backbone, with `linked` true for the graph's own links.

    Args:
        attributes: Use only these. By default all that do not look like ids.
        ignore: Attributes to leave out.
        neighbours: How many similar nodes each is joined to.
        alpha: The say of shared neighbours. The attributes have the rest.
        similarity: How shared neighbours are measured.
        communities: Divide into so many by `spectral`. By default `leiden` finds the number.
        seed: Seeds the division.
    """
    links = graph.adjacency(directed=False, weighted=False)
    likeness = Likeness.of_products(tf_idf(node_features(graph, attributes, ignore).matrix))
    similar = likeness.most_similar(neighbours)
    united = (links + similar + similar.T).sorted_indices()
    shared = SharedNeighbours(Links(links, links), similarity).of_pairs(
        entry_rows(united), united.indices.astype(np.int32)
    )
    scores = alpha * _z_scores(united, shared) + (1 - alpha) * _z_scores(united, likeness.along(united))
    backbone = best_in_rows(united, np.round(scores, 9), np.ceil(np.sqrt(np.diff(united.indptr))))
    thinned = MatrixGraph.within(graph, backbone, without_direction=None)
    method, options = ("spectral", {"communities": communities}) if communities else ("leiden", {})
    edges = edge_table(graph, backbone, linked=links.astype(np.bool_))
    labels = labels_by(thinned, method, seed, options)
    return partition_result(graph, labels, parts={"edges": edges}, neighbours=neighbours, backbone_edges=edges.height)


def _z_scores(matrix: csr_array, values: Floats) -> Floats:
    """Within each row, and 0 where its values are all the same."""
    rows, counts = entry_rows(matrix), np.maximum(np.diff(matrix.indptr), 1)
    centred = values - (np.bincount(rows, values, len(counts)) / counts)[rows]
    spread = np.sqrt(np.bincount(rows, centred**2, len(counts)) / counts)
    scores: Floats = centred / np.where(spread > 1e-12, spread, np.inf)[rows]
    return scores
