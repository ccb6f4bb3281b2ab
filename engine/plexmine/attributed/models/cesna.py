"""CESNA: overlapping communities that explain both the links and the attributes."""

import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np
import polars as pl

from plexmine.attributed.features import node_features
from plexmine.attributed.models.cesna_fit import Problem, held_out_scores
from plexmine.attributed.models.searching import GroupLimit
from plexmine.communities.dendrogram import check_community_count
from plexmine.communities.partition import cover_result
from plexmine.core.checks import require_edges, require_memory
from plexmine.core.graph import Graph
from plexmine.core.notes import note, warn
from plexmine.core.numbering import numbered
from plexmine.core.options import Count, NonNegative, Positive, Range, Seed
from plexmine.core.progress import Progress
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.scales import DEFAULT_BINS
from plexmine.core.selectors import Bins
from plexmine.core.threads import libraries_on_one_thread


@analysis
def cesna(
    graph: Graph,
    *,
    communities: GroupLimit | None = None,
    attributes: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    bins: Bins = DEFAULT_BINS,
    attribute_weight: Annotated[float, Range(least=0, below=1)] = 0.5,
    penalty: NonNegative = 1.0,
    threshold: Positive | None = None,
    min_size: Count = 3,
    max_communities: GroupLimit = 64,
    tolerance: Positive = 5e-4,
    max_iterations: Count = 200,
    seed: Seed = 0,
) -> Result:
    """Overlapping communities that explain both links and attributes, with the features that mark each.

    Rows `node, community, strength` (Yang, McAuley and Leskovec 2013); a node may have several or none. Two nodes are
    linked with the chance 1 - (1 - 1/n) exp(-F_u · F_v), where F holds their strengths, and each feature follows a
    logistic regression on F. It maximises the weighed log-likelihoods of both, less a penalty on the regressions'
    weights. Weights of links and their direction are ignored.

    The objective is the paper's. The search starts from repeated halving by links and features together, and takes
    Newton steps where the paper takes gradient steps.

    The part `features` has each community's `feature`s with a `weight` other than 0, the highest first. `held_out` has
    the `log_likelihood` of a tenth of the data for each number of communities tried, and `trace` the `objective`
    after each round. The summary has the `threshold` used, and the number of communities `fitted`.

    Args:
        communities: How many to fit. By default the number that predicts the held-out pairs and features best.
        attributes: Use only these attributes. By default, all that do not look like ids.
        ignore: Leave these attributes out.
        bins: Into how many bins of equal size a numeric attribute is cut.
        attribute_weight: The attributes' share of the objective. With 0 this is BigCLAM.
        penalty: For each unit of the regressions' absolute weights. A higher one marks communities by fewer features.
        threshold: The least strength of a member. By default the root of the graph's density, as in SNAP, and each
            node is also in its strongest community.
        min_size: The fewest members of a community.
        max_communities: The most to try, when it chooses their number. Time and memory grow with it.
        tolerance: Stop when a round changes the objective by less than this share of it.
        max_iterations: The most rounds of the last fit.
        seed: Seeds the start and the held-out data.
    """
    features = node_features(graph, attributes, ignore, bins=bins, min_nodes=2)
    links, size = graph.adjacency(directed=False, weighted=False), graph.node_count
    require_edges(links, "cesna")
    check_community_count(communities, size)
    most = communities or max(min(max_communities, size // min_size), 1)
    require_memory(150 * most * (size + len(features.owner)), "cesna", "Ask for fewer communities.")
    random = np.random.default_rng(seed)
    with libraries_on_one_thread():
        scores = {} if communities else held_out_scores(links, features.matrix, attribute_weight, penalty, most, random)
        chosen = communities or max(scores, key=scores.__getitem__)
        problem = Problem.of(links, features.matrix, attribute_weight, penalty)
        with Progress("cesna, sweeps") as progress:
            start = problem.start(problem.halved(chosen, random, progress.advance), chosen)
            fit, trace, converged = problem.fitted(start, tolerance, max_iterations, progress.advance)
    if not converged:
        warn(f"cesna did not converge in {max_iterations:,} rounds. Raise max_iterations.")
    if scores and chosen == max_communities:
        note(f"The search was held to {chosen:,} communities, and more may fit better. Raise max_communities.")

    # A node with few links is weak everywhere, and any one threshold that keeps it lets noise in elsewhere.
    strongest = np.inf if threshold else fit.strengths.max(axis=1, keepdims=True)
    threshold = threshold or math.sqrt(links.nnz) / size
    is_member = (fit.strengths >= np.minimum(threshold, strongest)) & (fit.strengths > 0)
    positions, labels = np.nonzero(is_member & (is_member.sum(axis=0) >= min_size))
    if len(labels) == 0:
        note("No community has enough members with a strength above the threshold.")
    number = np.full(chosen, -1)
    number[labels] = numbered(labels)
    community, feature = np.nonzero(fit.logits.weights * (number >= 0)[:, None])
    marks = {
        "community": number[community],
        "feature": pl.Series(features.names, dtype=pl.String).gather(feature),
        "weight": fit.logits.weights[community, feature],
    }
    held_out = {"communities": pl.Series(list(scores), dtype=pl.Int64), "log_likelihood": np.array([*scores.values()])}
    parts = {
        "features": pl.DataFrame(marks).sort("community", -pl.col("weight"), "feature"),
        "held_out": pl.DataFrame(held_out),
        "trace": pl.DataFrame({"iteration": range(len(trace)), "objective": trace}),
    }
    return cover_result(
        graph,
        positions,
        number[labels],
        columns={"strength": fit.strengths[positions, labels]},
        parts=parts,
        fitted=chosen,
        threshold=threshold,
        objective=fit.objective,
        converged=converged,
        attributes=features.attributes,
    )
