"""Rows that lie in several pieces. Whatever adds up over rows is written against this, and so runs on both engines.

On DuckDB there is one piece, in memory. On Spark the pieces stay on the executors, and the functions that are given
here run there as tasks. Spark may run a task twice, so they must give the same for the same piece, and change nothing.
"""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import reduce
from typing import Any, Generic, TypeVar

import polars as pl

Shard = TypeVar("Shard", covariant=True)
Other = TypeVar("Other")
Message = TypeVar("Message")

Deal = Callable[[pl.DataFrame, int], list[pl.DataFrame]]
"""Parts some rows into so many frames, one for each shard."""

RELEASES: ContextVar[ExitStack] = ContextVar("releases")
"""What frees the shards that were made since `holding` began."""


class Shards(ABC, Generic[Shard]):
    count: int

    @abstractmethod
    def map(self, work: Callable[[Shard], Other]) -> "Shards[Other]":
        """What `work` makes of each shard. It is kept."""

    @abstractmethod
    def zip(self, other: "Shards[Other]") -> "Shards[tuple[Shard, Other]]": ...

    @abstractmethod
    def exchange(
        self, send: Callable[[int, Shard], Iterable[Message]], receive: Callable[[int, list[Message]], Other]
    ) -> "Shards[Other]":
        """Each shard sends a message to each, and receives one from each, in order. Both are told their number."""

    @abstractmethod
    def total(self, work: Callable[[Shard], Other], merge: Callable[[Other, Other], Other] = operator.add) -> Other:
        """The shards' answers, merged in a fixed order."""


class Held(Shards[Shard]):
    """In this process."""

    def __init__(self, shards: Sequence[Shard]) -> None:
        self.shards, self.count = shards, len(shards)

    def map(self, work: Callable[[Shard], Other]) -> "Held[Other]":
        return Held([work(each) for each in self.shards])

    def zip(self, other: Any) -> "Held[tuple[Shard, Any]]":
        return Held(list(zip(self.shards, other.shards, strict=True)))

    def exchange(
        self, send: Callable[[int, Shard], Iterable[Message]], receive: Callable[[int, list[Message]], Other]
    ) -> "Held[Other]":
        sent = zip(*(send(*each) for each in enumerate(self.shards)), strict=True)
        return Held([receive(index, list(messages)) for index, messages in enumerate(sent)])

    def total(self, work: Callable[[Shard], Other], merge: Callable[[Other, Other], Other] = operator.add) -> Other:
        return reduce(merge, map(work, self.shards))


@contextmanager
def holding() -> Iterator[None]:
    """Shards that are made in here are freed at its end."""
    with ExitStack() as releases:
        releases.callback(RELEASES.reset, RELEASES.set(releases))
        yield


def each_with(merge: Callable[[Other, Other], Other]) -> Callable[[Sequence[Other], Sequence[Other]], list[Other]]:
    """Merges two lists of answers, place by place."""
    return lambda first, second: [merge(*pair) for pair in zip(first, second, strict=True)]
