"""What holds for every method that divides a whole graph."""

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import block_diag, csr_array
from sklearn.metrics import normalized_mutual_info_score

import plexmine as pm
from benchmarks.inputs.networks import planted_network
from plexmine.communities.partition import cover_result, partition_result
from tests.communities.partition_inputs import (
    assortative,
    graph_from,
    groups_of,
    igraph_from,
    labels_of,
    matrix_from,
    planted,
    random_matrix,
)
from tests.support.graphs import graph_of

WEIGHTED = ["leiden", "louvain", "label_propagation", "labelrank", "walktrap", "girvan_newman"]
WEIGHTED += ["spectral", "genetic", "infomap"]
METHODS = [*WEIGHTED, "block_model"]


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("seed", [1, 2])
def test_planted_groups_are_recovered(name, seed):
    matrix, truth = planted(assortative(4, 0.45, 0.02), 30, seed)
    found = getattr(pm, name)(graph_from(matrix))
    assert normalized_mutual_info_score(truth, labels_of(found)) > 0.95
    assert found.summary["modularity"] == pytest.approx(igraph_from(matrix).modularity(labels_of(found)))


@pytest.mark.parametrize("name", WEIGHTED)
@pytest.mark.parametrize("scale", [1, 1e-150, 1e150])
def test_groups_that_only_weights_show_are_recovered_at_any_scale(name, scale):
    truth = np.arange(18) % 3
    matrix = np.where(truth[:, None] == truth, 50.0, 1.0) * (1 - np.eye(18)) * scale
    assert groups_of(labels_of(getattr(pm, name)(graph_from(matrix)))) == groups_of(truth)


@pytest.mark.parametrize("name", METHODS)
def test_separate_cliques_and_isolated_nodes_stand_alone(name):
    matrix = block_diag([*[matrix_from(nx.complete_graph(12))] * 5, csr_array((3, 3))])
    assert labels_of(getattr(pm, name)(graph_from(matrix))).tolist() == [*np.repeat(range(5), 12), 5, 6, 7]


@pytest.mark.parametrize("name", WEIGHTED)
def test_negative_weights_are_refused(name):
    with pytest.raises(pm.PlexmineError, match=f"{name} is not defined for negative weights"):
        getattr(pm, name)(graph_of([(1, 2, 1.0), (2, 3, -1.0)]))


@pytest.mark.parametrize("name", [*WEIGHTED, "licod", "seed_centric", "consensus"])
@pytest.mark.parametrize("scale", [1e-320, 1e307])
def test_weights_whose_sum_or_its_inverse_overflows_are_refused(name, scale):
    with pytest.raises(pm.PlexmineError, match="Scale the weights"):
        getattr(pm, name)(graph_of([(node, node + 1, scale) for node in range(20)]))


@pytest.mark.parametrize("name", ["walktrap", "girvan_newman", "spectral", "block_model"])
def test_a_number_of_communities_is_kept_or_refused(name):
    graph = graph_from(random_matrix(20, 0.3, 1))
    for count in (1, 2, 7, 20):
        assert getattr(pm, name)(graph, communities=count).summary["communities"] == count
    with pytest.raises(pm.PlexmineError, match="only 20 nodes"):
        getattr(pm, name)(graph, communities=21)


@pytest.mark.parametrize(
    ("name", "nodes"),
    [("leiden", 20_000), ("louvain", 20_000), ("labelrank", 5000), ("walktrap", 1200), ("block_model", 1500)],
)
def test_graphs_large_enough_to_be_shared_out_give_one_answer_on_any_threads(name, nodes, monkeypatch):
    edges, truth = planted_network(nodes, mixing=0.2)
    graph, found = pm.load(":memory:", edges=edges), []
    for threads in ("1", "3"):
        monkeypatch.setenv("PLEXMINE_THREADS", threads)
        found.append(getattr(pm, name)(graph))
    assert found[0].table.equals(found[1].table)
    assert found[0].summary == found[1].summary
    assert normalized_mutual_info_score(truth[graph.node_ids.cast(int)], labels_of(found[0])) > 0.9


def test_communities_are_numbered_by_falling_size_and_then_by_first_node():
    graph = graph_of([("a", "b"), ("c", "d"), ("d", "e"), ("e", "f")])
    assert labels_of(partition_result(graph, [9, -4, 7, 7, 7, 10**12])).tolist() == [1, 2, 0, 0, 0, 3]
    cover = cover_result(graph, [3, 0, 1, 1, 2], [8, 5, 8, 5, 8], columns={"share": [1, 2, 3, 4, 5]})
    assert cover.table.rows() == [("a", 1, 2), ("b", 0, 3), ("b", 1, 4), ("c", 0, 5), ("d", 0, 1)]
    assert cover.summary == {"communities": 2}
