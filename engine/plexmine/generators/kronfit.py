"""The Kronecker initiator under which a graph is most likely.

The likelihood and the sampling of node orders are those of the paper. Where it takes a short step along the averaged
gradient, this goes to the maximum for the sampled orders (Monte Carlo EM), which needs no learning rate.
"""

from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple

import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.sparse import csr_array

from plexmine.core.arrays import Floats, Longs
from plexmine.core.checks import require_edges, require_memory
from plexmine.core.graph import Graph
from plexmine.core.notes import collecting, note, warn
from plexmine.core.options import Count, Range, Seed
from plexmine.core.progress import Progress
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.threads import libraries_on_one_thread, map_tasks
from plexmine.errors import PlexmineError
from plexmine.generators.digit_guesses import digits_show, rows_by_eigenvectors
from plexmine.generators.first_guesses import first_guesses, triangles_tell
from plexmine.generators.initiators import Matrix, has_direction, initiator_of
from plexmine.generators.kronecker import Power, least_power
from plexmine.generators.placements import Placement

_LARGEST_SIZE = 16
_LEAST_ENTRY = 1e-4
_OBSERVATIONS = 4
_SETTLED = 0.01
_MOMENTUM = 0.6
_WARM_UP = 8


class _Pairs(NamedTuple):
    """The entries of the power that can be edges."""

    power: int
    directed: bool
    loops: bool

    def sum(self, matrix: Floats) -> tuple[float, Floats]:
        """Their sum in this matrix's power, and its gradient in the matrix's logarithms."""
        share = 1.0 if self.directed else 0.5
        whole = share * matrix.sum() ** (self.power - 1)
        diagonal = (self.loops - share) * matrix.trace() ** (self.power - 1)
        gradient = self.power * matrix * (whole + diagonal * np.eye(len(matrix)))
        return float(whole * matrix.sum() + diagonal * matrix.trace()), gradient

    def cost(self, matrix: Floats) -> tuple[float, Floats]:
        """Minus the log-likelihood of the graph without edges, to second order, and its gradient likewise."""
        first, second = self.sum(matrix), self.sum(matrix**2)
        return first[0] + second[0] / 2, first[1] + second[1]


