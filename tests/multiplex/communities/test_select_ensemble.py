import itertools

import numpy as np
import polars as pl
import pytest

import plexmine as pm
from plexmine.multiplex.communities.select_ensemble import kinds_of, relative_neighbourhood
from tests.multiplex.communities.planted import groups_of, planted, planted_groups


def test_the_relative_neighbourhood_of_points_on_a_line_is_a_path():
    places = np.array([0.0, 1, 3, 4, 9])
    assert np.array_equal(relative_neighbourhood(abs(places[:, None] - places)), np.eye(5, k=1) + np.eye(5, k=-1))


def test_two_families_of_partitions_are_never_one_kind():
    random, nodes = np.random.default_rng(0), np.arange(90)
    noisy = [np.where(random.random(90) < 0.05, 0, base) for base in (nodes // 30, nodes % 3) for _ in range(4)]
    kinds = kinds_of([*noisy, noisy[0]], seed=0)
    assert not set(kinds[:4]) & set(kinds[4:8])
    assert kinds[0] == kinds[8]


def test_one_of_each_kind_is_selected_and_compression_is_counted():
    graph = planted(layers=1, inside=0.45, outside=0.04)
    found = pm.select_ensemble(graph, runs=8)
    assert found["runs"].group_by("kind").agg(pl.sum("selected"))["selected"].unique().to_list() == [1]
    seeds = np.random.default_rng(0).integers(2**31, size=8).tolist()
    columns = [pm.label_propagation(graph, seed=seed).table["community"] for seed in seeds]
    alone = pm.community_quality(graph, partition=graph.node_table(community=columns[3])).summary
    scores = ["modularity", "mean_r", "mean_m", "mean_l"]
    assert found["runs"].select(scores).row(3) == pytest.approx([alone[name] for name in scores])
    core = dict(zip(graph.node_ids, zip(*columns, strict=True), strict=True))
    edges = graph.edges().select("source", "target").rows()
    between = {frozenset((core[a], core[b])) for a, b in edges if core[a] != core[b]}
    unselected = found["comparison"].row(1, named=True)
    assert unselected["node_compression"] == pytest.approx(1 - len(set(core.values())) / 60)
    assert unselected["edge_compression"] == pytest.approx(1 - len(between) / len(edges))


def test_an_attribute_table_is_clustered():
    centres = np.repeat(list(itertools.product([0, 10], repeat=2)), 15, axis=0)
    points = centres + np.random.default_rng(0).normal(size=(60, 2)) / 2
    table = pm.load(":memory:", nodes=pl.DataFrame({"node": range(60), "x": points[:, 0], "y": points[:, 1]}))
    assert groups_of(pm.select_ensemble(table, community_method="k_means")) == planted_groups()
