import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import plexmine as pm
from benchmarks.inputs.tensors import FLOW_MODES, flows, hour, scan
from tests.tensors.dense import distance, error_of, factors_of, graph_of, hooi, low_rank, summed, top_vectors, unfold

DAILY = {"modes": FLOW_MODES, "every": "day"}


def noisy_stream(shape, ranks, days, noise=0.2, density=0.8):
    random = np.random.default_rng(0)
    dense = low_rank(random, (*shape, days), (*ranks, 3))
    return (dense + random.normal(0, noise * dense.std(), dense.shape)) * (random.random(dense.shape) < density)


def dense_dta(dense, ranks, forgetting, kept=None):
    """The authors' method, or with `kept` the paper's, which holds only that many eigenpairs."""
    covariances = [np.zeros((size, size)) for size in dense.shape[:-1]]
    for window in np.moveaxis(dense, -1, 0):
        for mode, past in enumerate(covariances):
            covariances[mode] = forgetting * past + unfold(window, mode) @ unfold(window, mode).T
            if kept and len(past) > 128:
                vectors = top_vectors(covariances[mode], kept)
                covariances[mode] = vectors @ vectors.T @ covariances[mode] @ vectors @ vectors.T
        yield window, list(map(top_vectors, covariances, ranks))


@pytest.mark.parametrize("forgetting", [0, 0.5, 1])
def test_dta_equals_dense_covariances(forgetting):
    dense = noisy_stream((9, 8, 7), (2, 3, 4), 8)
    dense[..., 3] = dense[:3, ..., :2] = dense[5:, ..., 5] = 0
    found = pm.dta(graph_of(dense, True), **DAILY, ranks=[2, 3, 4], forgetting=forgetting)
    steps = list(dense_dta(dense, (2, 3, 4), forgetting))
    assert found.table["error"].to_list() == pytest.approx(
        [error_of(*each) if each[0].any() else None for each in steps]
    )
    assert max(map(distance, factors_of(found["factors"], dense.shape[:-1]), steps[-1][1])) < 1e-9


@pytest.mark.parametrize("spare", [0, 5])
def test_a_large_mode_equals_the_truncated_covariance_and_is_near_the_whole(spare):
    dense = noisy_stream((260, 20, 10), (3, 3, 3), 6, density=0.3)
    dense[:100, ..., 2] = dense[160:, ..., 4] = 0
    found = pm.dta(graph_of(dense, True), **DAILY, ranks=3, spare=spare, tolerance=1e-9 if not spare else 1e-3)
    bases = factors_of(found["factors"], dense.shape[:-1])
    steps = list(dense_dta(dense, (3, 3, 3), 0.95, None if spare else 3))
    assert max(map(distance, bases, steps[-1][1])) < (0.2 if spare else 1e-6)
    assert found.table["error"].to_list() == pytest.approx(
        [error_of(*each) for each in steps], abs=0.01 if spare else 1e-7
    )


def authors_example():
    random = np.random.default_rng(1)
    return np.stack([low_rank(random, (10, 10, 10), (2, 3, 4)) for _ in range(2)], axis=-1).repeat(5, axis=-1)


@pytest.mark.parametrize(
    ("name", "options"), [("dta", {"forgetting": 0.1}), ("sta", {"forgetting": 0.1}), ("wta", {"span": 3})]
)
def test_the_authors_example(name, options):
    """Five copies of one tensor, then five of another: no error, a jump, and nearly none again."""
    error = getattr(pm, name)(graph_of(authors_example(), True), **DAILY, ranks=[2, 3, 4], **options).table["error"]
    assert error[:5].max() < (0.05 if name == "sta" else 1e-9)
    assert error[5] > 1e-3
    assert error[5] == error.max()
    assert error[9] < (0.01 if name == "sta" else 1e-6)


def test_ranks_follow_the_energy():
    dense = authors_example()
    ranks = pm.dta(graph_of(dense, True), **DAILY, energy=1, forgetting=1).table["ranks"].to_list()
    assert ranks == [[2, 3, 4]] * 5 + [[4, 6, 8]] * 5


def test_sta_follows_the_published_update():
    """Two strong columns seed both vectors. The later ones, heaviest first, only pull."""
    random = np.random.default_rng(2)
    dense = np.zeros((6, 5, 2))
    dense[0, 0, 0], dense[1, 1, 0], dense[..., 1] = 20, 10, random.random((6, 5))
    vectors, energies = np.eye(6)[:2], np.array([400, 100]) * 0.5
    for column in sorted(dense[..., 1].T.copy(), key=lambda each: -each @ each):
        for component, vector in enumerate(vectors):
            along = vector @ column
            energies[component] += along**2
            vector += along * (column - along * vector) / energies[component]
            column -= along * vector
    found = pm.sta(graph_of(dense, True), every="day", ranks=2, forgetting=0.5)
    assert distance(factors_of(found["factors"], (6, 5))[0], np.linalg.qr(vectors.T)[0]) < 1e-12


def test_sta_comes_near_dta():
    graph = pm.load(":memory:", edges=flows(40, 60, 600), directed=True)
    exact, tracked = (each(graph, modes=FLOW_MODES, ranks=6).table["error"][20:].mean() for each in (pm.dta, pm.sta))
    assert exact < 0.5
    assert tracked == pytest.approx(exact, abs=0.06)


