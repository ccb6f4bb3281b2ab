"""Clustering from triangles whose sides lie in one, two or three layers."""

import threading
from typing import NamedTuple

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats, Ints, Longs, Words, kernel_array
from plexmine.core.graph import Graph
from plexmine.core.kernels import lean_kernel, lean_step, popcount
from plexmine.core.matrices import entry_rows
from plexmine.core.ranking import ranking
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.row_scans import entry, row
from plexmine.core.threads import map_ranges
from plexmine.multiplex.coupling import Omega
from plexmine.multiplex.layer_shares import node_totals
from plexmine.multiplex.overlay import Overlay, overlay_of, unweighted_multiplex
from plexmine.multiplex.states import Multiplex

_KINDS = ("one_layer", "two_layers", "three_layers")
_LINKS_A_TASK = 50_000


class _Sides(NamedTuple):
    """Each linked pair once, in the row of its end with fewer neighbours, so that hubs cost little."""

    start: Longs
    neighbours: Ints
    layer_counts: Ints
    first_word: Longs
    """A pair's layers are the bits of its words, of which only those that have any are kept."""
    word_places: Ints
    words: Words


@analysis
def multiplex_clustering(graph: Graph, *, omega: Omega = 1.0) -> Result:
    """How often two links of a node are closed to a triangle, within a layer and across layers.

    Rows `node, multiplex_clustering, one_layer, two_layers, three_layers`, highest first. Take two links from a node to
    different neighbours, and a layer in which a third could close them. The last three columns are the share of such
    cases in which it does, by the number of layers that the three lie in; the first is the share of all cases. These
    are the coefficients of Cozzo and others, as in pymnet. Direction and weights are ignored, and a share of no cases
    is 0. The summary has the same shares over the whole network, and the `triangles` of each kind.

    Args:
        omega: The weight of a change of layer. Cases in two layers count omega², and those in three omega³.
    """
    multiplex = unweighted_multiplex(graph, "all")
    overlay = overlay_of(multiplex)
    closed, possible = 2 * _triangles(overlay), _cases(multiplex, overlay)
    weights = np.array([1, omega**2, omega**3]) / max(omega, 1) ** (3 if len(graph.layers) > 2 else 2)
    overall = _share((closed * weights).sum(axis=1), (possible * weights).sum(axis=1))
    table = ranking(graph, multiplex_clustering=overall, **dict(zip(_KINDS, _share(closed, possible).T, strict=True)))
    closed, possible = closed.sum(axis=0), possible.sum(axis=0)
    totals = pl.Series(np.r_[closed @ weights, closed]) / pl.Series(np.r_[possible @ weights, possible])
    summary = dict(zip(("transitivity", *_KINDS), totals.fill_nan(None), strict=True))
    summary |= {f"triangles_in_{kind}": int(count) // 6 for kind, count in zip(_KINDS, closed, strict=True)}
    return Result(table, summary=summary)


def _share(closed: Floats, possible: Floats) -> Floats:
    return np.divide(closed, possible, out=np.zeros(possible.shape), where=possible > 0)


def _cases(multiplex: Multiplex, overlay: Overlay) -> Floats:
    """By node and kind: ordered pairs of links to different neighbours, times the layers that can close them."""
    degree, layers = np.diff(multiplex.links.indptr).astype(np.float64), len(multiplex.layer_names)
    total, counts = node_totals(multiplex, degree), overlay.counts.data.astype(np.float64)
    within = node_totals(multiplex, degree * (degree - 1))
    across = total**2 - np.bincount(entry_rows(overlay.counts), counts**2, len(total)) - within
    return np.stack([within, 2 * across + (layers - 1) * within, max(layers - 2, 0) * across], axis=1)


def _triangles(overlay: Overlay) -> Floats:
    """For each node and kind, the triangles at it. They are whole numbers, which add up alike in any order."""
    sides, size = _sides(overlay), overlay.counts.shape[0]
    workspaces: dict[int, tuple[Longs, Longs]] = {}

    def count(first: int, last: int) -> None:
        if (thread := threading.get_ident()) not in workspaces:
            workspaces[thread] = np.zeros(size, np.int64), np.zeros((size, 3), np.int64)
        _count(sides, first, last, *workspaces[thread])

    map_ranges(count, size, max(size * _LINKS_A_TASK // max(len(sides.neighbours), 1), 1), "Triangles")
    return sum((each for _, each in workspaces.values()), np.zeros((size, 3), np.int64)).astype(np.float64)


def _sides(overlay: Overlay) -> _Sides:
    counts, size = overlay.counts, overlay.counts.shape[0]
    rank, rows = np.diff(counts.indptr).astype(np.int64) << 32 | np.arange(size), entry_rows(counts)
    upward = rank[counts.indices] > rank[rows]
    layers, layer_counts = overlay.layers[np.repeat(upward, counts.data)], counts.data[upward]
    first_layer = np.r_[0, layer_counts.cumsum()]
    opens = np.r_[True, np.diff(layers >> 6) != 0, True][: len(layers) + 1]
    opens[first_layer] = True
    firsts = np.flatnonzero(opens[:-1])
    return _Sides(
        np.r_[0, np.bincount(rows[upward], minlength=size).cumsum()],
        kernel_array(counts.indices[upward], np.int32),
        kernel_array(layer_counts, np.int32),
        opens.cumsum()[first_layer] - 1,
        layers[firsts] >> 6,
        np.bitwise_or.reduceat(np.uint64(1) << (layers & 63).astype(np.uint64), firsts),
    )


@lean_kernel
def _count(sides: _Sides, first: int, last: int, link_to: Longs, triangles: Longs) -> None:
    start, neighbours, layer_counts = sides.start, sides.neighbours, sides.layer_counts
    for node in range(first, last):
        for link in row(start, node):
            link_to[entry(neighbours, link)] = np.int64(link) + 1
        for link in row(start, node):
            second = entry(neighbours, link)
            for onward in row(start, second):
                third = entry(neighbours, onward)
                if link_to[third]:
                    a, b, c = np.int64(link), np.int64(onward), link_to[third] - 1
                    one = _shared(sides, a, b, c)
                    two = _shared(sides, a, b, b) * layer_counts[c] + _shared(sides, b, c, c) * layer_counts[a]
                    two += _shared(sides, c, a, a) * layer_counts[b] - 3 * one
                    three = np.int64(layer_counts[a]) * layer_counts[b] * layer_counts[c] - two - one
                    for corner in (np.int64(node), np.int64(second), np.int64(third)):
                        triangles[corner, 0] += one
                        triangles[corner, 1] += two
                        triangles[corner, 2] += three
        for link in row(start, node):
            link_to[entry(neighbours, link)] = 0


@lean_step
def _shared(sides: _Sides, first: np.int64, second: np.int64, third: np.int64) -> int:
    """How many layers have all of these pairs."""
    starts, places, words = sides.first_word, sides.word_places, sides.words
    a, b, c, shared = starts[first], starts[second], starts[third], 0
    while a < starts[first + 1] and b < starts[second + 1] and c < starts[third + 1]:
        least = min(places[a], places[b], places[c])
        if least == max(places[a], places[b], places[c]):
            shared += popcount(words[a] & words[b] & words[c])
        a, b, c = a + (places[a] == least), b + (places[b] == least), c + (places[c] == least)
    return shared
