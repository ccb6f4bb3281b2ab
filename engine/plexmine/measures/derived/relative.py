"""The relative neighbourhood graph: two points are linked unless a third is nearer to both than they are to each other.

Nearly every pair has such a witness among the few nearest neighbours of one of its ends, so those are tried first.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats, Ints
from plexmine.core.checks import require_memory
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.threads import libraries_on_one_thread
from plexmine.measures.derived.nearest import Neighbours
from plexmine.measures.derived.points import Points
from plexmine.measures.derived.scan import Block, Bounds, Scan, complete_row, require_scan_time
from plexmine.measures.derived.separation import GRAIN, rounded, squared_distance
from plexmine.measures.similarity.best_pairs import Search, Shortlist, best_pairs, code_of, flush, offer, wide

_WITNESSES = 16
_BYTES_A_LINK = 100


class _Witnesses(NamedTuple):
    """A row a point: its nearest others, nearest first."""

    points: Ints
    squares: Floats


def relative_neighbours(points: Points) -> tuple[Ints, Ints]:
    """The ends of each link, once. Equal points are linked to each other and share their other links."""
    earliest, group = _equal_points(points)
    sources, targets = _among_distinct(points.some(earliest))
    sizes = np.bincount(group, minlength=len(earliest)).astype(np.float64)
    count = float(sizes[sources] @ sizes[targets] + sizes @ (sizes - 1) / 2)
    mend = "Many nodes have equal attributes, and all those are linked. Use knn, or more attributes."
    require_memory(count * _BYTES_A_LINK, "The relative neighbourhood graph", mend)
    crowded = np.flatnonzero(sizes > 1).astype(np.int32)
    members = pl.DataFrame({"group": group}).with_row_index()
    links = pl.DataFrame({"one": np.r_[sources, crowded], "other": np.r_[targets, crowded]})
    for end in ("one", "other"):
        links = links.join(members.rename({"group": end, "index": f"{end}_member"}), on=end)
    links = links.filter((pl.col("one") != pl.col("other")) | (pl.col("one_member") < pl.col("other_member")))
    return links["one_member"].to_numpy().astype(np.int32), links["other_member"].to_numpy().astype(np.int32)


def _equal_points(points: Points) -> tuple[Ints, Ints]:
    """A point of each group of equal ones, and each point's group."""
    marks = points.marks
    rows = pl.DataFrame({f"{index}": column + 0.0 for index, column in enumerate(points.numbers.T)}).with_columns(
        # A point with a missing value equals no other.
        own=pl.Series(np.where(points.unknown > 0, np.arange(points.size), -1)),
        marks=pl.Series(
            [marks.indices[a:b].tobytes() + marks.data[a:b].tobytes() for a, b in pairwise(marks.indptr)],
            dtype=pl.Binary,
        ),
    )
    firsts = rows.with_row_index().select(pl.col("index").min().over(rows.columns)).to_series().to_numpy()
    earliest, group = np.unique(firsts, return_inverse=True)
    return earliest.astype(np.int32), group.astype(np.int32)


def _among_distinct(points: Points) -> tuple[Ints, Ints]:
    require_scan_time(points, points.size, "Use knn, or a view.", times=3)
    scan, count = Scan(points), min(_WITNESSES, points.size - 1)
    if count < 1:
        return np.empty(0, np.int32), np.empty(0, np.int32)
    sources, targets, squares = Neighbours(points).nearest(count)
    order = np.argsort(sources, kind="stable")
    witnesses = _Witnesses(targets[order].reshape(-1, count), squares[order].reshape(-1, count))

    def new_search() -> Search:
        block = scan.new_block()

        def search(some: Ints, shortlist: Shortlist) -> int:
            scan.fill(block, some)
            return _link(scan.bounds, witnesses, block, some, shortlist)

        return search

    with libraries_on_one_thread():
        everyone = np.arange(points.size, dtype=np.int32)
        found = best_pairs(new_search, everyone, points.size, batch=scan.batch, label="Finding relative neighbours")
    return found.sources, found.targets


@lean_kernel
def _link(bounds: Bounds, witnesses: _Witnesses, block: Block, sources: Ints, shortlist: Shortlist) -> int:
    sums = block.sums
    for index in range(len(sources)):
        source = wide(sources[index])
        complete_row(bounds, block, index, source)
        for other in range(source + 1, len(sums)):
            if not _plainly_parted(bounds, witnesses, sums, source, other) and not _parted(
                bounds, witnesses, sums, source, other
            ):
                offer(shortlist, 0.0, code_of(source, other))
        flush(shortlist)
    return len(sources)


@lean_step
def _plainly_parted(bounds: Bounds, witnesses: _Witnesses, sums: Floats, source: int, other: int) -> bool:
    """Whether the bounds alone show a witness among the other end's neighbours."""
    row = np.uint64(other)
    least = (sums[row] + bounds.low[source] + bounds.low[row]) * (1 - 2 * GRAIN)
    for rank in range(witnesses.points.shape[1]):
        third = np.uint32(witnesses.points[row, rank])
        if max(witnesses.squares[row, rank], sums[third] + bounds.high[source] + bounds.high[third]) < least:
            return True
    return False


@lean_step
def _parted(bounds: Bounds, witnesses: _Witnesses, sums: Floats, source: int, other: int) -> bool:
    points = bounds.points
    square = rounded(squared_distance(points, source, other))
    for rank in range(witnesses.points.shape[1]):
        if witnesses.squares[source, rank] >= square:
            return False
        if rounded(squared_distance(points, wide(witnesses.points[source, rank]), other)) < square:
            return True
    cut = square * (1 - GRAIN / 8) - bounds.low[source]
    for third in range(len(sums)):
        if (
            sums[third] + bounds.low[third] <= cut
            and third != source
            and third != other
            and rounded(squared_distance(points, third, other)) < square
            and rounded(squared_distance(points, third, source)) < square
        ):
            return True
    return False
