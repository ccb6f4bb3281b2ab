import numpy as np
import pytest
from scipy.sparse import diags_array

from plexmine.measures.spectral import krylov


def test_vectors_that_do_not_fit_cost_no_further_steps(monkeypatch):
    monkeypatch.setattr(krylov, "_BASIS_BYTES", 0)
    size = 300
    path = diags_array([np.ones(size - 1)] * 2, offsets=[-1, 1]).tocsr()
    found = krylov.leading_eigenpair(path.dot, np.ones(size), symmetric=True, tolerance=1e-12, max_iterations=size)
    wave = np.sin(np.pi * np.arange(1, size + 1) / (size + 1))
    assert found.converged
    assert found.eigenvalue == pytest.approx(2 * np.cos(np.pi / (size + 1)))
    assert found.vector == pytest.approx(wave / wave.max(), abs=1e-7)
