"""Kronecker graphs, with one independent coin for each entry of the power.

The digits of a node's number are cut into a few groups, each with a table of its small power. Entries of equal chance
are next to each other there, so one row of coins stands for all entries that combine the same chances.
"""

import math
from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple

import numpy as np

from plexmine.core.arrays import Floats, Ints, Longs
from plexmine.core.generated import MOST_NODES, EdgeBatch, Generated
from plexmine.core.kernels import lean_kernel
from plexmine.core.notes import note
from plexmine.core.options import Range, Seed
from plexmine.core.registry import generator
from plexmine.core.result import Result
from plexmine.errors import PlexmineError
from plexmine.generators.coins import Coins, Heads
from plexmine.generators.initiators import Matrix, has_direction, initiator_of, kronecker_product
from plexmine.generators.sizes import check_size

Power = Annotated[int, Range(least=1, most=30)]

_DEFAULT_NODES = 1024
# Products of the same numbers in another order differ in their last bits.
_KEPT_BITS = ~np.int64(2**12 - 1)


class _Table(NamedTuple):
    """The entries of a small power that are not 0, by falling chance, and where each run of equal chances starts."""

    sources: Ints
    targets: Ints
    chances: Floats
    runs: Longs
    nodes: int


@generator
def kronecker(
    *,
    initiator: Matrix = "0.9 0.6; 0.6 0.1",
    power: Power | None = None,
    directed: bool | None = None,
    growth: Literal["nested", "snapshots"] | None = None,
    seed: Seed = 0,
) -> Generated:
    """A Kronecker graph: a small matrix, multiplied with itself, gives each edge's chance.

    An initiator of N rows gives N^power nodes, and each pair, loops included, is an edge independently with its entry
    of the Kronecker power (Leskovec, Chakrabarti, Kleinberg and Faloutsos 2005). An initiator of 0s and 1s gives the
    deterministic graph. Isolated nodes are normal.

    Args:
        initiator: A square matrix of probabilities, as nested lists or text, or in Python the result of `kronfit`.
        power: The number of factors. By default that of the fit, or else the least that gives 1,024 nodes.
        directed: Whether edges have a direction. By default as in the fit, or if the initiator is not symmetric.
        growth: Date step t in the year 2000 + t. nested dates each edge by the first step whose N^t nodes include both
            its ends. snapshots draws a whole graph for each power up to the last, to be read one year at a time.
        seed: Decides the coins.
    """
    matrix = initiator_of(initiator)
    size = len(matrix)
    if isinstance(initiator, Result):
        power = power or initiator.summary["power"]
        directed = initiator.summary["directed"] if directed is None else directed
    power = power or least_power(size, _DEFAULT_NODES)
    arcs = has_direction(matrix, directed, "initiator")
    if size**power > MOST_NODES:
        raise PlexmineError(f"{size}^{power} nodes are more than the limit of {MOST_NODES:,}. Lower the power.")
    steps = range(1 if growth == "snapshots" else power, power + 1)
    expected = sum(matrix.sum() ** t if arcs else (matrix.sum() ** t + matrix.trace() ** t) / 2 for t in steps)
    check_size("kronecker", expected, 8 * size**power if growth else 0)
    if growth == "nested" and matrix[0, 0] < 1:
        note(
            f"The initiator's first entry is below 1, so the graph up to step t is the t-th power with each edge kept "
            f"with chance {matrix[0, 0]:g}^({power} − t). growth='snapshots' draws each power in full."
        )
    # Mid-year, so that the year is the same in every time zone.
    dates = np.array([f"{2001 + step}-07-01" for step in range(power)], "datetime64[us]")
    arrival = np.repeat(dates, np.diff([0, *size ** np.arange(1, power + 1)])) if growth else dates

    def draw() -> Iterator[EdgeBatch]:
        for step in steps:
            for batch in _edges(matrix, step, arcs, seed):
                if growth == "nested":
                    yield batch._replace(time=arrival[np.maximum(batch.source, batch.target)])
                else:
                    yield batch._replace(time=np.full(len(batch.source), dates[step - 1])) if growth else batch

    attributes = {"arrival": arrival} if growth else {}
    return Generated(size**power, draw, arcs, expected, attributes, timed=bool(growth), distinct=growth != "snapshots")


def least_power(size: int, nodes: int) -> int:
    return next(power for power in range(1, 64) if size**power >= nodes)


def _edges(matrix: Floats, power: int, directed: bool, seed: int) -> Iterator[EdgeBatch]:
    if not (entries := int(np.count_nonzero(matrix))):
        return iter(())
    # The more different chances there are, the more it pays to have few tables.
    widest = max(int(math.log(2**16 if entries <= 9 else 2**20, max(entries, 2))), 1)
    groups = -(-power // widest)
    low, *high = (_table(matrix, (power + groups - 1 - index) // groups) for index in range(groups))
    shape = [len(table.runs) - 1 for table in high]
    check_size("kronecker", 0, 160 * math.prod(shape))
    chances = kronecker_product(table.chances[table.runs[:-1]] for table in high)
    copies = kronecker_product(np.diff(table.runs) for table in high)
    runs = np.indices(shape, np.int32).reshape(len(shape), len(chances))

    def finish(heads: Heads) -> EdgeBatch:
        sources, targets, scale = low.sources[heads.column], low.targets[heads.column], low.nodes
        for table, run_of_row in zip(high, runs, strict=True):
            _add_digits(heads, table, run_of_row, scale, sources, targets)
            scale *= table.nodes
        if directed:
            return EdgeBatch(sources, targets)
        upper = np.flatnonzero(sources <= targets)
        return EdgeBatch(sources[upper], targets[upper])

    return Coins.of(chances, low.chances, copies=copies).flip((seed, power), finish)


def _table(matrix: Floats, digits: int) -> _Table:
    rows, columns = np.nonzero(matrix)
    sources, targets = np.zeros(1, np.int64), np.zeros(1, np.int64)
    for _ in range(digits):
        sources = np.add.outer(sources * len(matrix), rows).ravel()
        targets = np.add.outer(targets * len(matrix), columns).ravel()
    chances = (kronecker_product([matrix[rows, columns]] * digits).view(np.int64) & _KEPT_BITS).view(np.float64)
    order = np.argsort(-chances, kind="stable")
    runs = np.r_[0, np.flatnonzero(np.diff(chances[order])) + 1, len(order)]
    ends = sources[order].astype(np.int32), targets[order].astype(np.int32)
    return _Table(*ends, chances[order], runs, len(matrix) ** digits)


@lean_kernel
def _add_digits(heads: Heads, table: _Table, run_of_row: Ints, scale: int, sources: Ints, targets: Ints) -> None:
    """Take this table's entry out of each head's copy number, which keeps the rest for the next table."""
    for head in range(len(sources)):
        run = run_of_row[heads.row[head]]
        rest, place = divmod(np.uint64(heads.copy[head]), np.uint64(table.runs[run + 1] - table.runs[run]))
        entry = table.runs[run] + np.int64(place)
        heads.copy[head] = rest
        sources[head] += scale * table.sources[entry]
        targets[head] += scale * table.targets[entry]
