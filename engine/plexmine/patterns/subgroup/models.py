"""Targets and a model class, as the search needs them."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from plexmine.core.arrays import Floats, Ints, Words
from plexmine.core.kernels import lean_kernel
from plexmine.core.shards import Shards
from plexmine.errors import PlexmineError, listing
from plexmine.patterns.items import Items
from plexmine.patterns.significance import log_normal_tail
from plexmine.patterns.subgroup import model_kernels as kernels
from plexmine.patterns.subgroup.logistic import FAILED, derivatives, newton_step
from plexmine.patterns.subgroup.model_kernels import REFERENCE, STATISTIC, SUBGROUP, LogisticMeasure, ModelMeasure
from plexmine.patterns.subgroup.population import Arranged, Population
from plexmine.patterns.subgroup.space import SubgroupSpace
from plexmine.patterns.subgroup.targets import is_binary

Model = Literal["mean", "variance", "multivariate_mean", "correlation", "slope", "logistic"]
ModelQuality = Literal["test", "difference", "entropy"]


class ModelClass(NamedTuple):
    kernel: int
    fewest: int
    most: float
    takes: str


CLASSES = {
    "mean": ModelClass(kernels.MEAN, 1, 1, "one target"),
    "variance": ModelClass(kernels.VARIANCE, 1, 1, "one target"),
    "multivariate_mean": ModelClass(kernels.MEAN, 2, math.inf, "two targets or more"),
    "correlation": ModelClass(kernels.CORRELATION, 2, 2, "two targets"),
    "slope": ModelClass(kernels.SLOPE, 2, 2, "two targets, x and then y"),
    "logistic": ModelClass(kernels.LOGISTIC, 2, math.inf, "one predictor or more, and then a binary outcome"),
}
_QUALITIES = {"test": kernels.TEST, "difference": kernels.DIFFERENCE, "entropy": kernels.ENTROPY}


class Parameter(NamedTuple):
    name: str
    estimate: float
    reference: float


class ModelTarget:
    """The search sees standardised columns; parameters and qualities come back in the targets' own units."""

    def __init__(
        self, population: Population, model: Model, quality: ModelQuality, min_size: int, *, complement: bool
    ) -> None:
        targets, names, rows = population.targets, population.names, population.size
        self._model, self._names = model, names
        bounds: Floats = targets.total(_bounds, np.minimum)
        for name, (least, minus_most) in zip(names, bounds, strict=True):
            if least == -minus_most:
                raise PlexmineError(
                    f"{name} is the same in every row, so no model can be fitted. Choose another target."
                )
        self.is_constant = False
        self._centre = targets.total(lambda targets: np.array([each.sum() for each in targets])) / rows
        self._scale = np.sqrt(targets.total(self._squares) / rows)
        if model == "logistic":
            if not targets.total(lambda targets: is_binary(targets[-1]), min):
                raise PlexmineError(f"The last target is the outcome, and {names[-1]} is not binary. Give a value.")
            self._centre[-1], self._scale[-1] = 0, 1
        self.rows = targets.map(self.arrange)
        self._comoments = self.rows.total(lambda rows: np.einsum("ri,rj->ij", rows.values, rows.values))
        related = self._comoments[:-1, :-1] if model == "logistic" else self._comoments
        if CLASSES[model].most > 2 and np.linalg.eigvalsh(related)[0] < 1e-9 * rows:
            raise PlexmineError(f"One of {listing(names[: len(related)])} follows from the others. Leave it out.")
        self._units = {
            "variance": self._scale**2,
            "correlation": np.ones(1),
            "slope": self._scale[1:] / self._scale[0],
            "logistic": 1 / self._scale[:-1],
        }.get(model, self._scale)
        self.unit = 1.0 if quality == "test" or model == "multivariate_mean" else float(self._units.max())
        self._population = self._logistic_fit() if model == "logistic" else np.zeros(0)
        if model == "multivariate_mean":
            metric = np.linalg.inv(self._comoments / rows)
        else:
            metric = np.diag((self._units / self._units.max()) ** 2)
        self.measure = (LogisticMeasure if model == "logistic" else ModelMeasure)(
            min_size=min_size,
            model=CLASSES[model].kernel,
            quality=_QUALITIES[quality],
            complement=complement,
            rows=rows,
            data=np.zeros((0, len(names))),
            comoments=self._comoments,
            metric=np.ascontiguousarray(metric),
            population=self._population,
        )

    def arrange(self, targets: list[Floats]) -> Arranged:
        return Arranged(np.arange(len(targets[0])), (np.column_stack(targets) - self._centre) / self._scale)

    def space(self, items: Items, rows: Arranged, *, is_shard: bool = False) -> SubgroupSpace:
        measure = type(self.measure)(*self.measure._replace(data=rows.values))
        return SubgroupSpace(items, measure, rows.order, np.zeros(len(rows.order), np.int64))

    def parameters(self, fitted: Floats) -> list[Parameter]:
        """A subgroup's, with the one that differs most, in standard deviations, first."""
        count, of_means = len(self._units), CLASSES[self._model].kernel == kernels.MEAN
        both = fitted[[SUBGROUP, REFERENCE], :count] * self._units + (self._centre if of_means else 0)
        names = self._names[:count] if CLASSES[self._model].most > 2 else [self._model]
        by_difference = np.argsort(-np.abs(fitted[SUBGROUP] - fitted[REFERENCE])[:count], kind="stable")
        parameters = [Parameter(names[index], *both[:, index].tolist()) for index in by_difference]
        if self._model == "logistic":
            intercepts = fitted[[SUBGROUP, REFERENCE], -1] - both @ self._centre[:-1]
            parameters.append(Parameter("(intercept)", *intercepts.tolist()))
        return parameters

    def influences(self) -> Iterator[Shards[Floats]]:
        """For each parameter, how far each row pulls it down in the population's model."""
        centre = self.rows.total(self._weighted_sums) if self._model == "logistic" else np.ones(1)
        for parameter in range(len(self._units)):
            yield self.rows.map(partial(self._influence, parameter, centre / centre[-1]))

    def log_chance(self, fitted: Floats, by_ranks: Floats) -> float:
        """The larger of two. The model's own test trusts normal errors, and ranks also react to other differences."""
        statistic, count = float(fitted[STATISTIC, 0]), len(self._units)
        if count == 1:
            own = log_normal_tail(statistic) + math.log(2)
        else:
            from scipy.special import chdtrc

            own = math.log(max(chdtrc(count, statistic**2), 1e-320))
        return max(own, float(by_ranks.min()) + math.log(count))

    def _squares(self, targets: list[Floats]) -> Floats:
        return np.array([((each - centre) ** 2).sum() for each, centre in zip(targets, self._centre, strict=True)])

    def _influence(self, parameter: int, centre: Floats, rows: Arranged) -> Floats:
        x, y, correlation = rows.values[:, parameter], rows.values[:, -1], self._comoments[0, -1] / self.measure.rows
        upwards: Floats = x
        if self._model == "variance":
            upwards = x * x
        elif self._model == "correlation":
            upwards = x * y - correlation * (x * x + y * y) / 2
        elif self._model == "slope":
            upwards = x * (y - correlation * x)
        elif self._model == "logistic":
            upwards = (x - centre[parameter]) * (y - self._chances(rows))
        return -upwards

    def _chances(self, rows: Arranged) -> Floats:
        # Not a matrix product, whose rounding depends on a row's place and so would part rows that tie.
        odds = sum(weight * column for weight, column in zip(self._population[:-1], rows.values.T, strict=False))
        chances: Floats = (1 + np.tanh((odds + self._population[-1]) / 2)) / 2
        return chances

    def _weighted_sums(self, rows: Arranged) -> Floats:
        """Of each predictor, and then of the weights."""
        chances = self._chances(rows)
        weights = chances * (1 - chances)
        return np.append(weights @ rows.values[:, :-1], weights.sum())

    def _logistic_fit(self) -> Floats:
        weights, taken = np.zeros(len(self._names)), 0
        while taken >= 0:
            taken = newton_step(weights, self.rows.total(partial(_derivatives, weights)), taken)
        if taken == FAILED:
            raise PlexmineError(
                f"{listing(self._names[:-1])} separate the outcomes of {self._names[-1]} without error, so a logistic "
                "model has no best fit. Leave a predictor out."
            )
        return weights


def _bounds(targets: list[Floats]) -> Floats:
    return np.array([(each.min(initial=np.inf), -each.max(initial=-np.inf)) for each in targets])


def _derivatives(weights: Floats, rows: Arranged) -> Floats:
    room = np.empty((len(weights) + 1, len(weights)))
    _derive_all(rows.values, np.empty(0, np.int32), np.empty(0, np.uint64), weights, room)
    return room


@lean_kernel
def _derive_all(data: Floats, no_rows: Ints, no_bits: Words, weights: Floats, room: Floats) -> None:
    derivatives(data, no_rows, no_bits, no_bits, True, weights, room)
