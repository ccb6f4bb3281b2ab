import math
from itertools import combinations

import networkx as nx
import numpy as np
import polars as pl
import pytest
from scipy import stats

import plexmine as pm
from plexmine.patterns.subgroup.ranks import log_chance_of
from tests.patterns.subgroup.brute_force import table_graph


def false_alarms(search, runs=100):
    """In how many searches of noise any row looks significant."""
    alarms = 0
    for seed in range(runs):
        found = search(np.random.default_rng(seed))
        alarms += (found.table["p_value"] < 0.05).any()
        assert (found.summary["significant"] == 0) == any("None of these" in note for note in found.notes)
    return alarms


@pytest.fixture(scope="module")
def pagerank():
    return np.array(list(nx.pagerank(nx.scale_free_graph(300, seed=1)).values()))


@pytest.mark.parametrize("max_length", [1, 3])
@pytest.mark.parametrize("kind", ["binary", "pagerank"])
def test_a_shuffled_target_rarely_looks_significant(kind, max_length, demo, pagerank):
    values, people = np.arange(300) < 45 if kind == "binary" else pagerank, demo.nodes().select("node")

    def search(random):
        return pm.subgroups(demo, target=people.with_columns(y=random.permutation(values)), max_length=max_length)

    assert false_alarms(search) <= 10


@pytest.mark.parametrize("model", ["variance", "correlation", "slope"])
def test_shuffled_heavy_tails_rarely_make_a_model_look_significant(model, demo):
    people = demo.nodes().select("node")

    def search(random):
        x = random.pareto(1.5, 300)
        targets = [people.with_columns(x=x), people.with_columns(y=x * random.lognormal(size=300))]
        return pm.exceptional_models(demo, model=model, targets=targets[: 1 if model == "variance" else 2])

    assert false_alarms(search, 30) <= 3


@pytest.mark.parametrize(("permutations", "runs"), [(0, 30), (39, 10)])
def test_edges_of_a_few_lively_nodes_are_not_taken_for_a_pattern(demo, permutations, runs):
    """Each node has a level of its own that all its edges share, and no attribute explains it."""
    pairs = demo.edges().select("source", "target").unique().sort(pl.all())
    source, target = (column.str.slice(1).cast(pl.Int64).to_numpy() for column in pairs)

    def search(random):
        level = random.normal(size=301)
        values = pairs.with_columns(y=level[source] + level[target] + random.normal(size=len(source)))
        return pm.subgroups(
            demo, target=values, rows="edges", max_length=1, ignore=["interests"], permutations=permutations
        )

    assert false_alarms(search, runs) <= runs // 10


@pytest.mark.parametrize("kind", ["binary", "pagerank"])
def test_a_planted_subgroup_is_significant_by_formula_and_by_shuffling(kind, demo, pagerank):
    people, random = demo.nodes(), np.random.default_rng(0)
    planted = ((people["department"] == "Sales") & (people["office"] == "Berlin")).to_numpy()
    values = (
        random.random(300) < 0.1 + 0.7 * planted if kind == "binary" else random.permutation(pagerank) + planted / 8
    )
    target = people.select("node", y=values)
    best = pm.subgroups(demo, target=target).table.row(0, named=True)
    assert best["description"] == "department = Sales AND office = Berlin"
    assert best["p_value"] < 1e-6
    assert pm.subgroups(demo, target=target, k=1, permutations=49).table["p_value"][0] == 1 / 50


def test_a_binary_p_value_is_fishers_times_the_number_of_descriptions(demo):
    found = pm.subgroups(demo, target="role", value="lead", attributes=["age", "office"], k=3)
    leads = (demo.nodes()["role"] == "lead").sum()
    for size, mean, p_value in found.table.select("size", "mean", "p_value").rows():
        expected = stats.hypergeom.sf(round(size * mean) - 1, 300, leads, size)
        assert p_value == pytest.approx((14 + 3 + 14 * 3) * expected, rel=1e-9, abs=0)


