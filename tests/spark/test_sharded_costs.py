"""What the sharded searches spare the driver and the shards, and their limits and shuffles."""

from collections import Counter

import numpy as np
import polars as pl
import pytest

import plexmine as pm
from plexmine.core.shards import Held
from plexmine.patterns.sharded import network, value_counts
from plexmine.patterns.sharded.reading import shuffled
from tests.spark.local_shards import InShards, check, in_shards
from tests.spark.searches import assert_same_search, firm


def test_too_many_members_stay_away_from_the_driver(graph, monkeypatch):
    expected = pm.comodo(graph)
    monkeypatch.setattr(network, "_MOST_MEMBERS", expected["members"].height)
    assert_same_search(pm.comodo(in_shards(graph)), expected)
    monkeypatch.setattr(network, "_MOST_MEMBERS", expected["members"].height - 1)
    found = pm.comodo(in_shards(graph))
    assert found.table.equals(expected.table)
    assert found["members"].is_empty()
    assert "too many for the driver" in found.notes[-1]


def test_a_time_limit_stops_after_the_first_round(graph):
    result = pm.comodo(in_shards(graph), time_limit=1e-6)
    assert not result.summary["complete"]
    assert result.table["length"].to_list() == [1] * 10


def test_pruning_spares_most_steps(graph):
    for name, options in [("comodo", {"quality": "inverse_odf", "min_size": 30}), ("subgroups", {"target": "score"})]:
        pruned, full = (getattr(pm, name)(in_shards(graph), pruning=each, **options) for each in (True, False))
        assert pruned.summary["steps"] < full.summary["steps"] / 2


def test_shuffling_tells_planted_from_noise(small):
    graph = in_shards(firm(400, 2000))
    for name, options in [("comodo", {}), ("subgroups", {"target": "score"})]:
        assert getattr(pm, name)(graph, permutations=19, max_length=1, **options).table["p_value"][0] == 1 / 20
    noise = {"model": "variance", "targets": ["age"], "attributes": ["role"], "permutations": 150}
    there, here = (pm.exceptional_models(each, **noise).table["p_value"][0] for each in (in_shards(small), small))
    assert there == pytest.approx(here, abs=0.2)


def test_every_order_of_the_rows_is_equally_likely():
    random, shards = np.random.default_rng(0), Held([np.array([0, 1]), np.array([], int), np.array([2, 3])])
    orders = Counter(tuple(map(tuple, shuffled(shards, np.concatenate, random).shards)) for _ in range(2400))
    assert len(orders) == 24
    assert all(60 < count < 140 for count in orders.values())


def test_one_selector_that_covers_most_rows_loads_no_shard_more(graph, monkeypatch):
    """`staff` is true of 97% of the nodes, and of both ends of most edges."""
    sizes, total = [], Held.total

    def watched(self, work, *merge):
        if hasattr(self.shards[0], "members"):
            sizes.append([len(part.members((0,))) for part in self.shards])
        return total(self, work, *merge)

    for name, options in [("comodo", {}), ("subgroups", {"target": "weight", "rows": "edges"})]:
        options |= {"attributes": ["staff", "office", "role"], "keep_redundant": True}
        assert check(name, graph, 8, **options).table["description"].str.contains("staff = true").any()
        with monkeypatch.context() as patch:
            patch.setattr(Held, "total", watched)
            getattr(pm, name)(in_shards(graph, 8), **options)
    assert min(map(sum, sizes)) > 2200
    assert all(max(each) < 1.3 * sum(each) / 8 for each in sizes)


def test_the_driver_gets_less_than_a_byte_an_edge_though_no_two_edges_are_alike(monkeypatch):
    from pyspark.cloudpickle import dumps

    edges, random = 300_000, np.random.default_rng(0)
    columns = {name: random.random(edges) for name in ("weight", "length")}
    ends = dict(zip(("source", "target"), random.integers(800, size=(2, edges)), strict=True))
    rows = pl.DataFrame(ends | columns).with_columns(code=pl.format("c{}", pl.int_range(edges) // 2))
    graph = in_shards(
        pm.load(":memory:", edges=rows, nodes=pl.DataFrame({"node": range(800), "age": random.random(800)}))
    )
    answers, total = [], Held.total

    def watched(self, work, *merge):
        answer = total(self, work, *merge)
        answers.append(len(dumps(answer)))
        return answer

    monkeypatch.setattr(Held, "total", watched)
    monkeypatch.setattr(InShards, "select", None)
    pm.comodo(graph)
    pm.subgroups(graph, target="weight", rows="edges", max_length=2)
    pm.exceptional_models(graph, model="slope", targets=["length", "weight"], rows="edges", max_length=1)
    assert len(answers) > 30
    assert max(answers) < edges


def test_a_paged_column_answers_as_the_sorted_one():
    random = np.random.default_rng(0)
    values = np.r_[random.normal(size=5000), np.zeros(3000), random.integers(5, size=900)]
    shards = Held(np.array_split(random.permutation(values), 5))
    [column] = value_counts.value_counts(shards, lambda own: [value_counts.counted(pl.Series(own))])
    values.sort()
    assert (len(column), column.n_unique()) == (len(values), len(np.unique(values)))
    for position in [0, *random.integers(len(values), size=30), len(values) - 1]:
        assert column[position] == values[position]
        for side in ("left", "right"):
            assert column.search_sorted(values[position], side) == np.searchsorted(values, values[position], side)
