"""ReFeX: features of a node's egonet, then sums and means of its neighbours' features for as long as they are new."""

from collections.abc import Sequence
from itertools import compress, count, islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plexmine.core.arrays import Adjacency, Floats
from plexmine.core.checks import refuse_extreme_weights, refuse_negative_weights, require_memory
from plexmine.core.graph import Graph
from plexmine.core.kernels import lean_kernel
from plexmine.core.notes import collecting, note
from plexmine.core.row_scans import entry, row
from plexmine.core.threads import map_tasks
from plexmine.measures.clustering import triangle_counts

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_GLANCE = 2048


class Feature(NamedTuple):
    """One of a node's own measures, or the sum or mean over its neighbours of such a feature."""

    measure: str
    aggregates: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return "_".join([*reversed(self.aggregates), self.measure])

    def aggregated(self, how: str) -> "Feature":
        return Feature(self.measure, (*self.aggregates, how))


class Egonets(NamedTuple):
    """A graph as ReFeX sees it. Neighbours are those in either direction."""

    links: "csr_array"
    measures: dict[str, Floats]

    @staticmethod
    def of(graph: Graph, *, directed: bool, weighted: bool) -> "Egonets":
        with collecting() as notes:
            links, arcs = graph.adjacency(directed=False, weighted=False), graph.adjacency(weighted=False)
        for text in notes:
            if not text.startswith(("Direction", "Weights")):  # they do count, in measures of their own
                note(text)
        degree, triangles = np.diff(links.indptr).astype(np.float64), triangle_counts(links)
        leaving = links @ degree - degree - 2 * triangles
        measures = {"degree": degree, "inner_edges": degree + triangles, "leaving_edges": leaving}
        if directed:
            measures["in_degree"] = np.bincount(arcs.indices, minlength=len(degree)).astype(np.float64)
            measures["out_degree"] = np.diff(arcs.indptr).astype(np.float64)
        if weighted:
            arcs = graph.adjacency(directed=directed)
            refuse_negative_weights(arcs, "roles")
            refuse_extreme_weights(arcs.data, "roles", only_largest=True)
            arcs = type(arcs)((_summable(arcs.data, degree.max(initial=0)), arcs.indices, arcs.indptr), arcs.shape)
            measures["out_strength" if directed else "strength"] = arcs.sum(axis=1)
            if directed:
                measures["in_strength"] = arcs.sum(axis=0)
        return Egonets(links, measures)


def discover(egonets: Egonets, rounds: int | None = None) -> dict[Feature, Floats]:
    """The node's own measures, and the recursive features that tell nodes apart in a way that no older one does."""
    kept = {Feature(name): values for name, values in egonets.measures.items()}
    bins, latest = map_tasks(rank_bins, list(kept.values())), dict(kept)
    for slack in islice(count(), rounds):
        require_memory(8.0 * (len(kept) + 4 * len(latest)) * egonets.links.shape[0], "roles", "Lower rounds.")
        fresh = _aggregates(egonets, latest)
        fresh_bins = map_tasks(rank_bins, list(fresh.values()))
        is_oldest = _oldest_of_their_kind([*bins, *fresh_bins], slack)[len(bins) :]
        latest = dict(compress(fresh.items(), is_oldest))
        if not latest:
            break
        kept |= latest
        bins += compress(fresh_bins, is_oldest)
    return kept


def evaluate(egonets: Egonets, features: Sequence[Feature]) -> dict[Feature, Floats]:
    """The features that `discover` found in one graph, in another."""
    values = {Feature(name): each for name, each in egonets.measures.items()}
    for depth in range(max(len(feature.aggregates) for feature in features)):
        parents = [each for each in features if len(each.aggregates) == depth]
        values |= _aggregates(egonets, {parent: values[parent] for parent in parents})
    return {feature: values[feature] for feature in features}


def rank_bins(values: Floats) -> NDArray[np.int8]:
    """The lowest half gets 0, half of the rest 1, and so on. Equal values stay together, in the lower bin."""
    # Single precision joins values that differ by rounding alone.
    coarse = (values / (values.max(initial=0) or 1)).astype(np.float32)
    ordered, bins, done = np.sort(coarse), np.zeros(len(values), np.int8), 0
    while done < len(ordered):
        cut = ordered[(done + len(ordered) - 1) // 2]
        bins += coarse > cut
        done = int(np.searchsorted(ordered, cut, side="right"))
    return bins


def _oldest_of_their_kind(bins: Sequence[NDArray[np.int8]], slack: int) -> list[bool]:
    """Features whose bins never differ by more than `slack` are of a kind, and so are all that such pairs connect."""
    glance, kinds = np.stack([each[:_GLANCE] for each in bins]), np.arange(len(bins))
    for later in range(len(bins)):
        for earlier in np.flatnonzero(np.abs(glance[:later] - glance[later]).max(axis=1, initial=0) <= slack).tolist():
            if kinds[earlier] != kinds[later] and np.abs(bins[earlier] - bins[later]).max(initial=0) <= slack:
                oldest, other = sorted((kinds[earlier], kinds[later]))
                kinds[kinds == other] = oldest
    return list(kinds == np.arange(len(bins)))


def _aggregates(egonets: Egonets, features: dict[Feature, Floats]) -> dict[Feature, Floats]:
    links, degree = Adjacency.of(egonets.links), egonets.measures["degree"]
    most, divisors = degree.max(initial=0), np.maximum(degree, 1)

    def sum_and_mean(values: Floats) -> tuple[Floats, Floats]:
        sums = np.empty(len(values))
        _add_neighbours(links, _summable(values, most), sums)
        return sums, sums / divisors

    found = zip(features, map_tasks(sum_and_mean, list(features.values()), "Finding features"), strict=True)
    return {
        feature.aggregated(how): values
        for feature, both in found
        for how, values in zip(("sum", "mean"), both, strict=True)
    }


def _summable(values: Floats, terms: float) -> Floats:
    """The values less their last bits, so that so many add up exactly: no order of the nodes can then show."""
    unit = 2.0 ** max(int(np.frexp(values.max(initial=0) * max(terms, 1))[1]) - 52, -1000)
    return np.rint(values / unit) * unit


@lean_kernel
def _add_neighbours(links: Adjacency, values: Floats, sums: Floats) -> None:
    for node in range(len(sums)):
        total = 0.0
        for link in row(links.start, node):
            total += values[entry(links.neighbours, link)]
        sums[node] = total
