"""Putting conjunctions together into the rule of one community.

A rule's score is its F1 less a cost for each selector. Conjunctions are added one at a time, and then each is replaced
by the best that the others allow, until none improves. That finds the best single conjunction for certain, but it can
hide two narrower ones that are better together, so a second attempt starts from precise conjunctions. A rule must
score more than the empty one, which selects every node.
"""

from typing import NamedTuple

import numpy as np

from plexmine.core.arrays import Ints, Words
from plexmine.patterns.explaining.terms import TermSpace, bit_count, bit_set, term_measure
from plexmine.patterns.items import Pattern
from plexmine.patterns.ranking import found
from plexmine.patterns.search import Goal, search

Rule = tuple[Pattern, ...]
"""A disjunction of conjunctions, in rising order."""

_PRECISE = 1 / 16
_TIE = 1e-9


class Limits(NamedTuple):
    max_terms: int
    max_length: int
    min_size: int
    cost: float
    """Of a selector, in F1."""
    deadline: float | None


class Fit(NamedTuple):
    hits: int
    matches: int
    size: int

    @property
    def shares(self) -> tuple[float, float, float]:
        """Precision, recall and F1."""
        return self.hits / self.matches, self.hits / self.size, 2 * self.hits / (self.matches + self.size)


class RuleSearch:
    def __init__(self, space: TermSpace, members: Ints, limits: Limits) -> None:
        """`members` are rows of the space."""
        self.complete = True
        self._rows, self._size, self._limits = len(space.order), len(members), limits
        self._members = bit_set(members, self._rows)
        self._space = space.around(members, limits.min_size)
        self._bits: dict[Pattern, Words] = {}
        self._fits: dict[Rule, Fit] = {}
        self._extensions: dict[tuple[Rule, float], Rule] = {}

    def best(self) -> Rule:
        rule = self._polished(self._grown((), 1.0))
        if rule and self._limits.max_terms > 1 and self._score(rule) < 1 - 2 * self._limits.cost - _TIE:
            other = self._polished(self._grown((), _PRECISE))
            rule = other if self._score(other) > self._score(rule) + _TIE else rule
        everyone = Fit(self._size, self._rows, self._size)
        return rule if self._score(rule) > everyone.shares[2] + _TIE else ()

    def fit(self, rule: Rule) -> Fit:
        if rule not in self._fits:
            matched = self._matched(rule)
            self._fits[rule] = Fit(bit_count(matched & self._members), bit_count(matched), self._size)
        return self._fits[rule]

    def _grown(self, rule: Rule, recall_weight: float) -> Rule:
        while len(rule) < self._limits.max_terms and (longer := self._extended(rule, recall_weight)) != rule:
            rule = longer
        return rule

    def _polished(self, rule: Rule) -> Rule:
        while True:
            rule = self._grown(rule, 1.0)
            replaced = (self._extended(rule[:index] + rule[index + 1 :], 1.0) for index in range(len(rule)))
            better = next((each for each in replaced if self._score(each) > self._score(rule) + _TIE), None)
            if better is None:
                return rule
            rule = better

    def _extended(self, rule: Rule, recall_weight: float) -> Rule:
        """With the conjunction that raises the score most, if any does."""
        if (rule, recall_weight) in self._extensions:
            return self._extensions[rule, recall_weight]
        limits, best = self._limits, rule
        measure = term_measure(self._members, self._matched(rule), self._rows, limits.min_size, recall_weight)
        missed = self._size - measure.hits
        to_beat, most = (
            measure.scale * measure.hits / measure.base,
            measure.scale * self._size / (measure.base + missed),
        )
        # Shorter ones set the floor for longer ones, so each search can only find a conjunction of its full length.
        for length in range(1, min(limits.max_length, self._space.longest) + 1):
            floor = to_beat + limits.cost * length + _TIE
            if floor >= most or missed < limits.min_size:
                break
            if length == 1:
                qualities = self._space.aim(measure._replace(floor=floor)).quality
                leading = np.flatnonzero(qualities > max(floor, qualities.max() - _TIE)).tolist()
                better = sorted(found((item,), float(qualities[item])) for item in leading)
            elif self._space.raise_floor(floor) < length:
                break
            else:
                better, _, complete = search(self._space, Goal(1, length, None, deadline=limits.deadline))
                self.complete &= complete
            if better:
                best = tuple(sorted([*rule, better[0].pattern]))
                to_beat = better[0].quality - limits.cost * length
        self._extensions[rule, recall_weight] = best
        return best

    def _score(self, rule: Rule) -> float:
        return self.fit(rule).shares[2] - self._limits.cost * sum(map(len, rule)) if rule else 0.0

    def _matched(self, rule: Rule) -> Words:
        matched = np.zeros_like(self._members)
        for term in rule:
            if term not in self._bits:
                self._bits[term] = bit_set(self._space.members(term), self._rows)
            matched |= self._bits[term]
        return matched
