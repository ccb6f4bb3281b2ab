"""The `Graph` of a network on Spark."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import NoReturn

import polars as pl
from duckdb import DuckDBPyConnection as Connection
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from plexmine.core.graph import Graph
from plexmine.core.registry import only_local
from plexmine.core.relations import compose
from plexmine.spark.network import SparkNetwork, no_rows
from plexmine.spark.own_session import OwnSession, explained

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

    def frame(self, query: str, relations: Relations = None) -> DataFrame:
        """What `select` would collect, with the names and types that DuckDB gives."""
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
        frame = self.frame(query, relations)
        with explained():
            return pl.DataFrame(frame.toArrow())

    def write_parquet(self, query: str, relations: Relations, folder: str) -> None:
        frame = self.frame(query, relations)
        with explained():
            frame.write.parquet(folder, mode="errorifexists")

    def outline(self) -> AbstractContextManager[Connection]:
        return self.network.database.read()

    def reading(self) -> NoReturn:
        raise only_local("This step")

    def sql(self, query: str, /, **frames: object) -> NoReturn:
        raise only_local("sql")

    def runs(self) -> pl.DataFrame:
        with self.outline() as connection:
            return connection.sql("FROM main.runs").pl()
