import networkx as nx
import numpy as np
import pytest

import plexmine as pm
from plexmine.communities.evaluation.agreement import partition_agreement
from plexmine.communities.fitness import Fitness
from plexmine.communities.genomes import Breeder, Brood, decoded
from tests.communities.partition_inputs import graph_from, groups_of, karate, random_matrix


def test_it_reaches_the_known_optimum_of_the_karate_club():
    found = pm.genetic(graph_from(karate())).summary
    assert (round(found["modularity"], 4), found["converged"]) == (0.4198, True)


def test_generations_only_gain_and_stopping_early_is_said(capsys):
    graph = graph_from(random_matrix(100, 0.05, 1))
    qualities = [pm.genetic(graph, population=20, generations=count).summary["modularity"] for count in (1, 12, 28)]
    assert qualities[0] < qualities[1] < qualities[2]
    assert "Raise generations" in capsys.readouterr().err


def test_genes_name_neighbours_and_communities_are_their_components():
    matrix, random = random_matrix(200, 0.015, 2), np.random.default_rng(0)
    breeder, isolated = Breeder.of(matrix), matrix.sum(axis=1) == 0
    mother, father = breeder.founder(random), breeder.founder(random)
    genomes = np.array([mother, father, mother, mother])
    for place, mutation in ((2, 0), (3, 0.5)):
        breeder.breed(Brood.of(np.array([[0, 1]]), 200, mutation, random), 0, 1, genomes, np.array([place]))
    child, mutant = genomes[2:]
    assert 0.05 < ((mutant != mother) & (mutant != father)).mean() < 0.4
    assert ((child == mother) | (child == father)).all()
    assert (child == mother)[mother != father].mean() == pytest.approx(0.5, abs=0.15)
    for genome in (mother, mutant):
        assert np.where(isolated, genome == np.arange(200), matrix[np.arange(200), genome] > 0).all()
        components = nx.connected_components(nx.Graph(list(enumerate(genome.tolist()))))
        assert groups_of(decoded(genome)) == set(map(frozenset, components))


def test_fitness_is_the_modularity_and_the_nmi():
    matrix, random = random_matrix(60, 0.06, 3), np.random.default_rng(0)
    genomes, scores = np.array([Breeder.of(matrix).founder(random) for _ in range(5)]), np.empty((5, 2))
    reference = random.integers(-2, 4, 60)
    Fitness.of(matrix, reference).rate(genomes, np.arange(5), scores)
    for labels, found in zip(map(decoded, genomes), scores, strict=True):
        modularity = nx.community.modularity(nx.from_scipy_sparse_array(matrix), groups_of(labels))
        assert found == pytest.approx([modularity, partition_agreement(labels, reference).nmi])


def test_a_search_past_the_time_allowed_is_refused(monkeypatch):
    graph = graph_from(karate())
    monkeypatch.setenv("PLEXMINE_HOURS", "0")
    with pytest.raises(pm.PlexmineError, match=r"genetic would take one core about .* Use leiden"):
        pm.genetic(graph)
