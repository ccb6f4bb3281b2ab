"""A network whose nodes and edges are Spark frames."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any, NoReturn

import polars as pl
import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import to_arrow_schema

from plexmine.core.conditions import Condition
from plexmine.core.network import Network, Snapshot
from plexmine.core.registry import only_local
from plexmine.spark.conditions import Conditions
from plexmine.spark.dialect import parse
from plexmine.spark.own_session import OwnSession
from plexmine.spark.planning import Planner
from plexmine.store import public
from plexmine.store.contents import column_types, read_contents
from plexmine.store.database import MEMORY, Database

SETTINGS = ("time_zone", "node_label", "description", "node_time")
_COUNTED = ("node_count", "has_node_times", "has_end_times")


class Outline(Database):
    """A network's settings, layers and columns, without a node or an edge.

    With it DuckDB checks filters, reads times and types results as it does for a file. Only `columns` opens it, so
    that nothing can take it for an empty network.
    """

    def __init__(self, name: str, tables: Mapping[str, pa.Table], settings: pl.DataFrame) -> None:
        super().__init__(MEMORY)
        self.name = name
        with super().write(create=True) as connection:
            for table, rows in tables.items():
                connection.register("given", rows)
                connection.execute(f"CREATE OR REPLACE TABLE store.{table} AS FROM given")
            changes = ", ".join(f"{each} = ?" for each in settings.columns)
            connection.execute(f"UPDATE store.meta SET {changes}", settings.row(0))

    def columns(self, *, writable: bool = False) -> AbstractContextManager[Connection]:
        return super().write() if writable else super().read()

    def read(self) -> NoReturn:
        raise only_local("This call, with these options,")

    def write(self, *, create: bool = False) -> NoReturn:
        raise only_local("Saving a result, like every change of the network,")


class SparkNetwork(Network):
    """`nodes`, `edges` and `layers` are shaped like the store's tables, and `meta` like the row of a dataset."""

    database: Outline

    def __init__(
        self,
        spark: OwnSession,
        name: str,
        nodes: DataFrame,
        edges: DataFrame,
        layers: pl.DataFrame,
        meta: Mapping[str, Any],
    ) -> None:
        settings = pl.DataFrame([{each: meta[each] for each in SETTINGS}], dict.fromkeys(SETTINGS, pl.String))
        outlined = {"nodes": no_rows(nodes), "edges": no_rows(edges), "layers": layers.to_arrow()}
        super().__init__(Outline(name, outlined, settings))
        with self.database.columns(writable=True) as connection:
            contents = replace(read_contents(connection), **{each: meta[each] for each in _COUNTED})
            public.create_views(connection, contents)
            self._conditions = Conditions(spark, {each: column_types(connection, each) for each in ("nodes", "edges")})
        self.spark, self._snapshot = spark, Snapshot(contents)
        self._recursions: dict[str, DataFrame] = {}
        self._tables = {"store.nodes": nodes, "store.edges": edges}
        self._tables |= {"store.layers": spark.from_polars(layers), "store.meta": spark.from_polars(settings)}
        self._tables["main.nodes"] = self.frame(public.nodes_query("store.nodes"), {})
        self._tables["main.edges"] = self.frame(public.edges_query("store.edges", contents, layers="store.layers"), {})

    def snapshot(self) -> Snapshot:
        return self._snapshot

    def admit(self, condition: Condition, relation: str, option: str) -> None:
        self._conditions.add(condition, relation, option)

    def frame(self, query: str, frames: Mapping[str, DataFrame]) -> DataFrame:
        """A query in DuckDB's dialect over the store's tables and these frames."""
        tree = self._conditions.put_into(parse(query))
        return Planner(self.spark, {**self._tables, **frames}, self._recursions).frame(tree)


def no_rows(frame: DataFrame) -> pa.Table:
    return to_arrow_schema(frame.schema, timezone="UTC").empty_table()
