import math
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

import plexmine as pm
from plexmine.communities.covers.moses import fit_cover
from tests.communities.covers import as_lists, cover_frame, groups_of, matrix_of, planted_cover
from tests.support.graphs import from_networkx


def log_posterior(network, groups, p_in, p_out):
    size = len(network)
    member = np.array([[node in group for group in groups] for node in range(size)], float)
    pairs, linked = np.triu_indices(size, 1), nx.to_numpy_array(network, range(size)) > 0
    absent = (1 - p_out) * (1 - p_in) ** (member @ member.T)
    prior = math.lgamma(len(groups) + 1) - sum(math.log(math.comb(size, len(each)) * (size + 1)) for each in groups)
    return np.log(np.where(linked, 1 - absent, absent)[pairs]).sum() + prior


def test_two_cliques_that_share_two_nodes():
    network, cliques = nx.gnp_random_graph(60, 0.03, 1), [list(range(8)), list(range(6, 14))]
    network.add_edges_from(pair for each in cliques for pair in combinations(each, 2))
    assert groups_of(pm.moses(from_networkx(network))) == cliques


@pytest.mark.parametrize("seed", range(3))
def test_the_fit_is_a_maximum_of_the_posterior(seed):
    network, planted = planted_cover(seed, count=6, size=14, shared=4, inside=0.7, outside=0.02)
    found = fit_cover(matrix_of(network), seed=seed)
    groups, (p_in, p_out) = as_lists(found.sets), found.model
    assert found.objective == pytest.approx(log_posterior(network, groups, p_in, p_out))
    assert found.objective >= log_posterior(network, planted, p_in, p_out) - 1e-9
    for change in (0.97, 1.03):
        assert log_posterior(network, groups, p_in * change, p_out) < found.objective
        assert log_posterior(network, groups, p_in, p_out * change) < found.objective
    for dropped in groups:
        assert log_posterior(network, [each for each in groups if each != dropped], p_in, p_out) < found.objective


def test_it_recovers_three_communities_a_node():
    random, network = np.random.default_rng(1), nx.empty_graph(300)
    groups = [random.choice(300, 15, replace=False).tolist() for _ in range(60)]
    network.add_edges_from(pair for each in groups for pair in combinations(each, 2) if random.random() < 0.8)
    graph = from_networkx(network)
    found = pm.moses(graph)
    assert (
        pm.compare_partitions(graph, partition=found, reference=cover_frame(groups)).summary["overlapping_nmi"] > 0.95
    )
    assert found.summary["p_in"] == pytest.approx(0.8, abs=0.03)


def test_a_random_graph_has_no_communities():
    found = pm.moses(from_networkx(nx.gnp_random_graph(200, 0.05, 1)))
    assert (found.table.height, found.summary["p_in"]) == (0, None)
    assert found.summary["p_out"] == pytest.approx(0.05, abs=0.005)


def test_a_hub_that_would_take_hours_is_refused(monkeypatch):
    monkeypatch.setenv("PLEXMINE_HOURS", "0.001")
    with pytest.raises(pm.PlexmineError, match=r"would take one core about .* Leave its hubs out"):
        pm.moses(pm.load(":memory:", edges="SELECT 0 AS source, range + 1 AS target FROM range(50000)"))
