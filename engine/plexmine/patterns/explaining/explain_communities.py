"""Short rules for the communities of any partition or cover."""

import math
import time
from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import polars as pl

from plexmine.core.arrays import Ints, Longs
from plexmine.core.chaining import NodeColumn, memberships
from plexmine.core.checks import require_time
from plexmine.core.graph import Graph
from plexmine.core.notes import note, warn
from plexmine.core.options import Count, Fraction, Permutations, Positive, Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.scales import DEFAULT_BINS
from plexmine.core.selectors import Bins, describe_nodes
from plexmine.core.threads import map_tasks, side_by_side
from plexmine.errors import PlexmineError
from plexmine.patterns.explaining.rules import Fit, Limits, Rule, RuleSearch
from plexmine.patterns.explaining.terms import TermSpace
from plexmine.patterns.items import Items, Pattern, coded_columns
from plexmine.patterns.significance import (
    corrected,
    log_description_count,
    log_hypergeometric_tail,
    note_if_insignificant,
    permutation_p_values,
)
from plexmine.patterns.subgroup.language import language_items

_SECONDS_A_COMMUNITY, _SECONDS_A_NODE = 3e-3, 1e-8
_WORDS = dict.fromkeys(["description", "predicate"], pl.String)
_COLUMNS = {"size": pl.Int64, **_WORDS, **dict.fromkeys(["precision", "recall", "f1", "p_value"], pl.Float64)}
_SHARES = dict.fromkeys(["precision", "recall"], pl.Float64)
_TERM_COLUMNS = {"community": pl.Int64, "term": pl.Int64, **_WORDS, **_SHARES, "length": pl.Int64}


class _Explanation(NamedTuple):
    fit: Fit
    terms: dict[Pattern, Fit]
    """Those with more members first."""
    surprise: float
    """Minus the logarithm of the chance that any rule like this one fits the community so well."""
    complete: bool


@analysis
def explain_communities(
    graph: Graph,
    *,
    partition: NodeColumn = "leiden",
    max_terms: Count = 3,
    max_length: Count = 3,
    min_size: Count = 2,
    min_improvement: Fraction = 0.03,
    attributes: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    selectors: Mapping[str, str] | None = None,
    bins: Bins = DEFAULT_BINS,
    negations: bool = False,
    time_limit: Positive | None = None,
    permutations: Permutations = 0,
    seed: Seed = 0,
) -> Result:
    """Who belongs to each community, as a short rule over attributes.

    A rule is a disjunction of conjunctions of attribute values, tags and numeric intervals. It is chosen for a high F1,
    less `min_improvement` for each selector, which must exceed the F1 of selecting every node. Each conjunction is the
    best that the others allow, by exhaustive search.

    Rows `community, size, description, predicate, precision, recall, f1, p_value`, the largest community first, with
    NULL where no rule is worth its length. `predicate` is a SQL condition on `nodes`. `precision` is the share of the
    nodes it selects that are members, and `recall` the share of members that it selects. `p_value` is Fisher's exact
    test, corrected for all possible rules and all communities. The part `terms` has a row for each conjunction,
    and `members` has rows `node, community`.

    Args:
        partition: The communities, which may overlap: an attribute, a saved result or an analysis such as leiden.
        max_terms: The most conjunctions in a rule.
        max_length: The most selectors in a conjunction.
        min_size: The fewest members that a conjunction must add to its rule.
        min_improvement: By how much each selector must raise the F1. A higher value gives shorter rules.
        attributes: Use only these attributes. By default, all that do not look like ids, but for the partition itself.
        ignore: Leave these attributes out.
        selectors: Further selectors, each a name and a SQL condition on `nodes`.
        bins: Into how many bins of equal size a numeric attribute is cut. An interval runs between any two cuts.
        negations: Also use the opposite of each selector that holds for at least 5% of the nodes.
        time_limit: After this many seconds, go on with conjunctions of one selector only.
        permutations: Take `p_value` from this many searches with the attributes shuffled among the nodes.
        seed: Of the shuffling.
    """
    deadline = None if time_limit is None else time.monotonic() + time_limit
    limits = Limits(max_terms, max_length, min_size, min_improvement, deadline)
    given = (
        [each for each in partition.columns if each != "node"][:1]
        if isinstance(partition, pl.DataFrame)
        else [partition]
    )
    itself = [name for name in given if isinstance(name, str) and name in graph.contents.node_attributes]
    rows, described = side_by_side(
        lambda: memberships(graph, partition),
        lambda: describe_nodes(graph, attributes, [*(ignore or ()), *itself], selectors, bins),
    )
    if rows.is_empty():
        raise PlexmineError("No node of this view is in a community. Give another partition, or widen the view.")
    names, order, members = _communities(rows, graph.node_count)
    items = language_items(coded_columns(described), min_size, negations, 1)
    tested = sum(len(each) >= min_size for each in members)
    searches = 0 if time_limit and not permutations else tested * (1 + permutations)
    mend = "Raise min_size, lower permutations, or give fewer communities."
    require_time(searches * (_SECONDS_A_COMMUNITY + len(order) * _SECONDS_A_NODE), "explain_communities", mend)
    found = _explain(items, order, members, limits, "Explaining communities")

    def best_by_chance(random: np.random.Generator) -> float:
        shuffled = _explain(items, random.permutation(order), members, limits._replace(deadline=None), "")
        return max(each.surprise for each in shuffled)

    surprises = [each.surprise for each in found if each.terms]
    if permutations and surprises:
        p_values = permutation_p_values(surprises, best_by_chance, permutations, seed)
    else:
        p_values = [corrected(-each, math.log(tested)) for each in surprises]

    complete = all(each.complete for each in found)
    if not complete:
        warn("The search stopped at its time limit: better rules may exist.")
    if unexplained := len(found) - len(surprises):
        note(f"{unexplained:,} of {len(found):,} communities have no rule: they are too small, or nothing marks them.")
    summary = {
        "communities": len(found),
        "explained": len(surprises),
        "significant": note_if_insignificant(p_values, "rules"),
        "selectors": len(items.selectors),
        "complete": complete,
    }
    table, terms = _tables(items, names, found, p_values)
    return Result(table, {"terms": terms, "members": rows.select("node", "community")}, summary)


