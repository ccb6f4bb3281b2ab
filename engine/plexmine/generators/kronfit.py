"""The Kronecker initiator under which a graph is most likely."""

from typing import Annotated

import numpy as np
import polars as pl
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
from plexmine.generators.climbs import LEAST_ENTRY, Climb, Pairs
from plexmine.generators.digit_guesses import digits_show
from plexmine.generators.first_guesses import first_guesses, triangles_tell
from plexmine.generators.initiators import Matrix, has_direction, initiator_of
from plexmine.generators.kronecker import Power, least_power

_LARGEST_SIZE = 16
_MOST_ITERATIONS, _FIXED_ITERATIONS = 300, 50


@analysis
def kronfit(
    graph: Graph,
    *,
    size: Annotated[int, Range(least=2, most=_LARGEST_SIZE)] | None = None,
    power: Power | None = None,
    initiator: Matrix | None = None,
    fixed: bool = False,
    loops: bool = False,
    iterations: Count | None = None,
    samples: Count | None = None,
    seed: Seed = 0,
) -> Result:
    """The Kronecker initiator that explains the graph best, by maximum likelihood.

    Which node is which row of the power is unknown, so node orders are drawn by Metropolis swaps (Leskovec and
    Faloutsos 2007). Rows `row, column, probability`; the summary has the `initiator` as nested lists, and the
    `log_likelihood`, averaged over the last third of the iterations. The part `trace` has each, `nodes` each
    node's last `row`, and `blocks` the `arcs` between up to 16 equal ranges of rows, beside those `expected`. Weights
    are ignored. Give the result to `kronecker` to draw a look-alike.

    Args:
        size: The initiator's number of rows. By default that of `initiator`, or else 2.
        power: The number of factors. By default the least that has a row for each node; other rows are isolated nodes.
        initiator: Where to start. By default at a matrix that has the graph's degrees and triangles, and at one of
            rank 1.
        fixed: Keep `initiator` as it is and sample only the orders, to get its likelihood.
        loops: Fit the self-loops too. By default the model's diagonal is left out, as the graph's is.
        iterations: How often to sample orders and improve the initiator. By default until it has settled, from 30 to
            300 times, or 50 with `fixed`.
        samples: The swaps proposed each time. By default 200 for each node up to 100,000, and at least 12 for each.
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
    pairs = Pairs(power, graph.directed, loops)
    edges = links.nnz if graph.directed else (links.nnz + np.count_nonzero(links.diagonal())) // 2
    if given is not None:
        has_direction(given, graph.directed, "initiator")
        if given.min() < LEAST_ENTRY:
            note(f"The initiator's entries were raised to {LEAST_ENTRY}, since an edge needs some chance.")
    if given is None:
        guesses = first_guesses(simple + simple.T, size, power)
        starts = [guess * (edges / pairs.sum(guess)[0]) ** (1 / power) for guess in guesses]
    else:
        starts = [given]
    samples = samples or max(12 * graph.node_count, min(200 * graph.node_count, 100_000))
    climbs = [
        Climb(links, start, pairs, samples, np.random.default_rng([seed, index])) for index, start in enumerate(starts)
    ]
    # On matrices this small, BLAS's threads only wait for each other, and on a busy machine for long.
    with libraries_on_one_thread(), Progress("KronFit, iterations", iterations) as progress:
        for _ in range(iterations or (_FIXED_ITERATIONS if fixed else _MOST_ITERATIONS)):
            map_tasks(lambda climb: climb.step(fixed=fixed), climbs)
            progress.advance()
            best = max(climbs, key=lambda climb: climb.thirds("log_likelihood")[1])
            if not (iterations or fixed) and best.has_settled() and not any(each.may_pass(best) for each in climbs):
                break
    matrix = best.matrix if fixed else best.thirds("initiator")[1]
    trace, rows_taken = best.trace, best.placement.rows[: graph.node_count]
    if given is None:
        # Any order of the rows is as likely. The densest comes first, as the core from which the graph grows.
        order = np.argsort(-(matrix + matrix.T).sum(axis=1), kind="stable")
        matrix = matrix[order][:, order]
        trace = [each | {"initiator": np.array(each["initiator"])[order][:, order].tolist()} for each in trace]
        digits = (np.argsort(order)[rows_taken // unit % size] * unit for unit in size ** np.arange(power))
        rows_taken = np.asarray(sum(digits))

    if not (converged := fixed or best.has_settled()):
        warn(f"The initiator was still moving after {len(trace)} iterations. Raise iterations or samples.")
    if not fixed and size > 2:
        note("With over two rows, initiators that differ by 0.1 or more can explain a graph equally well.")
    elif not fixed and not digits_show(links, matrix) and not triangles_tell(matrix, power, directed=graph.directed):
        converged = False
        note("The graph is too sparse to settle the diagonal against the other entries, which can be far off.")
    row, column = np.indices(matrix.shape).reshape(2, -1)
    summary = {
        "initiator": matrix.tolist(),
        "power": power,
        "directed": graph.directed,
        "log_likelihood": float(best.thirds("log_likelihood")[1]),
        "edges": int(edges),
        "expected_edges": pairs.sum(matrix)[0],
        "converged": converged,
    }
    parts = {"trace": pl.DataFrame(trace), "nodes": graph.node_table(row=rows_taken)}
    parts["blocks"] = _blocks(links, rows_taken, matrix, pairs)
    return Result(pl.DataFrame({"row": row, "column": column, "probability": matrix.ravel()}), parts, summary)


def _blocks(links: csr_array, rows: Longs, matrix: Floats, pairs: Pairs) -> pl.DataFrame:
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
