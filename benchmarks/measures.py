"""The everyday measures beside igraph and networkit, on an open graph and from a cold file.

python -m benchmarks.measures [--inputs G10k,G1M] [--only pagerank,cores] [--peers igraph]
"""

import warnings
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import igraph
import networkit
import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.arguments import add_choices, parser_of
from benchmarks.inputs.networks import SIZES, named_database, named_edges, work_folder
from benchmarks.measure import Timed, best_of, data_folder, print_header, print_row

REAL = {
    "hepth": ("cit-hepth/cit-HepTh.txt.gz", {"separator": "\t", "comment_prefix": "#", "has_header": False}),
    "pages": ("facebook-pages/facebook_edges.csv.gz", {}),
    "facebook": ("ego-facebook/facebook_combined.txt", {"separator": " ", "has_header": False}),
}
REAL_WITH_DIRECTION = ("hepth",)
PEERS = ("igraph", "networkit")
ALL_PAIRS_UP_TO = 30_000


class Input:
    """One simple graph in each library's own form. Node i has the id i."""

    def __init__(self, name: str, directed: bool, weighted: bool = False) -> None:
        self.name, self.directed, self.weighted = name, directed, weighted
        self.edges = named_edges(name, directed=directed) if name in SIZES else _real_edges(name, directed)
        self.size = SIZES.get(name) or int(pl.read_parquet(self.edges).to_numpy().max()) + 1
        self.edges = _with_weights(self.edges) if weighted else self.edges
        self._loaded: dict[str, Timed[Any]] = {}

    @cached_property
    def file(self) -> Path:
        if self.name in SIZES and not self.weighted:
            return named_database(self.name, directed=self.directed)
        path = self.edges.with_suffix(".duckdb")
        if not path.exists():
            pm.load(path, edges=self.edges, nodes=pl.DataFrame({"node": range(self.size)}), directed=self.directed)
        return path

    @cached_property
    def plexmine(self) -> pm.Graph:
        return pm.open(self.file)

    def of_peer(self, peer: str) -> Timed[Any]:
        """The peer's graph, and the time to build it from the edge file."""
        if peer not in self._loaded:
            self._loaded[peer] = best_of(getattr(self, f"_{peer}"), budget=1)
        return self._loaded[peer]

    def _igraph(self) -> Any:
        # It takes pairs of Python numbers several times faster than an array.
        columns = pl.read_parquet(self.edges).to_dict(as_series=False)
        pairs = zip(columns.pop("source"), columns.pop("target"), strict=True)
        return igraph.Graph(self.size, pairs, directed=self.directed, edge_attrs=columns)

    def _networkit(self) -> Any:
        sources, targets = (column.to_numpy().astype(np.uint64) for column in pl.read_parquet(self.edges))
        return networkit.GraphFromCoo((sources, targets), n=self.size, directed=self.directed)


class Job(NamedTuple):
    analysis: str
    peers: dict[str, Callable[[Any], Any]]
    options: tuple[tuple[str, Any], ...] = ()
    directed: bool = False
    all_pairs: bool = False
    weighted: bool = False


def _ran(algorithm: Any) -> Any:
    algorithm.run()
    return algorithm


def _networkit_pagerank(graph: Any) -> Any:
    sinks = networkit.centrality.SinkHandling.DistributeSinks
    algorithm = networkit.centrality.PageRank(graph, tol=1e-12, distributeSinks=sinks)
    algorithm.norm = networkit.centrality.Norm.L1_NORM
    return _ran(algorithm).scores()


def _igraph_hits(graph: Any) -> Any:
    return graph.authority_score()  # half of the job: it finds the hubs as well, and drops them


_PAGERANK = {"igraph": lambda graph: graph.pagerank(), "networkit": _networkit_pagerank}
_LENGTHS = (("length", "weight"),)
JOBS = {
    "closeness": Job(
        "closeness",
        {
            "networkit": lambda graph: _ran(networkit.centrality.Closeness(graph, True, 1)).scores(),
            "igraph": lambda graph: graph.closeness(),
        },
        all_pairs=True,
    ),
    "betweenness": Job(
        "betweenness",
        {
            "igraph": lambda graph: graph.betweenness(),
            "networkit": lambda graph: np.divide(_ran(networkit.centrality.Betweenness(graph)).scores(), 2),
        },
        all_pairs=True,
    ),
    "closeness-by-length": Job(
        "closeness",
        {"igraph": lambda graph: graph.closeness(weights="weight")},
        _LENGTHS,
        all_pairs=True,
        weighted=True,
    ),
    "betweenness-by-length": Job(
        "betweenness",
        {"igraph": lambda graph: graph.betweenness(weights="weight")},
        _LENGTHS,
        all_pairs=True,
        weighted=True,
    ),
    "pagerank": Job("pagerank", _PAGERANK),
    "pagerank-directed": Job("pagerank", _PAGERANK, directed=True),
    "pagerank-personal": Job(
        "pagerank", {"igraph": lambda graph: graph.personalized_pagerank(reset_vertices=[0])}, (("restart", ["0"]),)
    ),
    "hits": Job("hits", {"igraph": _igraph_hits}, directed=True),
    "eigenvector": Job("eigenvector", {"igraph": lambda graph: graph.eigenvector_centrality()}),
    "clustering": Job(
        "clustering",
        {
            "igraph": lambda graph: graph.transitivity_local_undirected(mode="zero"),
            "networkit": lambda graph: _ran(networkit.centrality.LocalClusteringCoefficient(graph, True)).scores(),
        },
    ),
    "cores": Job(
        "core_numbers",
        {
            "igraph": lambda graph: graph.coreness(),
            "networkit": lambda graph: _ran(networkit.centrality.CoreDecomposition(graph)).scores(),
        },
    ),
    "components": Job(
        "components",
        {
            "igraph": lambda graph: graph.connected_components().membership,
            "networkit": lambda graph: _ran(networkit.components.ConnectedComponents(graph)).getPartition().getVector(),
        },
    ),
}


