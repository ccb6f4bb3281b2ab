"""Weighing the pieces of evidence, and testing the whole of it on labels that no part has seen."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy.special import log_softmax, softmax

from plexmine.core.arrays import Bools, Floats, Longs
from plexmine.core.threads import map_tasks
from plexmine.prediction.labels.classes import MISSING
from plexmine.prediction.labels.evidence import Surroundings

_SHRINKING = 4.0
_MOST_CELLS = 100_000
_MOST_ROUNDS = 30


class Tested(NamedTuple):
    weights: Floats
    """Of the pieces, learnt from all folds."""
    folds: list[Longs]
    chances: list[Any]
    """Of the nodes of each fold, from a model that knew nothing of their labels."""
    spread: Any
    """What reaches each node from all labels."""


class _Lessons(NamedTuple):
    """Evidence about nodes whose labels were hidden."""

    pieces: Any
    codes: Longs
    is_shown: Bools
    """Whether another node showed the same label."""

    def part(self, first: int, stop: int | None) -> "_Lessons":
        return _Lessons._make(each[first:stop].copy() for each in self)


def cross_validate(surroundings: Surroundings, codes: Longs, classes: int, count: int, seed: int) -> Tested:
    """Nested: the weights for a fold come from evidence about the others, made with both folds hidden.

    That evidence serves either of its two folds, so five folds take 15 rounds of it and not 25.
    """
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(codes != MISSING))
    folds = [shuffled[fold::count] for fold in range(min(count, len(shuffled)))]
    samples = [fold[: max(_MOST_CELLS // classes, 500) // len(folds) + 1] for fold in folds]
    places, spreads = range(len(folds)), surroundings.spread_by_fold(codes, classes, folds)

    def evidence(hidden: Sequence[int], nodes: Longs) -> _Lessons:
        shown = codes.copy()
        shown[np.concatenate([folds[fold] for fold in hidden])] = MISSING
        nothing = np.zeros((len(nodes), classes), np.float32)
        spread = sum((spreads[fold].take(nodes, axis=0) for fold in places if fold not in hidden), nothing)
        is_shown = np.bincount(shown + 1, minlength=classes + 1)[1:] > 0
        return _Lessons(surroundings.evidence(shown, nodes, spread)[1], codes[nodes], is_shown[codes[nodes]])

    def of_pair(pair: tuple[int, int]) -> tuple[_Lessons, _Lessons]:
        both, middle = evidence(pair, np.concatenate([samples[fold] for fold in pair])), len(samples[pair[0]])
        return both.part(0, middle), both.part(middle, None)

    pairs = list(combinations(places, 2))
    inner = dict(zip(pairs, map_tasks(of_pair, pairs, "Gathering evidence"), strict=True))

    def of_fold(fold: int) -> tuple[_Lessons, Any]:
        others = [other for other in places if other != fold]
        weights = _learnt([inner[other, fold][0] if other < fold else inner[fold, other][1] for other in others])
        own = evidence([fold], folds[fold])
        return own.part(0, len(samples[fold])), chances_of(own.pieces, weights, np.delete(codes, folds[fold]))

    lessons, chances = zip(*map_tasks(of_fold, places, "Cross-validating"), strict=True)
    return Tested(_learnt(lessons), folds, list(chances), spreads.sum(axis=0))


def chances_of(pieces: Any, weights: Floats, shown: Longs) -> Any:
    """By node and class. A label that no `shown` node has is about as likely as one that occurs once (Good 1953)."""
    sizes = np.bincount(shown[shown != MISSING], minlength=pieces.shape[1])
    scores = np.where(sizes > 0, pieces @ weights, -np.inf)
    return softmax(scores, axis=1) * (1 - np.count_nonzero(sizes == 1) / (sizes.sum() + 1))


def _learnt(lessons: Sequence[_Lessons]) -> Floats:
    """A label that was nowhere to be seen would teach that the less speaks for a label, the likelier it is."""
    pieces, codes, is_shown = map(np.concatenate, zip(*lessons, strict=True))
    return weigh(pieces[is_shown], codes[is_shown])


def weigh(pieces: Any, codes: Longs) -> Floats:
    """A conditional logit by Newton's method: a weight a piece, the same for all classes.

    The first piece is the log prior. Weights are drawn towards believing it alone.
    """
    count, rows = pieces.shape[2], np.arange(len(codes))
    pieces = pieces.astype(np.float64)
    flat, neutral = pieces.reshape(-1, count), np.eye(count)[0]

    def cost(weights: Floats) -> tuple[float, Any]:
        logs = log_softmax((flat @ weights).reshape(pieces.shape[:2]), axis=1)
        return _SHRINKING / 2 * ((weights - neutral) ** 2).sum() - logs[rows, codes].sum(), np.exp(logs)

    weights: Floats = neutral
    value, chances = cost(weights)
    for _ in range(_MOST_ROUNDS):
        means = (chances[:, None, :] @ pieces)[:, 0]
        gradient = (means - pieces[rows, codes]).sum(axis=0) + _SHRINKING * (weights - neutral)
        hessian = flat.T @ (flat * chances.reshape(-1, 1)) - means.T @ means + _SHRINKING * np.eye(count)
        step = np.linalg.solve(hessian, gradient)
        if gradient @ step < 1e-4:
            break
        while (trial := cost(weights - step))[0] > value:
            step /= 2
        weights, (value, chances) = weights - step, trial
    return weights
