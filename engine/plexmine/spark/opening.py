"""Opening a network on Spark."""

import os
from typing import TYPE_CHECKING

import polars as pl

from plexmine.formats.dataset import check_format
from plexmine.spark.sessions import require_pyspark

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from plexmine.spark.graph import SparkGraph


def open_spark(spark: "SparkSession", path: str | os.PathLike[str]) -> "SparkGraph":
    """Open a dataset on Spark."""
    require_pyspark()
    from plexmine.spark.graph import SparkGraph
    from plexmine.spark.network import SparkNetwork
    from plexmine.spark.own_session import OwnSession, explained

    own, folder = OwnSession(spark), os.fspath(path)
    with explained():
        meta, layers = (pl.DataFrame(own.read.parquet(f"{folder}/{table}").toArrow()) for table in ("meta", "layers"))
        check_format(meta, folder)
        nodes, edges = (own.read.parquet(f"{folder}/{table}") for table in ("nodes", "edges"))
        return SparkGraph(SparkNetwork(own, folder, nodes, edges, layers, meta.row(0, named=True)))
