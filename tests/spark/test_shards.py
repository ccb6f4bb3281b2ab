"""Shards on Spark, and what only shows there."""

import numpy as np
import pytest

import plexmine as pm
from plexmine.core.shards import holding
from plexmine.errors import PlexmineError
from plexmine.patterns.sharded.reading import node_shards
from tests.spark.local_shards import in_shards
from tests.spark.searches import firm


@pytest.fixture(scope="module")
def pair(on_spark):
    graph = firm(300, 1200)
    return graph, on_spark(graph)


def test_many_answers_are_merged_by_tasks_in_the_order_of_the_shards(pair):
    with holding():
        keys = node_shards(pair[1], 19, []).total(lambda rows: sorted(rows["node_key"]))
    assert keys == sorted(range(300), key=lambda key: (key % 19, key))


@pytest.mark.parametrize(("name", "options"), [("comodo", {}), ("subgroups", {"target": "score"})])
def test_shuffles_do_not_depend_on_the_cluster_and_nothing_stays_cached(spark, pair, name, options):
    def cached():
        return set(spark.sparkContext._jsc.getPersistentRDDs())

    options |= {"permutations": 2, "max_length": 1, "attributes": ["role", "office", "joined"], "k": 30}
    before, found = cached(), getattr(pm, name)(pair[1], **options).table
    assert cached() <= before
    expected = getattr(pm, name)(in_shards(pair[0], 2), **options).table
    assert found["p_value"].to_list() == expected["p_value"].to_list()
    assert np.ptp(found["p_value"].to_numpy()) > 0


def test_a_refusal_in_a_task_comes_back_as_it_was_worded(pair):
    def refuse(_):
        raise PlexmineError("Use fewer attributes.")

    with holding(), pytest.raises(PlexmineError, match=r"Use fewer attributes\.$"):
        node_shards(pair[1], 2, []).total(refuse)


def test_a_bad_number_of_shards_is_refused(pair):
    pair[1].spark.conf.set("spark.plexmine.shards", "many")
    try:
        with pytest.raises(PlexmineError, match="whole number"):
            pm.comodo(pair[1])
    finally:
        pair[1].spark.conf.unset("spark.plexmine.shards")
