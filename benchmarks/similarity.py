"""Similarity, roles and derived graphs beside the fastest other libraries.

python -m benchmarks.similarity [--only overall,each] [--inputs G10k,G1M] [--graphrole PYTHON]
"""

import subprocess
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

import plexmine as pm
from benchmarks.arguments import parser_of
from benchmarks.inputs.attributed import load_facebook_pages
from benchmarks.inputs.networks import work_folder
from benchmarks.measure import best_of, data_folder, in_fresh_process, print_header, print_row
from benchmarks.measures import REAL, Input
from plexmine.settings import thread_count

K = 10
_GRAPHROLE = """
import sys, time, warnings, networkx, numpy, graphrole
warnings.simplefilter("ignore")
graph = networkx.Graph(numpy.load(sys.argv[1]).tolist())
began = time.perf_counter()
graphrole.RoleExtractor(n_roles=4).extract_role_factors(graphrole.RecursiveFeatureExtractor(graph).extract_features())
print(time.perf_counter() - began)
"""


class Race(NamedTuple):
    """Each peer returns numbers that must equal `compared` of our result, in any order."""

    ours: Callable[[], pm.Result]
    peers: dict[str, Callable[[], Any]]
    compared: str | None = "similarity"


@cache
def network(name: str) -> Input:
    return Input(name, False)


def links_of(name: str) -> sparse.csr_array:
    return network(name).plexmine.to_scipy()[0]


def _rare(links: sparse.csr_array) -> sparse.csr_array:
    return links @ sparse.diags_array(1 / np.log(np.maximum(np.diff(links.indptr), 2)))


def overall(name: str) -> Race:
    links = links_of(name)

    def product() -> Any:
        best, rare = np.empty(0), _rare(links)
        for first in range(0, links.shape[0], 4096):  # whole, the product of the large inputs fits no memory
            block = (rare[first : first + 4096] @ links).tocoo()
            kept = (block.data >= best.min(initial=np.inf) if len(best) else True) & (block.row + first < block.col)
            scores = block.data[kept][links[block.row[kept] + first, block.col[kept]] == 0] if kept.any() else []
            best = np.r_[best, scores]
            best = np.partition(best, -100)[-100:]
        return best

    options = {"method": "adamic_adar", "k": 100, "overall": True, "unlinked": True}
    return Race(partial(pm.node_similarity, network(name).plexmine, **options), {"scipy": product})


def each(name: str) -> Race:
    from sparse_dot_topn import sp_matmul_topn

    links = sparse.csr_matrix(links_of(name))

    def top_rows() -> Any:
        # No node shares more with a node than that node itself, so it is the first of its row.
        best = sp_matmul_topn(_rare(links), links, top_n=K + 1, sort=True, n_threads=thread_count())
        return np.delete(best.data, best.indptr[:-1][np.diff(best.indptr) > 0])

    return Race(
        partial(pm.node_similarity, network(name).plexmine, method="adamic_adar"), {"sparse_dot_topn": top_rows}
    )


def pairs(name: str) -> Race:
    given = network(name)
    theirs, edges = given.of_peer("igraph").value, pl.read_parquet(given.edges).head(1_000_000)
    listed = edges.rows()
    peers = {"igraph": lambda: theirs.similarity_jaccard(pairs=listed, loops=False)}
    return Race(partial(pm.node_similarity, given.plexmine, pairs=edges), peers)


def simrank(name: str) -> Race:
    links = links_of(name)
    steps = sparse.csr_array(links / np.maximum(links.sum(axis=1), 1)[:, None])

    def iterate() -> Any:
        scores = np.eye(links.shape[0])
        for _ in range(42):  # 0.8 ** 42 is just below the tolerance
            scores = 0.8 * (steps @ np.ascontiguousarray((steps @ scores).T))
            np.fill_diagonal(scores, 1)
        best = np.sort(scores)[:, -K - 1 : -1]
        return best[best > 0]

    return Race(
        partial(pm.node_similarity, network(name).plexmine, method="simrank", tolerance=1e-4), {"scipy": iterate}
    )


def roles(name: str) -> Race:
    return Race(partial(pm.roles, network(name).plexmine, roles=4 if name in REAL else None), {}, None)


def knn(name: str) -> Race:
    """`name` is points x dimensions."""
    import faiss
    from scipy.spatial import KDTree
    from sklearn.neighbors import NearestNeighbors

    size, dimensions = map(int, name.split("x"))
    random = np.random.default_rng(0)
    points = random.normal(size=(size, dimensions)) + 2 * random.normal(size=(20, dimensions))[np.arange(size) % 20]
    graph = pm.load(":memory:", nodes=pl.DataFrame(points).with_columns(node=pl.int_range(size)))
    peers = {"scikit-learn": lambda: NearestNeighbors(n_neighbors=K, n_jobs=-1).fit(points).kneighbors()[0]}
    if dimensions < 10:
        peers = {"scipy": lambda: KDTree(points).query(points, K + 1, workers=-1)[0][:, 1:]}
    else:
        single = points.astype(np.float32)
        peers["faiss"] = lambda: np.sqrt(faiss.knn(single, single, K + 1)[0][:, 1:])
    return Race(partial(pm.similarity_graph, graph, method="directed_knn", standardise=False), peers, "distance")