def compare(given: Input, name: str, peers: list[str]) -> None:
    job = JOBS[name]

    def ours(graph: pm.Graph) -> pm.Result:
        result: pm.Result = getattr(pm, job.analysis)(graph, **dict(job.options))
        return result

    ours(Input("G10k", job.directed, job.weighted).plexmine.view(node_filter="node LIKE '%0'"))  # loads the kernels
    cold = best_of(lambda: ours(_reopened(given)), budget=1).seconds
    seconds, result = best_of(lambda: ours(given.plexmine), repeats=7, budget=2)
    warm, loaded, differences = {}, [], []
    for peer in (each for each in job.peers if each in peers):
        loading, graph = given.of_peer(peer)
        warm[peer], values = best_of(partial(job.peers[peer], graph), repeats=7, budget=2)
        loaded.append(loading + warm[peer])
        differences.append(_difference(result, values))
    if warm:
        shown, ratio = (warm.get(peer, "") for peer in PEERS), min(warm.values()) / seconds
        print_row([name, given.name, seconds, *shown, f"{ratio:.1f}x", f"{differences[0]:.0e}", cold, min(loaded)])


def _reopened(given: Input) -> pm.Graph:
    given.plexmine = pm.open(given.file)
    return given.plexmine


def _difference(result: pm.Result, values: Any) -> float:
    """The largest difference as a share of the largest value; for a partition, in the number of groups."""
    ours = result.table.sort(pl.col("node").cast(pl.Int64)).to_series(1).to_numpy()
    if "components" in result.summary:
        return float(len(set(zip(ours, values, strict=True))) * 2 - len(set(ours)) - len(set(values)))
    return float(np.abs(ours - np.asarray(values)).max() / ours.max())


def _real_edges(name: str, directed: bool) -> Path:
    path, folder = work_folder() / f"measures-{name}{'-directed' * directed}.parquet", data_folder()
    if not path.exists() and folder:
        file, dialect = REAL[name]
        ends = pl.read_csv(folder / file, **dialect).to_numpy()  # type: ignore[arg-type]
        ends = ends[ends[:, 0] != ends[:, 1]]
        ends = np.unique(ends if directed else np.sort(ends), axis=0)
        pl.DataFrame(np.unique(ends, return_inverse=True)[1], ["source", "target"]).write_parquet(path)
    return path


def _with_weights(plain: Path) -> Path:
    path = plain.with_stem(f"{plain.stem}-weighted")
    if not path.exists():
        edges = pl.read_parquet(plain)
        edges.with_columns(weight=np.random.default_rng(0).integers(1, 101, edges.height)).write_parquet(path)
    return path


def _runs(inputs: list[str], jobs: list[str]) -> Iterator[tuple[Input, str]]:
    for name in (each for each in inputs if each in SIZES or data_folder()):
        for kind in dict.fromkeys((JOBS[job].directed, JOBS[job].weighted) for job in jobs):
            if kind[0] and name in REAL and name not in REAL_WITH_DIRECTION:
                continue
            given = Input(name, *kind)
            fitting = [job for job in jobs if given.size <= ALL_PAIRS_UP_TO or not JOBS[job].all_pairs]
            yield from ((given, job) for job in fitting if (JOBS[job].directed, JOBS[job].weighted) == kind)


def main() -> None:
    parser = parser_of(__doc__, JOBS)
    add_choices(parser, "--peers", PEERS)
    parser.add_argument("--inputs", default=["G10k", "G1M", "G10M", *REAL], type=lambda text: text.split(","))
    chosen = parser.parse_args()
    warnings.filterwarnings("ignore", category=RuntimeWarning, module="__main__")  # igraph on scores near 0
    print_header("Job", "Input", "plexmine", *PEERS, "Speed-up", "Difference", "plexmine, cold", "Best peer, cold")
    for given, name in _runs(chosen.inputs, chosen.only):
        compare(given, name, chosen.peers)


if __name__ == "__main__":
    main()