def _communities(rows: pl.DataFrame, nodes: int) -> tuple[pl.Series, Longs, list[Ints]]:
    """Their names by falling size, an order of the nodes that keeps them together, and their places in that order."""
    groups = rows.group_by("community").agg("position", size=pl.len())
    groups = groups.sort("size", "community", descending=[True, False])
    positions, sizes = groups["position"].explode().to_numpy(), groups["size"].to_numpy()
    smallest = np.full(nodes, -1)
    np.maximum.at(smallest, positions, np.repeat(np.arange(len(sizes)), sizes))
    order, place = np.argsort(smallest, kind="stable"), np.empty(nodes, np.int32)
    place[order] = np.arange(nodes)
    return groups["community"], order, np.split(place[positions], np.cumsum(sizes[:-1], dtype=np.int64))


def _explain(items: Items, order: Longs, members: list[Ints], limits: Limits, label: str) -> list[_Explanation]:
    space = TermSpace(items, order) if items.selectors else None
    log_count = cache(partial(log_description_count, items.family))

    def log_tries(rule: Rule) -> float:
        """Each number and greatest length of conjunctions gets an equal share of the chance to err."""
        shapes = limits.max_terms * min(limits.max_length, len(items.family))
        return len(rule) * log_count(max(map(len, rule))) - math.lgamma(len(rule) + 1) + math.log(shapes)

    def explain(own: Ints) -> _Explanation:
        if space is None or not limits.min_size <= len(own) < len(order):
            return _Explanation(Fit(0, 0, len(own)), {}, -math.inf, True)
        search = RuleSearch(space, own, limits)
        rule = search.best()
        fit, terms = search.fit(rule), [(term, search.fit((term,))) for term in rule]
        surprise = -log_hypergeometric_tail(*fit, len(order)) - log_tries(rule) if rule else -math.inf
        return _Explanation(fit, dict(sorted(terms, key=lambda each: -each[1].hits)), surprise, search.complete)

    return map_tasks(explain, members, label)


def _tables(
    items: Items, names: pl.Series, found: list[_Explanation], p_values: list[float]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    rules, terms, p_value = [], [], iter(p_values)
    for index, each in enumerate(found):
        words = {term: items.describe(term) for term in each.terms}
        terms += [
            (index, number, *words[term], *fit.shares[:2], len(term))
            for number, (term, fit) in enumerate(each.terms.items(), 1)
        ]
        rule = (*_either(words), *each.fit.shares, next(p_value)) if words else (None,) * 6
        rules.append((each.fit.size, *rule))
    by_term = pl.DataFrame(terms, _TERM_COLUMNS, orient="row")
    table = pl.DataFrame(rules, _COLUMNS, orient="row").insert_column(0, names)
    return table, by_term.with_columns(names.gather(by_term["community"]))


def _either(words: dict[Pattern, tuple[str, str]]) -> tuple[str, str]:
    """The description and predicate of a disjunction. The predicate can be joined to another condition as it is."""
    if len(words) == 1:
        return next(iter(words.values()))
    description = " OR ".join(f"({text})" if len(term) > 1 else text for term, (text, _) in words.items())
    return description, f"({' OR '.join(f'({predicate})' for _, predicate in words.values())})"
