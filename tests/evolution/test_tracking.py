from datetime import datetime
from itertools import combinations

import numpy as np
import polars as pl
import pytest

import plexmine as pm
from tests.support.graphs import graph_of

TIMED = ("source", "target", "time")
A, B, C, D = (list(range(first, first + size)) for first, size in ((0, 12), (20, 8), (40, 6), (60, 5)))


def cliques(*months):
    edges = [
        (*pair, datetime(2020, month, 5))
        for month, groups in enumerate(months, 1)
        for group in groups
        for pair in combinations(group, 2)
    ]
    return graph_of(edges, columns=TIMED)


def story(found):
    """The events after the first month."""
    events = found["events"].select(pl.col("time").dt.month(), "event", "community", "other")
    return [tuple(cell for cell in row if cell is not None) for row in events.rows() if row[0] > 1]


@pytest.mark.parametrize(
    ("months", "options", "expected"),
    [
        ([[A, B], [A, B]], {}, []),
        ([[A, B], [A, C]], {}, [(2, "birth", 2), (2, "death", 1)]),
        ([[A, B], [A + B]], {}, [(2, "growth", 0), (2, "merge", 1, 0)]),
        ([[A + B], [A, B]], {}, [(2, "contraction", 0), (2, "split", 1, 0)]),
        ([[A + B + C, D[:3]], [A + B + C + D[:3]]], {"min_size": 2}, [(2, "growth", 0), (2, "merge", 1, 0)]),
        ([[A], [A[:3], A[3:6], A[6:9], A[9:]]], {}, [(2, "split", part, 0) for part in (1, 2, 3, 4)]),
        ([[A[:3], A[3:6], A[6:9], A[9:]], [A]], {}, [(2, "merge", part, 4) for part in range(4)]),
        ([[A, B], [A], [A, B]], {}, [(3, "return", 1)]),
        ([[A, B], [A], [A, B]], {"memory": 0}, [(2, "death", 1), (3, "birth", 2)]),
        ([[A, B], [A], [A], [A, B]], {"memory": 1}, [(2, "death", 1), (4, "birth", 2)]),
        ([[A, B], [], [A, B]], {"memory": 0}, []),
        ([[A, B], [A[:2]], [A, B]], {"memory": 1}, [(3, "return", 0), (3, "return", 1)]),
        ([[A], [A[:7]]], {"threshold": 0.9}, [(2, "birth", 1), (2, "death", 0)]),
        (
            [[A, D], [A + D], [A, D]],
            {},
            [(2, "growth", 0), (2, "merge", 1, 0), (3, "contraction", 0), (3, "return", 1), (3, "split", 1, 0)],
        ),
    ],
)
def test_planted_stories_are_told(months, options, expected):
    assert story(pm.track_communities(cliques(*months), community_method="louvain", **options)) == expected


def test_noisy_groups_keep_their_numbers_while_members_drift():
    random, group, edges, planted = np.random.default_rng(0), np.arange(120) // 30, [], {}
    for month in range(1, 9):
        group[random.choice(120, 8)] = random.integers(0, 4, 8)
        planted |= {(str(node), f"2020-0{month}"): each for node, each in enumerate(group)}
        linked = np.triu(random.random((120, 120)) < np.where(group[:, None] == group, 0.5, 0.02), 1)
        edges += [(a, b, datetime(2020, month, 1)) for a, b in np.argwhere(linked).tolist()]
    found = pm.track_communities(graph_of(edges, columns=TIMED))
    assert found.summary == {"communities": 4, "periods": 8, "births": 4, "deaths": 0, "merges": 0, "splits": 0}
    assert len({(planted[node, layer], community) for node, layer, community, _ in found.table.rows()}) == 4
    assert found["sizes"]["size"].sum() == 8 * 120
    assert found["communities"]["periods"].to_list() == [8] * 4


def test_a_given_cover_is_followed_and_the_result_fits_the_slices():
    graph = cliques([A, B], [A, B])
    groups = [("2020-01", "x", A), ("2020-01", "y", B + A[:1]), ("2020-02", "y", A), ("2020-02", "z", B + A[:1])]
    rows = [(str(node), layer, name) for layer, name, members in groups for node in members]
    cover = pl.DataFrame(rows, ["node", "layer", "community"], orient="row")
    found = pm.track_communities(graph, partition=cover)
    assert (story(found), found["sizes"]["size"].to_list()) == ([], [12, 12, 9, 9])
    with pytest.raises(pm.PlexmineError, match="2020-01"):
        pm.track_communities(graph, partition=cover, every="year")
    sliced = graph.view(slices="month")
    own = pm.track_communities(sliced)
    assert pm.track_communities(sliced, partition=own).table.equals(own.table)
