"""Laws, evolution and epidemics beside their peers, through each interface, and at ten times the size.

python -m benchmarks.evolution [--only diameters,fits,spectra,sis,interfaces] [--size G1M] [--large G10M]
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.arguments import add_choices, parser_of
from benchmarks.inputs.networks import SIZES, named_database, named_edges, work_folder
from benchmarks.measure import best_of, data_folder, print_header, print_row, run_command

CALLS: dict[str, dict[str, Any]] = {
    "degree_distribution": {},
    "power_law": {},
    "scree": {"k": 10},
    "network_values": {},
    "densification": {},
    "diameter_over_time": {"every": "year"},
    "track_communities": {"every": "year"},
    "epidemic_threshold": {},
    "simulate_sis": {"runs": 10},
    "immunize": {},
    "best_spreaders": {},
}


def growing_database(name: str) -> Path:
    """One of `SIZES`, whose nodes arrive evenly over ten years. An edge comes with its later end."""
    path = work_folder() / f"{name}-growing.duckdb"
    if not path.exists():
        days = pl.max_horizontal("source", "target").cast(pl.Int64) * 3652 // SIZES[name]
        pm.load(
            path,
            edges=pl.read_parquet(named_edges(name)).with_columns(time=pl.date(2010, 1, 1) + pl.duration(days=days)),
        )
    return path


def diameters(arguments: argparse.Namespace) -> None:
    import networkit as nk
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    if not (data := data_folder()):
        return
    papers = np.loadtxt(data / "cit-hepth/cit-HepTh.txt.gz", np.int64)
    papers = np.where(papers < 9_000_000, papers + 10_000_000, papers)  # 2000 follows 1999
    ends = np.sort(np.unique(papers, return_inverse=True)[1], axis=1)[:, ::-1]
    ends = np.unique(ends[ends[:, 0] != ends[:, 1]], axis=0)
    year = 2001 + np.arange(len(ends)) * 10 // len(ends)
    path = work_folder() / "hepth-tenths.duckdb"
    if not path.exists():
        edges = pl.DataFrame({"source": ends[:, 0], "target": ends[:, 1], "time": year})
        pm.load(path, edges=edges.with_columns(time=pl.date("time", 1, 1)))
    snapshots = []
    for last in range(2001, 2011):  # networkit needs a connected graph
        some = ends[year <= last]
        labels = connected_components(csr_array((np.ones(len(some)), tuple(some.T)), (ends.max() + 1,) * 2), False)[1]
        giant = np.unique(some[labels[some[:, 0]] == np.bincount(labels).argmax()], return_inverse=True)[1]
        snapshots.append(nk.GraphFromCoo(tuple(giant.T.astype(np.uint64, "C")), n=int(giant.max()) + 1))

    def ours(graph: pm.Graph, **options: int) -> np.ndarray:
        return pm.diameter_over_time(graph, every="year", **options).table["effective_diameter"].to_numpy()

    def peer() -> list[float]:
        return [
            nk.distance.EffectiveDiameterApproximation(each, 0.9, 32).run().getEffectiveDiameter() for each in snapshots
        ]

    in_memory = pm.load(":memory:", edges=pm.open(path).edges())
    ours(in_memory)
    runs = {
        "networkit": best_of(peer, 3, 6),
        "plexmine": best_of(lambda: ours(in_memory)),
        "plexmine, from a closed file": best_of(lambda: ours(pm.open(path))),
        "plexmine, exact": best_of(lambda: ours(in_memory, samples=10**6), 1),
    }
    theirs, exact = runs["networkit"], runs["plexmine, exact"]
    print_header("10 snapshots of cit-HepTh", "Seconds", "Times as fast", "Largest error, %", "First", "Last")
    for name, (seconds, found) in runs.items():
        error = 100 * np.abs(found / exact.value - 1).max()
        print_row([name, seconds, theirs.seconds / seconds, error, found[0], found[-1]])


def fits(arguments: argparse.Namespace) -> None:
    import igraph

    random, size = np.random.default_rng(7), 10 * SIZES[arguments.size]
    columns = {"discrete": random.zipf(2.5, size), "continuous": 1 + random.pareto(1.5, size // 100)}
    print_header("Values", "igraph, s", "plexmine, s", "Ratio", "With 1,000 resamples, s", "Exponents")
    for method, values in columns.items():
        graph = pm.load(":memory:", nodes=pl.DataFrame({"node": np.arange(len(values)), "x": values}))
        listed = values.tolist()
        # The lowest precision of the p-value: igraph then draws one resample.
        theirs = best_of(lambda: igraph.power_law_fit(listed, method=method, p_precision=0.5).alpha)  # noqa: B023
        pm.power_law(graph, target="x", resamples=1)
        one, all = (best_of(lambda: pm.power_law(graph, target="x", resamples=n)) for n in (1, 1000))  # noqa: B023
        exponents = f"{theirs.value:.4f}, {one.value.summary['exponent']:.4f}"
        times = [theirs.seconds, one.seconds, theirs.seconds / one.seconds, all.seconds]
        print_row([f"{len(values):,} {method}", *times, exponents])


def spectra(arguments: argparse.Namespace) -> None:
    from scipy.sparse.linalg import eigsh

    graph = pm.open(named_database(arguments.size))
    matrix = graph.to_scipy()[0]
    pm.epidemic_threshold(graph)
    print_header("Eigenvalues", "scipy, s", "plexmine, s", "Ratio", "Largest difference")
    calls = {1: lambda: pm.epidemic_threshold(graph), 50: lambda: pm.scree(graph)}
    for k, call in calls.items():
        theirs = best_of(lambda: eigsh(matrix, k, which="LA", tol=1e-7, return_eigenvectors=False), 3, 2)  # noqa: B023
        ours = best_of(call, 3, 2)
        difference = np.abs(np.sort(theirs.value)[::-1] - ours.value.table["eigenvalue"].to_numpy()).max()
        print_row([k, theirs.seconds, ours.seconds, theirs.seconds / ours.seconds, difference])


def sis(arguments: argparse.Namespace) -> None:
    import EoN
    import networkx as nx
    from ndlib.models.epidemics import SISModel
    from ndlib.models.ModelConfig import Configuration

    path, twin = named_database(arguments.size), nx.Graph(pl.read_parquet(named_edges(arguments.size)).rows())
    model, settings = SISModel(twin, seed=0), Configuration()
    for name, value in {"beta": 0.02, "lambda": 0.2, "fraction_infected": 0.05}.items():
        settings.add_model_parameter(name, value)
    model.set_initial_status(settings)

    def ours(runs: int, relapse: bool = True) -> float:
        options = {"infection": 0.02, "recovery": 0.2, "initial": 0.05, "steps": 50}
        return pm.simulate_sis(pm.open(path), runs=runs, relapse=relapse, **options).summary["final_share"]

    ours(1)
    found = {
        "EoN, 1 run": best_of(lambda: EoN.fast_SIS(twin, 0.02, 0.2, rho=0.05, tmax=50)[2][-1] / len(twin), 1),
        "ndlib, 1 run": best_of(lambda: model.iteration_bunch(51, False)[-1]["node_count"][1] / len(twin), 1),
        "plexmine, 1 run": best_of(lambda: ours(1)),
        "plexmine, 100 runs": best_of(lambda: ours(100), 1),
        "plexmine, 100 runs without relapse": best_of(lambda: ours(100, False), 1),
    }
    fastest_peer = min(each.seconds for name, each in found.items() if "plexmine" not in name)
    print_header("SIS", "Seconds", "Times as fast as one run of the faster peer", "Infected at the end, %")
    for name, (seconds, share) in found.items():
        print_row([name, seconds, fastest_peer / seconds, 100 * share])


def interfaces(arguments: argparse.Namespace) -> None:
    sizes = ("G10k", arguments.size, arguments.large)
    graphs = [pm.open(growing_database(size)) for size in sizes]
    for graph in graphs:
        pm.components(graph)  # builds the matrix
    print_header("Analysis", *(f"Python, {size}" for size in sizes), f"SQL, {sizes[1]}", f"Command, {sizes[1]}")
    for name in arguments.analyses:
        print_row([name, *_times(name, graphs, growing_database(sizes[1]))])


def _times(name: str, graphs: list[pm.Graph], file: Path) -> list[float]:
    function, options = getattr(pm, name), CALLS[name]
    in_sql = f"FROM {name}({', '.join(f'{option} := {value!r}' for option, value in options.items())})"
    flags = ["--format=csv", *(f"--{option}={value}" for option, value in options.items())]
    command = [name.replace("_", "-"), str(file), *flags]
    function(graphs[0], **options)  # loads the kernels
    calls = [lambda graph=graph: function(graph, **options) for graph in graphs]
    calls += [lambda: graphs[1].sql(in_sql), lambda: run_command(*command)]
    return [best_of(call, budget=0.5).seconds for call in calls]


def main() -> None:
    parts = {part.__name__: part for part in (diameters, fits, spectra, sis, interfaces)}
    parser = parser_of(__doc__, parts)
    add_choices(parser, "--analyses", CALLS)
    parser.add_argument("--size", default="G1M", choices=SIZES)
    parser.add_argument("--large", default="G10M", choices=SIZES)
    arguments = parser.parse_args()
    for name in arguments.only:
        parts[name](arguments)


if __name__ == "__main__":
    main()
