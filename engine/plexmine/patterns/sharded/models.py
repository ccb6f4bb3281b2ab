"""Exceptional models on shards: summaries that merge, and for a logistic model a round for each of Newton's steps."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from plexmine.core.arrays import Floats, Ints, Longs
from plexmine.core.kernels import lean_kernel
from plexmine.core.shards import Shards
from plexmine.patterns.items import Pattern
from plexmine.patterns.sharded.space import ShardedSpace
from plexmine.patterns.sharded.subgroup_tallies import (
    FIGURES_PER_PAIR,
    band_tallies,
    logistic_derivatives,
    summary_tallies,
)
from plexmine.patterns.sharded.tallies import Asked, Tallies, asked_patterns, merged
from plexmine.patterns.subgroup import model_kernels as kernels
from plexmine.patterns.subgroup.logistic import FITTED, newton_step
from plexmine.patterns.subgroup.model_kernels import FIRST_MATRIX, ModelMeasure, Summary, scratch_shape
from plexmine.patterns.subgroup.space import Scores


class _ShardedModels(ShardedSpace):
    def __init__(self, parts: Shards[Any], family: Ints, longest: int, measure: ModelMeasure) -> None:
        super().__init__(parts, family, longest)
        self._measure = measure
        self._best_fits: dict[Pattern, Floats] = {}

    @abstractmethod
    def _fit(self, asked: Asked) -> tuple[Longs, Longs, Floats, Floats]:
        """The keys, sizes, qualities and scratch arrays."""

    def width(self, estimates: bool) -> int:
        return int(np.prod(scratch_shape(self._measure)))

    def refinements(self, asked: Asked, estimates: bool, goal: float) -> tuple[Longs, Scores]:
        keys, sizes, qualities, fits = self._fit(asked)
        # The winners are nearly always among these, which spares fitting them again.
        best = np.argsort(-qualities)[:200]
        self._best_fits |= zip(map(tuple, asked.refined(keys[best])[:, ::-1].tolist()), fits[best], strict=True)
        return keys, Scores(np.where(sizes >= self._measure.min_size, sizes, 0), qualities, np.full(len(keys), np.inf))

    def fitted(self, patterns: Sequence[Pattern]) -> list[Floats]:
        for _, of_one_length in groupby(sorted(set(patterns) - self._best_fits.keys(), key=len), len):
            missing = list(of_one_length)
            self._best_fits |= zip(missing, self._fit(asked_patterns(np.array(missing, np.int32)))[3], strict=True)
        return [self._best_fits[pattern] for pattern in patterns]


class ShardedSummaries(_ShardedModels):
    def _fit(self, asked: Asked) -> tuple[Longs, Longs, Floats, Floats]:
        keys, counts, figures = self.parts.total(
            lambda part: summary_tallies(asked, part.measure.data, part), partial(merged, _summaries)
        )
        sizes, qualities = counts[:, 0].copy(), np.full(len(keys), -np.inf)
        fits = np.zeros((len(keys), *scratch_shape(self._measure)))
        _fit_summaries(self._measure, sizes, figures, fits, qualities)
        return keys, sizes, qualities, fits


class ShardedLogistic(_ShardedModels):
    def _fit(self, asked: Asked) -> tuple[Longs, Longs, Floats, Floats]:
        measure, one_band = self._measure, np.zeros(1, np.int64)
        keys, counts, _ = self.parts.total(partial(band_tallies, asked, one_band), partial(merged, np.add))
        sizes, patterns = counts[:, 0].copy(), asked.refined(keys)[:, ::-1]
        fits = np.zeros((len(keys), *scratch_shape(measure)))
        fits[:, :2] = measure.population
        # The steps taken for each subgroup, and for its complement if that is the reference.
        taken = np.zeros((len(keys), 1 + measure.complement), np.int64)
        is_open = np.minimum(sizes, measure.rows - sizes if measure.complement else sizes) >= measure.min_size
        while (going := is_open[:, None] & (taken >= 0)).any():
            row, side = (np.ascontiguousarray(each) for each in np.nonzero(going))
            rooms = self.parts.total(partial(_derivatives, patterns[row].copy(), side, fits[row, side]))
            _take_steps(fits, rooms, row, side, taken)
            is_open &= (taken >= FITTED).all(axis=1)
        qualities = np.full(len(keys), -np.inf)
        _assess_fits(measure, np.flatnonzero(is_open), sizes, fits, qualities)
        return keys, sizes, qualities, fits


def _derivatives(patterns: Ints, outside: Longs, weights: Floats, part: Any) -> Floats:
    return logistic_derivatives(patterns, outside, weights, part.measure.data, part)


def _summaries(first: Tallies, second: Tallies) -> Floats:
    def summary(tallies: Tallies) -> Summary:
        return Summary._make(
            [tallies.counts, *(tallies.figures[:, at::FIGURES_PER_PAIR] for at in range(FIGURES_PER_PAIR))]
        )

    return np.stack(kernels.merged(summary(first), summary(second))[1:], axis=2).reshape(first.figures.shape)


@lean_kernel
def _fit_summaries(measure: ModelMeasure, sizes: Longs, figures: Floats, fits: Floats, qualities: Floats) -> None:
    for row in range(len(sizes)):
        if sizes[row] >= measure.min_size:
            statistic = np.nan
            for x in range(0, measure.data.shape[1], 2):
                own = figures[row, x // 2 * FIGURES_PER_PAIR :]
                summary = Summary(sizes[row], own[0], own[1], own[2], own[3], own[4])
                statistic = kernels.fit_pair(measure, summary, x, fits[row])
            qualities[row] = kernels.summary_quality(measure, sizes[row], statistic, fits[row])


@lean_kernel
def _take_steps(fits: Floats, rooms: Floats, rows: Longs, sides: Longs, taken: Longs) -> None:
    height, width = rooms.shape[1:]
    for index in range(len(rows)):
        row, side = rows[index], sides[index]
        taken[row, side] = newton_step(fits[row, side], rooms[index], taken[row, side])
        for line in range(height):
            for column in range(width):
                fits[row, FIRST_MATRIX + side * height + line, column] = rooms[index, line, column]


@lean_kernel
def _assess_fits(measure: ModelMeasure, rows: Longs, sizes: Longs, fits: Floats, qualities: Floats) -> None:
    for row in rows:
        qualities[row] = kernels.logistic_quality(measure, sizes[row], fits[row])
