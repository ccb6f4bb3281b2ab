"""The quadratic assignment procedure between layers."""

from itertools import combinations
from typing import TYPE_CHECKING, Literal

import numpy as np
import polars as pl

from plexmine.core.checks import require_time
from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.options import Permutations, Seed
from plexmine.core.progress import Progress
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.errors import PlexmineError, listing, unknown
from plexmine.patterns.trails.counts import count_matrices
from plexmine.patterns.trails.relabelling import shuffled_products

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_COLUMNS = {
    **dict.fromkeys(["layer", "other_layer"], pl.String),
    **dict.fromkeys(["correlation", "p_value"], pl.Float64),
    "shared": pl.Int64,
}
_TIE = 1e-9
# To shuffle a node, or to look up an entry.
_SECONDS = 1e-8


@analysis
def qap(
    graph: Graph,
    *,
    layer: str | None = None,
    other_layer: str | None = None,
    binary: bool = False,
    loops: bool = False,
    alternative: Literal["two_sided", "greater", "less"] = "two_sided",
    permutations: Permutations = 1000,
    seed: Seed = 0,
) -> Result:
    """Whether two layers link the same pairs: their correlation, with a permutation test.

    The correlation is Pearson's, over all ordered pairs of the view's nodes, between the layers' weights as
    `transition_matrix` gives them. The test (QAP; Krackhardt 1987) relabels the nodes of one layer at random, so that
    each layer keeps its own structure: `p_value` is (1 + relabellings at least as extreme) / (1 + permutations).

    Rows `layer, other_layer, correlation, p_value, shared`, one for each two layers, the highest correlation first.
    `shared` counts the ordered pairs that both link. `p_value` is that of one comparison, however many rows there are.

    Args:
        layer: Compare this layer with the others. By default, each layer with each.
        other_layer: Compare only with this layer.
        binary: Ask only whether a pair is linked, not how often or how strongly.
        loops: Count the pairs of a node with itself too. Classic QAP does not.
        alternative: What is extreme: a correlation far from 0, a high one, or a low one.
        permutations: How many relabellings to try. With 0 there is no `p_value`.
        seed: Of the relabellings.
    """
    pairs = _pairs([each.name for each in graph.layers], layer, other_layer)
    layers = [each for each in graph.layers if any(each.name in pair for pair in pairs)]
    counted = count_matrices(graph, [[each] for each in layers], loops=loops)
    cells = graph.node_count * (graph.node_count - (not loops))
    matrices = {each.name: _scaled(matrix, binary) for each, matrix in zip(layers, counted, strict=True)}
    steps = sum(graph.node_count + min(matrices[name].nnz for name in pair) for pair in pairs)
    require_time(permutations * steps * _SECONDS, "qap", "Name a layer, or lower permutations.")
    spreads = {name: _spread(matrix, cells) for name, matrix in matrices.items()}
    if flat := [name for name, spread in spreads.items() if not spread]:
        note(f"No correlation is defined for {listing(flat)}: all pairs of nodes have the same weight there.")
    undirected = {each.name for each in layers if not each.directed}

    def compare(names: tuple[str, str], progress: Progress) -> tuple[float | None, float | None, int]:
        # The test is the same whichever layer is named first.
        sparser, denser = sorted(names, key=lambda name: (matrices[name].nnz, name))
        one, other, spread = matrices[sparser], matrices[denser], spreads[sparser] * spreads[denser]
        both = one.multiply(other)
        if not spread:
            return None, None, both.nnz
        expected = one.data.sum() * other.data.sum() / cells
        correlation = float(np.clip((both.data.sum() - expected) / spread, -1, 1))
        if not permutations:
            return correlation, None, both.nnz
        products = shuffled_products(one, other, permutations, seed, progress, symmetric=denser in undirected)
        turn = {"two_sided": np.abs, "greater": np.positive, "less": np.negative}[alternative]
        observed = turn(both.data.sum() - expected)
        extreme = np.count_nonzero(turn(products - expected) >= observed - _TIE * (abs(observed) + abs(expected)))
        return correlation, (1 + int(extreme)) / (1 + permutations), both.nnz

    with Progress("Relabelling nodes", permutations * len(pairs)) as progress:
        table = pl.DataFrame([(*pair, *compare(pair, progress)) for pair in pairs], _COLUMNS, orient="row")
    table = table.sort("correlation", descending=True, nulls_last=True, maintain_order=True)
    return Result(table, summary={"nodes": graph.node_count, "permutations": permutations})


def _pairs(layers: list[str], first: str | None, second: str | None) -> list[tuple[str, str]]:
    for name in (first, second):
        if name is not None and name not in layers:
            raise unknown("layer", name, layers)
    if first is not None and second is not None:
        return [(first, second)]
    if len(layers) < 2:
        raise PlexmineError(
            f"qap compares two layers, and this view has {len(layers)}. Load another, or widen the view."
        )
    if first is not None:
        return [(first, other) for other in layers if other != first]
    if second is not None:
        return [(other, second) for other in layers if other != second]
    return list(combinations(layers, 2))


def _scaled(matrix: "csr_array", binary: bool) -> "csr_array":
    """With entries of at most 1, whose squares cannot overflow. A power of two keeps sums of counts exact."""
    exponent = np.frexp(np.abs(matrix.data).max(initial=0))[1]
    matrix.data = np.ones(matrix.nnz) if binary else np.ldexp(matrix.data, -exponent)
    return matrix


def _spread(matrix: "csr_array", cells: int) -> float:
    """The root of the sum of squares around the mean."""
    if matrix.nnz == 0 or (matrix.nnz == cells and matrix.data.min() == matrix.data.max()):
        return 0.0
    mean = matrix.data.sum() / cells
    return float(np.sqrt(((matrix.data - mean) ** 2).sum() + (cells - matrix.nnz) * mean**2))
