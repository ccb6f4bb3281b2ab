"""Dense groups, overlap, local search, ensembles and evaluation, beside the fastest peer that does the same job.

python -m benchmarks.covers speed [--only JOB,...] [INPUT ...]   on G10k and G1M unless others are named
python -m benchmarks.covers recovery                             how well each method finds planted covers
"""

import multiprocessing
from collections.abc import Callable
from functools import cached_property, partial
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import triu

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.inputs.networks import SIZES, named_database, planted_network
from benchmarks.inputs.real_networks import load_network
from benchmarks.measure import best_of, data_folder, print_header, print_row

_PEER_SECONDS = 10
_STARTS = 100

Run = Callable[[], object]


class Input:
    """A network in each library's form. Building them is not timed."""

    def __init__(self, name: str) -> None:
        folder = data_folder()
        self.graph = load_network(name, folder) if folder and name not in SIZES else pm.open(named_database(name))
        self.size, self.ends = self.graph.node_count, triu(self.graph.adjacency(directed=False)).coords
        self.labels = planted_network(self.size)[1] if name in SIZES else self.found.table["community"].to_numpy()

    @cached_property
    def found(self) -> pm.Result:
        return pm.louvain(self.graph)

    @cached_property
    def igraph(self) -> Any:
        import igraph

        return igraph.Graph(self.size, np.column_stack(self.ends).tolist())

    @cached_property
    def networkit(self) -> Any:
        import networkit

        return networkit.GraphFromCoo(tuple(end.astype(np.uint64) for end in self.ends), n=self.size)

    @cached_property
    def networkx(self) -> Any:
        import networkx

        return networkx.Graph(np.column_stack(self.ends).tolist())


def _cliques(given: Input) -> tuple[Run, dict[str, Run]]:
    from networkit.clique import MaximalCliques

    other = given.networkit
    peers = {"igraph": partial(given.igraph.maximal_cliques, 3), "networkit": lambda: MaximalCliques(other).run()}
    return partial(pm.cliques, given.graph), peers


def _percolation(given: Input) -> tuple[Run, dict[str, Run]]:
    from networkx.algorithms.community import k_clique_communities

    other = given.networkx
    return partial(pm.clique_percolation, given.graph, k=4), {"networkx": lambda: list(k_clique_communities(other, 4))}


def _local(given: Input) -> tuple[Run, dict[str, Run]]:
    from networkit.scd import GCE

    starts, other = np.random.default_rng(0).choice(given.size, _STARTS, replace=False).tolist(), given.networkit
    ours = partial(pm.local_community, given.graph, nodes=given.graph.node_ids[starts].to_list(), separately=True)
    return ours, {"networkit": lambda: GCE(other, "M").run(set(starts))}


def _lfm(given: Input) -> tuple[Run, dict[str, Run]]:
    import networkit

    other = given.networkit
    return partial(pm.lfm, given.graph), {
        "networkit": lambda: networkit.community.LFM(other, networkit.scd.LFMLocal(other)).run()
    }


def _quality(given: Input) -> tuple[Run, dict[str, Run]]:
    labels, other = given.found.table["community"].to_list(), given.igraph
    ours = partial(pm.community_quality, given.graph, partition=given.found)
    return ours, {"igraph, modularity alone": partial(other.modularity, labels)}


def _compare(given: Input) -> tuple[Run, dict[str, Run]]:
    from igraph import compare_communities

    both = given.found.table["community"].to_list(), given.labels.tolist()
    reference = given.graph.node_table(community=given.labels)
    ours = partial(pm.compare_partitions, given.graph, partition=given.found, reference=reference)
    return ours, {
        "igraph, NMI, ARI and VI": lambda: [compare_communities(*both, each) for each in ("nmi", "adjusted_rand", "vi")]
    }


