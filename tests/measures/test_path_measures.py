"""Betweenness, closeness, shortest paths and the hop plot."""

from collections import Counter
from itertools import pairwise, permutations

import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given

import plexmine as pm
from benchmarks.inputs.networks import planted_network
from plexmine.measures.search.brandes import dependencies, edge_betweenness
from tests.measures.twins import Twins, assert_same, by_node, every_kind, lettered, of_networkx, scattered, small_twins
from tests.support.graphs import graph_of


def lengths_of(twins):
    """Each way to measure, with igraph's weights for it."""
    yield "hops", None
    if twins.weights:
        yield "weight", twins.weights
        yield "inverse", [1 / weight for weight in twins.weights]


@pytest.fixture(scope="module")
def planted():
    return Twins(3000, planted_network(3000, 4)[0].rows()).ours


@every_kind
def test_betweenness_of_nodes_and_edges_equals_igraph(twins):
    for length, weights in lengths_of(twins):
        found = pm.betweenness(twins.ours, length=length, of_edges=True)
        assert_same(by_node(found), twins.igraph.betweenness(weights=weights))
        of_edge = {(int(source), int(target)): value for source, target, value in found["edges"].rows()}
        assert_same([of_edge.pop(edge) for edge in twins.edges], twins.igraph.edge_betweenness(weights=weights))
        assert not of_edge


@every_kind
def test_normalised_betweenness_equals_networkx(twins):
    found = pm.betweenness(twins.ours, normalised=True, of_edges=True)
    assert_same(by_node(found), nx.betweenness_centrality(twins.networkx))
    assert found["edges"]["betweenness"][0] == pytest.approx(
        max(nx.edge_betweenness_centrality(twins.networkx).values())
    )


@given(small_twins())
def test_betweenness_equals_a_count_of_all_shortest_paths(twins):
    for length, weight in (("hops", None), ("weight", "weight")):
        through = np.zeros(twins.size)
        for source, target in permutations(range(twins.size), 2):
            if nx.has_path(twins.networkx, source, target):
                paths = list(nx.all_shortest_paths(twins.networkx, source, target, weight))
                np.add.at(through, [node for path in paths for node in path[1:-1]], 1 / len(paths))
        assert_same(by_node(pm.betweenness(twins.ours, length=length)), through / (1 if twins.directed else 2))


def test_edge_betweenness_from_one_component_leaves_the_other_alone():
    matrix = lettered("ab bc de").adjacency()
    assert edge_betweenness(matrix, np.array([0, 1, 2])).tolist() == [2, 2, 2, 2, 0, 0]


@every_kind
def test_paths_between_chosen_nodes_equal_igraph(twins):
    sources, targets = np.arange(0, 300, 7), np.arange(300) % 3 == 0
    found = dependencies(twins.ours.adjacency(), sources, targets=targets, lengths=bool(twins.weights))
    chosen = {"sources": sources.tolist(), "targets": np.flatnonzero(targets).tolist()}
    assert_same(found.nodes / (1 if twins.directed else 2), twins.igraph.betweenness(weights=twins.weights, **chosen))


def diamonds(count):
    """A chain in which each diamond doubles the number of shortest paths."""
    sides = [(0, 1), (0, 2), (1, 3), (2, 3)]
    return Twins(3 * count + 1, [(3 * each + a, 3 * each + b) for each in range(count) for a, b in sides]).ours


def test_more_shortest_paths_than_a_double_holds():
    through = dependencies(diamonds(1500).adjacency(), np.array([0])).nodes
    assert through[3::3] == pytest.approx(4500 - np.arange(3, 4501, 3))
    with pytest.raises(pm.PlexmineError, match="too many to count"):
        dependencies(diamonds(2100).adjacency(), np.array([0]))


