"""From rules and facts to weights, and from those to the truth of unlinked pairs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from plexmine.core.arrays import Floats, Longs
from plexmine.core.notes import warn
from plexmine.core.progress import Progress
from plexmine.errors import PlexmineError
from plexmine.prediction.links.known import among
from plexmine.prediction.rules.candidates import choose_pairs
from plexmine.prediction.rules.energy import Energy, Field, field_of, side_by_side
from plexmine.prediction.rules.facts import Facts
from plexmine.prediction.rules.grounding import FIRST_CEILING, Grounder
from plexmine.prediction.rules.learning import learn_weights
from plexmine.prediction.rules.syntax import Rule

_FOLDS = 5
_ENOUGH_LINKS = 300
_ENOUGH_HINGES = 200_000
_HEADROOM = 0.15


class Inferred(NamedTuple):
    codes: Longs
    truths: Floats
    pulls: csr_array
    groundings: Longs
    energy: float


def with_weights(
    grounder: Grounder, facts: Facts, rules: Sequence[Rule], most: int, seed: int, *, prune: bool
) -> list[Rule]:
    """Learns the missing weights. A small layer is held out fold by fold, until there are enough links."""
    if all(rule.weight for rule in rules):
        return list(rules)
    fields, linked = [], []
    for rest, hidden in facts.folds(1 / _FOLDS, _FOLDS, seed):
        grounder.use(rest)
        codes = choose_pairs(grounder, rules, most)
        fields.append(_grounded(grounder, rules, len(codes)))
        linked.append(among(codes, hidden))
        if sum(map(np.sum, linked)) >= _ENOUGH_LINKS or sum(len(each.rules) for each in fields) >= _ENOUGH_HINGES:
            break
    found = int(sum(map(np.sum, linked)))
    if not found:
        raise PlexmineError(
            "Weights cannot be learnt: no held-out link is among the pairs that the rules support. "
            "Give rules with weights, as in '2: advice implies friendship'."
        )
    if found < 30:
        warn(f"The weights rest on only {found} held-out links, so they say little.")
    weights = learn_weights(side_by_side(fields), np.concatenate(linked), rules, prune=prune)
    return [rule._replace(weight=float(weight)) for rule, weight in zip(rules, weights, strict=True) if weight]


def infer(grounder: Grounder, facts: Facts, rules: Sequence[Rule], most: int, asked: Longs | None = None) -> Inferred:
    """Grounds again, with higher ceilings, until no truth is above its own. Then all that was left out is satisfied."""
    grounder.use(facts)
    codes, weights = choose_pairs(grounder, rules, most, asked), np.array([rule.weight for rule in rules])
    ceilings, truths = np.full(len(codes), FIRST_CEILING), None
    terms: dict[int, pl.DataFrame] = {}

    waiting = list(enumerate(rules))
    while True:
        terms |= {place: grounder.terms(rule) for place, rule in waiting}
        field = field_of(list(terms.values()), len(codes))
        truths, converged = Energy(field, weights).minimum(truths)
        # A rule that only raises its head does not depend on the ceilings.
        waiting = [(place, rule) for place, rule in waiting if rule.is_collective or (rule.head.negated and rule.body)]
        if not waiting or (truths <= ceilings).all():
            break
        ceilings = np.maximum(ceilings, np.minimum(truths + _HEADROOM, 1))
        grounder.infer(codes, ceilings)
    if not converged:
        warn("Inference did not converge, so the scores are rough. Bring the weights closer together.")
    energy = weights @ field.by_rule((1 - truths) ** 2, truths**2, field.distances(truths) ** 2)
    return Inferred(codes, truths, field.pulls(weights, truths), field.groundings().astype(np.int64), float(energy))


def _grounded(grounder: Grounder, rules: Sequence[Rule], size: int) -> Field:
    terms = []
    with Progress("Grounding rules", len(rules)) as progress:
        for rule in rules:
            terms.append(grounder.terms(rule))
            progress.advance()
    return field_of(terms, size)
