"""The qualities of a described community, and the most that any part of it can reach.

A community's `size` nodes have `inner_ends` edge ends inside it (twice its edges)
and `volume` in all. The estimates of modularity and inverse ODF are those of Atzmueller, Doerfel and Mitzlaff (2016).
"""

from typing import Any, NamedTuple

import numpy as np

from plexmine.core.arrays import Floats, Ints, Longs
from plexmine.core.kernels import lean_step

QUALITIES = ("modularity", "segregation", "inverse_odf", "inverse_conductance")
MODULARITY, SEGREGATION, INVERSE_ODF, INVERSE_CONDUCTANCE = range(4)

# The columns of a tally, which has a row for each item.
SIZE, INNER_ENDS, VOLUME, INNER_SHARES, ENTRIES, LAST_NODE = range(6)


class Measure(NamedTuple):
    quality: int
    min_size: int
    degree: Ints
    nodes: int
    """Of the whole graph, as are `edge_ends`, even where `degree` is that of a shard."""
    edge_ends: int
    whole_share: float
    """Shares of a node's edges are whole multiples of 1 / this, so that their sum is exact in any order."""


def measure_of(quality: str, min_size: int, degree: Ints, whole: tuple[int, int] | None = None) -> Measure:
    """`whole` counts the nodes and edge ends of the graph, if these degrees are only some."""
    nodes, edge_ends = whole or (len(degree), int(degree.sum(dtype=np.int64)))
    whole_share = 2.0 ** min(52, 62 - nodes.bit_length())
    return Measure(QUALITIES.index(quality), max(min_size, 2), degree, nodes, edge_ends, whole_share)


@lean_step
def count_ends(tally: Longs, item: Any, node: int, inner_ends: int, degree: int, share_of_one: float) -> None:
    """Add some of a node's edges to an item's community. All of one node's calls come in a row."""
    is_new = tally[item, LAST_NODE] != node + 1
    tally[item, LAST_NODE] = node + 1
    tally[item, SIZE] += is_new
    tally[item, VOLUME] += is_new * degree
    tally[item, INNER_ENDS] += inner_ends
    tally[item, INNER_SHARES] += np.int64(inner_ends * share_of_one + 0.5)
    tally[item, ENTRIES] += 1


@lean_step
def quality_of(measure: Measure, tally: Longs, item: int) -> float:
    size, inner_ends, volume = tally[item, SIZE], tally[item, INNER_ENDS], tally[item, VOLUME]
    nodes, ends = measure.nodes, measure.edge_ends
    if measure.quality == MODULARITY:
        return float(inner_ends / ends - (volume / ends) * (volume / ends))
    if measure.quality == INVERSE_ODF:
        return float(tally[item, INNER_SHARES] / measure.whole_share / size)
    if measure.quality == INVERSE_CONDUCTANCE:
        return float(inner_ends / volume)
    if size == nodes:
        return -np.inf
    return float(1 - (volume - inner_ends) / (size * (nodes - size)) * (nodes * (nodes - 1) / ends))


@lean_step
def modularity_estimate(measure: Measure, inner_ends: int) -> float:
    share = min(inner_ends / measure.edge_ends, 0.5)
    return share - share * share


@lean_step
def member_cost(measure: Measure, inner_ends: int, degree: int, goal: float) -> float:
    """What a member costs a community at the least. In a part of it, no member has more edges inside."""
    if measure.quality == SEGREGATION:
        return float(degree - inner_ends)
    if measure.quality == INVERSE_ODF:
        return 1 - inner_ends / degree
    return max(goal, 0.0) * degree - inner_ends


@lean_step
def estimate_from_costs(measure: Measure, least_costs: float) -> float:
    """The estimate from the sum of the `min_size` least costs.

    A larger part has a higher mean cost, and for segregation fewer nodes outside, so the smallest is the best. An
    inverse conductance reaches the goal exactly if its members' costs add up to at most 0.
    """
    size, nodes = measure.min_size, measure.nodes
    if measure.quality == INVERSE_ODF:
        return 1 - least_costs / size
    if measure.quality == INVERSE_CONDUCTANCE:
        return 1.0 if least_costs <= 0 else -np.inf
    if size >= nodes:
        return -np.inf
    return 1 - least_costs / (size * (nodes - size)) * (nodes * (nodes - 1) / measure.edge_ends)


@lean_step
def keep_least(heap: Floats, value: float) -> None:
    """Put a value in place of the largest in a max-heap, if it is less."""
    if value >= heap[0]:
        return
    position = 0
    while 2 * position + 1 < len(heap):
        child = 2 * position + 1
        if child + 1 < len(heap) and heap[child + 1] > heap[child]:
            child += 1
        if heap[child] <= value:
            break
        heap[position] = heap[child]
        position = child
    heap[position] = value
