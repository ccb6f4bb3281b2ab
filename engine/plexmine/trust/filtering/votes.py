"""From the events of a view to one vote for each rater and rated node."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from plexmine.core.arrays import Adjacency, Bools, Floats, Ints, kernel_array
from plexmine.core.graph import Graph
from plexmine.core.kernels import lean_kernel
from plexmine.core.notes import note
from plexmine.core.periods import Period, periods_of
from plexmine.core.relations import bind, compose
from plexmine.core.row_scans import entry
from plexmine.errors import PlexmineError
from plexmine.quoting import literal
from plexmine.store.contents import Layer

_LARGEST_VOTE = 1e300


class Scale(NamedTuple):
    lowest: float
    highest: float

    @property
    def width(self) -> float:
        return self.highest - self.lowest or 1.0


class Votes(NamedTuple):
    """A matrix with a row a rater and a column a rated node. A vote of 0 is an entry like any other."""

    by_rater: Adjacency
    raters: Ints
    """The position in the graph of each row's node, in rising order; `rated` has those of the columns."""
    rated: Ints
    counts: Ints
    """How many votes each column has."""
    comparable: Bools
    """The raters who share a node with another. The rest agree with the ratings whatever they vote."""
    cast: Scale
    """The entries are the votes, with this scale mapped to 0..1."""

    @staticmethod
    def of(sources: Ints, targets: Ints, values: Floats, node_count: int) -> "Votes":
        """From one entry a pair. `sources` and `targets` are used up."""
        from scipy.sparse import csr_array

        (raters, rows, _), (rated, columns, counts) = (_renumbered(each, node_count) for each in (sources, targets))
        cast = Scale(float(values.min()), float(values.max()))
        if max(-cast.lowest, cast.highest) > _LARGEST_VOTE:
            raise PlexmineError("Some votes are too large to compute with. Scale them down.")
        matrix = csr_array((values, (rows, columns)), shape=(len(raters), len(rated)))
        matrix.data -= cast.lowest
        matrix.data /= cast.width
        lone_votes = np.bincount(rows[(counts == 1)[columns]], minlength=len(raters)) if counts.min() == 1 else 0
        return Votes(Adjacency.of(matrix), raters, rated, counts, lone_votes < np.diff(matrix.indptr), cast)


def standing_votes(graph: Graph, name: str = "reputation") -> Votes:
    """The latest vote of each pair."""
    layers = _voting_layers(graph, name)

    def read() -> Votes:
        ballots = "SELECT *, 0 AS period, 0 AS last_period FROM cast_votes"
        rows = _latest(graph, name, layers, ballots, "source_key, target_key, vote")
        return Votes.of(rows["source_key"], rows["target_key"], rows["vote"], graph.node_count)

    votes = graph.cached("votes", read)
    _require_direction(layers, votes.raters, votes.rated)
    return votes


class History:
    """The votes that count in each period: each pair's latest by then, if it is at most `span` periods old."""

    def __init__(self, graph: Graph, every: Period, span: int | None) -> None:
        layers = _voting_layers(graph, "reputation")
        self.periods, self._node_count = periods_of(graph, every), graph.node_count
        if not all(layer.timed for layer in layers):
            note("Votes without a time lie in no period, and were left out.")
        starts = self.periods.select(pl.int_range(pl.len(), dtype=pl.Int32).alias("period"), "since")
        rows = pl.DataFrame(_latest(graph, "reputation", layers, bind("trust/dated_ballots"), "*", starts))
        _require_direction(layers, rows["source_key"].unique().to_numpy(), rows["target_key"].unique().to_numpy())
        count, pair = starts.height, ("source_key", "target_key")
        code = pl.col("source_key").cast(pl.Int64) * 2**32 + pl.col("target_key")
        replaced = pl.when(code == code.shift(-1)).then(pl.col("period").shift(-1)).otherwise(count)
        expired = pl.col("last_period") + min(span or count, count)
        rows = rows.sort(code, "period").select(*pair, "period", "vote", ends=pl.min_horizontal(replaced, expired))
        self._votes = {column.name: column.to_numpy() for column in rows}
        self.cast = Scale(float(self._votes["vote"].min()), float(self._votes["vote"].max()))
        # A node has a row in each period from its first vote to the end of its last, at most.
        lives = (rows.group_by(end).agg(life=pl.max("ends") - pl.min("period"))["life"] for end in pair)
        self.most_rows = min(
            sum(int(life.cast(pl.Int64).sum()) for life in lives),
            2 * int((self._votes["ends"] - self._votes["period"]).sum(dtype=np.int64)),
        )

    def __iter__(self) -> Iterator[tuple[int, Votes]]:
        votes, counting = self._votes, np.zeros(0, np.int64)
        arrivals = np.argsort(votes["period"].astype(np.min_scalar_type(self.periods.height)), kind="stable")
        for period, new in enumerate(
            np.split(arrivals, np.bincount(votes["period"], minlength=self.periods.height).cumsum()[:-1])
        ):
            # Two sorted runs merge in one pass, and votes in the order of their pairs spare sorting the matrix.
            counting = np.concatenate([counting[votes["ends"].take(counting) > period], new])
            counting.sort(kind="stable")
            if len(counting):
                sources, targets, values = (votes[name].take(counting) for name in ("source_key", "target_key", "vote"))
                yield period, Votes.of(sources, targets, values, self._node_count)