@pytest.mark.parametrize(("rows", "size", "shift"), [(40, 8, 1), (120, 10, 2), (120, 30, 0.5), (60, 25, 2)])
def test_the_rank_test_follows_the_exact_one_into_the_far_tail(rows, size, shift):
    values = np.random.default_rng(0).normal(size=rows) + shift * (np.arange(rows) < size)
    exact = stats.mannwhitneyu(values[:size], values[size:], alternative="greater", method="exact").pvalue
    assert math.exp(log_chance_of(values, np.arange(size), two_sided=False)) == pytest.approx(exact, rel=0.1, abs=0)


def test_the_rank_test_with_ties_is_near_an_enumeration():
    values = np.array([0.0] * 14 + [1] * 4 + [2, 2, 3, 9])
    ranks, members = stats.rankdata(values), np.array([0, 14, 18, 19, 21])
    exact = np.mean([sum(each) >= ranks[members].sum() for each in combinations(ranks, 5)])
    assert 0.6 < math.exp(log_chance_of(values, members, two_sided=False)) / exact < 1.6


def test_shuffling_approaches_the_exact_family_wise_value():
    kind, hits = np.array(list("aaabbbcccc")), np.array([1, 1, 1, 0, 0, 0, 1, 0, 0, 0])
    found = pm.subgroups(table_graph(pl.DataFrame({"kind": kind, "y": hits})), target="y", min_size=1, permutations=999)

    def best(chosen):
        drawn = np.isin(np.arange(10), chosen)
        return max(math.sqrt((kind == each).sum()) * (drawn[kind == each].mean() - 0.4) for each in "abc")

    exact = np.mean([best(each) >= found.table["quality"][0] - 1e-9 for each in combinations(range(10), 4)])
    assert found.table["p_value"][0] == pytest.approx(exact, abs=0.025)


def test_one_odd_hub_is_not_taken_for_a_pattern_but_a_kind_of_sender_is():
    random = np.random.default_rng(0)
    source = np.r_[np.zeros(200, int), random.integers(1, 100, 1000)]
    pairs = pl.DataFrame({"source": source, "target": 100 + np.arange(1200) % 400}).unique().sort(pl.all())
    graph = pm.load(
        ":memory:", nodes=pl.DataFrame({"node": range(100), "kind": np.arange(100) % 5}), edges=pairs, directed=True
    )

    def best(is_odd):
        flagged = random.random(pairs.height) < 0.05 + 0.6 * is_odd.to_numpy()
        return pm.subgroups(graph, target=pairs.with_columns(y=flagged), rows="edges").table.row(0, named=True)

    hub, kind = best(pairs["source"] == 0), best(pairs["source"] % 5 == 0)
    assert hub["description"] == kind["description"] == "source: kind = 0"
    assert hub["p_value"] > 0.05
    assert kind["p_value"] < 1e-6


def test_the_steps_of_a_trail_do_not_count_as_independent():
    random, trail = np.random.default_rng(0), np.arange(1800) // 12
    edges = pl.DataFrame({end: random.integers(0, 200, 1800) for end in ("source", "target")} | {"trail": trail})
    noise = {f"y{index}": random.normal(size=150)[trail] for index in range(10)}
    edges = edges.with_columns(device=pl.Series(random.choice(list("abcd"), 150)[trail]), **noise)
    graph = pm.load(":memory:", edges=edges, directed=True)
    found = [pm.subgroups(graph, target=name, rows="edges", ignore=list(noise)) for name in noise]
    assert all(each.table["description"].str.contains("^device = .$").all() for each in found)
    assert sum(each.summary["significant"] > 0 for each in found) <= 2


def test_a_frame_is_not_explained_by_the_attribute_that_it_was_taken_from(demo):
    by_frame = pm.subgroups(demo, target=demo.nodes().select("node", "age"))
    assert by_frame.table.equals(pm.subgroups(demo, target="age").table)


def test_a_target_whose_squares_vanish_is_refused(demo):
    with pytest.raises(pm.PlexmineError, match="Scale them up"):
        pm.subgroups(demo, target=demo.nodes().select("node", y=pl.col("age") * 1e-300))
