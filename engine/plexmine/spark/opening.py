"""Opening a network on Spark."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from plexmine.core.loading import load, request_from
from plexmine.core.options import convert_options, options_of
from plexmine.errors import PlexmineError, listing
from plexmine.formats.dataset import check_format, is_dataset, not_a_dataset
from plexmine.spark.sessions import require_pyspark

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

    from plexmine.spark.graph import SparkGraph
    from plexmine.spark.own_session import OwnSession


def open_spark(
    spark: "SparkSession",
    path: str | os.PathLike[str] | None = None,
    *,
    edges: "DataFrame | str | None" = None,
    nodes: "DataFrame | str | None" = None,
    source: str | int | None = None,
    target: str | int | None = None,
    layer: str | int | None = None,
    weight: str | int | None = None,
    time: str | int | None = None,
    end_time: str | int | None = None,
    node_id: str | int | None = None,
    node_time: str | int | None = None,
    node_label: str | int | None = None,
    directed: bool | Sequence[str] | None = None,
    layer_name: str | None = None,
    time_unit: str | None = None,
    time_zone: str | None = None,
    ignore: Sequence[str] | None = None,
) -> "SparkGraph":
    """Open a network on Spark: the dataset at `path`, or `edges` and `nodes`, each a frame or a table's name.

    The other options describe those tables, as they do in `load`. The session's settings stay as they are.
    """
    given = {name: value for name, value in locals().items() if value is not None and name not in ("spark", "path")}
    require_pyspark()
    from pyspark.sql import SparkSession

    from plexmine.spark.own_session import OwnSession, check_running, explained
    from plexmine.spark.tables import from_tables

    if not isinstance(spark, SparkSession) or not hasattr(spark, "_jsparkSession"):
        raise PlexmineError("open_spark takes a SparkSession first, and a classic one: Spark Connect runs no searches.")
    check_running(spark)
    if path is not None and given:
        raise PlexmineError(f"A dataset describes itself. Give its path alone, without {listing(given)}.")
    if path is None and edges is None:
        raise PlexmineError("There is nothing to open. Give the path of a dataset, or edges.")
    with explained():
        own = OwnSession(spark)
        if path is not None:
            return _dataset(own, path)
        defaults = {name: option.default for name, option in options_of(load).items()}
        request = request_from(convert_options(load, defaults | given))
        described = None if nodes is None else _table(own, "nodes", nodes)
        return from_tables(own, _table(own, "edges", edges), described, request)


def dataset_address(path: str | os.PathLike[str]) -> str:
    """Where Spark finds the dataset. Without a scheme such as s3a://, it is a local path and is checked at once."""
    if not isinstance(path, str | os.PathLike):
        raise PlexmineError(f"path takes the folder of a dataset, not a {type(path).__name__}. Pass a frame as edges=.")
    # A local folder has one name, by which an export knows not to replace it.
    address = re.sub(r"^file://(?=/)", "", os.fspath(path))
    if "://" in address:
        return address.rstrip("/")
    if not is_dataset(folder := Path(address).expanduser().resolve()):
        raise not_a_dataset(path)
    return str(folder)


def _dataset(spark: "OwnSession", path: str | os.PathLike[str]) -> "SparkGraph":
    from plexmine.spark.graph import SparkGraph
    from plexmine.spark.network import SparkNetwork

    folder = dataset_address(path)
    meta = pl.DataFrame(spark.read_parquet(f"{folder}/meta").toArrow())
    check_format(meta, path)
    nodes, edges, layers = (spark.read_parquet(f"{folder}/{table}") for table in ("nodes", "edges", "layers"))
    return SparkGraph(
        SparkNetwork(spark, folder, nodes, edges, pl.DataFrame(layers.toArrow()), meta.row(0, named=True))
    )


def _table(spark: "OwnSession", role: str, source: Any) -> "DataFrame":
    from pyspark.sql import DataFrame

    if isinstance(source, str):
        return spark.adopted(spark.theirs.table(source))
    if not isinstance(source, DataFrame):
        raise PlexmineError(f"{role} takes a Spark frame or a table's name, not a {type(source).__name__}.")
    return spark.adopted(source)
