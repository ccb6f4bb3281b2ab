"""Threads that share one Graph get what each would get alone."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info

import plexmine as pm
from tests.contract.networks import firm
from tests.contract.running import ANALYSES, run, same

pytestmark = pytest.mark.stress


@pytest.fixture
def file(tmp_path):
    edges, nodes = firm()
    pm.load(tmp_path / "firm.duckdb", edges=edges, nodes=nodes, directed=["advice"])
    return tmp_path / "firm.duckdb"


def test_every_analysis_gives_its_own_answer_among_others(file):
    alone = {name: run(name, pm.open(file)) for name in ANALYSES}
    limits = [library["num_threads"] for library in threadpool_info()]
    graph, names = pm.open(file), random.Random(0).sample(ANALYSES, len(ANALYSES))
    with ThreadPoolExecutor(6) as pool:
        together = dict(zip(names, pool.map(lambda name: run(name, graph), names), strict=True))
    assert [name for name in names if not same(together[name], alone[name])] == []
    assert [name for name in names if together[name].notes != alone[name].notes] == []
    assert [library["num_threads"] for library in threadpool_info()] == limits


def test_threads_save_and_query_at_once(file):
    graph = pm.open(file)

    def save_and_read(place):
        result = pm.pagerank(graph, damping=place / 20).save(f"ranks_{place}")
        return graph.sql(f"FROM results.ranks_{place}").equals(result.table)

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(save_and_read, range(1, 19)))
    assert graph.runs().height == 18
