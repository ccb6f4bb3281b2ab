from collections import Counter
from datetime import datetime, timedelta
from itertools import combinations, pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plexmine as pm
from plexmine.plots.charts.alluvial import OTHERS, lay_out
from plexmine.plots.style import COLOURS
from tests.plots.time.drawn import Drawn, timed


def tracked(periods, every="year"):
    """Of cliques, given as ranges of nodes for each time."""
    edges = [(*pair, time) for time, groups in periods.items() for group in groups for pair in combinations(group, 2)]
    return pm.track_communities(timed(edges), every=every)


@pytest.fixture(scope="module")
def merging():
    apart, together = [range(12), range(12, 18), range(18, 22)], [range(12), range(12, 22)]
    return tracked({datetime(2020, 1, 1): apart, datetime(2021, 1, 1): together, datetime(2024, 1, 1): together})


def test_a_merge_is_two_ribbons_into_one_block(merging):
    drawn = Drawn(merging)
    ribbons = drawn["Ribbons"].filter(period_tip="2020").select("community_tip", "next_community_tip", "nodes_tip")
    assert sorted(ribbons.rows()) == [("0", "0", "12"), ("1", "1", "6"), ("2", "1", "4")]
    blocks = drawn["Blocks"]
    pixels = (blocks["bottom"] - blocks["top"]) / blocks["size_tip"].cast(pl.Int64)
    assert pixels.to_numpy() == pytest.approx(pixels[0])
    assert blocks.group_by("community_tip").agg(pl.n_unique("colour"))["colour"].max() == 1


def test_events_are_counted_and_sizes_break_where_periods_are_skipped(merging):
    assert Drawn(merging, "events")["Merges"].select("period_tip", "events").rows() == [("2021", 1), ("2024", 0)]
    assert Drawn(merging, "sizes")["Community 1"]["size"].to_list() == [6, 10, None, 10]


def test_of_many_periods_the_last_and_evenly_spaced_ones_are_shown():
    drawn = Drawn(tracked({datetime(2020, 1, 1) + timedelta(day): [range(3)] for day in range(50)}, "day"))
    days = drawn["Blocks"]["period_tip"].str.to_date()
    assert (days[-1].isoformat(), set(days.diff().drop_nulls())) == ("2020-02-19", {timedelta(3)})
    assert "One period in 3 is shown, of 50." in drawn.subtitle


def test_ribbons_do_not_cross_if_an_order_avoids_it():
    # The sizes, by which the blocks start out, swap their order.
    groups = [{0: range(9), 1: range(20, 25)}, {2: range(4), 3: range(20, 30)}]
    rows = [(at, node, name) for at, some in enumerate(groups) for name, nodes in some.items() for node in nodes]
    ribbons = lay_out(pl.DataFrame(rows, ["column", "node", "community"], orient="row"), 400).ribbons
    assert ribbons.sort("leaves")["arrives"].is_sorted()


@given(st.integers(0, 1000), st.integers(1, 5), st.sampled_from([2, 6, 40]), st.booleans())
def test_blocks_hold_all_members_and_their_ribbons(seed, columns, communities, overlapping):
    random = np.random.default_rng(seed)
    drawn = random.integers(0, [columns, 60, communities], (90 * columns, 3))
    members = pl.DataFrame(np.r_[drawn, [[at, 0, 0] for at in range(columns)]], ["column", "node", "community"])
    members = members.unique(None if overlapping else ["column", "node"], maintain_order=True)
    blocks, ribbons, left_out = lay_out(members, 400)
    assert blocks["size"].sum() == len(members)
    for some in blocks.partition_by("column"):
        edges = [0, *some.select("top", "bottom").to_numpy().ravel(), 400]
        assert all(upper <= lower + 1e-6 for upper, lower in pairwise(edges))
        assert some.filter(pl.col("colour").is_in(COLOURS))["colour"].is_unique().all()
    span = {
        (column, name): ends for column, name, *ends in blocks.select("column", "community", "top", "bottom").rows()
    }
    for each in ribbons.iter_rows(named=True):
        for step, name, top in ((0, each["community"], each["leaves"]), (1, each["later"], each["arrives"])):
            upper, lower = span[each["column"] + step, name]
            assert upper - 1e-6 <= top <= top + each["thickness"] <= lower + 1e-6
    if not overlapping:
        block = {(at, node): name if (at, name) in span else OTHERS for at, node, name in members.rows()}
        moves = Counter(
            (at, name, block[at + 1, node]) for (at, node), name in block.items() if (at + 1, node) in block
        )
        assert {row[:3]: row[3] for row in ribbons.select("column", "community", "later", "nodes").rows()} == moves
        assert left_out == pytest.approx(0)
