"""Betweenness centrality."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats, Ints, Longs
from plexmine.core.graph import Graph
from plexmine.core.matrices import entry_rows
from plexmine.core.options import Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.measures.links import Length, Links, path_links
from plexmine.measures.sampling import Samples, covariance_of_means, sampled_scores
from plexmine.measures.search.brandes import dependencies
from plexmine.measures.search.sources import sample_nodes

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@analysis
def betweenness(
    graph: Graph,
    *,
    directed: bool = True,
    length: Length = "hops",
    normalised: bool = False,
    of_edges: bool = False,
    samples: Samples | None = None,
    seed: Seed = 0,
) -> Result:
    """How many shortest paths between other nodes run through each node.

    Rows `node, betweenness`, highest first. Paths that tie share their pair, and without direction a pair counts once:
    the values are igraph's. They are exact unless `samples` is given; then they are unbiased estimates with a column
    `standard_error`. They suit the central nodes: one that no sampled path takes scores 0, with no error.

    Args:
        directed: Whether paths follow the direction of the links.
        length: What a link adds to a path: 1, the inverse of its weight (strong ties are short), or its weight.
        normalised: Divide by the number of pairs of other nodes, as networkx does.
        of_edges: Also give the part `edges`, with the betweenness of each link.
        samples: Search from only this many random nodes.
        seed: Decides which nodes are drawn.
    """
    links, lengths = path_links(graph, "betweenness", length, directed=directed)
    size, sources = links.size, sample_nodes(links.size, samples, seed)
    if sources is None:
        found = dependencies(links.outgoing, lengths=lengths, of_links=of_edges, label="Betweenness")
        of_nodes, errors, of_links = found.nodes, None, found.links
    else:
        of_nodes, errors, of_links = _estimates(links, sources, lengths=lengths, of_links=of_edges)
    unit = 1 / max((size - 1) * (size - 2), 1) if normalised else 0.5 if links.symmetric else 1
    link_unit = 1 / max(size * (size - 1), 1) if normalised else unit
    parts = {"edges": _edges(graph, links.outgoing, of_links * link_unit, links.symmetric)} if of_edges else {}
    errors = None if errors is None else errors * unit
    table, summary = sampled_scores(graph, "betweenness", of_nodes * unit, errors, samples or 0)
    return Result(table, parts, summary)


def _estimates(links: Links, sample: Ints, *, lengths: bool, of_links: bool) -> tuple[Floats, Floats, Floats]:
    """Over ordered pairs: the betweenness of the nodes, its standard error, and that of the matrix's entries.

    A node that happens to lie next to a source would get far too much. So each path counts the less the nearer the
    source is, and half of the sample is searched against the links to make up for it.
    """
    size = links.size
    nodes, variance, entries = np.zeros(size), np.zeros(size), np.zeros(links.outgoing.nnz * of_links)
    for backwards, matrix in enumerate(links):
        sources = sample[backwards::2]
        found = dependencies(matrix, sources, lengths=lengths, of_links=of_links, tapered=True, label="Betweenness")
        nodes += found.nodes * (size / len(sources))
        variance += size**2 * covariance_of_means(found.nodes, found.nodes, found.node_squares, len(sources), size)
        if of_links:
            entries[_transposed_order(links.outgoing) if backwards else ...] += found.links * (size / len(sources))
    # The spread within a sample cannot show the few neighbours whose every path takes a node. Allow for a part of
    # one, which was set so that two errors cover the exact value of a central node about 95 times in 100.
    unseen = np.minimum(nodes, size**2 / len(sample)) / 4
    return nodes, np.sqrt(variance + unseen**2 * (1 - len(sample) / size)), entries


def _transposed_order(matrix: "csr_array") -> Longs:
    """Where the entries of the transposed matrix stand in this one."""
    return np.argsort(matrix.indices, kind="stable")


def _edges(graph: Graph, matrix: "csr_array", values: Floats, symmetric: bool) -> pl.DataFrame:
    sources, targets = entry_rows(matrix), matrix.indices
    if symmetric:
        values = values + values[_transposed_order(matrix)]
        sources, targets, values = (column[sources < targets] for column in (sources, targets, values))
    ids = graph.node_ids
    table = pl.DataFrame({"source": ids.gather(sources), "target": ids.gather(targets), "betweenness": values})
    return table.sort("betweenness", descending=True, maintain_order=True)
