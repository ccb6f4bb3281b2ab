"""Which unlinked pairs become unknowns: all if that is affordable, and else those that the rules support best."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from plexmine.core.arrays import Longs
from plexmine.errors import PlexmineError
from plexmine.prediction.links.known import distinct
from plexmine.prediction.rules.facts import Facts
from plexmine.prediction.rules.grounding import Grounder
from plexmine.prediction.rules.syntax import Rule

_STEPS_A_PAIR = 40
_MOST_STEPS = 2e9
_SEARCH_STEPS = 3e7


def choose_pairs(grounder: Grounder, rules: Sequence[Rule], most: int, asked: Longs | None = None) -> Longs:
    """Sorted codes, which the grounder is left inferring."""
    facts = grounder.facts
    allowed = _allowed_steps(grounder, rules, most)
    if (codes := _all_pairs(facts, most)) is not None and _steps(grounder, rules, codes) <= allowed:
        return _checked(grounder, rules, codes)
    arguing = [rule for rule in rules if rule.body and not rule.head.negated]
    searched = [rule for rule in arguing if _is_searchable(grounder, rule, most)]
    if any(len(rule.variables) == 3 for rule in searched):  # the ends of many long paths have a short one too
        quick = max(_SEARCH_STEPS / 10, 30 * most)
        searched = [rule for rule in searched if len(rule.variables) < 4 or grounder.cost(rule, observed=True) <= quick]
    if not searched and asked is None:
        raise PlexmineError(
            f"There are {facts.open_count():,} unlinked pairs, and no rule narrows them down enough. "
            "Use predict_links, a smaller view or a higher max_pairs, or join the two nodes by fewer links in a rule."
        )
    ranked = _by_support(grounder, searched, most)[:most] if searched else np.empty(0, np.int64)
    while _steps(grounder, rules, ranked) > allowed:
        ranked = ranked[: len(ranked) * 2 // 3]
    return _checked(grounder, rules, distinct(ranked if asked is None else np.r_[ranked, facts.open_among(asked)]))


def affordable(grounder: Grounder, rules: Sequence[Rule], most: int) -> list[Rule]:
    """Of proposed rules. Transitivity is not worth the pairs that would have to be left out for its sake."""
    rules = [rule for rule in rules if len(rule.variables) == 2 or _is_searchable(grounder, rule, most)]
    codes, allowed = _all_pairs(grounder.facts, most), _allowed_steps(grounder, rules, most)
    if codes is not None and _steps(grounder, rules, codes) <= allowed:
        return rules
    return [rule for rule in rules if len(rule.variables) == 2 or not rule.is_collective]


def _all_pairs(facts: Facts, most: int) -> Longs | None:
    if facts.open_count() > most:
        return None
    first = np.flatnonzero(facts.nodes.side == 1 if facts.nodes.two_mode else facts.nodes.eligible)
    second = np.flatnonzero(facts.nodes.side == 2) if facts.nodes.two_mode else first
    return facts.open_among(distinct(facts.codes(np.repeat(first, len(second)), np.tile(second, len(first)))))


def _allowed_steps(grounder: Grounder, rules: Sequence[Rule], most: int) -> float:
    return _STEPS_A_PAIR * most + 2 * _steps(grounder, rules, np.empty(0, np.int64))


def _is_searchable(grounder: Grounder, rule: Rule, most: int) -> bool:
    """Whether its substitutions can be counted by pair, which takes memory for each."""
    return grounder.cost(rule, observed=True) <= max(_SEARCH_STEPS, 300 * most)


def _by_support(grounder: Grounder, rules: Sequence[Rule], most: int) -> Longs:
    """Weights are not known yet, so the rules take turns, and a pair that several put forward moves up."""
    lists = [grounder.facts.open_among(grounder.supported(rule, most)) for rule in rules]
    votes = pl.concat(pl.DataFrame({"code": each, "vote": 2**40 // np.arange(1, len(each) + 1)}) for each in lists)
    return votes.group_by("code").sum().sort("vote", "code", descending=[True, False])["code"].to_numpy()


def _steps(grounder: Grounder, rules: Sequence[Rule], codes: Longs) -> float:
    """Of the rules that tie unknowns together. The others leave one term a pair, however often they apply."""
    grounder.infer(codes)
    return sum(grounder.cost(rule) for rule in rules if rule.is_collective)


def _checked(grounder: Grounder, rules: Sequence[Rule], codes: Longs) -> Longs:
    grounder.infer(codes)
    for rule in rules:
        if (steps := grounder.cost(rule)) > _MOST_STEPS / (10 if rule.is_collective else 1):
            raise PlexmineError(
                f"The rule '{rule}' would take about {steps:,.0f} substitutions. Join its variables by known links, "
                "use a smaller view, or lower max_pairs."
            )
    return codes
