"""Learning which pairs become links, from links that are held out of what is known."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal

import numpy as np
import polars as pl

from plexmine.communities.ensembles.rank_votes import borda, local_kemeny
from plexmine.core.arrays import Floats, Ints
from plexmine.core.checks import require_memory
from plexmine.core.progress import Progress
from plexmine.core.ranking import falling_order
from plexmine.errors import PlexmineError
from plexmine.prediction.links.candidates import examples_of
from plexmine.prediction.links.directions import Columns
from plexmine.prediction.links.features import FeatureSet, PairFeatures, other_layers
from plexmine.prediction.links.known import Known
from plexmine.prediction.links.models import Classifier
from plexmine.prediction.links.quality import Ranking
from plexmine.prediction.links.splits import Split, by_pairs, by_time

Supervised = Literal["boosting", "tree", "borda", "kemeny"]

# The less is held out, the more the graph that is learnt from looks like the one that is asked about.
HELD_OUT = 0.1

_WANTED_LINKS = 5000
_MOST_ROUNDS = {"pairs": 10, "time": 4}
_EXAMPLES_A_LINK, _MOST_EXAMPLES = 30, 150_000
_MOST_LINKS, _FEWEST_OTHERS = 20_000, 50_000
_PAIRS_AT_ONCE = 300_000


class Learner:
    def __init__(self, known: Known, split: Literal["time", "pairs"], sets: list[FeatureSet], seed: int) -> None:
        layers, random = other_layers(known), np.random.default_rng(seed)
        self._seed, self._split = seed, split
        rounds = min(math.ceil(_WANTED_LINKS / max(HELD_OUT * known.links.nnz / 2, 1)), _MOST_ROUNDS[split])
        others = max(_MOST_EXAMPLES // (1 + len(layers)), _FEWEST_OTHERS)  # each layer adds features
        tables, labels, weights = [], [], []
        with Progress("Learning from held-out links", rounds) as progress:
            for each in _rounds(known, split, rounds, seed):
                most = min(max(_EXAMPLES_A_LINK * len(each.hidden), 3000), _MOST_EXAMPLES // rounds)
                examples = examples_of(each, most, random).thinned(_MOST_LINKS, others // rounds, random)
                tables.append(_table(PairFeatures(each.known, sets, layers, seed).of(*examples[:2])))
                labels.append(examples.linked)
                weights.append(examples.weights)
                progress.advance()
        if not tables or np.concatenate(labels).all():
            raise PlexmineError("There are too few links, or unlinked pairs, to learn from. Use resource_allocation.")
        self._examples, self._linked, self._weights = pl.concat(tables), np.concatenate(labels), np.concatenate(weights)
        self.links_learnt = int(self._linked.sum())
        self._features, self._models = PairFeatures(known, sets, layers, seed), dict[str, Classifier]()

    @cached_property
    def precisions(self) -> pl.DataFrame:
        """Of each feature alone, among as many pairs as were held out: its vote in Borda and Kemeny."""
        count = self._weights[self._linked].sum()
        values = [Ranking(each.to_numpy(), self._linked, self._weights).precision_at(count) for each in self._examples]
        return pl.DataFrame({"feature": self._examples.columns, "precision": values})

    def screened(self, sources: Ints, targets: Ints, count: int) -> tuple[Ints, Ints]:
        """So many of these pairs, in their order: the best by a logistic regression on the features without walks."""
        chances, model = [], None
        for first in range(0, len(sources), _PAIRS_AT_ONCE):
            some = slice(first, first + _PAIRS_AT_ONCE)
            table = _table(self._features.of(sources[some], targets[some], walking=False))
            if model is None:
                examples = self._examples.select(table.columns).to_numpy(), self._linked, self._weights
                model = Classifier("logistic", *examples, self._seed)
            chances.append(model.chances(table.to_numpy()))
        kept = np.sort(falling_order(np.concatenate(chances))[:count])
        return sources[kept], targets[kept]

    def scores(self, methods: list[Supervised], sources: Ints, targets: Ints) -> dict[str, Floats]:
        """A learner's chance that the pair is linked among as many as were held out; or its rank, from 0 to 1."""
        voting = "borda" in methods or "kemeny" in methods
        if voting:
            require_memory(24.0 * len(sources) * self._examples.width, "A vote", "Use boosting, or fewer nodes.")
        step, pieces = len(sources) + 1 if voting else _PAIRS_AT_ONCE, {method: [np.empty(0)] for method in methods}
        for first in range(0, len(sources), step):
            table = _table(self._features.of(sources[first : first + step], targets[first : first + step])).to_numpy()
            for method in methods:
                pieces[method].append(self._scored(method, table))
        return {method: np.concatenate(each) for method, each in pieces.items()}

    def _scored(self, method: Supervised, table: Any) -> Floats:
        if method == "borda" or method == "kemeny":
            votes = self.precisions["precision"].to_numpy()
            if method == "borda":
                return borda(table, votes) / max(votes.sum() * (len(table) - 1), 1e-300)
            rows = pl.DataFrame(
                {"place": np.argsort(local_kemeny(table, votes)), "row": pl.DataFrame(table, orient="row").hash_rows()}
            )
            # Pairs that no feature tells apart must tie, or the order of the nodes would rank them.
            places: Floats = rows.select(pl.min("place").over("row")).to_series().to_numpy() / len(table)
            return 1 - places
        if method not in self._models:
            examples = self._examples.to_numpy(), self._linked, self._weights
            # Networks drift: a feature's direction lasts from one period to the next, and its bumps do not.
            drifts = method == "boosting" and self._split == "time"
            steadying = self.precisions["precision"].to_numpy() if drifts else None
            self._models[method] = Classifier(method, *examples, self._seed, steadying)
        return self._models[method].chances(table)


def _rounds(known: Known, kind: str, count: int, seed: int) -> Iterator[Split]:
    for fold in range(count):
        split = by_time(known, HELD_OUT) if kind == "time" else by_pairs(known, HELD_OUT, seed, fold)
        if split is None:
            return
        if len(split.hidden):
            yield split
        if kind == "time":
            known = split.known


def _table(columns: Columns) -> pl.DataFrame:
    if not columns:
        raise PlexmineError("These features give nothing on this network. Add direct to them.")
    return pl.DataFrame({name: np.asarray(values, np.float32) for name, values in columns.items()})
