"""The scores that need no training: of given pairs, and the best unlinked pairs without holding all."""

from typing import TYPE_CHECKING, Literal, Protocol, get_args

import numpy as np
import polars as pl

from plexmine.core.arrays import Adjacency, Floats, Ints, kernel_array
from plexmine.core.notes import note
from plexmine.errors import PlexmineError
from plexmine.measures.links import Links
from plexmine.measures.similarity.best_pairs import Pairs
from plexmine.measures.similarity.neighbourhood import NeighbourhoodScore, SharedNeighbours
from plexmine.prediction.links.known import Known
from plexmine.prediction.links.walks import Walks, WalkScore
from plexmine.prediction.projections import row_similarity
from plexmine.prediction.ratings.pulls import best_unrated

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Unsupervised = Literal[NeighbourhoodScore, "preferential_attachment", WalkScore, "attributes"]


class Score(Protocol):
    def of_pairs(self, sources: Ints, targets: Ints) -> Floats: ...

    def best(self, sources: Ints | None, k: int) -> Pairs:
        """Pairs among which are the k best open ones of each source, or without sources of all."""


def score_of(known: Known, method: str, damping: float | None = None, max_length: int | None = None) -> Score:
    if method == "preferential_attachment":
        return Attachment(known, np.diff(known.links.indptr).astype(np.float64))
    if method == "attributes":
        return Attributes(known)
    if method in get_args(WalkScore):
        links = known.links if method == "katz" else known.strengths()
        score = Walking(known, Walks(links, method, damping, max_length))  # type: ignore[arg-type]
        if score.walks.cut_short:
            note(f"{method} followed walks of up to {score.walks.length} links, for speed. max_length sets that.")
        return score
    if known.nodes.two_mode:
        raise PlexmineError(
            f"Nodes of two different kinds share no neighbours, so {method} cannot link them. "
            "Use katz or boosting, or project the network first."
        )
    return Neighbourhood(known.links, method)  # type: ignore[arg-type]


def top(known: Known, pairs: Pairs, k: int, *, overall: bool) -> Pairs:
    """The k best open pairs of each source, or of all and then each once. Ties are in node order."""
    rows = pl.DataFrame(pairs._asdict()).filter(pl.Series(known.is_open(*pairs[:2])))
    if overall and rows.height > 4 * k:  # a pair may stand twice
        rows = rows.filter(pl.col("scores") >= np.partition(rows["scores"].to_numpy(), -2 * k)[-2 * k])
    ends = ["sources", "targets"]
    if overall:
        turned = known.nodes.side[rows["sources"].to_numpy()] > known.nodes.side[rows["targets"].to_numpy()]
        turned &= not known.directed
        rows = rows.with_columns(
            pl.when(pl.Series(turned)).then(other).otherwise(own).alias(own) for own, other in (ends, ends[::-1])
        )
        rows = rows.sort("scores", *ends, descending=[True, False, False]).unique(
            ends, keep="first", maintain_order=True
        )
    else:
        rows = rows.sort("sources", "scores", "targets", descending=[False, True, False])
    place = pl.int_range(pl.len())
    rows = rows.filter((place if overall else place.over("sources")) < k)
    sources, targets = (kernel_array(rows[end], np.int32) for end in ends)
    return Pairs(sources, targets, kernel_array(rows["scores"], np.float64))


def joined(pieces: list[Pairs]) -> Pairs:
    nothing = Pairs(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))
    return Pairs(*map(np.concatenate, zip(nothing, *pieces, strict=True)))


class Neighbourhood:
    def __init__(self, links: "csr_array", score: NeighbourhoodScore) -> None:
        self._shared = SharedNeighbours(Links(links, links), score)

    def of_pairs(self, sources: Ints, targets: Ints) -> Floats:
        return self._shared.of_pairs(sources, targets)

    def best(self, sources: Ints | None, k: int) -> Pairs:
        if sources is None:
            return self._shared.best_overall(k, unlinked=True)
        return self._shared.best_of_each(sources, k, unlinked=True)


