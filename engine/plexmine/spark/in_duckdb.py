"""DuckDB inside Spark's tasks, for work on single rows that must come out exactly as it does on one machine."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import duckdb
import pyarrow as pa

from plexmine.errors import PlexmineError


def mapped_batches(query: str, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """The query's rows for each `batch`."""
    for batch in batches:
        yield from _run(query, pa.Table.from_batches([batch])).cast(schema).to_batches()


def evaluated(expression: str, relation: str, names: Sequence[str], type: pa.DataType, *columns: pa.Array) -> pa.Array:
    """One value for each row of these columns."""
    rows = _run(f"SELECT {expression} FROM batch AS {relation}", pa.table(list(columns), names=list(names)))
    return rows.column(0).cast(type).combine_chunks()


def _run(query: str, batch: pa.Table) -> pa.Table:
    with _instance().cursor() as connection:
        connection.register("batch", batch)
        try:
            return connection.sql(query).to_arrow_table()
        except duckdb.Error as error:
            raise PlexmineError(str(error).splitlines()[0].removeprefix("Invalid Input Error: ")) from None


@cache
def _instance() -> duckdb.DuckDBPyConnection:
    """One thread, since Spark runs a task on each core."""
    return duckdb.connect(config={"threads": 1}).execute("SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false")
