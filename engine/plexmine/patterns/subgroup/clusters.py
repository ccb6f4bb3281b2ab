"""Edges that share a node, a pair or a trail resemble each other, and so count for less in a test of ranks."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from plexmine.core.arrays import Floats, Longs, Words
from plexmine.core.shards import Shards
from plexmine.patterns.items import Pattern
from plexmine.patterns.subgroup.ranks import Groups, RankTest
from plexmine.patterns.subgroup.space import SubgroupSpace

MOST_MARKED = 64


class Ends(NamedTuple):
    """Numbers for the nodes and the trail of each edge."""

    source: Any
    target: Any
    directed: bool
    trail: Any

    def take(self, rows: Longs) -> "Ends":
        trail = None if self.trail is None else self.trail[rows]
        return Ends(self.source[rows], self.target[rows], self.directed, trail)


class Marked(NamedTuple):
    ends: Ends
    groups: Groups
    inside: Words
    """A bit for each subgroup."""


class Labelled(NamedTuple):
    """Edges with a label in common belong together. Each has one label from each array."""

    labels: list[Any]
    groups: Groups
    inside: Words


class _Subgroup(NamedTuple):
    """Sums over all rows. The contrast is a row's membership less its mean, and `slope` explains the scores by it."""

    sides: Floats
    """The rows inside and outside, and then the sums of their scores."""
    share: float
    slope: float
    contrast_squares: float
    residual_squares: float


def marked(patterns: Sequence[Pattern], shard: tuple[tuple[SubgroupSpace, Groups], Ends]) -> Marked:
    (space, groups), ends = shard
    inside = np.zeros(len(groups), np.uint64)
    for place, pattern in enumerate(patterns):
        inside[space.members(pattern)] |= np.uint64(1 << place)
    return Marked(ends.take(space.order), groups, inside)


def evidence_left(
    edges: Shards[Marked], by_label: Callable[[Shards[Labelled]], Shards[Labelled]], test: RankTest, held: Longs
) -> Floats:
    """For each subgroup, what its log chance is multiplied with. A pair's edges must all lie in one shard."""
    rows = int(test.counts.sum())
    subgroups = {place: _subgroup(test, each) for place, each in enumerate(held) if each.sum() < rows}
    lasting, effect = np.ones(len(held)), np.ones(len(held))
    for way in edges.total(lambda each: _ways(each.ends), max) if subgroups else ():
        labelled = edges.map(partial(_labelled, way))
        labelled = labelled if way == ("pair",) else by_label(labelled)
        sums = labelled.total(partial(_label_sums, test.scores, subgroups), _merged)
        for (place, each), (least, squares, residual, contrast) in zip(subgroups.items(), sums.tolist(), strict=True):
            # Taking the rows' own squares away leaves the products of any two rows with a label in common.
            if (pairs := squares - len(way) * rows) <= 0:
                continue
            lasting[place] = min(lasting[place], max(least, 0.0))
            if (variance := each.residual_squares / rows) > 1e-12:
                likeness = (residual - len(way) * each.residual_squares) / pairs / variance
                # The statistic's variance grows by this: the design effect.
                effect[place] += min(max(likeness, 0), 1) * max(contrast / each.contrast_squares - len(way), 0)
    return lasting**2 / effect


def _subgroup(test: RankTest, held: Longs) -> _Subgroup:
    others = test.counts - held
    sides = np.array([held.sum(), others.sum(), held @ test.scores, others @ test.scores])
    share = sides[0] / (sides[0] + sides[1])
    squares = sides[0] * (1 - share)
    slope = (sides[2] - share * (sides[2] + sides[3])) / squares
    return _Subgroup(sides, share, slope, squares, float(test.counts @ test.scores**2) - slope * slope * squares)


def _ways(ends: Ends) -> list[tuple[str, ...]]:
    """Each way in which edges belong together."""
    at_nodes: list[tuple[str, ...]] = [("source",), ("target",)] if ends.directed else [("source", "target")]
    return [*at_nodes, ("pair",), *[("trail",)] * (ends.trail is not None)]


def _labelled(way: tuple[str, ...], edges: Marked) -> Labelled:
    if way != ("pair",):
        return Labelled([getattr(edges.ends, name) for name in way], edges.groups, edges.inside)
    source, target = edges.ends[:2]
    pairs = np.minimum(source, target).astype(np.int64) << 32 | np.maximum(source, target)
    return Labelled([np.unique(pairs, return_inverse=True)[1]], edges.groups, edges.inside)


def _label_sums(scores: Floats, subgroups: dict[int, _Subgroup], edges: Labelled) -> Floats:
    """For each subgroup its lasting share, and the sums of the labels' squared sizes, residuals and contrasts."""
    count = max(int(each.max(initial=0)) for each in edges.labels) + 1

    def by_label(rows: Any) -> Floats:
        own = scores[edges.groups[rows]]
        labels = [each[rows] for each in edges.labels]
        return np.array([sum(np.bincount(each, weights, count) for each in labels) for weights in (None, own)], float)

    (sizes, totals), table = by_label(slice(None)), []
    for place, each in subgroups.items():
        inside, inner_totals = by_label(np.flatnonzero(edges.inside & np.uint64(1 << place)))
        contrast = inside - each.share * sizes
        residual = totals - each.slope * contrast
        least = _lasting_share(each.sides, np.stack([inside, sizes - inside, inner_totals, totals - inner_totals]))
        table.append([least, sizes @ sizes, residual @ residual, contrast @ contrast])
    return np.array(table)


def _merged(first: Floats, second: Floats) -> Floats:
    return np.column_stack([np.minimum(first[:, 0], second[:, 0]), first[:, 1:] + second[:, 1:]])


def _lasting_share(sides: Floats, by_label: Floats) -> float:
    """The least that is left of the gap to the other edges, without those of one node, pair or trail.

    One odd node with many edges is far likelier than a larger variance alone would make it.
    """
    if not (gap := sides[2] / sides[0] - sides[3] / sides[1]):
        return 1.0
    left = sides[:, None] - by_label
    # The centre of a star has all the edges, and so favours no side.
    left = left[:, left[:2].max(axis=0) > 0]
    if (left[:2] <= 0).any():
        return 0.0
    return float(((left[2] / left[0] - left[3] / left[1]) / gap).min(initial=1.0))
