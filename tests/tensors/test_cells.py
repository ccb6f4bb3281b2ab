from collections import Counter
from datetime import datetime

import numpy as np
import polars as pl
import pytest

import plexmine as pm
from plexmine.tensors.sparse import distinct_members, rising_order


def load(nodes=None, **columns):
    options = {
        name: columns.pop(name)
        for name in ("directed", "time_zone", "source_kind", "target_kind", "node_label")
        if name in columns
    }
    return pm.load(":memory:", edges=pl.DataFrame(columns), nodes=nodes, **options)


def cells(graph, **options):
    return {row[:-1]: row[-1] for row in pm.tensor_cells(graph, **options).table.rows()}


@pytest.mark.parametrize("directed", [True, False])
def test_cells_count_events(directed):
    random = np.random.default_rng(0)
    source, target = random.choice(["007", "7", "a'b", "x"], (2, 300)).tolist()
    layer, port = random.choice(["tcp", "udp"], 300).tolist(), random.choice([22, 80, 443], 300).tolist()
    time = [datetime(2020, month, 9, 5) for month in random.choice([1, 2, 6], 300)]
    graph = load(source=source, target=target, layer=layer, port=port, time=time, directed=directed)
    events = list(zip(source, target, layer, port, (each.replace(day=1, hour=0) for each in time), strict=True))
    events += [(b, a, *rest) for a, b, *rest in events if a != b and not directed]
    options = {"modes": ["source", "target", "layer", "port"], "every": "month"}
    assert cells(graph, **options) == Counter(events)
    assert cells(graph.view(weights="none"), **options) == dict.fromkeys(events, 1)
    assert cells(graph, **options, log_scale=True) == pytest.approx(
        {a: np.log1p(b) for a, b in Counter(events).items()}
    )
    assert pm.tensor_cells(graph, **options).summary["shape"] == [4, 4, 2, 3, 6]
    assert cells(graph, modes=["layer", "port"]) == Counter(zip(layer, port, strict=True))
    assert cells(graph.view(node_filter="node <> '007'")) == Counter(e[:2] for e in events if "007" not in e)


def test_weights_add_up_unless_they_are_counted_or_a_mode():
    graph = load(source=["a", "a", "b", "b"], target=["b", "b", "c", "c"], weight=[2.0, 0.5, 1, -1], directed=True)
    assert cells(graph) == {("a", "b"): 2.5}
    assert cells(graph.view(weights="count")) == {("a", "b"): 2, ("b", "c"): 2}
    assert cells(graph, modes=["source", "weight"]) == {("a", 2): 1, ("a", 0.5): 1, ("b", 1): 1, ("b", -1): 1}


def test_a_kept_tensor_repeats_its_notes_and_follows_the_data(tmp_path):
    edges = pl.DataFrame({"source": ["a"], "target": ["b"]})
    graph = pm.load(tmp_path / "kept.duckdb", edges=edges)
    first, second = pm.tensor_cells(graph), pm.tensor_cells(graph)
    assert first.notes == second.notes == ("An undirected edge counts once each way.",)
    pm.load(tmp_path / "kept.duckdb", edges=edges, if_exists="append")
    assert cells(graph) == {("a", "b"): 2, ("b", "a"): 2}


def test_time_is_the_last_mode_and_brings_no_labels():
    graph = load(source=["a", "b"], target=["b", "c"], time=[datetime(2020, 1, 1), datetime(2020, 1, 2)])
    assert pm.tucker(graph, every="day").table.columns == ["mode", "member", "component", "weight"]
    with pytest.raises(pm.PlexmineError, match="Write modes as source,target,time"):
        pm.tucker(graph, modes=["time", "source", "target"], ranks=[1, 2, 2])


def test_two_kinds_of_node_keep_their_sides():
    assert cells(load(source=[1], target=[1], source_kind="user", target_kind="film")) == {("user:1", "film:1"): 1}
    nodes = pl.DataFrame({"node": ["a", "b"], "kind": ["cat", "dog"]})
    assert cells(load(nodes, source=["a"], target=["b"])) == {("a", "b"): 1, ("b", "a"): 1}


