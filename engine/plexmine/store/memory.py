"""How much memory this process may take."""

import os
import sys
from functools import cache

import duckdb

from plexmine.settings import memory_limit


def usable_bytes() -> int:
    """Four fifths of the machine's memory, of its container's, or of a `ulimit`, whichever is least."""
    ulimit = _ulimit()
    return min(_share_of_machine(), ulimit * 4 // 5) if ulimit else _share_of_machine()


def limit_for_sql() -> str | None:
    """DuckDB heeds a container's memory but not `ulimit`, which also counts memory that is only reserved."""
    ulimit = _ulimit()
    return memory_limit() or (f"{ulimit * 2 // 5}B" if ulimit else None)


@cache
def _share_of_machine() -> int:
    with duckdb.connect(config={"threads": 1}) as plain:
        [(size,)] = plain.execute("SELECT parse_formatted_bytes(current_setting('memory_limit'))").fetchall()
    return int(size)


def _ulimit() -> int | None:
    if sys.platform == "win32":
        return None
    import resource

    limits = {resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)}
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min((each for each in limits if each != resource.RLIM_INFINITY and each < 2 * memory), default=None)
