import numpy as np
import pytest

from plexmine.core.matrices import link_matrix


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize(("size", "links"), [(1, 0), (5, 0), (9, 40), (900, 250_000)])
def test_links_with_repeats_and_loops_fill_the_cells_of_a_dense_matrix(size, links, symmetric):
    sources, targets = np.random.default_rng(size).integers(0, size, (2, links), dtype=np.int32)
    dense = np.zeros((size, size), bool)
    dense[sources, targets] = True
    rows, columns = (dense | dense.T if symmetric else dense).nonzero()
    matrix = link_matrix(size, sources, targets, None, symmetric=symmetric)
    assert np.array_equal(np.diff(matrix.indptr), np.bincount(rows, minlength=size))
    assert np.array_equal(matrix.indices, columns)
    assert matrix.data.tolist() == [1] * len(rows)
