import numpy as np
import polars as pl
import pytest

import plexmine as pm
from benchmarks.inputs.tensors import FLOW_MODES, flows, hour, scan
from plexmine.tensors.streams.falls import falls
from plexmine.tensors.streams.outages import outages
from tests.tensors.dense import graph_of, low_rank, times, top_vectors, unfold


def alarms(*edges, **options):
    graph = pm.load(":memory:", edges=pl.concat(edges), directed=True)
    found = pm.tensor_anomalies(graph, modes=FLOW_MODES, every="hour", **options)
    return dict(found.table.filter("anomalous").select("time", "cause").rows())


def test_scanners_in_1200_hours_are_flagged_and_named():
    scans = [scan(300, 7, range(60), [445, 445]), scan(1011, 21, 33, range(1000, 1150))]
    found = alarms(flows(1200, 60, 150), *scans)
    assert found.pop(hour(300)) == "source = h7, port = 445"
    assert found.pop(hour(1011)) == "source = h21, target = h33"
    assert len(found) <= 4


@pytest.mark.parametrize("method", ["dta", "sta", "wta"])
def test_no_alarm_rings_during_the_warm_up_and_none_hides_the_next(method):
    scans = [scan(2, 1, range(900), 21), scan(27, 2, range(3000), 23), scan(31, 3, range(300), 445)]
    found = alarms(flows(34, 40, 150), *scans, method=method, ranks=7, span=4)
    assert found == {hour(27): "source = h2, port = 23", hour(31): "source = h3, port = 445"}


def test_errors_equal_the_dense_residual_of_the_model_before():
    random = np.random.default_rng(0)
    dense = 100 * low_rank(random, (9, 8, 7, 12), (2, 2, 2, 2)) + random.normal(size=(9, 8, 7, 12))
    dense[4, :, 2, -1] += 30
    found = pm.tensor_anomalies(graph_of(dense, True), modes=FLOW_MODES, ranks=2, forgetting=1, warm_up=8)
    past, window = dense[..., :-1], dense[..., -1]
    bases = [top_vectors(unfold(past, mode) @ unfold(past, mode).T, 2) for mode in range(3)]
    residual = window - times(window, [basis @ basis.T for basis in bases])
    last = found.table.row(-1, named=True)
    assert (last["error"], last["cause"]) == (pytest.approx((residual**2).sum()), "source = 4, port = 2")
    for mode, (name, basis) in enumerate(zip(FLOW_MODES, bases, strict=True)):
        missed = unfold(window, mode) - basis @ basis.T @ unfold(window, mode)
        assert found["modes"].filter(mode=name, time=last["time"])["error"][0] == pytest.approx((missed**2).sum())
        rows = found["members"].filter(mode=name, time=last["time"])
        assert rows["error"].to_numpy() == pytest.approx(
            (unfold(residual, mode) ** 2).sum(axis=1)[rows["member"].cast(int)]
        )


def test_a_stream_without_noise_rings_only_at_a_real_change():
    dense = np.zeros((30, 30, 40))
    dense[:3, :3] = 1
    dense[5, 6, 30] = dense[7, :, 35] = 1
    dense[..., 10:14] = 0
    table = pm.tensor_anomalies(graph_of(dense, True), ranks=1).table
    assert table["anomalous"].arg_true().to_list() == [35]
    assert table["error"].to_list()[1:] == pytest.approx([0] * 29 + [1, 0, 0, 0, 0, 27, 0, 0, 0, 0], abs=3.1)


def test_a_short_stream_is_judged_from_its_middle_and_resumes_as_a_full_run():
    edges = pl.concat([flows(20, 40, 150), scan(16, 2, range(900), 23)])
    graph, options = pm.load(":memory:", edges=edges, directed=True), {"modes": FLOW_MODES, "every": "hour"}
    full = pm.tensor_anomalies(graph, **options)
    assert full.table.filter("anomalous").select("time", "cause").rows() == [(hour(16), "source = h2, port = 23")]
    assert full.table["threshold"].null_count() == full.summary["warm_up"] == 10
    before = pm.tensor_anomalies(graph.view(until=hour(17)), **options)
    assert pm.tensor_anomalies(graph, **options, resume=before).table["threshold"].equals(full.table["threshold"])