def test_tags_and_attributes_of_the_ends_are_modes():
    nodes = pl.DataFrame({"node": ["a", "b", "c"], "tags": [["x", "y"], ["y", "z"], []], "value": [1, None, 3]})
    graph = load(nodes, source=["a", "a"], target=["b", "c"], **{'a"; b': ["p", "q"]}, directed=True)
    assert cells(graph, modes=["source.tags", "target.tags"]) == {(a, b): 1 for a in "xy" for b in "yz"}
    found = pm.tensor_cells(graph, modes=['a"; b', "target.value"])
    assert found.table.rows() == [("q", 3, 1)]
    assert "Edges without a value of target.value were left out." in found.notes


def test_a_mode_may_have_the_name_of_a_column_of_the_result():
    graph = load(source=["a", "b"], target=["b", "c"], concept=["p", "q"], directed=True)
    table = pm.multiway_lsi(graph, modes=["source", "concept"], k=2).table
    assert sorted(table.select("source", "concept_").rows()) == [(["a"], ["p"]), (["b"], ["q"])]


def test_an_event_is_in_every_window_of_its_life():
    days = [datetime(2020, 1, day) for day in range(1, 7)]
    graph = load(source=["a", "b"], target=["b", "c"], time=[days[0], days[4]], end_time=[days[3], None], directed=True)
    alive = [("a", days[0]), ("a", days[1]), ("a", days[2]), ("b", days[4])]
    assert list(cells(graph, modes=["source"], every="day")) == alive
    assert list(cells(graph.view(since=days[1], until=days[2]), modes=["source"], every="day")) == alive[1:2]


def test_days_begin_in_the_zone_of_the_file():
    graph = load(source=["a"], target=["b"], time=["2020-01-02 00:30"], directed=True, time_zone="Europe/Berlin")
    assert list(cells(graph, every="day")) == [("a", "b", datetime(2020, 1, 1, 23))]


@pytest.mark.parametrize(("step", "every"), [("20s", "minute"), ("90m", "hour"), ("2d", "day"), ("1y", "year")])
def test_the_window_suits_the_data_unless_it_is_given(step, every):
    time = pl.select(
        pl.lit(datetime(2000, 1, 1)).dt.offset_by(pl.Series([f"{int(step[:-1]) * n}{step[-1]}" for n in range(40)]))
    )
    graph = load(source=["a"] * 40, target=["b"] * 40, time=time.to_series())
    assert pm.tensor_cells(graph, modes=["source", "time"]).summary["every"] == every


@pytest.mark.parametrize(
    ("weight", "options", "message"),
    [
        (1, {"modes": ["source", "targte"]}, "Did you mean 'target'"),
        (1, {"modes": ["source"]}, "two or more different"),
        (1, {"modes": ["source", "source"]}, "two or more different"),
        (1, {"every": "day"}, "need edges with times"),
        (0, {}, "Every cell of the tensor is 0"),
        (1e200, {}, "Scale the weights"),
        (1e-200, {}, "Scale the weights"),
    ],
)
def test_refusals_name_the_cause(weight, options, message):
    with pytest.raises(pm.PlexmineError, match=message):
        pm.tensor_cells(load(source=["a"], target=["b"], weight=[float(weight)]), **options)


@pytest.mark.parametrize("largest", [1, 2**20, 2**63 - 1])
def test_orders_and_members_equal_numpys(largest):
    random = np.random.default_rng(0)
    keys = random.choice(random.integers(largest, size=3000), 100_000)
    assert np.array_equal(rising_order(keys), np.argsort(keys, kind="stable"))
    for ours, theirs in zip(distinct_members(keys), np.unique(keys, return_inverse=True), strict=True):
        assert np.array_equal(ours, theirs)
