"""Similar nodes and derived networks beside sparse products, trees and faiss. Peers return bare numbers."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polars as pl

import plexmine as pm
from benchmarks.inputs.attributed import load_facebook_pages
from benchmarks.inputs.simple_graphs import SimpleGraph
from benchmarks.races.race import Entrant, Lap, Race, equal_within, on_open_graph, public_data
from plexmine.settings import thread_count

_K = 10


def _sorted(values: Any) -> Any:
    return np.sort(values, axis=None)


def _column(name: str) -> Callable[[pm.Result], Any]:
    return lambda found: _sorted(found.table[name].to_numpy())


def _ours(graph: Callable[[], pm.Graph], analysis: str, column: str, **options: Any) -> Entrant:
    return lambda: Lap(partial(getattr(pm, analysis), graph(), **options), _column(column))


def _rare(links: Any) -> Any:
    from scipy.sparse import diags_array

    return links @ diags_array(1 / np.log(np.maximum(np.diff(links.indptr), 2)))


def _best_missing_links(given: SimpleGraph) -> Lap:
    links = given.scipy()

    def run() -> Any:
        best, rare = np.empty(0), _rare(links)
        for first in range(0, links.shape[0], 4096):  # whole, the product of a large input fits no memory
            block = (rare[first : first + 4096] @ links).tocoo()
            kept = (block.data >= (best.min() if len(best) else 0)) & (block.row + first < block.col)
            scores = block.data[kept][links[block.row[kept] + first, block.col[kept]] == 0] if kept.any() else []
            best = np.partition(np.r_[best, scores], -100)[-100:]
        return best

    return Lap(run, _sorted)


def _best_others(left: Any, right: Any) -> Any:
    """No node shares more with a node than that node itself, so it is the first of its row."""
    from sparse_dot_topn import sp_matmul_topn

    best = sp_matmul_topn(left, right, top_n=_K + 1, sort=True, n_threads=thread_count())
    return np.delete(best.data, best.indptr[:-1][np.diff(best.indptr) > 0])


def _best_of_each(given: SimpleGraph) -> Lap:
    from scipy.sparse import csr_matrix

    links = csr_matrix(given.scipy())
    return Lap(lambda: _best_others(_rare(links), links), _sorted)


def _simrank(given: SimpleGraph) -> Lap:
    links = given.scipy()
    steps = (links / links.sum(axis=1)[:, None]).tocsr()

    def run() -> Any:
        scores = np.eye(links.shape[0])
        for _ in range(42):  # 0.8 ** 42 is just below the tolerance
            scores = 0.8 * (steps @ np.ascontiguousarray((steps @ scores).T))
            np.fill_diagonal(scores, 1)
        best = np.sort(scores)[:, -_K - 1 : -1]
        return best[best > 0]

    return Lap(run, _sorted)


def _similar(job: str, name: str, library: str, peer: Callable[[SimpleGraph], Lap], **options: Any) -> Race:
    given = SimpleGraph(name)
    ours = on_open_graph(given.file, lambda graph: pm.node_similarity(graph, **options), _column("similarity"))
    compare = equal_within(2 * options.get("tolerance", 1e-12))
    return Race(f"`node_similarity`, {job}", name, ours, {library: partial(peer, given)}, compare)


def _linked_pairs(given: SimpleGraph) -> Race:
    def ours() -> Lap:
        return Lap(partial(pm.node_similarity, pm.open(given.file()), pairs=given.edges()), _column("similarity"))

    def theirs() -> Lap:
        return Lap(partial(given.igraph().similarity_jaccard, pairs=given.edges().rows(), loops=False), _sorted)

    return Race("`node_similarity`, Jaccard of each link", given.name, ours, {"igraph": theirs}, equal_within(1e-12))


def _points(size: int, dimensions: int) -> Any:
    random = np.random.default_rng(0)
    return random.normal(size=(size, dimensions)) + 2 * random.normal(size=(20, dimensions))[np.arange(size) % 20]


def _nearest(size: int, dimensions: int) -> Race:
    def graph() -> pm.Graph:
        return pm.load(":memory:", nodes=pl.DataFrame(_points(size, dimensions)).with_columns(node=pl.int_range(size)))

    def tree() -> Lap:
        from scipy.spatial import KDTree

        points = _points(size, dimensions)
        return Lap(lambda: KDTree(points).query(points, _K + 1, workers=-1)[0][:, 1:], _sorted)

    def flat() -> Lap:
        import faiss

        points = _points(size, dimensions).astype(np.float32)
        return Lap(lambda: np.sqrt(faiss.knn(points, points, _K + 1)[0][:, 1:]), _sorted)

    return Race(
        "`similarity_graph`, 10 nearest",
        f"{size:,} × {dimensions}",
        _ours(graph, "similarity_graph", "distance", method="directed_knn", standardise=False),
        {"scipy": tree} if dimensions < 10 else {"faiss": flat},
        equal_within(1e-9 if dimensions < 10 else 1e-5),
    )


def _nearest_by_tags() -> Race:
    def graph() -> pm.Graph:
        return load_facebook_pages(":memory:", public_data())

    def theirs() -> Lap:
        from sklearn.preprocessing import MultiLabelBinarizer, normalize

        tags = graph().nodes()["tags"].to_list()
        rows = normalize(MultiLabelBinarizer(sparse_output=True).fit_transform(tags).astype(float))
        return Lap(
            lambda: _best_others(rows, rows.T.tocsr()),
            lambda cosines: _sorted(np.r_[1 - cosines, np.ones(_K * len(tags) - len(cosines))]),
        )

    ours = _ours(graph, "similarity_graph", "distance", method="directed_knn", metric="cosine", attributes=["tags"])
    job = "`similarity_graph`, 10 nearest by tags"
    return Race(job, "facebook-pages", ours, {"sparse_dot_topn": theirs}, equal_within(1e-7))


def _ratings() -> Any:
    return np.loadtxt(public_data() / "movielens-100k/u.data.gz", int)[:, :2]


def _choices(users: int) -> Any:
    """Each user chooses 5 of half as many films, the first ones more often."""
    films = np.random.default_rng(0).random(5 * users) ** 1.3 * users // 2
    return np.unique(np.c_[np.arange(len(films)) // 5, films].astype(int), axis=0)


def _projection(name: str, ends: Callable[[], Any]) -> Race:
    def graph() -> pm.Graph:
        edges = pl.DataFrame(ends(), ["source", "target"])
        return pm.load(":memory:", edges=edges, source_kind="user", target_kind="film")

    def theirs() -> Lap:
        from scipy.sparse import csr_array, triu

        pairs = ends()
        ties = csr_array((np.ones(len(pairs)), pairs.T))
        return Lap(lambda: triu(ties @ ties.T, 1).data, _sorted)

    return Race("`project`", name, _ours(graph, "project", "weight"), {"scipy": theirs}, equal_within(0))


_MISSING: dict[str, Any] = {"method": "adamic_adar", "k": 100, "overall": True, "unlinked": True}

RACES = [
    _similar("top 100 missing links by Adamic-Adar", "cit-hepth", "scipy", _best_missing_links, **_MISSING),
    *(
        _similar("top 10 of each by Adamic-Adar", name, "sparse_dot_topn", _best_of_each, method="adamic_adar")
        for name in ("G1M", "facebook-pages")
    ),
    _linked_pairs(SimpleGraph("G1M")),
    _similar("top 10 of each by SimRank", "polblogs", "scipy", _simrank, method="simrank", tolerance=1e-4),
    _nearest(100_000, 3),
    _nearest(100_000, 8),
    _nearest(30_000, 64),
    _nearest_by_tags(),
    _projection("movielens-100k", _ratings),
    _projection("200,000 users", partial(_choices, 200_000)),
]
