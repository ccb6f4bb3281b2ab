import numpy as np

import plexmine as pm
from plexmine.multiplex.communities.pareto import crowded_order, fronts
from tests.multiplex.communities.planted import cliques, groups_of, layered, planted, planted_groups


def test_fronts_and_crowding():
    scores = np.array([[0, 9], [1, 8], [2, 7], [8, 1], [9, 0], [1, 7], [0, 0], [1, 7]], float)
    assert fronts(scores).tolist() == [0, 0, 0, 0, 0, 1, 2, 1]
    assert crowded_order(scores).tolist() == [0, 4, 2, 3, 1, 5, 7, 6]


def test_identical_layers_of_cliques():
    edges = cliques("abcd", "efgh", "ijk")
    found = pm.multi_objective(layered(x=edges, y=edges), population=20)
    assert groups_of(found) == set(map(frozenset, ["abcd", "efgh", "ijk"]))
    assert found["steps"]["nmi"].to_list() == [None, 1.0]


def test_nodes_that_a_layer_lacks_follow_their_neighbours():
    graph = layered(x=cliques("abcd", "efgh", "uv") + " dz", y=cliques("abc", "efg"))
    assert groups_of(pm.multi_objective(graph, order=["x", "y"], population=20)) == set(
        map(frozenset, ["abcdz", "efgh", "uv"])
    )


def test_planted_groups_are_found_and_one_layer_is_genetic():
    graph = planted(groups=3, size=10, layers=2, inside=0.7)
    assert groups_of(pm.multi_objective(graph, population=40)) == planted_groups(3, 10)
    alone = graph.view(layers=["l0"])
    assert pm.multi_objective(alone, population=10).table.equals(pm.genetic(alone, population=10).table)


def test_a_small_layer_does_not_have_the_last_word():
    graph = layered(main=cliques("abcd", "efgh") + " de", stub="ab")
    found = pm.multi_objective(graph, population=20)
    assert found["steps"]["layer"].to_list() == ["stub", "main"]
    assert groups_of(found) == set(map(frozenset, ["abcd", "efgh"]))


def test_fronts_follow_their_definition():
    scores = np.random.default_rng(0).integers(5, size=(80, 3)).astype(float)
    front = fronts(scores)
    for row, own in zip(scores, front, strict=True):
        assert own == front[(scores >= row).all(axis=1) & (scores > row).any(axis=1)].max(initial=-1) + 1
