from itertools import combinations

import numpy as np
import polars as pl
import pytest

import plexmine as pm
from tests.patterns.subgroup.brute_force import (
    assert_is_top,
    covers_of,
    descriptions,
    mean_quality,
    random_attributes,
    ranked,
    selectors_of,
    table_graph,
)


def random_table(seed, rows=None):
    """Targets are binary, heavy-tailed, tied or tiny in turn, and some are missing."""
    random = np.random.default_rng(seed)
    rows = rows or random.choice([12, 64, 130, 900])
    attributes = random_attributes(random, rows)
    raised = (attributes["shape"] != "flat").to_numpy()
    values = [
        random.random(rows) < 0.2 + 0.3 * raised,
        random.pareto(1.2, rows) + raised,
        random.random(rows) < 0.6,
        random.integers(0, 4, rows) + raised,
        random.lognormal(size=rows) * 1e-12,
    ][seed % 5].astype(float)
    has_target = random.random(rows) < 0.9
    graph = table_graph(attributes.with_columns(y=pl.Series(np.where(has_target, values, np.nan)).fill_nan(None)))
    return graph, selectors_of(attributes.filter(has_target)), values[has_target]


@pytest.mark.parametrize("seed", range(10))
def test_equals_brute_force(seed):
    graph, selectors, values = random_table(seed)
    random = np.random.default_rng(seed)
    limits = {"min_size": int(random.choice([1, 2, 5])), "max_length": int(random.choice([1, 2, 3, 4, 50]))}
    covers, k = covers_of(selectors, **limits), int(random.choice([1, 4, 10, 1000]))
    kinds = [{"a": a} for a in (0, 0.5, 0.8, 1)] + [{"quality": "adjusted_residual"}, {"quality": "lift"}]
    kinds += [{"quality": "chi_square"}, {"quality": "gain"}] * (set(values) == {0, 1})
    for kind in kinds:
        kind |= {"direction": str(random.choice(["auto", "high", "low", "both"]))}
        for redundancy in ({}, {"keep_redundant": True}, {"min_improvement": 0.0371 * values.std()}):
            ranking = ranked(covers, lambda rows, kind=kind: mean_quality(values, rows, **kind), **redundancy)
            found = pm.subgroups(graph, target="y", k=k, **limits, **kind, **redundancy)
            assert_is_top(found, covers, ranking, k)
            means = [values[covers[names]].mean() for names in descriptions(found)]
            np.testing.assert_allclose(found.table["mean"], means)
        unpruned = pm.subgroups(graph, target="y", k=k, pruning=False, **limits, **kind, **redundancy)
        assert unpruned.table.equals(found.table)


@pytest.mark.parametrize("seed", [0, 1])
def test_equals_brute_force_on_many_rows_with_rare_values(seed):
    """Past one block of words, a count can be given up early; and rare values pair up in frames of their own."""
    random, rows = np.random.default_rng(seed), 100_000
    common = pl.DataFrame({name: random.choice(["x", "y", "z"], rows) for name in "ab"})
    rare = np.minimum(random.integers(0, 100, rows), 2)
    attributes = common.with_columns(
        c=pl.Series(rare).cast(pl.String), d=pl.Series(np.where(random.random(rows) < 0.6, rare, 2)).cast(pl.String)
    )
    effect = (rare == 0) + 0.1 * (common["a"] == "x").to_numpy()
    values = effect + random.normal(size=rows) if seed else (random.random(rows) < 0.1 + effect / 3).astype(float)
    graph, covers = table_graph(attributes.with_columns(y=values)), covers_of(selectors_of(attributes), 5, 3)
    for redundancy in ({}, {"keep_redundant": True}):
        ranking = ranked(covers, lambda rows: mean_quality(values, rows), **redundancy)
        assert_is_top(pm.subgroups(graph, target="y", k=20, **redundancy), covers, ranking, 20)


def test_a_large_table_is_read_like_a_small_one(monkeypatch):
    random = np.random.default_rng(0)
    odd = pl.DataFrame({"it's": random.choice(["", 'a"b', "it's", "é"], 200), "y": random.normal(size=200)})
    frame = random_attributes(random, 200).hstack(odd).with_columns(none=pl.lit(None, pl.String))
    graph = table_graph(frame.with_columns(name=pl.int_range(200).mod(50).cast(pl.String)))
    for view in (graph, graph.view(node_filter="node < '0000040'")):
        small = pm.subgroups(view, target="y", k=100, negations=True, ignore=[])
        with monkeypatch.context() as patch:
            patch.setattr("plexmine.core.enums._MANY_ROWS", 0)
            large = pm.subgroups(view, target="y", k=100, negations=True)
        assert (large.table.rows(), large.notes) == (small.table.rows(), small.notes)


