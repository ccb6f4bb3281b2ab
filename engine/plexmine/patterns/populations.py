"""Reading the rows of a search on whichever engine holds the network."""

from collections.abc import Sequence

from plexmine.core.chaining import NodeColumn
from plexmine.core.graph import Graph
from plexmine.core.selectors import Describers
from plexmine.patterns.subgroup.local_population import local_population
from plexmine.patterns.subgroup.population import Population
from plexmine.patterns.subgroup.targets import Rows, Value


def read_population(
    graph: Graph, rows: Rows, targets: Sequence[NodeColumn], value: Value | None, describers: Describers
) -> Population:
    """With a `value`, the last target is whether a row has it."""
    if graph.distributed:
        from plexmine.patterns.sharded.population import sharded_population

        return sharded_population(graph, rows, targets, value, describers)
    return local_population(graph, rows, targets, value, describers)
