"""The likeliest missing links."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, cast, get_args

import numpy as np
import polars as pl

from plexmine.core.arrays import Ints
from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.options import Count, Damping, Range, Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.errors import PlexmineError
from plexmine.measures.similarity.best_pairs import Pairs
from plexmine.measures.similarity.node_similarity import asked_for
from plexmine.prediction.links.candidates import all_open, open_count, shortlist
from plexmine.prediction.links.features import FeatureSet
from plexmine.prediction.links.known import Known, known_of
from plexmine.prediction.links.reasons import reasons_for
from plexmine.prediction.links.scores import Unsupervised, Walking, score_of, top
from plexmine.prediction.links.splits import SplitKind, kind_of
from plexmine.prediction.links.supervised import HELD_OUT, Learner, Supervised

Method = Literal[Supervised, Unsupervised]
Length = Annotated[int, Range(least=2, most=10_000)]

_MOST_PAIRS, _FINALISTS = 300_000, 30_000


@analysis
def predict_links(
    graph: Graph,
    *,
    method: Method = "boosting",
    k: Count = 10,
    layer: str | None = None,
    directed: bool = True,
    per_node: bool = False,
    nodes: Sequence[str] | None = None,
    pairs: object = None,
    features: Sequence[FeatureSet] | None = None,
    split: SplitKind = "auto",
    attributes: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    damping: Damping | None = None,
    max_length: Length | None = None,
    seed: Seed = 0,
) -> Result:
    """The likeliest missing links, and the reasons for each.

    Rows `source, target, score, reason`, best first. Only the kinds of node that the layer links are paired, and two
    modes only across. `evaluate_links` tells how good a method is.

    `boosting` (gradient-boosted trees, averaged with a logistic regression) and `tree` hold out a tenth of the links,
    learn to tell them from unlinked pairs, and give the chance that a pair is among as many further links. `borda` and
    `kemeny` let the features vote, each with its precision on the held-out links, which the part `features` lists.
    These four pair only nodes that have an edge, and past 300,000 pairs score those that quick scores put forward.

    The other methods are single scores, exact over all pairs, and give no row to a score of 0. They are the same
    from either end, so they ignore direction. Only `rooted_pagerank` and `propflow` use weights.

    Args:
        method: The learner or the score.
        k: How many links, in all or for each node.
        layer: Predict this layer, with the others as evidence. By default all are taken as one.
        directed: Let a learner predict links from source to target, if the layer has a direction. Otherwise a pair is
            missing if it has no link either way.
        per_node: Give each node its k best partners.
        nodes: Do that for these nodes only.
        pairs: Score these pairs instead: a file, frame or SELECT with a source and a target.
        features: What a learner sees: scores in the layer (direct), in each other layer (indirect), their mean and
            entropy over the layers (multiplex), communities, attributes, and recent activity. By default all.
        split: What a learner holds out: the latest links (time), random ones (pairs), or the latest if there are times.
        attributes: Use only these node attributes.
        ignore: Leave these node attributes out.
        damping: For rooted_pagerank, the chance of going on, by default 0.85. For katz, the factor of each link of a
            walk, as a share of the most that converges, by default 0.5.
        max_length: The longest walk of katz, rooted_pagerank and propflow. By default as long as matters (5 for
            propflow), but on a large graph as few as 3 links.
        seed: Seeds a learner.
    """
    if pairs is not None and (per_node or nodes is not None):
        raise PlexmineError("pairs says which pairs are wanted. Leave out per_node and nodes.")
    learns = method in get_args(Supervised)
    known = known_of(graph, "predict_links", layer, attributes, ignore, directed=directed and learns)
    asked, targets = asked_for(graph, nodes, pairs)
    sources, parts = asked if per_node or nodes is not None else None, {}
    if nodes is not None and not known.nodes.eligible[asked].all():
        note("Nodes of a kind that has no links here got no partners.")
    summary: dict[str, Any] = {}
    if learns:
        kind = kind_of(known, split, HELD_OUT)
        learner = Learner(known, kind, list(get_args(FeatureSet) if features is None else features), seed)
        ends = _candidates(known, sources, k) if targets is None else (asked, targets)
        summary = {"split": kind, "links_learnt": learner.links_learnt, "candidates": len(ends[0])}
        finalists, is_overall = max(_FINALISTS, 50 * k), sources is None and targets is None
        # Between two kinds of node, only walks see any structure.
        if method == "boosting" and is_overall and len(ends[0]) > 4 * finalists and not known.nodes.two_mode:
            ends = learner.screened(*ends, finalists)
        found = Pairs(*ends, learner.scores([cast(Supervised, method)], *ends)[method])
        parts["features"] = learner.precisions.sort("precision", descending=True, maintain_order=True)
    else:
        score = score_of(known, method, damping, max_length)
        found = score.best(sources, k) if targets is None else Pairs(asked, targets, score.of_pairs(asked, targets))
        summary = {"max_length": score.walks.length} if isinstance(score, Walking) else {}
    if targets is None:
        found = top(known, found, k, overall=sources is None)
    elif not known.is_open(asked, targets).all():
        note("Some of the pairs are linked already, or cannot be. Their scores say little.")
    summary["directed"] = known.directed
    ids = {"source": graph.node_ids.gather(found.sources), "target": graph.node_ids.gather(found.targets)}
    reasons = reasons_for(known, found.sources, found.targets)
    return Result(pl.DataFrame({**ids, "score": found.scores, "reason": reasons}), parts, summary)


def _candidates(known: Known, sources: Ints | None, k: int) -> tuple[Ints, Ints]:
    if sources is None:
        wanted = max(_MOST_PAIRS // 4, 4 * k)
        return all_open(known) if open_count(known) <= 4 * wanted else shortlist(known, None, wanted)
    if (known.nodes.eligible & ~known.active)[sources].any():
        note("Nodes without any edge got no partners. The method attributes can pair them.")
    if len(sources) * np.count_nonzero(known.active) <= 2 * _MOST_PAIRS:
        return all_open(known, sources)
    return shortlist(known, sources, max(2 * k, _MOST_PAIRS // 4 // len(sources)))
