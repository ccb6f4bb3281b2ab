"""How near every node is to each of some queries."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np
import polars as pl

from plexmine.core.arrays import Ints
from plexmine.core.checks import require_time
from plexmine.core.graph import Graph
from plexmine.core.notes import warn
from plexmine.core.options import Count, Damping, Fraction, Positive, Range, Seed
from plexmine.core.ranking import ranking
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.threads import libraries_on_one_thread, map_tasks
from plexmine.errors import PlexmineError
from plexmine.measures.spectral.krylov import MAX_ITERATIONS, TOLERANCE, Iterated
from plexmine.proximity.row_limit import rows_each
from plexmine.proximity.walks.walk import Normalisation, Walk, walk_on

_NAME = "random_walk_with_restart"
# One exact walk, for each link and node.
_SECONDS_AN_ENTRY = 1.5e-8
_FEW = 8


@analysis
def random_walk_with_restart(
    graph: Graph,
    *,
    queries: Sequence[str] | None = None,
    k: Count | None = None,
    damping: Damping = 0.85,
    normalisation: Normalisation = "walk",
    directed: bool = True,
    method: Literal["exact", "b_lin", "nb_lin"] = "exact",
    rank: Count = 64,
    part_size: Count = 64,
    drop: Fraction = 1e-5,
    exact_steps: Annotated[int, Range(least=0, most=3)] | None = None,
    tolerance: Positive = TOLERANCE,
    max_iterations: Count = MAX_ITERATIONS,
    seed: Seed = 0,
) -> Result:
    """How near each node is to a query: the time that a walker who keeps returning there spends at it.

    Rows `query, node, score`: the queries in the given order, and each one's nodes best first, itself included. A
    query's scores add up to 1, and nodes that score 0 have no row. With the defaults they are personalised PageRank.

    b_lin and nb_lin (Tong, Faloutsos and Pan 2006) answer many queries approximately, from an index that an open graph
    keeps until its data changes. The index is tried against exact walks from up to 16 random nodes. The summary's
    `quality` is the exact score of the 20 other nodes that it puts first, as a share of that of the true first 20, and
    `error` is the sum of its scores' errors, from 0 to about 2. Both are means; the part `checks` has each node's.

    Args:
        queries: The nodes to start from, each on its own. By default all.
        k: How many nodes to list for each query. By default all, or 10 if several queries make over a million pairs.
        damping: The chance of going on and not returning to the query.
        normalisation: walk follows links in proportion to their weight. symmetric divides a weight by the roots of both
            ends' strengths, and penalised walks on those weights. Both hold hubs back, and ignore direction.
        directed: Follow the direction of links.
        method: exact solves for each query. b_lin inverts parts of the graph and reduces the links between them to a
            low rank; nb_lin reduces all links.
        rank: For an index, the rank of its approximation.
        part_size: For b_lin, the most nodes in a part.
        drop: For b_lin, entries of the parts' inverses up to this are not kept.
        exact_steps: For an index, how many of the walk's first steps are taken on the graph. The paper takes none.
            By default the fewest from 1 to 3 that give a `quality` of 0.9, as the summary tells.
        tolerance: For exact, stop when a step changes the visits by less than this in total.
        max_iterations: For exact, stop after this many passes over the links at the latest.
        seed: For an index, seeds the parts and the nodes on which it is tried.
    """
    walk = walk_on(graph, _NAME, normalisation, damping, directed=directed)
    starts = np.arange(graph.node_count, dtype=np.int32) if queries is None else query_positions(graph, queries)
    if not len(starts):
        raise PlexmineError(f"{_NAME} needs a node to start from, and this view has none.")
    k = rows_each(k, len(starts), graph.node_count, _NAME) or graph.node_count
    if method == "exact":
        seconds = _SECONDS_AN_ENTRY * len(starts) * (walk.links.outgoing.nnz + 4 * graph.node_count)
        require_time(seconds, f"Walking from {len(starts):,} nodes", "Name fewer queries, or choose method='b_lin'.")
        table, summary = _exact(graph, walk, starts, k, tolerance, max_iterations)
        return Result(table, summary={"method": method, **summary})

    from plexmine.proximity.walks.checked import GOOD_QUALITY, Checked, checked_index
    from plexmine.proximity.walks.index import Shape

    shape = Shape(part_size, rank, drop) if method == "b_lin" else Shape(1, rank, 0.0)
    key = ("walk index", normalisation, walk.links.symmetric, damping, shape, exact_steps, seed)

    def build() -> Checked:
        with libraries_on_one_thread():
            return checked_index(graph, walk, shape, exact_steps, seed)

    index, steps, checks = graph.cached(key, build)
    found, ids = index.best(starts, k, steps), graph.node_ids
    table = pl.DataFrame(
        {"query": ids.gather(starts[found.sources]), "node": ids.gather(found.targets), "score": found.scores}
    )
    quality, error = checks.select("quality", "error").mean().row(0)
    if quality < GOOD_QUALITY:
        warn(
            f"The index finds {quality:.0%} of the best score. Raise {'exact_steps, ' * (steps < 3)}part_size or rank."
        )
    sizes = {"exact_steps": steps, "rank": index.rank, "parts": index.parts, "megabytes": index.bytes / 1e6}
    return Result(table, {"checks": checks.clone()}, {"method": method, "quality": quality, "error": error, **sizes})


def query_positions(graph: Graph, queries: Sequence[str]) -> Ints:
    """The distinct queries, in the given order."""
    if not queries:
        raise PlexmineError("queries names no node. Name one or more.")
    distinct, ids = list(dict.fromkeys(queries)), graph.node_ids
    # For a few, a join with all ids would take longer than an index's answer.
    found = [ids.index_of(query) for query in distinct] if len(distinct) <= _FEW else [None]
    return graph.positions(distinct) if None in found else np.array(found, np.int32)


def report_all(walks: Sequence[Iterated], name: str) -> dict[str, Any]:
    """The summary of the walk that fared worst."""
    return max(walks, key=lambda found: (not found.converged, found.iterations)).report(name)


def _exact(
    graph: Graph, walk: Walk, starts: Ints, k: int, tolerance: float, max_iterations: int
) -> tuple[pl.DataFrame, dict[str, Any]]:
    ids = graph.node_ids

    def solve(query: int) -> tuple[pl.DataFrame, Iterated]:
        found = walk.visits(query, tolerance, max_iterations)
        scores = walk.scores(found.vector)
        rows = min(k, int(np.count_nonzero(scores)))
        return ranking(graph, rows, score=scores), found._replace(vector=np.zeros(0))

    tables, walks = zip(*map_tasks(solve, starts.tolist(), "Queries"), strict=True)
    asked = ids.gather(np.repeat(starts, [table.height for table in tables])).alias("query")
    return pl.concat(tables, rechunk=True).insert_column(0, asked), report_all(walks, _NAME)