def _attributes(given: Input) -> tuple[Run, dict[str, Run]]:
    from sklearn.metrics import silhouette_score

    size = min(given.size, 30_000)
    labels = given.labels[:size] % 20
    table = np.random.default_rng(0).normal(size=(size, 8)) + labels[:, None]
    graph = pm.load(":memory:", nodes=pl.DataFrame(table).with_columns(node=np.arange(size), team=labels))
    return partial(pm.attribute_quality, graph, partition="team"), {
        "scikit-learn": partial(silhouette_score, table, labels)
    }


def _consensus(method: str, given: Input) -> tuple[Run, dict[str, Run]]:
    runs = [pm.label_propagation(given.graph, seed=seed) for seed in range(10)]
    return partial(pm.consensus, given.graph, partitions=runs, method=method), {}


def _without_peer(name: str, given: Input) -> tuple[Run, dict[str, Run]]:
    return partial(getattr(pm, name), given.graph), {}


JOBS: dict[str, Callable[[Input], tuple[Run, dict[str, Run]]]] = {
    "cliques": _cliques,
    "clique_percolation": _percolation,
    "local_community": _local,
    "lfm": _lfm,
    "community_quality": _quality,
    "compare_partitions": _compare,
    "attribute_quality": _attributes,
    **{name: partial(_consensus, name) for name in ("cspa", "mcla")},
    **{name: partial(_without_peer, name) for name in ("copra", "moses", "licod", "seed_centric")},
}


def speed(inputs: list[str], only: list[str]) -> None:
    print_header("Input", "Job", "plexmine, s", "Fastest peer", "Peer, s", "Ratio")
    for name in inputs or ["G10k", "G1M"]:
        given = Input(name)
        for job in only:
            ours, peers = JOBS[job](given)
            seconds = best_of(ours, budget=2).seconds
            if not peers:
                print_row([name, job, seconds, "", "", ""])
                continue
            slower, peer = min((_cut_off(run), each) for each, run in peers.items())
            over = "over " * (slower == _PEER_SECONDS)
            print_row([name, job, seconds, peer, f"{over}{slower:.3g}", f"{over}{slower / seconds:.3g}x"])


def recovery() -> None:
    methods = {"clique_percolation": {"k": 4}, "copra": {}, "lfm": {}, "moses": {}, "leiden": {}}
    print_header("Communities a node", *(f"`{name}`" for name in methods))
    for memberships in (1, 1.2, 2, 3):
        graph, truth = _planted_cover(memberships)
        found = (getattr(pm, name)(graph, **options) for name, options in methods.items())
        scores = (pm.compare_partitions(graph, partition=each, reference=truth).summary for each in found)
        print_row([f"{memberships}", *(f"{each['overlapping_nmi']:.2f}" for each in scores)])


def _planted_cover(memberships: float, size: int = 2000, members: int = 25) -> tuple[pm.Graph, pl.DataFrame]:
    """Groups in which half of the pairs are linked, and two further links a node on average."""
    random = np.random.default_rng(1)
    places = np.concatenate([random.permutation(size) for _ in range(int(np.ceil(memberships)))])
    groups = places[: int(size * memberships)].reshape(-1, members)
    pairs = np.array([pair for group in groups for pair in combinations(group, 2)])
    edges = np.vstack([pairs[random.random(len(pairs)) < 0.5], random.integers(0, size, (size, 2))])
    truth = pl.DataFrame({"node": groups.ravel(), "community": np.arange(groups.size) // members})
    return pm.load(":memory:", edges=pl.DataFrame(edges, ["source", "target"])), truth


def _cut_off(run: Run) -> float:
    """A peer's best time. It runs in a fork, since few of them can be interrupted."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(best_of(run, budget=2).seconds))
    child.start()
    seconds: float = receiver.recv() if receiver.poll(_PEER_SECONDS) else _PEER_SECONDS
    child.kill()
    child.join()
    return seconds


if __name__ == "__main__":
    parser = parser_of(__doc__, JOBS)
    parser.add_argument("job", choices=["speed", "recovery"])
    parser.add_argument("inputs", nargs="*")
    arguments = parser.parse_intermixed_args()
    if arguments.job == "speed":
        speed(arguments.inputs, arguments.only)
    else:
        recovery()
