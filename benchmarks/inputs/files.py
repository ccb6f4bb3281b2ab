"""Files to load: lists of edges with text ids, and one network in each whole-graph format."""

from pathlib import Path

import duckdb
import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.inputs.networks import planted_network, work_folder
from plexmine.quoting import literal

# What each kind of list has besides its ends: as it is generated, and its type.
SHAPES = {
    "ends": {},
    "events": {
        "layer": ("'layer' || hash(i, 3) % 5", "VARCHAR"),
        "weight": ("(1 + hash(i, 4) % 1000) / 8", "DOUBLE"),
        "time": ("TIMESTAMP '2020-01-01' + to_seconds(hash(i, 5) % 100000000)", "TIMESTAMP"),
    },
}
_ATTRIBUTED_NODES = 50_000


def edge_file(edges: int, shape: str = "ends") -> Path:
    """A CSV file with ten edges a node, in random order and with heavy-tailed degrees."""
    path = work_folder() / f"loading-{shape}-{edges}.csv"
    if not path.exists():
        ends = [
            f"'user' || hash(floor({edges // 10} * pow(hash(i, {side}) / 2**64, 2))::BIGINT) % 10000000000 AS {name}"
            for side, name in enumerate(("source", "target"))
        ]
        columns = ", ".join([*ends, *(f"{sql} AS {name}" for name, (sql, _) in SHAPES[shape].items())])
        duckdb.execute(f"COPY (SELECT {columns} FROM range({edges}) AS rows(i)) TO {literal(path)}").complete()
    return path


def ncol_file(edges: int) -> Path:
    """`edge_file` with spaces and no header, as igraph reads it."""
    path = edge_file(edges).with_suffix(".ncol")
    if not path.exists():
        duckdb.read_csv(edge_file(edges)).write_csv(str(path), sep=" ", header=False)
    return path


def attributed_graph() -> pm.Graph:
    """Ten weighted edges a node, and two attributes."""
    path = work_folder() / f"formats-{_ATTRIBUTED_NODES}.duckdb"
    if not path.exists():
        edges, groups = planted_network(_ATTRIBUTED_NODES)
        random = np.random.default_rng(1)
        edges = edges.with_columns(weight=random.integers(1, 1000, edges.height) / 8)
        nodes = pl.DataFrame({"node": range(len(groups)), "group": groups, "score": random.random(len(groups))})
        pm.load(path, edges=edges, nodes=nodes)
    return pm.open(path)


def graph_file(ending: str) -> Path:
    """`attributed_graph` as the peer writes it, except for GEXF."""
    path = work_folder() / f"formats-{_ATTRIBUTED_NODES}.{ending}"
    if path.exists():
        return path
    graph = attributed_graph()
    if ending == "mtx":
        from scipy.io import mmwrite

        mmwrite(path, graph.to_scipy()[0], symmetry="symmetric")
    elif ending == "gexf":
        pm.export(graph, path)
    else:
        graph.to_igraph().write(str(path), {"net": "pajek"}.get(ending, ending))
    return path
