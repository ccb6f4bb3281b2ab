"""Generated networks with planted groups and heavy-tailed degrees, kept on disk between runs."""

import os
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import plexmine as pm

SIZES = {"G10k": 10_000, "G20k": 20_000, "G1M": 100_000, "G10M": 1_000_000}
"""The number of nodes of each named input. G10k and G20k are named for their nodes, the others for their edges."""


def work_folder() -> Path:
    """Where generated inputs are kept: `PLEXMINE_BENCHMARK_FILES`, or a folder among the temporary files."""
    folder = Path(os.environ.get("PLEXMINE_BENCHMARK_FILES") or Path(tempfile.gettempdir(), "plexmine-benchmarks"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def planted_network(
    nodes: int, degree: int = 20, mixing: float = 0.3, seed: int = 1, largest_hub: float = 50
) -> tuple[pl.DataFrame, np.ndarray]:
    """Distinct undirected edges between nodes numbered from 0, in random order, and each node's group.

    Like LFR: degrees follow a power law with exponent 2.5, up to `largest_hub` times the least; groups have 50 to
    2,000 nodes; and a share `mixing` of the edges ignores the groups.
    """
    random = np.random.default_rng(seed)
    sizes = 50 * (max(min(2000, nodes // 10), 50) / 50) ** random.random(nodes // 50 + 1)
    bounds = np.unique(np.minimum(np.cumsum([0, *sizes.astype(int)]), nodes))
    group = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
    # Each node holds as many tickets as its expected degree; an edge's ends are drawn tickets.
    tickets_held = np.rint(8 * np.minimum(1 + random.pareto(1.5, nodes), largest_hub)).astype(np.int64)
    holder = np.repeat(np.arange(nodes, dtype=np.int32), tickets_held)
    first_ticket = np.r_[0, np.cumsum(tickets_held)][bounds]
    wanted = nodes * degree // 2
    source = holder[random.integers(0, len(holder), wanted * 23 // 20)]
    inside = random.integers(first_ticket[group[source]], first_ticket[group[source] + 1])
    target = holder[np.where(random.random(len(source)) < mixing, random.integers(0, len(holder), len(source)), inside)]
    name = random.permutation(nodes)
    ends = pl.DataFrame({"source": name[np.minimum(source, target)], "target": name[np.maximum(source, target)]})
    edges = ends.filter(pl.col("source") != pl.col("target")).unique(maintain_order=True)
    return edges.sample(min(wanted, edges.height), shuffle=True, seed=seed), group[np.argsort(name)]


def named_edges(name: str, *, directed: bool = False) -> Path:
    """A Parquet file with the edges of one of `SIZES`. If `directed`, each points either way by chance."""
    path = work_folder() / f"{name}{'-directed' * directed}.parquet"
    if not path.exists():
        edges = pl.read_parquet(named_edges(name)) if directed else planted_network(SIZES[name])[0]
        if directed:
            # As they are drawn, the edges all follow one order of the nodes, and so close no cycle.
            edges = pl.DataFrame(np.random.default_rng(0).permuted(edges.to_numpy(), axis=1), edges.columns)
        edges.write_parquet(path)
    return path


def named_database(name: str, *, directed: bool = False) -> Path:
    """A database of one of `SIZES`. Its node at position i has the id i."""
    path = work_folder() / f"{name}{'-directed' * directed}.duckdb"
    if not path.exists():
        nodes = pl.DataFrame({"node": range(SIZES[name])})
        pm.load(path, edges=named_edges(name, directed=directed), nodes=nodes, directed=directed)
    return path
