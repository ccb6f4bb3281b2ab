import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import block_diag
from scipy.sparse import csr_array, random_array

import plexmine as pm
from plexmine.core.progress import Progress
from plexmine.core.threads import libraries_on_one_thread
from plexmine.tensors import products
from plexmine.tensors.eigen import leading_eigenpairs
from plexmine.tensors.parafac import alternate
from plexmine.tensors.sparse import Tensor
from tests.tensors.dense import MODES, distance, error_of, factors_of, graph_of, hooi, low_rank, summed, times, unfold


def sparse(dense):
    return Tensor(np.array(np.nonzero(dense), np.int32), dense[dense != 0], dense.shape)


def khatri_rao(matrices):
    rows = np.ones((1, matrices[0].shape[1]))
    for matrix in matrices:
        rows = (rows[:, None] * matrix).reshape(-1, matrix.shape[1])
    return rows


@given(
    st.lists(st.integers(1, 5), min_size=2, max_size=5), st.integers(0, 99), st.sampled_from([20, 10**6]), st.booleans()
)
def test_products_equal_dense_ones(shape, seed, piece, by_time):
    random = np.random.default_rng(seed)
    dense = random.normal(size=shape) * (random.random(shape) < 0.5)
    bases = [random.normal(size=(size, random.integers(1, 4))) for size in shape]
    factors = [random.normal(size=(size, 3)) for size in shape]
    index, values, _ = sparse(dense)
    order = np.argsort(index[-1 if by_time else 0], kind="stable")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(products, "_PIECE", piece)
        for mode in range(len(shape)):
            slices = products.Slices(Tensor(index[:, order], values[order], dense.shape), mode)
            assert np.allclose(slices.kronecker(bases), unfold(times(dense, [each.T for each in bases], mode), mode))
            others = khatri_rao(factors[:mode] + factors[mode + 1 :])
            assert np.allclose(slices.khatri_rao(factors), unfold(dense, mode) @ others)


def test_unfolding_holds_when_the_shape_passes_64_bits():
    index = np.array([[0, 1, 1], *[[0, 0, 4]] * 1, *[[5, 5, 5]] * 3], np.int32)
    unfolded = Tensor(index, np.array([1.0, 2, 3]), (2, *[2**30] * 4)).unfolding(0)
    assert unfolded.toarray().tolist() == [[1, 0], [2, 3]]


@pytest.mark.parametrize("kind", ["random", "repeated", "low rank", "steep", "misleading start"])
def test_large_modes_get_the_eigenvalues_of_a_dense_solver(kind):
    random, start = np.random.default_rng(0), None
    cells = random_array((300, 400), density=0.02, rng=random).toarray()
    if kind == "repeated":
        cells = block_diag(*[np.ones((5, 5))] * 6, cells / 2)
    elif kind == "low rank":
        cells = cells[:, :200] @ low_rank(random, (200, 200), (3, 3))
    elif kind == "steep":
        cells = block_diag(*[np.full((5, 5), 1000)] * 3, cells)
    elif kind == "misleading start":
        start = np.vstack([np.linalg.svd(cells)[0][:, :8], np.zeros((4, 8))])
        cells = block_diag(cells, np.full((4, 4), 1.2))
    with libraries_on_one_thread():
        values, vectors = leading_eigenpairs(csr_array(cells), 8, start=start)
    expected = np.linalg.svd(cells, compute_uv=False)[: 3 if kind == "low rank" else 8] ** 2
    assert values == pytest.approx(expected)
    assert np.allclose(vectors.T @ vectors, np.eye(len(values)))
    assert np.allclose(cells @ (cells.T @ vectors), vectors * values, atol=1e-4 * values[0])


@pytest.mark.parametrize(
    ("shape", "ranks"),
    [((9, 8), (3, 3)), ((8, 7, 6), (2, 3, 4)), ((5, 6, 4, 5), (2, 2, 3, 2)), ((150, 14, 13), (3, 3, 2))],
)
def test_tucker_equals_dense_orthogonal_iteration(shape, ranks):
    random = np.random.default_rng(1)
    dense = low_rank(random, shape, ranks)
    dense = (dense + random.normal(0, dense.std() / 5, shape)) * (random.random(shape) < 0.9)
    found = pm.tucker(graph_of(dense), modes=MODES[: len(shape)], ranks=ranks, tolerance=1e-14)
    bases, expected = factors_of(found.table, shape), hooi(dense, ranks)
    assert max(map(distance, bases, expected)) < 1e-5
    assert found.summary["error"] == pytest.approx(error_of(dense, expected))
    rebuilt = times(found["core"]["value"].to_numpy().reshape(ranks), bases)
    assert found.summary["fit"] == pytest.approx(1 - np.linalg.norm(dense - rebuilt) / np.linalg.norm(dense))


