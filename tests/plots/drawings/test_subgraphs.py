import itertools

import networkx as nx
import pytest

import plexmine as pm
from plexmine.plots.style import BLUE, VERMILION
from tests.plots.drawings.reading import Drawn, pairs_of, planted_graph, radius
from tests.support.graphs import from_networkx, graph_of, scores


@pytest.fixture(scope="module")
def large():
    return planted_graph([30] * 30, inside=5, outside=1)


def labelled(drawn):
    return {row["text"] for row in drawn.rows("labels")}


def ringed(drawn):
    return {name for name, circle in drawn.named.items() if circle["edge"] != "white"}


def test_a_centre_piece_has_all_its_nodes_named_and_its_paths_marked(large):
    result = pm.center_piece(large[0], queries=["0", "500"])
    drawn = Drawn(result.plot())
    assert set(drawn.named) == labelled(drawn) == set(result.table["node"])
    assert ringed(drawn) == {"0", "500"}
    assert drawn.pairs() == pairs_of(result["edges"].rows())
    steps = [itertools.pairwise(path["node"]) for path in result["paths"].partition_by("path")]
    assert drawn.pairs("marked") == pairs_of(itertools.chain(*steps))


def test_a_local_community_stands_among_its_neighbours(large):
    graph, edges, _ = large
    result = pm.local_community(graph, nodes=["7"])
    drawn, members = Drawn(result.plot()), set(result.table["node"])
    assert {name for name, circle in drawn.named.items() if circle["colour"] == BLUE} == members
    border = set(map(str, nx.node_boundary(nx.Graph(edges), map(int, members))))
    assert set() < set(drawn.named) - members <= border
    assert ringed(drawn) == {"7"}


def test_a_path_is_marked_step_by_step(large):
    result = pm.shortest_paths(large[0], sources=["0"], targets=["899"])
    [path] = result.table["path"].to_list()
    drawn = Drawn(result.plot())
    assert set(drawn.named) == labelled(drawn) == set(path)
    assert drawn.pairs("marked") == pairs_of(itertools.pairwise(path))


def test_the_steps_of_a_path_across_layers_have_their_layers():
    graph = graph_of([("a", "b", "bus"), ("b", "c", "rail")], columns=("source", "target", "layer"))
    drawn = Drawn(pm.multiplex_paths(graph, sources=["a"], targets=["c"]).plot())
    steps = drawn.rows("marked")
    assert {line["tip"]: set(drawn.ends(line)) for line in steps} == {"bus": {"a", "b"}, "rail": {"b", "c"}}
    assert len({line["colour"] for line in steps}) == 2


def test_a_fraud_ring_is_drawn_with_its_two_sides(large):
    fraudsters, accomplices = [f"f{each}" for each in range(6)], [f"a{each}" for each in range(6)]
    ring = list(itertools.product(fraudsters, accomplices))
    cover = [(name, str(100 * place + step)) for place, name in enumerate(accomplices) for step in (0, 40)]
    graph = graph_of([*((str(a), str(b)) for a, b in large[1]), *ring, *cover])
    drawn = Drawn(pm.netprobe(graph).plot())
    for colour, names in (VERMILION, fraudsters), (BLUE, accomplices):
        assert {name for name, circle in drawn.named.items() if circle["colour"] == colour} == set(names)
    assert drawn.pairs() == pairs_of([*ring, *cover])


def test_predicted_links_are_dashed():
    result = pm.predict_links(from_networkx(nx.karate_club_graph()), method="jaccard", k=3)
    drawn = Drawn(result.plot("network"))
    assert drawn.pairs("marked_dashes") == pairs_of(result.table.rows())
    assert len(drawn.pairs()) == 78


def test_a_derived_network_has_its_own_links_and_not_the_graphs():
    graph = graph_of([("a", "f")], {"node": list("abcdef"), "x": [0.0, 0.1, 0.3, 5.0, 5.1, 5.3]})
    result = pm.similarity_graph(graph, neighbours=2)
    assert Drawn(result.plot()).pairs() == pairs_of(result.table.rows()) != pairs_of(["af"])


def test_scores_are_sizes_and_of_a_large_network_the_highest_are_drawn(large):
    result = pm.pagerank(large[0])
    drawn, score = Drawn(result.plot("network")), scores(result)
    assert set(drawn.named) == set(result.table["node"][:100])
    radii = [radius(drawn.named[node]) for node in sorted(drawn.named, key=score.get)]
    assert radii == sorted(radii)
    assert radii[-1] > 2 * radii[0]
    assert set(result.table["node"][:10]) <= labelled(drawn)