def _voting_layers(graph: Graph, name: str) -> list[Layer]:
    if graph.scope.weights != "auto":
        raise PlexmineError(f"{name} reads the weights as votes, and weights={graph.scope.weights!r} drops them.")
    weighted = [layer for layer in graph.layers if layer.weighted]
    if not weighted:
        raise PlexmineError(
            f"{name} needs votes: edges from a rater to what it rates, with the vote as their weight. "
            "Load them with weight=COLUMN and directed=True."
        )
    layers = [layer for layer in weighted if layer.directed] or weighted
    if len(layers) < len(graph.layers):
        note("Layers without weights or direction hold no votes, and were left out.")
    if len(layers) > 1 and not graph.scope.slicing:
        note("The votes of several layers were read as votes on one matter. Choose one with layers.")
    if any(layer.loops for layer in layers):
        note(
            "Votes for oneself were left out. "
            "If raters and items are numbered separately, load them with source_kind and target_kind."
        )
    if any(layer.repeats for layer in layers):
        note("Where a rater voted on a node more than once, the latest vote counts, or the mean if times do not tell.")
    graph.note_omissions("view_edges")
    return layers


def _require_direction(layers: list[Layer], raters: Any, rated: Any) -> None:
    if layers[0].directed:
        return
    if np.isin(raters, rated).any():
        raise PlexmineError(
            "These edges have no direction, so they do not tell who rated whom. Load them with directed=True, and "
            "with source_kind and target_kind if raters and items are numbered separately."
        )
    note("The edges have no direction, so their first ends were taken as the raters.")


def _latest(
    graph: Graph, name: str, layers: list[Layer], ballots: str, columns: str, periods: pl.DataFrame | None = None
) -> dict[str, Any]:
    """These columns of `trust/latest_votes`, with positions in the place of keys."""
    keys = ", ".join(literal(layer.key) for layer in layers)
    chosen = f" AND layer_key IN ({keys})" if len(layers) < len(graph.layers) else ""
    steps = graph.relations() | {
        "cast_votes": f"SELECT * FROM view_edges WHERE source_key <> target_key{chosen}",
        "ballots": f"SELECT source_key, target_key, weight, time, period, last_period FROM ({ballots})",
        "latest": bind("trust/latest_votes", repeats=len(layers) > 1 or layers[0].repeats > 0),
    }
    with graph.reading() as connection:
        if periods is not None:
            connection.register("periods", periods.to_arrow())
        rows: dict[str, Any] = connection.sql(compose(f"SELECT {columns} FROM latest", steps)).fetchnumpy()
    if not len(rows["vote"]):
        timed = " with a time" if periods is not None else ""
        raise PlexmineError(f"{name} needs votes{timed} between different nodes, and this view has none.")
    return rows | {end: graph.positions_of_keys(rows[end]) for end in ("source_key", "target_key")}


def _renumbered(nodes: Ints, node_count: int) -> tuple[Ints, Ints, Ints]:
    """The distinct nodes, each entry's place among them, and how often each occurs. It may overwrite `nodes`."""
    if 16 * len(nodes) < node_count:  # a short period must not pay for all nodes
        found = np.unique(nodes, return_inverse=True, return_counts=True)
        distinct, places, counts = (kernel_array(each, np.int32) for each in found)
        return distinct, places, counts
    counts, places = np.zeros(node_count, np.int32), kernel_array(nodes, np.int32)
    _count_and_renumber(places, counts, np.empty(node_count, np.int32))
    return kernel_array(np.flatnonzero(counts), np.int32), places, counts[counts > 0]


@lean_kernel
def _count_and_renumber(nodes: Ints, counts: Ints, places: Ints) -> None:
    """numpy would first copy the nodes to 64 bits, twice, which takes longer than the work."""
    for index in range(len(nodes)):
        counts[entry(nodes, index)] += 1
    found = 0
    for node in range(len(counts)):
        places[node] = found
        found += counts[node] > 0
    for index in range(len(nodes)):
        nodes[index] = places[entry(nodes, index)]
