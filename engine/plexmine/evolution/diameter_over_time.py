"""The effective diameter of each snapshot."""

from typing import Any

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats, Ints
from plexmine.core.graph import Graph
from plexmine.core.lanes import BITS
from plexmine.core.notes import note
from plexmine.core.options import Count, Seed
from plexmine.core.periods import Period
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.threads import map_tasks
from plexmine.evolution.snapshots import among_themselves, snapshots_of
from plexmine.measures.hop_plot import Hops, hop_counts
from plexmine.measures.links import Links
from plexmine.measures.search.distances import distance_sums
from plexmine.measures.search.sources import sample_nodes

_EXACT_UP_TO = 4096
_FEWEST_ROUNDS, _MOST_ROUNDS = 3, 16
_RELATIVE_ERROR = 0.003
_COLUMNS = {
    "nodes": pl.Int64,
    "edges": pl.Int64,
    "effective_diameter": pl.Float64,
    "standard_error": pl.Float64,
    "mean_distance": pl.Float64,
    "diameter": pl.Int64,
    "exact": pl.Boolean,
}


@analysis
def diameter_over_time(
    graph: Graph,
    *,
    every: Period = "month",
    cumulative: bool = True,
    directed: bool = False,
    samples: Count | None = None,
    seed: Seed = 0,
) -> Result:
    """How the distances between nodes shrink or grow as a graph evolves.

    Rows `time, nodes, edges, effective_diameter, standard_error, mean_distance, diameter, exact`, for the snapshots of
    `densification`. The figures are those of `hop_plot`: 90% of the connected pairs lie within the effective diameter.
    Unless `exact`, they are estimates, and the diameter is the longest distance that was seen.

    The summary has the effective diameter at the `first` and `last` snapshot and at its `peak`. A young graph's pieces
    join up first, so shrinking shows from `peak_time` on.

    Args:
        every: The length of a period. Days begin in the file's time zone.
        cumulative: Keep all links so far. Otherwise each period is a graph of the edges that are alive in it.
        directed: Whether paths follow the direction of the links.
        samples: Search from about this many nodes of each snapshot; give the number of nodes or more for exact figures.
            By default all of up to 4,096 nodes, and otherwise from 768 to 4,096, until the standard error is 0.3%.
        seed: Decides which nodes are drawn.
    """
    shots = snapshots_of(graph, "diameter_over_time", every, cumulative=cumulative, directed=directed)
    size, symmetric = graph.node_count, not (directed and graph.directed)

    def measure(span: tuple[int, int]) -> tuple[Any, ...]:
        nodes, sources, targets = among_themselves(size, shots.sources[slice(*span)], shots.targets[slice(*span)])
        if not len(nodes):
            return 0, 0, None, None, None, None, True
        hops, error = _hops(_unsorted_links(len(nodes), sources, targets, symmetric), samples, seed)
        return len(nodes), len(sources), hops.effective_diameter, error, hops.mean_distance, hops.diameter, hops.exact

    spans = list(zip(shots.first.tolist(), shots.last.tolist(), strict=True))
    # The largest go first, so that the cores end together.
    distinct = sorted(set(spans), key=lambda span: span[0] - span[1])
    found = dict(zip(distinct, map_tasks(measure, distinct, "Snapshots"), strict=True))
    table = pl.DataFrame([found[span] for span in spans], _COLUMNS, orient="row")
    table = table.insert_column(0, shots.periods["since"].alias("time"))
    if not table["exact"].all():
        note("Where exact is false, the figures are estimates from a sample of nodes; see standard_error.")
    measured = table.drop_nulls("effective_diameter")
    diameters = measured["effective_diameter"]
    peak = measured.row(diameters.arg_max() or 0, named=True)
    summary = {"first": diameters[0], "peak": diameters.max(), "peak_time": str(peak["time"]), "last": diameters[-1]}
    return Result(table, summary=summary)


def _unsorted_links(size: int, sources: Ints, targets: Ints, symmetric: bool) -> Links:
    """Sorting the rows would take half as long as the searches, which do not need it."""
    from scipy.sparse import coo_array

    if symmetric:
        sources, targets = np.concatenate((sources, targets)), np.concatenate((targets, sources))
    entries = coo_array((np.ones(len(sources), np.bool_), (sources, targets)), (size, size))
    entries.has_canonical_format = True
    matrix = entries.tocsr()
    matrix.data = np.ones(matrix.nnz)
    return Links.of(matrix, symmetric=symmetric)


def _hops(links: Links, samples: int | None, seed: int) -> tuple[Hops, float]:
    """The distances, and the standard error of their effective diameter."""
    starts = np.flatnonzero(np.diff(links.outgoing.indptr)).astype(np.int32)
    if len(starts) <= (samples or _EXACT_UP_TO):
        return hop_counts(links, len(starts)), 0.0
    # A first search, against the links, tells how central every node is. Each round then draws evenly along that
    # order, which errs several times less than drawing at random.
    pilot = distance_sums(*links.reversed(), sample_nodes(links.size, BITS, seed))
    starts = starts[np.lexsort((pilot.total[starts], pilot.reached_by[starts]))]
    most = max(_FEWEST_ROUNDS, -(-samples // BITS)) if samples else _MOST_ROUNDS
    drawn = -(-samples // most) if samples else BITS
    bounds = np.arange(drawn + 1) * len(starts) // drawn
    random, rounds = np.random.default_rng(seed), list[Floats]()
    while True:
        pairs = distance_sums(*links, starts[random.integers(bounds[:-1], bounds[1:])]).pairs
        rounds.append(pairs.astype(np.float64) * (len(starts) / drawn))
        if len(rounds) >= (most if samples else _FEWEST_ROUNDS):
            hops, error = _pooled(rounds, drawn)
            if len(rounds) == most or error <= _RELATIVE_ERROR * (hops.effective_diameter or 0):
                return hops, error


def _pooled(rounds: list[Floats], drawn: int) -> tuple[Hops, float]:
    """The mean of the rounds, and the jackknife's error."""
    longest = max(map(len, rounds))
    pairs = np.array([np.pad(each, (0, longest - len(each))) for each in rounds])
    others = [Hops(np.trim_zeros(rest, "b"), 0, False).effective_diameter or 0 for rest in _without_each(pairs)]
    return Hops(pairs.mean(axis=0), drawn * len(rounds), False), float(np.std(others) * (len(rounds) - 1) ** 0.5)


def _without_each(rows: Floats) -> list[Floats]:
    return [np.delete(rows, index, 0).sum(axis=0) for index in range(len(rows))]
