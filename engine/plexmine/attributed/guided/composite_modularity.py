"""SAC1's objective, α · modularity + (1 − α) · attribute modularity, and its search.

The similarity of two nodes is the product of their rows, so a community's is found from the sum of its rows, and no
pair is ever looked at.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack

from plexmine.attributed.guided.matrices import marks_at, with_entries
from plexmine.communities.moving import move_nodes
from plexmine.communities.multilevel import louvain_hierarchy
from plexmine.communities.null_model import NullModel
from plexmine.communities.objective import Objective
from plexmine.communities.rows import Ids, Tallies, compacted, visiting_order
from plexmine.core.arrays import Floats, Longs
from plexmine.core.checks import require_time
from plexmine.core.progress import Progress

_GHOST = 1e-100
"""The kernel tries only linked communities. A link of this weight makes it try another, and changes no gain."""
_CELLS_A_BLOCK = 4_000_000
_USUAL_SWEEPS, _SECONDS_A_CELL = 5, 7e-10


@dataclass(frozen=True)
class Composite:
    links: csr_array
    masses: csr_array
    """The terms of a `NullModel`: what links and similarity are expected, and then the features, which attract."""
    sign: Floats

    @staticmethod
    def of(links: csr_array, rows: csr_array, alpha: float) -> "Composite":
        strength, likeness = links.sum(axis=1), rows @ rows.sum(axis=0)
        weight, similarity = strength.sum() or 1, likeness.sum() or 1
        expected = np.column_stack([alpha**0.5 * strength / weight, (1 - alpha) ** 0.5 * likeness / similarity])
        masses = hstack([csr_array(expected), rows * ((1 - alpha) / similarity) ** 0.5], format="csr")
        masses.eliminate_zeros()
        scaled = with_entries(links, np.maximum(links.data / weight * alpha, _GHOST))
        return Composite(scaled, masses, np.r_[1.0, 1.0, -np.ones(rows.shape[1])])

    def value(self, labels: Ids) -> float:
        members = marks_at(labels, len(labels))
        inside = (self.links @ members).multiply(members).sum()
        return round(float(inside - (members.T @ self.masses).power(2).sum(axis=0) @ self.sign), 12) + 0.0

    def optimum(self, seed: int) -> Ids:
        """Labels that no move of a node, or of a whole community, to any community improves.

        Louvain along the links comes first. It leaves few communities, so trying them all is then cheap.
        """
        random = np.random.default_rng(seed)
        labels = louvain_hierarchy(self._objective(self.links), seed=seed).labels.copy()
        seconds = _USUAL_SWEEPS * _SECONDS_A_CELL * self.masses.nnz * len(np.unique(labels))
        require_time(seconds, "sac", "It tries each node in each community. Use attributed_leiden, or a smaller view.")
        with Progress("sac, sweeps") as progress:
            while True:
                labels, count = compacted(labels)
                merged = np.arange(count, dtype=np.uint32)
                merging = self._contracted(labels, count)._move_anywhere(merged, random, progress)
                labels = merged.take(labels)
                if not (merging or self._move_anywhere(labels, random, progress)):
                    return labels

    def _objective(self, links: csr_array) -> Objective:
        null = NullModel.of(self.masses, self.sign, np.arange(len(self.sign)))
        return replace(Objective.of(links, null), total=1.0)

    def _contracted(self, labels: Ids, count: int) -> "Composite":
        gather = marks_at(labels, count).T.tocsr()
        links = gather @ self.links @ gather.T
        return Composite((links - diags_array(links.diagonal())).tocsr(), gather @ self.masses, self.sign)

    def _move_anywhere(self, labels: Ids, random: np.random.Generator, progress: Progress) -> bool:
        size = len(labels)
        hosts = self._best_hosts(labels, progress)
        movers = np.flatnonzero(labels[hosts] != labels)
        ghosts = csr_array((np.full(len(movers), _GHOST), (movers, hosts[movers])), shape=(size, size))
        objective = self._objective(self.links + ghosts + ghosts.T)
        return move_nodes(objective, labels, visiting_order(size, random), Tallies(size), progress.advance) > 1e-14

    def _best_hosts(self, labels: Ids, progress: Progress) -> Longs:
        """For each node, a member of the community where it would add most."""
        size, (labels, count) = len(labels), compacted(labels)
        members = marks_at(labels, count)
        totals = (members.T @ self.masses @ diags_array(-self.sign)).tocsr()
        linked, own = (self.links @ members).tocsc(), self.masses.power(2) @ self.sign
        best, target = np.full(size, -np.inf), np.zeros(size, np.int64)
        width = max(_CELLS_A_BLOCK // max(self.masses.shape), 1)
        for first in range(0, count, width):
            progress.advance(0)
            gains = self.masses @ totals[first : first + width].T.toarray(order="C")
            near = linked[:, first : first + width].tocoo()
            gains[near.row, near.col] += near.data
            at_home = np.flatnonzero((labels >= first) & (labels < first + width))
            gains[at_home, labels[at_home] - first] += own[at_home]
            choice = gains.argmax(axis=1)
            gain = gains[np.arange(size), choice]
            target, best = np.where(gain > best, first + choice, target), np.maximum(gain, best)
        hosts: Longs = np.unique(labels, return_index=True)[1][target]
        return hosts
