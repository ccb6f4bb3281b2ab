import duckdb
import polars as pl
import pytest

import plexmine as pm
from plexmine.patterns.edge_rows import describe_edges
from plexmine.patterns.items import items_from
from tests.contract.networks import firm


def network(path, directed):
    edges, nodes = firm()
    gaps = pl.when(pl.int_range(pl.len()) % 7 > 0).then(pl.col("team", "age", "skills"))
    nodes = nodes.with_columns(gaps).drop("score")
    return pm.load(path, edges=edges.with_row_index("number"), nodes=nodes, directed=directed)


def descriptions(graph, attributes=None, ignore=None, **options):
    items = items_from(describe_edges(graph, attributes, ignore, None, 2, **options).columns, 1)
    return {each.description for each in items.selectors}


@pytest.mark.parametrize(("directed", "many_rows"), [(True, 100_000), (False, 100_000), (True, 0)])
def test_each_predicate_selects_its_rows_in_any_client(tmp_path, monkeypatch, directed, many_rows):
    monkeypatch.setattr("plexmine.core.enums._MANY_ROWS", many_rows)
    graph = network(tmp_path / "firm.duckdb", directed)
    edges = describe_edges(graph, None, None, {"heavy": "weight > 2"}, 3, read=["number"])
    items = items_from(edges.columns, 1)
    holds = items.by_row().toarray()
    assert len(items.selectors) > 30
    with duckdb.connect(tmp_path / "firm.duckdb", read_only=True) as bare:
        for pattern in [(item,) for item in range(holds.shape[1])] + [(item, item + 1) for item in range(30)]:
            selected = bare.sql(f"SELECT number FROM edges WHERE {items.describe(pattern)[1]}").fetchall()
            expected = edges.table["number"].filter(holds[:, pattern].all(axis=1))
            assert sorted(number for (number,) in selected) == sorted(expected), items.describe(pattern)


def test_only_directed_edges_tell_their_ends_apart():
    assert {"source: team = red", "target: team = red", "same team"} < descriptions(network(":memory:", True))
    undirected = descriptions(network(":memory:", ["advice"]))
    assert {"either: team = red", "both: skills has go", "different team", "layer = work"} < undirected
    assert not any(each.startswith(("source", "target")) for each in undirected)


def test_attributes_name_all_roles_or_one():
    graph = network(":memory:", True)
    assert descriptions(graph, ["source.remote"]) == {"source: remote = true", "source: remote = false"}
    assert descriptions(graph, ["remote"], ["source.remote", "target.remote"]) == {"same remote", "different remote"}
    assert descriptions(graph, ignore=["layer"], ends=False) == {"channel = mail", "channel = phone"}
    with pytest.raises(pm.PlexmineError, match="remote"):
        descriptions(graph, ["remot"])
