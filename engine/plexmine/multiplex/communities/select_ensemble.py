"""Choosing a few good and different partitions for a consensus, through communities of partitions."""

import itertools
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
import polars as pl

from plexmine.communities.ensembles.merging import Method, merge_partitions
from plexmine.communities.ensembles.rank_votes import local_kemeny
from plexmine.communities.evaluation.agreement import partition_agreement
from plexmine.communities.multilevel import leiden_hierarchy
from plexmine.communities.partition import community_links, modularity, partition_result
from plexmine.core.arrays import Bools, Floats, Longs
from plexmine.core.graph import Graph
from plexmine.core.numbering import numbered
from plexmine.core.options import Count, Range, Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.errors import PlexmineError
from plexmine.multiplex.communities.base_clusterings import by_attributes, by_links
from plexmine.multiplex.communities.modularity import MultiplexModularity
from plexmine.multiplex.states import Multiplex


@analysis
def select_ensemble(
    graph: Graph,
    *,
    community_method: str = "label_propagation",
    runs: Annotated[int, Range(least=2, most=500)] = 20,
    attributes: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    communities: Count | None = None,
    consensus: Method = "cspa",
    seed: Seed = 0,
) -> Result:
    """The consensus of the best of each kind among many clusterings, of a network or of an attribute table.

    Rows `node, community, stability`, as in `consensus`. The base clusterings become the nodes of a multiplex, with a
    relative neighbourhood graph for each of NMI, ARI and VI. Each of its communities gives the clustering that ranks
    first by modularity and the mean local modularities R, M and L; for k_means, by the four indexes of
    `attribute_quality`. The method is Kanawati's, with `multiplex_leiden` for the communities, and Borda's order
    corrected by local Kemeny for the ranking.

    The part `runs` has each clustering's scores, its `kind`, and whether it was `selected`. The part `comparison` has
    a row with selection and one without, and `unselected` that other consensus. Compression there is the share of
    nodes, and of links, that goes when nodes that all the clusterings keep together become one.

    Args:
        community_method: The method to run with several seeds, or k_means to cluster the nodes' attributes.
        runs: How many base clusterings to make.
        attributes: For k_means, use only these. By default all that do not look like ids.
        ignore: For k_means, attributes to leave out.
        communities: How many the consensus aims at, and each run of k_means finds. By default k_means draws a number
            from 2 to 10 for each run.
        consensus: How the selected clusterings become one: the `method` of `consensus`.
        seed: Seeds the runs.
    """
    seeds = np.random.default_rng(seed).integers(2**31, size=runs).tolist()
    if graph.node_count == 0:
        raise PlexmineError("select_ensemble needs nodes, and this view has none. Widen it.")
    if community_method == "k_means":
        partitions, scores = by_attributes(graph, attributes, ignore, communities, seeds)
    elif attributes or ignore:
        raise PlexmineError("attributes and ignore need community_method='k_means'. Other methods divide the links.")
    else:
        partitions, scores = by_links(graph, community_method, seeds)
    kind = kinds_of(partitions, seed)
    merits = scores.with_columns(-pl.selectors.matches("davies_bouldin")).to_numpy()
    selected = np.zeros(runs, np.bool_)
    for members in (np.flatnonzero(kind == each) for each in range(kind.max() + 1)):
        selected[members[local_kemeny(merits[members])[0]]] = True

    ensembles = list(itertools.compress(partitions, selected)), partitions
    chosen, whole = (merge_partitions(each, consensus, communities=communities, seed=seed) for each in ensembles)
    rows = [_described(graph, each, merged.labels) for each, merged in zip(ensembles, (chosen, whole), strict=True)]
    counts = [len(np.unique(each[each >= 0])) for each in partitions]
    parts = {
        "runs": pl.DataFrame(
            {"run": range(runs), "communities": counts, **scores.to_dict(), "kind": kind, "selected": selected}
        ),
        "comparison": pl.DataFrame(
            rows, schema_overrides=dict.fromkeys(("modularity", "edge_compression"), pl.Float64)
        ),
        "unselected": graph.node_table(community=whole.labels),
    }
    parts["comparison"].insert_column(0, pl.Series("selection", [True, False]))
    result = partition_result(
        graph, chosen.labels, **{name: rows[0][name] for name in rows[0] if name != "communities"}
    )
    stability = pl.Series("stability", chosen.stability, nan_to_null=True)
    return Result(result.table.with_columns(stability), parts, result.summary)


def kinds_of(partitions: Sequence[Longs], seed: int) -> Longs:
    """Communities of partitions. Equal ones are a single node, since ties would make a clique of them."""
    from scipy.sparse import block_diag, csr_array

    placed = np.logical_and.reduce([each >= 0 for each in partitions])
    distinct, node = np.unique([numbered(each[placed]) for each in partitions], axis=0, return_inverse=True)
    size = len(distinct)
    distances = np.zeros((3, size, size))
    for first, second in itertools.combinations(range(size), 2):
        nmi, ari, vi, _ = partition_agreement(distinct[first], distinct[second])
        distances[:, first, second] = distances[:, second, first] = 1 - nmi, 1 - ari, vi
    links = block_diag(
        [csr_array(relative_neighbourhood(each.round(12)), dtype=np.float64) for each in distances], "csr"
    )
    layer, position = np.divmod(np.arange(3 * size, dtype=np.int32), np.int32(size))
    multiplex = Multiplex(pl.Series(range(size)), ("nmi", "ari", "vi"), position, layer, links, directed=False)
    objective, units = MultiplexModularity(multiplex).objective(per_node=True)
    return numbered(leiden_hierarchy(objective, seed=seed).labels[units][node])


def relative_neighbourhood(distances: Floats) -> Bools:
    """Two are linked unless a third is nearer to both."""
    linked = np.array([row <= np.maximum(row, distances).min(axis=1) for row in distances])
    np.fill_diagonal(linked, False)
    return linked


def _described(graph: Graph, partitions: Sequence[Longs], labels: Longs) -> dict[str, Any]:
    links = community_links(graph, "select_ensemble")
    cores = np.zeros(graph.node_count, np.int64)
    for each in partitions:
        cores = numbered(cores * (graph.node_count + 1) + numbered(each))
    entries = links.tocoo()
    ends = cores[entries.row], cores[entries.col]
    left = pl.Series((ends[0] * graph.node_count + ends[1])[ends[0] != ends[1]]).n_unique()
    return {
        "clusterings": len(partitions),
        "communities": int(labels.max()) + 1,
        "modularity": modularity(links, labels),
        "node_compression": 1 - (int(cores.max()) + 1) / graph.node_count,
        "edge_compression": 1 - left / links.nnz if links.nnz else None,
    }
