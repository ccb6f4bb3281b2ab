"""A network whose nodes and edges are Spark frames."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import to_arrow_schema

from plexmine.core.graph import Network, Snapshot
from plexmine.spark.dialect import parse
from plexmine.spark.own_session import OwnSession
from plexmine.spark.planning import Planner
from plexmine.store.contents import read_contents
from plexmine.store.database import MEMORY, Database
from plexmine.store.public import create_views

_SETTINGS = ("time_zone", "node_label", "description", "node_time")
_COUNTED = ("node_count", "has_node_times", "has_end_times")


class SparkNetwork(Network):
    """Its `database` is an outline: the settings, layers and columns of the network, without a node or an edge.

    So DuckDB checks the filters, reads the times and types the results, just as it does for a file.
    """

    def __init__(
        self,
        spark: OwnSession,
        name: str,
        nodes: DataFrame,
        edges: DataFrame,
        layers: pl.DataFrame,
        meta: Mapping[str, Any],
    ) -> None:
        super().__init__(Database(MEMORY))
        self.spark, self.database.name = spark, name
        settings = pl.DataFrame([{each: meta[each] for each in _SETTINGS}], dict.fromkeys(_SETTINGS, pl.String))
        with self.database.write(create=True) as connection:
            for table, frame in {"nodes": nodes, "edges": edges}.items():
                connection.register("given", no_rows(frame))
                connection.execute(f"CREATE OR REPLACE TABLE store.{table} AS FROM given")
            connection.register("given", layers.to_arrow())
            connection.execute("INSERT INTO store.layers BY NAME FROM given")
            connection.execute(
                f"UPDATE store.meta SET {', '.join(f'{each} = ?' for each in _SETTINGS)}", settings.row(0)
            )
            self._snapshot = Snapshot(replace(read_contents(connection), **{each: meta[each] for each in _COUNTED}))
            create_views(connection, self._snapshot.contents)
        small = {"store.layers": spark.from_polars(layers), "store.meta": spark.from_polars(settings)}
        self._tables = {"store.nodes": nodes, "store.edges": edges, **small}
        self._recursions: dict[str, DataFrame] = {}

    def snapshot(self) -> Snapshot:
        return self._snapshot

    def frame(self, query: str, frames: Mapping[str, DataFrame]) -> DataFrame:
        """A query in DuckDB's dialect over the store's tables and these frames."""
        return Planner(self.spark, {**self._tables, **frames}, self._recursions).frame(parse(query))


def no_rows(frame: DataFrame) -> pa.Table:
    return to_arrow_schema(frame.schema, timezone="UTC").empty_table()
