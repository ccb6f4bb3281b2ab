"""From a CSV file with text ids to a database file, beside DuckDB's bare read, id mapping and write.

Usage: python -m benchmarks.loading [--only ends,events,igraph,capped] [--edges 10000000] [--prepare]
"""

import resource
import tempfile
from collections.abc import Callable
from pathlib import Path

import duckdb

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.inputs.networks import work_folder
from benchmarks.measure import best_of, in_fresh_process, print_header, print_row
from plexmine.quoting import literal

CAP = 8 * 10**9
# What each kind of file has besides its ends: as it is generated, and as DuckDB is told to read it.
SHAPES = {
    "ends": {},
    "events": {
        "layer": ("'layer' || hash(i, 3) % 5", "VARCHAR"),
        "weight": ("(1 + hash(i, 4) % 1000) / 8", "DOUBLE"),
        "time": ("TIMESTAMP '2020-01-01' + to_seconds(hash(i, 5) % 100000000)", "TIMESTAMP"),
    },
}


def edge_file(edges: int, shape: str) -> Path:
    """Ten edges a node, in random order and with heavy-tailed degrees."""
    path = work_folder() / f"loading-{shape}-{edges}.csv"
    if not path.exists():
        ends = [
            f"'user' || hash(floor({edges // 10} * pow(hash(i, {side}) / 2**64, 2))::BIGINT) % 10000000000 AS {name}"
            for side, name in enumerate(("source", "target"))
        ]
        columns = ", ".join([*ends, *(f"{sql} AS {name}" for name, (sql, _) in SHAPES[shape].items())])
        duckdb.execute(f"COPY (SELECT {columns} FROM range({edges}) AS rows(i)) TO {literal(path)}")
    return path


def bare(file: Path, database: Path, shape: str) -> int:
    """No checks, no counts, and the types known beforehand."""
    types = {"source": "VARCHAR", "target": "VARCHAR"} | {name: type for name, (_, type) in SHAPES[shape].items()}
    with duckdb.connect(database) as connection:
        connection.execute(f"""
            SET enable_progress_bar = false;
            CREATE TEMP TABLE given AS FROM read_csv({literal(file)}, header = true, columns = {types});
            CREATE TABLE nodes AS SELECT (row_number() OVER () - 1)::INTEGER AS key, node
                FROM (SELECT source AS node FROM given UNION SELECT target FROM given);
            CREATE TABLE edges AS SELECT e.* REPLACE (s.key AS source, t.key AS target)
                FROM given AS e JOIN nodes AS s ON s.node = e.source JOIN nodes AS t ON t.node = e.target;
            CHECKPOINT""")
        return connection.execute("SELECT count(*) FROM nodes").fetchall()[0][0]


def ours(file: Path, database: Path, shape: str) -> int:
    return pm.load(database, edges=file).node_count


def igraph_ncol(file: Path, database: Path, shape: str) -> int:
    """Only into memory. Its input is the same edges with spaces and no header."""
    import igraph

    return igraph.Graph.Read_Ncol(str(file.with_suffix(".ncol")), directed=False).vcount()


def timed(load: Callable[[Path, Path, str], int], file: Path, shape: str) -> tuple[float, int]:
    with tempfile.TemporaryDirectory(dir=work_folder()) as folder:
        return tuple(best_of(lambda: load(file, Path(folder, "net.duckdb"), shape), repeats=1))


def compare(edges: int, shape: str, peer: Callable[[Path, Path, str], int], repeats: int) -> None:
    file = edge_file(edges, shape)
    runs = [[in_fresh_process(timed, load, file, shape) for load in (ours, peer)] for _ in range(repeats)]
    ((seconds, nodes), peak), ((their_seconds, their_nodes), their_peak) = map(min, zip(*runs, strict=True))
    assert nodes == their_nodes
    print_row([f"{edges:,} {shape}", seconds, round(peak), peer.__name__, their_seconds, round(their_peak),
               seconds / their_seconds])  # fmt: skip


def capped(file: Path) -> tuple[float, float, int]:
    """Load and run `degree` in a process that the system refuses more than `CAP` bytes."""
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))
    with tempfile.TemporaryDirectory(dir=work_folder()) as folder:
        loading, graph = best_of(lambda: pm.load(Path(folder, "net.duckdb"), edges=file), repeats=1)
        counting, degrees = best_of(lambda: pm.degree(graph).table["degree"], repeats=1)
        [layer] = graph.layers
        assert degrees.sum() == 2 * (layer.edges - layer.loops - layer.repeats)
        return loading, counting, graph.node_count


def main() -> None:
    parser = parser_of(__doc__, ["ends", "events", "igraph", "capped"])
    parser.add_argument("--edges", type=int, default=10_000_000, help="the capped run has ten times as many")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--prepare", action="store_true", help="only write the inputs")
    options = parser.parse_args()
    parts, edges = options.only, options.edges
    files = {
        part: edge_file(edges * (10 if part == "capped" else 1), part if part in SHAPES else "ends") for part in parts
    }
    if "igraph" in parts and not (ncol := files["igraph"].with_suffix(".ncol")).exists():
        duckdb.read_csv(files["igraph"]).write_csv(str(ncol), sep=" ", header=False)
    if options.prepare:
        return
    print_header("Edges", "plexmine (s)", "Peak (MB)", "Peer", "Peer (s)", "Peak (MB)", "plexmine / peer")
    for shape in SHAPES:
        if shape in parts:
            compare(edges, shape, bare, options.repeats)
    if "igraph" in parts:
        compare(edges, "ends", igraph_ncol, 1)
    if "capped" in parts:
        (loading, counting, nodes), peak = in_fresh_process(capped, files["capped"])
        print_header("Edges", "Nodes", "Load (s)", "degree (s)", "Peak (MB)")
        print_row([f"{10 * edges:,}", f"{nodes:,}", loading, counting, round(peak)])


if __name__ == "__main__":
    main()
