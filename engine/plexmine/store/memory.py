"""How much memory this process may take."""

from functools import cache

import duckdb

from plexmine.settings import memory_limit, memory_ulimit


def usable_bytes() -> int:
    """Four fifths of the machine's memory, of its container's, or of a `ulimit`, whichever is least."""
    ulimit = memory_ulimit()
    return min(_share_of_machine(), ulimit * 4 // 5) if ulimit else _share_of_machine()


def limit_for_sql() -> str | None:
    """DuckDB heeds a container's memory but not `ulimit`."""
    ulimit = memory_ulimit()
    return memory_limit() or (f"{ulimit * 2 // 5}B" if ulimit else None)


@cache
def _share_of_machine() -> int:
    with duckdb.connect(config={"threads": 1}) as plain:
        [(size,)] = plain.execute("SELECT parse_formatted_bytes(current_setting('memory_limit'))").fetchall()
    return int(size)