class Walking:
    def __init__(self, known: Known, walks: Walks) -> None:
        self._known, self.walks = known, walks

    def of_pairs(self, sources: Ints, targets: Ints) -> Floats:
        return self.walks.of_pairs(sources, targets)

    def best(self, sources: Ints | None, k: int) -> Pairs:
        nodes = self._known.nodes
        starts = np.flatnonzero(nodes.eligible).astype(np.int32) if sources is None else sources
        return self.walks.best(starts, np.where(nodes.eligible, nodes.side, np.int32(-1)), k, overall=sources is None)


class Attachment:
    """The product of a number of each end."""

    def __init__(self, known: Known, sizes: Floats) -> None:
        self._known, self._sizes = known, sizes * known.nodes.eligible

    def of_pairs(self, sources: Ints, targets: Ints) -> Floats:
        return self._sizes[sources] * self._sizes[targets]

    def best(self, sources: Ints | None, k: int) -> Pairs:
        known, sizes = self._known, self._sizes
        if sources is None:
            return self._best_overall(k)
        links, selves = Adjacency.of(known.links), np.arange(known.size, dtype=np.int32)
        sides = [known.nodes.side == side for side in (1, 2)] if known.nodes.two_mode else [np.ones(known.size, bool)]
        pieces = []
        for own, other in zip(sides, sides[::-1], strict=True):
            found = best_unrated(links, None, sizes * other, selves, sources[own[sources]], k)
            scores = found.scores * sizes[found.sources]
            pieces.append(Pairs(found.sources[scores > 0], found.targets[scores > 0], scores[scores > 0]))
        return joined(pieces)

    def _best_overall(self, k: int) -> Pairs:
        """The ith and the jth largest node have i × j pairs at or above them, so only pairs under that curve count."""
        known, order = self._known, np.argsort(-self._sizes, kind="stable").astype(np.int32)
        order = order[self._sizes[order] > 0]
        sides = [order[known.nodes.side[order] == side] for side in (1, 2)] if known.nodes.two_mode else [order, order]
        first, second = (np.r_[self._sizes[nodes], 0] for nodes in sides)
        area = 4 * k
        while True:
            reach = np.minimum(area // np.arange(1, len(first) + 1), len(sides[1]))
            beyond, reach = (first * second[reach]).max(), reach[:-1]
            places = np.arange(reach.sum()) - np.repeat(np.cumsum(reach) - reach, reach)
            sources, targets = np.repeat(sides[0], reach), sides[1][places]
            scores = self.of_pairs(sources, targets)
            sure = (scores >= beyond) & (known.nodes.two_mode or places > np.repeat(np.arange(len(reach)), reach))
            found = Pairs(sources[sure], targets[sure], scores[sure])
            if sure.sum() >= k or not beyond:
                found = top(known, found, k, overall=True)
                if len(found.scores) == k or not beyond:
                    return found
            area *= 4


class Attributes:
    """The cosine of two nodes' sets of categories, tags and ranges."""

    def __init__(self, known: Known) -> None:
        if known.nodes.features is None:
            raise PlexmineError("The method attributes needs node attributes. Load some with nodes= or tags=.")
        values = known.nodes.features.matrix.multiply(known.nodes.eligible[:, None]).tocsr()
        values.eliminate_zeros()
        self._known, self._shared = known, row_similarity(values)

    def of_pairs(self, sources: Ints, targets: Ints) -> Floats:
        return self._shared.of_pairs(sources, targets)

    def best(self, sources: Ints | None, k: int) -> Pairs:
        if self._known.nodes.two_mode:
            raise PlexmineError("In a two-mode network the nodes most alike cannot be linked. Use katz or boosting.")
        # The search does not know the links, so it is asked for as many more as there are.
        if sources is None:
            return self._shared.best_overall(k + self._known.links.nnz // 2)
        sizes = np.ceil(np.log2(float(k) + np.diff(self._known.links.indptr)[sources])).astype(np.int64)
        return joined(
            [self._shared.best_of_each(sources[sizes == size], 2**size) for size in np.unique(sizes).tolist()]
        )
