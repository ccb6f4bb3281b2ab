import pytest

import plexmine as pm
from benchmarks.inputs.multiplexes import REAL, real_multiplex
from benchmarks.races.multiplex_peers import leiden


@pytest.mark.parametrize("name", REAL)
def test_modularity_is_at_least_leidenalgs(data, name):
    graph = real_multiplex(data, name)
    theirs = max(lap.answer(lap.run()) for lap in (leiden(graph, seed) for seed in range(2)))
    assert pm.multiplex_leiden(graph).summary["modularity"] >= max(theirs, 0.6607 * (name == "AUCS")) - 1e-12