def tags(name: str) -> Race:
    from sklearn.preprocessing import MultiLabelBinarizer, normalize
    from sparse_dot_topn import sp_matmul_topn

    graph = load_facebook_pages(":memory:", data_folder())
    rows = normalize(
        MultiLabelBinarizer(sparse_output=True).fit_transform(graph.nodes()["tags"].to_list()).astype(float)
    )

    def top_rows() -> Any:
        best = sp_matmul_topn(rows, rows.T.tocsr(), top_n=K + 1, sort=True, n_threads=thread_count())
        cosines = np.delete(best.data, best.indptr[:-1])
        return np.r_[1 - cosines, np.ones(K * rows.shape[0] - len(cosines))]

    ours = partial(pm.similarity_graph, graph, method="directed_knn", metric="cosine", attributes=["tags"])
    return Race(ours, {"sparse_dot_topn": top_rows}, "distance")


def project(name: str) -> Race:
    """`name` is movielens, or how many users choose 5 each of half as many films, the first ones more often."""
    import igraph

    if name == "movielens":
        ends = np.loadtxt(data_folder() / "movielens-100k/u.data.gz", int)[:, :2]
    else:
        films = np.random.default_rng(0).random(5 * int(name)) ** 1.3 * int(name) // 2
        ends = np.unique(np.c_[np.arange(len(films)) // 5, films].astype(int), axis=0)
    graph = pm.load(":memory:", edges=pl.DataFrame(ends, ["source", "target"]), source_kind="user", target_kind="film")
    ties = sparse.csr_array((np.ones(len(ends)), ends.T))
    users, films = ties.shape
    theirs = igraph.Graph.Bipartite([False] * users + [True] * films, (ends + np.array([0, users])).tolist())
    peers = {
        "igraph": lambda: theirs.bipartite_projection(which=0).es["weight"],
        "scipy": lambda: sparse.triu(ties @ ties.T, 1).data,
    }
    return Race(partial(pm.project, graph), peers, "weight")


JOBS: dict[Callable[[str], Race], list[str]] = {
    overall: ["G10k", "G1M", "hepth", "pages"],
    each: ["G10k", "G1M", "hepth", "pages"],
    pairs: ["G1M", "hepth"],
    simrank: ["facebook"],
    roles: ["facebook", "G1M"],
    knn: ["100000x3", "1000000x3", "100000x8", "30000x64"],
    tags: ["pages"],
    project: ["movielens", "20000", "200000"],
}
LARGE = {
    "top 100 Adamic-Adar links": ("node_similarity", {"method": "adamic_adar", "k": 100, "overall": 1, "unlinked": 1}),
    "top 10 by Jaccard for each": ("node_similarity", {}),
    "10 nearest for each": ("node_similarity", {"method": "distance"}),
    "roles": ("roles", {}),
}


def run(job: Callable[[str], Race], name: str, graphrole: str | None) -> None:
    race = job(name)
    race.ours()  # builds the matrix and loads the kernels
    ours = best_of(race.ours)
    seconds, difference = {}, 0.0
    for peer, work in race.peers.items():
        seconds[peer], values = best_of(work)
        gaps = np.sort(values, axis=None) - np.sort(ours.value.table[race.compared].to_numpy())
        difference = max(difference, float(np.abs(gaps).max()))
    if job is roles and graphrole and name in REAL:
        np.save(file := work_folder() / "roles-edges.npy", pl.read_parquet(network(name).edges).to_numpy())
        try:
            seconds["graphrole"] = float(subprocess.check_output([graphrole, "-c", _GRAPHROLE, file], timeout=60))
        except subprocess.TimeoutExpired:
            seconds["graphrole, stopped at"] = 60.0
    others = ", ".join(f"{peer} {each:.3g}" for peer, each in seconds.items())
    ratio = min(seconds.values()) / ours.seconds if seconds else ""
    print_row([job.__name__, name, ours.seconds, others, ratio, difference if race.peers else ""])


def from_file(file: str, job: str) -> tuple[float, float]:
    analysis, options = LARGE[job]
    work = partial(getattr(pm, analysis), pm.open(file), **options)
    return best_of(lambda: len(work()), 1).seconds, best_of(lambda: len(work()), 1).seconds


def main() -> None:
    parser = parser_of(__doc__, [*(job.__name__ for job in JOBS), "large"])
    parser.add_argument("--inputs", type=lambda text: text.split(","))
    parser.add_argument(
        "--graphrole", help="a Python with graphrole, which needs an older pandas than plexmine's tests"
    )
    chosen = parser.parse_args()
    print_header("Job", "Input", "plexmine", "Peers", "Speed-up", "Difference")
    for job, inputs in JOBS.items():
        for name in chosen.inputs or inputs if job.__name__ in chosen.only else ():
            if data_folder() or name not in (*REAL, "movielens"):
                run(job, name, chosen.graphrole)
    if "large" in chosen.only:
        print_header("Job", "Input", "First call", "Second call", "Peak MB")
        for name in chosen.inputs or ["G1M", "G10M"]:
            for label in LARGE:
                times, peak = in_fresh_process(from_file, str(network(name).file), label)
                print_row([label, name, *times, round(peak)])


if __name__ == "__main__":
    main()
