"""The small subgraph that lies between some nodes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
import polars as pl

from plexmine.core.arrays import Adjacency, Bools, Floats, Ints
from plexmine.core.checks import require_memory
from plexmine.core.graph import Graph
from plexmine.core.notes import warn
from plexmine.core.options import Count, Damping, Range, Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.threads import map_tasks
from plexmine.errors import PlexmineError, listing
from plexmine.measures.components import weak_labels
from plexmine.proximity.center.connecting import connect
from plexmine.proximity.center.extract import Nearness, Path, extract
from plexmine.proximity.center.soft_and import log_at_least
from plexmine.proximity.walks.restart import query_positions, report_all
from plexmine.proximity.walks.walk import FAINTEST, Normalisation, walk_on

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# In Fast CePS, paths may also go through so many of the best nodes of the other parts.
_BEST_OUTSIDE = 1000


@analysis
def center_piece(
    graph: Graph,
    *,
    queries: Sequence[str],
    budget: Annotated[int, Range(least=0, most=10_000)] = 10,
    k: Count | None = None,
    connected: bool = True,
    damping: Damping = 0.9,
    normalisation: Normalisation = "symmetric",
    method: Literal["exact", "fast"] = "exact",
    part_size: Count = 500,
    seed: Seed = 0,
) -> Result:
    """The nodes that are near to all the queries, or to some, with the paths that lead to them.

    Rows `node, score`, best first: the queries and at most `budget` others (Tong and Faloutsos 2006). A walker starts
    from each query and keeps returning to it, and a node's score is the chance that at least `k` of them are there.
    Weights count and direction is ignored.

    The part `edges` has all links among these nodes, `paths` the path that brought each node, `proximity` each walker's
    score of each node, and `queries` says which queries are connected and why others are not. The summary's `captured`
    is the added nodes' share of the score of all nodes but the queries, and `best_possible` that of the best `budget`
    nodes if they needed no paths.

    Args:
        queries: The nodes between which to look.
        budget: The most nodes to add.
        k: To how many queries a node should be near. By default all (AND); 1 is OR, and others are k-softAND.
        connected: Spend the budget first on connecting the queries, if the paths to the best nodes do not.
        damping: The chance that a walker goes on and does not return to its query.
        normalisation: How a link's weight is scaled, as in random_walk_with_restart. With walk, hubs tend to win.
        method: fast is Fast CePS, which estimates the scores by shrinking each part without a query to one node. An
            open graph keeps the parts, so it pays from the second query on.
        part_size: For fast, the most nodes in a part.
        seed: For fast, seeds the parts.
    """
    walk = walk_on(graph, "center_piece", normalisation, damping, directed=False)
    starts, matrix = query_positions(graph, queries), walk.links.outgoing
    components = graph.cached("weak labels", lambda: weak_labels(matrix))
    k = _reachable_k(k, components[starts])
    require_memory(32.0 * len(starts) * graph.node_count, "center_piece", "Name fewer queries.")
    # A product of scores needs even the faintest of them, which each walker has at the other queries.
    fellows = {
        query: starts[components[starts] == components[query]] if k > 1 else starts[starts == query]
        for query in starts.tolist()
    }
    if method == "fast":
        from plexmine.proximity.center.fast import estimated_visits

        found, walkable = estimated_visits(graph, walk, normalisation, fellows, part_size, seed)
    else:
        found = map_tasks(lambda query: walk.visits_reaching(query, fellows[query]), starts.tolist(), "Walks")
        walkable = np.ones(graph.node_count, np.bool_)
    if any(each.vector[others].min() < FAINTEST for each, others in zip(found, fellows.values(), strict=True)):
        warn("Some queries are too far apart for their scores to be told from 0. Raise damping, or lower k.")
    scores = [walk.scores(each.vector) for each in found]
    log_score = log_at_least(scores, k)
    is_query = np.zeros(graph.node_count, np.bool_)
    is_query[starts] = True
    gain = _relative(log_score, is_query)
    others = np.where(is_query, 0, gain)
    rest = max(len(gain) - max(budget, _BEST_OUTSIDE), 0)
    best = np.argpartition(others, rest)[rest:]
    walkable |= others >= others[best].min()
    heights = (each.vector / walk.strength * walkable for each in found)
    walks = list(map(Nearness, starts.tolist(), scores, heights))

    links, chosen, certain = Adjacency.of(matrix), is_query.copy(), True
    paths = extract(links, walks, gain, k, chosen, budget)
    joined = _joined(matrix, chosen, starts)
    if connected and joined.sum() < np.bincount(components[starts]).max():
        tree, certain = connect(links, starts, components, gain, budget)
        if is_query[tree].sum() > joined.sum():
            chosen = is_query.copy()
            chosen[tree] = True
            paths = [Path("connection", None, [node for node in tree if not is_query[node]])]
            paths += extract(links, walks, gain, k, chosen, budget - len(paths[0].nodes))
            joined = _joined(matrix, chosen, starts)

    nodes = np.flatnonzero(chosen)
    nodes = nodes[np.argsort(-log_score[nodes], kind="stable")]
    ids = graph.node_ids
    reach = _reach(ids.gather(starts), joined, components[starts], budget if connected else None, certain)
    parts = {
        "edges": _edges(graph, chosen),
        "paths": _paths(ids, paths, is_query),
        "proximity": pl.DataFrame(
            {
                "query": ids.gather(np.repeat(starts, len(nodes))),
                "node": ids.gather(np.tile(nodes, len(starts))),
                "score": np.concatenate([each.score[nodes] for each in walks]),
            }
        ),
        "queries": reach,
    }
    total = float(others.sum())
    summary = {
        "k": k,
        "added": len(nodes) - len(starts),
        "connected": bool(joined.all()),
        "captured": min(float(others[nodes].sum()) / total, 1.0) if total else None,
        "best_possible": min(float(np.sort(others[best])[::-1][:budget].sum()) / total, 1.0) if total else None,
    }
    table = pl.DataFrame({"node": ids.gather(nodes), "score": np.exp(log_score[nodes])})
    return Result(table, parts, summary | report_all(found, "center_piece"))


def _reachable_k(k: int | None, components: Ints) -> int:
    if k is not None and k > len(components):
        raise PlexmineError(f"k is {k}, and must be at most the number of different queries, {len(components)}.")
    k, most = k or len(components), int(np.bincount(components).max())
    if k > most:
        warn(f"No node has a path to {k} of the queries, so the scores are those of k={most}.")
    return min(k, most)


def _relative(log_score: Floats, is_query: Bools) -> Floats:
    """Scores as multiples of the best one that is not a query's."""
    best = log_score.max(initial=-np.inf, where=~is_query)
    gain: Floats = np.exp(np.minimum(log_score - (best if best > -np.inf else 0), 100))
    return gain


