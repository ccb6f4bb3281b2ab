import itertools
import sys

import numpy as np
import pytest

import plexmine as pm
from plexmine.multiplex.communities.lart import walk_distances
from plexmine.multiplex.states import multiplex_of
from tests.multiplex.communities.planted import (
    COLUMNS,
    cliques,
    groups_of,
    layered,
    modularity_matrix,
    planted,
    planted_groups,
    random_rows,
    value_of,
)
from tests.support.graphs import graph_of


def by_definition(graph, states, steps, epsilon):
    layers = [graph.view(layers=[layer.name]).adjacency().toarray() for layer in graph.layers]
    size = len(layers[0])
    supra = np.block(
        [[a if a is b else np.diag(((a > 0) & (b > 0)).sum(axis=1)) for b in layers] for a in layers]
    ) + epsilon * np.kron(np.ones((len(layers),) * 2), np.eye(size))
    walks = np.linalg.matrix_power(supra / supra.sum(axis=1)[:, None], steps) / np.sqrt(supra.sum(axis=1))
    walks = walks.reshape(len(layers), size, len(layers), size)

    def distance(node, layer, other, other_layer):
        swapped = walks[other_layer, other].copy()
        swapped[[layer, other_layer]] = swapped[[other_layer, layer]]
        return np.linalg.norm(walks[layer, node] - swapped)

    return np.array([[distance(*first, *second) for second in states] for first in states])


@pytest.mark.parametrize("seed", range(4))
def test_distances_and_cut_follow_the_definition(seed, monkeypatch):
    monkeypatch.setattr(sys.modules[walk_distances.__module__], "_TILE", 4 if seed % 2 else 512)
    rows = random_rows(seed, nodes=9, layers=3, chance=0.15, weighted=True)
    graph = graph_of(rows, columns=COLUMNS)
    multiplex = multiplex_of(graph)
    order = multiplex.by_node
    states = list(zip(multiplex.node[order], multiplex.layer[order], strict=True))
    distances = by_definition(graph, states, 3, 0.5)
    assert np.allclose(walk_distances(multiplex, 3, 0.5)[np.ix_(order, order)], distances, atol=1e-7)

    matrix = modularity_matrix(rows)[1]
    adjacent = (multiplex.links.toarray() > 0) | np.equal.outer(multiplex.node, multiplex.node)
    adjacent, labels, values = adjacent[np.ix_(order, order)], np.arange(len(states)), []
    while True:
        values.append(value_of(matrix, labels))
        blocks = {pair: np.ix_(labels == pair[0], labels == pair[1]) for pair in itertools.combinations(set(labels), 2)}
        costs = [(distances[block].mean(), pair) for pair, block in blocks.items() if adjacent[block].any()]
        if not costs:
            break
        kept, gone = min(costs)[1]
        labels[labels == gone] = kept
    assert pm.lart(graph, steps=3, epsilon=0.5).summary["modularity"] == pytest.approx(max(values))


def test_states_of_identical_layers_coincide():
    edges = cliques("abc", "def") + " cd"
    distances = walk_distances(multiplex_of(layered(x=edges, y=edges)), 6, 1.0)
    assert distances[:6, 6:].diagonal().max() < 1e-7


def test_planted_groups_are_found():
    assert groups_of(pm.lart(planted())) == planted_groups()
    assert groups_of(pm.lart(planted(layers=1, inside=0.7))) == planted_groups()


@pytest.mark.parametrize("weight", [1.0, 1e18])
def test_links_that_weigh_nothing_or_very_much(weight):
    rows = [(*edge, "x", weight) for edge in f"{cliques('aceg', 'bdfh')} gh".split()]
    found = pm.lart(graph_of([*rows, ("y", "z", "x", 0.0)], columns=COLUMNS))
    assert groups_of(found) == {frozenset(group) for group in ("aceg", "bdfh", "y", "z")}


def test_the_modularity_of_a_directed_network_compares_with_other_methods():
    graph = graph_of(random_rows(0, 10, 2, 0.2), columns=COLUMNS, directed=True)
    found = pm.lart(graph)
    assert found.summary["modularity"] == pm.multiplex_quality(graph, partition=found).summary["modularity"]


def test_components_that_are_solved_alone_give_the_same_cut(monkeypatch):
    rows = [
        (f"{piece}-{source}", f"{piece}-{target}", layer, weight + 0.01 * index)
        for piece in range(4)
        for index, (source, target, layer, weight) in enumerate(random_rows(piece, 6 + piece, 2, 0.15, weighted=True))
    ]
    graph = graph_of(rows, columns=COLUMNS)
    together = pm.lart(graph, omega=0.2, resolution=4)
    monkeypatch.setattr("plexmine.multiplex.communities.lart._LEAST_PART", 1)
    assert together.summary["communities"] > 4
    assert pm.lart(graph, omega=0.2, resolution=4).table.equals(together.table)
