"""How good the sampled and searched answers on evolution and epidemics are.

PLEXMINE_DATA=FOLDER python -m benchmarks.studies.evolution [--only diameters,verdicts,survival,immunizing,seeding]
"""

from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.inputs.real_networks import load_network
from benchmarks.measure import data_folder, print_header, print_row

NETWORKS = ("as20000102", "lastfm-asia", "twitch-engb", "ego-facebook")


def diameters(data: Path) -> None:
    files = {"edges": data / "cit-hepth/cit-HepTh.txt.gz", "nodes": data / "cit-hepth/papers.csv.gz"}
    graph = pm.load(":memory:", **files, directed=True, node_time="month", ignore=["abstract"])
    exact = pm.diameter_over_time(graph, every="quarter", samples=10**6).table["effective_diameter"]
    tables = [pm.diameter_over_time(graph, every="quarter", seed=seed).table for seed in range(5)]
    rows = pl.concat([table.with_columns(error=(pl.col("effective_diameter") / exact - 1).abs()) for table in tables])
    errors = 100 * rows.filter(~pl.col("exact"))["error"]
    print_header("Sampled snapshots", "Mean error, %", "Largest error, %")
    print_row([len(errors), errors.mean(), errors.max()])


def verdicts(data: Path) -> None:
    draws = {
        "Zipf, 2.5": lambda random: random.zipf(2.5, 10_000),
        "Pareto, 2.5": lambda random: 1 + random.pareto(1.5, 10_000),
        "Pareto, 2.5, shifted to 0": lambda random: random.pareto(1.5, 10_000),
        "Poisson, 10": lambda random: random.poisson(10, 10_000),
        "Geometric, 0.1": lambda random: random.geometric(0.1, 10_000),
        "Lognormal, σ = 1": lambda random: np.ceil(random.lognormal(2, 1, 10_000)),
        "Lognormal, σ = 2": lambda random: np.ceil(random.lognormal(2, 2, 10_000)),
    }
    kinds = ("plausible power law", "power law with a cut-off", "undecided", "not a power law")
    print_header("40 samples of 10,000", *kinds)
    for name, draw in draws.items():
        columns = {f"x{seed}": draw(np.random.default_rng(seed)) for seed in range(40)}
        graph = pm.load(":memory:", nodes=pl.DataFrame({"node": np.arange(10_000), **columns}))
        found = Counter(pm.power_law(graph, target=column, resamples=200).summary["verdict"] for column in columns)
        print_row([name, *(found[kind] for kind in kinds)])


def survival(data: Path) -> None:
    graph = load_network("as20000102", data)
    print_header("Strength over threshold", "Runs alive at step 500, %", "Infected, %", "Mean field, %")
    for ratio in (0.5, 0.9, 1.5, 3.0, 10.0):
        last = pm.simulate_sis(graph, relative_strength=ratio, steps=500).table.row(-1, named=True)
        shares = last["alive"], last["share"], last["mean_field"] / graph.node_count
        print_row([ratio, *(round(100 * share, 2) for share in shares)])


def immunizing(data: Path) -> None:
    methods = ("degree", "netshield", "search")
    print_header("λ₁ without 20 nodes", "Before", *methods)
    for name in NETWORKS:
        graph = load_network(name, data)
        found = [pm.immunize(graph, k=20, method=method).summary for method in methods]
        values = found[0]["eigenvalue_before"], *(each["eigenvalue_after"] for each in found)
        print_row([name, *(f"{value:.2f}" for value in values)])


def seeding(data: Path) -> None:
    print_header("Reach of 50 seeds", "degree", "pagerank", "best_spreaders", "Its own estimate")
    for name in NETWORKS:
        graph = load_network(name, data)
        own = pm.best_spreaders(graph, k=50)
        rivals = [pm.degree(graph), pm.pagerank(graph), own]
        reaches = _simulated_reach(graph, [graph.positions(each.table["node"][:50]) for each in rivals])
        print_row([name, *(round(reach) for reach in (*reaches, own.summary["reach"]))])


def _simulated_reach(graph: pm.Graph, choices: list[np.ndarray], runs: int = 1000) -> np.ndarray:
    """Forward cascades with a coin for each link, the same for every choice of seeds."""
    matrix, random = graph.to_scipy()[0], np.random.default_rng(0)
    links, size = matrix.tocoo(), graph.node_count
    chances, reached = 1 / matrix.sum(axis=0)[links.col], np.zeros(len(choices))
    for _ in range(runs):
        live = random.random(links.nnz) < chances
        # One further node for each choice leads to its seeds.
        sources = np.r_[links.row[live], size + np.repeat(np.arange(len(choices)), len(choices[0]))]
        targets = np.concatenate([links.col[live], *choices])
        world = csr_array((np.ones(len(sources)), (sources, targets)), (size + len(choices),) * 2)
        reached += [len(breadth_first_order(world, size + each, True, False)) - 1 for each in range(len(choices))]
    return reached / runs


def main() -> None:
    parts = {part.__name__: part for part in (diameters, verdicts, survival, immunizing, seeding)}
    parser = parser_of(__doc__, parts)
    names, data = parser.parse_args().only, data_folder()
    if not data:
        parser.error("Set PLEXMINE_DATA to the folder of public data sets.")
    for name in names:
        parts[name](data)


if __name__ == "__main__":
    main()
