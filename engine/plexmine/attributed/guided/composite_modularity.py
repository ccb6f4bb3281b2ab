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
from plexmine.core.matrices import entry_rows
from plexmine.core.progress import Progress

_GHOST = 1e-100
"""The kernel tries only linked communities. A link of this weight makes it try another, and changes no gain."""
_CELLS_A_BLOCK = 4_000_000
_FIRST_BLOCK = 16
_USUAL_SWEEPS, _SECONDS_A_CELL = 5, 7e-10
_INSTEAD = "It tries nodes with few links in each community. Use attributed_leiden, or a smaller view."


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
        """For each node, a member of the community where its masses add most, or of its own if staying is as good.

        The kernel tries the linked ones anyway. Features add at most the product of two lengths, so communities are
        tried from the longest down, each only by the nodes that it could still win.
        """
        labels, count = compacted(labels)
        totals = (marks_at(labels, count).T @ self.masses).tocsr()
        pulls = (totals @ diags_array(-self.sign)).tocsr()
        own, reach = (np.sqrt(each.power(2) @ (self.sign < 0)) for each in (self.masses, totals))
        best, target = self._staying(labels, pulls.sorted_indices()), labels.astype(np.int64)
        order, nodes = np.argsort(-reach, kind="stable"), np.arange(len(labels))
        first = 0
        while first < count and len(nodes := nodes[own[nodes] * reach[order[first]] > best[nodes]]):
            progress.advance(0)
            rows = self.masses[nodes]
            if first:
                left = np.searchsorted(-reach[order[first:]], -best[nodes] / np.maximum(own[nodes], _GHOST))
                require_time(_USUAL_SWEEPS * _SECONDS_A_CELL * float(np.diff(rows.indptr) @ left), "sac", _INSTEAD)
            block = order[first : first + min(first + _FIRST_BLOCK, _CELLS_A_BLOCK // max(rows.shape) + 1)]
            gains = rows @ pulls[block].T.toarray(order="C")
            gains[labels[nodes, None] == block] = -np.inf
            choice = gains.argmax(axis=1)
            gain = gains[np.arange(len(nodes)), choice]
            better = gain > best[nodes]
            target[nodes[better]], best[nodes[better]] = block[choice[better]], gain[better]
            first += len(block)
        hosts: Longs = np.unique(labels, return_index=True)[1][target]
        return hosts

    def _staying(self, labels: Ids, pulls: csr_array) -> Floats:
        """What each node adds to its own community."""
        ends, holders, terms = entry_rows(self.links), entry_rows(self.masses), self.masses.indices
        linked = np.bincount(ends, self.links.data * (labels[ends] == labels[self.links.indices]), len(labels))
        others = (pulls[labels[holders], terms] if len(terms) else 0) + self.sign[terms] * self.masses.data
        return (linked + np.bincount(holders, self.masses.data * others, len(labels))).astype(np.float64)
