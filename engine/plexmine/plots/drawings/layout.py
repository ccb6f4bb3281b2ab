"""Where the circles of a drawing go: near their neighbours and their groups, apart, and filling a box."""

from typing import Any

import numpy as np
from scipy.sparse import block_array, csr_array
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import KDTree

from plexmine.core.arrays import Bools, Floats, Ints, Longs, kernel_array
from plexmine.core.matrices import entry_rows
from plexmine.plots.drawings.forces import Ties, push_apart, relax
from plexmine.plots.drawings.packing import packed

_ROUNDS = 120
_PIVOTS = 24
_GRAVITY, _GROUP_PULL, _SPRING, _ACROSS = 0.5, 0.5, 1.6, 0.33
_SMALL_WORLD = 3.5
"""Up to this mean distance gravity has its full strength. It would crumple a ring, a grid or a tree."""
_CLEAR_GROUPS = 0.35
"""From this modularity on, groups pull with their full strength."""
_MOST_STRETCH = 1.3


def layout(
    links: csr_array, groups: csr_array | None = None, *, aspect: float = 1.0, mass: Floats | None = None, seed: int = 0
) -> Floats:
    """A row of x and y for each node, for a box that is `aspect` times as wide as high.

    `groups` has a row for each node and a column for each group to keep together. Parts that neither links nor groups
    join are laid out alone and then packed, unless the nodes have a `mass` (an area), which packs them by itself.
    """
    size = links.shape[0]
    random = np.random.default_rng(seed)
    ties = _strengths(links)
    groups = csr_array((size, 0)) if groups is None else csr_array(groups, dtype=np.float64)
    if mass is not None:
        return _connected(ties, groups, mass / mass.mean(), aspect, random)
    parts = _parts(ties, groups)
    if len(parts) == 1:
        return _connected(ties, groups, np.ones(size), aspect, random)
    parts.sort(key=len, reverse=True)
    shapes = []
    for part in parts:
        if len(part) <= 2:
            shapes.append(np.array([[0.0, 0.0], [0.8, 0.0]])[: len(part)])
            continue
        points = _connected(ties[part][:, part], groups[part], np.ones(len(part)), aspect, random)
        shapes.append(points * 0.8 / spacing(points))
    points = np.zeros((size, 2))
    for part, shape in zip(parts, packed(shapes, aspect), strict=True):
        points[part] = shape
    return points


def _parts(ties: csr_array, groups: csr_array) -> list[Longs]:
    count, part_of = connected_components(ties, connection="strong")  # the ties are symmetric, and need no transposing
    if count > 1:
        joined = block_array([[ties, groups], [groups.T, None]])
        part_of = connected_components(joined, directed=False)[1][: len(part_of)]
    return [np.flatnonzero(part_of == each) for each in np.unique(part_of)]


def scaled(points: Floats, width: float, height: float, margin: tuple[float, float] = (0, 0)) -> Floats:
    """The points in pixels, filling the box."""
    box, low = np.array([width, height]), points.min(axis=0)
    extent = points.max(axis=0) - low
    scale = np.maximum(box - 2 * np.array(margin), 1) / np.maximum(extent, 1e-9)
    return np.asarray((points - low - extent / 2) * np.minimum(scale, _MOST_STRETCH * scale.min()) + box / 2)


def spacing(points: Floats) -> float:
    """The usual distance from a point to the nearest other."""
    return float(np.median(KDTree(points).query(points, 2)[0][:, 1]))


def separated(points: Floats, radii: Floats, width: float, height: float) -> Floats:
    """The points, moved until circles of these radii are inside the box and off each other."""
    placed = np.array(points.T, np.float64, order="C")
    push_apart(placed, kernel_array(radii, np.float64), float(width), float(height), 300)
    return placed.T


