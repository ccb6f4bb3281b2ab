"""The nodes whose removal raises the epidemic threshold most."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats
from plexmine.core.checks import require_time
from plexmine.core.graph import Graph
from plexmine.core.notes import note
from plexmine.core.options import Count
from plexmine.core.progress import Progress
from plexmine.core.registry import analysis
from plexmine.core.result import Result
from plexmine.evolution.epidemics.threshold import contacts, dominant, threshold_of
from plexmine.measures.links import Links

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# A smaller change of the eigenvalue is the solver's error.
_GAIN = 1e-9
_SEARCHED_ARCS = 8_000_000
# For one eigenvalue.
_SECONDS_AN_ARC = 3e-8


class _Rest(NamedTuple):
    """What is left of the graph without the `removed` nodes."""

    removed: tuple[int, ...]
    eigenvalue: float
    scores: Floats
    """To first order, the share of the eigenvalue that goes with each node."""

    def least_without(self, removed: Sequence[int]) -> float:
        """For a symmetric matrix, a floor under the eigenvalue without these nodes instead (Rayleigh's quotient)."""
        share = float(self.scores[list(removed)].sum() / (self.scores.sum() or 1))
        return self.eigenvalue * (1 - 2 * share) / (1 - share) if share < 0.5 else 0.0


@analysis
def immunize(
    graph: Graph,
    *,
    k: Count = 10,
    method: Literal["search", "netshield", "degree"] = "search",
    candidates: Count | None = None,
    directed: bool = False,
) -> Result:
    """The nodes to vaccinate or remove so that the epidemic threshold rises most.

    Rows `node, rank, eigenvalue, threshold`: the largest eigenvalue and the threshold, both exact, once that node and
    those before it are gone. The summary has both before and after. The best set is NP-hard to find, so none of the
    methods is sure to.

    Args:
        k: How many nodes. There are fewer rows if fewer leave nothing for an epidemic to live on.
        method: `search` removes the best of the `candidates` with the largest entries in the leading eigenvector, and
            computes that anew; it then exchanges chosen nodes for others while that helps. `netshield` (Tong et al.
            2010) chooses all from the first eigenvector. `degree` takes the node with the most weight on its links
            left each time, as a baseline.
        candidates: How many nodes the search tries for each place; with 1 it exchanges none. By default 4, or 1 if
            k times the number of arcs, two for a link without direction, is above 8 million.
        directed: Whether infection follows the direction of the links.
    """
    links = contacts(graph, "immunize", directed)
    k = min(k, links.size)
    candidates = candidates or (4 if k * links.outgoing.nnz <= _SEARCHED_ARCS else 1)
    eigenpairs = k * (min(candidates, links.size) if method == "search" else 1)
    require_time(_SECONDS_AN_ARC * eigenpairs * (links.outgoing.nnz + links.size), "immunize", "Lower k or candidates.")
    with Progress("immunize, eigenvalues") as progress:
        search = _Search(links, candidates, progress)
        whole = search.without(())
        if method == "search":
            path = search.run(whole, k)
        else:
            order = _netshield(links, whole, k) if method == "netshield" else _by_degree(links, k)
            path = search.along(order)
    if len(path) < k:
        note(f"With {len(path)} nodes gone, every epidemic dies out, however strong.")
    eigenvalues = [eigenvalue for _, eigenvalue in path]
    table = pl.DataFrame(
        {
            "node": graph.node_ids.gather([node for node, _ in path]),
            "rank": np.arange(len(path)) + 1,
            "eigenvalue": pl.Series(eigenvalues, dtype=pl.Float64),
            "threshold": pl.Series(map(threshold_of, eigenvalues), dtype=pl.Float64),
        }
    )
    summary: dict[str, float | None] = {}
    for when, eigenvalue in (("before", whole.eigenvalue), ("after", [whole.eigenvalue, *eigenvalues][-1])):
        summary |= {f"eigenvalue_{when}": eigenvalue, f"threshold_{when}": threshold_of(eigenvalue)}
    return Result(table, summary=summary)


class _Search:
    def __init__(self, links: Links, candidates: int, progress: Progress) -> None:
        self._links, self._candidates, self._progress = links, candidates, progress
        self._eigenvalues: dict[frozenset[int], float] = {}

    def without(self, removed: Sequence[int]) -> _Rest:
        kept = np.ones(self._links.size, np.bool_)
        kept[list(removed)] = False

        def cut(matrix: "csr_array") -> "csr_array":
            rest = matrix.copy()
            rest.data *= kept.take(rest.indices) & np.repeat(kept, np.diff(rest.indptr))
            rest.eliminate_zeros()
            return rest

        links = Links.of(cut(self._links.outgoing), symmetric=self._links.symmetric)
        found = dominant(links)
        sent = found.vector if links.symmetric else dominant(links.reversed()).vector
        self._eigenvalues[frozenset(removed)] = found.eigenvalue
        self._progress.advance()
        return _Rest(tuple(removed), found.eigenvalue, found.vector * sent)

    def eigenvalue(self, removed: Sequence[int]) -> float:
        known = self._eigenvalues.get(frozenset(removed))
        return self.without(removed).eigenvalue if known is None else known

    def along(self, order: Sequence[int]) -> list[tuple[int, float]]:
        """Each node with the eigenvalue that it leaves, until that is 0."""
        path: list[tuple[int, float]] = []
        while len(path) < len(order) and self.eigenvalue(order[: len(path)]):
            path.append((order[len(path)], self.eigenvalue(order[: len(path) + 1])))
        return path

    def run(self, rest: _Rest, k: int) -> list[tuple[int, float]]:
        while len(rest.removed) < k and rest.eigenvalue:
            rest = self._extended(rest)
        # Hubs of separate regions can be a better start than the eigenvector, which sees one region at a time.
        hubs = self.without(_by_degree(self._links, k))
        if hubs.eigenvalue < rest.eigenvalue * (1 - _GAIN):
            rest = hubs
        return self.along(self._exchanged(rest).removed if self._candidates > 1 else rest.removed)

    def _shortlist(self, rest: _Rest) -> list[int]:
        """Scores that differ by rounding alone tie, and the earlier node wins."""
        scores = np.round(rest.scores, 9)
        scores[list(rest.removed)] = -1
        best = pl.DataFrame({"score": -scores}).with_row_index().bottom_k(self._candidates, by=["score", "index"])
        return best.filter(pl.col("score") <= 0).sort("score", "index")["index"].to_list()

    def _extended(self, rest: _Rest) -> _Rest:
        first, *others = ((*rest.removed, node) for node in self._shortlist(rest))
        best = self.without(first)
        for removed in others:
            best = self._better(best, removed, rest)
        return best

    def _better(self, best: _Rest, removed: Sequence[int], near: _Rest) -> _Rest:
        """Most tries lose, and often an eigenvector that is at hand proves it."""
        least = self._eigenvalues.get(frozenset(removed))
        if least is None:
            least = max(each.least_without(removed) for each in (best, near)) if self._links.symmetric else 0.0
        bar = best.eigenvalue * (1 - _GAIN)
        return other if least < bar and (other := self.without(removed)).eigenvalue < bar else best

    def _exchanged(self, rest: _Rest) -> _Rest:
        """Put each node back in turn and fill its place anew, until a whole round gains nothing."""
        place, unchanged = 0, 0
        while unchanged < len(rest.removed) and rest.eigenvalue:
            before, after = rest.removed[:place], rest.removed[place + 1 :]
            unchanged += 1
            put_back = self.without(before + after)
            for node in dict.fromkeys(self._shortlist(rest) + self._shortlist(put_back)):
                if (better := self._better(rest, (*before, node, *after), put_back)) is not rest:
                    rest, unchanged = better, 0
            place = (place + 1) % len(rest.removed)
        return rest


def _netshield(links: Links, whole: _Rest, k: int) -> list[int]:
    """Greedy on the first-order drop of the eigenvalue, in which a link between two chosen nodes counts once."""
    received = dominant(links).vector
    sent = received if links.symmetric else dominant(links.reversed()).vector
    return _greedy(links, 2 * whole.eigenvalue * received * sent, received, sent, k)


def _by_degree(links: Links, k: int) -> list[int]:
    ones = np.ones(links.size)
    return _greedy(links, links.outgoing @ ones + links.incoming @ ones, ones, ones, k)


def _greedy(links: Links, gains: Floats, received: Floats, sent: Floats, k: int) -> list[int]:
    """The nodes that cover the most, where a link from u to v is worth its weight times received[u] · sent[v]."""
    chosen, scale = [], gains.max() or 1
    for _ in range(k):
        chosen.append(node := int(np.argmax(gains >= gains.max() - _GAIN * scale)))
        for matrix, own, others in ((links.outgoing, received, sent), (links.incoming, sent, received)):
            span = slice(*matrix.indptr[node : node + 2])
            gains[matrix.indices[span]] -= matrix.data[span] * own[node] * others[matrix.indices[span]]
        gains[node] = -np.inf
    return chosen
