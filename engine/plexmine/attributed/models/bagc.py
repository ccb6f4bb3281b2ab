"""BAGC: a Bayesian block model of the links and the attributes, fitted by variational inference."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack
from scipy.special import betaln, digamma, entr, gammaln

from plexmine.attributed.features import Features, node_features
from plexmine.attributed.models.merging import Costs, merged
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
from plexmine.communities.dendrogram import check_community_count
from plexmine.communities.partition import modularity, partition_result
from plexmine.core.arrays import Floats, Ints, Longs
from plexmine.core.checks import require_memory
from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.numbering import numbered
from plexmine.core.options import Seed
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.core.scales import DEFAULT_BINS
from plexmine.core.selectors import Bins

_LIKELIEST = 8
_FIRST_LIMIT = 64


@analysis
def bagc(
    graph: Graph,
    *,
    communities: GroupLimit | None = None,
    attributes: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    bins: Bins = DEFAULT_BINS,
    max_communities: GroupLimit = 256,
    seed: Seed = 0,
) -> Result:
    """Groups that explain both links and attributes in a Bayesian model, with each node's chance to belong.

    Rows `node, community, probability` (Xu, Ke, Wang, Cheng and Cheng 2012). The chance of a link depends on the two
    nodes' groups, and that of an attribute's value on the node's group; all priors are flat. A node's tags are
    several draws of one attribute, and a missing value is no draw. Weights and direction are ignored.

    It maximises the variational `lower_bound` on the log-evidence, in nats, updating one node at a time and keeping
    each node's eight likeliest groups. The paper has one start and a given number of groups. Here rounds of splits
    and merges raise the bound further, and let it choose the number.

    The part `memberships` has every `probability` above 0.001. `blocks` has the `probability` of a link between a
    community and each `other`, and `features` that of a draw being each `feature` that its members have, the
    likeliest first. `trace` has the bound after each round.

    Args:
        communities: The number of groups. By default that with the highest bound.
        attributes: Use only these attributes. By default, all that do not look like ids.
        ignore: Leave these attributes out.
        bins: Into how many bins of equal size a numeric attribute is cut.
        max_communities: The most groups, when it chooses their number. Time grows with those that it finds.
        seed: Seeds the random choices.
    """
    features = node_features(graph, attributes, ignore, bins=bins, min_nodes=2)
    require_nodes(features, "bagc")
    check_community_count(communities, graph.node_count)
    links, most = graph.adjacency(directed=False, weighted=False), 2 * communities if communities else max_communities
    require_memory(100 * most * len(features.owner), "bagc", "Ask for fewer communities, or ignore some attributes.")
    model = Mixture(
        Evidence.of(features.matrix, links), hstack([links, features.matrix], format="csr"), features.owner, communities
    )
    fits = search(model, links, "bagc", (most if communities else _FIRST_LIMIT, most), communities, seed)
    best = fits[-1]
    labels = best.labels
    if communities is None:
        note_limit(labels, most)
    elif labels.max() + 1 < communities:
        note(f"Only {labels.max() + 1:,} of the {communities:,} communities kept any members.")
    parts = _parts(graph, features, model, best) | {"trace": trace_table(fits, lower_bound=lambda fit: -fit.cost)}
    found = partition_result(
        graph, labels, modularity=modularity(links, labels), lower_bound=-best.cost, attributes=features.attributes
    )
    return Result(found.table.with_columns(probability=best.beliefs.shares[:, 0]), parts, found.summary)


class Posterior(NamedTuple):
    labels: Longs
    beliefs: Beliefs
    """Each group is the likeliest of some node."""
    cost: float
    """Minus the lower bound."""


@dataclass(frozen=True)
class Mixture:
    evidence: Evidence
    rows: csr_array
    """Each node's links and features side by side."""
    owner: Ints
    wanted: int | None

    def split(self, fit: Posterior, by_score: bool, most: int, dice: Dice) -> Posterior:
        return self.started(divided(self.rows, fit.labels, fit.beliefs.score if by_score else None, most, dice), dice)

    def counts(self, beliefs: Beliefs, count: int) -> tuple[Counts, Floats, Floats]:
        """The expected counts, and between each two groups the expected links and the expected pairs of nodes."""
        counts, shares = Counts.of(self.evidence, beliefs, count), beliefs.matrix(count)
        pairs = np.outer(counts.sizes, counts.sizes) - (shares.T @ shares).toarray()
        once = 1 - np.eye(len(pairs)) / 2
        return counts, counts.links * once, np.maximum(pairs, counts.links) * once

    def draws(self, tokens: Floats) -> Floats:
        """For each group and attribute, the sum of the posterior Dirichlet's parameters."""
        firsts = np.flatnonzero(np.diff(self.owner, prepend=-1))
        return np.add.reduceat(tokens, firsts, axis=1) + self._values

    def spread(self, by_attribute: Floats) -> Floats:
        return np.repeat(by_attribute, self._values, axis=1)

    @property
    def _values(self) -> Longs:
        values = np.bincount(self.owner)
        return values[values > 0]

    def _own_cost(self, tokens: Floats, sizes: Floats) -> Any:
        normalisers = (gammaln(self.draws(tokens)) - gammaln(self._values)).sum(axis=1)
        return normalisers - _of_one_more(gammaln, tokens).sum(axis=1) - gammaln(1 + sizes)

    def merged(self, fit: Posterior, dice: Dice) -> Posterior:
        labels = fit.labels
        another_group = math.log1p(len(labels) / (labels.max() + 1))
        costs = Costs(
            lambda links, pairs: _block_cost(links, pairs) / 2,
            lambda ends, size: _block_cost(ends / 2, size * (size - 1) / 2),
            lambda tokens, sizes: self._own_cost(tokens, sizes) + another_group,
        )
        counts = Counts.of_labels(self.evidence, labels)
        labels = merged(labels, counts, costs, self.wanted, dice.tick)
        return fit if labels is fit.labels else self.started(labels, dice)

    def started(self, labels: Longs, dice: Dice) -> Posterior:
        """Update the parameters and the nodes in turn, for as long as that raises the bound enough."""
        count = int(labels.max()) + 1
        beliefs, before = Beliefs.certain(labels, min(count, _LIKELIEST)), math.inf
        while True:
            counts, links, pairs = self.counts(beliefs, count)
            cost = np.triu(_block_cost(links, pairs)).sum() + self._own_cost(counts.tokens, counts.sizes).sum()
            cost += gammaln(len(labels) + count) - gammaln(count) - entr(beliefs.shares).sum()
            if cost >= before - SETTLED * abs(cost):
                break
            before, unlinked = cost, digamma(1 + pairs - links)
            linked = digamma(1 + links) - unlinked
            tokens = _of_one_more(digamma, counts.tokens) - self.spread(digamma(self.draws(counts.tokens)))
            odds = Odds(digamma(1 + counts.sizes), unlinked - digamma(2 + pairs), linked, linked, tokens.T)
            reassign(self.evidence, odds, beliefs, dice.tick)
        labels = numbered(beliefs.groups[:, 0])
        if labels.max() + 1 < count:
            return self.started(labels, dice)
        number = np.empty(count, np.int64)
        number[beliefs.groups[:, 0]] = labels
        return Posterior(labels, beliefs._replace(groups=number[beliefs.groups]), float(cost))