def test_a_second_search_says_the_same_and_sees_new_data(tmp_path):
    frame = pl.DataFrame({"node": list("abcd"), "name": list("wxyz"), "kind": list("aabb"), "y": [2, 2, 0, 0]})
    graph = pm.load(tmp_path / "t.duckdb", nodes=frame)
    first, second = (pm.subgroups(graph, target="y", min_size=1) for _ in range(2))
    assert first.notes == second.notes
    assert "look like ids: name" in second.notes[0]
    pm.load(tmp_path / "t.duckdb", nodes=frame.with_columns(y=-pl.col("y")), if_exists="replace")
    assert pm.subgroups(graph, target="y", min_size=1).table["description"].to_list() == ["kind = b"]


def test_estimates_save_most_steps(demo):
    pruned, full = (pm.subgroups(demo, target="degree", max_length=5, a=1, pruning=each) for each in (True, False))
    assert pruned.table.equals(full.table)
    assert pruned.summary["steps"] < full.summary["steps"] / 3


@pytest.mark.parametrize("seed", range(3))
def test_negations_and_disjunctions_equal_brute_force(seed):
    random = np.random.default_rng(seed)
    attributes, values = random_attributes(random, 200, tags=2), random.normal(size=200)
    attributes = attributes.with_columns(colour=random.choice(list("abcde"), 200))
    selectors = selectors_of(attributes)
    for name, (family, rows) in list(selectors.items()):
        if family == "colour":
            selectors[name.replace("=", "!=")] = family, ~rows
        elif family != "shape" and rows.mean() >= 0.05:
            selectors[f"NOT {name}"] = f"NOT {name}", ~rows
    for pair in combinations("abcde", 2):
        selectors[f"colour in ({', '.join(pair)})"] = "colour", attributes["colour"].is_in(pair).to_numpy()
    covers = covers_of({name: each for name, each in selectors.items() if each[0] != "shape"}, 5, 3)
    graph = table_graph(attributes.drop("shape").with_columns(y=values))
    found = pm.subgroups(graph, target="y", k=10_000, negations=True, disjunctions=True)
    assert_is_top(found, covers, ranked(covers, lambda rows: mean_quality(values, rows)), 10_000)


@pytest.mark.parametrize("rows", ["nodes", "edges", "arcs"])
def test_predicates_select_the_rows_that_were_counted(rows, demo):
    random = np.random.default_rng(0)
    people = demo.nodes().with_columns(
        pl.when(pl.Series(random.random(300) < 0.9)).then(pl.col("age", "office")), y=random.normal(size=300)
    )
    ties = demo.edges().sample(500, seed=0).with_columns(weight=None, y=random.normal(size=500)).drop("weight")
    graph = pm.load(":memory:", edges=ties, nodes=people, directed=rows == "arcs")
    relation = "nodes" if rows == "nodes" else "edges"
    found = pm.subgroups(
        graph, target="y", rows=relation, k=1000, max_length=1, direction="both", negations=True, disjunctions=True
    )
    longer = pm.subgroups(graph, target="y", rows=relation, negations=True, disjunctions=True, max_length=2)
    table = pl.concat([found.table.sample(50, seed=0), longer.table])
    query = " UNION ALL ".join(
        f"SELECT {index} AS i, count(*) AS size, avg(y) AS mean FROM {relation} WHERE {predicate}"
        for index, predicate in enumerate(table["predicate"])
    )
    counted = graph.sql(query).sort("i")
    assert counted["size"].to_list() == table["size"].to_list()
    np.testing.assert_allclose(counted["mean"], table["mean"])


