"""The likeliest value of an attribute for the nodes that lack it."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from plexmine.attributed.features import Features, node_features
from plexmine.core.arrays import Bools, Longs
from plexmine.core.checks import require_memory
from plexmine.core.graph import Graph
from plexmine.core.notes import note, warn
from plexmine.core.options import Range, Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.selectors import Bins, chosen_attributes
from plexmine.core.threads import libraries_on_one_thread
from plexmine.errors import PlexmineError
from plexmine.prediction.labels.classes import MISSING, classes_of
from plexmine.prediction.labels.evidence import Surroundings
from plexmine.prediction.labels.reasons import reasons_for
from plexmine.prediction.labels.stacking import Tested, chances_of, cross_validate


@analysis
def predict_labels(
    graph: Graph,
    *,
    attribute: str,
    nodes: Sequence[str] | None = None,
    attributes: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    bins: Bins | None = None,
    folds: Annotated[int, Range(least=3, most=20)] = 5,
    seed: Seed = 0,
) -> Result:
    """The likeliest value of an attribute for each node that lacks it, and how often such guesses are right.

    Rows `node, label, confidence, reason`, surest first. The evidence is the labels of a node's neighbours in each
    layer and direction, the labels further away, and its other attributes. How far to believe each is learnt from the
    known labels, so neighbours need not be alike. The confidence is the chance that the label is right.

    The part `scores` has the cross-validated accuracy, beside that of the commonest label and of a vote of the
    neighbours. The part `checks` has what each labelled node would have got, confident mistakes first.

    Args:
        attribute: The node attribute to fill in.
        nodes: Predict these nodes instead, and hide what they have.
        attributes: Use only these other attributes.
        ignore: Leave these other attributes out, such as one that gives the label away.
        bins: Predict one of so many ranges of a number or date. By default 5, if it has too many values.
        folds: The number of parts for cross-validation.
        seed: Seeds the folds.
    """
    hidden = np.zeros(graph.node_count, np.bool_)
    hidden[graph.positions(nodes or [])] = True
    codes, labels = classes_of(graph, attribute, hidden, bins)
    asked = np.flatnonzero(_fillable(graph, attribute, codes) if nodes is None else hidden)
    features = _other_features(graph, attribute, attributes, ignore)
    surroundings = Surroundings(graph, features.matrix if features else None)
    cells = graph.node_count * len(labels) * (12 + folds / 2 + 3 * len(surroundings.relations))
    require_memory(16 * cells, "predict_labels", "Use a smaller view, or an attribute with fewer values.")
    with libraries_on_one_thread():
        tested = cross_validate(surroundings, codes, len(labels), folds, seed)
        sources, pieces, effects = surroundings.evidence(codes, asked, tested.spread[asked])
        chances = chances_of(pieces, tested.weights, codes)
        chosen = chances.argmax(axis=1)
        lifts = (pieces[np.arange(len(asked)), chosen] - pieces.mean(axis=1)) * tested.weights
    margins = {source: lifts[:, np.array(sources) == source].sum(axis=1) for source in dict.fromkeys(sources)}
    reasons = reasons_for(surroundings, codes, asked, chosen, margins, effects, features.names if features else [])
    table = pl.DataFrame(
        {
            "node": graph.node_ids.gather(asked),
            "label": labels.gather(chosen),
            "confidence": chances.max(axis=1),
            "reason": reasons,
        }
    )
    checked, guessed = np.concatenate(tested.folds), np.concatenate(tested.chances)
    checks = pl.DataFrame(
        {
            "node": graph.node_ids.gather(checked),
            "label": labels.gather(codes[checked]),
            "predicted": labels.gather(guessed.argmax(axis=1)),
            "confidence": guessed.max(axis=1),
        }
    ).sort(pl.col("label") == pl.col("predicted"), -pl.col("confidence"), "node")
    scores = _scores(surroundings.links, codes, len(labels), tested)
    accuracy, error, baseline = scores["accuracy"][0], scores["standard_error"][0], scores["accuracy"][-1]
    if accuracy - baseline <= 2 * error:
        warn(f"The predictions of {attribute} are not clearly better than always giving its commonest value.")
    if not len(asked) and nodes is None:
        note(f"No node lacks {attribute}. The parts scores and checks tell how well it can be predicted.")
    summary = {"labelled": len(checked), "classes": len(labels), "accuracy": accuracy, "baseline_accuracy": baseline}
    surest = table.sort("confidence", descending=True, maintain_order=True)
    return Result(surest, {"scores": scores, "checks": checks}, summary)


def _fillable(graph: Graph, attribute: str, codes: Longs) -> Bools:
    """Where users have an age, films do not lack one."""
    missing: Bools = codes == MISSING
    if attribute == "kind" or graph.contents.node_attributes.get("kind") != "VARCHAR":
        return missing
    kinds = graph.node_columns("nodes.kind")["kind"]
    foreign = ~kinds.is_in(kinds.filter(pl.Series(~missing)).unique().implode()).fill_null(True).to_numpy()
    if foreign.any():
        note(f"Nodes of a kind that never has {attribute} were left out. Name them in nodes to predict them.")
    missing &= ~foreign
    return missing


def _other_features(
    graph: Graph, attribute: str, attributes: Sequence[str] | None, ignore: Sequence[str] | None
) -> Features | None:
    ignore = [*(ignore or ()), attribute]
    if not chosen_attributes(graph.contents.node_attributes, attributes, ignore):
        return None
    try:
        return node_features(graph, attributes, ignore, min_nodes=2)
    except PlexmineError:  # all look like ids
        return None


def _scores(links: csr_array, codes: Longs, classes: int, tested: Tested) -> pl.DataFrame:
    guesses: dict[str, list[Any]] = {"model": [], "neighbours' vote": [], "commonest label": []}
    for fold, chances in zip(tested.folds, tested.chances, strict=True):
        shown = np.setdiff1d(np.flatnonzero(codes != MISSING), fold, assume_unique=True)
        labels = csr_array((np.ones(len(shown)), (shown, codes[shown])), shape=(len(codes), classes))
        counts = labels.sum(axis=0)
        votes = (links[fold] @ labels).toarray() + 1e-6 * counts / len(shown)
        for own, values in zip(guesses.values(), (chances, votes, np.tile(counts, (len(fold), 1))), strict=True):
            own.append(values.argmax(axis=1))
    truth, rows = codes[np.concatenate(tested.folds)], []
    for method, pieces in guesses.items():
        guessed = np.concatenate(pieces)
        hits, said, held = (np.bincount(each, minlength=classes) for each in (truth[guessed == truth], guessed, truth))
        accuracy = hits.sum() / len(truth)
        rows.append(
            (method, accuracy, np.sqrt(accuracy * (1 - accuracy) / len(truth)), (2 * hits / (said + held)).mean())
        )
    return pl.DataFrame(rows, ["method", "accuracy", "standard_error", "macro_f1"], orient="row")
