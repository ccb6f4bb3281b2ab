"""Whether a network's structure is more than its degrees explain."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple, get_args

import numpy as np
import polars as pl

from plexmine.communities.multilevel import leiden_hierarchy, louvain_hierarchy
from plexmine.communities.objective import Objective
from plexmine.communities.partition import community_links
from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.options import Range, Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.threads import map_tasks
from plexmine.generators.rewiring import Wiring
from plexmine.measures.assortativity import degree_assortativity
from plexmine.measures.clustering import clustering_of
from plexmine.measures.links import Links
from plexmine.measures.modes import node_modes

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Measure = Literal["transitivity", "degree_assortativity", "reciprocity", "modularity"]

_MOST_DRAWS, _DRAWN_LINKS = 30, 300_000
FEW_LINKS, _MANY_LINKS = 30, 500_000
_SCHEMA = {"measure": pl.String} | dict.fromkeys(("value", "random", "deviation", "p_value"), pl.Float64)


class _Figure(NamedTuple):
    value: float | None
    unit: float = 0.0
    """What one more triangle or mutual pair adds."""


@analysis
def rewiring_test(
    graph: Graph,
    *,
    measures: Sequence[Measure] | None = None,
    community_method: Literal["leiden", "louvain"] = "leiden",
    draws: Annotated[int, Range(least=3, most=100_000)] | None = None,
    seed: Seed = 0,
) -> Result:
    """Whether triangles, mixing, reciprocity and communities are more than the degrees explain.

    Rows `measure, value, random, deviation, p_value`: the figure of `overview` or `leiden`, and its mean and standard
    deviation in random graphs in which every node keeps its degrees. These come from swapping the ends of links
    (Maslov and Sneppen 2002). Links keep their weights and the sides of a two-mode network, and mutual links stay
    mutual except in the test of reciprocity. The part `draws` has each random graph's figures.

    `p_value` is two-sided, for one measure. It takes the random figures as normal (Student's t for one more draw), and
    is never below the share of the draws that are as extreme.

    Args:
        measures: What to test. By default all that apply.
        community_method: What finds the modularity. On millions of random links, louvain takes a fraction of the time.
        draws: How many random graphs. By default from 30 for a small network down to 8, and 4 above 500,000 links.
        seed: Decides the random graphs.
    """
    wanted = [name for name in get_args(Measure) if measures is None or name in measures]
    if "reciprocity" in wanted and not graph.directed:
        wanted.remove("reciprocity")
        if measures is not None:
            note("There is no reciprocity without direction.")
    divided = "modularity" in wanted
    links = community_links(graph, "modularity", directed=True) if divided else graph.adjacency(weighted=False)
    modes = node_modes(graph)
    if modes is not None:
        note("The random graphs link the same kinds of node as the network does.")
    kinds = np.zeros(graph.node_count, np.int32) if modes is None else modes
    size = links.nnz // (2 - graph.directed)
    if size < FEW_LINKS:
        note(f"With fewer than {FEW_LINKS} links, the random figures are far from normal, and p_value is rough.")
    count = draws or _default_draws(size)
    directed, weighted = graph.directed, divided and graph.weighted

    def of_draws(names: list[Measure], *, keep_mutual: bool) -> list[dict[str, _Figure]]:
        """The network's own figures come first."""
        if not names:
            return []
        wiring = Wiring.of(
            links, kinds, keep_mutual=keep_mutual, weighted=weighted and keep_mutual, symmetric=not directed
        )

        def figures(draw: int) -> dict[str, _Figure]:
            matrix = wiring.rewired(np.random.default_rng([seed, draw])) if draw else links
            return {name: _figure(name, matrix, directed, community_method, seed) for name in names}

        return map_tasks(figures, [*range(1, count + 1), 0], "Rewiring")[::-1]

    measured = of_draws([name for name in wanted if name != "reciprocity"], keep_mutual=True)
    measured += of_draws([name for name in wanted if name == "reciprocity"], keep_mutual=False)
    rows, drawn = [], []
    for name in wanted:
        own, *others = (each[name] for each in measured if name in each)
        values = [each.value for each in reversed(others) if each.value is not None]
        rows.append((name, own.value, *_against(own, values)))
        drawn += [(draw, name, value) for draw, value in enumerate(values, 1)]
    parts = {"draws": pl.DataFrame(drawn, {"draw": pl.Int64, "measure": pl.String, "value": pl.Float64}, orient="row")}
    return Result(pl.DataFrame(rows, _SCHEMA, orient="row"), parts, {"draws": count})


def _default_draws(links: int) -> int:
    # Large random graphs hardly differ from each other.
    return 4 if links > _MANY_LINKS else int(np.clip(_DRAWN_LINKS // (links + 1), 8, _MOST_DRAWS))


def _figure(name: Measure, matrix: "csr_array", directed: bool, method: str, seed: int) -> _Figure:
    if not matrix.nnz:
        return _Figure(None)
    if name == "modularity":
        divide = leiden_hierarchy if method == "leiden" else louvain_hierarchy
        return _Figure(divide(Objective.modularity(matrix, directed=directed), seed=seed).quality)
    ones = type(matrix)((np.ones(matrix.nnz), matrix.indices, matrix.indptr), matrix.shape)
    if name == "degree_assortativity":
        return _Figure(degree_assortativity(Links.of(ones, symmetric=not directed)))
    undirected = ones + ones.T if directed else ones
    if name == "reciprocity":
        return _Figure(2 - undirected.nnz / ones.nnz, 2 / ones.nnz)
    degree = np.diff(undirected.indptr).astype(np.float64)
    return _Figure(clustering_of(undirected).transitivity, 6 / max(float((degree * (degree - 1)).sum()), 1))


def _against(own: _Figure, values: list[float]) -> tuple[float | None, float | None, float | None]:
    """The mean and deviation of the draws, and the p-value."""
    from scipy.special import stdtr

    if own.value is None or len(values) < 2:
        return None, None, None
    drawn, count = np.array(values), len(values)
    mean, deviation = float(drawn.mean()), float(drawn.std(ddof=1))
    gap, rounding = own.value - mean, 1e-9
    if abs(gap) < rounding:
        return mean, deviation, 1.0
    as_extreme = float(np.mean(np.sign(gap) * (drawn - own.value) > -rounding))
    # Rare triangles vary at least as a Poisson count does, even if no draw has one.
    spread = max(deviation, math.sqrt(own.unit * (mean + own.unit))) * math.sqrt(1 + 1 / count)
    tail = float(stdtr(count - 1, -abs(gap) / spread)) if spread > rounding else 1 / (count + 1)
    return mean, deviation, min(2 * max(tail, as_extreme), 1.0)
