"""Decompositions beside pyttb and scipy, which start from the cells in memory."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import plexmine as pm
from benchmarks.inputs.networks import work_folder
from benchmarks.inputs.real_networks import NETWORKS
from benchmarks.inputs.tensors import FLOW_MODES, flows, load_tagging
from benchmarks.races.race import Lap, Race, equal_within, from_file, on_open_graph, public_data, scored

_RANK, _SWEEPS, _DRAWS = 10, 10, 300


class Input(NamedTuple):
    name: str
    modes: list[str]
    load: Callable[[Path], object]

    def file(self) -> Path:
        path = work_folder() / f"tensor-{self.name.lower().replace(' ', '-')}.duckdb"
        if not path.exists():
            self.load(path)
        return path

    def cells(self) -> Any:
        from plexmine.tensors.building import build_tensor

        return build_tensor(pm.open(self.file()), self.modes, None, False).tensor


def _traffic(name: str, hours: int, hosts: int, rate: int, seed: int) -> Input:
    return Input(name, FLOW_MODES, lambda path: pm.load(path, edges=flows(hours, hosts, rate, seed), directed=True))


def _matrix(name: str) -> Input:
    file, options = NETWORKS[name]
    return Input(name, ["source", "target"], lambda path: pm.load(path, edges=public_data() / file, **options))


TAGS = Input("lastfm tags", ["source", "target", "tag"], lambda path: load_tagging(path, public_data()))
F50K = _traffic("F50k", 24, 300, 2_000, 9)
F200K = _traffic("F200k", 100, 2_000, 2_000, 7)
F2M = _traffic("F2M", 100, 20_000, 20_000, 7)


def _pyttb(name: str, given: Input) -> Lap:
    import pyttb

    # Once a large block has been freed, glibc keeps memory, and pyttb's many temporaries cost no page faults.
    np.empty(30_000_000, np.uint8)
    index, values, shape = given.cells()
    tensor, random = pyttb.sptensor(index.T.astype(np.int64), values[:, None], shape), np.random.default_rng(0)
    if name == "parafac":  # plexmine's start, so that the fits must agree
        fit = partial(pyttb.cp_als, tensor, _RANK, init=pyttb.ktensor([random.random((size, _RANK)) for size in shape]))
    else:
        fit = partial(pyttb.tucker_als, tensor, [_RANK] * len(shape))
    return Lap(partial(fit, maxiters=_SWEEPS, stoptol=0, printitn=0), lambda found: found[2]["fit"])


def _decomposition(name: str, given: Input, *, closed: bool = False) -> Race:
    def call(graph: pm.Graph) -> pm.Result:
        return getattr(pm, name)(graph, modes=given.modes, max_iterations=_SWEEPS, tolerance=1e-300)

    return Race(
        f"`{name}`, ten sweeps" + ", ours from the file" * closed,
        given.name,
        (from_file if closed else on_open_graph)(given.file, call, lambda found: found.summary["fit"]),
        {"pyttb": partial(_pyttb, name, given)},
        equal_within(1e-6) if name == "parafac" else scored("Fit", ".4f"),
    )


def _svds(given: Input) -> Lap:
    """It is told the least rank at which it is as accurate."""
    from scipy.sparse import csr_array
    from scipy.sparse.linalg import svds

    index, values, shape = given.cells()
    rank = pm.cmd(pm.open(given.file()), columns=_DRAWS).table["rows"][2]
    solve = partial(svds, csr_array((values, tuple(index)), shape), rank, rng=0)
    return Lap(solve, lambda found: found[1] @ found[1] / (values @ values))


def _cmd(given: Input, *, closed: bool = False) -> Race:
    def call(graph: pm.Graph) -> pm.Result:
        return pm.cmd(graph, columns=_DRAWS, compare=False)

    return Race(
        "`cmd`, beside an SVD as accurate" + ", ours from the file" * closed,
        given.name,
        (from_file if closed else on_open_graph)(given.file, call, lambda found: found.summary["accuracy"]),
        {"scipy": partial(_svds, given)},
        scored("Accuracy"),
    )


RACES = [
    _decomposition("parafac", TAGS),
    _decomposition("parafac", F2M),
    _decomposition("parafac", TAGS, closed=True),
    _decomposition("parafac", F200K, closed=True),
    _decomposition("tucker", F50K),
    _cmd(_matrix("cit-hepth")),
    _cmd(_matrix("collegemsg"), closed=True),
]
