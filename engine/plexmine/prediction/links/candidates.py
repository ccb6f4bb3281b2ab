"""The unlinked pairs worth scoring: all where they are few, and else a shortlist and a sample of the rest."""

from typing import NamedTuple

import numpy as np
import polars as pl

from plexmine.core.arrays import Bools, Floats, Ints, Longs
from plexmine.measures.similarity.best_pairs import Pairs, ends_of
from plexmine.prediction.links.known import Known, among, arc_codes, distinct
from plexmine.prediction.links.scores import Attachment, Neighbourhood, Score, Walking, joined
from plexmine.prediction.links.splits import Split
from plexmine.prediction.links.walks import SHORTEST, Walks

# Longer walks seldom add to the best pairs of all, but often to those of a node with few links.
_AFFORDABLE_STEPS, _AFFORDABLE_BY_NODE = 2e8, 1e9
_RECENT_SHARE = 0.1


class Examples(NamedTuple):
    sources: Ints
    targets: Ints
    linked: Bools
    weights: Floats
    """How many pairs each stands for."""

    def thinned(self, links: int, others: int, random: np.random.Generator) -> "Examples":
        """At most about so many of each kind, which stand for all."""
        counts = np.bincount(self.linked, minlength=2).clip(1)
        chances = np.minimum([others, links] / counts, 1)[self.linked.astype(np.intp)]
        kept = random.random(len(chances)) < chances
        return Examples._make(column[kept] for column in self._replace(weights=self.weights / chances))


def open_count(known: Known) -> int:
    """Of pairs of nodes that have a link in some layer."""
    sizes = np.bincount(known.nodes.side[known.active]).astype(np.int64)
    closed = np.count_nonzero(known.nodes.can_link(*known.closed.nonzero())) if known.everywhere else known.closed.nnz
    return int(sizes.sum() ** 2 - (sizes**2).sum() - closed) // (1 if known.directed else 2)


def all_open(known: Known, sources: Ints | None = None) -> tuple[Ints, Ints]:
    """Each pair once, with direction each way, or all partners of these sources."""
    nodes, side = np.flatnonzero(known.active).astype(np.int32), known.nodes.side
    firsts, others = (nodes, nodes) if sources is None else (sources[known.active[sources]], nodes)
    if sources is None and known.nodes.two_mode:
        firsts, others = nodes[side[nodes] == 1], nodes[side[nodes] == 2]
    ends = np.repeat(firsts, len(others)), np.tile(others, len(firsts))
    kept = known.is_open(*ends) & (sources is not None or known.nodes.two_mode or known.directed or ends[0] < ends[1])
    return ends[0][kept], ends[1][kept]


def shortlist(known: Known, sources: Ints | None, k: int) -> tuple[Ints, Ints]:
    """The pairs that some quick score ranks among the k best of a source, or of all.

    Those that are linked in another layer, or the other way, are among them too.
    """
    nodes = np.flatnonzero(known.active).astype(np.int32)
    pieces = []
    for score in _quick_scores(known, sources):
        if sources is not None:
            pieces.append(score.best(sources, k))
        elif isinstance(score, Attachment):
            pieces.append(score.best(None, k))
        else:  # the best of all gather around a few hubs
            pieces.append(score.best(nodes, k // len(nodes)) if k >= len(nodes) else score.best(None, k))
            pieces += [score.best(None, k)] if isinstance(score, Neighbourhood) and k >= len(nodes) else []
    if known.layer is not None or known.directed:
        rows = nodes if sources is None else sources
        elsewhere = known.all_links[rows].tocoo()
        pieces.append(Pairs(rows[elsewhere.row], elsewhere.col.astype(np.int32), elsewhere.data))
    firsts, others, _ = joined(pieces)
    codes = known.codes(firsts, others) if sources is None else arc_codes(firsts, others)
    if sources is None and known.directed:
        codes = np.r_[codes, arc_codes(others, firsts)]
    firsts, others = ends_of(distinct(codes))
    kept = known.is_open(firsts, others) & known.active[firsts] & known.active[others]
    return firsts[kept], others[kept]


def examples_of(split: Split, most: int, random: np.random.Generator) -> Examples:
    """Every open pair if there are at most so many.

    Otherwise the hidden pairs, the shortlist and the rest are each sampled evenly. The top of a ranking lies mostly in
    the shortlist, where a plain sample would hold next to nothing.
    """
    known, hidden = split.known, split.hidden
    count = open_count(known)
    if count <= most:
        sources, targets = all_open(known)
        return Examples(sources, targets, among(known.codes(sources, targets), hidden), np.ones(count))
    near = np.setdiff1d(known.codes(*shortlist(known, None, most // 6 + 1)), hidden, assume_unique=True)
    far_count, taken = count - len(near) - len(hidden), np.sort(np.r_[near, hidden])
    far = _drawn(known, taken, min(most // 3 + 1, far_count), far_count, random)
    strata = [random.permutation(hidden)[: most // 3 + 1], random.permutation(near)[: most // 2 + 1], far]
    sizes = [len(each) for each in strata]
    weights = np.array([len(hidden), len(near), far_count]) / np.maximum(sizes, 1)
    # In the order of the strata, a method that breaks ties by position would put the hidden pairs first.
    codes = np.concatenate(strata)
    order = np.argsort(codes)
    stratum = np.repeat(np.arange(3), sizes)[order]
    return Examples(*ends_of(codes[order]), stratum == 0, weights[stratum])


def recent_events(known: Known) -> pl.Expr | None:
    """The condition for the latest tenth of the events, if any has a time."""
    times = known.events["time"].drop_nulls() if "time" in known.events.columns else pl.Series()
    return pl.col("time") >= np.quantile(times, 1 - _RECENT_SHARE, method="lower") if len(times) else None


def _quick_scores(known: Known, sources: Ints | None) -> list[Score]:
    scores: list[Score] = [Attachment(known, np.diff(known.links.indptr).astype(np.float64))]
    if (recent := recent_events(known)) is not None:
        scores.append(Attachment(known, np.diff(known.links_where(recent).indptr).astype(np.float64)))
    if not known.nodes.two_mode:
        scores.append(Neighbourhood(known.all_links, "resource_allocation"))
    if not known.nodes.two_mode and not known.nodes.eligible.all():  # other kinds can crowd out the layer's own
        scores.append(Neighbourhood(known.links, "resource_allocation"))
    walks = Walks(known.all_links, "rooted_pagerank", None, SHORTEST)
    steps = walks.steps(np.flatnonzero(known.active).astype(np.int32) if sources is None else sources, SHORTEST)
    if known.nodes.two_mode or steps < (_AFFORDABLE_STEPS if sources is None else _AFFORDABLE_BY_NODE):
        scores.append(Walking(known, walks))
    return scores


def _drawn(known: Known, taken: Longs, wanted: int, available: int, random: np.random.Generator) -> Longs:
    """So many of the `available` open pairs that are not `taken`, all equally likely."""
    if 4 * wanted > available:
        return random.permutation(np.setdiff1d(known.codes(*all_open(known)), taken, assume_unique=True))[:wanted]
    nodes, found = np.flatnonzero(known.active).astype(np.int32), np.empty(0, np.int64)
    pools = [nodes[known.nodes.side[nodes] == side] for side in (1, 2)] if known.nodes.two_mode else [nodes, nodes]
    while len(found) < wanted:
        sources, targets = (random.choice(pool, wanted + 100) for pool in pools)
        codes = known.codes(sources, targets)[known.is_open(sources, targets)]
        found = distinct(np.r_[found, codes[~among(codes, taken)]])
    return random.permutation(found)[:wanted]