def _strengths(links: csr_array) -> csr_array:
    """Symmetric and mostly near 1, so that no heavy link outweighs the rest. A negative link does not attract."""
    ties = csr_array(links, dtype=np.float64, copy=True)
    ties.data = np.sqrt(np.maximum(ties.data, 0))
    ties.eliminate_zeros()
    if ties.nnz:
        ties.data = np.clip(ties.data / np.median(ties.data), 0.2, 5)
    return ties.maximum(ties.T)


def _connected(ties: csr_array, groups: csr_array, mass: Floats, aspect: float, random: np.random.Generator) -> Floats:
    size = len(mass)
    first, second = entry_rows(ties), ties.indices
    member, (used, group) = entry_rows(groups), np.unique(groups.indices, return_inverse=True)
    shares, belongs = np.bincount(member, groups.data, size), np.zeros((size, len(used)), np.bool_)
    belongs[member, group] = True
    across, contrast = _crossings(belongs, first, second, random)
    points, mean_distance = _sketch(csr_array((1.0 + across, second, ties.indptr), ties.shape), random)
    hold = min(_SMALL_WORLD * (1 + across.any() / 2) / max(mean_distance, 1), 1) ** 4
    # Every node is held about as firmly as any other, whatever its degree.
    strength = ties.sum(axis=1) / mass
    springs = _SPRING * ties.data / np.sqrt(strength[first] * strength[second])
    springs *= np.where(across, _ACROSS ** (hold * contrast), 1)
    radius = np.sqrt(size / (_GRAVITY * hold + 0.01))
    placed = kernel_array((points * radius * 0.6).T, np.float64)
    relax(
        placed,
        kernel_array(mass, np.float64),
        _ties(first, second, springs),
        _ties(member, group, _GROUP_PULL * hold * contrast * groups.data / shares[member]),
        _GRAVITY * hold * np.array([aspect**-0.5, aspect**0.5]),
        np.geomspace(radius / 4, 0.02, _ROUNDS),
        np.zeros((8, max(size, len(used)))),
    )
    return np.asarray((placed - placed.mean(axis=1, keepdims=True)).T)


def _crossings(belongs: Bools, first: Ints, second: Ints, random: np.random.Generator) -> tuple[Bools, float]:
    """Which links leave a group, and how far the groups deserve to stand apart, up to 1.

    Any network can be divided, so groups that chance would give touch, and only clear ones get gaps.
    """
    is_placed, bits = np.asarray(belongs.any(axis=1)), np.packbits(belongs, axis=1)
    touching = is_placed[first] | is_placed[second]
    if not touching.any():
        return touching, 1.0
    inside, by_chance = ((bits[first] & bits[ends]).any(axis=1) for ends in (second, random.permutation(second)))
    # Groups whose links avoid them, such as the sides of a two-mode network, are real too.
    excess = abs(int(inside.sum()) - int(by_chance.sum())) / touching.sum()
    return touching & ~inside, float(np.clip(excess / _CLEAR_GROUPS, 0.4, 1))


def _sketch(lengths: csr_array, random: np.random.Generator) -> tuple[Floats, float]:
    """An untangled start by scaling the distances to some pivots (Brandes and Pich 2006), and their mean."""
    size = lengths.shape[0]
    distances = dijkstra(lengths, indices=random.permutation(size)[:_PIVOTS]).T
    reached = np.isfinite(distances)
    squares = np.where(reached, distances, distances[reached].max() + 1) ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    points = np.zeros((size, 2))
    axes = np.linalg.svd(squares, full_matrices=False)[0][:, :2]
    points[:, : axes.shape[1]] = axes * np.sqrt(size / 2)
    # Rounded, since forces magnify the last digits, which depend on the number of threads.
    return points.round(4) + random.normal(0, 0.03, (size, 2)), float(distances[reached].mean())


def _ties(first: Any, second: Any, strength: Any) -> Ties:
    return Ties(kernel_array(first, np.int32), kernel_array(second, np.int32), kernel_array(strength, np.float64))
