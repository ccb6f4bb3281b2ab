"""A session beside the user's, so that our settings, views and functions never reach theirs."""

import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import polars as pl
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.functions import lit
from pyspark.sql.pandas.types import from_arrow_schema

from plexmine.errors import PlexmineError

# What the translated SQL takes for granted. All else, such as the number of partitions, is as the user set it.
_SETTINGS = {
    "spark.sql.ansi.doubleQuotedIdentifiers": "false",
    "spark.sql.ansi.enabled": "true",
    "spark.sql.ansi.enforceReservedKeywords": "false",
    "spark.sql.caseSensitive": "false",
    "spark.sql.parquet.inferTimestampNTZ.enabled": "true",
    "spark.sql.parser.escapedStringLiterals": "false",
    "spark.sql.parser.quotedRegexColumnNames": "false",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.timestampType": "TIMESTAMP_LTZ",
    "spark.sql.variable.substitute": "false",  # or ${...} in a user's text would be filled in
}


class OwnSession(SparkSession):  # type: ignore[misc]
    def __init__(self, theirs: SparkSession) -> None:
        super().__init__(theirs.sparkContext, theirs._jsparkSession.cloneSession())
        self.theirs = theirs
        for name, value in _SETTINGS.items():
            self.conf.set(name, value)

    def createDataFrame(self, *arguments: Any, **options: Any) -> DataFrame:  # noqa: N802
        """Unlike Spark's, this does not make the session the active one."""
        sessions = SparkSession._get_j_spark_session_class(self._jvm)
        active, in_java = SparkSession._activeSession, sessions.getActiveSession()
        try:
            frame: DataFrame = super().createDataFrame(*arguments, **options)
            return frame
        finally:
            SparkSession._activeSession = active
            sessions.setActiveSession(in_java.get()) if in_java.isDefined() else sessions.clearActiveSession()

    def from_polars(self, frame: pl.DataFrame) -> DataFrame:
        """Spark has neither unsigned numbers nor enums."""
        selectors = pl.selectors
        table = frame.with_columns(
            selectors.unsigned_integer().cast(pl.Int64), (selectors.enum() | selectors.categorical()).cast(pl.String)
        ).to_arrow(compat_level=pl.CompatLevel.oldest())
        return self.createDataFrame(table, from_arrow_schema(table.schema, prefer_timestamp_ntz=True))

    def read_parquet(self, folder: str) -> DataFrame:
        """Spark would take brackets and stars in the name for a pattern."""
        return self.read.parquet(re.sub(r"[][{}*?\\]", r"\\\g<0>", address_of(folder)))

    def adopted(self, frame: DataFrame) -> DataFrame:
        """A frame of another session, in this one."""
        name = unique_name()
        # Dropping a view also uncaches frames with its plan, so the plan must not be the user's.
        frame.select("*", lit(0).alias(name)).createGlobalTempView(name)
        try:
            return self.table(f"{self.conf.get('spark.sql.globalTempDatabase', 'global_temp')}.{name}").drop(name)
        finally:
            self.catalog.dropGlobalTempView(name)

    def settled(self, frame: DataFrame) -> DataFrame:
        """The frame with a plan of one step, whose shuffles run once however often it is used.

        These are the calls of `localCheckpoint`, without the one that forgets how to make up for a lost executor.
        """
        sql = self._jvm.org.apache.spark.sql
        plans, frames = (
            getattr(each, "MODULE$")
            for each in (getattr(sql.execution, "LogicalRDD$"), getattr(sql.classic, "Dataset$"))
        )
        plan = plans.fromDataset(
            frame._jdf.queryExecution().toRdd(), frame._jdf, False, getattr(plans, "fromDataset$default$4")()
        )
        return DataFrame(frames.ofRows(self._jsparkSession, plan), self)


def is_running(spark: SparkSession) -> bool:
    return spark.sparkContext._jsc is not None


def check_running(spark: SparkSession) -> None:
    if not is_running(spark):
        raise PlexmineError("The SparkSession has been stopped. Start a new one, and open the network in that.")


def address_of(folder: str | Path) -> str:
    """Spark would look for a bare path in the cluster's default file system, such as HDFS."""
    return str(folder) if "://" in str(folder) else unquote(Path(folder).resolve().as_uri())


def unique_name() -> str:
    return f"plexmine_{uuid.uuid4().hex}"


@contextmanager
def explained(context: str = "") -> Iterator[None]:
    """Turn Spark's errors, which come with pages of Java, into short messages that start with `context`."""
    try:
        yield
    except (PySparkException, Py4JJavaError) as error:
        raise PlexmineError(context + _cause(str(error))) from error


def _cause(text: str) -> str:
    if raised := re.search(r"\[USER_RAISED_EXCEPTION\] (.*?) SQLSTATE", text, re.DOTALL):
        return raised[1]
    if "spark.driver.maxResultSize" in text:
        return "This table is too large for the driver. Get it with graph.to_spark(), or write it to a .parquet."
    line = re.search(r"PlexmineError: (.*)", text) or re.search(r"(\[[A-Z_.]+\] .*)", text)
    line = line or re.search(r"(?:Exception|Error): (.*)", text)
    return f"Spark: {(line[1] if line else text.strip().splitlines()[0]).partition(' SQLSTATE')[0][:400]}"
