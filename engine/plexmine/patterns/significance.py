"""How surprising a description is, given how many were tried. Chances are logarithms, which do not underflow."""

import math
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from plexmine.core.arrays import Floats, Ints
from plexmine.core.notes import note
from plexmine.core.progress import Progress
from plexmine.core.shards import holding
from plexmine.core.significance import LEVEL
from plexmine.patterns.walk import TOLERANCE


def log_description_count(family: Ints, max_length: int) -> float:
    """Of the conjunctions of 1 to `max_length` items, one of a family at most."""
    sizes = Counter(Counter(family.tolist()).values())
    longest = min(max_length, sum(sizes.values()), 1000)
    by_length = np.full(longest + 1, -np.inf)
    by_length[0] = 0.0
    for size, families in sizes.items():
        before = by_length.copy()
        for taken in range(1, min(families, longest) + 1):
            ways = log_choose(families, taken) + taken * math.log(size)
            by_length[taken:] = np.logaddexp(by_length[taken:], before[:-taken] + ways)
    return float(np.logaddexp.reduce(by_length[1:])) if longest else 0.0


def corrected(log_chance: float, log_tries: float) -> float:
    """Bonferroni's p-value."""
    return math.exp(min(0.0, log_chance + log_tries))


def log_choose(total: float, taken: float) -> float:
    return math.lgamma(total + 1) - math.lgamma(taken + 1) - math.lgamma(total - taken + 1)


def log_poisson_tail(count: float, mean: float) -> float:
    """Of at least `count`; 0 if that is not above the mean."""
    if count <= mean:
        return 0.0
    return log_tail(count * math.log(mean) - mean - math.lgamma(count + 1), count, lambda at: mean / (at + 1))


def log_binomial_tail(count: int, trials: int, chance: float) -> float:
    """Of at least `count` successes; 0 if that is not above the mean."""
    if count <= trials * chance:
        return 0.0
    first = log_choose(trials, count) + count * math.log(chance) + (trials - count) * math.log1p(-chance)
    return log_tail(first, count, lambda at: (trials - at) / (at + 1) * chance / (1 - chance))


def log_hypergeometric_tail(hits: int, drawn: int, marked: int, total: int) -> float:
    """Of at least `hits` marked ones among those drawn; 0 if that is not above the mean."""
    if hits * total <= drawn * marked:
        return 0.0
    first = log_choose(marked, hits) + log_choose(total - marked, drawn - hits) - log_choose(total, drawn)
    return log_tail(first, hits, lambda at: (marked - at) * (drawn - at) / (at + 1) / (total - marked - drawn + at + 1))


def log_normal_tail(z: float) -> float:
    if z < 30:
        return math.log(math.erfc(z / math.sqrt(2)) / 2)
    return -z * z / 2 - math.log(z * math.sqrt(2 * math.pi))


def log_tail(log_first: float, count: float, ratio: Callable[[Floats], Floats]) -> float:
    """Of a falling series, from its term at `count` and the ratio of each next term to the one before."""
    total, term = 1.0, 1.0
    while term > 1e-17 * total:
        terms = term * np.cumprod(np.maximum(ratio(count + np.arange(256.0)), 0))
        total, term, count = total + float(terms.sum()), float(terms[-1]), count + 256
    return log_first + math.log(total)


def permutation_p_values(
    qualities: Sequence[float], best_by_chance: Callable[[np.random.Generator], float], permutations: int, seed: int
) -> list[float]:
    """The family-wise p-values: how often the best description of shuffled data is as good as each."""
    random, best = np.random.default_rng(seed), np.empty(permutations)
    with Progress("Searching shuffled data", permutations) as progress:
        for index in range(permutations):
            with holding():
                best[index] = best_by_chance(random)
            progress.advance()
    ties = [TOLERANCE * max(1.0, abs(quality)) for quality in qualities]
    return [
        (1 + int((best >= each - tie).sum())) / (1 + permutations) for each, tie in zip(qualities, ties, strict=True)
    ]


def note_if_insignificant(p_values: Sequence[float], what: str) -> int:
    """Say in words when chance explains every row. Returns how many are significant."""
    significant = sum(value < LEVEL for value in p_values)
    if p_values and not significant:
        note(f"None of these {what} is significant at {LEVEL}: among so many descriptions, chance finds as good ones.")
    return significant
