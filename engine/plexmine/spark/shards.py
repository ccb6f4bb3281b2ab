"""Shards on Spark: an RDD with one object in each partition.

Shards are cached but keep their lineage, so Spark builds those of a lost executor again from the files.
"""

import gc
import io
import operator
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial, reduce
from typing import Any

import polars as pl
import pyarrow as pa
from pyspark import RDD, StorageLevel
from pyspark.serializers import PairDeserializer
from pyspark.sql import DataFrame, SparkSession

from plexmine.core.shards import RELEASES, Deal, Message, Other, Shard, Shards
from plexmine.errors import PlexmineError
from plexmine.spark.network import no_rows
from plexmine.spark.own_session import explained

_SETTING = "spark.plexmine.shards"
_ROWS_PER_SHARD = 1_000_000
# Each shard sends a message to each, so past this many they grow larger instead.
_MOST_SHARDS, _MOST_ALLOWED = 2000, 2**16 - 1
# No task and no driver merges more answers than this.
_FAN_IN = 16


class SparkShards(Shards[Shard]):
    def __init__(self, rdd: "RDD[Shard]", count: int) -> None:
        self._rdd, self.count = rdd, count

    def __reduce__(self) -> tuple[Any, ...]:
        """What is sent to a task may refer to shards, of which the task sees only its own."""
        return type(None), ()

    def map(self, work: Callable[[Shard], Other]) -> "SparkShards[Other]":
        return SparkShards(_kept(self._rdd.map(partial(_in_task, work))), self.count)

    def zip(self, other: Any) -> "SparkShards[tuple[Shard, Any]]":
        # `RDD.zip` cannot know that each partition is one object, and would unpack and pack both sides once more.
        own, theirs = self._rdd, other._rdd
        pairs = own._jrdd.zip(theirs._jrdd)
        reader = PairDeserializer(own._jrdd_deserializer, theirs._jrdd_deserializer)
        return SparkShards(RDD(pairs, own.context, reader), self.count)

    def exchange(
        self, send: Callable[[int, Shard], Iterable[Message]], receive: Callable[[int, list[Message]], Other]
    ) -> "SparkShards[Other]":
        def sent(index: int, shards: Iterable[Shard]) -> Iterator[tuple[int, tuple[int, Message]]]:
            for shard in shards:
                yield from ((to, (index, each)) for to, each in enumerate(_in_task(send, index, shard)))

        return SparkShards(_kept(_delivered(self._rdd.mapPartitionsWithIndex(sent), self.count, receive)), self.count)

    def total(self, work: Callable[[Shard], Other], merge: Callable[[Other, Other], Other] = operator.add) -> Other:
        answers: RDD[Other] = self._rdd.map(partial(_in_task, work))
        count = self.count

        def merged(_: int, some: list[Other]) -> Other:
            return reduce(merge, some)

        while count > _FAN_IN:
            count = -(-count // _FAN_IN)
            sent = answers.mapPartitionsWithIndex(lambda index, own: [(index // _FAN_IN, (index, it)) for it in own])
            answers = _delivered(sent, count, merged)
        with explained():
            return merged(0, answers.collect())


def shard_count(spark: SparkSession, rows: int) -> int:
    """It follows from the rows and not from the cluster, so that every cluster gives the same digits."""
    if (chosen := spark.conf.get(_SETTING, None)) is None:
        return min(max(-(-rows // _ROWS_PER_SHARD), 2), _MOST_SHARDS)
    if not chosen.isdecimal() or not 1 <= int(chosen) <= _MOST_ALLOWED:
        raise PlexmineError(
            f"{_SETTING} is {chosen!r}. Set it to a whole number from 1 to {_MOST_ALLOWED}, or unset it."
        )
    return int(chosen)


def frame_shards(frame: DataFrame, count: int, deal: Deal) -> SparkShards[pl.DataFrame]:
    """The rows travel and are kept as compressed Arrow."""
    empty = pl.DataFrame(no_rows(frame))

    def packed(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for some in _gathered(batches):
            rows = pl.DataFrame(some, schema=empty.columns).cast(empty.schema)
            parts = {shard: _packed(part) for shard, part in enumerate(_in_task(deal, rows, count)) if part.height}
            yield pa.record_batch(
                [pa.array(list(parts), pa.int32()), pa.array(list(parts.values()))], ["shard", "rows"]
            )

    def joined(_: int, parts: list[bytes]) -> bytes:
        return _packed(pl.concat([empty, *map(_unpacked, parts)], rechunk=True))

    with explained(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # which is not used
        plain = frame.toDF(*(f"c{place}" for place in range(empty.width)))
        sent = plain.mapInArrow(packed, "shard int, rows binary").rdd.map(lambda row: (row[0], (0, bytes(row[1]))))
        return SparkShards(_kept(_delivered(sent, count, joined)).map(_unpacked), count)


def _gathered(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    """Spark's own batches are too small to be shared among many shards."""
    some, rows = [], 0
    for batch in batches:
        some.append(batch)
        if (rows := rows + batch.num_rows) >= _ROWS_PER_SHARD:
            yield pa.Table.from_batches(some)
            some, rows = [], 0
    if rows:
        yield pa.Table.from_batches(some)


def _packed(rows: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    # The oldest layout copies only the text that these rows have.
    rows.write_ipc(buffer, compression="zstd", compat_level=pl.CompatLevel.oldest())
    return buffer.getvalue()


def _unpacked(rows: bytes) -> pl.DataFrame:
    return pl.read_ipc(io.BytesIO(rows))


def _delivered(
    sent: "RDD[tuple[int, tuple[int, Message]]]", count: int, receive: Callable[[int, list[Message]], Other]
) -> "RDD[Other]":
    """From rows of receiver, sender and message. They arrive in any order, which must not show."""

    def received(index: int, rows: Iterable[tuple[int, tuple[int, Message]]]) -> list[Other]:
        return [_in_task(receive, index, [message for _, (_, message) in sorted(rows, key=lambda row: row[1][0])])]

    return sent.partitionBy(count, int).mapPartitionsWithIndex(received)


def _kept(rdd: "RDD[Other]") -> "RDD[Other]":
    RELEASES.get().callback(rdd.unpersist)
    return rdd.persist(StorageLevel.MEMORY_AND_DISK)


def _in_task(work: Callable[..., Other], *arguments: Any) -> Other:
    _prepare_worker(len(sys.modules))
    return work(*arguments)


@cache
def _prepare_worker(modules: int) -> None:
    """Once for each number of loaded modules."""
    os.environ.setdefault("PLEXMINE_THREADS", "1")  # Spark runs a task on each core
    # Spark collects garbage after each task. Walking through the libraries would take longer than a small task does.
    gc.freeze()
