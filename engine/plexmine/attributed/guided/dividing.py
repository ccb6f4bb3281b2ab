"""Dividing real links and links between similar nodes together, without letting the latter overrule the former."""

from typing import NamedTuple

from scipy.sparse import csr_array

from plexmine.communities.multilevel import leiden_hierarchy
from plexmine.communities.objective import Objective
from plexmine.communities.rows import Ids, Tallies

# Not a share: a graph with weak groups owes much of its best modularity to chance.
_MOST_LOSS = 0.05
_LEAST_WORTH = 0.5


class Divider(NamedTuple):
    links: csr_array
    resolution: float
    seed: int

    def by_links(self) -> Ids:
        return self._best(self._modularity(self.links))

    def by_both(self, similar: csr_array) -> Ids:
        """Nearest neighbours cut a large, even group into patches, so the real links then merge what they connect."""
        labels, real = self._best(self._modularity(self.links + similar)), self._modularity(self.links)
        if not real.total:
            return labels
        return self._best(real.contracted(labels, int(labels.max()) + 1, Tallies(real.size)), quickly=True)[labels]

    def cautiously(self, similar: csr_array, worth: float) -> tuple[Ids, float]:
        """Halve the worth until the communities explain the real links nearly as well as their own best ones do."""
        real = self._modularity(self.links)
        best = real.quality(self._best(real, quickly=True)) or 0.0
        while worth >= _LEAST_WORTH:
            labels = self.by_both(similar * worth)
            if (real.quality(labels) or 0.0) >= best - _MOST_LOSS:
                return labels, worth
            worth /= 2
        return self.by_links(), 0.0

    def _modularity(self, links: csr_array) -> Objective:
        return Objective.modularity(links, resolution=self.resolution)

    def _best(self, objective: Objective, *, quickly: bool = False) -> Ids:
        """Further starts gain thousandths of modularity, which neither the check nor the merging would notice."""
        effort = {"starts": 2, "iterations": 1} if quickly else {}
        return leiden_hierarchy(objective, seed=self.seed, **effort).labels
