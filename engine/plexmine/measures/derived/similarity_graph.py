"""A network that links nodes with similar attributes."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
import polars as pl

from plexmine.core.arrays import Ints
from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.options import Count, Range
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.errors import PlexmineError
from plexmine.measures.derived.nearest import Neighbours
from plexmine.measures.derived.points import Points, place_nodes
from plexmine.measures.derived.relative import relative_neighbours
from plexmine.measures.derived.separation import squared_distances
from plexmine.measures.similarity.best_pairs import ends_of

Method = Literal["knn", "mutual_knn", "directed_knn", "epsilon", "relative_neighbourhood"]

_SAMPLE = 1000


@analysis
def similarity_graph(
    graph: Graph,
    *,
    method: Method | None = None,
    neighbours: Count = 10,
    epsilon: Annotated[float, Range(least=0, most=1e150)] | None = None,
    metric: Literal["euclidean", "cosine"] = "euclidean",
    attributes: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    numeric: Sequence[str] | None = None,
    standardise: bool = True,
) -> Result:
    """A network that links nodes with similar attributes.

    Rows `source, target, weight, distance` in node order, which `save_layer` and `load` take. The weight is
    1 / (1 + distance). The graph's own links play no part. Searches are exact, and ties go to the earlier node.

    Each attribute has the same say. Numbers and times are standardised; two different categories or flags, and two
    sets of tags that share none, lie √2 apart, as two standardised numbers do on average. A missing value is like no
    other, not even another missing one. Nodes without any value get no links.

    Args:
        method: knn links two nodes if either is among the other's nearest, mutual_knn if both are, and directed_knn
            each node to its own. epsilon links those at most epsilon apart. relative_neighbourhood links two unless a
            third is nearer to both. By default epsilon if that is given, and else knn.
        neighbours: How many nearest. For the method epsilon without a value, the typical node gets about so many.
        epsilon: The greatest distance of linked nodes. It limits the knn methods too.
        metric: The distance: Euclidean, or 1 minus the cosine.
        attributes: Use only these. By default all that do not look like ids.
        ignore: Attributes to leave out.
        numeric: Whole numbers to read as numbers although they look like codes.
        standardise: Turn it off to take every number as it is, as for coordinates or embeddings.
    """
    method = method or ("knn" if epsilon is None else "epsilon")
    if method == "relative_neighbourhood" and epsilon is not None:
        raise PlexmineError("The relative neighbourhood graph has no greatest distance. Leave epsilon out.")
    points, described, used = place_nodes(graph, attributes, ignore, numeric=numeric or (), standardise=standardise)
    if left_out := points.size - len(described):
        note(f"{left_out:,} of the nodes have no value of these attributes, and get no links.")
        points = points.some(described)
    cosine = metric == "cosine"
    points = points.on_unit_sphere() if cosine else points
    within = None if epsilon is None else 2 * epsilon if cosine else epsilon**2
    sources, targets, within = _links(points, method, neighbours, within)
    squares = squared_distances(points, sources, targets)
    distances = squares / 2 if cosine else np.sqrt(squares)
    ids = graph.node_ids.gather(described)
    ends = {"source": ids.gather(sources), "target": ids.gather(targets)}
    summary: dict[str, object] = {"method": method, "edges": len(distances), "attributes": used}
    summary["directed"] = method == "directed_knn"
    if within is not None:
        summary["epsilon"] = epsilon if epsilon is not None else within / 2 if cosine else within**0.5
    return Result(pl.DataFrame({**ends, "weight": 1 / (1 + distances), "distance": distances}), summary=summary)


def _links(points: Points, method: Method, k: int, within: float | None) -> tuple[Ints, Ints, float | None]:
    """The ends of the links in node order, and the squared distance that limited them."""
    if method == "relative_neighbourhood":
        sources, targets = relative_neighbours(points)
    elif method == "epsilon":
        neighbours = Neighbours(points)
        within = _typical_reach(neighbours, min(k, points.size - 1)) if within is None else within
        sources, targets, _ = neighbours.all_within(within)
    else:
        sources, targets, _ = Neighbours(points).nearest(k, within=np.inf if within is None else within)
    if method != "directed_knn":
        sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
    codes = sources.astype(np.int64) << 32 | targets
    codes.sort()
    repeated = np.r_[False, codes[1:] == codes[:-1]][: len(codes)]
    return *ends_of(codes[repeated if method == "mutual_knn" else ~repeated]), within


def _typical_reach(neighbours: Neighbours, k: int) -> float:
    if k < 1:
        return 0.0
    return float(np.quantile(neighbours.nearest(k, sample=_SAMPLE).scores[k - 1 :: k], 0.5, method="lower"))