def _joined(matrix: "csr_array", chosen: Bools, queries: Ints) -> Bools:
    """Which queries lie in the piece of the subgraph that has most of them; of equal pieces, the first query's."""
    nodes = np.flatnonzero(chosen)
    pieces = weak_labels(matrix[nodes][:, nodes])[np.searchsorted(nodes, queries)]
    joined: Bools = pieces == pieces[np.bincount(pieces)[pieces].argmax()]
    return joined


def _reach(ids: pl.Series, joined: Bools, components: Ints, budget: int | None, certain: bool) -> pl.DataFrame:
    apart = components != components[joined.argmax()]
    short = "not asked for" if budget is None else "budget too small" if certain else "none found within the budget"
    reasons = [None if has else "no path" if far else short for has, far in zip(joined, apart, strict=True)]
    if budget is not None and apart.any():
        warn(f"Out of reach, with no path to {ids[int(joined.argmax())]}: {listing(ids.filter(apart))}.")
    if budget is not None and (far := ~joined & ~apart).any():
        doubt = "" if certain else " The queries are too many to try every way."
        warn(f"Out of reach with a budget of {budget}: {listing(ids.filter(far))}.{doubt} Raise budget.")
    return pl.DataFrame({"node": ids, "connected": joined, "reason": pl.Series(reasons, dtype=pl.String)})


def _edges(graph: Graph, chosen: Bools) -> pl.DataFrame:
    nodes = np.flatnonzero(chosen)
    links = graph.adjacency(directed=False)[nodes][:, nodes].tocoo()
    ids, once = graph.node_ids.gather(nodes), links.row < links.col
    return pl.DataFrame(
        {"source": ids.gather(links.row[once]), "target": ids.gather(links.col[once]), "weight": links.data[once]}
    )


def _paths(ids: pl.Series, paths: Sequence[Path], is_query: Bools) -> pl.DataFrame:
    rows, seen = [], set(np.flatnonzero(is_query).tolist())
    for number, (kind, query, nodes) in enumerate(paths, 1):
        for node in nodes:
            rows.append((number, kind, None if query is None else ids[query], ids[node], node not in seen))
            seen.add(node)
    schema = {"path": pl.Int64, "kind": pl.String, "query": pl.String, "node": pl.String, "new": pl.Boolean}
    return pl.DataFrame(rows, schema, orient="row")