@every_kind
@pytest.mark.parametrize("mode", ["out", "in"])
def test_closeness_equals_igraph_times_the_share_in_reach(twins, mode):
    share = (np.array(twins.igraph.neighborhood_size(order=twins.size, mode=mode)) - 1) / (twins.size - 1)
    for length, weights in lengths_of(twins):
        plain = np.nan_to_num(twins.igraph.closeness(mode=mode, weights=weights))
        assert_same(by_node(pm.closeness(twins.ours, mode=mode, length=length)), plain * share)
        harmonic = pm.closeness(twins.ours, mode=mode, length=length, harmonic=True)
        assert_same(by_node(harmonic), twins.igraph.harmonic_centrality(mode=mode, weights=weights))


@given(small_twins())
def test_closeness_equals_networkx(twins):
    assert_same(by_node(pm.closeness(twins.ours, mode="in")), nx.closeness_centrality(twins.networkx))
    assert_same(by_node(pm.closeness(twins.ours, mode="all")), nx.closeness_centrality(nx.Graph(twins.networkx)))
    weighted = nx.closeness_centrality(twins.networkx, distance="weight")
    assert_same(by_node(pm.closeness(twins.ours, mode="in", length="weight")), weighted)


def test_a_lattice_with_long_paths_and_many_ties():
    lattice = igraph.Graph.Lattice([70, 12], circular=False)
    graph = Twins(840, lattice.get_edgelist()).ours
    assert_same(by_node(pm.betweenness(graph)), lattice.betweenness())
    assert_same(by_node(pm.closeness(graph)), lattice.closeness())


@pytest.mark.parametrize(
    ("score", "options"), [(pm.closeness, {}), (pm.closeness, {"harmonic": True}), (pm.betweenness, {})]
)
def test_sampled_scores_miss_by_what_their_standard_error_says(planted, score, options):
    exact = by_node(score(planted, **options))
    central = exact >= np.quantile(exact, 0.9)
    misses = []
    for seed in range(30):
        found = score(planted, samples=600, seed=seed, **options)
        misses += list((by_node(found) - exact)[central] / by_node(found, "standard_error")[central])
    assert not found.summary["exact"]
    assert 0.8 < np.std(misses) < 1.25
    assert np.mean(np.abs(misses) < 2) > 0.9


@every_kind
def test_the_two_tapered_shares_of_a_path_make_a_whole(twins):
    matrix, lengths = twins.ours.adjacency(), bool(twins.weights)
    whole = dependencies(matrix, lengths=lengths, of_links=True)
    there, back = (
        dependencies(each, lengths=lengths, of_links=True, tapered=True) for each in (matrix, matrix.T.tocsr())
    )
    assert_same(there.nodes + back.nodes, whole.nodes)
    assert_same(there.links + back.links[np.argsort(np.argsort(matrix.indices, kind="stable"))], whole.links)


@pytest.mark.parametrize("directed", [False, True])
def test_sampled_betweenness_is_right_on_average(directed):
    def values(**options):
        found = pm.betweenness(scattered(directed, False).ours, of_edges=True, **options)
        return np.r_[by_node(found), found["edges"].sort("source", "target")["betweenness"]]

    assert_same(np.mean([values(samples=200, seed=seed) for seed in range(100)], axis=0), values(), 0.04)


@pytest.mark.parametrize("score", [pm.closeness, pm.betweenness, pm.hop_plot])
def test_a_sample_of_all_nodes_is_exact(score):
    graph = scattered(True, False).ours
    found = score(graph, samples=300)
    assert found.summary["exact"]
    assert found.table.equals(score(graph).table)


@every_kind
def test_shortest_paths_have_igraphs_distances_and_follow_links(twins):
    for length, weights in lengths_of(twins):
        theirs = np.array(twins.igraph.distances(weights=weights))
        step = dict(zip(twins.edges, weights or [1] * len(twins.edges), strict=True))
        step |= {} if twins.directed else {(b, a): each for (a, b), each in step.items()}
        for sources, targets in ((range(20), None), (None, range(20)), (range(30), range(10))):
            found = pm.shortest_paths(twins.ours, sources=sources, targets=targets, length=length).table
            pairs = [(a, b) for a in sources or range(300) for b in targets or range(300)]
            wanted = [(a, b) for a, b in pairs if (sources and targets) or 0 < theirs[a, b] < np.inf]
            assert [(int(a), int(b)) for a, b, *_ in found.rows()] == wanted
            distances = found["distance"].cast(float).fill_null(np.inf)
            np.testing.assert_allclose(distances, [theirs[pair] for pair in wanted], rtol=1e-12)
            assert found["path"].is_null().equals(found["distance"].is_null())
            for source, target, distance, path in found.drop_nulls().rows():
                assert (path[0], path[-1]) == (source, target)
                assert abs(sum(step[pair] for pair in pairwise(map(int, path))) - distance) < 1e-9


