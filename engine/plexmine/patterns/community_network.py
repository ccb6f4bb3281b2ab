"""What `comodo` needs of a network: a space to search, shuffled ones, and facts about the best descriptions."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np
import polars as pl

from plexmine.core.arrays import Floats, Ints
from plexmine.core.checks import require_edges
from plexmine.core.graph import Graph
from plexmine.core.selectors import Describers, describe_nodes
from plexmine.core.shards import Held, Shards
from plexmine.core.threads import side_by_side
from plexmine.patterns.community_space import CommunitySpace
from plexmine.patterns.items import Items, Pattern, items_of
from plexmine.patterns.search import Space
from plexmine.patterns.triangle_sample import Neighbours

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Facts(NamedTuple):
    """About one description. Each adds up over nodes."""

    size: float
    inner_ends: float
    volume: float
    matches: float
    """The nodes that it selects, with or without a selected neighbour."""
    matching_degrees: float
    matching_squares: float


class Survey(NamedTuple):
    facts: Floats
    """A row of `Facts` for each description."""
    members: pl.DataFrame


class Network(Protocol):
    items: Items
    nodes: int
    edges: int
    space: Space

    @property
    def neighbours(self) -> Shards[Neighbours]: ...

    def shuffled(self, random: np.random.Generator) -> Space:
        """With the attributes shuffled among the nodes."""

    def survey(self, patterns: Sequence[Pattern]) -> Survey: ...


class LocalNetwork:
    def __init__(self, graph: Graph, describers: Describers, quality: str, min_size: int) -> None:
        def read_items() -> tuple[Items, "csr_array"]:
            items = items_of(describe_nodes(graph, *describers), min_size)
            graph.node_table()  # the survey needs the ids, and this side waits for the matrix in any case
            return items, items.by_row()

        adjacency, described = side_by_side(lambda: graph.adjacency(directed=False, weighted=False), read_items)
        require_edges(adjacency, "comodo")
        self.items, self._by_node = described
        self.nodes, self.edges, self._graph = graph.node_count, adjacency.nnz // 2, graph
        self.neighbours: Shards[Neighbours] = Held([Neighbours(adjacency, graph.node_keys)])
        self._space_of = partial(
            CommunitySpace, adjacency, family=self.items.family, quality=quality, min_size=min_size
        )
        self._space = self._space_of(self._by_node)
        self.space: Space = self._space

    def shuffled(self, random: np.random.Generator) -> Space:
        return self._space_of(self._by_node[random.permutation(self.nodes)])

    def survey(self, patterns: Sequence[Pattern]) -> Survey:
        return survey(self._space, self._by_node, self._graph.node_table(), patterns)


def survey(space: CommunitySpace, by_node: "csr_array", nodes: pl.DataFrame, patterns: Sequence[Pattern]) -> Survey:
    """Of the nodes of one space. The members are rows of `nodes`, each after its rank."""
    communities, facts = [space.community(pattern) for pattern in patterns], []
    for each, matching in zip(communities, _matching_nodes(by_node, patterns), strict=True):
        degrees = space.measure.degree[matching].astype(np.float64)
        facts.append(
            Facts(len(each.members), each.inner_ends, each.volume, len(matching), degrees.sum(), (degrees**2).sum())
        )
    positions = np.concatenate([np.empty(0, np.int32), *(each.members for each in communities)])
    ranks = np.repeat(np.arange(1, len(communities) + 1), [len(each.members) for each in communities])
    return Survey(np.array(facts), pl.DataFrame({"rank": ranks}).hstack(nodes[positions]))


def _matching_nodes(by_node: "csr_array", patterns: Sequence[Pattern]) -> Iterator[Ints]:
    used = sorted({item for pattern in patterns for item in pattern})
    by_item = by_node[:, used].tocsc()
    nodes = dict(zip(used, np.split(by_item.indices, by_item.indptr[1:-1]), strict=False))
    for pattern in patterns:
        yield reduce(partial(np.intersect1d, assume_unique=True), (nodes[item] for item in pattern))
