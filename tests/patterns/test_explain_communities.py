from itertools import combinations

import numpy as np
import polars as pl
import pytest

import plexmine as pm
from plexmine.core.selectors import describe_nodes
from plexmine.patterns.items import items_of


def people(seed, count=300):
    random = np.random.default_rng(seed)
    # Tags from "e" on are rare enough to be kept as lists of rows.
    shares = dict(zip("abcdefgh", [0.5, 0.3, 0.1, 0.05, 0.012, 0.012, 0.01, 0.01], strict=True))
    return pl.DataFrame(
        {
            "node": range(count),
            "office": random.choice(["north", "south", "west", None], count).tolist(),
            "role": random.choice(["clerk", "chief", "it's"], count),
            "age": random.integers(20, 70, count),
            "tags": [[tag for tag, share in shares.items() if random.random() < share] for _ in range(count)],
        },
        schema_overrides={"tags": pl.List(pl.String)},
    )


def cover(*communities):
    rows = [(str(node), index) for index, inside in enumerate(communities) for node in np.flatnonzero(inside)]
    return pl.DataFrame(rows, ["node", "community"], orient="row")


def selected(graph, predicate):
    nodes = graph.sql(f"SELECT node::INT FROM nodes WHERE {predicate}").to_series()
    return np.isin(np.arange(graph.node_count), nodes)


def f1(matched, inside):
    return 2 * (matched & inside).sum(axis=-1) / (matched.sum(axis=-1) + inside.sum())


def all_conjunctions(graph):
    """Their nodes, and their lengths."""
    items = items_of(describe_nodes(graph, None, None, None, 3), 1)
    singles = np.array([selected(graph, each.predicate) for each in items.selectors])
    patterns = [each for length in (1, 2, 3) for each in combinations(range(len(singles)), length)]
    patterns = [list(each) for each in patterns if len(set(items.family[list(each)])) == len(each)]
    return np.array([singles[each].all(axis=0) for each in patterns]), np.array([len(each) for each in patterns])


@pytest.mark.parametrize("seed", range(3))
def test_no_conjunction_does_better_in_any_place_of_a_rule(seed):
    graph, random = pm.load(":memory:", nodes=people(seed)), np.random.default_rng(seed)
    matches, lengths = all_conjunctions(graph)
    frequent, rare = matches[matches.sum(axis=1) > 8], matches[matches.sum(axis=1).clip(1, 5) % 5 > 1]
    communities = [
        random.choice(pool, 1 + index % 3).any(axis=0) ^ (random.random(300) < noise)
        for index in range(4)
        for pool, noise in ((frequent, 0.04), (rare, 0.004))
    ]
    options = {"partition": cover(*communities), "bins": 3, "min_size": 1, "min_improvement": 0.02}

    for community, description, found in (
        pm.explain_communities(graph, max_terms=1, **options).table["community", "description", "f1"].rows()
    ):
        best = (f1(matches, communities[community]) - 0.02 * lengths).max()
        assert found - 0.02 * (1 + description.count(" AND ")) == pytest.approx(best)

    result = pm.explain_communities(graph, **options)
    for community, predicate, precision, recall in result.table["community", "predicate", "precision", "recall"].rows():
        inside, matched = communities[community], selected(graph, predicate)
        assert (precision, recall) == pytest.approx((inside[matched].mean(), matched[inside].mean()))
        rows = result["terms"].filter(community=community)
        terms = np.array([selected(graph, each) for each in rows["predicate"]])
        assert rows["precision"].to_list() == pytest.approx([inside[each].mean() for each in terms])
        own = np.array([1 + each.count(" AND ") for each in rows["description"]])
        score = f1(matched, inside) - 0.02 * own.sum()
        for replaced in range(min(len(terms) + 1, 3)):
            kept = np.arange(len(terms)) != replaced
            others = f1(matches | terms[kept].any(axis=0), inside) - 0.02 * (lengths + own[kept].sum())
            assert others.max() <= score + 1e-8


@pytest.fixture(scope="module")
def firm():
    return pm.load(":memory:", nodes=people(0, 2000))


