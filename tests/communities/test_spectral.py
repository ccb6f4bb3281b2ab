import networkx as nx
import numpy as np
import pytest
from scipy.sparse import block_diag
from sklearn.cluster import SpectralClustering
from sklearn.metrics import normalized_mutual_info_score

import plexmine as pm
from tests.communities.partition_inputs import assortative, graph_from, groups_of, labels_of, matrix_from, planted


def test_it_agrees_with_scikit_learn_where_regularising_makes_no_difference():
    matrix, _ = planted(assortative(5, 0.25, 0.03), 60, 1)
    theirs = SpectralClustering(5, affinity="precomputed", random_state=0).fit_predict(matrix.toarray())
    assert normalized_mutual_info_score(theirs, labels_of(pm.spectral(graph_from(matrix), communities=5))) > 0.97


@pytest.mark.parametrize("groups", [3, 13])
def test_the_number_of_groups_is_found(groups):
    matrix, truth = planted(assortative(groups, 0.4, 0.01), 40, 2)
    assert groups_of(labels_of(pm.spectral(graph_from(matrix)))) == groups_of(truth)


def test_tiny_components_take_no_eigenvectors():
    matrix, truth = planted(assortative(3, 0.3, 0.02), 50, 3)
    found = pm.spectral(graph_from(block_diag([matrix, *[matrix_from(nx.path_graph(3))] * 20])), communities=3)
    assert groups_of(labels_of(found)) == groups_of([*truth, *np.repeat(range(3, 23), 3)])
    assert found.summary["clusters"] == 3


@pytest.mark.parametrize("communities", [None, 3])
def test_many_small_cliques_do_not_leave_the_large_component_undivided(communities):
    matrix, truth = planted(assortative(3, 0.22, 0.005), 60, 3)
    cliques = [matrix_from(nx.complete_graph(14))] * 70
    found = pm.spectral(graph_from(block_diag([matrix, *cliques])), communities=communities)
    assert normalized_mutual_info_score(truth, labels_of(found)[:180]) > 0.9
    assert found.summary["communities"] == 73


def test_thousands_of_clusters_are_refused(monkeypatch):
    monkeypatch.setenv("PLEXMINE_HOURS", "0.01")
    with pytest.raises(pm.PlexmineError, match=r"would take one core about .* Ask for fewer communities"):
        pm.spectral(graph_from(matrix_from(nx.cycle_graph(3000))), communities=2900)


def test_reaching_the_most_clusters_that_it_tries_is_said(capsys):
    pm.spectral(graph_from(planted(assortative(80, 0.9, 0.003), 12, 1)[0]))
    assert "set communities" in capsys.readouterr().err
