"""How well a network is compared with, and matched to, a renamed copy that has lost 2% of its links.

python -m benchmarks.studies.graph_similarity [--only low_rank,matching,large]
"""

from functools import partial

import numpy as np
from scipy.optimize import quadratic_assignment

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.inputs.real_networks import load_network
from benchmarks.inputs.renamed_copies import Copies, score_matrix
from benchmarks.measure import best_of, data_folder, print_header, print_row


def _small_copies(*names: str) -> dict[str, Copies]:
    pairs = {"Generated": Copies.generated(1000)}
    if data := data_folder():
        for name in names:
            graph = load_network(name, data)
            ends = np.transpose(graph.adjacency().nonzero())
            ends = ends if graph.directed else ends[ends[:, 0] < ends[:, 1]]
            pairs[name] = Copies.of(ends, graph.node_count, directed=graph.directed)
    return pairs


def low_rank() -> None:
    print_header("Input", "Nodes", "Error at rank 10", "Speed-up")
    for name, (graph, other, _) in _small_copies("polblogs", "collegemsg").items():
        size = graph.node_count
        calls = [partial(pm.graph_similarity, graph, other=other, method=each) for each in ("exact", "low_rank")]
        exact, low = (score_matrix(call(k=size), size) for call in calls)
        slow, quick = (best_of(partial(call, k=10), 2, 1).seconds for call in calls)
        print_row([name, size, float(np.linalg.norm(exact - low)), slow / quick])


def matching() -> None:
    print_header("Input", "Nodes", "Matched right", "With refine=False", "scipy's FAQ")
    for name, copies in _small_copies("caltech36", "polblogs").items():
        ask = partial(pm.projected_correlation, copies.first, other=copies.second)
        theirs = quadratic_assignment(*(each.adjacency().toarray() for each in copies[:2]), options={"maximize": True})
        ours = (copies.matched_right(ask(refine=each)) for each in (True, False))
        print_row([name, len(copies.renamed), *ours, float((theirs.col_ind == copies.renamed).mean())])


def large() -> None:
    print_header("Nodes", "graph_similarity discards", "Rounds of projected_correlation", "Matched right")
    for size in (10_000, 100_000):
        copies = Copies.generated(size)
        discarded = pm.graph_similarity(copies.first, other=copies.second).summary["discarded"]
        found = pm.projected_correlation(copies.first, other=copies.second)
        print_row([size, discarded, found.summary["iterations"], f"{copies.matched_right(found):.2%}"])


def main() -> None:
    parts = {each.__name__: each for each in (low_rank, matching, large)}
    for name in parser_of(__doc__, parts).parse_args().only:
        parts[name]()


if __name__ == "__main__":
    main()
