"""Loading lists of edges, and reading and writing whole-graph files."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import duckdb

import plexmine as pm
from benchmarks.inputs.files import SHAPES, attributed_graph, edge_file, graph_file, ncol_file
from benchmarks.inputs.networks import work_folder
from benchmarks.races.race import Lap, Race, equal_within
from plexmine.formats.graph_files import read_graph
from plexmine.quoting import literal

_EDGES = 10_000_000
_FORMATS = {"graphml": "GraphML", "gexf": "GEXF", "gml": "GML", "net": "Pajek", "mtx": "Matrix Market"}


def _loading(load: Callable[[Path, Path, str], tuple[int, int]], shape: str) -> Lap:
    file = edge_file(_EDGES, shape)

    def run() -> tuple[int, int]:
        with tempfile.TemporaryDirectory(dir=work_folder()) as folder:
            return load(file, Path(folder, "net.duckdb"), shape)

    return Lap(run, list)


def _load(file: Path, database: Path, shape: str) -> tuple[int, int]:
    graph = pm.load(database, edges=file)
    return graph.node_count, sum(layer.edges for layer in graph.layers)


def _load_bare(file: Path, database: Path, shape: str) -> tuple[int, int]:
    """No checks, no counts, and the types known beforehand."""
    types = {"source": "VARCHAR", "target": "VARCHAR"} | {name: type for name, (_, type) in SHAPES[shape].items()}
    with duckdb.connect(database) as connection:
        [(nodes, edges)] = connection.execute(f"""
            SET enable_progress_bar = false;
            CREATE TEMP TABLE given AS FROM read_csv({literal(file)}, header = true, columns = {types});
            CREATE TABLE nodes AS SELECT (row_number() OVER () - 1)::INTEGER AS key, node
                FROM (SELECT source AS node FROM given UNION SELECT target FROM given);
            CREATE TABLE edges AS SELECT e.* REPLACE (s.key AS source, t.key AS target)
                FROM given AS e JOIN nodes AS s ON s.node = e.source JOIN nodes AS t ON t.node = e.target;
            CHECKPOINT;
            SELECT (SELECT count(*) FROM nodes), count(*) FROM edges""").fetchall()
    return nodes, edges


def _read_ncol() -> Lap:
    import igraph

    read = partial(igraph.Graph.Read_Ncol, str(ncol_file(_EDGES)), directed=False)
    return Lap(read, lambda graph: [graph.vcount(), graph.ecount()])


def _read(ending: str) -> Lap:
    return Lap(partial(read_graph, graph_file(ending)), _sizes)


def _sizes(tables: Any) -> list[float]:
    return [tables.nodes.height, tables.edges.height, tables.edges["weight"].sum()]


def _read_in_igraph(ending: str) -> Lap:
    import igraph

    read = partial(igraph.Graph.Read, str(graph_file(ending)), {"net": "pajek"}.get(ending, ending))
    return Lap(read, lambda graph: [graph.vcount(), graph.ecount(), sum(graph.es["weight"])])


def _read_in_networkx() -> Lap:
    import networkx

    read = partial(networkx.read_gexf, graph_file("gexf"))
    return Lap(read, lambda graph: [len(graph), graph.size(), graph.size("weight")])


def _read_in_scipy() -> Lap:
    from scipy.io import mmread

    read = partial(mmread, graph_file("mtx"), spmatrix=False)
    return Lap(read, lambda matrix: [matrix.shape[0], matrix.nnz / 2, matrix.sum() / 2])


def _writing(ending: str, writer: Callable[[pm.Graph], Callable[[str], object]]) -> Lap:
    path, write = work_folder() / f"formats-written.{ending}", writer(attributed_graph())
    return Lap(lambda: write(str(path)), lambda _: _sizes(read_graph(path)))


def _write_in_networkx(graph: pm.Graph) -> Callable[[str], object]:
    import networkx

    return partial(networkx.write_gexf, graph.to_networkx())


_READERS = {
    "graphml": {"igraph": partial(_read_in_igraph, "graphml")},
    "gexf": {"networkx": _read_in_networkx},
    "gml": {"igraph": partial(_read_in_igraph, "gml")},
    "net": {"igraph": partial(_read_in_igraph, "net")},
    "mtx": {"scipy": _read_in_scipy},
}
_WRITERS = {
    "graphml": {"igraph": partial(_writing, "graphml", lambda graph: graph.to_igraph().write_graphml)},
    "gexf": {"networkx": partial(_writing, "gexf", _write_in_networkx)},
}

RACES = [
    Race(
        "`load` a CSV file into a database; the peer only into memory",
        "CSV10M",
        partial(_loading, _load, "ends"),
        {"igraph": _read_ncol},
        equal_within(0),
        headline=True,
        patience=60,
    ),
    *(
        Race(
            "`load` a CSV file; the peer checks and counts nothing",
            name,
            partial(_loading, _load, shape),
            {"bare DuckDB": partial(_loading, _load_bare, shape)},
            equal_within(0),
            patience=30,
        )
        for shape, name in {"ends": "CSV10M", "events": "CSV10M-events"}.items()
    ),
    *(
        Race(f"Read {_FORMATS[ending]} into memory", "W500k", partial(_read, ending), peers, equal_within(1e-9))
        for ending, peers in _READERS.items()
    ),
    *(
        Race(
            f"`export` {_FORMATS[ending]} from the file; the peer from memory",
            "W500k",
            partial(_writing, ending, lambda graph: partial(pm.export, graph)),
            peers,
            equal_within(1e-9),
        )
        for ending, peers in _WRITERS.items()
    ),
]
