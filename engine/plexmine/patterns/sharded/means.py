"""The mean of a subgroup on shards. Sums are whole numbers, so they are exact however the rows are shared out."""

from functools import partial
from typing import Any

import numpy as np

from plexmine.core.arrays import Floats, Ints, Longs
from plexmine.core.kernels import lean_kernel
from plexmine.core.shards import Shards
from plexmine.patterns.sharded.space import ShardedSpace
from plexmine.patterns.sharded.subgroup_tallies import band_tallies
from plexmine.patterns.sharded.tallies import Asked, merged
from plexmine.patterns.subgroup.mean_kernels import MeanMeasure, quality_with
from plexmine.patterns.subgroup.means import MeanTarget
from plexmine.patterns.subgroup.space import Scores

# Where the bands of the estimate meet, as shares of the rows. They are narrow where the values are extreme.
_TAIL = np.array([1 / 1024, 1 / 256, 1 / 64, 1 / 16, 1 / 8, 1 / 4, 3 / 8])
_CUTS = np.r_[_TAIL, 1 / 2, 1 - _TAIL[::-1]]


class ShardedMeans(ShardedSpace):
    def __init__(self, parts: Shards[Any], family: Ints, longest: int, target: MeanTarget) -> None:
        super().__init__(parts, family, longest)
        self._target, rows = target, target.measure.rows
        # Each band ends with the last row that has the value of one of these.
        positions = np.r_[0, (_CUTS * rows).astype(np.int64), rows - 1]
        starts = target.keys.run_starts(positions)[0]
        stops = np.unique(starts[np.searchsorted(starts, positions, side="right")])
        firsts = np.r_[0, stops[:-1]]
        self._ceilings, self._floors = (
            target.whole(target.key(target.keys.take(each))) for each in (firsts, stops - 1)
        )

    def width(self, estimates: bool) -> int:
        return 1 + 2 * (len(self._floors) if estimates else 1)

    def refinements(self, asked: Asked, estimates: bool, goal: float) -> tuple[Longs, Scores]:
        floors = self._floors if estimates else self._floors[-1:]
        keys, counts, _ = self.parts.total(partial(band_tallies, asked, floors), partial(merged, np.add))
        sizes, sums, measure = counts[:, ::2], counts[:, 1::2], self._target.measure
        size, total = sizes.sum(axis=1), sums.sum(axis=1)
        quality, estimate = np.full((2, len(keys)), -np.inf)
        for side in (1, -1)[: 1 + measure.two_sided]:
            quality = np.maximum(quality, self._qualities(size, total, side))
            if estimates:
                best = self._ceilings if side > 0 else self._floors[::-1]
                estimate = np.maximum(estimate, self._best_subset(sizes[:, ::side], sums[:, ::side], best, side))
        return keys, Scores(np.where(size >= measure.min_size, size, 0), quality, estimate)

    def _best_subset(self, sizes: Longs, sums: Longs, best_of_band: Longs, side: int) -> Floats:
        """As on one machine, a band is taken as if all its rows had its best value, and only its ends are tried."""
        size, total = np.cumsum(sizes, axis=1) - sizes, np.cumsum(sums, axis=1) - sums
        ends = np.clip(self._target.measure.min_size - size, 0, sizes), sizes
        # In floats, since a band's best value times its size may pass the largest whole number.
        qualities = [self._qualities(size + taken, total + taken * best_of_band.astype(float), side) for taken in ends]
        best: Floats = np.max(qualities, axis=(0, 2), initial=-np.inf)
        return best

    def _qualities(self, sizes: Longs, totals: Any, side: int) -> Floats:
        flat, qualities = sizes.ravel(), np.empty(sizes.size)
        factors = self._target.factors(np.maximum(flat, 1.0))
        _qualities(self._target.measure, flat, totals.ravel().astype(np.float64), side, factors, qualities)
        return qualities.reshape(sizes.shape)


@lean_kernel
def _qualities(
    measure: MeanMeasure, sizes: Longs, totals: Floats, side: int, factors: Floats, qualities: Floats
) -> None:
    for row in range(len(sizes)):
        is_large = sizes[row] >= measure.min_size
        qualities[row] = quality_with(measure, sizes[row], totals[row], side, factors[row]) if is_large else -np.inf