@pytest.mark.parametrize(
    ("condition", "terms"),
    [
        ("office IN ('north', 'west')", {"office = north", "office = west"}),
        # The office alone is the best single conjunction, and no other adds to it.
        ("office = 'west' AND role <> 'chief'", {"office = west AND role = clerk", "office = west AND role = it's"}),
        ("tags && ['e', 'f']", {"tags has e", "tags has f"}),
        ("tags && ['c'] OR (role = 'chief' AND tags && ['b'])", {"tags has c", "role = chief AND tags has b"}),
    ],
)
def test_planted_rules_come_back(firm, condition, terms):
    inside = selected(firm, condition)
    found = pm.explain_communities(firm, partition=cover(inside))
    assert set(found["terms"]["description"]) == terms
    assert found.table["size", "precision", "recall"].row(0) == (inside.sum(), 1, 1)
    assert found.table["p_value"][0] < 1e-20
    assert not selected(firm, f"false AND {found.table['predicate'][0]}").any()


def test_a_negation_shortens_a_rule(firm):
    found = pm.explain_communities(firm, partition=cover(selected(firm, "NOT tags && ['b']")), negations=True)
    assert found.table["description", "f1"].row(0) == ("NOT tags has b", 1)


def test_an_attribute_does_not_explain_itself_and_lone_nodes_get_no_rule():
    nodes = pl.DataFrame({"node": range(9), "team": list("aaaaabbbc"), "floor": list("xxxxxyyyy")})
    found = pm.explain_communities(pm.load(":memory:", nodes=nodes), partition="team")
    assert found.table["community", "description", "precision"].rows() == [
        ("a", "floor = x", 1),
        ("b", "floor = y", 0.75),
        ("c", None, None),
    ]
    # 1 in 126 draws hits all five; 2 selectors, 3 x 2 shapes of rules, and 2 communities were tried.
    assert found.table["p_value"][0] == pytest.approx(2 * 6 * 2 / 126)
    assert any("1 of 3 communities have no rule" in each for each in found.notes)


def test_a_rule_that_selects_nearly_everyone_is_none():
    # 86% of the members against 79% of the others: beyond chance, but of no use for telling them apart.
    inside = np.arange(20_000) < 2000
    nodes = pl.DataFrame({"node": range(20_000), "cited": np.arange(20_000) % 100 < np.where(inside, 86, 79)})
    found = pm.explain_communities(pm.load(":memory:", nodes=nodes), partition=cover(inside))
    assert found.table["description"].to_list() == [None]


def test_shuffled_partitions_are_seldom_significant():
    graph, alarms = pm.load(":memory:", nodes=people(1, 120)), 0
    notes = []
    for seed in range(100):
        inside = np.random.default_rng(seed).random(120) < (0.1, 0.3)[seed % 2]
        found = pm.explain_communities(graph, partition=cover(inside), max_terms=2, max_length=2)
        alarms += found.summary["significant"] > 0
        notes += found.notes
    assert alarms <= 10
    assert any("None of these rules is significant" in each for each in notes)


def test_permutations_tell_a_rule_from_noise(firm):
    partition = cover(selected(firm, "tags && ['c']"), np.random.default_rng(0).random(2000) < 0.05)
    found = pm.explain_communities(firm, partition=partition, max_length=1, min_improvement=0.001, permutations=19)
    p_values = dict(found.table["community", "p_value"].rows())
    assert p_values[0] == 1 / 20 < p_values[1]


def test_a_community_of_aucs_is_two_research_groups(data):
    graph = pm.load(":memory:", edges=data / "aucs" / "aucs.mpx", split={"group": "/"}, missing=["NA"])
    found = pm.explain_communities(graph)
    largest = found.table.row(0, named=True)
    assert set(largest["description"].split(" OR ")) == {"group has G4", "group has G7"}
    assert min(largest["precision"], largest["recall"]) > 0.9
    assert found.summary["significant"] == found.table.height


def test_a_frame_is_not_explained_by_the_attribute_that_it_came_from(demo):
    found = pm.explain_communities(demo, partition=demo.nodes().select("node", "office"))
    assert found.table.equals(pm.explain_communities(demo, partition="office").table)


def test_shuffling_that_would_take_hours_is_refused(demo):
    with pytest.raises(pm.PlexmineError, match=r"would take one core about .* lower permutations"):
        pm.explain_communities(demo, partition="office", permutations=10**6)