def _block_cost(links: Floats, pairs: Floats) -> Any:
    return -betaln(1 + links, 1 + pairs - links)


def _of_one_more(function: Callable[[Any], Any], counts: Floats) -> Floats:
    """`function(1 + counts)`, quickly when most counts are 0."""
    values, held = np.full(counts.shape, function(1.0)), counts > 0
    values[held] = function(1 + counts[held])
    return values


def _parts(graph: Graph, features: Features, model: Mixture, fit: Posterior) -> dict[str, pl.DataFrame]:
    counts, links, pairs = model.counts(fit.beliefs, int(fit.labels.max()) + 1)
    shares = fit.beliefs.matrix(len(links)).sorted_indices().tocoo()
    memberships = {"node": graph.node_ids.gather(shares.row), "community": shares.col.astype(np.int64)}
    one, other = np.triu_indices(len(links))
    group, feature = np.nonzero(counts.tokens >= 0.5)
    chances = (1 + counts.tokens) / model.spread(model.draws(counts.tokens))
    order = np.lexsort((-chances[group, feature], group))
    group, feature = group[order], feature[order]
    names = pl.Series(features.names, dtype=pl.String).gather(feature)
    return {
        "memberships": pl.DataFrame(memberships | {"probability": shares.data}).filter(pl.col("probability") > 0.001),
        "blocks": pl.DataFrame(
            {"community": one, "other": other, "probability": ((1 + links) / (2 + pairs))[one, other]}
        ),
        "features": pl.DataFrame({"community": group, "feature": names, "probability": chances[group, feature]}),
    }