def test_a_fall_in_traffic_rings_once():
    edges = flows(90, 40, 600)
    lost = pl.col("time").is_between(hour(61), hour(70)) & (pl.int_range(pl.len()) % 10 < 7)
    [(time, cause)] = alarms(edges.filter(~lost)).items()
    assert (time, cause[:-3]) == (hour(61), "traffic fell by ")
    assert int(cause[-3:-1]) == pytest.approx(70, abs=10)


def test_evenings_the_end_of_a_burst_and_chance_are_no_fall():
    def rings(traffic):
        return (
            falls(np.where(traffic > 0, traffic, np.nan), np.ones(len(traffic)), "hour", 200, 4).nonzero()[0].tolist()
        )

    random = np.random.default_rng(0)
    office = random.poisson(np.tile([100] * 8 + [1000] * 9 + [100] * 7, 20))
    office[130] *= 10
    office[300:305] //= 2
    office[-1] = 1
    assert [each for each in rings(office) if each > 24] == [300]
    for rate in (0.5, 3, 30):
        assert rings(random.poisson(rate, 3000)) == []


def test_a_stream_too_short_to_judge_says_so(capsys):
    assert alarms(flows(8, 20, 50)) == {}
    assert "No window could be judged" in capsys.readouterr().err


def test_a_small_scan_rings_by_its_member_and_rings_again():
    scans = [scan(at, 7, range(300), 445) for at in (80, 110)]
    graph = pm.load(":memory:", edges=pl.concat([flows(120, 300, 1500), *scans]), directed=True)
    table = pm.tensor_anomalies(graph, modes=FLOW_MODES, method="sta").table
    assert table["anomalous"].arg_true().to_list() == [80, 110]
    assert table[80].select(pl.col("error") < pl.col("threshold"), "cause").row(0) == (True, "source = h7, port = 445")


def test_an_outage_rings_once_and_on_resuming_too():
    edges = flows(60, 40, 150).filter(~pl.col("time").is_between(hour(40.01), hour(45), "left"))
    graph, options = pm.load(":memory:", edges=edges, directed=True), {"modes": FLOW_MODES, "every": "hour"}
    full = pm.tensor_anomalies(graph, **options).table
    assert full.filter("anomalous").select("time", "cause").rows()[-1:] == [(hour(41), "no edges")]
    assert full.filter("anomalous")["time"].to_list() == [hour(40), hour(41)]
    before = pm.tensor_anomalies(graph.view(until=hour(43)), **options)
    assert pm.tensor_anomalies(graph, **options, resume=before).table["cause"].equals(full["cause"])


def test_nights_and_the_gaps_of_a_thin_stream_are_no_outage():
    day = [100] * 10 + [0] * 14
    assert outages(np.array(day * 5 + [0] * 48 + day * 5 + [0] * 48 + day), 24, 200, 4).nonzero()[0].tolist() == [134]
    for rate in (0.1, 1, 3, 6):
        assert not outages(np.random.default_rng(0).poisson(rate, 5000), 24, 200, 4).any()
    assert not outages(np.array([100] * 23 + [0] * 9 + [100]), 24, 200, 4).any()


@pytest.mark.parametrize("method", ["dta", "sta", "wta"])
def test_modes_with_fewer_members_than_the_default_rank_still_ring(method, capsys):
    random = np.random.default_rng(0)
    dense = random.poisson(20 * np.eye(8)[..., None] * (np.arange(8) < 3)[:, None, None] + 0.3, (8, 8, 40)) * 1.0
    dense[7, :, 35] += 15
    graph = graph_of(dense, True)
    assert pm.tensor_anomalies(graph, method=method).table.row(35, named=True)["cause"] == "source = 7"
    assert "explains any window" not in capsys.readouterr().err
    assert not pm.tensor_anomalies(graph, method=method, ranks=8).summary["anomalies"]
    assert "explains any window" in capsys.readouterr().err


def test_a_lasting_change_stops_ringing():
    found = alarms(flows(60, 40, 150), *(scan(at, 2, range(300), 23) for at in range(40, 60)))
    assert list(found) == [hour(40), hour(41)]


def test_a_job_that_runs_every_few_hours_becomes_a_habit():
    found = alarms(flows(160, 40, 150), *(scan(at, 2, range(300), 23) for at in range(40, 160, 6)))
    assert min(found) == hour(40)
    assert hour(46) <= max(found) < hour(100)
