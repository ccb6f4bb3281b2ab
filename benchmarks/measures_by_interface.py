"""Every measure through Python, SQL and the command line, and at ten times the size.

python -m benchmarks.measures_by_interface [--only overview,katz]
"""

from typing import Any

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.inputs.networks import named_database
from benchmarks.measure import best_of, print_header, print_row, run_command

CALLS: dict[str, dict[str, Any]] = {
    "overview": {},
    "degree": {},
    "pagerank": {},
    "hits": {},
    "eigenvector": {},
    "katz": {},
    "betweenness": {"samples": 128},
    "closeness": {"samples": 256},
    "clustering": {},
    "core_numbers": {},
    "components": {},
    "assortativity": {},
    "shortest_paths": {"sources": 0},
    "hop_plot": {},
}


def _times(name: str, small: pm.Graph, graph: pm.Graph, large: pm.Graph) -> list[float]:
    function, options = getattr(pm, name), CALLS[name]
    in_sql = f"FROM {name}({', '.join(f'{option} := {value}' for option, value in options.items())})"
    flags = ["--format=csv", *(f"--{option}={value}" for option, value in options.items())]
    command = [name.replace("_", "-"), str(named_database("G1M")), *flags]
    function(small, **options)  # loads the kernels
    calls = [
        lambda: function(small, **options),
        lambda: function(graph, **options),
        lambda: function(large, **options),
        lambda: graph.sql(in_sql),
        lambda: run_command(*command),
    ]
    return [best_of(call, budget=0.7).seconds for call in calls]


def main() -> None:
    names = parser_of(__doc__, CALLS).parse_args().only
    graphs = [pm.open(named_database(size)) for size in ("G10k", "G1M", "G10M")]
    for graph in graphs:
        pm.components(graph)  # builds the matrix
    print_header("Analysis", "Python, G10k", "Python, G1M", "Python, G10M", "SQL, G1M", "Command, G1M")
    for name in names:
        print_row([name, *_times(name, *graphs)])


if __name__ == "__main__":
    main()