def test_tucker_takes_ranks_by_energy_and_no_more_than_the_data_has(capsys):
    dense = low_rank(np.random.default_rng(2), (8, 7, 6), (2, 3, 4))
    graph = graph_of(dense)
    exact = pm.tucker(graph, modes=MODES[:3])
    assert (exact.summary["ranks"], exact.summary["error"]) == ([2, 3, 4], 0)
    shares = [np.cumsum(np.linalg.svd(unfold(dense, mode))[1] ** 2) / (dense**2).sum() for mode in range(3)]
    assert pm.tucker(graph, modes=MODES[:3], energy=0.9).summary["ranks"] == [(each < 0.9).sum() + 1 for each in shares]
    pm.tucker(graph, modes=MODES[:3], energy=0.99, ranks=1)
    assert "short of the energy" in capsys.readouterr().err
    with pytest.raises(pm.PlexmineError, match="one for each of source, target, port"):
        pm.tucker(graph, modes=MODES[:3], ranks=[1, 2])


def test_tucker_leaves_a_start_whose_vectors_share_no_cell():
    dense = np.zeros((6, 6, 6))
    dense[0, 1, 2] = dense[1, 2, 0] = dense[2, 0, 1] = dense[3, 5, 4] = dense[4, 3, 5] = dense[5, 4, 3] = 1
    assert pm.tucker(graph_of(dense), modes=MODES[:3], ranks=1).summary["error"] == pytest.approx(5 / 6)


@pytest.mark.parametrize("shape", [(7, 6, 5), (4, 5, 3, 4)])
def test_parafac_sweeps_equal_dense_least_squares(shape):
    random = np.random.default_rng(3)
    dense = random.normal(size=shape) * (random.random(shape) < 0.4)
    factors = [random.random((size, 3)) for size in shape]
    slices = [products.Slices(sparse(dense), mode) for mode in range(len(shape))]
    found = alternate(slices, factors, False, 1e-300, 8, Progress(""))
    for mode in list(range(len(shape))) * 8:
        factors[mode] = np.linalg.lstsq(khatri_rao(factors[:mode] + factors[mode + 1 :]), unfold(dense, mode).T)[0].T
    assert np.allclose(summed([found.factors[0] * found.strengths, *found.factors[1:]]), summed(factors))
    assert found.explained[-1] == pytest.approx((dense**2).sum() - ((dense - summed(factors)) ** 2).sum())


@pytest.mark.parametrize("nonnegative", [False, True])
def test_parafac_finds_planted_components(nonnegative):
    random = np.random.default_rng(4)
    planted = [random.normal(size=(size, 3)) for size in (12, 11, 10)]
    planted = [np.maximum(each, 0) if nonnegative else each for each in planted]
    dense = summed(planted)
    found = pm.parafac(graph_of(dense), modes=MODES[:3], rank=3, nonnegative=nonnegative, starts=3, tolerance=1e-13)
    factors, strengths = factors_of(found.table, dense.shape), found["components"]["strength"].to_numpy()
    assert np.allclose(summed([factors[0] * strengths, *factors[1:]]), dense, atol=1e-4)
    for ours, theirs in zip(factors, planted, strict=True):
        assert np.abs(ours.T @ (theirs / np.linalg.norm(theirs, axis=0))).max(axis=0) == pytest.approx(1, abs=1e-6)
    assert (found.table["weight"].min() >= 0) == nonnegative
    assert found["trace"]["error"].diff().max() < 1e-12


@pytest.mark.parametrize("nonnegative", [False, True])
def test_parafac_copes_with_more_components_than_cells(nonnegative):
    dense = np.zeros((2, 2, 2))
    dense[0, 0, 0], dense[1, 1, 1] = 3, 1
    found = pm.parafac(graph_of(dense), modes=MODES[:3], nonnegative=nonnegative)
    assert found.summary["error"] < 1e-4
    with pytest.raises(pm.PlexmineError, match="negative cells"):
        pm.parafac(graph_of(-dense), nonnegative=True)