@pytest.mark.parametrize("seed", range(5))
def test_beam_search_follows_its_definition(seed):
    graph, selectors, values = random_table(seed, rows=300)
    exhaustive, wide = (
        pm.subgroups(graph, target="y", method=method, beam_width=10_000) for method in ("exhaustive", "beam")
    )
    assert wide.table.equals(exhaustive.table)
    if len(set(values)) < 100:
        return
    # Without ties, the narrow beam's path is fixed but for twins, which have the same qualities.
    covers = covers_of(selectors, 5, 3)
    quality = {names: mean_quality(values, rows, direction="both") or -1 for names, rows in covers.items()}
    path = [frozenset()]
    for length in (1, 2, 3):
        path.append(max((each for each in covers if len(each) == length and each > path[-1]), key=quality.get))
    narrow = pm.subgroups(graph, target="y", method="beam", beam_width=1, direction="both", keep_redundant=True, k=1)
    assert narrow.table["quality"][0] == pytest.approx(max(map(quality.get, path[1:])), rel=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_relevancy_passes_over_dominated_subgroups(seed):
    graph, selectors, values = random_table(seed, rows=60)
    options = {"target": "y", "keep_redundant": True, "min_size": 2}
    covers, positive, chosen = covers_of(selectors, 2, 3), values > values.mean(), []
    for names in descriptions(pm.subgroups(graph, k=10_000, **options)):
        rows = covers[names]
        others = (covers[each] for each in chosen)
        if not any((other >= rows)[positive].all() and (other <= rows)[~positive].all() for other in others):
            chosen.append(names)
    assert descriptions(pm.subgroups(graph, k=6, relevant_only=True, **options)) == chosen[:6]


@pytest.mark.parametrize("seed", range(4))
def test_weighted_covering_chooses_by_weighted_quality(seed):
    graph, selectors, values = random_table(seed, rows=300)
    covers, covered = covers_of(selectors, 5, 3), np.zeros(len(values))
    candidates = descriptions(pm.subgroups(graph, target="y", k=80))
    found = descriptions(pm.subgroups(graph, target="y", k=4, weighted_covering=True))
    assert len(found) >= 2
    for names in found:
        weights = 1 / (1 + covered)
        excess = weights * (values - np.average(values, weights=weights))
        quality = {each: excess[covers[each]].sum() / np.sqrt(weights[covers[each]].sum()) for each in candidates}
        assert quality[names] == pytest.approx(max(quality.values()), rel=1e-9, abs=0)
        candidates.remove(names)
        covered += covers[names] & (values > values.mean())


def test_rows_without_a_target_are_left_out_and_counted():
    frame = pl.DataFrame({"kind": ["a"] * 6 + ["b"] * 6, "y": [None, *[3.0] * 5, float("nan"), *[1.0] * 5]})
    found = pm.subgroups(table_graph(frame), target="y")
    assert found.table.select("description", "size", "mean").rows() == [("kind = a", 5, 3.0)]
    assert (found.summary["rows"], found.summary["left_out"]) == (10, 2)
    assert "2 of 12 nodes have no y, and were left out." in found.notes


def test_a_value_means_the_same_however_it_is_typed(demo):
    graph = pm.load(":memory:", nodes=demo.nodes().with_columns(remote=pl.col("remote").cast(pl.Int64)))
    expected = pm.subgroups(demo, target="remote").table
    for value in (True, 1, "1", "true", 1.0):
        assert all(pm.subgroups(each, target="remote", value=value).table.equals(expected) for each in (demo, graph))
    jazz = pm.subgroups(demo, target="interests", value="jazz").summary["mean"]
    assert jazz == pytest.approx(demo.nodes()["interests"].list.contains("jazz").mean())


def test_an_edge_target_can_come_from_a_table_of_pairs(demo):
    pairs = demo.edges().select(
        source=pl.max_horizontal("source", "target"), target=pl.min_horizontal("source", "target")
    )
    pairs = pairs.unique().sort(pl.all()).with_row_index("load")
    both_ways = pl.concat([pairs, pairs.with_columns(source="target", target="source")])
    loaded = pm.load(":memory:", edges=demo.edges().join(both_ways, ["source", "target"]), nodes=demo.nodes())
    expected = pm.subgroups(loaded, target="load", rows="edges", max_length=2).table
    for table in (pairs, both_ways):
        assert pm.subgroups(demo, target=table, rows="edges", max_length=2).table.equals(expected)


@pytest.mark.parametrize("quality", ["standard", "adjusted_residual", "chi_square", "lift", "gain"])
@pytest.mark.filterwarnings("error")
def test_a_constant_target_has_no_subgroups(quality):
    found = pm.subgroups(table_graph(pl.DataFrame({"kind": list("ab") * 9, "y": 0})), target="y", quality=quality)
    assert found.table.is_empty()
    assert found.notes == ("y is the same in every row.",)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "office"}, "value must say what to look for: one of Berlin"),
        ({"target": "office", "value": "Berlinn"}, "Berlin"),
        ({"target": "age", "quality": "gain"}, "needs a binary target"),
        ({"target": "weight"}, "set rows to edges"),
        ({"target": "age", "rows": "edges"}, "A target of edges is one of their columns"),
        ({"target": "degree", "rows": "edges"}, "A target of edges is one of their columns"),
        ({"target": "remote", "bins": 50, "disjunctions": True, "max_values": 9}, "over 20,000 disjunctions"),
    ],
)
def test_mistakes_are_named(options, message, demo):
    with pytest.raises(pm.PlexmineError, match=message):
        pm.subgroups(demo, **options)
