"""What the links and attributes say for each class, given some of the labels.

Every piece is a function of the labels that it is shown, and is read only at nodes whose labels it was not shown.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg

from plexmine.core.arrays import Longs
from plexmine.core.graph import Graph
from plexmine.core.matrices import link_matrix
from plexmine.core.threads import map_ranges

NEIGHBOURS, TWO_AWAY, FURTHER, ATTRIBUTES = "neighbours", "two links away", "further away", "attributes"
_MOST_LAYERS = 8
_SPREADING_STEPS = 6
_ONWARD = 0.8
_RIDGE = 1.5
_RIDGE_STEPS = 10
_COLUMNS_A_TASK = 16


class Piece(NamedTuple):
    source: str
    values: Any
    """A row a node and a column a class."""


class Surroundings:
    """The matrices that do not depend on the labels. They are in single precision, which halves the time."""

    def __init__(self, graph: Graph, features: csr_array | None) -> None:
        self.relations, self.links = _relations(graph)
        self.degrees = self.links.sum(axis=1)[:, None]
        roots = 1 / np.sqrt(np.where(self.degrees > 0, self.degrees, 1))
        self.spreading = csr_array(self.links * roots * roots.T, dtype=np.float32)
        self.features = None
        if features is not None and features.nnz:
            lengths = np.sqrt(np.diff(features.indptr).clip(1))[:, None]
            self.features = csr_array(features / lengths, dtype=np.float32)

    def spread_by_fold(self, codes: Longs, classes: int, folds: Sequence[Longs]) -> Any:
        """What spreads from each fold's labels, by fold, node and class. That of several folds is the sum."""
        labels = np.zeros((len(folds), classes, len(codes)), np.float32)
        for place, fold in enumerate(folds):
            labels[place, codes[fold], fold] = 1
        rows = labels.reshape(-1, len(codes))

        def fill(first: int, stop: int) -> None:
            rows[first:stop] = self._spread(np.ascontiguousarray(rows[first:stop].T)).T

        map_ranges(fill, len(rows), _COLUMNS_A_TASK, "Spreading labels")
        return np.ascontiguousarray(labels.transpose(0, 2, 1))

    def evidence(self, codes: Longs, nodes: Longs, spread: Any) -> tuple[list[str], Any, Any]:
        """The source of each piece; the pieces, by node, class and piece; and each feature's effect on each class.

        `spread` is what reaches these nodes from the labels that are shown.
        """
        classes = spread.shape[1]
        shown = np.flatnonzero(codes >= 0)
        labels = np.zeros((len(codes), classes), np.float32)
        labels[shown, codes[shown]] = 1
        prior = ((labels.sum(axis=0) + 0.5) / (len(shown) + 0.5 * classes)).astype(np.float32)
        pieces = [Piece("frequency", np.broadcast_to(np.log(prior), (len(nodes), classes)))]
        pieces += self._of_links(labels, prior, nodes, spread)
        effects = None
        if self.features is not None:
            effects = _ridge(self.features[shown], labels[shown] - prior)
            guesses = prior + self.features @ effects
            pieces += [Piece(ATTRIBUTES, each) for each in _two_scales(guesses[nodes].clip(0), prior, 0.2)]
            if self.links.nnz:
                # As in Correct and Smooth (Huang et al. 2021): guesses stand in for the labels that are missing.
                guesses[shown] = labels[shown]
                smoothed = _shares(self._spread(guesses.clip(0), nodes))
                pieces += [Piece(FURTHER, each) for each in _two_scales(smoothed, prior, 0.05)]
        return [piece.source for piece in pieces], np.stack([piece.values for piece in pieces], axis=2), effects

    def _of_links(self, labels: Any, prior: Any, nodes: Longs, spread: Any) -> Iterator[Piece]:
        for name, matrix in self.relations.items():
            counts = matrix @ labels
            source, own = NEIGHBOURS + name, counts[nodes]
            totals = own.sum(axis=1, keepdims=True)
            yield from (Piece(source, each) for each in _two_scales(own, prior, 1))
            # Which classes link to which is learnt, so opposites may attract. Neighbours are far from independent.
            pairs = labels.T @ counts
            usual = (pairs.sum(axis=0) + 1) / (pairs.sum() + len(prior))
            affinity = np.log((pairs + 10 * usual) / (pairs.sum(axis=1, keepdims=True) + 10) / usual)
            yield Piece(source, own @ affinity.T / np.sqrt(np.maximum(totals, 1)))
        if not self.links.nnz:
            return
        # What a node's neighbours prefer tells its class even where they are not like it (Altenburger, Ugander 2018).
        counts = counts if len(self.relations) == 1 else self.links @ labels
        tastes = (counts - counts.sum(axis=1, keepdims=True) * prior) / (counts.sum(axis=1, keepdims=True) + 2)
        summed = self.links[nodes] @ tastes / np.maximum(self.degrees[nodes], 1)
        yield Piece(TWO_AWAY, 4 * summed)
        yield Piece(TWO_AWAY, np.log((prior + summed).clip(0.05 * prior) / prior))
        yield from (Piece(FURTHER, each) for each in _two_scales(spread, prior, 0.01))

    def _spread(self, start: Any, nodes: Longs | None = None) -> Any:
        """Label spreading (Zhou et al. 2004), as it reaches these nodes, or all, from their neighbours."""
        held, kept = start, (1 - _ONWARD) * start
        for _ in range(_SPREADING_STEPS - 1):
            held = self.spreading @ held
            held *= _ONWARD
            held += kept
        return (self.spreading if nodes is None else self.spreading[nodes]) @ held


