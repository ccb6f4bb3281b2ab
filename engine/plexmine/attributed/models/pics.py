"""PICS: the groups of nodes and of features that compress the links and the attributes best."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack
from scipy.special import xlogy

from plexmine.attributed.features import node_features
from plexmine.attributed.models.merging import Costs, members_of, merged
from plexmine.attributed.models.reassigning import Beliefs, Counts, Evidence, Odds, reassign
from plexmine.attributed.models.searching import (
    SETTLED,
    Dice,
    GroupLimit,
    divided,
    note_limit,
    require_nodes,
    search,
    trace_table,
)
from plexmine.communities.partition import modularity, partition_result
from plexmine.core.arrays import Floats, Longs
from plexmine.core.graph import Graph
from plexmine.core.numbering import numbered
from plexmine.core.options import Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.scales import DEFAULT_BINS
from plexmine.core.selectors import Bins

_FIRST_LIMIT = 128


@analysis
def pics(
    graph: Graph,
    *,
    attributes: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    bins: Bins = DEFAULT_BINS,
    directed: bool = True,
    max_communities: GroupLimit = 256,
    seed: Seed = 0,
) -> Result:
    """Groups of nodes that link alike and have the same features, by the shortest description of both.

    Rows `node, community` (Akoglu, Tong, Meeder and Faloutsos 2012). Nodes and features are grouped so that the
    adjacency matrix and the matrix of features fall into even blocks; the `description_length` in bits decides the
    number of each. A group need not be dense: the sides of a two-mode graph are groups, and so are hubs. Each block
    costs log2(cells + 1) bits for its count and its entropy for its cells. Without direction a pair is one
    cell, where the paper has two, with which even a random graph falls into groups. Weights are ignored.

    The paper splits one group at a time. Here a round splits all groups of nodes and features, reassigns their
    members and merges back what does not pay, until no kind of split saves a thousandth.

    The part `features` has each feature's `feature_group`. `blocks` has the `ones` and `density` from each community
    to each `other`, and `feature_blocks` the same for its groups of features. `trace` has the length after each round.

    Args:
        attributes: Use only these attributes. By default, all that do not look like ids.
        ignore: Leave these attributes out.
        bins: Into how many bins of equal size a numeric attribute is cut.
        directed: Tell links to a group from links that come from it, if the network has direction.
        max_communities: The most groups of nodes; features get no more. Time grows with those that it finds.
        seed: Seeds the random choices.
    """
    features = node_features(graph, attributes, ignore, bins=bins, min_nodes=2)
    require_nodes(features, "pics")
    directed = directed and graph.directed
    links = graph.adjacency(directed=directed, weighted=False)
    pairs = csr_array(links.maximum(links.T)) if directed else links
    model = Compression.of(links, features.matrix, directed)
    fits = search(model, pairs, "pics", (_FIRST_LIMIT, max_communities), None, seed)
    best = fits[-1]
    note_limit(best.labels, max_communities)
    labels, kinds = numbered(best.labels), numbered(best.kinds)
    counts, kind_sizes = model.counts(labels, kinds), np.bincount(kinds)
    named = {"feature": features.names, "predicate": [each.predicate for each in features.selectors]}
    parts = {
        "features": pl.DataFrame(named, dict.fromkeys(named, pl.String)).with_columns(feature_group=pl.Series(kinds)),
        "blocks": _block_table(counts.links, model.link_cells(counts.sizes), "other"),
        "feature_blocks": _block_table(counts.tokens, np.outer(counts.sizes, kind_sizes), "feature_group"),
        "trace": trace_table(
            fits, feature_groups=lambda fit: len(np.bincount(fit.kinds)), description_length=lambda fit: fit.cost
        ),
    }
    alone = model.bits(model.counts(labels * 0, kinds * 0), np.bincount(kinds * 0))
    return partition_result(
        graph,
        labels,
        parts=parts,
        modularity=modularity(pairs, labels),
        feature_groups=len(kind_sizes),
        description_length=best.cost,
        ungrouped_length=alone,
        attributes=features.attributes,
    )


class Grouping(NamedTuple):
    labels: Longs
    kinds: Longs
    """The group of each feature."""
    cost: float
    node_scores: Floats
    feature_scores: Floats


@dataclass(frozen=True)
class Compression:
    of_nodes: Evidence
    of_features: Evidence
    rows: csr_array
    """Each node's links and features side by side."""
    holders: csr_array
    directed: bool

    @staticmethod
    def of(links: csr_array, features: csr_array, directed: bool) -> "Compression":
        ways, holders = [links, links.T.tocsr()] if directed else [links], features.T.tocsr()
        rows = hstack([*ways, features], format="csr")
        return Compression(Evidence.of(features, *ways), Evidence.of(holders), rows, holders, directed)

    def counts(self, labels: Longs, kinds: Longs) -> Counts:
        return Counts.of_labels(self.of_nodes._replace(kinds=kinds), labels)

    def bits(self, counts: Counts, kind_sizes: Any) -> float:
        groups = sum(
            _log_star(len(sizes)) + _label_bits(sizes, sizes.sum()).sum() for sizes in (counts.sizes, kind_sizes)
        )
        links = self._between(counts.links, np.outer(counts.sizes, counts.sizes))
        np.fill_diagonal(links, self._within(counts.links.diagonal(), counts.sizes))
        return float(groups + links.sum() + _block_bits(counts.tokens, np.outer(counts.sizes, kind_sizes)).sum())

    def started(self, labels: Longs, dice: Dice) -> Grouping:
        return self.settled(labels, np.zeros(self.holders.shape[0], np.int64), dice)

    def split(self, fit: Grouping, by_score: bool, most: int, dice: Dice) -> Grouping:
        labels = divided(self.rows, fit.labels, fit.node_scores if by_score else None, most, dice)
        profiles = self.holders @ members_of(labels)
        kinds = divided(profiles, fit.kinds, fit.feature_scores if by_score else None, most, dice)
        return self.settled(labels, kinds, dice)

    def merged(self, fit: Grouping, dice: Dice) -> Grouping:
        labels, kinds = fit.labels, fit.kinds
        costs = Costs(self._between, self._within, _own_bits(kinds, len(labels)))
        labels = merged(labels, self.counts(labels, kinds), costs, None, dice.tick)
        counts = Counts.of_labels(self.of_features._replace(kinds=labels), kinds)
        costs = Costs(_no_bits, _no_bits, _own_bits(labels, len(kinds)))
        kinds = merged(kinds, counts, costs, None, dice.tick)
        return fit if labels is fit.labels and kinds is fit.kinds else self.settled(labels, kinds, dice)

    def settled(self, labels: Longs, kinds: Longs, dice: Dice) -> Grouping:
        """Reassign nodes and features in turn, for as long as that saves enough."""
        best = Grouping(labels, kinds, math.inf, np.zeros(len(labels)), np.zeros(len(kinds)))
        while True:
            counts, kind_sizes = self.counts(labels, kinds), np.bincount(kinds)
            cost = self.bits(counts, kind_sizes)
            if cost >= best.cost:
                return best
            if cost > best.cost * (1 - SETTLED):
                return best._replace(labels=labels, kinds=kinds, cost=cost)
            nodes = Beliefs.certain(labels, 1)
            reassign(self.of_nodes._replace(kinds=kinds), self._node_odds(counts, kind_sizes), nodes, dice.tick)
            moved = numbered(nodes.groups[:, 0])
            evidence, features = self.of_features._replace(kinds=moved), Beliefs.certain(kinds, 1)
            if len(kinds):
                odds = _token_odds(Counts.of_labels(evidence, kinds), np.bincount(moved))
                reassign(evidence, odds, features, dice.tick)
            best = Grouping(labels, kinds, cost, nodes.score, features.score)
            labels, kinds = moved, numbered(features.groups[:, 0])

    def link_cells(self, sizes: Floats) -> Floats:
        cells = np.outer(sizes, sizes)
        return cells if self.directed else cells - np.diag(sizes)

    def _between(self, ones: Floats, cells: Floats) -> Any:
        return _block_bits(ones, cells) / (1 if self.directed else 2)

    def _within(self, ones: Floats, sizes: Floats) -> Any:
        return _block_bits(ones / 2, sizes * (sizes - 1) / 2) if not self.directed else _block_bits(ones, sizes**2)

    def _node_odds(self, counts: Counts, kind_sizes: Any) -> Odds:
        odds = _token_odds(counts, kind_sizes)
        zero, one = _cell_odds(counts.links, self.link_cells(counts.sizes))
        if not self.directed:
            return Odds(odds.own, zero, one, one, odds.tokens)
        return Odds(odds.own + zero.diagonal(), zero + zero.T, one.T, one, odds.tokens)


