"""How well held-out links are found."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Annotated, Any, get_args

import numpy as np
import polars as pl

from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.options import Count, Damping, Range, Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.errors import PlexmineError
from plexmine.measures.similarity.neighbourhood import NeighbourhoodScore
from plexmine.prediction.links.candidates import examples_of, open_count
from plexmine.prediction.links.features import FeatureSet
from plexmine.prediction.links.known import Known, known_of
from plexmine.prediction.links.predict_links import Length, Method
from plexmine.prediction.links.quality import Ranking
from plexmine.prediction.links.scores import Unsupervised, score_of
from plexmine.prediction.links.splits import SplitKind, by_pairs, by_time, kind_of
from plexmine.prediction.links.supervised import HELD_OUT, Learner, Supervised


@analysis
def evaluate_links(
    graph: Graph,
    *,
    methods: Sequence[Method] | None = None,
    layer: str | None = None,
    directed: bool = True,
    split: SplitKind = "auto",
    test_share: Annotated[float, Range(above=0, below=1)] = 0.2,
    hide_everywhere: bool = False,
    k: Count = 100,
    samples: Annotated[int, Range(least=100, most=2**31 - 1)] = 500_000,
    features: Sequence[FeatureSet] | None = None,
    attributes: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    damping: Damping | None = None,
    max_length: Length | None = None,
    seed: Seed = 0,
) -> Result:
    """How well each method finds links that it has not seen.

    Rows `method, auc, average_precision, precision_at_k`, best average precision first, with `chance` among them. Links
    are held out, and everything, training included, is done on the rest alone. A split by time removes all later
    edges of all layers. A split by pairs removes all edges from the one node to the other from the layer.

    The hidden links are ranked among all unlinked pairs of nodes that still have an edge. Past `samples` pairs, the
    figures are estimates of the same ones from a weighted sample, in which likely pairs are drawn more often.

    Args:
        methods: Methods of `predict_links`. By default boosting and every single score that applies.
        layer: Hold out links of this layer, with the others as evidence. By default all are taken as one.
        directed: Rank ordered pairs, if the layer has a direction. A single score gives both orders the same.
        split: Hold out the latest links (time), random ones (pairs), or the latest if there are times.
        test_share: Of the linked pairs, how many are held out.
        hide_everywhere: In a split by pairs, remove them from the other layers too, and rank them among the pairs
            that no layer links. This ignores direction.
        k: The number of best pairs for `precision_at_k`.
        samples: About the most pairs that are scored.
        features: What a learner sees, as in `predict_links`.
        attributes: Use only these node attributes.
        ignore: Leave these node attributes out.
        damping: For katz and rooted_pagerank, as in `predict_links`.
        max_length: The longest walk of katz, rooted_pagerank and propflow.
        seed: Seeds the split, the sample and the learners.
    """
    if methods is not None and not methods:
        raise PlexmineError("methods is empty. Name at least one, such as boosting.")
    whole = known_of(graph, "evaluate_links", layer, attributes, ignore, directed=directed and not hide_everywhere)
    kind = kind_of(whole, split, test_share)
    held = (by_time(whole, test_share) if kind == "time" else None) or by_pairs(
        whole, test_share, seed, everywhere=hide_everywhere
    )
    known, hidden, count = held.known, len(held.hidden), open_count(held.known)
    if not 0 < hidden < count:
        raise PlexmineError(
            "Nothing is left to rank: a test needs hidden links and unlinked pairs, among nodes that keep an edge. "
            "Use a larger view, or another test_share or split."
        )
    if held.left_out:
        note(f"{held.left_out:,} held-out links have an end without any other edge, and were not asked for.")
    names = list(dict.fromkeys(_usual_methods(known) if methods is None else methods))
    sources, targets, linked, weights = examples_of(held, samples, np.random.default_rng(seed))
    learnt: list[Any] = [name for name in names if name in get_args(Supervised)]
    scores = {"chance": np.zeros(len(sources))}
    if learnt:
        sets = list(get_args(FeatureSet) if features is None else features)
        learner = Learner(known, kind_of(known, "auto" if kind == "time" else kind, HELD_OUT), sets, seed)
        scores |= learner.scores(learnt, sources, targets)
    for name in (name for name in names if name not in learnt):
        scores[name] = score_of(known, name, damping, max_length).of_pairs(sources, targets)
    rankings = {name: Ranking(values, linked, weights) for name, values in scores.items()}
    rows = [(name, each.auc(), each.average_precision(), each.precision_at(k)) for name, each in rankings.items()]
    table = pl.DataFrame(rows, ["method", "auc", "average_precision", "precision_at_k"], orient="row")
    summary: dict[str, Any] = {"split": kind, "hidden": hidden, "candidates": count, "scored": len(sources)}
    summary["directed"] = known.directed
    if held.cut is not None:
        summary["hidden_since"] = datetime(1970, 1, 1) + timedelta(microseconds=held.cut)
    return Result(table.sort("average_precision", descending=True, maintain_order=True), summary=summary)


def _usual_methods(known: Known) -> list[str]:
    barred = {*get_args(NeighbourhoodScore), "attributes"} if known.nodes.two_mode else set()
    barred |= {"attributes"} if known.nodes.features is None else set()
    return ["boosting", *(name for name in get_args(Unsupervised) if name not in barred)]
