"""Subgroups in which a model of one or more targets is unusual."""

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
from plexmine.errors import PlexmineError
from plexmine.patterns.populations import read_population
from plexmine.patterns.search import Goal
from plexmine.patterns.subgroup.mining import MaxValues, Mining
from plexmine.patterns.subgroup.models import CLASSES, Model, ModelQuality, ModelTarget
from plexmine.patterns.subgroup.targets import Rows, Value

_PARAMETER = {"parameter": pl.String, "estimate": pl.Float64, "reference": pl.Float64}
_COLUMNS = {
    "rank": pl.Int64,
    **dict.fromkeys(["description", "predicate"], pl.String),
    "size": pl.Int64,
    **_PARAMETER,
    **dict.fromkeys(["quality", "p_value"], pl.Float64),
}


@analysis
@distributed()
@holding()
def exceptional_models(
    graph: Graph,
    *,
    model: Model,
    targets: Sequence[NodeColumn],
    value: Value | None = None,
    rows: Rows = "nodes",
    against: Literal["population", "complement"] = "population",
    quality: ModelQuality = "test",
    k: Count = 10,
    min_size: Count = 20,
    max_length: Count = 2,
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
    method: Literal["exhaustive", "beam"] = "exhaustive",
    beam_width: Count = 50,
    time_limit: Positive | None = None,
    permutations: Permutations = 0,
    seed: Seed = 0,
) -> Result:
    """Which kinds of nodes or edges have an unusual variance, correlation or regression, in words.

    Exceptional model mining (Leman, Feelders and Knobbe 2008). Models are read from summaries that merge, as in
    GP-growth (Lemmerich, Becker and Atzmueller 2012), on bit sets in place of a tree; a logistic regression is fitted
    to the rows. No optimistic estimate is known, so only size and length limit the search. Rows that lack a target
    are left out, as are subgroups in which the model is not defined.

    Rows `rank, description, predicate, size, parameter, estimate, reference, quality, p_value`, with the parameter
    that differs most. The part `parameters` has all of them. `p_value` is the larger of the model's own test and a
    rank-sum test of the rows' influence on it, times the number of candidate descriptions.

    Args:
        model: mean and variance take one target, and correlation two. slope takes x and then y. multivariate_mean
            takes several. logistic takes predictors and then a binary outcome, and compares their coefficients.
        targets: Attributes, saved results or analyses such as pagerank. For edges: weight, layer, edge attributes,
            or results with a value for each source and target.
        value: The last target becomes whether a row has this value or tag.
        rows: Describe nodes, or edges by their attributes, their layer and the attributes of both ends.
        against: Compare a subgroup's model with that of all rows, or of the rows outside it.
        quality: difference: the distance between the parameters, which for multivariate_mean is Mahalanobis's. It
            favours small subgroups. entropy: that times the entropy of the split. test: that in standard errors.
        k: How many subgroups to return.
        min_size: The fewest rows of a subgroup, and of a complement that it is compared with.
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
        method: beam refines only the best descriptions of each length. It is for long descriptions, and may miss some.
        beam_width: How many descriptions the beam holds.
        time_limit: Stop searching after this many seconds, with the best found so far.
        permutations: Take `p_value` from this many searches with the targets shuffled, together, among the rows. For
            edges, it stays the test's where that is larger.
        seed: Of the shuffling.
    """
    deadline = None if time_limit is None else time.monotonic() + time_limit
    if not CLASSES[model].fewest <= len(targets) <= CLASSES[model].most:
        raise PlexmineError(f"The model {model} takes {CLASSES[model].takes}, and targets has {len(targets)}.")
    population = read_population(graph, rows, targets, value, Describers(attributes, ignore, selectors, bins))
    target = ModelTarget(population, model, quality, min_size, complement=against == "complement")
    items = population.items(min_size, negations, max_values if disjunctions else 1)
    goal = Goal(k, max_length, None if keep_redundant else min_improvement / target.unit, max_overlap, True, deadline)
    mining = Mining(population, items, target, goal, beam_width if method == "beam" else None)
    outcome = mining.run()
    patterns = [each.pattern for each in outcome.best]
    fits = mining.space.fitted(patterns)
    sizes = mining.space.parts.total(lambda part: np.array([len(part.members(each)) for each in patterns])).tolist()

    def log_chances() -> list[float]:
        by_ranks = [
            mining.by_ranks(patterns, keys, population.ranked(keys), two_sided=True) for keys in target.influences()
        ]
        return list(map(target.log_chance, fits, np.transpose(by_ranks)))

    p_values = mining.p_values(outcome.best, log_chances, permutations, seed)
    table, parameters = [], []
    for rank, (each, fit, size, p_value) in enumerate(zip(outcome.best, fits, sizes, p_values, strict=True), 1):
        own = target.parameters(fit)
        table.append((rank, *items.describe(each.pattern), size, *own[0], each.quality * target.unit, p_value))
        parameters += [(rank, *parameter) for parameter in own]
    parts = {"parameters": pl.DataFrame(parameters, {"rank": pl.Int64, **_PARAMETER}, orient="row")}
    return Result(pl.DataFrame(table, _COLUMNS, orient="row"), parts, mining.summary(outcome, p_values))