def test_a_weight_is_a_strength_unless_it_is_called_a_length():
    graph = graph_of([("a", "b", 1.0), ("a", "c", 4.0), ("c", "b", 4.0)])
    routes = {
        length: pm.shortest_paths(graph, sources="a", targets="b", length=length).table.row(0)[2:]
        for length in ("hops", "inverse", "weight")
    }
    assert routes == {"hops": (1, ["a", "b"]), "inverse": (0.5, ["a", "c", "b"]), "weight": (1, ["a", "b"])}


@pytest.mark.parametrize(("weight", "message"), [(0.0, "weigh 0"), (-1.0, "negative"), (1e-200, "Scale the weights")])
def test_weights_that_are_no_lengths_are_refused(weight, message):
    with pytest.raises(pm.PlexmineError, match=message):
        pm.closeness(graph_of([("a", "b", weight), ("b", "c", 1.0)]), length="weight")


def test_more_paths_than_fit_in_memory_are_refused_before_the_search():
    chain = pm.load(":memory:", edges="SELECT range AS source, range + 1 AS target FROM range(200000)")
    with pytest.raises(pm.PlexmineError, match="fewer sources"):
        pm.shortest_paths(chain)
    with pytest.raises(pm.PlexmineError, match="paths=False"):
        pm.shortest_paths(chain, sources=range(10))
    assert pm.shortest_paths(chain, sources=[0], paths=False).table.row(-1) == ("0", "200000", 200_000)


@every_kind
@pytest.mark.parametrize("directed", [False, True])
def test_hop_plot_counts_igraphs_distances(twins, directed):
    distances = np.array(twins.igraph.distances(mode="out" if directed else "all"))
    distances = distances[np.isfinite(distances) & (distances > 0)]
    counts = Counter(distances)
    found = pm.hop_plot(twins.ours, directed=directed)
    assert found.table["pairs"].to_list() == np.cumsum([counts[hops] for hops in sorted(counts)]).tolist()
    assert found.summary["diameter"] == distances.max()
    assert found.summary["mean_distance"] == pytest.approx(distances.mean())


@pytest.mark.parametrize(
    ("graph", "expected"), [(nx.path_graph(5), 3), (nx.star_graph(4), 11 / 6), (nx.complete_graph(6), 0.9)]
)
def test_effective_diameters_of_simple_shapes(graph, expected):
    graph.add_nodes_from(range(40))
    assert pm.hop_plot(of_networkx(graph).ours).summary["effective_diameter"] == pytest.approx(expected)


def test_a_large_graph_is_sampled_and_lands_near_the_exact_figures():
    graph = Twins(25_000, planted_network(25_000, 5)[0].rows()).ours
    sampled, exact = pm.hop_plot(graph), pm.hop_plot(graph, samples=25_000)
    assert (sampled.summary["exact"], exact.summary["exact"]) == (False, True)
    assert sampled.summary["effective_diameter"] == pytest.approx(exact.summary["effective_diameter"], rel=0.02)
    assert sampled.table["pairs"][-1] == pytest.approx(exact.table["pairs"][-1], rel=0.02)


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_the_unit_of_length_changes_no_sampled_betweenness(scale):
    twins = scattered(True, True)
    scaled = Twins(300, twins.edges, directed=True, weights=[weight * scale for weight in twins.weights])
    assert_same(*(by_node(pm.betweenness(each.ours, length="weight", samples=20)) for each in (scaled, twins)))