@analysis
def kronfit(
    graph: Graph,
    *,
    size: Annotated[int, Range(least=2, most=_LARGEST_SIZE)] | None = None,
    power: Power | None = None,
    initiator: Matrix | None = None,
    fixed: bool = False,
    loops: bool = False,
    iterations: Count = 50,
    samples: Count | None = None,
    seed: Seed = 0,
) -> Result:
    """The Kronecker initiator that explains the graph best, by maximum likelihood.

    Which node is which row of the power is unknown, so node orders are drawn by Metropolis swaps (Leskovec and
    Faloutsos 2007). Rows `row, column, probability`; the summary has the `initiator` as nested lists, and the
    `log_likelihood`, averaged over the last fifth of the iterations. The part `trace` has each, `nodes` each
    node's last `row`, and `blocks` the `arcs` between up to 16 equal ranges of rows, beside those `expected`. Weights
    are ignored. Give the result to `kronecker` to draw a look-alike.

    Args:
        size: The initiator's number of rows. By default that of `initiator`, or else 2.
        power: The number of factors. By default the least that has a row for each node; other rows are isolated nodes.
        initiator: Where to start. By default both at a matrix of rank 1 and at one that has the graph's
            triangles.
        fixed: Keep `initiator` as it is and sample only the orders, to get its likelihood.
        loops: Fit the self-loops too. By default the model's diagonal is left out, as the graph's is.
        iterations: How often to sample orders and improve the initiator.
        samples: The swaps proposed each time. By default 12 for each row, and at least 100,000.
        seed: Decides the swaps.
    """
    given = None if initiator is None else initiator_of(initiator)
    if given is None and fixed:
        raise PlexmineError("fixed keeps an initiator as it is. Give one with initiator.")
    if given is not None and (len(given) > _LARGEST_SIZE or size not in (None, len(given))):
        raise PlexmineError(
            f"The initiator has {len(given)} rows. It needs as many as size, and at most {_LARGEST_SIZE}."
        )
    size, (simple, links) = len(given) if given is not None else size or 2, _links(graph, loops)
    power = power or least_power(size, graph.node_count)
    if (rows := size**power) < graph.node_count:
        raise PlexmineError(f"{size}^{power} rows are too few for {graph.node_count:,} nodes. Raise the power.")
    require_memory(100 * rows, "kronfit", "Lower the power or the size.")
    pairs = _Pairs(power, graph.directed, loops)
    edges = links.nnz if graph.directed else (links.nnz + np.count_nonzero(links.diagonal())) // 2
    if given is not None:
        has_direction(given, graph.directed, "initiator")
        if given.min() < _LEAST_ENTRY:
            note(f"The initiator's entries were raised to {_LEAST_ENTRY}, since an edge needs some chance.")
    if given is None:
        guesses = first_guesses(simple + simple.T, size, power)
        starts = [guess * (edges / pairs.sum(guess)[0]) ** (1 / power) for guess in guesses]
    else:
        starts = [given]
    proposals = -(-(samples or max(100_000, 12 * rows)) // _OBSERVATIONS)
    climbs = [
        _Climb(links, np.clip(start, _LEAST_ENTRY, 1), pairs, proposals, np.random.default_rng([seed, index]))
        for index, start in enumerate(starts)
    ]
    # On matrices this small, BLAS's threads only wait for each other, and on a busy machine for long.
    with libraries_on_one_thread(), Progress("KronFit", iterations) as progress:
        for _ in range(iterations):
            map_tasks(lambda climb: climb.step(fixed=fixed), climbs)
            progress.advance()
    best = max(climbs, key=lambda climb: climb.trace[-1]["log_likelihood"])
    matrix, trace, rows_taken = best.matrix, best.trace, best.placement.rows[: graph.node_count]
    if given is None:
        # Any order of the rows is as likely. The densest comes first, as the core from which the graph grows.
        order = np.argsort(-(matrix + matrix.T).sum(axis=1), kind="stable")
        trace = [each | {"initiator": np.array(each["initiator"])[order][:, order].tolist()} for each in trace]
        digits = (np.argsort(order)[rows_taken // unit % size] * unit for unit in size ** np.arange(power))
        rows_taken = np.asarray(sum(digits))

    last = max(iterations // 5, 1)
    matrices = np.array([each["initiator"] for each in trace])
    matrix = matrix if fixed else matrices[-last:].mean(axis=0)
    drift = float(abs(matrices[-2 * last :][:last].mean(axis=0) - matrix).max())
    if not (converged := fixed or (last > 1 and drift <= _SETTLED * min(last / 10, 1))):
        warn(f"The initiator was still moving after {iterations} iterations. Raise iterations or samples.")
    if not fixed and size > 2:
        note("With over two rows, initiators that differ by 0.1 or more can explain a graph equally well.")
    elif not fixed and not digits_show(links, matrix) and not triangles_tell(matrix, power, directed=graph.directed):
        converged = False
        note("The graph is too sparse to settle the diagonal against the other entries, which can be off by 0.2.")
    row, column = np.indices(matrix.shape).reshape(2, -1)
    summary = {
        "initiator": matrix.tolist(),
        "power": power,
        "directed": graph.directed,
        "log_likelihood": float(np.mean([each["log_likelihood"] for each in trace[-last:]])),
        "edges": int(edges),
        "expected_edges": pairs.sum(matrix)[0],
        "converged": converged,
    }
    parts = {"trace": pl.DataFrame(trace), "nodes": graph.node_table(row=rows_taken)}
    parts["blocks"] = _blocks(links, rows_taken, matrix, pairs)
    return Result(pl.DataFrame({"row": row, "column": column, "probability": matrix.ravel()}), parts, summary)


def _blocks(links: csr_array, rows: Longs, matrix: Floats, pairs: _Pairs) -> pl.DataFrame:
    """Rows that begin with the same digits make a block. A link without direction is an arc each way."""
    coarse, rest = matrix, pairs.power - 1
    while rest and len(coarse) * len(matrix) <= _LARGEST_SIZE:
        coarse, rest = np.asarray(np.kron(coarse, matrix), np.float64), rest - 1
    expected = coarse * matrix.sum() ** rest - (not pairs.loops) * np.diag(coarse.diagonal()) * matrix.trace() ** rest
    block = (rows // len(matrix) ** rest).astype(np.uint8)
    cells = np.repeat(block * np.uint8(len(coarse)), np.diff(links.indptr)) + block[links.indices]
    row, column = np.indices(coarse.shape).reshape(2, -1)
    arcs = np.bincount(cells, minlength=coarse.size)
    return pl.DataFrame({"row": row, "column": column, "arcs": arcs, "expected": np.maximum(expected, 0).ravel()})


def _links(graph: Graph, loops: bool) -> tuple[csr_array, csr_array]:
    """The links without loops, and those to fit."""
    with collecting() as notes:
        links = graph.adjacency(weighted=False)
    for text in notes:
        if not (loops and "loops" in text):
            note(text)
    require_edges(links, "kronfit")
    if not loops:
        return links, links
    keys = graph.select("SELECT DISTINCT source_key FROM view_edges WHERE source_key = target_key")["source_key"]
    looped = graph.positions_of_keys(keys)
    return links, links + csr_array((np.ones(len(looped)), (looped, looped)), shape=links.shape)


class _Climb:
    def __init__(
        self, links: csr_array, start: Floats, pairs: _Pairs, proposals: int, random: np.random.Generator
    ) -> None:
        self.matrix, self.trace = start, list[dict[str, Any]]()
        self._links, self._before, self._pairs, self._proposals, self._random = links, start, pairs, proposals, random

    def _warmed_up(self) -> Placement:
        links, matrix, (power, directed, _) = self._links, self.matrix, self._pairs
        starts = [Placement(links, directed, matrix, power)]
        if digits_show(links, matrix) and links.shape[0] > power:
            flip = 0 if matrix[0, 0] >= matrix[1, 1] else 2**power - 1
            guesses = rows_by_eigenvectors(links.maximum(links.T), power, self._random)
            starts.append(_likeliest(Placement(links, directed, matrix, power, rows ^ flip) for rows in guesses))
        for start in starts:
            start.walk(_WARM_UP * self._proposals, self._random)
        return _likeliest(starts)

    def step(self, *, fixed: bool) -> None:
        if not self.trace:
            self.placement = self._warmed_up()
        swaps, gain, uses = 0, 0.0, np.zeros_like(self.matrix)
        for _ in range(_OBSERVATIONS):
            swaps += self.placement.walk(self._proposals, self._random)
            seen = self.placement.observe()
            gain, uses = gain + seen[0] / _OBSERVATIONS, uses + seen[1] / _OBSERVATIONS
        figures = {
            "iteration": len(self.trace) + 1,
            "log_likelihood": gain - self._pairs.cost(self.matrix)[0],
            "accepted": swaps / self._proposals / _OBSERVATIONS,
        }
        if not fixed:
            # The orders adapt to the initiator and so hold it back. Momentum carries it on.
            # The first leap only leaves a guess behind, and to repeat it would overshoot by far.
            push = (self.matrix / self._before) ** _MOMENTUM if len(self.trace) > 1 else 1
            pushed = _maximum(self.matrix, uses, self._pairs) * push
            self._before, self.matrix = self.matrix, np.clip(pushed, _LEAST_ENTRY, 1)
            self.placement.use(self.matrix)
        self.trace.append(figures | {"initiator": self.matrix.tolist()})


def _likeliest(placements: Iterable[Placement]) -> Placement:
    return max(placements, key=lambda placement: placement.observe()[0])


def _maximum(matrix: Floats, uses: Floats, pairs: _Pairs) -> Floats:
    """The edges' terms are convex in the logarithms, so raising their tangent minus the cost raises the likelihood."""

    def as_matrix(values: Floats) -> Floats:
        square = values.reshape(matrix.shape)
        return square if pairs.directed else (square + square.T) / 2

    def loss(logarithms: Floats) -> tuple[float, Floats]:
        cost, gradient = pairs.cost(np.exp(as_matrix(logarithms)))
        scale = uses.sum()
        return (cost - (uses * as_matrix(logarithms)).sum()) / scale, as_matrix(gradient - uses).ravel() / scale

    bounds = [(np.log(_LEAST_ENTRY), 0)] * matrix.size
    found = minimize(loss, np.log(matrix).ravel(), jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-12)
    return np.exp(as_matrix(found.x))
