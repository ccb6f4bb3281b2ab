"""Reading and writing whole-graph files, beside igraph and networkx.

Usage: python -m benchmarks.graph_formats [--nodes 100000] [--jobs read,write,convert] [--formats graphml,gml,...]
"""

import argparse
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import polars as pl
import scipy.io

import plexmine as pm
from benchmarks.inputs.networks import planted_network, work_folder
from benchmarks.measure import best_of, print_header, print_row
from plexmine.formats.graph_files import read_graph

READERS: dict[str, tuple[str, Callable[[str], object]]] = {
    "graphml": ("igraph", igraph.Graph.Read_GraphML),
    "gml": ("igraph", igraph.Graph.Read_GML),
    "net": ("igraph", igraph.Graph.Read_Pajek),
    "gexf": ("networkx", nx.read_gexf),
    "mtx": ("scipy", scipy.io.mmread),
}


def database(nodes: int) -> pm.Graph:
    """Ten weighted edges a node, and two attributes."""
    path = work_folder() / f"formats-{nodes}.duckdb"
    if not path.exists():
        edges, groups = planted_network(nodes)
        random = np.random.default_rng(1)
        edges = edges.with_columns(weight=random.integers(1, 1000, edges.height) / 8)
        pm.load(
            path,
            edges=edges,
            nodes=pl.DataFrame({"node": range(nodes), "group": groups, "score": random.random(nodes)}),
        )
    return pm.open(path)


def sample(graph: pm.Graph, format: str) -> Path:
    path = work_folder() / f"formats-{graph.node_count}.{format}"
    if path.exists():
        return path
    if format == "mtx":
        scipy.io.mmwrite(path, graph.to_scipy()[0], symmetry="symmetric")
    elif format == "gexf":
        pm.export(graph, path)
    else:
        graph.to_igraph().write(str(path), {"net": "pajek"}.get(format, format))
    return path


def compare(job: str, ours: Callable[[], object], peer: str = "", theirs: Callable[[], object] | None = None) -> None:
    seconds = best_of(ours).seconds
    other = best_of(theirs).seconds if theirs else None
    print_row([job, seconds, peer, other or "", f"{other / seconds:.1f}x" if other else ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=100_000)
    parser.add_argument("--jobs", default="read,write,convert", help="or prepare, which only writes the inputs")
    parser.add_argument("--formats", default="graphml,gml,net,gexf,mtx,csv,parquet,mpx,edges")
    options = parser.parse_args()
    jobs, formats, graph = options.jobs.split(","), options.formats.split(","), database(options.nodes)
    warnings.simplefilter("ignore")
    print_header("Job", "plexmine (s)", "Peer", "Peer (s)", "Ratio")
    for format in formats:
        if format in READERS and {"read", "prepare"} & set(jobs):
            path, (peer, read) = str(sample(graph, format)), READERS[format]
            if "read" in jobs:
                compare(f"Read {format}", partial(read_graph, path), peer, partial(read, path))
        if "write" in jobs and format not in ("gml", "net", "mtx"):
            out = work_folder() / f"formats-out-{format}.{format}"
            peer, write = "", None
            if format in ("graphml", "gexf"):
                peer = READERS[format][0]
                writer = (
                    partial(nx.write_gexf, graph.to_networkx()) if format == "gexf" else graph.to_igraph().write_graphml
                )
                write = partial(writer, str(out))
            compare(f"Write {format}", partial(pm.export, graph, out), peer, write)
    if "convert" in jobs:
        for convert in (graph.to_networkx, graph.to_igraph):
            compare(convert.__name__, convert)


if __name__ == "__main__":
    main()
