from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest

import plexmine as pm
from tests.plots.groups.scenes import Scene, result_of
from tests.plots.time.drawn import Drawn, milliseconds, timed

START, ODD = datetime(2021, 1, 4), "a'].x\"+\\<b>"


def watched(errors, causes):
    """Days whose threshold is 10, with the cause of each alarm by its day."""
    days = range(len(errors))
    table = {
        "time": [START + timedelta(day) for day in days],
        "error": np.array(errors, float),
        "anomalous": [day in causes for day in days],
        "cause": pl.Series([causes.get(day) for day in days], dtype=pl.String),
        **{name: np.full(len(errors), 10.0) for name in ("threshold", "member_threshold")},
        "member_excess": np.zeros(len(errors)),
    }
    members = {"time": [START], "mode": ["source"], "member": ["x"], "share": [0.1], "cause": [False]}
    return result_of("tensor_anomalies", table, {"members": members}, {"every": "day"})


def test_alarms_are_marked_numbered_and_listed_with_their_causes():
    errors = np.ones(100)
    errors[[30, 31, 80]] = 50, 20, 0
    result = watched(errors, {30: f"source = {ODD}", 31: None, 80: "no edges"})
    drawn, texts = Drawn(result), Scene(result).texts()
    assert drawn.title.endswith("3 alarms in 100 days")
    assert drawn["Alarm"]["time"].to_list() == [milliseconds(START + timedelta(day)) for day in (30, 31, 80)]
    assert drawn["Above the threshold"]["place"].to_list() == [50, 20]
    listed = [f"1. 2021-02-03: source = {ODD}", "2. 2021-02-04: spread widely", "3. 2021-03-25: no edges"]
    assert sorted(texts) == sorted(["1–2", "3", *listed])


def test_a_huge_alarm_and_errors_near_zero_stay_inside_the_axes():
    scene = Scene(watched([1e-20, 0, 3, 1e6, 2], {3: None}))
    [heights] = [[point["y"] for point in line] for line in scene.items("line")[1:2]]
    assert len(heights) == 5
    assert 0 <= heights[3] < heights[2] < heights[1] == heights[0] <= 220


@pytest.fixture(scope="module")
def shifts():
    """a writes to b and c in the first two weeks, and x to y in the fourth."""
    days = {("a", "b"): [0] * 4 + [7] * 8, ("a", "c"): [0] * 3 + [7] * 6, ("x", "y"): [21] * 2}
    return timed([(*pair, START + timedelta(day)) for pair, some in days.items() for day in some], directed=True)


@pytest.mark.parametrize(
    ("name", "options"), [("multiway_lsi", {"k": 2}), ("parafac", {"rank": 2}), ("tucker", {"ranks": [2]})]
)
def test_concepts_show_their_members_and_when_they_are_active(shifts, name, options):
    drawn = Drawn(getattr(pm, name)(shifts, every="week", **options))
    members = drawn["Members"].sort("middle", "start").select("name", "text").rows()
    assert members == [("a", "1.00"), ("b", "0.80"), ("c", "0.60"), ("x", "1.00"), ("y", "1.00")]
    first, second = drawn.layers("Activation")[::2]
    assert first["time"].to_list() == [milliseconds(START + timedelta(weeks=week)) for week in range(4)]
    assert first["activation"].to_numpy() == pytest.approx([5, 10, 0, 0], abs=0.02)
    assert second["activation"].to_numpy() == pytest.approx([0, 0, 0, 2], abs=0.02)


def test_a_streams_concepts_are_named_by_their_leaders(shifts):
    dots = Drawn(pm.dta(shifts, every="week", k=1), "concepts")["Activation"].sort("time")
    assert dots["leaders_tip"].to_list() == ["a · b", "a · b", "x · y"]
    assert dots["activation"].to_numpy() == pytest.approx([5, 10, 2])


def test_cells_are_added_up_over_the_other_modes(shifts):
    result = pm.tensor_cells(shifts, every="week")
    cells = {pair: float(text) for pair, text in Scene(result).cells().items()}
    assert cells == {("a", "b"): 12, ("a", "c"): 9, ("x", "y"): 2}
    cells = {pair: float(text) for pair, text in Scene(result, "over_time").cells().items()}
    assert cells == {("a", "2021-W01"): 7, ("a", "2021-W02"): 14, ("x", "2021-W04"): 2}


def test_a_mode_may_have_any_name():
    edges = pl.DataFrame({"source": ["a", "b"], "target": "c", "time": START, ODD: [ODD, "plain"], "value": [1, 2]})
    edges = edges.with_columns(constructor=pl.lit("x"))
    graph, modes = pm.load(":memory:", edges=edges, directed=True, weight=None), [ODD, "value"]
    scene = Scene(pm.tensor_cells(graph, modes=modes))
    assert ODD in scene.texts("axis-title")
    assert scene.cells().keys() == {(ODD, "1"), ("plain", "2")}
    assert Scene(pm.tensor_cells(graph, modes=["source", "constructor"])).cells().keys() == {("a", "x"), ("b", "x")}
    assert Scene(pm.multiway_lsi(graph, modes=modes, k=2)).texts().count(ODD) == 2
