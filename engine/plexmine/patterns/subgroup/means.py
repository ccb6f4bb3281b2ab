"""A target and a quality, as the search needs them."""

import math
from typing import Any, Literal

import numpy as np

from plexmine.core.arrays import Floats, Longs
from plexmine.errors import PlexmineError
from plexmine.patterns.items import Items
from plexmine.patterns.subgroup.mean_kernels import GAIN, LIFT, PLAIN, SQUARED, MeanMeasure, shaped
from plexmine.patterns.subgroup.population import Arranged, Population
from plexmine.patterns.subgroup.space import SubgroupSpace
from plexmine.patterns.subgroup.targets import is_binary

Quality = Literal["standard", "adjusted_residual", "chi_square", "lift", "gain"]
Direction = Literal["auto", "high", "low", "both"]

_FORMS = {"standard": PLAIN, "adjusted_residual": PLAIN, "chi_square": SQUARED, "lift": LIFT, "gain": GAIN}


class MeanSpace(SubgroupSpace):
    values: Floats
    """In the target's own units."""
    leading: int
    """So many of the first rows lie on the wanted side of the mean."""


class MeanTarget:
    """Rows by falling target, or by rising target if low ones are wanted."""

    def __init__(self, population: Population, quality: Quality, a: float, direction: Direction, min_size: int) -> None:
        name, rows = population.names[0], population.size
        self.binary = population.targets.total(lambda targets: is_binary(targets[0]), min)
        self._quality, self._a = quality, a
        two_sided_by_nature = quality in ("chi_square", "gain")
        if two_sided_by_nature and not self.binary:
            raise PlexmineError(
                f"{quality} needs a binary target, and {name} is numeric. Give a value, or choose another quality."
            )
        self.two_sided = direction == "both" or (direction == "auto" and two_sided_by_nature)
        self._sign = -1 if direction == "low" else 1
        self.rows = population.targets.map(self.arrange)
        self.row_keys = self.rows.map(lambda rows: self.key(rows.values))
        self.keys = population.ranked(self.row_keys, is_sorted=True)
        first, self._middle, last = self.key(self.keys.take(np.array([0, rows // 2, rows - 1]))).tolist()
        self.is_constant, self.mean = first == last, self.rows.total(lambda rows: float(rows.values.sum())) / rows
        squares, distances, leading = self.rows.total(self._spread).tolist()
        self._deviation = math.sqrt(squares / rows)
        if quality == "lift" and self.mean <= 0 and not self.is_constant:
            raise PlexmineError(f"lift needs a mean above 0, and that of {name} is {self.mean:g}. Use another quality.")
        # The search calls qualities equal that are closer than a fixed amount, so it must not see tiny units.
        self.unit = math.ldexp(1, math.frexp(self._deviation)[1]) if quality == "standard" else 1.0
        self._exponent = 61 - math.frexp(distances + 128 * abs(first - last))[1]
        self.measure = MeanMeasure(
            min_size=min_size,
            form=_FORMS[quality],
            rows=rows,
            factor=np.zeros(0),
            mean=self.rows.total(lambda rows: int(self.whole(rows.values).sum())) / rows,
            slack=1 + 1e-13 * math.ldexp(self._deviation, self._exponent),
            two_sided=self.two_sided,
            falls=self.binary or quality != "adjusted_residual",
            share=leading / rows,
        )

    def key(self, values: Floats) -> Floats:
        """What rises from row to row. The key of a key is the value again."""
        return values * -self._sign

    def arrange(self, targets: list[Floats]) -> Arranged:
        keys = self.key(targets[0])
        # On a single byte, the stable sort is a counting sort.
        order = np.argsort(keys.astype(np.int8), kind="stable") if self.binary else np.argsort(keys)
        return Arranged(order, targets[0][order])

    def whole(self, values: Floats) -> Longs:
        """The values as the measure has them: whole numbers, as large as their sum allows."""
        scaled = values - self._middle
        np.ldexp(scaled, self._exponent, out=scaled)
        whole: Longs = np.rint(scaled, out=scaled).astype(np.int64)
        return whole if self._sign > 0 else -whole

    def factors(self, sizes: Floats) -> Floats:
        """The entries of the measure's `factor` for these sizes."""
        factors: Floats = np.ldexp(self._factor(sizes, self.measure.rows, self.mean, self._deviation), -self._exponent)
        return factors / self.unit

    def space(self, items: Items, rows: Arranged, *, is_shard: bool = False) -> MeanSpace:
        factor = np.zeros(0 if is_shard else self.measure.rows + 1)
        factor[1:] = self.factors(np.arange(1.0, len(factor)))
        space = MeanSpace(items, self.measure._replace(factor=factor), rows.order, self.whole(rows.values))
        space.values, space.leading = rows.values, self._leading(rows.values)
        return space

    def _leading(self, values: Floats) -> int:
        return int(np.count_nonzero(values > self.mean if self._sign > 0 else values < self.mean))

    def _spread(self, rows: Arranged) -> Floats:
        squares, distances = ((rows.values - self.mean) ** 2).sum(), np.abs(rows.values - self._middle).sum()
        return np.array([squares, distances, self._leading(rows.values)])

    def weighted_qualities(self, moments: Floats, sizes: Floats, sums: Floats, sides: Floats) -> list[float]:
        """Of subgroups with these weighted sizes and sums. One that has changed sides has minus infinity.

        `moments` are the sums over all rows of the weight, times 1, the distance from the mean, and its square.
        """
        rows, (shift, square) = float(moments[0]), (moments[1:] / moments[0]).tolist()
        mean, deviation = self.mean + shift, math.sqrt(max(square - shift * shift, 0))
        excess = sums - sizes * mean
        scaled = excess * self._factor(sizes, rows, mean, deviation)
        return [
            shaped(_FORMS[self._quality], each, size, rows, mean) if holds else -np.inf
            for each, size, holds in zip(scaled, sizes, excess * sides > 1e-12 * deviation * sizes, strict=True)
        ]

    def _factor(self, sizes: Floats, rows: float, mean: float, deviation: float) -> Any:
        if self._quality == "standard":
            return 1 / np.sqrt(sizes) if self._a == 0.5 else sizes ** (self._a - 1)
        if self._quality == "lift":
            return 1 / (sizes * (mean or 1))
        if self._quality == "gain":
            return np.ones(len(sizes))
        spread = deviation * np.sqrt(sizes * np.maximum(1 - sizes / rows, 0))
        return np.divide(1, spread, out=np.zeros(len(sizes)), where=spread > 0)
