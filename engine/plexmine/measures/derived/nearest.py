"""Each point's nearest others, exactly, with ties in node order."""

from contextlib import nullcontext
from functools import partial

import numpy as np

from plexmine.core.arrays import Ints
from plexmine.core.threads import libraries_on_one_thread
from plexmine.measures.derived.points import Points
from plexmine.measures.derived.scan import Scan, require_scan_time
from plexmine.measures.derived.separation import rounded
from plexmine.measures.derived.tree import Tree
from plexmine.measures.similarity.best_pairs import Pairs, best_pairs

# Past these, a tree's boxes rule out too little.
_MOST_TREE_NUMBERS = 9
_MOST_TREE_COLUMNS = 48
_FEWER = "Use a view, or only a few numbers and small categories, which need no search of all pairs."


class Neighbours:
    """Searches among points. Scores are squared distances, and each source's rows stand together, nearest first."""

    def __init__(self, points: Points) -> None:
        numbers, marks = points.numbers.shape[1], points.marks.shape[1]
        # Marks that come in many combinations are as hard to box in as numbers.
        spread = numbers + points.marks.nnz / max(points.size, 1) * np.log2(marks + 1) / 8
        few = spread <= _MOST_TREE_NUMBERS and 0 < numbers + marks <= _MOST_TREE_COLUMNS
        self._points = points
        self._size, self._index = points.size, Tree.of(points) if few else Scan(points)

    def nearest(self, k: int, *, within: float = np.inf, sample: int | None = None) -> Pairs:
        """The k nearest `within` a squared distance, for every point or for an evenly spread `sample` of them."""
        stride = max(1, self._size // (sample or self._size + 1))
        return self.nearest_to(np.arange(0, self._size, stride, dtype=np.int32), k, within=within)

    def nearest_to(self, sources: Ints, k: int, *, within: float = np.inf) -> Pairs:
        """The same for these points."""
        return self._search(min(k, self._size - 1), within, sources, False)

    def all_within(self, square: float) -> Pairs:
        """Each pair once, from its earlier point."""
        return self._search(self._size, square, np.arange(self._size, dtype=np.int32), True)

    def _search(self, k: int, within: float, sources: Ints, later_only: bool) -> Pairs:
        index = self._index
        if isinstance(index, Scan):
            require_scan_time(self._points, len(sources), _FEWER)
        with libraries_on_one_thread() if isinstance(index, Scan) else nullcontext():
            found = best_pairs(
                partial(index.new_search, later_only=later_only),
                sources,
                k,
                floor=-rounded(within) if within < 1e300 else -np.inf,
                batch=index.batch if isinstance(index, Scan) else 1,
                label="Finding neighbours",
            )
        return found._replace(scores=-found.scores)