def _shares(counts: Any) -> Any:
    return counts / counts.sum(axis=1, keepdims=True).clip(1e-30)


def _two_scales(counts: Any, prior: Any, doubt: float) -> tuple[Any, Any]:
    """Shares, drawn towards the prior, as a difference from it and as a log ratio."""
    shares = (counts + doubt * prior) / (counts.sum(axis=1, keepdims=True) + doubt)
    return 4 * (shares - prior), np.log(shares / prior)


def _ridge(features: csr_array, wanted: Any) -> Any:
    """Ridge regression on centred features, for all classes in one run of conjugate gradients."""
    shape, turned = (features.shape[1], wanted.shape[1]), features.T

    def times(flat: Any) -> Any:
        fitted = features @ flat.reshape(shape)
        return (turned @ (fitted - fitted.mean(axis=0))).ravel() + _RIDGE * flat

    system = LinearOperator((shape[0] * shape[1],) * 2, times, dtype=np.float32)
    right = (turned @ (wanted - wanted.mean(axis=0))).ravel()
    return cg(system, right, rtol=0.01, maxiter=_RIDGE_STEPS)[0].reshape(shape)


def _relations(graph: Graph) -> tuple[dict[str, csr_array], csr_array]:
    """A matrix for each layer, direction and sign, and all positive links together without direction."""
    rows = graph.select("SELECT layer_key, source_key, target_key, weight FROM view_layer_links WHERE weight <> 0")
    layers = sorted(graph.layers, key=lambda each: (-each.edges, each.name))
    relations: dict[str, csr_array] = {}
    links = csr_array((graph.node_count, graph.node_count), dtype=np.float32)
    for place, layer in enumerate(layers):
        name = "" if len(layers) == 1 else f" in {layer.name}" if place < _MOST_LAYERS else " in other layers"
        for sign, words in ((1, name), (-1, f" by negative links{name}")):
            own = rows.filter(pl.col("layer_key") == layer.key, pl.col("weight") * sign > 0)
            if own.is_empty():
                continue
            # Weights count by their logarithm, so that one heavy link does not silence the others.
            weights = np.abs(own["weight"].to_numpy().astype(np.float64))
            weights = np.logaddexp2(0, np.log2(weights) - np.log2(np.median(weights)))
            sources, targets = (graph.positions_of_keys(own[end]) for end in ("source_key", "target_key"))
            matrix = link_matrix(graph.node_count, sources, targets, weights, symmetric=False).astype(np.float32)
            both = matrix + matrix.T
            links = links + both if sign > 0 else links
            ways = {f"{words} (outgoing)": matrix, f"{words} (incoming)": matrix.T} if layer.directed else {words: both}
            for key, way in ways.items():
                relations[key] = csr_array(relations[key] + way if key in relations else way)
    return relations, links
