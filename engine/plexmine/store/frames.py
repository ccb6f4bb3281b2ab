"""From a query to a polars frame, or to Parquet."""

from pathlib import Path

import polars as pl
from duckdb import DuckDBPyConnection as Connection

from plexmine.quoting import literal


def fetch_frame(connection: Connection, statement: str) -> pl.DataFrame:
    relation = connection.sql(statement)
    if relation is None:
        return pl.DataFrame()
    frame: pl.DataFrame = relation.pl()
    # DuckDB sums integers in 128 bits, which arrive as decimals.
    sums = [column for column, type in zip(frame, relation.types, strict=True) if str(type) == "HUGEINT"]
    narrowed = [(column, column.cast(pl.Int64, strict=False)) for column in sums]
    return frame.with_columns(narrow for wide, narrow in narrowed if narrow.null_count() == wide.null_count())


def write_parts(connection: Connection, statement: str, folder: str) -> None:
    """A new folder with one file, named as Spark names its own. Spark shares out the file's row groups."""
    Path(folder).mkdir()
    file = literal(Path(folder, "part-0.parquet"))
    connection.execute(f"COPY ({statement}) TO {file} (FORMAT parquet, COMPRESSION zstd)").fetchall()
