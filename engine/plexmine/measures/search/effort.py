"""How much work searches from many sources are, known before they start."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from plexmine.core.arrays import Adjacency, Ints, Longs
from plexmine.core.checks import require_time
from plexmine.core.kernels import lean_kernel
from plexmine.core.row_scans import entry, row
from plexmine.measures.search.single_source import Tree, forget, search_by_hops
from plexmine.measures.search.strong import Strong, strong_components
from plexmine.settings import hours_allowed

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_TRIALS = 16
_SMALL_WORLD_DEPTH = 8


class Pace(NamedTuple):
    """What one kind of search costs a source, on a graph that is too large for the processor's cache."""

    batch: int
    """The sources that are searched at once."""
    seconds_a_link: float
    seconds_a_node: float
    bytes_a_node: int

    def seconds(self, nodes: int, links: int, depth: float) -> float:
        # The sources of a batch lie close together, and reach a node at about the root of the depth different times.
        unshared = float(np.clip(np.sqrt(depth / _SMALL_WORLD_DEPTH), 1, max(self.batch / 4, 1)))
        return unshared * (nodes * self.seconds_a_node + links * self.seconds_a_link)


def require_search_time(links: Adjacency, sources: Ints, pace: Pace, name: str) -> None:
    """Refuse by what a few trial searches reach, which in a directed or scattered graph may be very little."""
    size = len(links.start) - 1
    if len(sources) * pace.seconds(size, len(links.neighbours), size) <= 3600 * hours_allowed():
        return
    tree, degrees, seconds = Tree.empty(size), np.diff(links.start), []
    for source in np.random.default_rng(0).choice(sources, _TRIALS).tolist():
        reached = search_by_hops(links, source, tree)
        nodes = tree.order[:reached]
        seconds.append(pace.seconds(reached, int(degrees[nodes].sum()), tree.distance[nodes[-1]]))
        forget(tree, reached)
    mend = f"It searches from {len(sources):,} nodes: take fewer with samples, such as 1000, or use a smaller view."
    require_time(len(sources) * float(np.mean(seconds)), name, mend)


def most_steps(matrix: "csr_array") -> Longs:
    """For each node, a bound on the nodes and links that it reaches. It is exact without direction, and in a tree."""
    steps = np.zeros(matrix.shape[0], np.int64)
    _add_up_steps(Adjacency.of(matrix), strong_components(matrix), steps)
    return steps


@lean_kernel
def _add_up_steps(links: Adjacency, strong: Strong, steps: Longs) -> None:
    for component in range(len(strong.bounds) - 1):
        members, total = strong.order[strong.bounds[component] : strong.bounds[component + 1]], 0
        for node in members:
            total += 1
            for link in row(links.start, node):
                total = min(total + 1 + steps[entry(links.neighbours, link)], len(steps) + len(links.neighbours))
        for node in members:
            steps[node] = total