def cmd_factors(found, dense):
    columns, rows = found["columns"], found["rows"]
    left = dense[:, columns["member"].cast(int)] * columns["scale"].to_numpy()
    right = dense[rows["member"].cast(int)] * rows["scale"].to_numpy()[:, None]
    return left, found["middle"]["value"].to_numpy().reshape(columns.height, rows.height), right


@pytest.mark.parametrize(("shape", "draws"), [((30, 40), 25), ((260, 200), 120)])
def test_cmd_equals_the_dense_definition(shape, draws):
    random = np.random.default_rng(5)
    dense = random.pareto(3, shape) * (random.random(shape) < 0.3)
    found = pm.cmd(graph_of(dense), columns=draws, rows=draws + 5)
    (left, middle, right), energy = cmd_factors(found, dense), (dense**2).sum()
    drawn = dense[:, np.repeat(found["columns"]["member"].cast(int), found["columns"]["draws"])]
    repeated = drawn / np.sqrt(draws * (drawn**2).sum(axis=0) / energy)
    assert repeated.shape[1] == draws > left.shape[1]
    assert np.allclose(left @ left.T, repeated @ repeated.T)
    assert np.allclose(middle, np.linalg.pinv(left) @ dense @ np.linalg.pinv(right))
    ours, cur, svd = found.table.rows(named=True)
    assert ours["accuracy"] == pytest.approx(1 - ((dense - left @ middle @ right) ** 2).sum() / energy)
    assert ours["space"] == np.count_nonzero(left) + np.count_nonzero(right) + middle.size < cur["space"]
    shares = np.cumsum(np.linalg.svd(dense)[1] ** 2) / energy
    assert svd["columns"] == (shares < ours["accuracy"]).sum() + 1
    assert svd["accuracy"] == pytest.approx(shares[svd["columns"] - 1], rel=1e-4)


def test_cmd_is_exact_when_its_columns_and_rows_span_the_matrix():
    dense = low_rank(np.random.default_rng(6), (30, 40), (4, 4))
    found = pm.cmd(graph_of(dense), columns=20)
    assert np.allclose(np.linalg.multi_dot(cmd_factors(found, dense)), dense)
    assert found.table.select("accuracy", "columns").row(2) == (1, 4)
    assert found.summary["accuracy"] == 1


@pytest.mark.parametrize("method", ["parafac", "tucker", "dta", "sta", "wta"])
def test_concepts_name_planted_groups_and_their_times(method):
    dense = np.zeros((9, 8, 6))
    dense[:3, :4, :3] = np.multiply.outer(np.outer([3, 2, 1], [1, 2, 3, 4]), [1, 3, 2])
    dense[5:, 5:, 3:] = np.multiply.outer(np.outer([1, 2, 3, 4], [3, 2, 1]), [1, 1, 2])
    graph = graph_of(dense, timed=True)
    found = pm.multiway_lsi(graph, k=2, top=3, method=method)
    assert found.table.select("source", "target", pl.col("peak").dt.day()).rows() == [
        (["0", "1", "2"], ["3", "2", "1"], 2),
        (["8", "7", "6"], ["5", "6", "7"], 6),
    ]
    levels = np.sqrt(14 * 30) * np.array([1, 3, 2, 0, 0, 0, 0, 0, 0, 1, 1, 2])
    assert found["activation"]["activation"].to_numpy() == pytest.approx(levels, abs=1e-2)


def test_results_carry_the_labels_of_nodes():
    nodes = pl.DataFrame({"node": ["1", "2", "3"], "name": ["Ann", None, "Cy"]})
    edges = pl.DataFrame({"source": ["1", "1", "1"], "target": ["2", "2", "3"]})
    graph = pm.load(":memory:", edges=edges, nodes=nodes, node_label="name", directed=True)
    assert pm.multiway_lsi(graph, k=1).table.select("source", "target").rows() == [(["Ann"], ["2", "Cy"])]
    assert pm.tucker(graph).table.select("member", "label").rows() == [("1", "Ann"), ("2", "2"), ("3", "Cy")]
