"""Many walks on one graph without direction: conjugate gradients, preconditioned by a sweep each way.

In Eisenstat's form the two sweeps cost one pass over the links, and they save half of PageRank's passes. PageRank keeps
its plain products all the same: all cores can share one, it needs no copy of the links as two triangles, and nodes in
the same position tie exactly. Here the cores share the queries, which repay the copy.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from plexmine.core.arrays import Adjacency, Floats, Ints
from plexmine.core.kernels import lean_kernel, lean_step
from plexmine.core.row_scans import entry, row
from plexmine.measures.search.ahead import CACHE_BYTES, coming_rows, fetch_neighbours
from plexmine.measures.similarity.best_pairs import wide
from plexmine.measures.spectral.krylov import Iterated
from plexmine.measures.spectral.product import weight_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Triangles(NamedTuple):
    """`place` is by node, and the others are by place. The triangles have no weights if all are 1.

    Their rows are filled up to a multiple of four with links to a place past the last, whose value stays 0.
    """

    place: Ints
    lower: Adjacency
    upper: Adjacency
    loops: Floats
    strength: Floats

    @staticmethod
    def of(matrix: "csr_array", strength: Floats) -> "Triangles":
        size = len(strength)
        room = matrix.nnz + 3 * size + 1
        weights = 0 if (matrix.data == 1).all() else room
        degrees = np.diff(matrix.indptr).clip(max=2**16 - 1).astype(np.uint16)  # which numpy sorts in linear time
        order, place = np.argsort(degrees, kind="stable").astype(np.int32), np.empty(size, np.int32)
        place[order] = np.arange(size)
        lower, upper = (
            Adjacency(np.zeros(size + 1, np.int64), np.empty(room, np.int32), np.zeros(weights)) for _ in range(2)
        )
        triangles = Triangles(place, lower, upper, np.zeros(size), strength[order])
        _divide(Adjacency.of(matrix), order, triangles)
        return triangles

    def visits(self, query: int, damping: float, tolerance: float, max_iterations: int) -> Iterated:
        """They add up to 1. Per unit of strength they solve (strength / damping - links) x = the query's indicator."""
        size = len(self.place)
        room = _Room(*np.zeros((3, size)), *np.zeros((3, size + 1)))
        np.subtract(self.strength / damping, self.loops, out=room.diagonal)
        room.residual[self.place[query]] = 1 - damping
        _sweep(self.lower, room.diagonal, room.residual, False)
        np.multiply(room.residual[:size], room.diagonal, out=room.direction)
        squares, iterations, change = float((room.residual[:size] * room.direction).sum()), 0, np.inf
        while change > tolerance and squares > 0 and iterations < max_iterations:
            (squares, change), iterations = _descend(self.lower, self.upper, room, squares), iterations + 1
        visits = (np.maximum(room.found, 0) * self.strength).take(self.place)
        return Iterated(visits / visits.sum(), iterations, bool(change <= tolerance or squares == 0))


class _Room(NamedTuple):
    diagonal: Floats
    found: Floats
    direction: Floats
    residual: Floats
    up: Floats
    down: Floats


@lean_kernel
def _divide(links: Adjacency, order: Ints, into: Triangles) -> None:
    place, lower, upper, loops, _ = into
    below = above = wide(0)
    for here in range(len(order)):
        coming_rows(links, order, here, len(order))
        if place.nbytes > CACHE_BYTES and here + 2 < len(order):
            fetch_neighbours(links, entry(order, here + 2), place)
        for link in row(links.start, entry(order, here)):
            there = place[entry(links.neighbours, link)]
            # Both are written and one is kept, since a branch would be mispredicted half of the time.
            lower.neighbours[below] = upper.neighbours[above] = there
            if len(lower.weights):
                lower.weights[below] = upper.weights[above] = links.weights[link]
            below += there < here
            above += there > here
            if there == here:
                loops[here] = links.weights[link]
        below, above = _close(lower, here, below), _close(upper, here, above)


@lean_step
def _close(links: Adjacency, here: int, end: int) -> int:
    while end % 4:
        links.neighbours[end], end = len(links.start) - 1, end + 1
    links.start[here + 1] = end
    return end


@lean_kernel
def _sweep(links: Adjacency, diagonal: Floats, values: Floats, backwards: bool | np.bool_) -> None:
    """Solve (diagonal - links) x = values in place. A row has four sums, since additions to one wait for each other."""
    one, two, three = np.uint64(1), np.uint64(2), np.uint64(3)
    for done in range(len(diagonal)):
        here = np.uint64(len(diagonal) - 1 - done if backwards else done)
        link, last = np.uint64(links.start[here]), np.uint64(links.start[here + one])
        first, second, third, fourth = values[here], 0.0, 0.0, 0.0
        while link < last:
            first += weight_of(links, link) * values[entry(links.neighbours, link)]
            second += weight_of(links, link + one) * values[entry(links.neighbours, link + one)]
            third += weight_of(links, link + two) * values[entry(links.neighbours, link + two)]
            fourth += weight_of(links, link + three) * values[entry(links.neighbours, link + three)]
            link += two + two
        values[here] = ((first + second) + (third + fourth)) * (1 / diagonal[here])


@lean_kernel
def _descend(lower: Adjacency, upper: Adjacency, room: _Room, squares: float) -> tuple[float, float]:
    """One step. Returns the residual's new sum of squares, and by how much a sweep would change the visits."""
    diagonal, found, direction, residual, up, down = room
    for here in range(len(found)):
        up[here] = direction[here]
    _sweep(upper, diagonal, up, np.bool_(True))
    for here in range(len(found)):
        down[here] = direction[here] - diagonal[here] * up[here]
    _sweep(lower, diagonal, down, np.bool_(False))
    curvature = 0.0
    for here in range(len(found)):
        curvature += (up[here] + down[here]) * direction[here]
    stride, new_squares, change = squares / curvature, 0.0, 0.0
    for here in range(len(found)):
        found[here] += stride * up[here]
        residual[here] -= stride * (up[here] + down[here])
        new_squares += residual[here] * diagonal[here] * residual[here]
        change += abs(residual[here] * diagonal[here])
    turn = new_squares / squares
    for here in range(len(found)):
        direction[here] = residual[here] * diagonal[here] + turn * direction[here]
    return new_squares, change
