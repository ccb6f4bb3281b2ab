"""What `subgroups` and `exceptional_models` do alike: search, correct p-values, and account for the search."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

import numpy as np

from plexmine.core.arrays import Floats
from plexmine.core.notes import note, warn
from plexmine.core.options import Range
from plexmine.core.shards import Shards
from plexmine.patterns.items import Items, Pattern
from plexmine.patterns.ranking import Found
from plexmine.patterns.search import Goal, Outcome, search
from plexmine.patterns.significance import corrected, log_description_count, note_if_insignificant, permutation_p_values
from plexmine.patterns.subgroup.beam import fill_by_beam
from plexmine.patterns.subgroup.clusters import MOST_MARKED, evidence_left, marked
from plexmine.patterns.subgroup.population import Population, Target
from plexmine.patterns.subgroup.ranks import RankTest, SortedKeys
from plexmine.patterns.subgroup.space import ScoringSpace

MaxValues = Annotated[int, Range(least=2, most=50)]


class Mining:
    def __init__(
        self, population: Population, items: Items, target: Target, goal: Goal, beam_width: int | None
    ) -> None:
        self.population, self.items, self.target, self.goal = population, items, target, goal
        self.space, self._beam_width = population.space(items, target), beam_width

    def run(self) -> Outcome:
        return self._search(self.space, self.goal, "Searching descriptions")

    def _search(self, space: ScoringSpace, goal: Goal, label: str = "") -> Outcome:
        return search(space, goal, label, partial(fill_by_beam, space, self._beam_width) if self._beam_width else None)

    def by_ranks(
        self, patterns: Sequence[Pattern], row_keys: Shards[Floats], keys: SortedKeys, *, two_sided: bool
    ) -> list[float]:
        """The log chances of the rank test on these keys, which are in the order of the space's rows."""
        test, ends = RankTest(keys), self.population.ends
        rows = self.space.parts.zip(row_keys.map(test.groups))
        held = rows.total(lambda each: np.array([test.held(each[1][each[0].members(it)]) for it in patterns]))
        left = np.ones(len(patterns))
        for first in range(0, len(patterns) if ends else 0, MOST_MARKED):
            assert ends
            some = slice(first, first + MOST_MARKED)
            edges = rows.zip(ends).map(partial(marked, patterns[some]))
            left[some] = evidence_left(edges, self.population.by_label, test, held[some])
        return [
            test.log_chance(each, two_sided=two_sided, evidence_left=share)
            for each, share in zip(held, left.tolist(), strict=True)
        ]

    def p_values(
        self, best: Sequence[Found], log_chances: Callable[[], Sequence[float]], permutations: int, seed: int
    ) -> list[float]:
        if not best:
            return []
        tries = log_description_count(self.items.family, self.goal.max_length)
        by_formula = (
            [corrected(each, tries) for each in log_chances()] if self.population.ends or not permutations else []
        )
        if not permutations:
            return by_formula
        only_the_best = replace(self.goal, k=1, max_overlap=None, relevancy=None, deadline=None)

        def best_by_chance(random: np.random.Generator) -> float:
            top = self._search(
                self.population.shuffled(self.space, self.items, self.target, random), only_the_best
            ).best
            return top[0].quality if top else -np.inf

        shuffled = permutation_p_values([each.quality for each in best], best_by_chance, permutations, seed)
        # Edges with a common end can be alike, which shuffling undoes and only the formula allows for.
        return list(map(max, shuffled, by_formula)) if by_formula else shuffled

    def summary(self, outcome: Outcome, p_values: Sequence[float], **own: Any) -> dict[str, Any]:
        if not outcome.complete:
            warn("The search stopped at its time limit: better subgroups may exist.")
        elif not outcome.best and self.target.is_constant:
            note(f"{self.population.names[0]} is the same in every row.")
        elif not outcome.best:
            note(
                f"No description of {self.target.measure.min_size} rows or more stands out. "
                "Lower min_size, or use more attributes."
            )
        return {
            "rows": self.population.size,
            "left_out": self.population.left_out,
            **own,
            "selectors": len(self.items.selectors),
            "steps": outcome.steps,
            "complete": outcome.complete,
            "significant": note_if_insignificant(p_values, "subgroups"),
        }
