"""In-memory DuckDB instances. Starting one takes longer than a small analysis, so an idle one is used again."""

import os
import tempfile
import uuid
from collections.abc import Hashable
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection as Connection

from plexmine.settings import thread_count
from plexmine.store.memory import limit_for_sql

_SPARES: dict[Hashable, Connection] = {}
if hasattr(os, "register_at_fork"):
    # A child would have none of an instance's threads, and would hang or crash when it closes that.
    os.register_at_fork(before=_SPARES.clear)


class Lease:
    """An instance that its holder has alone, and that passes to the next one while it is `clean`."""

    def __init__(self) -> None:
        self.clean = False
        self._kind = os.getpid(), thread_count(), limit_for_sql(), tempfile.gettempdir()
        spare = _SPARES.pop(self._kind, None)
        self.instance: Connection = spare or new_instance()
        self.clean = True

    def __del__(self, spares: dict[Hashable, Connection] = _SPARES) -> None:
        if self.clean:
            spares.setdefault(self._kind, self.instance)


def new_instance() -> Connection:
    limit = limit_for_sql()
    instance = duckdb.connect(
        config={
            "storage_compatibility_version": "v1.4.0",  # so that DuckDB 1.4 and later open the file
            "autoinstall_known_extensions": False,
            # In DuckDB 2.0.1 it can mix up the two ends when a query reads a join of edges and nodes twice.
            "disabled_optimizers": "common_subplan",
            "python_enable_replacements": False,
            "temp_directory": str(Path(tempfile.gettempdir(), f"plexmine-{uuid.uuid4().hex}")),
            "threads": thread_count(),
            **({"memory_limit": limit} if limit else {}),
        }
    )
    instance.execute("SET GLOBAL TimeZone = 'UTC'").complete()
    return instance
