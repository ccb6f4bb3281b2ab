"""A network in shards, for `comodo`. A shard holds its nodes' edges, and the items of the neighbours at their ends."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack

from plexmine.core.arrays import Ints
from plexmine.core.checks import require_edges
from plexmine.core.graph import Graph
from plexmine.core.notes import warn
from plexmine.core.selectors import Described, Describers, node_scales, wanted_of_nodes
from plexmine.core.shards import Shards
from plexmine.patterns.coding import flags
from plexmine.patterns.community_network import Survey, survey
from plexmine.patterns.community_qualities import measure_of
from plexmine.patterns.items import Pattern, coded_columns, items_from
from plexmine.patterns.search import Space
from plexmine.patterns.sharded.columns import in_common_codes, items_in, values_of
from plexmine.patterns.sharded.communities import CommunityShard, ShardedCommunities
from plexmine.patterns.sharded.reading import (
    copy_of,
    dealt,
    in_key_order,
    node_shards,
    places_by_shard,
    sharded,
    shuffled,
)
from plexmine.patterns.triangle_sample import Neighbours

# So many fit into what Spark lets a driver collect by default.
_MOST_MEMBERS = 20_000_000


class _Links(NamedTuple):
    adjacency: csr_array
    """Its columns are the shard's own nodes, and then their neighbours by shard and key."""
    wanted: list[Ints]
    """For each shard, the own nodes that have a neighbour there. Links go both ways, so no shard has to ask."""
    keys: Ints
    """Of the columns."""


class ShardedNetwork:
    def __init__(self, graph: Graph, describers: Describers, quality: str, min_size: int) -> None:
        count = sharded(graph).shard_count(max(graph.contents.node_count, sum(each.edges for each in graph.layers)))
        names, conditions = wanted_of_nodes(graph, describers)
        rows = node_shards(graph, count, names, conditions, copied=["node"])
        self._ids = rows.map(lambda rows: in_key_order(rows.select("node_key", copy_of("node", rows))))
        arcs = sharded(graph).shards("SELECT source_key, target_key FROM view_pairs", count, _both_ways)
        graph.note_ignored_weights()
        scales = node_scales(graph, values_of(rows, names, describers.bins), conditions, describers)
        self._links = self._ids.zip(arcs).map(partial(_links, count))
        sizes = self._links.total(lambda links: np.array([links.adjacency.shape[0], links.adjacency.nnz]))
        self.nodes, self.edges = int(sizes[0]), int(sizes[1]) // 2
        require_edges(csr_array([[self.edges]]), "comodo")
        coded = rows.map(lambda rows: coded_columns(Described(scales, in_key_order(rows))))
        counted, coded = in_common_codes(coded, min_size)
        self.items = items = items_from(counted, min_size)
        self._by_node = coded.map(lambda columns: items_in(items, columns).by_row())
        self._quality, self._min_size = quality, min_size
        self._space = self._space_of(self._by_node)
        self.space: Space = self._space

    @property
    def neighbours(self) -> Shards[Neighbours]:
        return self._links.map(lambda links: Neighbours(links.adjacency, links.keys))

    def shuffled(self, random: np.random.Generator) -> Space:
        return self._space_of(shuffled(self._by_node, _stacked, random))

    def survey(self, patterns: Sequence[Pattern]) -> Survey:
        parts, members = self._space.parts, self.nodes * len(patterns)
        if members > _MOST_MEMBERS:
            members = parts.total(lambda part: sum(len(part.members(pattern)) for pattern in patterns))
        if members > _MOST_MEMBERS:
            warn(
                f"The part members is empty, since its {members:,} rows are too many for the driver. A community is "
                "the ends of the edges in view(node_filter=predicate); or lower k."
            )
        shards = parts.zip(self._by_node).zip(self._ids)
        facts, rows = shards.total(partial(_survey, patterns, members <= _MOST_MEMBERS), _of_both)
        return Survey(facts, rows.sort("rank", "node_key").drop("node_key"))

    def _space_of(self, by_node: Shards[csr_array]) -> ShardedCommunities:
        family, quality, min_size, whole = (
            self.items.family,
            self._quality,
            self._min_size,
            (self.nodes, 2 * self.edges),
        )

        def shard_of(shard: tuple[tuple[_Links, csr_array], csr_array]) -> CommunityShard:
            (links, own), neighbours = shard
            return CommunityShard(links.adjacency, _stacked([own, neighbours]), family, quality, min_size, whole)

        described = self._links.zip(by_node)
        parts = described.zip(described.exchange(_to_neighbours, lambda _, rows: _stacked(rows))).map(shard_of)
        return ShardedCommunities(parts, family, measure_of(quality, min_size, np.zeros(0, np.int32), whole))


def _survey(
    patterns: Sequence[Pattern], with_members: bool, shard: tuple[tuple[CommunityShard, csr_array], pl.DataFrame]
) -> Survey:
    facts, members = survey(*shard[0], shard[1], patterns)
    return Survey(facts, members if with_members else members.clear())


def _of_both(first: Survey, second: Survey) -> Survey:
    return Survey(first.facts + second.facts, first.members.vstack(second.members))


def _both_ways(pairs: pl.DataFrame, count: int) -> list[pl.DataFrame]:
    return dealt(
        pl.col("source_key"), pl.concat([pairs, pairs.select(source_key="target_key", target_key="source_key")]), count
    )


def _links(count: int, shard: tuple[pl.DataFrame, pl.DataFrame]) -> _Links:
    keys = shard[0]["node_key"].to_numpy()
    # Neighbours stand by key, as on one machine, so that the sums over them are rounded alike.
    sources, targets = (each.to_numpy() for each in shard[1].sort("source_key", "target_key"))
    start = np.append(np.searchsorted(sources, keys), len(sources))
    neighbours, columns = np.unique((targets % count).astype(np.int64) * 2**40 + targets // count, return_inverse=True)
    rows = np.repeat(np.arange(len(keys), dtype=np.int32), np.diff(start))
    wanted = [np.unique(rows[each]) for each in places_by_shard(targets % count, count)]
    column_keys = np.r_[keys, neighbours % 2**40 * count + neighbours // 2**40].astype(np.int32)
    return _Links(flags(len(keys) + columns, start, len(column_keys)), wanted, column_keys)


def _to_neighbours(_: int, shard: tuple[_Links, csr_array]) -> Iterator[csr_array]:
    links, by_node = shard
    return (by_node[rows] for rows in links.wanted)


def _stacked(parts: list[csr_array]) -> csr_array:
    return csr_array(vstack(parts, format="csr"))
