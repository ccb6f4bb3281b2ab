"""The `Graph` of a network on Spark."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, NoReturn

import polars as pl
from duckdb import DuckDBPyConnection as Connection
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from plexmine import catalog
from plexmine.core.graph import Graph
from plexmine.core.notes import note, noted
from plexmine.core.registry import only_local
from plexmine.core.relations import bind, compose
from plexmine.core.shards import Deal, Shards
from plexmine.errors import PlexmineError
from plexmine.spark.network import SparkNetwork, no_rows
from plexmine.spark.own_session import OwnSession, address_of, check_running, explained
from plexmine.spark.shards import frame_shards, shard_count
from plexmine.store import public
from plexmine.store.frames import fetch_frame

Relations = Mapping[str, str | pl.DataFrame | DataFrame] | None


@dataclass(frozen=True, eq=False, repr=False)
class SparkGraph(Graph):
    """A network on Spark, or a part of it. Whatever would bring its edges to the driver unasked is refused."""

    network: SparkNetwork
    distributed = True

    @property
    def spark(self) -> OwnSession:
        """The session of this graph's frames: the user's cluster and cache, with settings of its own."""
        return self.network.spark

    def whole(self) -> "SparkGraph":
        return SparkGraph(self.network)

    def to_spark(self, name: str, /, **options: Any) -> DataFrame:
        """`nodes`, `edges` or the table of an analysis as a Spark frame, whose rows need never reach the driver.

        Example: graph.to_spark("degree", mode="in").write.parquet("degrees")
        """
        if name in ("nodes", "edges"):
            if options:
                raise PlexmineError(f"{name} takes no options. Narrow it first: graph.view(...).to_spark({name!r}).")
            edges = public.edges_query("view_edges", self.contents)
            frame = self.frame(edges if name == "edges" else public.nodes_query("view_nodes"))
        else:
            try:
                result = catalog.find(name).function()(_Uncollected(self.network, self.scope, wanted=name), **options)
                frame = self.spark.from_polars(result.table)
            except _StoppedError as stop:
                frame, notes = stop.args
                for text in notes:
                    note(text)
        return frame

    def frame(self, query: str, relations: Relations = None) -> DataFrame:
        """What `select` would collect, with the names and types that DuckDB gives."""
        check_running(self.spark)
        self.note_omissions(query)
        steps, frames = self.relations(), {}
        with explained(), self.outline() as connection:
            for name, relation in (relations or {}).items():
                if isinstance(relation, str):
                    steps[name] = relation
                else:
                    frames[name] = relation if isinstance(relation, DataFrame) else self.spark.from_polars(relation)
                    connection.register(name, no_rows(frames[name]))
            query = compose(query, steps)
            typed = connection.sql(query)
            names = typed.columns
            nulls = ", ".join(f"CAST(NULL AS {'BIGINT' if str(type) == 'HUGEINT' else type})" for type in typed.types)
            schema = from_arrow_schema(
                connection.sql(f"SELECT {nulls}").to_arrow_table().schema, prefer_timestamp_ntz=True
            )
        with explained():
            frame = self.network.frame(query, frames).toDF(*(f"c{place}" for place in range(len(names))))
            return frame.select([frame[place].cast(field.dataType) for place, field in enumerate(schema)]).toDF(*names)

    def select(self, query: str, relations: Relations = None) -> pl.DataFrame:
        with explained():
            return pl.DataFrame(self.frame(query, relations).toArrow())

    def write_parquet(self, query: str, relations: Relations, folder: str) -> None:
        frame = self.frame(query, relations)
        with explained():
            frame.write.parquet(address_of(folder), mode="errorifexists")

    def shard_count(self, rows: int) -> int:
        return shard_count(self.spark, rows)

    def shards(self, query: str, count: int, deal: Deal) -> Shards[pl.DataFrame]:
        """A query's rows, dealt out to so many shards. Within one they come in no fixed order."""
        return frame_shards(self.frame(query), count, deal)

    def outline(self) -> AbstractContextManager[Connection]:
        return self.network.database.columns()

    def sql(self, query: str, /, **frames: object) -> NoReturn:
        raise only_local("sql, which is DuckDB's,")

    def runs(self) -> pl.DataFrame:
        with self.outline() as connection:
            return fetch_frame(connection, "FROM main.runs")


class _StoppedError(Exception):
    """Ends an analysis at its query, with the frame and the notes."""


@dataclass(frozen=True, eq=False, repr=False)
class _Uncollected(SparkGraph):
    """An analysis checks its options and prepares its query as always, and is stopped where it would collect."""

    wanted: str = ""

    def query(self, file: str, relations: Relations = None, /, **values: object) -> pl.DataFrame:
        if file.partition("/")[2] != self.wanted:
            return super().query(file, relations, **values)
        raise _StoppedError(self.frame(bind(file, **values), relations), noted())
