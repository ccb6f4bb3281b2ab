"""Subgroups with an unusual mean."""

import time
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
import polars as pl

from plexmine.core.chaining import NodeColumn
from plexmine.core.graph import Graph
from plexmine.core.options import Count, Fraction, NonNegative, Permutations, Positive, Seed
from plexmine.core.registry import analysis, distributed
from plexmine.core.result import Result
from plexmine.core.scales import DEFAULT_BINS
from plexmine.core.selectors import Bins, Describers
from plexmine.core.shards import holding
from plexmine.patterns.populations import read_population
from plexmine.patterns.search import Goal
from plexmine.patterns.subgroup.filters import CANDIDATES_PER_CHOICE, Irrelevance, by_weighted_covering
from plexmine.patterns.subgroup.means import Direction, MeanTarget, Quality
from plexmine.patterns.subgroup.mining import MaxValues, Mining
from plexmine.patterns.subgroup.targets import Rows, Value

_COLUMNS = {
    "rank": pl.Int64,
    **dict.fromkeys(["description", "predicate"], pl.String),
    "size": pl.Int64,
    **dict.fromkeys(["mean", "quality", "p_value"], pl.Float64),
}


@analysis
@distributed()
@holding()
def subgroups(
    graph: Graph,
    *,
    target: NodeColumn,
    value: Value | None = None,
    rows: Rows = "nodes",
    direction: Direction = "auto",
    quality: Quality = "standard",
    a: Fraction = 0.5,
    k: Count = 10,
    min_size: Count = 5,
    max_length: Count = 3,
    attributes: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    selectors: Mapping[str, str] | None = None,
    bins: Bins = DEFAULT_BINS,
    negations: bool = False,
    disjunctions: bool = False,
    max_values: MaxValues = 2,
    keep_redundant: bool = False,
    min_improvement: NonNegative = 0.0,
    max_overlap: Fraction | None = None,
    relevant_only: bool = False,
    weighted_covering: bool = False,
    method: Literal["exhaustive", "beam"] = "exhaustive",
    beam_width: Count = 50,
    time_limit: Positive | None = None,
    pruning: bool = True,
    permutations: Permutations = 0,
    seed: Seed = 0,
) -> Result:
    """Which kinds of nodes or edges have an unusually high or low target, in words.

    Finds the k best conjunctions of attribute values, tags and numeric intervals. The exhaustive search has the tight
    optimistic estimates of SD-Map and SD-Map* (Atzmueller and Puppe 2006; Lemmerich, Atzmueller and Puppe 2016), on
    bit sets in place of an FP-tree. Rows without a target are left out, and the target describes nothing.

    Rows `rank, description, predicate, size, mean, quality, p_value`, where `predicate` is a SQL condition on `nodes`
    or `edges`. `p_value` is Fisher's exact test for a binary target and the rank-sum test for a numeric one, times
    the number of candidate descriptions.

    Args:
        target: What to explain: an attribute, a saved result or an analysis such as pagerank. For edges: weight,
            layer, an edge attribute, or a result with a value for each source and target.
        value: Explain the share of rows whose target has this value or tag. For a boolean it is true.
        rows: Describe nodes, or edges by their attributes, their layer and the attributes of both ends.
        direction: On which side of the overall mean a subgroup must lie. auto is both for chi_square and gain, and
            high otherwise.
        quality: standard: size to the power a, times the distance from the overall mean. adjusted_residual: that
            distance in standard errors. lift: 1 plus that distance as a share of the overall mean. For binary targets
            also chi_square, and gain, the information gain in bits.
        a: The weight of size in the standard quality: 0 ignores it, and 1 ranks like weighted relative accuracy.
        k: How many subgroups to return.
        min_size: The fewest rows of a subgroup.
        max_length: The most selectors in a description.
        attributes: Use only these attributes. By default, all that do not look like ids.
        ignore: Leave these attributes out.
        selectors: Further selectors, each a name and a SQL condition on `nodes` or `edges`.
        bins: Into how many bins of equal size a numeric attribute is cut. An interval runs between any two cuts.
        negations: Also use the opposite of each selector that holds for at least 5% of the rows.
        disjunctions: Also use selectors that allow any of several values of one attribute.
        max_values: The most values in a disjunction.
        keep_redundant: Give the textbook top k. By default a description must beat every shorter one that it
            contains, and each subgroup appears once, under its shortest description.
        min_improvement: By how much a description must beat those that it contains.
        max_overlap: Pass over a subgroup whose Jaccard overlap with a better one in the result is above this.
        relevant_only: Pass over a subgroup if a better one in the result has all its positive rows and no further
            negative ones. Positive rows are those on the subgroup's side of the overall mean.
        weighted_covering: Choose among the best 20k one at a time, each time with less weight on the positive rows
            that are covered already. Ranks are in the order of choice.
        method: beam refines only the best descriptions of each length. It is for long descriptions, and may miss some.
        beam_width: How many descriptions the beam holds.
        time_limit: Stop searching after this many seconds, with the best found so far.
        pruning: Skip what optimistic estimates rule out. The answer is the same without, but slower.
        permutations: Take `p_value` from this many searches with the target shuffled among the rows. For edges, it
            stays the test's where that is larger.
        seed: Of the shuffling.
    """
    deadline = None if time_limit is None else time.monotonic() + time_limit
    population = read_population(graph, rows, [target], value, Describers(attributes, ignore, selectors, bins))
    mean = MeanTarget(population, quality, a, direction, min_size)
    goal = Goal(
        k=k * CANDIDATES_PER_CHOICE if weighted_covering else k,
        max_length=max_length,
        min_improvement=None if keep_redundant else min_improvement / mean.unit,
        max_overlap=max_overlap,
        pruning=pruning,
        deadline=deadline,
        relevancy=Irrelevance(mean.mean, mean.two_sided) if relevant_only else None,
    )
    items = population.items(min_size, negations, max_values if disjunctions else 1)
    mining = Mining(population, items, mean, goal, beam_width if method == "beam" else None)
    outcome = mining.run()
    best = by_weighted_covering(mean, mining.space, outcome.best, k) if weighted_covering else outcome.best
    patterns = [each.pattern for each in best]

    def log_chances() -> list[float]:
        return mining.by_ranks(patterns, mean.row_keys, mean.keys, two_sided=mean.two_sided)

    p_values = mining.p_values(best, log_chances, permutations, seed)
    totals = mining.space.parts.total(lambda part: part.totals(patterns, part.values, np.ones(len(part.values))))
    table = [
        (rank, *items.describe(each.pattern), int(size), total / size, each.quality * mean.unit, p_value)
        for rank, (each, (size, total), p_value) in enumerate(zip(best, totals.tolist(), p_values, strict=True), 1)
    ]
    summary = mining.summary(outcome, p_values, target=population.names[0], mean=mean.mean, binary=mean.binary)
    return Result(pl.DataFrame(table, _COLUMNS, orient="row"), summary=summary)