def test_wta_is_the_tucker_decomposition_of_the_latest_windows():
    dense = noisy_stream((9, 8, 7), (2, 3, 4), 8)
    found = pm.wta(graph_of(dense, True), **DAILY, ranks=[2, 3, 4, 2], span=4, tolerance=1e-14)
    expected = hooi(dense[..., -4:], (2, 3, 4, 2))[:3]
    assert max(map(distance, factors_of(found["factors"], dense.shape[:-1]), expected)) < 1e-5
    assert found.table["error"][-1] == pytest.approx(error_of(dense[..., -1], expected), rel=1e-4)


def test_wta_with_parafac_gives_each_component_its_level():
    random = np.random.default_rng(3)
    factors = [random.normal(size=(size, 2)) for size in (9, 8, 7, 5)]
    found = pm.wta(graph_of(summed(factors), True), **DAILY, ranks=2, model="parafac", tolerance=1e-13)
    assert found.table["error"][-1] < 1e-8
    levels = factors[-1][-1] * np.prod([np.linalg.norm(each, axis=0) for each in factors[:-1]], axis=0)
    assert found["concepts"]["activation"][-2:].abs().to_list() == pytest.approx(sorted(abs(levels))[::-1], rel=1e-3)


def test_members_that_have_left_are_forgotten():
    graph = pm.load(":memory:", edges=flows(120, 40, 100, turnover=10), directed=True)
    found = pm.dta(graph, modes=FLOW_MODES, forgetting=0.5, ranks=3, k=0)
    assert found.summary["shape"][0] > 1000
    assert found["checkpoint"].filter(mode="source").height < 400


@pytest.fixture(scope="module")
def traffic():
    """Modes past the dense size, hosts that keep arriving, a gap, and a scan on each side of the cut."""
    edges = pl.concat(
        [flows(22, 220, 500, turnover=3), scan(11, 5, range(200), [445] * 5), scan(18, 9, range(200), [23] * 5)]
    )
    return edges.filter(pl.col("time").dt.hour() != 13)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("dta", {}),
        ("sta", {"energy": 0.3}),
        ("wta", {"span": 3}),
        ("wta", {"span": 2, "model": "parafac"}),
        ("tensor_anomalies", {"warm_up": 8}),
    ],
)
def test_a_saved_stream_resumes_to_what_a_full_run_gives(name, options, traffic, tmp_path):
    run, options = getattr(pm, name), {"modes": FLOW_MODES, "every": "hour", "ranks": [4], **options}
    old = pl.col("time") < hour(14.5)
    graph = pm.load(tmp_path / "flows.duckdb", edges=traffic.filter(old), directed=True)
    run(graph, **options).save("watch")
    graph = pm.load(tmp_path / "flows.duckdb", edges=traffic.filter(~old), directed=True, if_exists="append")
    resumed, full = run(graph, **options, resume="watch"), run(graph, **options)
    assert (resumed.summary["windows_run"], full.summary["windows_run"]) == (8, 22)
    assert resumed.summary | {"windows_run": 22} == full.summary
    for part in ["table", *full.parts]:
        assert_frame_equal(resumed[part], full[part], rel_tol=1e-9, abs_tol=1e-11)
    assert_frame_equal(run(graph, **options, resume=resumed).table, full.table)
    assert name != "tensor_anomalies" or full.table["anomalous"].arg_true().to_list() == [11, 13, 18]


def test_late_edges_and_other_options_cannot_pass_for_the_saved_stream(traffic, capsys):
    graph = pm.load(":memory:", edges=traffic.filter(pl.col("time") < hour(6)), directed=True)
    saved = pm.sta(graph, ranks=2)
    late = pm.load(":memory:", edges=pl.concat([traffic, scan(2, 1, 2, 80)]), directed=True).view(until=hour(6))
    again = pm.sta(late, ranks=2, resume=saved)
    assert "run from its start" in capsys.readouterr().err
    assert_frame_equal(again.table, pm.sta(late, ranks=2).table)
    assert pm.sta(graph.view(until=hour(3)), ranks=2, resume=saved).summary["windows_run"] > 1
    with pytest.raises(pm.PlexmineError, match=r"has ranks=\[2\], and this call \[3\]"):
        pm.sta(graph, ranks=3, resume=saved)
    with pytest.raises(pm.PlexmineError, match="takes a result of dta"):
        pm.dta(graph, resume=saved)


def test_sta_in_parts_equals_the_papers_update_of_every_row():
    random = np.random.default_rng(0)
    ends = (random.random((2, 6000)) ** 2 * 1500).astype(int)
    edges = pl.DataFrame({"source": ends[0], "target": ends[1], "weight": random.lognormal(size=6000), "time": hour(0)})
    graph = pm.load(":memory:", edges=edges, directed=True)
    matrix = np.zeros((1500, 1500))
    np.add.at(matrix, tuple(ends), edges["weight"].to_numpy())
    vectors, energies = np.zeros((4, 1500)), np.zeros(4)
    for rest in matrix.T[np.argsort(-(matrix**2).sum(axis=0))]:
        for component, vector in enumerate(vectors):
            if along := vector @ rest:
                energies[component] += along**2
                vector += along / energies[component] * (rest - along * vector)
                rest = rest - along * vector
        if rest @ rest > energies[weakest := energies.argmin()]:
            energies[weakest], vectors[weakest] = rest @ rest, rest / np.linalg.norm(rest)
    expected = np.linalg.qr(vectors[np.argsort(-energies)].T)[0]
    factors = pm.sta(graph, every="day", ranks=3, sample=1)["factors"].filter(mode="source")
    found = np.zeros((1500, 3))
    found[factors["member"].cast(int), factors["component"]] = factors["weight"]
    assert np.abs(found.T @ expected[:, :3]) == pytest.approx(np.eye(3), abs=1e-5)
