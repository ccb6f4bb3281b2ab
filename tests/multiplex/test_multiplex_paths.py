from collections import Counter
from itertools import pairwise, permutations

import networkx as nx
import numpy as np
import polars as pl
import pytest

import plexmine as pm
from tests.multiplex.layered import layered, multiplex


def vectors(table):
    rows = table.select("source", "target", "layers", "links").rows()
    return sorted((a, b, tuple(zip(layers, links, strict=True))) for a, b, layers, links in rows)


def undominated(arcs, source, longest):
    """From every path without a repeated node."""
    found, paths = {}, [([source], Counter())]
    for path, used in paths:
        found.setdefault(path[-1], set()).add(tuple(sorted(used.items())))
        for name, layer in arcs.items() if len(path) <= longest else ():
            onward = (other for other in layer.succ.get(path[-1], ()) if other not in path)
            paths += [([*path, other], used + Counter([name])) for other in onward]
    rows = []
    for target, lengths in found.items():
        counters = {each: Counter(dict(each)) for each in lengths if target != source}
        rows += [
            (source, target, each) for each, own in counters.items() if not any(c < own for c in counters.values())
        ]
    return sorted(rows)


def test_the_three_distances_of_a_triangle():
    graph = multiplex([("a", "b", "x"), ("b", "c", "x"), ("a", "c", "y")])
    pareto = pm.multiplex_paths(graph, sources=["a"], targets=["c"]).table
    assert pareto.rows() == [
        ("a", "c", 1, ["y"], [1], ["a", "c"], ["y"]),
        ("a", "c", 2, ["x"], [2], ["a", "b", "c"], ["x", "x"]),
    ]
    averaged = pm.multiplex_paths(graph, method="averaged", sources=["a"]).table
    assert averaged.rows() == [("a", "b", None, 1, 1), ("a", "c", 1.5, 2, 1.5)]
    assert pm.multiplex_paths(graph, method="aggregated", sources=["a"]).table["distance"].to_list() == [1, 1]


@pytest.mark.parametrize(("kind", "longest"), [("undirected", 4), ("mixed", 4), ("many", 2)])
def test_pareto_against_every_path(kind, longest):
    (graph, nodes, _), arcs = layered(kind), layered(kind).arcs()
    found = pm.multiplex_paths(graph, sources=nodes[:3], max_length=longest).table
    assert vectors(found) == [row for source in nodes[:3] for row in undominated(arcs, source, longest)]
    assert found.equals(found.sort("source", "target", "distance", maintain_order=True))


@pytest.mark.parametrize("detour", [0, 1])
def test_a_limit_on_detours_keeps_just_the_paths_near_the_shortest(detour):
    graph = layered("mixed")[0]
    whole = pm.multiplex_paths(graph).table
    near = whole.filter(pl.col("distance") <= pl.min("distance").over("source", "target") + detour)
    assert near.height < whole.height
    assert vectors(pm.multiplex_paths(graph, max_detour=detour).table) == vectors(near)


@pytest.mark.parametrize("layers", [2, 30, 70])
def test_pareto_paths_that_are_longer_than_their_bits(layers):
    # Two chains with rungs, and further layers that only make each layer's run of bits shorter.
    rows = [(f"a{i}", f"a{i + 1}", "l00") for i in range(40)] + [(f"a{i}", f"a{i + 4}", "l64") for i in range(0, 40, 4)]
    rows += [("y", "z", f"l{index:02}") for index in range(1, layers) if index != 64 and layers > 2]
    found = pm.multiplex_paths(multiplex(rows), sources=["a0"], targets=["a40"]).table
    expected = [[40 - 4 * jumps, jumps] for jumps in range(10, -1, -1)]
    assert found["links"].to_list() == [[count for count in each if count] for each in expected]


@pytest.mark.parametrize("kind", ["undirected", "mixed"])
def test_naming_targets_only_picks_rows_and_paths_are_real(kind):
    (graph, nodes, _), arcs = layered(kind), layered(kind).arcs()
    whole = vectors(pm.multiplex_paths(graph).table)
    for sources, targets in ((None, nodes[3:5]), (nodes[:1], nodes[3:5]), (nodes[:6], nodes[7:8])):
        found = pm.multiplex_paths(graph, sources=sources, targets=targets).table.drop_nulls()
        assert vectors(found) == [row for row in whole if row[0] in (sources or nodes) and row[1] in targets]
        for source, target, distance, layers, links, path, steps in found.rows():
            assert (path[0], path[-1], len(steps)) == (source, target, distance)
            assert all(arcs[name].has_edge(*link) for name, link in zip(steps, pairwise(path), strict=True))
            assert Counter(steps) == dict(zip(layers, links, strict=True))


@pytest.mark.parametrize(("kind", "length"), [("undirected", "hops"), ("mixed", "hops"), ("mixed", "weight")])
def test_averaged_against_networkx(kind, length):
    (graph, nodes, layers), expected = layered(kind), []
    within = [dict(nx.shortest_path_length(layer, weight=length)) for layer in layers.values()]
    for a, b in permutations(nodes, 2):
        if far := [layer[a][b] for layer in within if b in layer.get(a, ())]:
            expected.append((a, b, np.mean(far) if len(far) == len(layers) else None, len(far), np.mean(far)))
    assert pm.multiplex_paths(graph, method="averaged", length=length).table.rows() == expected
    towards = pm.multiplex_paths(graph, method="averaged", length=length, targets=nodes[4:6]).table
    assert towards.rows() == [row for row in expected if row[1] in nodes[4:6]]


def test_a_named_pair_without_a_path_has_a_row():
    graph, nodes, _ = layered("undirected")
    ends = {"sources": nodes[:1], "targets": nodes[-1:]}
    assert pm.multiplex_paths(graph, **ends).table.rows() == [(nodes[0], nodes[-1], *[None] * 5)]
    assert pm.multiplex_paths(graph, method="averaged", **ends).table.rows() == [(nodes[0], nodes[-1], None, 0, None)]


def test_too_many_paths_are_refused_or_cut_at_a_whole_length():
    graph, nodes, _ = layered("many")
    with pytest.raises(pm.PlexmineError, match=r"more than 1,000 Pareto paths.*max_length=2 "):
        pm.multiplex_paths(graph, sources=nodes[:1])
    cut = pm.multiplex_paths(graph, sources=nodes[:9], max_paths=500)
    assert cut.table.equals(pm.multiplex_paths(graph, sources=nodes[:9], max_length=2).table)
    assert "up to 2 links are complete" in cut.notes[-1]
