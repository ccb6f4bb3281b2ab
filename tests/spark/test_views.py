"""A view on Spark holds what it holds in a file."""

import pytest

import plexmine as pm
from plexmine import PlexmineError
from plexmine.quoting import identifier, literal
from tests.spark.comparing import assert_same
from tests.spark.networks import ODD, ODD_COLUMN, ODD_LAYER
from tests.support.graphs import graph_of

TRANSLATED = [
    f"node IN ({', '.join(map(literal, ODD))})",
    f"{identifier(ODD_COLUMN)} = {literal(ODD[2])} OR list_contains(tags, {literal(ODD[0])})",
    "NOT (age BETWEEN 30 AND 50.5) AND active IS NOT TRUE OR joined >= '2018-06-01' -- a comment",
    "node IN (SELECT source FROM edges WHERE layer = 'calls' GROUP BY source HAVING count(*) > 3)",
    "(team IN (SELECT team FROM nodes WHERE team = 'red')) IS NULL",
    "(team IN (SELECT team FROM nodes WHERE team = 'red' OR team IS NULL)) IS NULL",
    "team NOT IN (SELECT team FROM nodes WHERE age > 100) AND age > 50",
]
# sqlglot would give each of these another meaning, or none.
IN_DUCKDB = [
    "'re' IN team",
    "CAST(score AS INTEGER) = 1 OR tags[1] = 'y' OR len(tags) = 3 OR hash(node) % 10 = 0",
    r"node LIKE 'a\b' OR 1 / (age - age) < 0 OR CAST(budget AS VARCHAR) = '10000000.0' OR regexp_matches(node, '\$')",
]


@pytest.mark.parametrize("condition", TRANSLATED + IN_DUCKDB)
def test_a_filter_means_what_it_means_in_duckdb(both, condition):
    local, distributed = (graph.view(node_filter=condition) for graph in both("generated"))
    assert 0 < local.node_count < local.contents.node_count
    assert_same(distributed.nodes(), local.nodes())
    plan = distributed.to_spark("nodes")._jdf.queryExecution().executedPlan().toJSON()
    assert ("EvalPython" in plan) == (condition in IN_DUCKDB)


@pytest.mark.parametrize(
    "view",
    [
        {"layers": ["calls", ODD_LAYER], "weights": "count", "edge_filter": "length(source) < size OR topic = 'a\\b'"},
        {"slices": "month", "since": "2018-02-18", "until": "2018-11-04 01:30", "node_filter": "age > 25"},
        {"around": [ODD[-2]], "hops": 1, "layers": ["meets"], "weights": "none"},
    ],
)
def test_options_combine(both, view):
    local, distributed = (graph.view(**view) for graph in both("generated"))
    expected = pm.aggregate_layers(local)
    assert len(expected) > 1
    assert_same(found := pm.aggregate_layers(distributed), expected)
    assert found.notes == expected.notes


def test_days_begin_where_they_do_in_the_time_zone(both):
    """Among them one with no midnight, and one after an hour that came twice."""
    local, distributed = (pm.densification(graph, every="day", cumulative=False) for graph in both("generated"))
    assert_same(distributed, local)


def test_a_labelled_result_and_the_graph_can_be_shown(on_spark):
    graph = on_spark(graph_of([("a", "b")], {"node": ["a", "b"], "name": ["Ada", "Bo"]}, node_label="name"))
    assert "Ada" in repr(pm.degree(graph.view(edge_filter="len('ab') = 2")))
    assert "2 nodes" in repr(graph)
    assert "<table" in graph._repr_html_()


def test_a_name_beyond_ascii_needs_no_quotes(on_spark):
    graph = on_spark(graph_of([("a", "b")], {"node": ["a", "b"], "größe": [1, 2]}))
    assert graph.view(node_filter="größe > 1").node_ids.to_list() == ["b"]


def test_the_whole_of_a_view_is_on_spark_too(both):
    local, distributed = both("generated")
    assert_same(distributed.view(node_filter="age > 30").whole().nodes(), local.nodes())


def test_a_subquery_that_may_mean_something_else_is_refused(both):
    with pytest.raises(PlexmineError, match="only with plain comparisons"):
        both("generated")[1].view(node_filter="node IN (SELECT source FROM edges WHERE size / 2 = 1)")


def test_an_error_of_a_query_arrives_in_its_own_words(on_spark):
    graph = on_spark(graph_of([("a", "b", -1.0), ("b", "c", 1.0)]))
    with pytest.raises(PlexmineError, match=r"^Transitions cannot have negative weights"):
        graph.query("patterns/transition_matrix")
