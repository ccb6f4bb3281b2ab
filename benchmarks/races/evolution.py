"""Diameters over time, power laws, eigenvalues and epidemics."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.inputs.networks import work_folder
from benchmarks.inputs.simple_graphs import SimpleGraph
from benchmarks.races.race import Entrant, Lap, Race, equal_within, from_file, on_open_graph, public_data, scored

_G1M = SimpleGraph("G1M")
_YEARS = range(2001, 2011)
_EVERY_NODE = 10**6
_INFECTION, _RECOVERY, _INITIAL, _STEPS = 0.02, 0.2, 0.05, 50


def _citations() -> pl.DataFrame:
    """cit-hepth without direction, in the order of the later paper, and a tenth of the links to each of `_YEARS`."""
    path = work_folder() / "hepth-tenths.parquet"
    if not path.exists():
        papers = np.loadtxt(public_data() / "cit-hepth/cit-HepTh.txt.gz", np.int64)
        papers = np.where(papers < 9_000_000, papers + 10_000_000, papers)  # 2000 follows 1999
        ends = np.sort(np.unique(papers, return_inverse=True)[1], axis=1)[:, ::-1]
        edges = pl.DataFrame(np.unique(ends[ends[:, 0] != ends[:, 1]], axis=0), ["source", "target"])
        edges.with_columns(time=pl.date(_YEARS[0] + pl.int_range(pl.len()) * 10 // pl.len(), 1, 1)).write_parquet(path)
    return pl.read_parquet(path)


def _citations_file() -> Path:
    path = work_folder() / "hepth-tenths.duckdb"
    if not path.exists():
        pm.load(path, edges=_citations())
    return path


def _diameters(graph: pm.Graph, samples: int | None = None) -> np.ndarray:
    return pm.diameter_over_time(graph, every="year", samples=samples).table["effective_diameter"].to_numpy()


def _diameters_in_memory(samples: int | None) -> Lap:
    graph = pm.load(":memory:", edges=_citations())
    return Lap(lambda: _diameters(graph, samples), _largest_error)


def _largest_error(found: Any) -> float:
    path = work_folder() / "hepth-tenths-diameters.npy"
    if not path.exists():
        np.save(path, _diameters(pm.open(_citations_file()), _EVERY_NODE))
    return float(np.abs(found / np.load(path) - 1).max())


def _networkit_diameters() -> Lap:
    import networkit

    edges, snapshots = _citations(), []
    for year in _YEARS:
        ends = edges.filter(pl.col("time").dt.year() <= year)[:, :2].to_numpy()
        whole = networkit.GraphFromCoo(tuple(ends.T.astype(np.uint64, "C")), n=int(ends.max()) + 1)
        # Its estimate needs a connected graph.
        snapshots.append(networkit.components.ConnectedComponents.extractLargestConnectedComponent(whole, True))
    estimate = networkit.distance.EffectiveDiameterApproximation
    return Lap(lambda: [estimate(each, 0.9, 32).run().getEffectiveDiameter() for each in snapshots], _largest_error)


def _diameter_race(job: str, ours: Entrant) -> Race:
    peers = {"networkit": _networkit_diameters}
    return Race(job, "cit-hepth in 10 snapshots", ours, peers, scored("Largest error", ".1%"))


def _values(discrete: bool) -> np.ndarray:
    random = np.random.default_rng(7)
    return random.zipf(2.5, 1_000_000) if discrete else 1 + random.pareto(1.5, 10_000)


def _power_law_race(job: str, *, discrete: bool, resamples: int, peer_resamples: int) -> Race:
    def ours() -> Lap:
        nodes = pl.DataFrame({"x": _values(discrete)}).with_row_index("node")
        graph = pm.load(":memory:", nodes=nodes)
        return Lap(lambda: pm.power_law(graph, target="x", resamples=resamples).summary["exponent"], float)

    def peer() -> Lap:
        import igraph

        values, method = _values(discrete).tolist(), "discrete" if discrete else "continuous"
        precision = 0.5 / peer_resamples**0.5  # from which igraph derives their number
        return Lap(lambda: igraph.power_law_fit(values, method=method, p_precision=precision).alpha, float)

    name = "1M whole numbers" if discrete else "10,000 real numbers"
    return Race(job, name, ours, {"igraph": peer}, scored("Exponent", ".4f"), patience=4)


def _eigenvalue_race(job: str, analysis: str, count: int, tolerance: float) -> Race:
    """The peer gets the analysis's own tolerance."""

    def peer() -> Lap:
        from scipy.sparse.linalg import eigsh

        matrix = _G1M.scipy()
        return Lap(lambda: eigsh(matrix, count, which="LA", tol=tolerance, return_eigenvectors=False), np.sort)

    ours = on_open_graph(
        _G1M.file,
        lambda graph: getattr(pm, analysis)(graph),
        lambda found: np.sort(found.table["eigenvalue"]),
    )
    return Race(job, _G1M.name, ours, {"scipy": peer}, equal_within(1e-9))


def _sis(graph: pm.Graph) -> pm.Result:
    options = {"infection": _INFECTION, "recovery": _RECOVERY, "initial": _INITIAL, "steps": _STEPS}
    return pm.simulate_sis(graph, runs=1, relapse=False, **options)


def _ndlib_sis() -> Lap:
    import networkx
    from ndlib.models.epidemics import SISModel
    from ndlib.models.ModelConfig import Configuration

    graph = networkx.Graph(_G1M.edges().rows())
    model, settings = SISModel(graph, seed=0), Configuration()
    for name, value in {"beta": _INFECTION, "lambda": _RECOVERY, "fraction_infected": _INITIAL}.items():
        settings.add_model_parameter(name, value)
    model.set_initial_status(settings)

    def run() -> list[Any]:
        model.reset()  # or a second lap would go on from the first
        return list(model.iteration_bunch(_STEPS + 1, False))  # its first iteration only reports the start

    return Lap(run, lambda steps: steps[-1]["node_count"][1] / len(graph))


RACES = [
    _diameter_race("`diameter_over_time`", partial(_diameters_in_memory, None)),
    _diameter_race("`diameter_over_time`, from the file", from_file(_citations_file, _diameters, _largest_error)),
    _diameter_race("`diameter_over_time`, exact against an estimate", partial(_diameters_in_memory, _EVERY_NODE)),
    _power_law_race("`power_law`, one resample", discrete=True, resamples=1, peer_resamples=1),
    _power_law_race("`power_law`, 1,000 resamples against one", discrete=True, resamples=1000, peer_resamples=1),
    _power_law_race("`power_law`, 20 resamples", discrete=False, resamples=20, peer_resamples=20),
    _eigenvalue_race("`epidemic_threshold`", "epidemic_threshold", 1, 1e-8),
    _eigenvalue_race("`scree`, 50 eigenvalues", "scree", 50, 1e-6),
    Race(
        "`simulate_sis`, one run of 50 steps",
        "G1M",
        from_file(_G1M.file, _sis, lambda found: found.summary["final_share"]),
        {"ndlib": _ndlib_sis},
        scored("Infected", ".1%"),
        headline=True,
        patience=60,
    ),
]
