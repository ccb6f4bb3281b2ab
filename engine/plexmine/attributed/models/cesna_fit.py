"""Fitting CESNA: strengths and weights in turn, for a number of communities that held-out data chooses."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack, tril

from plexmine.attributed.models.affiliations import Links, log_chance
from plexmine.attributed.models.halving import halves, split
from plexmine.attributed.models.merging import members_of
from plexmine.attributed.models.regressions import Logits, Regressions
from plexmine.core.arrays import Floats, Longs
from plexmine.core.progress import Progress
from plexmine.core.restarts import Tick, independent_runs

_FOLDS = 10
_DOUBTS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8)
_SWEEPS = 2
_MOST_DAMPING = 100
_TRIAL_CELLS = 4_000_000
_TRIAL_TOLERANCE, _TRIAL_ROUNDS = 3e-3, 20
_LINKS_IN_ALL_TRIALS = 20_000


class Fitted(NamedTuple):
    strengths: Floats
    logits: Logits
    objective: float


@dataclass(frozen=True)
class Problem:
    matrix: csr_array
    links: Links
    regressions: Regressions
    alpha: float
    penalty: float

    @staticmethod
    def of(links: csr_array, features: csr_array, alpha: float, penalty: float, fold: Longs | None = None) -> "Problem":
        """With `fold`, a tenth of all pairs and cells is held out."""
        if fold is not None:
            links = links.copy()
            links.data *= np.repeat(fold, np.diff(links.indptr)) != fold[links.indices]
            links.eliminate_zeros()
        seen = Links.of(links, np.arange(links.shape[0]) if fold is None else fold)
        return Problem(links, seen, Regressions.of(features, fold, _FOLDS), alpha, penalty)

    def halved(self, most: int, random: np.random.Generator, tick: Tick) -> list[Longs]:
        """Ever finer partitions, from one group to `most`, or to as many as the nodes can be told apart in."""
        rows = hstack([self.matrix, self.regressions.holders.T], format="csr")
        levels = [np.zeros(rows.shape[0], np.int64)]
        while (count := levels[-1].max() + 1) < most:
            tick()
            finer = split(levels[-1], halves(rows, levels[-1], random), 2 * count)
            if finer.max() < count:
                break
            levels.append(finer)
        return levels

    def start(self, levels: list[Longs], communities: int) -> Floats:
        """Strengths that give each group of the partition with so many groups its density."""
        coarse = max(index for index, labels in enumerate(levels) if labels.max() < communities)
        labels = levels[coarse]
        if coarse + 1 < len(levels):
            labels = split(labels, levels[coarse + 1] != labels, communities)
        members = members_of(labels)
        inner = ((self.matrix @ members) * members).sum(axis=0)
        strengths = np.zeros((len(labels), communities))
        strengths[np.arange(len(labels)), labels] = (np.sqrt(inner + 1) / np.bincount(labels))[labels]
        return strengths

    def held_out_likelihood(self, fit: Fitted, whole: "Problem") -> float:
        """Of the pairs and cells that this problem did not see.

        The fit is too sure of the pairs that share no community, and a few links among those would decide the
        score. Its rates are therefore mixed with the graph's density, in the share that suits the pairs best.
        """
        rates, total, pairs = whole.links.products(fit.strengths)
        _, seen_total, seen_pairs = self.links.products(fit.strengths)
        one, other = tril(whole.matrix, format="csr").nonzero()
        rates = rates[self.links.fold[one] == self.links.fold[other]]
        density = whole.matrix.nnz / 2 / pairs
        links = max(
            log_chance(
                (1 - share) * rates + share * density,
                (1 - share) * (total - seen_total) + share * density * (pairs - seen_pairs),
            )
            for share in _DOUBTS
        )
        all_cells, seen_cells = (each.regressions.log_likelihood(fit.strengths, fit.logits) for each in (whole, self))
        return (1 - self.alpha) * links + self.alpha * (all_cells - seen_cells)

    def fitted(self, strengths: Floats, tolerance: float, rounds: int, tick: Tick) -> tuple[Fitted, list[float], bool]:
        """The fit, its objective after each round, and whether a round then gained less than `tolerance`."""
        fit, damping = self._with_weights(strengths, self.regressions.flat(strengths.shape[1])), 1.0
        trace = [fit.objective]
        for _ in range(rounds):
            strengths = fit.strengths.copy()
            parabola = self.regressions.parabola(strengths, fit.logits, self.alpha, damping)
            self.links.improve(strengths, 1 - self.alpha, parabola, _SWEEPS, tick)
            trial = self._with_weights(strengths, fit.logits)
            gain = trial.objective - fit.objective
            if gain > 0:
                fit = trial
                trace.append(fit.objective)
            # A loss means that the parabola was trusted too far.
            damping = max(0.8 * damping, 1.0) if gain > 0 else 3 * damping
            if abs(gain) <= tolerance * abs(fit.objective) or damping > _MOST_DAMPING:
                return fit, trace, True
        return fit, trace, False

    def _with_weights(self, strengths: Floats, logits: Logits) -> Fitted:
        logits, attributes = self.regressions.refitted(
            strengths, logits, self.penalty / self.alpha if self.alpha else np.inf
        )
        likelihood = (1 - self.alpha) * self.links.log_likelihood(strengths) + self.alpha * attributes
        return Fitted(strengths, logits, likelihood - self.penalty * float(np.abs(logits.weights).sum()))


def held_out_scores(
    links: csr_array, features: csr_array, alpha: float, penalty: float, most: int, random: np.random.Generator
) -> dict[int, float]:
    """The log-likelihood of held-out pairs and cells for each number of communities that was tried.

    The number doubles until two in a row are worse, and then the gaps beside the best are halved.
    """
    size = links.shape[0]
    commonest = np.argsort(-features.sum(axis=0), kind="stable")[: max(_TRIAL_CELLS // size, 64)]
    features = features[:, np.sort(commonest)]
    whole = Problem.of(links, features, alpha, penalty)
    repeats = min(max(_LINKS_IN_ALL_TRIALS // (links.nnz + features.nnz), 1), 3)
    parts = [Problem.of(links, features, alpha, penalty, random.permutation(size) % _FOLDS) for _ in range(repeats)]
    scores: dict[int, float] = {}
    with Progress("cesna, choosing the number of communities") as progress:
        levels = [part.halved(most, random, progress.advance) for part in parts]

        def score(communities: int, tick: Tick) -> float:
            total = 0.0
            for part, own in zip(parts, levels, strict=True):
                fit = part.fitted(part.start(own, communities), _TRIAL_TOLERANCE, _TRIAL_ROUNDS, tick)[0]
                total += part.held_out_likelihood(fit, whole)
            return total / repeats

        def attempt(numbers: list[int]) -> int:
            def run(index: int, _: np.random.Generator, tick: Tick) -> float:
                return score(numbers[index], tick)

            scores.update(zip(numbers, independent_runs(run, len(numbers), random, progress, links.nnz), strict=True))
            return max(sorted(scores), key=scores.__getitem__)

        doubling = sorted({min(2**power, most) for power in range(most.bit_length() + 1)})
        for first in range(0, len(doubling), 2):
            if (best := attempt(doubling[first : first + 2])) < doubling[first]:
                break
        for _ in range(2):
            below = max((number for number in scores if number < best), default=best)
            above = min((number for number in scores if number > best), default=None)
            if above and (between := sorted({(below + best) // 2, (best + above) // 2} - set(scores))):
                best = attempt(between)
    return dict(sorted(scores.items()))
