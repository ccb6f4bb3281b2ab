"""The methods that rebuild the links and then divide them: attribute_weights, SAC2 and CODICIL."""

import math
from datetime import date

import networkx as nx
import numpy as np
import pytest

import plexmine as pm
from tests.attributed.guided_inputs import best, cosines, dense_blocks, dense_links, labels_of, pairs_of, random_graph
from tests.attributed.planted import crossed, patchy
from tests.support.graphs import graph_of


def test_similarity_of_categories_numbers_dates_and_gaps():
    nodes = {
        "node": list("abcdefg"),
        "kind": ["x", "x", "y", None, "y", "y", "y"],
        "size": [0.5, 2.5, 10.5, None, 3.5, 4.5, 5.5],
        "born": [date(2000, 1, day) for day in (1, 11, 21, 16, 2, 3, 4)],
    }
    found = pm.attribute_weights(graph_of(map(tuple, ["ab", "bc", "cd"]), nodes))
    sums = np.array([1 + 0.8 + 0.5, 0 + 0.2 + 0.5, 0 + 0 + 0.75])
    assert found["edges"]["similarity"].to_numpy() == pytest.approx(sums / sums.max())


@pytest.mark.parametrize("seed", range(3))
def test_attribute_weights_equals_brute_force_and_a_higher_threshold_only_splits(seed):
    graph = random_graph(seed)
    links = dense_links(graph)
    similarity = sum(map(cosines, dense_blocks(graph))) * (links > 0)
    similarity /= similarity.max()
    found, weighted = pm.attribute_weights(graph), nx.from_numpy_array(links * similarity)
    together = np.ones(links.shape, bool)
    for threshold, count, quality in found["thresholds"].rows():
        pieces = list(nx.connected_components(nx.from_numpy_array(similarity > threshold + 1e-7)))
        assert (count, quality) == (len(pieces), pytest.approx(nx.community.modularity(weighted, pieces), abs=1e-6))
        labels = labels_of(pm.attribute_weights(graph, threshold=threshold))
        assert all(len(set(labels[list(piece)])) == 1 for piece in pieces)
        assert together[labels[:, None] == labels].all()
        together = labels[:, None] == labels
    assert found.summary["weighted_modularity"] == found["thresholds"]["weighted_modularity"].max()


def test_attribute_weights_recovers_crossed_groups():
    apart, mixed = crossed(mixing=0), crossed(mixing=0.05)
    assert apart.nmi(pm.attribute_weights(apart.graph)) > 0.9
    assert mixed.nmi(pm.attribute_weights(mixed.graph, method="leiden")) > 0.9


@pytest.mark.parametrize(("alpha", "similarity"), [(0.5, "cosine"), (0.2, "matching"), (0, "cosine"), (1, "cosine")])
def test_sac2_joins_each_node_to_its_best_of_all_nodes(alpha, similarity):
    graph = random_graph(1)
    linked, flags = dense_links(graph) > 0, np.hstack(dense_blocks(graph))
    alike = cosines(flags) if similarity == "cosine" else flags @ flags.T / flags.sum(axis=1).max()
    scores, k = alpha * linked + (1 - alpha) * alike, round(linked.sum() / 24)
    np.fill_diagonal(scores, 0)
    chosen = [(node, other) for node in range(24) for other in best(scores[node], np.flatnonzero(scores[node]), k)]
    found = pm.sac(graph, variant=2, alpha=alpha, similarity=similarity)
    assert (found.summary["neighbours"], pairs_of(found)) == (k, {(min(pair), max(pair)) for pair in chosen})
    assert found["edges"]["linked"].to_list() == [linked[pair] for pair in sorted(pairs_of(found))]


def test_sac2_by_distance_alone_is_the_nearest_neighbour_graph():
    graph = crossed(categories=0, numbers=3).graph
    edges = pm.sac(graph, variant=2, alpha=0, similarity="euclidean", neighbours=4)["edges"]
    assert edges.select("source", "target").equals(
        pm.similarity_graph(graph, neighbours=4).table.select("source", "target")
    )


@pytest.mark.parametrize(("seed", "alpha", "score"), [(0, 0.5, "jaccard"), (1, 0.3, "cosine"), (2, 1, "jaccard")])
def test_codicil_keeps_the_backbone_of_brute_force(seed, alpha, score):
    graph = random_graph(seed)
    linked, flags = (dense_links(graph) > 0).astype(float), np.hstack(dense_blocks(graph))
    alike, shared = cosines(flags * np.log1p(24 / flags.sum(axis=0))), linked @ linked
    jaccard = shared / np.maximum(linked.sum(axis=1)[:, None] + linked.sum(axis=1) - shared, 1)
    structure, united, kept = jaccard if score == "jaccard" else cosines(linked), linked > 0, set()
    for node in range(24):
        others = best(alike[node], set(np.flatnonzero(alike[node])) - {node}, 4)
        united[node, others] = united[others, node] = True
    for node, others in enumerate(map(np.flatnonzero, united)):
        z = [(row - row[others].mean()) / max(row[others].std(), 1e-6) for row in (structure[node], alike[node])]
        chosen = best(alpha * z[0] + (1 - alpha) * z[1], others, math.ceil(math.sqrt(len(others))))
        kept |= {(min(node, other), max(node, other)) for other in chosen}
    found = pm.codicil(graph, neighbours=4, alpha=alpha, similarity=score)
    assert pairs_of(found) == kept
    assert found.summary["backbone_edges"] <= np.ceil(np.sqrt(united.sum(axis=1))).sum()
    assert {node for pair in pairs_of(found) for node in pair} == set(range(24))


def test_sac2_and_codicil_recover_patchy_groups():
    planted = patchy(1)
    assert planted.nmi(pm.leiden(planted.graph)) < 0.65
    assert planted.nmi(pm.sac(planted.graph, variant=2)) > 0.82
    assert planted.nmi(pm.codicil(planted.graph)) > 0.82
    assert pm.codicil(planted.graph, communities=4).summary["communities"] == 4


@pytest.mark.parametrize(("name", "options"), [("sac", {}), ("sac", {"variant": 2}), ("codicil", {})])
def test_work_past_the_time_allowed_is_refused(name, options, monkeypatch):
    nodes = {"node": [str(node) for node in range(200)], "tags": [[f"a{n % 50}", f"b{n % 40}"] for n in range(200)]}
    graph = graph_of([(str(node), str(node + 1)) for node in range(199)], nodes)
    monkeypatch.setenv("PLEXMINE_HOURS", "0")
    with pytest.raises(pm.PlexmineError, match="would take one core about"):
        getattr(pm, name)(graph, **options)