def _token_odds(counts: Counts, column_sizes: Any) -> Odds:
    """For the rows of the matrix of features, or of its transpose, as if there were no links."""
    zero, one = _cell_odds(counts.tokens, np.outer(counts.sizes, column_sizes))
    none = np.zeros_like(counts.links)
    return Odds(np.log(counts.sizes) + (zero * column_sizes).sum(axis=1), none, none, none, one.T)


def _cell_odds(ones: Floats, cells: Floats) -> tuple[Floats, Floats]:
    """The log-chance of a 0 in each block, and what a 1 adds. Half a count each keeps empty blocks open."""
    zero = np.log((cells - ones + 0.5) / (cells + 1))
    return zero, np.log((ones + 0.5) / (cells + 1)) - zero


def _block_bits(ones: Floats, cells: Floats) -> Any:
    share = ones / np.maximum(cells, 1)
    return (np.log1p(cells) - xlogy(ones, share) - xlogy(cells - ones, 1 - share)) / math.log(2)


def _label_bits(sizes: Any, total: float) -> Any:
    return sizes * np.log2(total / sizes)


def _own_bits(column_labels: Longs, rows: int) -> Any:
    column_sizes = np.bincount(column_labels).astype(np.float64)
    return lambda ones, sizes: _block_bits(ones, np.outer(sizes, column_sizes)).sum(axis=1) + _label_bits(sizes, rows)


def _no_bits(ones: Floats, _: Floats) -> Floats:
    return np.zeros_like(ones)


def _log_star(number: float) -> int:
    return 1 + _log_star(math.log2(number)) if number > 1 else 0


def _block_table(ones: Floats, cells: Floats, column: str) -> pl.DataFrame:
    here, there = np.nonzero(ones)
    held = ones[here, there]
    return pl.DataFrame(
        {
            "community": here,
            column: there,
            "ones": held.astype(np.int64),
            "density": held / cells[here, there],
        }
    )
