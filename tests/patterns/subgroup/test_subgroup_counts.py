import numpy as np
import polars as pl
import pytest
from scipy import stats

import plexmine as pm
from tests.patterns.subgroup.brute_force import random_attributes, selectors_of, table_graph


@pytest.mark.parametrize("scale", [1e-30, 1, 1e100])
def test_equals_numpy_for_each_selector(scale):
    random = np.random.default_rng(0)
    attributes, values = random_attributes(random, 300), (random.pareto(1, 300) - 2) * scale
    graph = table_graph(attributes.with_columns(y=pl.Series(values).scatter([0, 1], None)))
    selectors, values = selectors_of(attributes[2:]), values[2:]
    found = pm.subgroup_counts(graph, target="y")
    assert found.table["description"].to_list() == sorted(selectors)
    assert found.summary["left_out"] == 2
    for description, size, mean, std, least, most, quality in found.table.rows():
        own = values[selectors[description][1]]
        assert (size, least, most) == (len(own), own.min(), own.max())
        expected = [own.mean(), own.std(ddof=1) if size > 1 else None, size**0.5 * (own.mean() - values.mean())]
        assert [mean, std, quality] == pytest.approx(expected, rel=1e-8, abs=1e-12 * scale)


def test_agrees_with_the_search(demo):
    found = pm.subgroups(demo, target="degree", max_length=1, k=100).table
    counted = found.select("description").join(pm.subgroup_counts(demo, target="degree").table, "description")
    columns = ["size", "mean", "quality"]
    np.testing.assert_allclose(counted.sort("description")[columns], found.sort("description")[columns])


def test_a_condition_is_tested_against_all_other_nodes(demo):
    people, condition = demo.nodes(), "office = 'Berlin' AND age >= 45 -- it's {mine}"
    holds = (people["office"] == "Berlin") & (people["age"] >= 45)
    found = pm.subgroup_counts(demo, target="role", value="lead", condition=condition)
    assert dict(found.table.select("description", "size").rows()) == {
        condition: holds.sum(),
        f"NOT ({condition})": 300 - holds.sum(),
    }
    leads = people["role"] == "lead"
    fisher = stats.hypergeom.sf((leads & holds).sum() - 1, 300, leads.sum(), holds.sum())
    assert found.summary["p_value"] == pytest.approx(2 * fisher, rel=1e-9, abs=0)

    by_age = pm.subgroup_counts(demo, target="age", condition="remote")
    ranks = stats.mannwhitneyu(people.filter("remote")["age"], people.filter(~pl.col("remote"))["age"])
    assert by_age.summary["p_value"] == pytest.approx(ranks.pvalue, rel=0.02)


def test_a_condition_that_no_node_meets_is_named(demo):
    found = pm.subgroup_counts(demo, target="age", condition="age > 200")
    assert found.table["size"].to_list() == [300]
    assert "No node with a target meets the condition." in found.notes
