"""Load a list of edges and run `degree` in a process that the system refuses more than so much memory.

python -m benchmarks.studies.memory_cap [--edges 100000000] [--gigabytes 8]
"""

import argparse
import resource
import tempfile
from pathlib import Path

import plexmine as pm
from benchmarks.inputs.files import edge_file
from benchmarks.inputs.networks import work_folder
from benchmarks.measure import best_of, in_fresh_process, print_header, print_row


def capped(file: Path, cap: int) -> tuple[int, float, float]:
    resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
    with tempfile.TemporaryDirectory(dir=work_folder()) as folder:
        loading, graph = best_of(lambda: pm.load(Path(folder, "net.duckdb"), edges=file), repeats=1)
        counting, degrees = best_of(lambda: pm.degree(graph).table["degree"], repeats=1)
        [layer] = graph.layers
        assert degrees.sum() == 2 * (layer.edges - layer.loops - layer.repeats)
        return graph.node_count, loading, counting


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, default=100_000_000)
    parser.add_argument("--gigabytes", type=int, default=8)
    options = parser.parse_args()
    (nodes, *seconds), peak = in_fresh_process(capped, edge_file(options.edges), options.gigabytes * 10**9)
    print_header("Edges", "Nodes", "Load (s)", "degree (s)", "Peak (MB)")
    print_row([f"{options.edges:,}", f"{nodes:,}", *seconds, round(peak)])


if __name__ == "__main__":
    main()
