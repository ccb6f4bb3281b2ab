"""Dealing the rows of a query out to shards, and shuffling rows among them."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Protocol, TypeVar, cast

import numpy as np
import polars as pl

from plexmine.core.arrays import Longs
from plexmine.core.graph import Graph
from plexmine.core.scales import Scale
from plexmine.core.shards import Deal, Shards
from plexmine.quoting import identifier

Rows = TypeVar("Rows")


class ShardedGraph(Protocol):
    def shard_count(self, rows: int) -> int: ...

    def shards(self, query: str, count: int, deal: Deal) -> Shards[pl.DataFrame]:
        """The rows of a shard come in no fixed order."""


def sharded(graph: Graph) -> ShardedGraph:
    return cast(ShardedGraph, graph)


def node_shards(
    graph: Graph, count: int, names: Sequence[str], conditions: Sequence[Scale] = (), copied: Iterable[str] = ()
) -> Shards[pl.DataFrame]:
    """`node_key` and these columns. A node lies in the shard `node_key % count`.

    The `copied` ones stand apart, for `copy_of`, since a selector may have the name of one.
    """
    columns = [*map(identifier, names), *(f"{each.condition} AS {identifier(each.attribute)}" for each in conditions)]
    columns += [f"{identifier(name)} AS {identifier(hidden(name))}" for name in copied]
    query = f"SELECT {', '.join(['nodes.node_key', *columns])} FROM view_nodes AS nodes"
    return sharded(graph).shards(query, count, partial(dealt, pl.col("node_key")))


def hidden(name: str) -> str:
    return f"plexmine_{name}"


def copy_of(name: str, rows: pl.DataFrame) -> pl.Series:
    return rows.get_column(hidden(name)).rename(name)


def in_key_order(nodes: pl.DataFrame) -> pl.DataFrame:
    return nodes.sort("node_key")


def dealt(number: pl.Expr, rows: pl.DataFrame, count: int) -> list[pl.DataFrame]:
    """By the remainder of a number."""
    return [rows[each] for each in places_by_shard(rows.select(number % count).to_series().to_numpy(), count)]


def places_by_shard(shard_of: Any, count: int) -> list[Longs]:
    """For each shard, where its number stands in the array."""
    shard_of = shard_of.astype(np.uint16)  # which sorts by counting
    return np.split(np.argsort(shard_of, kind="stable"), np.cumsum(np.bincount(shard_of, minlength=count))[:-1])


def shuffled(shards: Shards[Any], join: Callable[[list[Any]], Any], random: np.random.Generator) -> Shards[Any]:
    """Arrays with their rows in a random order across all shards, each as long as before.

    Each row goes to a random pile and each pile is shuffled, which makes all orders equally likely. The piles are
    then laid end to end and cut up again.
    """
    seed, count = int(random.integers(2**63)), shards.count

    def scatter(index: int, rows: Any) -> Iterator[Any]:
        piles = np.random.default_rng([seed, 0, index]).integers(count, size=rows.shape[0])
        return (rows[each] for each in places_by_shard(piles, count))

    def shuffle(index: int, parts: list[Any]) -> Any:
        pile = join(parts)
        return pile[np.random.default_rng([seed, 1, index]).permutation(pile.shape[0])]

    piles = shards.exchange(scatter, shuffle)
    sizes = shards.zip(piles).total(lambda both: [[each.shape[0] for each in both]])
    cuts, pile_starts = np.cumsum([[0, 0], *sizes], axis=0).T

    def cut_up(index: int, pile: Any) -> Iterator[Any]:
        own = np.clip(cuts - pile_starts[index], 0, pile.shape[0])
        return (pile[start:stop] for start, stop in itertools.pairwise(own))

    return piles.exchange(cut_up, lambda _, parts: join(parts))
